use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;
use tandem_protocol::{
    AgentId, Brain, Choices, Event, Outcome, PROVIDERS_CHOICE, Permissions, Problem, Profile, Provider, Trust,
};
use tandem_storage::{AgentRecord, Write};

use super::{Plan, Roster, names};

/// An agent to be.
pub struct Recruit {
    pub name: Name,
    pub provider: Provider,
    pub folder: PathBuf,
    /// For the folder, if nothing has been decided about it.
    pub trust: Trust,
    pub choices: Choices,
    pub brain: Option<Brain>,
    /// The conversation that it goes on with.
    pub conversation: Option<String>,
}

pub enum Name {
    Given(String),
    /// Made from this title.
    Like(String),
}

pub fn choose(profile: Profile, choices: Choices) -> Profile {
    let pick = |chosen: Option<String>, present: Option<String>| {
        let chosen = chosen.map(|chosen| chosen.trim().to_owned()).or(present);
        chosen.filter(|chosen| !chosen.is_empty() && chosen != PROVIDERS_CHOICE)
    };
    Profile {
        model: pick(choices.model, profile.model),
        effort: pick(choices.effort, profile.effort),
        permissions: choices.permissions.unwrap_or(profile.permissions),
        plan: choices.plan.unwrap_or(profile.plan),
        ..profile
    }
}

impl Roster {
    pub(super) fn create(&self, recruit: Recruit, owners: &HashMap<String, AgentId>) -> Plan<Profile> {
        let Recruit { name, provider, folder, trust, choices, brain, conversation } = recruit;
        let (mut writes, folder) = self.add_folder(&folder, trust)?;
        // Two agents on one conversation would fork it.
        let owner = conversation.as_ref().and_then(|conversation| owners.get(conversation));
        if let Some(AgentRecord { profile, .. }) = self.agents.iter().find(|agent| Some(&agent.profile.id) == owner) {
            let remedy = match self.folder(&profile.folder) {
                Some(_) => "Send to that agent, or fork the session.",
                None => "Add its folder again to bring it back, or fork the session.",
            };
            return Err(Problem::new(format!("That session is already the agent \"{}\".", profile.name), remedy));
        }
        let id = AgentId::random();
        let name = match name {
            Name::Given(name) => names::vacant(&self.listed_agents(), &name, &id)?,
            Name::Like(title) => names::like(&self.listed_agents(), &title),
        };
        let (folder, permissions) = (folder.path, Permissions::Ask);
        let plain = Profile { id, name, provider, folder, model: None, effort: None, permissions, plan: false, brain };
        let profile = choose(plain, choices);
        tandem_providers::check_launch(&self.kept.services.agent_program(provider)?, &profile)?;
        writes.push(Write::Agent(AgentRecord { profile: profile.clone(), created: Timestamp::now() }));
        writes.extend(conversation.map(|conversation| Write::Conversations(profile.id.clone(), vec![conversation])));
        let created = Event::AgentCreated { agent: profile.id.clone(), name: profile.name.clone(), provider };
        self.kept.services.store.record(created);
        Ok((writes, profile))
    }

    pub(super) fn rename(&self, agent: &str, name: &str) -> Plan<()> {
        let listed = self.listed_agents();
        self.change(agent, |profile| Ok(Profile { name: names::vacant(&listed, name, &profile.id)?, ..profile }))
    }

    pub(super) fn change(&self, agent: &str, change: impl FnOnce(Profile) -> Outcome<Profile>) -> Plan<()> {
        let id = &names::resolve(&self.listed_agents(), agent)?.id;
        let record = self.agents.iter().find(|record| record.profile.id == *id).expect("it was just listed");
        Ok((vec![Write::Agent(AgentRecord { profile: change(record.profile.clone())?, created: record.created })], ()))
    }
}
