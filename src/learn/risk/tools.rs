//! What sort of program a command runs, as far as risk goes.

use crate::shell::{Joint, SHELLS, Simple, loose_name};
use crate::text::path;
use crate::toolchains::{List, lists};

/// Whether `command` is `other` again in another spelling: by the same program, a like-named one, or behind a wrapper.
pub fn respells(command: &Simple, other: &Simple) -> bool {
    let (own, theirs) = (command.program(), other.program());
    let stem = |name: &str| name.split(['.', '-', '_']).next().unwrap_or_default().to_owned();
    let is_alike = own.len().min(theirs.len()) > 2 && (own.contains(&stem(&theirs)) || theirs.contains(&stem(&own)));
    let names = |command: &Simple, program: &str| command.words.iter().any(|word| loose_name(word) == program);
    let has_same_operands = !command.operands().is_empty() && command.operands() == other.operands();
    if runs_inline_code(command) {
        return runs_inline_code(other);
    }
    own == theirs || is_alike || names(command, &theirs) || names(other, &own) || has_same_operands
}

pub fn is_interpreter(program: &str) -> bool {
    SHELLS.contains(&program)
        || lists([List::Interpreters], program)
        || ["perl", "iex", "lua", "osascript"].contains(&program)
}

pub fn runs_inline_code(command: &Simple) -> bool {
    let takes_code = |flag: &String| ["-c", "-e", "-E", "-p", "-r", "--eval", "-", "eval"].contains(&flag.as_str());
    let before_script =
        command.arguments().iter().take_while(|word| path::extension(word).is_none() || word.contains(' '));
    let reads_input = command.operands().is_empty() && (command.joint == Joint::Pipe || !command.given().is_empty());
    is_interpreter(&command.program()) && (reads_input || before_script.take(3).any(takes_code))
}

/// Whether a program installs and removes packages. Gradle and Maven do too, but what they are given are tasks.
pub fn manages_packages(program: &str) -> bool {
    lists([List::Installers], program)
        || (lists([List::PackageManagers], program) && !lists([List::TaskRunners], program))
}

/// Whether a program only tests, lints or formats, and so runs no task of the project's.
pub fn only_checks(program: &str) -> bool {
    lists([List::Testers, List::Linters, List::Formatters, List::CheckSuites], program)
        && !lists([List::TaskRunners], program)
}

/// Whether a program only checks, compiles or generates the project's code.
pub fn is_build_tool(program: &str) -> bool {
    only_checks(program)
        || (lists([List::Compilers, List::BuildTools], program) && !lists([List::TaskRunners], program))
}

/// Whether a program only reads, so that its arguments are patterns, text or files, and never commands.
pub fn only_reads(program: &str) -> bool {
    const READERS: &[&str] = &[
        "echo", "printf", "grep", "egrep", "fgrep", "ggrep", "ugrep", "rg", "ag", "ack", "ls", "tree", "test", "[",
        "[[", "which", "whereis", "type", "diff", "cmp", "comm", "cat", "bat", "head", "tail", "less", "wc", "stat",
        "file", "du", "df", "nl", "sort", "uniq", "cut", "tr", "jq", "yq", "xxd", "od", "hexdump", "strings", "pwd",
        "whoami", "id", "date", "gdate", "uname", "ps", "pgrep", "lsof", "ss", "netstat", "realpath", "readlink",
        "dirname", "basename", "column", "fold", "rev", "paste", "seq", "sha256sum", "shasum", "md5sum", "md5", "man",
        "true", "false", ":", "sleep", "wait", "read", "for", "case", "cd", "pushd", "popd", "mkdir", "mktemp",
        "nproc", "hostname", "base64", "sed", "gsed", "awk", "gawk", "find", "gfind", "fd", "fdfind", "iconv",
        "printenv", "command",
    ];
    READERS.contains(&program)
}
