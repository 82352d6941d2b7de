//! Whisper as whisper.cpp's server runs it when given no options, less the HTTP.

use std::path::Path;
use std::time::Instant;

use whisper_rs::{FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperState};

use crate::{Hearing, Result, corpus};

/// The server's number of candidates when it falls back to sampling.
const BEST_OF: i32 = 2;

pub struct Baseline(WhisperState);

impl Baseline {
    pub fn load(model: &Path, no_flash_attention: bool) -> Result<Self> {
        whisper_rs::install_logging_hooks();
        // SAFETY: it only returns a struct of constants.
        let stock = unsafe { whisper_rs::whisper_rs_sys::whisper_context_default_params() };
        // whisper-rs has a default of its own for this.
        let flash_attn = stock.flash_attn && !no_flash_attention;
        let parameters = WhisperContextParameters { flash_attn, ..Default::default() };
        Ok(Self(WhisperContext::new_with_params(model, parameters)?.create_state()?))
    }

    pub fn hear(&mut self, file: &Path) -> Result<Hearing> {
        let began = Instant::now();
        let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: BEST_OF });
        parameters.set_n_threads(tandem_audio::whisper::threads() as i32);
        parameters.set_print_progress(false);
        self.0.full(parameters, &corpus::read(file)?)?;
        let text = self.0.as_iter().map(|segment| segment.to_string()).collect();
        Ok(Hearing { text, ms: began.elapsed().as_millis() as u64 })
    }
}
