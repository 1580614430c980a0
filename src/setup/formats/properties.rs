//! What must hold of an edit to any text, for the seeded test and the fuzzer.

use serde_json::json;

use super::{add, remove};
use crate::agents::wiring::{Content, Format};

pub fn contents() -> [Content; 6] {
    let entry = json!({"command": "/my bin/engram-mcp", "args": ["--tools", "core"]});
    let server = |format| Content::Server { format, under: "servers".to_owned(), entry: entry.clone() };
    let hook = json!({"hooks": [{"type": "command", "command": "/bin/engram-hook Stop --agent codex || true"}]});
    let hooks = Content::Hooks { events: [("Stop".to_owned(), hook)].into_iter().collect(), version: None };
    [hooks, server(Format::Json), server(Format::Json5), server(Format::Toml), server(Format::Yaml), Content::Block]
}

/// Adding twice is adding once, and what was added can be taken out. Returns what is then left, unless it was refused.
pub fn round_trip(text: &str, content: &Content) -> Option<String> {
    let added = add(text, content).ok()?;
    assert_eq!(add(&added, content).as_ref(), Ok(&added), "{text:?}");
    let removed = remove(&added, content, text).unwrap_or_else(|why| panic!("{why}: {text:?} became {added:?}"));
    assert!(text.contains("engram") || !removed.contains("engram"), "{text:?} became {removed:?}");
    Some(removed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each list has some top-level settings of a format; `%` stands for a place where a comment may go.
    const JSON: [&str; 5] = [
        r#""model": "o\u00e9"%"#,
        r#""servers": {%"docs": {"command": "docs", "args": [1.50%]}%}"#,
        r#""hooks": {"Stop": [%{"hooks": [{"command": "say done"}]}], "PreToolUse": []%}"#,
        r#""empty": {%}"#,
        r#""list": [%"a", {"b": null}]"#,
    ];
    const TOML: [&str; 4] = [
        "[tui]%wide = true%", "[servers.docs]%command = 'docs'%", "[[list]]%a = [1,%2]%",
        "[x]%y = '''\n[servers]\n'''%",
    ];
    const YAML: [&str; 4] = [
        "model: large%",
        "servers:%    docs:%        args:\n        - a%",
        "list:%- a%- b: c%",
        "text: |\n  servers:\n  x\n",
    ];

    fn document(random: &mut fastrand::Rng, content: &Content) -> String {
        let (settings, mark): (&[&str], _) = match content {
            Content::Server { format: Format::Toml, .. } => (&TOML, "#"),
            Content::Server { format: Format::Yaml, .. } | Content::Block => (&YAML, "#"),
            _ => (&JSON, "//"),
        };
        let mut chosen: Vec<&str> = settings.iter().copied().filter(|_| random.bool()).collect();
        random.shuffle(&mut chosen);
        let plain = if mark == "//" { format!("%{{%{}%}}%", chosen.join(",%")) } else { chosen.concat() };
        let gap = |random: &mut fastrand::Rng| match random.u8(..4) {
            0 => format!(" {mark} note{}\n", random.u32(..)),
            1 => "\n\n".to_owned(),
            2 if mark == "//" => String::new(),
            _ => "\n".to_owned(),
        };
        let text: String = plain.chars().map(|c| if c == '%' { gap(random) } else { c.to_string() }).collect();
        let text = if random.bool() { text.replace('\n', "\r\n") } else { text };
        if random.u8(..4) == 0 { format!("\u{feff}{text}") } else { text }
    }

    #[test]
    fn ordinary_files_are_edited_and_keep_every_word_and_comment() {
        let mut random = fastrand::Rng::with_seed(13);
        let words = |text: &str| text.split_whitespace().collect::<String>();
        for content in contents().iter().cycle().take(1200) {
            let text = document(&mut random, content);
            let left = round_trip(&text, content).unwrap_or_else(|| panic!("{:?}: {text:?}", add(&text, content)));
            assert_eq!(words(&left), words(&text), "{text:?} became {left:?}");
        }
    }
}
