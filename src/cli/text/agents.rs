use console::{StyledObject, style, truncate_str};
use serde_json::json;
use tandem_protocol::{Agent, AgentState, PROVIDERS_CHOICE, RecordedSession, Waited};

use super::{bare, heading, hint, plain, table, when};

const TITLE_COLUMNS: usize = 60;

pub fn list(agents: &[Agent]) -> Vec<String> {
    if agents.is_empty() {
        return hint("No agents yet. Start one with `tandem agent new`, or see `tandem session recent`.");
    }
    table([heading(["ID", "NAME", "PROVIDER", "STATE", "FOLDER"])].into_iter().chain(agents.iter().map(row)))
}

pub fn row(Agent { profile, state, .. }: &Agent) -> [String; 5] {
    let (id, name) = (style(&profile.id).dim().to_string(), style(&profile.name).bold().to_string());
    [id, name, profile.provider.name().into(), coloured(*state).to_string(), plain(&profile.folder.to_string_lossy())]
}

pub fn details(Agent { profile, state, vitals }: &Agent) -> Vec<String> {
    let chosen = |choice: &Option<String>| Some(choice.as_deref().unwrap_or(PROVIDERS_CHOICE).to_owned());
    let brain = profile.brain.clone().unwrap_or_default();
    let process = match (vitals.elsewhere, vitals.awake) {
        (true, _) => "another program has the session open",
        (false, true) => "running",
        (false, false) => "none; one starts when it is needed",
    };
    let context = vitals.context.map(|fill| format!("{}%, {} of {} tokens", fill.percent(), fill.used, fill.window));
    let rows = [
        ("Name", Some(format!("{} ({})", profile.name, profile.id))),
        ("State", Some(if vitals.compacting { "compacting".into() } else { state.to_string() })),
        ("Provider", Some(profile.provider.to_string())),
        ("Folder", Some(profile.folder.display().to_string())),
        ("Model", chosen(&profile.model)),
        ("Effort", chosen(&profile.effort)),
        ("Endpoint", brain.endpoint),
        ("Key", brain.key_variable.map(|variable| format!("${variable}"))),
        ("Permissions", Some(bare(&json!(profile.permissions)))),
        ("Plan mode", profile.plan.then(|| "on".into())),
        ("Context", context),
        ("Session", vitals.session.clone()),
        ("Process", Some(process.into())),
        ("Background", (vitals.background > 0).then(|| format!("{} running", vitals.background))),
        ("Carries on", vitals.continues_at.map(when)),
    ];
    table(rows.into_iter().filter_map(|(label, value)| Some([style(label).dim().to_string(), plain(&value?)])))
}

pub fn waited(waited: &Waited) -> Vec<String> {
    let detail = plain(waited.detail.as_deref().unwrap_or_default());
    let how = match waited.question {
        true => {
            "Answer with `tandem agent reply AGENT ANSWER...`: for each question a number, a label or your own words."
        }
        false => "Answer with `tandem agent answer AGENT allow|always|deny`.",
    };
    match waited.state {
        AgentState::Idle => Vec::new(),
        AgentState::Working => vec!["Still working.".into()],
        AgentState::NeedsYou => [vec![detail], hint(how)].concat(),
        AgentState::Failed => vec![detail],
    }
}

pub fn sessions(sessions: &[RecordedSession]) -> Vec<String> {
    if sessions.is_empty() {
        return hint("No sessions were found.");
    }
    let in_one_folder = sessions.iter().all(|session| session.folder == sessions[0].folder);
    let row = |session: &RecordedSession| {
        let state = match (session.elsewhere, &session.agent) {
            (true, _) => style("open elsewhere".to_owned()).yellow(),
            (false, Some(agent)) => style(format!("agent {agent}")).green(),
            (false, None) => style(String::new()),
        };
        let title = truncate_str(&plain(&session.title), TITLE_COLUMNS, "…").into_owned();
        let folder = if in_one_folder { String::new() } else { plain(&session.folder.to_string_lossy()) };
        let id = style(plain(&session.id)).dim().to_string();
        [id, session.provider.name().into(), when(session.updated), title, folder, state.to_string()]
    };
    let titles = heading(["ID", "PROVIDER", "UPDATED", "TITLE", if in_one_folder { "" } else { "FOLDER" }, ""]);
    let mut lines = table([titles].into_iter().chain(sessions.iter().map(row)));
    if in_one_folder {
        lines.extend(hint(&format!("In {}", plain(&sessions[0].folder.to_string_lossy()))));
    }
    lines
}

fn coloured(state: AgentState) -> StyledObject<AgentState> {
    match state {
        AgentState::Idle => style(state),
        AgentState::Working => style(state).cyan(),
        AgentState::NeedsYou => style(state).yellow(),
        AgentState::Failed => style(state).red(),
    }
}
