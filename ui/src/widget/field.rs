//! A field for one line. Its caret stays lit, like the composer's.

use iced::Element;
use iced::widget::{TextInput, text_input};

use super::{Gate, LABEL_LEADING};
use crate::look::{space, style};

pub struct Field<'a, M>(TextInput<'a, M>);

pub fn field<'a, M: Clone + 'a>(placeholder: &str, value: &str, on_input: impl Fn(String) -> M + 'a) -> Field<'a, M> {
    let input = text_input(placeholder, value).on_input(on_input).line_height(LABEL_LEADING);
    Field(input.padding([space::S - space::HAIR, space::S + space::HAIR]).style(style::field))
}

impl<M: Clone> Field<'_, M> {
    pub fn id(self, id: &'static str) -> Self {
        Self(self.0.id(id))
    }

    pub fn width(self, width: u32) -> Self {
        Self(self.0.width(width))
    }

    pub fn on_submit(self, message: impl Into<Option<M>>) -> Self {
        Self(self.0.on_submit_maybe(message.into()))
    }
}

impl<'a, M: Clone + 'a> From<Field<'a, M>> for Element<'a, M> {
    fn from(field: Field<'a, M>) -> Self {
        Gate::still(field.0).into()
    }
}
