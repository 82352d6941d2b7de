use jiff::Timestamp;
use tandem_protocol::{Brain, Problem, Provider};

use crate::TurnEnd;

/// Why a turn failed, as far as that changes what the person should do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    SignIn,
    Limit { resets_at: Option<Timestamp> },
    Server,
    TooLong,
    Model,
    Other,
}

impl Failure {
    pub(crate) fn of_status(status: Option<u64>) -> Self {
        match status {
            Some(401 | 403) => Self::SignIn,
            Some(402 | 429) => Self::Limit { resets_at: None },
            Some(404) => Self::Model,
            Some(500..) => Self::Server,
            _ => Self::Other,
        }
    }

    pub(crate) fn ends_turn(self, provider: Provider, words: &str) -> TurnEnd {
        TurnEnd::Failed(self, self.problem(provider, words))
    }

    /// With a brain, it is the server or the key that has to be looked at, and not the account.
    pub(crate) fn point_at_brain(self, problem: &mut Problem, provider: Provider, brain: &Brain) {
        if problem.remedy != self.problem(provider, "").remedy {
            return;
        }
        problem.remedy = match (self, &brain.endpoint, &brain.key_variable) {
            (Self::SignIn, _, Some(variable)) => format!("Check the key in {variable}, then run `tandem quit`."),
            (Self::SignIn, Some(_), None) => "The server wants a key. Start an agent with --key-variable.".into(),
            (Self::Model, Some(url), _) => {
                format!("Check that {url} has this model, and the API that {provider} uses.")
            }
            (Self::Server | Self::Other, Some(url), _) => {
                format!("Check that the model server at {url} is running well.")
            }
            _ => return,
        };
    }

    pub(crate) fn problem(self, provider: Provider, words: &str) -> Problem {
        let remedy = match self {
            Self::SignIn => format!("{} If you use an API key, check that.", provider.sign_in_remedy()),
            Self::Limit { .. } => "Wait for the usage limit to reset, or use another agent meanwhile.".into(),
            Self::Server => "The fault is at the provider's end. Send the message again in a moment.".into(),
            Self::TooLong => "Send a shorter message, or start a new agent.".into(),
            Self::Model => "Check that this account offers the agent's model.".into(),
            Self::Other => "Check the network connection, then send the message again.".into(),
        };
        let words = words.trim().trim_end_matches('.');
        Problem::new(
            format!("{provider} could not answer: {}.", if words.is_empty() { "it gave no reason" } else { words }),
            remedy,
        )
    }
}
