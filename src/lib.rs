//! Local memory that keeps coding agents from repeating mistakes.
//!
//! Engram is used through its binaries, its JSON and its MCP tools. The library exports only their
//! entry points, each of which takes the arguments after the program's name.

#![forbid(unsafe_code)]

mod agents;
mod atomic;
mod config;
mod error;
mod eval;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod learn;
mod model;
mod ops;
mod project;
mod providers;
mod recall;
mod repo;
mod setup;
mod shell;
mod store;
mod surface;
mod text;
mod toolchains;
mod transfer;

/// Runs the `engram` command line.
pub use surface::cli::main as cli_main;
/// Handles one hook event, as `engram-hook` does.
pub use surface::hook::main as hook_main;
/// Serves MCP on standard input and output, as `engram-mcp` does.
pub use surface::mcp::main as mcp_main;
