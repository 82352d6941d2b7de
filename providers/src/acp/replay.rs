//! A history, from the updates that an agent has recorded.

use std::collections::HashMap;

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId};

use super::live::BRIEFING_LEAD;
use super::transcript::{Transcript, text_of};
use crate::dialect::Loose;
use crate::records::History;
use crate::{Event, prompt};

/// What Gemini CLI replays as if the person had said it.
const PLUMBING: [&str; 2] = ["<session_context>", "[Function Response: "];

#[derive(Default)]
pub struct Replay {
    history: History,
    places: HashMap<ItemId, usize>,
    transcript: Transcript,
    /// The agent's id for the last item, while that is a message that more blocks may join.
    message: Option<Value>,
}

impl Replay {
    /// `id` is for the item that the update starts, if it starts one.
    pub fn update(&mut self, update: &Value, id: &str) {
        if update["sessionUpdate"] == "user_message_chunk" {
            return self.said(&update["content"], &update["messageId"], id, false);
        }
        self.message = None;
        self.through_transcript(|transcript, events| transcript.update(update, || id.into(), events));
    }

    /// One block of the person's message. Without an id for the message, each text is taken to start one.
    pub fn said(&mut self, block: &Value, message: &Value, id: &str, steered: bool) {
        self.through_transcript(Transcript::close_passage);
        let (text, is_image) = (text_of(block), block["type"] == "image");
        let text = text.split(BRIEFING_LEAD).next().unwrap_or_default();
        let audience = block["annotations"]["audience"].as_array();
        let is_hidden = audience.is_some_and(|audience| !audience.contains(&"user".into()));
        if is_hidden || !is_image && (text.is_empty() || PLUMBING.iter().any(|lead| text.starts_with(lead))) {
            return;
        }
        let joins = self.message.as_ref() == Some(message) && (is_image || !message.is_null());
        match self.history.items.last_mut().filter(|_| joins) {
            Some(Item { body: Body::User(so_far), .. }) if !is_image => so_far.text.push_str(text),
            Some(_) => {}
            None => self.history.items.push(prompt::recorded(id, text, steered)),
        }
        self.message = Some(message.clone());
        let image = is_image.then(|| prompt::recorded_image(block["data"].text())).flatten();
        self.history.images.extend(self.history.items.last().map(|item| item.id.clone()).zip(image));
    }

    pub fn add(&mut self, item: Item) {
        self.message = None;
        self.through_transcript(|transcript, events| transcript.add(item, events));
    }

    pub fn end_turn(&mut self) {
        self.message = None;
        self.through_transcript(Transcript::end_turn);
    }

    pub fn finish(mut self) -> History {
        self.end_turn();
        self.history
    }

    fn through_transcript(&mut self, step: impl FnOnce(&mut Transcript, &mut Vec<Event>)) {
        let mut events = Vec::new();
        step(&mut self.transcript, &mut events);
        for event in events {
            let Event::Item(item) = event else { continue };
            let items = &mut self.history.items;
            let place = *self.places.entry(item.id.clone()).or_insert(items.len());
            if place < items.len() { items[place] = item } else { items.push(item) }
        }
    }
}
