//! The small parts that every screen is made of.

mod above;
mod button;
mod drawing;
mod field;
pub mod focus;
mod gate;
mod line;
pub mod orb;
pub mod problem;
mod pulse;
mod ring;

use std::borrow::Cow;
use std::time::Duration;

use iced::widget::text::{IntoFragment, Wrapping};
use iced::widget::{Container, Row, Scrollable, Text, container, progress_bar, row, rule, scrollable, text, tooltip};
use iced::{Center, Element, Fill, Pixels};
use lucide_icons::Icon;

pub use above::above;
pub use button::{Button, Kind};
pub use field::field;
pub use gate::Gate;
pub use line::one_line;
pub use pulse::Pulse;
pub use ring::ring;

use crate::look::{Tone, font, size, space, style};
use crate::shortcut::Shortcut;

const TOOLTIP_DELAY: Duration = Duration::from_millis(450);
const LABEL_LEADING: Pixels = Pixels(18.0);
const CAPTION_LEADING: Pixels = Pixels(16.0);

pub fn label<'a>(content: impl IntoFragment<'a>, tone: Tone) -> Text<'a> {
    text(content).line_height(LABEL_LEADING).wrapping(Wrapping::WordOrGlyph).style(style::ink(tone))
}

pub fn caption<'a>(content: impl IntoFragment<'a>, tone: Tone) -> Text<'a> {
    label(content, tone).size(size::SMALL).line_height(CAPTION_LEADING)
}

pub fn title<'a>(content: impl IntoFragment<'a>) -> Text<'a> {
    label(content, Tone::Text).size(size::TITLE).line_height(1.5).font(font::BOLD)
}

pub fn code<'a>(content: impl IntoFragment<'a>, tone: Tone) -> Text<'a> {
    label(content, tone).font(font::MONO).size(size::CODE).line_height(size::leading(size::CODE))
}

/// The first line of a text, in at most `limit` characters and an ellipsis.
pub fn elide(text: &str, limit: usize) -> Cow<'_, str> {
    let text = text.trim();
    match text.char_indices().enumerate().find(|&(count, (_, letter))| count == limit || letter == '\n') {
        Some((_, (end, _))) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// An icon in the colour of what holds it.
pub fn glyph<'a>(icon: Icon) -> Text<'a> {
    text(char::from(icon)).font(font::ICONS).size(size::BODY).line_height(1.0)
}

pub fn icon<'a>(icon: Icon, tone: Tone) -> Text<'a> {
    glyph(icon).style(style::ink(tone))
}

/// Lays its parts side by side, centred on one line.
pub fn inline<'a, M: 'a>(parts: Row<'a, M>) -> Row<'a, M> {
    parts.spacing(space::S).align_y(Center)
}

/// Centres its content in a column of readable width.
pub fn measured<'a, M: 'a>(content: impl Into<Element<'a, M>>) -> Container<'a, M> {
    container(container(content).width(Fill).max_width(size::MEASURE)).center_x(Fill).padding([0.0, space::XL])
}

pub fn divider<'a, M: 'a>() -> Element<'a, M> {
    rule::horizontal(1).style(style::line).into()
}

pub fn scroll<'a, M: 'a>(id: &'static str, content: impl Into<Element<'a, M>>) -> Scrollable<'a, M> {
    scrollable(content).id(id).direction(scrollable::Direction::Vertical(scrollbar())).style(style::scroll)
}

pub fn scrollbar() -> scrollable::Scrollbar {
    scrollable::Scrollbar::new().width(6).scroller_width(6).margin(3)
}

pub fn scroll_sideways<'a, M: 'a>(content: impl Into<Element<'a, M>>) -> Scrollable<'a, M> {
    scrollable(content).direction(scrollable::Direction::Horizontal(scrollable::Scrollbar::hidden()))
}

/// A thin bar, filled to this share.
pub fn gauge<'a, M: 'a>(filled: f32, tone: Tone) -> Element<'a, M> {
    progress_bar(0.0..=1.0, filled).girth(space::XS).style(style::progress(tone)).into()
}

/// A small, quiet button.
pub fn chip<'a, M: 'a>(face: Row<'a, M>) -> Button<'a, M> {
    Button::new(inline(face).spacing(space::XS).height(size::CHIP).padding([0.0, space::S - space::HAIR]))
}

/// One of several options.
pub fn option<'a, M: 'a>(button: Button<'a, M>, chosen: bool) -> Button<'a, M> {
    button.kind(if chosen { Kind::Chosen } else { Kind::Outlined })
}

/// A small icon and a few words.
pub fn fact<'a, M: 'a>(sign: Icon, words: impl IntoFragment<'a>, tone: Tone) -> Row<'a, M> {
    inline(row![icon(sign, tone).size(size::SMALL), caption(words, tone).wrapping(Wrapping::None)]).spacing(space::XS)
}

pub fn hint<'a, M: 'a>(
    target: impl Into<Element<'a, M>>,
    what: impl IntoFragment<'a>,
    shortcut: Option<Shortcut>,
) -> Element<'a, M> {
    let keys = shortcut.map(|shortcut| caption(shortcut.label(), Tone::Faint));
    let tip = container(inline(row![caption(what, Tone::Text), keys])).padding([space::XS, space::S]).max_width(480);
    tooltip(target, tip.style(style::tooltip), tooltip::Position::Top).gap(space::HAIR).delay(TOOLTIP_DELAY).into()
}

pub fn copy<'a, M: Clone + 'a>(content: &'a str, what: &'a str) -> Element<'a, M> {
    hint(Button::icon(Icon::Copy).small().copies(content), what, None)
}
