//! The line under the composer: the pickers for the next message, and the meters.

use iced::widget::{Row, column, container, row};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Choices, Permissions, Profile, Snapshot};

use super::meters;
use crate::intent::Intent;
use crate::look::{Tone, font, size, space, style};
use crate::menu::Topic;
use crate::shortcut::Shortcut;
use crate::widget::{Button, Kind, caption, chip, elide, hint, icon, inline, label};
use crate::{provider, words};

pub fn view<'a>(agent: &'a Agent, snapshot: &'a Snapshot) -> Element<'a, Intent> {
    let profile = &agent.profile;
    let pickers = row![model(profile, snapshot), effort(profile, snapshot), permissions(profile, snapshot)];
    let pickers = inline(pickers.push(plan(profile, snapshot))).spacing(space::HAIR).wrap();
    row![container(pickers).width(Fill), meters::context(agent), meters::usage(profile, snapshot)]
        .spacing(space::HAIR)
        .padding(padding::top(space::XS))
        .into()
}

/// What stands in for the composer while another program has the conversation open.
pub fn followed<'a>(agent: &Agent, snapshot: &Snapshot) -> Element<'a, Intent> {
    let fork = provider::abilities(snapshot, agent.profile.provider).fork.then(|| {
        let fork = Button::with_icon(Icon::GitFork, "Fork").on_press(Intent::fork(&agent.profile));
        hint(fork, "Go on with a copy of it here", None)
    });
    let words = column![
        label("Running in another program", Tone::Text).font(font::MEDIUM),
        caption("You are following it live. You can write here once it is closed there.", Tone::Muted),
    ];
    let bar = inline(row![icon(Icon::Eye, Tone::Accent), words.spacing(space::HAIR).width(Fill), fork]);
    let bar = container(bar.spacing(space::M)).padding(space::M).style(style::tinted(Tone::Accent));
    container(bar).padding(padding::bottom(space::S)).into()
}

fn model<'a>(profile: &'a Profile, snapshot: &'a Snapshot) -> Element<'a, Intent> {
    let account = snapshot.account(profile.provider);
    let offered = account.and_then(|account| account.offer.model(profile.model.as_deref()));
    let name = offered.map(|model| model.name.as_str()).or(profile.model.as_deref()).unwrap_or("Default model");
    let face = row![caption(elide(name, 22), Tone::Muted)];
    hint(picker(face, Topic::Model), "Model", Some(Shortcut::Model))
}

fn effort<'a>(profile: &Profile, snapshot: &Snapshot) -> Option<Element<'a, Intent>> {
    let levels = provider::efforts(snapshot, profile.provider, profile.model.as_deref());
    let name = profile.effort.as_deref().map_or("Effort".into(), words::effort);
    let face = row![caption(name, Tone::Muted)];
    (!levels.is_empty() || profile.effort.is_some())
        .then(|| hint(picker(face, Topic::Effort), "Effort", Some(Shortcut::Effort)))
}

fn permissions<'a>(profile: &Profile, snapshot: &Snapshot) -> Element<'a, Intent> {
    let imposed = snapshot.settings.permissions(profile.provider);
    let permissions = imposed.unwrap_or(profile.permissions);
    let mode = provider::mode(permissions);
    let sign = icon(if imposed.is_some() { Icon::Lock } else { mode.sign }, mode.tone).size(size::SMALL);
    let picker = picker(row![sign, caption(mode.name, mode.tone)], Topic::Permissions);
    let picker = picker.kind(if permissions == Permissions::Yolo { Kind::Tinted(Tone::Danger) } else { Kind::Quiet });
    hint(
        picker,
        imposed.map_or(mode.meaning.into(), |_| provider::locked_by_settings(profile.provider)),
        Some(Shortcut::Permissions),
    )
}

fn plan<'a>(profile: &Profile, snapshot: &Snapshot) -> Option<Element<'a, Intent>> {
    let (tone, kind, what) = match profile.plan {
        true => (Tone::Accent, Kind::Tinted(Tone::Accent), "It changes nothing until you approve a plan"),
        false => (Tone::Muted, Kind::Quiet, "Plan first"),
    };
    let face = row![icon(Icon::ListChecks, tone).size(size::SMALL), caption("Plan", tone)];
    toggle_plan(profile, snapshot)
        .map(|toggle| hint(chip(face).kind(kind).on_press(toggle), what, Some(Shortcut::Plan)))
}

pub fn toggle_plan(profile: &Profile, snapshot: &Snapshot) -> Option<Intent> {
    (profile.plan || provider::abilities(snapshot, profile.provider).plan)
        .then(|| Intent::set(profile, Choices { plan: Some(!profile.plan), ..Choices::default() }))
}

fn picker(face: Row<'_, Intent>, topic: Topic) -> Button<'_, Intent> {
    topic.opened_by(chip(face.push(icon(Icon::ChevronDown, Tone::Faint).size(size::SMALL))))
}
