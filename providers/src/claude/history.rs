//! Claude Code has no request for history, so its session file is read.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

use serde_json::Value;
use tandem_protocol::{Explain, Item, Outcome};

use super::items::Items;
use crate::dialect::{Loose, joined_text};
use crate::prompt;

/// Claude Code's own remarks, which it records as if the person had made them.
const PLUMBING: [&str; 5] =
    ["<local-command-", "<task-notification>", "<system-reminder>", "<bash-stdout>", "[Request interrupted by user"];

pub async fn history(session: &str) -> Outcome<Vec<Item>> {
    let session = session.to_owned();
    let read = move || file(&session).map_or(Ok(Vec::new()), |path| read(BufReader::new(File::open(path)?)));
    let items = async { tokio::task::spawn_blocking(read).await? };
    items.await.explain("Could not read Claude Code's record of this conversation", "Check its `projects` folder.")
}

pub fn file(session: &str) -> Option<PathBuf> {
    let config =
        std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".claude")))?;
    let projects = fs::read_dir(config.join("projects")).ok()?.flatten();
    projects.map(|project| project.path().join(format!("{session}.jsonl"))).find(|path| path.is_file())
}

/// One line of the file, with what it adds to the thread.
struct Link {
    parent: Option<usize>,
    /// The model's message that it is a block of.
    message: Option<String>,
    items: Vec<Item>,
}

/// The lines form a tree. The conversation is the path from the newest back to the first.
fn read(file: impl BufRead) -> io::Result<Vec<Item>> {
    let mut links: Vec<Link> = Vec::new();
    let mut by_uuid = HashMap::new();
    let mut converter = Items::default();
    // Where each item first stood, so that a tool's result lands on its call.
    let mut places = HashMap::new();
    for line in file.split(b'\n') {
        let Ok(entry) = serde_json::from_slice::<Value>(&line?) else { continue };
        let Some(uuid) = entry["uuid"].as_str().filter(|_| entry["isSidechain"] != true) else { continue };
        let parent = entry["parentUuid"].as_str().or(entry["logicalParentUuid"].as_str());
        // A parent on a damaged line is stood in for by the line before.
        let parent = parent.and_then(|parent| by_uuid.get(parent).copied().or(links.len().checked_sub(1)));
        let at = links.len();
        by_uuid.insert(uuid.to_owned(), at);
        links.push(Link { parent, message: entry["message"]["id"].as_str().map(str::to_owned), items: Vec::new() });
        let answers =
            if entry["isApiErrorMessage"] == true || is_filler(&entry) { Vec::new() } else { converter.read(&entry) };
        for item in answers.into_iter().chain(persons_words(&entry)) {
            let (link, index) = *places.entry(item.id.clone()).or_insert((at, links[at].items.len()));
            match links[link].items.get_mut(index) {
                Some(earlier) => *earlier = item,
                None => links[link].items.push(item),
            }
        }
    }
    let path: HashSet<usize> = std::iter::successors(links.len().checked_sub(1), |at| links[*at].parent).collect();
    // Parallel tool calls branch off the path, but belong to a message that is on it.
    let messages: HashSet<String> = path.iter().filter_map(|at| links[*at].message.clone()).collect();
    let kept =
        |at: &usize, link: &Link| path.contains(at) || link.message.as_ref().is_some_and(|id| messages.contains(id));
    Ok(links.into_iter().enumerate().filter(|(at, link)| kept(at, link)).flat_map(|(_, link)| link.items).collect())
}

/// On resuming, Claude Code closes a cut turn with an answer that no model gave.
fn is_filler(entry: &Value) -> bool {
    entry["message"]["model"] == "<synthetic>" && joined_text(&entry["message"]["content"]) == "No response requested."
}

fn persons_words(entry: &Value) -> Vec<Item> {
    let attachment = &entry["attachment"];
    let (id, content, steered) = match entry["type"].text() {
        "user" if entry["isMeta"] != true && entry["isCompactSummary"] != true => {
            (&entry["uuid"], &entry["message"]["content"], false)
        }
        "attachment" if attachment["type"] == "queued_command" => {
            (attachment.get("source_uuid").unwrap_or(&entry["uuid"]), &attachment["prompt"], true)
        }
        _ => return Vec::new(),
    };
    let text = joined_text(content);
    let text = slash_command(&text).unwrap_or(text);
    let was_sent = entry["promptSource"] == "sdk" && entry["origin"].is_null();
    if text.is_empty() || !was_sent && PLUMBING.iter().any(|start| text.starts_with(start)) {
        return Vec::new();
    }
    // Messages that waited together are recorded as one, joined by newlines. Ones with newlines cannot be told apart.
    let ids: Vec<&str> = entry["mergedSendUuids"].list().iter().chain([id]).map(Loose::text).collect();
    if text.split('\n').count() == ids.len() {
        let messages = ids.iter().zip(text.split('\n'));
        return messages.map(|(id, line)| prompt::recorded(id, line, steered || ids.len() > 1)).collect();
    }
    vec![prompt::recorded(id.text(), &text, steered)]
}

/// A slash command is recorded in tags; this is how it was typed.
fn slash_command(text: &str) -> Option<String> {
    let tagged = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    let name = tagged("command-name").filter(|_| text.starts_with("<command-"))?;
    Some(format!("{name} {}", tagged("command-args").unwrap_or_default()).trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn entry(kind: &str, uuid: &str, parent: Option<&str>, message: Value) -> String {
        json!({"type": kind, "uuid": uuid, "parentUuid": parent, "message": message}).to_string()
    }

    fn texts(lines: &[String]) -> Vec<String> {
        read(lines.join("\n").as_bytes()).unwrap().iter().map(Item::text).collect()
    }

    #[test]
    fn the_newest_branch_is_read_with_its_steers_and_parallel_calls() {
        let call = |id: &str| json!({"id": "m1", "content": [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}}]});
        let result = |id: &str| json!({"content": [{"type": "tool_result", "tool_use_id": id, "content": "ok"}]});
        let steer = json!({"type": "queued_command", "prompt": "[dictated] also this", "source_uuid": "s"});
        let lines = [
            json!({"type": "queue-operation"}).to_string(),
            entry("user", "u", None, json!({"content": "go"})),
            entry(
                "assistant",
                "abandoned",
                Some("u"),
                json!({"id": "m0", "content": [{"type": "text", "text": "old"}]}),
            ),
            entry("assistant", "a", Some("u"), call("one")),
            entry("assistant", "b", Some("a"), call("two")),
            entry("user", "rb", Some("b"), result("two")),
            entry("user", "ra", Some("a"), result("one")),
            json!({"type": "attachment", "uuid": "q", "parentUuid": "ra", "attachment": steer}).to_string(),
            entry("user", "i", Some("q"), json!({"content": "[Request interrupted by user]"})),
        ];
        assert_eq!(texts(&lines), ["go", "Bash: one\nok", "Bash: two\nok", "also this"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_line_costs_only_itself(count in 1..20usize, damaged in 0..20usize, cut in 0..40usize) {
            let mut words: Vec<String> = (0..count).map(|n| n.to_string()).collect();
            let mut lines: Vec<String> = (0..count)
                .map(|n| entry("user", &words[n], n.checked_sub(1).map(|parent| &*words[parent]), json!({"content": words[n]})))
                .collect();
            lines[damaged % count].truncate(cut);
            words.remove(damaged % count);
            prop_assert_eq!(texts(&lines), words);
        }
    }
}
