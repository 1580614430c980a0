//! `doctor` does not vouch for hooks that the installed client may never run.

use serde_json::Value;

use super::Capture;
use crate::support::{self, ENGRAM, World, assert_says};

fn finding(world: &World, check: &str) -> Value {
    let path = format!("{}:/usr/bin:/bin", world.home.join("bin").display());
    let report = support::run(world.command(ENGRAM).arg("doctor").env("PATH", path), b"").json();
    report["findings"].as_array().unwrap().iter().find(|finding| finding["check"] == check).unwrap().clone()
}

#[cfg(unix)]
#[test]
fn an_untested_version_is_a_warning_and_a_minor_one_ends_with_the_first_event() {
    use std::os::unix::fs::PermissionsExt;

    let capture = Capture::new("opencode", "opencode-2");
    let (world, program) = (&capture.world, capture.world.home.join("bin/opencode"));
    world.json(&["setup", "opencode", "--apply"]);
    let levels = || {
        ["1.19.9", "opencode v2.2.5", "2.9.0", "3.0.0", "local"].map(|version| {
            support::write(&program, &format!("#!/bin/sh\necho '{version}'\n"));
            std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
            finding(world, "opencode hooks")["level"].clone()
        })
    };
    assert_eq!(levels(), ["ok", "ok", "warn", "warn", "warn"]);
    world.wait_days(400);
    capture.send(&capture.payloads[0]);
    assert_eq!(levels(), ["ok", "ok", "ok", "warn", "warn"]);
}

#[test]
fn a_transcript_that_is_newer_than_the_last_event_is_a_warning_unless_its_repository_is_paused() {
    let capture = Capture::new("opencode", "opencode-2");
    let world = &capture.world;
    world.json(&["setup", "opencode", "--apply"]);
    // The world's clock starts months before the capture was made.
    capture.send(&capture.payloads[0]);
    world.wait_days(400);
    assert_says(finding(world, "opencode events"), &["warn", "newer transcript"]);
    world.json(&["pause"]);
    assert_eq!(finding(world, "opencode events")["level"], "ok");
}
