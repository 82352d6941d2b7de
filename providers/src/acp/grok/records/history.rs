//! A session's updates, read from the end of their file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::Value;
use tandem_protocol::{Body, Item};

use crate::acp::grok::{name_message, replies};
use crate::acp::live::PROMPT_ID;
use crate::acp::replay::Replay;
use crate::dialect::Loose;
use crate::lines::Backwards;
use crate::records::History;
use crate::{COMPACT, Prompt, prompt, shown};

const SAID: &str = "user_message_chunk";

/// `None` if nothing was said, and empty if no line with the person's words is whole.
pub fn first_prompt(updates: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(updates).ok()?).split(b'\n').map_while(Result::ok);
    let mut has_turn = false;
    for params in lines.filter_map(|line| parse(&line)) {
        let update = &params["update"];
        if is_persons(update) {
            return Some(prompt::recorded("", update["content"]["text"].text(), false).text());
        }
        has_turn |= matches!(update["sessionUpdate"].text(), "agent_message_chunk" | "tool_call" | "turn_completed");
    }
    has_turn.then(String::new)
}

/// A page starts at a prompt or, within a long turn, at a tool call that no earlier call overlaps.
pub fn page(file: File, session: &str, before: Option<u64>, wanted: usize) -> io::Result<History> {
    let (mut lines, mut earlier): (Vec<(u64, Value)>, _) = (Vec::new(), None);
    let (mut count, mut unstarted, mut rewound_to) = (0, HashSet::new(), None);
    let mut backwards = Backwards::new(&file, file.metadata()?.len().min(before.unwrap_or(u64::MAX)));
    while let Some((offset, line)) = backwards.next()? {
        let Some(mut params) = parse(line) else { continue };
        let (update, prompt) = (&params["update"], params["update"]["_meta"]["promptIndex"].as_u64());
        if let Some((start, next)) = lines.last().filter(|_| count >= wanted) {
            let starts_prompt = next["update"]["_meta"]["promptIndex"].as_u64().is_some_and(|it| prompt != Some(it));
            if starts_prompt || next["update"]["sessionUpdate"] == "tool_call" && unstarted.is_empty() {
                earlier = Some((*start).into());
                break;
            }
        }
        // A rewind undoes all since the prompt that it names, every block of which has that number.
        rewound_to.take_if(|(target, reached)| *reached && prompt != Some(*target));
        if let Some(target) = update["target_prompt_index"].as_u64() {
            rewound_to = Some((rewound_to.map_or(target, |(later, _)| target.min(later)), false));
        }
        if let Some((target, reached)) = &mut rewound_to {
            *reached |= prompt == Some(*target);
            if prompt.is_none_or(|prompt| prompt >= *target) {
                continue;
            }
            rewound_to = None;
        }
        match update["sessionUpdate"].text() {
            "tool_call_update" => _ = unstarted.insert(update["toolCallId"].text().to_owned()),
            "tool_call" => {
                unstarted.remove(update["toolCallId"].text());
                count += 1;
            }
            SAID | "agent_message_chunk" | "agent_thought_chunk" | "auto_compact_completed" => count += 1,
            _ => {}
        }
        lighten(&mut params["update"]);
        lines.push((offset, params));
    }
    lines.reverse();
    Ok(History { earlier, ..replay(lines, session) })
}

fn parse(line: &[u8]) -> Option<Value> {
    let params = serde_json::from_slice::<Value>(line).ok()?.get_mut("params")?.take();
    params["update"].is_object().then_some(params)
}

/// A command's output is there again as a list of its bytes.
fn lighten(update: &mut Value) {
    if let Some(raw) = update.get_mut("rawOutput").and_then(Value::as_object_mut) {
        raw.retain(|_, field| !field.is_array());
    }
}

fn is_persons(update: &Value) -> bool {
    update["sessionUpdate"] == SAID && update["_meta"]["hideFromScrollback"] != true
}

fn replay(mut lines: Vec<(u64, Value)>, session: &str) -> History {
    name_commands(&mut lines);
    let mut replay = Replay::default();
    for (offset, mut params) in lines {
        name_message(&mut params);
        // Grok's own ids for events start again in each process.
        let (id, update) = (format!("{session}@{offset}"), &mut params["update"]);
        match update["sessionUpdate"].text() {
            SAID if update["content"]["_meta"].is_null()
                && let Some(row) = replies::late_plan_row(update["content"]["text"].text()) =>
            {
                replay.add(Item::new(id.as_str(), row));
            }
            SAID if is_persons(update) => {
                // A steer is recorded inside the words that Grok puts round it for the model.
                if let Some(typed) = update["content"]["_meta"]["displayText"].as_str() {
                    update["content"]["text"] = typed.to_owned().into();
                }
                let (block, meta) = (&update["content"], &update["_meta"]);
                let id = block["_meta"][PROMPT_ID].as_str().unwrap_or(&id);
                replay.said(block, &meta["promptIndex"], id, meta["interjection"] == true);
            }
            SAID | "turn_completed" => replay.end_turn(),
            "auto_compact_completed" => {
                let note = shown::compacted(update["tokens_before"].as_u64(), update["tokens_after"].as_u64());
                replay.add(Item::new(id.as_str(), note));
            }
            _ => {
                replay.update(update, &id);
                if let Some(plan) = update["rawOutput"]["PlanReady"]["plan_content"].as_str() {
                    replay.add(Item::new(id.as_str(), Body::Assistant { text: plan.to_owned() }));
                }
            }
        }
    }
    replay.finish()
}

/// Grok's own commands lose their prompt's id, which the end of their turn has. A compaction precedes its command.
fn name_commands(lines: &mut [(u64, Value)]) {
    let (mut turn, mut at) = (Value::Null, lines.len());
    while at > 0 {
        at -= 1;
        let update = &mut lines[at].1["update"];
        if update["sessionUpdate"] == "turn_completed" {
            turn = update["prompt_id"].clone();
        } else if update["sessionUpdate"] == SAID {
            let turn = turn.take();
            if update["_meta"]["hostTurn"] != true || !turn.is_string() || !update["content"].is_object() {
                continue;
            }
            update["content"]["_meta"] = serde_json::json!({PROMPT_ID: turn});
            let compacts = Prompt::command(update["content"]["text"].text()).is_some_and(|(name, _)| name == COMPACT);
            if compacts && at > 0 && lines[at - 1].1["update"]["sessionUpdate"] == "auto_compact_completed" {
                lines.swap(at - 1, at);
            }
        }
    }
}

#[cfg(test)]
mod tests;
