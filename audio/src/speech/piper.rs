//! A Piper voice, run by rten.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use rten::{Model, Value};
use serde::Deserialize;
use tandem_protocol::{Explain, Outcome, remedy};

use super::phonemes::phonemes;
use super::sentences;
use crate::Sound;
use crate::models::integrity::{self, unusable};
use crate::sound::peak;

const PAD: i32 = 0;
const START: i32 = 1;
const END: i32 = 2;
/// The voices differ a good deal in loudness, and are brought to this.
const PEAK: f32 = 0.8;
/// A voice ends its sentence abruptly, and the next is played right behind it.
const BREATH_MS: usize = 120;
/// The model's memory grows with its input, and a long number or hash is many phonemes.
const MAX_PHONEMES: usize = 500;

pub struct Piper {
    model: Model,
    voice: Voice,
}

#[derive(Deserialize)]
struct Voice {
    audio: Audio,
    espeak: Espeak,
    inference: Inference,
    phoneme_id_map: HashMap<char, Vec<i32>>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

#[derive(Deserialize)]
struct Inference {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

impl Piper {
    pub fn load(path: &Path) -> Outcome<Self> {
        let description = path.with_added_extension("json");
        integrity::check(path)?;
        integrity::check(&description)?;
        let json = std::fs::read(&description).map_err(|error| unusable(&description, error))?;
        let voice = serde_json::from_slice(&json).map_err(|error| unusable(&description, error))?;
        Ok(Self { model: Model::load_file(path).map_err(|error| unusable(path, error))?, voice })
    }

    /// Empty if the text has nothing to pronounce.
    pub fn render(&self, text: &str) -> Outcome<Sound> {
        let rate = self.voice.audio.sample_rate;
        let mut samples = Vec::new();
        for sentence in sentences(text) {
            let phonemes = phonemes(&sentence, &self.voice.espeak.voice)?;
            let known = phonemes.chars().filter_map(|phoneme| self.voice.phoneme_id_map.get(&phoneme));
            for ids in known.flatten().copied().collect::<Vec<_>>().chunks(MAX_PHONEMES) {
                let spoken = self.run(ids).explain("The voice could not say that", remedy::RETRY)?;
                let gain = PEAK / peak(&spoken).max(0.1);
                samples.extend(spoken.iter().map(|sample| sample * gain));
                samples.resize(samples.len() + rate as usize * BREATH_MS / 1000, 0.0);
            }
        }
        Ok(Sound { samples, rate })
    }

    fn run(&self, phonemes: &[i32]) -> Result<Vec<f32>, Box<dyn Error>> {
        let ids: Vec<i32> = [START].iter().chain(phonemes).flat_map(|&id| [id, PAD]).chain([END]).collect();
        let Inference { noise_scale, length_scale, noise_w } = self.voice.inference;
        let inputs = vec![
            (self.model.node_id("input_lengths")?, Value::from_shape([1], vec![ids.len() as i32])?.into()),
            (self.model.node_id("input")?, Value::from_shape([1, ids.len()], ids)?.into()),
            (self.model.node_id("scales")?, Value::from_shape([3], vec![noise_scale, length_scale, noise_w])?.into()),
        ];
        let [output] = self.model.run_n(inputs, [self.model.node_id("output")?], None)?;
        Ok(output.into_shape_vec::<f32, 4>()?.1)
    }
}
