//! The only writer of the snapshot. Subscribers read the latest one, so a slow one costs the hub nothing.

use std::collections::HashMap;

use actix::prelude::*;
use tandem_protocol::{Agent, AgentId, AgentState, Change, OpenProblem, Profile, Snapshot, Vitals};
use tandem_storage::redact;
use tokio::sync::watch;

use crate::supervision::{Answer, supervised};

pub struct SnapshotActor {
    kept: watch::Sender<Snapshot>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    Set(Change),
    /// The roster's agents. Those already listed keep their state.
    Profiles(Vec<Profile>),
    State(AgentId, AgentState, Vitals),
    Raise(OpenProblem),
    Clear(String),
    /// The subscription includes everything that was published before it.
    Subscribe(Answer<watch::Receiver<Snapshot>>),
}

impl SnapshotActor {
    pub fn new(kept: watch::Sender<Snapshot>) -> Self {
        Self { kept }
    }
}

supervised!(SnapshotActor);

impl Actor for SnapshotActor {
    type Context = Context<Self>;
}

impl Handler<Mail> for SnapshotActor {
    type Result = ();

    fn handle(&mut self, mail: Mail, _: &mut Context<Self>) {
        let published = &self.kept;
        match mail {
            Mail::Set(change) => published.send_modify(|snapshot| snapshot.apply(change)),
            Mail::Profiles(profiles) => published.send_modify(|snapshot| {
                let mut earlier: HashMap<AgentId, (AgentState, Vitals)> =
                    snapshot.agents.drain(..).map(|agent| (agent.profile.id, (agent.state, agent.vitals))).collect();
                let agent = |profile: Profile| {
                    let (state, vitals) = earlier.remove(&profile.id).unwrap_or_default();
                    Agent { profile, state, vitals }
                };
                snapshot.agents = profiles.into_iter().map(agent).collect();
            }),
            Mail::State(id, state, vitals) => published.send_modify(|snapshot| {
                if let Some(agent) = snapshot.agents.iter_mut().find(|agent| agent.profile.id == id) {
                    (agent.state, agent.vitals) = (state, vitals);
                }
            }),
            Mail::Raise(mut open) => published.send_modify(|snapshot| {
                open.problem.cause = redact(&open.problem.cause).into_owned();
                snapshot.problems.retain(|other| other.source != open.source);
                snapshot.problems.push(open);
            }),
            Mail::Clear(source) => {
                published.send_modify(|snapshot| snapshot.problems.retain(|open| open.source != source))
            }
            Mail::Subscribe(answer) => answer.give(Ok(published.subscribe())),
        }
    }
}
