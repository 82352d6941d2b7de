//! Problems, as they look wherever they appear: the cause, then the remedy with its command ready to copy.

use iced::widget::text::{Rich, Wrapping};
use iced::widget::{column, container, rich_text, row, span};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::Problem;

use super::{code, copy, icon, inline};
use crate::look::{Tone, font, size, space, style};
use crate::markdown::as_code;

/// A provider's error can quote a whole response.
const MAX_CHARS: usize = 2000;

pub fn card<'a, M: Clone + 'a>(problem: &'a Problem) -> Element<'a, M> {
    container(explained(problem, Tone::Danger)).padding(space::M).style(style::tinted(Tone::Danger)).into()
}

pub fn explained<'a, M: Clone + 'a>(problem: &'a Problem, tone: Tone) -> Element<'a, M> {
    let sign = container(icon(Icon::CircleAlert, tone)).padding(padding::top(space::XS - 1.0));
    let mut words = column![prose(&problem.cause, Tone::Text)].spacing(space::HAIR).width(Fill);
    if !problem.remedy.is_empty() {
        let copies = quoted(&problem.remedy).map(|command| copy(command, "Copy the command"));
        words = words.push(inline(row![prose(&problem.remedy, Tone::Muted)]).extend(copies).spacing(space::XS).wrap());
    }
    row![sign, words].spacing(space::S).into()
}

/// A command to run in a terminal.
pub fn command<'a, M: Clone + 'a>(command: &'a str) -> Element<'a, M> {
    let line = inline(row![code(command, Tone::Text).width(Fill), copy(command, "Copy the command")]);
    container(line).padding(padding::all(space::XS).left(space::M)).style(style::well).into()
}

/// Text in which what stands between backticks is code.
pub fn prose<'a, M: 'a>(text: &'a str, tone: Tone) -> Rich<'a, (), M> {
    let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(end, _)| end);
    let parts = text[..end].split('`').enumerate().flat_map(|(index, part)| match index % 2 {
        0 => vec![span(part)],
        _ => as_code(span(part), font::REGULAR, size::UI).into(),
    });
    let spans: Vec<_> = parts.chain((end < text.len()).then(|| span("…"))).collect();
    rich_text(spans).line_height(size::leading(size::UI)).wrapping(Wrapping::WordOrGlyph).style(style::ink(tone))
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}
