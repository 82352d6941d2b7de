use iced::widget::{column, container, row, rule, space as gap, stack};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, Folder, Permissions};

use super::{App, Message, keys};
use crate::look::{Tone, font, size, space, style};
use crate::sheet::permissions_name;
use crate::shortcut::Shortcut;
use crate::thread::Thread;
use crate::widget::{Button, Gate, caption, divider, elide, hint, icon, inline, label, measured, provider_icon};
use crate::{notices, sidebar, voice, welcome};

impl App {
    // The toolkit keeps a widget's focus and scroll position by its place in the tree. So parts that come and go
    // sit in columns of their own, and never shift the thread or the composer.
    pub fn view(&self) -> Element<'_, Message> {
        let problems = notices::problems(&self.hub, &self.snapshot, self.refusal.as_ref()).map(Message::Notice);
        let main = match self.agent().zip(self.thread.as_ref()) {
            Some((agent, thread)) => column![header(agent), divider(), problems, self.conversation(agent, thread)],
            None => column![problems, self.ready.then(|| welcome::view(&self.snapshot).map(Message::Sidebar))],
        };
        let sidebar = sidebar::view(&self.snapshot, self.selected()).map(Message::Sidebar);
        let panes = row![sidebar, rule::vertical(1).style(style::line), main.width(Fill)];
        let window =
            Gate::shut_if(self.sheet.is_some(), column![notices::banner(&self.snapshot.settings.banner), panes]);
        let sheet = self.sheet.as_ref().map(|sheet| sheet.view(&self.snapshot).map(Message::Sheet));
        Gate::keys(stack![window, sheet], keys::shortcut, keys::unclaimed).into()
    }

    fn conversation<'a>(&'a self, agent: &'a Agent, thread: &'a Thread) -> Element<'a, Message> {
        let (snapshot, provider) = (&self.snapshot, agent.profile.provider);
        let has_microphone = self.has_microphone(&agent.profile.id);
        let heard = snapshot.voice.as_ref().map(|voice| voice.words.trim());
        let heard = heard.filter(|_| has_microphone);
        let set_up = welcome::needs_set_up(snapshot, provider).then(|| {
            let card = container(welcome::account(snapshot, provider)).padding(space::M);
            container(card.style(style::tinted(Tone::Warning))).padding(padding::bottom(space::S))
        });
        let above = column![set_up, voice::bar(snapshot).map(|bar| bar.map(Message::Voice))].width(Fill);
        let input = column![above, self.composer.view(agent, has_microphone).map(Message::Composer)];
        column![thread.view(agent, heard).map(Message::Thread), measured(input.padding(padding::bottom(space::L)))]
            .into()
    }
}

fn header(agent: &Agent) -> Element<'_, Message> {
    let profile = &agent.profile;
    let fact = |sign, words: String, tone| {
        inline(row![icon(sign, tone).size(size::SMALL), caption(words, tone)]).spacing(space::XS)
    };
    let engine = match &profile.model {
        Some(model) => format!("{} · {}", profile.provider, elide(model, 24)),
        None => profile.provider.to_string(),
    };
    let caution = if profile.permissions == Permissions::Yolo { Tone::Warning } else { Tone::Faint };
    let facts = inline(row![
        label(elide(&profile.name, 32), Tone::Text).font(font::BOLD).size(size::BODY),
        fact(provider_icon(profile.provider), engine, Tone::Faint),
        fact(
            Icon::Folder,
            elide(&Folder::at(&profile.folder, tandem_protocol::Trust::Undecided).name, 24).into(),
            Tone::Faint
        ),
        fact(Icon::Shield, permissions_name(profile.permissions).into(), caution),
    ]);
    // What does not fit wraps out of sight, rather than being squeezed.
    let facts = container(facts.spacing(space::L).wrap().vertical_spacing(size::BAR)).width(Fill).max_height(space::XL);
    let rename = Button::icon(Icon::Pencil).on_press(Message::Shortcut(Shortcut::Rename));
    let bar = row![
        facts.clip(true),
        gap().width(space::S),
        hint(rename, "Rename", Some(Shortcut::Rename)),
        hint(Button::icon(Icon::Trash).on_press(Message::RemoveAgent), "Remove this agent", None),
    ];
    inline(bar).spacing(0).height(size::BAR).padding(padding::left(space::L).right(space::S)).into()
}
