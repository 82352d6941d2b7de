//! Who is signed in to Grok, what it offers, and how much of the plan is left.

use std::time::Duration;

use serde_json::{Value, json};
use tandem_protocol::{Abilities, Account, AccountState, Limit, Offer, OfferedModel, Outcome, Usage};

use crate::Program;
use crate::acp::{options, serve};
use crate::dialect::Loose;

const API_KEY: &str = "xai.api_key";
/// The bill comes over the network, whose silence must not make the whole account look broken.
const BILLING_DEADLINE: Duration = Duration::from_secs(8);

pub async fn account(program: &Program) -> Outcome<Account> {
    let asked = program.probe(async |mut command| {
        let (mut server, hello) = serve(command.args(super::ARGUMENTS)).await?;
        let sign_in = server.call("_x.ai/auth/info", json!({})).await?;
        let mut account = Account::new(program.provider, AccountState::Ready);
        // Grok takes images though it advertises that it does not.
        account.offer = Offer { models: models(&hello["_meta"]["modelState"]), abilities: Abilities::ALL };
        match sign_in["methodId"].as_str() {
            None => account.state = AccountState::SignedOut,
            Some(API_KEY) => {
                account.who = Some("an API key".to_owned());
                account.usage.notes.push("Grok reports no limits for an API key.".to_owned());
            }
            Some(_) => {
                account.who = Some(sign_in["email"].as_str().unwrap_or("a Grok account").to_owned());
                match tokio::time::timeout(BILLING_DEADLINE, server.call("_x.ai/billing", json!({}))).await {
                    Ok(Ok(billing)) => account.usage = usage(&billing),
                    _ => account.usage.notes.push("Grok could not fetch the limits. Check the connection.".to_owned()),
                }
            }
        }
        Ok(account)
    });
    asked.await
}

fn models(state: &Value) -> Vec<OfferedModel> {
    let model = |model: &Value| OfferedModel {
        efforts: model["_meta"]["reasoningEfforts"].list().iter().map(|effort| effort["id"].text().into()).collect(),
        default: model["modelId"] == state["currentModelId"],
        ..options::offered(model, "modelId")
    };
    state["availableModels"].list().iter().map(model).collect()
}

/// Every field may be absent, and a sum of nothing is.
pub fn usage(billing: &Value) -> Usage {
    let (config, period) = (&billing["config"], &billing["config"]["currentPeriod"]);
    let dollars = |field: &str| config[field]["val"].as_f64().unwrap_or(0.0).abs() / 100.0;
    let of_allowance = || (dollars("monthlyLimit") > 0.0).then(|| 100.0 * dollars("used") / dollars("monthlyLimit"));
    let used = config["creditUsagePercent"].as_f64().or_else(of_allowance).or(period.is_object().then_some(0.0));
    let limit = used.map(|used| Limit {
        label: if period["type"].text().to_lowercase().contains("week") { "Week" } else { "Month" }.to_owned(),
        used_percent: used.round().clamp(0.0, 100.0) as u8,
        resets_at: [&period["end"], &config["billingPeriodEnd"]].into_iter().find_map(|end| end.text().parse().ok()),
        model: None,
    });
    let (cap, prepaid) = (dollars("onDemandCap"), dollars("prepaidBalance"));
    let extra = (cap > 0.0).then(|| format!("On demand: ${:.2} of ${cap:.2} spent.", dollars("onDemandUsed")));
    let credit = (prepaid > 0.0).then(|| format!("Prepaid credit: ${prepaid:.2}."));
    Usage {
        plan: billing["subscription_tier"].as_str().map(str::to_owned),
        limits: limit.into_iter().collect(),
        notes: extra.into_iter().chain(credit).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bill_gives_the_limit_and_the_extras_and_an_empty_one_gives_nothing() {
        let period = json!({"type": "USAGE_PERIOD_TYPE_WEEKLY", "end": "2030-01-07T00:00:00+00:00"});
        let config = json!({"creditUsagePercent": 41.6, "currentPeriod": period, "onDemandCap": {"val": 5000}, "onDemandUsed": {}});
        let Usage { plan, limits, notes } = usage(&json!({"config": config, "subscription_tier": "SuperGrok"}));
        let resets_at = "2030-01-07T00:00:00Z".parse().ok();
        assert_eq!(limits, [Limit { label: "Week".into(), used_percent: 42, resets_at, model: None }]);
        assert_eq!((plan.unwrap(), notes), ("SuperGrok".into(), vec!["On demand: $0.00 of $50.00 spent.".into()]));
        assert_eq!(usage(&json!({"config": null})), Usage::default());
    }
}
