//! Detects rules in what a user typed. Pure.
//!
//! Nearly every "don't" and "always" in a prompt belongs to its task. So only a short, whole, plainly lasting sentence
//! makes a rule at once, a correction has to be said again, and the rest is left to the inbox and to a model.

use super::directive::{self, Directive, Form, Verb};
use super::lifting::{self, Lift};
use super::phrases::{self, ALWAYS_ABROAD, DO_NOT_ABROAD, FROM_NOW_ON_ABROAD, PASSING};
use super::typed::{self, Voice};
use super::words::{Clause, Word, clauses, find, opening, remove, skip};
use crate::learn::sentences::Sentence;
use crate::model::stance::{EVERYWHERE, FROM_NOW_ON, HERE};

const RULE_CHARS: usize = 240;
const RULES_PER_PROMPT: usize = 16;
/// The most text that a prompt may have besides the rule. In a longer one, "always" and "never" describe its task.
const CHARS_BESIDE_A_RULE: usize = 300;
const CHARS_BESIDE_A_CORRECTION: usize = 120;
const CHARS_BESIDE_A_DOUBT: usize = 600;
const LONGEST_PROMPT_CHARS: usize = 2000;

const LABELS: &[&str] = &[
    "remember", "remember this", "rule", "new rule", "house rule", "add to memory", "add to your memory",
    "save to memory",
];
const REMINDERS: &[&str] = &["remember that", "keep in mind", "bear in mind", "next time"];
const EVERY_TIME: &[&str] = &["whenever you", "every time you", "each time you"];
const REACTIONS: &[&str] = &[
    "no", "nope", "nah", "nein", "stop", "wait", "hey", "ugh", "hmm", "please", "again", "wrong", "yes", "yeah", "ok",
    "okay", "thanks", "also", "oh", "and", "important", "note",
];
/// Words about how work is done. `PRODUCT` has words about what is being built.
const WORKFLOW: &[&str] = &[
    "git", "commit", "commits", "committing", "push", "pushing", "merge", "merging", "rebase", "master", "branch",
    "branches", "pr", "prs", "changelog", "tests", "lint", "linter", "comments", "docstrings", "dependencies", "me",
];
const PRODUCT: &[&str] = &[
    "user", "users", "user's", "customer", "button", "page", "screen", "dialog", "modal", "request", "response",
    "endpoint", "row", "rows", "column", "field", "login", "logout", "icon", "image", "color", "colour", "font",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It waits in the inbox however often it is said, since a prompt template also repeats a task's conditions.
    Doubtful,
    /// It becomes a rule when it is said in a second session.
    Correction,
    Lasting,
}

#[derive(Debug)]
pub struct Heard {
    pub text: String,
    pub strength: Strength,
}

/// Where a sentence stands in its prompt.
#[derive(Clone, Copy)]
struct Place {
    /// Only exclamations and other rules come before it.
    is_first: bool,
    /// It is an item under a line such as "Some rules:".
    is_listed: bool,
}

/// Finds the rules in a prompt. `has_acted` says whether the agent has done anything that the prompt could correct.
pub fn hear(prompt: &str, has_acted: bool) -> Vec<Heard> {
    let mut heard: Vec<Heard> = Vec::new();
    let (mut place, mut follows_rule) = (Place { is_first: true, is_listed: false }, false);
    for text in own_sentences(prompt, LONGEST_PROMPT_CHARS) {
        if let Some(rule) = heard.last_mut().filter(|rule| follows_rule && completes(&rule.text, &text)) {
            let stop = if rule.text.ends_with(['.', '!']) { "" } else { "." };
            rule.text = format!("{}{stop} {text}", rule.text);
            continue;
        }
        let found = in_english(&text, place).or_else(|| in_another_language(&text, place));
        follows_rule = found.is_some();
        place.is_listed |= place.is_first && announces_rules(&text);
        place.is_first &= follows_rule || is_exclamation(&text);
        heard.extend(found);
    }
    let in_rules: usize = heard.iter().map(|rule| rule.text.chars().count()).sum();
    let beside = prompt.chars().count().saturating_sub(in_rules);
    for rule in &mut heard {
        let room = match rule.strength {
            Strength::Lasting => CHARS_BESIDE_A_RULE,
            _ if has_acted => CHARS_BESIDE_A_CORRECTION,
            // Before the agent has acted, "don't …" beside a task is a condition of that task.
            _ => "please, no. ".len(),
        };
        rule.strength = if beside <= room { rule.strength } else { Strength::Doubtful };
    }
    heard.truncate(if beside <= CHARS_BESIDE_A_DOUBT { RULES_PER_PROMPT } else { 0 });
    heard
}

/// The sentences of a short prompt that take a rule back.
pub fn hear_lifts(prompt: &str) -> impl Iterator<Item = Lift> {
    own_sentences(prompt, CHARS_BESIDE_A_RULE).filter_map(|sentence| lifting::read(&sentence))
}

/// The sentences before anything that may be someone else's words. A prompt longer than `most_chars` has none.
fn own_sentences(prompt: &str, most_chars: usize) -> impl Iterator<Item = String> {
    let sentences = if prompt.chars().nth(most_chars).is_none() { typed::sentences(prompt) } else { Vec::new() };
    let introduces_others = |text: &str| {
        let sentence = Sentence::new(text);
        let reports =
            sentence.says(&["said", "says", "wrote", "replied", "here is", "here's"]) && !sentence.says(&["i said"]);
        let is_rule = || clauses(text).iter().any(|clause| directive::read(&clause.words).is_some());
        (text.ends_with(':') && !announces_rules(text)) || (reports && !is_rule())
    };
    let own = sentences.into_iter().take_while(move |it| it.voice == Voice::Own && !introduces_others(&it.text));
    own.map(|sentence| sentence.text)
}

/// Whether a sentence that was given outright, and not within a task, says how to work.
pub fn is_rule(sentence: &str) -> bool {
    const WISHES: &[&str] = &[
        "prefer", "prefers", "preference", "i like", "we always", "we never", "should always", "should never",
        "must always", "must never", "must not",
    ];
    let lower = phrases::lowered(sentence);
    let says_how = |said: Directive| match said.form {
        Form::Absolute | Form::Ban => true,
        Form::Order => said.verb == Verb::Choice,
        Form::Custom => phrases::says(&lower, &["not", "don't", "instead of", "rather than"]),
    };
    [WISHES, FROM_NOW_ON, FROM_NOW_ON_ABROAD, EVERY_TIME].iter().any(|it| phrases::says(&lower, it))
        || (lower.starts_with("no ") && !lower.starts_with("no problem"))
        || Marked::read(sentence).clauses.first().and_then(|first| directive::read(&first.words)).is_some_and(says_how)
}

/// A sentence's clauses, without the words that say how long and where it holds.
struct Marked {
    clauses: Vec<Clause>,
    /// Where the sentence starts once "no," or "remember:" is left off, in bytes.
    start: usize,
    /// It opens with "remember:" or "add to memory".
    is_labelled: bool,
    /// It is labelled, or says "from now on", "whenever you" or "ever".
    is_for_good: bool,
    /// It says "in this repo".
    names_project: bool,
    /// It says "keep in mind" or "next time".
    reminds: bool,
}

impl Marked {
    fn read(sentence: &str) -> Self {
        let mut clauses = clauses(sentence);
        let is_label = |clause: &Clause| {
            let words = skip(&clause.words, REACTIONS);
            opening(words, LABELS) == Some(words.len())
        };
        let preamble = clauses.iter().take_while(|it| skip(&it.words, REACTIONS).is_empty() || is_label(it)).count();
        let has_label = clauses.drain(..preamble).any(|clause| is_label(&clause));
        let start = clauses.first().map_or(sentence.len(), |first| first.start);
        // "Remember, use the second approach" only reminds.
        let is_labelled = has_label && !Sentence::new(&sentence[..start]).lower.ends_with("remember,");
        let (mut is_for_good, mut names_project, mut reminds) = (is_labelled, false, has_label);
        let last = clauses.len().saturating_sub(1);
        for (at, Clause { words, .. }) in clauses.iter_mut().enumerate() {
            let opens_with = |phrases| at == 0 && opening(skip(words, REACTIONS), phrases).is_some();
            // "Add tests so that it works going forward" is about the product.
            let closes = at == last && find(words, FROM_NOW_ON).is_some_and(|(_, end)| end == words.len());
            let has_purpose = words.iter().any(|word| word.is(&["so", "that", "can", "could", "reference"]));
            is_for_good |= opens_with(FROM_NOW_ON) || (closes && !has_purpose);
            is_for_good |= opens_with(EVERY_TIME)
                && !words.iter().any(|word| word.is(&["are", "can", "ready", "finish", "get", "want"]));
            is_for_good |= at == last && words.last().is_some_and(|word| word.is(&["ever"]));
            reminds |= opens_with(REMINDERS);
            names_project |= remove(words, HERE) | remove(words, EVERYWHERE);
            for phrases in [FROM_NOW_ON, REMINDERS] {
                remove(words, phrases);
            }
        }
        clauses.retain(|clause| !skip(&clause.words, &["ever", "please", "ok", "okay", "also", "and"]).is_empty());
        Self { clauses, start, is_labelled, is_for_good, names_project, reminds }
    }

    fn has(&self, is_wanted: impl Fn(&Word) -> bool) -> bool {
        self.clauses.iter().flat_map(|clause| &clause.words).any(is_wanted)
    }

    /// How surely the sentence is a rule, given the directive of its main clause.
    fn strength(&self, said: Directive, place: Place) -> Option<Strength> {
        let names_tool = self.has(is_program_or_flag);
        let names_work = names_tool || self.has(|word| word.is(WORKFLOW) || word.is_path());
        // "Never delete migrations" is about all of them, and "always include the header" about one thing.
        let is_general = said.object.first().is_some_and(|first| !first.is(&["the", "a", "an"]));
        let is_about_work = match said.verb {
            _ if self.has(|word| word.is(PRODUCT)) && !names_tool => false,
            Verb::Unknown => names_tool && self.is_for_good,
            Verb::Everyday => names_work || self.is_for_good || is_general,
            Verb::Working | Verb::Choice => true,
        };
        let is_swap = said.verb == Verb::Choice && self.has(|word| word.is(&["not", "instead", "rather", "over"]));
        let is_local = self.has(|word| word.is(&["here"])) && !names_tool && !is_swap;
        // After a task, "never run the tests" is a condition of that task, but "never commit to master" is a rule.
        let is_routine = is_general || self.has(|word| word.is(&["before", "after"]));
        let stands_alone = names_tool || self.names_project || (names_work && is_routine);
        let is_lasting = match said.form {
            _ if self.is_for_good || place.is_listed => true,
            Form::Absolute => !is_local && (place.is_first || stands_alone),
            Form::Ban => self.names_project && said.verb >= Verb::Working && (place.is_first || names_work),
            Form::Custom => names_tool && said.verb == Verb::Choice && (self.names_project || is_swap),
            Form::Order => names_tool && said.verb == Verb::Choice && self.names_project && said.object.len() <= 3,
        };
        if is_lasting && is_about_work {
            return Some(Strength::Lasting);
        }
        let is_firm_habit = said.verb == Verb::Working || self.has(|word| word.is(&["always", "never", "only"]));
        // "Use tabs, not spaces", but not "use bg-accent instead of bg-card".
        let is_two_names = is_general
            && self.clauses.iter().map(|clause| clause.words.len()).sum::<usize>() <= 5
            && !self.has(|word| !word.text.chars().all(char::is_alphabetic));
        let corrects = match said.form {
            Form::Absolute => said.verb != Verb::Unknown && !is_local,
            Form::Ban => said.verb != Verb::Unknown && !said.means_any_change() && !is_local,
            Form::Custom => names_tool || (is_firm_habit && said.object.len() <= 3),
            Form::Order => (is_swap && (names_tool || is_two_names)) || (self.reminds && names_work),
        };
        if corrects && place.is_first && !self.has(|word| word.is(PRODUCT)) {
            return Some(Strength::Correction);
        }
        let is_firm = is_lasting || self.reminds || (said.form == Form::Absolute && said.verb != Verb::Unknown);
        // "No, don't push" may be about this push or about all.
        let is_bare_ban = said.form == Form::Ban && said.object.is_empty() && place.is_first && names_work;
        (is_firm || is_bare_ban || (corrects && names_work)).then_some(Strength::Doubtful)
    }

    /// How surely a sentence with no directive is a rule, as in "no emojis, ever" or "remember: tests need Docker".
    fn strength_without_directive(&self, words: &[Word], place: Place) -> Option<Strength> {
        let is_clear = place.is_first
            && !self.has(|word| word.is(PRODUCT) || word.is(&["this", "these", "it", "we", "i", "you", "to"]));
        match words {
            [no, _, ..] if no.is(&["no"]) && is_clear && self.is_for_good => Some(Strength::Lasting),
            [no, more, _, ..] if no.is(&["no"]) && more.is(&["more"]) && is_clear => Some(Strength::Correction),
            [] | [_] | [_, _] => None,
            _ if self.is_labelled && is_clear => Some(Strength::Lasting),
            _ if self.reminds && is_clear => Some(Strength::Correction),
            _ => {
                (self.reminds || place.is_listed || (self.is_for_good && place.is_first)).then_some(Strength::Doubtful)
            }
        }
    }
}

fn in_english(sentence: &str, place: Place) -> Option<Heard> {
    let whole = Sentence::new(sentence);
    let is_request =
        whole.says(&["can you please", "could you please", "can you always", "can you stop", "how many times"]);
    let is_set_aside = (whole.is_question() && !is_request) || whole.says(PASSING) || sentence.ends_with(':');
    if is_set_aside || sentence.len() > RULE_CHARS || lifting::read(sentence).is_some() {
        return None;
    }
    let mut marked = Marked::read(sentence);
    let starts_task = |clause: &Clause| opening(&clause.words, &["now", "and now", "let's"]).is_some();
    let task = marked.clauses.iter().skip(1).position(starts_task).map(|at| at + 1);
    let end = task.map_or(sentence.len(), |at| marked.clauses[at].start);
    marked.clauses.truncate(task.unwrap_or(usize::MAX));
    let heard_from = |start: usize, strength| {
        let text = sentence[start..end].trim_end_matches([' ', ',', ';']);
        Heard { text: if text.ends_with("!!") { text.trim_end_matches('!') } else { text }.to_owned(), strength }
    };

    let main = marked.clauses.iter().position(|clause| !is_condition(&clause.words))?;
    let clear = |at: usize| directive::read(&marked.clauses[at].words).filter(|said| !said.points_at_something());
    // "If the file is missing, always use the default" says how the product behaves.
    let place = Place { is_first: place.is_first && main == 0, ..place };
    if let Some(strength) = clear(main).and_then(|said| marked.strength(said, place)) {
        return Some(heard_from(marked.start, strength));
    }
    // A rule that comes after other words of its sentence may depend on them.
    let on_its_own = Place { is_first: true, ..place };
    let is_firm = |said: Directive| {
        marked.strength(said, on_its_own) == Some(Strength::Lasting) && matches!(said.form, Form::Absolute | Form::Ban)
    };
    if let Some(later) = (main + 1..marked.clauses.len()).find(|at| clear(*at).is_some_and(is_firm)) {
        return Some(heard_from(marked.clauses[later].start, Strength::Doubtful));
    }
    marked.strength_without_directive(&marked.clauses[main].words, place).map(|it| heard_from(marked.start, it))
}

fn is_program_or_flag(word: &Word) -> bool {
    let first = Word::plain(word.text.split(' ').next().unwrap_or_default());
    first.is_tool() && !first.text.is_empty()
}

fn is_condition(words: &[Word]) -> bool {
    const OPENERS: &[&str] =
        &["if", "when", "whenever", "every", "each", "before", "after", "in", "for", "on", "unless"];
    skip(words, &["and", "also", "but"]).first().is_some_and(|first| first.is(OPENERS))
}

/// A few words that ask for nothing, such as "Thanks!" or "That wiped my data."
fn is_exclamation(sentence: &str) -> bool {
    sentence.split(' ').count() <= 4 && clauses(sentence).iter().all(|clause| directive::read(&clause.words).is_none())
}

fn announces_rules(sentence: &str) -> bool {
    is_exclamation(sentence)
        && sentence.ends_with(':')
        && Sentence::new(sentence).says(&["rules", "remember", "from now on"])
}

/// Whether a sentence continues the rule before it, as "Use pnpm." or "Unless I say so." does after "Never use npm."
fn completes(rule: &str, sentence: &str) -> bool {
    const CHARS: usize = 60;
    let sentence = Sentence::new(sentence);
    let opens = |phrases| crate::text::opens_with(&sentence.lower, phrases);
    let is_way_out = opens(&["use ", "we use ", "instead"]) || (opens(&["run "]) && sentence.says(&["instead"]));
    let is_way_out = (is_way_out || sentence.says(&["we are on", "we're on"])) && phrases::is_negative(rule);
    !sentence.is_question()
        && (opens(&["unless ", "except ", "only if ", "only when "]) || (is_way_out && sentence.text.len() <= CHARS))
}

/// Detects a rule in another language by phrases alone. Only one that opens with "from now on" applies at once.
fn in_another_language(sentence: &str, place: Place) -> Option<Heard> {
    const NEAR_THE_START: usize = 12;
    const ASKING: [&str; 7] = ["?", "？", "か", "か。", "吗", "嗎", "까"];
    const CORRECTION_CHARS: usize = 80;
    if sentence.len() > RULE_CHARS || ASKING.iter().any(|ending| sentence.ends_with(ending)) {
        return None;
    }
    let lower = phrases::lowered(sentence);
    let is_for_good = phrases::position(&lower, FROM_NOW_ON_ABROAD).is_some_and(|at| at <= NEAR_THE_START);
    let insists = phrases::says(&lower, DO_NOT_ABROAD) || phrases::says(&lower, ALWAYS_ABROAD);
    let mut latin_words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let names_tool = latin_words.any(|word| !word.is_empty() && Word::plain(word).is_tool());
    let is_short = sentence.chars().count() <= CORRECTION_CHARS;
    let strength = match (is_for_good, insists || names_tool) {
        (true, true) => Strength::Lasting,
        (true, false) => Strength::Correction,
        _ if insists && names_tool && is_short && place.is_first => Strength::Correction,
        _ => return None,
    };
    Some(Heard { text: sentence.to_owned(), strength })
}
