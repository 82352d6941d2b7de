//! The dialect against a process that answers in any order that Claude Code might.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tandem_protocol::{Profile, Provider, Settings};

use super::*;
use crate::Program;

#[derive(Clone, Debug)]
enum Move {
    Say,
    Stop,
    Choose(Option<&'static str>),
    /// The process takes our next frame.
    Serve,
    /// It reads the next prompt that waits.
    Start,
    Complete,
    Noise(Value),
}

struct Table {
    claude: Box<dyn Dialect>,
    profile: Profile,
    frames: VecDeque<Value>,
    events: Vec<Event>,
    said: Vec<ItemId>,
    waiting: VecDeque<Value>,
    running: bool,
}

impl Table {
    fn new() -> Self {
        let profile = crate::test_profile(Provider::Claude);
        let claude = dialect(&Launch {
            program: Program::of(Provider::Claude, &Settings::default()).unwrap(),
            profile: profile.clone(),
            conversation: None,
            trusted: true,
            compact_at: None,
            memo: Value::Null,
            keeper: "".into(),
            lock: "".into(),
        });
        let (frames, waiting) = Default::default();
        let mut table = Self { claude, profile, frames, events: vec![], said: vec![], waiting, running: false };
        table.step(|claude, out| claude.open(out));
        table
    }

    fn step(&mut self, step: impl FnOnce(&mut dyn Dialect, &mut Output)) {
        let mut out = Output::default();
        step(self.claude.as_mut(), &mut out);
        self.frames.extend(out.frames);
        self.events.extend(out.events);
    }

    fn request(&mut self, request: Request) {
        self.step(|claude, out| claude.request(request, out));
    }

    fn hear(&mut self, frame: Value) {
        self.step(|claude, out| claude.receive(&frame, out));
    }

    fn play(&mut self, next: Move) {
        match next {
            Move::Say => {
                let id = ItemId::random();
                self.said.push(id.clone());
                self.request(Request::Say(Prompt { id, text: "go".into(), spoken: false, images: vec![] }));
            }
            Move::Stop => self.request(Request::Stop),
            Move::Choose(model) => {
                self.request(Request::Configure(Profile { model: model.map(str::to_owned), ..self.profile.clone() }));
            }
            Move::Serve => match self.frames.pop_front() {
                Some(frame) if frame["type"] == "user" => self.waiting.push_back(frame["uuid"].clone()),
                Some(frame) if frame["type"] == "control_request" => {
                    let interrupts = frame["request"]["subtype"] == "interrupt";
                    let cancelled: Value =
                        self.waiting.drain(..if interrupts { self.waiting.len() } else { 0 }).collect();
                    self.hear(asking::reply(
                        frame["request_id"].text(),
                        json!({"cancelled": cancelled, "maxTokens": 9}),
                    ));
                }
                _ => {}
            },
            Move::Start => {
                let Some(id) = self.waiting.pop_front() else { return };
                self.running = true;
                self.hear(json!({"type": "command_lifecycle", "command_uuid": id, "state": "started"}));
                self.hear(json!({"type": "system", "subtype": "init"}));
            }
            Move::Complete if std::mem::take(&mut self.running) => {
                self.hear(json!({"type": "assistant", "message": {"usage": {"input_tokens": 3}}}));
                self.hear(json!({"type": "result"}));
            }
            Move::Complete => {}
            Move::Noise(frame) => self.hear(frame),
        }
    }
}

fn any_move() -> impl Strategy<Value = Move> {
    let noise = [
        json!(7),
        json!({"type": "something-new"}),
        json!({"type": "system", "subtype": ["new"]}),
        json!({"type": "stream_event", "event": null}),
        json!({"type": "result", "parent_tool_use_id": "t"}),
        json!({"type": "control_request", "request_id": "r", "request": {"subtype": "new"}}),
        asking::reply("not ours", json!({})),
    ];
    let moves = [Move::Say, Move::Stop, Move::Choose(None), Move::Choose(Some("haiku")), Move::Start, Move::Complete];
    prop_oneof![
        5 => prop::sample::select(moves.to_vec()),
        3 => Just(Move::Serve),
        1 => prop::sample::select(noise.to_vec()).prop_map(Move::Noise),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_prompt_is_read_or_given_back_once_and_each_turn_ends_metered(moves in prop::collection::vec(any_move(), 0..50)) {
        let mut table = Table::new();
        moves.into_iter().for_each(|next| table.play(next));
        while !table.frames.is_empty() || !table.waiting.is_empty() || table.running {
            [Move::Serve, Move::Start, Move::Complete].into_iter().for_each(|next| table.play(next));
        }
        let (mut in_turn, mut metered) = (false, false);
        for event in &table.events {
            match event {
                Event::TurnStarted => prop_assert!(!std::mem::replace(&mut in_turn, true)),
                Event::TurnEnded(_) => prop_assert!(std::mem::take(&mut in_turn) && metered),
                Event::Context(_) => metered = true,
                Event::Read(_) => prop_assert!(in_turn),
                _ => {}
            }
        }
        prop_assert!(!in_turn);
        for id in &table.said {
            let is_its = |event: &&Event| matches!(event, Event::Read(it) | Event::Handled(it) | Event::Unread(it) if it == id);
            prop_assert_eq!(table.events.iter().filter(is_its).count(), 1);
        }
    }
}
