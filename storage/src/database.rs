use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tandem_protocol::{AgentId, Draft, Explain, MessageId, Outcome, Problem, Settings, remedy};

use crate::{AgentRecord, FolderRecord, Letter, Mark, Memory, SessionRecord};

/// Raised whenever a record changes in a way that an older Tandem could not read. Format 1 lacks only fields that
/// have defaults.
const FORMAT: u32 = 2;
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
    Memory(AgentId, Memory),
    Draft(AgentId, Draft),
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
            None | Some(1) => self.commit(|batch| put(batch, "format", &FORMAT)),
            Some(format) => Err(Problem::new(
                format!("The data in {} is in format {format}, from a newer Tandem.", self.folder.display()),
                "Update Tandem. The data has not been changed.",
            )),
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
            conversations: self.conversations(agent)?,
            failed: self.get(&session_key(agent, "failed"))?.unwrap_or_default(),
            memory: self.get(&session_key(agent, "memory"))?.unwrap_or_default(),
            letters,
            marks: self.scan(&session_key(agent, "mark/"))?,
        })
    }

    fn conversations(&self, agent: &AgentId) -> Outcome<Vec<String>> {
        Ok(self.get(&session_key(agent, "conversations"))?.unwrap_or_default())
    }

    /// The agent that goes on with each conversation.
    pub fn owners(&self) -> Outcome<HashMap<String, AgentId>> {
        let mut owners = HashMap::new();
        for AgentRecord { profile, .. } in self.agents()? {
            owners.extend(self.conversations(&profile.id)?.pop().map(|conversation| (conversation, profile.id)));
        }
        Ok(owners)
    }

    pub fn draft(&self, agent: &AgentId) -> Outcome<Draft> {
        Ok(self.get(&session_key(agent, "draft"))?.unwrap_or_default())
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
            Write::Memory(agent, memory) => put(batch, &session_key(agent, "memory"), memory)?,
            Write::Draft(agent, draft) => put(batch, &session_key(agent, "draft"), draft)?,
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
    use tandem_protocol::{Item, Permissions, Provider, Trust};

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
    fn format_1_opens_whole() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path()).unwrap();
        for line in include_str!("format-1.tsv").lines() {
            let (key, value) = line.split_once('\t').unwrap();
            database.sled.insert(key, value).unwrap();
        }
        database.check_format().unwrap();
        assert_eq!(database.get("format").unwrap(), Some(FORMAT));
        assert_eq!(database.settings().unwrap(), Settings::default().with("pause-ms", "900").unwrap());
        assert_eq!(database.folders().unwrap()[0].trust, Trust::Trusted);
        let profile = database.agents().unwrap().remove(0).profile;
        assert_eq!((profile.provider, profile.permissions, profile.plan), (Provider::Codex, Permissions::Auto, false));
        let session = database.session(&profile.id).unwrap();
        assert_eq!((session.conversations, session.failed), (vec!["0198".to_owned()], true));
        assert_eq!(session.letters[0].message.text, "and the tests");
        assert_eq!(session.marks.iter().map(|mark| mark.item.text()).collect::<Vec<_>>(), ["Stopped.", "never read"]);
    }

    #[test]
    fn marks_keep_their_order_and_go_with_their_agent() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path()).unwrap();
        let (kept, removed) = (AgentId::random(), AgentId::random());
        let marks: Vec<_> = (0..40).map(|n| Mark::new(None, Item::note(n.to_string()))).collect();
        for agent in [&kept, &removed] {
            let writes: Vec<_> = marks.iter().map(|mark| Write::Mark(agent.clone(), mark.clone())).collect();
            database.write(&writes).unwrap();
        }
        database.write(&[Write::RemoveAgent(removed.clone())]).unwrap();
        assert_eq!(database.session(&kept).unwrap().marks, marks);
        assert_eq!(database.session(&removed).unwrap(), SessionRecord::default());
    }
}
