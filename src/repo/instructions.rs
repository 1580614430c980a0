//! The files in which a project instructs its agents.

use std::path::Path;

pub const FILES: [&str; 6] =
    ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".github/copilot-instructions.md"];
const MAX_BYTES: u64 = 256 << 10;

/// Nothing unless it is a regular file of a size that a hook has time for.
pub fn read(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
    Some(encoding_rs::UTF_8.decode(&std::fs::read(file).ok()?).0.into_owned())
}
