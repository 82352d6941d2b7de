use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A session file in the making, and the thread that it stands for.
#[derive(Default)]
struct Session {
    lines: Vec<String>,
    tip: Value,
    thread: Vec<String>,
}

impl Session {
    fn add(&mut self, kind: &str, mut entry: Value) -> Value {
        let uuid = json!(format!("e{}", self.lines.len()));
        (entry["type"], entry["uuid"]) = (kind.into(), uuid.clone());
        let parent = if entry["subtype"] == "compact_boundary" { "logicalParentUuid" } else { "parentUuid" };
        entry[parent] = std::mem::replace(&mut self.tip, uuid.clone());
        self.lines.push(entry.to_string());
        uuid
    }

    fn user(&mut self, content: impl Into<Value>) {
        self.add("user", json!({"message": {"content": content.into()}}));
    }

    fn block(&mut self, message: &str, block: Value) -> Value {
        self.add("assistant", json!({"message": {"id": message, "content": [block]}}))
    }

    fn call(&mut self, message: &str, id: &str) -> Value {
        self.block(message, json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}}))
    }

    fn result(&mut self, id: &str, call: Value) {
        self.tip = call;
        self.user(json!([{"type": "tool_result", "tool_use_id": id, "content": "ok"}]));
    }

    fn step(&mut self, kind: u8) {
        let name = format!("s{}", self.lines.len());
        match kind {
            0 => self.user(name.as_str()),
            1 => drop(self.block(&name, json!({"type": "text", "text": name}))),
            2 => drop(self.add("attachment", json!({"attachment": {"type": "queued_command", "prompt": name}}))),
            3 | 4 => {
                let mut calls = ["a", "b"].map(|id| format!("{name}{id}")).map(|id| (self.call(&name, &id), id));
                self.thread.extend(calls.iter().map(|(_, id)| format!("Bash: {id}\nok")));
                calls.rotate_left(usize::from(kind - 3));
                return calls.into_iter().for_each(|(call, id)| self.result(&id, call));
            }
            5 => {
                let (tip, shown) = (self.tip.clone(), self.thread.len());
                [0, 3, 1].into_iter().for_each(|abandoned| self.step(abandoned));
                self.thread.truncate(shown);
                self.tip = tip;
                return self.step(0);
            }
            6 => {
                self.add("system", json!({"subtype": "compact_boundary"}));
                self.add("user", json!({"isCompactSummary": true, "message": {"content": "The summary"}}));
                self.user("<command-name>/compact</command-name>");
                return self.thread.extend(["/compact".into(), "The conversation was compacted.".into()]);
            }
            _ => {
                self.user("<task-notification>Done</task-notification>");
                self.add("something-new", json!({"message": 7}));
                self.user("[Request interrupted by user]");
                let subagents = json!({"type": "user", "uuid": name, "isSidechain": true, "message": {"content": "x"}});
                return self.lines.extend([subagents.to_string(), json!({"type": "last-prompt"}).to_string()]);
            }
        }
        self.thread.push(name);
    }

    fn read(&self, wanted: usize) -> Vec<String> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(self.lines.join("\n").as_bytes()).unwrap();
        let (mut texts, mut before) = (Vec::new(), None);
        loop {
            let History { items, earlier, .. } = page(&file, before.as_ref(), wanted).unwrap();
            texts.splice(..0, items.iter().map(Item::text));
            before = earlier;
            if before.is_none() {
                return texts;
            }
        }
    }
}

fn session(steps: &[u8]) -> Session {
    let mut session = Session::default();
    [&[0], steps].concat().into_iter().for_each(|kind| session.step(kind));
    session
}

#[test]
fn the_entry_that_follows_a_crash_and_one_with_half_an_emoji_are_kept() {
    let mut session = session(&[0]);
    let last = r#"{"parentUuid":"e1","type":"user","uuid":"z","message":{"content":"cut \ud83d"}}"#;
    session.lines[1] = format!("{}{last}", &session.lines[1][..30]);
    assert_eq!(session.read(9), ["s0", "cut \u{fffd}"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pages_of_any_size_make_up_the_newest_branch(steps in prop::collection::vec(0..8_u8, 0..16), wanted in 1..9_usize) {
        let session = session(&steps);
        prop_assert_eq!(session.read(wanted), session.thread);
    }

    #[test]
    fn a_damaged_line_costs_only_itself(
        steps in prop::collection::vec(0..3_u8, 0..20),
        damaged in any::<prop::sample::Index>(),
        cut in 0..40_usize,
        wanted in 1..9_usize,
    ) {
        let mut session = session(&steps);
        let damaged = damaged.index(session.lines.len());
        session.lines[damaged].truncate(cut);
        session.thread.remove(damaged);
        prop_assert_eq!(session.read(wanted), session.thread);
    }
}
