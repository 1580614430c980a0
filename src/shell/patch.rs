//! Reads unified diffs and the `*** Begin Patch` format into file changes.

use super::FileChange;

/// Parses a patch into one [`FileChange`] for each hunk, so a file with several hunks appears several times.
pub fn changes(patch: &str) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let header = |prefix: &str| line.strip_prefix(prefix).map(|path| FileChange::unseen(path.trim()));
        if let Some(change) = header("*** Update File:").or_else(|| header("*** Delete File:")) {
            changes.push(change);
        } else if let Some(change) = header("*** Add File:") {
            changes.push(FileChange { whole: true, ..change });
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            let named = if new.ends_with("/dev/null") { old } else { &new[4..] };
            let path = named.split('\t').next().unwrap_or(named);
            let path = path.strip_prefix("b/").or_else(|| path.strip_prefix("a/")).unwrap_or(path);
            changes.push(FileChange { whole: old.starts_with("/dev/null"), ..FileChange::unseen(path) });
        } else if let Some(change) = changes.last_mut() {
            if let Some(range) = line.strip_prefix("@@") {
                let line =
                    range.trim_start_matches([' ', '-']).split([',', ' ']).next().and_then(|start| start.parse().ok());
                if change.old.is_empty() && change.new.is_empty() {
                    change.line = line;
                } else {
                    let next = FileChange { line, ..FileChange::unseen(&change.path) };
                    changes.push(next);
                }
            } else {
                add_line(change, line);
            }
        }
    }
    changes
}

fn add_line(change: &mut FileChange, line: &str) {
    let Some((sign, text)) = line.split_at_checked(1) else { return };
    if matches!(sign, " " | "-") {
        change.old.extend([text, "\n"]);
    }
    if matches!(sign, " " | "+") {
        change.new.extend([text, "\n"]);
    }
}
