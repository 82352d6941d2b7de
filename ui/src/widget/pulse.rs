//! Three dots that take turns. It asks for its own redraws, so they end when it leaves the screen.

use std::time::{Duration, Instant};

use iced::advanced::widget::{Tree, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, layout, renderer};
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme, border, mouse, window};

use crate::look::{Tone, size};

const STEP: Duration = Duration::from_millis(320);
const DOT: f32 = 4.0;

pub struct Pulse;

struct Started(Instant);

impl Started {
    fn steps(&self) -> u32 {
        self.0.elapsed().div_duration_f32(STEP) as u32
    }
}

impl<M> Widget<M, Theme, Renderer> for Pulse {
    fn size(&self) -> Size<Length> {
        Size::new((size::BODY + 2.0).into(), DOT.into())
    }

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<Started>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(Started(Instant::now()))
    }

    fn layout(&mut self, _: &mut Tree, _: &Renderer, limits: &layout::Limits) -> layout::Node {
        let size = Widget::<M, Theme, Renderer>::size(self);
        layout::atomic(limits, size.width, size.height)
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        _: mouse::Cursor,
        _: &Renderer,
        _: &mut dyn Clipboard,
        shell: &mut Shell<'_, M>,
        viewport: &Rectangle,
    ) {
        if matches!(event, Event::Window(window::Event::RedrawRequested(_))) && layout.bounds().intersects(viewport) {
            let started = tree.state.downcast_ref::<Started>();
            shell.request_redraw_at(started.0 + STEP * (started.steps() + 1));
        }
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        _: &renderer::Style,
        layout: Layout<'_>,
        _: mouse::Cursor,
        _: &Rectangle,
    ) {
        let (lit, all) = (tree.state.downcast_ref::<Started>().steps() % 3, layout.bounds());
        for dot in 0..3 {
            let bounds = Rectangle { x: all.x + dot as f32 * (all.width - DOT) / 2.0, width: DOT, ..all };
            let color = Tone::Accent.color(theme).scale_alpha(if dot == lit { 1.0 } else { 0.35 });
            renderer.fill_quad(renderer::Quad { bounds, border: border::rounded(DOT), ..Default::default() }, color);
        }
    }
}

impl<M> From<Pulse> for Element<'_, M> {
    fn from(pulse: Pulse) -> Self {
        Self::new(pulse)
    }
}
