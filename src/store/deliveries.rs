//! What was told in which context, what came of it, and what must not happen twice.

use rusqlite::Row;

use super::columns::integer;
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Context, Delivery, Told};
use crate::text::Fingerprint;

const DELIVERIES: &str = "SELECT memory, moment, followed, failed_anyway FROM deliveries";

fn delivery(row: &Row) -> rusqlite::Result<Delivery> {
    Ok(Delivery { memory: row.get(0)?, moment: row.get(1)?, followed: row.get(2)?, failed_anyway: row.get(3)? })
}

impl Store {
    pub fn deliveries(&self, context: &Context) -> Result<Vec<Delivery>> {
        let sql = format!("{DELIVERIES} WHERE session = ? AND thread = ? AND compactions = ?");
        self.rows(&sql, (context.session, &context.thread, context.compactions), delivery)
    }

    pub fn session_deliveries(&self, session: i64) -> Result<Vec<Delivery>> {
        self.rows(&format!("{DELIVERIES} WHERE session = ?"), [session], delivery)
    }

    pub fn is_done(&self, session: i64, key: Fingerprint) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM once WHERE session = ? AND key = ?", (session, key))? == 1)
    }
}

impl Writer<'_> {
    pub fn add_delivery(&self, context: &Context, told: &Told, at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO deliveries (session, thread, compactions, memory, at, moment, tokens)
            VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE 
            SET tokens = tokens + excluded.tokens, moment = iif(excluded.moment = 'action', 'action', moment)";
        let values =
            (context.session, &context.thread, context.compactions, told.memory, at, told.moment, integer(told.tokens));
        self.run(sql, values).map(drop)
    }

    pub fn save_delivery_outcome(&self, context: &Context, delivery: &Delivery) -> Result<()> {
        let sql =
            "UPDATE deliveries SET followed = ?, failed_anyway = ? WHERE session = ? AND thread = ? AND memory = ?";
        self.run(sql, (delivery.followed, delivery.failed_anyway, context.session, &context.thread, delivery.memory))
            .map(drop)
    }

    pub fn mark_done(&self, session: i64, key: Fingerprint) -> Result<()> {
        self.run("INSERT OR IGNORE INTO once VALUES (?, ?)", (session, key)).map(drop)
    }
}
