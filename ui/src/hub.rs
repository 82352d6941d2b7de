//! The connection to the hub, kept up for as long as the window is open.

use std::time::Duration;

use futures::{SinkExt, Stream};
use iced::{Subscription, Task};
use tandem_protocol::client::Client;
use tandem_protocol::wire::Role;
use tandem_protocol::{Command, CommandId, FolderCommand, Home, Outcome, Problem, Reply, Update};

/// Updates reach the window at most 30 times a second, however fast an agent writes.
const FRAME: Duration = Duration::from_millis(33);
const MAX_BATCH: usize = 1024;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(8);

#[derive(Clone, Debug)]
pub enum Event {
    Connected(Client),
    Updates(Vec<Update>),
    Lost(Problem),
}

#[derive(Debug, Default)]
pub enum Hub {
    #[default]
    Connecting,
    Connected(Client),
    Lost(Problem),
}

impl Hub {
    pub fn call(&self, command: Command) -> Task<Outcome<Reply>> {
        match self {
            Self::Connected(client) => Task::future(client.call(command)),
            Self::Connecting | Self::Lost(_) => {
                Task::done(Err(Problem::new("The window is not connected to the hub.", "Try again in a moment.")))
            }
        }
    }

    /// Yields only the hub's own answer. With none, the command may or may not have arrived: repeat it under this id.
    pub fn deliver(&self, id: CommandId, command: Command) -> Task<Outcome<Reply>> {
        let Self::Connected(client) = self else { return Task::none() };
        let (answer, client) = (client.call_as(id, command), client.clone());
        let answered = async move {
            let answer = answer.await;
            // A refusal and a dropped connection look alike, until another command fails too.
            let dropped = answer.is_err() && client.call(Command::Folder(FolderCommand::List)).await.is_err();
            (!dropped).then_some(answer)
        };
        Task::future(answered).and_then(Task::done)
    }
}

pub fn events(home: &Home) -> Subscription<Event> {
    Subscription::run_with(home.clone(), stay_connected)
}

fn stay_connected(home: &Home) -> impl Stream<Item = Event> + use<> {
    let home = home.clone();
    iced::stream::channel(1, async move |mut window| {
        let mut retry = FIRST_RETRY;
        loop {
            let problem = match Client::connect(&home, Role::Window).await {
                Err(problem) => problem,
                Ok((client, mut updates)) => {
                    let connected = tokio::time::Instant::now();
                    let _ = window.send(Event::Connected(client)).await;
                    let mut batch = Vec::new();
                    while updates.recv_many(&mut batch, MAX_BATCH).await > 0 {
                        let quitting = batch.contains(&Update::Quitting);
                        let _ = window.send(Event::Updates(std::mem::take(&mut batch))).await;
                        if quitting {
                            // Connecting again would start the hub that was just told to quit.
                            return;
                        }
                        tokio::time::sleep(FRAME).await;
                    }
                    if connected.elapsed() > SLOWEST_RETRY {
                        retry = FIRST_RETRY;
                    }
                    Problem::new("The connection to the hub ended.", "Reconnecting…")
                }
            };
            let _ = window.send(Event::Lost(problem)).await;
            tokio::time::sleep(retry).await;
            retry = (retry * 2).min(SLOWEST_RETRY);
        }
    })
}
