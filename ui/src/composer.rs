//! Where messages are typed. Each agent has its own draft.

use std::collections::HashMap;
use std::sync::Arc;

use iced::keyboard::{Key, Modifiers, key::Named};
use iced::widget::text::Wrapping;
use iced::widget::text_editor::{Action, Binding, Content, Edit, KeyPress, Motion, Status};
use iced::widget::{container, operation, row, stack, text_editor};
use iced::{Element, Fill, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, AgentId};

use crate::look::{Tone, size, space, style};
use crate::shortcut::{Shortcut, chord};
use crate::widget::{Button, Gate, Kind, caption, elide, hint, inline, one_line};

const EDITOR: &str = "composer";
const MAX_HEIGHT: f32 = 220.0;

#[derive(Clone, Debug)]
pub enum Message {
    Edit(Action),
    Submit { now: bool },
    Stop,
    Voice,
}

pub enum Event {
    Send { text: String, now: bool },
    Stop,
    Voice,
}

#[derive(Default)]
pub struct Composer {
    drafts: HashMap<AgentId, Content>,
    blank: Content,
}

pub fn focus<M>() -> Task<M> {
    operation::focus(EDITOR)
}

impl Message {
    pub fn insert(text: &str) -> Self {
        Self::Edit(paste(text.to_owned()))
    }
}

fn paste(text: String) -> Action {
    Action::Edit(Edit::Paste(Arc::new(text)))
}

impl Composer {
    pub fn update(&mut self, agent: &AgentId, message: Message) -> Option<Event> {
        let draft = self.drafts.entry(agent.clone()).or_default();
        match message {
            Message::Edit(action) => {
                draft.perform(action);
                None
            }
            Message::Submit { now } => {
                let text = std::mem::take(draft).text().trim_end().to_owned();
                (!text.is_empty()).then_some(Event::Send { text, now })
            }
            Message::Stop => Some(Event::Stop),
            Message::Voice => Some(Event::Voice),
        }
    }

    /// Puts a refused message back, ahead of anything typed since.
    pub fn restore(&mut self, agent: AgentId, text: String) {
        let draft = self.drafts.entry(agent).or_default();
        draft.perform(Action::Move(Motion::DocumentStart));
        draft.perform(paste(if draft.is_empty() { text } else { text + "\n" }));
    }

    pub fn view<'a>(&'a self, agent: &Agent, has_microphone: bool) -> Element<'a, Message> {
        let draft = self.drafts.get(&agent.profile.id).unwrap_or(&self.blank);
        let busy = agent.state.is_busy();
        let editor = text_editor(draft)
            .id(EDITOR)
            .placeholder(format!("Message {}", elide(&agent.profile.name, 40)))
            .on_action(Message::Edit)
            .key_binding(binding)
            .size(size::BODY)
            .line_height(size::leading(size::BODY))
            .wrapping(Wrapping::WordOrGlyph)
            .padding(padding::all(space::M).bottom(size::CONTROL + space::M))
            .max_height(MAX_HEIGHT)
            .style(style::editor);

        let keys = match (draft.is_empty(), busy) {
            (true, _) => String::new(),
            (false, true) => format!("Enter queues it  ·  {} steers the turn", chord(Modifiers::COMMAND, "Enter")),
            (false, false) => format!("Enter sends  ·  {} adds a line", chord(Modifiers::SHIFT, "Enter")),
        };
        let (kind, what) = if has_microphone { (Kind::Chosen, "Turn voice off") } else { (Kind::Outlined, "Talk") };
        let voice = hint(Button::icon(Icon::Mic).kind(kind).on_press(Message::Voice), what, Some(Shortcut::Voice));
        let stop = Button::with_icon(Icon::Square, "Stop").on_press(Message::Stop);
        let send = Button::icon(Icon::ArrowUp).kind(Kind::Primary);
        let send = send.on_press((!draft.is_empty()).then_some(Message::Submit { now: false }));
        let tools = inline(row![
            one_line(caption(keys, Tone::Faint)),
            busy.then(|| hint(stop, "Stop the turn", Some(Shortcut::Escape))),
            voice,
            hint(send, "Send (Enter)", None),
        ]);
        stack![Gate::still(editor), container(tools).align_bottom(Fill).padding(padding::all(space::S).left(space::M))]
            .into()
    }
}

fn binding(press: KeyPress) -> Option<Binding<Message>> {
    let focused = matches!(press.status, Status::Focused { .. });
    if focused && press.key == Key::Named(Named::Enter) && !press.modifiers.shift() {
        return Some(Binding::Custom(Message::Submit { now: press.modifiers.command() }));
    }
    Binding::from_key_press(press)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_message_returns_to_its_own_draft() {
        let (mut composer, first, second) = (Composer::default(), AgentId::random(), AgentId::random());
        composer.update(&first, Message::insert("typed since"));
        composer.restore(first.clone(), "refused".into());
        assert!(composer.update(&second, Message::Submit { now: false }).is_none());
        let sent = composer.update(&first, Message::Submit { now: true });
        assert!(matches!(sent, Some(Event::Send { text, now: true }) if text == "refused\ntyped since"));
    }
}
