use iced::Element;
use tandem_protocol::{Agent, AgentCommand, AgentId, Command};

use super::{FIRST, Message};
use crate::widget::field;

pub struct Form {
    agent: AgentId,
    pub name: String,
}

impl Form {
    pub fn new(agent: &Agent) -> Self {
        Self { agent: agent.profile.id.clone(), name: agent.profile.name.clone() }
    }

    pub fn command(&self) -> Option<Command> {
        let (agent, name) = (self.agent.to_string(), self.name.trim().to_owned());
        (!name.is_empty()).then_some(Command::Agent(AgentCommand::Rename { agent, name }))
    }

    pub fn view(&self) -> Element<'_, Message> {
        field("Name", &self.name, Message::Rename).id(FIRST).into()
    }
}
