//! Starting an agent.

mod brain;

use std::path::PathBuf;

use iced::widget::{Column, column, container, row};
use iced::{Element, Fill, Task};
use lucide_icons::Icon;
use tandem_protocol::{AgentCommand, Choices, Command, NewAgent, Permissions, Provider, Snapshot};

use super::{FIRST, Message as Sheet, named};
use crate::intent::Intent;
use crate::look::{Tone, size, space, style};
use crate::widget::{Button, Kind, caption, chip, elide, field, hint, icon, inline, one_line, option};
use crate::{provider, words};

/// Typing finds the others.
const MAX_MODELS: usize = 8;

#[derive(Clone, Debug)]
pub enum Message {
    Name(String),
    Provider(Provider),
    Model(String),
    Effort(Option<String>),
    Permissions(Permissions),
    Plan(bool),
    Brain(brain::Message),
}

pub struct Form {
    folder: PathBuf,
    /// Empty stands for the proposed name.
    name: String,
    preferred: Provider,
    /// What was chosen here. It counts only for the provider that it was chosen for.
    engine: Option<Engine>,
    permissions: Permissions,
    plan: bool,
    brain: brain::Section,
}

#[derive(Clone)]
struct Engine {
    provider: Provider,
    /// Empty leaves it to the provider.
    model: String,
    effort: Option<String>,
}

impl Form {
    pub fn new(folder: PathBuf, snapshot: &Snapshot) -> Self {
        let preferred = snapshot.agents.last().map_or(Provider::Claude, |agent| agent.profile.provider);
        let (name, engine, permissions, brain) = Default::default();
        Self { folder, name, preferred, engine, permissions, plan: false, brain }
    }

    pub fn update(&mut self, message: Message, snapshot: &Snapshot) -> Task<Sheet> {
        match message {
            Message::Name(name) => self.name = name,
            Message::Provider(provider) => self.preferred = provider,
            Message::Model(model) => self.engine = Some(Engine { model, ..self.engine(snapshot) }),
            Message::Effort(effort) => self.engine = Some(Engine { effort, ..self.engine(snapshot) }),
            Message::Permissions(permissions) => self.permissions = permissions,
            Message::Plan(plan) => self.plan = plan,
            Message::Brain(message) => return self.brain.update(message),
        }
        Task::none()
    }

    fn can_use(&self, snapshot: &Snapshot, provider: Provider) -> bool {
        let has_brain = self.brain.brain().is_some();
        provider::can_run(snapshot, provider, has_brain)
            && (!has_brain || provider::abilities(snapshot, provider).brain)
    }

    fn provider(&self, snapshot: &Snapshot) -> Option<Provider> {
        let mut all = [self.preferred].into_iter().chain(snapshot.settings.providers());
        all.find(|provider| self.can_use(snapshot, *provider))
    }

    /// Until one is chosen, that of the provider's newest agent.
    fn engine(&self, snapshot: &Snapshot) -> Engine {
        let provider = self.provider(snapshot).unwrap_or(self.preferred);
        let mut profiles = snapshot.agents.iter().map(|agent| &agent.profile);
        let has_brain = self.brain.brain().is_some();
        let newest = profiles.rfind(|profile| profile.provider == provider && profile.brain.is_some() == has_brain);
        let (model, effort) = newest.map(|newest| (newest.model.clone(), newest.effort.clone())).unwrap_or_default();
        let chosen = self.engine.clone().filter(|engine| engine.provider == provider);
        let mut engine = chosen.unwrap_or(Engine { provider, model: model.unwrap_or_default(), effort });
        engine.effort.take_if(|effort| !efforts(snapshot, provider, &engine.model).contains(effort));
        engine
    }

    fn permissions(&self, snapshot: &Snapshot, provider: Provider) -> Permissions {
        provider::modes(snapshot, provider).find(|mode| *mode == self.permissions).unwrap_or_default()
    }

    pub fn command(&self, snapshot: &Snapshot) -> Option<Command> {
        let provider = self.provider(snapshot)?;
        let name = given(&self.name).unwrap_or_else(|| proposed_name(provider, snapshot));
        let Engine { model, effort, .. } = self.engine(snapshot);
        let plan = (self.plan && provider::abilities(snapshot, provider).plan).then_some(true);
        let imposed = snapshot.settings.permissions(provider);
        let permissions = imposed.is_none().then(|| self.permissions(snapshot, provider));
        let choices = Choices { model: given(&model), effort, permissions, plan };
        let (folder, brain) = (self.folder.clone(), self.brain.brain());
        Some(Command::Agent(AgentCommand::New(NewAgent { name, provider, folder, choices, brain, message: None })))
    }

    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Sheet> {
        let sessions = row![icon(Icon::History, Tone::Accent).size(size::SMALL), caption("Its sessions", Tone::Accent)];
        let sessions = chip(sessions).on_press(Sheet::Leave(Intent::Sessions(Some(self.folder.clone()))));
        let place = inline(row![
            icon(Icon::Folder, Tone::Faint),
            one_line(words::short_path(&self.folder), Tone::Muted),
            hint(sessions, "Go on with a recorded conversation instead", None),
        ]);
        column![place, self.fields(snapshot).map(Sheet::NewAgent)].spacing(space::M).into()
    }

    fn fields<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let (chosen, engine) = (self.provider(snapshot), self.engine(snapshot));
        let takes_brain = |provider| provider::abilities(snapshot, provider).brain;
        let offers_brain = chosen.map_or(snapshot.settings.providers().into_iter().any(takes_brain), takes_brain);
        // In a column of their own, so that the brain's fields keep their place, and with it the focus.
        let choices = column![
            named("Name", field(&proposed_name(engine.provider, snapshot), &self.name, Message::Name).id(FIRST)),
            self.providers(snapshot),
            chosen.map(|_| self.models(snapshot, &engine)),
            chosen.and_then(|_| effort(snapshot, &engine)),
            chosen.map(|provider| self.modes(snapshot, provider)),
        ];
        let brain = (offers_brain || self.brain.unfolded).then(|| self.brain.view().map(Message::Brain));
        column![choices.spacing(space::L), brain].spacing(space::L).into()
    }

    fn providers<'a>(&self, snapshot: &'a Snapshot) -> Column<'a, Message> {
        let (all, chosen) = (snapshot.settings.providers(), self.provider(snapshot));
        let buttons = all.iter().map(|&provider| {
            let button = Button::with_icon(provider::mark(provider), provider.to_string());
            let choose = self.can_use(snapshot, provider).then_some(Message::Provider(provider));
            option(button, chosen == Some(provider)).on_press(choose).into()
        });
        let section = named("Provider", row(buttons).spacing(space::S).wrap());
        let unusable = all.iter().copied().filter(|provider| !self.can_use(snapshot, *provider));
        if chosen.is_none() {
            let card =
                |provider| container(provider::account(snapshot, provider)).padding(space::M).style(style::frame);
            return section.extend(unusable.map(|provider| card(provider).into()));
        }
        let reason = |provider| match provider::can_run(snapshot, provider, self.brain.brain().is_some()) {
            true => format!("{provider}: no brain but its own"),
            false => format!("{provider}: {}", provider::standing(snapshot, provider).0.to_lowercase()),
        };
        let reasons: Vec<_> = unusable.map(reason).collect();
        section.push(
            (!reasons.is_empty())
                .then(|| caption(format!("{}. Settings says more.", reasons.join(" · ")), Tone::Faint)),
        )
    }

    fn models<'a>(&self, snapshot: &'a Snapshot, engine: &Engine) -> Column<'a, Message> {
        let typed = engine.model.trim();
        let has_endpoint = self.brain.brain().is_some_and(|brain| brain.endpoint.is_some());
        if has_endpoint {
            return named("Model", field("Its id at the endpoint", &engine.model, Message::Model));
        }
        let is_offered = provider::models(snapshot, engine.provider, "").any(|model| model.id == typed);
        let offered = provider::models(snapshot, engine.provider, if is_offered { "" } else { typed });
        let chips: Vec<_> = offered
            .take(MAX_MODELS)
            .map(|model| {
                let toggled = if model.id == typed { String::new() } else { model.id.clone() };
                small_option(elide(&model.name, 28).into(), model.id == typed, Message::Model(toggled))
            })
            .collect();
        named("Model", field("The provider's default, or type an id", &engine.model, Message::Model))
            .push((!chips.is_empty()).then(|| row(chips).spacing(space::XS).wrap()))
    }

    fn modes<'a>(&self, snapshot: &Snapshot, provider: Provider) -> Column<'a, Message> {
        let imposed = snapshot.settings.permissions(provider);
        let present = imposed.unwrap_or(self.permissions(snapshot, provider));
        let modes = provider::modes(snapshot, provider).filter(|mode| imposed.is_none_or(|only| *mode == only)).map(
            |permissions| {
                let mode = provider::mode(permissions);
                let button = Button::with_icon(if imposed.is_some() { Icon::Lock } else { mode.sign }, mode.name);
                option(button, permissions == present)
                    .on_press(imposed.is_none().then_some(Message::Permissions(permissions)))
                    .into()
            },
        );
        let plan = provider::abilities(snapshot, provider).plan.then(|| {
            let plan = option(Button::with_icon(Icon::ListChecks, "Plan first"), self.plan);
            hint(plan.on_press(Message::Plan(!self.plan)), "It changes nothing until you approve a plan", None)
        });
        let tone = if present == Permissions::Yolo { Tone::Danger } else { Tone::Faint };
        named("Permissions", inline(row![inline(row(modes)).width(Fill), plan]))
            .push(caption(provider::mode(present).meaning, tone))
            .push(imposed.map(|_| caption(provider::locked_by_settings(provider), Tone::Faint)))
    }
}

fn efforts<'a>(snapshot: &'a Snapshot, provider: Provider, model: &str) -> &'a [String] {
    provider::efforts(snapshot, provider, given(model).as_deref())
}

fn effort<'a>(snapshot: &Snapshot, engine: &Engine) -> Option<Column<'a, Message>> {
    let levels = efforts(snapshot, engine.provider, &engine.model);
    let choices = [None].into_iter().chain(levels.iter().cloned().map(Some)).map(|level| {
        let name = level.as_deref().map_or("Default".into(), words::effort);
        small_option(name, level == engine.effort, Message::Effort(level))
    });
    (!levels.is_empty()).then(|| named("Effort", row(choices).spacing(space::XS).wrap()))
}

fn small_option<'a>(name: String, chosen: bool, message: Message) -> Element<'a, Message> {
    let face = row![caption(name, if chosen { Tone::Text } else { Tone::Muted })];
    chip(face).kind(if chosen { Kind::Chosen } else { Kind::Outlined }).on_press(message).into()
}

fn given(typed: &str) -> Option<String> {
    Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty())
}

fn proposed_name(provider: Provider, snapshot: &Snapshot) -> String {
    let stem = words::capitalised(provider.name());
    let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    let free = |name: &String| !snapshot.agents.iter().any(|agent| agent.profile.name.eq_ignore_ascii_case(name));
    names.find(free).expect("the numbers do not run out")
}
