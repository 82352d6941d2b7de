//! Acting on what the window's parts report.

use iced::Task;
use tandem_protocol::{AgentCommand, Command, CommandId, ModelsCommand, Reply, VoiceCommand};

use super::{App, Message, Outgoing};
use crate::hub::Hub;
use crate::sheet::{self, Question, Sheet};
use crate::{composer, sidebar, thread};

impl App {
    pub(super) fn on_sidebar(&mut self, message: sidebar::Message) -> Task<Message> {
        match message {
            sidebar::Message::Select(agent) => self.select(agent),
            sidebar::Message::NewAgent(folder) => self.open(Sheet::new_agent(folder, &self.snapshot)),
            sidebar::Message::AddFolder => self.open(Sheet::add_folder()),
            sidebar::Message::RemoveFolder(folder) => self.open(Sheet::ask(Question::remove_folder(folder))),
            sidebar::Message::Settings => Task::batch([
                self.open(Sheet::settings(&self.snapshot)),
                self.run(Command::Models(ModelsCommand::List)),
            ]),
        }
    }

    pub(super) fn on_thread(&mut self, message: thread::Message) -> Task<Message> {
        match self.thread.as_mut().map(|thread| thread.update(message, &self.hub)) {
            Some(thread::Action::Run(task)) => task.map(Message::Thread),
            Some(thread::Action::Send(text)) => self.send(text, false),
            Some(thread::Action::Report(problem)) => self.update(Message::Refused(problem)),
            None => Task::none(),
        }
    }

    pub(super) fn on_composer(&mut self, message: composer::Message) -> Task<Message> {
        let Some(agent) = self.selected().cloned() else { return Task::none() };
        if matches!(message, composer::Message::Submit { .. }) && !matches!(self.hub, Hub::Connected(_)) {
            // The draft stays where the person can see it.
            return Task::none();
        }
        let task = match self.composer.update(&agent, message) {
            Some(composer::Event::Send { text, now }) => self.send(text, now),
            Some(composer::Event::Stop) => self.run(Command::Agent(AgentCommand::Stop { agent: agent.to_string() })),
            Some(composer::Event::Voice) if self.has_microphone(&agent) => self.run(Command::Voice(VoiceCommand::Off)),
            Some(composer::Event::Voice) => {
                let on = Command::Voice(VoiceCommand::On { agent: agent.to_string() });
                match Question::download(&self.snapshot, &on) {
                    Some(question) => return self.open(Sheet::ask(question)),
                    None => self.run(on),
                }
            }
            None => return Task::none(),
        };
        Task::batch([composer::focus(), task])
    }

    pub(super) fn on_sheet(&mut self, message: sheet::Message) -> Task<Message> {
        let task = match self.sheet.as_mut().map(|sheet| sheet.update(message, &self.hub, &self.snapshot)) {
            None => return Task::none(),
            Some(sheet::Action::Run(task)) => return task.map(Message::Sheet),
            Some(sheet::Action::Close(commands)) => Task::batch(commands.into_iter().map(|command| self.run(command))),
            Some(sheet::Action::Done(reply)) => match *reply {
                Reply::Folder(folder)
                    if !self.snapshot.agents.iter().any(|agent| agent.profile.folder == folder.path) =>
                {
                    return self.open(Sheet::new_agent(folder.path, &self.snapshot));
                }
                Reply::Agent(agent) => {
                    self.awaited = Some(agent.profile.id);
                    self.keep_selection()
                }
                _ => Task::none(),
            },
        };
        self.sheet = None;
        Task::batch([composer::focus(), self.hold_thread(), task])
    }

    pub(super) fn open(&mut self, sheet: Sheet) -> Task<Message> {
        self.sheet = Some(sheet);
        Sheet::focus()
    }

    /// Nothing can scroll the thread while a sheet covers it, so it catches up afterwards.
    fn hold_thread(&mut self) -> Task<Message> {
        self.thread.as_mut().map_or_else(Task::none, |thread| thread.apply([]).map(Message::Thread))
    }

    fn send(&mut self, text: String, now: bool) -> Task<Message> {
        let Some(agent) = self.selected().cloned() else { return Task::none() };
        let outgoing = Outgoing { id: CommandId::random(), agent, text, now };
        let delivery = outgoing.deliver(&self.hub);
        self.unconfirmed.push(outgoing);
        self.refusal = None;
        Task::batch([self.on_thread(thread::Message::ToLatest), delivery])
    }
}
