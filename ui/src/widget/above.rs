//! A column of two in which the lower part is measured first. The toolkit's column would squeeze it out instead.

use iced::advanced::widget::{Operation, Tree};
use iced::advanced::{Clipboard, Layout, Shell, Widget, layout, overlay, renderer};
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme, Vector, mouse};

/// `upper` gets the height that `lower` leaves, and takes no more of it than it needs.
pub fn above<'a, M: 'a>(upper: impl Into<Element<'a, M>>, lower: impl Into<Element<'a, M>>) -> Element<'a, M> {
    Element::new(Above([upper.into(), lower.into()]))
}

struct Above<'a, M>([Element<'a, M>; 2]);

impl<M> Widget<M, Theme, Renderer> for Above<'_, M> {
    fn size(&self) -> Size<Length> {
        Size::new(Length::Fill, self.0[0].as_widget().size().height.fluid())
    }

    fn children(&self) -> Vec<Tree> {
        self.0.iter().map(Tree::new).collect()
    }

    fn diff(&self, tree: &mut Tree) {
        tree.diff_children(&self.0);
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        let limits = layout::Limits::new(Size::ZERO, limits.max());
        let lower = self.0[1].as_widget_mut().layout(&mut tree.children[1], renderer, &limits);
        let left = limits.shrink(Size::new(0.0, lower.size().height));
        let upper = self.0[0].as_widget_mut().layout(&mut tree.children[0], renderer, &left);
        let (top, width) = (upper.size().height, limits.max().width);
        let size = Size::new(width, top + lower.size().height);
        layout::Node::with_children(size, vec![upper, lower.move_to((0.0, top))])
    }

    fn operate(&mut self, tree: &mut Tree, layout: Layout<'_>, renderer: &Renderer, operation: &mut dyn Operation) {
        for ((part, tree), layout) in self.0.iter_mut().zip(&mut tree.children).zip(layout.children()) {
            part.as_widget_mut().operate(tree, layout, renderer, operation);
        }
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
        for ((part, tree), layout) in self.0.iter_mut().zip(&mut tree.children).zip(layout.children()) {
            part.as_widget_mut().update(tree, event, layout, cursor, renderer, clipboard, shell, viewport);
        }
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
        for ((part, tree), layout) in self.0.iter().zip(&tree.children).zip(layout.children()) {
            part.as_widget().draw(tree, renderer, theme, style, layout, cursor, viewport);
        }
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        viewport: &Rectangle,
        renderer: &Renderer,
    ) -> mouse::Interaction {
        let parts = self.0.iter().zip(&tree.children).zip(layout.children());
        let each = parts
            .map(|((part, tree), layout)| part.as_widget().mouse_interaction(tree, layout, cursor, viewport, renderer));
        each.max().unwrap_or_default()
    }

    fn overlay<'b>(
        &'b mut self,
        tree: &'b mut Tree,
        layout: Layout<'b>,
        renderer: &Renderer,
        viewport: &Rectangle,
        translation: Vector,
    ) -> Option<overlay::Element<'b, M, Theme, Renderer>> {
        overlay::from_children(&mut self.0, tree, layout, renderer, viewport, translation)
    }
}
