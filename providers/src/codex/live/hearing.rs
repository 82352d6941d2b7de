//! Codex's notifications.

use serde_json::{Value, json};
use tandem_protocol::{Body, ContextFill, Item, ItemId, Problem, Usage};

use super::{Codex, Purpose, asking, ending, goal, notices};
use crate::codex::{brain, items};
use crate::dialect::{Loose, Output, joined_text};
use crate::{Event, shown};

impl Codex {
    pub(super) fn on_notification(&mut self, method: &str, params: &Value, out: &mut Output) {
        let thread = params["threadId"].text();
        let is_own = self.thread() == Some(thread);
        self.requests.hear(method, params, out);
        if let Some((method, params)) = self.background.hear(method, params, is_own) {
            self.call(Purpose::Tell, method, params, out);
        }
        match method {
            "account/rateLimits/updated" => self.on_limits(&params["rateLimits"], out),
            // Subagents report under threads of their own.
            _ if !is_own && !thread.is_empty() => {}
            _ if let Some(notice) = notices::read(method, params) => out.events.push(notice),
            _ => self.on_own(method, params, out),
        }
        // A command that was never allowed to start never completes either.
        if method == "turn/completed" && self.background.has_commands(thread) {
            let params = json!({"threadId": thread});
            self.call(Purpose::Terminals(thread.to_owned()), "thread/backgroundTerminals/list", params, out);
        }
    }

    fn on_own(&mut self, method: &str, params: &Value, out: &mut Output) {
        let delta = || params["delta"].text().to_owned();
        match method {
            "turn/started" => self.on_turn_started(params["turn"]["id"].text(), out),
            "turn/completed" => {
                let resets_at = self.meter.resets_at(self.settings.model());
                self.end_turn(ending::read(&params["turn"], resets_at), out);
            }
            "item/started" => self.on_item(&params["item"], false, out),
            "item/completed" => self.on_item(&params["item"], true, out),
            "item/agentMessage/delta" | "item/plan/delta" => {
                self.on_text(params, Body::Assistant { text: delta() }, out)
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                self.on_text(params, Body::Thinking { text: delta() }, out)
            }
            "item/reasoning/summaryPartAdded" if params["summaryIndex"] != 0 => {
                self.on_text(params, Body::Thinking { text: "\n\n".into() }, out);
            }
            "thread/tokenUsage/updated" => self.on_tokens(&params["tokenUsage"], out),
            "error" if params["willRetry"] == true => {
                // The answer will begin again, under another id.
                out.events.extend(self.turn.iter_mut().flat_map(|turn| turn.streaming.drain(..)).map(Event::Retract));
                let why = params["error"]["additionalDetails"].as_str().unwrap_or(params["error"]["message"].text());
                out.events.push(Event::Retrying(shown::line(why)));
            }
            "hook/completed" => self.on_hook(&params["run"], out),
            "turn/plan/updated" => out.events.push(Event::Item(items::steps(ItemId::random(), params))),
            "thread/goal/updated" | "thread/goal/cleared" => {
                let was_active = std::mem::replace(&mut self.background.goal, goal::is_active(params));
                // What the person did to it is told in answer to their command.
                if was_active && !self.background.goal && !params["turnId"].is_null() {
                    out.events.push(Event::Item(Item::note(goal::report(params))));
                }
            }
            _ => {}
        }
    }

    fn on_text(&mut self, params: &Value, body: Body, out: &mut Output) {
        let Some(turn) = &mut self.turn else { return };
        let fragment = Item::new(params["itemId"].text(), body);
        if !turn.streaming.contains(&fragment.id) {
            turn.streaming.push(fragment.id.clone());
        }
        out.events.push(Event::Fragment(fragment));
    }

    fn on_item(&mut self, item: &Value, completed: bool, out: &mut Output) {
        let id = item["id"].text();
        self.acknowledge_command(out);
        out.events.extend(items::read(item, completed).map(Event::Item));
        let Some(turn) = &mut self.turn else { return };
        turn.streaming.retain(|streaming| streaming.0 != id);
        match (item["type"].text(), completed) {
            ("userMessage", true) => {
                let unasked = turn.unasked;
                match self.take_unread(&item["clientId"].text().into()) {
                    Some(ours) => out.events.push(Event::Read(ours)),
                    // It was left for this thread with `codex queue`.
                    None if unasked => out.events.push(Event::Item(items::message(item, false))),
                    None => {}
                }
            }
            ("agentMessage", true) => out.events.extend(asking::in_passing(item)),
            ("plan", true) => turn.plan = item["text"].as_str().map(str::to_owned),
            ("contextCompaction", false) => {
                turn.size_before_compaction = self.size;
                out.events.push(Event::Compacting);
            }
            ("contextCompaction", true) => {
                let (before, after) = (turn.size_before_compaction, self.size);
                out.events.push(Event::Item(Item::new(id, shown::compacted(before, after))));
                out.events.push(Event::Compacted { before, after });
            }
            _ => {}
        }
    }

    fn on_tokens(&mut self, tokens: &Value, out: &mut Output) {
        self.size = tokens["last"]["totalTokens"].as_u64();
        if let Some((used, window)) = self.size.zip(tokens["modelContextWindow"].as_u64()) {
            out.events.push(Event::Context(ContextFill { used, window }));
            out.events.extend(self.settings.note_window(window));
        }
    }

    /// A brain's limits are not the account's.
    fn on_limits(&mut self, bucket: &Value, out: &mut Output) {
        self.meter.update(bucket);
        let usage = Some(self.meter.usage()).filter(|usage: &Usage| !usage.limits.is_empty());
        out.events.extend(
            usage.filter(|_| brain::provider(self.settings.profile.brain.as_ref()).is_none()).map(Event::Usage),
        );
    }

    /// A prompt that a hook turns away is never echoed, and would be sent again and again.
    fn on_hook(&mut self, run: &Value, out: &mut Output) {
        let refused = run["eventName"] == "userPromptSubmit" && matches!(run["status"].text(), "blocked" | "stopped");
        if let Some(turn) = self.turn.as_mut().filter(|_| refused && !self.unread.is_empty()) {
            let cause = format!("A hook kept the message from the model. {}", joined_text(&run["entries"]));
            let remedy = format!("Change the message, or the hook in {}.", run["sourcePath"].text());
            turn.problem = Some(Problem::new(cause.trim(), remedy));
            out.events.push(Event::Read(self.unread.remove(0)));
        }
    }
}
