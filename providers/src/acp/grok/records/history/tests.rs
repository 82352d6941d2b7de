use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

#[derive(Clone, Debug)]
enum Step {
    Prompt,
    Steer,
    Answer,
    /// Two calls that overlap, under ids that every such step uses.
    Tools,
    Compact,
    /// By this many prompts.
    Rewind(usize),
    Junk(Vec<u8>),
}

/// The file, and the texts of the items that it should give.
fn record(steps: &[Step]) -> (File, Vec<String>) {
    let (mut file, mut expected, mut prompts) = (tempfile::tempfile().unwrap(), Vec::new(), Vec::new());
    for (at, step) in [Step::Prompt].iter().chain(steps).enumerate() {
        let said = |text: &str, meta: Value| json!({"sessionUpdate": SAID, "content": {"text": text}, "_meta": meta});
        let ended = json!({"sessionUpdate": "turn_completed", "prompt_id": at.to_string()});
        let mut updates = Vec::new();
        if let Step::Rewind(by) = step {
            let target = prompts.len().saturating_sub(*by);
            expected.truncate(prompts[target]);
            prompts.truncate(target);
            updates.push(json!({"sessionUpdate": "rewind_marker", "target_prompt_index": target}));
        }
        match step {
            Step::Prompt | Step::Rewind(_) => {
                let meta = json!({"promptIndex": prompts.len()});
                prompts.push(expected.len());
                updates.extend([ended, said("prompt ", meta.clone()), said(&at.to_string(), meta)]);
                expected.push(format!("prompt {at}"));
            }
            Step::Steer => {
                updates.push(said("wrapped", json!({"interjection": true})));
                updates[0]["content"]["_meta"] = json!({"displayText": "steer"});
                expected.push("steer".into());
            }
            Step::Answer => {
                updates.push(
                    json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "answer"}, "messageId": at}),
                );
                expected.push("answer".into());
            }
            Step::Tools => {
                let call = |id| json!({"sessionUpdate": "tool_call", "toolCallId": id, "title": "Look"});
                let end = |id| json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed", "rawOutput": id});
                updates.extend([call("a"), call("b"), end("a"), end("b")]);
                expected.extend(["Look: \na".into(), "Look: \nb".into()]);
            }
            Step::Compact => {
                let done = json!({"sessionUpdate": "auto_compact_completed"});
                updates.extend([done, said(COMPACT, json!({"hostTurn": true})), ended]);
                expected.extend([COMPACT.into(), "The conversation was compacted.".into()]);
            }
            Step::Junk(bytes) => {
                file.write_all(&[bytes, &b"\n{\"params\":{\"update\":{\"sessionUp\n"[..]].concat()).unwrap()
            }
        }
        updates.iter().for_each(|update| writeln!(file, "{}", json!({"params": {"update": update}})).unwrap());
    }
    (file, expected)
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let plain = prop::sample::select(vec![Step::Prompt, Step::Steer, Step::Answer, Step::Tools, Step::Compact]);
    let junk = prop::collection::vec(any::<u8>(), 0..40).prop_map(Step::Junk);
    prop::collection::vec(prop_oneof![10 => plain, 1 => (1..4_usize).prop_map(Step::Rewind), 1 => junk], 0..30)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pages_of_any_size_add_up_to_what_was_not_rewound(steps in steps(), wanted in 1..9_usize) {
        let (file, expected) = record(&steps);
        let read = |before, wanted| page(file.try_clone().unwrap(), "S", before, wanted).unwrap();
        let whole = read(None, usize::MAX).items;
        prop_assert_eq!(whole.iter().map(Item::text).collect::<Vec<_>>(), expected);
        let pages = std::iter::successors(Some(read(None, wanted)), |later| Some(read(later.earlier.as_ref()?.as_u64(), wanted)));
        let paged: Vec<Item> = pages.collect::<Vec<_>>().into_iter().rev().flat_map(|page| page.items).collect();
        prop_assert_eq!(paged, whole);
    }
}
