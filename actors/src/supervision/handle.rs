use actix::prelude::*;
use tandem_protocol::{ActorState, Outcome, Problem, remedy};
use tokio::sync::oneshot;

use super::Life;

/// How often [`Handle::insist`] asks in all.
const TRIES: usize = 3;

/// A supervised actor and the one type of mail that it takes.
pub trait Mailbox: Actor<Context = Context<Self>> + Supervised + Handler<Self::Mail> {
    type Mail: Message<Result = ()> + Send + 'static;
}

/// The reply slot inside a piece of mail. The actor may keep it for later.
pub struct Answer<T>(oneshot::Sender<Outcome<T>>);

impl<T> Answer<T> {
    pub fn give(self, outcome: Outcome<T>) {
        // The asker may have stopped waiting.
        let _ = self.0.send(outcome);
    }

    pub fn is_awaited(&self) -> bool {
        !self.0.is_closed()
    }
}

/// Reaches an actor through all of its restarts.
pub struct Handle<A: Mailbox> {
    address: Addr<A>,
    life: Life,
}

impl<A: Mailbox> Clone for Handle<A> {
    fn clone(&self) -> Self {
        Self::new(self.address.clone(), self.life.clone())
    }
}

impl<A: Mailbox> Handle<A> {
    pub(super) fn new(address: Addr<A>, life: Life) -> Self {
        Self { address, life }
    }

    pub fn life(&self) -> &Life {
        &self.life
    }

    /// Mail for an actor that has been given up on is dropped, so that it cannot pile up.
    pub fn tell(&self, mail: A::Mail) {
        if self.life.status().state != ActorState::Failed {
            self.address.do_send(mail);
        }
    }

    /// The mail leaves at once, and is handled even if the future is dropped.
    pub fn ask<T, F: FnOnce(Answer<T>) -> A::Mail>(&self, mail: F) -> impl Future<Output = Outcome<T>> + use<A, T, F> {
        let (asked, life) = (self.post(mail), self.life.clone());
        async move { asked.outcome().await.unwrap_or_else(|| Err(interrupted(&life))) }
    }

    /// Asks again if the actor restarts before it answers. Only for mail that is harmless to repeat.
    pub fn insist<T, F: Fn(Answer<T>) -> A::Mail>(&self, mail: F) -> impl Future<Output = Outcome<T>> + use<A, T, F> {
        let (first, handle) = (self.post(&mail), self.clone());
        let mut first = Some(first);
        async move {
            for _ in 0..TRIES {
                if let Some(outcome) = first.take().unwrap_or_else(|| handle.post(&mail)).outcome().await {
                    return outcome;
                }
            }
            Err(interrupted(&handle.life))
        }
    }

    fn post<T>(&self, mail: impl FnOnce(Answer<T>) -> A::Mail) -> Posted<T> {
        let (answer, answered) = oneshot::channel();
        self.tell(mail(Answer(answer)));
        Posted { answered, life: self.life.clone() }
    }
}

struct Posted<T> {
    answered: oneshot::Receiver<Outcome<T>>,
    life: Life,
}

impl<T> Posted<T> {
    /// `None` if the actor restarted with the mail in hand.
    async fn outcome(self) -> Option<Outcome<T>> {
        tokio::select! {
            biased;
            problem = self.life.given_up() => Some(Err(problem)),
            outcome = self.answered => outcome.ok(),
        }
    }
}

fn interrupted(life: &Life) -> Problem {
    Problem::new(format!("Tandem's \"{}\" actor restarted before it had finished.", life.status().name), remedy::RETRY)
}
