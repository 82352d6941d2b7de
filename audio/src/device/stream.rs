//! What the microphone and the speaker share: a cpal stream in any format, whose samples come back at [`RATE`].

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpal::traits::StreamTrait;
use cpal::{BufferSize, ErrorKind, StreamConfig, SupportedBufferSize, SupportedStreamConfig};
use rtrb::{Consumer, Producer, RingBuffer};
use tandem_protocol::{Explain, Outcome};

use crate::RATE;
use crate::resample::Resampler;

/// PulseAudio's default is two seconds. Much less than this loses samples while Whisper has every core.
const BUFFER_MS: u32 = 32;
const RING_SECONDS: usize = 4;
/// A stream that has not called back for this long is dead, whether or not it said so.
const STALLED_AFTER: Duration = Duration::from_secs(4);
/// An error alone is not its end: ALSA's PulseAudio plugin reports a burst of them as it starts.
const STALLED_AFTER_ERROR: Duration = Duration::from_millis(500);
pub const OPEN_WITHIN: Duration = Duration::from_secs(5);

/// Calls a function that is generic over the sample type, with the type of this format.
macro_rules! with_sample_type {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            cpal::SampleFormat::I8 => $function::<i8> $arguments,
            cpal::SampleFormat::U8 => $function::<u8> $arguments,
            cpal::SampleFormat::I16 => $function::<i16> $arguments,
            cpal::SampleFormat::U16 => $function::<u16> $arguments,
            cpal::SampleFormat::I24 => $function::<cpal::I24> $arguments,
            cpal::SampleFormat::U24 => $function::<cpal::U24> $arguments,
            cpal::SampleFormat::I32 => $function::<i32> $arguments,
            cpal::SampleFormat::U32 => $function::<u32> $arguments,
            cpal::SampleFormat::F64 => $function::<f64> $arguments,
            _ => $function::<f32> $arguments,
        }
    };
}
pub(super) use with_sample_type;

/// What a stream is built from.
pub struct Wiring {
    pub config: StreamConfig,
    /// For the callback to put in every sample that it hears or plays, as mono.
    pub tap: Producer<f32>,
    pub on_error: Box<dyn FnMut(cpal::Error) + Send>,
}

pub struct Stream {
    _running: cpal::Stream,
    tap: Consumer<f32>,
    resampler: Resampler,
    erred: Arc<AtomicBool>,
    last_flow: Instant,
}

impl Stream {
    /// Returns once samples are flowing. `failure` and `remedy` make up the problem if they do not.
    pub fn start(
        supported: &SupportedStreamConfig,
        (failure, remedy): (&str, &str),
        build: impl FnOnce(Wiring) -> Result<cpal::Stream, cpal::Error>,
    ) -> Outcome<Self> {
        let rate = supported.sample_rate();
        let resampler = Resampler::new(rate, RATE)?;
        let frames = match *supported.buffer_size() {
            SupportedBufferSize::Range { min, max } => (rate * BUFFER_MS / 1000).min(max).max(min),
            SupportedBufferSize::Unknown => rate * BUFFER_MS / 1000,
        };
        let config = StreamConfig { buffer_size: BufferSize::Fixed(frames), ..supported.config() };
        let (producer, tap) = RingBuffer::new(rate as usize * RING_SECONDS);
        let erred = Arc::new(AtomicBool::new(false));
        let flag = erred.clone();
        let on_error = Box::new(move |error: cpal::Error| {
            let is_harmless =
                matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied);
            if !is_harmless && !flag.swap(true, Ordering::Relaxed) {
                eprintln!("an audio stream reports: {error}");
            }
        });

        let running = build(Wiring { config, tap: producer, on_error }).explain(failure, remedy)?;
        running.play().explain(failure, remedy)?;
        let opened = Instant::now();
        while tap.is_empty() {
            if opened.elapsed() > OPEN_WITHIN {
                return Err("no sound passes through it").explain(failure, remedy);
            }
            std::thread::sleep(super::POLL);
        }
        Ok(Self { _running: running, tap, resampler, erred, last_flow: Instant::now() })
    }

    /// The samples since the last call, or None if the stream has died.
    pub fn drain(&mut self) -> Option<Vec<f32>> {
        let samples: Vec<f32> = self.tap.read_chunk(self.tap.slots()).ok()?.into_iter().collect();
        if !samples.is_empty() {
            self.last_flow = Instant::now();
        }
        let patience = if self.erred.load(Ordering::Relaxed) { STALLED_AFTER_ERROR } else { STALLED_AFTER };
        if self.last_flow.elapsed() > patience {
            eprintln!("an audio stream has stopped");
            return None;
        }
        Some(self.resampler.push(&samples))
    }
}
