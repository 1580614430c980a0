//! Input past the stated limits is refused, and the program goes on.

use serde_json::json;

use crate::support::{World, assert_says};

#[test]
fn an_overlong_mcp_request_is_refused_and_the_next_is_answered() {
    let world = World::new();
    let mut mcp = world.mcp();
    assert_eq!(mcp.try_call("start", json!({"goal": "x".repeat(17 << 20)}))["message"], "Invalid request");
    assert_eq!(mcp.call("status", json!({}))["session_count"], 0);
}

#[cfg(unix)]
#[test]
fn a_file_that_never_ends_is_refused() {
    assert_says(
        World::new().engram(&["lessons", "import", "/dev/zero"]),
        &["not a file of at most 256 MB", "[exit 1]"],
    );
}
