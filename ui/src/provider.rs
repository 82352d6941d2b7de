//! How providers, their accounts and their modes appear, wherever they do.

use iced::widget::{Column, column, row};
use iced::{Element, Fill};
use lucide_icons::Icon;
use tandem_protocol::{
    Abilities, AccountState, OfferedModel, PROVIDERS_CHOICE, Permissions, Profile, Provider, Snapshot,
};

use crate::look::{Tone, font, space};
use crate::widget::{caption, elide, icon, inline, label, problem};

pub fn mark(provider: Provider) -> Icon {
    match provider {
        Provider::Claude => Icon::Asterisk,
        Provider::Codex => Icon::Braces,
        Provider::Grok => Icon::CircleSlash2,
        Provider::Acp(_) => Icon::Plug,
    }
}

pub fn abilities(snapshot: &Snapshot, provider: Provider) -> Abilities {
    snapshot.account(provider).map(|account| account.offer.abilities).unwrap_or_default()
}

/// False until the hub's first check.
pub fn needs_set_up(snapshot: &Snapshot, provider: Provider) -> bool {
    snapshot.account(provider).is_some_and(|account| account.state != AccountState::Ready)
}

/// A brain stands in for the sign-in.
pub fn can_run(snapshot: &Snapshot, provider: Provider, has_brain: bool) -> bool {
    let signed_out = snapshot.account(provider).is_some_and(|account| account.state == AccountState::SignedOut);
    !needs_set_up(snapshot, provider) || (signed_out && has_brain)
}

pub fn is_stranded(snapshot: &Snapshot, profile: &Profile) -> bool {
    !can_run(snapshot, profile.provider, profile.brain.is_some())
}

pub fn none_ready(snapshot: &Snapshot) -> bool {
    snapshot.settings.providers().into_iter().all(|provider| needs_set_up(snapshot, provider))
}

/// Who is signed in, or what is amiss.
pub fn standing(snapshot: &Snapshot, provider: Provider) -> (String, Tone) {
    let Some(account) = snapshot.account(provider) else { return ("Checking…".into(), Tone::Faint) };
    match account.state {
        AccountState::Ready => match &account.who {
            Some(who) => (format!("Ready · {}", elide(who, 36)), Tone::Good),
            None => ("Ready".into(), Tone::Good),
        },
        AccountState::NotInstalled => ("Not installed".into(), Tone::Warning),
        AccountState::SignedOut => ("Not signed in".into(), Tone::Warning),
        AccountState::Broken(_) => ("Not working".into(), Tone::Danger),
    }
}

/// A provider's standing, and what would make it ready.
pub fn account<'a, M: Clone + 'a>(snapshot: &'a Snapshot, provider: Provider) -> Column<'a, M> {
    let (standing, tone) = standing(snapshot, provider);
    let name = label(provider.to_string(), Tone::Text).font(font::MEDIUM).width(Fill);
    let heading = inline(row![icon(mark(provider), Tone::Muted), name, caption(standing, tone)]);
    column![heading, remedy(snapshot, provider)].spacing(space::S)
}

pub fn remedy<'a, M: Clone + 'a>(snapshot: &'a Snapshot, provider: Provider) -> Option<Element<'a, M>> {
    let account = snapshot.account(provider)?;
    let command = match &account.state {
        AccountState::Ready => return None,
        AccountState::Broken(problem) => return Some(problem::explained(problem, Tone::Danger)),
        AccountState::NotInstalled => provider.install_command(),
        AccountState::SignedOut => provider.sign_in_command(),
    };
    command.map(problem::command).or_else(|| Some(caption(account.problem()?.to_string(), Tone::Muted).into()))
}

pub struct Mode {
    pub name: &'static str,
    pub meaning: &'static str,
    pub sign: Icon,
    pub tone: Tone,
}

pub fn mode(permissions: Permissions) -> Mode {
    let (name, meaning, sign, tone) = match permissions {
        Permissions::Ask => {
            ("Ask", "Asks you before anything that the provider's rules do not allow.", Icon::Shield, Tone::Muted)
        }
        Permissions::Auto => {
            ("Auto", "The provider's reviewer decides, and asks you when it will not.", Icon::ShieldCheck, Tone::Muted)
        }
        Permissions::Yolo => {
            ("YOLO", "Never asks and has no sandbox: it can do anything you can.", Icon::ShieldOff, Tone::Danger)
        }
    };
    Mode { name, meaning, sign, tone }
}

pub fn modes(snapshot: &Snapshot, provider: Provider) -> impl Iterator<Item = Permissions> + use<> {
    let auto = abilities(snapshot, provider).auto.then_some(Permissions::Auto);
    [Some(Permissions::Ask), auto, Some(Permissions::Yolo)].into_iter().flatten()
}

pub fn locked_by_settings(provider: Provider) -> String {
    format!("Set for every {provider} agent in Settings.")
}

/// The effort levels of a model, or with none of the provider's default.
pub fn efforts<'a>(snapshot: &'a Snapshot, provider: Provider, model: Option<&str>) -> &'a [String] {
    let offer = snapshot.account(provider).map(|account| &account.offer);
    // A typed model may well take the levels that the default does.
    let model = offer.and_then(|offer| offer.model(model).or(offer.model(None)));
    model.map_or(&[], |model| &model.efforts)
}

/// The offered models that have these words in their name or id.
pub fn models<'a>(
    snapshot: &'a Snapshot,
    provider: Provider,
    typed: &str,
) -> impl Iterator<Item = &'a OfferedModel> + use<'a> {
    let typed = typed.trim().to_lowercase();
    let all = snapshot.account(provider).into_iter().flat_map(|account| &account.offer.models);
    all.filter(move |model| {
        model.id != PROVIDERS_CHOICE && [&model.id, &model.name].iter().any(|name| name.to_lowercase().contains(&typed))
    })
}
