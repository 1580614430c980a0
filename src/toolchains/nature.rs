//! The sorts of error that tools print.

use serde::{Deserialize, Serialize};

/// What sort of mistake an error points to, which decides what can count as its fix. The order matters: it runs from
/// faults of the command line, through its surroundings, to the code, so `nature <= Nature::Path` is the first three.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nature {
    /// The command is spelled wrongly: an unknown flag, subcommand or task.
    Usage,
    /// The shell read a word otherwise than the agent meant it.
    Quoting,
    /// A path on the command line does not exist, as seen from where the shell stood.
    Path,
    /// A hook or the agent's client refused to run the command.
    Refusal,
    /// The command did not end within its time limit.
    Hang,
    /// Something around the code is absent or in the way: a program, module, service, lock or permission.
    Missing,
    Compile,
    Format,
    Lint,
    Test,
    /// An exception, or an error that no row knows.
    Other,
}

impl Nature {
    /// Whether it is a lint or format finding. Such a mistake can be made in any file, so its class identifies it.
    pub fn is_lint(self) -> bool {
        matches!(self, Self::Lint | Self::Format)
    }
}
