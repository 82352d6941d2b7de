//! Replies for people.

mod accounts;
mod agents;
mod thread;

use bytesize::ByteSize;
use console::{Alignment, measure_text_width, pad_str, style};
use jiff::Timestamp;
use serde_json::{Value, json};
use tandem_protocol::{ActorState, Check, Folder, Model, ModelState, Problem, Reply, Status, Trust, Verdict};

pub use self::thread::item;

pub fn of(reply: &Reply) -> String {
    let lines = match reply {
        Reply::Done | Reply::Raised(_) | Reply::Image(_) => Vec::new(),
        Reply::Status(status) => status_lines(status),
        Reply::Checks(checks) => table(checks.iter().flat_map(check_rows)),
        Reply::Accounts(accounts) => accounts::sign_ins(accounts),
        Reply::Usage(accounts) => accounts::usage(accounts),
        Reply::Offered(models) => accounts::models(models),
        Reply::Folder(folder) => vec![format!("Added {}", plain(&folder.path.to_string_lossy()))],
        Reply::Folders(folders) if folders.is_empty() => hint("No folders yet. Add one with `tandem folder add PATH`."),
        Reply::Folders(folders) => table(folders.iter().map(folder_row)),
        Reply::Agent(agent) => table([agents::row(agent)]),
        Reply::Agents(agents) => agents::list(agents),
        Reply::Shown(agent) => agents::details(agent),
        Reply::Released(Some(command)) => vec![plain(command)],
        Reply::Released(None) => hint("It has no process now."),
        Reply::Sessions(listing) => agents::sessions(&listing.sessions),
        Reply::Draft(draft) => {
            thread::with_images(&plain(&draft.text), &draft.images).lines().map(String::from).collect()
        }
        Reply::Queue(queue) => thread::queue(&queue.items),
        Reply::Sent(receipt) => vec![if receipt.queued { "Queued behind the running turn." } else { "Sent." }.into()],
        Reply::Waited(waited) => agents::waited(waited),
        Reply::Page(page) => page.items.iter().map(item).collect(),
        Reply::Transcripts(transcripts) => match &transcripts[..] {
            [only] => vec![plain(&only.text)],
            several => table(several.iter().map(|one| [style(one.file.display()).dim().to_string(), plain(&one.text)])),
        },
        Reply::Models(models) => {
            table([heading(["NAME", "KIND", "STATE", ""])].into_iter().chain(models.iter().map(model_row)))
        }
        Reply::Settings(Value::Object(all)) => table(all.iter().map(|(key, value)| [key.clone(), bare(value)])),
        Reply::Settings(value) => vec![bare(value)],
    };
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn of_problem(problem: &Problem) -> String {
    plain(&format!("{}\n{}", problem.cause, problem.remedy))
}

/// What an agent or a file name holds must not be able to drive the terminal.
fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}

fn hint(text: &str) -> Vec<String> {
    vec![style(text).dim().to_string()]
}

fn heading<const N: usize>(titles: [&str; N]) -> [String; N] {
    titles.map(|title| style(title).dim().to_string())
}

fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn status_lines(status: &Status) -> Vec<String> {
    let actors = status.actors.iter().map(|actor| {
        let state = match actor.state {
            ActorState::Running => style("running").green(),
            ActorState::Restarting => style("restarting").yellow(),
            ActorState::Failed => style("failed").red(),
        };
        let pid = actor.pid.map(|pid| pid.to_string()).unwrap_or_default();
        [actor.name.clone(), actor.kind.clone(), state.to_string(), actor.restarts.to_string(), pid]
    });
    let mut lines = vec![format!("Tandem {}, pid {}, in {}\n", status.version, status.pid, status.home.display())];
    lines.extend(table([heading(["ACTOR", "KIND", "STATE", "RESTARTS", "PID"])].into_iter().chain(actors)));
    lines.extend(
        status.voice.iter().map(|voice| format!("\nVoice is {} for {}.", bare(&json!(voice.phase)), voice.agent)),
    );
    lines.extend(
        status
            .problems
            .iter()
            .map(|open| format!("\n{} {}", style(format!("{}:", open.source)).red(), of_problem(&open.problem))),
    );
    lines
}

fn check_rows(check: &Check) -> impl Iterator<Item = [String; 3]> {
    let mark = match check.verdict {
        Verdict::Ok => style("ok").green(),
        Verdict::Warning => style("warn").yellow(),
        Verdict::Failed => style("FAIL").red().bold(),
    };
    let remedy = check.remedy.as_ref().map(|remedy| [String::new(), String::new(), style(remedy).cyan().to_string()]);
    [[mark.to_string(), check.name.clone(), plain(&check.detail)]].into_iter().chain(remedy)
}

fn folder_row(folder: &Folder) -> [String; 2] {
    let trust = match folder.trust {
        Trust::Trusted => "",
        Trust::Undecided => "asks before loading its hooks",
        Trust::Refused => "its hooks are not loaded",
    };
    [plain(&folder.path.to_string_lossy()), style(trust).dim().to_string()]
}

fn when(at: Timestamp) -> String {
    at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

fn model_row(model: &Model) -> [String; 4] {
    let size = ByteSize(model.download_bytes).display().si();
    let state = match model.state {
        ModelState::Missing => format!("{size} to download"),
        ModelState::Waiting => format!("waiting, {size}"),
        ModelState::Downloading { bytes } => format!("{} of {size}", ByteSize(bytes).display().si()),
        ModelState::Converting => "converting".into(),
        ModelState::Ready => style("installed").green().to_string(),
    };
    [plain(&model.name), bare(&json!(model.kind)), state, if model.in_use { "in use" } else { "" }.into()]
}

/// A value without its quotes.
fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), plain)
}
