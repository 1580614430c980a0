//! Makes this machine's paths relative to the repository or the home folder.

use std::borrow::Cow;

use crate::text::path;

/// Where a command line started.
#[derive(Debug, Clone, Default)]
pub struct Place {
    /// The repository's absolute path.
    pub root: String,
    /// The working folder: relative to `root`, or absolute when outside it.
    pub dir: String,
    pub home: String,
}

impl Place {
    /// A path as Engram stores it: relative to the repository, else to the home folder.
    pub fn resolve(&self, typed: &str) -> String {
        self.resolve_from(&self.dir, typed)
    }

    pub(super) fn resolve_from(&self, dir: &str, typed: &str) -> String {
        let full = match path::join(dir, typed) {
            joined if joined.starts_with('~') && !self.home.is_empty() => joined.replacen('~', &self.home, 1),
            joined => joined,
        };
        let below = |dir: &str| if dir.len() > 1 { path::below(dir, &full) } else { None };
        below(&self.root)
            .map(str::to_owned)
            .or_else(|| below(&self.home).map(|rest| format!("~/{rest}")))
            .unwrap_or(full)
    }

    /// Free text with this machine's paths made relative.
    pub fn localise<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for (scheme, dir, to) in [("file://", &self.root, ""), ("", &self.root, ""), ("", &self.home, "~/")] {
            text = path::replace_windows_folder(text, dir, to);
            if dir.len() > 1 && text.contains(dir) {
                text = text.replace(&format!("{scheme}{dir}/"), to).into();
            }
        }
        text
    }
}
