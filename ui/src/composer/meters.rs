//! How full the context is, and how much of the plan is left.

use iced::widget::{Row, container, row, space as gap};
use iced::{Center, Element};
use tandem_protocol::{Account, Agent, ContextFill, Limit, Profile, Snapshot};

use crate::intent::Intent;
use crate::look::{Tone, space, style};
use crate::menu::Topic;
use crate::shortcut::Shortcut;
use crate::widget::{caption, chip, hint, ring};

/// The room inside the battery.
const CHARGE: (f32, f32) = (15.0, 6.0);

pub fn context<'a>(agent: &Agent) -> Option<Element<'a, Intent>> {
    let fill = agent.vitals.context?;
    let (tone, words) = match agent.vitals.compacting {
        true => (Tone::Accent, "Compacting".into()),
        false => (context_tone(fill), format!("{}%", fill.percent())),
    };
    let face = row![ring(fill.percent() as f32 / 100.0, tone), caption(words, tone)];
    Some(hint(Topic::Context.opened_by(chip(face)), "Context used", Some(Shortcut::Context)))
}

pub fn context_tone(fill: ContextFill) -> Tone {
    match fill.percent() {
        ..50 => Tone::Muted,
        50..80 => Tone::Warning,
        _ => Tone::Danger,
    }
}

pub fn usage<'a>(profile: &Profile, snapshot: &Snapshot) -> Element<'a, Intent> {
    let account = snapshot.account(profile.provider).filter(|_| profile.brain.is_none());
    let limit = account.and_then(|account| account.tightest_limit(profile.model.as_deref()));
    let what = match limit {
        Some(limit) => format!("{}: {}% left", limit.label, left(limit)),
        None if profile.brain.is_some() => "This agent has a brain of its own, and uses no plan.".into(),
        None => account.map_or("The account has not been checked yet.".into(), why_no_limits),
    };
    hint(Topic::Usage.opened_by(chip(battery(limit))), what, Some(Shortcut::Usage))
}

pub fn why_no_limits(account: &Account) -> String {
    let reason = account.problem().map(|problem| problem.cause).or(account.usage.notes.first().cloned());
    reason.unwrap_or_else(|| format!("{} reports no limits for this account.", account.provider))
}

pub fn left(limit: &Limit) -> u8 {
    100u8.saturating_sub(limit.used_percent)
}

pub fn limit_tone(limit: &Limit) -> Tone {
    match left(limit) {
        41.. => Tone::Good,
        15.. => Tone::Warning,
        _ => Tone::Danger,
    }
}

pub fn battery<'a, M: 'a>(limit: Option<&Limit>) -> Row<'a, M> {
    let width = (CHARGE.0 * f32::from(limit.map_or(0, left)) / 100.0).ceil();
    let charge = limit
        .filter(|_| width > 0.0)
        .map(|limit| container(gap()).width(width).height(CHARGE.1).style(style::solid(limit_tone(limit), 1.0)));
    let case = container(row![charge].width(CHARGE.0).height(CHARGE.1)).padding(space::HAIR).style(style::battery);
    let terminal = container(gap()).width(space::HAIR).height(space::XS).style(style::solid(Tone::Faint, 0.0));
    let words = match limit {
        Some(limit) if limit_tone(limit) == Tone::Good => caption(format!("{}%", left(limit)), Tone::Muted),
        Some(limit) => caption(format!("{}%", left(limit)), limit_tone(limit)),
        None => caption("n/a", Tone::Faint),
    };
    row![row![case, terminal].align_y(Center), words]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_battery_is_green_above_forty_and_red_below_fifteen() {
        let tone =
            |used_percent| limit_tone(&Limit { label: "Week".into(), used_percent, resets_at: None, model: None });
        assert_eq!(
            [59, 60, 85, 86, 130].map(tone),
            [Tone::Good, Tone::Warning, Tone::Warning, Tone::Danger, Tone::Danger]
        );
    }
}
