//! The one error type. Every error names its cause and the next step.

use std::fmt;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The input is malformed or out of range.
    Invalid,
    NotFound,
    /// The request is well formed, but the present state does not allow it.
    Conflict,
    /// The caller's channel may not do this.
    Forbidden,
    /// Another process holds a lock; trying again may work.
    Busy,
    /// The store or a file cannot be read or written.
    Unavailable,
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    pub next_step: String,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), next_step: next_step.into() }
    }

    pub fn invalid(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause, next_step)
    }

    pub fn not_found(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, cause, next_step)
    }

    pub fn conflict(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, cause, next_step)
    }

    pub fn forbidden(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(ErrorKind::Forbidden, cause, next_step)
    }

    /// Refuses an agent something that the user can do with `engram COMMAND`.
    pub fn users_only(act: &str, command: &str) -> Self {
        Self::forbidden(
            format!("an agent cannot {act}"),
            format!("Ask the user to run `engram {command}` in their own terminal."),
        )
    }

    pub fn unavailable(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, cause, next_step)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.cause.trim_end_matches('.'), self.next_step)
    }
}

impl std::error::Error for Error {}

/// Names the file behind an I/O error.
pub trait AtPath<T> {
    fn at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for std::io::Result<T> {
    fn at(self, action: &str, path: &Path) -> Result<T> {
        use std::io::ErrorKind as Io;
        self.map_err(|error| {
            let (kind, next_step) = match error.kind() {
                Io::NotFound => (ErrorKind::NotFound, "Check the path."),
                Io::StorageFull | Io::QuotaExceeded => (ErrorKind::Unavailable, "Free some disk space and try again."),
                _ => (ErrorKind::Unavailable, "Check the path and its permissions."),
            };
            Error::new(kind, format!("cannot {action} {}: {error}", path.display()), next_step)
        })
    }
}
