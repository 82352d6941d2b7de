//! Editing a message that waits in the queue. If it leaves meanwhile, the hub refuses and the new text stays here.

use iced::Element;
use iced::widget::text::Wrapping;
use iced::widget::text_editor;
use iced::widget::text_editor::{Action, Content, Motion};
use tandem_protocol::{AgentId, Command, ItemId, QueueCommand, UserMessage};

use super::{FIRST, Message};
use crate::composer::enter_submits;
use crate::look::{size, space, style};
use crate::widget::Gate;

pub struct Form {
    agent: AgentId,
    message: ItemId,
    has_images: bool,
    pub content: Content,
}

impl Form {
    pub fn new(agent: AgentId, id: ItemId, message: &UserMessage) -> Self {
        let mut content = Content::with_text(&message.text);
        content.perform(Action::Move(Motion::DocumentEnd));
        Self { agent, message: id, has_images: !message.images.is_empty(), content }
    }

    pub fn command(&self) -> Option<Command> {
        let (agent, message) = (self.agent.to_string(), self.message.0.clone());
        let text = self.content.text().trim_end().to_owned();
        (self.has_images || !text.is_empty()).then_some(Command::Queue(QueueCommand::Edit { agent, message, text }))
    }

    pub fn view(&self) -> Element<'_, Message> {
        let editor = text_editor(&self.content)
            .id(FIRST)
            .on_action(Message::Queued)
            .key_binding(|press| enter_submits(press, |_| Message::Confirm))
            .size(size::BODY)
            .line_height(size::leading(size::BODY))
            .wrapping(Wrapping::WordOrGlyph)
            .padding(space::M)
            .min_height(66)
            .max_height(300)
            .style(style::editor);
        Gate::still(editor).into()
    }
}
