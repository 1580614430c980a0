//! A clock that jumps.

use serde_json::json;

use crate::support::session::RED;
use crate::support::{World, assert_says};

#[test]
fn a_jump_either_way_archives_nothing_and_stops_no_learning() {
    for days in [3650, -3650] {
        let world = World::new();
        world.learn_by_edit("before");
        world.wait_days(days);
        for _ in 0..3 {
            world.session("during").send("Stop", json!({}));
        }
        world.learn_by_command("during");
        world.wait_days(-days);
        assert_says(world.session("after").fails("cargo test", RED), &["a + b"]);
        assert_eq!(world.lessons().len(), 2);
        assert_eq!(world.json(&["status"])["fault_count"], 0);
    }
}

#[test]
fn time_that_really_passes_still_archives_the_stale() {
    let world = World::new();
    world.learn_by_edit("first");
    for month in 1..=10 {
        assert_eq!(world.lessons().len(), 1, "month {month}");
        world.wait_days(29);
        world.session("later").send("Stop", json!({}));
    }
    assert!(world.lessons().is_empty());
}
