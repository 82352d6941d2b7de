//! An agent's thread in memory, and the stream of its changes.

use tandem_protocol::{Body, Delivery, Item, ItemId, Page, ThreadChange, ToolState};
use tokio::sync::broadcast;

/// A watcher that falls further behind than this starts over from the last page.
const BACKLOG: usize = 512;

/// Messages that the model has not read stay at the end, so the order is the one that the provider records.
pub struct Thread {
    all: Page,
    changes: broadcast::Sender<ThreadChange>,
}

impl Thread {
    pub fn new(items: Vec<Item>) -> Self {
        Self { all: Page { items, has_earlier: false }, changes: broadcast::Sender::new(BACKLOG) }
    }

    pub fn items(&self) -> &[Item] {
        &self.all.items
    }

    pub fn get(&self, id: &ItemId) -> Option<&Item> {
        self.all.position(id).map(|at| &self.all.items[at])
    }

    pub fn page(&self, last: Option<usize>, before: Option<&ItemId>) -> Page {
        let end = before.map_or(self.items().len(), |id| self.all.position(id).unwrap_or(0));
        let start = last.map_or(0, |last| end.saturating_sub(last));
        Page { items: self.items()[start..end].to_vec(), has_earlier: start > 0 }
    }

    pub fn subscribe(&self) -> broadcast::Receiver<ThreadChange> {
        self.changes.subscribe()
    }

    /// Adds the item, or replaces the one with its id.
    pub fn put(&mut self, item: Item) {
        let first_unread = self.items().iter().rposition(|item| !is_unread(item)).map_or(0, |at| at + 1);
        match self.all.position(&item.id) {
            Some(at) if at <= first_unread || is_unread(&item) => return self.change(ThreadChange::Replace(item)),
            Some(_) => self.remove(&item.id),
            None => {}
        }
        let lifted = if is_unread(&item) { Vec::new() } else { self.items()[first_unread..].to_vec() };
        lifted.iter().rev().for_each(|unread| self.remove(&unread.id));
        std::iter::once(item).chain(lifted).for_each(|item| self.change(ThreadChange::Push(item)));
    }

    pub fn extend(&mut self, fragment: Item) {
        match self.get(&fragment.id) {
            Some(_) => self.change(ThreadChange::Append(fragment.id.clone(), fragment.text())),
            None => self.put(fragment),
        }
    }

    pub fn remove(&mut self, id: &ItemId) {
        self.change(ThreadChange::Remove(id.clone()));
    }

    /// No result will come for the tools that are still running.
    pub fn stop_tools(&mut self) {
        let running = |item: &&Item| matches!(&item.body, Body::Tool(call) if call.state == ToolState::Running);
        for mut item in self.items().iter().filter(running).cloned().collect::<Vec<_>>() {
            if let Body::Tool(call) = &mut item.body {
                call.state = ToolState::Stopped;
            }
            self.put(item);
        }
    }

    fn change(&mut self, change: ThreadChange) {
        if self.changes.receiver_count() > 0 {
            let _ = self.changes.send(change.clone());
        }
        self.all.apply(change);
    }
}

fn is_unread(item: &Item) -> bool {
    matches!(&item.body, Body::User(message) if matches!(message.state, Delivery::Queued | Delivery::HandedOver))
}

#[cfg(test)]
mod tests {
    use tandem_protocol::UserMessage;

    use super::*;

    fn message(text: &str, state: Delivery) -> Item {
        Item::new(text, Body::User(UserMessage { text: text.into(), state, spoken: false, steered: false }))
    }

    #[test]
    fn unread_messages_stay_last_and_a_watcher_sees_the_same_thread() {
        let mut thread = Thread::new(Vec::new());
        let mut changes = thread.subscribe();
        let answer = |text: &str| Item::new("answer", Body::Assistant { text: text.into() });
        thread.put(message("first", Delivery::Queued));
        thread.put(message("queued", Delivery::Queued));
        thread.put(message("first", Delivery::Read));
        thread.put(message("steer", Delivery::HandedOver));
        thread.extend(answer("an "));
        thread.extend(answer("answer"));
        thread.put(message("steer", Delivery::Read));
        assert_eq!(
            thread.items().iter().map(Item::text).collect::<Vec<_>>(),
            ["first", "an answer", "steer", "queued"]
        );

        let mut watched = Page::default();
        while let Ok(change) = changes.try_recv() {
            watched.apply(change);
        }
        assert_eq!(watched, thread.page(None, None));
    }
}
