//! Codex's items as thread items. Live ones and recorded ones have the same shape.

use serde_json::Value;
use tandem_protocol::{Body, Item, ToolCall, ToolKind, ToolState};

use crate::dialect::{Loose, joined_text};
use crate::shown;

/// Everything but the person's own words, and items with nothing to show yet.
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
        "reasoning" => Body::Thinking { text: said(strings(item["summary"].list().iter()).join("\n\n"))? },
        "commandExecution" => {
            tool(ToolKind::Command, "Shell", &script(item["command"].text()), item["aggregatedOutput"].text())
        }
        "fileChange" => {
            let paths = strings(item["changes"].list().iter().map(|change| &change["path"]));
            tool(ToolKind::Edit, "Edit", &paths.join(", "), &diff(item))
        }
        "mcpToolCall" | "dynamicToolCall" | "collabAgentToolCall" => {
            let output = item["error"]["message"]
                .as_str()
                .map_or_else(|| joined_text(&item["result"]["content"]), str::to_owned);
            tool(ToolKind::Other, item["tool"].text(), &shown::arguments(&item["arguments"]), &output)
        }
        "webSearch" => tool(ToolKind::Search, "Search", item["query"].text(), ""),
        "imageView" => tool(ToolKind::Read, "View", item["path"].text(), ""),
        "contextCompaction" if completed => shown::compacted(None, None),
        _ => return None,
    };
    Some(Item::new(item["id"].text(), body))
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
