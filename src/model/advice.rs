//! The one line that tells a lesson to an agent: what to do, and the error that it avoids.
//! An error may be shortened. A remedy never is.

use super::describe::{WAIT_OTHERWISE, code};
use super::{Case, Change, Lesson, LessonKind, Part, Patch};
use crate::shell::{Call, Nature, instead_of_gnu_option};
use crate::text::{clip, path};

/// A proposal with more steps or files than these is not told.
const MAX_STEPS: usize = 3;
const MAX_FILES: usize = 2;
const ERROR_CHARS: usize = 80;
/// For an error that is itself the advice.
const MESSAGE_CHARS: usize = 220;
/// Dry-run flags. Without one the command runs for real, so the advice must not be just "leave it out".
const ONLY_PRETENDS: &[&str] = &[
    "--dry-run", "--dryrun", "--dry", "--check", "--noop", "--no-op", "--simulate", "--pretend", "--what-if", "-WhatIf",
];

impl Lesson {
    /// Wordings of a case, the fullest first. None if nothing useful can be said of it.
    pub fn advice(&self, case: &Case) -> Vec<String> {
        match (&self.reworded_fix, &self.wording, case.kind()) {
            // A person who corrects a model's line writes a whole line too.
            (Some(line), Some(_), _) => vec![line.to_string()],
            (Some(fix), None, _) => vec![format!("{}. Fix: {}.", case.what_failed(), fix.trim_end_matches('.'))],
            (None, Some(wording), _) => vec![wording.text.to_string()],
            (None, None, _) if case.is_too_long() => Vec::new(),
            (None, None, LessonKind::Fixer) => vec![self.fixer_advice(case)],
            (None, None, LessonKind::Variant | LessonKind::Step) if !self.has_held() && case.may_be_chance() => {
                vec![case.as_seen()]
            }
            (None, None, _) => case.advice(),
        }
    }

    /// Whether `advice` would give any wording.
    pub fn has_advice(&self, case: &Case) -> bool {
        let is_story = matches!(case.kind(), LessonKind::Edit | LessonKind::Reported | LessonKind::DeadEnd);
        self.own_words().is_some() || if is_story { case.has_story() } else { !case.is_too_long() }
    }

    /// The fullest wording of every case. This is what a reviewer approves.
    pub fn all_advice(&self) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for line in self.cases.iter().filter_map(|case| self.advice(case).into_iter().next()) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    fn fixer_advice(&self, case: &Case) -> String {
        const MAX_LINTS: usize = 4;
        let mut lints: Vec<&str> = Vec::new();
        for own in [case].into_iter().chain(&self.cases) {
            let lint = if own.error.nature == Nature::Format { "formatting" } else { own.error.lint_name() };
            if !lints.contains(&lint) && !lint.is_empty() && lints.len() < MAX_LINTS {
                lints.push(lint);
            }
        }
        let what = if lints.is_empty() { case.quoted_error(ERROR_CHARS) } else { lints.join(", ") };
        format!("After editing, run {}; the checks otherwise fail on {what}.", case.steps())
    }
}

impl Case {
    /// Whether a proposal has too many parts to be of use, until another session has narrowed it.
    fn is_too_long(&self) -> bool {
        self.kind().is_proposal() && (self.fix.steps.len() > MAX_STEPS || self.fix.edits.len() > MAX_FILES)
    }

    /// Whether a pass followed the fix, and nothing in the error says that the fix was the reason.
    fn may_be_chance(&self) -> bool {
        let names_a_path = self.error.nature == Nature::Path && self.error.subject.is_some();
        !self.proof.is_empty() && !names_a_path && !self.error.line.contains(".gitignore")
    }

    /// Reports what happened without advising it, for a fix that may have worked by chance.
    fn as_seen(&self) -> String {
        let files = self.edited_files();
        let after = match (files.is_empty(), self.fix.steps.is_empty()) {
            (true, true) => String::new(),
            (true, false) => format!(" after {}", self.steps()),
            (false, true) => format!(" after editing {files}"),
            (false, false) => format!(" after editing {files} and {}", self.steps()),
        };
        let change = self.fix.change.iter().map(|change| format!(" with this change: {}", self.instruction(change)));
        let what = format!("passed{after}{}", change.collect::<String>());
        format!("{} failed with {} before, and {what}.", self.command(), self.quoted_error(ERROR_CHARS))
    }

    fn edited_files(&self) -> String {
        self.fix.edits.iter().map(|patch| patch.file.as_str()).collect::<Vec<_>>().join(" and ")
    }

    /// All parts of the fix in order, as in "edit spec.txt, then run `make gen`".
    fn all_parts(&self) -> String {
        let files = self.edited_files();
        let edit = (!files.is_empty()).then(|| format!("edit {files}"));
        let run = (!self.fix.steps.is_empty()).then(|| format!("run {}", self.steps()));
        let change = self.fix.change.as_ref().map(|change| self.instruction(change));
        [edit, run, change].into_iter().flatten().collect::<Vec<_>>().join(", then ")
    }

    fn advice(&self) -> Vec<String> {
        let (command, error) = (self.command(), self.quoted_error(ERROR_CHARS));
        let line = match (self.kind(), &self.fix.change) {
            (LessonKind::Edit | LessonKind::Reported | LessonKind::DeadEnd, _) => return self.story(),
            (LessonKind::Lint, _) => {
                let lint = format!("{command} enforces {}.", self.lint());
                let example = self.fix.edits.first().filter(|patch| patch.is_quotable());
                let with_example = example.map(|patch| format!("{lint} Mended before: {}.", patch.describe()));
                return with_example.into_iter().chain([lint]).collect();
            }
            (LessonKind::Limit, _) if self.error.nature == Nature::Hang => {
                format!("{command} outlasts the shell's time limit; {WAIT_OTHERWISE}.")
            }
            (LessonKind::Limit, _) => {
                format!("{command} was refused here: {}.", quotation(whole_sentences(&self.error.line), MESSAGE_CHARS))
            }
            (_, Some(change)) if !self.fix.has_preparation() => self.change_advice(change, &command, &error),
            (_, None) if self.fix.edits.is_empty() => {
                format!("If {command} fails with {error}, run {} first.", self.steps())
            }
            _ => format!("If {command} fails with {error}, {}.", self.all_parts()),
        };
        vec![line]
    }

    fn change_advice(&self, change: &Change, command: &str, error: &str) -> String {
        let instruction = self.instruction(change);
        let dropped = change.dropped.first().map_or("", |word| word.as_str());
        match (change.part, self.error.nature) {
            _ if let Some(pitfall) = self.error.pitfall() => format!("{}; {instruction}.", pitfall.cause),
            (Part::Directory, Nature::Path) => {
                format!("The shell stays where the last `cd` left it, so relative paths then miss; {instruction}.")
            }
            (Part::Arguments, Nature::Path) if self.error.line.ends_with("a directory") => {
                format!("{} is a directory; read the files in it.", code(dropped))
            }
            (Part::Arguments, Nature::Path) if let ([_], [found]) = (&change.dropped[..], &change.added[..]) => {
                format!("There is no {}; a file of that name is {}.", code(dropped), code(found))
            }
            (Part::Arguments, Nature::Path) if !dropped.is_empty() => {
                format!("There is no {} in this repository ({error}).", code(dropped))
            }
            (Part::Arguments, Nature::Usage) if self.error.line.contains(".gitignore") => {
                format!(
                    "{} is git-ignored, so {command} refuses it; leave it out unless it must be tracked.",
                    code(dropped)
                )
            }
            (Part::Arguments, Nature::Usage) if self.error.tool.as_str() == "usage" && self.error.names(dropped) => {
                // A hook or an alias may have put another program in its place, so this claims no more than was seen.
                format!("{} takes no {} here ({error}); {instruction}.", code(&self.refuser(dropped)), code(dropped))
            }
            (Part::Program, _) if let Some(program) = self.error.missing_program().filter(|it| *it == dropped) => {
                let is_needed = change.added.is_empty() && self.proof.is_empty();
                let way_out = if is_needed { String::new() } else { format!("; {instruction}") };
                format!("There is no {} on the PATH here (\"command not found\"){way_out}.", code(program))
            }
            (Part::Program, _) => {
                let place =
                    self.task_folder().map(|dir| format!(" in {}", code(&format!("{dir}/")))).unwrap_or_default();
                format!("{} fails{place} with {error}; {instruction}.", code(dropped))
            }
            (_, Nature::Hang) => format!("{command} does not end by itself; {instruction}."),
            _ if self.kind() == LessonKind::Spelling => format!("{command} fails with {error}; {instruction}."),
            _ => format!("If {command} fails with {error}, {instruction}."),
        }
    }

    /// What to do differently, as a clause.
    pub(super) fn instruction(&self, change: &Change) -> String {
        let (dropped, added) = (change.dropped.join(" "), change.added.join(" "));
        match change.part {
            Part::Arguments if let Some(instead) = instead_of_gnu_option(|| self.refuser(&dropped), &dropped) => {
                instead.to_owned()
            }
            Part::Arguments if added.is_empty() && ONLY_PRETENDS.contains(&dropped.as_str()) => {
                "without it the command runs for real".to_owned()
            }
            Part::Arguments if added.is_empty() && self.only_drops(change) => format!("leave out {}", code(&dropped)),
            Part::Arguments if added.is_empty() => format!("find a way without {}", code(&dropped)),
            Part::Arguments if dropped.is_empty() && added == "--" => {
                format!("put that argument after `--`, as in {}", code(&format!("{} -- NAME", self.refuser(""))))
            }
            Part::Arguments if dropped.is_empty() && change.added.len() > 1 => {
                format!("add {}", change.added.iter().map(|flag| code(flag)).collect::<Vec<_>>().join(" and "))
            }
            Part::Arguments if dropped.is_empty() || self.error.nature == Nature::Usage => {
                format!("use {}", code(&self.as_typed(change, &added)))
            }
            Part::Arguments => format!("use {}, not {}", code(&added), code(&dropped)),
            Part::Program if added.is_empty() => format!("run the command without {}", code(&dropped)),
            Part::Program => match dropped.strip_suffix(&added).filter(|launcher| launcher.ends_with(' ')) {
                Some(launcher) => format!("run {} without {}", code(&added), code(launcher.trim_end())),
                None => format!("use {}", code(&added)),
            },
            Part::Variable => format!("set {}", code(&added)),
            Part::Quoting => self.error.pitfall().map_or("quote it", |pitfall| pitfall.remedy).to_owned(),
            Part::Directory if self.error.nature == Nature::Path => {
                "use absolute paths, or go back to the repository root first".to_owned()
            }
            Part::Directory if added.is_empty() => "run it from the repository root".to_owned(),
            Part::Directory => format!("run it in {}", code(&format!("{added}/"))),
            Part::Arity => "give it only one positional argument".to_owned(),
            Part::Whole => format!("use {}", code(&change.right)),
        }
    }

    /// The command's name and the added words, in the order in which they passed: `git -c core.editor=true rebase`.
    fn as_typed(&self, change: &Change, added: &str) -> String {
        let name = self.trigger.as_ref().map(Call::full_name).unwrap_or_default();
        let before_added = change.right.split_once(&format!(" {added}")).map_or(&*change.right, |(before, _)| before);
        let (earlier, name): (Vec<&str>, Vec<&str>) = (before_added.split(' ').collect(), name.split(' ').collect());
        let (first, last) = name.split_at(1 + name[1..].iter().take_while(|word| earlier.contains(word)).count());
        let dashes: &[&str] = if last.is_empty() && earlier.contains(&"--") { &["--"] } else { &[] };
        [first, dashes, &[added], last].concat().join(" ")
    }

    /// Whether the command that worked is the one that failed, less the dropped words and nothing else.
    fn only_drops(&self, change: &Change) -> bool {
        let wrong = self.trigger.as_ref().map(Call::with_dir).unwrap_or_default();
        let dropped = change.dropped.join(" ");
        let kept = wrong.split([' ', ',']).filter(|word| !dropped.split(' ').any(|own| own == *word));
        kept.eq(change.right.split([' ', ',']))
    }

    /// The name of the command that rejected a flag: the one that the error line starts with, or the one before the
    /// flag.
    fn refuser(&self, flag: &str) -> String {
        let Some(call) = &self.trigger else { return String::new() };
        let signer = self.error.line.split_once(": ").map(|(name, _)| name);
        match signer.filter(|name| call.arguments().contains(name) || call.head().ends_with(&format!(" {name}"))) {
            Some(name) => name.to_owned(),
            None if call.words.get(call.launcher().len() + 1).is_some_and(|word| **word == *flag) => {
                call.program().to_owned()
            }
            None => call.full_name(),
        }
    }

    fn has_story(&self) -> bool {
        self.fix.edits.iter().all(Patch::is_quotable) && (!self.fix.is_empty() || self.wrong_approach().is_some())
    }

    /// Failure, wrong approach, fix and proof, for a lesson about one place in the code.
    fn story(&self) -> Vec<String> {
        if !self.has_story() {
            return Vec::new();
        }
        let failed = self.what_failed();
        let tried = self.wrong_approach().map(|wrong| format!(" Did not help: {wrong}.")).unwrap_or_default();
        if self.fix.is_empty() {
            return vec![format!("{failed}.{tried} No fix is known.")];
        }
        let fix = format!(" Fix: {}.", self.describe_fix().trim_end_matches('.'));
        let proof = match self.proof.first() {
            Some(proof) if self.trigger.as_ref().is_some_and(|call| call.with_dir() == **proof) => {
                " Proof: it then passed.".to_owned()
            }
            Some(proof) => format!(" Proof: {} passed.", code(proof)),
            None => String::new(),
        };
        vec![format!("{failed}.{tried}{fix}{proof}"), format!("{failed}.{tried}{fix}"), format!("{failed}.{fix}")]
    }

    /// A lint's name and the first clause of its message, which is the part that holds for any file.
    pub fn lint(&self) -> String {
        const SHORTEST_CLAUSE: usize = 24;
        let name = self.error.lint_name();
        let line = self.error.line.replace("[*] ", "");
        let message = match line.rfind(name).filter(|_| !name.is_empty()) {
            Some(at) if line.len() - at - name.len() <= 1 => &line[..at],
            Some(_) => line.split_once(name).map_or(&*line, |(_, rest)| rest),
            None => &line,
        };
        let message = message.trim_matches([' ', ':', '(', '[', '/']);
        let message = ["error: ", "warning: "].iter().find_map(|label| message.strip_prefix(label)).unwrap_or(message);
        let ends = [": ", ". "].into_iter().flat_map(|end| message.match_indices(end).map(|(at, _)| at));
        let is_clause_end = |at: &usize| {
            message.len() > ERROR_CHARS
                && *at >= SHORTEST_CLAUSE
                && message[..*at].matches('`').count().is_multiple_of(2)
        };
        let clause = ends.filter(is_clause_end).min().map_or(message, |at| &message[..at]);
        let message = quotation(clause, ERROR_CHARS + 30);
        if name.is_empty() { message } else { format!("{} {message}", code(name)) }
    }

    fn what_failed(&self) -> String {
        const STORY_CHARS: usize = 140;
        let subject = if self.trigger.is_some() { self.command() } else { "Work".to_owned() };
        format!("{subject} failed before: {}", quotation(&self.failure(), STORY_CHARS))
    }

    fn command(&self) -> String {
        self.trigger.as_ref().map_or("A check".to_owned(), |call| code(&call.name()))
    }

    fn steps(&self) -> String {
        let step = |step: &str| match step.strip_suffix(Call::FILES) {
            Some(command) => format!("{} on the changed files", code(command)),
            None => code(step),
        };
        self.fix.steps.iter().map(|it| step(it)).collect::<Vec<_>>().join(", then ")
    }

    /// The error without its labels, and with long absolute paths cut to their file's name.
    fn quoted_error(&self, length: usize) -> String {
        let is_label =
            |word: &&str| ["error:", "Error:", "ERROR:", "fatal:"].contains(word) || word.starts_with("ERR_");
        let shortened = |word: &str| match word.split_once('/') {
            Some((start, _))
                if path::is_absolute(word.trim_start_matches(['"', '\''])) && word.matches('/').count() > 2 =>
            {
                format!("{}…/{}", start.trim_end_matches('~'), path::file_name(word))
            }
            _ => word.to_owned(),
        };
        let words: Vec<&str> = self.error.line.split(' ').collect();
        let labels = words.iter().take_while(|word| is_label(word)).count().min(words.len().saturating_sub(2));
        quotation(&words[labels..].iter().map(|word| shortened(word)).collect::<Vec<_>>().join(" "), length)
    }
}

/// The leading whole sentences that fit in `MESSAGE_CHARS`, or all of the text if none does.
fn whole_sentences(text: &str) -> &str {
    let ends =
        text.match_indices(". ").map(|(at, _)| at).filter(|at| *at <= MESSAGE_CHARS && !text[..*at].ends_with("e.g"));
    ends.last().filter(|_| text.len() > MESSAGE_CHARS).map_or(text, |end| &text[..end])
}

/// Text in quotation marks that it cannot close, cut after a whole word.
pub fn quotation(text: &str, length: usize) -> String {
    let text = text.trim_end_matches(['.', ':']).replace(['"', '“', '”', '„', '＂'], "'");
    let cut = clip(&text, length);
    match cut.rsplit_once(' ') {
        Some((words, _)) if cut != text && 2 * words.len() > length => format!("\"{words}…\""),
        _ => format!("\"{cut}\""),
    }
}
