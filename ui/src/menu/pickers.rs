//! Choosing an agent's model, effort and permissions.

use iced::padding;
use iced::widget::{Column, column, container};
use lucide_icons::Icon;
use tandem_protocol::{Choices, PROVIDERS_CHOICE, Permissions, Profile, Snapshot};

use super::{FIRST, Message, command, note, separator, value};
use crate::intent::Intent;
use crate::look::{Tone, space};
use crate::widget::{Button, elide, field, label};
use crate::{provider, words};

/// An agent may offer hundreds. Typing finds the others.
const MAX_MODELS: usize = 40;

pub fn model<'a>(profile: &'a Profile, snapshot: &'a Snapshot, typed: &'a str) -> Column<'a, Message> {
    let set = |id: &str| {
        let chosen = Some(id).filter(|id| *id != PROVIDERS_CHOICE);
        let levels = provider::efforts(snapshot, profile.provider, chosen);
        let unfit = profile.effort.as_ref().filter(|effort| !levels.contains(effort));
        let effort = unfit.map(|_| PROVIDERS_CHOICE.to_owned());
        Intent::set(profile, Choices { model: Some(id.into()), effort, ..Choices::default() })
    };
    let (present, wanted) = (profile.model.as_deref(), typed.trim());
    // The provider's list says nothing about another server.
    let is_listed = profile.brain.as_ref().is_none_or(|brain| brain.endpoint.is_none());
    let offered = provider::models(snapshot, profile.provider, wanted).filter(|_| is_listed);
    let offered: Vec<_> = offered.take(MAX_MODELS).collect();
    let default = (is_listed && wanted.is_empty()).then(|| {
        value(label("Default", Tone::Text), "The provider's own choice.", present.is_none(), set(PROVIDERS_CHOICE))
    });
    let own = if wanted.is_empty() { present } else { Some(wanted) };
    let own = own
        .filter(|id| offered.iter().all(|model| model.id != *id))
        .map(|id| value(label(elide(id, 36), Tone::Text), "As typed.", present == Some(id), set(id)));
    let rows = offered.iter().map(|model| {
        value(label(&model.name, Tone::Text), &model.description, present == Some(&model.id), set(&model.id)).into()
    });
    let best = offered.iter().find(|model| model.id == wanted).or(offered.first()).map_or(wanted, |model| &model.id);
    let search = field("Find a model, or type its id", typed, Message::Typed)
        .on_submit((!wanted.is_empty()).then(|| Message::Choose(set(best))));
    column![container(search.id(FIRST)).padding(padding::all(space::HAIR).bottom(space::S - space::HAIR)), default]
        .extend(rows)
        .push(own)
}

pub fn effort<'a>(profile: &'a Profile, snapshot: &'a Snapshot) -> Column<'a, Message> {
    let levels = provider::efforts(snapshot, profile.provider, profile.model.as_deref());
    let present = profile.effort.as_deref().unwrap_or(PROVIDERS_CHOICE);
    column([PROVIDERS_CHOICE].into_iter().chain(levels.iter().map(String::as_str)).map(|level| {
        let set = Intent::set(profile, Choices { effort: Some(level.into()), ..Choices::default() });
        let row = value(label(words::effort(level), Tone::Text), "", level == present, set);
        first_if(level == present, row).into()
    }))
}

pub fn permissions<'a>(profile: &Profile, snapshot: &Snapshot) -> Column<'a, Message> {
    let row = |permissions, present, intent| {
        let mode = provider::mode(permissions);
        let tone = if permissions == Permissions::Yolo { mode.tone } else { Tone::Text };
        first_if(present, value(label(mode.name, tone), mode.meaning, present, intent))
    };
    if let Some(imposed) = snapshot.settings.permissions(profile.provider) {
        return column![
            row(imposed, true, Intent::Settings),
            separator(),
            note(provider::locked_by_settings(profile.provider)),
            command(Icon::Settings, "Change it in Settings…", None, Intent::Settings),
        ];
    }
    column(provider::modes(snapshot, profile.provider).map(|permissions| {
        let set = Intent::set(profile, Choices { permissions: Some(permissions), ..Choices::default() });
        row(permissions, permissions == profile.permissions, set).into()
    }))
}

fn first_if(present: bool, row: Button<'_, Message>) -> Button<'_, Message> {
    if present { row.id(FIRST) } else { row }
}
