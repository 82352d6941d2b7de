//! Everything that Tandem writes about itself: the database, the ledger and the log.
//! Conversations are not here; they stay with their providers.

mod database;
mod ledger;
pub mod log;
mod records;
mod redact;

pub use database::{Database, Write};
pub use ledger::Ledger;
pub use records::*;
pub use redact::redact;
