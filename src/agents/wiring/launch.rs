//! Writes Engram's commands for each system's shell, and recognises them again.

use serde_json::Value;

use super::Os;

pub const GUARD: &str = " || true";
pub const QUIET: &str = " 2>/dev/null";

/// Gemini and Copilot block the tool when a hook is missing or crashes, and the others show an error each time.
pub fn guarded_line(os: Os, words: &[String]) -> String {
    let line = words.iter().map(|word| quote(os, word)).collect::<Vec<_>>().join(" ");
    match os {
        Os::Windows => format!("try {{ & {line} }} catch {{}}; exit 0"),
        Os::Linux | Os::Mac => format!("{line}{GUARD}"),
    }
}

fn quote(os: Os, word: &str) -> String {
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

/// The words of a hook handler, if it runs Engram's hook and nothing else.
pub fn hook_words(handler: &Value) -> Option<Vec<String>> {
    let words = match handler.get("args") {
        Some(_) => server_words(handler),
        None => {
            let line = handler.get("command").or(handler.get("bash"))?.as_str()?;
            let powershell = line.strip_prefix("try { & ").and_then(|line| line.strip_suffix(" } catch {}; exit 0"));
            let posix = || line.trim_end_matches(GUARD).trim_end_matches(QUIET).to_owned();
            shlex::split(&powershell.map_or_else(posix, |line| line.replace("''", r"'\''")))?
        }
    };
    let is_plain = |word: &String| word.chars().all(|c| c.is_ascii_alphanumeric() || "._-=".contains(c));
    let is_own = runs(&words, "hook") && words.iter().any(|word| word == "--agent") && words[1..].iter().all(is_plain);
    is_own.then_some(words)
}

/// `command` and `args` in one list.
pub fn server_words(entry: &Value) -> Vec<String> {
    let words = ["command", "args"].into_iter().flat_map(|key| match &entry[key] {
        Value::Array(words) => words.as_slice(),
        word => std::slice::from_ref(word),
    });
    words.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Other products go by the name Engram too, and some of them are started with `engram mcp`.
pub fn is_own_server(entry: &Value) -> bool {
    let words = server_words(entry);
    runs(&words, "mcp") && (words.get(1).is_none_or(|word| word != "mcp") || words[2..] == ["--tools", "core"])
}

/// Whether the words start `engram-DOOR` or `engram DOOR`.
fn runs(words: &[String], door: &str) -> bool {
    let name = words.first().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    match name.trim_end_matches(".exe").strip_prefix("engram") {
        Some("") => words.get(1).is_some_and(|word| word == door),
        Some(rest) => rest.strip_prefix('-') == Some(door),
        None => false,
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
            assert_eq!(hook_words(&json!({"command": line})), Some(words));
        }
    }

    #[test]
    fn what_the_user_wrote_is_not_claimed() {
        for line in ["log && engram-hook Stop --agent codex", "engram-hook Stop --agent codex | tee log", "engram hook"]
        {
            assert_eq!(hook_words(&json!({"command": line})), None, "{line}");
        }
        assert!(is_own_server(&json!({"command": ["/bin/engram", "mcp", "--tools", "core"]})));
        assert!(!is_own_server(&json!({"command": "engram", "args": ["mcp"]})));
        assert!(!is_own_server(&json!({"command": "npx", "args": ["engram-mcp"]})));
    }
}
