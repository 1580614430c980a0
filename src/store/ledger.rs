//! The ledger: every telling, as it was said. Rows are only added, and lose their words only to a purge.

use super::columns::{Json, integer};
use super::{Store, Writer};
use crate::error::Result;
use crate::model::{Context, Packet, Telling};

pub struct LedgerEntry {
    pub context: Context,
    /// The number of the last event of its thread before it. Entries from schema 1 have only their time.
    pub after_event: Option<i64>,
    pub telling: Telling,
}

impl Store {
    /// What a session was told, in order.
    pub fn tellings(&self, session: i64) -> Result<Vec<LedgerEntry>> {
        let sql = "SELECT thread, compactions, after_event, body FROM tellings WHERE session = ? ORDER BY id";
        self.rows(sql, [session], |row| {
            Ok(LedgerEntry {
                context: Context { session, thread: row.get(0)?, compactions: row.get(1)? },
                after_event: row.get(2)?,
                telling: row.get::<_, Json<_>>(3)?.0,
            })
        })
    }
}

impl Writer<'_> {
    /// Adds a telling to the ledger, and records that the context has heard the packet's memories.
    pub fn add_telling(&self, context: &Context, telling: &Telling, packet: &Packet) -> Result<()> {
        let sql = "INSERT INTO tellings VALUES (
            NULL, ?1, ?2, ?3, (SELECT coalesce(max(seq), 0) FROM events WHERE session = ?1 AND thread = ?2), ?4, ?5, ?6, ?7)";
        let Context { session, thread, compactions } = context;
        let (items, tokens) = (integer(telling.items.len()), integer(telling.tokens));
        self.run(sql, (session, thread, compactions, telling.at, items, tokens, Json(telling)))?;
        packet.items.iter().try_for_each(|item| self.add_delivery(context, item, telling.at))
    }

    /// Takes the words out of each entry that holds one of these texts.
    pub(super) fn erase_tellings(&self, texts: &[String]) -> Result<()> {
        let sql = "SELECT id, body FROM tellings WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(body, value))";
        for (row, Json(mut telling)) in self.rows(sql, [Json(texts)], |row| <(i64, Json<Telling>)>::try_from(row))? {
            telling.erase_words();
            self.run("UPDATE tellings SET body = ? WHERE id = ?", (Json(telling), row))?;
        }
        Ok(())
    }
}
