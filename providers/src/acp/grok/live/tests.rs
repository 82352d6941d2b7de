//! The dialect against a Grok that keeps to what the real one was seen to do, with any delay in either pipe.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tandem_protocol::Provider;

use super::*;
use crate::acp::live::PROMPT_ID;
use crate::acp::live::tests::say;

#[derive(Clone, Copy, Debug)]
enum Move {
    Say,
    Stop,
    /// Grok takes our next frame.
    Serve,
    /// We take Grok's next frame.
    Hear,
    /// The model gives an answer, with or without a tool call.
    Answer {
        is_last: bool,
    },
    /// A background job ends.
    Wake,
}

#[derive(Default)]
struct Server {
    outgoing: VecDeque<Value>,
    /// The id and the text of each turn, the running one first.
    turns: VecDeque<(String, String)>,
    steers: Vec<String>,
    /// The turn's last look for steers is over.
    is_closing: bool,
    record: Vec<Value>,
    /// The texts that have reached the model's context.
    context: Vec<String>,
    count: usize,
}

impl Server {
    fn notify(&mut self, method: &str, mut params: Value) {
        params["sessionId"] = "S".into();
        self.outgoing.push_back(json!({"method": method, "params": params}));
    }

    fn write(&mut self, update: Value) {
        self.record.push(json!({"params": {"update": update, "_meta": {"agentTimestampMs": i64::MAX}}}));
    }

    fn enqueue(&mut self, id: String, text: String) {
        self.turns.push_back((id, text));
        if self.turns.len() == 1 {
            self.start();
        }
    }

    fn enqueue_own(&mut self, kind: &str, text: String) {
        self.count += 1;
        self.enqueue(format!("{kind}-{}", self.count), text);
    }

    fn start(&mut self) {
        let Some((id, text)) = self.turns.front().cloned() else { return };
        self.notify("_x.ai/queue/changed", json!({"runningPromptId": id, "runningText": text}));
        self.write(json!({"content": {"_meta": {PROMPT_ID: id}}}));
        self.context.push(text);
    }

    fn end(&mut self, reason: &str) {
        let Some((id, _)) = self.turns.front().cloned() else { return };
        for steer in std::mem::take(&mut self.steers).into_iter().filter(|_| reason != "cancelled") {
            self.enqueue_own("interject-fallback", steer);
        }
        let update = json!({"sessionUpdate": "turn_completed", "prompt_id": id, "stop_reason": reason});
        self.write(update.clone());
        self.notify("_x.ai/session_notification", json!({"update": update}));
        self.is_closing = false;
        self.turns.pop_front();
        self.start();
    }

    fn answer(&mut self, is_last: bool) {
        if self.is_closing || self.turns.is_empty() {
            return self.end("end_turn");
        }
        self.notify("session/update", json!({"update": {"sessionUpdate": "agent_message_chunk"}}));
        self.notify("_x.ai/session_notification", json!({"update": {"sessionUpdate": "response_completed"}}));
        self.is_closing = is_last && self.steers.is_empty();
        for steer in std::mem::take(&mut self.steers) {
            self.write(json!({"content": {"_meta": {"displayText": steer}}}));
            self.context.push(steer);
        }
    }

    fn serve(&mut self, call: &Value) {
        let (params, text) = (&call["params"], call["params"]["text"].text().to_owned());
        let result = json!({"protocolVersion": 1, "sessionId": "S", "updates": self.record});
        match call["method"].text() {
            "session/new" => self.notify("_x.ai/mcp_initialized", json!({})),
            "session/cancel" => return self.end("cancelled"),
            "session/prompt" => {
                return self
                    .enqueue(params["_meta"]["promptId"].text().into(), params["prompt"][0]["text"].text().into());
            }
            "_x.ai/interject" => {
                self.notify("_x.ai/session/interjection", params.clone());
                if self.turns.is_empty() {
                    self.enqueue_own("interject-fallback", text)
                } else {
                    self.steers.push(text)
                }
            }
            _ => {}
        }
        self.outgoing.push_back(json!({"id": call["id"], "result": result}));
    }
}

/// Returns the events, and the model's context.
fn play(moves: &[Move]) -> (Vec<Event>, Vec<String>) {
    let mut grok = Grok::around(Agent::new(crate::test_profile(Provider::Grok), None, &Value::Null));
    let (mut server, mut out) = (Server::default(), Output::default());
    grok.open(&mut out);
    let calm = [Move::Serve, Move::Hear, Move::Hear, Move::Hear, Move::Answer { is_last: true }];
    for (at, next) in moves.iter().chain(calm.iter().cycle()).enumerate() {
        match *next {
            _ if at >= moves.len()
                && out.frames.is_empty()
                && server.outgoing.is_empty()
                && server.turns.is_empty() =>
            {
                break;
            }
            Move::Say => grok.request(say(&at.to_string(), &at.to_string()), &mut out),
            Move::Stop => grok.request(Request::Stop, &mut out),
            Move::Serve if !out.frames.is_empty() => server.serve(&out.frames.remove(0)),
            Move::Hear if let Some(frame) = server.outgoing.pop_front() => grok.receive(&frame, &mut out),
            Move::Answer { is_last } => server.answer(is_last),
            Move::Wake => server.enqueue_own("task-completed", String::new()),
            Move::Serve | Move::Hear => {}
        }
    }
    (out.events, server.context)
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let answer = any::<bool>().prop_map(|is_last| Move::Answer { is_last });
    let next = prop_oneof![6 => Just(Move::Say), 2 => Just(Move::Stop), 14 => Just(Move::Serve), 30 => Just(Move::Hear), 8 => answer, 1 => Just(Move::Wake)];
    prop::collection::vec(next, 0..150)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_prompt_gets_one_true_receipt_and_every_turn_ends(moves in moves()) {
        let (events, context) = play(&moves);
        for (at, _) in moves.iter().enumerate().filter(|(_, next)| matches!(next, Move::Say)) {
            let [read, unread] = [Event::Read, Event::Unread].map(|receipt| receipt(ItemId(at.to_string())));
            let receipts: Vec<_> = events.iter().filter(|event| [&read, &unread].contains(event)).collect();
            prop_assert_eq!(receipts, [if context.contains(&at.to_string()) { &read } else { &unread }]);
        }
        let turns = events.iter().filter(|event| matches!(event, Event::TurnStarted | Event::TurnEnded(_)));
        let starts: Vec<bool> = turns.map(|event| *event == Event::TurnStarted).collect();
        prop_assert!(starts.chunks(2).all(|turn| turn == [true, false]), "{starts:?}");
    }
}
