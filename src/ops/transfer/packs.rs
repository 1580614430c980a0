//! `lessons export` and `lessons import`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::REVIEW;
use crate::atomic;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::ops::operation::Operation;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Route, Spec};
use crate::text::count;
use crate::transfer::lessons::pack::Pack;
use crate::transfer::{Adopted, TextFile};

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    /// Write the pack to this file instead of printing it
    output: Option<String>,
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("type" = "object"))]
pub enum Exported {
    Pack(Pack),
    Written { output: String, lesson_count: usize },
}

impl Operation for Export {
    const SPEC: Spec =
        Spec::new(Group::Transfer, "lessons export", "Put the lessons in use into a pack that is safe to share")
            .example("--output lessons.json")
            .tool("lessons_export")
            .reserved(&["output"])
            .routes(&[Route::post("lessons/export")]);
    type Output = Exported;

    fn run(self, app: &App) -> Result<Exported> {
        let store = app.reader()?;
        let scope = app.scope(&store, self.scope.as_deref(), None)?;
        let pack = Pack::of(&store, scope.id, &app.repo.place(&app.config.home))?;
        let Some(output) = self.output else { return Ok(Exported::Pack(pack)) };
        let path = app.config.cwd.join(&output);
        let is_replaceable = |old: TextFile| old.text.is_empty() || Pack::read(&old).is_ok();
        if path.exists() && !(path.is_file() && TextFile::read(&path, &output).is_ok_and(is_replaceable)) {
            return Err(Error::conflict(format!("{output} exists and is not a lesson pack"), "Choose another name."));
        }
        atomic::write(&path, &pack.text())?;
        Ok(Exported::Written { output, lesson_count: pack.lessons.len() })
    }
}

impl Show for Exported {
    fn show(&self, _: Timestamp) -> View {
        View::default().text(match self {
            Self::Pack(pack) => pack.text(),
            Self::Written { output, lesson_count } => format!("Wrote {} to {output}.", count(*lesson_count, "lesson")),
        })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Import {
    /// The pack's file
    file: Option<String>,
    /// The pack itself, as `lessons export` gives it
    #[schemars(extend("type" = ["object", "string", "null"]))]
    pack: Option<Value>,
    /// Put the lessons to use at once, instead of in the inbox
    trusted: bool,
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
}

impl Operation for Import {
    const SPEC: Spec =
        Spec::new(Group::Transfer, "lessons import", "Take in a lesson pack; its lessons wait in the inbox")
            .positional(&["file"])
            .example("lessons.json")
            .tool("lessons_import")
            .reserved(&["file", "trusted"])
            .writes()
            .routes(&[Route::post("lessons/import").opening(&["trusted"])]);
    type Output = Adopted;

    fn run(self, app: &App) -> Result<Adopted> {
        let trust = super::trust(app, self.trusted, "lessons import FILE")?;
        let text = match (self.file, self.pack) {
            (Some(file), None) => TextFile::read(&app.config.cwd.join(&file), file)?,
            (None, Some(Value::String(pack))) => TextFile::new("the pack".to_owned(), &pack)?,
            (None, Some(pack)) => TextFile::new("the pack".to_owned(), &format!("{pack:#}"))?,
            _ => return Err(Error::invalid("exactly one pack is needed", "Give its file, or the pack itself.")),
        };
        let pack = Pack::read(&text)?;
        app.write(|writer| {
            let scope = app.ensure_scope(writer, self.scope.as_deref(), None)?;
            pack.adopt(&app.author(writer, None), scope.id, &app.repo.place(&app.config.home), trust)
        })
    }
}

impl Show for Adopted {
    fn show(&self, _: Timestamp) -> View {
        let view = View::default().text(format!("{}: {self}.", count(self.total(), "lesson")));
        if self.inbox > 0 { view.hint(REVIEW) } else { view }
    }
}
