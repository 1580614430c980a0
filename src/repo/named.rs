//! Which scripts, tasks and hooks a lesson speaks of, and whether a work tree still has them.

use std::path::Path;

use crate::model::{Lesson, Memory, Named};
use crate::shell::{Call, task_files};
use crate::text::path;

const MAX_NAMES: usize = 6;
/// The files through which git's hooks run a project's checks.
const HOOK_FILES: [&str; 8] = [
    ".git/hooks/pre-commit", ".git/hooks/commit-msg", ".git/hooks/pre-push", ".husky/pre-commit", ".husky/commit-msg",
    ".husky/pre-push", ".pre-commit-config.yaml", "lefthook.yml",
];

/// What the lesson's advice names and the work tree at `root` has. For "run `pnpm fix`" that is the task `fix` in
/// `package.json`. A name that the work tree lacks is not noted, since it may never have been a file.
pub fn named_by(lesson: &Lesson, root: &Path) -> Vec<Named> {
    let trigger = lesson.lead().trigger.as_ref();
    let folders = [trigger.map_or("", |call| call.dir.as_str()), ""];
    let mut names: Vec<Named> = Vec::new();
    for call in lesson.commands() {
        let scripts = call.typed_head().iter().filter(|word| word.contains('/') || path::extension(word).is_some());
        let scripts = scripts.filter(|_| call.words.len() > 1 || call.first_word().contains('/'));
        for script in scripts {
            names.extend(first_present(root, &folders, &[script], None));
        }
        if let Some(task) = call.head().split(' ').nth(1) {
            names.extend(first_present(root, &folders, task_files(call.program()), Some(task)));
        }
    }
    if trigger.is_some_and(|call| runs_hooks(call, lesson)) {
        let hooks = HOOK_FILES.iter().map(|file| Named { file: (*file).into(), task: None });
        names.extend(hooks.filter(|hook| is_present(hook, root)));
    }
    names.dedup();
    names.truncate(MAX_NAMES);
    names
}

/// The first thing that the lesson names and the work tree at `root` no longer has. A lesson that a git hook taught
/// stands for as long as any of its hooks does.
pub fn missing<'a>(lesson: &'a Lesson, root: &Path) -> Option<&'a Named> {
    let (hooks, others): (Vec<&Named>, Vec<&Named>) =
        lesson.names.iter().partition(|name| HOOK_FILES.contains(&name.file.as_str()));
    let lost_hooks = || hooks.first().copied().filter(|_| !hooks.iter().any(|hook| is_present(hook, root)));
    others.into_iter().find(|name| !is_present(name, root)).or_else(lost_hooks)
}

/// Whether it is a lesson that names something which the work tree at `root` no longer has.
pub fn is_stale(memory: &Memory, root: &Path) -> bool {
    root.is_dir() && memory.lesson().is_some_and(|lesson| missing(lesson, root).is_some())
}

/// Whether a commit or a push failed and was mended by other means than a change of the command.
fn runs_hooks(call: &Call, lesson: &Lesson) -> bool {
    matches!(call.head().as_str(), "git commit" | "git push") && lesson.lead().fix.change.is_none()
}

fn first_present(root: &Path, folders: &[&str], files: &[&str], task: Option<&str>) -> Option<Named> {
    let places = folders.iter().flat_map(|folder| files.iter().map(|file| path::join(folder, file)));
    let mut names = places
        .filter(|file| !path::is_outside(file))
        .map(|file| Named { file: file.into(), task: task.map(Into::into) });
    names.find(|name| is_present(name, root))
}

fn is_present(name: &Named, root: &Path) -> bool {
    let file = root.join(name.file.as_str());
    match &name.task {
        // In a linked work tree `.git` is a file, and the hooks are those of the main one.
        None => {
            file.is_file()
                || (name.file.starts_with(".git/") && !root.join(".git").is_dir() && root.join(".git").exists())
        }
        Some(task) => std::fs::read(file).is_ok_and(|bytes| defines(&String::from_utf8_lossy(&bytes), task)),
    }
}

/// Whether the task is a key, a target or a table there: `"fix":`, `fix: build`, `fix *args:`, `[tasks.fix]` or `task :fix`.
fn defines(text: &str, task: &str) -> bool {
    text.match_indices(task).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + task.len()..]);
        let line_start = before.rsplit('\n').next().unwrap_or_default();
        let rest = after.lines().next().unwrap_or_default().trim_start_matches(['"', '\'']);
        let is_key = rest.trim_start().starts_with([':', '=', ']'])
            && !rest.trim_start_matches(':').starts_with(char::is_alphanumeric);
        match line_start.trim_start() {
            "" | "@" => is_key || (line_start.len() <= 1 && rest.starts_with(' ') && rest.contains(':')),
            start if start.ends_with("task :") => true,
            start => start.ends_with(['"', '\'', '.']) && is_key,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::defines;

    #[test]
    fn a_task_is_defined_as_a_key_and_not_by_being_mentioned() {
        for text in [
            r#"{"scripts":{"fix":"biome"}}"#, "fix: build\n", "fix *args:\n", "[tasks.fix]\n", "  fix:\n",
            "task :fix do",
        ] {
            assert!(defines(text, "fix"), "{text}");
        }
        for text in
            [r#"{"format":"biome --fix"}"#, r#"{"lint:fix":"x"}"#, r#"{"fix:all":"x"}"#, "prefix: a\n", "\tfix all\n"]
        {
            assert!(!defines(text, "fix"), "{text}");
        }
    }
}
