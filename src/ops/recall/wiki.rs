//! `wiki`: everything in use, as one Markdown page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error_book::{BookEntry, markdown_text};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Kind, Memory, State};
use crate::ops::inputs::Listing;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::Filter;

const SECTIONS: [(&str, &[Kind]); 7] = [
    ("Rules", &[Kind::Preference, Kind::Correction]),
    ("Decisions", &[Kind::Decision]),
    ("Warnings", &[Kind::Warning]),
    ("Failures and their fixes", &[Kind::Lesson, Kind::Error]),
    ("Rejected approaches", &[Kind::RejectedApproach]),
    ("Open loops", &[Kind::OpenLoop]),
    ("Facts and notes", &[Kind::Fact, Kind::Note]),
];

#[derive(Deserialize, JsonSchema)]
pub struct Wiki(Listing);

#[derive(Serialize, JsonSchema)]
pub struct Page {
    markdown: String,
}

impl Operation for Wiki {
    const SPEC: Spec = Spec::new(Group::Recall, "wiki", "Write everything in use as one Markdown page")
        .example("--format table > MEMORY.md")
        .routes(&[Route::get("wiki")]);
    type Output = Page;

    fn run(self, app: &App) -> Result<Page> {
        let store = app.reader()?;
        let filter = self.0.filter(app, &store, 200)?;
        let title = self
            .0
            .project
            .clone()
            .map_or_else(|| app.scope(&store, self.0.scope.as_deref(), None).map(|scope| scope.name.to_string()), Ok)?;
        let mut markdown = format!("# What Engram knows about {}\n", markdown_text(&title));
        for (heading, kinds) in SECTIONS {
            let memories =
                store.memories(&Filter { kinds: kinds.to_vec(), states: State::LIVE.to_vec(), ..filter.clone() })?;
            if !memories.is_empty() {
                markdown +=
                    &format!("\n## {heading}\n\n{}\n", memories.iter().map(entry).collect::<String>().trim_end());
            }
        }
        Ok(Page { markdown })
    }
}

fn entry(memory: &Memory) -> String {
    match BookEntry::of(memory) {
        Some(entry) => entry.markdown() + "\n",
        None => format!(
            "- {} ({}; {})\n",
            markdown_text(&memory.content),
            memory.id.short(),
            markdown_text(&memory.citation())
        ),
    }
}

impl Show for Page {
    fn show(&self, _: Timestamp) -> View {
        View::default().text(&self.markdown)
    }
}
