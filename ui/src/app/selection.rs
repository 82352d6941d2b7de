//! Which agent is shown.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use iced::Task;
use tandem_protocol::{Agent, AgentCommand, AgentId, AgentState, Command, Reply, Snapshot};

use super::{App, Message, after};
use crate::thread::Thread;
use crate::{provider, session, sidebar, welcome};

/// In the data folder: the id of the agent that was shown last.
const LAST_SHOWN: &str = "last-shown";
/// An agent that is only passed on the way to another is not warmed.
const LINGER: Duration = Duration::from_millis(200);

impl App {
    pub(super) fn selected(&self) -> Option<&AgentId> {
        self.thread.as_ref().map(Thread::agent)
    }

    pub(super) fn agent(&self) -> Option<&Agent> {
        self.snapshot.agent(self.selected()?)
    }

    pub(super) fn select(&mut self, agent: AgentId) -> Task<Message> {
        if self.selected() == Some(&agent) {
            return self.focus_input();
        }
        // If this fails, the next window opens on another agent: not worth a complaint.
        let _ = fs::write(self.home.root().join(LAST_SHOWN), agent.as_str());
        let save = self.selected().cloned().map_or_else(Task::none, |left| self.save_draft(&left));
        self.answers.extend(self.thread.take().and_then(Thread::leave));
        let watch = self.thread.insert(Thread::new(agent.clone(), self.answers.remove(&agent))).watch();
        (self.refusal, self.typing, self.recent) = (None, None, None);
        Task::batch([
            self.focus_input(),
            sidebar::reveal_selected(),
            save,
            self.run(watch),
            self.load_draft(agent.clone()),
            after(LINGER, Message::Lingered(agent)),
        ])
    }

    /// Starts the shown agent's process. If that fails, its next message will say why.
    pub(super) fn warm(&self) -> Task<Message> {
        let can_start =
            |agent: &&Agent| !agent.vitals.elsewhere && !provider::is_stranded(&self.snapshot, &agent.profile);
        let Some(agent) = self.agent().filter(can_start) else { return Task::none() };
        self.hub.call(Command::Agent(AgentCommand::Warm { agent: agent.profile.id.to_string() })).discard()
    }

    /// The shown agent's, or else the one added last.
    pub(super) fn nearest_folder(&self) -> Option<PathBuf> {
        let beside = self.agent().map(|agent| &agent.profile.folder);
        beside.or(self.snapshot.folders.last().map(|folder| &folder.path)).cloned()
    }

    pub(super) fn select_neighbour(&mut self, step: isize) -> Task<Message> {
        let listed: Vec<_> = sidebar::agents(&self.snapshot).map(|agent| &agent.profile.id).collect();
        let Some(at) = listed.iter().position(|id| Some(*id) == self.selected()) else { return Task::none() };
        self.select(listed[(at as isize + step).rem_euclid(listed.len() as isize) as usize].clone())
    }

    /// Sees to it that some agent is selected whenever there is one.
    pub(super) fn keep_selection(&mut self) -> Task<Message> {
        if let Some(agent) = self.awaited.take_if(|agent| self.snapshot.agent(agent).is_some()) {
            return self.select(agent);
        }
        if self.agent().is_some() {
            return Task::none();
        }
        self.thread = None;
        let last_shown = fs::read_to_string(self.home.root().join(LAST_SHOWN)).unwrap_or_default();
        match most_pressing(&self.snapshot, &last_shown) {
            Some(agent) => self.select(agent),
            None if self.ready && self.recent.is_none() => self.find_recent(),
            None => Task::none(),
        }
    }

    fn find_recent(&mut self) -> Task<Message> {
        self.recent = Some(Vec::new());
        self.hub.call(session::recent(welcome::RECENT_SESSIONS)).map(|outcome| match outcome {
            Ok(Reply::Sessions(listing)) => Message::Recent(listing.sessions),
            _ => Message::Recent(Vec::new()),
        })
    }
}

fn most_pressing(snapshot: &Snapshot, last_shown: &str) -> Option<AgentId> {
    let rank = |agent: &&Agent| {
        (
            agent.state != AgentState::NeedsYou,
            agent.state != AgentState::Working,
            agent.profile.id.as_str() != last_shown,
        )
    };
    snapshot.agents.iter().min_by_key(rank).map(|agent| agent.profile.id.clone())
}

#[cfg(test)]
mod tests {
    use tandem_protocol::{Permissions, Profile, Provider};

    use super::*;

    fn agent(state: AgentState) -> Agent {
        let (id, name, folder) = (AgentId::random(), "Claude".into(), "/project".into());
        let (provider, permissions) = (Provider::Claude, Permissions::Ask);
        let profile =
            Profile { id, name, provider, folder, model: None, effort: None, permissions, plan: false, brain: None };
        Agent { profile, state, vitals: Default::default() }
    }

    #[test]
    fn the_window_opens_on_who_needs_you_then_who_works_then_who_was_shown_last() {
        let states = [AgentState::Idle, AgentState::Idle, AgentState::Working, AgentState::NeedsYou];
        let mut snapshot = Snapshot { agents: states.map(agent).into(), ..Snapshot::default() };
        let last_shown = snapshot.agents[1].profile.id.to_string();
        while !snapshot.agents.is_empty() {
            let chosen = most_pressing(&snapshot, &last_shown);
            assert_eq!(chosen, snapshot.agents.pop().map(|agent| agent.profile.id));
        }
    }
}
