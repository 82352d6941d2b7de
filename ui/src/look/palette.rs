use iced::{Color, Theme, color};

/// A span's colours are fixed before the theme is known, so these two suit both themes.
pub const LINK: Color = color!(0x5f82ea);
pub const CODE_TINT: Color = color!(0x808698, 0.16);

pub struct Palette {
    pub page: Color,
    pub sidebar: Color,
    /// Cards, sheets and fields.
    pub raised: Color,
    /// Code and bubbles.
    pub well: Color,
    pub line: Color,
    pub strong_line: Color,
    pub scrim: Color,
    pub text: Color,
    pub muted: Color,
    pub faint: Color,
    pub accent: Color,
    pub on_accent: Color,
    pub good: Color,
    pub warning: Color,
    pub danger: Color,
}

const LIGHT: Palette = Palette {
    page: color!(0xfdfdfe),
    sidebar: color!(0xf4f5f7),
    raised: color!(0xffffff),
    well: color!(0xf3f4f7),
    line: color!(0xe5e6eb),
    strong_line: color!(0xd2d5dd),
    scrim: color!(0x1c1e26, 0.32),
    text: color!(0x1d1f26),
    muted: color!(0x585d6b),
    faint: color!(0x767b89),
    accent: color!(0x4461d7),
    on_accent: color!(0xffffff),
    good: color!(0x148a72),
    warning: color!(0xb26a05),
    danger: color!(0xcb3a3f),
};

const DARK: Palette = Palette {
    page: color!(0x17181d),
    sidebar: color!(0x121317),
    raised: color!(0x1e2027),
    well: color!(0x22242c),
    line: color!(0x282a32),
    strong_line: color!(0x383b46),
    scrim: color!(0x050507, 0.6),
    text: color!(0xe3e5eb),
    muted: color!(0xa2a7b5),
    faint: color!(0x7d8291),
    accent: color!(0x8aa2ff),
    on_accent: color!(0x11142a),
    good: color!(0x54cfb0),
    warning: color!(0xeab35c),
    danger: color!(0xf28083),
};

impl Palette {
    /// The toolkit's theme only says which of the two is meant.
    pub fn of(theme: &Theme) -> &'static Self {
        if *theme == Theme::Dark { &DARK } else { &LIGHT }
    }
}

/// What a colour means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Text,
    Muted,
    Faint,
    Accent,
    Good,
    Warning,
    Danger,
}

impl Tone {
    pub fn color(self, theme: &Theme) -> Color {
        let palette = Palette::of(theme);
        match self {
            Self::Text => palette.text,
            Self::Muted => palette.muted,
            Self::Faint => palette.faint,
            Self::Accent => palette.accent,
            Self::Good => palette.good,
            Self::Warning => palette.warning,
            Self::Danger => palette.danger,
        }
    }
}
