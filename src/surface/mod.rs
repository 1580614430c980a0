//! The ways in. Each decodes its input, calls an operation and renders the result; none holds a rule of its own.

pub mod cli;
mod fields;
pub mod hook;
mod http;
pub mod mcp;
mod stdout;
