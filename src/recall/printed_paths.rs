//! Which file of the project a tool meant. One that runs in a package prints paths from there, so `src/index.ts`
//! may be any package's.

use std::collections::{BTreeSet, HashMap};

use crate::repo::Repo;
use crate::text::{Redacted, path};

pub struct PrintedPaths<'a> {
    tree: Option<&'a Repo>,
    /// By file name: the paths that were printed, and the files of those names that git tracks.
    namesakes: HashMap<String, BTreeSet<String>>,
}

impl<'a> PrintedPaths<'a> {
    pub fn new<'b>(tree: Option<&'a Repo>, printed: impl Iterator<Item = &'b Redacted>) -> Self {
        let mut namesakes: HashMap<String, BTreeSet<String>> = HashMap::new();
        for file in printed {
            namesakes.entry(path::file_name(file).to_owned()).or_default().insert(file.to_string());
        }
        // Where git cannot list them, the printed paths are all that is known.
        let git = tree.filter(|tree| tree.is_git() && !namesakes.is_empty());
        for file in git.and_then(|tree| tree.tracked_files().ok()).unwrap_or_default() {
            if let Some(known) = namesakes.get_mut(path::file_name(&file)).filter(|_| path::is_own(&file)) {
                known.insert(file);
            }
        }
        Self { tree, namesakes }
    }

    /// The project file that a printed path means, or `None` if it could be several. `ran_in` gives the tool's folder,
    /// and is called only to choose among them.
    pub fn resolve(&self, printed: &Redacted, ran_in: impl FnOnce() -> Option<String>) -> Option<Redacted> {
        // Most paths mean themselves, and need not be searched for secrets again.
        let redacted = |file: &str| if file == printed.as_str() { printed.clone() } else { file.into() };
        let printed = printed.as_str();
        let known = self.namesakes.get(path::file_name(printed)).into_iter().flatten().map(String::as_str);
        let fitting: Vec<&str> =
            known.filter(|file| file.len() >= printed.len() && path::same_file(file, printed)).collect();
        let mut meant: Vec<&str> = fitting.iter().copied().filter(|file| self.exists(file)).collect();
        let is_real = !meant.is_empty();
        if !is_real {
            meant = fitting.iter().copied().filter(|file| fitting.len() == 1 || *file != printed).collect();
        }
        if let [only] = meant[..] {
            return Some(redacted(only));
        }
        let from_there = ran_in().map(|dir| path::join(&dir, printed));
        let chosen = from_there.as_deref().into_iter().chain([printed]).find(|file| meant.contains(file));
        chosen.or((!is_real).then_some(printed)).map(redacted)
    }

    fn exists(&self, file: &str) -> bool {
        self.tree.is_some_and(|tree| tree.has_file(file))
    }
}
