//! Editing a message that waits in the queue. If it leaves meanwhile, the new words can follow it as a new message.

use std::path::PathBuf;

use iced::Element;
use iced::widget::column;
use tandem_protocol::{AgentCommand, AgentId, Command, ItemId, QueueCommand, UserMessage};

use super::{FIRST, Message};
use crate::composer::Text;
use crate::look::{Tone, space};
use crate::thread::Thread;
use crate::widget::{Gate, label};

pub struct Form {
    agent: AgentId,
    message: ItemId,
    images: Vec<PathBuf>,
    pub text: Text,
    pub has_left: bool,
    /// The hub was last asked to send a new message, not to change the queued one.
    pub sent_anew: bool,
}

impl Form {
    pub fn new(agent: AgentId, id: ItemId, message: &UserMessage) -> Self {
        let mut text = Text::default();
        text.prepend(&message.text);
        Self { agent, message: id, images: message.images.clone(), text, has_left: false, sent_anew: false }
    }

    /// Returns whether the message has just left the queue, or come back to it.
    pub fn follow(&mut self, thread: &Thread) -> bool {
        let has_left = !thread.is_queued(&self.message);
        *thread.agent() == self.agent && std::mem::replace(&mut self.has_left, has_left) != has_left
    }

    pub fn command(&self) -> Option<Command> {
        let (agent, message) = (self.agent.to_string(), self.message.0.clone());
        let text = self.text.whole().trim_end().to_owned();
        (!self.images.is_empty() || !text.is_empty()).then(|| match self.has_left {
            true => Command::Agent(AgentCommand::Send { agent, text, images: self.images.clone(), now: false }),
            false => Command::Queue(QueueCommand::Edit { agent, message, text }),
        })
    }

    pub fn view(&self) -> Element<'_, Message> {
        let editor = self.text.editor(Message::Queued, |_| Message::Confirm).id(FIRST);
        let editor = Gate::still(editor.padding(space::M).min_height(66).max_height(300));
        let left = "The message left the queue without your changes. You can send these words as a new one.";
        let left = self.has_left.then(|| label(left, Tone::Warning));
        column![editor, self.text.held().map(|card| card.map(Message::Queued)), left].spacing(space::S).into()
    }
}
