use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tandem_protocol::{Explain, Folder, Outcome, Problem, Trust};
use tandem_storage::{FolderRecord, Write};

use super::{Plan, Roster};

/// The one spelling under which Tandem and the providers know a folder.
pub fn resolve_folder(path: &Path) -> Outcome<PathBuf> {
    let remedy = "Give the path of a folder that exists.";
    let path = path.canonicalize().explain(format_args!("Could not find the folder {}", path.display()), remedy)?;
    if !path.is_dir() {
        return Err(Problem::new(format!("{} is a file, not a folder.", path.display()), remedy));
    }
    if path.to_str().is_none() {
        return Err(Problem::new(format!("The path {} is not valid Unicode.", path.display()), "Rename the folder."));
    }
    Ok(path)
}

impl Roster {
    pub(super) fn folder(&self, path: &Path) -> Option<&FolderRecord> {
        self.folders.iter().find(|listed| listed.path == path)
    }

    pub(super) fn add_folder(&self, path: &Path, trust: Trust) -> Plan<Folder> {
        let mut record = self.record_of(path)?;
        if record.trust == Trust::Undecided {
            record.trust = trust;
        }
        let folder = Folder::at(&record.path, record.trust);
        Ok((vec![Write::Folder(record)], folder))
    }

    pub(super) fn trust_folder(&self, path: &Path, trust: Trust) -> Plan<()> {
        Ok((vec![Write::Folder(FolderRecord { trust, ..self.record_of(path)? })], ()))
    }

    fn record_of(&self, path: &Path) -> Outcome<FolderRecord> {
        let path = resolve_folder(path)?;
        let listed = self.folder(&path).cloned();
        Ok(listed.unwrap_or(FolderRecord { path, added: Timestamp::now(), trust: Trust::Undecided }))
    }

    pub(super) fn remove_folder(&self, path: &Path) -> Plan<()> {
        // A deleted folder cannot be resolved, but its parent usually can.
        let beside_parent = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let mut spellings = [Some(path.to_owned()), path.canonicalize().ok(), beside_parent()].into_iter().flatten();
        let listed = spellings.find(|path| self.folder(path).is_some()).ok_or_else(|| {
            Problem::new(format!("{} is not one of the folders.", path.display()), "`tandem folder list` shows them.")
        })?;
        let view = self.kept.services.view.borrow();
        if let Some(busy) = view.agents.iter().find(|agent| agent.profile.folder == listed && agent.state.is_busy()) {
            return Err(Problem::new(
                format!("{} is still working in that folder.", busy.profile.name),
                "Stop it first.",
            ));
        }
        Ok((vec![Write::RemoveFolder(listed)], ()))
    }
}
