//! Styles for the toolkit's widgets. None has a shadow: the software renderer smears them on partial redraws.

use iced::widget::{container, progress_bar, rule, scrollable, text, text_editor, text_input};
use iced::{Border, Color, Theme, border};

use super::{Palette, Tone, radius};

pub fn outline(color: Color, radius: f32) -> Border {
    border::rounded(radius).color(color).width(1)
}

fn surface(background: Color, border: Border) -> container::Style {
    container::Style { background: Some(background.into()), border, snap: true, ..container::Style::default() }
}

pub fn window(theme: &Theme) -> iced::theme::Style {
    let palette = Palette::of(theme);
    iced::theme::Style { background_color: palette.page, text_color: palette.text }
}

pub fn ink(tone: Tone) -> impl Fn(&Theme) -> text::Style {
    move |theme| text::Style { color: Some(tone.color(theme)) }
}

pub fn sidebar(theme: &Theme) -> container::Style {
    surface(Palette::of(theme).sidebar, Border::default())
}

pub fn card(theme: &Theme) -> container::Style {
    let palette = Palette::of(theme);
    surface(palette.raised, outline(palette.strong_line, radius::CARD))
}

pub fn tooltip(theme: &Theme) -> container::Style {
    let palette = Palette::of(theme);
    surface(palette.raised, outline(palette.strong_line, radius::CONTROL)).color(palette.text)
}

pub fn well(theme: &Theme) -> container::Style {
    let palette = Palette::of(theme);
    surface(palette.well, outline(palette.line, radius::CONTROL))
}

/// A patch of the page inside a tinted card.
pub fn inset(theme: &Theme) -> container::Style {
    let palette = Palette::of(theme);
    surface(palette.page, outline(palette.line, radius::CONTROL))
}

pub fn frame(theme: &Theme) -> container::Style {
    surface(Color::TRANSPARENT, outline(Palette::of(theme).strong_line, radius::CONTROL))
}

pub fn bubble(theme: &Theme) -> container::Style {
    surface(Palette::of(theme).accent.scale_alpha(0.11), border::rounded(radius::CARD))
}

/// A card washed with the colour of what it has to say.
pub fn tinted(tone: Tone) -> impl Fn(&Theme) -> container::Style {
    move |theme| {
        let color = tone.color(theme);
        surface(color.scale_alpha(0.06), outline(color.scale_alpha(0.3), radius::CARD))
    }
}

pub fn strip(tone: Tone) -> impl Fn(&Theme) -> container::Style {
    move |theme| surface(tone.color(theme).scale_alpha(0.09), Border::default())
}

pub fn solid(tone: Tone, radius: f32) -> impl Fn(&Theme) -> container::Style {
    move |theme| surface(tone.color(theme), border::rounded(radius))
}

pub fn battery(theme: &Theme) -> container::Style {
    surface(Color::TRANSPARENT, outline(Palette::of(theme).faint, 3.0))
}

pub fn scrim(theme: &Theme) -> container::Style {
    surface(Palette::of(theme).scrim, Border::default())
}

pub fn line(theme: &Theme) -> rule::Style {
    rule::Style { color: Palette::of(theme).line, radius: 0.into(), fill_mode: rule::FillMode::Full, snap: true }
}

pub fn quote_bar(theme: &Theme) -> rule::Style {
    rule::Style { color: Palette::of(theme).strong_line, ..line(theme) }
}

pub fn progress(tone: Tone) -> impl Fn(&Theme) -> progress_bar::Style {
    move |theme| progress_bar::Style {
        background: Palette::of(theme).strong_line.scale_alpha(0.6).into(),
        bar: tone.color(theme).into(),
        border: border::rounded(2),
    }
}

pub fn field(theme: &Theme, status: text_input::Status) -> text_input::Style {
    let palette = Palette::of(theme);
    let edge = match status {
        text_input::Status::Focused { .. } => palette.accent,
        text_input::Status::Hovered => palette.faint,
        text_input::Status::Active | text_input::Status::Disabled => palette.strong_line,
    };
    text_input::Style {
        background: palette.page.into(),
        border: outline(edge, radius::CONTROL),
        icon: palette.muted,
        placeholder: palette.faint,
        value: palette.text,
        selection: palette.accent.scale_alpha(0.3),
    }
}

pub fn editor(theme: &Theme, status: text_editor::Status) -> text_editor::Style {
    let palette = Palette::of(theme);
    let edge = match status {
        text_editor::Status::Focused { .. } => palette.accent.scale_alpha(0.6),
        text_editor::Status::Hovered => palette.faint,
        text_editor::Status::Active | text_editor::Status::Disabled => palette.strong_line,
    };
    text_editor::Style {
        background: palette.raised.into(),
        border: outline(edge, radius::CARD),
        placeholder: palette.faint,
        value: palette.text,
        selection: palette.accent.scale_alpha(0.3),
    }
}

pub fn scroll(theme: &Theme, status: scrollable::Status) -> scrollable::Style {
    let strength = match status {
        scrollable::Status::Active { .. } => 0.25,
        scrollable::Status::Hovered { is_vertical_scrollbar_hovered: false, .. } => 0.4,
        scrollable::Status::Hovered { .. } | scrollable::Status::Dragged { .. } => 0.8,
    };
    let background = Palette::of(theme).faint.scale_alpha(strength).into();
    let scroller = scrollable::Scroller { background, border: border::rounded(3) };
    let vertical_rail = scrollable::Rail { background: None, border: Border::default(), scroller };
    scrollable::Style { vertical_rail, ..scrollable::default(theme, status) }
}
