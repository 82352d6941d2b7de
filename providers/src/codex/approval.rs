use serde_json::{Value, json};
use tandem_protocol::{Decision, PermissionRequest};

use super::items;
use crate::dialect::Loose;
use crate::{rpc, shown};

/// An open request for the person's leave.
pub struct Approval {
    pub request: Value,
    kind: Kind,
}

enum Kind {
    Action,
    McpTool,
    Access(Value),
}

impl Approval {
    /// `None` for a request that is not about permission.
    pub fn read(
        request: &Value,
        method: &str,
        params: &Value,
        diff: Option<&String>,
    ) -> Option<(Self, PermissionRequest)> {
        let (kind, action, detail, always) = match method {
            "item/commandExecution/requestApproval" => match params["command"].as_str() {
                Some(command) => (Kind::Action, "run a command", items::script(command), Some("this command")),
                None => (Kind::Action, "use the network", shown::arguments(&params["networkApprovalContext"]), None),
            },
            "item/fileChange/requestApproval" => {
                let detail = diff.map_or("A subagent's changes, which Codex does not show.", String::as_str);
                (Kind::Action, "change files", detail.to_owned(), Some("changes to these files"))
            }
            "item/permissions/requestApproval" => {
                let access = &params["permissions"];
                (Kind::Access(access.clone()), "have wider access", shown::arguments(access), Some("this access"))
            }
            "mcpServer/elicitation/request" if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
                let arguments = shown::arguments(&params["_meta"]["tool_params"]);
                (Kind::McpTool, "use a tool", format!("{}\n{arguments}", params["message"].text()), None)
            }
            _ => return None,
        };
        let card = PermissionRequest {
            action: action.to_owned(),
            detail: detail.trim_end().to_owned(),
            reason: params["reason"].as_str().map(str::to_owned),
            always: always.map(str::to_owned),
        };
        Some((Self { request: request.clone(), kind }, card))
    }

    pub fn answer(self, decision: Decision) -> Value {
        let result = match (self.kind, decision) {
            (Kind::Action, Decision::Allow) => json!({"decision": "accept"}),
            (Kind::Action, Decision::Always) => json!({"decision": "acceptForSession"}),
            (Kind::Action, Decision::Deny) => json!({"decision": "decline"}),
            (Kind::McpTool, Decision::Allow | Decision::Always) => json!({"action": "accept", "content": {}}),
            (Kind::McpTool, Decision::Deny) => json!({"action": "decline"}),
            (Kind::Access(access), Decision::Allow) => json!({"permissions": access, "scope": "turn"}),
            (Kind::Access(access), Decision::Always) => json!({"permissions": access, "scope": "session"}),
            (Kind::Access(_), Decision::Deny) => json!({"permissions": {}, "scope": "turn"}),
        };
        rpc::answer(&self.request, result)
    }
}
