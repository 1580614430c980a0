//! The repository around a folder: its identity, its git state and the store that serves it.
//! Git's files are read directly, because starting git would cost a hook a third of its time.

mod config;
mod git;
pub mod instructions;
mod jujutsu;
pub mod named;
mod past;
mod reflog;
mod remote;
mod ssh;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

pub use self::git::Commit;
pub use self::past::aliases_of_remote;
pub use self::reflog::HeadMove;
use crate::config::{Config, STORE_FILE};
use crate::error::{AtPath, Result};
use crate::model::{Aliases, GitState};
use crate::shell::Place;
use crate::text::{Fingerprint, Redacted, path};

#[derive(Debug, Clone)]
pub struct Repo {
    /// The top of this work tree, or the folder itself outside git.
    pub root: PathBuf,
    /// The folder that was asked about, as it was given. It may reach `root` through a link.
    start: PathBuf,
    dir: String,
    git: Option<GitDirs>,
    /// For a Jujutsu workspace in which git does not work: the git folder behind it, and the first workspace's top.
    jujutsu: Option<(GitDirs, PathBuf)>,
}

#[derive(Debug, Clone)]
struct GitDirs {
    own: PathBuf,
    /// Shared by all worktrees.
    common: PathBuf,
}

impl Repo {
    pub fn around(dir: &Path) -> Self {
        let real = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
        let as_top = |root: &Path| {
            let git = GitDirs::of(root);
            let jujutsu = git.is_none().then(|| jujutsu::backing(root)).flatten();
            let jujutsu = jujutsu.map(|(common, main)| (GitDirs { own: common.clone(), common }, main));
            (git.is_some() || jujutsu.is_some()).then(|| Self { git, jujutsu, ..Self::folder(root) })
        };
        let top = real.ancestors().find_map(as_top).unwrap_or_else(|| Self::folder(&real));
        let below = real.strip_prefix(&top.root).unwrap_or(Path::new(""));
        Self { dir: text_of(below), start: dir.to_owned(), ..top }
    }

    /// A project that is only a folder.
    pub fn folder(root: &Path) -> Self {
        Self { root: root.to_owned(), start: root.to_owned(), dir: String::new(), git: None, jujutsu: None }
    }

    /// This project, with the working folder of `other`. That may lie inside it, as a submodule does, or outside.
    pub fn seen_from(&self, other: &Self) -> Self {
        let cwd = other.root.join(&other.dir);
        let dir = text_of(cwd.strip_prefix(&self.root).unwrap_or(&cwd));
        Self { dir, start: other.start.clone(), ..self.clone() }
    }

    /// Whether git's commands work here.
    pub fn is_git(&self) -> bool {
        self.git.is_some()
    }

    /// Whether version control marks its top.
    pub fn is_repository(&self) -> bool {
        self.git.is_some() || self.jujutsu.is_some()
    }

    /// The work tree that holds the git folder, which all worktrees share.
    pub fn main_root(&self) -> &Path {
        match (&self.git, &self.jujutsu) {
            (Some(git), _) => git.main_root(),
            (_, Some((_, main))) => main,
            _ => &self.root,
        }
    }

    fn git_dirs(&self) -> Option<&GitDirs> {
        self.git.as_ref().or(self.jujutsu.as_ref().map(|(git, _)| git))
    }

    pub fn aliases(&self) -> Aliases {
        let Some(git) = self.git_dirs() else { return aliases_of_folder(&self.root, &self.root) };
        let own = aliases_of_folder(&git.common, self.main_root());
        let mut origin = git.clone();
        // A clone of a folder on this machine belongs with that folder.
        for _ in 0..4 {
            let Some(url) = remote::url(&origin.common) else { break };
            let Some(folder) = remote::local_path(&url) else {
                return Aliases { name: Some(remote::normalise(&url).into()), ..own };
            };
            let folder = origin.main_root().join(folder);
            match GitDirs::of(&folder) {
                Some(source) => origin = source,
                None => {
                    return Aliases { name: Some(text_of(&fs::canonicalize(&folder).unwrap_or(folder)).into()), ..own };
                }
            }
        }
        let shared = if origin.common == git.common { own.clone() } else { origin.aliases() };
        Aliases { checkout: own.checkout, history: origin.history(&shared), ..shared }
    }

    pub fn place(&self, home: &Path) -> Place {
        // Agents spell paths the way they spelled the working folder, links included.
        let start = text_of(&self.start);
        let as_given =
            start.strip_suffix(&self.dir).map(|root| root.trim_end_matches('/')).filter(|root| path::is_absolute(root));
        Place {
            root: as_given.map_or_else(|| text_of(&self.root), str::to_owned),
            dir: self.dir.clone(),
            home: text_of(home),
        }
    }

    /// From git's files alone, as a hook must. Nothing where they cannot be read.
    pub fn git_state(&self) -> Option<GitState> {
        let git = self.git.as_ref().filter(|git| !git.has_reftable())?;
        let head = first_line(&git.own.join("HEAD"))?;
        let Some(reference) = head.strip_prefix("ref: ") else {
            return Some(GitState { branch: None, head: Some(head.into()) });
        };
        let packed = || {
            let refs = fs::read_to_string(git.common.join("packed-refs")).ok()?;
            refs.lines().find_map(|line| line.strip_suffix(reference)?.strip_suffix(' ').map(str::to_owned))
        };
        let branch = reference.strip_prefix("refs/heads/");
        Some(GitState {
            branch: branch.map(Into::into),
            head: first_line(&git.common.join(reference)).or_else(packed).map(Into::into),
        })
    }

    /// Whether a repository-relative file is present.
    pub fn has_file(&self, file: &str) -> bool {
        self.root.join(file).exists()
    }

    pub fn store_path(&self, config: &Config) -> PathBuf {
        if config.store_override.is_none() && self.has_own_store(config) {
            return self.local_store();
        }
        config.shared_store()
    }

    pub fn has_own_store(&self, config: &Config) -> bool {
        self.local_store().exists() && self.local_store_consent(config).exists()
    }

    /// In the main work tree, so that worktrees share it.
    pub fn local_store(&self) -> PathBuf {
        self.main_root().join(".engram").join(STORE_FILE)
    }

    /// The file whose presence says that this user chose the local store. It lies outside the
    /// repository, so a store that arrives with a clone is not used.
    pub fn local_store_consent(&self, config: &Config) -> PathBuf {
        let folder = self.git.as_ref().map_or(self.main_root(), |git| &git.common);
        // All workspaces of a colocated Jujutsu repository go by its `.git`.
        let folder = self.git_dirs().map(|git| &*git.common).filter(|it| it.ends_with(".git")).unwrap_or(folder);
        let identity = folder_identity(folder).unwrap_or_else(|| text_of(folder).into());
        config.data_dir.join("local-stores").join(Fingerprint::of([identity]).to_string())
    }
}

/// Makes a throwaway folder pass for a repository, so that none above it is taken for its own.
pub fn mark_as_root(dir: &Path) -> Result<()> {
    let git = dir.join(".git");
    fs::create_dir_all(&git).and_then(|()| fs::write(git.join("HEAD"), "")).at("create", &git)
}

impl GitDirs {
    fn of(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let own = if fs::metadata(&dot_git).ok()?.is_dir() {
            // Git, too, passes over a folder without HEAD, such as the empty ones that Codex's sandbox makes.
            fs::symlink_metadata(dot_git.join("HEAD")).ok().map(|_| dot_git)?
        } else {
            root.join(first_line(&dot_git)?.strip_prefix("gitdir: ")?)
        };
        let common = first_line(&own.join("commondir")).map_or_else(|| own.clone(), |common| own.join(common));
        let is_plain = common.components().all(|part| part != std::path::Component::ParentDir);
        let common = if is_plain { common } else { fs::canonicalize(&common).ok()? };
        Some(Self { own, common })
    }

    fn main_root(&self) -> &Path {
        self.common.parent().filter(|_| self.common.ends_with(".git")).unwrap_or(&self.common)
    }

    fn aliases(&self) -> Aliases {
        aliases_of_folder(&self.common, self.main_root())
    }

    /// Tells this repository from another that comes to its path, and is the same in a copy: the first entry of the
    /// reflog. Before the first commit there is only the folder's identity.
    fn history(&self, aliases: &Aliases) -> Option<Redacted> {
        let is_unborn = || fs::read_dir(self.common.join("refs/heads")).is_ok_and(|mut refs| refs.next().is_none());
        let is_new = || !self.common.join("packed-refs").exists() && is_unborn();
        let folder = || aliases.folder.as_ref().filter(|_| is_new()).map(Redacted::to_string);
        let first = first_line(&self.common.join("logs/HEAD")).or_else(folder)?;
        Some(Fingerprint::of([aliases.path.as_deref()?, &first]).to_string().into())
    }

    /// Such refs are in a binary format that only git reads.
    fn has_reftable(&self) -> bool {
        self.common.join("reftable").is_dir()
    }
}

fn aliases_of_folder(identified_by: &Path, root: &Path) -> Aliases {
    let (folder, path) = (folder_identity(identified_by), Some(text_of(root).into()));
    Aliases { checkout: folder.clone().or(path.clone()), folder, path, ..Aliases::default() }
}

/// Inode numbers are reused, so the time of birth is part of it.
#[cfg(unix)]
fn folder_identity(folder: &Path) -> Option<Redacted> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(folder).ok()?;
    let born = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok().filter(|born| !born.is_zero())?;
    Some(format!("{}@{}", metadata.ino(), born.as_nanos()).into())
}

#[cfg(not(unix))]
fn folder_identity(_: &Path) -> Option<Redacted> {
    None
}

fn first_line(file: &Path) -> Option<String> {
    Some(BufReader::with_capacity(512, fs::File::open(file).ok()?).lines().next()?.ok()?.trim().to_owned())
}

fn text_of(path: &Path) -> String {
    path::normalise(path.to_string_lossy().trim_start_matches(r"\\?\"))
}
