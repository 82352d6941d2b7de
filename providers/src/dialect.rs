use serde_json::Value;
use tokio::process::Command;

use crate::{Event, Request};

/// One provider's protocol, as a state machine without I/O. Unknown frames and fields are ignored.
pub trait Dialect {
    /// Adds the arguments and the variables that the process needs.
    fn prepare(&self, command: &mut Command);
    /// The process has started.
    fn open(&mut self, out: &mut Output);
    fn request(&mut self, request: Request, out: &mut Output);
    fn receive(&mut self, frame: &Value, out: &mut Output);
}

#[derive(Debug, Default)]
pub struct Output {
    /// For the provider.
    pub frames: Vec<Value>,
    /// For the session.
    pub events: Vec<Event>,
}

/// Reads frames tolerantly: what is absent or of another type is empty.
pub trait Loose {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
}

impl Loose for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

/// The text of a content field, which is a string or a list of blocks.
pub fn joined_text(content: &Value) -> String {
    let blocks = || content.list().iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
    content.as_str().map_or_else(blocks, str::to_owned)
}
