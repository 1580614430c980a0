//! Secrets reach no file of Engram's.

use serde_json::json;

use crate::support::session::{GREEN, RED};
use crate::support::{HOOK, World, assert_says, run};

#[test]
fn no_channel_stores_a_secret_and_the_lesson_is_kept() {
    let world = World::new();
    let session = world.session("s");
    session.prompt("rotate the API token <private>swordfish1</private> at postgres://app:swordfish2@db/x");
    let key = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----", "PRIVATE KEY", "swordfish3\n".repeat(400));
    session.fails(
        "PAYMENT_SECRET=swordfish4 cargo test",
        &format!("{key}\n{RED}\n{{\"apiKey\": \"swordfish5\"}}\nAuthorization: Bearer swordfish6"),
    );
    session.edits("src/lib.rs", "a - b", "a + b");
    session.passes("PAYMENT_SECRET=swordfish4 cargo test", GREEN);
    session.edits(".env", "", "DB_PASSWORD=swordfish7");
    session.send("Stop", json!({"last_assistant_message": "It works now with password: swordfish8"}));
    run(world.command(HOOK).args(["Stop", "--agent", "codex", "--token=swordfish9"]), b"{}");
    world.json(&["retain", "Deploy with DEPLOY_TOKEN=swordfish10", "--tags", "API_KEY=swordfish11"]);
    world.json(&["think", "use SECRET_KEY=swordfish12"]);

    assert_eq!(world.lesson()["fix"], "in src/lib.rs change `a - b` to `a + b`");
    let stored = world.stored_bytes();
    assert_says(&stored, &["rotate the api token"]);
    assert_eq!(stored.match_indices("swordfish").map(|(at, _)| &stored[at..at + 11]).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn what_leaves_holds_no_generated_value_and_no_outside_path() {
    let world = World::new();
    let session = world.session("s");
    session.fails("cargo test", &format!("{RED}\nerror: Zq7wX9kLm2Pa refused /srv/acme/rates.csv"));
    session.edits("src/lib.rs", "a - b", "load(\"/srv/acme/rates.csv\", \"Zq7wX9kLm2Pa\")");
    session.passes("cargo test", GREEN);
    assert_says(world.lesson(), &["Zq7wX9kLm2Pa", "/srv/acme"]);

    let name = world.json(&["sync"])["changes"][0]["file"].as_str().unwrap().to_owned();
    let file = format!("{name}\n{}", std::fs::read_to_string(world.project.join(&name)).unwrap());
    for shared in [file, world.json(&["lessons", "export"]).to_string(), world.json(&["replay", "export"]).to_string()]
    {
        assert_says(&shared, &["…/rates.csv", "[redacted]"]);
        assert!(!shared.to_lowercase().contains("zq7wx9") && !shared.contains("acme"), "{shared}");
    }
}

#[test]
fn a_secret_at_the_point_where_text_is_cut_leaves_no_half() {
    let world = World::new();
    world.session("s").prompt(&format!("{} ghp_{}", "x".repeat(1985), "Swordfish0".repeat(4)));
    assert!(!world.stored_bytes().contains("ghp_"));
}

#[cfg(unix)]
#[test]
fn files_are_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    world.learn_by_edit("s");
    let dir = world.store().parent().unwrap().to_owned();
    for path in std::fs::read_dir(&dir).unwrap().map(|file| file.unwrap().path()).chain([dir]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_purge_takes_out_the_promoted_line_and_names_the_files_that_it_leaves() {
    let world = World::new();
    world.file("AGENTS.md", "# Shop\n");
    let rule = world.json(&["remember", "Always log in to staging as zebrafinch", "--share"]);
    world.json(&["sync"]);
    world.json(&["promote", "--apply"]);
    world.json(&["remember", "Never use `git stash`."]);
    world.json(&["promote", "--apply"]);

    let fate = world.json(&["forget", rule["id"].as_str().unwrap(), "--purge"]);
    assert_eq!(fate["removed_from_files"], json!([world.project.join("AGENTS.md")]));
    assert_says(&fate["left_in_files"], &[".engram/rules/", "/backups/"]);
    let instructions = std::fs::read_to_string(world.project.join("AGENTS.md")).unwrap();
    assert_says(&instructions, &["# Shop", "git stash"]);
    assert!(!instructions.contains("zebrafinch"), "{instructions}");
}

#[test]
fn a_value_is_judged_by_its_line_and_its_file() {
    for (file, content) in [
        (".env", "SHOP=changeme"),
        ("secrets/db.txt", "changeme"),
        ("config.yml", "password: changeme"),
        ("app.py", "API_TOKEN = 'changeme'"),
        ("k8s.yaml", "- name: DB_PASSWORD\n  value: changeme"),
    ] {
        let world = World::new();
        let session = world.session("s");
        world.file(file, content);
        session.fails("make test", &format!("error: {file}: login refused"));
        session.about_to_edit(file, "changeme", "swordfish");
        session.edits(file, "changeme", "swordfish");
        session.passes("make test", "ok");
        world.file(file, &content.replace("changeme", "swordtail"));
        session.passes(&format!("sed -i s/swordfish/swordtail/ {file}"), "");
        assert_says(world.events(), &[&format!("edit {file}"), "sed -i s/[redacted]/[redacted]/"]);
        assert!(!world.stored_bytes().contains("sword"), "{file}");
    }
}

#[test]
fn what_a_command_writes_to_or_shows_of_a_file_of_secrets_is_not_kept() {
    let world = World::new();
    let session = world.session("s");
    session.passes("echo 'SHOP=swordfish' >> .env", "");
    session.passes("cat > .env.local <<EOF\nA=1\nSTORE=\"sword tail\"\nEOF", "");
    session.fails("cat .env && make test", "MAIL=swordplay\nerror: the mail server said no");
    session.fails("mysql -pSword4821 shop", "error: no use for Sword4821 here");
    assert_says(world.events(), &["SHOP=[redacted]", "the mail server said no", "no use for [redacted] here"]);
    assert!(!world.stored_bytes().contains("sword"));
}

#[test]
fn an_ordinary_value_beside_a_secret_stays() {
    let world = World::new();
    let session = world.session("s");
    world.file("config.yml", "password: swordfish\nimage: python311\ntimeout: short\n");
    session.fails("make test", "error: config.yml: the timeout is too short");
    session.edits("config.yml", "short", "long");
    session.passes("make test", "ok");
    assert_eq!(world.lesson()["fix"], "in config.yml change `short` to `long`");
}
