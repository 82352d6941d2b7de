use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Turns with a Whisper that is never wrong: a sample is a word, and zero is noise.
#[derive(Default)]
struct World {
    turns: Turns,
    passes: VecDeque<(Ticket, Vec<f32>)>,
    acknowledged: usize,
    delivered: Vec<String>,
}

fn text(audio: &[f32]) -> String {
    audio.iter().filter(|word| **word != 0.0).map(f32::to_string).collect::<Vec<_>>().join(" ")
}

impl World {
    fn cue(&mut self, cue: Cue) {
        self.turns.cue(cue, &AgentId::random(), Instant::now());
        self.act();
    }

    fn finish_pass(&mut self) -> bool {
        let Some((ticket, audio)) = self.passes.pop_front() else { return false };
        self.turns.heard(ticket, text(&audio), Instant::now());
        self.act();
        true
    }

    fn act(&mut self) {
        for action in self.turns.actions() {
            match action {
                Action::Transcribe(ticket, _, audio) => self.passes.push_back((ticket, audio)),
                Action::Cancel(ticket) => self.passes.retain(|(other, _)| *other != ticket),
                Action::Acknowledge(_) => self.acknowledged += 1,
                Action::Deliver(spoken) => self.delivered.push(spoken.text),
                Action::Hush | Action::Ignore(_) => {}
            }
        }
    }

    fn say(&mut self, audio: &[f32]) {
        [Cue::Began, Cue::Paused(audio.to_vec()), Cue::Ended].into_iter().for_each(|cue| self.cue(cue));
    }
}

#[test]
fn the_acknowledgment_comes_before_the_final_transcript() {
    let mut world = World::default();
    world.say(&[1.0, 2.0]);
    world.finish_pass();
    assert_eq!((world.acknowledged, world.delivered.len()), (1, 0));
    world.finish_pass();
    assert_eq!((world.acknowledged, world.delivered), (1, vec!["1 2".to_owned()]));
}

#[test]
fn noise_and_the_voices_own_words_are_neither_acknowledged_nor_sent() {
    let mut world = World::default();
    world.say(&[0.0]);
    world.cue(Cue::Began);
    world.turns.overhear("6 7 8 9");
    world.cue(Cue::Paused(vec![7.0, 8.0]));
    world.cue(Cue::Ended);
    while world.finish_pass() {}
    assert_eq!((world.acknowledged, world.delivered.len()), (0, 0));
    assert!(world.turns.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_word_arrives_once_and_in_order_however_whisper_lags(
        utterances in prop::collection::vec(prop::collection::vec((0..4u8, 0..3usize), 1..10), 1..5),
    ) {
        let mut world = World::default();
        let mut said = Vec::new();
        let mut word = 0.0;
        for steps in utterances {
            let (mut whole, mut stretch) = (Vec::new(), Vec::new());
            world.cue(Cue::Began);
            for (step, finished_passes) in steps {
                word += 1.0;
                whole.push(word);
                stretch.push(word);
                match step {
                    0 => world.cue(Cue::Cut(std::mem::take(&mut stretch))),
                    1 => world.cue(Cue::Paused(stretch.clone())),
                    2 => {
                        world.turns.glance(|| stretch.clone());
                        world.act();
                    }
                    _ => {}
                }
                (0..finished_passes).for_each(|_| _ = world.finish_pass());
                world.cue(Cue::Resumed);
            }
            world.cue(Cue::Paused(stretch));
            world.cue(Cue::Ended);
            said.push(text(&whole));
        }
        while world.finish_pass() {}
        prop_assert!(world.acknowledged <= said.len());
        prop_assert_eq!(world.delivered, said);
    }
}
