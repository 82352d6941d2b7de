//! Whether the model has read a steer. Grok gives no receipt: it adds what it has accepted to the context between two
//! calls of the model, runs what comes too late as a turn of its own, and drops the rest at a stop without a word.

use serde_json::Value;
use tandem_protocol::ItemId;

use crate::dialect::{Loose, Output};
use crate::{Event, Prompt};

const OWN_TURN: &str = "interject-fallback-";

#[derive(Default)]
pub struct Steers(Vec<Steer>);

struct Steer {
    id: ItemId,
    text: String,
    sent_at_ms: i64,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Sent,
    Accepted,
    /// It was accepted before an answer or a tool ended, so the model's next call has it.
    Due,
    /// Its turn ended without it.
    Missed,
}

impl Steers {
    pub fn sent(&mut self, prompt: &Prompt, sent_at_ms: i64) {
        self.0.push(Steer { id: prompt.id.clone(), text: prompt.for_model(), sent_at_ms, stage: Stage::Sent });
    }

    pub fn accepted(&mut self, id: &str) {
        self.0.iter_mut().filter(|steer| steer.id.0 == id).for_each(|steer| steer.stage = Stage::Accepted);
    }

    pub fn refused(&mut self, id: &ItemId) -> Option<Event> {
        self.take(|steer| steer.id == *id).map(Event::Unread)
    }

    pub fn any_accepted(&self) -> bool {
        self.0.iter().any(|steer| steer.stage != Stage::Sent)
    }

    pub fn step_ended(&mut self) {
        self.0.iter_mut().filter(|steer| steer.stage == Stage::Accepted).for_each(|steer| steer.stage = Stage::Due);
    }

    pub fn model_spoke(&mut self, out: &mut Output) {
        out.events.extend(self.0.extract_if(.., |steer| steer.stage == Stage::Due).map(|steer| Event::Read(steer.id)));
    }

    /// A line of the record has a steer's words but not its id, so an older line with the same words must not count.
    /// Returns whether any was found.
    pub fn recorded(&mut self, lines: &[Value], out: &mut Output) -> bool {
        let waiting = self.0.len();
        for params in lines.iter().map(|line| &line["params"]) {
            let Some(text) = params["update"]["content"]["_meta"]["displayText"].as_str() else { continue };
            let at = params["_meta"]["agentTimestampMs"].as_i64().unwrap_or(0);
            let read = self.take(|steer| steer.sent_at_ms <= at && steer.text.trim() == text.trim());
            out.events.extend(read.map(Event::Read));
        }
        self.0.len() < waiting
    }

    /// They run in the order in which they came.
    pub fn became_turn(&mut self, queue: &Value) -> Option<Event> {
        let is_it = |steer: &Steer| steer.text.trim() == queue["runningText"].text().trim();
        queue["runningPromptId"].text().starts_with(OWN_TURN).then(|| self.take(is_it))?.map(Event::Read)
    }

    pub fn turn_ended(&mut self) {
        self.0.iter_mut().filter(|steer| steer.stage != Stage::Sent).for_each(|steer| steer.stage = Stage::Missed);
    }

    pub fn give_back_missed(&mut self, out: &mut Output) {
        let missed = self.0.extract_if(.., |steer| steer.stage == Stage::Missed);
        out.events.extend(missed.map(|steer| Event::Unread(steer.id)));
    }

    fn take(&mut self, is_it: impl Fn(&Steer) -> bool) -> Option<ItemId> {
        Some(self.0.remove(self.0.iter().position(is_it)?).id)
    }
}
