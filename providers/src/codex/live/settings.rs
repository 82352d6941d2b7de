//! The person's choices in Codex's terms. Whatever a turn is given sticks to the thread, on disk too, so they are given
//! all together; and only when they may have changed, since taking them in holds up Codex's first token.

use serde_json::{Value, json};
use tandem_protocol::{Permissions, Profile};

use crate::codex::trust::Trust;
use crate::codex::{account, brain};
use crate::dialect::Loose;
use crate::{Event, Launch, prompt};

const FULL_ACCESS: &str = ":danger-full-access";

pub struct Settings {
    pub profile: Profile,
    pub trust: Trust,
    /// Codex's settings as they are in the folder, its list of models, and the hooks that Tandem vouches for.
    pub config: Value,
    pub models: Vec<Value>,
    pub hooks: Value,
    instructions: Option<String>,
    compact_at: Option<u32>,
    default_model: String,
    /// `guard` has the thread's approval policy and sandbox outside YOLO, and `window` the size of `model`'s context.
    memo: Value,
    /// What the thread is known to have.
    pub in_force: Value,
}

impl Settings {
    pub fn of(launch: &Launch) -> Self {
        let trust = Trust::of(&launch.profile.folder, launch.trusted);
        let memo = Some(&launch.memo).filter(|memo| memo.is_object()).cloned().unwrap_or_default();
        let (instructions, compact_at) = (trust.dropped_instructions(), launch.compact_at);
        Self { instructions, compact_at, memo, ..Self::new(launch.profile.clone(), trust) }
    }

    pub fn new(profile: Profile, trust: Trust) -> Self {
        Self {
            profile,
            trust,
            config: Value::Null,
            models: Vec::new(),
            hooks: Value::Null,
            instructions: None,
            compact_at: None,
            default_model: String::new(),
            memo: Value::Null,
            in_force: Value::Null,
        }
    }

    pub fn model(&self) -> &str {
        self.profile.model.as_deref().unwrap_or(&self.default_model)
    }

    pub fn thread_config(&self) -> Value {
        let mut config = json!({
            // Otherwise a steer throws away the answer that is streaming.
            "features.instant_interrupt": false,
            // Otherwise an unreachable server is tried for ever.
            "features.unbounded_connection_retries": false,
            // A thread that is left gives up its lock at once.
            "thread_unload_delay_secs": 0,
        });
        if self.hooks.is_object() {
            config["hooks.state"] = self.hooks.clone();
        }
        if let Some(limit) = self.compaction_limit() {
            config["model_auto_compact_token_limit"] = limit.into();
        }
        brain::settings(self.profile.brain.as_ref()).into_iter().for_each(|(key, value)| config[key] = value);
        config
    }

    /// Codex takes this in tokens, and tells the size of a model's context only once that has answered.
    fn compaction_limit(&self) -> Option<u64> {
        let model = self.profile.model.as_deref().or_else(|| account::default_model(&self.models, &self.config));
        let seen = self.memo["window"].as_u64().filter(|_| self.memo["model"].as_str() == model);
        let window = seen.or(self.profile.brain.as_ref().and_then(|brain| brain.context_window));
        let limit =
            window.or(self.config["model_context_window"].as_u64())?.saturating_mul(self.compact_at?.into()) / 100;
        Some(limit.min(self.config["model_auto_compact_token_limit"].as_u64().unwrap_or(limit)))
    }

    pub fn note_window(&mut self, window: u64) -> Option<Event> {
        self.remember([("window", window.into()), ("model", self.model().into())])
    }

    /// Takes in the reply that opened the thread.
    pub fn adopt(&mut self, opened: &Value) -> Option<Event> {
        let provider = opened["modelProvider"].text();
        let is_usual =
            provider == brain::PROVIDER || provider == self.config["model_provider"].as_str().unwrap_or("openai");
        let usual = account::default_model(&self.models, &self.config).filter(|_| is_usual);
        self.default_model = usual.unwrap_or(opened["model"].text()).to_owned();
        self.remember([("guard", self.guard(opened))])
    }

    fn remember<const N: usize>(&mut self, facts: [(&str, Value); N]) -> Option<Event> {
        let before = self.memo.clone();
        facts.into_iter().for_each(|(key, value)| self.memo[key] = value);
        (self.memo != before).then(|| Event::Remember(self.memo.clone()))
    }

    /// The thread's own policy and sandbox as far as they let Codex ask; or else those from before it had full
    /// access; or else those that a new thread would get.
    fn guard(&self, opened: &Value) -> Value {
        let earlier = &self.memo["guard"];
        let mut guard = match opened["activePermissionProfile"]["id"].as_str() {
            _ if opened["sandbox"]["type"] == "dangerFullAccess" && earlier.is_object() => earlier.clone(),
            _ if opened["sandbox"]["type"] == "dangerFullAccess" => json!({"permissions": self.default_sandbox()}),
            Some(profile) => json!({"permissions": profile}),
            None => json!({"sandboxPolicy": opened["sandbox"]}),
        };
        // Withholding trust brings a policy of its own, which would outlast it.
        let own = if matches!(self.trust, Trust::Withheld(_)) { &Value::Null } else { &opened["approvalPolicy"] };
        let policies = [own, &earlier["approvalPolicy"], &self.config["approval_policy"]];
        let asks = policies.into_iter().find(|policy| !policy.is_null() && *policy != "never");
        guard["approvalPolicy"] = asks.cloned().unwrap_or("on-request".into());
        guard
    }

    fn default_sandbox(&self) -> &str {
        match (self.config["default_permissions"].as_str(), self.config["sandbox_mode"].text()) {
            (Some(profile), _) if profile != FULL_ACCESS => profile,
            (_, "read-only") => ":read-only",
            (_, mode) if mode == "workspace-write" || self.trust == Trust::Own { trusted: true } => ":workspace",
            _ => ":read-only",
        }
    }

    /// Tandem's trust is for the folder's files. Codex would also take it as leave to write there unasked.
    pub fn starting_sandbox(&self) -> Option<&str> {
        let is_chosen = ["sandbox_mode", "default_permissions"].iter().any(|key| self.config[key].is_string());
        (matches!(self.trust, Trust::Granted(_)) && !is_chosen).then(|| self.default_sandbox())
    }

    pub fn changes_for_turn(&mut self) -> Value {
        let wanted = self.for_turn();
        if std::mem::replace(&mut self.in_force, wanted.clone()) == wanted { json!({}) } else { wanted }
    }

    pub fn for_turn(&self) -> Value {
        let (mut fields, reviewer) = match self.profile.permissions {
            Permissions::Ask => (self.memo["guard"].clone(), "user"),
            Permissions::Auto => (self.memo["guard"].clone(), "auto_review"),
            Permissions::Yolo => (json!({"approvalPolicy": "never", "permissions": FULL_ACCESS}), "user"),
        };
        fields["approvalsReviewer"] = reviewer.into();
        let planning = self.config["plan_mode_reasoning_effort"].as_str().filter(|_| self.profile.plan);
        let effort = self.profile.effort.as_deref().or(planning).or(self.config["model_reasoning_effort"].as_str());
        // Only here does a null effort mean the model's default, and not the last one that was chosen.
        fields["collaborationMode"] = json!({
            "mode": if self.profile.plan { "plan" } else { "default" },
            "settings": {"model": self.model(), "reasoning_effort": effort, "developer_instructions": null},
        });
        fields
    }

    /// Unlike developer instructions, this reaches a thread that was begun elsewhere, and displaces none of the
    /// person's own. Codex puts it in the conversation once.
    pub fn context(&self) -> Value {
        let mut context = json!({"tandem": {"kind": "application", "value": prompt::BRIEFING}});
        if let Some(instructions) = &self.instructions {
            context["agents_md"] = json!({"kind": "untrusted", "value": instructions});
        }
        context
    }
}
