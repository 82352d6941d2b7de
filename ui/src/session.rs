//! A recorded session: how it is listed, and the commands that take it up.

use std::path::Path;

use iced::widget::{Row, column, row};
use iced::{Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{AgentId, Command, RecordedSession, SessionCommand, SessionFilter, SessionName, Snapshot};

use crate::intent::Intent;
use crate::look::{Tone, font, space};
use crate::widget::{caption, elide, fact, icon, inline, one_line};
use crate::{provider, words};

pub const ROW_HEIGHT: f32 = 50.0;

pub fn recent(limit: usize) -> Command {
    Command::Session(SessionCommand::Recent { limit, filter: SessionFilter::default() })
}

/// `listed_in` is the folder whose list it came from, which for a worktree's session is not its own.
pub fn name(session: &RecordedSession, listed_in: Option<&Path>) -> SessionName {
    let path = listed_in.unwrap_or(&session.folder).to_owned();
    SessionName { path, id: session.id.clone(), provider: Some(session.provider) }
}

pub fn import(session: &RecordedSession, listed_in: Option<&Path>) -> Command {
    Command::Session(SessionCommand::Import { session: name(session, listed_in), name: None })
}

/// Its agent, unless that left the sidebar with its folder.
pub fn agent(session: &RecordedSession, snapshot: &Snapshot) -> Option<AgentId> {
    session.agent.clone().filter(|agent| snapshot.agent(agent).is_some())
}

/// Shows its agent, which is made first if there is none.
pub fn open(session: &RecordedSession, snapshot: &Snapshot) -> Intent {
    agent(session, snapshot).map_or_else(|| Intent::Start(import(session, None).into()), Intent::Select)
}

pub fn summary<'a, M: 'a>(session: &'a RecordedSession, listed_in: Option<&Path>, snapshot: &Snapshot) -> Row<'a, M> {
    let added = session.agent.as_ref().map(|agent| match snapshot.agent(agent).map(|agent| &agent.profile.name) {
        Some(name) if !session.title.starts_with(name) => format!("added as {}", elide(name, 20)),
        Some(_) => "added".into(),
        None => "in a removed folder".into(),
    });
    let marks = [
        session.elsewhere.then_some((Icon::Eye, "running elsewhere".to_owned(), Tone::Accent)),
        added.map(|words| (Icon::Check, words, Tone::Good)),
    ];
    let heading = row![one_line(&session.title, Tone::Text).font(font::MEDIUM)]
        .extend(marks.into_iter().flatten().map(|(sign, words, tone)| fact(sign, words, tone).into()))
        .push(caption(words::age(session.updated), Tone::Faint));

    let folder = (listed_in != Some(&session.folder)).then(|| (Icon::Folder, words::folder_name(&session.folder)));
    let places = [folder, session.branch.clone().map(|branch| (Icon::GitBranch, branch))];
    let places =
        places.into_iter().flatten().map(|(sign, name)| fact(sign, elide(&name, 20).into_owned(), Tone::Faint).into());
    let prompt = session.first_prompt.as_deref().filter(|prompt| *prompt != session.title).unwrap_or_default();
    let details = row(places)
        .push(one_line(prompt, Tone::Muted).small())
        .push(session.bytes.map(|size| caption(words::bytes(size), Tone::Faint)));

    let lines = column![inline(heading).spacing(space::M), inline(details).spacing(space::M)].spacing(space::HAIR);
    inline(row![icon(provider::mark(session.provider), Tone::Muted), lines.width(Fill)])
        .spacing(space::M)
        .height(ROW_HEIGHT)
        .padding(padding::horizontal(space::M))
}
