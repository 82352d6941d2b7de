//! Where Grok keeps a session: `sessions/FOLDER/ID/`. The folder's path is percent-encoded; if that is too long for a
//! name, it is hashed, and written out in `.cwd`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use tandem_protocol::Problem;

use crate::acp::grok::home;
use crate::acp::trust::settings;
use crate::prompt::BRIEFING;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct Record(pub(super) PathBuf);

impl Record {
    pub fn id(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn folder(&self) -> Option<PathBuf> {
        folder_of(self.0.parent()?)
    }

    /// All that was shown, a line for each update. Compactions leave it whole.
    pub fn updates(&self) -> PathBuf {
        self.0.join("updates.jsonl")
    }

    pub fn summary(&self) -> Value {
        settings(&self.0.join("summary.json")).unwrap_or_default()
    }

    pub fn damaged(&self) -> Problem {
        let cause = format!("Grok's record of this session, in {}, is damaged.", self.0.display());
        let file = if self.summary().is_object() { "that folder" } else { "its summary.json" };
        Problem::new(
            cause,
            format!("Restore {file} from a backup, or start a new agent. This thread can still be read."),
        )
    }

    pub fn out_of_reach(&self, why: &str) -> Problem {
        let cause = format!("Grok cannot use its record in {}: {}.", self.0.display(), why.trim_end_matches('.'));
        Problem::new(cause, "Check that the files there are yours to read and write, and that the disk has room.")
    }

    /// The line of the model's context that has Tandem's briefing. The first is the system prompt.
    pub fn briefing_line(&self) -> Option<usize> {
        let lead = BRIEFING.split('.').next()?;
        let context = BufReader::new(File::open(self.0.join("chat_history.jsonl")).ok()?);
        context.split(b'\n').map_while(Result::ok).position(|line| String::from_utf8_lossy(&line).contains(lead))
    }
}

pub fn root() -> PathBuf {
    home().join("sessions")
}

/// Those of these folders, or of all.
pub fn all(folders: Option<&[PathBuf]>) -> Vec<Record> {
    let is_among = |folders: &[PathBuf], recorded: PathBuf| {
        folders.contains(&recorded) || recorded.canonicalize().is_ok_and(|real| folders.contains(&real))
    };
    let is_wanted =
        |group: &PathBuf| folders.is_none_or(|folders| folder_of(group).is_some_and(|own| is_among(folders, own)));
    entries(&root()).filter(is_wanted).flat_map(|group| entries(&group)).map(Record).collect()
}

/// Under this folder if it is there, or else under any.
pub fn find(folder: &Path, id: &str) -> Option<Record> {
    let has_it = |group: &PathBuf| group.join(id).is_dir();
    let expected = root().join(utf8_percent_encode(&folder.to_string_lossy(), ENCODED).to_string());
    let search = || entries(&root()).filter(has_it).max_by_key(|group| folder_of(group).as_deref() == Some(folder));
    Some(expected).filter(has_it).or_else(search).map(|group| Record(group.join(id)))
}

fn folder_of(group: &Path) -> Option<PathBuf> {
    let decoded = percent_decode_str(group.file_name()?.to_str()?).decode_utf8_lossy();
    if decoded.starts_with('/') {
        return Some(decoded.into_owned().into());
    }
    Some(fs::read_to_string(group.join(".cwd")).ok()?.trim_end_matches('\n').into())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
