//! Reads a command line and its output: what ran, whether it passed, and which errors it printed.
//! Pure: it runs nothing and knows of no agent or store.

mod call;
mod complaint;
mod judge;
mod line;
mod output;
mod parse;
pub mod patch;
mod place;
mod powershell;
mod programs;
mod script;
mod signature;
mod summary;
mod suspicion;
mod syntax;
mod writes;

pub use call::{Call, OutputFilter};
pub use complaint::sounds_like_trouble;
pub use judge::{Outcome, Verdict, judge};
pub use line::{Line, SHELLS, commands_in_prose};
pub use output::without_escapes;
pub use place::Place;
pub use programs::{
    Role, has_subcommands, is_known_program, launched, loose_name, operands, program_name, takes_value,
};
pub use script::Script;
pub use signature::{Signature, signatures_in};
pub use suspicion::is_an_answer;
pub use syntax::{Joint, Simple, is_assignment};
pub use writes::FileChange;

pub use crate::toolchains::{Nature, are_alternatives, instead_of_gnu_option, task_files};
