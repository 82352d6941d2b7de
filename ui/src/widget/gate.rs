//! Decides what input reaches its content.

use std::sync::LazyLock;
use std::time::Instant;

use iced::advanced::widget::{Operation, Tree, operation};
use iced::advanced::{Clipboard, Layout, Shell, Widget, layout, overlay, renderer};
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme, Vector, keyboard, mouse, window};

type KeyMap<M> = fn(&keyboard::Event) -> Option<M>;

static STOPPED_CLOCK: LazyLock<Instant> = LazyLock::new(Instant::now);

pub struct Gate<'a, M> {
    content: Element<'a, M>,
    shut: bool,
    still: bool,
    first: KeyMap<M>,
    last: KeyMap<M>,
}

impl<'a, M> Gate<'a, M> {
    /// Keys go to `first`, so that no text field types a shortcut; then to the content; then to `last`.
    pub fn keys(content: impl Into<Element<'a, M>>, first: KeyMap<M>, last: KeyMap<M>) -> Self {
        Self { content: content.into(), shut: false, still: false, first, last }
    }

    /// While it is shut the content is only drawn: it takes no key, click or focus.
    pub fn shut_if(shut: bool, content: impl Into<Element<'a, M>>) -> Self {
        Self { shut, ..Self::keys(content, |_| None, |_| None) }
    }

    /// Time does not pass for the content. A caret then stays lit instead of waking the window twice a second.
    pub fn still(content: impl Into<Element<'a, M>>) -> Self {
        LazyLock::force(&STOPPED_CLOCK);
        Self { still: true, ..Self::shut_if(false, content) }
    }
}

impl<M> Widget<M, Theme, Renderer> for Gate<'_, M> {
    fn size(&self) -> Size<Length> {
        self.content.as_widget().size()
    }

    fn children(&self) -> Vec<Tree> {
        vec![Tree::new(&self.content)]
    }

    fn diff(&self, tree: &mut Tree) {
        tree.diff_children(&[&self.content]);
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        self.content.as_widget_mut().layout(&mut tree.children[0], renderer, limits)
    }

    fn operate(&mut self, tree: &mut Tree, layout: Layout<'_>, renderer: &Renderer, operation: &mut dyn Operation) {
        let mut unfocus = operation::focusable::unfocus();
        let operation: &mut dyn Operation = if self.shut { &mut unfocus } else { operation };
        self.content.as_widget_mut().operate(&mut tree.children[0], layout, renderer, operation);
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        renderer: &Renderer,
        clipboard: &mut dyn Clipboard,
        shell: &mut Shell<'_, M>,
        viewport: &Rectangle,
    ) {
        if self.shut && !matches!(event, Event::Window(_)) {
            return;
        }
        let offer = |map: KeyMap<M>, shell: &mut Shell<'_, M>| {
            if let Event::Keyboard(key) = event
                && !shell.is_event_captured()
                && let Some(message) = map(key)
            {
                shell.publish(message);
                shell.capture_event();
            }
        };
        offer(self.first, shell);
        let (content, tree) = (self.content.as_widget_mut(), &mut tree.children[0]);
        if self.still && matches!(event, Event::Window(window::Event::RedrawRequested(_))) {
            let (frame, requested) =
                (Event::Window(window::Event::RedrawRequested(*STOPPED_CLOCK)), shell.redraw_request());
            content.update(tree, &frame, layout, cursor, renderer, clipboard, shell, viewport);
            Shell::replace_redraw_request(shell, requested);
        } else if !shell.is_event_captured() {
            content.update(tree, event, layout, cursor, renderer, clipboard, shell, viewport);
        }
        offer(self.last, shell);
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        style: &renderer::Style,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        viewport: &Rectangle,
    ) {
        self.content.as_widget().draw(&tree.children[0], renderer, theme, style, layout, cursor, viewport);
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        viewport: &Rectangle,
        renderer: &Renderer,
    ) -> mouse::Interaction {
        self.content.as_widget().mouse_interaction(&tree.children[0], layout, cursor, viewport, renderer)
    }

    fn overlay<'b>(
        &'b mut self,
        tree: &'b mut Tree,
        layout: Layout<'b>,
        renderer: &Renderer,
        viewport: &Rectangle,
        translation: Vector,
    ) -> Option<overlay::Element<'b, M, Theme, Renderer>> {
        if self.shut {
            return None;
        }
        self.content.as_widget_mut().overlay(&mut tree.children[0], layout, renderer, viewport, translation)
    }
}

impl<'a, M: 'a> From<Gate<'a, M>> for Element<'a, M> {
    fn from(gate: Gate<'a, M>) -> Self {
        Self::new(gate)
    }
}
