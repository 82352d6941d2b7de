use std::path::PathBuf;

use iced::keyboard::Modifiers;
use iced::widget::{center, column, container, row, space as gap, stack};
use iced::{Center, Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Provider, Snapshot};

use super::list::LIST;
use super::{FIRST, Form, Message, TITLE};
use crate::look::{Tone, size, space};
use crate::session::{self, ROW_HEIGHT};
use crate::shortcut::{Shortcut, chord};
use crate::widget::{
    Button, Kind, caption, chip, divider, elide, field, hint, icon, inline, label, one_line, option, problem, scroll,
};
use crate::{provider, words};

const MAX_PROBLEMS_HEIGHT: f32 = 96.0;

impl Form {
    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let search = field("Search titles, prompts, branches and agents", &self.list.search, Message::Search).id(FIRST);
        let scopes = self.folder.as_ref().map(|folder| {
            let here = Button::with_icon(Icon::Folder, elide(&words::folder_name(folder), 20).into_owned());
            inline(row![
                option(here, !self.everywhere).on_press(Message::Everywhere(false)),
                option(Button::text("All folders"), self.everywhere).on_press(Message::Everywhere(true)),
            ])
        });
        let filters = column![inline(row![search, scopes]), self.providers(snapshot)].spacing(space::S);

        let refusal = self.refusal.iter().map(|refusal| problem::explained(refusal, Tone::Danger));
        let problems = refusal.chain(self.gaps.iter().map(|gap| problem::explained(gap, Tone::Warning)));
        let problems = problems.map(|problem| container(problem).padding(padding::horizontal(space::XL).top(space::S)));
        column![
            filters.padding(padding::horizontal(space::XL).top(space::XS).bottom(space::S)),
            divider(),
            container(stack![self.rows(snapshot), self.nothing()]).height(Fill).padding([space::XS, 0.0]),
            divider(),
            container(scroll("gaps", column(problems.map(Element::from)))).max_height(MAX_PROBLEMS_HEIGHT),
            container(self.footer(snapshot)).padding([space::M, space::XL]),
        ]
        .into()
    }

    fn providers<'a>(&self, snapshot: &Snapshot) -> Element<'a, Message> {
        let offered = |provider: &Provider| self.list.has(*provider) || self.list.only == Some(*provider);
        let choices = [None].into_iter().chain(snapshot.settings.providers().into_iter().filter(offered).map(Some));
        let filters = choices.map(|only| {
            let (kind, tone) =
                if only == self.list.only { (Kind::Current, Tone::Text) } else { (Kind::Quiet, Tone::Muted) };
            let face = row![
                only.map(|provider| icon(provider::mark(provider), tone).size(size::SMALL)),
                caption(only.map_or("All".into(), |provider| provider.to_string()), tone),
                caption(self.list.count(only).to_string(), Tone::Faint),
            ];
            chip(face).kind(kind).on_press(Message::Only(only)).into()
        });
        row(filters).spacing(space::XS).wrap().into()
    }

    fn rows(&self, snapshot: &Snapshot) -> Element<'_, Message> {
        let laid_out = self.list.laid_out();
        let spacer = |rows: usize| gap().height(rows as f32 * ROW_HEIGHT);
        let rows = column(laid_out.clone().filter_map(|row| self.row(row, snapshot)));
        let rows = column![spacer(laid_out.start), rows, spacer(self.list.len() - laid_out.end)];
        scroll(LIST, rows.width(Fill).padding(padding::left(space::L).right(space::M)))
            .on_scroll(Message::Scrolled)
            .height(Fill)
            .into()
    }

    fn row(&self, row: usize, snapshot: &Snapshot) -> Option<Element<'_, Message>> {
        let recorded = self.list.get(row)?;
        let tick = match self.list.is_ticked(recorded) {
            _ if recorded.agent.is_some() => Button::new(gap().width(size::CONTROL)),
            true => Button::icon(Icon::SquareCheck).kind(Kind::Tinted(Tone::Accent)).on_press(Message::Tick(row)),
            false => Button::icon(Icon::Square).on_press(Message::Tick(row)),
        };
        let summary = Button::new(session::summary(recorded, self.scope().map(PathBuf::as_path), snapshot))
            .kind(if row == self.list.cursor { Kind::Current } else { Kind::Quiet })
            .on_press(Message::Click(row));
        Some(inline(row![tick.unfocusable(), summary.unfocusable()]).spacing(space::XS).into())
    }

    fn nothing(&self) -> Option<Element<'_, Message>> {
        let (what, help) = match self.list.total() {
            _ if self.list.len() > 0 => return None,
            _ if self.loading => ("Looking for sessions…", ""),
            0 => ("No recorded sessions", "Conversations from Claude Code, Codex and Grok appear here."),
            _ => ("No session matches", "Try fewer words."),
        };
        let wider = self.scope().filter(|_| !self.loading).map(|_| {
            container(Button::text("Look in all folders").on_press(Message::Everywhere(true))).padding(space::S)
        });
        let words = column![label(what, Tone::Muted), caption(help, Tone::Faint), wider];
        Some(center(words.spacing(space::XS).align_x(Center)).into())
    }

    fn footer<'a>(&'a self, snapshot: &Snapshot) -> Element<'a, Message> {
        let confirm = |words: String, possible: bool| {
            Button::text(words).kind(Kind::Primary).on_press((possible && !self.waiting).then_some(Message::Confirm))
        };
        if let Some(title) = &self.title {
            let keep = Button::text("Cancel").on_press(Message::KeepTitle);
            let rename = confirm("Rename".into(), self.renaming().is_some());
            return inline(row![field("Title", title, Message::Title).id(TITLE), keep, rename]).into();
        }
        let words = match (self.list.ticked().count(), self.list.current()) {
            (0, Some(current)) if current.agent.is_some() => "Open".into(),
            (0, Some(current)) if current.elsewhere => "Follow".into(),
            (0, _) => "Import".into(),
            (ticked, _) => format!("Import {}", words::counted(ticked, "session")),
        };
        let keys = format!("↑ ↓ move  ·  {} ticks several", chord(Modifiers::SHIFT, "↓"));
        let rename = Button::text("Rename").on_press(Message::Rename);
        let fork = Button::with_icon(Icon::GitFork, "Fork").on_press((!self.waiting).then_some(Message::Fork));
        inline(row![
            one_line(keys, Tone::Faint).small(),
            self.renamable(snapshot).map(|_| hint(rename, "In the provider's own list", Some(Shortcut::Rename))),
            self.fork(snapshot).map(|_| hint(fork, "Go on with a copy, and leave this one as it is", None)),
            confirm(words, self.single().is_some() || self.list.ticked().next().is_some()),
        ])
        .height(size::CONTROL + space::HAIR)
        .into()
    }
}
