//! Turns raw input into [`Frame`]s, with our own voice taken out.

use sonora::config::EchoCanceller;
use sonora::{AudioProcessing, StreamConfig};

use super::Frame;
use super::room::{Playback, Room};
use crate::activity::Detector;
use crate::sound::peak;
use crate::{FRAME, RATE, samples_in};

/// The canceller works in blocks of this size.
const BLOCK: usize = samples_in(10);
const AUDIBLE: f32 = 1e-3;

pub struct Canceller {
    processing: AudioProcessing,
    raw_detector: Detector,
    clean_detector: Detector,
    played: Vec<f32>,
    /// The input that is not yet in a frame. `clean` holds as much of it as has been processed.
    raw: Vec<f32>,
    clean: Vec<f32>,
    room: Room,
}

impl Canceller {
    pub fn new() -> Self {
        let config = sonora::Config { echo_canceller: Some(EchoCanceller::default()), ..Default::default() };
        let mono = StreamConfig::new(RATE, 1);
        let processing = AudioProcessing::builder().config(config).capture_config(mono).render_config(mono).build();
        Self {
            processing,
            raw_detector: Detector::new(),
            clean_detector: Detector::new(),
            played: Vec::new(),
            raw: Vec::new(),
            clean: Vec::new(),
            room: Room::default(),
        }
    }

    pub fn played(&mut self, samples: &[f32]) {
        if peak(samples) > AUDIBLE {
            self.room.sounded();
        }
        self.played.extend(samples);
        for block in self.played.chunks_exact(BLOCK) {
            self.processing.process_render_f32(&[block], &mut [&mut [0.0; BLOCK]]).expect("the block fits the config");
        }
        self.played.drain(..self.played.len() / BLOCK * BLOCK);
    }

    pub fn heard(&mut self, samples: &[f32]) -> Vec<Frame> {
        self.raw.extend(samples);
        for block in self.raw[self.clean.len()..].chunks_exact(BLOCK) {
            let mut clean = [0.0; BLOCK];
            self.processing.process_capture_f32(&[block], &mut [&mut clean]).expect("the block fits the config");
            self.clean.extend(clean);
        }
        let mut frames = Vec::new();
        for (clean, raw) in self.clean.as_chunks().0.iter().zip(self.raw.as_chunks().0) {
            let (clean_voice, raw_voice) = (self.clean_detector.score(clean), self.raw_detector.score(raw));
            let playback = self.room.step(raw_voice > 0.0);
            let (samples, voice) = if playback == Playback::Isolated { (raw, raw_voice) } else { (clean, clean_voice) };
            let (playing, dead) = (playback != Playback::Silent, peak(raw) == 0.0);
            frames.push(Frame { samples: samples.to_vec(), voice, playing, dead });
        }
        self.raw.drain(..frames.len() * FRAME);
        self.clean.drain(..frames.len() * FRAME);
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frames_in;
    use crate::sound::power;

    /// Bursts of noise, as syllables are.
    fn babble(ms: u32) -> Vec<f32> {
        let noise = std::iter::successors(Some(1u32), |n| Some(n.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
        let burst =
            |(at, n): (usize, u32)| (n as f32 / u32::MAX as f32 - 0.5) * (at as f32 / 900.0).sin().max(0.0) * 0.5;
        noise.take(samples_in(ms)).enumerate().map(burst).collect()
    }

    fn frames(played: &[f32], heard: &[f32]) -> Vec<Frame> {
        let mut canceller = Canceller::new();
        let step = |(played, heard)| {
            canceller.played(played);
            canceller.heard(heard)
        };
        played.chunks(500).zip(heard.chunks(500)).flat_map(step).collect()
    }

    fn mean_power(frames: &[Frame]) -> f32 {
        frames.iter().map(|frame| power(&frame.samples)).sum::<f32>() / frames.len() as f32
    }

    #[test]
    fn our_own_sound_is_taken_out() {
        let played = babble(4_000);
        let echo: Vec<f32> = [0.0; samples_in(60)].iter().chain(&played).map(|sample| sample * 0.5).collect();
        let frames = frames(&played, &echo);
        let settled = &frames[frames_in(2_000)..];
        assert!(mean_power(settled) < power(&echo) / 100.0);
        assert!(settled.iter().all(|frame| frame.playing));
    }

    #[test]
    fn input_passes_when_nothing_plays() {
        let heard = babble(2_000);
        let frames = frames(&vec![0.0; heard.len()], &heard);
        assert!((0.8..1.1).contains(&(mean_power(&frames) / power(&heard))));
        assert!(!frames.iter().any(|frame| frame.playing));
    }

    #[test]
    fn only_exact_zeros_are_dead() {
        assert!(frames(&[0.0; 1000], &[0.0; 1000]).iter().all(|frame| frame.dead));
        assert!(!frames(&[0.0; 1000], &[1e-5; 1000]).iter().any(|frame| frame.dead));
    }
}
