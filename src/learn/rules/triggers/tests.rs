//! Rules beside the calls that break them and those that keep them.

use super::*;
use crate::model::{Edit, ToolCall};
use crate::shell::{Place, Script};

fn rule(text: &str) -> Rule {
    let mut rule = Rule::default();
    read(&mut rule, text);
    rule
}

/// On the branch `main`, with another work tree in `../other`.
fn stops(text: &str, line: &str, edits: &[Edit]) -> bool {
    let place = Place { root: "/repo".into(), dir: String::new(), home: "/home/me".into() };
    let branch_in = |dir: &str| Some(if dir.starts_with("../other") { "topic" } else { "main" }.into());
    let commands = Script::read(&line.into(), &place).commands;
    let call = ToolCall { commands: &commands, edits, reads: &[], branch_in: &branch_in };
    let rule = rule(text);
    let is_found = rule.cues().iter().any(|cue| call.cues().contains(cue));
    is_found && rule.set_off_by(&call).is_some_and(|trigger| trigger.forbids)
}

/// Each rule is followed by the command lines that break it (-) and those that keep it (+).
#[test]
fn a_rule_stops_the_commands_that_break_it_and_no_others() {
    let (mut text, mut wrong) = ("", Vec::new());
    for line in include_str!("../../../../tests/fixtures/rules/commands.txt").lines().filter(|line| !line.is_empty()) {
        match line.split_at(2) {
            (mark @ ("- " | "+ "), command) if stops(text, &command.replace("\\n", "\n"), &[]) != (mark == "- ") => {
                wrong.push(format!("{text} {line}"));
            }
            ("- " | "+ ", _) => {}
            _ => text = line,
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_rule_stops_the_edits_that_break_it_and_no_others() {
    for (text, file, old, new, is_stopped) in [
        ("Never edit files in gen/ by hand.", "gen/api.ts", "a", "b", true),
        ("Never edit files in gen/ by hand.", "src/general.ts", "a", "b", false),
        ("Never edit files in gen/ by hand.", "/tmp/gen/api.ts", "a", "b", false),
        ("Don't touch the vendor folder", "vendor/x/y.go", "a", "b", true),
        ("`schema.sql` must never be edited", "db/schema.sql", "a", "b", true),
        ("Never modify .snap files", "tests/a.snap", "a", "b", true),
        ("Never change the version in package.json", "package.json", "a", "b", false),
        ("Never edit existing files in migrations/", "migrations/9.sql", "", "b", false),
        ("Never use console.log", "a.ts", "", "console.log(1)", true),
        ("Never use console.log", "a.ts", "console.log(1)", "console.log(2)", false),
        ("Never use console.log", "a.ts", "", "// console.log is banned", false),
        ("Never use console.log", "README.md", "", "console.log(1)", false),
        ("No `unwrap()` or `dbg!` in src/", "src/a.rs", "", "x.unwrap();", true),
        ("No `unwrap()` or `dbg!` in src/", "src/a.rs", "", "x.unwrap_or(1);", false),
        ("No `unwrap()` or `dbg!` in src/", "tests/a.rs", "", "dbg!(x);", false),
        ("No `unwrap()` in production code", "tests/a.rs", "", "x.unwrap();", false),
        ("Never add `@ts-ignore`", "a.ts", "", "// @ts-ignore", true),
        ("No default exports in this repo; use named exports.", "a.ts", "", "export default function a() {}", true),
        ("Never use em dashes", "README.md", "", "a — b", true),
        ("Never use `any`", "a.ts", "", "if (any) {}", false),
    ] {
        let mut edit = Edit { path: file.into(), hunks: Vec::new(), whole: false, further_lines: Vec::new() };
        edit.add_difference(&old.into(), &new.into(), None);
        assert_eq!(stops(text, "", &[edit]), is_stopped, "{text} / {file}: {new}");
    }
}

#[test]
fn a_condition_makes_a_reminder_and_doubt_makes_nothing() {
    for (text, recalled_at) in [
        ("Never commit without asking", "`git commit`"),
        ("Always run `cargo fmt` before committing", "`git commit`"),
        ("Run the linter before you push", "`git push`"),
        ("In the frontend, never use pnpm", "`pnpm`"),
        ("Never use sudo. Unless I say so.", "`sudo`"),
        ("Never commit secrets", ""),
        ("Never use sed to edit files", ""),
        ("The installer must never call curl", ""),
        ("Don't forget to run cargo fmt", ""),
    ] {
        let rule = rule(text);
        let acts: Vec<String> = rule.triggers.iter().map(|trigger| trigger.act.to_string()).collect();
        assert_eq!((acts.join(", ").as_str(), rule.bans().count()), (recalled_at, 0), "{text}");
    }
}

#[test]
fn any_text_can_be_read() {
    const PIECES: [&str; 20] = [
        "never ", "use ", "`", "\"", "git ", "add ", ". ", ", ", "or ", "--x ", "**", "—", "(", ")", "é", "to ",
        "main", "and ", "not ", "-",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..10)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        assert!(!stops(&text, "true", &[]), "{text}");
    }
}
