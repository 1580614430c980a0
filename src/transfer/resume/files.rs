//! Checks the files that a session edited: by hash where a hook noted one, else by time and by the lines it wrote.

use std::fs;
use std::path::Path;

use super::{Account, Anchor, Verdict};
use crate::config::Timestamp;
use crate::model::{Body, Edit, Touch};
use crate::repo::Repo;
use crate::text::{Fingerprint, Redacted, count, path};

pub const MAX_FILES: usize = 32;
/// A larger file is known by its size, so that a hook never reads much.
const MAX_HASHED_BYTES: u64 = 256 << 10;
const NAMES_SHOWN: usize = 3;

/// Nothing if there is no such file.
pub fn hash(file: &Path) -> Option<Fingerprint> {
    let size = fs::metadata(file).ok().filter(fs::Metadata::is_file)?.len();
    let content = if size <= MAX_HASHED_BYTES { fs::read(file).ok()? } else { Vec::new() };
    Some(Fingerprint::of([size.to_string().into(), String::from_utf8_lossy(&content)]))
}

/// What the work tree can say about a file that was written after the session.
struct Tree<'a> {
    repo: &'a Repo,
    /// Whether a later write means a change, rather than a fresh copy or a checkout.
    writes_tell: bool,
    /// Given when HEAD is the session's own, so that any other file is as the session committed it.
    dirty: Option<&'a [String]>,
}

pub fn check_without_git(account: &Account, repo: &Repo) -> Vec<Anchor> {
    let born = fs::metadata(&repo.root).and_then(|folder| folder.created()).map(Timestamp::from);
    let writes_tell = born.is_ok_and(|born| born <= account.summary.last_at);
    let anchors = Tree { repo, writes_tell, dirty: None }.check(account);
    let nothing =
        (Verdict::Yellow, "this is no git repository and the session edited no file, so nothing can be checked");
    if anchors.is_empty() { vec![Anchor::new("file", (nothing.0, nothing.1.to_owned()))] } else { anchors }
}

pub fn check_in_git(account: &Account, repo: &Repo, is_same_head: bool) -> Vec<Anchor> {
    let end = account.summary.last_at;
    let moves = repo.head_moves();
    let writes_tell =
        moves.iter().any(|moved| moved.at <= end) && !moves.iter().any(|moved| moved.at > end && moved.rewrote_files());
    let dirty = repo.dirty_files(".").map(|dirty| dirty.into_iter().map(|file| file.path).collect::<Vec<_>>());
    let finding = match &dirty {
        Ok(dirty) => uncommitted(account, repo, dirty),
        Err(error) => (Verdict::Yellow, error.cause.clone()),
    };
    let tree = Tree { repo, writes_tell, dirty: dirty.as_deref().ok().filter(|_| is_same_head) };
    [Anchor::new("dirty_files", finding)].into_iter().chain(tree.check(account)).collect()
}

fn uncommitted(account: &Account, repo: &Repo, dirty: &[String]) -> (Verdict, String) {
    let own = touched(account);
    let is_newer = |file: &&String| {
        // Deleting a file changes the folder that held it.
        let changed_at = repo.root.join(file).ancestors().find_map(Timestamp::of_file);
        !file.starts_with(".engram/")
            && !own.iter().any(|(own, _)| own.as_str() == *file)
            && changed_at > Some(account.summary.last_at)
    };
    let names = |files: &[&String]| {
        let shown: Vec<&str> = files.iter().take(NAMES_SHOWN).map(|file| file.as_str()).collect();
        format!("{}{}", shown.join(", "), if files.len() > NAMES_SHOWN { ", …" } else { "" })
    };
    let (all, newer): (Vec<_>, Vec<_>) = (dirty.iter().collect(), dirty.iter().filter(is_newer).collect());
    match (all.len(), newer.len()) {
        (0, _) => (Verdict::Green, "nothing is uncommitted".to_owned()),
        (dirty, 0) => (Verdict::Green, format!("{} uncommitted: {}", count(dirty, "file"), names(&all))),
        (_, changed) => (Verdict::Yellow, format!("{} changed since: {}", count(changed, "other file"), names(&newer))),
    }
}

/// The latest first, each with its last edit if that was seen.
fn touched(account: &Account) -> Vec<(&Redacted, Option<&Edit>)> {
    let mut files: Vec<(&Redacted, Option<&Edit>)> = Vec::new();
    for (_, body) in account.events.iter().rev() {
        let file = match body {
            Body::Edit(edit) => (&edit.path, Some(edit)),
            Body::Touch { path, how: Touch::Edit | Touch::Create } => (path, None),
            _ => continue,
        };
        if !path::is_outside(file.0) && files.iter().all(|(known, _)| *known != file.0) {
            files.push(file);
        }
    }
    files
}

impl Tree<'_> {
    fn check(&self, account: &Account) -> Vec<Anchor> {
        let anchor = |(file, edit): (&Redacted, _)| {
            let (verdict, finding) = self.state_of(account, file, edit);
            Anchor::new("file", (verdict, format!("{file} {finding}")))
        };
        let (same, mut others): (Vec<_>, Vec<_>) =
            touched(account).into_iter().map(anchor).partition(|anchor| anchor.verdict == Verdict::Green);
        others.sort_by_key(|anchor| std::cmp::Reverse(anchor.verdict));
        others.truncate(MAX_FILES);
        if same.len() > NAMES_SHOWN {
            others.push(Anchor::new(
                "file",
                (Verdict::Green, format!("{} edited files are as it left them", same.len())),
            ));
        } else {
            others.extend(same);
        }
        others
    }

    fn state_of(&self, account: &Account, file: &Redacted, edit: Option<&Edit>) -> (Verdict, &'static str) {
        const SAME: (Verdict, &str) = (Verdict::Green, "is as the session left it");
        const GONE: (Verdict, &str) = (Verdict::Red, "was edited by the session and is gone");
        const CHANGED: (Verdict, &str) = (Verdict::Red, "was edited by the session and has changed since");
        let full = self.repo.root.join(file.as_str());
        let noted = account.noted_anchors().and_then(|noted| noted.files.iter().find(|(path, _)| path == file));
        if let Some((_, then)) = noted {
            let now = hash(&full);
            return if now == *then { SAME } else { now.map_or(GONE, |_| CHANGED) };
        }
        let Some(written_at) = Timestamp::of_file(&full) else {
            return match edit {
                _ if removed_by_command(account, file) => (Verdict::Green, "was removed by the session itself"),
                Some(edit) if edit.hunks.is_empty() => (Verdict::Yellow, "is gone; the session may have removed it"),
                _ => GONE,
            };
        };
        if written_at <= account.summary.last_at {
            SAME
        } else if edit.is_some_and(|edit| !still_holds(&full, edit)) {
            (Verdict::Red, "no longer holds the session's last edit")
        } else if self.dirty.is_some_and(|dirty| dirty.iter().all(|dirty| dirty != file.as_str())) && edit.is_some() {
            SAME
        } else if self.writes_tell {
            CHANGED
        } else {
            (Verdict::Yellow, "was written after the session, and no hash of it was kept")
        }
    }
}

fn removed_by_command(account: &Account, file: &str) -> bool {
    let calls = account.events.iter().filter_map(|(_, body)| body.as_run()).flat_map(|run| &run.verdict.calls);
    calls
        .filter(|call| call.words.iter().take(2).any(|word| matches!(word.as_str(), "rm" | "mv" | "unlink")))
        .any(|call| call.arguments().iter().any(|argument| path::matches(&path::join(&call.dir, argument), file)))
}

/// White space is ignored, since a formatter may have run.
fn still_holds(file: &Path, edit: &Edit) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let content = squeezed(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()));
    // Stored lines are cut, redacted and given relative paths; those that may be so prove nothing.
    let is_verbatim = |line: &&Redacted| !line.contains(['…', '/']) && !line.contains("[redacted]");
    edit.hunks.iter().flat_map(|hunk| &hunk.added).filter(is_verbatim).all(|line| content.contains(&squeezed(line)))
}
