//! Commands about the sessions in the providers' own stores.

use std::cmp::Reverse;
use std::path::Path;

use tandem_protocol::{
    AccountState, Choices, Listing, Outcome, Problem, Provider, RecordedSession, Reply, SessionCommand, SessionFilter,
    SessionName, Trust,
};
use tandem_providers::Program;
use tandem_providers::records::{self, Conversation, Scope};

use super::worktrees::with_worktrees;
use super::{Hub, done};
use crate::roster::{MIN_ID_CHARS, Name, Recruit, resolve_folder};
use crate::{session, store};

/// How many of each provider's latest sessions a search across folders looks at.
const SEARCHED: usize = 5000;
const MAX_TITLE_CHARS: usize = 200;
const SHOWN_CANDIDATES: usize = 5;

impl Hub {
    pub(super) async fn sessions(&self, command: SessionCommand, named: Trust) -> Outcome<Reply> {
        match command {
            SessionCommand::List { path, filter } => self.list_folder(&path, &filter).await.map(Reply::Sessions),
            SessionCommand::Recent { limit, filter } => {
                let scope = Scope::Recent(if filter.search.is_some() { limit.max(SEARCHED) } else { limit });
                let mut listing = self.list(&scope, &filter).await?;
                listing.sessions.truncate(limit);
                Ok(Reply::Sessions(listing))
            }
            SessionCommand::Import { session, name } => {
                let (recorded, conversation, trust) = self.find(&session, named).await?;
                self.recruit(going_on_with(conversation, trust, name, recorded.title)).await.map(Reply::Agent)
            }
            SessionCommand::Fork { session, name } => {
                let (recorded, conversation, trust) = self.find(&session, named).await?;
                let title = format!("Fork of {}", recorded.title);
                self.fork(conversation, name, |copy, name| going_on_with(copy, trust, name, title)).await
            }
            SessionCommand::Rename { session, title } => {
                let title = check_title(&title)?;
                let (recorded, conversation, _) = self.find(&session, named).await?;
                self.require(recorded.provider, |can| can.rename, "keeps no names for its sessions").await?;
                let owner = recorded.agent.filter(|agent| self.services.view.borrow().agent(agent).is_some());
                let renamed = match owner {
                    Some(agent) => {
                        let rename = |answer| session::Mail::Rename(title.to_owned(), answer);
                        self.session(agent.as_str()).await?.insist(rename).await
                    }
                    None => records::rename(&conversation, title).await,
                };
                renamed.map(done)
            }
        }
    }

    /// `recruit` describes the agent for the copy.
    pub(super) async fn fork(
        &self,
        original: Conversation,
        name: Option<String>,
        recruit: impl FnOnce(Conversation, Option<String>) -> Recruit,
    ) -> Outcome<Reply> {
        self.require(original.program.provider, |can| can.fork, "cannot fork a session").await?;
        // A copy cannot be taken back, so what would be refused afterwards is refused now.
        if let Some(name) = &name {
            self.roster.insist(|answer| crate::roster::Mail::CheckName(name.clone(), answer)).await?;
        }
        let copy = Conversation { id: records::fork(&original).await?, ..original };
        let agent = self.recruit(recruit(copy, name)).await?;
        // Otherwise the lists show two sessions under one title. The fork is good without it.
        let rename = |answer| session::Mail::Rename(agent.profile.name.clone(), answer);
        let _ = self.session(agent.profile.id.as_str()).await?.insist(rename).await;
        Ok(Reply::Agent(agent))
    }

    async fn list_folder(&self, path: &Path, filter: &SessionFilter) -> Outcome<Listing> {
        self.list(&Scope::Folders(with_worktrees(resolve_folder(path)?).await), filter).await
    }

    async fn list(&self, scope: &Scope, filter: &SessionFilter) -> Outcome<Listing> {
        let providers = filter.provider.map_or_else(|| self.services.settings().providers(), |only| vec![only]);
        let programs = providers.into_iter().map(|provider| self.services.agent_program(provider));
        let programs = programs.collect::<Outcome<Vec<_>>>()?;
        let found = futures::future::join_all(programs.iter().map(|program| self.recorded(program, scope)));
        let (found, owners) = futures::join!(found, self.services.store.insist(store::Mail::LoadOwners));
        let (mut listing, owners) = (Listing::default(), owners?);
        for (program, sessions) in programs.iter().zip(found) {
            match sessions {
                Ok(sessions) => listing.sessions.extend(sessions),
                Err(problem) if problem == program.provider.not_installed() => {}
                Err(problem) => listing.problems.push(problem),
            }
        }
        listing.sessions.retain(|session| filter.search.as_ref().is_none_or(|words| session.matches(words)));
        listing.sessions.sort_by_key(|session| Reverse(session.updated));
        listing.sessions.iter_mut().for_each(|session| session.agent = owners.get(&session.id).cloned());
        Ok(listing)
    }

    /// An added agent that is known not to answer is not waited for again.
    async fn recorded(&self, program: &Program, scope: &Scope) -> Outcome<Vec<RecordedSession>> {
        let state = self.services.view.borrow().account(program.provider).map(|account| account.state.clone());
        match (program.provider, state) {
            (Provider::Acp(_), Some(AccountState::Broken(problem))) => Err(problem),
            _ => records::sessions(program, scope).await,
        }
    }

    /// The session, where it goes on, and what naming it says about that folder.
    async fn find(&self, name: &SessionName, named: Trust) -> Outcome<(RecordedSession, Conversation, Trust)> {
        let filter = SessionFilter { provider: name.provider, search: None };
        let recorded = match pick(self.list_folder(&name.path, &filter).await?, name) {
            Ok(recorded) => recorded,
            // One whose own folder is gone can go on in any.
            Err(problem) => {
                let mut homeless = self.list(&Scope::Recent(SEARCHED), &filter).await?;
                homeless.sessions.retain(|session| !session.folder.is_dir());
                pick(homeless, name).map_err(|_| problem)?
            }
        };
        let listed = resolve_folder(&name.path)?;
        // A worktree may be gone, and its branch may have other hooks than the folder that was named.
        let folder = resolve_folder(&recorded.folder).unwrap_or_else(|_| listed.clone());
        let trust = if folder == listed { named } else { Trust::Undecided };
        let view = self.services.view.borrow();
        let decided = view.folders.iter().find(|known| known.path == folder && known.trust != Trust::Undecided);
        let leave = session::may_load(decided.map_or(trust, |known| known.trust), recorded.provider, &folder);
        drop(view);
        let program = self.services.agent_program(recorded.provider)?;
        let conversation =
            Conversation { program, folder, trusted: leave == Ok(true), brain: None, id: recorded.id.clone() };
        Ok((recorded, conversation, trust))
    }
}

pub fn going_on_with(conversation: Conversation, trust: Trust, name: Option<String>, title: String) -> Recruit {
    Recruit {
        name: name.map_or(Name::Like(title), Name::Given),
        provider: conversation.program.provider,
        folder: conversation.folder,
        trust,
        choices: Choices::default(),
        brain: conversation.brain,
        conversation: Some(conversation.id),
    }
}

/// Codex's ids are ordered by time, so neighbours differ only at the end.
fn pick(listing: Listing, name: &SessionName) -> Outcome<RecordedSession> {
    let typed = name.id.trim().to_lowercase();
    let has_part = |id: String| typed.len() >= MIN_ID_CHARS && (id.starts_with(&typed) || id.ends_with(&typed));
    let (exact, others): (Vec<_>, Vec<_>) =
        listing.sessions.into_iter().partition(|session| session.id.to_lowercase() == typed);
    let mut found = exact;
    if found.is_empty() {
        found = others.into_iter().filter(|session| has_part(session.id.to_lowercase())).collect();
    }
    if found.len() > 1 {
        let candidates =
            found.iter().take(SHOWN_CANDIDATES).map(|session| format!("{} ({})", session.id, session.title));
        let remedy = format!("Use a whole id, such as: {}.", candidates.collect::<Vec<_>>().join(", "));
        return Err(Problem::new(format!("\"{}\" could mean {} sessions.", name.id, found.len()), remedy));
    }
    let absent = format!("{} has no session \"{}\".", name.path.display(), name.id);
    found.pop().ok_or_else(|| match listing.problems.into_iter().next() {
        Some(problem) => problem.led_by(&absent),
        None => Problem::new(absent, "`tandem session list` shows its sessions."),
    })
}

fn check_title(title: &str) -> Outcome<&str> {
    let title = title.trim();
    if title.is_empty() || title.chars().count() > MAX_TITLE_CHARS || title.chars().any(char::is_control) {
        let remedy = format!("Use 1 to {MAX_TITLE_CHARS} characters on one line.");
        return Err(Problem::new("That cannot be a session's title.", remedy));
    }
    Ok(title)
}
