//! Grok's turns. It starts some by itself, which no answer to a call ends, so its notifications are gone by.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde_json::{Value, json};
use tandem_protocol::{Item, ItemId, Provider};

use super::{Grok, Purpose};
use crate::acp::failure;
use crate::acp::grok::replies;
use crate::acp::live::{PROMPT_ID, Turn, blocks};
use crate::dialect::{Loose, Output};
use crate::{Event, Prompt, Request, TurnEnd};

/// What has not been seen to be read is within this many updates of the record's end.
const RECORD_TAIL: i64 = 200;
/// The record is written a moment behind the notifications.
const MAX_LOOKS: u8 = 50;
const MODE_SWITCH: &str = "/always-approve";
/// Grok leaves this command's report for its own terminal to draw.
const CONTEXT: &str = "/context";
/// The turn that follows a decision on a plan that was asked about again.
const LATE_PLAN: &str = "plan-resume-";
const ANSWER_STEER: &str = "The user denied that call, so do not repeat it. Act on their latest message.";

/// A turn that is over, and waits for an answer such as what the record says it read.
pub struct Ending {
    end: TurnEnd,
    looks: u8,
}

impl Grok {
    pub(super) fn on_queue(&mut self, queue: &Value, out: &mut Output) {
        let Some(running) = queue["runningPromptId"].as_str() else { return };
        match &self.agent.turn {
            Some(turn) if turn.id.0 != running && self.is_running => self.next_turn = Some(queue.clone()),
            Some(turn) => {
                // A stop that came before the turn ran has not ended it.
                if turn.is_stopping && !self.is_running {
                    self.agent.cancel(out);
                }
                // Otherwise a turn of Grok's own has got ahead of our prompt, and counts as the start of its turn.
                self.is_running = turn.id.0 == running;
                self.command = Prompt::command(queue["runningText"].text()).map(|(name, _)| name.to_owned());
                out.events.extend(self.steers.became_turn(queue));
            }
            None => self.next_turn = Some(queue.clone()),
        }
    }

    pub(super) fn begin_next_turn(&mut self, out: &mut Output) {
        if self.agent.turn.is_some() {
            return;
        }
        self.is_running = false;
        let Some(queue) = self.next_turn.take() else { return };
        let id = queue["runningPromptId"].text();
        let is_stopping = self.background.woke(id);
        self.agent.begin_turn(Turn { id: id.into(), is_unread: false, is_stopping, compacts: false }, out);
        if let Some(row) = replies::late_plan_row(queue["runningText"].text()).filter(|_| id.starts_with(LATE_PLAN)) {
            self.agent.transcript.add(Item::new(ItemId::random(), row), &mut out.events);
        }
        self.on_queue(&queue, out);
    }

    pub(super) fn on_turn_completed(&mut self, update: &Value, out: &mut Output) {
        self.next_turn.take_if(|next| next["runningPromptId"] == update["prompt_id"]);
        let Some(turn) = self.agent.turn.as_ref().filter(|turn| update["prompt_id"] == turn.id.0) else {
            return self.steers.turn_ended();
        };
        let (reason, error) = (update["stop_reason"].text(), self.last_error.take());
        // A refused permission ends the turn in this way too.
        let end = match reason {
            "cancelled" => TurnEnd::Stopped,
            "error" | "rate_limit" => {
                let words = update["agent_result"].as_str().unwrap_or(error["reason"].text());
                failure::ending(Provider::Grok, Err(&json!({"message": words, "signs": [reason, error["error_type"]]})))
            }
            _ => TurnEnd::Completed,
        };
        let is_in_doubt = turn.is_unread && end == TurnEnd::Stopped;
        if !is_in_doubt {
            self.agent.note_read(out);
        }
        self.agent.note_cut_short(reason, out);
        if self.command.take().is_some_and(|name| name == CONTEXT) && end == TurnEnd::Completed {
            self.backlog = Some(VecDeque::new());
            let params = self.agent.about_session(json!({}));
            return self.call(Purpose::Context(Ending { end, looks: 0 }), "session/info", params, out);
        }
        if is_in_doubt || self.steers.any_accepted() {
            self.backlog = Some(VecDeque::new());
            return self.look_at_record(Ending { end, looks: 0 }, out);
        }
        self.end_turn(end, out);
    }

    pub(super) fn on_context(&mut self, ending: Ending, info: Option<&Value>, out: &mut Output) {
        let report = info.and_then(|info| context_report(&info["result"]["context"]));
        let note = Item::note(report.unwrap_or_else(|| "Grok did not say what its context holds.".to_owned()));
        let unrecorded = Event::Unrecorded(note.id.clone());
        self.agent.transcript.add(note, &mut out.events);
        out.events.push(unrecorded);
        self.look_at_record(ending, out);
    }

    fn look_at_record(&mut self, Ending { end, looks }: Ending, out: &mut Output) {
        let params = json!({"cwd": self.agent.opening.folder.to_str(), "offset": -RECORD_TAIL});
        let purpose = Purpose::Receipts(Ending { end, looks: looks + 1 });
        self.call(purpose, "session/updates", self.agent.about_session(params), out);
    }

    /// What is in Grok's record is in the model's context.
    pub(super) fn on_receipts(&mut self, ending: Ending, record: Option<&Value>, out: &mut Output) {
        let lines = record.map_or(&[][..], |record| record["updates"].list());
        let turn = json!(self.agent.turn.as_ref().map(|turn| &turn.id));
        let updates = || lines.iter().map(|line| &line["params"]["update"]);
        if record.is_some() && ending.looks < MAX_LOOKS && !updates().any(|update| update["prompt_id"] == turn) {
            return self.look_at_record(ending, out);
        }
        if updates().any(|update| update["content"]["_meta"][PROMPT_ID] == turn) {
            self.agent.note_read(out);
        }
        let has_new_steer = self.steers.recorded(lines, out);
        // A refusal ends the turn after earlier steers have been taken in, and before the model has seen them.
        let is_refusal =
            ending.end == TurnEnd::Stopped && self.agent.turn.as_ref().is_some_and(|turn| !turn.is_stopping);
        if has_new_steer && is_refusal {
            self.is_running = false;
            self.steers.turn_ended();
            self.agent.carry_on(ANSWER_STEER, out);
        } else {
            self.end_turn(ending.end, out);
        }
        self.begin_next_turn(out);
        self.catch_up(out);
    }

    fn end_turn(&mut self, end: TurnEnd, out: &mut Output) {
        self.steers.turn_ended();
        self.background.turn_ended();
        self.agent.end_turn(end, out);
        if self.has_bill {
            self.call(Purpose::Bill, "billing", json!({}), out);
        }
    }

    /// Held prompts join a running turn, except commands. Between turns, steers that were dropped are given back.
    pub(super) fn steer_or_settle(&mut self, out: &mut Output) {
        let Some(turn) = &self.agent.turn else {
            self.steers.give_back_missed(out);
            return self.refuse_mode_switch(out);
        };
        // A refusal ends the turn, so a steer waits for the decision, and after a refusal for a turn of its own.
        let may_end = self.agent.session.as_ref().is_some_and(|session| self.agent.requests.may_refuse(session));
        if !self.is_running || turn.is_stopping || turn.compacts || may_end {
            return;
        }
        while let Some(at) = self.agent.held.iter().position(|prompt| Prompt::command(&prompt.text).is_none())
            && let Some(prompt) = self.agent.held.remove(at)
        {
            let params = json!({"text": prompt.for_model(), "interjectionId": prompt.id, "content": blocks(&prompt)});
            self.steers.sent(&prompt, Timestamp::now().as_millisecond());
            self.call(Purpose::Steer(prompt.id), "interject", self.agent.about_session(params), out);
        }
    }

    /// It would leave Tandem showing one mode while Grok works in another.
    fn refuse_mode_switch(&mut self, out: &mut Output) {
        let is_switch = |prompt: &Prompt| Prompt::command(&prompt.text).is_some_and(|(name, _)| name == MODE_SWITCH);
        if self.agent.held.front().is_some_and(is_switch)
            && let Some(prompt) = self.agent.held.pop_front()
        {
            self.agent.begin_turn(Turn { id: prompt.id, is_unread: true, is_stopping: false, compacts: false }, out);
            self.agent.note_read(out);
            let note = Item::note("Nothing has changed. In Tandem this is the permission mode YOLO.");
            self.agent.transcript.add(note, &mut out.events);
            self.agent.end_turn(TurnEnd::Completed, out);
        }
    }

    pub(super) fn stop(&mut self, out: &mut Output) {
        self.dismiss_old_plan(out);
        self.agent.take_request(Request::Stop, out);
        for (extension, params) in self.background.stop() {
            self.call(Purpose::Tell, extension, self.agent.about_session(params), out);
        }
    }
}

fn context_report(context: &Value) -> Option<String> {
    let [used, total, percent] = ["used", "total", "usagePct"].map(|field| context[field].as_u64());
    let mut lines = vec![format!("Context: {} of {} tokens ({}%)", used?, total?, percent?)];
    let parts =
        [("System prompt", "systemPromptTokens"), ("Tools", "toolDefinitionsTokens"), ("Messages", "messageTokens")];
    lines.extend(parts.iter().filter_map(|(name, field)| Some(format!("{name}: {}", context[field].as_u64()?))));
    Some(lines.join("\n"))
}
