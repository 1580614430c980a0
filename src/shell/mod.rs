//! Reads a command line and its output: what ran, whether it passed, and which errors it printed.
//! Pure: it runs nothing and knows of no agent or store.

mod call;
mod complaint;
mod judge;
mod output;
mod parse;
pub mod patch;
mod place;
mod powershell;
mod programs;
mod script;
mod signature;
mod summary;
mod syntax;
mod toolchains;
mod writes;

pub use call::{Call, OutputFilter};
pub use complaint::sounds_like_trouble;
pub use judge::{Outcome, Verdict, judge};
pub use output::without_escapes;
pub use place::Place;
pub use programs::{Role, are_alternatives, is_known_program, launched, program_name};
pub use script::Script;
pub use signature::{Nature, Signature, signatures_in};
pub use syntax::{Joint, Simple};
pub use toolchains::{instead_of_gnu_option, task_files};
pub use writes::FileChange;
