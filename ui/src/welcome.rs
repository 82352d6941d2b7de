//! What fills the window while there is no agent, and the providers' set-up notice.

use iced::widget::{Column, center, column, container, row};
use iced::{Center, Element, Fill};
use tandem_protocol::{AccountState, Provider, Snapshot};

use crate::look::{Tone, font, size, space, style};
use crate::shortcut::Shortcut;
use crate::sidebar::Message;
use crate::widget::{Button, Kind, caption, divider, icon, inline, label, orb, problem, provider_icon, scroll, title};

const WIDTH: f32 = 520.0;
const ABOUT: &str = "Run Claude Code and Codex side by side, and talk to them. They keep working when you close the \
    window, and your voice stays on this machine.";

pub fn view(snapshot: &Snapshot) -> Element<'_, Message> {
    let (help, start) = match snapshot.folders.last() {
        None => (
            "Add a folder for an agent to work in.",
            Button::with_keys("Add a folder", Shortcut::AddFolder, Kind::Primary).on_press(Message::AddFolder),
        ),
        Some(folder) => (
            "Start one in a folder, then type or talk to it.",
            Button::with_keys("New agent", Shortcut::NewAgent, Kind::Primary)
                .on_press(Message::NewAgent(folder.path.clone())),
        ),
    };
    let (heading, help) = match snapshot.settings.welcome {
        true => (title("Welcome to Tandem").size(size::DISPLAY), ABOUT),
        false => (title("No agents yet"), help),
    };
    let help = label(help, Tone::Muted).size(size::BODY).line_height(size::leading(size::BODY)).center();
    let page = column![
        column![orb::mark(56.0), heading, help].spacing(space::S).align_x(Center),
        (snapshot.settings.welcome || none_ready(snapshot)).then(|| providers(snapshot)),
        start,
    ];
    let page = container(page.spacing(space::XL).align_x(Center).max_width(WIDTH)).center_x(Fill).padding(space::XL);
    center(scroll("welcome", page)).into()
}

/// Unknown until the hub's first check.
pub fn state_of(snapshot: &Snapshot, provider: Provider) -> Option<&AccountState> {
    snapshot.accounts.iter().find(|account| account.provider == provider).map(|account| &account.state)
}

pub fn needs_set_up(snapshot: &Snapshot, provider: Provider) -> bool {
    state_of(snapshot, provider).is_some_and(|state| *state != AccountState::Ready)
}

pub fn none_ready(snapshot: &Snapshot) -> bool {
    Provider::BUILT_IN.into_iter().all(|provider| needs_set_up(snapshot, provider))
}

fn providers(snapshot: &Snapshot) -> Element<'_, Message> {
    let mut list = Column::new();
    for (index, provider) in Provider::BUILT_IN.into_iter().enumerate() {
        list = list.push((index > 0).then(divider)).push(account(snapshot, provider).padding(space::M));
    }
    let advice = "No agent is ready yet. Run one of these in a terminal; Tandem notices when it is done.";
    let advice = none_ready(snapshot).then(|| caption(advice, Tone::Muted).center());
    column![container(list).style(style::card), advice].spacing(space::S).align_x(Center).into()
}

/// A provider's state, and the command that would make it ready.
pub fn account<'a, M: Clone + 'a>(snapshot: &'a Snapshot, provider: Provider) -> Column<'a, M> {
    let (state, tone, remedy) = match state_of(snapshot, provider) {
        None => ("Checking…", Tone::Faint, None),
        Some(AccountState::Ready) => ("Ready", Tone::Good, None),
        Some(AccountState::NotInstalled) => {
            ("Not installed", Tone::Warning, provider.install_command().map(problem::command))
        }
        Some(AccountState::SignedOut) => {
            ("Not signed in", Tone::Warning, provider.sign_in_command().map(problem::command))
        }
        Some(AccountState::Broken(problem)) => {
            ("Not working", Tone::Danger, Some(problem::explained(problem, Tone::Danger)))
        }
    };
    let name = label(provider.to_string(), Tone::Text).font(font::MEDIUM).width(Fill);
    let heading = inline(row![icon(provider_icon(provider), Tone::Muted), name, caption(state, tone)]);
    column![heading, remedy].spacing(space::S)
}
