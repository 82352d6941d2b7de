//! Accounts, permissions for all of a provider's agents, and the ACP agents that the person adds.

use iced::widget::{Column, column, row};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{PER_AGENT, Permissions, Provider, Snapshot, permissions_key};

use super::{Form, Message};
use crate::look::{Tone, font, size, space};
use crate::provider;
use crate::widget::{Button, Kind, caption, chip, code, divider, field, hint, icon, inline, label, one_line};

pub fn view<'a>(form: &'a Form, snapshot: &'a Snapshot) -> Column<'a, Message> {
    let add = form.acp_line().map(|_| Message::AddAcp);
    let line = inline(row![
        field("Name", &form.acp_name, Message::AcpName).on_submit(Message::AddAcp).width(130),
        field("Command, such as opencode acp", &form.acp_command, Message::AcpCommand).on_submit(Message::AddAcp),
        Button::text("Add").on_press(add),
    ]);
    let about = caption("Any agent that speaks ACP, such as OpenCode or Gemini CLI.", Tone::Faint);
    let heading = column![label("Another agent", Tone::Text).font(font::MEDIUM), about].spacing(space::HAIR);
    let accounts =
        snapshot.settings.providers().into_iter().flat_map(|provider| [account(snapshot, provider), divider()]);
    column(accounts).push(column![heading, line].spacing(space::S))
}

fn account(snapshot: &Snapshot, provider: Provider) -> Element<'_, Message> {
    let (standing, tone) = provider::standing(snapshot, provider);
    let name = column![label(provider.to_string(), Tone::Text).font(font::MEDIUM), one_line(standing, tone).small()];
    let imposed = snapshot.settings.permissions(provider);
    let modes = [None].into_iter().chain(provider::modes(snapshot, provider).map(Some)).map(|permissions| {
        let (name, meaning) = permissions
            .map(provider::mode)
            .map_or(("Per agent", "Each agent has its own permissions."), |mode| (mode.name, mode.meaning));
        let (kind, tone) = match permissions {
            _ if permissions != imposed => (Kind::Outlined, Tone::Muted),
            Some(Permissions::Yolo) => (Kind::Tinted(Tone::Danger), Tone::Danger),
            _ => (Kind::Chosen, Tone::Text),
        };
        let set = Message::set(permissions_key(provider), permissions.map_or(PER_AGENT, |_| name));
        hint(chip(row![caption(name, tone)]).kind(kind).on_press(set), meaning, None)
    });
    let heading = row![
        icon(provider::mark(provider), Tone::Muted),
        name.spacing(space::HAIR).width(Fill),
        caption("Permissions", Tone::Faint),
        row(modes).spacing(space::XS),
    ];
    let command = snapshot.settings.acp_command(provider).map(|command| {
        let remove = Button::icon(Icon::Trash).small().on_press(Message::set(format!("acp.{}", provider.name()), ""));
        inline(row![
            code(command, Tone::Muted).size(size::SMALL).width(Fill),
            hint(remove, "Remove this agent's line", None)
        ])
    });
    let remedy = provider::remedy(snapshot, provider);
    let below = (command.is_some() || remedy.is_some())
        .then(|| column![command, remedy].spacing(space::XS).padding(padding::left(size::BODY + space::M)));
    column![inline(heading).spacing(space::M), below].spacing(space::S).into()
}
