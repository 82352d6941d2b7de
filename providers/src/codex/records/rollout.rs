//! The file that Codex appends a thread to: `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tandem_protocol::{Item, ItemId, Problem};

use crate::codex::{home, items};
use crate::dialect::Loose;
use crate::lines::Backwards;

/// What a line is, and the ids in it, come within this many bytes of its start.
const LEAD_BYTES: usize = 512;
/// The first line names the folder before it goes on to 20 kB of instructions.
const HEAD_BYTES: u64 = 4096;
/// The tools whose calls make no item.
const UNLISTED: [&str; 2] = ["request_user_input", "update_plan"];

pub fn all() -> Vec<PathBuf> {
    let mut paths = vec![home().join("sessions")];
    for _year_month_day_file in 0..4 {
        paths = paths.iter().flat_map(|folder| entries(folder)).collect();
    }
    paths
}

/// A thread's id holds the time of its making, which gives the day's folder but for the time zone.
pub fn find(thread: &str) -> Option<PathBuf> {
    let is_it = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains(thread));
    let made = thread.parse::<uuid::Uuid>().ok()?.get_timestamp().map(|time| time.to_unix().0.cast_signed());
    let Some(made) = made.and_then(|second| Timestamp::from_second(second).ok()) else {
        return all().into_iter().find(is_it);
    };
    let days = [0, -24, 24].into_iter().filter_map(|hours| made.checked_add(SignedDuration::from_hours(hours)).ok());
    days.flat_map(|day| entries(&home().join(day.strftime("sessions/%Y/%m/%d").to_string()))).find(is_it)
}

/// Wherever it is, archived too.
pub fn exists(thread: &str) -> bool {
    let anywhere = || all().into_iter().chain(entries(&home().join("archived_sessions")));
    find(thread).is_some() || anywhere().any(|file| file.to_string_lossy().contains(thread))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub struct Head {
    pub id: String,
    pub folder: PathBuf,
    pub is_subagent: bool,
    forked_from: Option<String>,
}

/// `None` for a file that is damaged there, or compressed.
pub fn head(path: &Path) -> Option<Head> {
    let mut start = Vec::with_capacity(HEAD_BYTES as usize);
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let line = start.lines().next()?;
    Some(Head {
        id: first_string(line, "id")?,
        folder: first_string(line, "cwd")?.into(),
        is_subagent: line.contains(r#""source":{"subagent""#),
        forked_from: first_string(line, "forked_from_id"),
    })
}

/// The first line is the one that Codex cannot do without.
pub fn damage(thread: &str) -> Option<Problem> {
    let path = find(thread).filter(|path| path.extension().is_some_and(|it| it == "jsonl"))?;
    let first = BufReader::new(File::open(&path).ok()?).split(b'\n').next()?.ok()?;
    serde_json::from_slice::<Value>(&first).is_err().then(|| {
        Problem::new(
            format!("The first line of {} is damaged, and Codex cannot open a session without it.", path.display()),
            "Restore the file from a backup, or start a new agent.",
        )
    })
}

/// The first value under this key, in JSON that may be cut off after it.
fn first_string(json: &str, key: &str) -> Option<String> {
    let (_, rest) = json.split_once(&format!("\"{key}\":"))?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}

/// The id of the file's newest message from the person; or its place, in the files of older versions.
pub fn last_prompt(file: &File, length: u64) -> Option<ItemId> {
    let mut lines = Backwards::new(file, length);
    loop {
        let (start, line) = lines.next().ok()??;
        let lead = String::from_utf8_lossy(&line[..line.len().min(LEAD_BYTES)]);
        if [r#""type":"UserMessage""#, r#""type":"user_message""#].iter().any(|kind| lead.contains(kind)) {
            let id = first_string(&lead, "client_id").or_else(|| first_string(&lead, "id"));
            return Some(ItemId(id.unwrap_or_else(|| start.to_string())));
        }
    }
}

/// What the server's list of a thread's items leaves out.
#[derive(Debug, Default)]
pub struct Omissions {
    /// Answered questions and lists of steps, by the id of the item that they follow.
    pub rows: HashMap<String, Vec<Item>>,
    /// The tokens before and after each compaction, by its id.
    pub compactions: HashMap<String, (Option<u64>, Option<u64>)>,
}

impl Omissions {
    /// A fork's file starts where its source's was left.
    pub fn of(thread: &str) -> Self {
        /// Only a damaged file could lead round in a circle.
        const MAX_FORKS: usize = 32;
        let mut omissions = Self::default();
        let files = std::iter::successors(find(thread), |path| find(&head(path)?.forked_from?));
        files.take(MAX_FORKS).flat_map(File::open).for_each(|file| omissions.read(BufReader::new(file)));
        omissions
    }

    fn read(&mut self, mut file: impl BufRead) {
        let (mut last_item, mut sizes, mut asked) = (String::new(), Vec::new(), Value::Null);
        let mut line = Vec::new();
        while file.by_ref().take(LEAD_BYTES as u64).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            let lead = String::from_utf8_lossy(&line).into_owned();
            let is = |kind: &str| lead.contains(&format!(r#""type":"{kind}""#));
            let is_call =
                is("function_call") && UNLISTED.contains(&first_string(&lead, "name").unwrap_or_default().as_str());
            let is_answer =
                is("function_call_output") && first_string(&lead, "call_id").as_deref() == asked["call_id"].as_str();
            let is_wanted = is_call || is_answer || is("token_count") || is("ContextCompaction");
            if !line.ends_with(b"\n") {
                let _ = if is_wanted { file.read_until(b'\n', &mut line) } else { file.skip_until(b'\n') };
            }
            if is("item_completed") {
                last_item = first_string(&lead, "id").unwrap_or_default();
            }
            let record: Value = if is_wanted { serde_json::from_slice(&line).unwrap_or_default() } else { Value::Null };
            let payload = &record["payload"];
            match payload["type"].text() {
                "function_call" => asked = payload.clone(),
                "function_call_output" => self.rows.entry(last_item.clone()).or_default().extend(row(&asked, payload)),
                "token_count" => {
                    let at = record["timestamp"].text().parse().map(Timestamp::as_millisecond).ok();
                    sizes.extend(payload["info"]["last_token_usage"]["total_tokens"].as_u64().map(|size| (at, size)));
                }
                "item_completed" => {
                    let before = sizes.iter().rfind(|(at, _)| *at <= payload["started_at_ms"].as_i64());
                    let [before, after] = [before, sizes.last()].map(|size| size.map(|(_, size)| *size));
                    self.compactions.insert(last_item.clone(), (before, after));
                }
                _ => {}
            }
            line.clear();
        }
    }
}

/// `None` if the call was refused by Codex or withdrawn.
fn row(call: &Value, output: &Value) -> Option<Item> {
    let [arguments, reply] =
        [&call["arguments"], &output["output"]].map(|json| serde_json::from_str::<Value>(json.text()));
    let (id, arguments) = (call["call_id"].text(), arguments.ok()?);
    match call["name"].text() {
        "update_plan" => (output["output"] == "Plan updated").then(|| items::steps(id.into(), &arguments)),
        _ => Some(items::answered(id, arguments["questions"].list(), &reply.ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LINES: [&str; 6] = [
        r#"{"timestamp":"1970-01-01T00:00:01Z","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":900}}}}"#,
        r#"{"timestamp":"1970-01-01T00:00:03Z","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":40}}}}"#,
        r#"{"payload":{"type":"item_completed","turn_id":"t","item":{"type":"ContextCompaction","id":"c"},"started_at_ms":2000}}"#,
        r#"{"payload":{"type":"function_call","name":"request_user_input","arguments":"{\"questions\":[{\"id\":\"a\",\"question\":\"Which?\"}]}","call_id":"q"}}"#,
        r#"{"payload":{"type":"function_call_output","call_id":"other","output":"{}"}}"#,
        r#"{"payload":{"type":"function_call_output","call_id":"q","output":"{\"answers\":{\"a\":{\"answers\":[\"Red\"]}}}"}}"#,
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn junk_between_the_lines_changes_nothing(junk in prop::array::uniform6(prop::collection::vec(any::<u8>(), 0..1500))) {
            let file = LINES.iter().zip(&junk).flat_map(|(line, junk)| [junk, &b"\n"[..], line.as_bytes(), b"\n"].concat());
            let mut omissions = Omissions::default();
            omissions.read(&file.collect::<Vec<_>>()[..]);
            prop_assert_eq!(omissions.compactions["c"], (Some(900), Some(40)));
            prop_assert_eq!(omissions.rows["c"].iter().map(Item::text).collect::<Vec<_>>(), ["Question: Which?\nRed"]);
        }

        #[test]
        fn a_value_is_read_whole_or_not_at_all(folder in ".{0,40}", cut in 0_usize..200) {
            let line = format!(r#"{{"other":{0},"cwd":{0},"more":1}}"#, Value::from(format!("\"cwd\":{folder}")));
            let read = first_string(&line[..line.floor_char_boundary(cut)], "cwd");
            prop_assert!(read.is_none() && cut < line.len() || read == Some(format!("\"cwd\":{folder}")), "{read:?}");
        }
    }
}
