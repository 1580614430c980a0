//! OpenCode 2, Kilo, Qwen Code, Pi and Gemini, and what all the captures of one script have in common.

use std::fs;

use serde_json::json;

use super::{Capture, assert_learned_the_flag, both_ways, prompts, runs};
use crate::support::{self, ENGRAM, assert_says};

const FULL_SESSIONS: [(&str, &str); 5] =
    [("opencode", "opencode-2"), ("kilo", "kilo"), ("qwen", "qwen"), ("pi", "pi"), ("copilot", "copilot")];

#[test]
fn hooks_and_import_give_the_same_session() {
    for (agent, name) in FULL_SESSIONS {
        for world in both_ways(agent, name) {
            // Copilot's capture lacks the hook that would take in its proof in time.
            if agent != "copilot" {
                assert_learned_the_flag(&world);
            }
            let events = world.events();
            // The error is in the part of the output that only the saved file has.
            assert_says(&events, &["unrecognized arguments: --long", "answer All done."]);
            assert_eq!((events.matches("edit a.txt").count(), events.contains("missing.txt")), (2, false), "{events}");
            assert_eq!(prompts(&world, true), ["Run the app."], "{agent}");
            assert_eq!(runs(&world).contains("0 echo delegated"), agent != "pi", "{agent}");
            assert_eq!(world.json(&["status"])["session_count"], 1, "{agent}");
        }
    }
}

#[test]
fn opencode_2_reports_a_background_command_when_it_ends() {
    for world in both_ways("opencode", "opencode-2") {
        assert_says(runs(&world), &["2 python3 app.py --later"]);
        assert_says(world.events(), &["unrecognized arguments: --later"]);
    }
}

#[test]
fn a_command_that_timed_out_did_not_pass() {
    for (agent, command) in [("qwen", "tail -f /dev/null"), ("pi", "sleep 9")] {
        for world in both_ways(agent, agent) {
            assert!(world.events().contains(command) && !world.events().contains(&format!("passed {command}")));
        }
    }
}

#[test]
fn gemini_output_in_an_attributed_tag_keeps_its_exit_code() {
    for world in both_ways("gemini", "gemini-remote-content") {
        assert_eq!(
            runs(&world),
            "2 curl --version >/dev/null; python3 app.py --fast\n0 curl --version >/dev/null; python3 app.py --quick"
        );
    }
}

#[test]
fn a_prompt_that_a_program_sent_to_qwen_or_pi_is_not_the_users() {
    for (agent, pointer, value) in
        [("qwen", "/submitted_prompt", json!(null)), ("pi", "/event/source", json!("extension"))]
    {
        let capture = Capture::new(agent, agent);
        let mut prompt = capture.payload(&["Run the app."]);
        *prompt.pointer_mut(pointer).unwrap() = value;
        capture.send(&prompt);
        assert_eq!(prompts(&capture.world, false), ["Run the app."]);
    }
}

#[test]
fn opencodes_database_is_found_under_its_other_names() {
    for (name, variable) in [("opencode-beta.db", ""), ("../elsewhere.db", "../elsewhere.db")] {
        let world = Capture::new("opencode", "opencode-2").world;
        let data = world.home.join(".local/share/opencode");
        fs::rename(data.join("opencode.db"), data.join(name)).unwrap();
        let report = support::run(world.command(ENGRAM).arg("import").env("OPENCODE_DB", variable), b"").json();
        assert_eq!(report["agents"], json!({"opencode": 1}), "{name}");
    }
}

#[test]
fn a_file_that_is_named_on_the_command_line_goes_to_the_agent_that_wrote_it() {
    for (agent, folder) in [("kilo", ".local/share/kilo"), ("pi", ".pi"), ("qwen", ".qwen/projects")] {
        let world = Capture::new(agent, agent).world;
        assert_eq!(world.json(&["import", world.home.join(folder).to_str().unwrap()])["agents"], json!({agent: 1}));
    }
}
