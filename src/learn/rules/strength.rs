//! How surely one clause of a sentence states a rule. Pure.

use super::directive::{self, Directive, Form};
use super::marks::Marks;
use super::words::{Clause, Word, find, opening, skip};

/// What the agent had done when the prompt came.
#[derive(Debug, Default)]
pub struct Before {
    /// Whether it had done or said anything in this session.
    pub has_acted: bool,
    /// Whether the user stopped it, or refused a call.
    pub was_interrupted: bool,
    /// The commands of its last turn, a refused one included.
    pub commands: Vec<String>,
}

const CORRECTION_WORDS: usize = 16;
const POINTERS: &str = "this that these those here there it them above below";
/// Words of how work is done, and words of what is being built.
const WORKFLOW: &str = "git commit commits committing push pushing merge merging rebase main master branch branches \
    branching pr prs changelog tests lint linter you me";
const PRODUCT: &str = "user users user's customer button page screen dialog modal request response endpoint row rows \
    column field login logout";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It is probably a correction, but may be meant for one task.
    Likely,
    Lasting,
}

/// Where a sentence stands.
pub struct Position<'a> {
    pub before: &'a Before,
    /// In a long prompt, "always" and "never" tend to specify its task.
    pub is_short: bool,
    /// Nothing but an exclamation comes before the sentence.
    pub opens_prompt: bool,
    /// An earlier sentence asks for something to be built.
    pub follows_task: bool,
}

struct RuleClause<'a> {
    said: Directive<'a>,
    words: &'a [Word],
    /// The clauses of the sentence before this one.
    earlier: &'a [&'a Clause],
    /// Whether "from now on" or "remember:" speaks of this clause.
    is_marked: bool,
    marks: &'a Marks,
    setting: &'a Position<'a>,
}

pub fn of_clause(clauses: &[&Clause], at: usize, marks: &Marks, setting: &Position) -> Option<Strength> {
    let (earlier, words) = (&clauses[..at], &clauses[at].words[..]);
    let mut said = directive::read(words)?;
    // "Use pnpm, not npm"
    let next = clauses.get(at + 1).map_or(&[][..], |clause| &clause.words);
    if matches!(said.form, Form::Order | Form::Custom) && opening(next, "not|never|instead of|rather than").is_some() {
        said.form = Form::Swap;
    }
    // In "going forward the API returns 404, update the docs", the mark is spent on the first clause.
    let is_marked = marks.lasting_from.is_some_and(|from| {
        let mut between = earlier.iter().filter(|clause| clause.start >= from);
        from <= clauses[at].start && between.all(|clause| is_condition(&clause.words))
    });
    let candidate = RuleClause { said, words, earlier, is_marked, marks, setting };
    if !candidate.is_firm() {
        return candidate.is_correction().then_some(Strength::Likely);
    }
    if candidate.is_clear() && !candidate.may_specify_the_task() {
        return Some(Strength::Lasting);
    }
    // Nothing can be made of "never do that again".
    let object = candidate.said.object;
    (object.is_empty() || !skip(skip(object, POINTERS), "again anymore").is_empty()).then_some(Strength::Likely)
}

impl RuleClause<'_> {
    /// Whether its words reach beyond the moment.
    fn is_firm(&self) -> bool {
        let Directive { form, is_negative, is_by_us, is_about_work, object } = self.said;
        let (marks, is_short) = (self.marks, self.setting.is_short);
        if self.is_marked {
            return is_about_work || form == Form::Absolute || is_negative || names_workflow(self.words);
        }
        if marks.reminds && is_about_work && (self.has("use") || object.iter().any(Word::is_tool)) {
            return true;
        }
        let is_general = !object.first().is_some_and(|first| first.is("the"));
        match form {
            Form::Absolute => {
                is_about_work && is_short && (!is_by_us || is_general && (is_negative || self.names_tool()))
            }
            Form::Ban if marks.is_for_ever => true,
            Form::Ban if marks.was_said_before => is_about_work && (self.names_tool() || names_workflow(self.words)),
            Form::Ban if is_by_us && self.has("must") => is_about_work && is_short,
            Form::Ban => is_about_work && is_short && marks.names_project && is_general,
            Form::Swap => self.names_tool() && (is_by_us || marks.names_project || marks.was_said_before),
            Form::Custom | Form::Order => {
                self.names_tool() && marks.names_project && self.has("use") && object.len() <= 3
            }
            Form::Duty => false,
        }
    }

    /// "Add a retry. Always use backoff" and "read both fields but always write the new one" go on with their task.
    fn may_specify_the_task(&self) -> bool {
        if self.is_marked || names_workflow(self.words) || self.said.object.iter().take(4).any(is_program_or_flag) {
            return false;
        }
        let is_about_product = |words: &[Word]| words.iter().any(|word| word.is(PRODUCT));
        let goes_on = !self.said.is_negative && !self.earlier.is_empty() && self.words[0].is("but and");
        let follows_task = self.earlier.iter().any(|clause| is_task(&clause.words) || is_about_product(&clause.words));
        self.setting.follows_task || follows_task || goes_on || is_about_product(self.words)
    }

    /// Whether it reads as the user putting the agent right.
    fn is_correction(&self) -> bool {
        let Directive { form, is_by_us, is_about_work, object, .. } = self.said;
        let Position { before, is_short, opens_prompt, .. } = *self.setting;
        if points_at_something(object) || !is_short || self.words.len() > CORRECTION_WORDS {
            return false;
        }
        let text: Vec<&str> = self.words.iter().map(|word| word.text.as_str()).collect();
        let is_reaction = before.has_acted && opens_prompt && self.earlier.is_empty();
        let answers_call = is_reaction && (before.was_interrupted || before.is_named_in(&text.join(" ")));
        let names_code = object.iter().any(Word::is_code);
        match form {
            _ if self.marks.reminds || self.marks.was_said_before => self.is_clear(),
            Form::Absolute if is_by_us => is_about_work && (1..=2).contains(&object.len()),
            Form::Absolute => is_reaction && self.is_clear() && (is_about_work || self.names_tool()),
            Form::Ban if !is_about_work => answers_call && self.names_tool(),
            Form::Ban if means_any_change(object) => answers_call && object.is_empty(),
            Form::Ban if is_reaction => true,
            Form::Ban => before.has_acted && (self.names_tool() || is_by_us || names_workflow(self.words)),
            Form::Swap => (self.names_tool() && !names_code) || answers_call,
            Form::Custom => object.len() <= 3 && (self.names_tool() || (is_by_us && is_about_work && self.has("only"))),
            Form::Duty => is_reaction && self.has("we you") && self.has("use using") && !names_code,
            Form::Order => before.has_acted && names_a_means(self.words),
        }
    }

    fn is_clear(&self) -> bool {
        !self.said.object.is_empty() && !points_at_something(self.said.object)
    }

    fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| word.is(list))
    }

    fn names_tool(&self) -> bool {
        self.said.object.iter().take(4).any(Word::is_tool)
    }
}

/// Whether a clause asks for something to be built, or says how it should behave.
pub fn is_task(words: &[Word]) -> bool {
    let words = skip(words, "please can could you let's lets now also and then ok okay");
    let builds = words.first().is_some_and(|first| first.is("add make write implement create build design change"));
    let specifies = words.first().is_some_and(|first| first.is("it the this")) && find(words, "should|must").is_some();
    (builds && opening(words, "make sure").is_none()) || specifies
}

pub fn is_condition(words: &[Word]) -> bool {
    const OPENERS: &str = "if when whenever before after in for on while unless during every each any anytime";
    skip(words, "and also but").first().is_some_and(|first| first.is(OPENERS))
}

pub fn names_workflow(words: &[Word]) -> bool {
    words.len() > 2 && words.iter().any(|word| word.is(WORKFLOW))
}

fn is_program_or_flag(word: &Word) -> bool {
    let first = Word::plain(word.text.split(' ').next().unwrap_or_default());
    first.is_tool() || first.is("git")
}

/// A rule that points at something cannot be understood in another session.
fn points_at_something(object: &[Word]) -> bool {
    let end = find(object, "before|after|when|if|unless|so|and").map_or(object.len(), |(at, _)| at);
    let is_relative = |at: usize| object[at].is("that") && at > 0 && at + 1 < end;
    (0..end).any(|at| object[at].is(POINTERS) && !is_relative(at))
}

/// "Don't change any code" is how people ask for a review or a plan.
fn means_any_change(object: &[Word]) -> bool {
    skip(object, "any anything the code files file changes edits else more just now other further").is_empty()
}

/// "Use the deploy skill", said once the agent has set about it in another way.
fn names_a_means(words: &[Word]) -> bool {
    match skip(words, "please just and") {
        [verb, .., means] if verb.is("use") && words.len() <= 5 => means.is("tool skill cli mcp") || means.is_program(),
        _ => false,
    }
}
