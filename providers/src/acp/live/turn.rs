//! One prompt at a time, each with the model, the effort and the mode that are wanted.

use serde_json::{Value, json};
use tandem_protocol::{Item, ItemId, Problem};

use super::{Agent, Purpose};
use crate::acp::failure;
use crate::acp::options::Topic;
use crate::dialect::{Loose, Output};
use crate::prompt::BRIEFING;
use crate::{COMPACT, Event, Failure, Prompt, TurnEnd, rpc, shown};

/// ACP has no system prompt, so the briefing follows the person's words. This is how a history knows it.
pub const BRIEFING_LEAD: &str = "<system-reminder>\nFrom Tandem: ";
/// Where each block of a prompt carries the prompt's id, for agents that record the blocks as they are.
pub const PROMPT_ID: &str = "tandem/promptId";
const INVALID_PARAMS: i64 = -32602;

/// Where the model's context has Tandem's briefing.
#[derive(Clone, Copy, PartialEq)]
pub enum Briefed {
    No,
    InMessage,
    InSystemPrompt,
}

impl Briefed {
    fn lose(&mut self, from: Self) {
        if *self == from {
            *self = Self::No;
        }
    }
}

pub struct Turn {
    pub id: ItemId,
    /// Its prompt is not known to be in the model's context.
    pub is_unread: bool,
    pub is_stopping: bool,
    /// It was asked to compact, and that has not been reported yet.
    pub compacts: bool,
}

impl Agent {
    pub(super) fn send_held(&mut self, out: &mut Output) {
        if !self.is_open() || self.changing || self.turn.is_some() || self.held.is_empty() {
            return;
        }
        if let Some((topic, value)) = self.options.next_change(&self.profile) {
            let (method, params) = self.options.call(topic, &value);
            let params = self.about_session(params);
            self.changing = true;
            return out.frames.push(self.calls.call(Purpose::Change(topic, value), method, params));
        }
        let Some(prompt) = self.held.pop_front() else { return };
        let (command, mut content) = (Prompt::command(&prompt.text).map(|(name, _)| name), blocks(&prompt));
        if command.is_none() && self.briefed == Briefed::No {
            self.briefed = Briefed::InMessage;
            content.push(reminder(BRIEFING));
        }
        let params = self.about_session(json!({"prompt": content, "_meta": {"promptId": prompt.id}}));
        out.frames.push(self.calls.call(Purpose::Prompt(prompt.id.clone()), "session/prompt", params));
        let compacts = command == Some(COMPACT) && self.compacts;
        self.begin_turn(Turn { id: prompt.id, is_unread: true, is_stopping: false, compacts }, out);
    }

    /// A prompt never goes to another model, or in another mode, than the person chose.
    pub(super) fn on_changed(&mut self, topic: Topic, value: &str, answer: Result<&Value, &Value>, out: &mut Output) {
        self.changing = false;
        match answer {
            Ok(changed) => {
                self.options.learn(changed);
                self.options.set_current(topic, value);
                // Grok writes its system prompt anew, without what was added to it.
                if topic == Topic::Model {
                    self.briefed.lose(Briefed::InSystemPrompt);
                }
            }
            Err(error) => {
                let Some(prompt) = self.held.pop_front() else { return };
                let (provider, what, why) = (self.profile.provider, json!(topic), failure::words(error));
                let problem = match self.profile.brain.as_ref().and_then(|brain| brain.endpoint.as_ref()) {
                    // Grok knows only the models that the server listed, and does not say if it never answered.
                    Some(url) if topic == Topic::Model => Problem::new(
                        format!("The model server at {url} could not be reached, or does not offer \"{value}\"."),
                        "Check that it is running and lists that model, then release the agent.",
                    ),
                    _ => Problem::new(
                        format!("{provider} would not take the {} \"{value}\": {why}.", what.text()),
                        "Choose another, then send the message again.",
                    ),
                };
                self.begin_turn(Turn { id: prompt.id, is_unread: true, is_stopping: false, compacts: false }, out);
                self.end_turn(TurnEnd::Failed(Failure::Model, problem), out);
            }
        }
    }

    pub fn begin_turn(&mut self, turn: Turn, out: &mut Output) {
        self.transcript.close_passage(&mut out.events);
        out.events.push(Event::TurnStarted);
        out.events.extend(turn.compacts.then_some(Event::Compacting));
        self.turn = Some(turn);
    }

    /// Goes on with a turn that the agent has ended, with a prompt that only the model sees.
    pub fn carry_on(&mut self, words: &str, out: &mut Output) {
        let (id, prompt) = (ItemId::random(), [reminder(words)]);
        let params = self.about_session(json!({"prompt": prompt, "_meta": {"promptId": id}}));
        out.frames.push(self.calls.call(Purpose::Prompt(id.clone()), "session/prompt", params));
        self.requests.refused = None;
        self.turn = Some(Turn { id, is_unread: false, is_stopping: false, compacts: false });
    }

    /// ACP has no receipt, so the model's first output stands for one.
    pub fn note_read(&mut self, out: &mut Output) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.is_unread) {
            turn.is_unread = false;
            out.events.push(Event::Read(turn.id.clone()));
        }
    }

    pub fn note_compacted(&mut self, before: Option<u64>, after: Option<u64>, out: &mut Output) {
        self.briefed.lose(Briefed::InMessage);
        self.turn.iter_mut().for_each(|turn| turn.compacts = false);
        self.transcript.add(Item::new(ItemId::random(), shown::compacted(before, after)), &mut out.events);
        out.events.push(Event::Compacted { before, after });
    }

    pub(super) fn on_answered(&mut self, prompt: &ItemId, answer: Result<&Value, &Value>, out: &mut Output) {
        let Some(turn) = self.turn.as_ref().filter(|turn| turn.id == *prompt) else { return };
        // Some agents answer a cancelled prompt with an error, or as if it had run to its end.
        let end = if turn.is_stopping { TurnEnd::Stopped } else { failure::ending(self.profile.provider, answer) };
        if turn.compacts && end == TurnEnd::Completed {
            self.note_compacted(None, None, out);
        }
        match answer {
            Ok(result) => self.note_cut_short(result["stopReason"].text(), out),
            Err(error) if error["code"] == INVALID_PARAMS || error["code"] == failure::SIGNED_OUT => {
                return self.end_turn(end, out);
            }
            // Gemini CLI forgets a prompt that failed.
            Err(_) => self.briefed.lose(Briefed::InMessage),
        }
        self.note_read(out);
        self.end_turn(end, out);
    }

    pub fn note_cut_short(&mut self, stop_reason: &str, out: &mut Output) {
        if let Some(note) = failure::cut_short(stop_reason) {
            self.transcript.add(Item::note(note), &mut out.events);
        }
    }

    pub fn end_turn(&mut self, end: TurnEnd, out: &mut Output) {
        let Some(turn) = self.turn.take() else { return };
        self.transcript.end_turn(&mut out.events);
        self.requests.refused = None;
        if !self.requests.outlast_turn {
            self.requests.withdraw(|_| true, out);
        }
        out.events.push(Event::TurnEnded(end));
        if turn.is_unread {
            self.briefed.lose(Briefed::InMessage);
            out.events.push(Event::Unread(turn.id));
        }
    }

    pub(super) fn stop(&mut self, out: &mut Output) {
        out.events.extend(self.held.drain(..).map(|prompt| Event::Unread(prompt.id)));
        if let Some(turn) = &mut self.turn {
            turn.is_stopping = true;
            self.cancel(out);
        }
        self.requests.tools().iter().for_each(|tool| self.transcript.decline(tool, &mut out.events));
        self.requests.withdraw(|_| true, out);
    }

    pub fn cancel(&self, out: &mut Output) {
        out.frames.push(rpc::notification("session/cancel", self.about_session(json!({}))));
    }
}

fn reminder(words: &str) -> Value {
    let text = format!("{BRIEFING_LEAD}{words}\n</system-reminder>");
    json!({"type": "text", "text": text, "annotations": {"audience": ["assistant"]}})
}

pub fn blocks(prompt: &Prompt) -> Vec<Value> {
    let (text, meta) = (prompt.for_model(), json!({PROMPT_ID: prompt.id}));
    let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text, "_meta": meta}));
    let images = prompt.images.iter();
    let images =
        images.map(|one| json!({"type": "image", "mimeType": one.media_type, "data": one.base64, "_meta": meta}));
    text.into_iter().chain(images).collect()
}
