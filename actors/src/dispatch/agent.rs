//! Commands about one agent.

use std::time::Duration;

use tandem_protocol::{
    Agent, AgentCommand, AgentState, Choices, CommandId, Draft, NewAgent, Outcome, Problem, Profile, Provider,
    QueueCommand, Reply, Response, Trust, Waited,
};
use tandem_providers::COMPACT;

use super::sessions::going_on_with;
use super::{Hub, done};
use crate::roster::{self, Name, Recruit};
use crate::session::{self, Change, Outgoing, Said};

impl Hub {
    pub(super) async fn agent(&self, id: CommandId, command: AgentCommand, named: Trust) -> Outcome<Reply> {
        match command {
            AgentCommand::New(new) => self.new_agent(id, new, named).await,
            AgentCommand::List => self.current(|snapshot| Reply::Agents(snapshot.agents.clone())).await,
            AgentCommand::Show { agent } => self.show(&agent).await.map(Reply::Shown),
            AgentCommand::Models { provider } => {
                let account = self.accounts.check(Some(provider)).await?.remove(0);
                let unusable = account.problem().filter(|_| account.offer.models.is_empty());
                unusable.map_or(Ok(Reply::Offered(account.offer.models)), Err)
            }
            AgentCommand::Set { agent, choices } => {
                let profile = self.roster.find(&agent).await?.0;
                let choices = self.check_change(&profile, choices).await?;
                self.roster.ask(|answer| roster::Mail::Choose(profile.id, choices, Some(answer))).await?;
                self.show(&agent).await.map(Reply::Shown)
            }
            AgentCommand::Rename { agent, name } => self.rename(agent, name).await,
            AgentCommand::Fork { agent, name } => self.fork_agent(&agent, name).await,
            AgentCommand::Remove { agent } => self.remove(agent).await.map(done),
            AgentCommand::Send { agent, text, images, now } => {
                let outgoing = Outgoing { images, urgent: now, ..Outgoing::typed(id, text) };
                self.session(&agent).await?.send(outgoing).await.map(Reply::Sent)
            }
            AgentCommand::Compact { agent } => {
                self.session(&agent).await?.send(Outgoing::typed(id, COMPACT.into())).await.map(Reply::Sent)
            }
            AgentCommand::Draft { agent, text, images } => {
                let draft = text.map(|text| Draft { text, images });
                let mail = |answer| session::Mail::Draft(draft.clone(), answer);
                self.session(&agent).await?.insist(mail).await.map(Reply::Draft)
            }
            AgentCommand::Wait { agent, timeout } => self.wait(&agent, timeout).await.map(Reply::Waited),
            AgentCommand::Read { agent, last, before } => {
                let read = |answer| session::Mail::Read { last, before: before.clone(), answer };
                self.session(&agent).await?.insist(read).await.map(Reply::Page)
            }
            // The connection has subscribed; this says whether there is such an agent.
            AgentCommand::Watch { agent } => self.session(&agent).await.map(|_| Reply::Done),
            AgentCommand::Stop { agent } => self.session(&agent).await?.insist(session::Mail::Stop).await.map(done),
            AgentCommand::Answer { agent, decision } => {
                self.respond(&agent, Said::ToOldest(Response::Decide(decision))).await
            }
            AgentCommand::Reply { agent, answers } => self.respond(&agent, Said::Words(answers)).await,
            AgentCommand::Respond { agent, request, response } => {
                self.respond(&agent, Said::To(request, response)).await
            }
            AgentCommand::Warm { agent } => self.session(&agent).await?.ask(session::Mail::Warm).await.map(done),
            AgentCommand::Release { agent } => {
                self.session(&agent).await?.insist(session::Mail::Release).await.map(Reply::Released)
            }
        }
    }

    pub(super) async fn queue(&self, command: QueueCommand) -> Outcome<Reply> {
        let (agent, change) = match command {
            QueueCommand::List { agent } => (agent, None),
            QueueCommand::Edit { agent, message, text } => (agent, Some((message, Change::Edit(text)))),
            QueueCommand::Withdraw { agent, message } => (agent, Some((message, Change::Withdraw))),
            QueueCommand::Now { agent, message } => (agent, Some((message, Change::Hurry))),
        };
        self.session(&agent).await?.ask(|answer| session::Mail::Queue(change, answer)).await.map(Reply::Queue)
    }

    pub(super) async fn recruit(&self, recruit: Recruit) -> Outcome<Agent> {
        let profile = self.roster.ask(|answer| roster::Mail::New(Box::new(recruit), answer)).await?;
        self.show(profile.id.as_str()).await
    }

    async fn show(&self, agent: &str) -> Outcome<Agent> {
        self.session(agent).await?.insist(session::Mail::Show).await
    }

    async fn new_agent(&self, id: CommandId, new: NewAgent, trust: Trust) -> Outcome<Reply> {
        let NewAgent { name, provider, folder, choices, brain, message } = new;
        message.as_deref().map(|text| session::check_message(text, &[])).transpose()?;
        if matches!(provider, Provider::Acp(_)) {
            // Its very first start may set up a store, which two processes at once would collide over.
            self.accounts.recall(provider).await?;
        }
        let brain = self.check_brain(provider, brain, &choices).await?;
        self.check_choices(provider, &choices, choices.model.as_deref(), brain.as_ref()).await?;
        let name = Name::Given(name);
        let agent = self.recruit(Recruit { name, provider, folder, trust, choices, brain, conversation: None }).await?;
        let Some(text) = message else { return Ok(Reply::Agent(agent)) };
        match self.session(agent.profile.id.as_str()).await?.send(Outgoing::typed(id, text)).await?.problem {
            Some(problem) => Err(problem.led_by("The agent was made, but:")),
            None => Ok(Reply::Agent(Agent { state: AgentState::Working, ..agent })),
        }
    }

    async fn rename(&self, agent: String, name: String) -> Outcome<Reply> {
        let (profile, session) = self.roster.find(&agent).await?;
        let title = name.trim().to_owned();
        self.roster.ask(|answer| roster::Mail::Rename { agent, name, answer }).await?;
        // The agent has its name whatever its provider says.
        if let Err(problem) = session.insist(|answer| session::Mail::Rename(title.clone(), answer)).await {
            let lead = format!("{} still lists \"{title}\" under its old name.", profile.provider);
            self.services.raise("rename", problem.led_by(&lead), None);
        }
        Ok(Reply::Done)
    }

    async fn remove(&self, agent: String) -> Outcome<()> {
        let (profile, session) = self.roster.find(&agent).await?;
        // One whose session cannot answer has to be removable too.
        if session.ask(|answer| session::Mail::Queue(None, answer)).await.is_ok_and(|queue| !queue.items.is_empty()) {
            let cause = format!("{} has messages waiting, which would be lost.", profile.name);
            return Err(Problem::new(cause, "Let them go, or withdraw them first."));
        }
        self.roster.ask(|answer| roster::Mail::Remove(agent, answer)).await
    }

    async fn fork_agent(&self, agent: &str, name: Option<String>) -> Outcome<Reply> {
        let (profile, session) = self.roster.find(agent).await?;
        let Profile { name: title, model, effort, permissions, plan, .. } = profile;
        let original = session.insist(session::Mail::Conversation).await?.ok_or_else(|| {
            Problem::new(format!("{title} has no conversation to fork yet."), "Send it a message first.")
        })?;
        let choices = Choices { model, effort, permissions: Some(permissions), plan: Some(plan) };
        let recruit = |copy, name| Recruit { choices, ..going_on_with(copy, Trust::Undecided, name, title) };
        self.fork(original, name, recruit).await
    }

    async fn wait(&self, agent: &str, timeout: Option<Duration>) -> Outcome<Waited> {
        let session = self.session(agent).await?;
        // Picking up is no part of the wait, or a timeout of zero could never see an idle agent.
        session.insist(|answer| session::Mail::Queue(None, answer)).await?;
        let waited = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), session.insist(session::Mail::Wait));
        waited.await.unwrap_or(Ok(Waited { state: AgentState::Working, detail: None, question: false }))
    }

    async fn respond(&self, agent: &str, said: Said) -> Outcome<Reply> {
        self.session(agent).await?.ask(|answer| session::Mail::Respond(said, answer)).await.map(done)
    }
}
