//! A cold start from what a repository already says: reverts, fix commits, files that change together, and
//! decision records. It reads commit messages, file names and those records, and never source code.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::notes::markdown::{self, Passage};
use super::{Adopted, TextFile};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::Author;
use crate::learn::imported::{self, Note, Trust};
use crate::learn::sentences::Sentence;
use crate::model::{Kind, LinkKind, Memory, ScopeId, Tag, TagKind, named_enum};
use crate::repo::{Commit, Repo};
use crate::text::{Fingerprint, Redacted, count, mentions, one_line, opens_with, path};

/// A wider commit is a sweep, and says nothing about any one file.
const MAX_FILES_PER_COMMIT: usize = 20;
const FEWEST_FIXES: usize = 2;
const FEWEST_SHARED_COMMITS: usize = 3;
const MAX_PER_SORT: usize = 40;
const QUOTED_CHARS: usize = 160;
const DECISION_CHARS: usize = 500;

named_enum! {
    pub enum Sort {
        Revert,
        FragileFile,
        ChangeTogether,
        DecisionRecord,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct HistoryNote {
    pub sort: Sort,
    pub content: Redacted,
    pub files: Vec<String>,
    #[serde(skip)]
    kind: Kind,
    /// What it is about, which stays the same as history grows.
    #[serde(skip)]
    subject: String,
    #[serde(skip)]
    at: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
pub struct Findings {
    pub commits_read: usize,
    pub findings: Vec<HistoryNote>,
}

impl Findings {
    pub fn in_history(repo: &Repo, max_commits: usize) -> Result<Self> {
        let tracked: HashSet<String> = repo.tracked_files()?.into_iter().collect();
        let mut commits = repo.commits(max_commits)?;
        for commit in &mut commits {
            let is_sweep = commit.files.len() > MAX_FILES_PER_COMMIT;
            commit.files.retain(|file| !is_sweep && tracked.contains(file) && !is_bookkeeping(file));
        }
        let mut findings: Vec<HistoryNote> = [reverts(&commits), fragile_files(&commits), pairs(&commits)]
            .into_iter()
            .flat_map(|findings| findings.into_iter().take(MAX_PER_SORT))
            .collect();
        let mut records: Vec<&String> = tracked.iter().filter(|file| is_decision_record(file)).collect();
        records.sort();
        for file in records {
            let path = repo.root.join(file);
            if path.is_file() && !path.is_symlink() {
                findings.extend(decision(file, &TextFile::read(&path, file)?));
            }
        }
        Ok(Self { commits_read: commits.len(), findings })
    }

    /// History is observed, and so is in use at once. A decision record is someone's prose, and waits for `trust`.
    pub fn adopt(&self, author: &Author, scope: ScopeId, trust: Trust) -> Result<Adopted> {
        let mut adopted = Adopted::default();
        let mut fragile: HashMap<&str, Memory> = HashMap::new();
        for finding in &self.findings {
            let tags = finding.files.iter().map(|file| Tag::new(TagKind::File, file));
            let tags = tags.chain([Tag::new(TagKind::Label, finding.sort.into())]).collect();
            let note = Note { kind: finding.kind, content: finding.content.clone(), tags, created_at: finding.at };
            if finding.sort == Sort::DecisionRecord {
                adopted.count(imported::adopt_note(author, scope, note, trust)?);
                continue;
            }
            let key = Fingerprint::of([finding.sort.into(), finding.subject.as_str()]);
            let (adoption, memory) = imported::note_history(author, scope, key, note)?;
            adopted.count(adoption);
            match (finding.sort, memory) {
                (Sort::FragileFile, Some(memory)) => drop(fragile.insert(&finding.subject, memory)),
                (Sort::ChangeTogether, Some(pair)) => {
                    for file in finding.files.iter().filter_map(|file| fragile.get(file.as_str())) {
                        author.store.add_link(&pair, file, LinkKind::Related)?;
                    }
                }
                _ => {}
            }
        }
        Ok(adopted)
    }
}

fn quoted(text: &str) -> Redacted {
    Redacted::new(&one_line(text)).clip(QUOTED_CHARS)
}

fn is_bookkeeping(file: &str) -> bool {
    let name = path::file_name(file);
    path::is_prose(file) || mentions(name, &[".lock", "-lock.", "go.sum"]) || file.starts_with(".engram/")
}

fn reverted_subject(subject: &str) -> Option<&str> {
    let rest = ["Revert ", "revert: ", "Revert: "].iter().find_map(|word| subject.strip_prefix(word))?;
    Some(rest.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')).map_or(rest, |(subject, _)| subject))
}

/// The latest first. An approach that came back afterwards was not rejected.
fn reverts(commits: &[Commit]) -> Vec<HistoryNote> {
    let finding = |(nth, commit): (usize, &Commit)| {
        let approach = reverted_subject(&commit.subject).filter(|subject| reverted_subject(subject).is_none())?;
        let brings_back = |later: &Commit| later.subject.contains(approach) || later.body.contains(&commit.hash);
        if commits[..nth].iter().any(brings_back) || approach.starts_with("Reapply ") {
            return None;
        }
        let is_trailer =
            |line: &&str| opens_with(&line.to_lowercase(), &["this reverts commit", "signed-off-by", "co-authored-by"]);
        let why = quoted(&commit.body.lines().filter(|line| !is_trailer(line)).collect::<Vec<_>>().join(" "));
        let why = if why.is_empty() { ".".to_owned() } else { format!(": \"{why}\"") };
        Some(HistoryNote {
            sort: Sort::Revert,
            kind: Kind::RejectedApproach,
            content: format!("\"{}\" was tried and reverted in {:.7}{why}", quoted(approach), commit.hash).into(),
            files: commit.files.clone(),
            subject: approach.to_owned(),
            at: Some(commit.at),
        })
    };
    commits.iter().enumerate().filter_map(finding).collect()
}

fn is_fix(commit: &Commit) -> bool {
    let subject = Sentence::new(&commit.subject);
    subject.says(&["fix", "fixes", "fixed", "bugfix", "hotfix", "regression"])
        && !subject.says(&["typo", "typos", "lint", "format", "formatting", "docs", "comment", "comments", "spelling"])
        && reverted_subject(&commit.subject).is_none()
}

/// The most fixed first.
fn fragile_files(commits: &[Commit]) -> Vec<HistoryNote> {
    let mut fixes: BTreeMap<&String, Vec<&Commit>> = BTreeMap::new();
    for commit in commits.iter().filter(|commit| is_fix(commit)) {
        commit
            .files
            .iter()
            .filter(|file| !path::is_test(file))
            .for_each(|file| fixes.entry(file).or_default().push(commit));
    }
    let mut fixes: Vec<_> = fixes.into_iter().filter(|(_, commits)| commits.len() >= FEWEST_FIXES).collect();
    fixes.sort_by_key(|(_, commits)| std::cmp::Reverse(commits.len()));
    let finding = |(file, commits): (&String, Vec<&Commit>)| HistoryNote {
        sort: Sort::FragileFile,
        kind: Kind::Error,
        content: format!(
            "{file} needed {}, the latest \"{}\".",
            count(commits.len(), "fix commit"),
            quoted(&commits[0].subject)
        )
        .into(),
        files: vec![file.clone()],
        subject: file.clone(),
        at: Some(commits[0].at),
    };
    fixes.into_iter().map(finding).collect()
}

/// Files that shared at least two thirds of the commits that changed either, the most frequent first.
fn pairs(commits: &[Commit]) -> Vec<HistoryNote> {
    let mut changes: HashMap<&String, usize> = HashMap::new();
    let mut shared: BTreeMap<[&String; 2], Vec<&Commit>> = BTreeMap::new();
    for commit in commits {
        for (nth, file) in commit.files.iter().enumerate() {
            *changes.entry(file).or_default() += 1;
            commit.files[..nth]
                .iter()
                .for_each(|other| shared.entry([file.min(other), file.max(other)]).or_default().push(commit));
        }
    }
    let either = |[one, other]: [&String; 2], both: usize| changes[one] + changes[other] - both;
    let mut shared: Vec<_> = shared.into_iter().collect();
    shared
        .retain(|(pair, both)| both.len() >= FEWEST_SHARED_COMMITS && 3 * both.len() >= 2 * either(*pair, both.len()));
    shared.sort_by_key(|(_, both)| std::cmp::Reverse(both.len()));
    let finding = |(pair @ [one, other], both): ([&String; 2], Vec<&Commit>)| HistoryNote {
        sort: Sort::ChangeTogether,
        kind: Kind::Fact,
        content: format!("{one} and {other} change together ({} of {} commits).", both.len(), either(pair, both.len()))
            .into(),
        files: vec![one.clone(), other.clone()],
        subject: format!("{one} {other}"),
        at: Some(both[0].at),
    };
    shared.into_iter().map(finding).collect()
}

fn is_decision_record(file: &str) -> bool {
    let file = file.to_lowercase();
    let in_folder = file
        .split('/')
        .rev()
        .skip(1)
        .any(|folder| ["adr", "adrs", "decisions", "decision-records", "architecture-decisions"].contains(&folder));
    in_folder && file.ends_with(".md") && !mentions(path::file_name(&file), &["readme", "index", "template"])
}

/// Nothing for a record that is only proposed, or no longer holds.
fn decision(name: &str, file: &TextFile) -> Option<HistoryNote> {
    let passages = markdown::passages(file);
    let under = |titles: &[&str]| {
        let is_wanted = |passage: &&Passage| titles.iter().any(|title| title.eq_ignore_ascii_case(&passage.heading));
        passages.iter().filter(is_wanted).map(|passage| passage.text.as_str()).collect::<Vec<_>>().join(" ")
    };
    let in_line = passages.iter().map(|passage| passage.text.to_lowercase().replace('*', ""));
    let in_line = in_line.filter_map(|text| Some(text.split_once("status:")?.1.to_owned())).next();
    let in_front =
        file.front_matter().0.into_iter().find(|(_, key, _)| key == "status").map(|(_, _, status)| status.to_owned());
    let status = Sentence::new(&in_front.or(in_line).unwrap_or_else(|| under(&["status"])));
    let text = Redacted::new(&under(&["decision", "decision outcome", "the decision"])).clip(DECISION_CHARS);
    if text.is_empty() || status.says(&["superseded", "deprecated", "proposed", "draft"]) {
        return None;
    }
    let title = file.text.lines().find_map(|line| line.trim().strip_prefix("# ")).map_or(name.into(), quoted);
    Some(HistoryNote {
        sort: Sort::DecisionRecord,
        kind: if status.says(&["rejected"]) { Kind::RejectedApproach } else { Kind::Decision },
        content: format!("{title}: {text}").into(),
        files: vec![name.to_owned()],
        subject: name.to_owned(),
        at: None,
    })
}
