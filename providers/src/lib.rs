//! Coding agents behind one interface: a [`Request`] goes in and [`Event`]s come out, whoever the provider is.
//! This crate keeps no state between processes, and decides nothing about queues or retries.

mod claude;
mod codex;
mod connection;
mod dialect;
mod failure;
pub mod keeper;
mod program;
mod prompt;
mod rpc;
mod shown;

use std::path::PathBuf;

pub use connection::{Connection, check_folder, check_launch};
pub use prompt::Prompt;
use tandem_protocol::{Account, AccountState, Decision, Item, ItemId, Outcome, Problem, Profile, Provider};

/// What it takes to start an agent's process.
#[derive(Clone, Debug)]
pub struct Launch {
    pub profile: Profile,
    /// The conversation to resume. If the provider has lost it, a new one is opened.
    pub conversation: Option<String>,
    /// Tandem's own binary, which is also the keeper.
    pub keeper: PathBuf,
    pub lock: PathBuf,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Starts a turn, or joins the running one. It is followed by `Read`, `Unread` or `Exited`.
    Say(Prompt),
    /// Ends the turn and its commands, and gives back what was not read.
    Stop,
    Answer(ItemId, Decision),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Spawned {
        pid: u32,
    },
    Opened {
        conversation: String,
    },
    /// Turns also start unasked, when a background job ends.
    TurnStarted,
    /// The prompt is in the model's context.
    Read(ItemId),
    /// The prompt will never be read, and may be sent again under another id.
    Unread(ItemId),
    /// A new item, or the new form of one.
    Item(Item),
    /// More text for an item, which starts it if it is new.
    Fragment(Item),
    /// A withdrawn permission request, or text that the provider took back.
    Retract(ItemId),
    /// The provider met an error and is trying again by itself.
    Retrying(String),
    TurnEnded(TurnEnd),
    /// The last event.
    Exited(Exit),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnd {
    Completed,
    Stopped,
    Failed(Problem),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    /// It would not start, and starting it again would change nothing.
    Refused(Problem),
    Crashed(String),
}

/// The conversation as its provider recorded it, oldest first; empty if there is no record.
pub async fn history(provider: Provider, conversation: &str) -> Outcome<Vec<Item>> {
    match provider {
        Provider::Claude => claude::history(conversation).await,
        Provider::Codex => codex::history(conversation).await,
    }
}

/// Asks the provider's own program. No model is called.
pub async fn account(provider: Provider) -> Account {
    let signed_in = match provider {
        _ if program::locate(provider).is_err() => return Account { provider, state: AccountState::NotInstalled },
        Provider::Claude => claude::signed_in().await,
        Provider::Codex => codex::signed_in().await,
    };
    let state = match signed_in {
        Ok(true) => AccountState::Ready,
        Ok(false) => AccountState::SignedOut,
        Err(problem) => AccountState::Broken(problem),
    };
    Account { provider, state }
}
