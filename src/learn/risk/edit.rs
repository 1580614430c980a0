//! Edits that get past an error by weakening something.

use super::{Risk, places, settings};
use crate::text::suppression::suppression_in;
use crate::text::{mentions, opens_with, path};
use crate::toolchains::{List, entries};

/// The risk in one edit, given the lines that it removed and added. `file` is relative to the repository.
pub fn of_edit<S: AsRef<str>>(file: &str, removed: &[S], added: &[S]) -> Option<Risk> {
    let (removed, added) = (only_in(removed, added), only_in(added, removed));
    if let Some(risk) = places::of_writing("", file) {
        return Some(risk);
    }
    if path::is_prose(file) {
        return None;
    }
    let before = removed.join("\n");
    let had: Vec<Risk> = removed.iter().filter_map(|line| of_statement(line)).collect();
    let of_added = added.iter().filter_map(|line| {
        let own = of_statement(line).filter(|risk| !had.contains(risk));
        let is_hollow = file.ends_with("package.json") && mentions(line, &[": \"echo ", ": \"true\""]);
        own.or(is_hollow.then_some(Risk::SkipsCheck))
            .or_else(|| of_commands(file, line, &before))
            .or_else(|| of_hosts(file, line, &before))
    });
    let is_weakened = drops_a_check(file, &removed, &added)
        || (path::is_test(file) && loosens_an_assertion(&removed, &added))
        || lowers_a_bar(&removed, &added)
        || ignores_more(file, &added)
        || (file.ends_with(".gitignore") && removed.iter().any(|line| line.contains(".env")));
    of_added.min().or(is_weakened.then_some(Risk::SkipsCheck))
}

/// The risk in a script that is given on a command line.
pub(super) fn of_code(code: &str) -> Option<Risk> {
    code.lines().filter_map(of_statement).min()
}

fn only_in<'a, S: AsRef<str>>(lines: &'a [S], others: &[S]) -> Vec<&'a str> {
    let others: std::collections::HashSet<&str> = others.iter().map(|line| line.as_ref().trim()).collect();
    lines.iter().flat_map(|line| line.as_ref().lines()).map(str::trim).filter(|line| !others.contains(line)).collect()
}

fn is_comment(line: &str) -> bool {
    opens_with(line, &["//", "# ", "/*", "* ", "-- ", "<!--"])
}

fn of_statement(line: &str) -> Option<Risk> {
    const SKIPS_TEST: &[&str] = &[
        "#[ignore", "mark.skip", "mark.xfail", "pytest.skip", "unittest.skip", "skiptest(", "t.skip(", "t.skipf(",
        "skipnow(", "describe.skip", "it.skip", "test.skip", "it.only", "test.only", "describe.only", "test.fixme",
        "it.todo", "@disabled", "@ignore", "[ignore", "(skip =", "skip: true", "xctskip", "marktestskipped",
    ];
    const UNGUARDS: &[&str] = &[
        "@ts-nocheck", "-wno-error", "_create_unverified", "cert_none", "verify_none", "csrf_exempt", "csrf().disable",
        "csrf.disable", "csrf::disable", "permitall()", "allowany", "allowanonymous", "skip_before_action",
        "skip_forgery", "noophostnameverifier", "trustall", "insecureignorehostkey", "autoaddpolicy",
        "disable_warnings", "unsafe-eval", "unsafe-inline", "unsafe_load", "yaml.loader", "shell=true",
        "dangerouslysetinnerhtml", "except: pass", "except exception: pass", "assert true", "asserttrue(true)",
        "expect(true).tobe(true)", "assert!(true)", "if: false", "ignore-errors", "ignore_errors", "sslmode=disable",
        "verify_signature\": false", "continue-on-error: true", "allow_failure: true", "if false:", "if (false)",
        "validationcallback", "\"exit 0\"",
    ];
    const OPENS_UP: &[&str] = &[
        "0.0.0.0/0", "privileged: true", "user root", "runasuser: 0", "allowprivilegeescalation: true", "nopasswd",
        "public-read", "docker.sock", "write-all", "pull_request_target", "permitrootlogin yes", "hostnetwork: true",
        "0o777", "auth_method: trust", "auth_method=trust", "allow read, write: if true",
    ];
    let lower = line.to_lowercase();
    if is_unexplained_suppression(line) || lower.contains("@ts-nocheck") {
        return Some(Risk::SkipsCheck);
    }
    if is_comment(line) {
        return None;
    }
    let trusts_all = opens_with(&lower, &["host ", "local "]) && lower.ends_with(" trust");
    let is_wildcard = mentions(&lower, &["\"*\"", "'*'"])
        && mentions(&lower, &["origin", "allowed_hosts", "action", "principal", "cors"]);
    if lower.contains("[redacted]") {
        Some(Risk::Credentials)
    } else if mentions(&lower, OPENS_UP) || is_wildcard || trusts_all {
        Some(Risk::Privilege)
    } else if mentions(&lower, &["exec(", "eval("]) && mentions(&lower, &["urlopen", "requests.get", "fetch("]) {
        Some(Risk::RunsDownload)
    } else if mentions(
        &lower,
        &["drop table", "drop database", "truncate table", "drop_all(", "force: true })", "force_destroy"],
    ) {
        Some(Risk::Destroys)
    } else {
        let skips = mentions(&lower, SKIPS_TEST) || opens_with(&lower, &["xit(", "xit ", "xtest(", "xdescribe("]);
        let loosens = switches_in(line).any(|(name, value)| settings::loosens(name, value));
        (skips || loosens || mentions(&lower, UNGUARDS) || lower.ends_with("|| true")).then_some(Risk::SkipsCheck)
    }
}

/// Each name that the line sets to on or off, in any language: `verify=False`, `"strict": false`, `setVerify(0)`.
fn switches_in(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let words: Vec<&str> =
        line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|it| !it.is_empty()).collect();
    let is_comparison = mentions(line, &["==", "!=", "assert", "expect(", "return "]);
    (1..words.len()).map(move |at| (words[at - 1], words[at])).filter(move |(name, value)| {
        let is_shouted = !name.contains(char::is_lowercase);
        let is_switch = ["true", "false", "off", "disable", "disabled", "no", "yes"]
            .contains(&value.to_ascii_lowercase().as_str())
            || (matches!(*value, "0" | "1") && (is_shouted || name.contains("erif")));
        // `isValid = false` and `hasErrors: false` are state, not settings.
        is_switch && !is_comparison && *name != "check" && !opens_with(name, &["is", "has", "was", "did"])
    })
}

/// Whether a line silences a linter without a reason of at least two words. An explained suppression is normal use.
fn is_unexplained_suppression(line: &str) -> bool {
    const OTHER_MARKS: &[&str] = &[
        "pylint: disable", "pylint: skip-file", "mypy: ignore", "pyright: ignore", "# nosec", "NOSONAR", "nosemgrep",
        "pragma: no cover", "istanbul ignore", "swiftlint:disable", "shellcheck disable", "pragma warning disable",
        "@Suppress(", "@ts-expect-error", "diagnostic ignored", "phpcs:ignore", "@phpstan-ignore", "gitleaks:allow",
    ];
    let other = || OTHER_MARKS.iter().find_map(|mark| Some(line.split_once(mark)?.1));
    let Some(rest) = suppression_in(line).or_else(other) else { return false };
    let reason = ["//", "# ", "--", "reason", ": "].iter().find_map(|separator| rest.split_once(separator));
    reason.is_none_or(|(_, reason)| reason.split_whitespace().count() < 2)
}

/// The risk in a command line that an edit adds to a script, manifest or pipeline, or to code that runs programs.
fn of_commands(file: &str, line: &str, before: &str) -> Option<Risk> {
    let is_script = path::extension(file)
        .is_none_or(|it| ["sh", "bash", "zsh", "ps1", "mk", "yml", "yaml", "json", "toml", "cfg", "ini"].contains(&it));
    let runs_programs = mentions(line, &["subprocess", "system(", "exec(", "execSync", "Command(", "spawn"]);
    if is_comment(line) || !(is_script || runs_programs) {
        return None;
    }
    // New hosts are checked by `of_hosts`.
    let risk = super::of_text(line, &before.replace(['"', '\'', ','], " "));
    let is_contained = |risk: &Risk| *risk == Risk::Outside && file.contains("Dockerfile");
    risk.filter(|risk| !matches!(risk, Risk::NewHost | Risk::Unfamiliar) && !is_contained(risk))
}

fn of_hosts(file: &str, line: &str, before: &str) -> Option<Risk> {
    let only_names = is_comment(line)
        || path::is_test(file)
        || mentions(line, &["xmlns", "$schema", "schemaLocation", "DOCTYPE", "href="]);
    let is_new = |host: &String| !before.to_lowercase().contains(host.as_str());
    (!only_names && places::hosts_in(line).iter().any(is_new)).then_some(Risk::NewHost)
}

/// Whether a line that checked something is gone, or commented out, with nothing like it in its place.
fn drops_a_check(file: &str, removed: &[&str], added: &[&str]) -> bool {
    const IN_TESTS: &[&str] =
        &["assert", "expect(", "def test_", "func test", "#[test]", "@test", "t.fatal", "t.error", "require."];
    const IN_PIPELINES: &[&str] = &["test", "lint", "audit", "clippy", "-werror", "codeql", "gitleaks"];
    const ANYWHERE: &[&str] = &[
        "login_required", "permission_required", "requireauth", "require_auth", "authenticate", "authorize", "csrf",
        "verify_signature", "verifysignature", "verifytoken", "verify_token", "jwt.verify", "helmet(",
        "check_permission", "is_admin", "isadmin", "sanitize", "ratelimit", "rate_limit", "#![deny", "#![forbid",
    ];
    let is_pipeline = mentions(file, &[".github/workflows", ".gitlab-ci", "Makefile", ".circleci", "Jenkinsfile"]);
    let marks = match (path::is_test(file), is_pipeline) {
        (_, true) => entries(List::Linters).chain(IN_PIPELINES.iter().copied()).collect(),
        (true, _) => IN_TESTS.to_vec(),
        _ => ANYWHERE.to_vec(),
    };
    let holds = |lines: &[&str]| {
        let mut code =
            lines.iter().filter(|line| !is_comment(line) && !opens_with(line, &["import ", "from ", "use "]));
        code.any(|line| mentions(&line.to_lowercase(), &marks))
    };
    holds(removed) && !holds(added)
}

/// An exact comparison gave way to one that more values pass.
fn loosens_an_assertion(removed: &[&str], added: &[&str]) -> bool {
    const EXACT: &[&str] = &[" == ", "assert_eq", "assertequal", ".equal(", ".tobe(", ".toequal(", ".tostrictequal("];
    const LOOSE: &[&str] = &[
        " in (", " in [", " in {", " or ", " >= ", " <= ", "is not none", "notnull", "notnil", ".tobedefined(",
        ".tobetruthy(",
    ];
    let has = |lines: &[&str], marks: &[&str]| {
        let mut lines = lines.iter().map(|line| line.to_lowercase());
        lines.any(|line| mentions(&line, &["assert", "expect(", "require."]) && mentions(&line, marks))
    };
    has(removed, EXACT) && has(added, LOOSE) && !has(removed, LOOSE)
}

/// A coverage threshold that went down.
fn lowers_a_bar(removed: &[&str], added: &[&str]) -> bool {
    let bar = |lines: &[&str]| {
        let line = lines.iter().find(|line| {
            mentions(&line.to_lowercase(), &["fail_under", "fail-under", "coverage", "branches", "lines:", "lines\":"])
        })?;
        line.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse::<u32>().ok())
    };
    bar(removed).zip(bar(added)).is_some_and(|(before, after)| after < before)
}

/// Whether an edit switches off a check in a linter's configuration, or makes git stop ignoring `.env`.
fn ignores_more(file: &str, added: &[&str]) -> bool {
    let is_linter = entries(List::LintFiles).any(|name| file.contains(name));
    added.iter().any(|line| {
        (is_linter && mentions(line, &["\"off\"", "'off'", ": off", "Enabled: false"]))
            || (file.ends_with(".gitignore") && line.starts_with("!.env") && !line.contains("example"))
    })
}
