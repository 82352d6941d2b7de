//! What an agent asks of the person, and what the person answers.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermissionRequest {
    /// Completes "The agent wants to …".
    pub action: String,
    /// Exactly what would be run or changed.
    pub detail: String,
    pub reason: Option<String>,
    /// What "always" would cover, where the provider offers it.
    pub always: Option<String>,
}

/// An answer in the person's own words is always allowed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// Empty for a free question.
    pub options: Vec<Choice>,
    /// Several options may be chosen.
    pub multiple: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub description: String,
    /// What choosing it would look like, such as a mock-up or some code. Often empty.
    #[serde(default)]
    pub preview: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// Allow it this once, or approve the plan
    Allow,
    /// Allow it, and the like of it while the agent's process runs
    Always,
    /// Refuse it, or leave a question unanswered
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Response {
    /// To a permission or a plan. Questions take only `Deny`.
    Decide(Decision),
    /// For each question in order, the chosen labels or the person's own words.
    Answers(Vec<Vec<String>>),
    /// Refuses a plan, and says what to change in it.
    Revise(String),
}
