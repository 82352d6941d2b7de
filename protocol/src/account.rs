//! What a provider says of itself on this machine: who is signed in, what it offers, and how much of the plan is left.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Problem, Provider};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub provider: Provider,
    pub state: AccountState,
    /// An e-mail address, or words such as "an API key". Never the key, nor an account's id.
    pub who: Option<String>,
    #[serde(flatten)]
    pub offer: Offer,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AccountState {
    NotInstalled,
    SignedOut,
    Broken(Problem),
    Ready,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// Some ACP agents name theirs only once a conversation is open.
    pub models: Vec<OfferedModel>,
    pub abilities: Abilities,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OfferedModel {
    pub id: String,
    pub name: String,
    pub description: String,
    pub efforts: Vec<String>,
    /// The provider uses it when none is chosen.
    pub default: bool,
}

/// What is false is hidden in the window, and refused by the hub.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Abilities {
    pub images: bool,
    pub plan: bool,
    /// The permission mode of that name.
    pub auto: bool,
    pub compact: bool,
    pub fork: bool,
    /// It keeps a name for each conversation.
    pub rename: bool,
    pub brain: bool,
    /// It can give a conversation's thread back. Otherwise the hub keeps that.
    pub history: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub plan: Option<String>,
    /// Empty where the account has none, as with an API key.
    pub limits: Vec<Limit>,
    /// Credits and extra spending, a line each; or why there are no limits.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// Such as "5 hours" or "Week".
    pub label: String,
    pub used_percent: u8,
    pub resets_at: Option<Timestamp>,
    /// Set if the limit counts only for models whose id contains this, in any letter case.
    pub model: Option<String>,
}

impl Account {
    pub fn new(provider: Provider, state: AccountState) -> Self {
        Self { provider, state, who: None, offer: Offer::default(), usage: Usage::default() }
    }

    pub fn problem(&self) -> Option<Problem> {
        let provider = self.provider;
        match &self.state {
            AccountState::NotInstalled => Some(provider.not_installed()),
            AccountState::SignedOut => {
                Some(Problem::new(format!("{provider} is not signed in."), provider.sign_in_remedy()))
            }
            AccountState::Broken(problem) => Some(problem.clone()),
            AccountState::Ready => None,
        }
    }

    /// The limit with the least left, of those that count for this model.
    pub fn tightest_limit(&self, model: Option<&str>) -> Option<&Limit> {
        let model = model.or(self.offer.model(None).map(|default| default.id.as_str()));
        self.usage.limits.iter().filter(|limit| limit.counts_for(model)).max_by_key(|limit| limit.used_percent)
    }
}

impl Abilities {
    pub const ALL: Self = Self {
        images: true,
        plan: true,
        auto: true,
        compact: true,
        fork: true,
        rename: true,
        brain: true,
        history: true,
    };
}

impl Offer {
    /// The model with this id, or with none the provider's default.
    pub fn model(&self, id: Option<&str>) -> Option<&OfferedModel> {
        self.models.iter().find(|model| id.map_or(model.default, |id| model.id == id))
    }
}

impl Limit {
    pub fn counts_for(&self, model: Option<&str>) -> bool {
        self.model.as_ref().is_none_or(|own| model.unwrap_or_default().to_lowercase().contains(&own.to_lowercase()))
    }
}
