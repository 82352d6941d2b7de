//! The folded section for a model server or an API key, in place of the provider's account.

use iced::widget::{column, operation, row};
use iced::{Element, Fill, Task};
use lucide_icons::Icon;
use tandem_protocol::Brain;

use crate::look::{Tone, font, size, space};
use crate::sheet::{BODY, named};
use crate::widget::{caption, chip, field, icon};

const ENDPOINT: &str = "endpoint";
const MAX_DIGITS: usize = 9;

#[derive(Clone, Debug)]
pub enum Message {
    Toggle,
    Endpoint(String),
    KeyVariable(String),
    ContextWindow(String),
}

#[derive(Default)]
pub struct Section {
    pub unfolded: bool,
    endpoint: String,
    key_variable: String,
    context_window: String,
}

impl Section {
    pub fn update<M: Send + 'static>(&mut self, message: Message) -> Task<M> {
        match message {
            Message::Toggle => {
                self.unfolded ^= true;
                if self.unfolded {
                    return Task::batch([operation::focus(ENDPOINT), operation::snap_to_end(BODY)]);
                }
            }
            Message::Endpoint(url) => self.endpoint = url,
            Message::KeyVariable(name) => self.key_variable = name,
            Message::ContextWindow(tokens) => {
                self.context_window = tokens.chars().filter(char::is_ascii_digit).take(MAX_DIGITS).collect();
            }
        }
        Task::none()
    }

    /// What is folded away does not count.
    pub fn brain(&self) -> Option<Brain> {
        let (endpoint, key_variable) = (super::given(&self.endpoint), super::given(&self.key_variable));
        let given = self.unfolded && (endpoint.is_some() || key_variable.is_some());
        given.then(|| Brain { endpoint, key_variable, context_window: self.context_window.parse().ok() })
    }

    pub fn view(&self) -> Element<'_, Message> {
        let chevron = icon(if self.unfolded { Icon::ChevronDown } else { Icon::ChevronRight }, Tone::Faint);
        let heading = caption("Brain: a local model or an API key", Tone::Muted).font(font::MEDIUM);
        let fields = self.unfolded.then(|| {
            let key =
                named("Variable that holds the key", field("MY_API_KEY", &self.key_variable, Message::KeyVariable));
            let context = named("Context, in tokens", field("Optional", &self.context_window, Message::ContextWindow));
            column![
                named("Endpoint", field("http://127.0.0.1:11434", &self.endpoint, Message::Endpoint).id(ENDPOINT)),
                row![key.width(Fill), context.width(150)].spacing(space::M),
                caption(
                    "Give either or both. An endpoint needs a model's id, and never gets your sign-in.",
                    Tone::Faint
                ),
            ]
            .spacing(space::M)
        });
        column![chip(row![chevron.size(size::SMALL), heading]).on_press(Message::Toggle), fields]
            .spacing(space::S)
            .into()
    }
}
