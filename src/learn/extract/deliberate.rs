//! Tells mistakes from failures that the agent meant: a test written to fail, a script that shows a bug, input that
//! ought to be refused.

use super::window::Window;
use crate::model::{Edit, Event, Patch};
use crate::shell::{Call, Nature, Outcome, Role};
use crate::text::{listed, mentions, path, terms};

/// Whether the command, or the agent's label for it, shows that it was meant to fail.
pub fn was_meant_to_fail(window: &Window) -> bool {
    const MADE_UP: &str = "bogus|nonexist|non-exist|non_exist|doesnotexist|does-not-exist|does_not_exist|no-such|nosuch|\
        not-a-real|notreal|garbage|--invalid|--fake|--unknown|--foo|--nope|--bad-";
    const EXPECTS: &str = "should fail|should error|must fail|expect fail|expect error|expected to fail|expecting|error handling|\
        error case|error path|error message|is rejected|are rejected|rejects|invalid |unknown flag|unknown command|confirm it fails|\
        verify it fails";
    let (call, error) = (&window.failure.call, &window.failure.error);
    let is_made_up = |word: &str| mentions(&word.to_lowercase(), MADE_UP);
    let is_placeholder = error.subject.as_deref().is_some_and(|it| listed("foo bar baz xyz invalid nope fake", it));
    let label = window.failed.description.as_deref().unwrap_or_default().to_lowercase();
    let is_finding = error.nature.is_rule() || error.tool.as_str() == "shell";
    is_placeholder || (!is_finding && (call.words.iter().any(|word| is_made_up(word)) || mentions(&label, EXPECTS)))
}

/// Whether the failure came from code that no later session will have.
pub fn came_from_throwaway(window: &Window) -> bool {
    let edits: Vec<&Edit> = window.before().iter().filter_map(|event| event.body.as_edit()).collect();
    let call = &window.failure.call;
    call.role == Role::Inline
        || runs_throwaway(call, &edits)
        || (path::is_outside(&call.dir) && call.dir.contains("tmp"))
}

/// A new test that the code had to catch up with did its job. One that had to be mended itself was a mistake.
pub fn was_test_first(window: &Window, fix: &[Patch]) -> bool {
    let (call, error) = (&window.failure.call, &window.failure.error);
    let since_last_tests = window.before().iter().rev().take_while(|event| !ran_tests(event));
    let edits: Vec<&Edit> = since_last_tests.filter_map(|event| event.body.as_edit()).collect();
    let name = error.subject.as_deref().filter(|_| error.nature == Nature::Test).and_then(|it| it.rsplit("::").next());
    let defines_it = |edit: &Edit| name.is_some_and(|name| edit.added_lines().any(|line| line.contains(name)));
    call.role == Role::Test
        && !edits.is_empty()
        && edits.iter().all(|edit| path::is_test(&edit.path) || defines_it(edit))
        && fix.iter().any(|patch| !path::is_test(&patch.file))
}

/// `edits` are those made shortly before the call.
pub fn runs_throwaway(call: &Call, edits: &[&Edit]) -> bool {
    let was_just_written =
        |word: &str| edits.iter().any(|edit| edit.whole && path::same_file(&edit.path, &path::normalise(word)));
    let is_script = |word: &str| call.typed_head().iter().any(|own| own.as_str() == word);
    let is_loose_test = |word: &str| !word.trim_start_matches("./").contains('/') && path::is_test(word);
    let is_throwaway = |word: &str| {
        let is_temporary = word.starts_with("/tmp/")
            || word.starts_with("/private/")
            || (was_just_written(word) && (has_scratch_name(word) || (is_script(word) && is_loose_test(word))));
        path::file_name(word).starts_with("repro") || (path::extension(word).is_some() && is_temporary)
    };
    call.words.iter().any(|word| (is_script(word) || call.role == Role::Test) && is_throwaway(word))
}

pub fn has_scratch_name(file: &str) -> bool {
    const WORDS: &str = "debug scratch tmp temp verify demo try issue bug fix poc probe dummy";
    terms::identifier_parts(path::file_name(file)).iter().any(|word| word.starts_with("repro") || listed(WORDS, word))
}

fn ran_tests(event: &Event) -> bool {
    let is_test_run = |call: &Call| call.role == Role::Test && call.outcome != Outcome::Unknown;
    event.body.as_run().is_some_and(|run| run.verdict.calls.iter().any(is_test_run))
}
