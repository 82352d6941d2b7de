//! Tandem's transcripts against stock whisper.cpp's, for speed and for word errors: `cargo bench --bench speech`.

mod baseline;
mod corpus;
mod score;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use serde::Deserialize;
use tandem_audio::models::{Library, Weights};

use self::baseline::Baseline;
use self::corpus::Clip;
use self::score::{Row, Set};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TANDEM: &str = env!("CARGO_BIN_EXE_tandem");

#[derive(Parser)]
struct Options {
    /// Also measure these recordings: a folder with a transcripts.tsv of file names and texts
    #[arg(long, value_name = "DIR")]
    clips: Option<PathBuf>,
    /// Measure only this many clips of each set
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Measure only these sets
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    only: Vec<Set>,
    /// Run the baseline without flash attention, as its server can be told to: on some CPUs that makes it quicker
    #[arg(long)]
    no_flash_attention: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
struct Hearing {
    text: String,
    ms: u64,
}

/// The real binary, with a hub and a data folder of its own.
struct Tandem(tempfile::TempDir);

impl Tandem {
    fn command(&self) -> Command {
        let mut command = Command::new(TANDEM);
        command.env("TANDEM_HOME", self.0.path());
        command
    }

    fn hear(&self, file: &Path) -> Result<Hearing> {
        let output = self.command().args(["voice", "transcribe", "--json"]).arg(file).output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into());
        }
        let [hearing] = serde_json::from_slice(&output.stdout)?;
        Ok(hearing)
    }
}

impl Drop for Tandem {
    fn drop(&mut self) {
        let _ = self.command().arg("quit").output();
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    // `cargo test --all-targets` runs this too.
    if !options.bench {
        return Ok(());
    }
    let (library, baseline_model) = fetch_models()?;
    let scratch = tempfile::tempdir()?;
    let mut clips = Vec::new();
    for set in Set::ALL.into_iter().filter(|set| options.only.is_empty() || options.only.contains(set)) {
        let limit = options.limit.unwrap_or(usize::MAX);
        clips.extend(match (set, &options.clips) {
            (Set::Sentences, _) => corpus::sentences(&library, scratch.path(), limit)?,
            (Set::Words, _) => corpus::words(&library, scratch.path(), limit)?,
            (Set::Recordings, Some(folder)) => corpus::recordings(folder, limit)?,
            (Set::Recordings, None) => Vec::new(),
        });
    }
    let rows = measure(clips, Baseline::load(&baseline_model, options.no_flash_attention)?)?;
    let threads = tandem_audio::whisper::threads();
    let exception = if options.no_flash_attention { ", less flash attention" } else { "" };
    println!("\nWhisper small on {threads} threads. Baseline: q5_1 with whisper.cpp's defaults{exception}.\n");
    score::print_summary(&rows);
    Ok(())
}

fn fetch_models() -> Result<(Library, PathBuf)> {
    let folder = tandem_protocol::models_folder()?;
    // In a folder of its own, where Tandem does not offer it.
    let stock = Library::new(folder.join("benchmark")).with_weights(Weights::Q5_1);
    let library = Library::new(folder);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    eprintln!("Fetching any missing models.");
    let voices = corpus::VOICES.map(|voice| (&library, voice));
    for (library, name) in [(&stock, "small"), (&library, "small")].into_iter().chain(voices) {
        runtime.block_on(library.fetch(name, Path::new(TANDEM), |_| {}))?;
    }
    Ok((library, stock.whisper("small").ok_or("the baseline's model has gone")?))
}

/// The two sides take turns, so that a change in the machine's speed falls on both.
fn measure(clips: Vec<Clip>, mut baseline: Baseline) -> Result<Vec<Row>> {
    let tandem = Tandem(tempfile::tempdir()?);
    let warm_up = clips.first().ok_or("there are no clips to measure")?;
    tandem.hear(&warm_up.file)?;
    baseline.hear(&warm_up.file)?;

    let mut rows = Vec::new();
    for clip in clips {
        let row = Row { tandem: tandem.hear(&clip.file)?, baseline: baseline.hear(&clip.file)?, clip };
        row.print();
        rows.push(row);
    }
    Ok(rows)
}
