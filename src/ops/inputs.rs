//! Arguments that several operations share, and the checks on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::App;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Tag, TagKind};
use crate::repo::Repo;
use crate::store::{Filter, Store};
use crate::text::Redacted;

const MAX_TEXT_BYTES: usize = 64 * 1024;
const MAX_NAME_BYTES: usize = 200;
const MAX_TAGS: usize = 48;

/// Redacted text that says something and is of a size to remember. `what` names it in an error.
pub fn text(what: &str, given: &str) -> Result<Redacted> {
    sized(what, given, MAX_TEXT_BYTES)
}

/// The same for a short name that may be absent.
pub fn name(what: &str, given: Option<&str>) -> Result<Option<Redacted>> {
    given.map(|given| sized(what, given, MAX_NAME_BYTES)).transpose()
}

/// An RFC 3339 time, or a date at `time_of_day` in UTC.
pub fn time(given: Option<&str>, time_of_day: &str) -> Result<Option<Timestamp>> {
    let parse = |text: &str| {
        let time = Timestamp::parse(text).or_else(|| Timestamp::parse(&format!("{text}T{time_of_day}Z")));
        time.ok_or_else(|| {
            Error::invalid(format!("`{text}` is not a date"), "Write it like 2026-01-31 or 2026-01-31T09:00:00Z.")
        })
    };
    given.map(parse).transpose()
}

/// The default of a switch that is on unless it is turned off.
pub const fn yes() -> bool {
    true
}

fn sized(what: &str, given: &str, max_bytes: usize) -> Result<Redacted> {
    if given.len() > max_bytes {
        return Err(Error::invalid(
            format!("the {what} has {} bytes, and the limit is {max_bytes}", given.len()),
            "Shorten it, or split it up.",
        ));
    }
    match Redacted::new(Redacted::new(given).trim()) {
        text if !text.is_empty() => Ok(text),
        _ if given.trim().is_empty() => Err(Error::invalid(format!("the {what} is empty"), "Give some text.")),
        _ => Err(Error::invalid(
            format!("the {what} holds only private text or Engram's own packet"),
            "Give text that may be kept.",
        )),
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Listing {
    /// A name, a folder or `global`; by default the session's scope, else this repository
    pub scope: Option<String>,
    /// Show at most this many
    pub limit: Option<usize>,
    /// Only the last so many days
    pub days: Option<u32>,
    /// Only this project, across repositories
    pub project: Option<String>,
    /// Only this session
    pub session_id: Option<String>,
}

impl Listing {
    /// A repository's listing includes what is global, since that applies there too.
    pub fn filter(&self, app: &App, store: &Store, default_limit: usize) -> Result<Filter> {
        let session = app.session(store, self.session_id.as_deref())?;
        let scopes = match (&self.project, &self.scope) {
            (Some(_), None) => Vec::new(),
            _ => app.scope(store, self.scope.as_deref(), session.as_ref())?.id.with_global(),
        };
        Ok(Filter {
            scopes,
            project: name("project", self.project.as_deref())?,
            session: session.map(|session| session.id),
            since: self.days.map_or(Filter::default().since, |days| app.now().minus_days(days)),
            limit: self.limit.unwrap_or(default_limit),
            ..Filter::default()
        })
    }
}

/// A listing that can be read a page at a time.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Paging {
    #[serde(flatten)]
    listing: Listing,
    /// Skip this many, as the `next_offset` of the page before says
    offset: usize,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct More {
    /// The `offset` of the next page. It is absent from the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

impl Paging {
    pub fn scope(&self) -> Option<&str> {
        self.listing.scope.as_deref()
    }

    /// The work tree of the scope, if it has one on this machine.
    pub fn work_tree(&self, app: &App, store: &Store) -> Result<Option<Repo>> {
        Ok(app.work_tree(store, self.scope(), app.scope(store, self.scope(), None)?.id))
    }

    /// It asks for one more than the page holds, which tells `More::cut` whether there is another.
    pub fn filter(&self, app: &App, store: &Store, default_limit: usize) -> Result<Filter> {
        let filter = self.listing.filter(app, store, default_limit)?;
        Ok(Filter { offset: self.offset, limit: filter.limit.saturating_add(1), ..filter })
    }
}

impl More {
    /// Cuts what was read with a filter from `Paging` down to the page.
    pub fn cut<T>(mut rows: Vec<T>, filter: &Filter) -> (Vec<T>, Self) {
        let size = filter.limit - 1;
        let next_offset = (rows.len() > size && size > 0).then(|| filter.offset + size);
        rows.truncate(size);
        (rows, Self { next_offset })
    }
}

/// What something is about.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Subjects {
    /// Files it concerns
    pub files: Vec<String>,
    /// Symbols it concerns
    pub symbols: Vec<String>,
    /// Commands it concerns
    pub commands: Vec<String>,
    /// Tests it concerns
    pub tests: Vec<String>,
}

impl Subjects {
    pub fn tags(&self, app: &App) -> Result<Vec<Tag>> {
        let place = app.repo.place(&app.config.home);
        let files = self.files.iter().map(|file| Tag::new(TagKind::File, &place.resolve(file)));
        let others =
            [(TagKind::Symbol, &self.symbols), (TagKind::Command, &self.commands), (TagKind::Test, &self.tests)];
        limited(
            files.chain(
                others.into_iter().flat_map(|(kind, values)| values.iter().map(move |value| Tag::new(kind, value))),
            ),
        )
    }
}

/// Tags as `kind:value` or plain labels, several to an argument if they are separated by commas.
pub fn tags(given: &[String]) -> Result<Vec<Tag>> {
    limited(given.iter().flat_map(|tags| tags.split(',')).map(|tag| Tag::parse(tag.trim())))
}

fn limited(tags: impl Iterator<Item = Tag>) -> Result<Vec<Tag>> {
    let tags: Vec<Tag> = tags.filter(|tag| !tag.value.is_empty()).collect();
    if tags.len() > MAX_TAGS {
        return Err(Error::invalid(
            format!("{} files and tags were given, and the limit is {MAX_TAGS}", tags.len()),
            "Name those that matter most.",
        ));
    }
    Ok(tags)
}
