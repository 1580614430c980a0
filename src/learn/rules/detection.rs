//! Hears the rules in what a user typed. Pure.
//!
//! Nearly every "don't" in a prompt belongs to its task. So only plainly lasting words make a rule at once. A likely
//! correction has to be said again, and the rest is left to the agent.

use super::directive::{self, Form};
use super::marks::Marks;
use super::phrases::{self, ALWAYS_ABROAD, DO_NOT_ABROAD, FROM_NOW_ON_ABROAD, PASSING};
use super::strength::{self, Before, Position, Strength};
use super::typed::{self, Typed, Voice};
use super::words::{Clause, Word, clauses, opening, skip};
use crate::learn::sentences::Sentence;

const SHORT_PROMPT_CHARS: usize = 600;
const RULE_CHARS: usize = 240;
const RULES_PER_PROMPT: usize = 8;

const WISHES: &str =
    "prefer|prefers|preference|i like|we always|we never|should always|should never|must always|must never|must not";
const REACTIONS: &str = "no nope nah stop wait hey ugh hmm please again wrong yes yeah ok okay thanks also oh";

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

#[derive(Debug)]
pub struct Heard {
    pub text: String,
    pub strength: Strength,
}

pub fn hear(prompt: &str, before: &Before) -> Vec<Heard> {
    let sentences = typed::sentences(prompt);
    let is_short = prompt.chars().nth(SHORT_PROMPT_CHARS).is_none();
    let mut heard: Vec<Heard> = Vec::new();
    let (mut follows_ban, mut follows_task) = (false, false);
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
        let setting = Position { before, is_short, opens_prompt, follows_task };
        let found = in_english(sentence, &setting).or_else(|| in_another_language(&sentence.text, &setting));
        follows_ban = found.as_ref().is_some_and(|rule| phrases::is_negative(&rule.text));
        let is_task = || clauses(&sentence.text).iter().any(|it| strength::is_task(&it.words));
        follows_task = follows_task || (found.is_none() && at + 1 < sentences.len() && is_task());
        heard.extend(found);
    }
    heard.truncate(RULES_PER_PROMPT);
    heard
}

/// Whether a sentence that was given outright, and not within a task, says how to work.
pub fn is_rule(sentence: &str) -> bool {
    let mut clauses = clauses(sentence);
    let marks = Marks::take_from(&mut clauses);
    let is_wish = Sentence::new(sentence).says(WISHES);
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
    (marks.lasting_from.is_some() && !marks.asks_to_keep) || is_wish || is_foreign_rule || first.is_some_and(says_how)
}

fn in_english(sentence: &Typed, setting: &Position) -> Option<Heard> {
    let whole = Sentence::new(&sentence.text);
    let is_polite = whole.says("can you please|could you please|can you always|could you always|can you stop");
    let is_complaint = whole.says("how many times");
    if (whole.is_question() && !is_polite && !is_complaint) || whole.says(PASSING) {
        return None;
    }
    let mut clauses = clauses(&sentence.text);
    let mut marks = Marks::take_from(&mut clauses);
    if sentence.voice == Voice::Rule {
        marks.lasting_from = Some(0);
    }
    let is_said = |clause: &&Clause| !skip(&clause.words, REACTIONS).is_empty();
    let said: Vec<&Clause> = clauses.iter().filter(is_said).collect();
    let judged = (0..said.len())
        .filter_map(|at| Some((strength::of_clause(&said, at, &marks, setting)?, std::cmp::Reverse(at))));
    let (strength, first) = match judged.max() {
        Some((strength, std::cmp::Reverse(at))) => (strength, first_clause(&said, at)),
        // "Remember that the tests need the database" states a fact, in any form.
        None if said.iter().map(|clause| clause.words.len()).sum::<usize>() < 3 => return None,
        None if sentence.voice == Voice::Rule => (Strength::Likely, 0),
        None if marks.asks_to_keep && !said[0].words[0].is("the we i you") => (Strength::Lasting, 0),
        None if whole.says("from now on") && whole.says("should|must") && strength::names_workflow(&said[0].words) => {
            (Strength::Lasting, 0)
        }
        None if marks.asks_to_keep || marks.reminds || whole.says("from now on|henceforth") => (Strength::Likely, 0),
        None => return None,
    };
    let starts_task = |clause: &&&Clause| opening(&clause.words, "now|and now|then|and then|for now|let's").is_some();
    let end = said[first + 1..].iter().find(starts_task).map_or(sentence.text.len(), |clause| clause.start);
    // A phrase such as "for all my projects" is part of the rule, although it was taken out of its clause.
    let start = if first == 0 && phrases::is_for_all_projects(&sentence.text) { 0 } else { said[first].start };
    let mut text = sentence.text[start..end].trim_end_matches([' ', ',', ';']);
    for joint in ["and ", "but ", "also "] {
        text = text.strip_prefix(joint).unwrap_or(text);
    }
    let text = if text.ends_with("!!") { text.trim_end_matches('!') } else { text };
    (text.len() <= RULE_CHARS && !text.ends_with(':')).then(|| Heard { text: text.to_owned(), strength })
}

/// The rule starts with its directive, or with the clause that gives that its condition or its alternative.
fn first_clause(clauses: &[&Clause], mut at: usize) -> usize {
    while at > 0 {
        let previous = &clauses[at - 1].words;
        let is_choice = directive::read(previous).is_some_and(|found| {
            found.form != Form::Absolute && previous.len() <= 6 && previous.iter().any(|word| word.is("use prefer"))
        });
        if !strength::is_condition(previous) && !is_choice {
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
fn in_another_language(sentence: &str, setting: &Position) -> Option<Heard> {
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
