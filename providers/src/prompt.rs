//! What is said to an agent, and Tandem's own words around it.

use std::io;
use std::path::{Path, PathBuf};

use base64::prelude::*;
use tandem_protocol::{Body, Delivery, Item, ItemId, UserMessage};

const DICTATED: &str = "[dictated] ";
/// The prompt that compacts a conversation, whoever the provider is. Instructions may follow it.
pub const COMPACT: &str = "/compact";

pub const BRIEFING: &str = "You are running inside Tandem, a desktop app in which one person works with several \
agents at once. Your replies are shown as plain Markdown, without HTML, LaTeX or diagram languages. Their first \
sentences may be read aloud, so lead with the result. A message that starts with [dictated] came through speech \
recognition: allow for misheard words and names, and ask if one matters and you cannot tell. A message that arrives \
while you work adds to the task; take it into account and carry on.";

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub id: ItemId,
    /// It may be empty if there are images.
    pub text: String,
    pub spoken: bool,
    pub images: Vec<Picture>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub path: PathBuf,
    pub media_type: String,
    pub base64: String,
}

impl Picture {
    /// The file's extension is its type: png, jpeg, gif or webp.
    pub fn read(path: &Path) -> io::Result<Self> {
        let media_type = format!("image/{}", path.extension().unwrap_or_default().display());
        Ok(Self { path: path.to_owned(), media_type, base64: BASE64_STANDARD.encode(std::fs::read(path)?) })
    }
}

impl Prompt {
    pub(crate) fn for_model(&self) -> String {
        format!("{}{}", if self.spoken { DICTATED } else { "" }, self.text)
    }

    /// The name and the arguments of what is typed as a slash command, whether or not there is one of that name.
    pub fn command(text: &str) -> Option<(&str, &str)> {
        let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let is_name = |name: &str| !name.is_empty() && !name.contains('/');
        name.strip_prefix('/').is_some_and(is_name).then(|| (name, arguments.trim()))
    }
}

/// The bubble for a prompt that was found in a provider's history.
pub fn recorded(id: &str, text: &str, steered: bool) -> Item {
    let dictated = text.strip_prefix(DICTATED);
    let (text, spoken) = (dictated.unwrap_or(text).to_owned(), dictated.is_some());
    Item::new(id, Body::User(UserMessage { text, state: Delivery::Answered, spoken, steered, images: Vec::new() }))
}

/// The bytes of a recorded image, from plain base64 or a data URL.
pub fn recorded_image(encoded: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(encoded.rsplit(',').next()?).ok()
}
