//! The bar that shows the voice channel while it is on.

use iced::widget::{column, container, row};
use iced::{Element, Fill, padding};
use tandem_protocol::{AgentState, Model, ModelState, Snapshot, VoiceCommand, VoicePhase};

use crate::look::{Tone, font, space};
use crate::shortcut::Shortcut;
use crate::widget::orb::orb;
use crate::widget::{Button, Kind, gauge, hint, inline, label, one_line};
use crate::words::{address, bytes};

const ORB: f32 = 44.0;

pub fn bar(snapshot: &Snapshot) -> Option<Element<'_, VoiceCommand>> {
    let voice = snapshot.voice.as_ref()?;
    let agent = snapshot.agent(&voice.agent);
    let name = agent.map_or("the agent".into(), |agent| address(&agent.profile));
    let (phase, help) = match voice.phase {
        VoicePhase::Starting => ("Starting voice", "You can type meanwhile.".into()),
        VoicePhase::Listening if agent.is_some_and(|agent| agent.state == AgentState::NeedsYou) => {
            ("Listening", format!("Answer {name}'s request with its card: words only steer."))
        }
        VoicePhase::Listening => ("Listening", format!("Speak to {name}. A pause sends it.")),
        VoicePhase::Hearing => ("Hearing you", format!("A pause sends it to {name}.")),
        VoicePhase::Transcribing => ("Transcribing", format!("It goes to {name} next.")),
        VoicePhase::Speaking => ("Speaking", "Click the orb to hush.".into()),
    };
    let orb = Button::new(orb(voice.phase, voice.level, ORB)).on_press(VoiceCommand::Hush);
    let words = column![label(phase, Tone::Text).font(font::MEDIUM), one_line(help, Tone::Muted).small()];
    let off = Button::text(if voice.phase == VoicePhase::Starting { "Cancel" } else { "Turn off" }).kind(Kind::Quiet);
    let bar = row![
        hint(orb, "Stop speaking", None),
        words.spacing(space::HAIR).width(Fill),
        download(snapshot),
        hint(off.on_press(VoiceCommand::Off), "Release the microphone", Some(Shortcut::Voice)),
    ];
    Some(container(inline(bar).spacing(space::M)).padding(padding::bottom(space::S).top(space::XS)).into())
}

fn download<'a>(snapshot: &Snapshot) -> Option<Element<'a, VoiceCommand>> {
    let under_way = |model: &&Model| matches!(model.state, ModelState::Downloading { .. } | ModelState::Converting);
    let model = snapshot.models.iter().find(under_way)?;
    let done = model.downloaded_bytes() as f32 / model.download_bytes.max(1) as f32;
    let words = one_line(format!("{}: {}", model.name, model_state(model)), Tone::Muted).small();
    Some(column![words, gauge(done, Tone::Accent)].spacing(space::XS).width(200).into())
}

pub fn model_state(model: &Model) -> String {
    match model.state {
        ModelState::Missing => format!("{} download", bytes(model.download_bytes)),
        ModelState::Waiting => "Waiting".into(),
        ModelState::Downloading { bytes: done } => format!("{} of {}", bytes(done), bytes(model.download_bytes)),
        ModelState::Converting => "Converting".into(),
        ModelState::Ready => "Installed".into(),
    }
}
