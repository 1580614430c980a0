//! OpenCode's database. Only `session`, `message` and `part` are read; the same file holds credentials.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::tools;
use crate::agents::history::files::{agent_home, time};
use crate::agents::history::{Format, Header, Tape, database};
use crate::agents::payload::text;
use crate::config::Timestamp;
use crate::error::Result;

pub const FORMAT: Format = Format { places, list, read };

fn places(home: &Path) -> Vec<PathBuf> {
    vec![agent_home(home, "XDG_DATA_HOME", ".local/share").join("opencode/opencode.db")]
}

fn list(file: &Path) -> Vec<Header> {
    let sql = "WITH RECURSIVE tree (root, id) AS (
            SELECT id, id FROM session WHERE parent_id IS NULL
            UNION SELECT root, session.id FROM session JOIN tree ON parent_id = tree.id)
        SELECT root, iif(root = id, '', id), directory, time_created, time_updated FROM tree JOIN session USING (id)";
    database::listing(file, sql, |row| {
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

fn read(tape: &mut Tape) -> Result<()> {
    let (file, header) = (&tape.transcript.path, &tape.transcript.header);
    let sql =
        "SELECT part.data, part.time_created, message.id, iif(json_valid(message.data), message.data ->> 'role', NULL)
        FROM part JOIN message ON message.id = message_id WHERE part.session_id = ?
        ORDER BY message.time_created, message.id, part.id";
    database::query(file, sql, [if header.thread.is_empty() { &header.session } else { &header.thread }], |row| {
        let (data, message, role): (String, String, Option<String>) = (row.get(0)?, row.get(2)?, row.get(3)?);
        tape.set_time(Some(Timestamp::from_foreign(row.get(1)?)));
        tape.row(&data, &mut |tape, data| {
            serde_json::from_str(data).map(|part| take_in(tape, &part, &message, role.as_deref() == Some("user")))
        });
        Ok(())
    })
}

fn take_in(tape: &mut Tape, part: &Value, message: &str, is_users: bool) {
    let (words, state) = (text(part, "text").unwrap_or_default(), &part["state"]);
    match text(part, "type") {
        Some("text") if part["synthetic"] == true => {}
        Some("text") if is_users => tape.prompt(Some(message), tools::unquoted(words)),
        Some("text") => tape.says(words.to_owned()),
        Some("tool") if state["status"] == "completed" => {
            tape.calls_tool();
            tape.set_time(time(&state["time"]["end"]));
            tape.set_cwd(&tape.transcript.header.cwd.join(text(&state["input"], "workdir").unwrap_or_default()));
            let what = tools::completed(text(part, "tool").unwrap_or_default(), &state["input"], state);
            tape.add_decoded(text(part, "callID").unwrap_or(message), what);
        }
        _ => {}
    }
}
