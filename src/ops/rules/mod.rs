//! Stating rules, listing them, and writing them into the instruction file.

mod list;
mod promote;
mod remember;
mod review;

pub use self::list::EndedRule;
pub use self::promote::Promote;
use super::Entry;

pub const OPERATIONS: &[Entry] =
    &[Entry::of::<remember::Remember>(), Entry::of::<list::Rules>(), Entry::of::<promote::Promote>()];
