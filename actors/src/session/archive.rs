//! The part of a thread that is not in memory: the providers' records, read backwards, and Tandem's marks in them.

use std::collections::HashSet;

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId, Outcome};
use tandem_providers::records::{self, Conversation, History};
use tandem_storage::{Images, Mark};
use uuid::Uuid;

use super::recovery::{self, is_message};
use crate::services::off_thread;

/// One reading takes no more than this many items at a time, so that a whole thread is not held twice.
const MAX_PAGE: usize = 5000;

#[derive(Clone, Default)]
pub struct Archive {
    /// Reading goes on in the last.
    conversations: Vec<Conversation>,
    cursor: Option<Value>,
    /// Read, but not given out: the end of an answer whose message is further back.
    held: Vec<Item>,
    marks: Vec<Mark>,
    /// Tells one state of an archive from the next.
    pub revision: Uuid,
}

impl Archive {
    pub fn new(conversations: Vec<Conversation>, marks: Vec<Mark>) -> Self {
        Self { conversations, marks, ..Self::default() }
    }

    /// Nothing is left to read.
    pub fn is_empty(&self) -> bool {
        self.conversations.is_empty()
    }

    /// Takes at least `wanted` recorded items off the end, if there are as many.
    pub async fn take(&mut self, wanted: usize, images: &Images) -> Outcome<Vec<Item>> {
        let mut pages = vec![std::mem::take(&mut self.held)];
        let (mut count, mut has_message) = (pages[0].len(), false);
        // A mark is placed by its message, so with marks to place, a page starts at one.
        while let Some(conversation) = self.conversations.last()
            && (count < wanted || !has_message && !self.marks.is_empty())
        {
            let more = if count < wanted { wanted - count } else { count.max(wanted) };
            let mut history = records::history(conversation, self.cursor.take(), more.clamp(1, MAX_PAGE)).await?;
            self.cursor = history.earlier.take();
            if self.cursor.is_none() {
                self.conversations.pop();
            }
            count += history.items.len();
            has_message |= history.items.iter().any(is_message);
            pages.push(with_images(history, images.clone()).await);
        }
        self.revision = Uuid::new_v4();
        let mut items: Vec<Item> = pages.into_iter().rev().flatten().collect();
        if !self.is_empty() && !self.marks.is_empty() {
            self.held = items.drain(..items.iter().position(is_message).unwrap_or(0)).collect();
        }
        Ok(items)
    }

    /// Puts in the marks that belong among the items just taken.
    pub fn merge(&mut self, items: Vec<Item>, hidden: &[ItemId], is_last_page: bool) -> Vec<Item> {
        let ids: HashSet<&ItemId> = items.iter().filter(|item| is_message(item)).map(|item| &item.id).collect();
        let first = self.marks.iter().position(|mark| mark.after.as_ref().is_some_and(|after| ids.contains(after)));
        let marks = self.marks.split_off(if self.is_empty() { 0 } else { first.unwrap_or(self.marks.len()) });
        let mut merged = recovery::merge(items, marks, self.is_empty() && is_last_page);
        merged.retain(|item| !hidden.contains(&item.id));
        merged
    }
}

/// An image that cannot be kept costs only itself.
async fn with_images(History { mut items, images: recorded, .. }: History, images: Images) -> Vec<Item> {
    if recorded.is_empty() {
        return items;
    }
    let keep = move |(id, bytes): (ItemId, Vec<u8>)| Some((id, images.keep(&bytes, "An image").ok()?));
    for (id, copy) in off_thread(|| recorded.into_iter().filter_map(keep).collect::<Vec<_>>()).await {
        if let Some(Item { body: Body::User(message), .. }) = items.iter_mut().find(|item| item.id == id) {
            message.images.push(copy);
        }
    }
    items
}
