//! The plan's limits. A report has them all; after that, each answer brings news of the main ones.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};
use tandem_protocol::{Limit, Usage};

use crate::shown;

/// Each window's key, its span, and the model that alone it counts for.
const WINDOWS: [(&str, &str, Option<&str>); 4] = [
    ("five_hour", "5 hours", None),
    ("seven_day", "Week", None),
    ("seven_day_opus", "Week", Some("Opus")),
    ("seven_day_sonnet", "Week", Some("Sonnet")),
];

pub fn request() -> Value {
    json!({"subtype": "get_usage", "skip_behaviors": true})
}

#[derive(Default)]
pub struct Meter {
    plan: Option<String>,
    extra: Option<String>,
    /// By label.
    limits: BTreeMap<String, Limit>,
}

impl Meter {
    pub fn read_report(&mut self, report: &Value) {
        self.plan = report["subscription_type"].as_str().map(shown::title);
        let limits = &report["rate_limits"];
        let scoped = limits["model_scoped"].as_array().into_iter().flatten();
        let scoped = scoped.filter_map(|window| Some((window, "Week", Some(window["display_name"].as_str()?))));
        for (window, span, model) in
            WINDOWS.map(|(key, span, model)| (&limits[key], span, model)).into_iter().chain(scoped)
        {
            let resets_at = window["resets_at"].as_str().and_then(|time| time.parse().ok());
            self.set(span, model, window["utilization"].as_f64(), resets_at);
        }
        let extra = &limits["extra_usage"];
        self.extra = (extra["is_enabled"] == true).then(|| match extra["utilization"].as_f64() {
            Some(used) => format!("Extra usage: {used:.0}% of the month's limit used"),
            None => "Extra usage: on".to_owned(),
        });
    }

    /// Here the shares are fractions.
    pub fn read_news(&mut self, news: &Value) {
        for (key, span, model) in WINDOWS {
            let is_subject = news["rateLimitType"] == key;
            let window = news["unifiedWindows"].get(key).or(is_subject.then_some(news)).unwrap_or(&Value::Null);
            let used =
                if is_subject && news["status"] == "rejected" { Some(1.0) } else { window["utilization"].as_f64() };
            self.set(span, model, used.map(|share| share * 100.0), reset(window));
        }
    }

    fn set(&mut self, span: &str, model: Option<&str>, used: Option<f64>, resets_at: Option<Timestamp>) {
        let Some(used) = used else { return };
        let label = model.map_or_else(|| span.to_owned(), |model| format!("{span}, {model}"));
        // A limit shows as spent only when it is.
        let used_percent = if used >= 100.0 { 100 } else { used.round().clamp(0.0, 99.0) as u8 };
        self.limits.insert(label.clone(), Limit { label, used_percent, resets_at, model: model.map(str::to_owned) });
    }

    pub fn usage(&self) -> Usage {
        let (limits, notes) = (self.limits.values().cloned().collect(), self.extra.iter().cloned().collect());
        Usage { plan: self.plan.clone(), limits, notes }
    }
}

pub fn reset(news: &Value) -> Option<Timestamp> {
    Timestamp::from_second(news["resetsAt"].as_i64()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_changes_its_own_windows_and_leaves_the_rest_of_the_report() {
        let mut meter = Meter::default();
        meter.read_report(&json!({"subscription_type": "max", "rate_limits": {
            "five_hour": {"utilization": 12, "resets_at": "1970-01-01T00:01:00+00:00"},
            "seven_day": {"utilization": 99.7, "resets_at": null},
            "seven_day_opus": null,
            "model_scoped": [{"display_name": "Fable", "utilization": 40}],
            "extra_usage": {"is_enabled": true, "utilization": 25.2},
        }}));
        assert_eq!(meter.usage().limits[0].resets_at, Timestamp::from_second(60).ok());
        meter.read_news(&json!({"status": "rejected", "rateLimitType": "five_hour", "resetsAt": 90}));
        let Usage { plan, limits, notes } = meter.usage();
        let shown: Vec<_> = limits.iter().map(|limit| (&*limit.label, limit.used_percent)).collect();
        assert_eq!(shown, [("5 hours", 100), ("Week", 99), ("Week, Fable", 40)]);
        assert!(limits[2].counts_for(Some("fable")) && !limits[2].counts_for(Some("opus")));
        assert_eq!((plan.unwrap(), &*notes[0]), ("Max".into(), "Extra usage: 25% of the month's limit used"));
    }
}
