//! `relearn`: derives the lessons again with today's extractor.

use schemars::JsonSchema;
use serde::Deserialize;

use super::progress::progress_bar;
use super::view::{Show, View, cell};
use super::{App, Group, Operation, Spec};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::relearn::Relearned;
use crate::text::count;
use crate::transfer::relearn::relearn;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Relearn {
    /// A name or a folder; by default this repository
    scope: Option<String>,
}

impl Operation for Relearn {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "relearn", "Derive the lessons again from stored events and transcripts").writes();
    type Output = Relearned;

    fn run(self, app: &App) -> Result<Relearned> {
        let (store, aliases) = (app.store()?, app.aliases(self.scope.as_deref())?);
        let (scope, source) =
            store.write(|writer| Ok((writer.ensure_scope(&aliases)?, app.author(writer, None).source)))?;
        let bar = progress_bar("Reading", "sessions", 0);
        relearn(&store, scope.id, &source, &app.config, &|done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        })
    }
}

impl Show for Relearned {
    fn show(&self, _: Timestamp) -> View {
        let (transcripts, events, unread) =
            (self.sessions_from_transcripts, self.sessions_from_events, self.sessions_without_evidence);
        if transcripts + events + unread == 0 {
            return View::default().text("No session is stored here.").hint("`engram import` reads past ones.");
        }
        let view = View::default().fields([
            ("Read", format!("{} from transcripts, {events} from stored events", count(transcripts, "session"))),
            ("Not read", cell((unread > 0).then(|| format!("{}, whose evidence is gone", count(unread, "session"))))),
            ("Added", count(self.lessons_added, "lesson")),
            ("Revised", count(self.lessons_revised, "lesson")),
            ("Archived", count(self.lessons_archived, "lesson")),
            ("Unchanged", count(self.lessons_unchanged, "lesson")),
        ]);
        if self.lessons_archived > 0 {
            view.hint("`engram audit` names them, and `engram restore ID` brings one back.")
        } else {
            view
        }
    }
}
