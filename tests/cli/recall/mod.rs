//! What a prompt or a goal brings to mind, and the benchmarks that measure it.

mod eval;
mod graph;
mod words;
