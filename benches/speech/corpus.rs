//! The clips to measure on.

use std::path::{Path, PathBuf};

use tandem_audio::models::Library;
use tandem_audio::recording::Recording;
use tandem_audio::speech::{Config, Piper};
use tandem_audio::{RATE, Sound};

use crate::Result;
use crate::score::Set;

pub const VOICES: [&str; 2] = ["ljspeech", "john"];
const SENTENCES: &str = include_str!("../../fixtures/speech/sentences.txt");
const WORDS: &str = include_str!("../../fixtures/speech/words.txt");
/// As a microphone's pre-roll gives.
const LEAD_SECONDS: f32 = 0.2;

/// The speed changes the pitch with it, so it stands in for another speaker too.
const TAKES: [Take; 4] = [
    Take { voice: 0, speed: 1.0, noise_db: None },
    Take { voice: 1, speed: 1.1, noise_db: Some(-15.0) },
    Take { voice: 1, speed: 1.0, noise_db: None },
    Take { voice: 0, speed: 0.93, noise_db: Some(-10.0) },
];

struct Take {
    voice: usize,
    speed: f32,
    /// Against the speech.
    noise_db: Option<f32>,
}

pub struct Clip {
    pub set: Set,
    pub file: PathBuf,
    pub text: String,
    pub seconds: f32,
}

impl Clip {
    fn new(set: Set, file: PathBuf, text: &str) -> Result<Self> {
        Ok(Self { set, seconds: read(&file)?.len() as f32 / RATE as f32, file, text: text.to_owned() })
    }
}

pub fn read(file: &Path) -> Result<Vec<f32>> {
    Ok(Recording::open(file)?.collect::<tandem_protocol::Outcome<Vec<_>>>()?.concat())
}

/// Each sentence once, with the takes in turn.
pub fn sentences(library: &Library, folder: &Path, limit: usize) -> Result<Vec<Clip>> {
    synthesize(Set::Sentences, SENTENCES.lines().zip(TAKES.iter().cycle()).take(limit), library, folder)
}

/// Each word in every take.
pub fn words(library: &Library, folder: &Path, limit: usize) -> Result<Vec<Clip>> {
    let lines = TAKES.iter().flat_map(|take| WORDS.lines().map(move |word| (word, take)));
    synthesize(Set::Words, lines.take(limit), library, folder)
}

pub fn recordings(folder: &Path, limit: usize) -> Result<Vec<Clip>> {
    let table = std::fs::read_to_string(folder.join("transcripts.tsv"))?;
    let rows = table.lines().filter(|line| !line.starts_with('#') && !line.starts_with("file\t"));
    let rows = rows.filter_map(|row| row.split('\t').next().zip(row.split('\t').nth(1)));
    rows.take(limit).map(|(file, text)| Clip::new(Set::Recordings, folder.join(file), text)).collect()
}

fn synthesize<'a>(
    set: Set,
    lines: impl Iterator<Item = (&'a str, &'a Take)>,
    library: &Library,
    folder: &Path,
) -> Result<Vec<Clip>> {
    let load = |name| match library.voice(name) {
        Some(Config::Piper(path)) => Ok(Piper::load(&path)?),
        _ => Err(format!("the voice {name} has gone").into()),
    };
    let voices = VOICES.into_iter().map(load).collect::<Result<Vec<_>>>()?;
    let clip = |(number, (text, take)): (usize, (&str, &Take))| {
        let mut spoken = voices[take.voice].render(text)?;
        spoken.rate = (spoken.rate as f32 * take.speed / 50.0) as u32 * 50;
        let mut samples = [vec![0.0; (LEAD_SECONDS * RATE as f32) as usize], spoken.samples_at(RATE)?].concat();
        if let Some(decibels) = take.noise_db {
            add_noise(&mut samples, decibels, number as u32);
        }
        let file = folder.join(format!("{set:?}-{number:02}.wav").to_lowercase());
        Sound { samples, rate: RATE }.write_wav(&file)?;
        Clip::new(set, file, text)
    };
    lines.enumerate().map(clip).collect()
}

/// Low-passed, like a fan's.
fn add_noise(samples: &mut [f32], decibels: f32, mut seed: u32) {
    let mut level = 0.0;
    let next = |_| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        level = 0.8 * level + (seed as f32 / u32::MAX as f32 - 0.5);
        level
    };
    let noise: Vec<f32> = (0..samples.len()).map(next).collect();
    let energy = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
    let gain = (energy(samples) / energy(&noise) * 10f32.powf(decibels / 10.0)).sqrt();
    samples.iter_mut().zip(noise).for_each(|(sample, noise)| *sample += noise * gain);
}
