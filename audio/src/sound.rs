use std::path::Path;

use serde::{Deserialize, Serialize};
use tandem_protocol::{Explain, Outcome, remedy};

use crate::resample::Resampler;

/// Mono audio, with samples between -1 and 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    pub samples: Vec<f32>,
    pub rate: u32,
}

impl Sound {
    pub fn write_wav(&self, path: &Path) -> Outcome<()> {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels: 1, sample_rate: self.rate, bits_per_sample: 16, sample_format };
        let written = hound::WavWriter::create(path, spec).and_then(|mut wav| {
            self.samples.iter().try_for_each(|sample| wav.write_sample((sample * f32::from(i16::MAX)) as i16))?;
            wav.finalize()
        });
        written.explain(format_args!("Could not write {}", path.display()), remedy::DISK)
    }

    pub fn samples_at(&self, rate: u32) -> Outcome<Vec<f32>> {
        let mut resampler = Resampler::new(self.rate, rate)?;
        let mut samples = resampler.push(&self.samples);
        samples.extend(resampler.finish());
        Ok(samples)
    }
}

/// Mean square.
pub fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32
}

pub(crate) fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}
