//! Writes a user's file so that no reader, and no crash, sees half of it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{AtPath, Result};

/// Replaces the file in one step, keeping its permissions and owner.
pub fn write(file: &Path, text: &str) -> Result<()> {
    let replace = || -> io::Result<()> {
        let dir = file.parent().unwrap_or(file);
        fs::create_dir_all(dir)?;
        let old = fs::metadata(file).ok();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        if old.is_none() {
            let mode = if text.starts_with("#!") { 0o777 } else { 0o666 };
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        }
        let mut new = builder.prefix(".engram-").tempfile_in(dir)?;
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root can do this, and only root would otherwise take the file over.
                let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
            }
            new.as_file().set_permissions(old.permissions())?;
        }
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist(file).map(drop).map_err(|failed| failed.error)
    };
    replace().at("write", file)
}
