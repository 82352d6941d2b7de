//! What Codex asks of the person, and the replies in its own terms.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tandem_protocol::{Body, Decision, Item, ItemId, PermissionRequest, Response};

use crate::codex::items;
use crate::dialect::{Loose, Output};
use crate::{Event, form, rpc, shown};

pub struct Requests {
    folder: PathBuf,
    open: HashMap<ItemId, Open>,
    /// A request to change files names only its item, so the diffs are kept until that ends.
    diffs: HashMap<String, String>,
}

struct Open {
    id: Value,
    kind: Kind,
    params: Value,
}

enum Kind {
    Action,
    Access,
    /// An MCP server's request that needs only a yes or a no.
    Consent,
    Form,
    Questions,
}

impl Requests {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), open: HashMap::new(), diffs: HashMap::new() }
    }

    pub fn open(&mut self, id: &Value, method: &str, params: &Value, out: &mut Output) {
        match self.card(method, params) {
            Some((kind, card)) => self.show(Open { id: id.clone(), kind, params: params.clone() }, card, out),
            None => out.frames.push(rpc::unsupported(id, method)),
        }
    }

    fn show(&mut self, open: Open, card: Body, out: &mut Output) {
        let request = Item::new(ItemId::random(), card);
        self.open.insert(request.id.clone(), open);
        out.events.push(Event::Asked { request, waits: true });
    }

    fn card(&self, method: &str, params: &Value) -> Option<(Kind, Body)> {
        let (meta, message) = (&params["_meta"], params["message"].text());
        let (kind, action, detail, always) = match method {
            "item/commandExecution/requestApproval" => {
                let (action, always) = match params["kind"].text() {
                    "writeStdin" => ("type into a running command", None),
                    _ if params["networkApprovalContext"].is_object() => ("use the network", Some("this host")),
                    _ => ("run a command", Some("this command")),
                };
                (Kind::Action, action, self.command_in_full(params), always)
            }
            "item/fileChange/requestApproval" => {
                let diff = self.diffs.get(params["itemId"].text());
                let detail = diff.map_or("Changes that Codex does not show.", String::as_str);
                (Kind::Action, "change files", detail.to_owned(), Some("changes to these files"))
            }
            "item/permissions/requestApproval" => {
                (Kind::Access, "have wider access", access(&params["permissions"]).join("\n"), Some("this access"))
            }
            "item/tool/requestUserInput" => {
                let read = |asked: &Value| shown::question(&asked["question"], &asked["options"]);
                let questions = params["questions"].list().iter().map(read).collect();
                return Some((Kind::Questions, Body::Question { questions }));
            }
            "mcpServer/elicitation/request" if params["mode"] == "url" => {
                (Kind::Consent, "have you visit a page", format!("{message}\n{}", params["url"].text()), None)
            }
            "mcpServer/elicitation/request" => match form::questions(params)? {
                questions if !questions.is_empty() => return Some((Kind::Form, Body::Question { questions })),
                _ => {
                    let detail = format!("{message}\n{}", shown::arguments(&meta["tool_params"]));
                    let lasts = meta["persist"] == "session" || meta["persist"].list().contains(&"session".into());
                    (Kind::Consent, "use a tool", detail, lasts.then_some("this tool"))
                }
            },
            _ => return None,
        };
        let card = PermissionRequest {
            action: action.to_owned(),
            detail: detail.trim_end().to_owned(),
            reason: params["reason"].as_str().map(str::to_owned),
            always: always.map(str::to_owned),
        };
        Some((kind, Body::Permission(card)))
    }

    /// With all that allowing it would grant.
    fn command_in_full(&self, params: &Value) -> String {
        let command = params["command"].as_str().map(items::script);
        let place = params["cwd"].as_str().filter(|cwd| Path::new(cwd) != self.folder).map(|cwd| format!("In {cwd}"));
        let host = params["networkApprovalContext"]["host"].as_str().map(|host| format!("Host: {host}"));
        let lines = [command, place, host].into_iter().flatten().chain(access(&params["additionalPermissions"]));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Codex records a question that a stop cuts off as never answered.
    pub fn withdraw_questions(&mut self, out: &mut Output) {
        let withdrawn = self.open.extract_if(|_, open| matches!(open.kind, Kind::Questions));
        out.events.extend(withdrawn.map(|(id, _)| Event::Retract(id)));
    }

    pub fn hear(&mut self, method: &str, params: &Value, out: &mut Output) {
        let item = &params["item"];
        match method {
            "serverRequest/resolved" => {
                let withdrawn = self.open.extract_if(|_, open| open.id == params["requestId"]);
                out.events.extend(withdrawn.map(|(id, _)| Event::Retract(id)));
            }
            "item/started" if item["type"] == "fileChange" => {
                self.diffs.insert(item["id"].text().to_owned(), items::diff(item));
            }
            "item/completed" => drop(self.diffs.remove(item["id"].text())),
            _ => {}
        }
    }

    pub fn answer(&mut self, id: &ItemId, response: Response, out: &mut Output) {
        let Some(open) = self.open.remove(id) else { return };
        let (decision, answers) = match response {
            Response::Decide(decision) => (decision, Vec::new()),
            Response::Answers(answers) => (Decision::Allow, answers),
            Response::Revise(_) => (Decision::Deny, Vec::new()),
        };
        let params = &open.params;
        let reply = match (&open.kind, decision) {
            (Kind::Action, Decision::Allow) => json!({"decision": "accept"}),
            (Kind::Action, Decision::Always) => json!({"decision": "acceptForSession"}),
            (Kind::Action, Decision::Deny) => json!({"decision": "decline"}),
            (Kind::Access, Decision::Allow) => json!({"permissions": params["permissions"], "scope": "turn"}),
            (Kind::Access, Decision::Always) => json!({"permissions": params["permissions"], "scope": "session"}),
            (Kind::Access, Decision::Deny) => json!({"permissions": {}, "scope": "turn"}),
            (Kind::Consent | Kind::Form, Decision::Deny) => json!({"action": "decline"}),
            (Kind::Consent, Decision::Allow) => json!({"action": "accept", "content": {}}),
            (Kind::Consent, Decision::Always) => {
                json!({"action": "accept", "content": {}, "_meta": {"persist": "session"}})
            }
            (Kind::Form, _) => match form::content(params, &answers) {
                Ok(content) => {
                    let questions = form::questions(params).unwrap_or_default();
                    let texts: Vec<_> = questions.iter().map(|question| question.text.as_str()).collect();
                    out.events.push(Event::Item(items::question_row(ItemId::random(), &texts, &answers)));
                    json!({"action": "accept", "content": content})
                }
                Err(questions) => return self.show(open, Body::Question { questions }, out),
            },
            (Kind::Questions, _) => {
                let questions = params["questions"].list();
                let entries = questions.iter().zip(answers);
                let answers: Value =
                    entries.map(|(asked, chosen)| (asked["id"].text(), json!({"answers": chosen}))).collect();
                let reply = json!({"answers": answers});
                out.events.push(Event::Item(items::answered(params["itemId"].text(), questions, &reply)));
                reply
            }
        };
        out.frames.push(rpc::answer(&open.id, reply));
    }
}

/// Permissions beyond the sandbox, a line each.
fn access(permissions: &Value) -> Vec<String> {
    let files = &permissions["fileSystem"];
    let entry = |entry: &Value| {
        let path = &entry["path"];
        let named = path["path"].as_str().or(path["pattern"].as_str()).map(str::to_owned);
        format!("Files, {}: {}", entry["access"].text(), named.unwrap_or_else(|| path["value"].to_string()))
    };
    let listed = |access| files[access].list().iter().map(move |path| format!("Files, {access}: {}", path.text()));
    let mut lines: Vec<_> = match files["entries"].list() {
        [] => ["read", "write"].into_iter().flat_map(listed).collect(),
        entries => entries.iter().map(entry).collect(),
    };
    lines.extend((permissions["network"]["enabled"] == true).then(|| "The network".to_owned()));
    lines
}

/// Outside plan mode a question is part of a message, and the turn goes on without its answer.
pub fn in_passing(message: &Value) -> Option<Event> {
    let questions = message["questions"].as_array().filter(|questions| !questions.is_empty())?;
    let questions = questions.iter().map(|asked| shown::question(&asked["title"], &asked["options"])).collect();
    Some(Event::Asked { request: Item::new(ItemId::random(), Body::Question { questions }), waits: false })
}
