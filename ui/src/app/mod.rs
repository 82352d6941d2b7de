//! The window's state, and the routing between its parts and the hub.

mod drafts;
mod from_hub;
mod from_parts;
mod keys;
mod selection;
mod subscription;
mod view;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use iced::{Task, Theme, task, window};
use tandem_protocol::{
    Agent, AgentId, AgentState, Command, CommandId, Home, HubCommand, Outcome, Problem, RecordedSession, Reply,
    Snapshot, VoiceCommand,
};

use crate::composer::{self, Draft};
use crate::hub::{self, Hub};
use crate::intent::Intent;
use crate::menu::{self, Menu};
use crate::notices;
use crate::sheet::{self, Sheet};
use crate::shortcut::Shortcut;
use crate::thread::{self, Thread};
use crate::thumbnail::{Thumbnail, Thumbnails};

#[derive(Clone, Debug)]
pub enum Message {
    Hub(hub::Event),
    Window(window::Event),
    Intent(Intent),
    Thread(thread::Message),
    Composer(composer::Message),
    Draft(AgentId, drafts::Event),
    Sheet(sheet::Message),
    OpenMenu(menu::Topic, menu::Place),
    Menu(menu::Message),
    Notice(notices::Message),
    Voice(VoiceCommand),
    Shortcut(Shortcut),
    /// Typed while no text field had the focus.
    Stray(String),
    StrayPaste,
    StrayEnter,
    StrayArrow {
        step: isize,
        shift: bool,
    },
    Asked(Box<Outcome<Reply>>),
    Replied(Box<Reply>),
    Refused(Problem),
    Sent(CommandId, Option<Problem>),
    /// This agent came on screen a moment ago.
    Lingered(AgentId),
    Recent(Vec<RecordedSession>),
    Thumbnail(PathBuf, Thumbnail),
    CheckAccounts,
    AccountsChecked,
    CheckUsage,
}

pub struct App {
    home: Home,
    hub: Hub,
    snapshot: Snapshot,
    /// The first snapshot has come.
    ready: bool,
    focused: bool,
    /// The selected agent's.
    thread: Option<Thread>,
    /// A new agent, to select once the snapshot has it.
    awaited: Option<AgentId>,
    drafts: HashMap<AgentId, Draft>,
    /// What was left half answered in the threads that are not shown.
    answers: HashMap<AgentId, thread::Answering>,
    /// Stands in for a draft that has not been read yet.
    blank: Draft,
    /// The timer that runs out when typing pauses.
    typing: Option<task::Handle>,
    thumbnails: Thumbnails,
    sheet: Option<Sheet>,
    menu: Option<Menu>,
    /// For the welcome, once they have been asked for.
    recent: Option<Vec<RecordedSession>>,
    /// Messages that the hub has not answered for yet, oldest first.
    unconfirmed: Vec<drafts::Outgoing>,
    refusal: Option<Problem>,
    asking: bool,
    checking_accounts: bool,
}

impl App {
    pub fn new(home: Home) -> Self {
        Self {
            home,
            hub: Hub::default(),
            snapshot: Snapshot::default(),
            ready: false,
            focused: true,
            thread: None,
            awaited: None,
            drafts: HashMap::new(),
            answers: HashMap::new(),
            blank: Draft::default(),
            typing: None,
            thumbnails: Thumbnails::default(),
            sheet: None,
            menu: None,
            recent: None,
            unconfirmed: Vec::new(),
            refusal: None,
            asking: false,
            checking_accounts: false,
        }
    }

    pub fn title(&self) -> String {
        match (&self.sheet, self.agent()) {
            (Some(sheet), _) => format!("{} - Tandem", sheet.title()),
            (None, Some(Agent { profile, state: AgentState::Idle, .. })) => format!("{} - Tandem", profile.name),
            (None, Some(Agent { profile, state, .. })) => format!("{} ({state}) - Tandem", profile.name),
            (None, None) if self.ready => "Welcome - Tandem".into(),
            (None, None) => "Tandem".into(),
        }
    }

    pub fn theme(&self) -> Option<Theme> {
        match self.snapshot.settings.theme {
            tandem_protocol::Theme::System => None,
            tandem_protocol::Theme::Light => Some(Theme::Light),
            tandem_protocol::Theme::Dark => Some(Theme::Dark),
        }
    }

    pub fn update(&mut self, message: Message) -> Task<Message> {
        match message {
            Message::Hub(event) => return self.on_hub(event),
            Message::Window(event) => return self.on_window(event),
            Message::Intent(intent) => return self.on_intent(intent),
            Message::Thread(message) => return self.on_thread(message),
            Message::Composer(message) => return self.on_composer(message),
            Message::Draft(agent, event) => return self.on_draft(agent, event),
            Message::Sheet(message) => return self.on_sheet(message),
            Message::OpenMenu(topic, place) => {
                let (menu, task) = Menu::open(topic, place);
                self.menu = Some(menu);
                return task.map(Message::Menu);
            }
            Message::Menu(message) => return self.on_menu(message),
            Message::Shortcut(shortcut) => return self.on_shortcut(shortcut),
            Message::Stray(text) => return self.on_stray(text),
            Message::StrayPaste => return iced::clipboard::read().and_then(|text| Task::done(Message::Stray(text))),
            Message::StrayEnter if self.sheet.is_some() => return self.on_sheet(sheet::Message::Confirm),
            Message::StrayEnter if self.menu.is_some() => {}
            Message::StrayEnter => return Task::batch([self.focus_input(), self.answer(thread::Input::Submit)]),
            Message::StrayArrow { step, shift } => return self.on_arrow(step, shift),
            Message::Notice(notices::Message::Run(command)) => return self.run(*command),
            Message::Voice(command) => return self.run(Command::Voice(command)),
            Message::Notice(notices::Message::DismissRefusal) => self.refusal = None,
            Message::Asked(outcome) => {
                self.asking = false;
                return self.update(outcome.map_or_else(Message::Refused, |reply| Message::Replied(reply.into())));
            }
            Message::Replied(reply) => return self.on_reply(*reply),
            Message::Refused(problem) => self.report(problem),
            Message::Sent(id, refusal) => return self.on_sent(id, refusal),
            Message::Lingered(agent) if self.selected() == Some(&agent) => return self.warm(),
            Message::Lingered(_) => {}
            Message::Recent(sessions) => self.recent = self.recent.take().and(Some(sessions)),
            Message::Thumbnail(path, thumbnail) => self.thumbnails.insert(path, thumbnail),
            Message::CheckUsage => return self.check_usage(),
            Message::CheckAccounts => {
                if !std::mem::replace(&mut self.checking_accounts, true) {
                    return self.hub.call(Command::Hub(HubCommand::Accounts)).map(|_| Message::AccountsChecked);
                }
            }
            Message::AccountsChecked => self.checking_accounts = false,
        }
        Task::none()
    }

    /// Sends a command whose effect shows in the snapshot, so that only a refusal is of interest.
    fn run(&self, command: Command) -> Task<Message> {
        self.hub.call(command).map(Result::err).and_then(|problem| Task::done(Message::Refused(problem)))
    }

    /// Shows a problem, unless the hub's list already does or the lost connection explains it.
    fn report(&mut self, problem: Problem) {
        let listed = self.snapshot.problems.iter().any(|open| open.problem == problem);
        self.refusal = (!listed && !matches!(self.hub, Hub::Lost(_))).then_some(problem);
    }

    fn has_microphone(&self, agent: &AgentId) -> bool {
        self.snapshot.voice.as_ref().is_some_and(|voice| voice.agent == *agent)
    }
}

fn after(delay: Duration, message: Message) -> Task<Message> {
    Task::future(async move {
        tokio::time::sleep(delay).await;
        message
    })
}
