//! Claude Code, over stream-json.

mod account;
mod brain;
mod items;
mod live;
mod records;
mod trust;
mod usage;

use std::path::PathBuf;

use serde_json::{Value, json};
use tandem_protocol::{Permissions, Profile};

pub use self::account::account;
pub use self::brain::shell_prefix;
pub use self::live::dialect;
pub use self::records::{fork, glance, history, rename, sessions};
pub use self::trust::folder_programs;
use crate::program;

const STREAM_JSON: [&str; 4] = ["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"];

/// Only a process that was started for YOLO can go into it, and such a one is not kept for any other mode.
pub fn needs_restart(launched: &Profile, wanted: &Profile) -> bool {
    let is_yolo = |profile: &Profile| profile.permissions == Permissions::Yolo;
    launched.brain != wanted.brain || launched.folder != wanted.folder || is_yolo(launched) != is_yolo(wanted)
}

fn home() -> PathBuf {
    program::config_folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn control_request(id: &str, request: Value) -> Value {
    json!({"type": "control_request", "request_id": id, "request": request})
}
