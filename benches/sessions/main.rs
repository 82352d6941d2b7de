//! Listing and reading Claude Code's sessions, beside the official Agent SDK. Each side runs in a process of its own
//! and times only the call, so starting Node.js is not counted. Neither keeps anything between calls.

mod generate;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use nix::libc;
use serde_json::{Value, json};
use tandem_protocol::{Item, Provider, RecordedSession, Settings};
use tandem_providers::Program;
use tandem_providers::records::{self, Conversation, Scope};

use self::generate::Shape;

const SESSIONS: u64 = 2000;
const LARGE_BYTES: usize = 100_000_000;
/// What the window asks for.
const PAGE_ITEMS: usize = 60;
/// The sides take this many turns, of this many calls each.
const TURNS: usize = 3;
const ROUNDS: usize = 5;
const MAX_MEGABYTES: f64 = 50.0;
const OURS: &str = "--ours";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [flag, folder, id @ ..] if flag == OURS => return ours(Path::new(folder), id.first()),
        [_, ..] if Path::new(&arguments[0]).is_file() => {}
        _ => panic!("give the path of the SDK's sdk.mjs, as scripts/bench does"),
    }
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench { root: scratch.path().canonicalize().unwrap(), sdk: arguments[0].clone() };
    let (many, large) = (bench.folder("many"), bench.folder("large"));
    let write = |folder, seed, bytes, compacted_every| {
        generate::session(&bench.root, folder, seed, &Shape { bytes, compacted_every })
    };
    (0..SESSIONS).for_each(|seed| drop(write(&many, seed, 1000 * (20 + seed as usize * 37 % 300), None)));
    let plain = write(&large, SESSIONS, LARGE_BYTES, None);
    let compacted = write(&large, SESSIONS + 1, LARGE_BYTES, Some(1_500_000));

    println!("Claude Code's sessions, medians. Tandem's peak memory is to stay under {MAX_MEGABYTES} MB.");
    println!("{:<34}{:>11}{:>11}{:>9}{:>8}{:>11}{:>11}", "", "SDK", "Tandem", "ratio", "wanted", "SDK", "Tandem");
    bench.compare("Listing 2,000 sessions", &many, None, SESSIONS as usize, 5.0);
    bench.compare("Last page of 100 MB", &large, Some(&plain), PAGE_ITEMS, 20.0);
    bench.compare("The same, compacted every 1.5 MB", &large, Some(&compacted), PAGE_ITEMS, 1.0);
}

struct Bench {
    /// Also Claude Code's own folder.
    root: PathBuf,
    sdk: String,
}

impl Bench {
    fn folder(&self, name: &str) -> PathBuf {
        std::fs::create_dir(self.root.join(name)).unwrap();
        self.root.join(name)
    }

    fn run(&self, command: &mut Command, folder: &Path, id: Option<&str>) -> Value {
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", &self.root).env("CLAUDE_CONFIG_DIR", &self.root);
        let output = command.arg(folder).args(id).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn compare(&self, case: &str, folder: &Path, id: Option<&str>, count: usize, wanted: f64) {
        let (mut theirs, mut ours) = (Vec::new(), Vec::new());
        for _ in 0..TURNS {
            let mut node = Command::new("node");
            node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/sessions/sdk.mjs")).arg(&self.sdk);
            theirs.push(self.run(node.args([ROUNDS, PAGE_ITEMS].map(|number| number.to_string())), folder, id));
            ours.push(self.run(Command::new(std::env::current_exe().unwrap()).arg(OURS), folder, id));
        }
        let [their_finds, our_finds] = [&theirs, &ours].map(|runs| runs[0]["found"].as_array().unwrap());
        assert_eq!((their_finds.len(), our_finds.len()), (count, count), "{case}");
        their_finds.iter().zip(our_finds).for_each(|(theirs, ours)| assert_eq!(theirs, ours, "{case}"));

        let [(their_time, their_peak), (our_time, our_peak)] = [&theirs, &ours].map(|runs| figures(runs));
        let ratio = their_time / our_time;
        let verdict = if ratio >= wanted && our_peak < MAX_MEGABYTES { "met" } else { "MISSED" };
        println!(
            "{case:<34}{their_time:>8.1} ms{our_time:>8.1} ms{ratio:>8.1}x{wanted:>7}x{their_peak:>8.0} MB{our_peak:>8.0} MB  {verdict}"
        );
    }
}

/// The median time in milliseconds, and the most memory in megabytes.
fn figures(runs: &[Value]) -> (f64, f64) {
    let times = runs.iter().flat_map(|run| run["times"].as_array().unwrap());
    let mut times: Vec<f64> = times.filter_map(Value::as_f64).collect();
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], runs.iter().filter_map(|run| run["peak"].as_f64()).fold(0.0, f64::max) / 1e6)
}

/// Lists the folder's sessions, or reads the last page of one, and prints the times and what was found.
#[tokio::main(flavor = "current_thread")]
async fn ours(folder: &Path, id: Option<&String>) {
    let program = Program::of(Provider::Claude, &Settings::default()).unwrap();
    let (mut times, mut sessions, mut items) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (program, folder, started) = (program.clone(), folder.to_owned(), Instant::now());
        match id.cloned() {
            Some(id) => {
                let conversation = Conversation { program, folder, trusted: false, brain: None, id };
                items = records::history(&conversation, None, PAGE_ITEMS).await.unwrap().items;
            }
            None => sessions = records::sessions(&program, &Scope::Folders(vec![folder])).await.unwrap(),
        }
        times.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    sessions.sort_by(|one, other| one.id.cmp(&other.id));
    let given_name =
        |it: &RecordedSession| Some(it.title.clone()).filter(|_| it.first_prompt != Some(it.title.clone()));
    let sessions = sessions.iter().map(|session| json!([session.id, given_name(session), session.bytes]));
    let items = items[items.len().saturating_sub(PAGE_ITEMS)..].iter().map(Item::text).map(Value::from);
    println!("{}", json!({"times": times, "found": sessions.chain(items).collect::<Value>(), "peak": peak_bytes()}));
}

fn peak_bytes() -> i64 {
    // SAFETY: the structure is plain numbers, and the call only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss * if cfg!(target_os = "macos") { 1 } else { 1024 }
}
