//! Tandem's window. It is a view of the hub: it shows the snapshot and one thread, and sends commands.
//! Closing it loses nothing but unsent drafts.

mod app;
mod composer;
mod hub;
mod launch;
mod look;
mod markdown;
mod notices;
mod sheet;
mod shortcut;
mod sidebar;
mod thread;
mod voice;
mod welcome;
mod widget;

pub use launch::{check_display, run};
