//! When a message goes to the provider, and what becomes of it. No I/O.

use tandem_protocol::{CommandId, Delivery, ItemId, MessageId, UserMessage};
use tandem_providers::{COMPACT, Prompt, TurnEnd};
use tandem_storage::Letter;

/// A message that has come back unread this often is given up on, so that it cannot crash an agent for ever.
pub const MAX_RETURNS: u8 = 4;

#[derive(Debug, Default)]
pub struct Outbox {
    letters: Vec<Letter>,
    in_turn: bool,
    /// Set from a stop until the provider is quiet.
    stopping: bool,
    last_turn_failed: bool,
    /// The running turn has given a steer back, which later ones must not overtake.
    steer_returned: bool,
    /// The messages that room has been made for, which happens once.
    refitted: Vec<MessageId>,
    moves: Vec<Move>,
}

/// A letter's new state. One that is now `HandedOver` has to be sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub letter: Letter,
    /// It has left the outbox for good.
    pub settled: bool,
}

/// What may be handed over just now.
#[derive(Clone, Copy, Debug)]
pub struct Leave {
    pub to_open_turn: bool,
    pub to_steer: bool,
}

impl Leave {
    pub const NONE: Self = Self { to_open_turn: false, to_steer: false };
}

pub fn compacts(text: &str) -> bool {
    Prompt::command(text).is_some_and(|(name, _)| name == COMPACT)
}

pub fn unsent(text: String) -> UserMessage {
    UserMessage { text, state: Delivery::Queued, spoken: false, steered: false, images: Vec::new() }
}

pub fn wire_id(letter: &Letter) -> ItemId {
    letter.id.on_wire(letter.returns)
}

/// Every id that the provider may have recorded the message under.
pub fn possible_wire_ids(id: MessageId) -> impl Iterator<Item = ItemId> {
    (0..=MAX_RETURNS).map(move |attempt| id.on_wire(attempt))
}

fn goes_first(letter: &Letter) -> bool {
    letter.errand || letter.urgent || letter.returns > 0
}

impl Outbox {
    /// Picks up after a crash, with the letters that the model is not known to have read.
    pub fn resume(unread: Vec<Letter>) -> Self {
        let mut outbox = Self { letters: unread, ..Self::default() };
        let queued = outbox.letters.iter().filter(|letter| letter.message.state == Delivery::Queued);
        let queued: Vec<Move> = queued.map(|letter| Move { letter: letter.clone(), settled: false }).collect();
        outbox.return_handed();
        outbox.moves.extend(queued);
        outbox
    }

    /// What has happened since the last call, after handing over all that may go now.
    pub fn moves(&mut self, leave: Leave) -> Vec<Move> {
        self.stopping &= self.is_busy();
        if leave.to_open_turn && self.wants_turn() {
            (self.last_turn_failed, self.steer_returned) = (false, false);
            self.hand_over(self.letters.iter().position(goes_first).unwrap_or(0), false);
        }
        if leave.to_steer && self.in_turn && !self.stopping && !self.steer_returned && !self.is_compacting() {
            while let Some(at) = self.letters.iter().position(|letter| {
                letter.urgent && letter.message.state == Delivery::Queued && !compacts(&letter.message.text)
            }) {
                self.hand_over(at, true);
            }
        }
        std::mem::take(&mut self.moves)
    }

    pub fn wants_turn(&self) -> bool {
        !self.letters.is_empty() && !self.is_busy()
    }

    pub fn has_errand(&self) -> bool {
        self.letters.iter().any(|letter| letter.errand)
    }

    /// The running turn was asked to compact.
    pub fn is_compacting(&self) -> bool {
        self.letters.iter().any(|letter| letter.message.state != Delivery::Queued && compacts(&letter.message.text))
    }

    /// The person's messages that wait, in the order in which they will leave.
    pub fn queue(&self) -> impl Iterator<Item = &Letter> {
        let waiting = self.letters.iter().filter(|letter| !letter.errand && letter.message.state == Delivery::Queued);
        waiting.clone().filter(|letter| goes_first(letter)).chain(waiting.filter(|letter| !goes_first(letter)))
    }

    /// The provider has a turn running, or about to.
    pub fn is_busy(&self) -> bool {
        self.in_turn || self.letters.iter().any(|letter| letter.message.state != Delivery::Queued)
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping
    }

    pub fn accept(&mut self, id: MessageId, message: UserMessage, urgent: bool) {
        let number = self.letters.iter().map(|letter| letter.number + 1).max().unwrap_or(0);
        self.letters.push(Letter { id, number, message, urgent, returns: 0, errand: false });
        self.set(self.letters.len() - 1, Delivery::Queued);
    }

    /// Puts words of Tandem's own ahead of all that waits.
    pub fn run_errand(&mut self, text: &str) {
        let (id, message) = (CommandId::random().into(), unsent(text.to_owned()));
        self.letters.insert(0, Letter { id, number: 0, message, urgent: false, returns: 0, errand: true });
    }

    /// This and the next two leave a message alone once it has been handed over.
    pub fn edit(&mut self, id: MessageId, text: String) {
        if let Some(at) = self.waiting(id) {
            self.letters[at].message.text = text;
            self.set(at, Delivery::Queued);
        }
    }

    pub fn withdraw(&mut self, id: MessageId) {
        if let Some(at) = self.waiting(id) {
            self.settle(at, Delivery::Withdrawn);
        }
    }

    pub fn hurry(&mut self, id: MessageId) {
        if let Some(at) = self.waiting(id) {
            self.letters[at].urgent = true;
            self.set(at, Delivery::Queued);
        }
    }

    /// Whether the running turn, which has overflowed the context, is worth compacting for.
    pub fn may_refit(&self) -> bool {
        let mut read = self.letters.iter().filter(|letter| letter.message.state == Delivery::Read).peekable();
        let is_first_try = |letter: &Letter| !self.refitted.contains(&letter.id) && letter.returns < MAX_RETURNS;
        let is_persons = |letter: &Letter| !letter.errand && !compacts(&letter.message.text);
        !self.stopping && read.peek().is_some() && read.all(|letter| is_first_try(letter) && is_persons(letter))
    }

    /// Queues the running turn's messages again, and returns the ids that they went under.
    pub fn refit(&mut self) -> Vec<ItemId> {
        let mut first_tries = Vec::new();
        while let Some(at) = self.letters.iter().position(|letter| letter.message.state == Delivery::Read) {
            self.refitted.push(self.letters[at].id);
            first_tries.push(wire_id(&self.letters[at]));
            self.queue_again(at);
        }
        first_tries
    }

    pub fn turn_started(&mut self) {
        self.in_turn = true;
    }

    pub fn read(&mut self, wire: &ItemId) -> Option<&Letter> {
        let at = self.handed_as(wire)?;
        self.set(at, Delivery::Read);
        Some(&self.letters[at])
    }

    pub fn turned_away(&mut self, wire: &ItemId) {
        if let Some(at) = self.letters.iter().position(|letter| wire_id(letter) == *wire) {
            self.settle(at, Delivery::Failed);
        }
    }

    pub fn unread(&mut self, wire: &ItemId) {
        if let Some(at) = self.handed_as(wire) {
            self.take_back(at);
        }
    }

    pub fn turn_ended(&mut self, end: &TurnEnd) {
        self.in_turn = false;
        self.last_turn_failed = matches!(end, TurnEnd::Failed(..));
        while let Some(at) = self.letters.iter().position(|letter| letter.message.state == Delivery::Read) {
            self.settle(at, if *end == TurnEnd::Completed { Delivery::Answered } else { Delivery::Read });
        }
    }

    pub fn stop(&mut self) {
        self.stopping = self.is_busy();
    }

    /// The process is gone, with whatever it had not read.
    pub fn return_handed(&mut self) {
        let handed = self.letters.iter().filter(|letter| letter.message.state == Delivery::HandedOver);
        for wire in handed.map(wire_id).collect::<Vec<_>>() {
            self.unread(&wire);
        }
    }

    /// The provider cannot be started.
    pub fn fail_all(&mut self) {
        self.turn_ended(&TurnEnd::Stopped);
        while !self.letters.is_empty() {
            self.settle(0, Delivery::Failed);
        }
    }

    fn take_back(&mut self, at: usize) {
        let letter = &self.letters[at];
        let opens_turn = !letter.message.steered;
        let was_steer = letter.urgent && letter.returns > 0;
        if opens_turn && self.stopping && !was_steer {
            self.settle(at, Delivery::Withdrawn);
        } else if (opens_turn && self.last_turn_failed) || letter.returns >= MAX_RETURNS {
            self.settle(at, Delivery::Failed);
        } else {
            self.queue_again(at);
        }
    }

    fn queue_again(&mut self, at: usize) {
        let letter = &mut self.letters[at];
        self.steer_returned |= std::mem::take(&mut letter.message.steered);
        letter.returns += 1;
        self.set(at, Delivery::Queued);
    }

    fn waiting(&self, id: MessageId) -> Option<usize> {
        self.letters.iter().position(|letter| letter.id == id && letter.message.state == Delivery::Queued)
    }

    fn handed_as(&self, wire: &ItemId) -> Option<usize> {
        self.letters.iter().position(|letter| letter.message.state == Delivery::HandedOver && wire_id(letter) == *wire)
    }

    fn hand_over(&mut self, at: usize, steered: bool) {
        self.letters[at].message.steered = steered;
        self.set(at, Delivery::HandedOver);
    }

    fn set(&mut self, at: usize, state: Delivery) {
        self.letters[at].message.state = state;
        // A message that is handed over as soon as it is queued is stored and shown once.
        self.moves.pop_if(|last| last.letter.id == self.letters[at].id);
        self.moves.push(Move { letter: self.letters[at].clone(), settled: false });
    }

    fn settle(&mut self, at: usize, state: Delivery) {
        let mut letter = self.letters.remove(at);
        letter.message.state = state;
        self.moves.push(Move { letter, settled: true });
    }
}

#[cfg(test)]
mod tests;
