use iced::widget::{Column, column, row};
use tandem_protocol::{COMPACT_AT, Settings, Theme, WARM_AGENTS};

use super::{Message, setting, stepper};
use crate::widget::{Button, divider, inline, option};
use crate::words;

const IDLE_STEPS: [u32; 9] = [10, 30, 60, 120, 300, 600, 1800, 3600, 14_400];

pub fn view(settings: &Settings) -> Column<'_, Message> {
    let themes = [(Theme::System, "System"), (Theme::Light, "Light"), (Theme::Dark, "Dark")].map(|(theme, name)| {
        option(Button::text(name), settings.theme == theme).on_press(Message::set("theme", name.to_lowercase())).into()
    });
    let continuing = [(false, "Wait for me"), (true, "Carry on")].map(|(on, name)| {
        let button = option(Button::text(name), settings.continue_after_limit == on);
        button.on_press(Message::set("continue-after-limit", on)).into()
    });
    let Settings { compact_at, warm_agents, idle_seconds, .. } = *settings;
    let threshold = if compact_at == 0 { "Provider's".into() } else { format!("{compact_at}%") };
    let thresholds = [0].into_iter().chain(COMPACT_AT.step_by(5));
    column![
        setting("Theme", "System follows your desktop.", inline(row(themes))),
        divider(),
        setting("Compact at", "How full a context may get.", stepper("compact-at", compact_at, threshold, thresholds)),
        setting("When a usage limit resets", "For a turn that it cut short.", inline(row(continuing))),
        divider(),
        setting(
            "Warm agents",
            "Idle ones that keep their process.",
            stepper("warm-agents", warm_agents, warm_agents.to_string(), WARM_AGENTS)
        ),
        setting(
            "Keep them warm for",
            "They come back when needed.",
            stepper("idle-seconds", idle_seconds, words::span(idle_seconds.into()), IDLE_STEPS.into_iter())
        ),
    ]
}
