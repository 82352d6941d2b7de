//! Where messages are typed.

pub mod controls;
mod draft;
pub mod meters;
mod text;

use std::path::{Path, PathBuf};

use iced::keyboard::Modifiers;
use iced::widget::{container, operation, row, stack};
use iced::{Element, Fill, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Snapshot};

pub use draft::Draft;
pub use text::{Change, Text};

use crate::look::{Tone, size, space};
use crate::shortcut::{Shortcut, chord};
use crate::thumbnail::{self, Thumbnails};
use crate::widget::{Button, Gate, Kind, hint, inline, one_line, scroll_sideways};
use crate::{provider, words};

const EDITOR: &str = "composer";
const MAX_HEIGHT: f32 = 220.0;

#[derive(Clone, Debug)]
pub enum Message {
    Edit(Change),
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

/// A turn or a background job is running, or a turn will go on when a limit resets.
pub fn can_stop(agent: &Agent) -> bool {
    agent.state.is_busy() || agent.vitals.background > 0 || agent.vitals.continues_at.is_some()
}

pub fn view<'a>(draft: &'a Draft, agent: &Agent, snapshot: &Snapshot, thumbnails: &Thumbnails) -> Element<'a, Message> {
    let held = draft.text.held().map(|card| card.map(Message::Edit));
    let attached: Vec<_> = draft.shown_images().map(|image| attachment(image, thumbnails)).chain(held).collect();
    let above = if attached.is_empty() { 0.0 } else { thumbnail::HEIGHT + space::S };
    let editor = draft
        .text
        .editor(Message::Edit, |now| Message::Submit { now })
        .id(EDITOR)
        .placeholder(format!("Message {}", words::address(&agent.profile)))
        .padding(padding::all(space::M).top(space::M + above).bottom(size::CONTROL + space::M))
        .max_height(MAX_HEIGHT + above);
    let attached = (!attached.is_empty()).then(|| {
        let attached = scroll_sideways(row(attached).spacing(space::S));
        container(attached).padding(padding::horizontal(space::M).top(space::M))
    });
    let tools = container(tools(draft, agent, snapshot)).align_bottom(Fill).padding(space::S);
    stack![Gate::still(editor), tools, attached].into()
}

fn attachment<'a>(image: &Path, thumbnails: &Thumbnails) -> Element<'a, Message> {
    let remove = Button::icon(Icon::X).tiny().kind(Kind::Outlined).on_press(Message::Detach(image.to_owned()));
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
    let stops = if !busy && agent.vitals.background > 0 { "Stop the background jobs" } else { "Stop the turn" };
    let send = Button::icon(Icon::ArrowUp).kind(Kind::Primary);
    let send = send.on_press((!draft.is_empty()).then_some(Message::Submit { now: false }));
    inline(row![
        attach,
        container(one_line(keys, Tone::Faint).small()).padding(padding::left(space::XS)),
        can_stop(agent).then(|| hint(stop, stops, Some(Shortcut::Escape))),
        voice,
        hint(send, "Send (Enter)", None),
    ])
    .into()
}
