//! Settings. A choice takes effect at once; typed values do when the sheet closes.

use iced::widget::{column, container, row, space as gap, text};
use iced::{Center, Element, Fill};
use lucide_icons::Icon;
use tandem_protocol::{Command, ModelKind, ModelState, PAUSE_MS, Settings, SettingsCommand, Snapshot};

use super::option;
use crate::look::{Tone, font, space};
use crate::voice::model_state;
use crate::widget::{Button, Kind, caption, divider, elide, field, inline, label};

const NAME_WIDTH: f32 = 190.0;
const MODEL_WIDTH: f32 = 100.0;
const PAUSE_STEP_MS: u32 = 100;

#[derive(Clone, Debug)]
pub enum Message {
    Set(&'static str, String),
    Language(String),
    Vocabulary(String),
}

pub struct Form {
    opened_with: Settings,
    language: String,
    vocabulary: String,
}

impl Form {
    pub fn new(settings: &Settings) -> Self {
        let (language, vocabulary) = (settings.language.clone(), settings.vocabulary.clone());
        Self { opened_with: settings.clone(), language, vocabulary }
    }

    pub fn update(&mut self, message: Message) -> Option<Command> {
        match message {
            Message::Set(key, value) => return Some(set(key, value)),
            Message::Language(language) => self.language = language,
            Message::Vocabulary(vocabulary) => self.vocabulary = vocabulary,
        }
        None
    }

    pub fn typed_changes(&self) -> Vec<Command> {
        let fields = [
            ("language", &self.language, &self.opened_with.language),
            ("vocabulary", &self.vocabulary, &self.opened_with.vocabulary),
        ];
        fields.into_iter().filter(|(_, now, was)| now != was).map(|(key, now, _)| set(key, now.clone())).collect()
    }

    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        use tandem_protocol::Theme::{Dark, Light, System};
        let settings = &snapshot.settings;
        let themes = [(System, "System"), (Light, "Light"), (Dark, "Dark")].map(|(theme, name)| {
            let button = Button::text(name).on_press(Message::Set("theme", name.to_lowercase()));
            option(button, settings.theme == theme).into()
        });
        let whisper = |key, current| models(snapshot, ModelKind::Whisper, key, current);
        column![
            setting("Theme", "System follows your desktop.", inline(row(themes))),
            divider(),
            setting("Transcript model", "Hears what is sent.", whisper("transcript-model", &settings.transcript_model)),
            setting("Live model", "Shows words as you speak.", whisper("live-model", &settings.live_model)),
            setting("Voice", "Reads answers aloud.", models(snapshot, ModelKind::Voice, "voice", &settings.voice)),
            divider(),
            setting("Pause", "The silence that sends.", pause(settings.pause_ms)),
            setting("Language", "A code, such as en or de.", field("en", &self.language, Message::Language).width(96)),
            setting(
                "Vocabulary",
                "Names to spell right.",
                field("Kubernetes, tokio, Priya", &self.vocabulary, Message::Vocabulary)
            ),
        ]
        .spacing(space::L)
        .into()
    }
}

fn set(key: &str, value: String) -> Command {
    Command::Settings(SettingsCommand::Set { key: key.into(), value })
}

fn setting<'a>(name: &'a str, help: &'a str, control: impl Into<Element<'a, Message>>) -> Element<'a, Message> {
    let words = column![label(name, Tone::Text).font(font::MEDIUM), caption(help, Tone::Faint)].spacing(space::HAIR);
    row![words.width(NAME_WIDTH), container(control).width(Fill)].align_y(Center).into()
}

fn models<'a>(snapshot: &'a Snapshot, kind: ModelKind, key: &'static str, current: &str) -> Element<'a, Message> {
    let choices = snapshot.models.iter().filter(|model| model.kind == kind).map(|model| {
        let tone = if model.state == ModelState::Ready { Tone::Good } else { Tone::Faint };
        let face = column![
            gap().width(MODEL_WIDTH),
            text(elide(&model.name, 36)).font(font::MEDIUM),
            caption(model_state(model), tone)
        ];
        let button = Button::new(face.padding([space::S - space::HAIR, space::M]));
        option(button, model.name == current).on_press(Message::Set(key, model.name.clone())).into()
    });
    row(choices).spacing(space::S).wrap().into()
}

fn pause<'a>(now: u32) -> Element<'a, Message> {
    let step = |sign, to: u32| {
        let to = to.clamp(*PAUSE_MS.start(), *PAUSE_MS.end());
        Button::icon(sign).kind(Kind::Outlined).on_press((to != now).then(|| Message::Set("pause-ms", to.to_string())))
    };
    let value = container(label(format!("{now} ms"), Tone::Text)).center_x(64);
    inline(row![step(Icon::Minus, now.saturating_sub(PAUSE_STEP_MS)), value, step(Icon::Plus, now + PAUSE_STEP_MS)])
        .into()
}
