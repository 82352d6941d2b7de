//! Changes the rate of a mono stream, with no shift in time and nothing lost at its end.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};
use tandem_protocol::{Explain, Outcome, Problem};

/// A rate outside these comes from a damaged header, and would size the buffers.
const RATES: RangeInclusive<u32> = 1_000..=768_000;
const CHUNKS_A_SECOND: usize = 50;
const REMEDY: &str = "Use a usual rate, such as 48000 Hz.";

pub struct Resampler {
    /// None when the rates are equal.
    filter: Option<Fft<f32>>,
    waiting: Vec<f32>,
    delay_left: usize,
    taken: usize,
    given: usize,
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Outcome<Self> {
        if !RATES.contains(&from) {
            return Err(Problem::new(format!("Audio at {from} Hz cannot be used."), REMEDY));
        }
        let (from, to) = (from as usize, to as usize);
        let window = WindowFunction::BlackmanHarris2;
        let filter = (from != to)
            .then(|| Fft::new_custom(from, to, from / CHUNKS_A_SECOND, 1, 1, window, FixedSync::Both))
            .transpose()
            .explain(format_args!("Audio at {from} Hz cannot be converted"), REMEDY)?;
        let delay_left = filter.as_ref().map_or(0, Fft::output_delay);
        Ok(Self { filter, waiting: Vec::new(), delay_left, taken: 0, given: 0 })
    }

    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        let Some(filter) = &mut self.filter else { return samples.to_vec() };
        self.taken += samples.len();
        self.waiting.extend(samples);
        let size = filter.input_frames_next();
        let mut output = Vec::new();
        for chunk in self.waiting.chunks_exact(size) {
            let chunk = InterleavedSlice::new(chunk, 1, size).expect("the chunk has this size");
            output.extend(filter.process(&chunk, None).expect("the filter asked for this size").take_data());
        }
        self.waiting.drain(..self.waiting.len() / size * size);
        self.delay_left -= output.drain(..self.delay_left.min(output.len())).len();
        self.given += output.len();
        output
    }

    /// What the filter still holds.
    pub fn finish(mut self) -> Vec<f32> {
        let Some(filter) = &self.filter else { return Vec::new() };
        let owed = ((self.taken as f64 * filter.resample_ratio()).round() as usize).saturating_sub(self.given);
        let mut rest = self.push(&vec![0.0; 2 * filter.input_frames_next()]);
        rest.truncate(owed);
        rest
    }
}

#[cfg(test)]
mod tests {
    use crate::{RATE, Sound};

    fn tone(rate: u32) -> Vec<f32> {
        (0..rate / 2).map(|n| (n as f32 * 200.0 * std::f32::consts::TAU / rate as f32).sin()).collect()
    }

    #[test]
    fn a_tone_keeps_its_length_pitch_and_timing() {
        for rate in [8_000, 11_025, 16_000, 22_050, 44_100, 44_101, 192_000] {
            let samples = Sound { samples: tone(rate), rate }.samples_at(RATE).unwrap();
            assert!(samples.len().abs_diff(8_000) <= 1, "{rate} Hz gave {} samples", samples.len());
            let errors = samples.iter().zip(tone(RATE)).map(|(got, expected)| (got - expected).abs());
            assert!(errors.take(7_900).skip(100).all(|error| error < 0.1), "{rate} Hz");
        }
    }

    #[test]
    fn an_impossible_rate_is_refused() {
        assert!(Sound { samples: vec![0.0], rate: 0 }.samples_at(RATE).is_err());
    }
}
