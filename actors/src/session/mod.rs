//! One agent: its outbox, its thread, and its provider's process while it has one.

mod answers;
mod archive;
mod delivery;
mod errands;
mod events;
mod following;
mod loading;
mod mail;
mod marks;
mod outbox;
mod process;
mod queue;
mod recovery;
mod requests;
mod thread;
mod warm_few;

use actix::prelude::*;
use tandem_protocol::{
    Abilities, Agent, AgentId, AgentState, Body, Event, Item, ItemId, Outcome, Problem, Profile, Provider, Trust,
    Vitals, Waited,
};
use tandem_storage::{Memory, Write};

use self::archive::Archive;
pub use self::delivery::check_message;
pub use self::mail::{Mail, Outgoing};
use self::outbox::Outbox;
pub use self::process::may_load;
pub use self::queue::Change;
pub use self::requests::Said;
use self::thread::Thread;
pub use self::warm_few::WarmFew;
use crate::accounts::Accounts;
use crate::roster::Roster;
use crate::services::Services;
use crate::snapshot;
use crate::supervision::{Answer, Handle, Life, supervised};

pub const KIND: &str = "session";

/// The provider's id for the last message that the model read, and how many it has read since under no known id.
type LastRead = (Option<ItemId>, usize);

pub struct Session {
    kept: Kept,
    conversations: Vec<String>,
    memory: Memory,
    outbox: Outbox,
    thread: Thread,
    /// What lies before the thread. It is there once the thread has been read, which happens when first needed.
    archive: Option<Archive>,
    seen: following::Seen,
    process: Option<process::Process>,
    /// Set while there is a process or a thread that could be put away.
    rest: Option<process::Rest>,
    last_read: LastRead,
    requests: requests::Requests,
    turn: events::Turn,
    stops: u64,
    failed: bool,
    published: Option<(AgentState, Vitals)>,
    waiting: Vec<Answer<Waited>>,
    unsaved: Vec<Write>,
}

#[derive(Clone)]
pub struct Kept {
    pub services: Services,
    pub accounts: Handle<Accounts>,
    pub roster: Addr<Roster>,
    pub warm: WarmFew,
    pub life: Life,
    pub profile: Profile,
    pub trust: Trust,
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

impl Session {
    pub fn new(kept: Kept) -> Self {
        Self {
            kept,
            conversations: Vec::new(),
            memory: Memory::default(),
            outbox: Outbox::default(),
            thread: Thread::new(Vec::new()),
            archive: None,
            seen: following::Seen::default(),
            process: None,
            rest: None,
            last_read: (None, 0),
            requests: requests::Requests::default(),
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

    fn provider(&self) -> Provider {
        self.kept.profile.provider
    }

    /// The built-in providers can do all that a session asks of them. Of any other, only what it has said is believed.
    fn can(&self, able: fn(&Abilities) -> bool) -> bool {
        let view = self.kept.services.view.borrow();
        let has_said = view.account(self.provider()).is_some_and(|account| able(&account.offer.abilities));
        has_said || Provider::BUILT_IN.contains(&self.provider())
    }

    fn record(&self, event: Event) {
        self.kept.services.store.record(event);
    }

    /// All that one event changed goes to disk together, or not at all. If it fails, the store raises the problem.
    fn commit(&mut self) -> impl Future<Output = Outcome<()>> + use<> {
        self.kept.services.store.write(std::mem::take(&mut self.unsaved))
    }

    fn remember(&mut self, change: impl FnOnce(&mut Memory)) {
        change(&mut self.memory);
        self.unsaved.push(Write::Memory(self.id(), self.memory.clone()));
    }

    fn announce(&self, headline: Headline) {
        let _ = self.kept.services.news.send(News { agent: self.id(), headline });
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
        let about_to_work = self.outbox.wants_turn() && self.memory.continues_at.is_none();
        let delegates = self.process.as_ref().is_some_and(|process| process.subagents > 0);
        if !self.requests.is_empty() {
            AgentState::NeedsYou
        } else if self.outbox.is_busy() || about_to_work || delegates {
            AgentState::Working
        } else if self.failed {
            AgentState::Failed
        } else {
            AgentState::Idle
        }
    }

    fn vitals(&self) -> Vitals {
        Vitals {
            session: self.conversations.last().cloned(),
            context: self.memory.context,
            compacting: self.turn.compacting,
            awake: self.process.is_some(),
            elsewhere: self.seen.elsewhere,
            background: self.background(),
            continues_at: self.memory.continues_at,
        }
    }

    fn agent(&self) -> Agent {
        Agent { profile: self.profile(), state: self.state(), vitals: self.vitals() }
    }

    /// Follows every event: sends what may go, and tells whoever waits.
    fn proceed(&mut self, ctx: &mut Context<Self>) {
        self.deliver(ctx);
        self.plan_rest(ctx);
        if !self.unsaved.is_empty() {
            drop(self.commit());
        }
        let (state, vitals) = (self.state(), self.vitals());
        if self.published.as_ref().is_none_or(|last| (last.0, &last.1) != (state, &vitals)) {
            self.published = Some((state, vitals.clone()));
            self.kept.services.snapshot.tell(snapshot::Mail::State(self.id(), state, vitals));
        }
        self.waiting.retain(Answer::is_awaited);
        if state != AgentState::Working && !self.waiting.is_empty() {
            let cause = match state {
                AgentState::Failed => self.thread.items().iter().rfind(|item| matches!(item.body, Body::Error(_))),
                _ => self.requests.oldest(),
            };
            let question = cause.is_some_and(|item| matches!(item.body, Body::Question { .. }));
            let waited = Waited { state, detail: cause.map(Item::text), question };
            self.waiting.drain(..).for_each(|answer| answer.give(Ok(waited.clone())));
        }
    }
}

supervised!(Session);

impl Actor for Session {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.pick_up(ctx);
    }
}
