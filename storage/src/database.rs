use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tandem_protocol::{AgentId, Explain, MessageId, Outcome, Problem, Settings, remedy};

use crate::{AgentRecord, FolderRecord, Letter, Mark, SessionRecord};

/// Raised, with a migration, whenever a record changes in a way that this version could not read.
const FORMAT: u32 = 1;
/// sled's default is a gigabyte.
const CACHE_BYTES: u64 = 8 << 20;

/// Keys are paths such as `session/<agent>/letter/<message>`; values are JSON.
#[derive(Clone)]
pub struct Database {
    sled: sled::Db,
    folder: PathBuf,
}

#[derive(Clone, Debug)]
pub enum Write {
    Settings(Settings),
    Folder(FolderRecord),
    RemoveFolder(PathBuf),
    Agent(AgentRecord),
    RemoveAgent(AgentId),
    Conversations(AgentId, Vec<String>),
    Failed(AgentId, bool),
    Letter(AgentId, Letter),
    RemoveLetter(AgentId, MessageId),
    Mark(AgentId, Mark),
}

impl Database {
    pub fn open(folder: &Path) -> Outcome<Self> {
        let opened = sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).flush_every_ms(None).open();
        let sled = opened.explain(format_args!("Could not open the database in {}", folder.display()), remedy::DISK)?;
        let database = Self { sled, folder: folder.to_owned() };
        database.check_format()?;
        Ok(database)
    }

    fn check_format(&self) -> Outcome<()> {
        match self.get::<u32>("format")? {
            Some(FORMAT) => Ok(()),
            Some(format) => Err(Problem::new(
                format!("The data in {} is in format {format}, from a newer Tandem.", self.folder.display()),
                "Update Tandem. The data has not been changed.",
            )),
            None => self.commit(|batch| put(batch, "format", &FORMAT)),
        }
    }

    pub fn settings(&self) -> Outcome<Settings> {
        Ok(self.get("settings")?.unwrap_or_default())
    }

    /// In the order they were added.
    pub fn folders(&self) -> Outcome<Vec<FolderRecord>> {
        let mut folders: Vec<FolderRecord> = self.scan("folder/")?;
        folders.sort_by_key(|folder| folder.added);
        Ok(folders)
    }

    /// In the order they were made.
    pub fn agents(&self) -> Outcome<Vec<AgentRecord>> {
        let mut agents: Vec<AgentRecord> = self.scan("agent/")?;
        agents.sort_by_key(|agent| agent.created);
        Ok(agents)
    }

    pub fn session(&self, agent: &AgentId) -> Outcome<SessionRecord> {
        let mut letters: Vec<Letter> = self.scan(&session_key(agent, "letter/"))?;
        letters.sort_by_key(|letter| letter.number);
        Ok(SessionRecord {
            conversations: self.get(&session_key(agent, "conversations"))?.unwrap_or_default(),
            failed: self.get(&session_key(agent, "failed"))?.unwrap_or_default(),
            letters,
            marks: self.scan(&session_key(agent, "mark/"))?,
        })
    }

    /// All of the writes or none, on disk when this returns.
    pub fn write(&self, writes: &[Write]) -> Outcome<()> {
        self.commit(|batch| writes.iter().try_for_each(|write| self.stage(batch, write)))
    }

    fn stage(&self, batch: &mut sled::Batch, write: &Write) -> io::Result<()> {
        let folder_key = |path: &Path| format!("folder/{}", path.display());
        let agent_key = |agent: &AgentId| format!("agent/{agent}");
        let letter_key = |agent: &AgentId, id: &MessageId| session_key(agent, &format!("letter/{id}"));
        match write {
            Write::Settings(settings) => put(batch, "settings", settings)?,
            Write::Folder(folder) => put(batch, &folder_key(&folder.path), folder)?,
            Write::RemoveFolder(path) => batch.remove(folder_key(path).as_str()),
            Write::Agent(agent) => put(batch, &agent_key(&agent.profile.id), agent)?,
            Write::RemoveAgent(agent) => {
                batch.remove(agent_key(agent).as_str());
                for key in self.sled.scan_prefix(session_key(agent, "")).keys() {
                    batch.remove(key?);
                }
            }
            Write::Conversations(agent, ids) => put(batch, &session_key(agent, "conversations"), ids)?,
            Write::Failed(agent, failed) => put(batch, &session_key(agent, "failed"), failed)?,
            Write::Letter(agent, letter) => put(batch, &letter_key(agent, &letter.id), letter)?,
            Write::RemoveLetter(agent, id) => batch.remove(letter_key(agent, id).as_str()),
            Write::Mark(agent, mark) => {
                put(batch, &session_key(agent, &format!("mark/{:016x}", self.sled.generate_id()?)), mark)?;
            }
        }
        Ok(())
    }

    fn commit(&self, fill: impl FnOnce(&mut sled::Batch) -> io::Result<()>) -> Outcome<()> {
        let mut batch = sled::Batch::default();
        let committed = fill(&mut batch).and_then(|()| {
            self.sled.apply_batch(batch)?;
            self.sled.flush()?;
            // On Linux sled's flush stops short of the disk's own cache.
            File::open(self.folder.join("db"))?.sync_data()
        });
        committed.explain(format_args!("Could not write to the database in {}", self.folder.display()), remedy::DISK)
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Outcome<Option<T>> {
        self.sled.get(key).transpose().map(|value| self.decode(value)).transpose()
    }

    fn scan<T: DeserializeOwned>(&self, prefix: &str) -> Outcome<Vec<T>> {
        self.sled.scan_prefix(prefix).values().map(|value| self.decode(value)).collect()
    }

    fn decode<T: DeserializeOwned>(&self, value: sled::Result<sled::IVec>) -> Outcome<T> {
        value.map_err(io::Error::from).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).explain(
            format_args!("The database in {} is damaged", self.folder.display()),
            "Move that folder aside to start afresh. Your conversations stay with their providers.",
        )
    }
}

fn session_key(agent: &AgentId, rest: &str) -> String {
    format!("session/{agent}/{rest}")
}

fn put(batch: &mut sled::Batch, key: &str, value: &impl Serialize) -> io::Result<()> {
    batch.insert(key, serde_json::to_vec(value)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use tandem_protocol::Item;

    use super::*;

    #[test]
    fn a_newer_format_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path()).unwrap();
        database.commit(|batch| put(batch, "format", &(FORMAT + 1))).unwrap();
        assert!(database.check_format().unwrap_err().cause.contains("newer Tandem"));
        assert_eq!(database.get("format").unwrap(), Some(FORMAT + 1));
    }

    #[test]
    fn marks_keep_their_order_and_go_with_their_agent() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path()).unwrap();
        let (kept, removed) = (AgentId::random(), AgentId::random());
        let marks: Vec<_> = (0..40).map(|n| Mark { after: None, item: Item::note(n.to_string()) }).collect();
        for agent in [&kept, &removed] {
            let writes: Vec<_> = marks.iter().map(|mark| Write::Mark(agent.clone(), mark.clone())).collect();
            database.write(&writes).unwrap();
        }
        database.write(&[Write::RemoveAgent(removed.clone())]).unwrap();
        assert_eq!(database.session(&kept).unwrap().marks, marks);
        assert_eq!(database.session(&removed).unwrap(), SessionRecord::default());
    }
}
