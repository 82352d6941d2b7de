use iced::widget::{column, container, row, rule, space as gap, stack};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::Agent;

use super::{App, Message, keys};
use crate::composer::{self, controls};
use crate::intent::Intent;
use crate::look::{Tone, font, size, space, style};
use crate::menu::Topic;
use crate::shortcut::Shortcut;
use crate::thread::Thread;
use crate::widget::{Button, Gate, above, divider, elide, fact, hint, inline, label, measured};
use crate::{notices, provider, sidebar, voice, welcome, words};

impl App {
    // The toolkit keeps a widget's focus and scroll position by its place in the tree. So parts that come and go
    // sit in columns of their own, and never shift the thread or the composer.
    pub fn view(&self) -> Element<'_, Message> {
        let problems = notices::problems(&self.hub, &self.snapshot, self.refusal.as_ref()).map(Message::Notice);
        let recent = self.recent.as_deref().unwrap_or_default();
        let main = match self.agent().zip(self.thread.as_ref()) {
            Some((agent, thread)) => {
                column![header(agent).map(Message::Intent), divider(), problems, self.conversation(agent, thread)]
            }
            None => column![problems, self.ready.then(|| welcome::view(&self.snapshot, recent).map(Message::Intent))],
        };
        let sidebar = sidebar::view(&self.snapshot, self.selected()).map(Message::Intent);
        let panes = row![sidebar, rule::vertical(1).style(style::line), main.width(Fill)];
        let window = Gate::shut_if(self.is_covered(), column![notices::banner(&self.snapshot.settings.banner), panes]);
        let sheet = self.sheet.as_ref().map(|sheet| sheet.view(&self.snapshot).map(Message::Sheet));
        let menu = self.menu.as_ref().map(|menu| menu.view(self.agent(), &self.snapshot).map(Message::Menu));
        Gate::keys(stack![window, sheet, menu], keys::shortcut, keys::unclaimed).into()
    }

    fn conversation<'a>(&'a self, agent: &'a Agent, thread: &'a Thread) -> Element<'a, Message> {
        let (snapshot, provider) = (&self.snapshot, agent.profile.provider);
        let has_microphone = self.has_microphone(&agent.profile.id);
        let heard = snapshot.voice.as_ref().map(|voice| voice.words.trim());
        let heard = heard.filter(|_| has_microphone);
        let set_up = provider::is_stranded(snapshot, &agent.profile).then(|| {
            let card = container(provider::account(snapshot, provider)).padding(space::M);
            container(card.style(style::tinted(Tone::Warning))).padding(padding::bottom(space::S))
        });
        let notices = column![set_up, voice::bar(snapshot).map(|bar| bar.map(Message::Voice))].width(Fill);
        let input = if agent.vitals.elsewhere {
            column![notices, controls::followed(agent, snapshot).map(Message::Intent)]
        } else {
            let draft = self.drafts.get(&agent.profile.id).unwrap_or(&self.blank);
            let composer = composer::view(draft, agent, snapshot, &self.thumbnails).map(Message::Composer);
            column![notices, composer, controls::view(agent, snapshot).map(Message::Intent)]
        };
        let thread = thread.view(agent, heard, &self.thumbnails).map(Message::Thread);
        above(thread, measured(input.padding(padding::bottom(space::S))))
    }
}

fn header(agent: &Agent) -> Element<'_, Intent> {
    let profile = &agent.profile;
    let brain = profile.brain.as_ref().and_then(|brain| brain.endpoint.as_deref().or(brain.key_variable.as_deref()));
    let facts = inline(row![
        label(elide(&profile.name, 40), Tone::Text).font(font::BOLD).size(size::BODY),
        fact(provider::mark(profile.provider), profile.provider.to_string(), Tone::Faint),
        fact(Icon::Folder, elide(&words::folder_name(&profile.folder), 24).into_owned(), Tone::Faint),
        brain.map(|brain| fact(Icon::Server, elide(brain, 32), Tone::Faint)),
    ]);
    // What does not fit wraps out of sight, rather than being squeezed.
    let facts = container(facts.spacing(space::L).wrap().vertical_spacing(size::BAR)).width(Fill).max_height(space::XL);
    let menu = hint(Topic::Agent.opened_by(Button::icon(Icon::Ellipsis)), "This agent", Some(Shortcut::AgentMenu));
    let bar = row![facts.clip(true), gap().width(space::S), menu];
    inline(bar).spacing(0).height(size::BAR).padding(padding::left(space::L).right(space::S)).into()
}
