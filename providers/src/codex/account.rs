//! Who is signed in to Codex, and what it offers.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use tandem_protocol::{Abilities, Account, AccountState, Offer, OfferedModel, Outcome, Usage};
use tokio::time::timeout;

use super::usage::Meter;
use super::{list, serve};
use crate::Program;
use crate::dialect::Loose;
use crate::rpc::Server;

/// The network's silence must not make the whole account look broken.
const NETWORK_DEADLINE: Duration = Duration::from_secs(8);

pub async fn account(program: &Program) -> Outcome<Account> {
    program
        .probe(async |command| {
            let mut server = serve(command).await?;
            let sign_in = sign_in(&mut server).await?;
            let settings = server.call("config/read", json!({})).await?;
            let models = list(&mut server, "model/list", json!({}), usize::MAX).await?;
            let (who, config) = (who(&sign_in, &settings["config"]), &settings["config"]);
            let usage = match &who {
                Some(_) if sign_in["account"]["type"] == "chatgpt" => usage(&mut server, &sign_in["account"]).await,
                Some(who) => Usage { notes: vec![format!("Codex reports no limits for {who}.")], ..Usage::default() },
                None => Usage::default(),
            };
            let state = if who.is_some() { AccountState::Ready } else { AccountState::SignedOut };
            let offer = Offer { models: offered(&models, config), abilities: Abilities::ALL };
            Ok(Account { provider: program.provider, state, who, offer, usage })
        })
        .await
}

/// A ChatGPT account is described only with the network's help. That there is one is known without.
async fn sign_in(server: &mut Server) -> io::Result<Value> {
    if let Ok(Ok(sign_in)) = timeout(NETWORK_DEADLINE, server.call("account/read", json!({}))).await {
        return Ok(sign_in);
    }
    let mut status = server.call("getAuthStatus", json!({})).await?;
    status["account"] = json!({"type": status["authMethod"]});
    Ok(status)
}

fn who(sign_in: &Value, config: &Value) -> Option<String> {
    let account = &sign_in["account"];
    Some(match account["type"].as_str() {
        Some("chatgpt") => account["email"].as_str().unwrap_or("a ChatGPT account").to_owned(),
        Some("apiKey") => "an API key".to_owned(),
        // A model provider from the person's own settings needs no account.
        None if sign_in["requiresOpenaiAuth"] != false => return None,
        _ => format!("the model provider {}", config["model_provider"].text()),
    })
}

async fn usage(server: &mut Server, account: &Value) -> Usage {
    let asked = timeout(NETWORK_DEADLINE, server.call("account/rateLimits/read", Value::Null)).await;
    let mut meter = Meter::default();
    meter.update(&json!({"planType": account["planType"]}));
    let Ok(Ok(limits)) = asked else {
        let notes = vec!["Codex could not fetch the limits. Check the network connection.".to_owned()];
        return Usage { notes, ..meter.usage() };
    };
    meter.update(&limits["rateLimits"]);
    limits["rateLimitsByLimitId"].as_object().into_iter().flatten().for_each(|(_, bucket)| meter.update(bucket));
    meter.usage()
}

/// The model in the person's settings, or else the one that the list marks.
pub fn default_model<'a>(models: &'a [Value], config: &'a Value) -> Option<&'a str> {
    config["model"].as_str().or_else(|| models.iter().find(|model| model["isDefault"] == true)?["model"].as_str())
}

fn offered(models: &[Value], config: &Value) -> Vec<OfferedModel> {
    let default = default_model(models, config);
    let effort = |option: &Value| option["reasoningEffort"].text().to_owned();
    let read = |model: &Value| OfferedModel {
        id: model["model"].text().to_owned(),
        name: model["displayName"].text().to_owned(),
        description: model["description"].text().to_owned(),
        efforts: model["supportedReasoningEfforts"].list().iter().map(effort).collect(),
        default: model["model"].as_str() == default,
    };
    let mut offered: Vec<_> = models.iter().map(read).collect();
    if let Some(id) = default.filter(|_| !offered.iter().any(|model| model.default)) {
        let description = "Named in Codex's settings".to_owned();
        offered.insert(0, OfferedModel { id: id.into(), name: id.into(), description, efforts: vec![], default: true });
    }
    offered
}
