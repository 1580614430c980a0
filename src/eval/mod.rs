//! Measures recall: one evaluator for any memory system, the anti-repeat dataset, and replays of recorded events.

mod dataset;
mod judge;
pub mod replay;
mod system;

pub use dataset::{Dataset, Part, Step, Story};
pub use judge::{Score, evaluate};
pub use system::{Answer, Item, Question, System, Trial};
