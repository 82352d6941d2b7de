//! Where a menu opens: beside its button, towards the middle of the window, and never outside it.

use iced::advanced::widget::operation::{Focusable, Outcome, Scrollable};
use iced::advanced::widget::{Id, Operation, operate};
use iced::widget::{Container, container};
use iced::{Element, Fill, Rectangle, Size, Task, Vector, padding};

use crate::look::space;

const MAX_HEIGHT: f32 = 480.0;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    button: Rectangle,
    window: Size,
}

pub fn of(button: Id) -> Task<Place> {
    operate(Search { button, window: None, announced: Vector::ZERO, scrolled: Vector::ZERO, found: None })
}

impl Place {
    /// Fills the window. `leftwards` lines the panel up with the button's right edge.
    pub fn beside<'a, M: 'a>(&self, panel: Element<'a, M>, width: f32, leftwards: bool) -> Container<'a, M> {
        let Self { button, window } = *self;
        let left = if leftwards { button.x + button.width - width } else { button.x };
        let margin = padding::all(space::S).left(left.min(window.width - width - space::S).max(space::S).round());
        let all = container(container(panel).max_height(MAX_HEIGHT)).width(Fill);
        match button.center_y() < window.height / 2.0 {
            true => all.align_top(Fill).padding(margin.top((button.y + button.height + space::XS).round())),
            false => all.align_bottom(Fill).padding(margin.bottom((window.height - button.y + space::XS).round())),
        }
    }
}

struct Search {
    button: Id,
    /// The outermost container's size.
    window: Option<Size>,
    /// A list announces how far it is scrolled just before its content is traversed.
    announced: Vector,
    scrolled: Vector,
    found: Option<Rectangle>,
}

impl Operation<Place> for Search {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation<Place>)) {
        let outer = self.scrolled;
        self.scrolled = outer + std::mem::replace(&mut self.announced, Vector::ZERO);
        operate(self);
        self.scrolled = outer;
    }

    fn container(&mut self, _: Option<&Id>, bounds: Rectangle) {
        self.window.get_or_insert(bounds.size());
    }

    fn scrollable(&mut self, _: Option<&Id>, _: Rectangle, _: Rectangle, offset: Vector, _: &mut dyn Scrollable) {
        self.announced = offset;
    }

    fn focusable(&mut self, id: Option<&Id>, bounds: Rectangle, _: &mut dyn Focusable) {
        if id == Some(&self.button) {
            self.found = Some(bounds - self.scrolled);
        }
    }

    fn finish(&self) -> Outcome<Place> {
        self.found.zip(self.window).map_or(Outcome::None, |(button, window)| Outcome::Some(Place { button, window }))
    }
}
