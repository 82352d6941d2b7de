//! Coding agents behind one interface: a [`Request`] goes in and [`Event`]s come out, whoever the provider is; and
//! their own stores of conversations behind another, in [`records`].
//! This crate keeps no state between processes, and decides nothing about queues or retries.

/// Each provider's module has the same functions. This picks the module, and calls it `module`.
macro_rules! by_provider {
    ($provider:expr, $module:ident => $call:expr) => {
        match $provider {
            tandem_protocol::Provider::Claude => {
                use crate::claude as $module;
                $call
            }
            tandem_protocol::Provider::Codex => {
                use crate::codex as $module;
                $call
            }
            tandem_protocol::Provider::Grok | tandem_protocol::Provider::Acp(_) => {
                use crate::acp as $module;
                $call
            }
        }
    };
}

mod acp;
mod claude;
mod codex;
mod connection;
mod dialect;
mod exchange;
mod failure;
mod folder;
mod form;
pub mod keeper;
mod launch;
mod lines;
mod program;
mod prompt;
pub mod records;
mod rpc;
mod shown;
mod writers;

pub use connection::connect;
pub use exchange::*;
pub use failure::Failure;
pub use launch::*;
pub use program::{Program, descends_from_this_process};
pub use prompt::{COMPACT, Picture, Prompt};
use tandem_protocol::{Account, AccountState};

/// Asks the provider's own program. No model is called, no hook runs, and no session is left behind.
pub async fn account(program: &Program) -> Account {
    let provider = program.provider;
    if program.locate().is_err() {
        return Account::new(provider, AccountState::NotInstalled);
    }
    let account = by_provider!(provider, module => module::account(program).await);
    account.unwrap_or_else(|problem| Account::new(provider, AccountState::Broken(problem)))
}
