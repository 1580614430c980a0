//! The careful reading and writing of other programs' files.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{AtPath, Error, Result};
use crate::store::create_private_dir;
use crate::text::Fingerprint;

const MAX_LINKS: usize = 40;

/// The file that a path leads to, even if that does not exist yet. Writing there keeps every link intact.
pub fn resolve(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    let real = |dir: &Path| Some(dir.canonicalize().ok()?.join(path.strip_prefix(dir).ok()?).components().collect());
    path.ancestors().find_map(real).unwrap_or(path)
}

/// The folders that writing this file would create, deepest first.
pub fn missing_folders(file: &Path) -> Vec<PathBuf> {
    file.ancestors().skip(1).take_while(|dir| !dir.exists()).map(Path::to_owned).collect()
}

/// A read-only file is how dotfile managers say that it is theirs, and a rename would get around that.
pub fn ensure_writable(file: &Path) -> Result<()> {
    if fs::metadata(file).is_ok_and(|found| found.permissions().readonly()) {
        return Err(Error::forbidden(
            format!("{} is read-only", file.display()),
            "Make it writable, or edit its source.",
        ));
    }
    Ok(())
}

/// Keeps `text` in an owner-only file under `backups`, since configs hold keys. No backup is ever replaced.
pub fn back_up(backups: &Path, file: &Path, text: &str) -> Result<PathBuf> {
    let dir = backups.join(Fingerprint::of([file.to_string_lossy()]).to_string());
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let keep = || -> io::Result<PathBuf> {
        create_private_dir(&dir)?;
        let mut backup = dir.join(format!("{name}.1"));
        for number in 2.. {
            match fs::read(&backup) {
                Ok(kept) if kept == text.as_bytes() => return Ok(backup),
                Ok(_) => backup = dir.join(format!("{name}.{number}")),
                Err(_) => break,
            }
        }
        let mut new = tempfile::NamedTempFile::new_in(&dir)?;
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist_noclobber(&backup).map_err(|failed| failed.error)?;
        Ok(backup)
    };
    keep().at("back up", file)
}
