//! Folders and their agents.

use iced::widget::{Column, Row, column, container, row, space as gap};
use iced::{Element, Fill, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, AgentId, AgentState, Folder, Snapshot};

use crate::intent::Intent;
use crate::look::{Tone, font, size, space, style};
use crate::menu::Topic;
use crate::shortcut::Shortcut;
use crate::widget::{Button, Kind, caption, focus, glyph, hint, icon, inline, label, one_line, orb, scroll};
use crate::{provider, words};

const WIDTH: f32 = 251.0;
const DOT: f32 = 6.0;
const SELECTED: &str = "selected-agent";

pub fn reveal_selected<M: Send + 'static>() -> Task<M> {
    focus::reveal_control(SELECTED)
}

/// The agents in the order in which they are listed.
pub fn agents(snapshot: &Snapshot) -> impl Iterator<Item = &Agent> {
    snapshot.folders.iter().flat_map(|folder| agents_in(snapshot, folder))
}

fn agents_in<'a>(snapshot: &'a Snapshot, folder: &'a Folder) -> impl Iterator<Item = &'a Agent> {
    snapshot.agents.iter().filter(|agent| agent.profile.folder == folder.path)
}

pub fn view<'a>(snapshot: &'a Snapshot, selected: Option<&AgentId>) -> Element<'a, Intent> {
    let name = label("Tandem", Tone::Text).font(font::BOLD).size(size::BODY);
    let brand = inline(row![orb::mark(20.0), name]).height(size::BAR).padding([0.0, space::L - space::HAIR]);

    let mut folders = column(snapshot.folders.iter().map(|folder| section(snapshot, folder, selected).into()));
    if snapshot.folders.is_empty() {
        let help = caption("No folders yet", Tone::Faint);
        folders = folders.push(container(help).padding(space::S));
    }
    let folders = scroll("sidebar", folders.spacing(space::M).padding([space::XS, space::S])).height(Fill);

    let footer = column![
        entry(Icon::History, "Sessions", Some(Shortcut::Sessions), Intent::Sessions(None)),
        entry(Icon::FolderPlus, "Add folder", Some(Shortcut::AddFolder), Intent::AddFolder),
        entry(Icon::Settings, "Settings", Some(Shortcut::Settings), Intent::Settings),
    ];
    container(column![brand, folders, footer.padding(space::S)]).width(WIDTH).style(style::sidebar).into()
}

fn section<'a>(snapshot: &'a Snapshot, folder: &'a Folder, selected: Option<&AgentId>) -> Column<'a, Intent> {
    let new_agent = Intent::NewAgent(folder.path.clone());
    let name = one_line(&folder.name, Tone::Muted).small().font(font::BOLD);
    let menu = Topic::Folder(folder.path.clone()).opened_by(Button::icon(Icon::Ellipsis).small());
    let heading = row![
        hint(name, words::short_path(&folder.path), None),
        hint(menu, "Sessions, trust and more", Some(Shortcut::FolderMenu)),
        hint(Button::icon(Icon::Plus).small().on_press(new_agent.clone()), "New agent", Some(Shortcut::NewAgent)),
    ];
    let heading = inline(heading).spacing(0).height(size::CONTROL).padding(padding::left(space::S).right(space::HAIR));

    let microphone = snapshot.voice.as_ref().map(|voice| &voice.agent);
    let rows = agents_in(snapshot, folder).map(|agent| {
        let id = Some(&agent.profile.id);
        let row = agent_row(agent, id == microphone);
        if id == selected { row.kind(Kind::Current).id(SELECTED) } else { row }.into()
    });
    let first = agents_in(snapshot, folder).next().is_none().then(|| {
        let sessions = Intent::Sessions(Some(folder.path.clone()));
        column![
            entry(Icon::Plus, "New agent", None, new_agent),
            entry(Icon::History, "Recorded sessions", None, sessions)
        ]
    });
    column![heading].extend(rows).push(first).spacing(space::HAIR)
}

fn agent_row(agent: &Agent, has_microphone: bool) -> Button<'_, Intent> {
    let mark = match agent.state {
        AgentState::NeedsYou => Some((agent.state.to_string(), Tone::Warning)),
        _ if agent.vitals.elsewhere => Some(("elsewhere".into(), Tone::Faint)),
        AgentState::Working => Some((agent.state.to_string(), Tone::Accent)),
        _ if agent.vitals.continues_at.is_some() => Some(("waiting".into(), Tone::Faint)),
        AgentState::Failed => Some((agent.state.to_string(), Tone::Danger)),
        AgentState::Idle => {
            (agent.vitals.background > 0).then(|| (words::counted(agent.vitals.background, "job"), Tone::Accent))
        }
    };
    let state = mark.map(|(words, tone)| {
        let dot = container(gap()).width(DOT).height(DOT).style(style::solid(tone, DOT));
        inline(row![dot, caption(words, tone)]).spacing(space::XS + space::HAIR)
    });
    let line = row![
        glyph(provider::mark(agent.profile.provider)),
        one_line(&agent.profile.name, Tone::Text),
        has_microphone.then(|| icon(Icon::Mic, Tone::Accent).size(size::UI)),
        state,
    ];
    list_row(line, Intent::Select(agent.profile.id.clone()))
}

fn entry<'a>(sign: Icon, words: &'a str, shortcut: Option<Shortcut>, intent: Intent) -> Button<'a, Intent> {
    let keys = shortcut.map(|shortcut| caption(shortcut.label(), Tone::Faint));
    list_row(row![glyph(sign), label(words, Tone::Muted).width(Fill), keys], intent)
}

fn list_row(line: Row<'_, Intent>, intent: Intent) -> Button<'_, Intent> {
    Button::new(inline(line).height(size::CONTROL + space::HAIR).padding([0.0, space::S])).on_press(intent)
}
