//! Hearing and speaking: devices, speech detection, Whisper, speech synthesis and their model files.
//! Native code runs only in [`worker`] processes. This crate knows no actor and keeps no settings.

mod activity;
pub mod device;
pub mod listener;
pub mod models;
pub mod recording;
mod resample;
mod sound;
pub mod speech;
pub mod whisper;
pub mod worker;

pub use sound::{Sound, power};

/// Samples a second, for everything on the listening side.
pub const RATE: u32 = 16_000;

/// Speech is detected in frames of this many samples.
const FRAME: usize = 256;

const fn samples_in(ms: u32) -> usize {
    ms as usize * (RATE as usize / 1000)
}

const fn frames_in(ms: u32) -> usize {
    samples_in(ms).div_ceil(FRAME)
}
