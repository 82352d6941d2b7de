//! The whisper-server: a worker that keeps one Whisper model warm and turns speech into text.

mod engine;
mod ghosts;
mod loops;
mod passes;
mod stretches;
mod threads;

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tandem_protocol::{Explain, Outcome, Problem, remedy};

use self::engine::{Engine, Request};
pub use self::threads::threads;
use crate::recording::Recording;
use crate::worker::{Cancelled, Desk, Worker};

const DETECT_LANGUAGE: &str = "auto";

#[derive(Clone, Debug)]
pub struct WhisperServer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub model: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub source: Source,
    pub language: String,
    /// Words to spell as given.
    pub names: Vec<String>,
    pub pass: Pass,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Source {
    /// Mono at [`crate::RATE`].
    Samples(Vec<f32>),
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pass {
    /// Words to show while the person speaks: as quick as can be, with no second try.
    Live,
    Final,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heard {
    pub text: String,
    /// Why the text is empty, when the ghost filter emptied it.
    pub dropped: Option<String>,
    pub ms: u64,
}

/// True for a language's code or English name, and for `auto`.
pub fn knows_language(language: &str) -> bool {
    language == DETECT_LANGUAGE || language_id(language).is_some()
}

fn language_id(language: &str) -> Option<i32> {
    // Otherwise whisper.cpp complains on stderr, and whisper-rs panics on a NUL.
    let is_named =
        |&id: &i32| [whisper_rs::get_lang_str(id), whisper_rs::get_lang_str_full(id)].contains(&Some(language));
    (0..=whisper_rs::get_lang_max_id()).find(is_named)
}

impl Worker for WhisperServer {
    const NAME: &'static str = "whisper";
    type Config = Config;
    type Job = Job;
    type Output = Heard;
    type Notice = ();

    fn serve(config: Config, desk: &Desk<Self>) -> Outcome<()> {
        let mut engine = Engine::load(&config.model)?;
        desk.answer_with(|job, cancelled| hear(&mut engine, job, cancelled));
        Ok(())
    }
}

fn hear(engine: &mut Engine, job: Job, cancelled: &Cancelled) -> Outcome<Heard> {
    let began = Instant::now();
    let Job { source, language, names, pass } = job;
    if !knows_language(&language) {
        let cause = format!("Whisper does not know the language \"{language}\".");
        return Err(Problem::new(cause, "Set a code such as en or de with `tandem settings set language`."));
    }
    let names = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", ");
    let (transcribe, threads): (fn(&mut _, &[f32], &Request) -> _, _) = match pass {
        // Leaves room for a final pass in the other server.
        Pass::Live => (passes::quick, threads().div_ceil(2)),
        Pass::Final => (passes::careful, threads()),
    };
    let request = Request { language: language_id(&language), names: &names, threads, cancelled };
    let stretches: Box<dyn Iterator<Item = Outcome<Vec<f32>>>> = match source {
        Source::Samples(samples) => Box::new(stretches::split(std::iter::once(Ok(samples)))),
        Source::File(path) => {
            let whole = stretches::split(Recording::open(&path)?);
            Box::new(whole.map(|stretch| stretch.map(stretches::without_silences)))
        }
    };

    let (mut texts, mut dropped) = (Vec::new(), None);
    for stretch in stretches.take_while(|_| !cancelled.is_set()) {
        let stretch = stretch?;
        if crate::sound::peak(&stretch) == 0.0 {
            continue;
        }
        match ghosts::filter(&transcribe(engine, &stretch, &request).explain("Whisper failed", remedy::RETRY)?) {
            Ok(text) => texts.push(text),
            Err(why) => dropped = Some(why),
        }
    }
    let dropped = dropped.filter(|_| texts.is_empty());
    Ok(Heard { text: texts.join(" "), dropped, ms: began.elapsed().as_millis() as u64 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn languages_are_known_by_code_or_name() {
        assert!(["en", "de", "spanish", "auto"].into_iter().all(knows_language));
        assert!(!["", "e\0n", "klingon", "en-US"].into_iter().any(knows_language));
    }
}
