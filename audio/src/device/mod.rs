//! The audio device: a worker that plays sounds, and hears the microphone with those sounds taken out.

mod echo;
mod microphone;
#[cfg(target_os = "macos")]
pub(crate) mod permission;
mod room;
mod speaker;
mod stream;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tandem_protocol::{Outcome, Problem};

use self::echo::Canceller;
use self::speaker::Speaker;
use crate::Sound;
use crate::worker::{Desk, Report, Worker};

/// The callbacks may not wake a thread, so their buffers are polled.
const POLL: Duration = Duration::from_millis(8);
const IDLE_POLL: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub struct AudioDevice;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// False for the speaker alone: the microphone is then never opened.
    pub microphone: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// 16 ms of mono at [`crate::RATE`], after echo cancellation.
    pub samples: Vec<f32>,
    /// How much like speech it is, from 0 to 1.
    pub voice: f32,
    /// Our own sound was playing, or may still be ringing in the room.
    pub playing: bool,
    /// The raw input was exactly zero, as from a muted or forbidden microphone.
    pub dead: bool,
}

impl Worker for AudioDevice {
    const NAME: &'static str = "audio";
    type Config = Config;
    type Job = Sound;
    type Output = ();
    type Notice = Frame;

    fn serve(config: Config, desk: &Desk<Self>) -> Outcome<()> {
        let host = cpal::default_host();
        let mut microphone = config.microphone.then(|| microphone::open(&host)).transpose()?;
        let mut speaker = Speaker::open(&host);
        if let (None, Err(problem)) = (&microphone, &speaker) {
            return Err(problem.clone());
        }
        desk.report(Report::Ready);

        let mut canceller = Canceller::new();
        loop {
            let is_busy = microphone.is_some() || speaker.as_ref().is_ok_and(Speaker::is_playing);
            if let Some(ticket) = desk.next_within(if is_busy { POLL } else { IDLE_POLL }) {
                let id = ticket.id;
                // One may have been plugged in since.
                speaker = speaker.or_else(|_| Speaker::open(&host));
                let queued = speaker.as_mut().map_err(|problem| Problem::clone(problem)).and_then(|it| it.play(ticket));
                if let Err(problem) = queued {
                    desk.report(Report::Done(id, Err(problem)));
                }
            }
            if let Ok(speaker) = &mut speaker {
                let Some(played) = speaker.played() else { return Ok(()) };
                while let Some(id) = speaker.next_finished() {
                    desk.report(Report::Done(id, Ok(())));
                }
                if microphone.is_some() {
                    canceller.played(&played);
                }
            }
            if let Some(microphone) = &mut microphone {
                let Some(heard) = microphone.drain() else { return Ok(()) };
                canceller.heard(&heard).into_iter().for_each(|frame| desk.report(Report::Notice(frame)));
            }
        }
    }
}
