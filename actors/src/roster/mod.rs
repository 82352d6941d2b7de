//! The folders and agents. The roster starts a session for each agent whose folder is listed.

mod agents;
mod folders;
mod names;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use actix::prelude::*;
use tandem_protocol::{AgentId, Change, Choices, Folder, Outcome, Profile, Trust};
use tandem_storage::{AgentRecord, FolderRecord, Write};

pub use self::agents::{Name, Recruit, choose};
pub use self::folders::resolve_folder;
pub use self::names::MIN_ID_CHARS;
use crate::accounts::Accounts;
use crate::services::Services;
use crate::session::{self, Session, WarmFew};
use crate::store;
use crate::supervision::{Answer, Handle, Within, supervised};

pub struct Roster {
    kept: Kept,
    folders: Vec<FolderRecord>,
    agents: Vec<AgentRecord>,
}

#[derive(Clone)]
pub struct Kept {
    pub services: Services,
    pub accounts: Handle<Accounts>,
    pub warm: WarmFew,
    /// Kept, so that a restart of the roster cuts no turn.
    pub sessions: Rc<RefCell<HashMap<AgentId, Handle<Session>>>>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    /// What the person has decided about the folder stands.
    AddFolder(PathBuf, Trust, Answer<Folder>),
    Trust(PathBuf, Trust, Option<Answer<()>>),
    RemoveFolder(PathBuf, Answer<()>),
    New(Box<Recruit>, Answer<Profile>),
    Choose(AgentId, Choices, Option<Answer<()>>),
    Rename {
        agent: String,
        name: String,
        answer: Answer<()>,
    },
    CheckName(String, Answer<()>),
    Remove(String, Answer<()>),
    Find(String, Answer<(Profile, Handle<Session>)>),
    /// Answered once the roster has been loaded and published.
    Ready(Answer<()>),
}

impl Handle<Roster> {
    pub fn find(&self, agent: &str) -> impl Future<Output = Outcome<(Profile, Handle<Session>)>> + use<> {
        let agent = agent.to_owned();
        self.insist(move |answer| Mail::Find(agent.clone(), answer))
    }
}

/// What a command will write, and what it will then answer.
type Plan<T> = Outcome<(Vec<Write>, T)>;

impl Roster {
    pub fn new(kept: Kept) -> Self {
        Self { kept, folders: Vec::new(), agents: Vec::new() }
    }

    fn listed_agents(&self) -> Vec<&Profile> {
        self.agents
            .iter()
            .map(|agent| &agent.profile)
            .filter(|profile| self.folder(&profile.folder).is_some())
            .collect()
    }

    fn find(&self, agent: &str) -> Outcome<(Profile, Handle<Session>)> {
        let profile = names::resolve(&self.listed_agents(), agent)?.clone();
        let session = self.kept.sessions.borrow()[&profile.id].clone();
        Ok((profile, session))
    }

    /// The database comes first, and the roster is then read back from it, so the two cannot differ.
    fn carry_out<T: 'static>(&mut self, plan: Plan<T>, answer: Option<Answer<T>>, ctx: &mut Context<Self>) {
        let store = self.kept.services.store.clone();
        let work = async move {
            let (writes, result) = plan?;
            store.write(writes).await?;
            Ok((store.insist(store::Mail::LoadRoster).await?, result))
        };
        ctx.first(work, |outcome: Outcome<_>, roster, ctx| {
            let outcome = outcome.map(|(records, result)| {
                (roster.folders, roster.agents) = records;
                roster.publish(ctx);
                result
            });
            if let Some(answer) = answer {
                answer.give(outcome);
            }
        });
    }

    /// To the snapshot and to the sessions.
    fn publish(&mut self, ctx: &mut Context<Self>) {
        let Kept { services, accounts, warm, sessions } = &self.kept;
        let listed = self.listed_agents();
        let folders = self.folders.iter().map(|folder| Folder::at(&folder.path, folder.trust));
        services.publish(Change::Folders(folders.collect()));
        services.snapshot.tell(crate::snapshot::Mail::Profiles(listed.iter().copied().cloned().collect()));

        let mut sessions = sessions.borrow_mut();
        let mut earlier = std::mem::take(&mut *sessions);
        for profile in listed {
            let trust = self.folder(&profile.folder).expect("it was just listed").trust;
            let session = match earlier.remove(&profile.id) {
                Some(session) => {
                    session.life().set_name(&profile.name);
                    session.tell(session::Mail::Setup(profile.clone(), trust));
                    session
                }
                None => services.supervisor.start(session::KIND, &profile.name, |life| {
                    let (services, accounts, warm) = (services.clone(), accounts.clone(), warm.clone());
                    let (roster, profile) = (ctx.address(), profile.clone());
                    Session::new(session::Kept { services, accounts, roster, warm, life, profile, trust })
                }),
            };
            sessions.insert(profile.id.clone(), session);
        }
        earlier.values().for_each(|session| session.life().end());
    }
}

supervised!(Roster);

impl Actor for Roster {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        ctx.first(self.kept.services.store.insist(store::Mail::LoadRoster), |records, roster, ctx| {
            // The store has raised the problem, and every change will meet it again.
            if let Ok(records) = records {
                (roster.folders, roster.agents) = records;
                roster.publish(ctx);
            }
        });
        ctx.on_each(self.kept.services.changes(|snapshot| snapshot.settings.clone()), |(), roster, ctx| {
            roster.publish(ctx)
        });
    }
}

impl Handler<Mail> for Roster {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::AddFolder(path, trust, answer) => self.carry_out(self.add_folder(&path, trust), Some(answer), ctx),
            Mail::Trust(path, trust, answer) => self.carry_out(self.trust_folder(&path, trust), answer, ctx),
            Mail::RemoveFolder(path, answer) => self.carry_out(self.remove_folder(&path), Some(answer), ctx),
            Mail::New(recruit, answer) => {
                ctx.first(self.kept.services.store.insist(store::Mail::LoadOwners), |owners, roster, ctx| {
                    roster.carry_out(owners.and_then(|owners| roster.create(*recruit, &owners)), Some(answer), ctx);
                });
            }
            Mail::Choose(agent, choices, answer) => {
                let plan = self.change(agent.as_str(), |profile| Ok(choose(profile, choices)));
                self.carry_out(plan, answer, ctx);
            }
            Mail::Rename { agent, name, answer } => self.carry_out(self.rename(&agent, &name), Some(answer), ctx),
            Mail::CheckName(name, answer) => {
                answer.give(names::vacant(&self.listed_agents(), &name, &AgentId::random()).map(drop));
            }
            Mail::Remove(agent, answer) => {
                let plan = self.find(&agent).map(|(profile, _)| (vec![Write::RemoveAgent(profile.id)], ()));
                self.carry_out(plan, Some(answer), ctx);
            }
            Mail::Find(agent, answer) => answer.give(self.find(&agent)),
            Mail::Ready(answer) => answer.give(Ok(())),
        }
    }
}
