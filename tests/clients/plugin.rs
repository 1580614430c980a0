//! The marketplace plugin installs in Claude Code and Codex, works alone, and doubles nothing beside `setup`.

use serde_json::json;

use crate::learning::TRAPS;
use crate::stage::{REPOSITORY, Stage};

#[test]
#[ignore = "needs the real clients"]
fn the_plugin_works_alone_and_beside_setup() {
    for (client, install, server) in [("claude-code", "install", "plugin_engram_engram"), ("codex", "add", "engram")] {
        let stage = Stage::new();
        stage.run(client, &json!({}), &["plugin", "marketplace", "add", REPOSITORY]);
        stage.run(client, &json!({}), &["plugin", install, "engram@engram"]);
        TRAPS[0].teach(&stage, client);
        let lessons = stage.engram(&["lessons"]);
        let id = lessons["lessons"][0]["id"].as_str().unwrap();
        let session = |server: &str| {
            let events = || stage.engram(&["status"])["event_count"].as_i64().unwrap();
            let (before, search) =
                (events(), json!({"mcp": server, "name": "engram_search", "input": {"query": "billing"}}));
            let played = stage.play(client, "Say hello.", &json!([search, {"shell": "true"}]));
            TRAPS[0].assert_told(&played.told(0), client);
            assert_eq!(played.requests[0].matches("== Engram memory").count(), 1, "{client}");
            assert!(played.requests[0].contains("engram:engram"), "{client} has no skill");
            assert!(played.requests[1].contains(id), "{client} could not search");
            (events() - before, played)
        };
        let (alone, _) = session(server);
        let doctor = stage.engram(&["doctor"]).to_string();
        assert!(doctor.contains("wired by the plugin"), "{doctor}");

        stage.engram(&["setup", client, "--apply"]);
        let (beside, played) = session("engram");
        assert_eq!(beside, alone, "{client} recorded events twice");
        assert!(!played.requests[0].contains("plugin_engram_engram__"), "{client} lists the tools twice");
        assert_eq!(stage.engram(&["status"])["agents"].as_array().unwrap().len(), 1);
        stage.assert_no_faults();
    }
}
