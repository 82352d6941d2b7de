//! The dialect against a server that answers in any order that Codex might.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::codex::trust::Trust;

#[derive(Clone, Debug)]
enum Move {
    Say(&'static str),
    Stop,
    /// The server takes our next call, and refuses it if it may.
    Serve {
        refuses: bool,
    },
    Echo,
    Complete,
    Noise(&'static str),
}

struct Table {
    codex: Codex,
    calls: VecDeque<Value>,
    events: Vec<Event>,
    running: bool,
    unechoed: VecDeque<Value>,
}

impl Table {
    fn new() -> Self {
        let profile = crate::test_profile(Provider::Codex);
        let codex = Codex::new(Settings::new(profile, Trust::Own { trusted: false }), None, SavedPrompts::default());
        let mut table = Self { codex, calls: [].into(), events: Vec::new(), running: false, unechoed: [].into() };
        table.step(Codex::open);
        table
    }

    fn step(&mut self, step: impl FnOnce(&mut Codex, &mut Output)) {
        let mut out = Output::default();
        step(&mut self.codex, &mut out);
        self.calls.extend(out.frames);
        self.events.extend(out.events);
    }

    fn notify(&mut self, method: &str, mut params: Value) {
        params["threadId"] = "T".into();
        self.step(|codex, out| codex.receive(&json!({"method": method, "params": params}), out));
    }

    fn play(&mut self, next: &Move, id: ItemId) {
        match *next {
            Move::Say(text) => {
                let prompt = Prompt { id, text: text.into(), spoken: false, images: Vec::new() };
                self.step(|codex, out| codex.request(Request::Say(prompt), out));
            }
            Move::Stop => self.step(|codex, out| codex.request(Request::Stop, out)),
            Move::Serve { refuses } if let Some(call) = self.calls.pop_front() => self.serve(&call, refuses),
            Move::Echo if let Some(id) = self.unechoed.pop_front() => {
                self.notify("item/completed", json!({"item": {"type": "userMessage", "clientId": id}}));
            }
            Move::Complete if self.running => self.complete("completed"),
            Move::Noise(method) => {
                let frame = json!({"method": method, "params": {"threadId": "subagent", "turn": 7, "item": []}});
                self.step(|codex, out| codex.receive(&frame, out));
            }
            _ => {}
        }
    }

    fn serve(&mut self, call: &Value, refuses: bool) {
        let method = call["method"].text();
        let starts = matches!(method, "turn/start" | "thread/compact/start");
        assert!(!(starts && self.running), "a second turn would act as a steer");
        let refuses = (refuses && starts) || (method == "turn/steer" && (refuses || !self.running));
        let outcome = if refuses { "error" } else { "result" };
        let answer = json!({"id": call["id"], outcome: {"thread": {"id": "T"}}});
        self.step(|codex, out| codex.receive(&answer, out));
        if !refuses {
            self.unechoed.extend(call["params"].get("clientUserMessageId").cloned());
        }
        if starts && !refuses {
            self.running = true;
            self.notify("turn/started", json!({"turn": {"id": "N"}}));
        } else if method == "turn/interrupt" && call["params"]["threadId"] == "T" && self.running {
            self.complete("interrupted");
        }
    }

    fn complete(&mut self, status: &str) {
        (self.running, self.unechoed) = (false, [].into());
        self.notify("turn/completed", json!({"turn": {"status": status}}));
    }
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let texts =
        vec!["hello", "hello", "/compact", "/new", "/plan", "/plan it", "/skills", "/goal", "/goal it", "/nothing"];
    let noises = vec!["turn/started", "turn/completed", "item/started", "item/completed", "of/the/future"];
    let next = prop_oneof![
        3 => prop::sample::select(texts).prop_map(Move::Say),
        1 => Just(Move::Stop),
        8 => prop::bool::weighted(0.1).prop_map(|refuses| Move::Serve { refuses }),
        2 => Just(Move::Echo),
        1 => Just(Move::Complete),
        1 => prop::sample::select(noises).prop_map(Move::Noise),
    ];
    prop::collection::vec(next, 0..80)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_prompt_gets_one_receipt_and_every_turn_ends(moves in moves()) {
        let mut table = Table::new();
        let id = |at: usize| ItemId(at.to_string());
        moves.iter().enumerate().for_each(|(at, next)| table.play(next, id(at)));
        while table.running || !table.calls.is_empty() {
            [Move::Serve { refuses: false }, Move::Echo, Move::Complete].iter().for_each(|next| table.play(next, id(0)));
        }
        for (at, _) in moves.iter().enumerate().filter(|(_, next)| matches!(next, Move::Say(_))) {
            let receipts = [Event::Read(id(at)), Event::Handled(id(at)), Event::Unread(id(at))];
            prop_assert_eq!(table.events.iter().filter(|event| receipts.contains(event)).count(), 1, "prompt {}", at);
        }
        let mut turns = table.events.iter().filter(|event| matches!(event, Event::TurnStarted | Event::TurnEnded(_)));
        prop_assert_ne!(turns.next_back(), Some(&Event::TurnStarted));
    }
}
