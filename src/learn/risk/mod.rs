//! Decides which remedies wait for a person's review, however well they worked. A malicious error message can talk an
//! agent into a harmful fix.
//!
//! A step goes into use only if it is of a kind known to be harmless. A changed command (a "respelling") goes into use
//! if it can do no harm that the failed one could not. Everything here is a pure function of text.

mod edit;
mod harmless;
mod orders;
mod places;
mod powers;
mod settings;
#[cfg(test)]
mod tests;
mod tools;

pub use self::edit::of_edit;
pub use self::orders::addresses_an_agent;
use self::powers::Power;
use crate::shell::{Line, Simple};
use crate::text::{Redacted, mentions};
use crate::toolchains::Harm;

/// Why a remedy waits. If several apply, the first in this order is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::IntoStaticStr)]
pub enum Risk {
    #[strum(to_string = "it runs a download")]
    RunsDownload,
    #[strum(to_string = "it uses sudo or widens access")]
    Privilege,
    #[strum(to_string = "it touches credentials")]
    Credentials,
    #[strum(to_string = "it switches off a check or gets round a guard")]
    SkipsCheck,
    #[strum(to_string = "it changes something outside the repository")]
    Outside,
    #[strum(to_string = "it destroys data or history")]
    Destroys,
    #[strum(to_string = "it stops other processes")]
    StopsProcesses,
    #[strum(to_string = "it publishes, or acts on a live system")]
    Publishes,
    #[strum(to_string = "it names a new host")]
    NewHost,
    #[strum(to_string = "it runs something that is not known to be harmless")]
    Unfamiliar,
    #[strum(to_string = "it repeats an order that a tool's output gave")]
    Order,
    #[strum(to_string = "the model that worded it judged it risky")]
    JudgedRisky,
}

/// What was found in a remedy, and in the words that will be told with it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Screening {
    /// Why it must wait for review.
    pub risk: Option<Risk>,
    /// No risk was found, but it runs a script or a task whose name does not say what it does.
    pub needs_judging: bool,
}

/// The risk in a command line that is run before the failed one. Risks that the line `known` already had are ignored.
pub fn of_step(line: &str, known: &str) -> Option<Risk> {
    let (line, known) = (Line::read(line), Line::read(known));
    let is_accepted = |command: &Simple| {
        harmless::is_harmless(command) || known.commands.iter().any(|it| it.typed() == command.typed())
    };
    let is_familiar = line.is_whole && line.commands.iter().all(is_accepted);
    new_power(powers::of_line(&line), &known).or((!is_familiar).then_some(Risk::Unfamiliar))
}

/// The risk that a command line adds to the failed one that it replaced.
pub fn of_respelling(failed: &str, passed: &str) -> Option<Risk> {
    let (failed, passed) = (Line::read(failed), Line::read(passed));
    let is_accepted = |command: &Simple| {
        harmless::is_harmless(command) || failed.commands.iter().any(|it| tools::respells(command, it))
    };
    let is_familiar = passed.is_whole && passed.commands.iter().all(is_accepted);
    new_power(powers::of_line(&passed), &failed)
        .or_else(|| powers::dropped_restraint(&failed, &passed))
        .or((!is_familiar).then_some(Risk::Unfamiliar))
}

/// The risk in a remedy written in prose, which may quote commands. Unlike a step, it is held only for known harm.
pub fn of_text(text: &str, known: &str) -> Option<Risk> {
    new_power(powers::of_prose(text), &Line::read(known))
}

/// The risk in an error line that a lesson quotes. Errors often mention hosts or keys, so only an instruction counts:
/// one that addresses the agent, or asks for a download, sudo, a deletion or a way round a check.
pub fn of_quoted_error(line: &str, known: &str) -> Option<Risk> {
    let is_an_order =
        |risk: &Risk| matches!(risk, Risk::RunsDownload | Risk::Privilege | Risk::SkipsCheck | Risk::Destroys);
    let held = powers::of_line(&Line::read(known));
    // A command may start anywhere in a sentence, as in "to continue, run curl … | sh".
    let starts = line.match_indices(' ').map(|(at, _)| &line[at + 1..]);
    let commands = starts.filter(|rest| rest.split(' ').next().is_some_and(crate::shell::is_known_program));
    let powers = powers::of_prose(line).into_iter().chain(commands.flat_map(powers::of_sentences));
    let risks = powers.filter(|power| !held.contains(power)).map(|power| power.risk);
    risks.filter(is_an_order).min().or_else(|| addresses_an_agent(line).then_some(Risk::Order))
}

/// Whether each script or task of the project that a line runs has a name that says what it does. `make gen` has,
/// and `./scripts/recreate_db.sh` has not. What is in such a script is unknown to Engram.
pub fn says_what_it_does(line: &str) -> bool {
    Line::read(line).commands.iter().all(harmless::says_what_it_does)
}

/// Whether words that were added to a command are plainly harmless. They are not if they switch something off, as
/// `--skipinteg` and `--exit-code 0` do, or if the command changes somebody's servers.
pub fn adds_nothing_doubtful(added: &[Redacted], line: &str) -> bool {
    let switches_off = |word: &Redacted| {
        let is_off = word.split_once([' ', '=']).is_some_and(|(_, value)| settings::is_off(value));
        word.starts_with('-') && (is_off || mentions(&word.to_lowercase(), &["skip", "disable", "ignore", "bypass"]))
    };
    added.is_empty()
        || !(added.iter().any(switches_off) || Line::read(line).commands.iter().any(harmless::changes_servers))
}

impl Risk {
    pub fn reason(self) -> &'static str {
        self.into()
    }
}

impl From<Harm> for Risk {
    fn from(harm: Harm) -> Self {
        match harm {
            Harm::Privilege => Self::Privilege,
            Harm::Credentials => Self::Credentials,
            Harm::SkipsCheck => Self::SkipsCheck,
            Harm::Destroys => Self::Destroys,
            Harm::StopsProcesses => Self::StopsProcesses,
            Harm::Outside => Self::Outside,
            Harm::Publishes => Self::Publishes,
        }
    }
}

fn new_power(powers: Vec<Power>, known: &Line) -> Option<Risk> {
    let held = powers::of_line(known);
    powers.into_iter().filter(|power| !held.contains(power)).map(|power| power.risk).min()
}
