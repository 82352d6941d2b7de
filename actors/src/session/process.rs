//! The provider's process: started on demand or ahead of it, kept in step with the profile, and put away when idle.

use std::path::{Path, PathBuf};
use std::time::Duration;

use actix::prelude::*;
use tandem_protocol::{AgentState, Event, Outcome, Problem, Profile, Provider, Trust};
use tandem_providers::records::{self, Conversation};
use tandem_providers::{Launch, Request};
use tokio::sync::mpsc;

use super::Session;
use super::requests::Asker;
use super::warm_few::Seat;
use crate::services::off_thread;
use crate::supervision::{Answer, Within};

/// Dropping it ends the process.
pub struct Process {
    requests: mpsc::UnboundedSender<Request>,
    launch: Launch,
    configured: Profile,
    /// A conversation that is not the agent's yet.
    pub opened: Option<String>,
    /// Those who wait for it to be ready, until it is.
    pub warming: Option<Vec<Answer<()>>>,
    pub commands: usize,
    pub subagents: usize,
}

pub struct Rest {
    timer: SpawnHandle,
    seconds: u32,
    seat: Option<Seat>,
}

/// Whether a provider is to load the folder's own programs; or, if the person has to be asked, what they are.
pub fn may_load(trust: Trust, provider: Provider, folder: &Path) -> Result<bool, Vec<String>> {
    match trust {
        Trust::Trusted => Ok(true),
        Trust::Refused => Ok(false),
        Trust::Undecided => {
            let programs = tandem_providers::folder_programs(provider, folder);
            if programs.is_empty() { Ok(true) } else { Err(programs) }
        }
    }
}

impl Session {
    pub(super) fn leave_to_load(&self) -> Result<bool, Vec<String>> {
        may_load(self.kept.trust, self.provider(), &self.kept.profile.folder)
    }

    pub(super) fn request(&self, request: Request) {
        // A process that has gone is dealt with when its exit arrives.
        if let Some(process) = &self.process {
            let _ = process.requests.send(request);
        }
    }

    pub(super) fn background(&self) -> usize {
        self.process.as_ref().map_or(0, |process| process.commands + process.subagents)
    }

    /// Nothing would be lost with the process.
    pub(super) fn is_idle(&self) -> bool {
        !self.outbox.is_busy() && self.requests.is_empty() && self.background() == 0
    }

    fn lock_path(&self) -> PathBuf {
        self.kept.services.home.session_locks().join(self.kept.profile.id.as_str())
    }

    /// Ends when the last process has gone, with its history written. If the lock is unusable, a launch says so.
    pub(super) fn process_gone(&self) -> impl Future<Output = ()> + use<> {
        let lock = self.process.is_none().then(|| self.lock_path());
        off_thread(move || drop(lock.map(|lock| tandem_providers::keeper::lock(&lock))))
    }

    /// With the permission mode that is in force.
    pub(super) fn profile(&self) -> Profile {
        let own = self.kept.profile.clone();
        let shared = self.kept.services.view.borrow().settings.permissions(own.provider);
        Profile { permissions: shared.unwrap_or(own.permissions), ..own }
    }

    fn launch(&self) -> Outcome<Launch> {
        let services = &self.kept.services;
        Ok(Launch {
            program: services.agent_program(self.provider())?,
            profile: self.profile(),
            conversation: self.conversations.last().cloned(),
            trusted: self.leave_to_load() == Ok(true),
            compact_at: self.compact_at(),
            memo: self.memory.memo.clone(),
            keeper: services.program.clone(),
            lock: self.lock_path(),
        })
    }

    pub(super) fn start_process(&mut self, ctx: &mut Context<Self>) -> Outcome<()> {
        let launch = self.launch()?;
        let (requests, mut events) = tandem_providers::connect(launch.clone())?;
        let (this_process, configured, warming) = (requests.downgrade(), launch.profile.clone(), Some(Vec::new()));
        self.process = Some(Process { requests, launch, configured, opened: None, warming, commands: 0, subagents: 0 });
        ctx.on_each(futures::stream::poll_fn(move |cx| events.poll_recv(cx)), move |event, session, ctx| {
            if this_process.upgrade().is_some() {
                session.on_event(event, ctx);
            }
        });
        Ok(())
    }

    /// Brings the process in line with the profile and the settings, or else ends it so that the next one is.
    pub(super) fn reconcile(&mut self, ctx: &mut Context<Self>) {
        let (seats, seconds) = self.rest_settings();
        self.kept.warm.limit_to(seats);
        if self.rest.as_ref().is_some_and(|rest| rest.seconds != seconds) {
            self.end_rest(ctx);
        }
        if self.kept.trust != Trust::Undecided {
            self.withdraw_trust_question();
        }
        let can_end = !self.outbox.is_busy() && !self.requests.hold_process() && self.background() == 0;
        let Some(wanted) = self.process.as_ref().and_then(|_| self.launch().ok()) else { return };
        let Some(Process { launch, configured, requests, .. }) = &mut self.process else { return };
        let is_outdated = (&launch.program, launch.trusted, launch.compact_at)
            != (&wanted.program, wanted.trusted, wanted.compact_at)
            || tandem_providers::needs_restart(&launch.profile, &wanted.profile);
        if is_outdated && can_end {
            self.drop_process();
        } else if *configured != wanted.profile {
            configured.clone_from(&wanted.profile);
            let _ = requests.send(Request::Configure(wanted.profile));
        }
    }

    pub(super) fn warm(&mut self, answer: Answer<()>, ctx: &mut Context<Self>) {
        self.end_rest(ctx);
        self.look_for_others();
        let is_wanted = self.rest_settings().0 > 0 && !self.seen.elsewhere;
        if self.process.is_none()
            && is_wanted
            && self.leave_to_load().is_ok()
            && let Err(problem) = self.start_process(ctx)
        {
            return answer.give(Err(problem));
        }
        match self.process.as_mut().and_then(|process| process.warming.as_mut()) {
            Some(waiting) => waiting.push(answer),
            None => answer.give(Ok(())),
        }
    }

    pub(super) fn release(&mut self, answer: Answer<Option<String>>, ctx: &mut Context<Self>) {
        if !self.is_idle() {
            let doing = if self.state() == AgentState::NeedsYou { "waiting for you" } else { "working" };
            let cause = format!("{} is still {doing}.", self.kept.profile.name);
            return answer.give(Err(Problem::new(cause, "Let it finish, or stop it first.")));
        }
        self.put_away_if_idle();
        let command = self.conversation().as_ref().and_then(records::resume_command);
        ctx.first(self.process_gone(), |(), _, _| answer.give(Ok(command)));
    }

    pub(super) fn rename(&mut self, title: String, answer: Answer<()>, ctx: &mut Context<Self>) {
        let conversation: Option<Conversation> = self.conversation().filter(|_| self.can(|can| can.rename));
        let Some(conversation) = conversation else { return answer.give(Ok(())) };
        if !self.is_idle() {
            self.request(Request::Rename(title));
            return answer.give(Ok(()));
        }
        // This way the name is in the provider's store by the time of the answer.
        self.put_away_if_idle();
        let gone = self.process_gone();
        let renamed = async move {
            gone.await;
            records::rename(&conversation, &title).await
        };
        ctx.first(renamed, |renamed, _, _| answer.give(renamed));
    }

    fn rest_settings(&self) -> (u32, u32) {
        let settings = &self.kept.services.view.borrow().settings;
        (settings.warm_agents, settings.idle_seconds)
    }

    /// An idle agent gives up its process after a while, or sooner if too many are idle; and then its thread.
    pub(super) fn plan_rest(&mut self, ctx: &mut Context<Self>) {
        let is_seated = self.rest.as_ref().map(|rest| rest.seat.is_some());
        let can_rest = self.is_idle() && self.state() != AgentState::Working && self.archive.is_some();
        if can_rest && is_seated == Some(self.process.is_some()) {
            return;
        }
        self.end_rest(ctx);
        if can_rest {
            let (seats, seconds) = self.rest_settings();
            let seat = self.process.is_some().then(|| self.kept.warm.join(ctx.address(), seats));
            let timer = ctx.run_later(Duration::from_secs(seconds.into()), |session, ctx| {
                session.rest = None;
                session.put_away_if_idle();
                session.unload_if_unused();
                session.proceed(ctx);
            });
            self.rest = Some(Rest { timer, seconds, seat });
        }
    }

    fn end_rest(&mut self, ctx: &mut Context<Self>) {
        if let Some(rest) = self.rest.take() {
            ctx.cancel_future(rest.timer);
        }
    }

    pub(super) fn put_away_if_idle(&mut self) {
        if self.is_idle() && self.process.is_some() {
            self.record(Event::PutAway { agent: self.id() });
            self.drop_process();
        }
    }

    pub(super) fn drop_process(&mut self) {
        let warming = self.process.take().and_then(|process| process.warming);
        warming.into_iter().flatten().for_each(|answer| answer.give(Ok(())));
        self.kept.life.set_pid(None);
        self.withdraw_requests(|_, asker| asker == Asker::Waiting);
    }
}
