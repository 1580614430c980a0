//! OpenCode's database. Only the tables of sessions and messages are read; the same file holds credentials.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::tools;
use crate::agents::history::files::{agent_home, items, prose, time};
use crate::agents::history::{FactWriter, Format, Header, database};
use crate::agents::payload::text;
use crate::config::{Timestamp, var};
use crate::error::Result;

pub const FORMAT: Format = Format { places: |home| places(home, super::AGENT.name), list, read };

/// Each release channel has a database of its own, such as `opencode-beta.db`.
pub fn places(home: &Path, name: &str) -> Vec<PathBuf> {
    let data = agent_home(home, "XDG_DATA_HOME", ".local/share").join(name);
    let mut files: Vec<PathBuf> = data.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "db"));
    let chosen = var(&format!("{}_DB", name.to_uppercase())).map(|file| data.join(file));
    files.extend(chosen.filter(|file| !files.contains(file)));
    files
}

/// Version 2 has tables of its own, and may hold copies of the sessions of version 1.
fn list(file: &Path) -> Vec<Header> {
    let mut headers = sessions(file, "session_v2");
    let copied: HashSet<String> = headers.iter().map(|header| own_id(header).to_owned()).collect();
    headers.extend(sessions(file, "session").into_iter().filter(|header| !copied.contains(own_id(header))));
    headers
}

fn sessions(file: &Path, table: &str) -> Vec<Header> {
    let sql = format!(
        "WITH RECURSIVE tree (root, id) AS (
            SELECT id, id FROM {table} WHERE parent_id IS NULL
            UNION SELECT root, {table}.id FROM {table} JOIN tree ON parent_id = tree.id)
        SELECT root, iif(root = id, '', id), directory, time_created, time_updated FROM tree JOIN {table} USING (id)"
    );
    database::listing(file, &sql, |row| {
        Ok(Header {
            session: row.get(0)?,
            thread: row.get(1)?,
            cwd: row.get::<_, String>(2)?.into(),
            started_at: Timestamp::from_foreign(row.get(3)?),
            updated_at: Some(Timestamp::from_foreign(row.get(4)?)),
            ..Header::default()
        })
    })
}

fn own_id(header: &Header) -> &str {
    if header.thread.is_empty() { &header.session } else { &header.thread }
}

fn read(out: &mut FactWriter) -> Result<()> {
    let (file, id) = (&out.transcript.path, own_id(&out.transcript.header));
    let mut is_version_2 = false;
    // This fails where version 2 has never made its tables.
    let _ = database::query(file, "SELECT 1 FROM session_v2 WHERE id = ?", [id], |_| {
        is_version_2 = true;
        Ok(())
    });
    let sql = if is_version_2 {
        "SELECT data, time_created, id, type FROM session_message WHERE session_id = ? ORDER BY seq"
    } else {
        "SELECT part.data, part.time_created, message.id, iif(json_valid(message.data), message.data ->> 'role', NULL)
        FROM part JOIN message ON message.id = message_id WHERE part.session_id = ?
        ORDER BY message.time_created, message.id, part.id"
    };
    let take_in = if is_version_2 { take_in_message } else { take_in_part };
    database::query(file, sql, [id], |row| {
        let (data, message, role): (String, String, Option<String>) = (row.get(0)?, row.get(2)?, row.get(3)?);
        out.set_time(Some(Timestamp::from_foreign(row.get(1)?)));
        out.row(&data, &mut |out, data| {
            serde_json::from_str(data).map(|data| take_in(out, &data, &message, role.as_deref().unwrap_or_default()))
        });
        Ok(())
    })
}

/// Version 2 keeps a message whole, with its parts inside.
fn take_in_message(out: &mut FactWriter, message: &Value, id: &str, role: &str) {
    match role {
        "user" => out.prompt(Some(id), tools::unquoted(&prose(message))),
        "assistant" => items(&message["content"]).for_each(|part| take_in_part(out, part, id, role)),
        "synthetic" => out.add_facts(tools::finished(message)),
        "idle" => out.ends_turn(),
        _ => {}
    }
}

fn take_in_part(out: &mut FactWriter, part: &Value, message: &str, role: &str) {
    let (words, state) = (text(part, "text").unwrap_or_default(), &part["state"]);
    match text(part, "type") {
        Some("text") if part["synthetic"] == true => {}
        Some("text") if role == "user" => out.prompt(Some(message), tools::unquoted(words)),
        Some("text") => out.says(words.to_owned()),
        Some("tool") if state["status"] == "completed" => {
            out.calls_tool();
            out.set_time(time(&state["time"]["end"]).or(time(&part["time"]["completed"])));
            out.set_cwd(&out.transcript.header.cwd.join(text(&state["input"], "workdir").unwrap_or_default()));
            let [key, tool] =
                [("callID", "id"), ("tool", "name")].map(|(old, new)| text(part, old).or(text(part, new)));
            match tools::completed(key.or(Some(message)), tool.unwrap_or_default(), &state["input"], state) {
                Ok(fact) => out.add_facts(fact),
                Err(_) => out.stats.broken_rows += 1,
            }
        }
        _ => {}
    }
}
