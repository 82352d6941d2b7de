//! The audio children and the models behind them, as the voice channel and the voice commands both use them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::{Stream, StreamExt, TryStreamExt};
use tandem_audio::Sound;
use tandem_audio::device::{self, AudioDevice, Frame};
use tandem_audio::speech::{self, Synthesizer};
use tandem_audio::whisper::{self, Heard, Pass, Source, WhisperServer};
use tandem_audio::worker::Worker;
use tandem_protocol::{Outcome, Problem, Settings, Transcript};
use tokio::sync::broadcast;

use crate::helper::{self, Helper};
use crate::models::{self, Models};
use crate::services::Services;
use crate::supervision::Handle;

/// Loading a model takes about a second, and holding it some hundred megabytes.
const MODEL_LINGER: Duration = Duration::from_secs(120);
/// Eight seconds of frames.
const NOTICE_BACKLOG: usize = 512;
/// About twenty minutes of speech.
const MAX_SPOKEN_CHARS: usize = 20_000;

#[derive(Clone)]
pub struct Speech {
    pub services: Services,
    pub models: Handle<Models>,
    pub device: Handle<Helper<AudioDevice>>,
    pub live: Handle<Helper<WhisperServer>>,
    pub transcript: Handle<Helper<WhisperServer>>,
    pub synthesizer: Handle<Helper<Synthesizer>>,
    pub frames: broadcast::Sender<Outcome<Frame>>,
}

/// The models to listen and speak with right now. One Whisper stands in for the other until both are here.
#[derive(Clone, PartialEq)]
pub struct Setup {
    pub live: whisper::Config,
    pub transcript: whisper::Config,
    pub voice: Option<speech::Config>,
}

impl Speech {
    pub fn start(services: &Services, models: Handle<Models>) -> Self {
        let frames = broadcast::Sender::new(NOTICE_BACKLOG);
        let unheard = || broadcast::Sender::new(1);
        Self {
            device: start_helper(services, "audio", "audio", Duration::ZERO, frames.clone()),
            live: start_helper(services, "whisper", "whisper-live", MODEL_LINGER, unheard()),
            transcript: start_helper(services, "whisper", "whisper-transcript", MODEL_LINGER, unheard()),
            synthesizer: start_helper(services, "synthesizer", "synthesizer", MODEL_LINGER, unheard()),
            services: services.clone(),
            models,
            frames,
        }
    }

    pub fn setup(&self) -> Option<Setup> {
        let (settings, library) = (self.services.settings(), &self.services.library);
        let (live, transcript) = (library.whisper(&settings.live_model), library.whisper(&settings.transcript_model));
        Some(Setup {
            live: whisper::Config { model: live.clone().or(transcript.clone())? },
            transcript: whisper::Config { model: transcript.or(live)? },
            voice: library.voice(&settings.voice),
        })
    }

    pub fn required_setup(&self) -> Outcome<Setup> {
        self.setup().ok_or_else(|| missing(&self.services.settings().live_model))
    }

    /// In the background. The models actor shows the progress, and raises any problem.
    pub fn fetch_missing(&self) {
        let library = &self.services.library;
        for name in models::in_use(&self.services.settings()) {
            if library.whisper(&name).is_none() && library.voice(&name).is_none() {
                drop(self.models.fetch(name));
            }
        }
    }

    pub fn release(&self) {
        self.device.release();
        self.live.release();
        self.transcript.release();
        self.synthesizer.release();
    }

    pub fn job(&self, source: Source, pass: Pass) -> whisper::Job {
        let Settings { language, vocabulary, .. } = self.services.settings();
        let names = vocabulary.split(',').map(String::from).collect();
        whisper::Job { source, language, names, pass }
    }

    pub async fn transcribe(&self, files: Vec<PathBuf>) -> Outcome<Vec<Transcript>> {
        let name = self.services.settings().transcript_model;
        let config = whisper::Config { model: self.fetched(&name, || self.services.library.whisper(&name)).await? };
        let mut transcripts = Vec::new();
        for file in files {
            let job = self.job(Source::File(file.clone()), Pass::Final);
            let Heard { text, ms, .. } = self.transcript.run(config.clone(), job).await?;
            transcripts.push(Transcript { file, text, ms });
        }
        Ok(transcripts)
    }

    pub async fn say(&self, text: &str, out: Option<&Path>) -> Outcome<()> {
        let nothing = || Problem::new("There is nothing to say.", "Give it some words.");
        if text.trim().is_empty() {
            return Err(nothing());
        }
        if text.chars().count() > MAX_SPOKEN_CHARS {
            let cause = format!("The text is longer than the limit of {MAX_SPOKEN_CHARS} characters.");
            return Err(Problem::new(cause, "Say it in parts."));
        }
        let name = self.services.settings().voice;
        let sounds = self.render(self.fetched(&name, || self.services.library.voice(&name)).await?, text);
        let Some(out) = out else { return self.play(sounds).await };
        let whole = sounds.try_collect::<Vec<Sound>>().await?.into_iter().reduce(|mut whole, sound| {
            whole.samples.extend(sound.samples);
            whole
        });
        whole.ok_or_else(nothing)?.write_wav(out)
    }

    pub fn render(&self, voice: speech::Config, text: &str) -> impl Stream<Item = Outcome<Sound>> + use<> {
        let synthesizer = self.synthesizer.clone();
        futures::stream::iter(speech::sentences(text)).then(move |sentence| synthesizer.run(voice.clone(), sentence))
    }

    /// The next sound is made and queued while one plays. Dropping the future silences both.
    pub async fn play(&self, sounds: impl Stream<Item = Outcome<Sound>>) -> Outcome<()> {
        let speaker = device::Config { microphone: false };
        sounds.map_ok(|sound| self.device.run(speaker.clone(), sound)).try_buffered(2).try_collect().await
    }

    async fn fetched<T>(&self, name: &str, find: impl Fn() -> Option<T>) -> Outcome<T> {
        if find().is_none() {
            self.models.fetch(name.to_owned()).await?;
        }
        find().ok_or_else(|| missing(name))
    }
}

fn missing(model: &str) -> Problem {
    Problem::new(format!("The model \"{model}\" is missing."), "Run `tandem models fetch`.")
}

fn start_helper<W: Worker>(
    services: &Services,
    kind: &'static str,
    name: &str,
    linger: Duration,
    notices: broadcast::Sender<Outcome<W::Notice>>,
) -> Handle<Helper<W>> {
    services.supervisor.start(kind, name, |life| {
        Helper::new(helper::Kept { life, program: services.program.clone(), linger, held: Default::default(), notices })
    })
}
