//! The window's state, and the routing between its parts and the hub.

mod from_hub;
mod from_parts;
mod keys;
mod selection;
mod view;

use std::time::Duration;

use iced::{Subscription, Task, Theme, window};
use tandem_protocol::{
    Agent, AgentCommand, AgentId, AgentState, Command, CommandId, Home, HubCommand, Problem, Provider, Snapshot,
    VoiceCommand,
};

use crate::composer::{self, Composer};
use crate::hub::{self, Hub};
use crate::sheet::{self, Question, Sheet};
use crate::shortcut::Shortcut;
use crate::thread::{self, Thread};
use crate::welcome::{needs_set_up, none_ready};
use crate::{notices, sidebar};

const ACCOUNT_POLL: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub enum Message {
    Hub(hub::Event),
    Sidebar(sidebar::Message),
    Thread(thread::Message),
    Composer(composer::Message),
    Sheet(sheet::Message),
    Notice(notices::Message),
    Voice(VoiceCommand),
    Shortcut(Shortcut),
    /// Typed while no text field had the focus.
    Stray(String),
    StrayPaste,
    StrayEnter,
    RemoveAgent,
    Refused(Problem),
    Sent(CommandId, Option<Problem>),
    CheckAccounts,
    AccountsChecked,
}

pub struct App {
    home: Home,
    hub: Hub,
    snapshot: Snapshot,
    /// The first snapshot has come.
    ready: bool,
    /// The selected agent's.
    thread: Option<Thread>,
    /// A new agent, to select once the snapshot has it.
    awaited: Option<AgentId>,
    composer: Composer,
    sheet: Option<Sheet>,
    /// Messages that the hub has not answered for yet, oldest first.
    unconfirmed: Vec<Outgoing>,
    refusal: Option<Problem>,
    checking_accounts: bool,
}

struct Outgoing {
    id: CommandId,
    agent: AgentId,
    text: String,
    now: bool,
}

impl Outgoing {
    fn deliver(&self, hub: &Hub) -> Task<Message> {
        let send = AgentCommand::Send {
            agent: self.agent.to_string(),
            text: self.text.clone(),
            images: Vec::new(),
            now: self.now,
        };
        let id = self.id;
        hub.deliver(id, Command::Agent(send)).map(move |outcome| Message::Sent(id, outcome.err()))
    }
}

impl App {
    pub fn new(home: Home) -> Self {
        Self {
            home,
            hub: Hub::default(),
            snapshot: Snapshot::default(),
            ready: false,
            thread: None,
            awaited: None,
            composer: Composer::default(),
            sheet: None,
            unconfirmed: Vec::new(),
            refusal: None,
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

    pub fn subscription(&self) -> Subscription<Message> {
        let any_missing = Provider::BUILT_IN.into_iter().any(|provider| needs_set_up(&self.snapshot, provider));
        let awaited = match (&self.sheet, self.agent()) {
            (Some(sheet), _) if sheet.shows_providers() => any_missing,
            (_, Some(agent)) => needs_set_up(&self.snapshot, agent.profile.provider),
            (_, None) => none_ready(&self.snapshot),
        };
        let accounts = if awaited {
            iced::time::every(ACCOUNT_POLL).map(|_| Message::CheckAccounts)
        } else if any_missing {
            // The person may be back from a terminal.
            iced::event::listen_with(|event, _, _| {
                matches!(event, iced::Event::Window(window::Event::Focused)).then_some(Message::CheckAccounts)
            })
        } else {
            Subscription::none()
        };
        Subscription::batch([hub::events(&self.home).map(Message::Hub), accounts])
    }

    pub fn update(&mut self, message: Message) -> Task<Message> {
        match message {
            Message::Hub(event) => return self.on_hub(event),
            Message::Sidebar(message) => return self.on_sidebar(message),
            Message::Thread(message) => return self.on_thread(message),
            Message::Composer(message) => return self.on_composer(message),
            Message::Sheet(message) => return self.on_sheet(message),
            Message::Shortcut(shortcut) => return self.on_shortcut(shortcut),
            Message::Stray(text) => return self.on_stray(&text),
            Message::StrayPaste => return iced::clipboard::read().and_then(|text| Task::done(Message::Stray(text))),
            Message::StrayEnter if self.sheet.is_some() => return self.on_sheet(sheet::Message::Confirm),
            Message::StrayEnter => return composer::focus(),
            Message::Notice(notices::Message::Run(command)) => return self.run(command),
            Message::Voice(command) => return self.run(Command::Voice(command)),
            Message::Notice(notices::Message::DismissRefusal) => self.refusal = None,
            Message::RemoveAgent => {
                if let Some(agent) = self.agent() {
                    return self.open(Sheet::ask(Question::remove_agent(agent)));
                }
            }
            Message::Refused(problem) => self.report(problem),
            Message::Sent(id, refusal) => {
                let sent = self.unconfirmed.extract_if(.., |outgoing| outgoing.id == id).next();
                if let Some((sent, problem)) = sent.zip(refusal) {
                    self.composer.restore(sent.agent, sent.text);
                    self.report(problem);
                }
            }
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
