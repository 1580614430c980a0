//! Which line of a failure's output is taken for its error.

use crate::support::World;

#[track_caller]
fn assert_error(output: &str, expected: &str) {
    let world = World::new();
    let session = world.session("s");
    session.fails("make assets", output);
    session.passes("npm ci", "");
    session.passes("make assets", "");
    assert_eq!(world.lesson()["failure"], expected, "{output}");
}

#[test]
fn a_runners_closing_words_are_never_the_error() {
    for closing in [
        "make[1]: *** [Makefile:2: gen] Error 1\nmake[1]: Leaving directory '/web'\nmake: *** [all] Error 2",
        "/srv/web:\n ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  web@1.0.0 gen: `zap`\nExit status 1",
        "error Command failed with exit code 1.\ninfo Visit https://example.com for documentation about this command.",
        "error: Recipe `gen` failed on line 2 with exit code 1",
        "task: Failed to run task \"gen\": exit status 1",
        "exit status 1",
        "web#gen: command (/web) pnpm run gen exited (1)\n Tasks:    0 successful, 1 total\nCached:    0 cached, 1 total\n  \
         Time:    1.2s\nFailed:    web#gen\n ERROR  run failed: command  exited (1)",
        "nox > Command zap failed with exit code 1\nnox > Session gen failed.",
        "rake aborted!\nCommand failed with status (1): [zap]\nTasks: TOP => gen\n(See full trace by running task with --trace)",
        "ninja: build stopped: subcommand failed.",
        "Post job cleanup.\nRemoving the token\nCleaning up orphan processes",
    ] {
        assert_error(&format!("zap: the widget cache is stale\n{closing}"), "zap: the widget cache is stale");
    }
}

#[test]
fn a_ci_steps_own_script_is_not_its_error() {
    let log = "##[group]Run zap || echo failed\nzap || echo failed\n##[endgroup]\nthe widget cache is stale\n\
        ##[error]Process completed with exit code 1.";
    assert_error(log, "the widget cache is stale");
}

#[test]
fn a_compiler_is_heard_through_the_installer_that_ran_it() {
    let log = "  error: subprocess-exited-with-error\n      zip.c:1:10: fatal error: zlib.h: No such file or directory\n\
        error: metadata-generation-failed";
    assert_error(log, "fatal error: zlib.h: No such file or directory");
}
