//! One agent: its outbox, its thread, and its provider's process while it has one.

mod delivery;
mod events;
mod loading;
mod outbox;
mod recovery;
mod thread;

use std::time::Duration;

use actix::prelude::*;
use tandem_protocol::{
    AgentId, AgentState, Body, Decision, Event, Item, ItemId, MessageId, Outcome, Page, Problem, Profile, Receipt,
    ThreadChange, Waited,
};
use tandem_providers::Request;
use tandem_storage::{Mark, Write};
use tokio::sync::{broadcast, mpsc};

pub use self::delivery::check_message;
use self::outbox::Outbox;
use self::thread::Thread;
use crate::services::Services;
use crate::snapshot;
use crate::supervision::{Answer, Handle, Life, supervised};

pub const KIND: &str = "session";
const WATCHED_ITEMS: usize = 60;
/// A provider that has not stopped by then is ended.
const STOP_DEADLINE: Duration = Duration::from_secs(5);

pub struct Session {
    kept: Kept,
    /// The thread holds the provider's history. It is read when first needed.
    loaded: bool,
    conversations: Vec<String>,
    outbox: Outbox,
    thread: Thread,
    /// Dropping it ends the process.
    process: Option<mpsc::UnboundedSender<Request>>,
    /// The provider's id for the last message that the model read.
    last_read: Option<ItemId>,
    /// The open permission requests, oldest first.
    requests: Vec<ItemId>,
    turn: events::Turn,
    stops: u64,
    failed: bool,
    published: Option<AgentState>,
    waiting: Vec<Answer<Waited>>,
    unsaved: Vec<Write>,
}

#[derive(Clone)]
pub struct Kept {
    pub services: Services,
    pub life: Life,
    pub profile: Profile,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    Send(Outgoing, Answer<Receipt>),
    Stop(Answer<()>),
    Decide {
        request: Option<ItemId>,
        decision: Decision,
        answer: Answer<()>,
    },
    Read {
        last: Option<usize>,
        before: Option<ItemId>,
        answer: Answer<Page>,
    },
    /// The changes end when the watcher has to start over.
    Watch(Answer<(Page, broadcast::Receiver<ThreadChange>)>),
    Wait(Answer<Waited>),
}

#[derive(Clone)]
pub struct Outgoing {
    pub id: MessageId,
    pub text: String,
    pub spoken: bool,
    /// It may join a running turn.
    pub urgent: bool,
}

/// What a listener would want to hear of.
#[derive(Clone, Debug)]
pub struct News {
    pub agent: AgentId,
    pub headline: Headline,
}

#[derive(Clone, Debug)]
pub enum Headline {
    Asks { action: String },
    Answered { markdown: String },
    Failed,
}

impl Handle<Session> {
    /// A message that the session already has is not taken twice, so it is safe to insist.
    pub fn send(&self, outgoing: Outgoing) -> impl Future<Output = Outcome<Receipt>> + use<> {
        self.insist(move |answer| Mail::Send(outgoing.clone(), answer))
    }
}

impl Session {
    pub fn new(kept: Kept) -> Self {
        Self {
            kept,
            loaded: false,
            conversations: Vec::new(),
            outbox: Outbox::default(),
            thread: Thread::new(Vec::new()),
            process: None,
            last_read: None,
            requests: Vec::new(),
            turn: events::Turn::default(),
            stops: 0,
            failed: false,
            published: None,
            waiting: Vec::new(),
            unsaved: Vec::new(),
        }
    }

    fn id(&self) -> AgentId {
        self.kept.profile.id.clone()
    }

    fn record(&self, event: Event) {
        self.kept.services.store.record(event);
    }

    /// All that one event changed goes to disk together, or not at all. If it fails, the store raises the problem.
    fn commit(&mut self) -> impl Future<Output = Outcome<()>> + use<> {
        self.kept.services.store.write(std::mem::take(&mut self.unsaved))
    }

    fn announce(&self, headline: Headline) {
        let _ = self.kept.services.news.send(News { agent: self.id(), headline });
    }

    fn request(&self, request: Request) {
        // A process that has gone is dealt with when its exit arrives.
        let _ = self.process.as_ref().map(|process| process.send(request));
    }

    /// Adds an item that the provider's history will not have.
    fn mark(&mut self, item: Item) {
        self.unsaved.push(Write::Mark(self.id(), Mark { after: self.last_read.clone(), item: item.clone() }));
        self.thread.put(item);
    }

    fn fail(&mut self, problem: Problem) {
        self.record(Event::TurnFailed { agent: self.id(), problem: problem.clone() });
        self.mark(Item::new(ItemId::random(), Body::Error(problem)));
        self.set_failed(true);
        self.announce(Headline::Failed);
    }

    fn set_failed(&mut self, failed: bool) {
        if std::mem::replace(&mut self.failed, failed) != failed {
            self.unsaved.push(Write::Failed(self.id(), failed));
        }
    }

    fn state(&self) -> AgentState {
        if !self.requests.is_empty() {
            AgentState::NeedsYou
        } else if self.outbox.is_busy() {
            AgentState::Working
        } else if self.failed {
            AgentState::Failed
        } else {
            AgentState::Idle
        }
    }

    /// Follows every event: sends what may go, and tells whoever waits.
    fn proceed(&mut self, ctx: &mut Context<Self>) {
        self.deliver(ctx);
        if !self.unsaved.is_empty() {
            drop(self.commit());
        }
        let state = self.state();
        if self.published.replace(state) != Some(state) {
            self.kept.services.snapshot.tell(snapshot::Mail::State(self.id(), state));
        }
        self.waiting.retain(Answer::is_awaited);
        if state != AgentState::Working && !self.waiting.is_empty() {
            let cause = match state {
                AgentState::Failed => self.thread.items().iter().rfind(|item| matches!(item.body, Body::Error(_))),
                _ => self.requests.first().and_then(|id| self.thread.get(id)),
            };
            let waited = Waited { state, detail: cause.map(Item::text) };
            self.waiting.drain(..).for_each(|answer| answer.give(Ok(waited.clone())));
        }
    }

    fn stop(&mut self, ctx: &mut Context<Self>) {
        // A background subagent can be asking while no turn runs.
        if !self.outbox.is_busy() && self.requests.is_empty() {
            return;
        }
        self.outbox.stop();
        self.request(Request::Stop);
        // The provider withdraws the turn's own requests a moment later, but not those of background work.
        while self.decide(None, Decision::Deny).is_ok() {}
        self.stops += 1;
        let stop = self.stops;
        ctx.run_later(STOP_DEADLINE, move |session, ctx| {
            if session.stops == stop && session.outbox.is_stopping() {
                session.abandon_process();
                session.proceed(ctx);
            }
        });
    }

    fn decide(&mut self, request: Option<ItemId>, decision: Decision) -> Outcome<()> {
        let Some(at) = self.requests.iter().position(|open| request.as_ref().is_none_or(|meant| meant == open)) else {
            let name = self.kept.life.status().name;
            return Err(Problem::new(
                format!("{name} is not waiting for that answer."),
                "`tandem agent read` shows its thread.",
            ));
        };
        let request = self.requests.remove(at);
        self.thread.remove(&request);
        self.request(Request::Answer(request, decision));
        self.record(Event::PermissionAnswered { agent: self.id(), decision });
        Ok(())
    }

    fn serve(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::Send(outgoing, answer) => self.accept(outgoing, answer, ctx),
            Mail::Stop(answer) => {
                self.stop(ctx);
                answer.give(Ok(()));
            }
            Mail::Decide { request, decision, answer } => answer.give(self.decide(request, decision)),
            Mail::Read { last, before, answer } => answer.give(Ok(self.thread.page(last, before.as_ref()))),
            Mail::Watch(answer) => {
                answer.give(Ok((self.thread.page(Some(WATCHED_ITEMS), None), self.thread.subscribe())))
            }
            Mail::Wait(answer) => self.waiting.push(answer),
        }
        self.proceed(ctx);
    }
}

supervised!(Session);

impl Actor for Session {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.pick_up(ctx);
    }
}

impl Handler<Mail> for Session {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        if self.loaded || self.process.is_some() {
            self.serve(mail, ctx);
        } else {
            self.load(Some(mail), ctx);
        }
    }
}
