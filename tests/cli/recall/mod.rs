//! What a prompt or a goal brings to mind, and the benchmarks that measure it.

mod graph;
mod proof;
mod words;
