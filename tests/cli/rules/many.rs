//! Hundreds of rules work as five do.

use super::{active, enforcing, is_denied, remember, waiting};
use crate::support::{World, assert_says};

/// A made-up name for each number.
fn name(number: usize) -> String {
    format!("{number:03}")
        .bytes()
        .flat_map(|digit| [b"bcdfghjklm"[usize::from(digit - b'0')], b'o'])
        .map(char::from)
        .collect()
}

fn write_bans(world: &World, count: usize) {
    let ban = |nth: usize| match nth % 2 {
        0 => format!("- Never edit files in {}/\n", name(nth)),
        _ => format!("- Never run `make {}`\n", name(nth)),
    };
    world.file("AGENTS.md", &(0..count).map(ban).collect::<String>());
}

#[test]
fn five_hundred_bans_are_imported_raised_and_prepared() {
    let world = enforcing();
    world.learn_by_edit("first");
    remember(&world, "Always take a snapshot ahead of a schema migration");
    write_bans(&world, 500);
    world.json(&["import", "AGENTS.md", "--apply", "--trusted"]);
    assert_eq!(active(&world).len(), 501);
    for command in
        [format!("sed -i s/a/b/ {}/a.py", name(0)), format!("make {}", name(1)), format!("make {}", name(499))]
    {
        assert!(is_denied(&world, &command), "{command}");
    }
    assert!(!is_denied(&world, "make test"));
    let packet = |goal: &str| world.json(&["work", "prepare", goal])["workspace"]["context_packet"].clone();
    assert_says(packet("write the schema migration"), &["take a snapshot"]);
    assert_says(packet(world.lesson()["failure"].as_str().unwrap()), &["les_"]);
}

#[test]
fn session_starts_go_on_offering_bans_until_all_are_in_the_inbox() {
    let world = World::new();
    write_bans(&world, 50);
    for (id, offered) in [("first", 40), ("second", 50), ("third", 50)] {
        world.session(id).start();
        assert_eq!(waiting(&world).len(), offered);
    }
}

#[test]
fn a_full_briefing_keeps_the_rules_whose_breach_costs_most() {
    let world = World::new();
    world.learn_by_command("first");
    remember(&world, "Never run migrations against the production database");
    world.wait_days(200);
    remember(&world, "Never write in the passive voice");
    world.wait_days(200);
    world.learn_by_command("again");
    for nth in 0..60 {
        remember(&world, &format!("Always keep the {} module free of {} imports", name(nth), name(nth + 500)));
    }
    let start = world.session("s").start();
    let lines: Vec<&str> = start.lines().filter(|line| line.starts_with("- ")).collect();
    assert!(
        lines[0].contains("production") && lines[1].contains("passive") && start.contains("did not fit"),
        "{start}"
    );
    assert!(start.contains("--fast"), "lessons have room of their own: {start}");
}
