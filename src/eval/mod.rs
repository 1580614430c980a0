//! Measures recall: one evaluator for any memory system, the anti-repeat dataset, and replays of recorded events.

mod adapter;
mod baselines;
mod dataset;
mod judge;
pub mod longmemeval;
pub mod own;
pub mod replay;
mod system;

pub use adapter::Adapter;
pub use baselines::{Bm25, FullHistory, NoMemory};
pub use dataset::{Attempted, Dataset, Incident, Part, UNRELATED};
pub use judge::{Score, evaluate};
pub use system::{Item, Question, Recalled, System, Trial};
