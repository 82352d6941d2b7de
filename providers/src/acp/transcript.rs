//! The agent's side of a conversation: session updates in, thread items out. Live and recorded ones are alike.

use std::collections::HashMap;

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId, ToolCall, ToolKind, ToolState};

use super::tool::Tool;
use crate::Event;
use crate::dialect::Loose;

/// Gemini CLI sends its bookkeeping as if the model had said it.
const BOOKKEEPING: [&str; 2] = ["[MODE_UPDATE] ", "[Function Call: "];

#[derive(Default)]
pub struct Transcript {
    passage: Option<Passage>,
    /// The unfinished calls, by the agent's ids for them, which some models use again.
    tools: HashMap<String, (ItemId, Tool)>,
}

/// Text that is still arriving.
struct Passage {
    id: ItemId,
    is_thought: bool,
    message: Value,
    text: String,
}

impl Passage {
    fn item(&self, text: String) -> Item {
        Item::new(self.id.clone(), if self.is_thought { Body::Thinking { text } } else { Body::Assistant { text } })
    }

    fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }
}

impl Transcript {
    /// `id` is for the item that the update starts, if it starts one.
    pub fn update(&mut self, update: &Value, id: impl FnOnce() -> ItemId, events: &mut Vec<Event>) {
        match update["sessionUpdate"].text() {
            "agent_message_chunk" => self.extend(update, false, id, events),
            "agent_thought_chunk" => self.extend(update, true, id, events),
            "tool_call" => {
                self.close_passage(events);
                self.tools.entry(update["toolCallId"].text().to_owned()).or_insert_with(|| (id(), Tool::default()));
                self.update_tool(update, events);
            }
            "tool_call_update" => self.update_tool(update, events),
            "plan" if !update["entries"].list().is_empty() => self.add(Item::new(id(), tasks(update)), events),
            _ => {}
        }
    }

    pub fn add(&mut self, item: Item, events: &mut Vec<Event>) {
        self.close_passage(events);
        events.push(Event::Item(item));
    }

    pub fn close_passage(&mut self, events: &mut Vec<Event>) {
        if let Some(mut passage) = self.passage.take().filter(|passage| !passage.is_blank()) {
            let text = std::mem::take(&mut passage.text);
            events.push(Event::Item(passage.item(text)));
        }
    }

    /// For an answer that broke off, and will be asked for again.
    pub fn retract_passage(&mut self, events: &mut Vec<Event>) {
        events.extend(self.passage.take().map(|passage| Event::Retract(passage.id)));
    }

    pub fn end_turn(&mut self, events: &mut Vec<Event>) {
        self.close_passage(events);
        self.tools.clear();
    }

    /// All that is known of the call that a request for permission is about.
    pub fn asked_about(&mut self, call: &Value, events: &mut Vec<Event>) -> Tool {
        let known = self.tools.get_mut(call["toolCallId"].text());
        let mut tool = known.as_ref().map(|(_, tool)| tool.clone()).unwrap_or_default();
        tool.merge(call);
        if let Some((id, known)) = known {
            known.clone_from(&tool);
            events.push(Event::Item(Item::new(id.clone(), Body::Tool(tool.row()))));
        }
        tool
    }

    pub fn decline(&mut self, call: &str, events: &mut Vec<Event>) {
        if let Some((id, tool)) = self.tools.get_mut(call) {
            tool.declined = true;
            events.push(Event::Item(Item::new(id.clone(), Body::Tool(tool.row()))));
        }
    }

    fn update_tool(&mut self, update: &Value, events: &mut Vec<Event>) {
        let call = update["toolCallId"].text();
        let Some((id, tool)) = self.tools.get_mut(call) else { return };
        tool.merge(update);
        let is_known = update["sessionUpdate"] != "tool_call" || !tool.is_bare();
        if is_known && !tool.keeps_tasks() {
            events.push(Event::Item(Item::new(id.clone(), Body::Tool(tool.row()))));
        }
        if tool.is_finished() {
            self.tools.remove(call);
        }
    }

    fn extend(&mut self, chunk: &Value, is_thought: bool, id: impl FnOnce() -> ItemId, events: &mut Vec<Event>) {
        let (text, message) = (text_of(&chunk["content"]), &chunk["messageId"]);
        if text.is_empty() || BOOKKEEPING.iter().any(|lead| text.starts_with(lead)) {
            return;
        }
        if self.passage.as_ref().is_some_and(|open| open.is_thought != is_thought || open.message != *message) {
            self.close_passage(events);
        }
        let start = || Passage { id: id(), is_thought, message: message.clone(), text: String::new() };
        let passage = self.passage.get_or_insert_with(start);
        let shown = if passage.is_blank() { 0 } else { passage.text.len() };
        passage.text.push_str(&text);
        if !passage.is_blank() {
            events.push(Event::Fragment(passage.item(passage.text[shown..].to_owned())));
        }
    }
}

pub fn text_of(block: &Value) -> String {
    match block["type"].text() {
        "resource_link" => format!("[{}]({})", block["name"].text(), block["uri"].text()),
        _ => block["text"].text().to_owned(),
    }
}

fn tasks(plan: &Value) -> Body {
    let entries = plan["entries"].list();
    let is_done = |entry: &&Value| entry["status"] == "completed";
    let line = |entry: &Value| format!("[{}] {}", if is_done(&entry) { 'x' } else { ' ' }, entry["content"].text());
    Body::Tool(ToolCall {
        kind: ToolKind::Other,
        name: "Tasks".to_owned(),
        subject: format!("{} of {} done", entries.iter().filter(is_done).count(), entries.len()),
        output: entries.iter().map(line).collect::<Vec<_>>().join("\n"),
        state: ToolState::Done,
    })
}
