//! Cuts audio of any length into stretches that Whisper hears well.

use std::ops::Range;

use tandem_protocol::Outcome;

use crate::activity::{Detector, VOICE};
use crate::sound::{peak, power};
use crate::{FRAME, frames_in, samples_in};

const LONGEST: usize = samples_in(28_000);
/// Longer audio is cut in the quietest moment here. Whisper skips words more often as it nears its limit.
const CUT_WITHIN: Range<usize> = samples_in(8_000)..samples_in(22_000);
const QUIET_MOMENT: usize = samples_in(400);

/// Speech lasts at least this long; a click does not.
const SHORTEST_SPEECH: usize = frames_in(80);
/// Kept on each side of a sound.
const MARGIN: usize = frames_in(500);
/// A frame this far above the quietest tenth is a sound, whatever the detector makes of it.
const OVER_BACKGROUND: f32 = 8.0;
/// Of the loudest frame's power. Less than this is no sound, even beside digital silence.
const FAINTEST: f32 = 1e-4;

/// Every sample, in order, holding no more than one stretch at a time.
pub fn split(mut pieces: impl Iterator<Item = Outcome<Vec<f32>>>) -> impl Iterator<Item = Outcome<Vec<f32>>> {
    let mut held = Vec::new();
    std::iter::from_fn(move || {
        while held.len() <= LONGEST {
            match pieces.next() {
                Some(Ok(piece)) => held.extend(piece),
                Some(problem) => return Some(problem),
                None => return (!held.is_empty()).then(|| Ok(std::mem::take(&mut held))),
            }
        }
        let moments = CUT_WITHIN.step_by(FRAME).rev().map(|start| (start, power(&held[start..start + QUIET_MOMENT])));
        let (quietest, _) = moments.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Ok(held.drain(..quietest + QUIET_MOMENT / 2).collect()))
    })
}

/// Shortens long silences, in which Whisper makes words up or stops early. Nothing is left if nobody speaks.
pub fn without_silences(mut stretch: Vec<f32>) -> Vec<f32> {
    // A cheap recorder's offset would hide how quiet it is.
    let offset = (stretch.iter().copied().map(f64::from).sum::<f64>() / stretch.len() as f64) as f32;
    stretch.iter_mut().for_each(|sample| *sample -= offset);
    let gain = 0.5 / peak(&stretch).max(f32::EPSILON);
    let mut detector = Detector::new();
    let (frames, _) = stretch.as_chunks::<FRAME>();
    let voiced: Vec<bool> =
        frames.iter().map(|frame| detector.score(&frame.map(|sample| sample * gain)) >= VOICE).collect();
    if !voiced.windows(SHORTEST_SPEECH).any(|run| run.iter().all(|&voiced| voiced)) {
        return Vec::new();
    }

    let mut powers: Vec<f32> = frames.iter().map(|frame| power(frame)).collect();
    powers.sort_by(f32::total_cmp);
    let loud = (powers[powers.len() / 10] * OVER_BACKGROUND).max(powers[powers.len() - 1] * FAINTEST);
    let sounds: Vec<bool> = frames.iter().zip(voiced).map(|(frame, voiced)| voiced || power(frame) > loud).collect();
    let near_sound = |at: usize| sounds[at.saturating_sub(MARGIN)..sounds.len().min(at + MARGIN)].contains(&true);
    stretch.chunks(FRAME).enumerate().filter(|(at, _)| near_sound(*at)).flat_map(|(_, frame)| frame).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_audio_is_cut_in_its_pauses_and_nothing_is_lost() {
        let in_pause = |n: usize| n % samples_in(7_000) >= samples_in(6_400);
        let audio: Vec<f32> =
            (0..samples_in(100_000)).map(|n| if in_pause(n) { 0.0 } else { (n as f32).sin() }).collect();
        let stretches: Vec<_> =
            split(audio.chunks(1_000).map(|piece| Ok(piece.to_vec()))).map(Result::unwrap).collect();
        assert!(stretches.concat() == audio);
        assert!(stretches.iter().all(|stretch| stretch.len() <= LONGEST));
        assert!(stretches[1..].iter().all(|stretch| peak(&stretch[..samples_in(150)]) == 0.0));
    }

    #[test]
    fn silence_hum_and_clicks_leave_nothing() {
        let sounds: [fn(usize) -> f32; 3] =
            [|_| 0.0, |n| (n as f32 * 0.047).sin() * 0.3, |n| if n % 5_000 < 20 { 0.9 } else { 0.0 }];
        for sound in sounds {
            assert_eq!(without_silences((0..samples_in(3_000)).map(sound).collect()).len(), 0);
        }
    }
}
