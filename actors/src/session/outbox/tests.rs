use std::collections::{HashMap, HashSet, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tandem_protocol::{Body, Item, Problem};
use tandem_providers::Failure;
use tandem_storage::Mark;

use super::*;
use crate::session::delivery::bubble;
use crate::session::recovery;
use crate::session::thread::Thread;

#[derive(Clone, Copy, Debug)]
enum Step {
    Send {
        urgent: bool,
    },
    Edit,
    Withdraw,
    Hurry,
    Read,
    /// The provider hands back what it has not read.
    GiveBack,
    StartUnasked,
    EndTurn,
    FailTurn,
    Overflow,
    Stop,
    /// The provider's process dies, and the database has all that the session knew.
    Crash,
    /// The hub dies before the last change has reached the database.
    Restart,
}

#[derive(Clone, Default)]
struct Disk {
    letters: HashMap<MessageId, Letter>,
    marks: Vec<Mark>,
}

/// An outbox, its thread and its database, with a provider that keeps the interface's promises.
struct World {
    steers: bool,
    outbox: Outbox,
    thread: Thread,
    disk: Disk,
    /// The disk as it was before the provider's last word. What the person did was acknowledged, and is in both.
    lagging: Disk,
    inbox: VecDeque<Letter>,
    in_turn: bool,
    history: Vec<Item>,
    hidden: Vec<ItemId>,
    /// Each message's last text, and whether it was ever urgent.
    accepted: Vec<(MessageId, String, bool)>,
    /// What the model has in its context.
    read: Vec<Letter>,
}

impl World {
    fn step(&mut self, step: Step) {
        let last_waiting = self.outbox.queue().last().map(|letter| letter.id);
        let chosen = self.accepted.iter_mut().find(|(id, ..)| Some(*id) == last_waiting);
        match (step, chosen) {
            (Step::Send { urgent }, _) => {
                let (id, text) = (CommandId::random().into(), self.accepted.len().to_string());
                self.accepted.push((id, text.clone(), urgent));
                self.outbox.accept(id, unsent(text), urgent);
            }
            (Step::Edit, Some((id, text, _))) => {
                text.push('!');
                self.outbox.edit(*id, text.clone());
            }
            (Step::Withdraw, Some((id, ..))) => self.outbox.withdraw(*id),
            (Step::Hurry, Some((id, _, urgent))) => {
                *urgent = true;
                self.outbox.hurry(*id);
            }
            (Step::Edit | Step::Withdraw | Step::Hurry, None) => {}
            (Step::Read, _) => self.read_next(),
            (Step::GiveBack, _) => self.give_back(),
            (Step::StartUnasked, _) => {
                self.in_turn = true;
                self.outbox.turn_started();
            }
            (Step::EndTurn, _) => self.end_turn(&TurnEnd::Completed),
            (Step::Overflow, _) if self.outbox.may_refit() => {
                let first_tries = self.outbox.refit();
                self.read.retain(|letter| !first_tries.contains(&wire_id(letter)));
                self.hidden.extend(first_tries);
                self.end_turn(&TurnEnd::Stopped);
                self.outbox.run_errand(COMPACT);
            }
            (Step::FailTurn | Step::Overflow, _) => {
                self.end_turn(&TurnEnd::Failed(Failure::Other, Problem::new("", "")))
            }
            (Step::Stop, _) => {
                self.outbox.stop();
                self.end_turn(&TurnEnd::Stopped);
                self.give_back();
            }
            (Step::Crash, _) => self.recover(self.disk.clone()),
            (Step::Restart, _) => self.recover(self.lagging.clone()),
        }
        self.lagging = self.disk.clone();
        self.carry_out();
        if matches!(step, Step::Send { .. } | Step::Edit | Step::Withdraw | Step::Hurry | Step::Overflow) {
            self.lagging = self.disk.clone();
        }
        let texts: Vec<String> = self.thread.items().iter().map(|item| item.text().replace('!', "")).collect();
        assert_eq!(texts.iter().collect::<HashSet<_>>().len(), texts.len(), "shown twice: {texts:?}");
        assert_eq!(texts.len(), self.accepted.len(), "not shown: {texts:?}");
    }

    fn read_next(&mut self) {
        let Some(letter) = self.inbox.pop_front() else { return };
        self.in_turn = true;
        self.outbox.turn_started();
        self.outbox.read(&wire_id(&letter));
        let recorded = UserMessage { state: Delivery::Answered, ..letter.message.clone() };
        self.history.push(Item::new(wire_id(&letter), Body::User(recorded)));
        self.read.push(letter);
    }

    fn give_back(&mut self) {
        self.inbox.drain(..).for_each(|letter| self.outbox.unread(&wire_id(&letter)));
    }

    fn end_turn(&mut self, end: &TurnEnd) {
        if std::mem::take(&mut self.in_turn) {
            self.outbox.turn_ended(end);
        }
    }

    fn recover(&mut self, mut disk: Disk) {
        let mut letters: Vec<Letter> = disk.letters.values().cloned().collect();
        letters.sort_by_key(|letter| letter.number);
        let history: Vec<Item> = self.history.iter().filter(|item| !self.hidden.contains(&item.id)).cloned().collect();
        let sorted = recovery::sort_letters(letters, &history, tandem_protocol::Provider::Claude);
        assert_eq!(sorted.unrecorded, []);
        sorted.recorded.iter().for_each(|letter| drop(disk.letters.remove(&letter.id)));
        self.thread = Thread::new(recovery::merge(history, disk.marks.clone(), true));
        (self.outbox, self.inbox, self.in_turn, self.disk) =
            (Outbox::resume(sorted.unread), VecDeque::new(), false, disk);
    }

    fn carry_out(&mut self) {
        for Move { letter, settled } in self.outbox.moves(Leave { to_open_turn: true, to_steer: self.steers }) {
            let state = letter.message.state;
            if state == Delivery::HandedOver {
                assert!(self.history.iter().all(|item| item.id != wire_id(&letter)), "a recorded id was used again");
                let is_alone = !self.in_turn && self.inbox.is_empty();
                assert!(is_alone || letter.urgent && self.steers, "a queued message joined a turn");
                self.inbox.push_back(letter.clone());
            }
            if letter.errand {
                self.hidden.push(wire_id(&letter));
                continue;
            }
            self.thread.put(bubble(&letter));
            if matches!(state, Delivery::Failed | Delivery::Withdrawn) {
                self.disk.marks.push(Mark::new(None, bubble(&letter)));
            }
            match settled {
                true => self.disk.letters.remove(&letter.id),
                false => self.disk.letters.insert(letter.id, letter),
            };
        }
    }

    fn after(steps: &[Step], steers: bool) -> Self {
        let mut world = Self {
            steers,
            outbox: Outbox::default(),
            thread: Thread::new(Vec::new()),
            disk: Disk::default(),
            lagging: Disk::default(),
            inbox: VecDeque::new(),
            in_turn: false,
            history: Vec::new(),
            hidden: Vec::new(),
            accepted: Vec::new(),
            read: Vec::new(),
        };
        steps.iter().for_each(|step| world.step(*step));
        while world.outbox.is_busy() {
            world.step(Step::Read);
            world.step(Step::EndTurn);
        }
        world
    }

    fn shown(&self, text: &str) -> Delivery {
        let bubble = self.thread.items().iter().find(|item| item.text() == text).unwrap();
        let Body::User(message) = &bubble.body else { unreachable!() };
        message.state
    }
}

const QUEUE: Step = Step::Send { urgent: false };
const STEER: Step = Step::Send { urgent: true };

#[test]
fn a_stop_withdraws_the_unread_message_that_it_was_meant_for() {
    assert_eq!(World::after(&[QUEUE, Step::Stop], true).shown("0"), Delivery::Withdrawn);
}

#[test]
fn a_steer_that_a_stop_dropped_goes_again() {
    assert_eq!(World::after(&[QUEUE, Step::Read, STEER, Step::Stop], true).shown("1"), Delivery::Answered);
}

#[test]
fn a_dropped_steer_goes_before_the_queue_and_later_steers_and_outlasts_another_stop() {
    let world = World::after(&[QUEUE, Step::Read, QUEUE, STEER, Step::Stop, Step::Stop, Step::Read, STEER], true);
    assert_eq!(world.history.iter().map(Item::text).collect::<Vec<_>>(), ["0", "2", "3", "1"]);
}

#[test]
fn room_is_made_for_a_message_once() {
    let overflows = [Step::Read, Step::Overflow, Step::Read, Step::EndTurn];
    let world = World::after(&[&[QUEUE][..], &overflows, &overflows].concat(), true);
    assert_eq!(world.history.iter().map(Item::text).collect::<Vec<_>>(), ["0", COMPACT, "0"]);
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Step::*;
    let all = vec![
        QUEUE,
        QUEUE,
        STEER,
        Edit,
        Withdraw,
        Hurry,
        Read,
        Read,
        Read,
        GiveBack,
        StartUnasked,
        EndTurn,
        FailTurn,
        Overflow,
        Stop,
        Crash,
        Restart,
    ];
    prop::collection::vec(prop::sample::select(all), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_message_is_read_once_or_shown_as_undelivered(steps in steps(), steers: bool) {
        let world = World::after(&steps, steers);
        prop_assert!(world.disk.letters.is_empty());
        for (id, text, _) in &world.accepted {
            let read: Vec<&String> = world.read.iter().filter(|read| read.id == *id).map(|read| &read.message.text).collect();
            let undelivered = matches!(world.shown(text), Delivery::Failed | Delivery::Withdrawn);
            prop_assert_eq!(read, if undelivered { vec![] } else { vec![text] });
        }
        let read: Vec<MessageId> = world.read.iter().map(|letter| letter.id).collect();
        let steers = steps.iter().filter_map(|step| if let Step::Send { urgent } = step { Some(*urgent) } else { None });
        let steers: Vec<_> = world.accepted.iter().zip(steers).filter(|((id, ..), urgent)| *urgent && read.contains(id)).map(|((id, ..), _)| id).collect();
        // A steer that the provider holds already is read while an earlier one is compacted for.
        if !steps.iter().any(|step| matches!(step, Step::Overflow)) {
            prop_assert_eq!(read.iter().filter(|id| steers.contains(id)).collect::<Vec<_>>(), steers);
        }
        let queued: Vec<_> = world.accepted.iter().filter(|(id, _, urgent)| !urgent && read.contains(id)).map(|(id, ..)| id).collect();
        prop_assert_eq!(read.iter().filter(|id| queued.contains(id)).collect::<Vec<_>>(), queued);
    }
}
