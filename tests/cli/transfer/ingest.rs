//! A cold start from git history.

use crate::support::World;

fn commit(world: &World, files: &[&str], message: &str) {
    for file in files {
        let old = std::fs::read_to_string(world.project.join(file)).unwrap_or_default();
        world.file(file, &format!("{old}source_code_marker\n"));
    }
    crate::support::write(&world.root.join("message"), message);
    world.git(&world.project, "add .");
    world.git(&world.project, "commit -q -F ../message");
}

#[test]
fn reverts_fixes_pairs_and_decisions_become_memories_once() {
    let world = World::new();
    assert_eq!(world.json(&["ingest"])["commits_read"], 0);
    world.file(
        "docs/adr/0001-sqlite.md",
        "# Use SQLite\n\n## Status\n\nAccepted\n\n## Decision\n\nWe keep state in SQLite.\n",
    );
    world.file(
        "docs/adr/0002-mongo.md",
        "# Use Mongo\n\nStatus: superseded by 1\n\n## Decision\n\nWe keep state in Mongo.\n",
    );
    commit(&world, &["api.rs", "schema.sql"], "Add the API");
    commit(&world, &["api.rs", "schema.sql"], "Fix the order of results");
    commit(&world, &["api.rs", "schema.sql"], "Add paging");
    commit(&world, &["api.rs"], "fix(api): close the connection");
    commit(&world, &["cache.rs"], "Cache sessions in memory");
    commit(
        &world,
        &["cache.rs"],
        "Revert \"Cache sessions in memory\"\n\nThis reverts commit 1234.\nWorkers saw stale sessions.",
    );
    commit(&world, &["log.rs"], "Revert \"Log as JSON\"");
    commit(&world, &["log.rs"], "Reapply \"Log as JSON\"");

    let revert = world.git(&world.project, "rev-parse --short=7 HEAD~2");
    insta::assert_snapshot!("ingest_preview", world.shown(&["ingest"]).replace(revert.trim(), "[HASH!]"));
    assert!(!world.store().exists());
    world.json(&["ingest", "--apply"]);
    assert_eq!(world.json(&["ingest", "--apply"])["duplicates"], 4);
    assert!(world.listed("fragility").iter().any(|file| file["file"] == "api.rs"));
    assert!(world.session("s").prompt("Let's cache sessions in memory").contains("stale sessions"));
    assert_eq!(world.number("SELECT count(*) FROM memories WHERE content || body LIKE '%source_code_marker%'"), 0);
    assert_eq!((world.listed("inbox").len(), world.number("SELECT count(*) FROM links")), (1, 1));
    world.assert_sound();
}
