//! How each kind of item looks.

use iced::widget::{Column, Row, column, container, row};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{AgentState, Body, Delivery, Item, ItemId, ToolCall, ToolKind, ToolState, UserMessage};

use super::{Display, Message};
use crate::look::{Tone, font, size, space, style};
use crate::widget::{Button, caption, code, copy, divider, elide, glyph, icon, inline, label, one_line};
use crate::words::bytes;

pub const BUBBLE_WIDTH: f32 = 560.0;
const SHORT_NOTE_BYTES: usize = 80;
const GIST_CHARS: usize = 200;

pub fn is_visible(item: &Item) -> bool {
    match &item.body {
        Body::Permission(_) | Body::Question { .. } | Body::Plan { .. } => false,
        Body::Assistant { text } | Body::Thinking { text } => !text.trim_start().is_empty(),
        Body::User(_) | Body::Tool(_) | Body::Error(_) | Body::Note { .. } => true,
    }
}

pub fn is_queued(item: &Item) -> bool {
    matches!(item.body, Body::User(UserMessage { state: Delivery::Queued, .. }))
}

/// A message that the running turn has not taken up.
pub fn is_pending(item: &Item) -> bool {
    is_queued(item) || matches!(item.body, Body::User(UserMessage { state: Delivery::HandedOver, steered: true, .. }))
}

/// A step on the way to an answer, which is folded to a line.
pub fn is_step(item: &Item) -> bool {
    matches!(item.body, Body::Tool(_) | Body::Thinking { .. })
}

/// The length of the text that shows without unfolding.
pub fn unfolded_len(item: &Item) -> usize {
    match &item.body {
        Body::User(UserMessage { text, .. }) | Body::Assistant { text } | Body::Note { text } => text.len(),
        Body::Thinking { .. }
        | Body::Tool(_)
        | Body::Permission(_)
        | Body::Question { .. }
        | Body::Plan { .. }
        | Body::Error(_) => 0,
    }
}

pub fn answer<'a>(id: &ItemId, text: &'a str, display: &'a Display, ends_turn: bool) -> Element<'a, Message> {
    let copy = ends_turn.then(|| copy(text, "Copy the answer"));
    column![display.document.view(Tone::Text).map(Message::Open), more(id, text, display), copy]
        .spacing(space::XS)
        .into()
}

/// A short one divides the thread. A long one is a report, such as a slash command gives.
pub fn note<'a>(id: &ItemId, text: &'a str, display: &'a Display) -> Element<'a, Message> {
    if text.len() <= SHORT_NOTE_BYTES && !text.contains(['\n', '`']) {
        let words = container(caption(text, Tone::Faint).center()).max_width(BUBBLE_WIDTH);
        return inline(row![divider(), words, divider()]).spacing(space::M).padding([space::XS, 0.0]).into();
    }
    let sign = container(icon(Icon::Info, Tone::Faint)).center_y(size::leading(size::BODY));
    let words = column![display.document.view(Tone::Muted).map(Message::Open), more(id, text, display)];
    row![sign, words.spacing(space::XS)].spacing(space::S).padding([0.0, space::XS]).into()
}

pub fn thinking<'a>(id: &ItemId, text: &'a str, display: &'a Display) -> Element<'a, Message> {
    let gist = elide(text, GIST_CHARS).replace("**", "");
    let line = row![glyph(Icon::Brain), label("Thinking", Tone::Muted), one_line(gist, Tone::Faint)];
    fold(id, display, line, || column![display.document.view(Tone::Muted).map(Message::Open), more(id, text, display)])
}

pub fn tool<'a>(id: &ItemId, call: &'a ToolCall, display: &Display, agent: AgentState) -> Element<'a, Message> {
    let sign = match call.kind {
        ToolKind::Command => Icon::Terminal,
        ToolKind::Edit => Icon::FilePen,
        ToolKind::Read => Icon::FileText,
        ToolKind::Search => Icon::Search,
        ToolKind::Other => Icon::Wrench,
    };
    let state = match call.state {
        ToolState::Running if agent == AgentState::NeedsYou => Some(caption("Waiting", Tone::Warning)),
        ToolState::Running => Some(caption("Running", Tone::Accent)),
        ToolState::Done => None,
        ToolState::Failed => Some(caption("Failed", Tone::Danger)),
        ToolState::Declined => Some(caption("Declined", Tone::Faint)),
        ToolState::Stopped => Some(caption("Stopped", Tone::Faint)),
    };
    let subject: Element<'a, Message> = match answer_gist(call) {
        Some(answer) => {
            let asked = container(one_line(&call.subject, Tone::Faint).snug()).max_width(BUBBLE_WIDTH / 2.0);
            inline(row![asked, glyph(Icon::ArrowRight).size(size::SMALL), one_line(answer, Tone::Text)]).into()
        }
        None => one_line(&call.subject, Tone::Faint).small().font(font::MONO).into(),
    };
    let line = row![glyph(sign), label(elide(&call.name, 32), Tone::Muted), subject, state];
    fold(id, display, line, || {
        let parts = [(&call.subject, Tone::Text, "Copy"), (&call.output, Tone::Muted, "Copy the output")];
        let parts = parts.into_iter().filter(|(text, ..)| !text.is_empty()).map(|(text, tone, what)| {
            let words = column![code(display.portion(text).trim_end(), tone), more(id, text, display)];
            row![words.spacing(space::S).width(Fill).padding([space::HAIR, 0.0]), copy(text, what)].into()
        });
        let parts = column(parts).spacing(space::XS).width(Fill);
        column![container(parts).padding(padding::all(space::S).left(space::M)).style(style::well)]
    })
}

/// What the person answered, on one line, if the call put questions to them.
fn answer_gist(call: &ToolCall) -> Option<String> {
    let answers: Vec<_> = call.output.lines().map(|line| elide(line, GIST_CHARS)).collect();
    (call.name == ToolCall::QUESTION && call.state == ToolState::Done && !answers.is_empty())
        .then(|| answers.join("  ·  "))
}

fn fold<'a>(
    id: &ItemId,
    display: &Display,
    line: Row<'a, Message>,
    inside: impl FnOnce() -> Column<'a, Message>,
) -> Element<'a, Message> {
    let chevron = glyph(if display.unfolded { Icon::ChevronDown } else { Icon::ChevronRight });
    let line = inline(line.push(chevron)).height(size::CONTROL).padding([0.0, space::XS]);
    let inside = display.unfolded.then(|| inside().padding(padding::vertical(space::XS).left(space::XL + space::HAIR)));
    column![Button::new(line).on_press(Message::Toggle(id.clone())), inside].into()
}

/// Offers the next portion of a text that is too long to lay out at once.
pub fn more<'a>(id: &ItemId, text: &str, display: &Display) -> Option<Button<'a, Message>> {
    more_than(id, text, display.portion(text))
}

pub fn more_than<'a>(id: &ItemId, text: &str, shown: &str) -> Option<Button<'a, Message>> {
    let left = (text.len() - shown.len()) as u64;
    let words = || format!("Show more ({} left)", bytes(left));
    (left > 0).then(|| Button::text(words()).on_press(Message::ShowMore(id.clone())))
}
