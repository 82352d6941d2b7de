//! From the handshake to a thread that will take a prompt.

use serde_json::{Value, json};
use tandem_protocol::{Item, Problem, Provider};

use super::{Codex, Purpose, goal};
use crate::codex::trust::Trust;
use crate::codex::{brain, is_unknown_thread, records};
use crate::dialect::{Loose, Output};
use crate::writers::Claim;
use crate::{Event, Exit, TurnEnd, program};

pub enum Step {
    Initialize,
    Config,
    Models,
    Hooks,
    /// Merely opening a thread would have Codex pursue its goal, with whatever access the thread was left with.
    Goal,
    PauseGoal,
    Resume(String),
    Start,
    /// Codex opens its store of histories at first use, which would otherwise be on the way to the first token.
    /// Reading an item of any recorded thread gets that done.
    FindAny,
    ReadAny,
}

impl Codex {
    pub(super) fn on_opening(&mut self, step: Step, result: Result<&Value, &str>, out: &mut Output) {
        let learned = result.unwrap_or(&Value::Null);
        match (step, result) {
            (Step::Initialize, Ok(_)) => return self.ask_ahead(out),
            (Step::Config, _) => self.settings.config = learned["config"].clone(),
            (Step::Models, _) => self.settings.models = learned["data"].list().to_vec(),
            (Step::Hooks, _) => self.settings.hooks = Trust::reviewed_hooks(learned),
            (Step::Goal, _) if goal::is_active(learned) => {
                let mut params = goal::pause();
                params["threadId"] = json!(self.to_resume);
                return self.call(Purpose::Open(Step::PauseGoal), goal::SET, params, out);
            }
            (Step::Goal, _) => {}
            (Step::PauseGoal, Ok(paused)) => out.events.push(Event::Item(Item::note(goal::report(paused)))),
            (step @ (Step::Resume(_) | Step::Start), Ok(opened)) => {
                self.recorded = matches!(step, Step::Resume(_));
                return self.on_opened(opened, out);
            }
            (Step::Resume(thread), Err(_)) if let Some(damage) = records::damage(&thread) => {
                return out.events.push(Event::Exited(Exit::Refused(damage)));
            }
            (Step::Resume(_), Err(error)) if is_unknown_thread(error) => return self.open_thread(out),
            (Step::Initialize | Step::PauseGoal | Step::Resume(_) | Step::Start, Err(error)) => {
                return out.events.push(Event::Exited(Exit::Refused(refusal(error))));
            }
            (Step::FindAny, _) if let Some(any) = learned["data"][0]["id"].as_str() => {
                let params = json!({"threadId": any, "limit": 1});
                return self.call(Purpose::Open(Step::ReadAny), "thread/items/list", params, out);
            }
            (Step::FindAny | Step::ReadAny, _) => return out.events.push(Event::Ready),
        }
        self.awaited -= 1;
        if self.awaited == 0 {
            self.open_thread(out);
        }
    }

    /// A resumed thread reports the choices that it was left with, so the defaults have to be asked for.
    fn ask_ahead(&mut self, out: &mut Output) {
        out.frames.push(json!({"method": "initialized"}));
        let profile = &self.settings.profile;
        let mut questions = vec![(Step::Config, "config/read", json!({"cwd": profile.folder}))];
        if profile.brain.as_ref().is_none_or(|brain| brain.endpoint.is_none()) {
            questions.push((Step::Models, "model/list", json!({})));
        }
        if matches!(self.settings.trust, Trust::Granted(_)) {
            questions.push((Step::Hooks, "hooks/list", json!({"cwds": [profile.folder]})));
        }
        if let Some(thread) = &self.to_resume {
            questions.push((Step::Goal, "thread/goal/get", json!({"threadId": thread})));
        }
        self.awaited = questions.len();
        for (step, method, params) in questions {
            self.call(Purpose::Open(step), method, params, out);
        }
    }

    pub(super) fn open_thread(&mut self, out: &mut Output) {
        let profile = &self.settings.profile;
        let mut params = json!({"config": self.settings.thread_config()});
        // Naming a model would move a resumed thread from its own model provider to the default one.
        let provider = brain::provider(profile.brain.as_ref());
        if provider.is_some() || self.to_resume.is_none() {
            params["model"] = json!(profile.model);
            params["modelProvider"] = json!(provider);
        }
        match self.to_resume.take() {
            Some(thread) => {
                params["threadId"] = json!(thread);
                params["cwd"] = json!(profile.folder);
                params["excludeTurns"] = true.into();
                self.call(Purpose::Open(Step::Resume(thread)), "thread/resume", params, out);
            }
            // It takes the process's folder. Given a `cwd`, Codex may write into its settings that it trusts that.
            None => {
                params["permissions"] = self.settings.starting_sandbox().into();
                self.call(Purpose::Open(Step::Start), "thread/start", params, out);
            }
        }
    }

    fn on_opened(&mut self, opened: &Value, out: &mut Output) {
        let thread = opened["thread"]["id"].text();
        (self.thread, self.settings.in_force) = (Some(Claim::new(thread)), Value::Null);
        self.acknowledge_command(out);
        out.events.push(Event::Opened { conversation: thread.to_owned() });
        out.events.extend(self.settings.adopt(opened));
        if self.turn.is_some() {
            return self.end_here(None, TurnEnd::Completed, out);
        }
        if self.recorded || !self.held.is_empty() {
            out.events.push(Event::Ready);
        } else {
            let params = json!({"limit": 1, "useStateDbOnly": true, "modelProviders": []});
            self.call(Purpose::Open(Step::FindAny), "thread/list", params, out);
        }
        self.send_held(out);
        self.call(Purpose::Skills, "skills/list", json!({}), out);
    }
}

fn refusal(error: &str) -> Problem {
    let remedy = match error {
        _ if error.contains("active writer") => "Close it in the other program, then send the message again.".into(),
        _ if error.contains(brain::PROVIDER) => {
            "It was begun with an endpoint or a key. Fork it to go on without.".into()
        }
        _ if error.contains("no longer configured") => "Put that provider back in Codex's config.toml.".into(),
        _ if error.contains("config") => "Mend Codex's config.toml, then send the message again.".into(),
        _ if error.contains("archived") => "Then send the message again.".into(),
        _ => program::reinstall_remedy(Provider::Codex),
    };
    Problem::new(format!("Codex could not open the conversation: {}.", error.trim().trim_end_matches('.')), remedy)
}
