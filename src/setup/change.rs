//! What is to happen to one file, and making it happen.

use std::path::{Path, PathBuf};

use super::receipts::{Claim, Receipts, Record};
use super::{files, formats};
use crate::agents::wiring::Part;
use crate::atomic;
use crate::config::read_optional;
use crate::error::{AtPath, Error, Result};
use crate::text::Redacted;

pub struct FileUpdate {
    /// With links resolved.
    pub file: PathBuf,
    /// What is put in or taken out.
    pub claims: Vec<Claim>,
    /// No text means no file.
    pub before: Option<String>,
    pub after: Option<String>,
    pub(super) is_removal: bool,
}

/// A file that is left as it is.
pub struct Refusal {
    pub file: PathBuf,
    pub error: Error,
    /// What to add by hand.
    pub snippet: Option<String>,
}

fn add_all(text: &str, claims: &[Claim]) -> formats::Edited {
    claims.iter().try_fold(text.to_owned(), |text, claim| formats::add(&text, &claim.content))
}

fn remove_all(text: &str, claims: &[Claim], original: &str) -> formats::Edited {
    claims.iter().try_fold(text.to_owned(), |text, claim| formats::remove(&text, &claim.content, original))
}

impl FileUpdate {
    pub(super) fn adding(file: &Path, claims: &[Claim]) -> Result<Self> {
        let before = read_optional(file)?;
        let after = add_all(before.as_deref().unwrap_or_default(), claims).map_err(|why| {
            let next_step = "Mend the file and run setup again, or add the snippet by hand.";
            Error::invalid(format!("{} was left untouched: {why}", file.display()), next_step)
        })?;
        Self { file: file.to_owned(), claims: claims.to_vec(), before, after: Some(after), is_removal: false }.checked()
    }

    pub(super) fn removing(file: &Path, claims: &[Claim], record: Option<&Record>) -> Result<Self> {
        let before = read_optional(file)?;
        let mut change =
            Self { file: file.to_owned(), claims: claims.to_vec(), after: before.clone(), before, is_removal: true };
        // A file that never had Engram in it is none of our business, even if it is broken.
        let Some(text) = change.before.as_deref().filter(|text| text.contains("engram")) else { return Ok(change) };
        let original = record.and_then(|record| std::fs::read_to_string(record.original.as_ref()?).ok());
        let is_still_claimed = |claim: &&Claim| {
            let mut all = record.into_iter().flat_map(|record| &record.claims);
            all.any(|other| other.is_same_kind(claim) && claims.iter().all(|leaving| leaving.agent != other.agent))
        };
        let mut leaving: Vec<Claim> = claims.iter().filter(|claim| !is_still_claimed(claim)).cloned().collect();
        leaving.retain(|claim| !formats::is_name_taken(text, &claim.content));
        let strip = |text: &str| remove_all(text, &leaving, original.as_deref().unwrap_or_default());
        let rest = strip(text).map_err(|why| {
            let next_step = "Mend the file and run uninstall again, or delete Engram's entries by hand.";
            Error::invalid(format!("{} was left untouched: {why}", file.display()), next_step)
        })?;
        // Adding can reflow a line. If nobody has edited the file since, the backup has the exact bytes.
        let is_all_that_changed = |original: &&String| {
            strip(original).as_ref() == Ok(original)
                && add_all(original, &leaving).and_then(|added| strip(&added)).as_ref() == Ok(&rest)
        };
        let was_created = record.map_or(rest.is_empty(), |record| record.original.is_none());
        change.after = match original.as_ref().filter(is_all_that_changed) {
            _ if rest == text => Some(rest),
            Some(original) => Some(original.clone()),
            None if was_created && formats::is_blank(&rest) => None,
            None => Some(rest),
        };
        change.checked()
    }

    pub(super) fn checked(self) -> Result<Self> {
        if self.is_needed() {
            files::ensure_writable(&self.file)?;
        }
        Ok(self)
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// Redacted, because the lines around ours can hold keys.
    pub fn diff(&self) -> Redacted {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        let diff = similar::TextDiff::from_lines(before, after);
        Redacted::new(&diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string())
    }

    /// Returns the backup, if there was something to back up.
    pub(super) fn apply(&self, receipts: &mut Receipts, data_dir: &Path) -> Result<Option<PathBuf>> {
        let backup = self.before.as_deref().filter(|_| self.is_needed());
        let backup = backup.map(|text| files::back_up(&data_dir.join("backups"), &self.file, text)).transpose()?;
        // The record comes first: one without its edit is harmless, an edit without its record is not undone.
        if !self.is_removal {
            self.record(receipts, backup.clone());
            receipts.save(data_dir)?;
        }
        if self.is_needed() {
            self.write()?;
        }
        if self.is_removal {
            self.forget(receipts);
            receipts.save(data_dir)?;
        }
        Ok(backup)
    }

    /// For an edit that `uninstall` is not to undo. Returns the backup, if the file existed.
    pub fn write_with_backup(&self, data_dir: &Path) -> Result<Option<PathBuf>> {
        let backup = self.before.as_deref().map(|text| files::back_up(&data_dir.join("backups"), &self.file, text));
        let backup = backup.transpose()?;
        self.write().map(|()| backup)
    }

    pub fn write(&self) -> Result<()> {
        if read_optional(&self.file)? != self.before {
            let cause = format!("{} was changed by another program just now", self.file.display());
            return Err(Error::conflict(cause, "Run the command again."));
        }
        match &self.after {
            Some(text) => atomic::write(&self.file, text),
            None => std::fs::remove_file(&self.file).at("remove", &self.file),
        }
    }

    fn record(&self, receipts: &mut Receipts, backup: Option<PathBuf>) {
        // What a teammate committed was not put in by this setup.
        if !self.is_needed() && !receipts.files.contains_key(&self.file) {
            return;
        }
        receipts.folders.extend(files::missing_folders(&self.file));
        let is_first = !receipts.files.contains_key(&self.file);
        let record = receipts.files.entry(self.file.clone()).or_default();
        if is_first || self.before.as_deref().is_none_or(|text| !text.contains("engram")) {
            record.original = backup;
        }
        record.claims.retain(|old| !self.claims.iter().any(|new| new.agent == old.agent && new.is_same_kind(old)));
        record.claims.extend(self.claims.iter().cloned());
    }

    fn forget(&self, receipts: &mut Receipts) {
        if let Some(record) = receipts.files.get_mut(&self.file) {
            record.claims.retain(|old| self.claims.iter().all(|leaving| leaving.agent != old.agent));
        }
        receipts.files.retain(|_, record| !record.claims.is_empty());
        for folder in self.file.ancestors() {
            // This fails for a folder that has come to hold something else, which then stays.
            if receipts.folders.contains(folder) && std::fs::remove_dir(folder).is_ok() {
                receipts.folders.remove(folder);
            }
        }
    }
}

impl Refusal {
    pub(super) fn name_taken(agent: &str, Part { file, content }: Part) -> Self {
        let cause = format!(
            "{} has a server named `engram` that `engram setup` did not add, which is left as it is",
            file.display()
        );
        let next_step =
            "Hooks work without Engram's server. For its tools, add the snippet by hand under another name.";
        Self::new(&file, Error::conflict(cause, next_step), &[Claim { agent: agent.to_owned(), content }])
    }

    pub(super) fn new(file: &Path, error: Error, to_add: &[Claim]) -> Self {
        let snippet = add_all("", to_add).ok().filter(|snippet| !snippet.is_empty());
        Self { file: file.to_owned(), error, snippet }
    }
}
