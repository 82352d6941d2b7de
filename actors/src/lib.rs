//! The hub: a tree of supervised actors behind a socket. Only this crate knows actix.
//!
//! An actor is a thin shell. Its rules are state machines without I/O (`session::outbox`, `voice::turns`), and what
//! must outlive a restart is in its `Kept`, or on disk.

mod accounts;
mod dispatch;
mod doctor;
mod helper;
mod hub;
mod models;
mod roster;
mod services;
mod session;
mod settings;
mod snapshot;
mod socket;
mod store;
mod supervision;
mod voice;

pub use hub::serve;
pub use tandem_audio::worker::run as run_worker;
pub use tandem_providers::keeper::run as run_keeper;
pub use voice::MICROPHONE;
