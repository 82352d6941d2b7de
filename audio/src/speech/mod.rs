//! The synthesizer: a worker that turns text into sound. Also, what is worth saying of an answer.

mod phonemes;
mod piper;
mod sentences;
mod speakable;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use tandem_protocol::{Explain, Outcome, Problem, remedy};

pub use self::phonemes::phonemizer_problem;
pub use self::piper::Piper;
pub use self::sentences::sentences;
pub use self::speakable::speakable;
use crate::Sound;
use crate::sound::peak;
use crate::worker::{Desk, Worker};

/// Of the peak. Anything quieter at the start is a wait that nobody needs.
const SILENCE: f32 = 0.01;
/// Kept ahead of the first sound, for a soft consonant.
const LEAD_MS: usize = 20;
const SYSTEM_RATE: u32 = 22_050;

#[derive(Clone, Debug)]
pub struct Synthesizer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Config {
    /// An `.onnx` file, with its `.onnx.json` beside it.
    Piper(PathBuf),
    /// The voice of macOS.
    System,
}

impl Worker for Synthesizer {
    const NAME: &'static str = "synthesizer";
    type Config = Config;
    type Job = String;
    type Output = Sound;
    type Notice = ();

    fn serve(config: Config, desk: &Desk<Self>) -> Outcome<()> {
        match config {
            Config::Piper(path) => {
                let piper = Piper::load(&path)?;
                // Finds a missing espeak-ng now, and makes the first real line as quick as the rest.
                piper.render("Hi.")?;
                desk.answer_with(|text, _| piper.render(&text).map(without_leading_silence));
            }
            Config::System if cfg!(target_os = "macos") => desk.answer_with(|text, _| {
                say(&text).map(without_leading_silence).explain("The system voice failed", remedy::RETRY)
            }),
            Config::System => {
                return Err(Problem::new(
                    "Only macOS has a system voice.",
                    "Run `tandem settings set voice ljspeech`.",
                ));
            }
        }
        Ok(())
    }
}

fn say(text: &str) -> hound::Result<Sound> {
    let file = tempfile::Builder::new().suffix(".wav").tempfile()?;
    let format = format!("--data-format=LEF32@{SYSTEM_RATE}");
    feed(Command::new("/usr/bin/say").args(["--file-format=WAVE", &format, "-f", "-", "-o"]).arg(file.path()), text)?;
    let samples = hound::WavReader::open(file.path())?.into_samples().collect::<Result<_, _>>()?;
    Ok(Sound { samples, rate: SYSTEM_RATE })
}

/// Gives a speech program text on stdin, and returns what it prints. Both espeak-ng and `say` would take `[[…]]`
/// for commands, and espeak-ng control characters too.
fn feed(command: &mut Command, text: &str) -> io::Result<String> {
    let text = text.replace(|letter: char| letter.is_control() || matches!(letter, '[' | ']'), " ");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let written = writeln!(child.stdin.take().expect("piped"), "{text}");
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!("it ended with {}", output.status)));
    }
    written.map(|()| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn without_leading_silence(mut sound: Sound) -> Sound {
    let threshold = peak(&sound.samples) * SILENCE;
    let start = sound.samples.iter().position(|sample| sample.abs() > threshold).unwrap_or(0);
    sound.samples.drain(..start.saturating_sub(sound.rate as usize * LEAD_MS / 1000));
    sound
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_reaches_a_speech_program_without_its_command_marks() {
        assert_eq!(feed(&mut Command::new("cat"), "--help [[h@loU]]\u{1}!").unwrap(), "--help   h@loU   !\n");
    }

    #[test]
    fn only_a_short_lead_is_left_of_the_opening_silence() {
        let sound = Sound { samples: [vec![0.001; 500], vec![0.5; 100]].concat(), rate: 1000 };
        assert_eq!(without_leading_silence(sound).samples.len(), LEAD_MS + 100);
    }
}
