//! Sheets: the forms that open over the window. Enter confirms one and Esc closes it.

mod folder;
mod new_agent;
mod question;
mod queued;
mod rename;
pub mod sessions;
mod settings;

use std::path::PathBuf;

use iced::widget::{Column, center, column, container, mouse_area, opaque, operation, row, space as gap};
use iced::{Element, Fill, Shrink, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, AgentId, Command, ItemId, Outcome, Problem, Reply, Snapshot, UserMessage};

pub use question::Question;

use crate::composer::Change;
use crate::hub::Hub;
use crate::intent::Intent;
use crate::look::{Tone, font, size, space, style};
use crate::shortcut::Shortcut;
use crate::thread::Thread;
use crate::widget::{Button, Kind, above, caption, hint, inline, label, problem, scroll, title};

/// The control that has the focus when a sheet opens.
const FIRST: &str = "sheet-first";
const BODY: &str = "sheet";
const STEADY_HEIGHT: f32 = 620.0;
const TALLEST: f32 = 720.0;

#[derive(Clone, Debug)]
pub enum Message {
    Folder(folder::Message),
    NewAgent(new_agent::Message),
    Rename(String),
    Queued(Change),
    Sessions(sessions::Message),
    Settings(settings::Message),
    Confirm,
    /// Go back one step.
    Escape,
    Close,
    /// Close, for something else.
    Leave(Intent),
    Answered(Box<Outcome<Reply>>),
}

pub enum Action {
    Run(Task<Message>),
    /// Close the sheet, and do these behind it.
    Close(Vec<Intent>),
    /// The hub did what the sheet asked.
    Done(Box<Reply>),
}

pub struct Sheet {
    form: Form,
    waiting: bool,
    refusal: Option<Problem>,
}

enum Form {
    Folder(folder::Form),
    NewAgent(new_agent::Form),
    Rename(rename::Form),
    Queued(queued::Form),
    Question(Question),
    /// With the shell line that goes on with the conversation, where it is known.
    Released(Option<String>),
    Sessions(sessions::Form),
    Settings(settings::Form),
}

impl Sheet {
    pub fn add_folder() -> Self {
        Self::of(Form::Folder(folder::Form::default()))
    }

    pub fn new_agent(folder: PathBuf, snapshot: &Snapshot) -> Self {
        Self::of(Form::NewAgent(new_agent::Form::new(folder, snapshot)))
    }

    pub fn rename(agent: &Agent) -> Self {
        Self::of(Form::Rename(rename::Form::new(agent)))
    }

    pub fn edit_queued(agent: AgentId, id: ItemId, message: &UserMessage) -> Self {
        Self::of(Form::Queued(queued::Form::new(agent, id, message)))
    }

    pub fn ask(question: Question) -> Self {
        Self::of(Form::Question(question))
    }

    pub fn released(line: Option<String>) -> Self {
        Self::of(Form::Released(line))
    }

    pub fn sessions(folder: Option<PathBuf>, everywhere: bool) -> Self {
        Self::of(Form::Sessions(sessions::Form::new(folder, everywhere)))
    }

    pub fn settings(snapshot: &Snapshot) -> Self {
        Self::of(Form::Settings(settings::Form::new(&snapshot.settings)))
    }

    fn of(form: Form) -> Self {
        Self { form, waiting: false, refusal: None }
    }

    /// What is to be done as it opens.
    pub fn start(&self, hub: &Hub) -> Task<Message> {
        let load = if let Form::Sessions(form) = &self.form { form.load(hub) } else { Task::none() };
        Task::batch([operation::focus(FIRST), operation::select_all(FIRST), load.map(Message::Sessions)])
    }

    pub fn title(&self) -> &str {
        match &self.form {
            Form::Folder(_) => "Add a folder",
            Form::NewAgent(_) => "New agent",
            Form::Rename(_) => "Rename agent",
            Form::Queued(form) if form.has_left => "No longer queued",
            Form::Queued(_) => "Edit the queued message",
            Form::Question(question) => &question.title,
            Form::Released(_) => "Continue in a terminal",
            Form::Sessions(_) => "Sessions",
            Form::Settings(_) => "Settings",
        }
    }

    /// The thread behind it has changed.
    pub fn follow(&mut self, thread: &Thread) {
        if let Form::Queued(form) = &mut self.form
            && form.follow(thread)
        {
            self.refusal = None;
        }
    }

    pub fn shows_providers(&self) -> bool {
        matches!(self.form, Form::NewAgent(_) | Form::Settings(_))
    }

    pub fn update(&mut self, message: Message, hub: &Hub, snapshot: &Snapshot) -> Action {
        let call = |command| hub.call(command).map(|outcome| Message::Answered(outcome.into()));
        let mut task = Task::none();
        match (&mut self.form, message) {
            (Form::Folder(form), Message::Folder(message)) => task = form.update(message),
            (Form::NewAgent(form), Message::NewAgent(message)) => task = form.update(message, snapshot),
            (Form::Rename(form), Message::Rename(name)) => form.name = name,
            (Form::Queued(form), Message::Queued(change)) => self.refusal = form.text.change(change).err(),
            // The form itself says why the change came too late.
            (Form::Queued(form), Message::Answered(outcome))
                if outcome.is_err() && form.has_left && !form.sent_anew =>
            {
                self.waiting = false;
            }
            (Form::Sessions(form), Message::Sessions(message)) => return form.update(message, hub, snapshot),
            (Form::Sessions(form), Message::Confirm) => return form.update(sessions::Message::Confirm, hub, snapshot),
            (Form::Sessions(form), Message::Escape) if form.is_renaming() => {
                return form.update(sessions::Message::KeepTitle, hub, snapshot);
            }
            (Form::Settings(form), Message::Settings(message)) => {
                task = form.update(message, &snapshot.settings).map_or(task, call);
            }
            (Form::Settings(form), Message::Confirm | Message::Escape | Message::Close) => {
                return Action::Close(form.typed_changes().into_iter().map(Intent::run).collect());
            }
            (Form::Question(question), Message::Confirm) => {
                return Action::Close(vec![Intent::run(question.command.clone())]);
            }
            (Form::Released(_), Message::Confirm) | (_, Message::Escape | Message::Close) => {
                return Action::Close(Vec::new());
            }
            (_, Message::Leave(intent)) => return Action::Close(vec![intent]),
            (_, Message::Confirm) => {
                if let Some(command) = self.command(snapshot) {
                    (self.waiting, task) = (true, call(command));
                    if let Form::Queued(form) = &mut self.form {
                        form.sent_anew = form.has_left;
                    }
                }
            }
            (_, Message::Answered(outcome)) => match (std::mem::take(&mut self.waiting), *outcome) {
                (true, Ok(reply)) => return Action::Done(reply.into()),
                (_, outcome) => self.refusal = outcome.err(),
            },
            // It was meant for another sheet.
            _ => {}
        }
        Action::Run(task)
    }

    /// What the form asks of the hub, once it is filled in.
    fn command(&self, snapshot: &Snapshot) -> Option<Command> {
        match &self.form {
            _ if self.waiting => None,
            Form::Folder(form) => form.command(),
            Form::NewAgent(form) => form.command(snapshot),
            Form::Rename(form) => form.command(),
            Form::Queued(form) => form.command(),
            Form::Question(question) => Some(question.command.clone()),
            Form::Released(_) | Form::Sessions(_) | Form::Settings(_) => None,
        }
    }

    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let confirm = |words| Some(Button::text(words).kind(Kind::Primary));
        let (width, body, confirm) = match &self.form {
            Form::Folder(form) => (500, form.view().map(Message::Folder), confirm("Add folder")),
            Form::NewAgent(form) => (540, form.view(snapshot), confirm("Start agent")),
            Form::Rename(form) => (420, form.view(), confirm("Rename")),
            Form::Queued(form) => {
                (560, form.view(), confirm(if form.has_left { "Send as a new message" } else { "Save" }))
            }
            Form::Question(question) => (440, question.view(), Some(question.button().id(FIRST))),
            Form::Released(line) => (560, released(line.as_deref()), None),
            Form::Sessions(form) => return self.frame(780, form.view(snapshot).map(Message::Sessions)),
            Form::Settings(form) => (660, form.view(snapshot).map(Message::Settings), None),
        };
        let buttons = confirm.map(|confirm| {
            let confirm = confirm.on_press(self.command(snapshot).map(|_| Message::Confirm));
            inline(row![gap::horizontal(), Button::text("Cancel").on_press(Message::Close), confirm])
        });
        let footer = (buttons.is_some() || self.refusal.is_some()).then(|| {
            let footer = column![self.refusal.as_ref().map(problem::card), buttons].spacing(space::M);
            footer.padding(padding::all(space::XL).top(space::M))
        });
        let below = if footer.is_some() { space::S } else { space::XL };
        let body = scroll(BODY, container(body).padding(padding::horizontal(space::XL).top(space::XS).bottom(below)));
        self.frame(width, above(body.height(if self.is_steady() { Fill } else { Shrink }), footer))
    }

    /// Its content changes as it is used, and it would jump if it followed that.
    fn is_steady(&self) -> bool {
        matches!(self.form, Form::Sessions(_) | Form::Settings(_))
    }

    fn frame<'a>(&'a self, width: u32, body: Element<'a, Message>) -> Element<'a, Message> {
        let close = hint(Button::icon(Icon::X).on_press(Message::Close), "Close", Some(Shortcut::Escape));
        let heading = inline(row![title(self.title()).width(Fill), close]);
        let sheet = column![heading.padding(padding::all(space::L).left(space::XL).bottom(space::S)), body];
        let sheet = container(sheet).width(width).style(style::card);
        let sheet = opaque(if self.is_steady() { sheet.height(STEADY_HEIGHT) } else { sheet });
        // It grows downwards, so that what was just clicked stays under the pointer.
        let room = if matches!(self.form, Form::NewAgent(_)) { TALLEST.into() } else { Shrink };
        opaque(
            mouse_area(center(container(sheet).height(room)).padding(space::XL).style(style::scrim))
                .on_press(Message::Close),
        )
    }
}

fn released(line: Option<&str>) -> Element<'_, Message> {
    let words = match line {
        Some(_) => "Tandem has let go of the conversation. This line goes on with it, and is on your clipboard.",
        None => "Tandem has let go of the conversation. Open it from the agent's own list of sessions.",
    };
    let words = label(words, Tone::Muted).line_height(size::leading(size::UI));
    let back = caption("To come back, quit that program and write here again.", Tone::Faint);
    column![words, line.map(problem::command), back].spacing(space::M).into()
}

/// A control under its name.
fn named<'a, M: 'a>(name: &'a str, control: impl Into<Element<'a, M>>) -> Column<'a, M> {
    column![caption(name, Tone::Muted).font(font::MEDIUM), control.into()].spacing(space::S - space::HAIR)
}
