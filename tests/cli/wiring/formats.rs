//! The user's own text survives setup and uninstall, in each format and however it is laid out.

use super::{at_home, read};
use crate::support::{self, World};

const FOREIGN_HOOK: &str = r#"{
  // note
  "model": "opus",
  "hooks": {
    "Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], /* mine */
    "PreToolUse": []
  }
}
"#;
const TOML: &str = "# top\nmodel = 'o9'   # why\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n[tui]\nwide = true\n# end";
const YAML: &str =
    "# top\nmcp_servers:   # mine\n    docs:\n        command: docs\n        args:\n        - a\n\n# next\nmodel: x\n";

const VSCODE: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/Code/User/mcp.json"
} else {
    ".config/Code/User/mcp.json"
};

/// The agent, its file, what the file holds, and something that the user changes in it later.
const CASES: [(&str, &str, &str, &str); 21] = [
    ("claude", ".claude/settings.json", FOREIGN_HOOK, "opus"),
    ("claude", ".claude/settings.json", "", ""),
    ("claude", ".claude/settings.json", "// only a comment\n", "comment"),
    ("claude", ".claude/settings.json", "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n", "opus"),
    ("claude", ".claude.json", r#"{"n":1.50,"s":"\u00e9","mcpServers":{},"projects":{"/src/engram":{}}}"#, ""),
    ("gemini", ".gemini/settings.json", "{\n    \"ui\": {\"theme\": \"dark\"} // mine\n}", "dark"),
    ("cursor", ".cursor/hooks.json", "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n", ""),
    ("opencode", ".config/opencode/opencode.jsonc", "{\n  \"theme\": \"dark\", // mine\n}\n", "dark"),
    ("vscode", VSCODE, "{\n  \"servers\": {\n    // none yet\n  }\n}\n", "yet"),
    ("openclaw", ".openclaw/openclaw.json", "{\n  $include: './base.json5', // mine\n  port: 0x50,\n}\n", "base"),
    ("codex", ".codex/config.toml", TOML, "o9"),
    ("codex", ".codex/config.toml", "model = 'o9'\n# the end\n", "o9"),
    ("codex", ".codex/config.toml", "\u{feff}model = 'o9'\r\n", "o9"),
    ("codex", ".codex/config.toml", "mcp_servers = { docs = { command = 'docs' } }\n", ""),
    ("codex", ".codex/config.toml", "mcp_servers.docs.command = 'man'\nmodel = 'o9'\n", "o9"),
    ("hermes", ".hermes/config.yaml", YAML, "next"),
    ("hermes", ".hermes/config.yaml", "model: large\r\n", "large"),
    ("hermes", ".hermes/config.yaml", "mcp_servers: {}\nmodel: large", ""),
    ("hermes", ".hermes/config.yaml", "---\nmcp_servers:\nprompt: |\n  mcp_servers:\n  hello\n", ""),
    ("hermes", ".hermes/config.yaml", "# only a comment\n", "comment"),
    ("hermes", ".hermes/config.yaml", "", ""),
];

#[test]
fn setup_only_adds_and_uninstall_restores_the_bytes() {
    for (agent, path, text, _) in CASES {
        let world = World::new();
        let file = at_home(&world, path, text);
        world.json(&["setup", agent, "--apply"]);
        let wired = read(&file);
        let mut rest = wired.chars();
        let is_kept = text
            .replace("{}\nmodel", "\nmodel")
            .split_whitespace()
            .flat_map(str::chars)
            .all(|c| rest.any(|it| it == c));
        assert!(is_kept && wired.contains("/engram-"), "{text:?} became {wired}");
        assert_eq!(wired.contains('\n') && !wired.replace("\r\n", "").contains('\n'), text.contains('\r'), "{wired:?}");
        let doctor = world.json(&["doctor"]).to_string();
        assert!(doctor.contains("the handshake lists") && !doctor.contains("not what this version"), "{doctor}");
        world.json(&["setup", agent, "--apply"]);
        assert_eq!(read(&file), wired);
        world.json(&["uninstall", agent, "--apply"]);
        assert_eq!(read(&file), text);
    }
}

#[test]
fn what_the_user_changed_after_setup_survives_uninstall() {
    for (agent, path, text, word) in CASES.into_iter().filter(|case| !case.3.is_empty()) {
        let world = World::new();
        let file = at_home(&world, path, text);
        world.json(&["setup", agent, "--apply"]);
        support::write(&file, &read(&file).replace(word, "changed"));
        world.json(&["uninstall", "--apply"]);
        let bare = |text: String| text.split_whitespace().collect::<String>().replace("{}", "");
        assert_eq!(bare(read(&file)), bare(text.replace(word, "changed")), "{}", read(&file));
    }
}

#[test]
fn a_handler_that_the_user_put_beside_ours_and_keys_added_to_our_server_stay() {
    let world = World::new();
    world.json(&["setup", "gemini", "--apply"]);
    let file = world.home.join(".gemini/settings.json");
    let mut settings: serde_json::Value = serde_json::from_str(&read(&file)).unwrap();
    settings["hooks"]["AfterAgent"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::json!({"command": "say done"}));
    settings["mcpServers"]["engram"]["trust"] = true.into();
    support::write(&file, &settings.to_string());
    world.json(&["setup", "gemini", "--apply"]);
    assert_eq!(read(&file), settings.to_string());
    world.json(&["uninstall", "--apply"]);
    assert_eq!(read(&file), r#"{"hooks":{"AfterAgent":[{"hooks":[{"command":"say done"}]}]}}"#);
}

#[test]
fn uninstall_recognises_its_entries_without_its_ledger() {
    let world = World::new();
    let file = at_home(&world, ".codex/config.toml", "model = 'o9'\n");
    world.json(&["setup", "codex", "--apply"]);
    std::fs::remove_dir_all(world.home.join(".local")).unwrap();
    world.json(&["uninstall", "--apply"]);
    assert_eq!(read(file), "model = 'o9'\n");
    assert!(!read(world.home.join(".codex/hooks.json")).contains("engram"));
}
