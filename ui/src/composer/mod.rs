//! Where messages are typed.

pub mod controls;
mod draft;
pub mod meters;

use std::path::PathBuf;

use iced::keyboard::{Key, Modifiers, key::Named};
use iced::widget::text::Wrapping;
use iced::widget::text_editor::{Action, Binding, KeyPress, Status};
use iced::widget::{container, operation, row, stack, text_editor};
use iced::{Element, Fill, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Snapshot};

pub use draft::{Draft, paste};

use crate::look::{Tone, size, space, style};
use crate::provider;
use crate::shortcut::{Shortcut, chord};
use crate::thumbnail::{self, Thumbnails};
use crate::widget::{Button, Gate, Kind, caption, elide, hint, inline, one_line, scroll_sideways};

const EDITOR: &str = "composer";
const MAX_HEIGHT: f32 = 220.0;

#[derive(Clone, Debug)]
pub enum Message {
    Edit(Action),
    Submit { now: bool },
    PickImages,
    Attach(Vec<PathBuf>),
    Detach(PathBuf),
    Stop,
    Voice,
}

pub fn focus<M>() -> Task<M> {
    operation::focus(EDITOR)
}

/// A turn is running, or will go on when a limit resets.
pub fn can_stop(agent: &Agent) -> bool {
    agent.state.is_busy() || agent.vitals.continues_at.is_some()
}

pub fn view<'a>(draft: &'a Draft, agent: &Agent, snapshot: &Snapshot, thumbnails: &Thumbnails) -> Element<'a, Message> {
    let has_images = draft.shown_images().next().is_some();
    let above = if has_images { thumbnail::HEIGHT + space::S } else { 0.0 };
    let editor = text_editor(&draft.content)
        .id(EDITOR)
        .placeholder(format!("Message {}", elide(&agent.profile.name, 40)))
        .on_action(Message::Edit)
        .key_binding(|press| enter_submits(press, |now| Message::Submit { now }))
        .size(size::BODY)
        .line_height(size::leading(size::BODY))
        .wrapping(Wrapping::WordOrGlyph)
        .padding(padding::all(space::M).top(space::M + above).bottom(size::CONTROL + space::M))
        .max_height(MAX_HEIGHT + above)
        .style(style::editor);
    let images = has_images.then(|| {
        let images = row(draft.shown_images().map(|image| attachment(image, thumbnails))).spacing(space::S);
        container(scroll_sideways(images)).padding(padding::horizontal(space::M).top(space::M))
    });
    let tools = container(tools(draft, agent, snapshot)).align_bottom(Fill).padding(space::S);
    stack![Gate::still(editor), tools, images].into()
}

fn attachment<'a>(image: &PathBuf, thumbnails: &Thumbnails) -> Element<'a, Message> {
    let remove = Button::icon(Icon::X).tiny().kind(Kind::Outlined).on_press(Message::Detach(image.clone()));
    stack![thumbnails.view(image), container(remove).align_right(Fill).padding(space::XS)].into()
}

fn tools<'a>(draft: &Draft, agent: &Agent, snapshot: &Snapshot) -> Element<'a, Message> {
    let (provider, busy) = (agent.profile.provider, agent.state.is_busy());
    let keys = match busy {
        _ if draft.is_empty() => String::new(),
        true if provider.steers() => format!("Enter queues  ·  {} steers", chord(Modifiers::COMMAND, "Enter")),
        true => "Enter queues it".into(),
        false => format!("Enter sends  ·  {} adds a line", chord(Modifiers::SHIFT, "Enter")),
    };
    let attach = provider::abilities(snapshot, provider).images.then(|| {
        hint(Button::icon(Icon::Paperclip).on_press(Message::PickImages), "Add images", Some(Shortcut::Attach))
    });
    let has_microphone = snapshot.voice.as_ref().is_some_and(|voice| voice.agent == agent.profile.id);
    let (kind, what) = if has_microphone { (Kind::Chosen, "Turn voice off") } else { (Kind::Outlined, "Talk") };
    let voice = hint(Button::icon(Icon::Mic).kind(kind).on_press(Message::Voice), what, Some(Shortcut::Voice));
    let stop = Button::with_icon(Icon::Square, "Stop").on_press(Message::Stop);
    let send = Button::icon(Icon::ArrowUp).kind(Kind::Primary);
    let send = send.on_press((!draft.is_empty()).then_some(Message::Submit { now: false }));
    inline(row![
        attach,
        one_line(caption(keys, Tone::Faint)).padding(padding::left(space::XS)),
        can_stop(agent).then(|| hint(stop, "Stop the turn", Some(Shortcut::Escape))),
        voice,
        hint(send, "Send (Enter)", None),
    ])
    .into()
}

/// `submit` is told whether the command key was held.
pub fn enter_submits<M>(press: KeyPress, submit: fn(bool) -> M) -> Option<Binding<M>> {
    let focused = matches!(press.status, Status::Focused { .. });
    if focused && press.key == Key::Named(Named::Enter) && !press.modifiers.shift() {
        return Some(Binding::Custom(submit(press.modifiers.command())));
    }
    Binding::from_key_press(press)
}
