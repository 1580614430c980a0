//! Whose memory something is: a repository, a given name, or everyone's.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::{Fingerprint, Redacted};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScopeId(pub i64);

impl ScopeId {
    /// Consulted in every repository.
    pub const GLOBAL: Self = Self(1);
    /// A scope that the store has never seen, and that therefore holds nothing.
    pub const UNSEEN: Self = Self(0);

    /// The scopes whose memories apply in this one.
    pub fn with_global(self) -> Vec<Self> {
        if self == Self::GLOBAL { vec![self] } else { vec![self, Self::GLOBAL] }
    }
}

#[derive(Debug, Clone)]
pub struct Scope {
    pub id: ScopeId,
    pub name: Redacted,
    pub paused: bool,
}

impl Scope {
    pub fn must_be_running(&self) -> Result<()> {
        if self.paused {
            return Err(Error::conflict("Engram is paused in this project", "The user can run `engram resume`."));
        }
        Ok(())
    }
}

/// The ways to recognise a scope, surest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Aliases {
    /// This very clone, with its worktrees. The user can tie it to a scope.
    #[serde(default)]
    pub checkout: Option<Redacted>,
    /// A normalised remote or a given name. Clones share it.
    pub name: Option<Redacted>,
    /// The file system's identity of the git folder. It survives a move.
    pub folder: Option<Redacted>,
    /// The main work tree's path. It survives a restore from backup.
    pub path: Option<Redacted>,
    /// For a repository without a remote, how its history begins. It tells a restored one from a new one at that path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<Redacted>,
}

impl Aliases {
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// What a session keeps, to say which clone it ran in.
    pub fn checkout_key(&self) -> Option<Fingerprint> {
        self.checkout.as_ref().map(|checkout| Fingerprint::of([checkout]))
    }

    pub fn display_name(&self) -> Redacted {
        self.name.as_ref().or(self.path.as_ref()).cloned().unwrap_or_default()
    }
}
