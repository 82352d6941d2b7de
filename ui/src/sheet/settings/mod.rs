//! Settings. A choice takes effect at once; typed values do when the sheet closes.

mod general;
mod providers;
mod voice;

use iced::widget::{column, container, row};
use iced::{Center, Element, Fill};
use lucide_icons::Icon;
use tandem_protocol::{Command, Settings, SettingsCommand, Snapshot};

use super::FIRST;
use crate::look::{Tone, font, space};
use crate::widget::{Button, Kind, caption, divider, inline, label};

const NAME_WIDTH: f32 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Providers,
    General,
    Voice,
}

#[derive(Clone, Debug)]
pub enum Message {
    Show(Tab),
    Set(String, String),
    Language(String),
    Vocabulary(String),
    AcpName(String),
    AcpCommand(String),
    AddAcp,
}

pub struct Form {
    tab: Tab,
    opened_with: Settings,
    language: String,
    vocabulary: String,
    acp_name: String,
    acp_command: String,
}

impl Message {
    fn set(key: impl Into<String>, value: impl ToString) -> Self {
        Self::Set(key.into(), value.to_string())
    }
}

impl Form {
    pub fn new(settings: &Settings) -> Self {
        let (language, vocabulary) = (settings.language.clone(), settings.vocabulary.clone());
        let (acp_name, acp_command) = Default::default();
        Self { tab: Tab::Providers, opened_with: settings.clone(), language, vocabulary, acp_name, acp_command }
    }

    pub fn update(&mut self, message: Message, settings: &Settings) -> Option<Command> {
        match message {
            Message::Show(tab) => self.tab = tab,
            Message::Set(key, value) => return Some(set(&key, &value)),
            Message::Language(language) => self.language = language,
            Message::Vocabulary(vocabulary) => self.vocabulary = vocabulary,
            Message::AcpName(name) => self.acp_name = name,
            Message::AcpCommand(command) => self.acp_command = command,
            Message::AddAcp => {
                let (key, command) = self.acp_line()?;
                // A line that the hub will refuse stays, to be corrected.
                if settings.with(&key, &command).is_ok() {
                    (self.acp_name, self.acp_command) = Default::default();
                }
                return Some(set(&key, &command));
            }
        }
        None
    }

    fn acp_line(&self) -> Option<(String, String)> {
        let (name, command) = (self.acp_name.trim(), self.acp_command.trim());
        (!name.is_empty() && !command.is_empty()).then(|| (format!("acp.{name}"), command.to_owned()))
    }

    pub fn typed_changes(&self) -> Vec<Command> {
        let fields = [
            ("language", &self.language, &self.opened_with.language),
            ("vocabulary", &self.vocabulary, &self.opened_with.vocabulary),
        ];
        fields.into_iter().filter(|(_, now, was)| now != was).map(|(key, now, _)| set(key, now)).collect()
    }

    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let tabs = [Tab::Providers, Tab::General, Tab::Voice].map(|tab| {
            let button = Button::text(format!("{tab:?}")).on_press(Message::Show(tab));
            if tab == self.tab { button.kind(Kind::Current).id(FIRST) } else { button.kind(Kind::Quiet) }.into()
        });
        let page = match self.tab {
            Tab::Providers => providers::view(self, snapshot),
            Tab::General => general::view(&snapshot.settings),
            Tab::Voice => voice::view(self, snapshot),
        };
        let tabs = column![row(tabs).spacing(space::XS), divider()].spacing(space::S);
        column![tabs, page.spacing(space::L)].spacing(space::L).into()
    }
}

fn set(key: &str, value: &str) -> Command {
    Command::Settings(SettingsCommand::Set { key: key.into(), value: value.into() })
}

fn setting<'a>(name: &'a str, help: &'a str, control: impl Into<Element<'a, Message>>) -> Element<'a, Message> {
    let words = column![label(name, Tone::Text).font(font::MEDIUM), caption(help, Tone::Faint)].spacing(space::HAIR);
    row![words.width(NAME_WIDTH), container(control).width(Fill)].spacing(space::L).align_y(Center).into()
}

/// Steps through `values`, which rise. The present one need not be among them.
fn stepper<'a>(key: &str, now: u32, shown: String, values: impl Iterator<Item = u32>) -> Element<'a, Message> {
    let (lower, higher): (Vec<_>, Vec<_>) = values.filter(|value| *value != now).partition(|value| *value < now);
    let step =
        |sign, to: Option<&u32>| Button::icon(sign).kind(Kind::Outlined).on_press(to.map(|to| Message::set(key, to)));
    let value = container(label(shown, Tone::Text)).center_x(72);
    inline(row![step(Icon::Minus, lower.last()), value, step(Icon::Plus, higher.first())]).into()
}
