//! Downloads one file, going on from whatever part of it is already on disk.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_RANGE, RANGE};
use reqwest::{Client, StatusCode};
use tandem_protocol::{Explain, Outcome, Problem, remedy};
use tokio::fs::{self, File};
use tokio::io::AsyncWriteExt;

use super::catalogue::Original;
use super::integrity::{self, FETCH_AGAIN};
use super::off_thread;

const HUGGING_FACE: &str = "https://huggingface.co";
const CONNECT_WITHIN: Duration = Duration::from_secs(15);
const STALLED_AFTER: Duration = Duration::from_secs(60);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);
const RESUME: &str = "Check the connection, then run `tandem models fetch`: it goes on from where it stopped.";

pub struct Downloader {
    client: Client,
    endpoint: String,
}

impl Downloader {
    pub async fn from_environment() -> Outcome<Self> {
        let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        // Building a client reads the system's certificates.
        let client =
            off_thread(|| Client::builder().connect_timeout(CONNECT_WITHIN).read_timeout(STALLED_AFTER).build());
        let client = client.await.explain("Could not prepare the download", "Check the system's CA certificates.")?;
        Ok(Self { client, endpoint: endpoint.as_deref().unwrap_or(HUGGING_FACE).trim_end_matches('/').to_owned() })
    }

    /// `progress` gets the number of bytes on disk.
    pub async fn fetch(&self, address: &str, original: &Original, path: &Path, progress: impl Fn(u64)) -> Outcome<()> {
        let url = format!("{}/{address}", self.endpoint);
        let mut have = length(path).await;
        progress(have.min(original.bytes));
        while have < original.bytes {
            let attempt = self.append(&url, path, have, original.bytes, &progress).await;
            let before = std::mem::replace(&mut have, length(path).await);
            // A cut connection is worth another try for as long as each try gets further.
            if have <= before {
                attempt?;
                break;
            }
        }

        let downloaded = path.to_owned();
        if off_thread(move || integrity::sha256(&downloaded)).await.is_ok_and(|hash| hash == original.sha256) {
            return Ok(());
        }
        written(fs::remove_file(path).await, path)?;
        Err(Problem::new(
            format!("The download of {url} did not match its SHA-256 checksum, and was deleted."),
            FETCH_AGAIN,
        ))
    }

    async fn append(&self, url: &str, path: &Path, mut have: u64, total: u64, progress: impl Fn(u64)) -> Outcome<()> {
        let mut request = self.client.get(url);
        if have > 0 {
            request = request.header(RANGE, format!("bytes={have}-"));
        }
        let response = request.send().await.and_then(reqwest::Response::error_for_status);
        let mut response = response.map_err(|error| interrupted(url, &error))?;
        let range = response.headers().get(CONTENT_RANGE).and_then(|range| range.to_str().ok());
        let resumed = response.status() == StatusCode::PARTIAL_CONTENT
            && range.is_some_and(|range| range.starts_with(&format!("bytes {have}-")));

        let mut file = written(File::options().create(true).append(true).open(path).await, path)?;
        if !resumed {
            written(file.set_len(0).await, path)?;
            have = 0;
        }
        let mut reported = Instant::now();
        let outcome = loop {
            match response.chunk().await {
                // Going past the expected size is enough to fail the checksum; the rest need not fill the disk.
                Ok(Some(chunk)) if have <= total => {
                    written(file.write_all(&chunk).await, path)?;
                    have += chunk.len() as u64;
                }
                Ok(_) => break Ok(()),
                Err(error) => break Err(interrupted(url, &error)),
            }
            if reported.elapsed() >= PROGRESS_EVERY {
                reported = Instant::now();
                progress(have.min(total));
            }
        };
        written(file.flush().await, path).and(outcome)
    }
}

async fn length(path: &Path) -> u64 {
    fs::metadata(path).await.map_or(0, |metadata| metadata.len())
}

fn written<T>(result: std::io::Result<T>, path: &Path) -> Outcome<T> {
    result.explain(format_args!("Could not write {}", path.display()), remedy::DISK)
}

fn interrupted(url: &str, error: &reqwest::Error) -> Problem {
    // Only the innermost error says what happened.
    let innermost = std::iter::successors(Some(error as &dyn Error), |&error| error.source()).last().unwrap_or(error);
    let why = error.status().map_or_else(|| innermost.to_string(), |status| format!("the server answered {status}"));
    Problem::new(format!("Could not download {url}: {why}."), RESUME)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const FILE: Original = Original {
        name: "digits",
        bytes: 10,
        sha256: "84d89877f0d4041efb6bf91a16f0248f2fd573e6af05c19f96bedb9f882f7882",
    };
    const WHOLE: &str = "200 OK\r\nContent-Length: 10\r\n\r\n0123456789";
    const CUT_AT_4: &str = "200 OK\r\nContent-Length: 10\r\n\r\n0123";
    const FROM_4: &str = "206 Partial Content\r\nContent-Range: bytes 4-9/10\r\nContent-Length: 6\r\n\r\n456789";

    struct Run {
        outcome: Outcome<()>,
        on_disk: Option<String>,
        ranges: Vec<String>,
    }

    /// Downloads over `part` from a server that gives these answers in turn.
    async fn run(part: &str, answers: &'static [&str]) -> Run {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let (asked, ranges) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            for answer in answers {
                let (mut stream, _) = listener.accept().unwrap();
                let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                asked.send(head.filter_map(|line| line.strip_prefix("range: ").map(String::from)).collect()).unwrap();
                write!(stream, "HTTP/1.1 {}", answer.replacen("\r\n", "\r\nConnection: close\r\n", 1)).unwrap();
            }
        });
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE.name);
        std::fs::write(&path, part).unwrap();
        let downloader = Downloader { client: Client::builder().no_proxy().build().unwrap(), endpoint };
        let outcome = downloader.fetch(FILE.name, &FILE, &path, |bytes| assert!(bytes <= FILE.bytes)).await;
        Run { outcome, on_disk: std::fs::read_to_string(path).ok(), ranges: ranges.try_iter().collect() }
    }

    #[tokio::test]
    async fn a_cut_connection_is_resumed() {
        let run = run("", &[CUT_AT_4, FROM_4]).await;
        assert_eq!((run.outcome, run.on_disk.as_deref()), (Ok(()), Some("0123456789")));
        assert_eq!(run.ranges, ["", "bytes=4-"]);
    }

    #[tokio::test]
    async fn a_server_that_ignores_the_range_starts_the_file_again() {
        let run = run("0123", &[WHOLE]).await;
        assert_eq!((run.outcome, run.on_disk.as_deref()), (Ok(()), Some("0123456789")));
    }

    #[tokio::test]
    async fn a_finished_part_needs_no_request() {
        assert_eq!(run("0123456789", &[]).await.outcome, Ok(()));
    }

    #[tokio::test]
    async fn a_download_that_gets_no_further_fails_and_keeps_its_part() {
        let run = run("", &[CUT_AT_4, "503 Service Unavailable\r\nContent-Length: 0\r\n\r\n"]).await;
        assert!(run.outcome.unwrap_err().cause.contains("503"));
        assert_eq!(run.on_disk.as_deref(), Some("0123"));
    }

    #[tokio::test]
    async fn wrong_bytes_are_deleted() {
        let short_page: &[&str] = &["200 OK\r\nContent-Length: 2\r\n\r\nhi"; 2];
        for (part, answers) in [("abcd", &[FROM_4] as &[&str]), ("", short_page)] {
            let run = run(part, answers).await;
            assert!(run.outcome.unwrap_err().cause.contains("SHA-256"));
            assert_eq!(run.on_disk, None);
        }
    }
}
