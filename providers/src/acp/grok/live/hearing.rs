//! Grok's notifications. There are many more, which are of no use here.

use serde_json::Value;
use tandem_protocol::{ContextFill, Item};

use super::Grok;
use crate::acp::grok::name_message;
use crate::acp::options::Topic;
use crate::dialect::{Loose, Output};
use crate::{Event, shown};

/// Together they are what the context holds after an answer.
const IN_CONTEXT: [&str; 4] =
    ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"];

impl Grok {
    /// Returns whether the plain agent need not hear it. Subagents report here too, under their own sessions' ids.
    pub(super) fn hear(&mut self, method: &str, params: &Value, out: &mut Output) -> bool {
        let is_ours = self.agent.is_ours(params);
        match method {
            // A prompt that came before this would be told that the MCP servers' tools are not ready.
            "_x.ai/mcp_initialized" => self.agent.opening.has_tools = true,
            "session/update" if is_ours && params["update"]["sessionUpdate"].text().ends_with("_chunk") => {
                self.steers.model_spoke(out);
                let mut params = params.clone();
                name_message(&mut params);
                self.agent.on_update(&params, out);
            }
            "session/update" if is_ours && matches!(params["update"]["status"].text(), "completed" | "failed") => {
                self.steers.step_ended();
                return false;
            }
            _ if !is_ours || !method.starts_with("_x.ai/") => return false,
            "_x.ai/queue/changed" => self.on_queue(params, out),
            "_x.ai/session/interjection" => self.steers.accepted(params["interjectionId"].text()),
            _ => self.on_extension(&params["update"], out),
        }
        true
    }

    fn on_extension(&mut self, update: &Value, out: &mut Output) {
        match update["sessionUpdate"].text() {
            "turn_completed" => self.on_turn_completed(update, out),
            "tool_call_delta_chunk" => self.steers.model_spoke(out),
            "response_completed" => {
                self.agent.note_read(out);
                self.steers.model_spoke(out);
                self.steers.step_ended();
                let sizes = IN_CONTEXT.iter().filter_map(|part| update["usage"][part].as_u64());
                self.tell_context(sizes.fold(0, u64::saturating_add), out);
            }
            "retry_state" if update["type"] == "retrying" => {
                self.agent.transcript.retract_passage(&mut out.events);
                out.events.push(Event::Retrying(shown::line(update["reason"].text())));
            }
            "retry_state" => self.last_error = update.clone(),
            "auto_compact_started" => out.events.push(Event::Compacting),
            "auto_compact_completed" => {
                self.agent.note_read(out);
                self.agent.note_compacted(update["tokens_before"].as_u64(), update["tokens_after"].as_u64(), out);
            }
            "auto_compact_failed" => self.note(format!("Compacting failed: {}", update["error"].text()), out),
            "image_dropped" => update["notes"].list().iter().for_each(|note| self.note(note.text().to_owned(), out)),
            "model_auto_switched" => {
                let model = update["new_model_id"].text();
                self.agent.options.set_current(Topic::Model, model);
                self.note(format!("Grok went over to the model {model}: {}", update["reason"].text()), out);
            }
            _ => self.background.hear(update),
        }
    }

    fn note(&mut self, text: String, out: &mut Output) {
        self.agent.transcript.add(Item::note(text), &mut out.events);
    }

    fn tell_context(&self, used: u64, out: &mut Output) {
        let of_brain = self.agent.profile.brain.as_ref().and_then(|brain| brain.context_window);
        let window = of_brain.or_else(|| self.windows.get(self.agent.options.current(Topic::Model)?).copied());
        out.events.extend(window.filter(|_| used > 0).map(|window| Event::Context(ContextFill { used, window })));
    }
}
