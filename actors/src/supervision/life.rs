use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use actix::dev::ContextFut;
use actix::prelude::*;
use futures::FutureExt;
use tandem_protocol::{ActorState, ActorStatus, Problem};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

use super::{Incident, Mailbox};

/// Restarts allowed within `BUDGET_WINDOW`.
pub const BUDGET: usize = 8;
const BUDGET_WINDOW: Duration = Duration::from_secs(60);
/// Doubled by each recent crash.
const BACK_OFF: Duration = Duration::from_millis(10);

/// An actor's line to its supervisor. It stays the same across restarts.
#[derive(Clone)]
pub struct Life {
    status: watch::Sender<ActorStatus>,
    signals: mpsc::UnboundedSender<Signal>,
}

pub(super) enum Signal {
    Fail(String),
    Panic,
    Restart,
    End,
}

impl PartialEq for Life {
    fn eq(&self, other: &Self) -> bool {
        self.signals.same_channel(&other.signals)
    }
}

impl Life {
    pub(super) fn new(kind: &str, name: &str) -> (Self, mpsc::UnboundedReceiver<Signal>) {
        let status =
            ActorStatus { name: name.into(), kind: kind.into(), state: ActorState::Running, restarts: 0, pid: None };
        let (signals, received) = mpsc::unbounded_channel();
        (Self { status: watch::Sender::new(status), signals }, received)
    }

    pub fn status(&self) -> ActorStatus {
        self.status.borrow().clone()
    }

    pub fn set_pid(&self, pid: Option<u32>) {
        self.status.send_modify(|status| status.pid = pid);
    }

    pub fn set_name(&self, name: &str) {
        self.status.send_modify(|status| status.name = name.to_owned());
    }

    /// Ends this life as a panic would. No more mail is handled until the next.
    pub fn fail<A: Mailbox>(&self, reason: String, ctx: &mut Context<A>) {
        self.signal(Signal::Fail(reason));
        ctx.wait(fut::wrap_future(std::future::pending()));
    }

    /// A drill: the panic happens inside the actor's own context.
    pub fn panic(&self) {
        self.signal(Signal::Panic);
    }

    /// Restarts it now, with a fresh budget.
    pub fn restart(&self) {
        self.set_state(ActorState::Restarting);
        self.signal(Signal::Restart);
    }

    pub fn end(&self) {
        self.signal(Signal::End);
    }

    /// Resolves once the supervisor has given up.
    pub(super) async fn given_up(&self) -> Problem {
        let _ = self.status.subscribe().wait_for(|status| status.state == ActorState::Failed).await;
        self.problem("it crashed again and again")
    }

    fn problem(&self, reason: &str) -> Problem {
        let name = self.status().name;
        Problem::new(
            format!("Tandem's \"{name}\" actor has stopped: {reason}."),
            format!("Restart it with `tandem restart '{}'`; the hub's log says more.", name.replace('\'', r"'\''")),
        )
    }

    fn signal(&self, signal: Signal) {
        // An ended actor has nobody listening, and needs nobody.
        let _ = self.signals.send(signal);
    }

    fn set_state(&self, state: ActorState) {
        self.status.send_modify(|status| status.state = state);
    }

    pub(super) async fn watch_over<A: Mailbox>(
        &self,
        mut running: ContextFut<A, Context<A>>,
        mut signals: mpsc::UnboundedReceiver<Signal>,
        incidents: &mpsc::UnboundedSender<Incident>,
    ) {
        let mut crashes = VecDeque::<Instant>::new();
        'lives: loop {
            let signal = tokio::select! {
                biased;
                Some(signal) = signals.recv() => signal,
                ended = AssertUnwindSafe(&mut running).catch_unwind() => match ended {
                    Ok(()) => Signal::End,
                    Err(panic) => Signal::Fail(format!("it panicked: {}", panic_words(&*panic))),
                },
            };
            let reason = match signal {
                Signal::End => break,
                Signal::Panic => {
                    running.ctx().wait(fut::wrap_future(async { panic!("a drill") }));
                    continue;
                }
                Signal::Restart => {
                    crashes.clear();
                    "it was asked to".to_owned()
                }
                Signal::Fail(reason) => {
                    crashes.retain(|crash| crash.elapsed() < BUDGET_WINDOW);
                    crashes.push_back(Instant::now());
                    reason
                }
            };
            // This drops the actor's futures and state, and with them its child process.
            if !catch_unwind(AssertUnwindSafe(|| running.restart())).unwrap_or(false) {
                break;
            }
            self.set_pid(None);
            let actor = self.status().name;
            if crashes.len() > BUDGET {
                self.set_state(ActorState::Failed);
                let _ = incidents.send(Incident::GaveUp { actor: actor.clone(), problem: self.problem(&reason) });
                loop {
                    match signals.recv().await {
                        Some(Signal::Restart) => break crashes.clear(),
                        Some(Signal::End) | None => break 'lives,
                        Some(Signal::Fail(_) | Signal::Panic) => {}
                    }
                }
            }
            self.set_state(ActorState::Restarting);
            self.status.send_modify(|status| status.restarts += 1);
            let _ = incidents.send(Incident::Restarted { actor, reason });
            tokio::time::sleep(BACK_OFF * (1 << crashes.len())).await;
            self.set_state(ActorState::Running);
        }
        // Otherwise dropping it would run the actor once more.
        running.ctx().terminate();
    }
}

fn panic_words(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message")
}
