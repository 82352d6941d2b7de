//! What can be done with an agent, and with a folder.

use std::path::Path;

use iced::widget::{Column, column};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Command, FolderCommand, Snapshot, Trust};

use super::{FIRST, Message, command, note, separator, value};
use crate::intent::Intent;
use crate::look::Tone;
use crate::provider;
use crate::shortcut::Shortcut;
use crate::widget::label;

pub fn agent<'a>(agent: &Agent, snapshot: &Snapshot) -> Column<'a, Message> {
    let session = agent.vitals.session.as_ref();
    let can = provider::abilities(snapshot, agent.profile.provider);
    let is_ours = session.is_some() && !agent.vitals.elsewhere;
    column![
        command(Icon::Pencil, "Rename…", Some(Shortcut::Rename), Intent::RenameAgent).id(FIRST),
        (session.is_some() && can.fork).then(|| command(Icon::GitFork, "Fork", None, Intent::fork(&agent.profile))),
        (is_ours && can.compact).then(|| command(Icon::Shrink, "Compact now", None, Intent::compact(&agent.profile))),
        session.map(|session| command(Icon::Copy, "Copy session id", None, Intent::Copy(session.clone()))),
        is_ours.then(|| command(Icon::SquareTerminal, "Continue in a terminal", None, Intent::ContinueInTerminal)),
        separator(),
        command(Icon::X, "Remove from the sidebar…", None, Intent::RemoveAgent),
    ]
}

pub fn folder<'a>(path: &Path, snapshot: &Snapshot) -> Column<'a, Message> {
    let Some(folder) = snapshot.folders.iter().find(|folder| folder.path == path) else { return column![] };
    let trust = |name, about, trust| {
        let set = FolderCommand::Trust { path: path.to_owned(), revoke: trust == Trust::Refused };
        value(label(name, Tone::Text), about, folder.trust == trust, Intent::run(Command::Folder(set)))
    };
    column![
        command(Icon::Plus, "New agent…", Some(Shortcut::NewAgent), Intent::NewAgent(path.to_owned())).id(FIRST),
        command(Icon::History, "Recorded sessions…", None, Intent::Sessions(Some(path.to_owned()))),
        separator(),
        trust("Trusted", "Its own hooks and MCP servers run, as you.", Trust::Trusted),
        trust("Not trusted", "Agents work without them.", Trust::Refused),
        (folder.trust == Trust::Undecided).then(|| note("You will be asked if it has any.")),
        separator(),
        command(Icon::X, "Remove from the sidebar…", None, Intent::RemoveFolder(folder.clone())),
    ]
}
