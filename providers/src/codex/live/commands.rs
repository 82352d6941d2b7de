//! Slash commands. Codex's own interface carries them out, and its server would pass them to the model as text.
//! Skills need nothing here: the server finds `$name` in a message by itself.

use std::collections::HashMap;
use std::fs;

use serde_json::{Value, json};
use tandem_protocol::Problem;

use crate::dialect::Loose;
use crate::{Prompt, shown};

const INIT: &str = "Write an AGENTS.md in the current folder: a short guide for whoever works on this repository \
next, person or agent. If the folder has one already, leave it as it is and say so. Look through the repository first, \
and state only what you find there: how it is laid out, the commands that build, run and test it, its conventions for \
code and tests, and what its history shows about commits and reviews. Use Markdown headings, and keep to about 300 words.";

pub enum Meaning {
    /// Text for the model.
    Say(String),
    /// Plan mode, and perhaps a task for it.
    Plan(String),
    /// A call that runs as a turn.
    Run(&'static str, Value),
    /// A call whose result is shown.
    Report(&'static str, fn(&Value) -> String),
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
        "compact" | "review" | "new" | "clear" | "skills" | "mcp" if !prompt.images.is_empty() => {
            refuse("takes no images", "Send them in a message of their own.")
        }
        "compact" | "new" | "clear" | "skills" | "mcp" if !arguments.is_empty() => {
            refuse("takes no further words in Codex", "Send it alone, and the rest as a message of its own.")
        }
        "compact" => Meaning::Run("thread/compact/start", json!({})),
        "review" if arguments.is_empty() => {
            Meaning::Run("review/start", json!({"target": {"type": "uncommittedChanges"}}))
        }
        "review" => Meaning::Run("review/start", json!({"target": {"type": "custom", "instructions": arguments}})),
        "new" | "clear" => Meaning::New,
        "skills" => Meaning::Report("skills/list", skills),
        "mcp" => Meaning::Report("mcpServerStatus/list", servers),
        _ if let Some(template) = saved.0.get(name.strip_prefix("prompts:").unwrap_or(name)) => {
            fill(template, arguments).map_or_else(
                |missing| refuse(&format!("needs a value for {missing}"), &format!("Add {missing}=VALUE to it.")),
                Meaning::Say,
            )
        }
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
            return "Use /compact, /review, /init, /plan, /new, /skills, /mcp, /prompts:NAME, or $NAME for a skill. \
                    To send it as text, put a word before it."
                .into();
        }
    };
    format!("Do it in the window, or with `tandem {command}`.")
}

fn skills(listing: &Value) -> String {
    let skills = listing["data"][0]["skills"].list().iter().filter(|skill| skill["enabled"] == true);
    listed("Skills", skills.map(|skill| format!("${}: {}", skill["name"].text(), skill["description"].text())))
}

fn servers(listing: &Value) -> String {
    let server = |server: &Value| {
        let tools: Vec<_> = server["tools"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
        format!("{}: {}", server["name"].text(), server["toolsError"].as_str().unwrap_or(&tools.join(", ")))
    };
    listed("MCP servers", listing["data"].list().iter().map(server))
}

fn listed(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| format!("\n{}", shown::line(&line))).collect();
    format!("{title}:{}", if lines.is_empty() { " none." } else { &lines })
}

/// The person's custom prompts, `prompts/NAME.md` in Codex's home, by name.
#[derive(Default)]
pub struct SavedPrompts(HashMap<String, String>);

impl SavedPrompts {
    pub fn load() -> Self {
        let read = |file: fs::DirEntry| {
            let name = file.file_name().to_str()?.strip_suffix(".md")?.to_owned();
            let text = fs::read_to_string(file.path()).ok()?.replace("\r\n", "\n");
            let after_front_matter = text.strip_prefix("---").and_then(|rest| Some(rest.split_once("\n---\n")?.1));
            Some((name, after_front_matter.unwrap_or(&text).trim().to_owned()))
        };
        Self(
            fs::read_dir(crate::codex::home().join("prompts"))
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(read)
                .collect(),
        )
    }
}

/// Fills in `$1` to `$9`, `$ARGUMENTS`, `$NAME` from `NAME=value`, and `$$`. The error is a name with no value.
/// Arguments that have no place follow the text.
fn fill(template: &str, arguments: &str) -> Result<String, String> {
    let words = shlex::split(arguments).unwrap_or_else(|| arguments.split_whitespace().map(str::to_owned).collect());
    let (mut filled, mut rest, mut placed) = (String::new(), template, false);
    while let Some((text, after)) = rest.split_once('$') {
        let in_name = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
        let length = match after.bytes().next() {
            Some(b'$' | b'1'..=b'9') => 1,
            Some(b'A'..=b'Z') => after.find(|letter| !in_name(letter)).unwrap_or(after.len()),
            _ => 0,
        };
        let name;
        (name, rest) = after.split_at(length);
        filled += text;
        filled += match name {
            "" | "$" => "$",
            "ARGUMENTS" => arguments,
            _ if let Ok(number) = name.parse::<usize>() => words.get(number - 1).map_or("", String::as_str),
            _ => words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('=')).ok_or(name)?,
        };
        placed |= !matches!(name, "" | "$");
    }
    Ok(if placed || arguments.is_empty() { filled + rest } else { format!("{filled}{rest}\n\n{arguments}") })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_kind_of_place_is_filled() {
        assert_eq!(fill("$2, $1$3 $$5 $x $FILE.", "a 'b c' $$ FILE=d").unwrap(), "b c, a$$ $5 $x d.");
        assert_eq!(fill("Fix $FILE", "FILES=a"), Err("FILE".into()));
        assert_eq!(fill("Fix it", "now").unwrap(), "Fix it\n\nnow");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn arguments_are_never_filled_in_themselves(text in "[$A1é '\"]{0,12}", arguments in "[$A1é '\"=]{0,12}") {
            let template = format!("{} $ARGUMENTS", text.replace('$', "$$"));
            prop_assert_eq!(fill(&template, &arguments), Ok(format!("{text} {arguments}")));
        }
    }
}
