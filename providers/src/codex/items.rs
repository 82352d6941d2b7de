//! Codex's items as thread items. Live ones and recorded ones have the same shape.

use serde_json::{Value, json};
use tandem_protocol::{Body, Item, ItemId, ToolCall, ToolKind, ToolState};

use crate::dialect::{Loose, joined_text};
use crate::{prompt, shown};

/// Everything but the person's own words, compactions, and items with nothing to show yet.
pub fn read(item: &Value, completed: bool) -> Option<Item> {
    let said = |text: String| Some(text).filter(|text| completed && !text.trim().is_empty());
    let tool = |kind: ToolKind, name: &str, subject: &str, output: &str| {
        let state = match item["status"].text() {
            "failed" => ToolState::Failed,
            "declined" => ToolState::Declined,
            "inProgress" => ToolState::Running,
            _ if completed => ToolState::Done,
            _ => ToolState::Running,
        };
        Body::Tool(ToolCall {
            kind,
            name: name.to_owned(),
            subject: subject.to_owned(),
            output: shown::output(output),
            state,
        })
    };
    let body = match item["type"].text() {
        "agentMessage" | "plan" => Body::Assistant { text: said(item["text"].text().to_owned())? },
        "reasoning" => {
            // A local model gives its reasoning itself, and no summary.
            let parts = if item["summary"].list().is_empty() { &item["content"] } else { &item["summary"] };
            Body::Thinking { text: said(strings(parts.list().iter()).join("\n\n"))? }
        }
        "commandExecution" => {
            tool(ToolKind::Command, "Shell", &script(item["command"].text()), item["aggregatedOutput"].text())
        }
        "fileChange" => {
            let paths = strings(item["changes"].list().iter().map(|change| &change["path"]));
            tool(ToolKind::Edit, "Edit", &paths.join(", "), &diff(item))
        }
        "collabAgentToolCall" => tool(ToolKind::Other, item["tool"].text(), item["prompt"].text(), ""),
        "subAgentActivity" if item["kind"] == "started" => {
            tool(ToolKind::Other, "Subagent", item["agentPath"].text().trim_start_matches("/root/"), "")
        }
        "mcpToolCall" | "dynamicToolCall" => {
            let output = item["error"]["message"]
                .as_str()
                .map_or_else(|| joined_text(&item["result"]["content"]), str::to_owned);
            tool(ToolKind::Other, item["tool"].text(), &shown::arguments(&item["arguments"]), &output)
        }
        "webSearch" => tool(ToolKind::Search, "Search", item["query"].text(), ""),
        "imageView" => tool(ToolKind::Read, "View", item["path"].text(), ""),
        "imageGeneration" => tool(ToolKind::Other, "Image", item["revisedPrompt"].text(), item["savedPath"].text()),
        "enteredReviewMode" if completed => Body::Note { text: format!("Review: {}", item["review"].text()) },
        _ => return None,
    };
    Some(Item::new(item["id"].text(), body))
}

/// The person's words, under our id for them if they have one.
pub fn message(item: &Value, steered: bool) -> Item {
    let words: Vec<_> = item["content"].list().iter().filter_map(typed).collect();
    prompt::recorded(item["clientId"].as_str().unwrap_or(item["id"].text()), &words.join("\n"), steered)
}

/// A slash command that stands for a longer text is kept as the placeholder for all of that.
fn typed(part: &Value) -> Option<&str> {
    let (text, element) = (part["text"].as_str()?, &part["text_elements"][0]);
    let covers_all = element["byteRange"] == json!({"start": 0, "end": text.len()});
    Some(element["placeholder"].as_str().filter(|typed| covers_all && typed.starts_with('/')).unwrap_or(text))
}

/// The agent's own list of things to do.
pub fn steps(id: ItemId, update: &Value) -> Item {
    let line =
        |step: &Value| format!("[{}] {}", if step["status"] == "completed" { 'x' } else { ' ' }, step["step"].text());
    let output = update["plan"].list().iter().map(line).collect::<Vec<_>>().join("\n");
    let (name, subject) = ("Steps".to_owned(), update["explanation"].text().to_owned());
    Item::new(id, Body::Tool(ToolCall { kind: ToolKind::Other, name, subject, output, state: ToolState::Done }))
}

/// The row for a call of Codex's question tool, from the call's questions and the reply that it was given.
pub fn answered(call: &str, questions: &[Value], reply: &Value) -> Item {
    let answer = |question: &Value| match reply["answers"][question["id"].text()]["answers"].list() {
        [_, ..] if question["isSecret"] == true => vec!["(hidden)".to_owned()],
        chosen => chosen.iter().map(|answer| answer.text().to_owned()).collect(),
    };
    let texts = strings(questions.iter().map(|question| &question["question"]));
    question_row(call.into(), &texts, &questions.iter().map(answer).collect::<Vec<_>>())
}

pub fn question_row(id: ItemId, questions: &[&str], answers: &[Vec<String>]) -> Item {
    let output = answers.iter().map(|chosen| chosen.join(", ")).collect::<Vec<_>>().join("\n").trim().to_owned();
    let state = if output.is_empty() { ToolState::Declined } else { ToolState::Done };
    let (name, subject) = (ToolCall::QUESTION.to_owned(), questions.join("\n"));
    Item::new(id, Body::Tool(ToolCall { kind: ToolKind::Other, name, subject, output, state }))
}

pub fn diff(file_change: &Value) -> String {
    let change = |change: &Value| {
        format!("{} {}\n{}", change["kind"]["type"].text(), change["path"].text(), change["diff"].text())
    };
    file_change["changes"].list().iter().map(change).collect::<Vec<_>>().join("\n")
}

/// The command without the system shell that Codex wraps it in.
pub fn script(command: &str) -> String {
    let is_shell = |program: &str| {
        let name = program.strip_prefix("/usr").unwrap_or(program).strip_prefix("/bin/");
        matches!(name, Some("bash" | "zsh" | "sh"))
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if is_shell(shell) && matches!(flag.as_str(), "-lc" | "-c") => script.clone(),
        _ => command.to_owned(),
    }
}

fn strings<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<&'a str> {
    values.map(Loose::text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_system_shell_is_unwrapped() {
        assert_eq!(script("/bin/bash -lc 'touch a && ls'"), "touch a && ls");
        assert_eq!(script("./bash -lc ls"), "./bash -lc ls");
    }
}
