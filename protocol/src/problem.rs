use std::fmt;

use serde::{Deserialize, Serialize};

pub type Outcome<T> = Result<T, Problem>;

/// Something that went wrong, in words for the person: what happened and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub cause: String,
    pub remedy: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    /// Says what the problem meant for the person, ahead of its cause.
    pub fn led_by(self, consequence: &str) -> Self {
        Self { cause: format!("{consequence} {}", self.cause), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.cause, self.remedy)
    }
}

impl std::error::Error for Problem {}

/// Turns a library's error into a [`Problem`].
pub trait Explain<T> {
    /// `what` says what failed, without a full stop; the library's words follow it.
    fn explain(self, what: impl fmt::Display, remedy: &str) -> Outcome<T>;
}

impl<T, E: fmt::Display> Explain<T> for Result<T, E> {
    fn explain(self, what: impl fmt::Display, remedy: &str) -> Outcome<T> {
        self.map_err(|error| {
            let words = error.to_string();
            let words = words.split_once(" (os error ").map_or(words.as_str(), |(words, _)| words);
            Problem::new(format!("{what}: {}.", words.trim_end_matches('.')), remedy)
        })
    }
}

/// Remedies that several crates give.
pub mod remedy {
    pub const DISK: &str = "Check that the folder is yours to write and that the disk is not full.";
    pub const RETRY: &str = "Try again; if it keeps happening, run `tandem doctor`.";
}
