//! A tool call, put together from its updates.

use serde_json::Value;
use tandem_protocol::{PermissionRequest, ToolCall, ToolKind, ToolState};

use super::grok::replies;
use crate::dialect::Loose;
use crate::shown;

/// ACP has no status for a call that the person refused or stopped. These are Grok's, OpenCode's and Gemini CLI's words.
const DECLINED: [&str; 4] = ["User rejected", "User cancelled", "The user rejected", "was canceled by the user"];
/// Where an output is, if it is not given as content.
const RAW_OUTPUTS: [&str; 5] = ["", "/output", "/output/OkayOutput", "/output/Error", "/Content/content"];
const SUBJECTS: [&str; 9] =
    ["command", "pattern", "query", "url", "file_path", "filePath", "target_file", "target_directory", "path"];

#[derive(Clone, Default)]
pub struct Tool {
    kind: String,
    title: String,
    status: String,
    input: Value,
    place: String,
    diff: String,
    output: String,
    /// What the agent says of it before it runs.
    remark: String,
    /// It is the call with which Grok asks to leave plan mode.
    ends_planning: bool,
    failed: bool,
    pub declined: bool,
}

impl Tool {
    pub fn merge(&mut self, update: &Value) {
        let fields = [(&mut self.kind, "kind"), (&mut self.title, "title"), (&mut self.status, "status")];
        for (field, name) in fields {
            update[name].as_str().into_iter().for_each(|value| value.clone_into(field));
        }
        if let Some(input) = update["rawInput"]["tool_input"].as_object().or(update["rawInput"].as_object()) {
            // Grok wraps an MCP tool's arguments, and adds the name of a type to its own tools'.
            let given = input.iter().filter(|(name, value)| *name != "variant" && !value.is_null());
            self.input = given.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        self.ends_planning |= update["_meta"]["x.ai/tool"]["kind"] == "exit_plan";
        update["locations"][0]["path"].as_str().into_iter().for_each(|path| path.clone_into(&mut self.place));
        if let Some(content) = update["content"].as_array() {
            let diffs: String = content.iter().filter(|part| part["type"] == "diff").map(diff).collect();
            if !diffs.is_empty() {
                self.diff = diffs;
            }
            let text =
                content.iter().filter_map(|part| part["content"]["text"].as_str()).collect::<Vec<_>>().join("\n");
            *if self.is_pending() { &mut self.remark } else { &mut self.output } = shown::output(&text);
        }
        if self.is_finished() && self.output.is_empty() {
            let raw = RAW_OUTPUTS.iter().find_map(|place| update["rawOutput"].pointer(place)?.as_str());
            self.output = shown::output(raw.unwrap_or_default());
        }
        let exits = [&update["rawOutput"]["exit_code"], &update["rawOutput"]["metadata"]["exit"]];
        self.failed = self.status == "failed" || exits.into_iter().filter_map(Value::as_i64).any(|code| code != 0);
        self.declined |= self.status == "failed" && DECLINED.iter().any(|words| self.output.contains(words));
    }

    fn is_pending(&self) -> bool {
        matches!(self.status.as_str(), "" | "pending")
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.status.as_str(), "completed" | "failed")
    }

    /// Only the tool's name is known, and what it acts on is still to come.
    pub fn is_bare(&self) -> bool {
        self.is_pending() && self.title.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_')
    }

    /// Its list comes again as a `plan` update.
    pub fn keeps_tasks(&self) -> bool {
        self.input["todos"].is_array()
    }

    /// The plan that it asks to carry out.
    pub fn plan(&self) -> Option<&str> {
        let plan = self.input["plan"].as_str().unwrap_or(&self.remark);
        (self.kind == "switch_mode" && !plan.is_empty()).then_some(plan)
    }

    pub fn row(&self) -> ToolCall {
        let (kind, name, _) = self.nature();
        let questions: Vec<_> = self.input["questions"].list().iter().map(|one| one["question"].text()).collect();
        let (name, subject) = match name {
            Some(name) => (name, self.subject().to_owned()),
            None if self.ends_planning => ("Plan", String::new()),
            None if !questions.is_empty() => (ToolCall::QUESTION, questions.join("\n")),
            None => (self.title.as_str(), shown::output(&shown::arguments(&self.input))),
        };
        let state = match self.is_finished() {
            _ if self.declined => ToolState::Declined,
            false => ToolState::Running,
            true if self.failed => ToolState::Failed,
            true => ToolState::Done,
        };
        let output = match state {
            ToolState::Declined => String::new(),
            ToolState::Running | ToolState::Done if !self.diff.is_empty() => shown::output(&self.diff),
            ToolState::Done if self.ends_planning => replies::APPROVED.to_owned(),
            _ => self.output.clone(),
        };
        let reply = match name {
            "Plan" => replies::to_plan(&self.output),
            ToolCall::QUESTION => replies::to_questions(&self.output, &questions),
            _ => None,
        };
        let (output, state) = reply.unwrap_or((output, state));
        ToolCall { kind, name: name.to_owned(), subject, output, state }
    }

    /// `always` is the agent's label for that option, if it has one.
    pub fn request(&self, always: Option<&str>) -> PermissionRequest {
        let (kind, name, action) = self.nature();
        let arguments = shown::arguments(&self.input);
        let detail = match kind {
            ToolKind::Edit if !self.diff.is_empty() => self.diff.trim_end().to_owned(),
            ToolKind::Edit if !arguments.is_empty() => arguments,
            _ if name.is_some() => self.subject().to_owned(),
            _ => format!("{}\n{arguments}", self.title).trim().to_owned(),
        };
        // The remark is left out for a command: it differs each time, and would undo an "always".
        let reason = Some(self.remark.clone()).filter(|remark| !remark.is_empty() && kind != ToolKind::Command);
        let always = always.map(|label| match (kind, label) {
            // Grok's label speaks of all commands, though only this one is meant.
            (ToolKind::Command, _) => "this command, and those that the agent counts as like it".to_owned(),
            (_, label) => format!("what the agent calls \"{label}\""),
        });
        PermissionRequest { action: action.to_owned(), detail, reason, always }
    }

    fn nature(&self) -> (ToolKind, Option<&'static str>, &'static str) {
        match self.kind.as_str() {
            "execute" => (ToolKind::Command, Some("Shell"), "run a command"),
            "edit" => (ToolKind::Edit, Some("Edit"), "change a file"),
            "delete" => (ToolKind::Edit, Some("Delete"), "delete a file"),
            "move" => (ToolKind::Edit, Some("Move"), "move a file"),
            "read" => (ToolKind::Read, Some("Read"), "read a file"),
            "search" => (ToolKind::Search, Some("Search"), "search"),
            "fetch" => (ToolKind::Read, Some("Fetch"), "fetch a page"),
            _ => (ToolKind::Other, None, "use a tool"),
        }
    }

    fn subject(&self) -> &str {
        let place = Some(self.place.as_str()).filter(|place| !place.is_empty() && self.kind != "execute");
        SUBJECTS.iter().find_map(|name| self.input[name].as_str()).or(place).unwrap_or(&self.title)
    }
}

/// Some agents send the whole file, so the lines that both versions start and end with are left out.
fn diff(part: &Value) -> String {
    let [old, new] = ["oldText", "newText"].map(|side| part[side].text().lines().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let marked = |mark: char, lines: &[&str]| -> String {
        lines[..lines.len() - end].iter().map(|line| format!("{mark}{line}\n")).collect()
    };
    format!("{}\n{}{}", part["path"].text(), marked('-', old), marked('+', new))
}
