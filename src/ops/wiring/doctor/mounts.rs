//! Whether the store lies on a network file system, where SQLite's write-ahead log is not safe.

use std::path::Path;
use std::process::Command;

use super::finding::Finding;

const SHARED: &[&str] = &[
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "ceph", "glusterfs", "lustre", "gpfs", "beegfs",
    "9p", "drvfs", "virtiofs", "vboxsf", "prl_fs", "vmhgfs-fuse", "sshfs", "rclone", "s3fs", "gcsfuse", "grpcfuse",
    "fakeowner",
];

pub fn check(store: &Path) -> Option<Finding> {
    let real = store.ancestors().find_map(|path| path.canonicalize().ok())?;
    let by_mount = || Some(String::from_utf8_lossy(&Command::new("/sbin/mount").output().ok()?.stdout).into_owned());
    let table = std::fs::read_to_string("/proc/self/mounts").ok().or_else(by_mount).unwrap_or_default();
    let kind = if real.to_string_lossy().starts_with(r"\\?\UNC\") { "smb" } else { shared_kind(&table, &real)? };
    let summary = format!("the store is on a network file system ({kind}), where writers can damage it");
    let next_step = "Run `engram backup FILE` onto a local disk, and set ENGRAM_DB to that file.";
    Some(Finding::warn("file system", summary, next_step).detail(store.display()))
}

/// `table` has Linux's `SOURCE FOLDER KIND …` or macOS's `SOURCE on FOLDER (KIND, …)`.
fn shared_kind<'a>(table: &'a str, file: &Path) -> Option<&'a str> {
    let mounts = table.lines().filter_map(|line| match line.split_once(" on ") {
        Some((_, rest)) => rest.rsplit_once(" (").map(|(folder, kind)| (folder.to_owned(), kind)),
        None => line.split_once(' ')?.1.split_once(' ').map(|(folder, kind)| (folder.replace(r"\040", " "), kind)),
    });
    let (_, kind) = mounts.filter(|(folder, _)| file.starts_with(folder)).max_by_key(|(folder, _)| folder.len())?;
    kind.trim_start_matches("fuse.").split([' ', ',', ')']).next().filter(|kind| SHARED.contains(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_mount_decides() {
        let linux = "/dev/a / ext4 rw 0 0\nbox:/h /my\\040home nfs4 rw 0 0\n/dev/b /my\\040home/fast xfs rw 0 0";
        let macos = "/dev/a on / (apfs, local)\n//me@box/h on /my home (smbfs, nodev)";
        assert_eq!(shared_kind(linux, Path::new("/my home/store")), Some("nfs4"));
        assert_eq!(shared_kind(linux, Path::new("/my home/fast/store")), None);
        assert_eq!(shared_kind(macos, Path::new("/my home/store")), Some("smbfs"));
        assert_eq!(shared_kind(macos, Path::new("/my homes/store")), None);
    }
}
