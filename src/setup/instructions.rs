//! Chooses the instruction file that gets the marker block.

use std::path::{Path, PathBuf};

use super::{files, formats};
use crate::agents::wiring::{Content, Site, Wiring};

/// Those that `setup all` fills wherever they exist, since a teammate may use any agent.
const COMMON: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
/// Claude Code, OpenCode and Hermes read only the first of these that they find, each in its own order.
const RIVALS: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", ".cursorrules"];

pub enum Choice {
    File(PathBuf),
    /// The file that was not created, and the user's file that it would have hidden.
    WouldHide(&'static str, &'static str),
    None,
}

pub fn choose(wiring: &Wiring, site: &Site, may_create: bool) -> Choice {
    let applies = |file: &&PathBuf| file.is_absolute() || is_project(site);
    let mut files = wiring.instructions.iter().filter(applies).map(|file| site.project.join(file));
    if let Some(file) = files.find(|file| file.symlink_metadata().is_ok()) {
        return Some(imported(file, site))
            .filter(|file| is_instructions(file, site))
            .map_or(Choice::None, Choice::File);
    }
    let Some(new) = wiring.new_instructions.filter(|_| may_create && is_project(site)) else { return Choice::None };
    match RIVALS.into_iter().find(|rival| RIVALS.contains(&new) && has_users_text(&site.project.join(rival))) {
        Some(rival) => Choice::WouldHide(new, rival),
        None => Choice::File(site.project.join(new)),
    }
}

pub fn existing(site: &Site) -> impl Iterator<Item = PathBuf> {
    let files = COMMON.into_iter().map(|name| imported(site.project.join(name), site));
    files.filter(|file| is_project(site) && is_instructions(file, site))
}

/// A link that came with a clone can lead anywhere, such as to a shell profile or a git hook.
fn is_instructions(file: &Path, site: &Site) -> bool {
    let target = files::resolve(file);
    let is_text = target.extension().is_some_and(|ending| ending == "md" || ending == "mdc");
    target.is_file() && (is_text || target == site.project.join(".cursorrules"))
}

/// Instructions in the home folder, or above it, would apply to every project.
pub fn is_project(site: &Site) -> bool {
    !files::resolve(&site.home).starts_with(&site.project)
}

/// A file that imports the project's `AGENTS.md` would show the block twice.
fn imported(file: PathBuf, site: &Site) -> PathBuf {
    let shared = site.project.join("AGENTS.md");
    let text = crate::repo::instructions::read(&file).unwrap_or_default();
    let is_shared = |target: &str| files::resolve(&file.with_file_name(target)) == files::resolve(&shared);
    if shared.is_file() && imports(&text).into_iter().any(is_shared) { shared } else { file }
}

/// The Markdown files that a text imports, as Claude Code reads it: `@path` at the start of any word outside
/// code and comments.
fn imports(text: &str) -> Vec<&str> {
    let uncommented = text.split("<!--").map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after));
    let unfenced =
        uncommented.flat_map(|piece| piece.split("```").step_by(2)).flat_map(|piece| piece.split("~~~").step_by(2));
    let prose = unfenced.flat_map(str::lines).flat_map(|line| line.split('`').step_by(2));
    let mentions = prose
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.trim_start_matches(['*', '_', '[']).strip_prefix('@'));
    let targets = mentions.filter_map(|mention| Some(mention.split_at(mention.find(".md")? + ".md".len())));
    targets
        .filter(|(_, rest)| !rest.trim_start_matches('.').starts_with(char::is_alphanumeric))
        .map(|(target, _)| target)
        .collect()
}

fn has_users_text(file: &Path) -> bool {
    let is_only_ours = |text: String| formats::remove(&text, &Content::Block, "").is_ok_and(|rest| rest.is_empty());
    file.exists() && !std::fs::read_to_string(file).is_ok_and(|text| !text.is_empty() && is_only_ours(text))
}
