//! Reads another program's SQLite file without changing it or leaving a file beside it.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rusqlite::{Connection, OpenFlags, Params, Row};

use super::files::has_extension;
use crate::error::{Error, Result};

/// Gives `read` each row of a query.
pub fn query(
    file: &Path,
    sql: &str,
    params: impl Params,
    mut read: impl FnMut(&Row) -> rusqlite::Result<()>,
) -> Result<()> {
    // With no log there is no writer, and SQLite would create one unless told that the file cannot change.
    let is_in_use =
        ["-wal", "-journal"].iter().any(|suffix| Path::new(&format!("{}{suffix}", file.display())).exists());
    let name = utf8_percent_encode(&file.to_string_lossy(), NON_ALPHANUMERIC).to_string();
    let uri = format!("file:{name}?immutable={}", u8::from(!is_in_use));
    let run = || {
        let connection =
            Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
        let mut statement = connection.prepare(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            read(row)?;
        }
        Ok(())
    };
    run().map_err(|error: rusqlite::Error| {
        Error::unavailable(format!("cannot read {}: {error}", file.display()), "Close the agent and try again.")
    })
}

/// The rows of a query; none if the file is no database with such tables.
pub fn listing<T>(file: &Path, sql: &str, mut read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Vec<T> {
    let mut found = Vec::new();
    let is_read = has_extension(file, &["db", "sqlite"])
        && query(file, sql, [], |row| read(row).map(|item| found.push(item))).is_ok();
    if is_read { found } else { Vec::new() }
}
