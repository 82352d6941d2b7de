//! The plan's limits, which Codex reports a bucket at a time.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;
use tandem_protocol::{Limit, Usage};

use crate::dialect::Loose;
use crate::shown;

/// The bucket that counts for every model. The others are named after theirs.
const ORDINARY: &str = "codex";

#[derive(Default)]
pub struct Meter {
    plan: Option<String>,
    credits: Option<String>,
    /// By bucket and window.
    limits: BTreeMap<(String, &'static str), Limit>,
}

impl Meter {
    /// What a report leaves out stays as it was.
    pub fn update(&mut self, bucket: &Value) {
        self.plan =
            bucket["planType"].as_str().filter(|plan| *plan != "unknown").map(shown::title).or(self.plan.take());
        self.credits = credits(&bucket["credits"]).or(self.credits.take());
        let id = bucket["limitId"].as_str().unwrap_or(ORDINARY);
        let model = (id != ORDINARY).then(|| bucket["limitName"].as_str().unwrap_or(id));
        for key in ["primary", "secondary", "individualLimit"] {
            let window = &bucket[key];
            let spent =
                || Some(100.0 - window["remainingPercent"].as_f64().filter(|_| window["limit"] != "unlimited")?);
            let Some(used) = window["usedPercent"].as_f64().or_else(spent) else { continue };
            let span = if key == "individualLimit" { "Spending".into() } else { span(&window["windowDurationMins"]) };
            let limit = Limit {
                label: model.map_or_else(|| span.clone(), |model| format!("{span}, {model}")),
                used_percent: used.round().clamp(0.0, 100.0) as u8,
                resets_at: window["resetsAt"].as_i64().and_then(|second| Timestamp::from_second(second).ok()),
                model: model.map(str::to_owned),
            };
            self.limits.insert((id.to_owned(), key), limit);
        }
    }

    pub fn usage(&self) -> Usage {
        let (limits, notes) = (self.limits.values().cloned().collect(), self.credits.iter().cloned().collect());
        Usage { plan: self.plan.clone(), limits, notes }
    }

    /// When the last of the used-up limits for this model resets.
    pub fn resets_at(&self, model: &str) -> Option<Timestamp> {
        let spent = self.limits.values().filter(|limit| limit.used_percent == 100 && limit.counts_for(Some(model)));
        spent.filter_map(|limit| limit.resets_at).max()
    }
}

fn span(minutes: &Value) -> String {
    match minutes.as_u64() {
        None | Some(0) => "Limit".into(),
        Some(60) => "Hour".into(),
        Some(1440) => "Day".into(),
        Some(10_080) => "Week".into(),
        Some(minutes) if minutes % 1440 == 0 => format!("{} days", minutes / 1440),
        Some(minutes) if minutes % 60 == 0 => format!("{} hours", minutes / 60),
        Some(minutes) => format!("{minutes} minutes"),
    }
}

fn credits(credits: &Value) -> Option<String> {
    match credits["balance"].text() {
        _ if credits["unlimited"] == true => Some("Credits: unlimited".into()),
        "" => None,
        balance => Some(format!("Credits: {balance}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_models_own_limit_holds_up_that_model_only_and_outlasts_a_sparse_report() {
        let window = |used, resets| json!({"usedPercent": used, "windowDurationMins": 10_080, "resetsAt": resets});
        let mut meter = Meter::default();
        meter.update(&json!({"limitId": "codex_x", "limitName": "GPT-X", "secondary": window(100, 900)}));
        meter.update(&json!({"limitId": "codex", "primary": window(40, 500), "planType": "pro"}));
        meter.update(&json!({"limitId": "codex", "primary": null, "planType": null}));
        let usage = meter.usage();
        assert_eq!(usage.limits.iter().map(|limit| &limit.label).collect::<Vec<_>>(), ["Week", "Week, GPT-X"]);
        assert_eq!(usage.plan.unwrap(), "Pro");
        assert_eq!((meter.resets_at("gpt-x"), meter.resets_at("gpt-y")), (Timestamp::from_second(900).ok(), None));
    }
}
