//! Whisper's encoder and decoder.
//!
//! The greedy decoding loop is here rather than whisper.cpp's, which gives no usable no-speech score, cannot
//! decode twice from one encoding, and keeps one thread count from start to end.

use std::ffi::c_void;
use std::path::Path;

use tandem_protocol::Outcome;
use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperError, WhisperState,
    WhisperSysContext, WhisperSysState, WhisperTokenId,
};

use super::threads::{for_decoder, for_encoder};
use crate::models::integrity;
use crate::samples_in;
use crate::sound::peak;
use crate::worker::Cancelled;

/// Thirty seconds, in encoder positions.
pub const FULL_WINDOW: usize = 1500;
/// The decoder holds 448 tokens: these two, and the few that steer it.
const MAX_TOKENS: usize = 224;
const MAX_PROMPT_TOKENS: usize = 200;
/// Quieter speech is raised to this peak.
const LEAST_PEAK: f32 = 0.25;
/// Whisper doubts that a word with no silence before it is speech, so such audio is given this much.
const LEAD: usize = samples_in(200);
/// Of the peak.
const ABRUPT: f32 = 0.3;
/// whisper.cpp ignores anything much shorter.
const SHORTEST: usize = samples_in(500);
const WARM_UP_WINDOW: usize = 32;

pub type Result<T> = std::result::Result<T, WhisperError>;

pub struct Engine {
    model: WhisperContext,
    state: WhisperState,
}

pub struct Request<'a> {
    /// None to detect it.
    pub language: Option<i32>,
    /// Given to Whisper as if they had just been said.
    pub names: &'a str,
    pub threads: usize,
    pub cancelled: &'a Cancelled,
}

/// Speech that has been through the encoder, which is most of the work. It can be decoded more than once.
pub struct Encoded<'a> {
    engine: &'a mut Engine,
    request: &'a Request<'a>,
    language: i32,
    no_speech: f32,
}

#[derive(Debug)]
pub struct Transcript {
    pub text: String,
    /// The geometric mean of the tokens' probabilities.
    pub confidence: f32,
    /// Whisper's probability that nobody spoke. No prompt sways it.
    pub no_speech: f32,
    /// It was stopped at the token cap.
    pub capped: bool,
}

impl Engine {
    /// Loads the model and warms it.
    pub fn load(path: &Path) -> Outcome<Self> {
        integrity::check_whisper(path)?;
        // With no logger behind them, the hooks only silence whisper.cpp.
        whisper_rs::install_logging_hooks();
        // Flash attention is no quicker on a CPU, and reads past a shortened window into the previous utterance.
        let parameters = WhisperContextParameters { flash_attn: false, ..Default::default() };
        let loaded = WhisperContext::new_with_params(path, parameters).and_then(|model| {
            let mut engine = Self { state: model.create_state()?, model };
            let request = Request { language: None, names: "", threads: 1, cancelled: &Cancelled::default() };
            engine.encode(&[], WARM_UP_WINDOW, &request)?;
            Ok(engine)
        });
        loaded.map_err(|_| integrity::unusable(path, "whisper.cpp could not load it"))
    }

    pub fn encode<'a>(&'a mut self, samples: &[f32], window: usize, request: &'a Request) -> Result<Encoded<'a>> {
        extern "C" fn stop(_: *mut WhisperSysContext, _: *mut WhisperSysState, _: *mut c_void) -> bool {
            false
        }
        // Only `full` can set the window. It makes the spectrogram too, and is stopped there.
        let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        parameters.set_audio_ctx(window as i32);
        parameters.set_n_threads(request.threads as i32);
        // SAFETY: the callback touches none of its arguments.
        unsafe { parameters.set_start_encoder_callback(Some(stop)) };
        self.state.full(parameters, &prepared(samples))?;
        self.state.encode(0, for_encoder(request.threads))?;

        self.state.decode(&[self.model.token_sot()], 0, for_decoder(request.threads))?;
        let logits = self.state.get_logits()?;
        let no_speech = log_probability(logits, self.model.token_nosp() as usize).exp();
        let languages = self.model.token_lang(0) as usize..self.model.token_translate() as usize;
        let language = request.language.unwrap_or_else(|| likeliest(&logits[languages]) as i32);
        Ok(Encoded { engine: self, request, language, no_speech })
    }
}

impl Encoded<'_> {
    pub fn is_english(&self) -> bool {
        self.language == 0 || !self.engine.model.is_multilingual()
    }

    /// `earlier` is text to take as said just before.
    pub fn decode(&mut self, earlier: &str, cap: usize) -> Result<Transcript> {
        let (start, cap) = (self.prompt(earlier)?, cap.min(MAX_TOKENS));
        let (Engine { model, state }, Request { threads, cancelled, .. }) = (&mut *self.engine, self.request);
        state.decode(&start, 0, for_decoder(*threads))?;

        // Logits can be read only for the first token of a batch, so the prompt's last token goes in alone.
        let (mut token, end) = (model.token_not(), model.token_eot());
        let (mut text, mut log_probabilities) = (Vec::new(), Vec::new());
        while token != end && log_probabilities.len() < cap && !cancelled.is_set() {
            state.decode(&[token], start.len() + log_probabilities.len(), for_decoder(*threads))?;
            // Text comes first in the vocabulary, then the end, then the tokens that steer.
            let logits = &state.get_logits()?[..=end as usize];
            let best = likeliest(logits);
            log_probabilities.push(log_probability(logits, best));
            token = best as WhisperTokenId;
            if token != end {
                text.extend_from_slice(model.token_to_bytes(token)?);
            }
        }
        Ok(Transcript {
            text: String::from_utf8_lossy(&text).replace(char::REPLACEMENT_CHARACTER, ""),
            confidence: (log_probabilities.iter().sum::<f32>() / log_probabilities.len().max(1) as f32).exp(),
            no_speech: self.no_speech,
            capped: log_probabilities.len() == cap && token != end,
        })
    }

    fn prompt(&self, earlier: &str) -> Result<Vec<WhisperTokenId>> {
        let model = &self.engine.model;
        let mut prompt = Vec::new();
        if !earlier.is_empty() {
            let text = format!(" {earlier}.").replace(char::is_control, " ");
            prompt.push(model.token_prev());
            // whisper-rs overruns a smaller buffer.
            prompt.extend(model.tokenize(&text, text.len())?.into_iter().take(MAX_PROMPT_TOKENS));
        }
        prompt.push(model.token_sot());
        if model.is_multilingual() {
            prompt.extend([model.token_lang(self.language), model.token_transcribe()]);
        }
        Ok(prompt)
    }
}

fn prepared(samples: &[f32]) -> Vec<f32> {
    let loudest = peak(samples);
    let starts_abruptly = peak(&samples[..samples.len().min(LEAD / 2)]) > loudest * ABRUPT;
    let mut prepared = vec![0.0; if starts_abruptly { LEAD } else { 0 }];
    let gain = (LEAST_PEAK / loudest.max(f32::EPSILON)).max(1.0);
    prepared.extend(samples.iter().map(|sample| sample * gain));
    prepared.resize(prepared.len().max(SHORTEST), 0.0);
    prepared
}

fn likeliest(logits: &[f32]) -> usize {
    logits.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(index, _)| index)
}

fn log_probability(logits: &[f32], index: usize) -> f32 {
    let top = logits[likeliest(logits)];
    logits[index] - top - logits.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln()
}
