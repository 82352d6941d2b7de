//! The vocabulary of the hub and its clients, and the connection that carries it.
//! This crate knows no actor, toolkit or provider.

mod agent;
pub mod client;
mod command;
mod event;
mod home;
mod id;
mod problem;
mod reply;
mod settings;
mod snapshot;
mod thread;
pub mod wire;

pub use agent::*;
pub use command::*;
pub use event::*;
pub use home::*;
pub use id::*;
pub use problem::*;
pub use reply::*;
pub use settings::*;
pub use snapshot::*;
pub use thread::*;
