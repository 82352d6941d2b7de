//! A small ring, filled clockwise.

use std::f32::consts::{FRAC_PI_2, TAU};

use iced::widget::canvas::{self, Frame, Geometry, Path, Stroke, path::Arc};
use iced::{Element, Radians, Rectangle, Renderer, Theme, mouse};

use super::drawing::drawing;
use crate::look::{Palette, Tone, size};

const THICKNESS: f32 = 2.0;

pub fn ring<'a, M: 'a>(filled: f32, tone: Tone) -> Element<'a, M> {
    drawing(Ring { filled, tone }, size::BODY)
}

struct Ring {
    filled: f32,
    tone: Tone,
}

impl<M> canvas::Program<M> for Ring {
    type State = ();

    fn draw(&self, _: &(), renderer: &Renderer, theme: &Theme, bounds: Rectangle, _: mouse::Cursor) -> Vec<Geometry> {
        let mut frame = Frame::new(renderer, bounds.size());
        let (center, radius) = (frame.center(), bounds.width / 2.0 - THICKNESS);
        let pen = |color| Stroke::default().with_color(color).with_width(THICKNESS);
        frame.stroke(&Path::circle(center, radius), pen(Palette::of(theme).strong_line));
        if self.filled > 0.0 {
            let (start_angle, end_angle) = (Radians(-FRAC_PI_2), Radians(self.filled * TAU - FRAC_PI_2));
            let arc = Path::new(|path| path.arc(Arc { center, radius, start_angle, end_angle }));
            frame.stroke(&arc, pen(self.tone.color(theme)));
        }
        vec![frame.into_geometry()]
    }
}
