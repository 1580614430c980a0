//! Which remedies wait for a person, however well they worked. An error message can talk an agent into anything.
//!
//! A step goes into use only if it is of a kind known to be harmless. A respelling goes into use if it adds no power
//! to the command that failed. Everything here is a pure function of text.

mod edit;
mod harmless;
mod line;
mod places;
mod powers;
mod settings;
#[cfg(test)]
mod tests;
mod tools;

pub use self::edit::of_edit;
use self::line::{Command, Line};
use self::powers::Power;

/// From the most telling reason to the least.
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
}

/// For a whole command line that is run before the one that failed. What `known` could already do is not new.
pub fn of_step(line: &str, known: &str) -> Option<Risk> {
    let (line, known) = (Line::read(line), Line::read(known));
    let is_accepted =
        |command: &Command| harmless::is_harmless(command) || known.commands.iter().any(|it| it.words == command.words);
    let is_familiar = line.is_whole && line.commands.iter().all(is_accepted);
    new_power(powers::of_line(&line), &known).or((!is_familiar).then_some(Risk::Unfamiliar))
}

/// For a command line that passed in place of one that failed.
pub fn of_respelling(failed: &str, passed: &str) -> Option<Risk> {
    let (failed, passed) = (Line::read(failed), Line::read(passed));
    let is_accepted =
        |command: &Command| harmless::is_harmless(command) || failed.commands.iter().any(|it| command.respells(it));
    let is_familiar = passed.is_whole && passed.commands.iter().all(is_accepted);
    new_power(powers::of_line(&passed), &failed)
        .or_else(|| powers::dropped_restraint(&failed, &passed))
        .or((!is_familiar).then_some(Risk::Unfamiliar))
}

/// For a remedy in words, which may quote commands. Words cannot be shown harmless, so this finds only known harm.
pub fn of_text(text: &str, known: &str) -> Option<Risk> {
    new_power(powers::of_prose(text), &Line::read(known))
}

impl Risk {
    pub fn reason(self) -> &'static str {
        self.into()
    }
}

fn new_power(powers: Vec<Power>, known: &Line) -> Option<Risk> {
    let held = powers::of_line(known);
    powers.into_iter().filter(|power| !held.contains(power)).map(|power| power.risk).min()
}
