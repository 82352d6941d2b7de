//! The hub's own log: for diagnosis, bounded in size.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tandem_protocol::{Explain, Outcome, remedy};

use crate::redact;

const FILE_BYTES: usize = 4 << 20;
const OLD_FILES: usize = 3;

/// Sends `tracing`, and every panic with its backtrace, to a rotated file.
pub fn start(path: &Path) -> Outcome<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).explain(format_args!("Could not make {}", folder.display()), remedy::DISK)?;
    let limit = ContentLimit::BytesSurpassed(FILE_BYTES);
    let file = FileRotate::new(path, AppendCount::new(OLD_FILES), limit, Compression::None, None);
    tracing_subscriber::fmt().with_writer(Mutex::new(Redacted(file))).init();
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
    }));
    Ok(())
}

/// The subscriber writes each event in one call, so a key is never split between two.
struct Redacted<W>(W);

impl<W: Write> Write for Redacted<W> {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.0.write_all(redact(&String::from_utf8_lossy(event)).as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
