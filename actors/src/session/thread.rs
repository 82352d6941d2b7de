//! The end of an agent's thread, in memory, and the stream of its changes.

use tandem_protocol::{Body, Item, ItemId, Page, ThreadChange, ToolCall, ToolState};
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

    /// `None` if `before` is not in memory.
    pub fn page(&self, last: Option<usize>, before: Option<&ItemId>) -> Option<Page> {
        let end = before.map_or(Some(self.items().len()), |id| self.all.position(id))?;
        let start = last.map_or(0, |last| end.saturating_sub(last));
        Some(Page { items: self.items()[start..end].to_vec(), has_earlier: start > 0 })
    }

    pub fn is_watched(&self) -> bool {
        self.changes.receiver_count() > 0
    }

    /// Watchers are not told: they ask for earlier items when they want them.
    pub fn prepend(&mut self, earlier: Vec<Item>) {
        self.all.items.splice(..0, earlier);
    }

    /// Makes the thread end with these items, so that watchers see only what is new. Returns them if they join
    /// nothing that is here.
    pub fn end_with(&mut self, items: Vec<Item>) -> Result<(), Vec<Item>> {
        let Some(start) = items.first().and_then(|first| self.all.position(&first.id)) else { return Err(items) };
        let same_ids = self.items()[start..].iter().zip(&items).take_while(|(old, new)| old.id == new.id).count();
        while self.items().len() > start + same_ids {
            self.remove(&self.items()[self.items().len() - 1].id.clone());
        }
        for (at, item) in (start..).zip(items) {
            match self.items().get(at) {
                Some(old) if *old == item => {}
                Some(_) => self.change(ThreadChange::Replace(item)),
                None => self.change(ThreadChange::Push(item)),
            }
        }
        Ok(())
    }

    pub fn subscribe(&self) -> broadcast::Receiver<ThreadChange> {
        self.changes.subscribe()
    }

    /// Adds the item, or replaces the one with its id.
    pub fn put(&mut self, item: Item) {
        let first_unread = self.items().iter().rposition(|item| !item.is_unread()).map_or(0, |at| at + 1);
        match self.all.position(&item.id) {
            Some(at) if at <= first_unread || item.is_unread() => return self.change(ThreadChange::Replace(item)),
            Some(_) => self.remove(&item.id),
            None => {}
        }
        let lifted = if item.is_unread() { Vec::new() } else { self.items()[first_unread..].to_vec() };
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

    pub fn stop_tools(&mut self) {
        for item in self.items().iter().filter_map(stopped).collect::<Vec<_>>() {
            self.put(item);
        }
    }

    fn change(&mut self, change: ThreadChange) {
        if self.is_watched() {
            let _ = self.changes.send(change.clone());
        }
        self.all.apply(change);
    }
}

/// What a running tool becomes when no result will come for it.
pub fn stopped(item: &Item) -> Option<Item> {
    let Body::Tool(call @ ToolCall { state: ToolState::Running, .. }) = &item.body else { return None };
    Some(Item::new(item.id.clone(), Body::Tool(ToolCall { state: ToolState::Stopped, ..call.clone() })))
}

#[cfg(test)]
mod tests {
    use tandem_protocol::{Delivery, UserMessage};

    use super::*;
    use crate::session::outbox::unsent;

    fn message(text: &str, state: Delivery) -> Item {
        Item::new(text, Body::User(UserMessage { state, ..unsent(text.into()) }))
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
        assert_eq!(Some(watched), thread.page(None, None));
    }

    #[test]
    fn a_new_end_keeps_the_start_and_tells_only_what_changed() {
        let items = |ids: &str| ids.split(' ').map(|id| message(id, Delivery::Answered)).collect::<Vec<_>>();
        let mut thread = Thread::new(items("a b c gone"));
        let changes = thread.subscribe();
        thread.end_with(items("b c d")).unwrap();
        assert_eq!((thread.items(), changes.len()), (&items("a b c d")[..], 2));
        assert!(thread.end_with(items("x y")).is_err());
    }
}
