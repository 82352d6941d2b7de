//! Editing a message that waits in the queue. If it leaves meanwhile, the hub refuses and the new text stays here.

use iced::Element;
use iced::widget::column;
use tandem_protocol::{AgentId, Command, ItemId, QueueCommand, UserMessage};

use super::{FIRST, Message};
use crate::composer::Text;
use crate::look::space;
use crate::widget::Gate;

pub struct Form {
    agent: AgentId,
    message: ItemId,
    has_images: bool,
    pub text: Text,
}

impl Form {
    pub fn new(agent: AgentId, id: ItemId, message: &UserMessage) -> Self {
        let mut text = Text::default();
        text.prepend(&message.text);
        Self { agent, message: id, has_images: !message.images.is_empty(), text }
    }

    pub fn command(&self) -> Option<Command> {
        let (agent, message) = (self.agent.to_string(), self.message.0.clone());
        let text = self.text.whole().trim_end().to_owned();
        (self.has_images || !text.is_empty()).then_some(Command::Queue(QueueCommand::Edit { agent, message, text }))
    }

    pub fn view(&self) -> Element<'_, Message> {
        let editor = self.text.editor(Message::Queued, |_| Message::Confirm).id(FIRST);
        let editor = Gate::still(editor.padding(space::M).min_height(66).max_height(300));
        column![editor, self.text.held().map(|card| card.map(Message::Queued))].spacing(space::S).into()
    }
}
