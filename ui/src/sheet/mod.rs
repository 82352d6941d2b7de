//! Sheets: the forms that open over the window. Enter confirms one and Esc closes it.

mod folder;
mod new_agent;
mod question;
mod rename;
mod settings;

use std::path::PathBuf;

use iced::widget::{Column, center, column, container, mouse_area, opaque, operation, row, space as gap};
use iced::{Element, Fill, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Command, Outcome, Problem, Reply, Snapshot};

pub use new_agent::permissions_name;
pub use question::Question;

use crate::hub::Hub;
use crate::look::{Tone, font, space, style};
use crate::shortcut::Shortcut;
use crate::widget::{Button, Kind, caption, hint, inline, problem, scroll, title};

/// The control that has the focus when a sheet opens.
const FIRST: &str = "sheet-first";

#[derive(Clone, Debug)]
pub enum Message {
    Folder(folder::Message),
    NewAgent(new_agent::Message),
    Rename(String),
    Settings(settings::Message),
    Confirm,
    Close,
    Answered(Box<Outcome<Reply>>),
}

pub enum Action {
    Run(Task<Message>),
    /// Close the sheet, and carry out these commands behind it.
    Close(Vec<Command>),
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
    Question(Question),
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

    pub fn ask(question: Question) -> Self {
        Self::of(Form::Question(question))
    }

    pub fn settings(snapshot: &Snapshot) -> Self {
        Self::of(Form::Settings(settings::Form::new(&snapshot.settings)))
    }

    fn of(form: Form) -> Self {
        Self { form, waiting: false, refusal: None }
    }

    pub fn focus<M: Send + 'static>() -> Task<M> {
        Task::batch([operation::focus(FIRST), operation::select_all(FIRST)])
    }

    pub fn title(&self) -> &str {
        match &self.form {
            Form::Folder(_) => "Add a folder",
            Form::NewAgent(_) => "New agent",
            Form::Rename(_) => "Rename agent",
            Form::Question(question) => &question.title,
            Form::Settings(_) => "Settings",
        }
    }

    pub fn shows_providers(&self) -> bool {
        matches!(self.form, Form::NewAgent(_))
    }

    pub fn update(&mut self, message: Message, hub: &Hub, snapshot: &Snapshot) -> Action {
        let call = |command| hub.call(command).map(|outcome| Message::Answered(outcome.into()));
        let mut task = Task::none();
        match (&mut self.form, message) {
            (Form::Folder(form), Message::Folder(message)) => task = form.update(message),
            (Form::NewAgent(form), Message::NewAgent(message)) => form.update(message),
            (Form::Rename(form), Message::Rename(name)) => form.name = name,
            (Form::Settings(form), Message::Settings(message)) => task = form.update(message).map_or(task, call),
            (Form::Settings(form), Message::Confirm | Message::Close) => {
                return Action::Close(form.typed_changes());
            }
            (Form::Question(question), Message::Confirm) => return Action::Close(vec![question.command.clone()]),
            (_, Message::Close) => return Action::Close(Vec::new()),
            (_, Message::Confirm) => {
                if let Some(command) = self.command(snapshot) {
                    (self.waiting, task) = (true, call(command));
                }
            }
            (_, Message::Answered(outcome)) => match (std::mem::take(&mut self.waiting), *outcome) {
                (true, Ok(reply)) => return Action::Done(reply.into()),
                (_, outcome) => self.refusal = outcome.err(),
            },
            // It was meant for a sheet that has closed since.
            (_, Message::Folder(_) | Message::NewAgent(_) | Message::Rename(_) | Message::Settings(_)) => {}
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
            Form::Question(question) => Some(question.command.clone()),
            Form::Settings(_) => None,
        }
    }

    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let confirm = |words| Some(Button::text(words).kind(Kind::Primary));
        let (width, body, confirm) = match &self.form {
            Form::Folder(form) => (500, form.view().map(Message::Folder), confirm("Add folder")),
            Form::NewAgent(form) => (500, form.view(snapshot).map(Message::NewAgent), confirm("Start agent")),
            Form::Rename(form) => (420, form.view(), confirm("Rename")),
            Form::Question(question) => (440, question.view(), Some(question.button().id(FIRST))),
            Form::Settings(form) => (640, form.view(snapshot).map(Message::Settings), None),
        };
        let close = hint(Button::icon(Icon::X).on_press(Message::Close), "Close", Some(Shortcut::Escape));
        let heading = inline(row![title(self.title()).width(Fill), close]);
        let buttons = confirm.map(|confirm| {
            let confirm = confirm.on_press(self.command(snapshot).map(|_| Message::Confirm));
            inline(row![gap::horizontal(), Button::text("Cancel").on_press(Message::Close), confirm])
        });
        let body = column![body, self.refusal.as_ref().map(problem::card), buttons].spacing(space::L + space::XS);
        let sheet = column![
            heading.padding(padding::all(space::L).left(space::XL).bottom(space::S)),
            scroll("sheet", body.padding(padding::all(space::XL).top(space::XS))),
        ];
        let sheet = opaque(container(sheet).width(width).style(style::card));
        opaque(mouse_area(center(sheet).padding(space::XL).style(style::scrim)).on_press(Message::Close))
    }
}

/// A control under its name.
fn named<'a, M: 'a>(name: &'a str, control: impl Into<Element<'a, M>>) -> Column<'a, M> {
    column![caption(name, Tone::Muted).font(font::MEDIUM), control.into()].spacing(space::S - space::HAIR)
}

fn option<'a, M: 'a>(button: Button<'a, M>, chosen: bool) -> Button<'a, M> {
    button.kind(if chosen { Kind::Chosen } else { Kind::Outlined })
}
