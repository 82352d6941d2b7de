//! Putting a thread together again from the provider's history and Tandem's own records. No I/O.

use std::collections::HashMap;

use tandem_protocol::{Body, Delivery, Item, ItemId};
use tandem_storage::{Letter, Mark};

use super::outbox::possible_wire_ids;

#[derive(Debug, Default, PartialEq)]
pub struct Unsettled {
    /// The model has these: sending them again could run an instruction twice.
    pub recorded: Vec<Letter>,
    /// The model read these too, but its provider died before it recorded them.
    pub unrecorded: Vec<Letter>,
    pub unread: Vec<Letter>,
}

pub fn sort_letters(letters: Vec<Letter>, history: &[Item]) -> Unsettled {
    let mut sorted = Unsettled::default();
    for letter in letters {
        // The stored state can lag behind the last attempt, so every attempt's id is looked for.
        let wire_ids: Vec<ItemId> = possible_wire_ids(letter.id).collect();
        if history.iter().any(|item| wire_ids.contains(&item.id)) {
            sorted.recorded.push(letter);
        } else if letter.message.state == Delivery::Read {
            sorted.unrecorded.push(letter);
        } else {
            sorted.unread.push(letter);
        }
    }
    sorted
}

pub fn last_message(history: &[Item]) -> Option<ItemId> {
    history.iter().rfind(|item| matches!(item.body, Body::User(_))).map(|item| item.id.clone())
}

/// Each mark goes after its message's answer. One whose message is gone stays with the marks that follow it.
pub fn merge(history: Vec<Item>, marks: Vec<Mark>) -> Vec<Item> {
    let mut answer_ends = HashMap::new();
    let mut message = None;
    for (at, item) in history.iter().enumerate().filter(|(_, item)| matches!(item.body, Body::User(_))) {
        answer_ends.insert(message.replace(item.id.clone()), at);
    }
    let mut place = history.len();
    let mut placed: Vec<(usize, Item)> = Vec::new();
    for mark in marks.into_iter().rev() {
        place = answer_ends.get(&mark.after).copied().unwrap_or(place);
        placed.push((place, mark.item));
    }
    placed.reverse();
    // The sort is stable, so a mark comes before the recorded item that shares its place.
    placed.extend(history.into_iter().enumerate());
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use tandem_protocol::{CommandId, UserMessage};

    use super::*;

    fn message(text: &str, state: Delivery) -> UserMessage {
        UserMessage { text: text.into(), state, spoken: false, steered: false }
    }

    #[test]
    fn marks_return_to_their_places() {
        let user = |text: &str| Item::new(text, Body::User(message(text, Delivery::Answered)));
        let mark = |after: Option<&str>, text: &str| Mark { after: after.map(ItemId::from), item: Item::note(text) };
        let history = vec![user("one"), Item::note("answer"), user("two")];
        let marks = vec![mark(None, "a"), mark(Some("gone"), "b"), mark(Some("one"), "c"), mark(Some("two"), "d")];
        let texts: Vec<_> = merge(history, marks).iter().map(Item::text).collect();
        assert_eq!(texts, ["a", "one", "answer", "b", "c", "two", "d"]);
    }

    #[test]
    fn the_history_outranks_the_stored_state() {
        let letter = |state| Letter {
            id: CommandId::random().into(),
            number: 0,
            message: message("", state),
            urgent: false,
            returns: 0,
        };
        let (recorded, unrecorded, unread) =
            (letter(Delivery::Queued), letter(Delivery::Read), letter(Delivery::HandedOver));
        let history = [Item::new(recorded.id.on_wire(1), Body::User(recorded.message.clone()))];
        assert_eq!(
            sort_letters(vec![recorded.clone(), unrecorded.clone(), unread.clone()], &history),
            Unsettled { recorded: vec![recorded], unrecorded: vec![unrecorded], unread: vec![unread] }
        );
    }
}
