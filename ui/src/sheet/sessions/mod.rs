//! The browser of recorded sessions. The arrows move through the list while the search field keeps the focus.

mod list;
mod view;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use iced::Task;
use iced::widget::operation;
use iced::widget::scrollable::Viewport;
use tandem_protocol::{
    Command, Listing, Outcome, Problem, Provider, RecordedSession, Reply, SessionCommand, SessionFilter, Snapshot,
};

use super::{Action, FIRST};
use crate::hub::Hub;
use crate::intent::Intent;
use crate::{provider, session};
use list::List;

/// How many are listed across all folders.
const RECENT: usize = 2000;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const TITLE: &str = "session-title";

#[derive(Clone, Debug)]
pub enum Message {
    Everywhere(bool),
    Listed {
        everywhere: bool,
        outcome: Box<Outcome<Reply>>,
    },
    Search(String),
    Only(Option<Provider>),
    Scrolled(Viewport),
    Click(usize),
    Tick(usize),
    Step {
        rows: isize,
        ticking: bool,
    },
    Page(isize),
    Confirm,
    Fork,
    Rename,
    Title(String),
    KeepTitle,
    /// The hub's answers to what was asked of it, in order.
    Answered(Vec<Outcome<Reply>>),
}

pub struct Form {
    folder: Option<PathBuf>,
    everywhere: bool,
    list: List,
    loading: bool,
    /// Why some sessions are missing.
    gaps: Vec<Problem>,
    refusal: Option<Problem>,
    /// The current session's new title, while it is being typed.
    title: Option<String>,
    waiting: bool,
    last_click: Option<(usize, Instant)>,
}

impl Form {
    /// `folder` is the one that can be listed by itself.
    pub fn new(folder: Option<PathBuf>, everywhere: bool) -> Self {
        let (list, gaps, refusal, title, last_click) = Default::default();
        let everywhere = everywhere || folder.is_none();
        Self { folder, everywhere, list, loading: true, gaps, refusal, title, waiting: false, last_click }
    }

    pub fn is_renaming(&self) -> bool {
        self.title.is_some()
    }

    pub fn load(&self, hub: &Hub) -> Task<Message> {
        let list = |path: &PathBuf| SessionCommand::List { path: path.clone(), filter: SessionFilter::default() };
        let command = self.scope().map_or(session::recent(RECENT), |folder| Command::Session(list(folder)));
        let everywhere = self.everywhere;
        hub.call(command).map(move |outcome| Message::Listed { everywhere, outcome: outcome.into() })
    }

    fn scope(&self) -> Option<&PathBuf> {
        self.folder.as_ref().filter(|_| !self.everywhere)
    }

    pub fn update(&mut self, message: Message, hub: &Hub, snapshot: &Snapshot) -> Action {
        let before = self.list.current().map(|session| session.id.clone());
        let search = || operation::focus(FIRST);
        let task = match message {
            Message::Everywhere(everywhere) => {
                (self.everywhere, self.loading) = (everywhere, true);
                Task::batch([self.list.fill(Vec::new()), self.load(hub), search()])
            }
            Message::Listed { everywhere, .. } if everywhere != self.everywhere => Task::none(),
            Message::Listed { outcome, .. } => {
                let listing = match *outcome {
                    Ok(Reply::Sessions(listing)) => listing,
                    other => Listing { problems: other.err().into_iter().collect(), ..Listing::default() },
                };
                (self.loading, self.gaps) = (false, listing.problems);
                let profiles = snapshot.agents.iter().map(|agent| &agent.profile);
                self.list.names = profiles.map(|profile| (profile.id.clone(), profile.name.clone())).collect();
                self.list.fill(listing.sessions)
            }
            Message::Search(words) => self.list.narrow(words, self.list.only),
            Message::Only(provider) => Task::batch([self.list.narrow(self.list.search.clone(), provider), search()]),
            Message::Scrolled(viewport) => self.list.scrolled(viewport),
            Message::Click(row) => {
                let last = self.last_click.replace((row, Instant::now()));
                if last.is_some_and(|(same, then)| same == row && then.elapsed() < DOUBLE_CLICK) {
                    return self.update(Message::Confirm, hub, snapshot);
                }
                Task::batch([self.list.go_to(row), search()])
            }
            Message::Tick(row) => Task::batch([self.list.tick(row), search()]),
            Message::Step { rows, ticking } => self.list.step(rows, ticking),
            Message::Page(pages) => self.list.step(pages * self.list.rows_in_sight(), false),
            Message::Confirm => {
                match (self.renaming(), self.single().and_then(|current| session::agent(current, snapshot))) {
                    (Some(rename), _) => self.ask(hub, vec![rename]),
                    (None, _) if self.is_renaming() => Task::none(),
                    (None, Some(agent)) => return Action::Close(vec![Intent::Select(agent)]),
                    (None, None) => self.ask(hub, self.imports()),
                }
            }
            Message::Fork => self.ask(hub, self.fork(snapshot).into_iter().collect()),
            Message::Rename => {
                self.title = self.renamable(snapshot).map(|session| session.title.clone());
                let edit = || Task::batch([operation::focus(TITLE), operation::select_all(TITLE)]);
                if self.is_renaming() { edit() } else { Task::none() }
            }
            Message::Title(title) => {
                self.title = Some(title);
                Task::none()
            }
            Message::KeepTitle => {
                self.title = None;
                search()
            }
            Message::Answered(mut answers) => {
                (self.waiting, self.refusal) = (false, answers.iter().find_map(|answer| answer.clone().err()));
                match answers.swap_remove(0) {
                    Ok(reply) if self.refusal.is_none() && !self.is_renaming() => return Action::Done(reply.into()),
                    _ if self.refusal.is_some() && self.is_renaming() => Task::none(),
                    _ => Task::batch([self.load(hub), Task::done(Message::KeepTitle)]),
                }
            }
        };
        if self.list.current().map(|session| &session.id) != before.as_ref() {
            self.title = None;
        }
        Action::Run(task.map(super::Message::Sessions))
    }

    fn ask(&mut self, hub: &Hub, commands: Vec<Command>) -> Task<Message> {
        if commands.is_empty() || std::mem::replace(&mut self.waiting, true) {
            return Task::none();
        }
        let calls = commands.into_iter().map(|command| hub.call(command));
        calls.fold(Task::none(), Task::chain).collect().map(Message::Answered)
    }

    /// The current session, unless several are ticked.
    fn single(&self) -> Option<&RecordedSession> {
        self.list.current().filter(|_| self.list.ticked().next().is_none())
    }

    fn imports(&self) -> Vec<Command> {
        let chosen = self.list.ticked().chain(self.single());
        chosen.map(|chosen| session::import(chosen, self.scope().map(PathBuf::as_path))).collect()
    }

    fn fork(&self, snapshot: &Snapshot) -> Option<Command> {
        let current = self.single().filter(|current| provider::abilities(snapshot, current.provider).fork)?;
        let session = session::name(current, self.scope().map(PathBuf::as_path));
        Some(Command::Session(SessionCommand::Fork { session, name: None }))
    }

    fn renamable(&self, snapshot: &Snapshot) -> Option<&RecordedSession> {
        self.single().filter(|current| provider::abilities(snapshot, current.provider).rename)
    }

    fn renaming(&self) -> Option<Command> {
        let title = self.title.as_deref().map(str::trim).filter(|title| !title.is_empty())?.to_owned();
        let session = session::name(self.list.current()?, self.scope().map(PathBuf::as_path));
        Some(Command::Session(SessionCommand::Rename { session, title }))
    }
}
