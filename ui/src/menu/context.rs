//! The context meter's panel.

use iced::Fill;
use iced::widget::{Column, column, row};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Snapshot};

use super::{FIRST, Message};
use crate::composer::meters::context_tone;
use crate::intent::Intent;
use crate::look::{Tone, font, space};
use crate::provider;
use crate::widget::{Button, caption, gauge, inline, label};
use crate::words::tokens;

pub fn view<'a>(agent: &Agent, snapshot: &Snapshot) -> Column<'a, Message> {
    let Some(fill) = agent.vitals.context else { return column![] };
    let can_compact = provider::abilities(snapshot, agent.profile.provider).compact;
    let policy = match snapshot.settings.compact_at {
        threshold if can_compact && threshold > 0 => {
            format!("At {threshold}% the conversation is summed up, to make room.")
        }
        _ => format!("{} decides when to sum the conversation up.", agent.profile.provider),
    };
    let compact = can_compact.then(|| {
        let words = if agent.vitals.compacting { "Compacting…" } else { "Compact now" };
        let press = (!agent.vitals.compacting).then_some(Message::Choose(Intent::compact(&agent.profile)));
        Button::with_icon(Icon::Shrink, words).id(FIRST).on_press(press)
    });
    let heading = row![
        label("Context", Tone::Text).font(font::MEDIUM).width(Fill),
        caption(format!("{} of {} tokens · {}%", tokens(fill.used), tokens(fill.window), fill.percent()), Tone::Muted),
    ];
    let meter = gauge(fill.percent() as f32 / 100.0, context_tone(fill));
    let panel = column![inline(heading), meter, caption(policy, Tone::Faint), compact];
    column![panel.spacing(space::S).padding(space::S)]
}
