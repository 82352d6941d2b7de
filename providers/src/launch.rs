//! What it takes to start an agent's process.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tandem_protocol::{Brain, Outcome, Problem, Profile, Provider};

use crate::Program;

#[derive(Clone, Debug)]
pub struct Launch {
    pub program: Program,
    /// With the permission mode that is in force.
    pub profile: Profile,
    /// The conversation to resume. If the provider has lost it, a new one is opened.
    pub conversation: Option<String>,
    /// Whether the folder's own hooks and MCP servers are loaded. The person's own always are.
    pub trusted: bool,
    /// How full the context may get within a turn, in percent, if the provider can be told.
    pub compact_at: Option<u32>,
    /// What the last process asked to have remembered; otherwise null.
    pub memo: Value,
    /// Tandem's own binary, which is also the keeper.
    pub keeper: PathBuf,
    pub lock: PathBuf,
}

/// Whether `Request::Configure` cannot get from the profile that a process was started with to this one.
pub fn needs_restart(launched: &Profile, wanted: &Profile) -> bool {
    by_provider!(wanted.provider, module => module::needs_restart(launched, wanted))
}

/// What the provider would run from this folder's own files, a line each for the person, such as
/// ".mcp.json: the MCP server `db` (npx db-server)". Empty if the person has trusted the folder in the provider's own
/// program. It reads a few small files.
pub fn folder_programs(provider: Provider, folder: &Path) -> Vec<String> {
    by_provider!(provider, module => module::folder_programs(provider, folder))
}

pub fn check_folder(profile: &Profile) -> Outcome<()> {
    if !profile.folder.is_dir() {
        return Err(Problem::new(
            format!("The folder {} no longer exists.", profile.folder.display()),
            "Put it back and send the message again, or start an agent in another folder.",
        ));
    }
    Ok(())
}

/// The program, if it, the agent's folder and the brain's key are all there.
pub fn check_launch(program: &Program, profile: &Profile) -> Outcome<PathBuf> {
    check_folder(profile)?;
    if let Some(brain @ Brain { key_variable: Some(variable), .. }) = &profile.brain
        && brain_key(brain).is_none()
    {
        return Err(Problem::new(
            format!("There is no API key in the variable {variable}."),
            "Set it in your shell's profile, then run `tandem quit` so that the next hub has it.",
        ));
    }
    program.locate()
}

pub(crate) fn brain_key(brain: &Brain) -> Option<String> {
    std::env::var(brain.key_variable.as_ref()?).ok().filter(|key| !key.is_empty())
}

#[cfg(test)]
pub(crate) fn test_profile(provider: Provider) -> Profile {
    Profile {
        id: tandem_protocol::AgentId::random(),
        name: "Ada".into(),
        provider,
        folder: "/project".into(),
        model: None,
        effort: None,
        permissions: Default::default(),
        plan: false,
        brain: None,
    }
}
