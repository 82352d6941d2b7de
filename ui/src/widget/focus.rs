//! Moving the focus, and keeping the focused control in sight.

use iced::advanced::widget::operation::{Focusable, Outcome, Scrollable, focusable};
use iced::advanced::widget::{Id, Operation, operate};
use iced::widget::operation::{AbsoluteOffset, scroll_by};
use iced::{Rectangle, Task, Vector};

use crate::look::space;

/// Takes one of the toolkit's steps. Past the last control that leaves nothing focused, so it is then taken again.
pub fn cycle<M: Send + 'static>(step: fn() -> Task<M>) -> Task<M> {
    step().chain(if_lost(step)).chain(reveal())
}

/// Takes this step if nothing has the focus, as after a click on a button.
pub fn if_lost<M: Send + 'static>(step: fn() -> Task<M>) -> Task<M> {
    operate(focusable::count()).then(move |count| if count.focused.is_none() { step() } else { Task::none() })
}

/// Scrolls the list that holds the focused control, if the control is out of sight.
pub fn reveal<M: Send + 'static>() -> Task<M> {
    scroll_to(Search::default())
}

/// The same for this control, wherever the focus is.
pub fn reveal_control<M: Send + 'static>(control: &'static str) -> Task<M> {
    scroll_to(Search { control: Some(control.into()), ..Search::default() })
}

fn scroll_to<M: Send + 'static>(search: Search) -> Task<M> {
    operate(search).then(|(list, y)| scroll_by(list, AbsoluteOffset { x: 0.0, y }))
}

#[derive(Default)]
struct Search {
    control: Option<Id>,
    /// A list announces itself just before its content is traversed.
    announced: Option<(Id, Rectangle)>,
    /// The innermost list, and the part of its content that shows.
    inside: Option<(Id, Rectangle)>,
    found: Option<(Id, f32)>,
}

impl Operation<(Id, f32)> for Search {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation<(Id, f32)>)) {
        let outer = self.inside.clone();
        self.inside = self.announced.take().or_else(|| outer.clone());
        operate(self);
        self.inside = outer;
    }

    fn scrollable(&mut self, id: Option<&Id>, bounds: Rectangle, _: Rectangle, offset: Vector, _: &mut dyn Scrollable) {
        self.announced = id.map(|id| (id.clone(), bounds + offset));
    }

    fn focusable(&mut self, id: Option<&Id>, bounds: Rectangle, state: &mut dyn Focusable) {
        let is_wanted = self.control.as_ref().map_or(state.is_focused(), |control| id == Some(control));
        let Some((list, shown)) = self.inside.as_ref().filter(|_| is_wanted) else { return };
        let bounds = bounds.expand(space::S);
        let above = (bounds.y - shown.y).min(0.0);
        let below = (bounds.y + bounds.height - shown.y - shown.height).max(0.0);
        self.found = (above + below != 0.0).then(|| (list.clone(), above + below));
    }

    fn finish(&self) -> Outcome<(Id, f32)> {
        self.found.clone().map_or(Outcome::None, Outcome::Some)
    }
}
