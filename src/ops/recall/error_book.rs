//! `error-book`: each known failure with its cause, fix, proof and sources.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Case, Id, Kind, Memory, State, TagKind, named_enum};
use crate::ops::inputs::{More, Paging};
use crate::ops::view::{Show, View, cell, list};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::Filter;
use crate::text::{Redacted, one_line};

named_enum! {
    #[derive(Default)]
    pub enum Mode {
        #[default]
        Markdown,
        Structured,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ErrorBook {
    /// markdown adds the entries as one document
    #[serde(default)]
    mode: Mode,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Book {
    entries: Vec<BookEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<String>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize, JsonSchema)]
pub struct BookEntry {
    id: Id,
    failure: String,
    /// What the fix shows to have been wrong.
    cause: Option<String>,
    fix: Option<String>,
    proof: Vec<Redacted>,
    /// What did not help, and what is still risky.
    warning: Option<String>,
    /// Sessions and files.
    sources: Vec<String>,
}

impl BookEntry {
    /// Nothing for a memory that is not about a failure.
    pub fn of(memory: &Memory) -> Option<Self> {
        let sources =
            [memory.citation()].into_iter().chain(memory.tagged(TagKind::File).map(Redacted::to_string)).collect();
        let bare = Self {
            id: memory.id.clone(),
            failure: memory.content.to_string(),
            cause: None,
            fix: None,
            proof: Vec::new(),
            warning: None,
            sources,
        };
        let Some(lesson) = memory.lesson() else { return (memory.kind == Kind::Error).then_some(bare) };
        let case = lesson.lead();
        let wrong = case.wrong_approach().map(|wrong| format!("Did not help: {wrong}"));
        let warnings: Vec<String> = wrong
            .into_iter()
            .chain(lesson.remaining_risk.as_ref().map(|risk| format!("Still risky: {risk}")))
            .collect();
        Some(Self {
            failure: case.failure(),
            cause: cause(case),
            fix: Some(lesson.fix_of(case)),
            proof: case.proof.clone(),
            warning: (!warnings.is_empty()).then(|| warnings.join(". ")),
            ..bare
        })
    }

    fn fields(&self) -> [(&'static str, String); 5] {
        [
            ("Cause", cell(self.cause.as_ref())),
            ("Fix", cell(self.fix.as_ref())),
            ("Proof", list(&self.proof)),
            ("Warning", cell(self.warning.as_ref())),
            ("Sources", self.sources.join("; ")),
        ]
    }

    pub fn markdown(&self) -> String {
        let fields = self.fields().into_iter().filter(|(_, value)| !value.is_empty());
        let items: String = fields.map(|(name, value)| format!("- {name}: {}\n", markdown_text(&value))).collect();
        format!("### {} ({})\n\n{items}", markdown_text(&self.failure), self.id.short())
    }
}

/// Stored text on one line, with nothing outside code spans that Markdown would take for HTML or a link.
pub fn markdown_text(text: &str) -> String {
    let line = one_line(text);
    let spans_close = line.matches('`').count().is_multiple_of(2) && !line.contains("``") && !line.contains("\\`");
    let escape = |piece: &str| piece.replace('<', "&lt;").replace("](", "]\\(");
    line.split('`')
        .enumerate()
        .map(|(at, piece)| if at % 2 == 1 && spans_close { piece.to_owned() } else { escape(piece) })
        .collect::<Vec<_>>()
        .join("`")
}

fn cause(case: &Case) -> Option<String> {
    let fix = &case.fix;
    let in_code = fix.edits.first().map(|patch| match (patch.hunk.removed.first(), patch.hunk.added.first()) {
        (Some(line), _) => format!("`{line}` in {}", patch.file),
        (None, Some(line)) => format!("{} lacked `{line}`", patch.file),
        (None, None) => format!("something in {}", patch.file),
    });
    let in_command = fix.change.as_ref().map(|change| match (&change.dropped[..], &change.added[..]) {
        ([], []) => "the command ran in the wrong folder".to_owned(),
        ([], added) => format!("the command lacked `{}`", added.join(" ")),
        (dropped, _) => format!("the command had `{}`", dropped.join(" ")),
    });
    in_code.or(in_command).or(fix.steps.first().map(|step| format!("`{step}` had not been run")))
}

impl Operation for ErrorBook {
    const SPEC: Spec = Spec::new(Group::Recall, "error-book", "List known failures with cause, fix and proof")
        .example("--mode structured")
        .tool("error_book")
        .routes(&[Route::get("error-book")]);
    type Output = Book;

    fn run(self, app: &App) -> Result<Book> {
        let store = app.reader()?;
        let filter = Filter {
            kinds: vec![Kind::Lesson, Kind::Error],
            states: State::LIVE.to_vec(),
            ..self.paging.filter(app, &store, 50)?
        };
        let (memories, more) = More::cut(store.memories(&filter)?, &filter);
        let entries: Vec<BookEntry> = memories.iter().filter_map(BookEntry::of).collect();
        let markdown = (self.mode == Mode::Markdown)
            .then(|| entries.iter().map(BookEntry::markdown).collect::<Vec<_>>().join("\n"));
        Ok(Book { entries, markdown, more })
    }
}

impl Show for Book {
    fn show(&self, _: Timestamp) -> View {
        let add = |view: View, entry: &BookEntry| {
            view.heading(format!("{}  {}", entry.id.short(), one_line(&entry.failure))).fields(entry.fields())
        };
        self.entries
            .iter()
            .fold(View::default(), add)
            .or_empty("The Error Book is empty. It fills as failures are overcome.")
    }
}
