//! Writes Engram's commands for each system's shell, and recognises them again.

use std::path::Path;

use serde_json::Value;

use super::Os;
use crate::text::path;

pub const GUARD: &str = " || true";
pub const QUIET: &str = " 2>/dev/null";
/// Starts the path of a program that is named from the home folder.
pub const HOME: &str = "$HOME/";
const SHELL: &str = "/bin/sh";

/// Words that an agent can start without a shell of its own. A path from `$HOME` needs one put in front.
pub fn runnable(words: Vec<String>) -> Vec<String> {
    let Some((program, arguments)) = words.split_first().filter(|(program, _)| program.starts_with(HOME)) else {
        return words;
    };
    let line = format!("exec {} \"$@\"", quote(Os::Linux, program));
    [SHELL, "-c", &line, "engram"].map(str::to_owned).into_iter().chain(arguments.iter().cloned()).collect()
}

/// The reverse of `runnable`.
pub fn without_shell(words: Vec<String>) -> Vec<String> {
    let program = words.get(2).and_then(|line| shlex::split(line)?.into_iter().nth(1));
    let bare: Vec<String> = program.into_iter().chain(words.iter().skip(4).cloned()).collect();
    if bare != words && runnable(bare.clone()) == words { bare } else { words }
}

/// Gemini and Copilot block the tool when a hook is missing or crashes, and the others show an error each time.
pub fn guarded_line(os: Os, words: &[String]) -> String {
    let line = words.iter().map(|word| quote(os, word)).collect::<Vec<_>>().join(" ");
    match os {
        Os::Windows => format!("try {{ & {line} }} catch {{}}; exit 0"),
        Os::Linux | Os::Mac => format!("{line}{GUARD}"),
    }
}

/// For a client that makes the line a stage of a PowerShell pipeline, where `try` is no keyword.
pub fn piped_line(words: &[String]) -> String {
    format!("& {}; exit 0", words.iter().map(|word| quote(Os::Windows, word)).collect::<Vec<_>>().join(" "))
}

fn quote(os: Os, word: &str) -> String {
    if let Some(below) = word.strip_prefix(HOME).filter(|_| os != Os::Windows) {
        return format!("\"$HOME\"/{}", quote(os, below));
    }
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.to_owned();
    }
    let escape = |c: char| match (os, c) {
        // PowerShell also ends a string at a typographic quote.
        (Os::Windows, '\'' | '\u{2018}'..='\u{201b}') => format!("{c}{c}"),
        (_, '\'') => r"'\''".to_owned(),
        _ => c.to_string(),
    };
    format!("'{}'", word.chars().map(escape).collect::<String>())
}

/// The words of a hook handler, if it has the form that setup writes. Other products go by the name Engram too.
pub fn hook_words(handler: &Value) -> Option<Vec<String>> {
    let words = match handler.get("args") {
        Some(_) => server_words(handler),
        None => {
            let line = handler.get("command").or(handler.get("bash"))?.as_str()?;
            let mut forms = [("try { & ", " } catch {}; exit 0"), ("& ", "; exit 0")].into_iter();
            match forms.find_map(|(before, after)| line.strip_prefix(before)?.strip_suffix(after)) {
                Some(powershell) => shlex::split(&powershell.replace("''", r"'\''"))?,
                None => shlex::split(line.strip_suffix(GUARD)?.trim_end_matches(QUIET))?,
            }
        }
    };
    let is_plain = |word: &String| word.chars().all(|c| c.is_ascii_alphanumeric() || "._-=".contains(c));
    let arguments = arguments_of(&words, "hook")?;
    (arguments.get(1).is_some_and(|word| word == "--agent") && arguments.iter().all(is_plain)).then_some(words)
}

/// `command` and `args` in one list.
pub fn server_words(entry: &Value) -> Vec<String> {
    let words = ["command", "args"].into_iter().flat_map(|key| match &entry[key] {
        Value::Array(words) => words.as_slice(),
        word => std::slice::from_ref(word),
    });
    words.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Whether setup wrote the entry `found`: it has setup's arguments, or it has `--tools` and starts the very
/// program that the entry `wanted` does. Other products have an `engram-mcp` or an `engram mcp` too.
pub fn is_own_server(found: &Value, wanted: &Value) -> bool {
    let [words, wanted] = [found, wanted].map(|entry| without_shell(server_words(entry)));
    let is_this_program = || match wanted.first().map(|own| (own, own.strip_prefix(HOME))) {
        Some((_, Some(below))) => Path::new(&words[0]).ends_with(below),
        Some((own, None)) => path::is_absolute(own) && *own == words[0],
        None => false,
    };
    matches!(arguments_of(&words, "mcp"), Some([flag, set]) if flag == "--tools" && (set == "core" || is_this_program()))
}

/// What follows `engram-DOOR` or `engram DOOR`, if the words start that.
fn arguments_of<'a>(words: &'a [String], door: &str) -> Option<&'a [String]> {
    let (program, rest) = words.split_first()?;
    match path::file_name(program).trim_end_matches(".exe").strip_prefix("engram")? {
        "" if rest.first()? == door => Some(&rest[1..]),
        ending if ending.strip_prefix('-') == Some(door) => Some(rest),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_system_quotes_its_own_way_and_reads_it_back() {
        let cases = [
            (Os::Linux, "/opt/bin/engram-hook", "/opt/bin/engram-hook Stop --agent codex || true"),
            (Os::Mac, "/Users/O'Neil $x/engram-hook", r"'/Users/O'\''Neil $x/engram-hook' Stop --agent codex || true"),
            (
                Os::Windows,
                r"C:\Users\Test O'User\bin\engram-hook.exe",
                r"try { & 'C:\Users\Test O''User\bin\engram-hook.exe' Stop --agent codex } catch {}; exit 0",
            ),
        ];
        for (os, program, line) in cases {
            let words = [program, "Stop", "--agent", "codex"].map(str::to_owned).to_vec();
            assert_eq!(guarded_line(os, &words), line);
            if os == Os::Windows {
                assert_eq!(hook_words(&json!({"command": piped_line(&words)})).as_ref(), Some(&words));
            }
            assert_eq!(hook_words(&json!({"command": line})), Some(words));
        }
    }

    #[cfg(unix)]
    #[test]
    #[ignore = "needs PowerShell"]
    fn real_shells_run_the_windows_lines_with_and_without_the_program() {
        let folder = tempfile::tempdir().unwrap();
        let (program, payload) = (folder.path().join("Dev's hook"), folder.path().join("payload"));
        crate::atomic::write(&program, "#!/bin/sh\necho \"$1\"; cat\n").unwrap();
        std::fs::write(&payload, "{}").unwrap();
        let words = [program.to_str().unwrap(), "Stop"].map(str::to_owned);
        let as_cursor = format!("Get-Content -LiteralPath payload -Raw | & {{ $input | {} }}", piped_line(&words));
        let run = |line: &String| {
            let mut pwsh = std::process::Command::new(crate::config::find_program("pwsh").unwrap());
            pwsh.env_clear().env("HOME", folder.path()).env("PATH", "/usr/bin:/bin").current_dir(folder.path());
            pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
            let output = pwsh
                .args(["-NoProfile", "-Command", line])
                .stdin(std::fs::File::open(&payload).unwrap())
                .output()
                .unwrap();
            (output.status.code(), String::from_utf8(output.stdout).unwrap().trim().to_owned())
        };
        let lines = [guarded_line(Os::Windows, &words), as_cursor];
        for line in lines.iter() {
            assert_eq!(run(line), (Some(0), "Stop\n{}".to_owned()), "{line}");
        }
        std::fs::remove_file(program).unwrap();
        for line in lines.iter() {
            assert_eq!(run(line), (Some(0), String::new()), "{line}");
        }
    }

    #[test]
    fn what_the_user_wrote_is_not_claimed() {
        for line in [
            "log && engram-hook Stop --agent codex || true",
            "engram-hook Stop --agent codex | tee log || true",
            "engram hook session-start --agent claude",
            "engram hook || true",
        ] {
            assert_eq!(hook_words(&json!({"command": line})), None, "{line}");
        }
        let is_own = |line: &str| {
            is_own_server(
                &json!({"command": line.split(' ').collect::<Vec<_>>()}),
                &json!({"command": "/own/engram-mcp"}),
            )
        };
        for line in ["/bin/engram mcp --tools core", "engram-mcp --tools core", "/own/engram-mcp --tools all"] {
            assert!(is_own(line), "{line}");
        }
        for line in ["engram mcp", "engram mcp --tools all", "engram-mcp", "engram-mcp --db notes", "npx engram-mcp"] {
            assert!(!is_own(line), "{line}");
        }
    }
}
