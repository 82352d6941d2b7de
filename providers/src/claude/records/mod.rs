//! Claude Code's store of sessions: a file of JSON lines for each, `projects/FOLDER/ID.jsonl`. It has no request for
//! listing or reading them.

mod entry;
mod history;
mod place;
mod sessions;
mod summary;
mod words;
mod writers;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use memchr::memmem;
use serde_json::{Value, json};
use tandem_protocol::{Explain, ItemId, Outcome, Problem, RecordedSession, remedy};

use self::place::find;
pub use self::writers::claim;
use crate::Program;
use crate::lines::Backwards;
use crate::records::{Conversation, Glance, History, Scope};

const CHECK_FILES: &str = "Check that the `projects` folder in Claude Code's own folder is yours to read.";

pub async fn sessions(_: &Program, scope: &Scope) -> Outcome<Vec<RecordedSession>> {
    let scope = scope.clone();
    off_thread(move || sessions::list(&scope)).await.explain("Could not list Claude Code's sessions", CHECK_FILES)
}

pub async fn history(conversation: &Conversation, before: Option<Value>, wanted: usize) -> Outcome<History> {
    let Some(path) = find(&conversation.folder, &conversation.id) else { return Ok(History::default()) };
    let page = off_thread(move || history::page(&File::open(path)?, before.as_ref(), wanted));
    page.await.explain("Could not read Claude Code's record of this conversation", CHECK_FILES)
}

pub fn glance(conversation: &Conversation) -> Glance {
    let elsewhere = writers::open_elsewhere(|id| id == conversation.id).contains(&conversation.id);
    let look = |path: PathBuf| {
        let file = File::open(&path).ok()?;
        let facts = file.metadata().ok()?;
        let stamp = format!("{} {}.{}", facts.len(), facts.mtime(), facts.mtime_nsec());
        Some((stamp, last_prompt(path, &file, facts.len())))
    };
    let (stamp, last_prompt) = find(&conversation.folder, &conversation.id).and_then(look).unwrap_or_default();
    Glance { elsewhere, stamp, last_prompt }
}

/// A process that died early can leave a file with nothing said in it, which Claude Code will not resume.
pub fn can_resume(folder: &Path, id: &str) -> bool {
    let look = |path: PathBuf| {
        let file = File::open(&path).ok()?;
        last_prompt(path, &file, file.metadata().ok()?.len())
    };
    find(folder, id).and_then(look).is_some()
}

/// A long turn puts megabytes after its prompt, so only what was added since the last look is read.
fn last_prompt(path: PathBuf, file: &File, length: u64) -> Option<ItemId> {
    static LOOKS: Mutex<BTreeMap<PathBuf, (u64, Option<ItemId>)>> = Mutex::new(BTreeMap::new());
    let looks = || LOOKS.lock().unwrap_or_else(PoisonError::into_inner);
    let (seen, mut prompt) = looks().get(&path).filter(|(seen, _)| *seen <= length).cloned().unwrap_or_default();
    let mut lines = Backwards::new(file, length);
    while length > seen
        && let Some((start, line)) = lines.next().ok()?
        && start + line.len() as u64 >= seen
    {
        if let Some(newest) = words::in_line(line).and_then(|(_, mut messages)| messages.pop()) {
            prompt = Some(newest.item.id);
            break;
        }
    }
    looks().insert(path, (length, prompt.clone()));
    prompt
}

pub async fn rename(conversation: &Conversation, title: &str) -> Outcome<()> {
    let path = recorded(conversation)?;
    let line = json!({"type": "custom-title", "customTitle": title, "sessionId": conversation.id});
    let note = json!({"customTitle": title, "by": "host", "at": Timestamp::now().to_string()});
    let renamed = off_thread(move || {
        let mut file = File::options().read(true).append(true).open(&path)?;
        let mut last = [b'\n'];
        file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
        // After a half-written line the name would be lost with it.
        file.write_all(format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" }).as_bytes())?;
        let beside = place::title_file(&path);
        if beside.exists() { fs::write(beside, note.to_string()) } else { Ok(()) }
    });
    renamed.await.explain("Could not rename Claude Code's session", remedy::DISK)
}

pub async fn fork(conversation: &Conversation) -> Outcome<String> {
    let (path, id) = (recorded(conversation)?, conversation.id.clone());
    let forked = off_thread(move || {
        let copy = uuid::Uuid::new_v4().to_string();
        let [unfinished, finished] = ["part", "jsonl"].map(|ending| path.with_file_name(format!("{copy}.{ending}")));
        let copied = copy_as(&path, &id, &unfinished, &copy).and_then(|()| fs::rename(&unfinished, finished));
        copied.inspect_err(|_| drop(fs::remove_file(&unfinished))).map(|()| copy)
    });
    forked.await.explain("Could not copy Claude Code's session", remedy::DISK)
}

/// A last line that is still being written is left out.
fn copy_as(path: &Path, id: &str, target: &Path, new_id: &str) -> io::Result<()> {
    let mut source = BufReader::new(File::open(path)?);
    let mut copy = BufWriter::new(File::options().write(true).create_new(true).mode(0o600).open(target)?);
    // Within a message the closing quote would be escaped, so this finds only the lines' own fields.
    let (quoted, mut line) = (format!("\"{id}\""), Vec::new());
    while source.read_until(b'\n', &mut line)? > 0 && (line.ends_with(b"\n") || entry::read(&line, &[]).is_some()) {
        let mut done = 0;
        for at in memmem::find_iter(&line, &quoted) {
            copy.write_all(&line[done..at])?;
            write!(copy, "\"{new_id}\"")?;
            done = at + quoted.len();
        }
        copy.write_all(line[done..].trim_ascii_end())?;
        copy.write_all(b"\n")?;
        line.clear();
    }
    copy.into_inner()?.sync_all()
}

fn recorded(conversation: &Conversation) -> Outcome<PathBuf> {
    find(&conversation.folder, &conversation.id).ok_or_else(|| {
        let remedy = "It records a conversation from its first message on, and by default keeps it for 30 days.";
        Problem::new("Claude Code has no record of this conversation.", remedy)
    })
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
