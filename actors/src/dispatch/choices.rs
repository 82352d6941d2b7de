//! Checks what is chosen for an agent against what its provider offers.

use tandem_protocol::{
    Abilities, AccountState, Brain, Choices, Outcome, PER_AGENT, PROVIDERS_CHOICE, Permissions, Problem, Profile,
    Provider, permissions_key,
};

use super::Hub;
use crate::roster;

impl Hub {
    /// `lack` completes a sentence about the provider. One that cannot be asked is left to refuse for itself.
    pub(super) async fn require(&self, provider: Provider, able: fn(&Abilities) -> bool, lack: &str) -> Outcome<()> {
        let account = self.accounts.recall(provider).await?;
        if account.state == AccountState::Ready && !able(&account.offer.abilities) {
            return Err(Problem::new(format!("{provider} {lack}."), "Do without, or use another provider."));
        }
        Ok(())
    }

    /// A new model drops an effort that it does not have.
    pub(super) async fn check_change(&self, profile: &Profile, mut choices: Choices) -> Outcome<Choices> {
        let wanted = roster::choose(profile.clone(), choices.clone());
        let (provider, model, brain) = (wanted.provider, wanted.model.as_deref(), wanted.brain.as_ref());
        needs_model(brain, model)?;
        self.check_choices(provider, &choices, model, brain).await?;
        let kept = Choices { effort: wanted.effort.clone(), ..Choices::default() };
        if choices.model.is_some() && self.check_choices(provider, &kept, model, brain).await.is_err() {
            choices.effort = Some(PROVIDERS_CHOICE.into());
        }
        Ok(choices)
    }

    /// Any model is let through, since providers know more names than they list.
    pub(super) async fn check_choices(
        &self,
        provider: Provider,
        choices: &Choices,
        model: Option<&str>,
        brain: Option<&Brain>,
    ) -> Outcome<()> {
        if let Some(shared) = self.services.settings().permissions(provider)
            && choices.permissions.is_some_and(|own| own != shared)
        {
            let key = permissions_key(provider);
            return Err(Problem::new(
                format!("The setting {key} gives all of {provider}'s agents another mode."),
                format!("Hand the choice back first, with `tandem settings set {key} {PER_AGENT}`."),
            ));
        }
        if choices.plan == Some(true) {
            self.require(provider, |can| can.plan, "has no plan mode").await?;
        }
        if choices.permissions == Some(Permissions::Auto) {
            self.require(provider, |can| can.auto, "has no reviewer for the mode auto").await?;
        }
        let Some(effort) = chosen(choices.effort.as_deref()) else { return Ok(()) };
        if brain.is_some_and(|brain| brain.endpoint.is_some()) {
            return Ok(());
        }
        let offer = self.accounts.recall(provider).await?.offer;
        let listed = offer.model(chosen(model));
        let mut efforts: Vec<&str> = Vec::new();
        for level in
            offer.models.iter().filter(|one| listed.is_none_or(|listed| listed == *one)).flat_map(|one| &one.efforts)
        {
            if !efforts.contains(&level.as_str()) {
                efforts.push(level);
            }
        }
        if offer.models.is_empty() || efforts.contains(&effort) {
            return Ok(());
        }
        efforts.push(PROVIDERS_CHOICE);
        let owner = listed.map_or(provider.to_string(), |model| format!("The model {}", model.id));
        Err(Problem::new(
            format!("{owner} has no effort \"{effort}\"."),
            format!("Use one of: {}.", efforts.join(", ")),
        ))
    }

    /// The brain as it will be kept.
    pub(super) async fn check_brain(
        &self,
        provider: Provider,
        brain: Option<Brain>,
        choices: &Choices,
    ) -> Outcome<Option<Brain>> {
        let Some(mut brain) = brain.filter(|brain| *brain != Brain::default()) else { return Ok(None) };
        brain.endpoint = brain.endpoint.as_deref().map(check_endpoint).transpose()?;
        // What was typed is not repeated: it may be the key itself.
        let is_name = |name: &String| {
            !name.is_empty()
                && name.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_')
        };
        if !brain.key_variable.as_ref().is_none_or(is_name) {
            let remedy = "Put the key in a variable such as MY_API_KEY, and give that name, in capitals.";
            return Err(Problem::new("That is not the name of an environment variable.", remedy));
        }
        if brain.context_window == Some(0) {
            return Err(Problem::new("A context cannot hold 0 tokens.", "Give its size, such as 32768."));
        }
        needs_model(Some(&brain), chosen(choices.model.as_deref()))?;
        self.require(provider, |can| can.brain, "takes its model server from its own settings only").await?;
        Ok(Some(brain))
    }
}

fn chosen(typed: Option<&str>) -> Option<&str> {
    typed.map(str::trim).filter(|typed| !typed.is_empty() && *typed != PROVIDERS_CHOICE)
}

fn needs_model(brain: Option<&Brain>, model: Option<&str>) -> Outcome<()> {
    if brain.is_some_and(|brain| brain.endpoint.is_some()) && model.is_none() {
        return Err(Problem::new("An endpoint needs a model.", "Give the name that the server knows it by."));
    }
    Ok(())
}

fn check_endpoint(typed: &str) -> Outcome<String> {
    let url = url::Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        Problem::new("The endpoint is not a web address.", "Give one such as http://127.0.0.1:11434.")
    })?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        let remedy = "Leave that out. A key goes in an environment variable.";
        return Err(Problem::new(
            "The endpoint's address holds a login or a query, which would be shown and stored.",
            remedy,
        ));
    }
    Ok(url.as_str().trim_end_matches('/').to_owned())
}
