use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Account, Agent, AgentId, AgentState, Change, Draft, Entry, Folder, Listing, MessageId, Model, OfferedModel,
    OpenProblem, Outcome, Page, Problem, Snapshot, ThreadChange, Voice,
};

/// The answer to a command that succeeded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    Done,
    Status(Status),
    Checks(Vec<Check>),
    Accounts(Vec<Account>),
    Usage(Vec<Account>),
    Offered(Vec<OfferedModel>),
    /// An image's bytes, in base64.
    Image(String),
    Raised(bool),
    Folder(Folder),
    Folders(Vec<Folder>),
    Agent(Agent),
    Agents(Vec<Agent>),
    Shown(Agent),
    /// The shell line that goes on with the conversation in the provider's own program, where it is known.
    Released(Option<String>),
    Sessions(Listing),
    Draft(Draft),
    Queue(Page),
    Sent(Receipt),
    Waited(Waited),
    Page(Page),
    Transcripts(Vec<Transcript>),
    Models(Vec<Model>),
    Settings(serde_json::Value),
}

/// What the hub tells a client unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Update {
    Snapshot(Box<Snapshot>),
    Changed(Change),
    Thread(AgentId, ThreadChange),
    Event(Entry),
    Raise,
    Quitting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub pid: u32,
    pub version: String,
    pub home: PathBuf,
    pub actors: Vec<ActorStatus>,
    pub problems: Vec<OpenProblem>,
    pub voice: Option<Voice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActorStatus {
    pub name: String,
    pub kind: String,
    pub state: ActorState,
    pub restarts: u32,
    /// The actor's child process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ActorState {
    Running,
    Restarting,
    /// It crashed too often, and waits to be restarted by hand.
    Failed,
}

/// One line of `tandem doctor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    /// `severity` is the verdict if the outcome is a problem.
    pub fn new(name: &str, severity: Verdict, outcome: Outcome<String>) -> Self {
        match outcome {
            Ok(detail) => Self { name: name.into(), verdict: Verdict::Ok, detail, remedy: None },
            Err(Problem { cause, remedy }) => {
                Self { name: name.into(), verdict: severity, detail: cause, remedy: Some(remedy) }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Ok,
    Warning,
    /// Talking to an agent cannot work until this is mended.
    Failed,
}

/// A message is on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: MessageId,
    /// It waits behind a running turn.
    pub queued: bool,
    /// Why it could not be delivered. It stays in the thread, marked as failed.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waited {
    /// `Working` when the wait timed out.
    pub state: AgentState,
    /// The open request or the error, if that is what ended the wait.
    pub detail: Option<String>,
    /// The open request is a question, which takes a reply and not a decision.
    pub question: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub file: PathBuf,
    pub text: String,
    pub ms: u64,
}
