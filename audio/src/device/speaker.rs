use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{Device, FromSample, Host, SizedSample};
use rtrb::{Consumer, Producer, RingBuffer};
use tandem_protocol::{Explain, Outcome, Problem};

use super::stream::{OPEN_WITHIN, Stream, Wiring, with_sample_type};
use crate::Sound;
use crate::worker::{Cancelled, JobId, Ticket};

const FAILURE: &str = "No speaker could be opened";
const REMEDY: &str = if cfg!(target_os = "macos") {
    "Choose an output in System Settings > Sound."
} else {
    "Connect one and make it the default output, and check with `pactl info` that PipeWire or PulseAudio is running."
};
const FADE_SECONDS: f32 = 0.04;
/// From the callback's last sample until the device has played it.
const DRAIN: Duration = Duration::from_millis(100);
const MAX_QUEUED: usize = 4096;

pub struct Speaker {
    stream: Stream,
    rate: u32,
    to_player: Producer<Arc<Clip>>,
    /// Holding each clip here too means that the callback never frees one.
    playing: VecDeque<(JobId, Arc<Clip>)>,
    draining: VecDeque<(JobId, Instant)>,
}

struct Clip {
    samples: Vec<f32>,
    cancelled: Cancelled,
}

impl Speaker {
    pub fn open(host: &Host) -> Outcome<Self> {
        let device = host.default_output_device().ok_or_else(|| Problem::new("No speaker was found.", REMEDY))?;
        let supported = device.default_output_config().explain(FAILURE, REMEDY)?;
        let rate = supported.sample_rate();
        let (to_player, clips) = RingBuffer::new(MAX_QUEUED);
        let player = Player::new(clips, rate);
        let build = |wiring| with_sample_type!(supported.sample_format(), build(&device, wiring, player));
        let stream = Stream::start(&supported, (FAILURE, REMEDY), build)?;
        Ok(Self { stream, rate, to_player, playing: VecDeque::new(), draining: VecDeque::new() })
    }

    pub fn play(&mut self, ticket: Ticket<Sound>) -> Outcome<()> {
        let clip = Arc::new(Clip { samples: ticket.job.samples_at(self.rate)?, cancelled: ticket.cancelled });
        self.to_player.push(clip.clone()).explain("Too much is waiting to be said", "Wait, or say less at once.")?;
        self.playing.push_back((ticket.id, clip));
        Ok(())
    }

    pub fn is_playing(&self) -> bool {
        !(self.playing.is_empty() && self.draining.is_empty())
    }

    /// What went to the device since the last call, silence included, or None if the stream has died.
    pub fn played(&mut self) -> Option<Vec<f32>> {
        self.stream.drain()
    }

    pub fn next_finished(&mut self) -> Option<JobId> {
        while let Some((id, _)) = self.playing.pop_front_if(|(_, clip)| Arc::strong_count(clip) == 1) {
            self.draining.push_back((id, Instant::now()));
        }
        self.draining.pop_front_if(|(_, since)| since.elapsed() >= DRAIN).map(|(id, _)| id)
    }
}

/// The callback's side: one clip after another, with no gap.
struct Player {
    clips: Consumer<Arc<Clip>>,
    position: usize,
    gain: f32,
    fade_step: f32,
}

impl Player {
    fn new(clips: Consumer<Arc<Clip>>, rate: u32) -> Self {
        Self { clips, position: 0, gain: 1.0, fade_step: 1.0 / (rate as f32 * FADE_SECONDS) }
    }

    fn next_sample(&mut self) -> f32 {
        while let Ok(clip) = self.clips.peek() {
            if clip.cancelled.is_set() {
                self.gain = if self.position == 0 { 0.0 } else { self.gain - self.fade_step };
            }
            if let Some(sample) = clip.samples.get(self.position).filter(|_| self.gain > 0.0) {
                self.position += 1;
                return (sample * self.gain).clamp(-1.0, 1.0 - f32::EPSILON);
            }
            (self.position, self.gain) = (0, 1.0);
            let _ = self.clips.pop();
        }
        0.0
    }
}

fn build<T>(device: &Device, wiring: Wiring, mut player: Player) -> Result<cpal::Stream, cpal::Error>
where
    T: SizedSample + FromSample<f32>,
{
    let Wiring { config, mut tap, on_error } = wiring;
    let channels = usize::from(config.channels);
    let on_output = move |output: &mut [T], _: &cpal::OutputCallbackInfo| {
        for frame in output.chunks_mut(channels) {
            let sample = player.next_sample();
            frame.fill(T::from_sample(sample));
            let _ = tap.push(sample);
        }
    };
    device.build_output_stream(config, on_output, on_error, Some(OPEN_WITHIN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_follow_without_a_gap_and_a_cancelled_one_fades_or_is_skipped() {
        let clips = [vec![0.1; 2], vec![0.8; 100], vec![0.9; 100], vec![0.2]]
            .map(|samples| Arc::new(Clip { samples, cancelled: Cancelled::default() }));
        let (mut queue, queued) = RingBuffer::new(clips.len());
        clips.iter().for_each(|clip| queue.push(clip.clone()).unwrap());
        let mut player = Player::new(queued, 100);
        let mut tenths = |count| (0..count).map(|_| (player.next_sample() * 10.0).round() as u8).collect::<Vec<_>>();

        assert_eq!(tenths(3), [1, 1, 8]);
        clips[1].cancelled.set();
        clips[2].cancelled.set();
        assert_eq!(tenths(5), [6, 4, 2, 2, 0]);
        assert!(clips.iter().all(|clip| Arc::strong_count(clip) == 1));
    }
}
