//! Slash commands. Codex's own interface carries them out, and its server would pass them to the model as text.
//! Skills need nothing here: the server finds `$name` in a message by itself.

use serde_json::{Value, json};
use tandem_protocol::Problem;

use super::goal;
use super::saved_prompts::SavedPrompts;
use crate::dialect::Loose;
use crate::{Prompt, shown};

const INIT: &str = "Write an AGENTS.md in the current folder: a short guide for whoever works on this repository \
next, person or agent. If the folder has one already, leave it as it is and say so. Look through the repository first, \
and state only what you find there: how it is laid out, the commands that build, run and test it, its conventions for \
code and tests, and how its commits and reviews are done. Use Markdown headings, and keep to about 300 words.";

/// The commands that take nothing more.
const BARE: [&str; 6] = ["compact", "new", "clear", "skills", "mcp", "ps"];

pub enum Meaning {
    /// Text for the model.
    Say(String),
    /// Plan mode, and perhaps a task for it.
    Plan(String),
    /// Text for the model, and a change to the goal that Codex then pursues in turns of its own.
    Pursue(String, Value),
    /// A call that runs as a turn.
    Run(&'static str, Value),
    /// A call whose result is shown. It need not wait for a running turn.
    Report(&'static str, Value, fn(&Value) -> String),
    New,
    Refuse(Problem),
}

pub fn read(prompt: &Prompt, saved: &SavedPrompts) -> Meaning {
    let Some((name, arguments)) = Prompt::command(&prompt.text) else { return Meaning::Say(prompt.for_model()) };
    let name = name.trim_start_matches('/');
    let refuse = |cause: &str, remedy: &str| Meaning::Refuse(Problem::new(format!("/{name} {cause}."), remedy));
    match name {
        "init" => Meaning::Say(format!("{INIT}\n\n{arguments}").trim_end().to_owned()),
        "plan" => Meaning::Plan(arguments.to_owned()),
        "goal" => goal::command(arguments),
        _ if !prompt.images.is_empty() && (name == "review" || BARE.contains(&name)) => {
            refuse("takes no images", "Send them in a message of their own.")
        }
        _ if !arguments.is_empty() && BARE.contains(&name) => {
            refuse("takes no further words in Codex", "Send it alone, and the rest as a message of its own.")
        }
        "compact" => Meaning::Run("thread/compact/start", json!({})),
        "review" if arguments.is_empty() => {
            Meaning::Run("review/start", json!({"target": {"type": "uncommittedChanges"}}))
        }
        "review" => Meaning::Run("review/start", json!({"target": {"type": "custom", "instructions": arguments}})),
        "new" | "clear" => Meaning::New,
        "skills" => Meaning::Report("skills/list", json!({"forceReload": true}), skills),
        "mcp" => Meaning::Report("mcpServerStatus/list", json!({}), servers),
        "ps" => Meaning::Report("thread/backgroundTerminals/list", json!({}), terminals),
        _ if let Some(expanded) = saved.expand(name, arguments) => expanded.map_or_else(
            |missing| refuse(&format!("needs a value for {missing}"), &format!("Add {missing}=VALUE to it.")),
            Meaning::Say,
        ),
        _ => refuse("is not a command that Tandem has for Codex", &instead(name)),
    }
}

fn instead(name: &str) -> String {
    let command = match name {
        "model" | "permissions" | "approvals" => "agent set",
        "status" => "agent show",
        "usage" => "usage",
        "rename" => "agent rename",
        "fork" => "agent fork",
        "stop" => "agent stop",
        "resume" => "session import",
        _ => {
            return "Use /compact, /review, /init, /plan, /goal, /new, /skills, /mcp, /ps, /prompts:NAME, or $NAME \
                    for a skill. To send it as text, put a word before it."
                .into();
        }
    };
    format!("Do it in the window, or with `tandem {command}`.")
}

fn skills(listing: &Value) -> String {
    let skills = listing["data"][0]["skills"].list().iter().filter(|skill| skill["enabled"] == true);
    listed("Skills", skills.map(|skill| format!("`${}`: {}", skill["name"].text(), skill["description"].text())))
}

fn servers(listing: &Value) -> String {
    let server = |server: &Value| {
        let tools: Vec<_> = server["tools"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
        format!("`{}`: {}", server["name"].text(), server["toolsError"].as_str().unwrap_or(&tools.join(", ")))
    };
    listed("MCP servers", listing["data"].list().iter().map(server))
}

fn terminals(listing: &Value) -> String {
    listed("Background commands", listing["data"].list().iter().map(|terminal| terminal["command"].text().to_owned()))
}

fn listed(title: &str, lines: impl Iterator<Item = String>) -> String {
    let entry = |line: String| {
        let start = shown::line(&line);
        let is_cut = start.split(' ').ne(line.split_whitespace());
        format!("\n- {start}{}", if is_cut { "…" } else { "" })
    };
    let lines: String = lines.map(entry).collect();
    format!("{title}:{}", if lines.is_empty() { " none." } else { &lines })
}
