//! How full the context is: what the last request carried, against the window at which Claude Code compacts. That can
//! be far smaller than the model's.

use serde_json::{Value, json};
use tandem_protocol::ContextFill;

use crate::Event;

#[derive(Default)]
pub struct Gauge {
    used: Option<u64>,
    window: Option<u64>,
    model: String,
    is_measured: bool,
}

impl Gauge {
    pub fn read_model(&mut self, model: &str) {
        self.is_measured &= self.model == model;
        model.clone_into(&mut self.model);
    }

    /// The request for the window, once for each model. Without `detail` it would have tokens counted by the server.
    pub fn measure(&mut self) -> Option<Value> {
        let was_measured = std::mem::replace(&mut self.is_measured, true);
        (!was_measured).then(|| json!({"subtype": "get_context_usage", "detail": "summary"}))
    }

    pub fn read_window(&mut self, report: &Value) -> Option<Event> {
        self.window = report["autoWindowAhead"].as_u64().or(report["maxTokens"].as_u64());
        self.fill()
    }

    /// Some servers count only in an answer's last event, and others leave the cached part out of that one.
    pub fn read_usage(&mut self, usage: &Value, is_whole: bool) -> Option<Event> {
        let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let used = parts.iter().filter_map(|part| usage[part].as_u64()).fold(0, u64::saturating_add);
        let is_news = used > if is_whole { 0 } else { self.used.unwrap_or(0) };
        (is_news && self.used.replace(used) != Some(used)).then(|| self.fill())?
    }

    pub fn compacted(&mut self) {
        self.used = None;
    }

    fn fill(&self) -> Option<Event> {
        Some(Event::Context(ContextFill { used: self.used?, window: self.window? }))
    }
}
