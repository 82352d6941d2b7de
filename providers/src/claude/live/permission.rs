//! A tool that asks for leave.

use serde_json::{Value, json};
use tandem_protocol::{Decision, PermissionRequest, ToolKind};

use crate::claude::items::{self, DECLINED};
use crate::dialect::Loose;
use crate::shown;

/// An open `can_use_tool` request.
pub struct Permission {
    /// What "always" grants.
    grants: Vec<Value>,
}

impl Permission {
    pub fn read(request: &Value) -> (Self, PermissionRequest) {
        let (tool, input) = (request["tool_name"].text(), &request["input"]);
        let path = input["file_path"].text();
        let marked = |mark: char, field: &str| -> String {
            input[field].text().lines().map(|line| format!("\n{mark} {line}")).collect()
        };
        let (action, detail) = match tool {
            "Bash" => ("run a command".into(), input["command"].text().to_owned()),
            "Write" => ("write a file".into(), format!("{path}\n{}", marked('+', "content"))),
            "Edit" => {
                ("edit a file".into(), format!("{path}\n{}{}", marked('-', "old_string"), marked('+', "new_string")))
            }
            _ => (format!("use {tool}"), shown::arguments(input)),
        };
        let can_last = request["suppress_always_allow_rule"] != true && request["auto_mode_unchecked"] != true;
        let suggestions = request["permission_suggestions"].list().iter().filter(|_| can_last);
        let (grants, covered): (Vec<Value>, Vec<String>) = suggestions.filter_map(|it| grant(tool, it)).unzip();
        let reasons = [&input["description"], &request["decision_reason"]].into_iter().filter_map(Value::as_str);
        let reason = reasons.map(shown::output).reduce(|models, own| format!("{models}\n{own}"));
        let always = (!covered.is_empty()).then(|| covered.join(", "));
        (Self { grants }, PermissionRequest { action, detail, reason, always })
    }

    pub fn answer(self, decision: Decision) -> Value {
        match decision {
            Decision::Allow => json!({"behavior": "allow"}),
            Decision::Always => json!({"behavior": "allow", "updatedPermissions": self.grants}),
            Decision::Deny => json!({"behavior": "deny", "message": DECLINED}),
        }
    }
}

/// Suggestions can reach far past the request, to other folders or modes, and can write into the person's project.
/// Only those about the request itself are kept, and only for this process.
fn grant(tool: &str, suggestion: &Value) -> Option<(Value, String)> {
    let covered = match suggestion["type"].text() {
        "addRules" if suggestion["behavior"] == "allow" => {
            let rules = suggestion["rules"].list().iter();
            let rules =
                rules.map(|rule| format!("`{}`", rule["ruleContent"].as_str().unwrap_or(rule["toolName"].text())));
            rules.collect::<Vec<_>>().join(", ")
        }
        "setMode" if suggestion["mode"] == "acceptEdits" && items::kind(tool) == ToolKind::Edit => {
            "file changes in this folder".to_owned()
        }
        _ => return None,
    };
    let mut grant = suggestion.clone();
    grant["destination"] = "session".into();
    Some((grant, covered))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn always_grants_the_rule_for_the_session_and_nothing_wider() {
        let rules = json!([{"toolName": "Bash", "ruleContent": "git init *"}]);
        let (permission, card) = Permission::read(&json!({
            "tool_name": "Bash",
            "input": {"command": "git init"},
            "permission_suggestions": [
                {"type": "addRules", "rules": rules, "behavior": "allow", "destination": "localSettings"},
                {"type": "setMode", "mode": "acceptEdits", "destination": "session"},
                {"type": "addDirectories", "directories": ["/"], "destination": "session"},
            ],
        }));
        assert_eq!(card.always.as_deref(), Some("`git init *`"));
        assert_eq!(
            permission.answer(Decision::Always)["updatedPermissions"],
            json!([{"type": "addRules", "rules": rules, "behavior": "allow", "destination": "session"}])
        );
    }
}
