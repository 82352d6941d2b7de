//! Composing: each agent's draft, which the hub keeps, and the messages on their way to the hub.

use std::time::Duration;

use futures::future::join_all;
use iced::Task;
use tandem_protocol::{AgentCommand, AgentId, Command, CommandId, Draft, Outcome, Problem, Reply, VoiceCommand};

use super::{App, Message, after};
use crate::hub::Hub;
use crate::sheet::{Question, Sheet};
use crate::{composer, picker, provider, thread};

/// A draft is saved when typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(500);
/// How long a closing window waits for the hub to take its drafts.
const LAST_CALL: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub enum Event {
    Loaded(Draft),
    Paused,
    Saved(Outcome<Draft>),
}

pub struct Outgoing {
    id: CommandId,
    agent: AgentId,
    message: Draft,
    now: bool,
}

impl Outgoing {
    pub fn deliver(&self, hub: &Hub) -> Task<Message> {
        let (id, Draft { text, images }) = (self.id, self.message.clone());
        let send = AgentCommand::Send { agent: self.agent.to_string(), text, images, now: self.now };
        hub.deliver(id, Command::Agent(send)).map(move |outcome| Message::Sent(id, outcome.err()))
    }
}

fn store(agent: &AgentId, draft: Draft) -> Command {
    Command::Agent(AgentCommand::Draft { agent: agent.to_string(), text: Some(draft.text), images: draft.images })
}

fn draft_in(reply: Reply) -> Draft {
    if let Reply::Draft(draft) = reply { draft } else { Draft::default() }
}

impl App {
    pub(super) fn on_composer(&mut self, message: composer::Message) -> Task<Message> {
        let Some(shown) = self.agent().filter(|agent| !agent.vitals.elsewhere) else { return Task::none() };
        let (agent, provider, awake) = (shown.profile.id.clone(), shown.profile.provider, shown.vitals.awake);
        let draft = self.drafts.entry(agent.clone()).or_default();
        let task = match message {
            composer::Message::Edit(change) => {
                let is_edit = change.is_edit();
                match draft.edit(change) {
                    Err(problem) => return Task::done(Message::Refused(problem)),
                    Ok(()) if !is_edit => return Task::none(),
                    Ok(()) => {}
                }
                let (pause, timer) = after(PAUSE, Message::Draft(agent, Event::Paused)).abortable();
                let starts_typing = self.typing.replace(timer.abort_on_drop()).is_none();
                return Task::batch([pause, if starts_typing && !awake { self.warm() } else { Task::none() }]);
            }
            // The draft stays where the person can see it.
            composer::Message::Submit { .. } if !matches!(self.hub, Hub::Connected(_)) => return Task::none(),
            composer::Message::Submit { now: true } if draft.is_empty() && provider.steers() => {
                self.in_thread(|thread| thread.last_queued().map(thread::Message::SendNow))
            }
            composer::Message::Submit { now } => match draft.submit() {
                Some(message) => self.send(message, now && provider.steers()),
                None => self.save_draft(&agent),
            },
            composer::Message::PickImages | composer::Message::Attach(_)
                if !provider::abilities(&self.snapshot, provider).images =>
            {
                let remedy = "Save the image in the folder, and tell the agent where.";
                Task::done(Message::Refused(Problem::new(format!("{provider} takes no images."), remedy)))
            }
            composer::Message::PickImages => picker::images().map(|picked| match picked {
                Ok(files) => Message::Composer(composer::Message::Attach(files)),
                Err(picker::Missing) => Message::Refused(Problem::new(
                    "This desktop has no file picker.",
                    "Drop the image on the window, or install zenity.",
                )),
            }),
            composer::Message::Attach(files) => {
                draft.attach(files);
                self.save_draft(&agent)
            }
            composer::Message::Detach(image) => {
                draft.detach(&image);
                self.save_draft(&agent)
            }
            composer::Message::Stop => self.run(Command::Agent(AgentCommand::Stop { agent: agent.to_string() })),
            composer::Message::Voice if self.has_microphone(&agent) => self.run(Command::Voice(VoiceCommand::Off)),
            composer::Message::Voice => {
                let on = Command::Voice(VoiceCommand::On { agent: agent.to_string() });
                match Question::download(&self.snapshot, &on) {
                    Some(question) => return self.open(Sheet::ask(question)),
                    None => self.run(on),
                }
            }
        };
        Task::batch([self.focus_input(), task])
    }

    pub(super) fn on_draft(&mut self, agent: AgentId, event: Event) -> Task<Message> {
        let draft = self.drafts.entry(agent.clone()).or_default();
        match event {
            Event::Loaded(stored) => draft.load(stored),
            Event::Paused => self.typing = None,
            Event::Saved(outcome) => {
                let again = draft.saved(outcome.clone().ok().map(|stored| stored.images));
                if let Err(problem) = outcome {
                    self.report(problem);
                }
                if !again {
                    return Task::none();
                }
            }
        }
        Task::batch([self.save_draft(&agent), self.load_thumbnails()])
    }

    pub(super) fn load_draft(&self, agent: AgentId) -> Task<Message> {
        let read = AgentCommand::Draft { agent: agent.to_string(), text: None, images: Vec::new() };
        self.hub.call(Command::Agent(read)).map(move |outcome| match outcome {
            Ok(reply) => Message::Draft(agent.clone(), Event::Loaded(draft_in(reply))),
            Err(problem) => Message::Refused(problem),
        })
    }

    /// Until the hub has a message, its stored draft is the only safe copy, and is left alone.
    pub(super) fn save_draft(&mut self, agent: &AgentId) -> Task<Message> {
        let is_sending = self.unconfirmed.iter().any(|outgoing| outgoing.agent == *agent);
        let draft = self.drafts.get_mut(agent).filter(|_| !is_sending && matches!(self.hub, Hub::Connected(_)));
        let Some(draft) = draft.and_then(composer::Draft::save) else { return Task::none() };
        let agent = agent.clone();
        let saved = self.hub.call(store(&agent, draft));
        saved.map(move |outcome| Message::Draft(agent.clone(), Event::Saved(outcome.map(draft_in))))
    }

    pub(super) fn send(&mut self, message: Draft, now: bool) -> Task<Message> {
        let Some(agent) = self.selected().cloned() else { return Task::none() };
        let outgoing = Outgoing { id: CommandId::random(), agent, message, now };
        let delivery = outgoing.deliver(&self.hub);
        self.unconfirmed.push(outgoing);
        self.refusal = None;
        Task::batch([self.on_thread(thread::Message::ToLatest), delivery])
    }

    pub(super) fn on_sent(&mut self, id: CommandId, refusal: Option<Problem>) -> Task<Message> {
        let Some(sent) = self.unconfirmed.extract_if(.., |outgoing| outgoing.id == id).next() else {
            return Task::none();
        };
        if let Some(problem) = refusal {
            self.drafts.entry(sent.agent.clone()).or_default().restore(sent.message);
            self.report(problem);
        }
        self.save_draft(&sent.agent)
    }

    /// Closes the window once the hub has every draft.
    pub(super) fn close(&self) -> Task<Message> {
        let Hub::Connected(client) = &self.hub else { return iced::exit() };
        let unsaved = self.drafts.iter().filter_map(|(agent, draft)| Some(store(agent, draft.last_save()?)));
        let saves = join_all(unsaved.map(|save| client.call(save)).collect::<Vec<_>>());
        Task::future(async { tokio::time::timeout(LAST_CALL, saves).await }).then(|_| iced::exit())
    }
}
