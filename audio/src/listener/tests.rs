use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PAUSE_MS: u32 = 700;

/// The cues for spells of speech and silence, each given in milliseconds. Every sample holds its frame's number.
fn cues(spells: &[(bool, u32)], playing: bool) -> Vec<Cue> {
    let mut listener = Listener::new(PAUSE_MS);
    let frame = |(number, speech)| Frame {
        samples: vec![number as f32; FRAME],
        voice: f32::from(speech),
        playing,
        dead: false,
    };
    frames(spells).enumerate().filter_map(|numbered| listener.push(&frame(numbered))).collect()
}

fn frames(spells: &[(bool, u32)]) -> impl Iterator<Item = bool> {
    spells.iter().flat_map(|&(speech, ms)| std::iter::repeat_n(speech, frames_in(ms)))
}

fn initials(cues: &[Cue]) -> String {
    let initial = |cue: &Cue| match cue {
        Cue::Began => 'B',
        Cue::Paused(_) => 'P',
        Cue::Resumed => 'R',
        Cue::Cut(_) => 'C',
        Cue::Ended => 'E',
    };
    cues.iter().map(initial).collect()
}

/// The stretches that would be transcribed for good.
fn closed_stretches(cues: &[Cue]) -> Vec<&Vec<f32>> {
    let closed = cues.windows(2).filter_map(|pair| match pair {
        [_, Cue::Cut(stretch)] | [Cue::Paused(stretch), Cue::Ended] => Some(stretch),
        _ => None,
    });
    closed.collect()
}

#[test]
fn a_short_word_is_an_utterance_with_its_pre_roll_and_without_its_pause() {
    let cues = cues(&[(false, 1600), (true, 160), (false, 1000)], false);
    assert_eq!(initials(&cues), "BPE");
    let stretch = closed_stretches(&cues)[0];
    assert_eq!((stretch[0], stretch[stretch.len() - 1]), (66.0, 119.0), "the word is frames 100 to 109");
}

#[test]
fn clicks_neither_begin_an_utterance_nor_prolong_one() {
    let typing = [(true, 32), (false, 64)].repeat(20);
    assert_eq!(initials(&cues(&typing, false)), "");
    assert_eq!(initials(&cues(&[vec![(true, 500), (false, 64)], typing].concat(), false)), "BPE");
}

#[test]
fn speaking_over_our_own_voice_takes_more() {
    assert_eq!(initials(&cues(&[(true, 128), (false, 1000)], true)), "");
    assert_eq!(initials(&cues(&[(true, 300), (false, 1000)], true)), "BPE");
}

#[test]
fn a_short_pause_resumes_early_on_and_cuts_later() {
    let spells = [(true, 5000), (false, 400), (true, 9000), (false, 400), (true, 1000), (false, 1000)];
    assert_eq!(initials(&cues(&spells, false)), "BPRPCPE");
}

#[test]
fn speech_with_no_pause_is_cut_by_force() {
    assert_eq!(initials(&cues(&[(true, 60_000), (false, 1000)], false)), "BCCPE");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cues_keep_their_order_whatever_is_heard(spells in prop::collection::vec((any::<bool>(), 1..900u32), 0..80)) {
        let order = initials(&cues(&[spells, vec![(false, 1000)]].concat(), false));
        let allowed = ["BP", "BC", "PR", "PC", "PE", "RP", "RC", "CP", "CC", "EB"];
        prop_assert!(order.is_empty() || order.starts_with('B') && order.ends_with('E'), "{order}");
        prop_assert!((1..order.len()).all(|at| allowed.contains(&&order[at - 1..=at])), "{order}");
    }

    #[test]
    fn every_spoken_frame_is_in_exactly_one_stretch_that_whisper_can_take(
        turns in prop::collection::vec((100..30_000u32, 16..1500u32), 1..6),
    ) {
        let mut spells: Vec<_> = turns.iter().flat_map(|&(speech, pause)| [(true, speech), (false, pause)]).collect();
        spells.push((false, 1000));
        let cues = cues(&spells, false);
        let mut times_heard = vec![0; frames(&spells).count()];
        for stretch in closed_stretches(&cues) {
            prop_assert!(stretch.len() < samples_in(28_000));
            stretch.iter().for_each(|&number| times_heard[number as usize] += 1);
        }
        prop_assert!(frames(&spells).zip(times_heard).all(|(speech, times)| !speech || times == FRAME));
    }
}
