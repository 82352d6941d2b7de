//! Keeping what the provider's history will not have, each item with its place in that history.

use tandem_protocol::{AccountState, Delivery, Item, ItemId, Provider};
use tandem_providers::Prompt;
use tandem_storage::{Letter, Mark, Write};

use super::Session;
use super::archive::Archive;
use super::delivery::bubble;
use super::recovery::{is_message, is_step};

impl Session {
    /// Shows the item, and keeps it.
    pub(super) fn mark(&mut self, item: Item) {
        self.keep(item.clone(), None);
        self.thread.put(item);
    }

    /// For an item that recorded ones may follow before the next message.
    pub(super) fn keep_among_steps(&mut self, item: Item) {
        let is_recorded = |item: &Item| is_message(item) && Prompt::command(&item.text()).is_none();
        self.turn.unrecorded.push(item.id.clone());
        let before = self.thread.items().split(|other| other.id == item.id).next().unwrap_or_default();
        let since = before.iter().rev().take_while(|item| !is_recorded(item));
        let steps = since.filter(|item| is_step(item) && !self.turn.unrecorded.contains(&item.id)).count();
        self.keep(item, Some(steps));
    }

    fn keep(&mut self, item: Item, steps: Option<usize>) {
        let is_whole = self.archive.as_ref().is_some_and(Archive::is_empty);
        let count = || self.thread.items().iter().filter(|item| is_message(item)).count();
        let (after, further) = self.last_read.clone();
        let mark = Mark { after, further, after_count: is_whole.then(count), steps, item };
        self.unsaved.push(Write::Mark(self.id(), mark));
    }

    /// An agent that cannot replay a conversation has its whole thread kept.
    pub(super) fn has_no_history(&self) -> bool {
        let view = self.kept.services.view.borrow();
        let account = view.account(self.provider()).filter(|account| account.state == AccountState::Ready);
        matches!(self.provider(), Provider::Acp(_)) && account.is_some_and(|account| !account.offer.abilities.history)
    }

    pub(super) fn on_read(&mut self, wire: ItemId) {
        let letter = self.outbox.read(&wire).cloned();
        match self.provider().records_id(letter.as_ref().is_some_and(|letter| letter.message.steered)) {
            true => self.last_read = (Some(wire), 0),
            false => self.last_read.1 += 1,
        }
        if let Some(message) = letter.filter(|_| self.has_no_history()).and_then(answered) {
            self.keep(message, None);
        }
    }

    pub(super) fn on_handled(&mut self, wire: &ItemId) {
        if let Some(command) = self.outbox.read(wire).cloned().and_then(answered) {
            self.keep_among_steps(command);
        }
    }
}

/// The bubble as a history would have it. An errand has none.
fn answered(mut letter: Letter) -> Option<Item> {
    letter.message.state = Delivery::Answered;
    (!letter.errand).then(|| bubble(&letter))
}
