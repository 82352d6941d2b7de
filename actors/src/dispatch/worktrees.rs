use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The folder, then the same folder in each other worktree of its repository.
pub async fn with_worktrees(folder: PathBuf) -> Vec<PathBuf> {
    let roots = roots(&folder).await.unwrap_or_default();
    // Worktrees can lie inside one another, so the folder belongs to the deepest that holds it.
    let inside = roots.iter().filter_map(|root| folder.strip_prefix(root).ok()).min_by_key(|rest| rest.iter().count());
    let twins = inside.into_iter().flat_map(|inside| roots.iter().map(move |root| root.iter().chain(inside).collect()));
    let others: Vec<PathBuf> = twins.filter(|twin| *twin != folder).collect();
    std::iter::once(folder).chain(others).collect()
}

async fn roots(folder: &Path) -> Option<Vec<PathBuf>> {
    let repository = folder.ancestors().map(|folder| folder.join(".git")).find(|git| git.exists())?;
    if repository.is_dir() && !repository.join("worktrees").exists() {
        return None;
    }
    let mut git = tokio::process::Command::new("git");
    git.args(["worktree", "list", "--porcelain", "-z"]).current_dir(folder).env_remove("GIT_DIR");
    let listed = git.output().await.ok()?.stdout;
    let paths = listed.split(|byte| *byte == 0).filter_map(|line| line.strip_prefix(b"worktree "));
    Some(
        paths
            .map(|path| Path::new(OsStr::from_bytes(path)))
            .map(|path| path.canonicalize().unwrap_or(path.into()))
            .collect(),
    )
}
