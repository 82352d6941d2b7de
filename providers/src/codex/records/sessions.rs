//! The threads that Codex has recorded for some folders, or for all.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};
use tandem_protocol::{Explain, Outcome, Provider, RecordedSession, remedy};

use super::rollout;
use crate::codex::{home, list, serve, writers};
use crate::dialect::Loose;
use crate::records::Scope;
use crate::{Program, program, prompt, shown};

/// All but subagents. Without this the server leaves out those of `codex exec`.
const SOURCES: [&str; 5] = ["cli", "vscode", "exec", "appServer", "unknown"];
const PAGE: usize = 100;

pub async fn sessions(program: &Program, scope: &Scope) -> Outcome<Vec<RecordedSession>> {
    let surveyed = scope.clone();
    let survey = tokio::task::spawn_blocking(move || Survey::of(&surveyed)).await;
    let Some(survey) = survey.explain("Could not read Codex's sessions", remedy::RETRY)? else { return Ok(Vec::new()) };
    let mut params = json!({"limit": PAGE, "sortKey": "updated_at", "modelProviders": [], "sourceKinds": SOURCES});
    let enough = match scope {
        Scope::Recent(count) => *count,
        Scope::Folders(_) => {
            params["cwd"] = survey.places.keys().map(|place| place.to_string_lossy()).collect();
            usize::MAX
        }
    };
    let threads = program.probe(async |command| {
        let mut server = serve(command).await?;
        params["useStateDbOnly"] = true.into();
        let mut threads = list(&mut server, "thread/list", params.clone(), enough).await?;
        // Its index lacks files that were copied in, and its slower scan lacks threads that agents began.
        let indexed: HashSet<_> = threads.iter().map(|thread| thread["id"].text().to_owned()).collect();
        if !survey.threads.is_subset(&indexed) {
            params["useStateDbOnly"] = false.into();
            let scanned = list(&mut server, "thread/list", params, enough).await?;
            threads.extend(scanned.into_iter().filter(|thread| !indexed.contains(thread["id"].text())));
        }
        Ok(threads)
    });
    let (threads, mut sessions) = (threads.await?, Vec::new());
    for thread in threads.iter().filter(|thread| thread["parentThreadId"].is_null()) {
        let place = Path::new(thread["cwd"].text());
        let folder = match survey.places.get(place) {
            Some(Place::Listed(folder)) => folder.clone(),
            Some(Place::Worktree(folder)) if !is_clone_of(folder, &thread["gitInfo"]["originUrl"]).await => continue,
            // Codex deletes its worktrees after a time. The conversation can go on in the folder itself.
            Some(Place::Worktree(folder)) if !place.is_dir() => folder.clone(),
            Some(Place::Worktree(_)) | None => place.to_owned(),
        };
        sessions.extend(session(thread, folder));
    }
    Ok(sessions)
}

/// What the files' first lines say there is to ask the server about.
#[derive(Default)]
struct Survey {
    /// By the path as it was recorded.
    places: BTreeMap<PathBuf, Place>,
    threads: HashSet<String>,
}

enum Place {
    Listed(PathBuf),
    /// One of Codex's own worktrees that has this folder's name.
    Worktree(PathBuf),
}

impl Survey {
    /// `None` if there is nothing to ask.
    fn of(scope: &Scope) -> Option<Self> {
        let files = rollout::all();
        let Scope::Folders(folders) = scope else { return (!files.is_empty()).then(Self::default) };
        let mut places: BTreeMap<_, _> =
            folders.iter().map(|it| (it.clone(), Some(Place::Listed(it.clone())))).collect();
        let (mut threads, mut unreadable) = (HashSet::new(), false);
        for head in files.iter().map(|file| rollout::head(file)) {
            unreadable |= head.is_none();
            if let Some(head) = head.filter(|head| !head.is_subagent)
                && places.entry(head.folder).or_insert_with_key(|path| Place::of(path, folders)).is_some()
            {
                threads.insert(head.id);
            }
        }
        let places = places.into_iter().filter_map(|(path, place)| Some((path, place?))).collect();
        (unreadable || !threads.is_empty()).then_some(Self { places, threads })
    }
}

impl Place {
    fn of(recorded: &Path, folders: &[PathBuf]) -> Option<Self> {
        if let Some(real) = recorded.canonicalize().ok().filter(|real| folders.contains(real)) {
            return Some(Self::Listed(real));
        }
        let folder = folders.first().filter(|folder| folder.file_name() == recorded.file_name())?;
        let worktrees = recorded.ancestors().nth(2)?.canonicalize().ok()?;
        (worktrees == home().join("worktrees").canonicalize().ok()?).then(|| Self::Worktree(folder.clone()))
    }
}

async fn is_clone_of(folder: &Path, origin: &Value) -> bool {
    let asked = program::command("git").current_dir(folder).args(["remote", "get-url", "origin"]).output().await;
    asked.is_ok_and(|said| Some(String::from_utf8_lossy(&said.stdout).trim()) == origin.as_str())
}

fn session(thread: &Value, folder: PathBuf) -> Option<RecordedSession> {
    let line = |text: &str| Some(shown::line(text)).filter(|line| !line.is_empty());
    let id = thread["id"].as_str()?;
    let first_prompt = line(&prompt::recorded(id, thread["preview"].text(), false).text());
    let file = Path::new(thread["path"].text()).metadata().ok();
    // The server's time is in whole seconds, too coarse to order what was just said.
    let written = file.as_ref().and_then(|file| Timestamp::try_from(file.modified().ok()?).ok());
    let updated = Timestamp::from_second(thread["updatedAt"].as_i64()?).ok()?;
    Some(RecordedSession {
        id: id.to_owned(),
        provider: Provider::Codex,
        title: line(thread["name"].text()).or_else(|| first_prompt.clone())?,
        first_prompt,
        folder,
        branch: thread["gitInfo"]["branch"].as_str().map(str::to_owned),
        bytes: file.map(|file| file.len()),
        updated: written.filter(|written| written.duration_since(updated).as_secs() == 0).unwrap_or(updated),
        elsewhere: writers::is_open_elsewhere(id),
        agent: None,
    })
}
