//! The two ways to transcribe a stretch. Both size the encoder's window to the speech, since its cost grows with that.

use super::engine::{Encoded, Engine, FULL_WINDOW, Request, Result, Transcript};
use super::ghosts::{self, plain_word};
use super::loops;
use crate::{RATE, samples_in};

const SAMPLES_A_POSITION: usize = samples_in(20);
/// Whisper repeats itself unless it hears silence after the speech.
const PADDING_POSITIONS: usize = 128;
const WINDOW_STEP: usize = 32;
const LEAST_QUICK_WINDOW: usize = 384;
/// A smaller window loses words of short commands.
const LEAST_CAREFUL_WINDOW: usize = 768;

/// What a lone word said to an agent most often is.
const COMMANDS: &str = "Yes. No. Stop. Wait";
/// A lone word heard with less confidence is decoded again, with the commands in mind.
const DOUBTFUL_WORD: f32 = 0.5;
/// The command is taken only with this much: a wrong one can stop an agent.
const SURE_COMMAND: f32 = 0.7;

pub fn quick(engine: &mut Engine, samples: &[f32], request: &Request) -> Result<Transcript> {
    let mut encoded = engine.encode(samples, window_for(samples.len(), LEAST_QUICK_WINDOW), request)?;
    encoded.decode(request.names, loops::token_cap(seconds(samples))).map(without_loop)
}

pub fn careful(engine: &mut Engine, samples: &[f32], request: &Request) -> Result<Transcript> {
    // Whisper tells languages apart reliably only in its full window.
    let least = if request.language.is_some() { LEAST_CAREFUL_WINDOW } else { FULL_WINDOW };
    let window = window_for(samples.len(), least);
    let cap = loops::token_cap(seconds(samples));
    let mut encoded = engine.encode(samples, window, request)?;
    let first = encoded.decode(request.names, cap)?;
    let looped = first.capped || loops::is_suspect(&first.text, seconds(samples));
    if !looped || ghosts::is_noise(&first) {
        return as_command(&mut encoded, first, cap);
    }
    if window < FULL_WINDOW {
        encoded = engine.encode(samples, FULL_WINDOW, request)?;
    }
    encoded.decode(request.names, 2 * cap).map(without_loop)
}

/// A lone word has no context to settle it. Noise never gets the commands as its prompt, or it would become one.
fn as_command(encoded: &mut Encoded, first: Transcript, cap: usize) -> Result<Transcript> {
    let is_lone_word = ghosts::filter(&first).is_ok_and(|text| !text.contains(' '));
    if !is_lone_word || first.confidence >= DOUBTFUL_WORD || is_command(&first.text) || !encoded.is_english() {
        return Ok(first);
    }
    let second = encoded.decode(COMMANDS, cap)?;
    Ok(if is_command(&second.text) && second.confidence >= SURE_COMMAND { second } else { first })
}

fn is_command(text: &str) -> bool {
    COMMANDS.split(' ').any(|command| plain_word(command) == plain_word(text))
}

fn without_loop(transcript: Transcript) -> Transcript {
    if transcript.capped { Transcript { text: loops::first_turn(&transcript.text), ..transcript } } else { transcript }
}

fn seconds(samples: &[f32]) -> f32 {
    samples.len() as f32 / RATE as f32
}

fn window_for(samples: usize, least: usize) -> usize {
    (samples.div_ceil(SAMPLES_A_POSITION) + PADDING_POSITIONS).next_multiple_of(WINDOW_STEP).clamp(least, FULL_WINDOW)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_always_covers_the_speech() {
        let windows = [1_000, 10_000, 20_000, 28_000].map(|ms| window_for(samples_in(ms), LEAST_QUICK_WINDOW));
        assert_eq!(windows, [384, 640, 1152, FULL_WINDOW]);
    }

    #[test]
    fn a_command_is_one_of_the_words_alone() {
        assert!([" Stop!", "wait"].into_iter().all(is_command));
        assert!(![" Yes. No.", "stopped", ""].into_iter().any(is_command));
    }
}
