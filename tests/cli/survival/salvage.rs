//! A damaged store is kept, and what it still holds is rescued.

use std::fs;

use crate::support::{World, assert_says};

const NOTES: u64 = 200;
const PAGE: usize = 4096;

/// Returns the bytes of the damaged file.
fn damaged(world: &World, damage: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    world.learn_by_edit("first");
    let notes: String = (0..NOTES).map(|nth| format!("- Widget {nth} is stored in bin {nth}\n")).collect();
    world.file("notes.md", &notes);
    world.json(&["import", "notes.md", "--apply", "--trusted"]);
    world.json(&["sleep"]);
    let mut bytes = fs::read(world.store()).unwrap();
    damage(&mut bytes);
    fs::write(world.store(), &bytes).unwrap();
    bytes
}

/// Returns how many memories are left.
fn salvage(world: &World, damaged: &[u8]) -> u64 {
    let report = world.json(&["integrity", "salvage"]);
    assert!(fs::read(report["set_aside"].as_str().unwrap()).unwrap() == damaged);
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
    report["rescued"]["memory_count"].as_u64().unwrap()
}

#[test]
fn a_lost_first_page_costs_nothing_and_waiting_events_are_stored() {
    let world = World::new();
    let bytes = damaged(&world, |bytes| bytes[..PAGE].fill(0xff));
    world.session("meanwhile").faulty().learns_by_command();
    assert_says(world.engram(&["lessons"]), &["is damaged", "engram integrity salvage", "[exit 1]"]);
    assert_eq!(salvage(&world, &bytes), NOTES + 2);
    assert_says(world.json(&["lessons"]), &["a + b", "--fast"]);
}

#[test]
fn a_lost_page_costs_only_its_own_rows() {
    let world = World::new();
    let bytes = damaged(&world, |bytes| {
        let holds_a_note = |page: &&mut [u8]| page.windows(17).any(|text| text == b"Widget 100 is sto");
        bytes.chunks_mut(PAGE).filter(holds_a_note).for_each(|page| page.fill(0));
    });
    assert!((NOTES - 30..=NOTES).contains(&salvage(&world, &bytes)));
    assert_says(world.json(&["search", "199"]), &["Widget 199"]);
}

#[test]
fn damage_anywhere_leaves_a_sound_store() {
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..8 {
        let (world, seed) = (World::new(), random.u64(..));
        let bytes = damaged(&world, |bytes| {
            let mut random = fastrand::Rng::with_seed(seed);
            match round {
                0 => *bytes = b"no database at all".repeat(500),
                1 => bytes.truncate(bytes.len() / 2),
                _ => bytes.chunks_mut(PAGE).for_each(|page| {
                    if random.u8(..8) == 0 {
                        random.fill(page);
                    }
                }),
            }
        });
        salvage(&world, &bytes);
        world.learn_by_command("next");
        assert_says(world.session("later").start(), &["--fast"]);
    }
}

#[test]
fn a_sound_or_newer_store_is_left_alone() {
    let world = World::new();
    world.learn_by_edit("first");
    assert_says(world.engram(&["integrity", "salvage"]), &["is not damaged", "[exit 1]"]);
    world.sql().execute_batch("PRAGMA user_version = 999").unwrap();
    assert_says(world.engram(&["integrity", "salvage"]), &["from a newer Engram", "[exit 1]"]);
}
