//! What a session can be asked, and where each thing goes.

use std::path::PathBuf;

use actix::prelude::*;
use tandem_protocol::{
    Agent, CommandId, Draft, ItemId, MessageId, Outcome, Page, Profile, Receipt, ThreadChange, Trust, Waited,
};
use tandem_providers::records::Conversation;
use tokio::sync::broadcast;

use super::{Change, Said, Session};
use crate::supervision::{Answer, Handle};

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    Send(Outgoing, Answer<Receipt>),
    /// Changes a waiting message, named by its number or its id. The answer is the queue.
    Queue(Option<(String, Change)>, Answer<Page>),
    /// Replaces the draft, or only reads it.
    Draft(Option<Draft>, Answer<Draft>),
    Stop(Answer<()>),
    Respond(Said, Answer<()>),
    Read {
        last: Option<usize>,
        before: Option<ItemId>,
        answer: Answer<Page>,
    },
    /// The changes end when the watcher has to start over.
    Watch(Answer<(Page, broadcast::Receiver<ThreadChange>)>),
    Wait(Answer<Waited>),
    Show(Answer<Agent>),
    Conversation(Answer<Option<Conversation>>),
    /// Names the conversation in its provider's store.
    Rename(String, Answer<()>),
    /// From the roster, whenever the profile, the folder's trust or the settings may have changed.
    Setup(Profile, Trust),
    /// Answered once the process is ready, or is not to be started.
    Warm(Answer<()>),
    /// Others have been idle for less long.
    MakeRoom,
    /// Answered once the process has gone.
    Release(Answer<Option<String>>),
}

#[derive(Clone)]
pub struct Outgoing {
    pub id: MessageId,
    pub text: String,
    pub images: Vec<PathBuf>,
    pub spoken: bool,
    /// It may join a running turn.
    pub urgent: bool,
}

impl Outgoing {
    pub fn typed(id: CommandId, text: String) -> Self {
        Self { id: id.into(), text, images: Vec::new(), spoken: false, urgent: false }
    }
}

impl Handle<Session> {
    /// A message that the session already has is not taken twice, so it is safe to insist.
    pub fn send(&self, outgoing: Outgoing) -> impl Future<Output = Outcome<Receipt>> + use<> {
        self.insist(move |answer| Mail::Send(outgoing.clone(), answer))
    }
}

impl Session {
    pub(super) fn serve(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::Send(outgoing, answer) => self.accept(outgoing, answer, ctx),
            Mail::Queue(change, answer) => self.change_queue(change, answer, ctx),
            Mail::Draft(draft, answer) => self.draft(draft, answer, ctx),
            Mail::Stop(answer) => {
                self.stop(ctx);
                answer.give(Ok(()));
            }
            Mail::Respond(said, answer) => answer.give(self.respond(said)),
            Mail::Read { last, before, answer } => self.read(last, before, answer, ctx),
            Mail::Watch(answer) => {
                answer.give(Ok((self.last_page(), self.thread.subscribe())));
                self.follow(ctx);
            }
            Mail::Wait(answer) => self.waiting.push(answer),
            Mail::Show(answer) => {
                self.look_for_others();
                answer.give(Ok(self.agent()));
            }
            Mail::Conversation(answer) => answer.give(Ok(self.conversation())),
            Mail::Rename(title, answer) => self.rename(title, answer, ctx),
            Mail::Setup(profile, trust) => {
                (self.kept.profile, self.kept.trust) = (profile, trust);
                self.reconcile(ctx);
            }
            Mail::Warm(answer) => self.warm(answer, ctx),
            Mail::MakeRoom => self.put_away_if_idle(),
            Mail::Release(answer) => self.release(answer, ctx),
        }
        self.proceed(ctx);
    }
}

impl Handler<Mail> for Session {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        let shows_thread = matches!(mail, Mail::Read { before: None, .. } | Mail::Watch(_));
        let needs_thread = shows_thread
            || matches!(mail, Mail::Send(..) | Mail::Read { .. } | Mail::Warm(_))
            || self.failed && matches!(mail, Mail::Wait(_) | Mail::Stop(_));
        let is_behind = |session: &mut Self| session.look_for_others() || session.seen.unreadable && session.is_idle();
        if needs_thread && self.archive.is_none() || shows_thread && is_behind(self) {
            self.read_again(Some(mail), ctx);
        } else {
            self.serve(mail, ctx);
        }
    }
}
