//! Putting a thread together again from the provider's history and Tandem's own records. No I/O.

use std::collections::{HashMap, HashSet};

use tandem_protocol::{Body, Delivery, Item, ItemId, Provider, UserMessage};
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

pub fn sort_letters(letters: Vec<Letter>, history: &[Item], provider: Provider) -> Unsettled {
    let mut sorted = Unsettled::default();
    let handed = letters.iter().filter(|letter| letter.message.state != Delivery::Queued).count();
    let is_letter = |item: &Item| letters.iter().any(|letter| possible_wire_ids(letter.id).any(|id| id == item.id));
    let last = history.iter().rev().filter(|item| is_message(item)).take(handed);
    let mut last_words: Vec<String> = last.take_while(|item| !is_letter(item)).map(Item::text).collect();
    for letter in letters {
        // The stored state can lag behind the last attempt, so every attempt's id is looked for.
        let wire_ids: Vec<ItemId> = possible_wire_ids(letter.id).collect();
        let UserMessage { text, state, steered, .. } = &letter.message;
        let goes_by_words = *state != Delivery::Queued && !provider.records_id(*steered);
        let same_words = last_words.iter().position(|words| goes_by_words && words == text);
        if same_words.map(|at| last_words.remove(at)).is_some()
            || history.iter().any(|item| wire_ids.contains(&item.id))
        {
            sorted.recorded.push(letter);
        } else if letter.message.state == Delivery::Read {
            sorted.unrecorded.push(letter);
        } else {
            sorted.unread.push(letter);
        }
    }
    sorted
}

/// A message that the model has read.
pub fn is_message(item: &Item) -> bool {
    matches!(&item.body, Body::User(message) if matches!(message.state, Delivery::Read | Delivery::Answered))
}

pub fn is_step(item: &Item) -> bool {
    matches!(item.body, Body::Assistant { .. } | Body::Tool(_))
}

pub fn last_message(history: &[Item]) -> Option<ItemId> {
    history.iter().rfind(|item| is_message(item)).map(|item| item.id.clone())
}

/// Each mark goes after its message's answer. One whose message is gone stays with the marks that follow it.
/// Marks that go by count need the `whole` history.
pub fn merge(history: Vec<Item>, marks: Vec<Mark>, whole: bool) -> Vec<Item> {
    if marks.is_empty() {
        return history;
    }
    let starts: Vec<usize> = (0..history.len()).filter(|at| is_message(&history[*at])).collect();
    let counts: HashMap<&ItemId, usize> = starts.iter().map(|at| &history[*at].id).zip(1..).collect();
    let (mut place, mut later_count) = (history.len(), None);
    let mut placed: Vec<(usize, Item)> = Vec::new();
    let mut seen = HashSet::new();
    // A message that was marked while the history was unreadable may be in it after all.
    for mark in
        marks.into_iter().rev().filter(|mark| !counts.contains_key(&mark.item.id) && seen.insert(mark.item.id.clone()))
    {
        let by_id = mark.after.as_ref().map_or(Some(0), |after| counts.get(after).copied());
        let count = by_id.map(|count| count + mark.further).or(mark.after_count.filter(|_| whole));
        if std::mem::replace(&mut later_count, count) != count {
            place = count.and_then(|count| starts.get(count).copied()).unwrap_or(place);
        }
        if let Some((count, steps)) = count.zip(mark.steps) {
            let first = count.checked_sub(1).and_then(|last| starts.get(last)).map_or(0, |start| start + 1);
            let ends = (first..place).filter(|at| is_step(&history[*at])).map(|at| at + 1);
            place = std::iter::once(first).chain(ends).nth(steps).unwrap_or(place).min(place);
        }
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
    use tandem_protocol::CommandId;

    use super::*;
    use crate::session::outbox::unsent;

    fn message(text: &str, state: Delivery) -> UserMessage {
        UserMessage { state, ..unsent(text.into()) }
    }

    #[test]
    fn marks_return_to_their_places() {
        let user = |text: &str| Item::new(text, Body::User(message(text, Delivery::Answered)));
        let mark = |after: Option<&str>, text: &str| Mark {
            further: usize::from(text == "d"),
            ..Mark::new(after.map(ItemId::from), Item::note(text))
        };
        let history = vec![user("one"), Item::note("answer"), user("two")];
        let marks = vec![mark(None, "a"), mark(Some("gone"), "b"), mark(Some("one"), "c"), mark(Some("one"), "d")];
        let texts: Vec<_> = merge(history, marks, true).iter().map(Item::text).collect();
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
            errand: false,
        };
        let (recorded, unrecorded, unread) =
            (letter(Delivery::Queued), letter(Delivery::Read), letter(Delivery::HandedOver));
        let history = [Item::new(recorded.id.on_wire(1), Body::User(recorded.message.clone()))];
        assert_eq!(
            sort_letters(vec![recorded.clone(), unrecorded.clone(), unread.clone()], &history, Provider::Claude),
            Unsettled { recorded: vec![recorded], unrecorded: vec![unrecorded], unread: vec![unread] }
        );
    }

    #[test]
    fn a_steer_without_an_id_is_known_by_its_words_and_only_in_its_own_turn() {
        let letter = |text, steered| Letter {
            id: CommandId::random().into(),
            number: 0,
            message: UserMessage { steered, ..message(text, Delivery::HandedOver) },
            urgent: false,
            returns: 0,
            errand: false,
        };
        let letters = vec![letter("go", false), letter("more", true), letter("more", true)];
        let said = |id: ItemId, text| Item::new(id, Body::User(message(text, Delivery::Answered)));
        let history = [said("old".into(), "more"), said(letters[0].id.on_wire(0), "go"), said("new".into(), "more")];
        let sorted = sort_letters(letters.clone(), &history, Provider::Grok);
        assert_eq!((&sorted.recorded[..], &sorted.unread[..]), letters.split_at(2));
    }
}
