//! Runtime locks for maintenance.
//!
//! The row in the store says who holds a lock and since when. A file lock says whether that holder is
//! still alive, since the system releases it however the process ends.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::Json;
use super::{Store, Writer, files};
use crate::config::Timestamp;
use crate::error::{AtPath, Error, ErrorKind, Result};

impl Store {
    /// Runs `work` as the only holder of the named lock, or fails with `Busy`.
    pub fn exclusively<T>(&self, name: &'static str, now: Timestamp, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = files::sibling(&self.path, &format!(".{name}.lock"));
        let mut file = fd_lock::RwLock::new(files::open_private(&path).at("create", &path)?);
        let Ok(_alive) = file.try_write() else {
            let holder = self.row("SELECT pid, since FROM runtime_locks WHERE name = ?", [name], |row| {
                Ok(format!(" in process {} since {}", row.get::<_, i64>(0)?, row.get::<_, Timestamp>(1)?))
            })?;
            let cause = format!("{name} is already running{}", holder.unwrap_or_default());
            return Err(Error::new(ErrorKind::Busy, cause, "Try again when it has finished."));
        };
        self.run("INSERT OR REPLACE INTO runtime_locks VALUES (?, ?, ?)", (name, std::process::id(), now))?;
        let result = work();
        let released = self.run("DELETE FROM runtime_locks WHERE name = ?", [name]);
        result.and_then(|value| released.map(|_| value))
    }

    /// What a job saved under this name, or else the default.
    pub fn state<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let state =
            self.row("SELECT body FROM states WHERE name = ?", [name], |row| Ok(row.get::<_, Json<T>>(0).ok()))?;
        Ok(state.flatten().map(|state| state.0).unwrap_or_default())
    }

    /// A named number that is kept between runs, such as a cursor; zero until it is set.
    pub fn mark(&self, name: &str) -> Result<i64> {
        self.number("SELECT value FROM marks WHERE name = ?", [name])
    }
}

impl Writer<'_> {
    pub fn save_state(&self, name: &str, state: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO states VALUES (?, ?)", (name, Json(state))).map(drop)
    }

    pub fn set_mark(&self, name: &str, value: i64) -> Result<()> {
        self.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value)).map(drop)
    }
}
