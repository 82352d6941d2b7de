//! The vocabulary of the hub and its clients, and the connection that carries it.
//! This crate knows no actor, toolkit or provider.

mod account;
mod agent;
pub mod client;
mod command;
mod event;
mod home;
mod id;
mod problem;
mod provider;
mod recorded;
mod reply;
mod request;
mod settings;
mod snapshot;
mod thread;
pub mod wire;

pub use account::*;
pub use agent::*;
pub use command::*;
pub use event::*;
pub use home::*;
pub use id::*;
pub use problem::*;
pub use provider::*;
pub use recorded::*;
pub use reply::*;
pub use request::*;
pub use settings::*;
pub use snapshot::*;
pub use thread::*;
