use std::collections::VecDeque;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use tandem_protocol::{CommandId, Outcome, Reply};

/// A retry comes within seconds. Messages are also recognised by their session, however late.
const REMEMBERED: usize = 256;

type Running = Shared<LocalBoxFuture<'static, Outcome<Reply>>>;

/// The latest commands, so that one that comes again gets its first outcome.
#[derive(Default)]
pub struct Recent(VecDeque<(CommandId, Running)>);

impl Recent {
    /// The command runs to its end even if its client leaves.
    pub fn once(&mut self, id: CommandId, command: impl Future<Output = Outcome<Reply>> + 'static) -> Running {
        if let Some((_, earlier)) = self.0.iter().find(|(other, _)| *other == id) {
            return earlier.clone();
        }
        let running = command.boxed_local().shared();
        actix::spawn(running.clone());
        self.0.truncate(REMEMBERED);
        self.0.push_front((id, running.clone()));
        running
    }
}
