//! Hears the rules in what a user typed. Pure.
//!
//! Nearly every "don't" in a prompt belongs to its task. So only plainly lasting words make a rule at once. A likely
//! correction has to be said again, and the rest is left to the agent.

use super::directive::{self, Directive, Form};
use super::phrases::{self, ALWAYS_ABROAD, DO_NOT_ABROAD, EVERYWHERE, FROM_NOW_ON, FROM_NOW_ON_ABROAD, HERE, PASSING};
use super::typed::{self, Typed, Voice};
use super::words::{Clause, Word, clauses, find, opening, remove, skip};
use crate::learn::sentences::Sentence;

/// In a longer prompt, "always" and "never" tend to specify its task.
const SHORT_PROMPT_CHARS: usize = 600;
const RULE_CHARS: usize = 240;
const CORRECTION_WORDS: usize = 16;
const RULES_PER_PROMPT: usize = 8;

const KEEP_THIS: &str = "remember|remember that|remember this|add to memory|add to your memory|save to memory|\
    add this to memory|add this to your memory|new rule|rule|house rule|note for the future";
const BEAR_IN_MIND: &str = "keep in mind|bear in mind|remember to|remember also|reminder";
const SAID_BEFORE: &str = "i told you|i told you to|i already told you|i already told you to|i've told you|i have told you|i keep telling you|as i said|\
    like i said|i said|for the last time|how many times do i have to say it|how many times do i have to tell you";
const EVERY_TIME: &str = "whenever you|every time you|each time you|any time you|anytime you|wherever possible|\
    wherever we can|wherever you can";
const FOR_EVER: &str = "ever|ever again";
const POINTERS: &str = "this that these those here there it them above below";
const REACTIONS: &str = "no nope nah stop wait hey ugh hmm please again wrong yes yeah ok okay thanks also oh";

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

impl Before {
    /// Whether the words name a program, subcommand or flag that the agent has just used.
    pub fn is_named_in(&self, text: &str) -> bool {
        const EVERYDAY: &str = "run test build check add the and for all cd";
        let lower = phrases::lowered(text);
        self.commands.iter().flat_map(|line| line.split(['&', ';', '|'])).any(|command| {
            let mut words = command.split_whitespace().take(2).map(str::to_lowercase);
            words.any(|word| word.len() > 1 && !crate::text::listed(EVERYDAY, &word) && phrases::says(&lower, &word))
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It is probably a correction, but may be meant for one task.
    Likely,
    Lasting,
}

#[derive(Debug)]
pub struct Heard {
    pub text: String,
    pub strength: Strength,
}

pub fn hear(prompt: &str, before: &Before) -> Vec<Heard> {
    let sentences = typed::sentences(prompt);
    let is_short = prompt.chars().nth(SHORT_PROMPT_CHARS).is_none();
    let mut heard: Vec<Heard> = Vec::new();
    let mut follows_ban = false;
    for (at, sentence) in sentences.iter().enumerate().filter(|(_, sentence)| sentence.voice != Voice::Doubtful) {
        if follows_ban
            && is_way_out(&sentence.text)
            && let Some(ban) = heard.last_mut()
        {
            let stop = if ban.text.ends_with(['.', '!']) { "" } else { "." };
            ban.text = format!("{}{stop} {}", ban.text, sentence.text);
            follows_ban = false;
            continue;
        }
        let opens_prompt = sentences[..at].iter().all(|earlier| earlier.text.split(' ').count() <= 4);
        let setting = Setting { before, is_short, opens_prompt };
        let found = in_english(sentence, &setting).or_else(|| in_another_language(&sentence.text, &setting));
        follows_ban = found.as_ref().is_some_and(|rule| phrases::is_negative(&rule.text));
        heard.extend(found);
    }
    heard.truncate(RULES_PER_PROMPT);
    heard
}

/// Whether a sentence that was given outright, and not within a task, says how to work.
pub fn is_rule(sentence: &str) -> bool {
    let mut clauses = clauses(sentence);
    let marks = Marks::take_from(&mut clauses);
    let is_wish = Sentence::new(sentence).says("prefer|prefers|preference|i like|we always|we never|should always|should never|must always|must never|must not");
    let says_how = |clause: &Clause| {
        directive::read(&clause.words).is_some_and(|found| match found.form {
            Form::Absolute | Form::Swap => true,
            Form::Ban => found.is_about_work || !found.is_by_us,
            Form::Order => skip(&clause.words, "please only")[0].is("use"),
            Form::Custom | Form::Duty => false,
        })
    };
    let is_foreign_rule = phrases::says(&phrases::lowered(sentence), FROM_NOW_ON_ABROAD);
    let first = clauses.iter().find(|clause| !skip(&clause.words, REACTIONS).is_empty());
    marks.looks_ahead || is_wish || is_foreign_rule || first.is_some_and(says_how)
}

struct Setting<'a> {
    before: &'a Before,
    is_short: bool,
    /// Nothing but an exclamation comes before the sentence.
    opens_prompt: bool,
}

/// What a sentence says about how long it holds.
#[derive(Default)]
struct Marks {
    looks_ahead: bool,
    asks_to_keep: bool,
    reminds: bool,
    was_said_before: bool,
    is_for_ever: bool,
    names_project: bool,
}

impl Marks {
    /// Takes them out of the clauses, which leaves the bare directives.
    fn take_from(clauses: &mut [Clause]) -> Self {
        let mut marks = Self::default();
        for (at, Clause { words, .. }) in clauses.iter_mut().enumerate() {
            let mut take_opening = |phrases: &str| {
                let start = words.len() - skip(words, "please also and ok okay but so").len();
                opening(&words[start..], phrases).inspect(|length| drop(words.drain(..start + length))).is_some()
            };
            marks.reminds |= take_opening(BEAR_IN_MIND);
            marks.asks_to_keep |= at <= 1 && take_opening(KEEP_THIS);
            marks.was_said_before |= take_opening(SAID_BEFORE);
            marks.looks_ahead |= take_opening(FROM_NOW_ON);
            // "Save it for future reference" and "so that it works in future" are about the product.
            let ends_with_it = find(words, FROM_NOW_ON).is_some_and(|(_, end)| end == words.len());
            let has_purpose = words.iter().any(|word| word.is("so that can could reference"));
            marks.looks_ahead |= ends_with_it && !has_purpose && remove(words, FROM_NOW_ON);
            marks.looks_ahead |= find(words, EVERY_TIME).is_some();
            marks.names_project |= remove(words, HERE) | remove(words, EVERYWHERE);
            marks.is_for_ever |= words.last().is_some_and(|last| last.is("ever")) && remove(words, FOR_EVER);
        }
        marks
    }
}

fn in_english(sentence: &Typed, setting: &Setting) -> Option<Heard> {
    let whole = Sentence::new(&sentence.text);
    let is_polite = whole.says("can you please|could you please|can you always|could you always|can you stop");
    let is_complaint = whole.says("how many times");
    if (whole.is_question() && !is_polite && !is_complaint) || whole.says(PASSING) {
        return None;
    }
    let mut clauses = clauses(&sentence.text);
    let mut marks = Marks::take_from(&mut clauses);
    marks.asks_to_keep |= sentence.voice == Voice::Rule;
    let is_said = |clause: &&Clause| !skip(&clause.words, REACTIONS).is_empty();
    let said: Vec<&Clause> = clauses.iter().filter(is_said).collect();
    let judged = (0..said.len()).filter_map(|at| Some((judge(&said, at, &marks, setting)?, std::cmp::Reverse(at))));
    let (strength, first) = match judged.max() {
        Some((strength, std::cmp::Reverse(at))) => (strength, first_clause(&said, at)),
        // "Remember that the tests need the database" states a fact, in any form.
        None if said.iter().map(|clause| clause.words.len()).sum::<usize>() < 3 => return None,
        None if sentence.voice == Voice::Rule => (Strength::Likely, 0),
        None if marks.asks_to_keep && !said[0].words[0].is("when what how the we i you") => (Strength::Lasting, 0),
        None if marks.asks_to_keep || marks.reminds || whole.says("from now on|henceforth") => (Strength::Likely, 0),
        None => return None,
    };
    let starts_task = |clause: &&&Clause| opening(&clause.words, "now|and now|then|and then|for now|let's").is_some();
    let end = said[first + 1..].iter().find(starts_task).map_or(sentence.text.len(), |clause| clause.start);
    // A phrase such as "for all my projects" is part of the rule, although it was taken out of its clause.
    let start = if first == 0 && phrases::is_for_all_projects(&sentence.text) { 0 } else { said[first].start };
    let text = sentence.text[start..end].trim_end_matches([' ', ',', ';']);
    let text = if text.ends_with("!!") { text.trim_end_matches('!') } else { text };
    (text.len() <= RULE_CHARS && !text.ends_with(':')).then(|| Heard { text: text.to_owned(), strength })
}

fn judge(clauses: &[&Clause], at: usize, marks: &Marks, setting: &Setting) -> Option<Strength> {
    let found = directive::read(&clauses[at].words)?;
    let Directive { form, is_negative, is_by_us, is_about_work, object } = found;
    let names_tool = object.iter().take(4).any(Word::is_tool);
    let next = clauses.get(at + 1).map_or(&[][..], |clause| &clause.words);
    // "Use pnpm, not npm"
    let is_contrasted = opening(next, "not|never|instead of|rather than").is_some();
    let form =
        if is_contrasted && matches!(form, Form::Order | Form::Custom) && is_about_work { Form::Swap } else { form };
    let points = points_at_something(object);
    let is_clear = !points && !object.is_empty();
    let has = |list: &str| clauses[at].words.iter().any(|word| word.is(list));
    let is_firm = match form {
        _ if marks.looks_ahead || marks.asks_to_keep => is_about_work || form == Form::Absolute || is_negative,
        _ if marks.reminds && is_about_work && has("use run") => true,
        Form::Absolute => is_about_work && setting.is_short && (!is_by_us || is_negative || names_tool),
        Form::Ban if is_by_us && has("must") => is_about_work && setting.is_short,
        Form::Ban if marks.is_for_ever => true,
        Form::Ban => is_about_work && (marks.was_said_before || (marks.names_project && setting.is_short)),
        Form::Swap => names_tool && (is_by_us || marks.names_project || marks.was_said_before),
        Form::Custom | Form::Order => names_tool && marks.names_project && has("use"),
        Form::Duty => false,
    };
    if is_firm && is_clear && (form != Form::Absolute || stands_alone(clauses, at, is_negative, marks)) {
        return Some(Strength::Lasting);
    }
    if is_firm && !is_only_a_pointer(object) {
        return Some(Strength::Likely);
    }
    let Setting { before, is_short, opens_prompt } = *setting;
    if points || !is_short || clauses[at].words.len() > CORRECTION_WORDS {
        return None;
    }
    let text: Vec<&str> = clauses[at].words.iter().map(|word| word.text.as_str()).collect();
    let answers_call = before.was_interrupted || before.is_named_in(&text.join(" "));
    let is_reaction = before.has_acted && opens_prompt && at == 0;
    let is_likely = match form {
        _ if marks.reminds || marks.was_said_before => is_clear,
        Form::Absolute => is_clear && !is_by_us && at == 0 && before.has_acted,
        Form::Ban if !is_about_work => answers_call && is_reaction && names_tool,
        Form::Ban if is_general(object) => answers_call && is_reaction && object.is_empty(),
        Form::Ban => {
            is_reaction || (before.has_acted && (names_tool || is_by_us || names_workflow(&clauses[at].words)))
        }
        Form::Swap => names_tool && !object.iter().any(Word::is_code) || (is_reaction && answers_call),
        Form::Custom => {
            (names_tool && object.len() <= 3) || (is_by_us && has("only") && is_about_work && object.len() <= 3)
        }
        Form::Duty => {
            is_reaction && has("we you") && has("use using") && !is_general(object) && !object.iter().any(Word::is_code)
        }
        Form::Order => before.has_acted && names_a_means(&clauses[at].words),
    };
    is_likely.then_some(Strength::Likely)
}

/// In "read both fields but always write the new one" and "it should log, never call exit", the last clause
/// goes on with the task.
fn stands_alone(clauses: &[&Clause], at: usize, is_negative: bool, marks: &Marks) -> bool {
    let Some(previous) = at.checked_sub(1).map(|before| &clauses[before].words) else { return true };
    let specifies = previous.iter().any(|word| word.is("should must will")) && !previous[0].is("you we i");
    let is_marked = marks.looks_ahead || marks.asks_to_keep;
    is_marked || (!specifies && (is_negative || !clauses[at].words[0].is("but and")))
}

/// A rule that points at something cannot be understood in another session.
fn points_at_something(object: &[Word]) -> bool {
    let end = find(object, "before|after|when|if|unless|so|and").map_or(object.len(), |(at, _)| at);
    let is_relative = |at: usize| object[at].is("that") && at > 0 && at + 1 < end;
    (0..end).any(|at| object[at].is(POINTERS) && !is_relative(at))
}

fn is_only_a_pointer(object: &[Word]) -> bool {
    !object.is_empty() && skip(skip(object, POINTERS), "again anymore").is_empty()
}

/// "Don't change any code" is how people ask for a review or a plan.
fn is_general(object: &[Word]) -> bool {
    const GENERAL: &str = "any anything the code files file changes edits else more just now other further";
    skip(object, GENERAL).is_empty()
}

fn names_workflow(words: &[Word]) -> bool {
    words.len() > 2 && words.iter().any(|word| word.is("commit commits push merge rebase main master branch pr prs"))
}

/// "Use the deploy skill", said once the agent has set about it in another way.
fn names_a_means(words: &[Word]) -> bool {
    match skip(words, "please just and") {
        [verb, .., means] if verb.is("use") && words.len() <= 5 => means.is("tool skill cli mcp") || means.is_program(),
        _ => false,
    }
}

/// The rule starts with its directive, or with the clause that gives that its condition or its alternative.
fn first_clause(clauses: &[&Clause], mut at: usize) -> usize {
    while at > 0 {
        let previous = &clauses[at - 1].words;
        let is_condition = skip(previous, "and also but")
            .first()
            .is_some_and(|first| first.is("if when whenever before after in for on while unless during"));
        let is_choice = directive::read(previous).is_some_and(|found| {
            found.form != Form::Absolute && previous.len() <= 6 && previous.iter().any(|word| word.is("use prefer"))
        });
        if !is_condition && !is_choice {
            break;
        }
        at -= 1;
    }
    at
}

/// "Use pnpm." after "Never use npm."
fn is_way_out(sentence: &str) -> bool {
    let sentence = Sentence::new(sentence);
    let offers = crate::text::opens_with(&sentence.lower, "use |we use |instead|unless |except ");
    (offers || sentence.lower.trim_end_matches('.').ends_with(" instead")) && sentence.text.len() <= 80
}

/// Without a grammar, only an opening "from now on" is plain enough to act on.
fn in_another_language(sentence: &str, setting: &Setting) -> Option<Heard> {
    const NEAR_THE_START: usize = 12;
    const ASKING: [&str; 7] = ["?", "？", "か", "か。", "吗", "嗎", "까"];
    const CORRECTION_CHARS: usize = 80;
    if sentence.len() > RULE_CHARS || !setting.is_short || ASKING.iter().any(|ending| sentence.ends_with(ending)) {
        return None;
    }
    let lower = phrases::lowered(sentence);
    let opens_with = |table: &str| phrases::position(&lower, table).is_some_and(|at| at <= NEAR_THE_START);
    let insists = phrases::says(&lower, DO_NOT_ABROAD) || phrases::says(&lower, ALWAYS_ABROAD);
    let mut latin_words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let names_tool = latin_words.any(|word| !word.is_empty() && Word::plain(word).is_tool());
    let is_short = sentence.chars().count() <= CORRECTION_CHARS;
    let answers_call = setting.opens_prompt && setting.before.was_interrupted && !setting.before.commands.is_empty();
    let strength = if opens_with(FROM_NOW_ON_ABROAD) {
        if insists || names_tool { Strength::Lasting } else { Strength::Likely }
    } else if is_short && insists && setting.opens_prompt && (names_tool || answers_call) {
        Strength::Likely
    } else {
        return None;
    };
    Some(Heard { text: sentence.to_owned(), strength })
}
