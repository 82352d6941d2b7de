//! Acting on what the window's parts report.

use iced::{Task, clipboard};
use tandem_protocol::{AgentCommand, Command, ModelsCommand, Reply};

use super::{App, Message};
use crate::intent::Intent;
use crate::sheet::{self, Question, Sheet};
use crate::thread::{self, Thread};
use crate::{composer, menu};

impl App {
    pub(super) fn on_intent(&mut self, intent: Intent) -> Task<Message> {
        let sheet = match (intent, self.agent()) {
            (Intent::Select(agent), _) => return self.select(agent),
            (Intent::NewAgent(folder), _) => Sheet::new_agent(folder, &self.snapshot),
            (Intent::AddFolder, _) => Sheet::add_folder(),
            (Intent::RemoveFolder(folder), _) => Sheet::ask(Question::remove_folder(folder)),
            (Intent::Sessions(Some(folder)), _) => Sheet::sessions(Some(folder), false),
            (Intent::Sessions(None), _) => Sheet::sessions(self.nearest_folder(), true),
            (Intent::Settings, _) => {
                let models = self.run(Command::Models(ModelsCommand::List));
                return Task::batch([
                    self.open(Sheet::settings(&self.snapshot)),
                    models,
                    Task::done(Message::CheckAccounts),
                ]);
            }
            (Intent::Menu(topic), _) => {
                return topic.locate().map(move |place| Message::OpenMenu(topic.clone(), place));
            }
            (Intent::Copy(text), _) => return clipboard::write(text),
            (Intent::Run(command), _) => return self.run(*command),
            (Intent::Start(command), _) => return self.ask(*command),
            (Intent::RenameAgent, Some(agent)) => Sheet::rename(agent),
            (Intent::RemoveAgent, Some(agent)) => Sheet::ask(Question::remove_agent(agent)),
            (Intent::ContinueInTerminal, Some(agent)) => {
                return self.ask(Command::Agent(AgentCommand::Release { agent: agent.profile.id.to_string() }));
            }
            (Intent::RenameAgent | Intent::RemoveAgent | Intent::ContinueInTerminal, None) => return Task::none(),
        };
        self.open(sheet)
    }

    /// Sends a command whose reply leads somewhere. One at a time, so that a double click does not fork twice.
    fn ask(&mut self, command: Command) -> Task<Message> {
        if std::mem::replace(&mut self.asking, true) {
            return Task::none();
        }
        self.hub.call(command).map(|outcome| Message::Asked(outcome.into()))
    }

    pub(super) fn on_reply(&mut self, reply: Reply) -> Task<Message> {
        match reply {
            Reply::Folder(folder) if !self.snapshot.agents.iter().any(|agent| agent.profile.folder == folder.path) => {
                self.open(Sheet::new_agent(folder.path, &self.snapshot))
            }
            Reply::Agent(agent) => {
                self.awaited = Some(agent.profile.id);
                self.keep_selection()
            }
            Reply::Released(line) => {
                let copy = line.clone().map_or_else(Task::none, clipboard::write);
                Task::batch([copy, self.open(Sheet::released(line))])
            }
            _ => Task::none(),
        }
    }

    pub(super) fn on_thread(&mut self, message: thread::Message) -> Task<Message> {
        let Some(thread) = &mut self.thread else { return Task::none() };
        let task = match thread.update(message, &self.hub) {
            thread::Action::Run(task) => task.map(Message::Thread),
            thread::Action::Send(message) => self.send(message, false),
            thread::Action::Edit(id, message) => {
                let sheet = Sheet::edit_queued(thread.agent().clone(), id, &message);
                self.open(sheet)
            }
            thread::Action::Intent(intent) => self.on_intent(intent),
            thread::Action::Report(problem) => self.update(Message::Refused(problem)),
        };
        Task::batch([task, self.load_thumbnails()])
    }

    pub(super) fn on_sheet(&mut self, message: sheet::Message) -> Task<Message> {
        let next = match self.sheet.as_mut().map(|sheet| sheet.update(message, &self.hub, &self.snapshot)) {
            None => return Task::none(),
            Some(sheet::Action::Run(task)) => return task.map(Message::Sheet),
            Some(sheet::Action::Close(intents)) => intents.into_iter().map(Message::Intent).collect(),
            Some(sheet::Action::Done(reply)) => vec![Message::Replied(reply)],
        };
        self.sheet = None;
        self.uncover(next)
    }

    pub(super) fn on_menu(&mut self, message: menu::Message) -> Task<Message> {
        match self.menu.as_mut().map(|menu| menu.update(message, &self.hub)) {
            None => Task::none(),
            Some(menu::Action::Run(task)) => task.map(Message::Menu),
            Some(menu::Action::Close(intent)) => {
                self.menu = None;
                self.uncover(intent.map(Message::Intent))
            }
        }
    }

    pub(super) fn open(&mut self, sheet: Sheet) -> Task<Message> {
        self.menu = None;
        self.sheet.insert(sheet).start(&self.hub).map(Message::Sheet)
    }

    /// Goes on after a sheet or a menu. Nothing could scroll the thread while it was covered, so it catches up.
    fn uncover(&mut self, next: impl IntoIterator<Item = Message>) -> Task<Message> {
        let next: Vec<_> = next.into_iter().map(|message| self.update(message)).collect();
        let hold = self.thread.as_mut().map_or_else(Task::none, |thread| thread.apply([]).map(Message::Thread));
        Task::batch([self.focus_input(), hold].into_iter().chain(next))
    }

    pub(super) fn is_covered(&self) -> bool {
        self.sheet.is_some() || self.menu.is_some()
    }

    pub(super) fn focus_input(&self) -> Task<Message> {
        if self.is_covered() {
            return Task::none();
        }
        self.focus_request().unwrap_or_else(composer::focus)
    }

    /// What is typed next answers an open question, unless a message is already under way.
    pub(super) fn focus_request(&self) -> Option<Task<Message>> {
        let unstarted = |thread: &&Thread| self.drafts.get(thread.agent()).is_none_or(composer::Draft::is_empty);
        self.thread.as_ref().filter(unstarted).and_then(Thread::focus_request)
    }

    pub(super) fn load_thumbnails(&mut self) -> Task<Message> {
        let Some(thread) = &self.thread else { return Task::none() };
        let drafted = self.drafts.get(thread.agent()).map_or(&[][..], composer::Draft::stored_images);
        let loads = self.thumbnails.want(drafted.iter().chain(thread.images()).collect(), &self.hub);
        loads.map(|(path, thumbnail)| Message::Thumbnail(path, thumbnail))
    }
}
