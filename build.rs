//! Links the hook so that it starts quickly on Linux, where agents run it before and after every tool call.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| var(format!("CARGO_CFG_TARGET_{key}")).is_ok_and(|own| own == value);
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("OS", "linux") && is("ENV", "gnu") && !is_static {
        // At a fixed address it needs no relocations, which cost a hundred page faults. The libraries, the heap and
        // the stack are still placed at random.
        println!("cargo::rustc-link-arg-bin=engram-hook=-no-pie");
        // With an unwinder of its own, it has one library fewer to load.
        println!("cargo::rustc-link-arg-bin=engram-hook=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
