use tandem_protocol::{AgentId, Outcome, Problem, Profile};

const MAX_NAME_CHARS: usize = 80;
const MADE_NAME_CHARS: usize = 40;
/// A shorter start of an id could be a mistyped name.
pub const MIN_ID_CHARS: usize = 4;

/// Finds an agent by its id, its name in any letter case, or the start of its id.
pub fn resolve<'a>(agents: &[&'a Profile], wanted: &str) -> Outcome<&'a Profile> {
    let folded = fold(wanted);
    let rules: [&dyn Fn(&Profile) -> bool; 3] =
        [&|agent| agent.id.as_str() == folded, &|agent| fold(&agent.name) == folded, &|agent| {
            folded.len() >= MIN_ID_CHARS && agent.id.as_str().starts_with(&folded)
        }];
    for rule in rules {
        match agents.iter().copied().filter(|agent| rule(agent)).collect::<Vec<_>>()[..] {
            [] => {}
            [agent] => return Ok(agent),
            ref several => {
                let candidates: Vec<String> =
                    several.iter().map(|agent| format!("{} ({})", agent.id, agent.name)).collect();
                let remedy = format!("Use one of these ids: {}.", candidates.join(", "));
                return Err(Problem::new(format!("\"{wanted}\" could mean several agents."), remedy));
            }
        }
    }
    Err(Problem::new(format!("There is no agent called \"{wanted}\"."), "`tandem agent list` shows the agents."))
}

/// The name as it will be kept, if `owner` may have it.
pub fn vacant(agents: &[&Profile], name: &str, owner: &AgentId) -> Outcome<String> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.chars().any(char::is_control) {
        return Err(Problem::new(
            "That cannot be an agent's name.",
            format!("Use 1 to {MAX_NAME_CHARS} characters on one line."),
        ));
    }
    match agents.iter().find(|agent| agent.id != *owner && fold(&agent.name) == fold(name)) {
        Some(other) => {
            Err(Problem::new(format!("There is already an agent called \"{}\".", other.name), "Choose another name."))
        }
        None => Ok(name.to_owned()),
    }
}

/// A name made from a title, with a number if need be.
pub fn like(agents: &[&Profile], title: &str) -> String {
    let words =
        title.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let mut stem = String::new();
    for word in words {
        if !stem.is_empty() && stem.chars().count() + word.chars().count() >= MADE_NAME_CHARS {
            break;
        }
        stem.extend(word.chars().take(MADE_NAME_CHARS).chain([' ']));
    }
    let stem = if stem.is_empty() { "Session" } else { stem.trim_end() };
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| agents.iter().all(|agent| fold(&agent.name) != fold(name))).expect("there is no end of numbers")
}

fn fold(name: &str) -> String {
    name.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use tandem_protocol::{Permissions, Provider};

    use super::*;

    fn agent(name: &str) -> Profile {
        let (provider, permissions) = (Provider::Claude, Permissions::Ask);
        Profile {
            id: AgentId::random(),
            name: name.into(),
            provider,
            folder: "/".into(),
            model: None,
            effort: None,
            permissions,
            plan: false,
            brain: None,
        }
    }

    #[test]
    fn a_name_in_any_case_or_the_start_of_an_id_finds_one_agent() {
        let (editor, twin, other_twin) = (agent("Éditeur"), agent("Twin"), agent("twin"));
        let agents = [&editor, &twin, &other_twin];
        assert_eq!(resolve(&agents, " éDITEUR").unwrap(), &editor);
        assert_eq!(resolve(&agents, &twin.id.as_str()[..7]).unwrap(), &twin);
        assert!(resolve(&agents, "TWIN").unwrap_err().remedy.contains(other_twin.id.as_str()));
        assert!(resolve(&agents, "").is_err());
    }

    #[test]
    fn a_title_becomes_a_short_name_that_is_free() {
        let taken = agent("fix the build");
        assert_eq!(like(&[&taken], " Fix the\nbuild "), "Fix the build 2");
        assert_eq!(like(&[], &"longword ".repeat(9)), "longword longword longword longword");
        assert_eq!(like(&[], ""), "Session");
    }

    #[test]
    fn only_its_owner_may_take_a_name_again() {
        let editor = agent("Editor");
        assert_eq!(vacant(&[&editor], " EDITOR ", &editor.id).unwrap(), "EDITOR");
        for name in ["editor", " ", "two\nlines"] {
            assert!(vacant(&[&editor], name, &AgentId::random()).is_err());
        }
    }
}
