//! What Claude Code reports of a turn.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId, ToolCall};

use super::{Call, Claude, ending};
use crate::claude::{brain, items, usage};
use crate::dialect::{Loose, Output};
use crate::{Event, TurnEnd};

#[derive(Default)]
pub struct Turn {
    running: HashMap<ItemId, ToolCall>,
    /// The block whose text is arriving, until its whole form does.
    streaming: Option<ItemId>,
    failure: Option<TurnEnd>,
    /// Messages that a compaction has kept, some of which are then reported again.
    kept: HashSet<String>,
}

impl Claude {
    pub(super) fn hear(&mut self, frame: &Value, out: &mut Output) {
        match frame["type"].text() {
            "command_lifecycle" => self.on_lifecycle(frame["command_uuid"].text(), frame["state"].text(), out),
            "system" => self.on_system(frame, out),
            "rate_limit_event" if !brain::has_own_access(&self.launch.profile) => self.on_limits(frame, out),
            "result" => self.on_result(frame, out),
            kind => {
                let Some(turn) = &mut self.turn else { return };
                let usage = match kind {
                    "stream_event" => turn.on_stream(&frame["event"], out),
                    "assistant" if !turn.kept.contains(frame["uuid"].text()) => turn.on_answer(frame, out),
                    "user" => return turn.on_results(frame, out),
                    _ => return,
                };
                out.events.extend(self.gauge.read_usage(usage, kind == "assistant"));
                // Asked any sooner, it would hold up the first token.
                if kind == "assistant"
                    && let Some(request) = self.gauge.measure()
                {
                    self.call(Call::Window, request, out);
                }
            }
        }
    }

    fn start_turn(&mut self, out: &mut Output) {
        if self.turn.is_none() {
            self.turn = Some(Turn::default());
            out.events.push(Event::TurnStarted);
        }
    }

    pub(super) fn on_lifecycle(&mut self, id: &str, state: &str, out: &mut Output) {
        match state {
            "started" if self.unread.remove(&id.into()) => {
                self.start_turn(out);
                out.events.push(Event::Read(id.into()));
            }
            // It was taken for one that had been sent before, if it ends without having started.
            "cancelled" | "completed" | "discarded" | "refused" if self.unread.remove(&id.into()) => {
                out.events.push(Event::Unread(id.into()));
            }
            _ => {}
        }
    }

    fn on_system(&mut self, frame: &Value, out: &mut Output) {
        self.background.hear(frame);
        match frame["subtype"].text() {
            "init" => self.on_init(frame, out),
            "status" if let Some(mode) = frame["permissionMode"].as_str() => self.hear_mode(mode, out),
            "status" if frame["status"] == "compacting" => out.events.push(Event::Compacting),
            "compact_boundary" => {
                let (before, after) = items::compacted(frame);
                self.gauge.compacted();
                out.events.push(Event::Compacted { before, after });
                let kept = frame["compact_metadata"]["preserved_messages"]["uuids"].list().iter();
                self.turn.iter_mut().for_each(|turn| turn.kept.extend(kept.clone().map(|id| id.text().to_owned())));
            }
            "api_retry" => {
                let why = frame["error_status"].as_u64().map_or("no connection".into(), |code| format!("HTTP {code}"));
                out.events
                    .push(Event::Retrying(format!("{why}, try {} of {}", frame["attempt"], frame["max_retries"])));
            }
            "informational" if let Some((turn, end)) = self.turn.as_mut().zip(ending::foretold(frame)) => {
                turn.failure = Some(end);
                out.events.extend(items::turns_prompt_away(frame).then_some(Event::TurnedAway));
            }
            _ => {}
        }
        out.events.extend(items::remark(frame).map(Event::Item));
    }

    /// This comes at the start of every turn, asked for or not.
    fn on_init(&mut self, frame: &Value, out: &mut Output) {
        // `/clear` moves the process to another session.
        if let Some(session) = frame["session_id"].as_str().filter(|session| *session != self.session) {
            self.session = session.to_owned();
            out.events.push(Event::Opened { conversation: self.session.clone() });
        }
        self.start_turn(out);
        self.gauge.read_model(frame["model"].text());
        for server in frame["mcp_servers"].list().iter().filter(|server| server["status"] == "failed") {
            let name = server["name"].text();
            if self.failed_servers.insert(name.to_owned()) {
                let note = format!("The MCP server `{name}` did not start. `claude mcp list` checks it.");
                out.events.push(Event::Item(Item::note(note)));
            }
        }
    }

    fn on_limits(&mut self, frame: &Value, out: &mut Output) {
        if self.meter.is_none() {
            self.call(Call::Usage, usage::request(), out);
        }
        let meter = self.meter.get_or_insert_default();
        meter.read_news(&frame["rate_limit_info"]);
        out.events.push(Event::Usage(meter.usage()));
    }

    fn on_result(&mut self, frame: &Value, out: &mut Output) {
        frame["user_message_uuids"].list().iter().for_each(|id| self.on_lifecycle(id.text(), "started", out));
        self.start_turn(out);
        let mut turn = self.turn.take().unwrap_or_default();
        turn.retract_unfinished(out);
        out.events.extend(self.background.change());
        out.events.push(Event::TurnEnded(ending::read(frame, turn.failure)));
    }
}

impl Turn {
    /// Returns the count of tokens in it.
    fn on_stream<'a>(&mut self, event: &'a Value, out: &mut Output) -> &'a Value {
        let delta = &event["delta"];
        let body = match delta["type"].text() {
            "text_delta" => Some(Body::Assistant { text: delta["text"].text().to_owned() }),
            "thinking_delta" => Some(Body::Thinking { text: delta["thinking"].text().to_owned() }),
            _ => None,
        };
        if event["type"] == "message_start" {
            self.retract_unfinished(out);
        }
        if let Some(body) = body {
            out.events
                .push(Event::Fragment(Item { id: self.streaming.get_or_insert_with(ItemId::random).clone(), body }));
        }
        &event["usage"]
    }

    /// A stream that broke is asked for again from its start.
    fn retract_unfinished(&mut self, out: &mut Output) {
        out.events.extend(self.streaming.take().map(Event::Retract));
    }

    /// Returns the count of tokens in it.
    fn on_answer<'a>(&mut self, frame: &'a Value, out: &mut Output) -> &'a Value {
        self.failure = ending::foretold(frame);
        for mut item in items::answers(frame).into_iter().filter(|_| self.failure.is_none()) {
            match &item.body {
                Body::Tool(call) => drop(self.running.insert(item.id.clone(), call.clone())),
                _ => item.id = self.streaming.take().unwrap_or(item.id),
            }
            out.events.push(Event::Item(item));
        }
        self.retract_unfinished(out);
        &frame["message"]["usage"]
    }

    fn on_results(&mut self, frame: &Value, out: &mut Output) {
        for (id, result) in items::results(frame, &frame["tool_use_result"]) {
            if let Some(mut call) = self.running.remove(&id) {
                result.ends(&mut call);
                out.events.push(Event::Item(Item::new(id, Body::Tool(call))));
            }
        }
    }
}
