//! The scroll position: pinned to the end until the reader moves up, and then left alone.

use iced::Task;
use iced::widget::operation::{AbsoluteOffset, scroll_by, scroll_to, snap_to_end};
use iced::widget::scrollable::Viewport;

pub const LIST: &str = "thread";
/// This close to the end counts as being there.
const SLACK: f32 = 4.0;
const PAGE_OVERLAP: f32 = 48.0;

#[derive(Default)]
pub struct Position {
    released: bool,
    growing_above: bool,
    /// Unknown until the content first overflows.
    last: Option<Viewport>,
}

impl Position {
    pub fn is_pinned(&self) -> bool {
        !self.released
    }

    pub fn pin<M>(&mut self) -> Task<M> {
        self.released = false;
        snap_to_end(LIST)
    }

    pub fn hold<M>(&self) -> Task<M> {
        if self.released { Task::none() } else { snap_to_end(LIST) }
    }

    /// Lets go of the end, so that what the reader unfolds opens downwards from where it is.
    pub fn release<M>(&mut self) -> Task<M> {
        let Some(last) = self.last else { return Task::none() };
        self.released = true;
        scroll_to(LIST, last.absolute_offset())
    }

    pub fn expect_growth_above(&mut self) {
        self.growing_above = true;
    }

    pub fn scroll_pages<M>(&self, pages: f32) -> Task<M> {
        let page = self.last.map_or(0.0, |last| last.bounds().height - PAGE_OVERLAP);
        scroll_by(LIST, AbsoluteOffset { x: 0.0, y: pages * page })
    }

    pub fn reaches_top(&self, now: Viewport) -> bool {
        now.absolute_offset().y <= SLACK
            && now.absolute_offset_reversed().y > SLACK
            && self.last.is_some_and(|last| last.absolute_offset().y > SLACK)
    }

    pub fn moved<M>(&mut self, now: Viewport) -> Task<M> {
        let last = self.last.replace(now).unwrap_or(now);
        let growth = now.content_bounds().height - last.content_bounds().height;
        if growth > 0.0 && std::mem::take(&mut self.growing_above) && self.released {
            return scroll_by(LIST, AbsoluteOffset { x: 0.0, y: growth });
        }
        if now.absolute_offset_reversed().y <= SLACK {
            return if self.released { self.pin() } else { Task::none() };
        }
        self.released |= now.absolute_offset().y < last.absolute_offset().y;
        self.hold()
    }

    /// There is something below what the reader sees.
    pub fn is_behind(&self) -> bool {
        self.released && self.last.is_some_and(|last| last.absolute_offset_reversed().y > SLACK)
    }
}
