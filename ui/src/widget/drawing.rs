//! A square canvas on a layer of its own. Where text takes a canvas's place in a layer's list, the software renderer
//! adds the canvas's offset to that text's, and so repaints the wrong part of the window.

use iced::advanced::widget::Tree;
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, layout, renderer};
use iced::widget::canvas;
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme, mouse};

pub fn drawing<'a, M: 'a>(program: impl canvas::Program<M> + 'a, side: f32) -> Element<'a, M> {
    Element::new(Layered(canvas(program).width(side).height(side).into()))
}

struct Layered<'a, M>(Element<'a, M>);

impl<M> Widget<M, Theme, Renderer> for Layered<'_, M> {
    fn size(&self) -> Size<Length> {
        self.0.as_widget().size()
    }

    fn children(&self) -> Vec<Tree> {
        vec![Tree::new(&self.0)]
    }

    fn diff(&self, tree: &mut Tree) {
        tree.diff_children(&[&self.0]);
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        self.0.as_widget_mut().layout(&mut tree.children[0], renderer, limits)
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
        let tree = &mut tree.children[0];
        self.0.as_widget_mut().update(tree, event, layout, cursor, renderer, clipboard, shell, viewport);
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
        let Some(visible) = layout.bounds().expand(1.0).intersection(viewport) else { return };
        renderer.with_layer(visible, |renderer| {
            self.0.as_widget().draw(&tree.children[0], renderer, theme, style, layout, cursor, viewport);
        });
    }
}
