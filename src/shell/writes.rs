//! Edits made through the shell: redirections, `sed -i`, `tee`, patches and inline scripts.

use super::powershell::cmdlets;
use super::programs::{self, Role};
use super::syntax::{Joint, Simple};
use crate::text::{mentions, path};

/// Text replaced in a file. When both sides are empty, only the file is known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FileChange {
    pub path: String,
    pub old: String,
    pub new: String,
    /// Where `old` starts, if that is known.
    pub line: Option<u32>,
    /// `new` is the whole file, and what it replaced is unknown or nothing.
    pub whole: bool,
}

impl FileChange {
    pub fn unseen(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn replace(path: &str, old: &str, new: &str) -> Self {
        Self { old: old.to_owned(), new: new.to_owned(), ..Self::unseen(path) }
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self { whole: true, ..Self::replace(path, "", content) }
    }
}

pub(super) fn changes(simple: &Simple, previous: Option<&Simple>) -> Vec<FileChange> {
    let Some((program, arguments)) = simple.words.split_first() else { return Vec::new() };
    let piped = previous.filter(|_| simple.joint == Joint::Pipe).and_then(literal_output);
    let input = simple.input.clone().or(piped);
    let written =
        |path: &str, text: &str, appends: bool| FileChange { whole: !appends, ..FileChange::write(path, text) };
    let mut changes = match (programs::program_name(program), input) {
        (cmdlet @ ("Set-Content" | "Add-Content" | "Out-File"), text) => {
            Vec::from_iter(cmdlets::written(cmdlet, arguments, text.as_deref()))
        }
        ("sed" | "perl", _) => in_place(arguments),
        ("tee", Some(text)) => {
            let appends = arguments.iter().any(|argument| argument == "-a");
            arguments
                .iter()
                .filter(|argument| !argument.starts_with('-'))
                .map(|path| written(path, &text, appends))
                .collect()
        }
        ("patch" | "apply_patch", Some(patch)) => super::patch::changes(&patch),
        ("git", Some(patch)) if arguments.first().is_some_and(|word| word == "apply") => super::patch::changes(&patch),
        (_, input) if programs::role(&simple.words, input.is_some()) == Role::Inline => {
            written_by_code(input.as_ref().or(arguments.last()).map_or("", String::as_str))
        }
        _ => {
            let redirected = simple.output.as_ref().zip(literal_output(simple));
            redirected.map(|(to, text)| written(&to.path, &text, to.appends)).into_iter().collect()
        }
    };
    changes.retain(|change| !change.path.starts_with("/dev/"));
    changes
}

/// What `echo`, `printf` or `cat <<EOF` prints.
fn literal_output(simple: &Simple) -> Option<String> {
    let (program, arguments) = simple.words.split_first()?;
    let text = || {
        arguments
            .iter()
            .filter(|word| !["-e", "-n", "%s", r"%s\n"].contains(&word.as_str()))
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    };
    match program.as_str() {
        "cat" => simple.input.clone(),
        "echo" | "printf" => Some(text().replace(r"\n", "\n")),
        _ => None,
    }
}

fn in_place(arguments: &[String]) -> Vec<FileChange> {
    let is_flag = |word: &&String| word.starts_with('-');
    let edits_in_place =
        |flag: &String| flag.starts_with("--in-place") || (!flag.starts_with("--") && flag.contains('i'));
    if !arguments.iter().filter(is_flag).any(edits_in_place) {
        return Vec::new();
    }
    let plain: Vec<&String> = arguments.iter().filter(|word| !is_flag(word) && !word.is_empty()).collect();
    let expressions = arguments.iter().filter(|word| *word == "-e").count().max(1);
    let Some((scripts, files)) = plain.split_at_checked(expressions) else { return Vec::new() };
    let change = |file: &str, script: &str| match substitution(script) {
        Some((old, new)) => FileChange::replace(file, &old, &new),
        None => FileChange::unseen(file),
    };
    files.iter().flat_map(|file| scripts.iter().map(|script| change(file, script))).collect()
}

/// The two sides of `s/old/new/`, without their escapes.
fn substitution(script: &str) -> Option<(String, String)> {
    let mut characters = script.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').strip_prefix('s')?.chars();
    let delimiter = characters.next()?;
    let mut side = || {
        let mut text = String::new();
        loop {
            match characters.next()? {
                '\\' => text.push(characters.next().map(|c| if c == 'n' { '\n' } else { c })?),
                c if c == delimiter => return Some(text),
                c => text.push(c),
            }
        }
    };
    let old = side()?;
    Some((old.trim_start_matches('^').trim_end_matches('$').to_owned(), side()?))
}

/// The file that a few lines of Python or JavaScript rewrite, taken to be the first one they name.
fn written_by_code(code: &str) -> Vec<FileChange> {
    if !mentions(code, &["write_text(", "writeFileSync(", ", 'w')", ", \"w\")", ",'w')", ",\"w\")"]) {
        return Vec::new();
    }
    let is_file = |text: &&str| path::extension(text).is_some() && !text.contains([' ', '\n', '(']);
    code.split(['\'', '"']).skip(1).step_by(2).find(is_file).map(FileChange::unseen).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{Place, Script};

    #[test]
    fn finds_edits_in_commands() {
        let replace = FileChange::replace;
        for (command, expected) in [
            (r"sed -i 's/a - b/a \/ b/' src/lib.rs", vec![replace("src/lib.rs", "a - b", "a / b")]),
            ("cd web && cat > a.js <<'EOF'\nlet a;\nEOF", vec![FileChange::write("web/a.js", "let a;\n")]),
            ("echo 'fn x() {}' >> a.rs; cargo build", vec![replace("a.rs", "", "fn x() {}")]),
            ("echo x | tee -a .npmrc", vec![replace(".npmrc", "", "x")]),
            ("python -c \"open('a/b.py', 'w').write(s)\"", vec![FileChange::unseen("a/b.py")]),
            (
                "apply_patch <<'E'\n*** Begin Patch\n*** Update File: a.c\n@@\n-x\n+y\n*** End Patch\nE",
                vec![replace("a.c", "x\n", "y\n")],
            ),
            ("sed -n 1,5p a.rs; cargo test > log.txt; echo x > /dev/null", vec![]),
        ] {
            assert_eq!(Script::read(&command.into(), &Place::default()).changes, expected, "{command}");
        }
    }
}
