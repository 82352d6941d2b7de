//! The client's half of JSON-RPC, which Codex and ACP agents both speak.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::dialect::Loose;

/// Our unanswered calls, each with what it was for.
pub struct Calls<Purpose> {
    last_id: u64,
    open: HashMap<u64, Purpose>,
}

pub enum Incoming<'a, Purpose> {
    Answer(Purpose, Result<&'a Value, &'a str>),
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
}

impl<Purpose> Calls<Purpose> {
    pub fn new() -> Self {
        Self { last_id: 0, open: HashMap::new() }
    }

    pub fn call(&mut self, purpose: Purpose, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.open.insert(self.last_id, purpose);
        json!({"id": self.last_id, "method": method, "params": params})
    }

    /// The two sides' ids overlap, so it is `method` that tells a request from an answer.
    pub fn sort<'a>(&mut self, frame: &'a Value) -> Option<Incoming<'a, Purpose>> {
        let params = &frame["params"];
        match (frame["method"].as_str(), frame.get("id")) {
            (Some(method), Some(id)) => Some(Incoming::Request { id, method, params }),
            (Some(method), None) => Some(Incoming::Notification { method, params }),
            (None, id) => {
                let purpose = self.open.remove(&id?.as_u64()?)?;
                let result = frame.get("error").map_or(Ok(&frame["result"]), |error| Err(error["message"].text()));
                Some(Incoming::Answer(purpose, result))
            }
        }
    }
}

pub fn answer(id: &Value, result: Value) -> Value {
    json!({"id": id, "result": result})
}

pub fn unsupported(id: &Value, method: &str) -> Value {
    json!({"id": id, "error": {"code": -32601, "message": format!("Tandem does not support {method}")}})
}
