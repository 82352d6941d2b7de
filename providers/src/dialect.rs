use serde_json::Value;
use tandem_protocol::Provider;

use crate::claude::Claude;
use crate::codex::Codex;
use crate::{Event, Launch, Request};

/// One provider's protocol, as a state machine without I/O. Unknown frames and fields are ignored.
pub trait Dialect {
    fn arguments(&self) -> Vec<String>;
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

pub fn for_launch(launch: &Launch) -> Box<dyn Dialect> {
    let (profile, conversation) = (launch.profile.clone(), launch.conversation.clone());
    match profile.provider {
        Provider::Claude => Box::new(Claude::new(profile, conversation)),
        Provider::Codex => Box::new(Codex::new(profile, conversation)),
    }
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
