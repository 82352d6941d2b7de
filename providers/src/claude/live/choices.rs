//! Keeping a running process's model, effort and permission mode as the profile wants them.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tandem_protocol::{Item, Permissions, Problem, Profile};

use super::{Call, Claude};
use crate::dialect::Output;
use crate::{Event, Launch};

/// In the memo. A resumed session goes on with its last model, so a choice that was taken back has to be undone.
const ONCE_CHOSEN: &str = "model_was_chosen";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Model,
    Effort,
    Mode,
}

/// What the process was last told.
pub struct Told {
    /// `None` while it is not known.
    model: Option<Option<String>>,
    effort: Option<String>,
    pub mode: &'static str,
    can_bypass: bool,
    refused: BTreeMap<Choice, String>,
}

impl Told {
    pub fn at_start(launch: &Launch, resumed: bool) -> Self {
        let profile = &launch.profile;
        let is_known = profile.model.is_some() || !resumed || launch.memo[ONCE_CHOSEN] != true;
        Self {
            model: is_known.then(|| profile.model.clone()),
            effort: profile.effort.clone(),
            mode: mode(profile, true),
            can_bypass: profile.permissions == Permissions::Yolo,
            refused: BTreeMap::new(),
        }
    }

    pub fn confirm(&mut self, choice: Choice, error: Option<&str>) {
        self.refused.remove(&choice);
        self.refused.extend(error.map(|words| (choice, words.trim_end_matches('.').to_owned())));
    }

    /// No turn starts with another model or mode than the person has chosen.
    pub fn refusal(&self) -> Option<Problem> {
        let (choice, words) = self.refused.first_key_value()?;
        let what = match choice {
            Choice::Model => "model",
            Choice::Effort => "effort",
            Choice::Mode => "permission mode",
        };
        let remedy = format!("Choose another {what}, then send the message again.");
        Some(Problem::new(format!("Claude Code would not take the agent's {what}: {words}."), remedy))
    }
}

pub fn mode(profile: &Profile, can_bypass: bool) -> &'static str {
    match profile.permissions {
        _ if profile.plan => "plan",
        Permissions::Auto => "auto",
        Permissions::Yolo if can_bypass => "bypassPermissions",
        Permissions::Ask | Permissions::Yolo => "default",
    }
}

impl Claude {
    pub(super) fn configure(&mut self, profile: Profile, out: &mut Output) {
        let before = std::mem::replace(&mut self.launch.profile, profile).permissions;
        if !self.told.can_bypass && before != Permissions::Yolo && self.launch.profile.permissions == Permissions::Yolo
        {
            let note = "Claude Code has to be restarted for YOLO, so it will ask until its present work has ended.";
            out.events.push(Event::Item(Item::note(note)));
        }
        self.tell_choices(out);
    }

    pub(super) fn tell_choices(&mut self, out: &mut Output) {
        let (profile, mode) = (self.launch.profile.clone(), mode(&self.launch.profile, self.told.can_bypass));
        if profile.model.is_some() && self.launch.memo[ONCE_CHOSEN] != true {
            self.launch.memo = json!({ONCE_CHOSEN: true});
            out.events.push(Event::Remember(self.launch.memo.clone()));
        }
        if self.told.model.replace(profile.model.clone()).as_ref() != Some(&profile.model) {
            match &profile.model {
                Some(model) => self.set_model(Some(model), out),
                None => self.call(Call::DefaultModel, json!({"subtype": "get_settings"}), out),
            }
        }
        if std::mem::replace(&mut self.told.effort, profile.effort.clone()) != profile.effort {
            let request = json!({"subtype": "apply_flag_settings", "settings": {"effortLevel": profile.effort}});
            self.call(Call::Set(Choice::Effort), request, out);
        }
        if std::mem::replace(&mut self.told.mode, mode) != mode {
            self.call(Call::Set(Choice::Mode), json!({"subtype": "set_permission_mode", "mode": mode}), out);
        }
    }

    /// Told to use the default, Claude Code passes over the one that the person has set.
    pub(super) fn return_to_default_model(&mut self, settings: &Value, out: &mut Output) {
        if self.launch.profile.model.is_none() {
            let (settings, variable) = (&settings["effective"], std::env::var("ANTHROPIC_MODEL").ok());
            let named = settings["env"]["ANTHROPIC_MODEL"].as_str().or(variable.as_deref());
            self.set_model(named.filter(|name| !name.is_empty()).or(settings["model"].as_str()), out);
        }
    }

    fn set_model(&mut self, model: Option<&str>, out: &mut Output) {
        self.call(Call::Set(Choice::Model), json!({"subtype": "set_model", "model": model}), out);
    }

    /// The process says which mode it is in: also when it was told to change, and then possibly late.
    pub(super) fn hear_mode(&mut self, mode: &str, out: &mut Output) {
        let plan = mode == "plan";
        if plan == self.launch.profile.plan || self.awaits(Call::Set(Choice::Mode)) {
            return;
        }
        self.note_planning(plan);
        out.events.push(Event::Planning(plan));
    }

    pub(super) fn note_planning(&mut self, plan: bool) {
        self.launch.profile.plan = plan;
        self.told.mode = mode(&self.launch.profile, self.told.can_bypass);
    }
}
