use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::absolute;
use crate::Provider;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum SessionCommand {
    /// List the sessions of a folder and of its worktrees, newest first
    List {
        #[arg(value_parser = absolute)]
        path: PathBuf,
        #[command(flatten)]
        filter: SessionFilter,
    },
    /// List the latest sessions of all folders
    Recent {
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
        #[command(flatten)]
        filter: SessionFilter,
    },
    /// Make an agent that goes on with a session
    Import {
        #[command(flatten)]
        session: SessionName,
        /// By default, the session's title
        #[arg(long)]
        name: Option<String>,
    },
    /// Make an agent that goes on with a copy of a session
    Fork {
        #[command(flatten)]
        session: SessionName,
        /// By default, the session's title
        #[arg(long)]
        name: Option<String>,
    },
    /// Give a session another title, in its provider's own store
    Rename {
        #[command(flatten)]
        session: SessionName,
        title: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct SessionFilter {
    /// Only this provider's
    #[arg(long)]
    pub provider: Option<Provider>,
    /// Only those with these words in their title, first prompt, branch or folder
    #[arg(long, value_name = "WORDS")]
    pub search: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct SessionName {
    /// The folder that lists it
    #[arg(value_parser = absolute)]
    pub path: PathBuf,
    /// Its id, or at least four characters from the start or the end of that
    pub id: String,
    /// Look among this provider's sessions only
    #[arg(long)]
    pub provider: Option<Provider>,
}
