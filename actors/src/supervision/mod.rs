//! Restarting actors. actix's own `Supervisor` does not survive a panic, and has no back-off or budget.

mod handle;
mod life;
mod within;

use std::cell::RefCell;
use std::rc::Rc;

pub use handle::{Answer, Handle, Mailbox};
pub use life::Life;
use tandem_protocol::{ActorStatus, Outcome, Problem};
use tokio::sync::mpsc;
pub use within::Within;

/// Makes an actor supervisable. It needs a `fn new(kept)`, since a restart keeps only `self.kept`, and its mail
/// is the `Mail` in scope.
macro_rules! supervised {
    ($actor:ident $(<$parameter:ident: $bound:path>)?) => {
        impl$(<$parameter: $bound>)? actix::Supervised for $actor$(<$parameter>)? {
            fn restarting(&mut self, _: &mut actix::Context<Self>) {
                *self = Self::new(self.kept.clone());
            }
        }

        impl$(<$parameter: $bound>)? $crate::supervision::Mailbox for $actor$(<$parameter>)? {
            type Mail = Mail$(<$parameter>)?;
        }
    };
}
pub(crate) use supervised;

#[derive(Clone, Debug, PartialEq)]
pub enum Incident {
    Restarted { actor: String, reason: String },
    GaveUp { actor: String, problem: Problem },
}

/// The root of the tree.
#[derive(Clone)]
pub struct Supervisor {
    lives: Rc<RefCell<Vec<Life>>>,
    incidents: mpsc::UnboundedSender<Incident>,
}

impl Supervisor {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Incident>) {
        let (incidents, reported) = mpsc::unbounded_channel();
        (Self { lives: Rc::default(), incidents }, reported)
    }

    pub fn start<A: Mailbox>(&self, kind: &'static str, name: &str, actor: impl FnOnce(Life) -> A) -> Handle<A> {
        let (life, signals) = Life::new(kind, name);
        self.lives.borrow_mut().push(life.clone());
        let mut context = actix::Context::new();
        // Unbounded, so that mail keeps its order. Streams travel on bounded channels of their own.
        context.set_mailbox_capacity(0);
        let running = context.into_future(actor(life.clone()));
        let handle = Handle::new(running.address(), life.clone());
        let supervisor = self.clone();
        actix::spawn(async move {
            life.watch_over(running, signals, &supervisor.incidents).await;
            supervisor.lives.borrow_mut().retain(|other| *other != life);
        });
        handle
    }

    pub fn statuses(&self) -> Vec<ActorStatus> {
        self.lives.borrow().iter().map(Life::status).collect()
    }

    pub fn find(&self, name: &str) -> Outcome<Life> {
        let found =
            self.lives.borrow().iter().find(|life| life.status().name.to_lowercase() == name.to_lowercase()).cloned();
        found
            .ok_or_else(|| Problem::new(format!("There is no actor called \"{name}\"."), "`tandem status` lists them."))
    }

    pub fn end_all(&self, kind: &str) {
        self.lives.borrow().iter().filter(|life| life.status().kind == kind).for_each(Life::end);
    }
}

#[cfg(test)]
mod tests {
    use actix::prelude::*;
    use tandem_protocol::ActorState;

    use super::{Supervisor, *};

    struct Counter {
        kept: Life,
        count: u32,
    }

    #[derive(Message)]
    #[rtype("()")]
    enum Mail {
        Count(Answer<u32>),
        Panic,
    }

    impl Counter {
        fn new(kept: Life) -> Self {
            Self { kept, count: 0 }
        }
    }

    impl Actor for Counter {
        type Context = Context<Self>;
    }

    supervised!(Counter);

    impl Handler<Mail> for Counter {
        type Result = ();

        fn handle(&mut self, mail: Mail, _: &mut Context<Self>) {
            let Mail::Count(answer) = mail else { panic!("on purpose") };
            self.count += 1;
            answer.give(Ok(self.count));
        }
    }

    #[actix::test]
    async fn a_panic_costs_the_state_but_not_the_queued_mail() {
        tokio::time::pause();
        let (supervisor, mut incidents) = Supervisor::new();
        let counter = supervisor.start("test", "counter", Counter::new);
        assert_eq!(counter.ask(Mail::Count).await, Ok(1));
        counter.tell(Mail::Panic);
        assert_eq!(counter.ask(Mail::Count).await, Ok(1));
        assert_eq!(supervisor.statuses()[0].restarts, 1);
        let expected = Incident::Restarted { actor: "counter".into(), reason: "it panicked: on purpose".into() };
        assert_eq!(incidents.recv().await, Some(expected));
    }

    #[actix::test]
    async fn past_its_budget_an_actor_refuses_until_it_is_restarted_by_hand() {
        tokio::time::pause();
        let (supervisor, _incidents) = Supervisor::new();
        let counter = supervisor.start("test", "counter", Counter::new);
        (0..=life::BUDGET).for_each(|_| counter.tell(Mail::Panic));
        assert!(counter.ask(Mail::Count).await.unwrap_err().remedy.contains("tandem restart"));
        assert_eq!(supervisor.statuses()[0].state, ActorState::Failed);
        supervisor.find("Counter").unwrap().restart();
        assert!(counter.ask(Mail::Count).await.is_ok());
    }
}
