//! Finds utterances in the microphone's frames. It does no I/O, and its only clock is the frames themselves.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::activity::VOICE;
use crate::device::Frame;
use crate::{FRAME, frames_in, samples_in};

/// An utterance begins when enough of these latest frames are speech.
const ONSET_WINDOW: usize = frames_in(256);
const ONSET: usize = frames_in(96);
/// What is left of our own voice after echo cancellation can pass for speech, so more is asked while that plays.
const ONSET_WHILE_PLAYING: usize = frames_in(192);
/// Kept from before an utterance is recognised as one: the onset, and soft sounds ahead of it.
const PRE_ROLL: usize = samples_in(640);
/// This many frames of speech running end a silence; fewer are a click or a breath.
const RESUME: usize = frames_in(48);
const SPECULATE_AFTER: usize = frames_in(200);
/// Of a closing pause, this much is kept: a last consonant is often not scored as speech.
const TAIL: usize = frames_in(160);
const CUT_AT_A_PAUSE: usize = samples_in(12_000);
const CUT_BY_FORCE: usize = samples_in(26_000);
/// A forced cut falls on the quietest frame this far back.
const FORCED_CUT_REACH: usize = samples_in(2_000);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    Began,
    /// A silence has begun. The stretch, less that silence, can be transcribed on the chance that it is the last.
    Paused(Vec<f32>),
    /// Speech again, so the last [`Cue::Paused`] is void.
    Resumed,
    /// This stretch of a long utterance is closed, and the speech goes on. Voids the last [`Cue::Paused`].
    Cut(Vec<f32>),
    /// The cue before this is always a [`Cue::Paused`], with the last stretch.
    Ended,
}

#[derive(Clone, Debug)]
pub struct Listener {
    pause: usize,
    /// The pre-roll between utterances, the current stretch during one.
    audio: VecDeque<f32>,
    state: State,
}

#[derive(Clone, Debug)]
enum State {
    /// Which of the latest frames were speech.
    Waiting(VecDeque<bool>),
    Hearing(Utterance),
}

#[derive(Clone, Copy, Debug, Default)]
struct Utterance {
    /// Frames since the last speech that counted.
    silence: usize,
    /// Frames of speech running.
    run: usize,
    paused: bool,
}

impl Listener {
    pub fn new(pause_ms: u32) -> Self {
        Self { pause: frames_in(pause_ms), audio: VecDeque::new(), state: State::Waiting(VecDeque::new()) }
    }

    pub fn set_pause(&mut self, pause_ms: u32) {
        self.pause = frames_in(pause_ms);
    }

    /// The current stretch so far, with its pre-roll.
    pub fn stretch(&self) -> Vec<f32> {
        self.audio.iter().copied().collect()
    }

    pub fn push(&mut self, frame: &Frame) -> Option<Cue> {
        self.audio.extend(&frame.samples);
        let speech = frame.voice >= VOICE;
        match &mut self.state {
            State::Waiting(latest) => {
                self.audio.drain(..self.audio.len().saturating_sub(PRE_ROLL));
                latest.truncate(ONSET_WINDOW - 1);
                latest.push_front(speech);
                let needed = if frame.playing { ONSET_WHILE_PLAYING } else { ONSET };
                let run = latest.iter().take_while(|&&speech| speech).count();
                (run >= RESUME && latest.iter().filter(|&&speech| speech).count() >= needed).then(|| {
                    self.state = State::Hearing(Utterance { run, ..Utterance::default() });
                    Cue::Began
                })
            }
            State::Hearing(utterance) => {
                utterance.run = if speech { utterance.run + 1 } else { 0 };
                let before = *utterance;
                if utterance.run >= RESUME {
                    (utterance.silence, utterance.paused) = (0, false);
                    return self.cut(before).or(before.paused.then_some(Cue::Resumed));
                }
                utterance.silence += 1;
                if !utterance.paused && utterance.silence >= SPECULATE_AFTER {
                    utterance.paused = true;
                    let end = self.audio.len().saturating_sub((SPECULATE_AFTER - TAIL) * FRAME);
                    return Some(Cue::Paused(self.audio.range(..end).copied().collect()));
                }
                // Speech that has only just begun gets its chance to count.
                (utterance.paused && utterance.silence >= self.pause && !speech).then(|| {
                    self.audio.drain(..self.audio.len().saturating_sub(before.silence * FRAME));
                    self.state = State::Waiting(VecDeque::new());
                    Cue::Ended
                })
            }
        }
    }

    /// Asked only during speech, so the stretch after a cut is never mere silence.
    fn cut(&mut self, before: Utterance) -> Option<Cue> {
        let length = self.audio.len();
        let silence = (before.silence + 1) * FRAME;
        if before.paused && length.saturating_sub(silence) >= CUT_AT_A_PAUSE {
            let end = length - silence + (TAIL * FRAME).min(silence / 2);
            let closed = self.audio.drain(..end).collect();
            self.audio.drain(..self.audio.len().saturating_sub(PRE_ROLL));
            return Some(Cue::Cut(closed));
        }
        if length < CUT_BY_FORCE {
            return None;
        }
        let audio = self.audio.make_contiguous();
        let frames = (length - FORCED_CUT_REACH..length - PRE_ROLL).step_by(FRAME);
        let powers = frames.map(|start| (start, crate::sound::power(&audio[start..start + FRAME])));
        let (end, _) = powers.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Cue::Cut(self.audio.drain(..end).collect()))
    }
}

#[cfg(test)]
mod tests;
