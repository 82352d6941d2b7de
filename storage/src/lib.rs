//! Everything that Tandem writes about itself: the database, images, the ledger and the log.
//! Conversations are not here; they stay with their providers.

mod database;
mod images;
mod ledger;
pub mod log;
mod records;
mod redact;

pub use database::{Database, Write};
pub use images::Images;
pub use ledger::Ledger;
pub use records::*;
pub use redact::redact;
