use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tandem_protocol::{Entry, Explain, Outcome, remedy};

use crate::redact;

/// What happened, as JSON Lines, a file a day (UTC). Nothing is ever rewritten.
pub struct Ledger {
    folder: PathBuf,
    open: Option<(PathBuf, File)>,
}

impl Ledger {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, open: None }
    }

    /// Returns the entry as it was written, without keys.
    pub fn append(&mut self, entry: &Entry) -> Outcome<Entry> {
        let written = self.write(entry);
        if written.is_err() {
            self.open = None;
        }
        self.explain(written)
    }

    pub fn sync(&self) -> Outcome<()> {
        self.explain(self.open.as_ref().map_or(Ok(()), |(_, file)| file.sync_data()))
    }

    fn explain<T>(&self, result: io::Result<T>) -> Outcome<T> {
        result.explain(format_args!("Could not write to the ledger in {}", self.folder.display()), remedy::DISK)
    }

    fn write(&mut self, entry: &Entry) -> io::Result<Entry> {
        let mut value = serde_json::to_value(entry)?;
        redact_strings(&mut value);
        let path = self.folder.join(format!("{}.jsonl", entry.at.strftime("%F")));
        let (_, file) = match &mut self.open {
            Some(open) if open.0 == path => open,
            other => other.insert((path.clone(), open_day(&self.folder, &path)?)),
        };
        file.write_all(format!("{value}\n").as_bytes())?;
        Ok(serde_json::from_value(value)?)
    }
}

fn open_day(folder: &Path, path: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let mut file = File::options().create(true).read(true).append(true).open(path)?;
    File::open(folder)?.sync_all()?;
    // A line cut short by a crash must not take the next one with it.
    if let Some(end) = file.metadata()?.len().checked_sub(1) {
        let mut last = [0];
        file.read_exact_at(&mut last, end)?;
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
    }
    Ok(file)
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(values) => values.iter_mut().for_each(redact_strings),
        Value::Object(fields) => fields.values_mut().for_each(redact_strings),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use tandem_protocol::Event;

    use super::*;

    #[test]
    fn a_torn_line_costs_only_itself_and_each_day_has_a_file() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("2027-01-01.jsonl"), "{\"at\":\"2027").unwrap();
        let mut ledger = Ledger::new(folder.path().to_owned());
        for day in ["2027-01-01", "2027-01-02"] {
            let entry = Entry { at: format!("{day}T23:59:59Z").parse().unwrap(), event: Event::HubStopped };
            ledger.append(&entry).unwrap();
            let file = fs::read_to_string(folder.path().join(format!("{day}.jsonl"))).unwrap();
            assert_eq!(serde_json::from_str::<Entry>(file.lines().last().unwrap()).unwrap(), entry);
        }
    }
}
