//! Takes in the lessons and rules that came with a pull, so that nobody has to run `sync`. It writes no file.
//!
//! While the shared folders are unchanged this costs one `stat` for each file. Git is started only after a change,
//! to check a trusted repository's files or to tell a deletion from an older branch.

use std::path::PathBuf;

use serde::de::IgnoredAny;

use super::lessons::sync::{self as lessons, Folder};
use super::markdown_files;
use super::shared_rules::{self, RuleFolder};
use super::synced::{SyncOutcome, SyncStep, Synced};
use crate::config::{Config, Policy};
use crate::error::{Error, ErrorKind, Result};
use crate::learn::{self, Author, imported};
use crate::model::{Aliases, Evidence, Memory, RuleFile, ScopeId, Source};
use crate::repo::Repo;
use crate::store::{Store, Writer};
use crate::text::{Fingerprint, count};

const FOLDER: &str = ".engram";
/// How many hex digits of a commit's hash fit into a mark.
const HASH_DIGITS: usize = 15;
const IDS_SHOWN: usize = 3;

/// Returns what to tell the user, if there is news.
pub fn take_in(
    store: &Store,
    repo: &Repo,
    aliases: &Aliases,
    config: &Config,
    source: &Source,
) -> Result<Option<String>> {
    let (scope, stamp) = (store.find_scope(aliases)?, stamp(repo));
    let last = store.mark(&stamp_mark(scope.id))?;
    if scope.paused || last == stamp {
        return Ok(None);
    }
    // The inverted stamp stays behind if a hook runs out of time here, so that the next one does not try again.
    let was_cut_short = last == !stamp;
    let scope = store.write(|writer| {
        let scope = writer.ensure_scope(aliases)?.id;
        writer.set_mark(&stamp_mark(scope), !stamp).map(|()| scope)
    })?;
    let (mut changes, mut refusal) = (Vec::new(), None);
    if was_cut_short {
        refusal = Some("Engram did not finish reading .engram. Run `engram sync`.".to_owned());
    } else if let Err(error) = receive(store, repo, config, source, scope, &mut changes) {
        if error.kind == ErrorKind::Busy {
            return Err(error);
        }
        // The cause may quote a file, and this line may be given to an agent.
        refusal = Some(match error.kind {
            ErrorKind::Forbidden => format!("Engram left the team's rules as they were: {error}"),
            _ => "Engram cannot read a file in .engram. `engram sync --dry-run` says which, and why.".to_owned(),
        });
    }
    store.write(|writer| {
        writer.set_mark(&stamp_mark(scope), stamp)?;
        let lines: Vec<String> = announcement(&unannounced(writer, changes)?).into_iter().chain(refusal).collect();
        Ok((!lines.is_empty()).then(|| lines.join(" ")))
    })
}

/// Fails as `take_in` would on a file that cannot be read.
pub fn check(repo: &Repo, config: &Config) -> Result<()> {
    Folder::read(repo, repo.place(&config.home), false, false, &[])?;
    RuleFolder::read(repo, repo.place(&config.home), false).map(drop)
}

/// Whether there is anything that `take_in` could read.
pub fn has_files(repo: &Repo) -> bool {
    stamp(repo) != 0
}

fn receive(
    store: &Store,
    repo: &Repo,
    config: &Config,
    source: &Source,
    scope: ScopeId,
    changes: &mut Vec<Synced>,
) -> Result<()> {
    let (place, trusted) = (repo.place(&config.home), store.is_trusted(scope)?);
    let deleted = deleted_files(store, repo, scope)?;
    let mut in_transaction = |work: &dyn Fn(&Author, &mut SyncOutcome) -> Result<()>| -> Result<()> {
        let mut outcome = SyncOutcome::default();
        store.write(|store| work(&Author { store, source: source.clone(), now: config.now() }, &mut outcome))?;
        changes.append(&mut outcome.changes);
        Ok(())
    };
    let lessons = Folder::read(repo, place.clone(), trusted, false, &deleted)?;
    let rules = RuleFolder::read(repo, place, trusted)?;
    in_transaction(&|author, outcome| lessons.receive(author, scope, outcome))?;
    in_transaction(&|author, outcome| {
        let enforced = if config.settings.policy == Policy::Enforce { own_rules(store, scope)? } else { Vec::new() };
        rules.receive(author, scope, outcome)?;
        settle_deletions(author, repo, scope, &deleted, outcome)?;
        must_still_hold(store, scope, &enforced)
    })
}

fn own_rules(store: &Store, scope: ScopeId) -> Result<Vec<Memory>> {
    Ok(store.live_rules(Some(scope))?.into_iter().filter(Memory::is_users_own_rule).collect())
}

/// An agent can write these files, and must not lift an enforced rule that way.
fn must_still_hold(store: &Store, scope: ScopeId, enforced: &[Memory]) -> Result<()> {
    let now = own_rules(store, scope)?;
    match enforced.iter().find(|rule| !now.iter().any(|it| it.row == rule.row && it.content == rule.content)) {
        None => Ok(()),
        Some(lifted) => Err(Error::forbidden(
            format!("a change in {} would lift {}, which is enforced", shared_rules::FOLDER, lifted.id.short()),
            "Run `engram sync` in your own terminal to accept it.",
        )),
    }
}

/// The shared files that commits have deleted since the folders were last read. A file that is only missing, as on
/// an older branch, is not among them.
pub fn deleted_files(store: &Store, repo: &Repo, scope: ScopeId) -> Result<Vec<String>> {
    let (earlier, is_gone) = (store.mark(&head_mark(scope))?, |file: &String| !repo.has_file(file));
    if earlier == 0 || earlier == head(repo) || !lacks_a_known_file(store, repo, scope)? {
        return Ok(Vec::new());
    }
    // The commit may belong to another clone.
    let deleted = repo.files_deleted_since(&format!("{earlier:0HASH_DIGITS$x}"), FOLDER).unwrap_or_default();
    Ok(deleted.into_iter().filter(is_gone).collect())
}

fn lacks_a_known_file(store: &Store, repo: &Repo, scope: ScopeId) -> Result<bool> {
    let present = markdown_files(repo, lessons::FOLDER)?;
    let is_present =
        |name: &str| present.iter().any(|file| file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name)));
    let lacks_lesson = store.lesson_files::<IgnoredAny>(scope)?.iter().any(|(name, _)| !is_present(name));
    Ok(lacks_lesson
        || store.rules_with_files(scope)?.iter().filter_map(rule_file).any(|(path, _)| !repo.has_file(&path)))
}

/// Archives the teammates' rules whose files were `deleted`, and notes the commit at which the folders were read.
pub fn settle_deletions(
    author: &Author,
    repo: &Repo,
    scope: ScopeId,
    deleted: &[String],
    outcome: &mut SyncOutcome,
) -> Result<()> {
    for mut memory in author.store.rules_with_files(scope)? {
        let Some((path, file)) = rule_file(&memory).filter(|(path, _)| deleted.contains(path)) else { continue };
        if memory.evidence != Evidence::UserStated && imported::withdraw(author, &mut memory)? {
            learn::shared_rules::link(author, &mut memory, RuleFile { text: None, ..file })?;
            outcome.changes.push(Synced { step: SyncStep::Archived, file: path, id: memory.id });
        }
    }
    author.store.set_mark(&head_mark(scope), head(repo))
}

fn rule_file(memory: &Memory) -> Option<(String, RuleFile)> {
    let file = memory.rule()?.file.clone()?;
    Some((format!("{}/{}", shared_rules::FOLDER, file.name), file))
}

/// The start of HEAD's hash as a number; zero if git's files do not give it.
fn head(repo: &Repo) -> i64 {
    let hash = repo.git_state().and_then(|git| git.head);
    hash.and_then(|hash| i64::from_str_radix(hash.get(..HASH_DIGITS)?, 16).ok()).unwrap_or(0)
}

/// Changes whenever a shared file does. It is zero where there is none.
fn stamp(repo: &Repo) -> i64 {
    let describe = |file: PathBuf| {
        let found = file.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        format!("{} {found:?}", file.display())
    };
    let in_folder = |folder| match markdown_files(repo, folder) {
        Ok(files) => files.into_iter().map(describe).collect(),
        Err(error) => vec![error.cause],
    };
    let parts = [lessons::FOLDER, shared_rules::FOLDER].map(in_folder).concat();
    if parts.is_empty() { 0 } else { Fingerprint::of(parts).0 }
}

fn stamp_mark(scope: ScopeId) -> String {
    format!("shared files {}", scope.0)
}

fn head_mark(scope: ScopeId) -> String {
    format!("shared head {}", scope.0)
}

/// Switching between two branches brings the same changes again and again.
fn unannounced(store: &Writer, changes: Vec<Synced>) -> Result<Vec<Synced>> {
    let mut news = Vec::new();
    for change in changes {
        let content = store.remembered(&change.id)?.map(|memory| memory.content).unwrap_or_default();
        let mark = format!("announced {}", Fingerprint::of([change.id.as_str(), change.step.into(), &content]));
        if store.mark(&mark)? == 0 {
            store.set_mark(&mark, 1)?;
            news.push(change);
        }
    }
    Ok(news)
}

/// It holds only counts and ids, since nobody has reviewed the files' words.
fn announcement(changes: &[Synced]) -> Option<String> {
    let part = |step: SyncStep, next: &dyn Fn(&str) -> String| {
        let own: Vec<&Synced> = changes.iter().filter(|change| change.step == step).collect();
        let rules = own.iter().filter(|change| change.file.starts_with(shared_rules::FOLDER)).count();
        let counts = [(own.len() - rules, "lesson"), (rules, "rule")].into_iter().filter(|(number, _)| *number > 0);
        let what: Vec<String> = counts.map(|(number, noun)| count(number, noun)).collect();
        let ids: Vec<String> = own.iter().take(IDS_SHOWN).map(|change| change.id.short()).collect();
        let ids = format!("{}{}", ids.join(", "), if own.len() > IDS_SHOWN { ", …" } else { "" });
        (!own.is_empty()).then(|| format!("{} {}", what.join(" and "), next(&ids)))
    };
    let parts = [
        part(SyncStep::Inbox, &|_| "to review in `engram inbox`".to_owned()),
        part(SyncStep::Activated, &|ids| format!("now in use ({ids})")),
        part(SyncStep::Archived, &|ids| format!("deleted ({ids}), which `engram restore ID` undoes")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("Engram read the team's .engram/lessons and rules: {}.", parts.join("; ")))
}
