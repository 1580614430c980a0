//! Error signatures: the lines of a failure that identify it, stable across paths, line numbers and times.

mod epilogue;
mod fallback;
mod frames;
mod mask;
mod snippet;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(super) use self::epilogue::is_epilogue;
pub(super) use self::fallback::{complaint_in, fallback, last_line};
pub(super) use self::snippet::opens_with_location;
use crate::text::{Fingerprint, Haystack, Match, Redacted, clip, mentions, one_line, path, terms};
pub(super) use crate::toolchains::Nature;
use crate::toolchains::{self, PITFALLS, Pitfall, Row};

const MAX_SIGNATURES: usize = 12;
const MAX_MATCHES_PER_ROW: usize = 200;
const LINE_CHARS: usize = 180;
const CONTEXT_CHARS: usize = 240;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub nature: Nature,
    pub tool: Redacted,
    /// The error as printed, without its location.
    pub line: Redacted,
    /// This very error: names stay, numbers and folders do not.
    pub exact: Fingerprint,
    /// The lint code, or else the error with its names masked too.
    pub class: Fingerprint,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line_number: Option<u32>,
    /// The flag, program, module or test that the error names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Redacted>,
    /// The lint code, such as `F401` or `no-unused-vars`.
    #[serde(rename = "rule", default, skip_serializing_if = "Option::is_none")]
    pub lint: Option<Redacted>,
    /// What a failing test said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Redacted>,
    /// The lines that follow it, which often quote the offending code.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub context: Redacted,
    /// How often the output shows it.
    pub count: u32,
    /// Which of the command line's calls it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<usize>,
}

impl Signature {
    /// An error that someone described, rather than one a tool printed.
    pub fn described(text: &str) -> Self {
        Self::new(Nature::Other, "", text, None)
    }

    pub(super) fn new(nature: Nature, tool: &str, line: &str, lint: Option<&str>) -> Self {
        let line = clip(&one_line(line), LINE_CHARS);
        let exact = mask::exact(&line);
        Self {
            nature,
            tool: tool.into(),
            class: lint.map_or_else(|| Fingerprint::of([mask::class(&exact)]), |lint| Fingerprint::of(["rule", lint])),
            exact: Fingerprint::of([exact]),
            line: line.into(),
            file: None,
            line_number: None,
            subject: None,
            lint: None,
            detail: None,
            context: Redacted::default(),
            count: 1,
            call: None,
        }
    }

    /// A copy for storing in a memory, without the context lines and call index of this one run.
    pub fn for_keeping(&self) -> Self {
        Self { context: Redacted::default(), call: None, ..self.clone() }
    }

    /// The same error in Engram's own words, so that nothing which a project printed reaches another project.
    pub fn anonymous(&self) -> Self {
        let (line, subject) = match (self.pitfall(), self.missing_program()) {
            (Some(pitfall), _) => (pitfall.error.to_owned(), None),
            (_, Some(program)) => (format!("command not found: {program}"), self.subject.clone()),
            _ if self.nature == Nature::Usage && self.subject.is_some() => {
                ("unknown option".to_owned(), self.subject.clone())
            }
            _ => ("a usage error".to_owned(), None),
        };
        Self { line: line.into(), subject, file: None, line_number: None, detail: None, ..self.for_keeping() }
    }

    fn complete_with(&mut self, other: Self) {
        if self.file.is_none() && other.file.is_some() {
            *self = Self { line: self.line.clone(), exact: self.exact, class: self.class, ..other };
        } else if self.detail.is_none() {
            self.detail = other.detail;
        }
    }

    /// What makes two failures the same error: the class for a lint or format finding, otherwise the exact error.
    pub fn identity(&self) -> Fingerprint {
        if self.nature.is_lint() { self.class } else { self.exact }
    }

    /// The error without the names in it, which is what recurs when a command is mistyped with other arguments.
    pub fn shape(&self) -> Fingerprint {
        if let Some(pitfall) = self.pitfall() {
            return Fingerprint::of([pitfall.error]);
        }
        match self.subject.as_deref().filter(|subject| self.line.contains(subject)) {
            Some(subject) if self.nature <= Nature::Path => {
                Fingerprint::of([mask::class(&mask::exact(&self.line.replace(subject, "_")))])
            }
            _ => self.class,
        }
    }

    /// Whether two failures of a test said the same, as far as both said anything.
    pub fn has_detail_of(&self, other: &Self) -> bool {
        self.detail.as_ref().zip(other.detail.as_ref()).is_none_or(|(own, theirs)| {
            let [own, theirs] = [own, theirs].map(|detail| mask::exact(detail.trim_end_matches('…')));
            own.contains(&theirs) || theirs.contains(&own)
        })
    }

    /// Whether the error is about this flag or other word. `illegal option -- A` is about `-A`.
    pub fn names(&self, word: &str) -> bool {
        let bare = |word| str::trim_start_matches(word, '-');
        !word.is_empty() && self.subject.as_deref().is_some_and(|subject| bare(subject) == bare(word))
    }

    /// Whether its line has this name, which is no path, as a word of its own: "unknown target 'docs'".
    pub fn quotes(&self, name: &str) -> bool {
        let mut words = self.line.split([' ', '\'', '"', '`', ',']);
        !name.contains(['/', '.']) && words.any(|word| word.trim_end_matches(['.', ':']) == name)
    }

    /// Whether a tool found no project where it ran, or several: "could not find `Cargo.toml` in any parent directory".
    pub fn is_about_the_folder(&self) -> bool {
        const PHRASES: &[&str] =
            &["this folder", "this directory", "current directory", "parent director", "which project"];
        self.file.is_none() && mentions(&self.line, PHRASES)
    }

    /// Whether the call printed no error, so that the line only says that it failed.
    pub fn is_blank(&self, call: &super::Call) -> bool {
        let rest = self.line.strip_prefix(&call.head()).filter(|_| self.tool.is_empty());
        rest.is_some_and(|rest| rest == " failed" || rest.starts_with(" exited with status"))
    }

    /// Whether it is just some line of the output, such as a banner, which unrelated failures may print too.
    pub fn is_a_guess(&self) -> bool {
        let words = terms::identifier_parts(&self.line).join(" ");
        self.nature == Nature::Other && self.tool.is_empty() && !super::sounds_like_trouble(&words)
    }

    /// The line of a refusal that came without a reason.
    pub const SILENT_REFUSAL: &str = "a hook denied it";

    pub fn is_silent_refusal(&self) -> bool {
        self.nature == Nature::Refusal && *self.line == *Self::SILENT_REFUSAL
    }

    pub fn pitfall(&self) -> Option<&'static Pitfall> {
        PITFALLS.iter().find(|pitfall| self.nature == Nature::Quoting && self.line.contains(pitfall.error))
    }

    /// The lint's name without its group, as in `useConst` for `lint/style/useConst`. Empty if the error names none.
    pub fn lint_name(&self) -> &str {
        self.lint
            .as_deref()
            .map_or("", |lint| lint.rsplit('/').next().filter(|_| lint.matches('/').count() > 1).unwrap_or(lint))
    }

    /// The program that the shell could not find.
    pub fn missing_program(&self) -> Option<&str> {
        self.subject.as_deref().filter(|name| {
            self.tool.as_str() == "shell"
                && !name.starts_with('-')
                && mentions(&self.line, &["not found", "not recognized"])
                && self.nature == Nature::Missing
        })
    }

    /// Whether the shell or the program refused the command line itself.
    pub fn is_about_invocation(&self) -> bool {
        self.nature <= Nature::Refusal || self.tool.as_str() == "shell"
    }

    /// Whether a compiler or a test objects to the code that is being written.
    pub fn is_in_the_code(&self) -> bool {
        matches!(self.nature, Nature::Test | Nature::Compile)
    }

    /// Whether it proves a failure by itself. An error of no known tool does not, since passing tests print those too.
    pub(super) fn is_conclusive(&self) -> bool {
        !self.tool.is_empty()
    }

    /// Whether the error says so little that it means something else in another file or command.
    pub fn is_vague(&self) -> bool {
        self.subject.is_none() && !self.nature.is_lint() && self.exact == self.class
    }
}

pub struct Located {
    pub signature: Signature,
    pub offset: usize,
}

impl Located {
    /// One line of `text`, as an error of unknown nature.
    pub(super) fn line(text: &str, line: &str) -> Self {
        Self { signature: Signature::described(line), offset: line.as_ptr().addr() - text.as_ptr().addr() }
    }
}

/// The errors that some row knows, in text of any origin, such as a prompt with a pasted log.
pub fn signatures_in(text: &Redacted) -> Vec<Signature> {
    recognised(&super::output::plain(text), false).into_iter().map(|error| error.signature).collect()
}

/// Finds the errors that toolchain rows match, in the order printed, except that causes come before failing tests.
/// `from_checker` says that a linter may have run, so that lines with a place and a lint code are its findings.
pub(super) fn recognised(text: &str, from_checker: bool) -> Vec<Located> {
    if text.is_empty() {
        return Vec::new();
    }
    let haystack = Haystack::new(text);
    let rows = toolchains::ALL.iter().flat_map(|toolchain| toolchain.rows);
    let mut errors = matches_of(rows.filter(|row| from_checker || row.tool != "lint"), &haystack);
    if errors.is_empty() {
        errors = matches_of(toolchains::ALL.iter().flat_map(|toolchain| toolchain.last_resort), &haystack);
    }
    // A test's assertion is its detail, and a usage message that it provokes is not about the command line.
    if errors.iter().any(|error| error.signature.nature == Nature::Test) {
        errors.retain(|error| {
            !error.signature.line.starts_with("AssertionError") && error.signature.nature != Nature::Usage
        });
    }
    errors.sort_by_key(|error| {
        (error.signature.nature > Nature::Missing, error.signature.nature == Nature::Test, error.offset)
    });
    // One of each class comes first, so that twenty of one lint do not crowd out another.
    let mut classes = Vec::new();
    let (mut kept, repeats): (Vec<_>, Vec<_>) = errors.into_iter().partition(|error| {
        let is_new = !classes.contains(&error.signature.class);
        classes.push(error.signature.class);
        is_new
    });
    kept.extend(repeats);
    kept.truncate(MAX_SIGNATURES);
    kept
}

fn matches_of(rows: impl Iterator<Item = &'static Row>, haystack: &Haystack) -> Vec<Located> {
    let mut errors: Vec<Located> = Vec::new();
    let mut claimed: Vec<Range<usize>> = Vec::new();
    for row in rows {
        // Compiling a pattern is the costliest part, and is in vain if earlier rows have taken all its lines.
        if !row.pattern.may_match_outside(haystack, &claimed) {
            continue;
        }
        // ESLint and its like name a file once, above all that they found in it.
        let mut heading = None;
        for found in row.pattern.find(haystack).take(MAX_MATCHES_PER_ROW) {
            let range = found.range_of("error").unwrap_or_else(|| found.range());
            if claimed.iter().any(|earlier| earlier.start < range.end && range.start < earlier.end) {
                continue;
            }
            claimed.push(found.range());
            let Some(mut signature) = signature_of(row, &found, haystack.text) else { continue };
            if row.nature == Nature::Lint {
                heading = signature.file.take().or(heading);
                signature.file.clone_from(&heading);
            }
            // Runners name a failing test more than once, in several spellings.
            let same_test = |other: &Signature| {
                other.nature == Nature::Test && row.nature == Nature::Test && other.subject == signature.subject
            };
            match errors
                .iter_mut()
                .map(|error| &mut error.signature)
                .find(|known| known.exact == signature.exact || same_test(known))
            {
                Some(known) if row.nature == Nature::Test => known.complete_with(signature),
                Some(known) => known.count += 1,
                None => errors.push(Located { signature, offset: range.start }),
            }
        }
    }
    errors
}

fn signature_of(row: &Row, found: &Match, text: &str) -> Option<Signature> {
    let error = found.get("error").unwrap_or(&text[found.range()]);
    if is_epilogue(error) {
        return None;
    }
    let lint = found.get("lint");
    let line = match (lint, found.get("subject")) {
        (Some(lint), _) if !error.contains(lint) => format!("{lint}: {error}"),
        (_, Some(subject)) if !error.contains(subject) => format!("{error} {subject}"),
        _ => error.to_owned(),
    };
    // Linters that bundle many checks name the check first: `G104: … (gosec)`.
    let lint = lint.map(|lint| format!("{lint} {}", found.get("check").unwrap_or_default()));
    let mut signature = Signature {
        file: found.get("file").map(|file| path::normalise(file).into()),
        line_number: found.get("line").and_then(|number| number.parse().ok()),
        subject: found.get("subject").map(|subject| clip(subject, LINE_CHARS).into()),
        lint: found.get("lint").filter(|_| row.nature == Nature::Lint).map(Into::into),
        context: clip(&snippet::context(&text[found.range().end..]), CONTEXT_CHARS).into(),
        ..Signature::new(row.nature, row.tool, &line, lint.as_deref())
    };
    if signature.file.as_deref().is_some_and(|file| !path::is_own(file))
        && let Some((file, line)) = frames::own_frame(text, found.range())
    {
        (signature.file, signature.line_number) = (Some(file.into()), Some(line));
    }
    if row.nature == Nature::Test {
        let detail = found.get("detail").map(str::to_owned).or_else(|| assertion_near(text, found.range()));
        signature.detail = detail.map(|detail| clip(&one_line(&detail), 100).into());
        // A test is known by its name, whichever line of the output survived a pipe.
        let file = signature
            .file
            .as_deref()
            .filter(|_| !toolchains::lists([toolchains::List::FilterByName], row.tool))
            .map(path::file_name);
        signature.exact = Fingerprint::of([row.tool, file.unwrap_or_default(), found.get("subject").unwrap_or(error)]);
        signature.class = signature.exact;
    }
    Some(signature)
}

/// The first line after a failing test's name, or else the last before it, that reads like an assertion.
fn assertion_near(text: &str, name: Range<usize>) -> Option<String> {
    let is_assertion = |line: &&str| {
        mentions(line, &["ssertion", "xpected", "Error: ", ", want ", ", got "])
            && !mentions(line, &["FAIL", "(fail)"])
            && !line.contains(" | ")
            && !line.contains("+ where")
    };
    let after = text[name.end..].lines().take(12).find(is_assertion);
    let line = after
        .or_else(|| text[..name.start].lines().rev().take(6).find(is_assertion))?
        .trim()
        .trim_start_matches("E  ")
        .trim_start();
    let located = line.split_once(": ").filter(|(place, _)| !place.contains(' ') && place.contains(':'));
    Some(located.map_or(line, |(_, message)| message).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows() -> impl Iterator<Item = &'static Row> {
        toolchains::ALL.iter().flat_map(|toolchain| toolchain.rows.iter().chain(toolchain.last_resort))
    }

    #[test]
    fn every_row_reads_its_example() {
        for row in rows() {
            let (output, line) = row.example;
            let found = recognised(&crate::shell::output::plain(output), true);
            let first = &found.first().unwrap_or_else(|| panic!("nothing found in {output:?}")).signature;
            assert_eq!(
                (first.line.as_str(), first.nature, first.tool.as_str()),
                (line, row.nature, row.tool),
                "{output:?}"
            );
        }
    }

    #[test]
    fn keywords_never_hide_a_match() {
        for row in rows() {
            for (output, _) in rows().map(|other| other.example) {
                assert_eq!(
                    row.pattern.find(&Haystack::new(output)).count(),
                    row.pattern.scan(output).count(),
                    "{} on {output:?}",
                    row.tool
                );
            }
        }
    }

    #[test]
    fn paths_numbers_and_colours_change_nothing() {
        let mut random = fastrand::Rng::with_seed(3);
        let expected =
            signatures_in(&"a.go:1:1: error is not nil (line 1) but it returns nil (nilerr)".into()).remove(0);
        for _ in 0..200 {
            let dir = ["", "./", "/home/x/y/", "pkg/v2/"][random.usize(..4)];
            let (on, off) = [("", ""), ("\x1b[31m", "\x1b[0m")][random.usize(..2)];
            let [line, column, other] = [(); 3].map(|()| random.u32(1..9999));
            let output = format!(
                "{on}{dir}b.go:{line}:{column}{off}: error is not nil (line {other}) but it returns nil (nilerr)"
            );
            assert_eq!(signatures_in(&output.into())[0].exact, expected.exact);
        }
    }

    #[test]
    fn one_lint_is_one_class_and_checks_of_a_bundle_are_not() {
        let output = "a.go:1:1: Error return value of `a.Close` is not checked (errcheck)\n\
            b.go:1:1: Error return value is not checked (errcheck)\n\
            c.go:1:1: G104: Errors unhandled (gosec)\nd.go:1:1: G304: Potential file inclusion (gosec)";
        let mut classes: Vec<_> = signatures_in(&output.into()).iter().map(Signature::identity).collect();
        assert_eq!(classes.len(), 4);
        classes.sort();
        classes.dedup();
        assert_eq!(classes.len(), 3);
    }
}
