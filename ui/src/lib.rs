//! Tandem's window. It is a view of the hub: it shows the snapshot and one thread, and sends commands.
//! Closing it loses nothing.

mod app;
mod composer;
mod hub;
mod intent;
mod launch;
mod look;
mod markdown;
mod menu;
mod notices;
mod picker;
mod provider;
mod session;
mod sheet;
mod shortcut;
mod sidebar;
mod thread;
mod thumbnail;
mod voice;
mod welcome;
mod widget;
mod words;

pub use launch::{check_display, run};
