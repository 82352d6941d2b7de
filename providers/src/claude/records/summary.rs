//! What a list shows of a session, from the two ends of its file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::Path;

use jiff::Timestamp;
use memchr::memmem;
use serde_json::Value;
use tandem_protocol::{Provider, RecordedSession};

use super::{entry, place, words};
use crate::dialect::Loose;
use crate::shown;

/// Claude Code writes a session's name again whenever it would fall further than this from the end.
const TAIL_BYTES: u64 = 64 << 10;
const HEAD_BLOCK_BYTES: usize = 4 << 10;

/// `None` if nothing was said in it. Its folder is as it was recorded. `buffer` only saves allocating one.
pub fn read(path: &Path, buffer: &mut Vec<u8>) -> io::Result<Option<RecordedSession>> {
    let file = File::open(path)?;
    let (facts, mut names) = (file.metadata()?, Names::default());
    let Some((opening, first_prompt)) = first_prompt(&file, &mut names)? else { return Ok(None) };
    buffer.resize(facts.len().min(TAIL_BYTES) as usize, 0);
    file.read_exact_at(buffer, facts.len().saturating_sub(TAIL_BYTES))?;
    names.read(buffer);
    let beside = || {
        let note: Value = serde_json::from_slice(&fs::read(place::title_file(path)).ok()?).ok()?;
        note["customTitle"].as_str().map(shown::line)
    };
    let said = |text: &String| !text.is_empty();
    let title = names.given.or_else(beside).filter(said).or(names.generated.filter(said));
    let branch = last_string(buffer, "\"gitBranch\":").or(opening["gitBranch"].as_str().map(str::to_owned));
    let folder = last_string(buffer, "\"relocatedCwd\":").unwrap_or_else(|| opening["cwd"].text().to_owned());
    Ok(Some(RecordedSession {
        id: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        provider: Provider::Claude,
        title: title.unwrap_or_else(|| first_prompt.clone()),
        first_prompt: Some(first_prompt),
        folder: folder.into(),
        branch: branch.filter(|branch| said(branch) && branch != "HEAD"),
        bytes: Some(facts.len()),
        updated: Timestamp::try_from(facts.modified()?).unwrap_or_default(),
        elsewhere: false,
        agent: None,
    }))
}

/// With its entry. A command such as `/model` stands in only where the model was never spoken to.
fn first_prompt(file: &File, names: &mut Names) -> io::Result<Option<(Value, String)>> {
    let (mut lines, mut line, mut stand_in) = (BufReader::with_capacity(HEAD_BLOCK_BYTES, file), Vec::new(), None);
    while lines.read_until(b'\n', &mut line)? > 0 {
        names.read(&line);
        if let Some((entry, messages)) = words::in_line(&line)
            && let Some(first) = messages.first()
        {
            let text = shown::line(&first.item.text());
            if !first.is_local {
                return Ok(Some((entry, if text.is_empty() { "An image".into() } else { text })));
            }
            stand_in = stand_in.or((!["/clear", "/exit"].contains(&text.as_str())).then_some((entry, text)));
        }
        line.clear();
    }
    Ok(stand_in)
}

/// The last of each kind.
#[derive(Default)]
struct Names {
    given: Option<String>,
    generated: Option<String>,
}

impl Names {
    fn read(&mut self, lines: &[u8]) {
        let mut end = 0;
        for at in memmem::find_iter(lines, br#"-title""#) {
            if at < end {
                continue;
            }
            let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |before| before + 1);
            end = memchr::memchr(b'\n', &lines[at..]).map_or(lines.len(), |after| at + after);
            let entry = entry::read(&lines[start..end], &["type", "customTitle", "aiTitle"]).unwrap_or_default();
            match entry["type"].text() {
                "custom-title" => self.given = Some(shown::line(entry["customTitle"].text())),
                "ai-title" => self.generated = Some(shown::line(entry["aiTitle"].text())),
                _ => {}
            }
        }
    }
}

/// The last value after this key. Its line may be cut off at either end.
fn last_string(lines: &[u8], key: &str) -> Option<String> {
    let rest = &lines[memmem::find_iter(lines, key).last()? + key.len()..];
    serde_json::Deserializer::from_slice(rest).into_iter().next()?.ok()
}
