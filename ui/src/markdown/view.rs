use iced::font::Style;
use iced::widget::text::{Rich, Span, Wrapping};
use iced::widget::{Column, Row, column, container, rich_text, row, rule, span};
use iced::{Element, Fill, FillPortion, Font, Left, Right, Shrink, alignment, border, padding};
use lucide_icons::Icon;
use pulldown_cmark::Alignment;

use super::{Block, Content, Document, Link, Nest, Run};
use crate::look::{CODE_TINT, LINK, Tone, font, size, space, style};
use crate::widget::{code, copy, divider, icon, inline, label, one_line};

/// The shaper sets a word of plain ASCII wholly in the font of its first letter. Either of these, at a change of font
/// within a word, keeps it from doing so.
const JOINER: &str = "\u{2060}";
const THIN_SPACE: &str = "\u{202f}";

const MARKER_WIDTH: f32 = 26.0;

impl Document {
    /// Its message is a link that was clicked.
    pub fn view(&self, tone: Tone) -> Element<'_, Link> {
        let previous = std::iter::once(None).chain(self.blocks.iter().map(Some));
        column(self.blocks.iter().zip(previous).map(|(block, previous)| block.view(previous, tone))).into()
    }
}

/// Sets a span as code amid text of the given font and size.
pub fn as_code<L>(span: Span<'_, L>, around: Font, size: f32) -> [Span<'_, L>; 3] {
    let span = span.font(Font { family: font::MONO.family, ..around }).size(size * 0.92);
    let span = span.background(CODE_TINT).border(border::rounded(4)).padding([-1.5, 3.0]);
    [Span::new(THIN_SPACE), span, Span::new(THIN_SPACE)]
}

impl Block {
    fn view<'a>(&'a self, previous: Option<&Self>, tone: Tone) -> Element<'a, Link> {
        let in_list = |block: &Self| block.nesting.iter().any(|nest| *nest != Nest::Quote);
        let gap = match (previous, &self.content) {
            (None, _) => 0.0,
            (_, Content::Heading(..)) => space::L + space::XS,
            (Some(Self { content: Content::Heading(..), .. }), _) => space::S - space::HAIR,
            (Some(previous), Content::Paragraph(_)) if in_list(previous) && in_list(self) => space::XS,
            _ => space::M,
        };
        let tone = if self.nesting.contains(&Nest::Quote) { Tone::Muted } else { tone };
        // A quote that goes on from the block before draws its bar through the gap.
        let earlier = previous.map_or(&[][..], |block| &block.nesting);
        let continues =
            |(now, before): (&Nest, &Nest)| *now == Nest::Indent || (now, before) == (&Nest::Quote, &Nest::Quote);
        let shared = self.nesting.iter().zip(earlier).take_while(|pair| continues(*pair)).count();
        let margins = |nesting: &[Nest]| Row::with_children(nesting.iter().map(|nest| nest.view()));
        let own = margins(&self.nesting[shared..]).push(self.content.view(tone)).height(Shrink);
        margins(&self.nesting[..shared]).push(container(own).padding(padding::top(gap))).height(Shrink).into()
    }
}

impl Nest {
    fn view<'a>(self) -> Element<'a, Link> {
        let marker = match self {
            Self::Quote => {
                let bar = rule::vertical(2).style(style::quote_bar);
                return container(bar).width(space::L).into();
            }
            Self::Indent => return iced::widget::space().width(MARKER_WIDTH).into(),
            Self::Bullet => label("•", Tone::Faint),
            Self::Number(number) => label(format!("{number}."), Tone::Muted).wrapping(Wrapping::None),
            Self::Task { done: true } => icon(Icon::SquareCheck, Tone::Good),
            Self::Task { done: false } => icon(Icon::Square, Tone::Faint),
        };
        let width = if matches!(self, Self::Number(10..)) { Shrink } else { MARKER_WIDTH.into() };
        container(marker.size(size::BODY))
            .align_right(width)
            .center_y(size::leading(size::BODY))
            .padding(padding::right(space::S))
            .into()
    }
}

impl Content {
    fn view(&self, tone: Tone) -> Element<'_, Link> {
        match self {
            Self::Paragraph(runs) => line(runs, font::REGULAR, size::BODY, tone).into(),
            Self::Heading(1, runs) => line(runs, font::BOLD, size::HEADING, tone).into(),
            Self::Heading(2, runs) => line(runs, font::BOLD, size::TITLE, tone).into(),
            Self::Heading(_, runs) => line(runs, font::BOLD, size::BODY, tone).into(),
            Self::Code { language, code } => code_block(language, code),
            Self::Table { columns, rows } => table(columns, rows, tone),
            Self::Rule => container(divider()).padding([space::XS, 0.0]).into(),
        }
    }
}

fn line(runs: &[Run], base: Font, size: f32, tone: Tone) -> Rich<'_, Link, Link> {
    let (mut spans, mut in_word) = (Vec::new(), false);
    for Run { text, marks } in runs {
        let weight = if marks.bold { font::BOLD.weight } else { base.weight };
        let font = Font { weight, style: if marks.italic { Style::Italic } else { Style::Normal }, ..base };
        let span = span(text.as_str()).font(font).strikethrough(marks.struck);
        let span = span.color_maybe(marks.link.as_ref().map(|_| LINK)).link_maybe(marks.link.clone());
        if marks.code {
            spans.extend(as_code(span, font, size));
        } else {
            spans.extend((in_word && !text.starts_with(char::is_whitespace)).then(|| Span::new(JOINER)));
            spans.push(span);
        }
        in_word = !text.ends_with(char::is_whitespace);
    }
    let line = rich_text(spans).size(size).line_height(size::leading(size)).width(Fill);
    line.wrapping(Wrapping::WordOrGlyph).on_link_click(|link| link).style(style::ink(tone))
}

fn code_block<'a>(language: &'a str, source: &'a str) -> Element<'a, Link> {
    let body = code(source, Tone::Text).width(Fill);
    let copy = copy(source, "Copy the code");
    let block: Element<'_, Link> = if language.is_empty() {
        row![container(body).padding([space::HAIR, 0.0]), copy].padding([space::HAIR, 0.0]).into()
    } else {
        let head = inline(row![one_line(language, Tone::Faint).small(), copy]);
        column![head, container(body).padding(padding::bottom(space::S).right(space::S))].into()
    };
    container(block).padding(padding::all(space::XS).left(space::M)).style(style::well).into()
}

fn table<'a>(columns: &[Alignment], rows: &'a [Vec<Vec<Run>>], tone: Tone) -> Element<'a, Link> {
    // Columns share the width by their longest cell, within bounds that keep a short one readable.
    let length = |cell: &Vec<Run>| cell.iter().map(|run| run.text.chars().count()).sum::<usize>();
    let longest = |column| rows.iter().filter_map(|row| row.get(column)).map(length).max().unwrap_or(0);
    let widest = (usize::from(u16::MAX) / columns.len().max(1)).clamp(1, 48);
    let shares: Vec<u16> = (0..columns.len()).map(|column| (longest(column) + 6).min(widest) as u16).collect();
    let mut table = Column::new();
    for (index, cells) in rows.iter().enumerate() {
        let font = if index == 0 { font::BOLD } else { font::REGULAR };
        let cells = cells.iter().zip(columns).zip(&shares).map(|((cell, side), share)| {
            let side = match side {
                Alignment::None | Alignment::Left => Left,
                Alignment::Center => alignment::Horizontal::Center,
                Alignment::Right => Right,
            };
            let cell = line(cell, font, size::UI, tone).width(Shrink);
            container(cell).width(FillPortion(*share)).align_x(side).into()
        });
        let cells = row(cells).spacing(space::L).padding([space::S - space::HAIR, space::M]);
        table = table.push((index > 0).then(divider)).push(cells);
    }
    container(table).style(style::frame).into()
}
