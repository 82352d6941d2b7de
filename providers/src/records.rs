//! The providers' own stores of conversations. Nothing here calls a model, or runs what an untrusted folder holds.

use std::path::PathBuf;

use serde_json::Value;
use tandem_protocol::{Brain, Item, ItemId, Outcome, RecordedSession};

use crate::Program;

/// Where one conversation is to be found.
#[derive(Clone, Debug)]
pub struct Conversation {
    pub program: Program,
    pub folder: PathBuf,
    /// As in [`crate::Launch`].
    pub trusted: bool,
    /// Its agent's, if it has an agent.
    pub brain: Option<Brain>,
    pub id: String,
}

#[derive(Clone, Debug)]
pub enum Scope {
    /// A folder, then its worktrees, all with their links resolved.
    Folders(Vec<PathBuf>),
    /// At least this many of the newest, from all folders.
    Recent(usize),
}

/// Consecutive items of a conversation, oldest first.
#[derive(Debug, Default)]
pub struct History {
    /// A message has the id of its prompt, where the provider records that. Every id is the same at each reading.
    pub items: Vec<Item>,
    /// The bytes of each image in those messages, in order.
    pub images: Vec<(ItemId, Vec<u8>)>,
    /// Where the page before this one ends. Only its provider can read it.
    pub earlier: Option<Value>,
}

/// What the provider's files say of a conversation just now. A provider whose files are unknown gives the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glance {
    /// A program that Tandem did not start has it open.
    pub elsewhere: bool,
    /// Differs whenever the record has changed.
    pub stamp: String,
    /// Differs once the record has a new prompt, and not before: the newest one's id, as in its history, or else
    /// any mark of it. `None` where a process of ours keeps all other writers out.
    pub last_prompt: Option<ItemId>,
}

/// In any order, with `agent` unset. Subagents' sessions, and those in which nothing was said, are left out.
pub async fn sessions(program: &Program, scope: &Scope) -> Outcome<Vec<RecordedSession>> {
    by_provider!(program.provider, module => module::sessions(program, scope).await)
}

/// About `wanted` items from the end, or from before an earlier page; more where the provider cannot page.
/// Empty if there is no record.
pub async fn history(conversation: &Conversation, before: Option<Value>, wanted: usize) -> Outcome<History> {
    by_provider!(conversation.program.provider, module => module::history(conversation, before, wanted).await)
}

/// This comes before every turn, so it starts no process and takes well under a millisecond as a rule.
pub fn glance(conversation: &Conversation) -> Glance {
    by_provider!(conversation.program.provider, module => module::glance(conversation))
}

/// For a conversation that no process of ours has open.
pub async fn rename(conversation: &Conversation, title: &str) -> Outcome<()> {
    by_provider!(conversation.program.provider, module => module::rename(conversation, title).await)
}

/// Copies the conversation, which may be open anywhere, and returns the copy's id.
pub async fn fork(conversation: &Conversation) -> Outcome<String> {
    by_provider!(conversation.program.provider, module => module::fork(conversation).await)
}

/// The shell line that goes on with it in the provider's own program.
pub fn resume_command(conversation: &Conversation) -> Option<String> {
    let Conversation { program, folder, id, .. } = conversation;
    let (options, resume) = match program.provider {
        tandem_protocol::Provider::Claude | tandem_protocol::Provider::Grok => (Vec::new(), "--resume"),
        tandem_protocol::Provider::Codex => (crate::codex::resume_options(conversation.brain.as_ref()), "resume"),
        tandem_protocol::Provider::Acp(_) => return None,
    };
    let words = [program.provider.name(), resume, id].into_iter().chain(options.iter().map(String::as_str));
    let brain = conversation.brain.as_ref().filter(|_| program.provider == tandem_protocol::Provider::Claude);
    let prefix = brain.map_or(Some(String::new()), crate::claude::shell_prefix)?;
    Some(format!("cd {} && {prefix}{}", shlex::try_quote(folder.to_str()?).ok()?, shlex::try_join(words).ok()?))
}
