//! Commands that print until they are stopped.

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;

use tandem_protocol::client::Client;
use tandem_protocol::wire::Role;
use tandem_protocol::{
    AgentCommand, Body, Command, Home, HubCommand, Item, ItemId, Outcome, Page, Problem, Snapshot, ToolState, Update,
};

use super::{json, text};

pub async fn events(home: &Home) -> Outcome<ExitCode> {
    follow(home, Role::Script, Command::Hub(HubCommand::Events), |update| match update {
        Update::Event(entry) => format!("{}\n", serde_json::json!(entry)),
        _ => String::new(),
    })
    .await
}

/// Each item is printed once, when it is whole.
pub async fn thread(home: &Home, agent: String, as_json: bool) -> Outcome<ExitCode> {
    let (mut page, mut snapshot, mut followed) = (Page::default(), Snapshot::default(), None);
    let mut printed = HashSet::<ItemId>::new();
    follow(home, Role::Observer, Command::Agent(AgentCommand::Watch { agent }), |update| {
        match update {
            Update::Snapshot(whole) => snapshot = *whole,
            Update::Changed(change) => snapshot.apply(change),
            Update::Thread(agent, change) => {
                followed = Some(agent);
                page.apply(change);
            }
            _ => {}
        }
        let agent = followed.as_ref().and_then(|agent| snapshot.agent(agent));
        let whole = whole_items(&page.items, agent.is_some_and(|agent| agent.state.is_busy()));
        let fresh = whole.filter(|item| printed.insert(item.id.clone()));
        let show = |item: &Item| match as_json {
            true => format!("{}\n", json::item(item)),
            false => format!("{}\n", text::item(item)),
        };
        fresh.map(show).collect()
    })
    .await
}

fn whole_items(items: &[Item], busy: bool) -> impl Iterator<Item = &Item> {
    let end = items.iter().rposition(|item| !item.is_unread()).map_or(0, |at| at + 1);
    let is_whole = move |(at, item): &(usize, &Item)| match &item.body {
        Body::Tool(call) => call.state != ToolState::Running,
        Body::Assistant { .. } | Body::Thinking { .. } => !busy || at + 1 < end,
        _ => true,
    };
    items[..end].iter().enumerate().filter(is_whole).map(|(_, item)| item)
}

async fn follow(
    home: &Home,
    role: Role,
    command: Command,
    mut show: impl FnMut(Update) -> String,
) -> Outcome<ExitCode> {
    let (client, mut updates) = Client::connect(home, role).await?;
    let mut subscribed = std::pin::pin!(async {
        client.call(command).await?;
        std::future::pending().await
    });
    loop {
        let update = tokio::select! {
            biased;
            update = updates.recv() => update,
            refused = &mut subscribed => return refused,
        };
        match update {
            Some(Update::Quitting) => return Ok(ExitCode::SUCCESS),
            // A reader that has gone, such as `head`, is no error.
            Some(update) => {
                if io::stdout().write_all(show(update).as_bytes()).is_err() {
                    return Ok(ExitCode::SUCCESS);
                }
            }
            None => return Err(Problem::new("The hub ended unexpectedly.", "Run the command again to start it.")),
        }
    }
}
