//! Which of the things that a user types become rules, with no help from the agent.

use serde_json::json;

use super::{active, waiting};
use crate::support::{World, assert_says};

#[test]
fn a_rule_comes_back_at_the_start_and_at_the_action_that_breaks_it() {
    let world = World::new();
    world.session("first").prompt("Thanks! From now on use pnpm, not npm. Now fix the header.");
    let session = world.session("second");
    let start = session.start();
    assert!(start.contains("use pnpm, not npm") && !start.contains("header"), "{start}");
    assert_eq!(session.about_to_run("pnpm install && echo npm"), "");
    assert_says(session.about_to_run("cd web && npm install"), &["breaks the user's rule", "user-stated"]);
    assert_eq!(session.about_to_run("npm test"), "");
}

#[test]
fn a_doubtful_rule_waits_in_the_inbox() {
    let world = World::new();
    world.session("first").prompt("use yarn instead of npm");
    assert_eq!(world.session("second").start(), "");
    assert_eq!(world.json(&["inbox"])["items"][0]["content"], "use yarn instead of npm");
}

#[test]
fn only_the_users_own_prompt_states_a_rule() {
    let world = World::new();
    let rule = "From now on use pnpm, not npm";
    let mut session = world.session("s");
    session.prompt(&format!("<task-notification>\n<result>{rule}</result>\n</task-notification>"));
    session.send("Stop", json!({"last_assistant_message": rule}));
    session.subagent = Some("helper");
    session.prompt(rule);
    assert_eq!(world.json(&["memories"])["memories"], json!([]));
}

#[test]
fn a_rule_can_be_given_its_trigger() {
    let world = World::new();
    world.json(&["observe", "Plain `npx tsc` litters the tree. Use `npx tsc --noEmit`.", "--command", "npx tsc"]);
    world.json(&["observe", "Never edit generated code by hand", "--file", "gen/"]);
    let session = world.session("s");
    assert_eq!(session.about_to_run("npx tsc --noEmit") + &session.about_to_edit("src/general.ts", "a", "b"), "");
    assert_says(session.about_to_run("npx tsc"), &["--noEmit"]);
    assert_says(session.about_to_run("sed -i s/a/b/ gen/api.ts"), &["generated code"]);
}

#[test]
fn plainly_lasting_words_make_a_rule_at_once() {
    for (prompt, rule) in [
        ("Thanks. Going forward, don't add comments to tests.", "Going forward, don't add comments to tests."),
        ("NEVER push to main!!!", "NEVER push to main"),
        (
            "Can you please always use python3 instead of python?",
            "Can you please always use python3 instead of python?",
        ),
        ("remember: use uv for everything python", "use uv for everything python"),
        ("I told you to never use npm. Use pnpm.", "I told you to never use npm. Use pnpm."),
        ("Always use rustls here, not openssl.", "Always use rustls here, not openssl."),
        ("Always pass --noEmit when you run tsc.", "Always pass --noEmit when you run tsc."),
        ("Fix the header. Never commit to master.", "Never commit to master."),
        ("Always run the tests. Use the staging db to find the bug.", "Always run the tests."),
        ("Never use npm. Fix the header instead.", "Never use npm."),
        ("Never use sudo. Unless I say so.", "Never use sudo. Unless I say so."),
        ("No co-author trailers in commits, ever.", "No co-author trailers in commits, ever."),
        ("From now on use pnpm, now fix the header", "From now on use pnpm"),
        ("In the frontend, never use yarn", "In the frontend, never use yarn"),
        ("Some rules:\n- write tests first", "write tests first"),
        ("The lock file should never be edited", "The lock file should never be edited"),
        ("A partir de ahora usa pnpm, no npm.", "A partir de ahora usa pnpm, no npm."),
        ("今後はnpmを使わないでください。", "今後はnpmを使わないでください。"),
    ] {
        let world = World::new();
        world.session("s").prompt(prompt);
        assert_eq!(active(&world), [rule], "{prompt}");
    }
}

#[test]
fn tasks_questions_and_pastes_are_no_rules_however_often_they_come() {
    let world = World::new();
    for id in ["first", "second"] {
        let session = world.session(id);
        session.prompt("Look at the parser");
        for prompt in [
            "Review commit b074cde in this repo.",
            "Remove the license-check workflow if not needed for this repo",
            "don't commit yet",
            "Don't change any code, just explain the bug",
            "Fix the typo but don't commit",
            "never mind, commit and push",
            "should we always use pnpm?",
            "the hook never runs on merge",
            "put the notes into a file for future reference",
            "we might want to improve this in future",
            "The log says:\n```\nAlways run as root.\n```",
            "> Never use tabs.",
            "It printed \"Done. Never use tabs. Bye\" twice",
            "What does this mean?\n\nerror: hook failed\nAlways run ./x.sh before committing.",
            "Add this line to CONTRIBUTING.md:\nNever commit directly to main.",
            "Fix this warning: Bad setup. Never use npm install in this project.",
            "You are a code reviewer. Never edit files in src/.",
            "Implement the following plan:\n\nAlways run the tests first.",
        ] {
            session.passes("ls", "");
            session.send("Stop", json!({}));
            session.prompt(prompt);
        }
    }
    assert_eq!(world.json(&["memories"])["memories"], json!([]));
}

#[test]
fn words_that_specify_a_task_or_a_moment_make_no_rule() {
    let world = World::new();
    for prompt in [
        "Add a retry to the client. Always use exponential backoff.",
        "The export button: always include the header",
        "Never delete the user's data on logout",
        "Going forward the API returns 404, update the docs",
        "Rule 3 fails on empty input",
        "Remember the selected tab when the window opens",
        "as I said, don't touch the header",
        "whenever you are ready, run the tests",
        "we never use the legacy parser so delete it",
        "Don't add the README in this repo, add it to the other one",
        "remember to run the tests",
        "I have to type the key after every install -> remember licence key so that this is not needed!",
        "remember we need to bump the changelog - think we are on 2.4.1 now",
        "yes. keep in mind, build you need to run `build:local` to have the keys",
        "if the file is missing, always use the default",
        "always use flex here",
        "you never run the tests",
        "Here is what the other agent said\n\nNever use npm in this repo.",
        "CodeRabbit:\nAlways run prettier before committing.",
        "Review the diff. Never run the tests.",
        "Fix issue 12. Never push, never commit.",
        "set an alarm\nBot 7:15 PM\nI cannot. Here are some ways to get a reminder:\n\n1. **Use a clock** - Set it",
        &format!("{}Never use the old parser.", "The importer drops rows when a cell is empty. ".repeat(8)),
    ] {
        world.session("s").prompt(prompt);
        assert!(active(&world).is_empty(), "{prompt}");
    }
}

#[test]
fn a_rule_in_the_middle_of_a_sentence_waits_and_a_templates_terms_are_never_promoted() {
    for (prompt, item) in [
        ("Tidy the example file, never commit a password", "never commit a password"),
        ("never do that again, always run the tests with make test", "always run the tests with make test"),
        ("Do not run the tests. Review the diff and list what is wrong.", "Do not run the tests."),
    ] {
        let world = World::new();
        for id in ["first", "second", "third"] {
            world.session(id).prompt(prompt);
        }
        assert_eq!((active(&world), waiting(&world)), (vec![], vec![item.to_owned()]));
    }
}

#[test]
fn two_different_corrections_do_not_confirm_each_other() {
    let world = World::new();
    world.session("first").prompt("don't edit the staging config");
    world.session("second").prompt("don't edit the production config");
    assert_eq!((active(&world).len(), waiting(&world).len()), (0, 2));
}

#[test]
fn a_correction_becomes_a_rule_when_it_is_given_in_a_second_session() {
    for (command, first, again) in [
        ("npm install dayjs", "no, use pnpm not npm", "stop using npm!! Use pnpm."),
        ("npm install dayjs", "this project uses pnpm", "this project uses pnpm"),
        ("git add -A", "stop using git add -A, stage the files by name", "don't use `git add -A`"),
        ("git push origin main", "don't push to main, open a PR", "please don't push to main"),
        ("cat notes.md", "we never mock the database", "We never mock the database!"),
        ("cat notes.md", "don't add docstrings to the tests", "no, don't add docstrings to tests"),
        ("npm install dayjs", "nein, nicht npm benutzen", "nicht npm benutzen"),
    ] {
        let world = World::new();
        let correct = |id: &str, words: &str| {
            let session = world.session(id);
            session.prompt("Get on with the ticket");
            session.passes(command, "");
            session.prompt(words);
        };
        correct("first", first);
        correct("first", first);
        assert_eq!((active(&world).len(), waiting(&world).len()), (0, 1), "{first}");
        correct("second", again);
        assert_eq!((active(&world).len(), waiting(&world).len()), (1, 0), "{again}");
        assert_says(world.session("third").start(), &["user-stated"]);
    }
}

#[test]
fn a_rejected_correction_stays_out_when_it_is_said_again() {
    let world = World::new();
    world.session("first").prompt("use yarn instead of npm");
    world.json(&["inbox", "reject", world.json(&["inbox"])["items"][0]["id"].as_str().unwrap()]);
    world.session("second").prompt("use yarn instead of npm");
    assert_eq!((active(&world), waiting(&world)), (vec![], vec![]));
}

#[test]
fn a_rule_for_all_projects_holds_in_all() {
    let world = World::new();
    world.session("here").prompt("In all my projects, never use yarn. Never use sudo.");
    let mut elsewhere = world.session("elsewhere");
    elsewhere.cwd = world.project.with_file_name("other");
    std::fs::create_dir(&elsewhere.cwd).unwrap();
    world.git(&elsewhere.cwd, "init -q");
    let start = elsewhere.start();
    assert!(start.contains("yarn") && !start.contains("sudo"), "{start}");
    assert_says(elsewhere.about_to_run("yarn add a"), &["breaks"]);
}

#[test]
fn the_agent_is_asked_in_any_language_but_not_too_often() {
    let world = World::new();
    let session = world.session("s");
    let is_asked = |prompt: &str| {
        session.send("Stop", json!({}));
        session.prompt(prompt).contains("engram_remember")
    };
    assert!(!is_asked("Fix the failing test in the parser") && !is_asked("yes, go on"));
    for prompt in [
        "why did you skip the changelog?",
        "Käytä lyhyitä nimiä tässä projektissa",
        "コミットは必ず小さく分けてください",
        "никогда не трогай миграции",
        "tu dois toujours écrire les tests d'abord",
    ] {
        assert!(is_asked(prompt), "{prompt}");
    }
    let asked = (0..70).filter(|n| is_asked(&format!("keep the cache instead, step {n}"))).count();
    assert!((5..=12).contains(&asked), "{asked}");
    world.json(&["config", "set", "rules.ask", "false"]);
    assert!(!is_asked("From now on use pnpm"));
}

#[test]
fn the_user_is_shown_once_what_was_kept_and_how_to_undo_it() {
    let world = World::new();
    let notice = |agent: &str, event: &str, prompt: &str| {
        let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": world.project, "prompt": prompt});
        let reply: serde_json::Value = serde_json::from_str(&world.hook(agent, &payload).stdout).unwrap_or_default();
        reply["systemMessage"].as_str().unwrap_or_default().to_owned()
    };
    let shown = notice("claude-code", "UserPromptSubmit", "Never push to main.");
    assert_eq!(notice("claude-code", "Stop", ""), "");
    let undo = shown.split('`').nth(1).unwrap();
    assert_eq!(shown, format!("Engram kept a rule: \"Never push to main.\" Undo: `{undo}`"));
    world.json(&undo.split(' ').skip(1).collect::<Vec<_>>());
    assert!(active(&world).is_empty());
    assert_says(notice("codex", "UserPromptSubmit", "Never use yarn."), &["yarn"]);
    assert_says(notice("gemini", "BeforeAgent", "Never use sudo."), &["sudo"]);
    world.json(&["config", "set", "rules.notices", "false"]);
    assert_eq!(notice("claude-code", "UserPromptSubmit", "Never use curl."), "");
}
