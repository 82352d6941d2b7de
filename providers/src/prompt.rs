//! Tandem's own words to an agent.

use tandem_protocol::{Body, Delivery, Item, ItemId, UserMessage};

const DICTATED: &str = "[dictated] ";

pub const BRIEFING: &str = "You are running inside Tandem, a desktop app in which one person works with several \
agents at once. Your replies are shown as plain Markdown, without HTML, LaTeX or diagram languages. Their first \
sentences may be read aloud, so lead with the result. A message that starts with [dictated] came through speech \
recognition: allow for misheard words and names, and ask if one matters and you cannot tell. A message that arrives \
while you work adds to the task; take it into account and carry on.";

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub id: ItemId,
    pub text: String,
    pub spoken: bool,
}

impl Prompt {
    pub(crate) fn for_model(&self) -> String {
        format!("{}{}", if self.spoken { DICTATED } else { "" }, self.text)
    }
}

/// The bubble for a prompt that was found in a provider's history.
pub fn recorded(id: &str, text: &str, steered: bool) -> Item {
    let dictated = text.strip_prefix(DICTATED);
    let text = dictated.unwrap_or(text).to_owned();
    Item::new(id, Body::User(UserMessage { text, state: Delivery::Answered, spoken: dictated.is_some(), steered }))
}
