//! Menus and panels: what opens beside a control. While one is open it has the keyboard, and Esc closes it.

mod actions;
mod context;
mod pickers;
mod place;
mod usage;

use std::path::PathBuf;

use iced::widget::text::IntoFragment;
use iced::widget::{Text, column, container, mouse_area, opaque, operation, row, space as gap};
use iced::{Element, Fill, Task};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Command, HubCommand, Problem, Provider, Snapshot};

pub use place::Place;

use crate::hub::Hub;
use crate::intent::Intent;
use crate::look::{Tone, size, space, style};
use crate::shortcut::Shortcut;
use crate::widget::{Button, Kind, caption, divider, focus, icon, inline, label, scroll};

/// The control that has the focus when a menu opens.
const FIRST: &str = "menu-first";

/// All but `Folder` are about the agent on screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    Agent,
    Folder(PathBuf),
    Model,
    Effort,
    Permissions,
    Usage,
    Context,
}

#[derive(Clone, Debug)]
pub enum Message {
    Choose(Intent),
    Typed(String),
    ShowUsage(Provider),
    Refresh,
    Refreshed(Option<Problem>),
    Close,
}

pub enum Action {
    Run(Task<Message>),
    Close(Option<Intent>),
}

pub struct Menu {
    topic: Topic,
    place: Place,
    typed: String,
    usage: usage::Panel,
}

impl Topic {
    /// Makes this the button beside which the menu opens.
    pub fn opened_by(self, button: Button<'_, Intent>) -> Button<'_, Intent> {
        button.id(self.anchor()).on_press(Intent::Menu(self))
    }

    /// Yields nothing if its button is not there.
    pub fn locate(&self) -> Task<Place> {
        place::of(self.anchor().into())
    }

    fn anchor(&self) -> String {
        format!("{self:?}")
    }
}

impl Menu {
    pub fn open(topic: Topic, place: Place) -> (Self, Task<Message>) {
        let refresh = if topic == Topic::Usage { Task::done(Message::Refresh) } else { Task::none() };
        let menu = Self { topic, place, typed: String::new(), usage: usage::Panel::default() };
        (menu, Task::batch([operation::focus(FIRST).chain(focus::reveal()), refresh]))
    }

    pub fn update(&mut self, message: Message, hub: &Hub) -> Action {
        match message {
            Message::Choose(intent) => return Action::Close(Some(intent)),
            Message::Close => return Action::Close(None),
            Message::Typed(typed) => self.typed = typed,
            Message::ShowUsage(provider) => self.usage.shown = Some(provider),
            Message::Refresh if self.usage.refreshing => {}
            Message::Refresh => {
                self.usage.refreshing = true;
                let usage = hub.call(Command::Hub(HubCommand::Usage { provider: None }));
                return Action::Run(usage.map(|outcome| Message::Refreshed(outcome.err())));
            }
            Message::Refreshed(refusal) => (self.usage.refreshing, self.usage.refusal) = (false, refusal),
        }
        Action::Run(Task::none())
    }

    pub fn view<'a>(&'a self, agent: Option<&'a Agent>, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let (width, content) = match (&self.topic, agent) {
            (Topic::Folder(path), _) => (310.0, actions::folder(path, snapshot)),
            (_, None) => (0.0, column![]),
            (Topic::Agent, Some(agent)) => (250.0, actions::agent(agent, snapshot)),
            (Topic::Model, Some(agent)) => (330.0, pickers::model(&agent.profile, snapshot, &self.typed)),
            (Topic::Effort, Some(agent)) => (180.0, pickers::effort(&agent.profile, snapshot)),
            (Topic::Permissions, Some(agent)) => (300.0, pickers::permissions(&agent.profile, snapshot)),
            (Topic::Usage, Some(agent)) => (380.0, self.usage.view(&agent.profile, snapshot)),
            (Topic::Context, Some(agent)) => (300.0, context::view(agent, snapshot)),
        };
        let panel =
            container(scroll("menu", content).spacing(0)).padding(space::XS + 1.0).width(width).style(style::card);
        let leftwards = matches!(self.topic, Topic::Agent | Topic::Usage | Topic::Context);
        opaque(mouse_area(self.place.beside(opaque(panel), width, leftwards)).on_press(Message::Close))
    }
}

/// A row that does something.
fn command<'a>(sign: Icon, words: &'a str, shortcut: Option<Shortcut>, intent: Intent) -> Button<'a, Message> {
    let keys = shortcut.map(|shortcut| caption(shortcut.label(), Tone::Faint));
    let line = inline(row![icon(sign, Tone::Muted), label(words, Tone::Text).width(Fill), keys]);
    let line = line.height(size::CONTROL).padding([0.0, space::S]);
    Button::new(line).kind(Kind::Listed).on_press(Message::Choose(intent))
}

/// One of several values, with a tick if it is the present one.
fn value<'a>(name: Text<'a>, about: &'a str, present: bool, intent: Intent) -> Button<'a, Message> {
    let words = column![name, (!about.is_empty()).then(|| caption(about, Tone::Faint))].width(Fill);
    let tick = container(row![present.then(|| icon(Icon::Check, Tone::Accent))]).width(size::BODY);
    let line = inline(row![words, tick]).padding([space::XS + 1.0, space::S]);
    Button::new(line).kind(Kind::Listed).on_press(Message::Choose(intent))
}

fn note<'a>(words: impl IntoFragment<'a>) -> Element<'a, Message> {
    container(caption(words, Tone::Faint)).padding([space::XS, space::S]).into()
}

fn separator<'a>() -> Element<'a, Message> {
    column![gap().height(space::XS), divider(), gap().height(space::XS)].into()
}
