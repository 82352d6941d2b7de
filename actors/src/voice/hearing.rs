//! The channel's ears: frames in, and what [`Turns`] decides carried out.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use actix::prelude::*;
use futures::future::{AbortHandle, abortable};
use tandem_audio::RATE;
use tandem_audio::device::Frame;
use tandem_audio::listener::{Cue, Listener};
use tandem_audio::whisper::{Heard, Pass, Source};
use tandem_protocol::{AgentId, CommandId, Event, Outcome, Problem};

use super::speech::{Setup, Speech};
use super::turns::{Action, Spoken, Ticket, Turns};
use super::{MICROPHONE, SOURCE, VoiceChannel, words};
use crate::session::{self, Outgoing};
use crate::supervision::Within;

/// Frames are 16 ms long.
const FRAMES_PER_GLANCE: u32 = 40;
const FRAMES_TO_FIND_WORDS: u32 = 4 * FRAMES_PER_GLANCE;
const FRAMES_PER_LEVEL: u32 = 3;
/// A working microphone has a noise floor, so this many frames of pure zeros mean that it is muted or denied.
const DEAD_FRAMES: u32 = 60;
const LIVE_DEADLINE: Duration = Duration::from_secs(5);
/// On top of the length of the audio.
const FINAL_DEADLINE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Hearing {
    pub turns: Turns,
    pub level: u8,
    pub last_frame: Option<Instant>,
    listener: Option<Listener>,
    passes: HashMap<Ticket, AbortHandle>,
    utterance_frames: u32,
    /// `None` once the microphone has given any sound.
    dead_frames: Option<u32>,
}

impl Hearing {
    pub fn begin(&mut self) {
        (self.listener, self.last_frame, self.dead_frames) = (None, None, Some(0));
    }

    /// A fan or a radio can sound like speech for as long as it lasts, but no words are found in it.
    pub fn is_person_speaking(&self) -> bool {
        self.turns.is_hearing() && (self.utterance_frames < FRAMES_TO_FIND_WORDS || !self.turns.words().is_empty())
    }

    pub fn has_judged_microphone(&self) -> bool {
        self.dead_frames.is_none_or(|frames| frames >= DEAD_FRAMES)
    }
}

impl VoiceChannel {
    pub(super) fn on_frame(&mut self, frame: &Frame, ctx: &mut Context<Self>) {
        let Some(agent) = self.agent() else { return };
        self.hearing.last_frame = Some(Instant::now());
        self.judge_microphone(frame);
        if self.setup.is_none() {
            return;
        }
        let hearing = &mut self.hearing;
        let pause_ms = self.kept.services.view.borrow().settings.pause_ms;
        let listener = hearing.listener.get_or_insert_with(|| Listener::new(pause_ms));
        listener.set_pause(pause_ms);
        if let Some(cue) = listener.push(frame) {
            hearing.turns.cue(cue, &agent, Instant::now());
        }
        hearing.utterance_frames = if hearing.turns.is_hearing() { hearing.utterance_frames + 1 } else { 0 };
        if hearing.utterance_frames % FRAMES_PER_GLANCE == FRAMES_PER_GLANCE - 1 {
            hearing.turns.glance(|| listener.stretch());
        }
        if hearing.utterance_frames.is_multiple_of(FRAMES_PER_LEVEL) {
            hearing.level = level(&frame.samples);
        }
        if frame.playing {
            hearing.turns.overhear(self.speaking.last_line());
        }
        self.act(ctx);
    }

    fn judge_microphone(&mut self, frame: &Frame) {
        match &mut self.hearing.dead_frames {
            None => {}
            Some(_) if !frame.dead => {
                self.hearing.dead_frames = None;
                self.kept.services.clear(MICROPHONE);
            }
            Some(frames) => {
                *frames += 1;
                if *frames == DEAD_FRAMES {
                    self.kept.services.raise(MICROPHONE, silent_microphone(), None);
                }
            }
        }
    }

    /// What was being said when voice went off is still sent.
    pub(super) fn finish_utterance(&mut self, agent: &AgentId, ctx: &mut Context<Self>) {
        let Hearing { turns, listener, .. } = &mut self.hearing;
        if let Some(listener) = listener.take() {
            if !turns.is_paused() {
                turns.cue(Cue::Paused(listener.stretch()), agent, Instant::now());
            }
            turns.cue(Cue::Ended, agent, Instant::now());
            self.act(ctx);
        }
    }

    fn act(&mut self, ctx: &mut Context<Self>) {
        for action in self.hearing.turns.actions() {
            match action {
                Action::Transcribe(ticket, pass, audio) => self.start_pass(ticket, pass, audio, ctx),
                Action::Cancel(ticket) => _ = self.hearing.passes.remove(&ticket).inspect(AbortHandle::abort),
                Action::Hush => self.hush(),
                Action::Acknowledge(agent) => self.acknowledge(self.is_busy(&agent)),
                Action::Deliver(spoken) => self.deliver(spoken, ctx),
                Action::Ignore(reason) => self.record(Event::Ignored { reason: reason.to_owned() }),
            }
        }
    }

    fn start_pass(&mut self, ticket: Ticket, pass: Pass, audio: Vec<f32>, ctx: &mut Context<Self>) {
        let (speech, setup) = (self.kept.speech.clone(), self.setup.clone());
        let (running, abort) = abortable(transcribe(speech, setup, pass, audio));
        self.hearing.passes.insert(ticket, abort);
        ctx.after(running, move |heard, channel, ctx| {
            let Ok(heard) = heard else { return };
            channel.hearing.passes.remove(&ticket);
            let text = match (heard, pass) {
                (Ok(Heard { dropped: Some(reason), .. }), Pass::Final) => {
                    tracing::info!("dropped a transcript: {reason}");
                    String::new()
                }
                (Ok(heard), _) => heard.text,
                (Err(_), Pass::Live) => String::new(),
                (Err(problem), Pass::Final) => {
                    channel.kept.services.raise(
                        SOURCE,
                        problem.led_by("What you said could not be transcribed."),
                        None,
                    );
                    String::new()
                }
            };
            channel.hearing.turns.heard(ticket, text, Instant::now());
            channel.act(ctx);
            channel.proceed(ctx);
        });
    }

    fn is_busy(&self, agent: &AgentId) -> bool {
        let view = self.kept.services.view.borrow();
        view.agent(agent).is_some_and(|agent| agent.state.is_busy())
    }

    fn deliver(&mut self, Spoken { agent, text, acknowledged, took }: Spoken, ctx: &mut Context<Self>) {
        self.record(Event::Heard { agent: agent.clone(), text: text.clone(), ms: took.as_millis() as u64 });
        let busy = self.is_busy(&agent);
        let stop = busy && words::is_bare_stop(&text);
        if stop {
            self.hush();
            self.speaking.queue(words::STOPPED);
        } else if !acknowledged {
            self.acknowledge(busy);
        }
        let outgoing = Outgoing {
            id: CommandId::random().into(),
            text: text.clone(),
            images: Vec::new(),
            spoken: true,
            urgent: true,
        };
        let found = self.kept.roster.find(agent.as_str());
        let delivery = async move {
            let (_, session) = found.await?;
            if stop {
                return session.ask(session::Mail::Stop).await;
            }
            session.send(outgoing).await.map(drop)
        };
        ctx.after(delivery, move |delivered, channel, _| {
            if let Err(problem) = delivered {
                channel.kept.services.raise(SOURCE, problem.led_by(&format!("\"{text}\" was not delivered.")), None);
            }
        });
    }
}

/// If the transcript's server fails or is held up, the live one does its work: worse words are better than none.
async fn transcribe(speech: Speech, setup: Option<Setup>, pass: Pass, audio: Vec<f32>) -> Outcome<Heard> {
    let setup = setup.map_or_else(|| speech.required_setup(), Ok)?;
    let deadline = match pass {
        Pass::Live => LIVE_DEADLINE,
        Pass::Final => FINAL_DEADLINE + Duration::from_secs_f32(audio.len() as f32 / RATE as f32),
    };
    let job = speech.job(Source::Samples(audio), pass);
    let in_time = async |running| {
        let late =
            |_| Err(Problem::new("Whisper took too long.", "Say it again, or choose a smaller `transcript-model`."));
        tokio::time::timeout(deadline, running).await.unwrap_or_else(late)
    };
    if pass == Pass::Final {
        match in_time(speech.transcript.run(setup.transcript, job.clone())).await {
            Ok(heard) => return Ok(heard),
            Err(problem) => tracing::warn!("the live model stands in: {problem}"),
        }
    }
    in_time(speech.live.run(setup.live, job)).await
}

/// 0 at -60 dB and below, 100 at -10 dB and above.
fn level(samples: &[f32]) -> u8 {
    ((10.0 * tandem_audio::power(samples).log10() + 60.0) * 2.0).clamp(0.0, 100.0) as u8
}

pub fn silent_microphone() -> Problem {
    let remedy = if cfg!(target_os = "macos") {
        "Unmute it, and allow Tandem under System Settings, Privacy & Security, Microphone."
    } else {
        "Unmute it, or choose another default input in the system's sound settings."
    };
    Problem::new("The microphone gives only silence: it may be muted, or access to it denied.", remedy)
}
