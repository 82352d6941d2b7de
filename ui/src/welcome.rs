//! What fills the window while there is no agent.

use iced::widget::{Column, center, column, container, row};
use iced::{Center, Element, Fill};
use tandem_protocol::{RecordedSession, Snapshot};

use crate::intent::Intent;
use crate::look::{Tone, font, size, space, style};
use crate::shortcut::Shortcut;
use crate::widget::{Button, Kind, caption, chip, divider, inline, label, orb, scroll, title};
use crate::{provider, session};

pub const RECENT_SESSIONS: usize = 4;
const WIDTH: f32 = 540.0;
const ABOUT: &str = "Run Claude Code, Codex and Grok side by side, and talk to them. They keep working when you close \
    the window, and your voice stays on this machine.";

pub fn view<'a>(snapshot: &'a Snapshot, recent: &'a [RecordedSession]) -> Element<'a, Intent> {
    let (help, start) = match snapshot.folders.last() {
        None => (
            "Add a folder for an agent to work in.",
            Button::with_keys("Add a folder", Shortcut::AddFolder, Kind::Primary).on_press(Intent::AddFolder),
        ),
        Some(folder) => (
            "Start one in a folder, then type or talk to it.",
            Button::with_keys("New agent", Shortcut::NewAgent, Kind::Primary)
                .on_press(Intent::NewAgent(folder.path.clone())),
        ),
    };
    let (heading, help) = match snapshot.settings.welcome {
        true => (title("Welcome to Tandem").size(size::DISPLAY), ABOUT),
        false => (title("No agents yet"), help),
    };
    let help = label(help, Tone::Muted).size(size::BODY).line_height(size::leading(size::BODY)).center();
    let page = column![
        column![orb::mark(56.0), heading, help].spacing(space::S).align_x(Center),
        start,
        (!recent.is_empty()).then(|| sessions(recent, snapshot)),
        (snapshot.settings.welcome || provider::none_ready(snapshot)).then(|| providers(snapshot)),
    ];
    let page = container(page.spacing(space::XL).align_x(Center).max_width(WIDTH)).center_x(Fill).padding(space::XL);
    center(scroll("welcome", page)).into()
}

fn sessions<'a>(recent: &'a [RecordedSession], snapshot: &Snapshot) -> Element<'a, Intent> {
    let rows = recent.iter().map(|recorded| {
        Button::new(session::summary(recorded, None, snapshot)).on_press(session::open(recorded, snapshot)).into()
    });
    let all = row![caption("All sessions", Tone::Accent), caption(Shortcut::Sessions.label(), Tone::Faint)];
    let heading = row![
        caption("Pick up where you left off", Tone::Muted).font(font::MEDIUM).width(Fill),
        chip(all).on_press(Intent::Sessions(None)),
    ];
    column![inline(heading), container(column(rows)).padding(space::XS).style(style::card)].spacing(space::XS).into()
}

fn providers(snapshot: &Snapshot) -> Element<'_, Intent> {
    let mut list = Column::new();
    for (index, provider) in snapshot.settings.providers().into_iter().enumerate() {
        list = list.push((index > 0).then(divider)).push(provider::account(snapshot, provider).padding(space::M));
    }
    let advice = "No agent is ready yet. Run one of these in a terminal; Tandem notices when it is done.";
    let advice = provider::none_ready(snapshot).then(|| caption(advice, Tone::Muted).center());
    column![container(list).style(style::card), advice].spacing(space::S).align_x(Center).into()
}
