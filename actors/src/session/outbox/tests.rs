use std::collections::{HashMap, HashSet, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tandem_protocol::CommandId;

use super::*;

#[derive(Clone, Copy, Debug)]
enum Step {
    Send { urgent: bool },
    Read,
    EndTurn,
    Stop,
    Crash,
}

/// An outbox with a provider that keeps the interface's promises.
#[derive(Default)]
struct World {
    outbox: Outbox,
    inbox: VecDeque<Letter>,
    in_turn: bool,
    accepted: Vec<(MessageId, bool)>,
    wire_ids: HashSet<ItemId>,
    read: Vec<MessageId>,
    settled: HashMap<MessageId, Delivery>,
}

impl World {
    fn step(&mut self, step: Step) {
        match step {
            Step::Send { urgent } => {
                let id = CommandId::random().into();
                self.accepted.push((id, urgent));
                self.outbox.accept(id, String::new(), false, urgent);
            }
            Step::Read => {
                if let Some(letter) = self.inbox.pop_front() {
                    self.in_turn = true;
                    self.outbox.turn_started();
                    self.outbox.read(&wire_id(&letter));
                    self.read.push(letter.id);
                }
            }
            Step::EndTurn => self.end_turn(&TurnEnd::Completed),
            Step::Stop => {
                self.outbox.stop();
                self.end_turn(&TurnEnd::Stopped);
                self.inbox.drain(..).for_each(|letter| self.outbox.unread(&wire_id(&letter)));
            }
            Step::Crash => {
                let (read, unread): (Vec<_>, _) =
                    self.outbox.letters.drain(..).partition(|letter| self.read.contains(&letter.id));
                self.settled.extend(read.iter().map(|letter| (letter.id, Delivery::Read)));
                (self.outbox, self.inbox, self.in_turn) = (Outbox::resume(unread), VecDeque::new(), false);
            }
        }
        for Move { letter, settled } in self.outbox.moves() {
            if settled {
                assert_eq!(self.settled.insert(letter.id, letter.message.state), None, "settled twice");
            } else if letter.message.state == Delivery::HandedOver {
                assert!(self.wire_ids.insert(wire_id(&letter)), "a wire id was used again");
                assert!(letter.urgent || !self.in_turn && self.inbox.is_empty(), "a queued message joined a turn");
                self.inbox.push_back(letter);
            }
        }
    }

    fn end_turn(&mut self, end: &TurnEnd) {
        if std::mem::take(&mut self.in_turn) {
            self.outbox.turn_ended(end);
        }
    }

    fn after(steps: &[Step]) -> Self {
        let mut world = Self::default();
        steps.iter().for_each(|step| world.step(*step));
        while world.outbox.is_busy() {
            world.step(Step::Read);
            world.step(Step::EndTurn);
        }
        world
    }
}

const QUEUE: Step = Step::Send { urgent: false };
const STEER: Step = Step::Send { urgent: true };

#[test]
fn a_stop_withdraws_the_unread_message_that_it_was_meant_for() {
    let world = World::after(&[QUEUE, Step::Stop]);
    assert_eq!(world.settled.into_values().collect::<Vec<_>>(), [Delivery::Withdrawn]);
}

#[test]
fn a_steer_that_a_stop_dropped_goes_again() {
    let world = World::after(&[QUEUE, Step::Read, STEER, Step::Stop]);
    assert_eq!(world.settled[&world.accepted[1].0], Delivery::Answered);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_message_is_read_once_or_shown_as_undelivered(
        steps in prop::collection::vec(prop::sample::select(&[QUEUE, STEER, Step::Read, Step::EndTurn, Step::Stop, Step::Crash]), 0..60),
    ) {
        let world = World::after(&steps);
        for (id, _) in &world.accepted {
            let undelivered = matches!(world.settled[id], Delivery::Failed | Delivery::Withdrawn);
            prop_assert_eq!(world.read.iter().filter(|read| *read == id).count(), usize::from(!undelivered));
        }
        let queued: Vec<_> = world.accepted.iter().filter(|(id, urgent)| !urgent && world.read.contains(id)).map(|(id, _)| id).collect();
        let read_in_order: Vec<_> = world.read.iter().filter(|id| queued.contains(id)).collect();
        prop_assert_eq!(read_in_order, queued);
    }
}
