//! The sessions that Claude Code has recorded for some folders, or for all. No index is kept.

use std::cmp::Reverse;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use tandem_protocol::RecordedSession;

use super::{place, summary, writers};
use crate::records::Scope;

/// Where Claude Code makes worktrees of its own. Their sessions outlast them.
const WORKTREES: &str = ".claude/worktrees";
/// Fewer files than this are not worth a thread.
const MIN_SHARE: usize = 64;

pub fn list(scope: &Scope) -> io::Result<Vec<RecordedSession>> {
    let projects: Vec<PathBuf> = match fs::read_dir(place::projects()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        projects => projects?.flatten().map(|project| project.path()).collect(),
    };
    let mut sessions = match scope {
        Scope::Recent(count) => recent(&projects, *count),
        Scope::Folders(folders) => folders.iter().flat_map(|folder| of_folder(&projects, folder)).collect(),
    };
    // A session that has moved can leave a copy behind.
    sessions.sort_by(|one, other| (&one.id, other.updated).cmp(&(&other.id, one.updated)));
    sessions.dedup_by(|older, newer| older.id == newer.id);
    let open = writers::open_elsewhere(|_| true);
    sessions.iter_mut().for_each(|session| session.elsewhere = open.contains(&session.id));
    Ok(sessions)
}

fn recent(projects: &[PathBuf], count: usize) -> Vec<RecordedSession> {
    let mut files: Vec<PathBuf> = projects.iter().flat_map(|project| files(project)).collect();
    if files.len() > count {
        files.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|facts| facts.modified()).ok()));
    }
    let (mut sessions, mut batches) = (Vec::new(), files.chunks(count.max(1)));
    while sessions.len() < count
        && let Some(batch) = batches.next()
    {
        sessions.extend(summaries(batch));
    }
    sessions
}

fn of_folder(projects: &[PathBuf], folder: &Path) -> Vec<RecordedSession> {
    let (own, worktrees) = (place::name(folder), folder.join(WORKTREES));
    // Versions differ in the hash that ends a long name.
    let is_long = own.len() > place::MAX_NAME;
    let mut stem = place::name(&worktrees);
    stem.truncate(place::MAX_NAME);
    let mut sessions = Vec::new();
    for project in projects {
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        if name != own && !name.starts_with(if is_long { &own[..place::MAX_NAME] } else { &stem }) {
            continue;
        }
        for session in summaries(&files(project).collect::<Vec<_>>()) {
            let recorded = &session.folder;
            // One that names a quite different folder was moved here along with its project.
            let was_moved = || name == own && place::name(recorded) != own;
            if recorded == folder || place::spelling(recorded) == place::spelling(folder) || was_moved() {
                sessions.push(RecordedSession { folder: folder.to_owned(), ..session });
            } else if recorded.starts_with(&worktrees) {
                sessions.push(session);
            }
        }
    }
    sessions
}

fn files(project: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_session = |file: &fs::DirEntry| {
        let name = file.file_name();
        name.to_str().and_then(|name| name.strip_suffix(".jsonl")).is_some_and(place::is_id)
            && file.file_type().is_ok_and(|kind| kind.is_file() || file.path().is_file())
    };
    fs::read_dir(project).into_iter().flatten().flatten().filter(is_session).map(|file| file.path())
}

/// A file that cannot be read costs only itself.
fn summaries(files: &[PathBuf]) -> Vec<RecordedSession> {
    let read = |share: &[PathBuf]| {
        let mut buffer = Vec::new();
        share.iter().filter_map(|path| summary::read(path, &mut buffer).ok()?).collect::<Vec<_>>()
    };
    if files.len() <= MIN_SHARE {
        return read(files);
    }
    let share = files.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(MIN_SHARE);
    thread::scope(|scope| {
        let readers: Vec<_> = files.chunks(share).map(|share| scope.spawn(move || read(share))).collect();
        readers.into_iter().flat_map(|reader| reader.join().expect("reading does not panic")).collect()
    })
}
