//! One line of text that takes the room left in a row, and ends in an ellipsis where that runs out.

use std::borrow::Cow;

use iced::advanced::text::{IntoFragment, Renderer as TextRenderer, paragraph::Plain};
use iced::advanced::widget::text::{self, Format, Wrapping};
use iced::advanced::widget::{Tree, tree};
use iced::advanced::{Layout, Widget, layout, renderer};
use iced::{Element, Fill, Font, Length, Rectangle, Renderer, Shrink, Size, Theme, mouse};

use super::{CAPTION_LEADING, LABEL_LEADING, elide};
use crate::look::{Tone, size};

/// More than the widest row has room for.
const MAX_CHARS: usize = 240;

pub fn one_line<'a>(text: impl IntoFragment<'a>, tone: Tone) -> Line<'a> {
    let format = Format { line_height: LABEL_LEADING.into(), wrapping: Wrapping::None, ..Format::default() };
    Line { text: text.into_fragment(), tone, format, width: Fill }
}

pub struct Line<'a> {
    text: Cow<'a, str>,
    tone: Tone,
    format: Format<Font>,
    width: Length,
}

#[derive(Default)]
struct State {
    paragraph: Plain<<Renderer as TextRenderer>::Paragraph>,
    /// The text and the room that the paragraph was last cut for.
    fitted: (String, f32),
}

impl Line<'_> {
    pub fn small(self) -> Self {
        let format = Format { size: Some(size::SMALL.into()), line_height: CAPTION_LEADING.into(), ..self.format };
        Self { format, ..self }
    }

    pub fn font(self, font: Font) -> Self {
        Self { format: Format { font: Some(font), ..self.format }, ..self }
    }

    /// It takes no more room than it needs.
    pub fn snug(self) -> Self {
        Self { width: Shrink, ..self }
    }
}

impl<M> Widget<M, Theme, Renderer> for Line<'_> {
    fn size(&self) -> Size<Length> {
        Size::new(self.width, Shrink)
    }

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        let State { paragraph, fitted } = tree.state.downcast_mut();
        let (whole, room) = (elide(&self.text, MAX_CHARS), limits.max().width);
        let last = paragraph.content().to_owned();
        let mut shape = |text: &str| text::layout(paragraph, renderer, &layout::Limits::NONE, text, self.format).size();
        let shown = if (fitted.0.as_str(), fitted.1) == (&*whole, room) {
            last.into()
        } else if shape(&whole).width <= room {
            whole.clone()
        } else {
            let lengths: Vec<usize> = (1..whole.chars().count()).collect();
            elide(&whole, lengths.partition_point(|length| shape(&elide(&whole, *length)).width <= room))
        };
        let size = shape(&shown);
        *fitted = (whole.to_string(), room);
        layout::Node::new(limits.resolve(self.width, Shrink, size))
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        style: &renderer::Style,
        layout: Layout<'_>,
        _: mouse::Cursor,
        viewport: &Rectangle,
    ) {
        let (state, ink) = (tree.state.downcast_ref::<State>(), text::Style { color: Some(self.tone.color(theme)) });
        text::draw(renderer, style, layout.bounds(), state.paragraph.raw(), ink, viewport);
    }
}

impl<'a, M> From<Line<'a>> for Element<'a, M> {
    fn from(line: Line<'a>) -> Self {
        Self::new(line)
    }
}
