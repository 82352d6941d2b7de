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

/// JavaScript writes half an emoji as an escape of its own, which would make the whole text unreadable.
pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(json).or_else(|_| {
        let unit = |json: &[u8], at: usize| {
            u16::from_str_radix(str::from_utf8(json.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok()
        };
        let (mut mended, mut at) = (json.to_vec(), 0);
        while at < json.len() {
            at += match unit(json, at) {
                Some(0xD800..0xDC00) if matches!(unit(json, at + 6), Some(0xDC00..0xE000)) => 12,
                Some(0xD800..0xE000) => {
                    mended[at..at + 6].copy_from_slice(b"\\ufffd");
                    6
                }
                _ => 1 + usize::from(json[at] == b'\\'),
            };
        }
        serde_json::from_slice(&mended)
    })
}
