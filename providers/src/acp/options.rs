//! The model, the effort and the mode of a session: what the agent offers, and the calls that make them as wanted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tandem_protocol::{OfferedModel, Permissions, Profile};

use crate::dialect::Loose;

pub const PLAN: &str = "plan";
pub const AUTO: &str = "auto";
/// Modes in which an agent does not ask before it acts, or does not act.
const NOT_ASKING: [&str; 7] = [PLAN, AUTO, "yolo", "autoEdit", "acceptEdits", "dontAsk", "bypassPermissions"];

/// In the order in which they are set, since the efforts depend on the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Model,
    Effort,
    Mode,
}

#[derive(Default)]
pub struct Options {
    known: BTreeMap<Topic, Selector>,
    /// The agent's own choices, while the person's stand in their place. A session keeps those across processes.
    pub displaced: BTreeMap<Topic, String>,
}

struct Selector {
    /// `None` for an agent that has the older calls `set_model` and `set_mode`.
    config_id: Option<String>,
    current: String,
    values: Vec<OfferedModel>,
}

impl Options {
    /// From an answer or an update that names any.
    pub fn learn(&mut self, said: &Value) {
        let older = [
            (Topic::Model, &said["models"]["currentModelId"], &said["models"]["availableModels"], "modelId"),
            (Topic::Mode, &said["modes"]["currentModeId"], &said["modes"]["availableModes"], "id"),
        ];
        for (topic, current, values, id) in older.into_iter().filter(|(_, _, values, _)| values.is_array()) {
            let values = values.list().iter().map(|value| offered(value, id)).collect();
            self.known.insert(topic, Selector { config_id: None, current: current.text().to_owned(), values });
        }
        let Some(options) = said["configOptions"].as_array() else { return };
        self.known.retain(|_, selector| selector.config_id.is_none());
        for option in options.iter().rev() {
            let topic = match option["category"].as_str().unwrap_or(option["id"].text()) {
                "model" => Topic::Model,
                "thought_level" => Topic::Effort,
                "mode" => Topic::Mode,
                _ => continue,
            };
            let groups = option["options"].list().iter();
            let values = groups.flat_map(|one| one["options"].as_array().map_or(std::slice::from_ref(one), |all| all));
            let values = values.map(|value| offered(value, "value")).collect();
            let (id, current) = (option["id"].text().to_owned(), option["currentValue"].text().to_owned());
            self.known.insert(topic, Selector { config_id: Some(id), current, values });
        }
    }

    pub fn current(&self, topic: Topic) -> Option<&str> {
        Some(&self.known.get(&topic)?.current)
    }

    pub fn set_current(&mut self, topic: Topic, value: &str) {
        self.known.entry(topic).and_modify(|selector| value.clone_into(&mut selector.current));
    }

    pub fn has(&self, topic: Topic, value: &str) -> bool {
        self.known.get(&topic).is_some_and(|selector| selector.values.iter().any(|offered| offered.id == value))
    }

    /// An agent names the efforts of its present model only.
    pub fn models(&self) -> Vec<OfferedModel> {
        let Some(Selector { current, values, .. }) = self.known.get(&Topic::Model) else { return Vec::new() };
        let default = self.displaced.get(&Topic::Model).unwrap_or(current);
        let efforts = self.known.get(&Topic::Effort).into_iter().flat_map(|efforts| &efforts.values);
        let model = |model: &OfferedModel| OfferedModel {
            default: model.id == *default,
            efforts: efforts.clone().filter(|_| model.id == *current).map(|effort| effort.id.clone()).collect(),
            ..model.clone()
        };
        values.iter().map(model).collect()
    }

    /// The first thing that is not as the profile wants it, and the value that it should have.
    pub fn next_change(&mut self, profile: &Profile) -> Option<(Topic, String)> {
        for (topic, chosen) in [(Topic::Model, &profile.model), (Topic::Effort, &profile.effort)] {
            let current = self.current(topic).map(str::to_owned);
            let own = self.displaced.get(&topic).filter(|own| self.has(topic, own));
            match chosen.as_ref().or(own).cloned() {
                // A model that cannot be chosen is an error; an effort is not.
                Some(_) if current.is_none() && topic == Topic::Effort => {}
                Some(wanted) if current.as_ref() != Some(&wanted) => {
                    current.into_iter().for_each(|current| _ = self.displaced.entry(topic).or_insert(current));
                    return Some((topic, wanted));
                }
                _ if chosen.is_none() => _ = self.displaced.remove(&topic),
                _ => {}
            }
        }
        self.wanted_mode(profile).filter(|mode| self.current(Topic::Mode) != Some(mode)).map(|mode| (Topic::Mode, mode))
    }

    /// YOLO is no mode here: Tandem answers the agent's requests instead, which works with every agent.
    fn wanted_mode(&self, profile: &Profile) -> Option<String> {
        if profile.plan {
            return Some(PLAN.to_owned());
        }
        if profile.permissions == Permissions::Auto && self.has(Topic::Mode, AUTO) {
            return Some(AUTO.to_owned());
        }
        let Selector { current, values, .. } = self.known.get(&Topic::Mode)?;
        let mut modes = std::iter::once(current).chain(values.iter().map(|mode| &mode.id));
        modes.find(|mode| !mode.is_empty() && !NOT_ASKING.contains(&mode.as_str())).cloned()
    }

    /// The method and the parameters that set it.
    pub fn call(&self, topic: Topic, value: &str) -> (&'static str, Value) {
        match self.known.get(&topic).and_then(|selector| selector.config_id.as_ref()) {
            Some(id) => ("session/set_config_option", json!({"configId": id, "value": value})),
            None if topic == Topic::Mode => ("session/set_mode", json!({"modeId": value})),
            None => ("session/set_model", json!({"modelId": value})),
        }
    }
}

pub fn offered(value: &Value, id: &str) -> OfferedModel {
    let [id, name, description] = [id, "name", "description"].map(|field| value[field].text().to_owned());
    OfferedModel { id, name, description, ..OfferedModel::default() }
}
