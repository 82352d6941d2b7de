//! The strips across the top: the banner, and problems.

use iced::widget::{column, container, row};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Command, HubCommand, Problem, Snapshot};

use crate::hub::Hub;
use crate::look::{Tone, size, space, style};
use crate::widget::{Button, divider, hint, inline, problem, scroll};

const MAX_HEIGHT: f32 = 200.0;

#[derive(Clone, Debug)]
pub enum Message {
    Run(Box<Command>),
    DismissRefusal,
}

pub fn banner<'a, M: 'a>(words: &'a str) -> Element<'a, M> {
    let strip = (!words.is_empty()).then(|| {
        let words = problem::prose(words, Tone::Text).size(size::SMALL);
        let strip = container(words).center_x(Fill).padding([space::S - space::HAIR, space::L]);
        column![strip.style(style::strip(Tone::Accent)), divider()]
    });
    column![strip].width(Fill).into()
}

/// `refusal` is why the person's last command failed.
pub fn problems<'a>(hub: &'a Hub, snapshot: &'a Snapshot, refusal: Option<&'a Problem>) -> Element<'a, Message> {
    let lost = if let Hub::Lost(problem) = hub { Some(strip(problem, Tone::Warning, None, None)) } else { None };
    let lasting = snapshot.problems.iter().map(|open| {
        let dismiss = Message::Run(Command::Hub(HubCommand::Dismiss { source: open.source.clone() }).into());
        strip(&open.problem, Tone::Danger, open.fix.clone(), Some(dismiss))
    });
    let refusal = refusal.map(|problem| strip(problem, Tone::Danger, None, Some(Message::DismissRefusal)));
    let strips = column(lost.into_iter().chain(refusal).chain(lasting));
    container(scroll("problems", strips)).width(Fill).max_height(MAX_HEIGHT).into()
}

fn strip(problem: &Problem, tone: Tone, fix: Option<Command>, dismiss: Option<Message>) -> Element<'_, Message> {
    let line = inline(row![
        problem::explained(problem, tone),
        fix.map(|fix| Button::text(fix_label(&fix)).on_press(Message::Run(fix.into()))),
        dismiss.map(|dismiss| hint(Button::icon(Icon::X).on_press(dismiss), "Dismiss", None)),
    ]);
    column![container(line).padding(padding::all(space::S).left(space::L)).style(style::strip(tone)), divider()].into()
}

fn fix_label(fix: &Command) -> &'static str {
    match fix {
        Command::Hub(HubCommand::Restart { .. }) => "Restart",
        Command::Models(_) => "Fetch models",
        _ => "Try again",
    }
}
