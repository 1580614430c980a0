//! What every operation is given: the configuration, who is asking, and the way to the store.

use std::cell::Cell;
use std::path::PathBuf;

use crate::agents;
use crate::config::{Config, Policy, Timestamp};
use crate::error::{Error, Result};
use crate::learn::{Author, links};
use crate::model::{Aliases, Channel, Evidence, Memory, Scope, ScopeId, Session, SessionStatus, Source};
use crate::project;
use crate::repo::Repo;
use crate::store::{Filter, LockWait, Store, Writer};
use crate::text::{Redacted, path};

/// Set by the surface. Nothing in an operation's input can change it.
#[derive(Debug, Clone)]
pub struct Caller {
    pub channel: Channel,
    /// The agent's name, or `user`.
    pub name: Redacted,
    /// The agent's own id for its session, which ties its calls to what its hooks record.
    pub session: Option<Redacted>,
}

impl Caller {
    /// The most that this caller's own word can be worth.
    pub fn evidence(&self) -> Evidence {
        match self.channel {
            channel if channel.is_agent() => Evidence::AgentInferred,
            // The user chose the program that holds the token, but its words need not be theirs.
            Channel::Http => Evidence::SystemConfigured,
            _ => Evidence::UserStated,
        }
    }

    /// Keeps an act for the user.
    pub fn must_be_user(&self, act: &str, command: &str) -> Result<()> {
        if self.channel.is_agent() {
            return Err(Error::users_only(act, command));
        }
        Ok(())
    }
}

pub struct App {
    pub config: Config,
    pub caller: Caller,
    /// The repository around the working folder.
    pub repo: Repo,
    /// Whether the store was opened for writing.
    pub(super) has_written: Cell<bool>,
}

impl App {
    pub fn new(config: Config, caller: Caller) -> Self {
        let repo = project::of_command(&config, &caller.name, caller.session.as_deref());
        Self { repo, config, caller, has_written: Cell::new(false) }
    }

    pub fn now(&self) -> Timestamp {
        self.config.now()
    }

    /// An agent that could switch `enforce` off would not be held by it.
    pub fn must_be_user_under_enforce(&self, act: &str, command: &str) -> Result<()> {
        if self.config.settings.policy == Policy::Enforce {
            return self.caller.must_be_user(&format!("{act} under the enforce policy"), command);
        }
        Ok(())
    }

    pub fn store_path(&self) -> PathBuf {
        self.repo.store_path(&self.config)
    }

    /// For reading. It creates nothing, and works where the store is read-only.
    pub fn reader(&self) -> Result<Store> {
        let store = Store::open_to_read(&self.store_path())?;
        if self.store_path().exists() {
            // Where this cannot be done, what is already stored is still worth reading.
            let _ = super::react::drain_spool(&store, &self.config, usize::MAX);
        }
        Ok(store)
    }

    /// For writing, created if need be.
    pub fn store(&self) -> Result<Store> {
        let store = Store::open(&self.store_path(), LockWait::Command)?;
        self.has_written.set(true);
        super::react::drain_spool(&store, &self.config, usize::MAX)?;
        Ok(store)
    }

    /// One transaction. An error changes nothing.
    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        if self.config.settings.policy != Policy::Enforce || !self.caller.channel.is_agent() {
            return self.store()?.write(work);
        }
        // Many commands can put a rule out of use, so it is their outcome that is checked.
        self.store()?.write(|store| {
            let before = store.live_rules(None)?;
            let done = work(store)?;
            let after = store.live_rules(None)?;
            let still_holds = |rule: &Memory| {
                let now = after.binary_search_by(|it| rule.row.cmp(&it.row)).ok().map(|at| &after[at]);
                now.is_some_and(|now| now.pinned >= rule.pinned && now.is_users_own_rule() >= rule.is_users_own_rule())
            };
            let is_users = |rule: &&Memory| rule.evidence == Evidence::UserStated || rule.is_users_own_rule();
            match before.iter().filter(is_users).find(|rule| !still_holds(rule)) {
                Some(lifted) => Err(Error::users_only(
                    "lift a rule under the enforce policy",
                    &format!("forget {}", lifted.id.short()),
                )),
                None => Ok(done),
            }
        })
    }

    /// Links what a write has just added. The write stands whatever happens, and `sleep` makes up for a miss.
    pub(super) fn link_newest(&self) {
        if self.store_path().exists() {
            let _ = Store::open(&self.store_path(), LockWait::Hook).and_then(|store| links::link_newest(&store));
        }
    }

    pub fn author<'a>(&self, store: &'a Writer<'a>, session: Option<&Session>) -> Author<'a> {
        let Caller { channel, name, .. } = &self.caller;
        // An MCP client chooses its own name.
        let is_posing = channel.is_agent() && name.trim().eq_ignore_ascii_case(Source::USER);
        let source = Source::new(*channel, if is_posing { "an agent".into() } else { name.clone() });
        Author { store, source: source.in_session(session), now: self.now() }
    }

    pub fn session(&self, store: &Store, named: Option<&str>) -> Result<Option<Session>> {
        named.map(|id| store.session(id)).transpose()
    }

    /// The session that the calling agent's hooks are recording, so that hooks and tools share one.
    pub fn hook_session(&self, store: &Store, scope: ScopeId, agent: &str) -> Result<Option<Session>> {
        const ACTIVE_MINUTES: u32 = 10;
        let named = self.caller.session.as_ref().map(|id| store.agent_session(agent, id)).transpose()?;
        match named {
            // After `/clear`, Claude Code's MCP server still has the id of the session that ended.
            Some(Some(session)) if session.status == SessionStatus::Ended => {}
            Some(known) => return Ok(known.filter(|session| session.scope == scope)),
            None if !self.caller.channel.is_agent() => return Ok(None),
            None => {}
        }
        let mut active =
            store.sessions(&Filter { since: self.now().minus_minutes(ACTIVE_MINUTES), ..Filter::in_scope(scope) })?;
        active.retain(|session| session.external_id.is_some() && session.status != SessionStatus::Ended);
        // A client that Engram does not know by name may be any agent.
        active.retain(|session| *session.agent == *agent || agents::named(agent).is_err());
        Ok(active.pop().filter(|_| active.is_empty()))
    }

    /// An MCP server that was not told its client's folder would keep all projects in one scope, and find nothing.
    pub fn must_know_repository(&self) -> Result<()> {
        if self.caller.channel == Channel::Mcp && self.config.is_outside_projects() {
            return Err(Error::invalid(
                "there is no repository to work in, since the client has not said which folder is open",
                "Give the repository's absolute path as `scope`, or set ENGRAM_WORKSPACE for the server.",
            ));
        }
        Ok(())
    }

    /// A scope is named by a folder, by a name of the user's choosing, or not at all for the current repository.
    pub fn aliases(&self, scope: Option<&str>) -> Result<Aliases> {
        match scope.map(str::trim) {
            None => self.must_know_repository().map(|()| self.repo.aliases()),
            Some("") => {
                Err(Error::invalid("the scope is empty", "Give a name, a folder or `global`, or leave it out."))
            }
            Some(name) => Ok(match self.repo_of(scope) {
                Some(repo) => repo.aliases(),
                None if path::is_absolute(name) => {
                    Aliases { path: Some(path::normalise(name).into()), ..Aliases::default() }
                }
                None => Aliases::named(name),
            }),
        }
    }

    /// The work tree of a scope, if it was named by a folder or not at all.
    pub fn repo_of(&self, scope: Option<&str>) -> Option<Repo> {
        let Some(name) = scope else { return Some(self.repo.clone()) };
        let folder = self.config.cwd.join(name);
        ((path::is_absolute(name) || name.starts_with('.')) && folder.is_dir())
            .then(|| project::around(&self.config, &folder))
    }

    /// A work tree of `scope`: the one that was named, this one, or another that is still where it was seen.
    pub fn work_tree(&self, store: &Store, named: Option<&str>, scope: ScopeId) -> Option<Repo> {
        let seen = store.paths_of(scope).unwrap_or_default();
        let others = seen.iter().filter_map(|path| self.repo_of(Some(path)));
        let mut candidates = self.repo_of(named).into_iter().chain([self.repo.clone()]).chain(others);
        let is_own = |repo: &Repo| store.find_scope(&repo.aliases()).is_ok_and(|own| own.id == scope);
        if scope == ScopeId::UNSEEN { self.repo_of(named).filter(is_own) } else { candidates.find(is_own) }
    }

    /// The scope to read: the one named, else the session's, else the current repository.
    pub fn scope(&self, store: &Store, named: Option<&str>, session: Option<&Session>) -> Result<Scope> {
        match session.filter(|_| named.is_none()) {
            Some(session) => store.scope(session.scope),
            None => store.find_scope(&self.aliases(named)?),
        }
    }

    /// The same for writing, which creates it if need be. An agent cannot write to a paused one.
    pub fn ensure_scope(&self, store: &Writer, named: Option<&str>, session: Option<&Session>) -> Result<Scope> {
        let scope = match session.filter(|_| named.is_none()) {
            Some(session) => store.scope(session.scope)?,
            None => store.ensure_scope(&self.aliases(named)?)?,
        };
        if self.caller.channel.is_agent() {
            scope.must_be_running()?;
        }
        Ok(scope)
    }
}
