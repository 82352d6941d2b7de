//! The one button. Unlike the toolkit's it takes keyboard focus, and it can copy text and confirm that by itself.

use std::time::{Duration, Instant};

use iced::advanced::widget::{Id, Operation, Tree, operation, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, clipboard, layout, renderer};
use iced::keyboard::{self, Key, key::Named};
use iced::widget::text::{IntoFragment, Wrapping};
use iced::widget::{Row, Text, container, row, text};
use iced::{Color, Element, Event, Fill, Length, Rectangle, Renderer, Size, Theme, mouse, window};
use lucide_icons::Icon;

use super::{glyph, inline};
use crate::look::{Palette, Tone, font, radius, size, space, style};
use crate::shortcut::Shortcut;

const COPIED_FOR: Duration = Duration::from_millis(1400);
const TINY: f32 = 18.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Primary,
    Danger,
    Outlined,
    Quiet,
    /// The current row of a list.
    Current,
    /// The chosen one of several `Outlined` options.
    Chosen,
    /// A row of a menu, which shows the focus as it does the pointer.
    Listed,
    /// A mode that is on.
    Tinted(Tone),
}

pub struct Button<'a, M> {
    /// Its content and, if it copies, what stands in for that just after.
    faces: Vec<Element<'a, M>>,
    action: Option<Action<'a, M>>,
    on_focus: Option<M>,
    kind: Kind,
    id: Option<Id>,
    takes_focus: bool,
    size: Size<Length>,
}

enum Action<'a, M> {
    Publish(M),
    Copy(&'a str),
}

#[derive(Default)]
struct State {
    hovered: bool,
    pressed: bool,
    focused: bool,
    /// It has taken the focus, and has not said so yet.
    just_focused: bool,
    copied_until: Option<Instant>,
}

impl<'a, M: 'a> Button<'a, M> {
    /// It is disabled until it is given something to do.
    pub fn new(content: impl Into<Element<'a, M>>) -> Self {
        let content = content.into();
        let size = Size::new(content.as_widget().size_hint().width.fluid(), Length::Shrink);
        Self {
            faces: vec![content],
            action: None,
            on_focus: None,
            kind: Kind::Quiet,
            id: None,
            takes_focus: true,
            size,
        }
    }

    pub fn icon(icon: Icon) -> Self {
        Self { size: Size::new(size::CONTROL.into(), size::CONTROL.into()), ..Self::new(Self::centred(icon)) }
    }

    pub fn text(words: impl IntoFragment<'a>) -> Self {
        Self::labelled(row![Self::words(words)])
    }

    pub fn with_icon(icon: Icon, words: impl IntoFragment<'a>) -> Self {
        Self::labelled(row![glyph(icon), Self::words(words)])
    }

    pub fn with_keys(words: &'a str, shortcut: Shortcut, kind: Kind) -> Self {
        let keys = text(shortcut.label()).size(size::SMALL).style(move |theme| {
            let palette = Palette::of(theme);
            let color = if matches!(kind, Kind::Primary | Kind::Danger) {
                palette.on_accent.scale_alpha(0.72)
            } else {
                palette.faint
            };
            text::Style { color: Some(color) }
        });
        Self::labelled(row![Self::words(words), keys]).kind(kind)
    }

    fn labelled(content: Row<'a, M>) -> Self {
        Self::new(inline(content).height(size::CONTROL).padding([0.0, space::M])).kind(Kind::Outlined)
    }

    fn words(words: impl IntoFragment<'a>) -> Text<'a> {
        text(words).font(font::MEDIUM).wrapping(Wrapping::None)
    }

    pub fn small(self) -> Self {
        Self { size: Size::new(size::CHIP.into(), size::CHIP.into()), ..self }
    }

    pub fn tiny(self) -> Self {
        Self { size: Size::new(TINY.into(), TINY.into()), ..self }
    }

    /// Tab passes it by: it is a row of a long list, with keys of its own.
    pub fn unfocusable(self) -> Self {
        Self { takes_focus: false, ..self }
    }

    pub fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn id(self, id: impl Into<Id>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    pub fn on_press(self, message: impl Into<Option<M>>) -> Self {
        Self { action: message.into().map(Action::Publish), ..self }
    }

    pub fn on_focus(self, message: M) -> Self {
        Self { on_focus: Some(message), ..self }
    }

    pub fn copies(mut self, content: &'a str) -> Self {
        self.faces.push(Self::centred(Icon::Check));
        Self { action: Some(Action::Copy(content)), ..self }
    }

    fn centred(icon: Icon) -> Element<'a, M> {
        container(glyph(icon)).center(Fill).into()
    }

    /// The fill, the edge and the ink.
    fn colors(&self, theme: &Theme, state: &State) -> [Color; 3] {
        let palette = Palette::of(theme);
        let clear = Color::TRANSPARENT;
        let lift = 0.06 * f32::from(u8::from(state.hovered) + u8::from(state.pressed));
        let wash = |strength: f32| palette.text.scale_alpha(strength);
        match self.kind {
            Kind::Quiet | Kind::Listed if self.action.is_none() => [clear, clear, palette.faint],
            Kind::Primary | Kind::Danger if self.action.is_none() => [wash(0.07), clear, palette.faint],
            _ if self.action.is_none() => [clear, palette.line, palette.faint],
            Kind::Primary => [palette.accent.scale_alpha(1.0 - 2.0 * lift), clear, palette.on_accent],
            Kind::Danger => [palette.danger.scale_alpha(1.0 - 2.0 * lift), clear, palette.on_accent],
            Kind::Outlined if state.hovered => [palette.well, palette.faint, palette.text],
            Kind::Outlined => [palette.raised, palette.strong_line, palette.text],
            Kind::Quiet => [wash(0.75 * lift), clear, if state.hovered { palette.text } else { palette.faint }],
            Kind::Current => [wash(0.08), clear, palette.text],
            Kind::Listed => [wash(if state.focused { 0.08 } else { 0.75 * lift }), clear, palette.text],
            Kind::Tinted(tone) => [tone.color(theme).scale_alpha(0.12 + lift), clear, tone.color(theme)],
            Kind::Chosen => [palette.accent.scale_alpha(0.1 + lift), palette.accent, palette.text],
        }
    }
}

impl<M: Clone> Widget<M, Theme, Renderer> for Button<'_, M> {
    fn size(&self) -> Size<Length> {
        self.size
    }

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn children(&self) -> Vec<Tree> {
        self.faces.iter().map(Tree::new).collect()
    }

    fn diff(&self, tree: &mut Tree) {
        tree.diff_children(&self.faces);
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        let limits = limits.width(self.size.width).height(self.size.height);
        let faces = self.faces.iter_mut().zip(&mut tree.children);
        let faces: Vec<_> = faces.map(|(face, tree)| face.as_widget_mut().layout(tree, renderer, &limits)).collect();
        // Whole pixels keep the edges sharp.
        let whole = Size::new(faces[0].size().width.ceil(), faces[0].size().height.ceil());
        layout::Node::with_children(limits.resolve(self.size.width, self.size.height, whole), faces)
    }

    fn operate(&mut self, tree: &mut Tree, layout: Layout<'_>, _: &Renderer, operation: &mut dyn Operation) {
        let state = tree.state.downcast_mut::<State>();
        match self.action {
            Some(_) if self.takes_focus => operation.focusable(self.id.as_ref(), layout.bounds(), state),
            _ => state.focused = false,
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
        let (face, inner) = (self.faces[0].as_widget_mut(), &mut tree.children[0]);
        face.update(inner, event, layout.child(0), cursor, renderer, clipboard, shell, viewport);
        let Some(action) = &self.action else { return };
        let state = tree.state.downcast_mut::<State>();
        if let (true, Some(message)) = (std::mem::take(&mut state.just_focused), &self.on_focus) {
            shell.publish(message.clone());
        }
        let before = (state.hovered, state.pressed, state.focused);
        state.hovered = cursor.is_over(layout.bounds());
        let activated = match event {
            Event::Mouse(mouse::Event::ButtonPressed(mouse::Button::Left)) => {
                (state.pressed, state.focused) = (state.hovered && !shell.is_event_captured(), false);
                false
            }
            Event::Mouse(mouse::Event::ButtonReleased(mouse::Button::Left)) => {
                std::mem::take(&mut state.pressed) && state.hovered
            }
            Event::Keyboard(keyboard::Event::KeyPressed {
                key: Key::Named(Named::Enter | Named::Space),
                repeat: false,
                ..
            }) => state.focused,
            Event::Window(window::Event::RedrawRequested(now)) => {
                state.copied_until = state.copied_until.filter(|until| until > now);
                if let Some(until) = state.copied_until {
                    shell.request_redraw_at(until);
                }
                return;
            }
            _ => false,
        };
        if activated {
            shell.capture_event();
            match action {
                Action::Publish(message) => shell.publish(message.clone()),
                Action::Copy(content) => {
                    clipboard.write(clipboard::Kind::Standard, (*content).to_owned());
                    state.copied_until = Some(Instant::now() + COPIED_FOR);
                }
            }
        }
        if activated || before != (state.hovered, state.pressed, state.focused) {
            shell.request_redraw();
        }
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        _: &renderer::Style,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        viewport: &Rectangle,
    ) {
        let state = tree.state.downcast_ref::<State>();
        let [fill, edge, ink] = self.colors(theme, state);
        let quad = |bounds, border| renderer::Quad { bounds, border, snap: true, ..renderer::Quad::default() };
        if fill.a > 0.0 || edge.a > 0.0 {
            let border = style::outline(edge, radius::CONTROL).width(edge.a.ceil());
            renderer.fill_quad(quad(layout.bounds(), border), fill);
        }
        if state.focused && self.action.is_some() && self.kind != Kind::Listed {
            let ring = style::outline(Tone::Accent.color(theme), radius::CONTROL + 2.0).width(1.5);
            renderer.fill_quad(quad(layout.bounds().expand(2.5), ring), Color::TRANSPARENT);
        }
        let (face, text_color) = match state.copied_until {
            Some(_) => (self.faces.len() - 1, Tone::Good.color(theme)),
            None => (0, ink),
        };
        let (tree, layout, style) = (&tree.children[face], layout.child(face), renderer::Style { text_color });
        self.faces[face].as_widget().draw(tree, renderer, theme, &style, layout, cursor, viewport);
    }

    fn mouse_interaction(
        &self,
        _: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _: &Rectangle,
        _: &Renderer,
    ) -> mouse::Interaction {
        let pressable = self.action.is_some() && cursor.is_over(layout.bounds());
        if pressable { mouse::Interaction::Pointer } else { mouse::Interaction::None }
    }
}

impl operation::Focusable for State {
    fn is_focused(&self) -> bool {
        self.focused
    }

    fn focus(&mut self) {
        (self.focused, self.just_focused) = (true, true);
    }

    fn unfocus(&mut self) {
        self.focused = false;
    }
}

impl<'a, M: Clone + 'a> From<Button<'a, M>> for Element<'a, M> {
    fn from(button: Button<'a, M>) -> Self {
        Self::new(button)
    }
}
