//! The look: one palette, one type scale, one spacing scale.

pub mod font;
mod palette;
pub mod style;

pub use palette::{CODE_TINT, LINK, Palette, Tone};

pub mod space {
    pub const HAIR: f32 = 2.0;
    pub const XS: f32 = 4.0;
    pub const S: f32 = 8.0;
    pub const M: f32 = 12.0;
    pub const L: f32 = 16.0;
    pub const XL: f32 = 24.0;
}

pub mod size {
    pub const SMALL: f32 = 12.0;
    pub const CODE: f32 = 12.5;
    pub const UI: f32 = 13.0;
    pub const BODY: f32 = 14.0;
    pub const TITLE: f32 = 16.0;
    pub const HEADING: f32 = 19.0;
    pub const DISPLAY: f32 = 24.0;

    /// The height of a line of running text. It is whole pixels, so that the edges below it stay sharp.
    pub const fn leading(size: f32) -> iced::Pixels {
        iced::Pixels((size * 1.57).round())
    }

    /// The height of buttons and rows.
    pub const CONTROL: f32 = 28.0;
    /// The height of small buttons.
    pub const CHIP: f32 = 24.0;
    /// The height of the bars at the top of the sidebar and the thread.
    pub const BAR: f32 = 44.0;
    /// The widest that a line of the thread gets.
    pub const MEASURE: f32 = 720.0;
}

pub mod radius {
    pub const CONTROL: f32 = 6.0;
    pub const CARD: f32 = 10.0;
}
