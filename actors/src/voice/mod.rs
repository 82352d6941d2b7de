//! The voice channel: one microphone, listening for one agent.

mod hearing;
mod speaking;
mod speech;
mod turns;
mod words;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use actix::prelude::*;
use futures::future::{AbortHandle, abortable};
use tandem_audio::device;
use tandem_protocol::{
    AgentId, Change, Command, Event, ModelState, Outcome, Problem, Snapshot, Voice, VoiceCommand, VoicePhase,
};

use self::hearing::Hearing;
pub use self::hearing::silent_microphone;
use self::speaking::Speaking;
use self::speech::Setup;
pub use self::speech::Speech;
use crate::models;
use crate::roster::Roster;
use crate::services::{Services, broadcasts};
use crate::socket::ClientId;
use crate::supervision::{Answer, Handle, Within, supervised};

const SOURCE: &str = "voice";
/// The source of the problem that says the microphone gives only zeros.
pub const MICROPHONE: &str = "microphone";
/// Longer than a restart of the audio child takes.
const DEAF_DEADLINE: Duration = Duration::from_secs(15);

pub struct VoiceChannel {
    kept: Kept,
    /// The models in use, once they are warm.
    setup: Option<Setup>,
    warming: Option<AbortHandle>,
    /// Those who wait for listening to begin.
    waiting: Vec<Answer<()>>,
    hearing: Hearing,
    speaking: Speaking,
    published: Option<Option<Voice>>,
}

#[derive(Clone)]
pub struct Kept {
    pub services: Services,
    pub speech: Speech,
    pub roster: Handle<Roster>,
    pub wanted: Rc<RefCell<Option<Wanted>>>,
}

#[derive(Clone)]
pub struct Wanted {
    pub agent: AgentId,
    /// The window that voice ends with.
    pub window: Option<ClientId>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    On(Wanted, Answer<()>),
    Off(Answer<()>),
    Hush,
    ClientLeft(ClientId),
}

impl VoiceChannel {
    pub fn new(kept: Kept) -> Self {
        let (hearing, speaking) = (Hearing::default(), Speaking::default());
        Self { kept, setup: None, warming: None, waiting: Vec::new(), hearing, speaking, published: None }
    }

    fn agent(&self) -> Option<AgentId> {
        self.kept.wanted.borrow().as_ref().map(|wanted| wanted.agent.clone())
    }

    fn record(&self, event: Event) {
        self.kept.services.store.record(event);
    }

    /// Starts the children, or moves them to the models that should be in use by now.
    fn warm_up(&mut self, ctx: &mut Context<Self>) {
        let (warming, abort) = abortable(warm(self.kept.speech.clone()));
        self.warming.replace(abort).inspect(AbortHandle::abort);
        ctx.after(warming, |warmed, channel, ctx| {
            let Ok(warmed) = warmed else { return };
            channel.warming = None;
            match warmed {
                Ok(setup) => {
                    channel.render_fixed_lines(&setup, ctx);
                    channel.setup = Some(setup);
                    channel.follow_settings(ctx);
                }
                Err(problem) => channel.turn_off(Some(problem), ctx),
            }
            channel.proceed(ctx);
        });
    }

    fn follow_settings(&mut self, ctx: &mut Context<Self>) {
        let Some(agent) = self.agent() else { return };
        if self.kept.services.view.borrow().agent(&agent).is_none() {
            return self.turn_off(None, ctx);
        }
        if self.warming.is_none() && self.kept.speech.setup().is_some_and(|setup| Some(setup) != self.setup) {
            self.warm_up(ctx);
        }
    }

    fn turn_off(&mut self, problem: Option<Problem>, ctx: &mut Context<Self>) {
        let Some(agent) = self.agent() else { return };
        self.finish_utterance(&agent, ctx);
        self.hush();
        let by_command = self.kept.wanted.take().is_some_and(|wanted| wanted.window.is_none());
        self.warming.take().inspect(AbortHandle::abort);
        if self.setup.take().is_none() {
            self.kept.speech.models.tell(models::Mail::DropUnwanted);
        }
        self.kept.speech.release();
        self.kept.services.clear(MICROPHONE);
        self.record(Event::VoiceOff);
        // In a window this is the Cancel button. A script must not go on as if voice were listening.
        let cancelled =
            by_command.then(|| Problem::new("Voice was turned off before it had started.", "Turn it on again."));
        let outcome = problem.clone().or(cancelled).map_or(Ok(()), Err);
        self.waiting.drain(..).for_each(|answer| answer.give(outcome.clone()));
        if let Some(problem) = problem {
            self.kept.services.raise(
                SOURCE,
                problem,
                Some(Command::Voice(VoiceCommand::On { agent: agent.to_string() })),
            );
        }
    }

    fn check_ears(&mut self, ctx: &mut Context<Self>) {
        if self.setup.is_some() && self.hearing.last_frame.is_some_and(|at| at.elapsed() > DEAF_DEADLINE) {
            let problem = Problem::new(
                "The microphone stopped giving sound.",
                "Check that it is plugged in, and start voice again.",
            );
            self.turn_off(Some(problem), ctx);
            self.proceed(ctx);
        }
    }

    /// Follows every event: speaks what may be spoken, and publishes the phase.
    fn proceed(&mut self, ctx: &mut Context<Self>) {
        self.speak_next(ctx);
        let turns = &self.hearing.turns;
        let phase = if self.setup.is_none() {
            VoicePhase::Starting
        } else if self.speaking.is_audible() {
            VoicePhase::Speaking
        } else if turns.is_hearing() {
            VoicePhase::Hearing
        } else if turns.is_empty() {
            VoicePhase::Listening
        } else {
            VoicePhase::Transcribing
        };
        let level = if phase == VoicePhase::Hearing { self.hearing.level } else { 0 };
        let voice = self.agent().map(|agent| Voice { agent, phase, words: turns.words(), level });
        if self.published.as_ref() != Some(&voice) {
            self.published = Some(voice.clone());
            self.kept.services.publish(Change::Voice(voice));
        }
        if self.warming.is_none() && self.speaking.is_rendered() && self.hearing.has_judged_microphone() {
            self.waiting.drain(..).for_each(|answer| answer.give(Ok(())));
        }
    }
}

async fn warm(speech: Speech) -> Outcome<Setup> {
    let microphone = device::Config { microphone: true };
    // First, so that nobody downloads a gigabyte only to learn that there is no microphone.
    speech.device.hold(microphone.clone()).await?;
    let [quickest, ..] = models::in_use(&speech.services.settings());
    speech.fetch_missing();
    if speech.setup().is_none() {
        speech.device.release();
        speech.models.fetch(quickest).await?;
        speech.device.hold(microphone).await?;
    }
    let setup = speech.required_setup()?;
    // One after the other: Whisper's threads spin when they have to share cores.
    speech.live.hold(setup.live.clone()).await?;
    speech.transcript.hold(setup.transcript.clone()).await?;
    if let Some(voice) = &setup.voice {
        speech.synthesizer.hold(voice.clone()).await?;
    }
    Ok(setup)
}

/// The parts of the snapshot that decide which models voice uses, and whether its agent is still there.
fn voice_inputs(snapshot: &Snapshot) -> ([String; 3], usize, usize) {
    let ready = snapshot.models.iter().filter(|model| model.state == ModelState::Ready).count();
    (models::in_use(&snapshot.settings), ready, snapshot.agents.len())
}

supervised!(VoiceChannel);

impl Actor for VoiceChannel {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let Kept { services, speech, .. } = &self.kept;
        ctx.on_each(broadcasts(speech.frames.subscribe()), |frame, channel, ctx| {
            match frame {
                Ok(frame) => channel.on_frame(&frame, ctx),
                Err(problem) => channel.turn_off(Some(problem), ctx),
            }
            channel.proceed(ctx);
        });
        ctx.on_each(broadcasts(services.news.subscribe()), |news, channel, ctx| {
            channel.on_news(news);
            channel.proceed(ctx);
        });
        ctx.on_each(services.changes(|snapshot| models::in_use(&snapshot.settings)), |(), channel, _| {
            if channel.agent().is_some() {
                channel.kept.speech.fetch_missing();
            }
        });
        ctx.on_each(services.changes(voice_inputs), |(), channel, ctx| {
            channel.follow_settings(ctx);
            channel.proceed(ctx);
        });
        ctx.run_interval(DEAF_DEADLINE, Self::check_ears);
        if self.agent().is_some() {
            self.warm_up(ctx);
        }
        self.proceed(ctx);
    }
}

impl Handler<Mail> for VoiceChannel {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::On(wanted, answer) => {
                self.kept.services.clear(SOURCE);
                self.record(Event::VoiceOn { agent: wanted.agent.clone() });
                self.waiting.push(answer);
                if self.kept.wanted.replace(Some(wanted)).is_none() {
                    self.hearing.begin();
                }
                self.warm_up(ctx);
            }
            Mail::Off(answer) => {
                self.turn_off(None, ctx);
                answer.give(Ok(()));
            }
            Mail::Hush => self.hush(),
            Mail::ClientLeft(client) => {
                if self.kept.wanted.borrow().as_ref().is_some_and(|wanted| wanted.window == Some(client)) {
                    self.turn_off(None, ctx);
                }
            }
        }
        self.proceed(ctx);
    }
}
