use console::style;
use tandem_protocol::{Account, Limit, OfferedModel};

use super::{heading, hint, plain, table, when};

pub fn sign_ins(accounts: &[Account]) -> Vec<String> {
    let row = |account: &Account| {
        let state = match (account.problem(), &account.who) {
            (Some(problem), _) => style(plain(&problem.to_string())).yellow(),
            (None, Some(who)) => style(format!("ready: {}", plain(who))).green(),
            (None, None) => style("ready".to_owned()).green(),
        };
        [account.provider.to_string(), state.to_string()]
    };
    table(accounts.iter().map(row))
}

pub fn usage(accounts: &[Account]) -> Vec<String> {
    let lines = |account: &Account| {
        let plan = account.usage.plan.as_ref().map(|plan| format!(", {}", plain(plan))).unwrap_or_default();
        let mut lines = table(account.usage.limits.iter().map(limit_row));
        lines.extend(account.usage.notes.iter().map(|note| plain(note)));
        if lines.is_empty() {
            lines =
                hint(&plain(&account.problem().map_or("It reports no limits.".into(), |problem| problem.to_string())));
        }
        let title = format!("{}{plan}", style(account.provider).bold());
        std::iter::once(title).chain(lines.into_iter().map(|line| format!("  {line}")))
    };
    accounts.iter().flat_map(lines).collect()
}

fn limit_row(limit: &Limit) -> [String; 3] {
    let resets = limit.resets_at.map(|at| format!("resets {}", when(at))).unwrap_or_default();
    [plain(&limit.label), format!("{:>3}% used", limit.used_percent), resets]
}

pub fn models(models: &[OfferedModel]) -> Vec<String> {
    if models.is_empty() {
        return hint("It names its models only once one of its agents has started.");
    }
    let row = |model: &OfferedModel| {
        let name = format!("{}{}", model.name, if model.default { " (default)" } else { "" });
        [plain(&model.id), plain(&name), plain(&model.efforts.join(" "))]
    };
    table([heading(["MODEL", "NAME", "EFFORTS"])].into_iter().chain(models.iter().map(row)))
}
