use iced::Element;
use iced::widget::{Column, column, row, space as gap, text};
use tandem_protocol::{ModelKind, ModelState, PAUSE_MS, Snapshot};

use super::{Form, Message, setting, stepper};
use crate::look::{Tone, font, space};
use crate::voice::model_state;
use crate::widget::{Button, caption, divider, elide, field, option};

const MODEL_WIDTH: f32 = 90.0;
const PAUSE_STEP_MS: usize = 100;

pub fn view<'a>(form: &'a Form, snapshot: &'a Snapshot) -> Column<'a, Message> {
    let settings = &snapshot.settings;
    let whisper = |key, current| models(snapshot, ModelKind::Whisper, key, current);
    let pause =
        stepper("pause-ms", settings.pause_ms, format!("{} ms", settings.pause_ms), PAUSE_MS.step_by(PAUSE_STEP_MS));
    column![
        setting("Transcript model", "Hears what is sent.", whisper("transcript-model", &settings.transcript_model)),
        setting("Live model", "Shows words as you speak.", whisper("live-model", &settings.live_model)),
        setting("Voice", "Reads answers aloud.", models(snapshot, ModelKind::Voice, "voice", &settings.voice)),
        divider(),
        setting("Pause", "The silence that sends.", pause),
        setting("Language", "A code, such as en or de.", field("en", &form.language, Message::Language).width(96)),
        setting(
            "Vocabulary",
            "Names to spell right.",
            field("Kubernetes, tokio, Priya", &form.vocabulary, Message::Vocabulary)
        ),
    ]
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
        option(button, model.name == current).on_press(Message::set(key, &model.name)).into()
    });
    row(choices).spacing(space::S).wrap().into()
}
