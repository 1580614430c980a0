//! Which scripts, tasks and hooks a lesson speaks of, and whether a work tree still has them.

use std::path::Path;

use crate::model::{Lesson, Memory, Named};
use crate::shell::{Call, task_files};
use crate::text::{Redacted, path};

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
    let advice = lesson.advice(lesson.lead()).concat();
    let mut names: Vec<Named> = Vec::new();
    for call in lesson.commands() {
        // The command that passed has more words than the advice quotes.
        let values: Vec<&str> = flag_values(&call).filter(|value| advice.contains(value)).collect();
        let mut folders: Vec<String> = values.iter().flat_map(|value| folders_called(value, root)).collect();
        folders.extend([call.dir.to_string(), trigger.map_or("", |call| &call.dir).to_owned(), String::new()]);
        folders.sort_by_key(String::is_empty);
        let scripts = call.typed_head().iter().filter(|word| word.contains('/') || path::extension(word).is_some());
        let scripts = scripts.filter(|_| call.words.len() > 1 || call.first_word().contains('/'));
        for file in scripts.map(Redacted::as_str).chain(values) {
            names.extend(first_present(root, &folders, &[file], None));
        }
        if let Some((_, task)) = call.head().rsplit_once(' ') {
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

/// What a call's flags are given, such as `requirements.txt` for `-r`. A file that `-o` or `--output` names is left out,
/// since the call makes it.
fn flag_values(call: &Call) -> impl Iterator<Item = &str> {
    let apart = call.words.array_windows().map(|[flag, value]| (flag.as_str(), value.as_str()));
    let pairs = call.words.iter().filter_map(|word| word.split_once('=')).chain(apart);
    let is_input = |flag: &str| flag.starts_with('-') && flag != "-o" && !flag.starts_with("--out");
    pairs.filter(move |(flag, value)| is_input(flag) && !value.starts_with('-')).map(|(_, value)| value)
}

/// The folders that a flag's value may stand for: `api` for `make -C api`, and `packages/core` for
/// `pnpm --filter @shop/core`.
fn folders_called(value: &str, root: &Path) -> Vec<String> {
    let tops = std::fs::read_dir(root).into_iter().flatten().flatten();
    let packages = tops.map(|top| path::join(&top.file_name().to_string_lossy(), path::file_name(value)));
    let mut folders: Vec<String> =
        packages.filter(|folder| !folder.starts_with('.') && !folder.starts_with("node_modules/")).collect();
    folders.sort();
    folders.insert(0, value.to_owned());
    folders.retain(|folder| root.join(folder).is_dir());
    folders
}

/// Whether a commit or a push failed and was mended by other means than a change of the command.
fn runs_hooks(call: &Call, lesson: &Lesson) -> bool {
    matches!(call.head().as_str(), "git commit" | "git push") && lesson.lead().fix.change.is_none()
}

fn first_present(root: &Path, folders: &[String], files: &[&str], task: Option<&str>) -> Option<Named> {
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
