//! Scores frames for speech.

use std::collections::VecDeque;

use crate::{FRAME, frames_in};

/// A score from here up is speech.
pub const VOICE: f32 = 0.5;
/// The background is the quietest frame this far back: nobody speaks for so long without a dip.
const BACKGROUND_FRAMES: usize = frames_in(1500);
/// Steady noise stays within this of its quietest frame.
const OVER_BACKGROUND: f32 = 3.5;
const INAUDIBLE: f32 = 1e-10;
/// Smoothing the signal's slope twice by this leaves a wide band around 900 Hz.
const SMOOTHING: f32 = 0.3;

pub struct Detector {
    network: Box<earshot::Detector>,
    last_sample: f32,
    smoothed: [f32; 2],
    vowels: Band,
    hiss: Band,
}

impl Detector {
    pub fn new() -> Self {
        let network = earshot::Detector::default_boxed();
        Self { network, last_sample: 0.0, smoothed: [0.0; 2], vowels: Band::default(), hiss: Band::default() }
    }

    /// The network's score, or zero for a frame that does not stand out from the background: the network alone takes
    /// a fan's rumble for a voice, and goes on hearing a click for several frames.
    pub fn score(&mut self, frame: &[f32; FRAME]) -> f32 {
        let score = self.network.predict_f32(&frame.map(|sample| sample.clamp(-1.0, 1.0)));
        let (mut vowels, mut hiss) = (0.0, 0.0);
        for &sample in frame {
            let slope = sample - std::mem::replace(&mut self.last_sample, sample);
            self.smoothed[0] += SMOOTHING * (slope - self.smoothed[0]);
            self.smoothed[1] += SMOOTHING * (self.smoothed[0] - self.smoothed[1]);
            vowels += self.smoothed[1].powi(2);
            hiss += slope.powi(2);
        }
        if self.vowels.stands_out(vowels) | self.hiss.stands_out(hiss) { score } else { 0.0 }
    }
}

/// The latest frames' energy in one range of frequencies.
#[derive(Default)]
struct Band(VecDeque<f32>);

impl Band {
    fn stands_out(&mut self, energy: f32) -> bool {
        self.0.truncate(BACKGROUND_FRAMES - 1);
        self.0.push_front(energy);
        energy > (self.0.iter().copied().fold(energy, f32::min) * OVER_BACKGROUND).max(INAUDIBLE)
    }
}
