//! The section of an instruction file that holds promoted rules and lessons. Unlike the marker block, it is the
//! project's own text: teammates add to it, and `uninstall` leaves it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{FileUpdate, files, formats, instructions};
use crate::agents::wiring::Site;
use crate::config::read_optional;
use crate::error::{Error, Result};
use crate::text::one_line;

const MARKERS: [&str; 2] = ["<!-- engram:promoted:begin -->", "<!-- engram:promoted:end -->"];
const HEADING: &str = "## Rules and lessons";

/// What is to become of the line that ends with this id.
pub struct Line {
    pub id: String,
    /// Nothing takes it out.
    pub text: Option<String>,
}

/// The project's instruction files, or a new `AGENTS.md` if it has none.
pub fn files_of(site: &Site) -> Result<Vec<PathBuf>> {
    if !instructions::is_project(site) {
        return Err(Error::invalid("this folder is not a project", "Run it inside one."));
    }
    let mut found: BTreeSet<PathBuf> = instructions::existing(site).map(|file| files::resolve(&file)).collect();
    let new = site.project.join("AGENTS.md");
    if found.is_empty() && new.symlink_metadata().is_err() {
        found.insert(new);
    }
    // A link may lead to a file that all of the user's projects read.
    found.retain(|file| files::resolve(file).starts_with(files::resolve(&site.project)));
    if found.is_empty() {
        return Err(Error::conflict("the project's instruction file is a link out of it", "Name another with --file."));
    }
    Ok(found.into_iter().collect())
}

/// A line that `promote` wrote.
pub struct WrittenLine<'a> {
    pub id: &'a str,
    line: &'a str,
}

impl WrittenLine<'_> {
    /// Whether writing `text` would leave it as it is.
    pub fn says(&self, text: &str) -> bool {
        self.line.trim_end() == item(text, self.id)
    }
}

pub fn lines_in(text: &str) -> impl Iterator<Item = WrittenLine<'_>> {
    text.lines().filter_map(|line| Some(WrittenLine { id: id_of(line)?, line }))
}

/// Lines of other ids, and lines without one, stay as they are.
pub fn plan(file: &Path, lines: &[Line]) -> Result<FileUpdate> {
    let file = files::resolve(file);
    let before = read_optional(&file)?;
    let rewrite = |old: Option<&str>| {
        let mut body: Vec<String> =
            old.map_or(vec![HEADING.to_owned(), String::new()], |old| old.lines().map(Into::into).collect());
        for line in lines {
            let at = body.iter().position(|old| id_of(old) == Some(&line.id));
            match (at, line.text.as_deref().map(|text| item(text, &line.id))) {
                (Some(at), Some(new)) => body[at] = new,
                (Some(at), None) => drop(body.remove(at)),
                // A teammate may have promoted the same words under an id of their own.
                (None, Some(new)) if !body.iter().any(|old| words_of(old) == words_of(&new)) => body.push(new),
                (None, _) => {}
            }
        }
        body.iter().any(|line| !line.is_empty() && line != HEADING).then(|| body.join("\n") + "\n")
    };
    let after = formats::with_section(before.as_deref().unwrap_or_default(), MARKERS, rewrite).map_err(|why| {
        Error::invalid(format!("{} was left untouched: {why}", file.display()), "Mend the file and try again.")
    })?;
    let after = (before.is_some() || !after.is_empty()).then_some(after);
    FileUpdate { file, claims: Vec::new(), before, after, is_removal: false }.checked()
}

/// A list item in which the text can neither end the section nor, through `@`, import a file.
fn item(text: &str, id: &str) -> String {
    let text = one_line(text).replace("<!--", "<! --").replace("-->", "-- >");
    let mut in_code = false;
    let mut words = Vec::new();
    for word in text.split(' ') {
        words.push(if word.starts_with('@') && !in_code { format!("`{word}`") } else { word.to_owned() });
        in_code ^= word.matches('`').count() % 2 == 1;
    }
    let stop = if text.ends_with(['.', '!', '?', '。']) { "" } else { "." };
    format!("- {}{stop} <!-- {id} -->", words.join(" "))
}

fn id_of(line: &str) -> Option<&str> {
    let id = line.strip_prefix("- ")?.trim_end().strip_suffix(" -->")?.rsplit_once("<!-- ")?.1;
    (id.starts_with("mem_") || id.starts_with("les_")).then_some(id)
}

fn words_of(line: &str) -> &str {
    line.split(" <!-- ").next().unwrap_or(line)
}
