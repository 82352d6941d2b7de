//! The folders and agents. The roster starts a session for each agent whose folder is listed.

mod names;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use actix::prelude::*;
use jiff::Timestamp;
use tandem_protocol::{AgentId, Change, Event, Explain, Folder, NewAgent, Outcome, Problem, Profile};
use tandem_storage::{AgentRecord, FolderRecord, Write};

use crate::services::Services;
use crate::session::{self, Session};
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
    /// Kept, so that a restart of the roster cuts no turn.
    pub sessions: Rc<RefCell<HashMap<AgentId, Handle<Session>>>>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    AddFolder(PathBuf, Answer<Folder>),
    RemoveFolder(PathBuf, Answer<()>),
    New(NewAgent, Answer<Profile>),
    Rename {
        agent: String,
        name: String,
        answer: Answer<()>,
    },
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

    fn is_listed(&self, folder: &Path) -> bool {
        self.folders.iter().any(|listed| listed.path == folder)
    }

    fn listed_agents(&self) -> Vec<&Profile> {
        self.agents.iter().map(|agent| &agent.profile).filter(|profile| self.is_listed(&profile.folder)).collect()
    }

    fn add_folder(&self, path: &Path) -> Plan<Folder> {
        let remedy = "Give the path of a folder that exists.";
        let path = path.canonicalize().explain(format_args!("Could not find the folder {}", path.display()), remedy)?;
        if !path.is_dir() {
            return Err(Problem::new(format!("{} is a file, not a folder.", path.display()), remedy));
        }
        if path.to_str().is_none() {
            return Err(Problem::new(
                format!("The path {} is not valid Unicode.", path.display()),
                "Rename the folder.",
            ));
        }
        let record = (!self.is_listed(&path)).then(|| FolderRecord { path: path.clone(), added: Timestamp::now() });
        Ok((record.map(Write::Folder).into_iter().collect(), Folder::at(&path)))
    }

    fn remove_folder(&self, path: &Path) -> Plan<()> {
        // A deleted folder cannot be resolved, but its parent usually can.
        let beside_parent = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let mut spellings = [Some(path.to_owned()), path.canonicalize().ok(), beside_parent()].into_iter().flatten();
        let listed = spellings.find(|path| self.is_listed(path)).ok_or_else(|| {
            Problem::new(format!("{} is not one of the folders.", path.display()), "`tandem folder list` shows them.")
        })?;
        let view = self.kept.services.view.borrow();
        if let Some(busy) = view.agents.iter().find(|agent| agent.profile.folder == listed && agent.state.is_busy()) {
            return Err(Problem::new(
                format!("{} is still working in that folder.", busy.profile.name),
                "Stop it first.",
            ));
        }
        Ok((vec![Write::RemoveFolder(listed)], ()))
    }

    fn create(&self, new: NewAgent) -> Plan<Profile> {
        let (mut writes, folder) = self.add_folder(&new.folder)?;
        let id = AgentId::random();
        let name = names::vacant(&self.listed_agents(), &new.name, &id)?;
        let NewAgent { provider, model, effort, permissions, .. } = new;
        let profile = Profile { id, name, provider, folder: folder.path, model, effort, permissions };
        tandem_providers::check_launch(&profile)?;
        writes.push(Write::Agent(AgentRecord { profile: profile.clone(), created: Timestamp::now() }));
        self.kept.services.store.record(Event::AgentCreated {
            agent: profile.id.clone(),
            name: profile.name.clone(),
            provider,
        });
        Ok((writes, profile))
    }

    fn rename(&self, agent: &str, name: &str) -> Plan<()> {
        let listed = self.listed_agents();
        let id = &names::resolve(&listed, agent)?.id;
        let mut record =
            self.agents.iter().find(|record| record.profile.id == *id).expect("it was just listed").clone();
        record.profile.name = names::vacant(&listed, name, id)?;
        Ok((vec![Write::Agent(record)], ()))
    }

    fn find(&self, agent: &str) -> Outcome<(Profile, Handle<Session>)> {
        let profile = names::resolve(&self.listed_agents(), agent)?.clone();
        let session = self.kept.sessions.borrow()[&profile.id].clone();
        Ok((profile, session))
    }

    /// The database comes first, and the roster is then read back from it, so the two cannot differ.
    fn carry_out<T: 'static>(&mut self, plan: Plan<T>, answer: Answer<T>, ctx: &mut Context<Self>) {
        let store = self.kept.services.store.clone();
        let work = async move {
            let (writes, result) = plan?;
            store.write(writes).await?;
            Ok((store.insist(store::Mail::LoadRoster).await?, result))
        };
        ctx.first(work, |outcome, roster, _| {
            answer.give(outcome.map(|(records, result)| {
                roster.adopt(records);
                result
            }));
        });
    }

    fn adopt(&mut self, (folders, agents): (Vec<FolderRecord>, Vec<AgentRecord>)) {
        (self.folders, self.agents) = (folders, agents);
        let services = &self.kept.services;
        let listed = self.listed_agents();
        services.publish(Change::Folders(self.folders.iter().map(|folder| Folder::at(&folder.path)).collect()));
        services.snapshot.tell(crate::snapshot::Mail::Profiles(listed.iter().copied().cloned().collect()));

        let mut sessions = self.kept.sessions.borrow_mut();
        let mut earlier = std::mem::take(&mut *sessions);
        for profile in listed {
            let session = earlier.remove(&profile.id).unwrap_or_else(|| {
                services.supervisor.start(session::KIND, &profile.name, |life| {
                    Session::new(session::Kept { services: services.clone(), life, profile: profile.clone() })
                })
            });
            session.life().set_name(&profile.name);
            sessions.insert(profile.id.clone(), session);
        }
        earlier.values().for_each(|session| session.life().end());
    }
}

supervised!(Roster);

impl Actor for Roster {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        ctx.first(self.kept.services.store.insist(store::Mail::LoadRoster), |records, roster, _| {
            // The store has raised the problem, and every change will meet it again.
            if let Ok(records) = records {
                roster.adopt(records);
            }
        });
    }
}

impl Handler<Mail> for Roster {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::AddFolder(path, answer) => self.carry_out(self.add_folder(&path), answer, ctx),
            Mail::RemoveFolder(path, answer) => self.carry_out(self.remove_folder(&path), answer, ctx),
            Mail::New(new, answer) => self.carry_out(self.create(new), answer, ctx),
            Mail::Rename { agent, name, answer } => self.carry_out(self.rename(&agent, &name), answer, ctx),
            Mail::Remove(agent, answer) => {
                let plan = self.find(&agent).map(|(profile, _)| (vec![Write::RemoveAgent(profile.id)], ()));
                self.carry_out(plan, answer, ctx);
            }
            Mail::Find(agent, answer) => answer.give(self.find(&agent)),
            Mail::Ready(answer) => answer.give(Ok(())),
        }
    }
}
