//! Tells mistakes from failures that the agent meant: a test written to fail, a script that shows a bug.

use serde::{Deserialize, Serialize};

use crate::model::{Edit, Event, Fix, Hunk};
use crate::shell::{Call, Nature, Outcome, Role, Signature};
use crate::text::{listed, path, terms};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Ordinary,
    /// Only tests were edited since the tests last passed.
    NewTest,
    /// It ran a throwaway script.
    Scratch,
}

impl Origin {
    /// A new test that the code had to catch up with did its job. One that had to be mended itself was a mistake.
    pub fn was_deliberate(self, error: &Signature, fix: &Fix) -> bool {
        match self {
            Self::Ordinary => false,
            Self::NewTest => fix.edits.iter().any(|patch| !path::is_test(&patch.file)),
            Self::Scratch => {
                let lacked_setup = error.nature == Nature::Missing && fix.is_only_a_command();
                !(error.is_about_invocation() || lacked_setup)
            }
        }
    }
}

/// Whether `origin` has no use for what came before `event`, when one of these calls has failed.
pub fn is_far_enough_back(calls: &[Call], event: &Event) -> bool {
    let may_be_scratch =
        |word: &str| path::extension(word).is_some() && (has_scratch_name(word) || is_loose_test(word));
    let names_scratch = calls.iter().flat_map(|call| &call.words).any(|word| may_be_scratch(word));
    !names_scratch && (ran_tests(event) || calls.iter().all(|call| call.role != Role::Test))
}

/// `recent` holds the events before the failure.
pub fn origin(call: &Call, error: &Signature, recent: &[Event]) -> Origin {
    let all_edits: Vec<&Edit> = recent.iter().filter_map(|event| event.body.as_edit()).collect();
    if runs_throwaway(call, &all_edits) {
        return Origin::Scratch;
    }

    let edits: Vec<&Edit> =
        recent.iter().rev().take_while(|event| !ran_tests(event)).filter_map(|event| event.body.as_edit()).collect();
    let defines_test = |hunk: &Hunk| {
        error.nature == Nature::Test
            && error
                .subject
                .iter()
                .any(|name| hunk.added.iter().any(|line| line.contains(name.rsplit("::").next().unwrap_or(name))))
    };
    let is_test_edit = |edit: &&Edit| path::is_test(&edit.path) || edit.hunks.iter().any(defines_test);
    if call.role == Role::Test && !edits.is_empty() && edits.iter().all(is_test_edit) {
        Origin::NewTest
    } else {
        Origin::Ordinary
    }
}

/// Whether a call runs a script that no later session will have. `edits` are those made shortly before it.
pub fn runs_throwaway(call: &Call, edits: &[&Edit]) -> bool {
    let just_written =
        |word: &str| edits.iter().any(|edit| edit.whole && path::same_file(&edit.path, &path::normalise(word)));
    let is_script = |word: &str| call.typed_head().iter().any(|own| own.as_str() == word);
    let is_scratch = |word: &str| {
        let is_throwaway = word.starts_with("/tmp/")
            || (just_written(word) && (has_scratch_name(word) || (is_script(word) && is_loose_test(word))));
        path::file_name(word).starts_with("repro") || (path::extension(word).is_some() && is_throwaway)
    };
    call.words.iter().any(|word| (is_script(word) || call.role == Role::Test) && is_scratch(word))
}

fn ran_tests(event: &Event) -> bool {
    let is_test_run = |call: &Call| call.role == Role::Test && call.outcome != Outcome::Unknown;
    event.body.as_run().is_some_and(|run| run.verdict.calls.iter().any(is_test_run))
}

/// A test file that lies in no folder.
fn is_loose_test(word: &str) -> bool {
    !word.trim_start_matches("./").contains('/') && path::is_test(word)
}

pub fn has_scratch_name(file: &str) -> bool {
    let words = terms::identifier_parts(path::file_name(file));
    words.iter().any(|word| {
        word.starts_with("repro")
            || listed("debug scratch tmp temp verify demo try issue bug fix poc probe dummy", word)
    })
}
