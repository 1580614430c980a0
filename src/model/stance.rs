//! What a rule asks for and what it forbids, in a form in which two rules can be compared. Pure.
//!
//! Only words that frame a rule are dropped. Every other word counts, in its order and with its symbols, so that
//! "Never edit .env" and "Never edit .env.local" are as different as any two rules.

use crate::shell::are_alternatives;
use crate::text::Fingerprint;

pub const FROM_NOW_ON: &[&str] = &[
    "from now on", "from here on", "from here on out", "going forward", "going forwards", "moving forward",
    "henceforth", "for future reference", "as a rule", "as a general rule", "in future", "in the future",
    "in future sessions",
];
pub const HERE: &[&str] = &[
    "in this repo", "in this repository", "in this project", "in this codebase", "for this repo", "for this project",
    "on this project", "for this repository",
];
pub const EVERYWHERE: &[&str] = &[
    "in all projects", "in all my projects", "in all of my projects", "for all projects", "for all my projects",
    "across all projects", "across all my projects", "in every project", "for every project", "in any project",
    "in any of my projects", "in all repos", "in all my repos", "for all repos", "for all my repos",
    "across all repos", "in every repo", "in any repo", "in all repositories", "in all my repositories",
    "in every repository", "in any repository", "on this machine",
];

const FRAMING: &[&str] = &["please", "ever", "again", "anymore", "any more", "here", "the"];
const ADDRESS: &[&str] = &[
    "ok", "okay", "also", "and", "so", "actually", "remember", "remember to", "i told you to", "you", "we", "should",
    "must",
];
const AGAINST: &[&str] = &[
    "never", "don't", "dont", "do not", "not", "no", "no longer", "no more", "mustn't", "shouldn't", "avoid",
    "instead of", "rather than",
];
/// A clause that opens with one of these says where or when the whole rule holds.
const LIMITS: &[&str] = &[
    "in", "for", "on", "at", "with", "inside", "under", "within", "if", "when", "whenever", "while", "during",
    "before", "after", "until", "unless", "except", "but", "only",
];

/// "In web/, use pnpm, not npm" has the limit "in web/", a stance for "use pnpm" and one against "use npm".
#[derive(Debug, Default, PartialEq)]
pub struct Stances {
    limits: Vec<Vec<String>>,
    list: Vec<Stance>,
}

#[derive(Debug, PartialEq)]
struct Stance {
    is_for: bool,
    words: Vec<String>,
}

impl Stances {
    pub fn of(text: &str) -> Self {
        let mut stances = Self::default();
        for mut clause in clauses(text) {
            for phrases in [FROM_NOW_ON, HERE, EVERYWHERE, FRAMING] {
                while let Some(at) = (0..clause.len()).find(|at| opening(&clause[*at..], phrases) > 0) {
                    clause.drain(at..at + opening(&clause[at..], phrases));
                }
            }
            let mut rest = &clause[..];
            while let length @ 1.. = opening(rest, ADDRESS) {
                rest = &rest[length..];
            }
            match rest.first() {
                Some(first) if !first.is_code && LIMITS.contains(&first.text.as_str()) => {
                    stances.limits.push(texts(rest))
                }
                _ => stances.add_clause(rest),
            }
        }
        stances
    }

    fn add_clause(&mut self, clause: &[Token]) {
        let is_gerund = |token: &Token| token.text.ends_with("ing");
        let against = match clause {
            [_, verb, ..] if opening(clause, &["stop", "quit"]) > 0 && is_gerund(verb) => 1,
            _ => opening(clause, AGAINST),
        };
        let rest = &clause[if against > 0 { against } else { opening(clause, &["always"]) }..];
        // "Use pnpm instead of npm" is two stances, with or without a comma.
        let has = |verb: &str| rest.iter().take(2).any(|token| token.text == verb);
        let contrast = &[if has("prefer") { "over" } else { "not" }, "instead of", "rather than"];
        let turn = (2..rest.len()).find(|at| opening(&rest[*at..], contrast) > 0);
        let turn = turn.filter(|at| against == 0 && at + opening(&rest[*at..], contrast) + 1 == rest.len());
        self.add(against == 0, texts(&rest[..turn.unwrap_or(rest.len())]));
        if turn.is_some() {
            self.add(false, texts(&rest[rest.len() - 1..]));
        }
    }

    fn add(&mut self, is_for: bool, mut words: Vec<String>) {
        match (self.list.last(), &mut words[..]) {
            (_, []) => return,
            // In "use pnpm for web/, not npm", the last word takes the place of the thing that was asked for.
            (Some(wish), [other]) if wish.is_for && !is_for && wish.words.len() > 1 => {
                let at = if wish.is_about_using() { 1 } else { wish.words.len() - 1 };
                let other = std::mem::take(other);
                words.clone_from(&wish.words);
                words[at] = other;
            }
            (_, [verb, ..]) => *verb = stem(verb),
        }
        self.list.push(Stance { is_for, words });
    }

    /// What all wordings of the rule share, unless it is all framing.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        (*self != Self::default()).then(|| Fingerprint::of([format!("{self:?}")]))
    }

    pub fn has_ban(&self) -> bool {
        self.list.iter().any(|stance| !stance.is_for)
    }

    pub fn is_single(&self) -> bool {
        self.list.len() == 1 && self.limits.is_empty()
    }

    /// Whether it only says what to use and what not, with no purpose or place: "use pnpm, not npm".
    pub fn is_plain_choice(&self) -> bool {
        self.limits.is_empty() && !self.list.is_empty() && self.list.iter().all(|stance| stance.choice().is_some())
    }

    /// Whether it says all that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        self.limits == other.limits && !other.list.is_empty() && other.list.iter().all(|it| self.list.contains(it))
    }

    /// Whether it says the very opposite of the older rule, and leaves nothing of that unanswered.
    pub fn reverses(&self, older: &Self) -> bool {
        let speaks_to = |stances: &Self, stance: &Stance| stances.list.iter().any(|it| it.words == stance.words);
        let is_answered = |old: &Stance| speaks_to(self, old) || self.list.iter().any(|new| new.is_rival_of(old));
        self.limits == older.limits
            && self
                .list
                .iter()
                .any(|new| older.list.iter().any(|old| new.words == old.words && new.is_for != old.is_for))
            && older.list.iter().all(is_answered)
            && self.list.iter().all(|new| speaks_to(older, new) || new.choice().is_some())
    }

    /// Whether one forbids some of what the other asks for, or they ask for different answers to one question.
    pub fn may_conflict_with(&self, other: &Self) -> bool {
        self.pairs(other).any(|(own, theirs)| match (own.is_for, theirs.is_for) {
            (true, true) => self.limits == other.limits && own.answers_otherwise(theirs),
            (false, false) => false,
            _ => own.overlaps(theirs, 2),
        })
    }

    /// Whether they speak of the same thing, whichever side each takes.
    pub fn touches(&self, other: &Self) -> bool {
        self.pairs(other).any(|(own, theirs)| own.overlaps(theirs, 1))
    }

    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Stance, &'a Stance)> {
        self.list.iter().flat_map(|own| other.list.iter().map(move |theirs| (own, theirs)))
    }
}

impl Stance {
    fn is_about_using(&self) -> bool {
        self.words[0] == stem("use")
    }

    /// "pnpm" for "use pnpm".
    fn choice(&self) -> Option<&str> {
        (self.words.len() == 2 && self.is_about_using()).then(|| self.words[1].as_str())
    }

    /// Whether the two ask for different package managers.
    fn is_rival_of(&self, other: &Self) -> bool {
        let are_rivals = |(own, theirs)| own != theirs && are_alternatives(own, theirs);
        self.is_for && other.is_for && self.choice().zip(other.choice()).is_some_and(are_rivals)
    }

    /// Whether the shorter has at least `fewest` words, and they all come in the longer in that order.
    fn overlaps(&self, other: &Self, fewest: usize) -> bool {
        let (short, long) = if self.words.len() <= other.words.len() { (self, other) } else { (other, self) };
        let mut rest = long.words.iter();
        short.words.len() >= fewest && short.words.iter().all(|word| rest.any(|it| it.eq_ignore_ascii_case(word)))
    }

    /// "Answer in German" and "answer in English"; "use tabs for indentation" and "use spaces for indentation".
    fn answers_otherwise(&self, other: &Self) -> bool {
        let length = self.words.len();
        let mut differing = (0..length).filter(|at| other.words.get(*at) != Some(&self.words[*at]));
        let (Some(at @ 1..), None, true) = (differing.next(), differing.next(), length == other.words.len()) else {
            return false;
        };
        let is_figure = |word: &String| word.starts_with(|c: char| c.is_ascii_digit());
        (is_figure(&self.words[at]) && is_figure(&other.words[at]))
            || (at == 1 && length > 2 && self.is_about_using())
            || (at + 1 == length && matches!(self.words[at - 1].as_str(), "in" | "as" | "is"))
            || self.is_rival_of(other)
    }
}

struct Token {
    text: String,
    /// It stood in backticks, so it is never framing.
    is_code: bool,
}

/// The words between commas and full stops. A reason, from "because" to the end of its sentence, is left out.
fn clauses(text: &str) -> Vec<Vec<Token>> {
    let (mut clauses, mut clause) = (Vec::new(), Vec::new());
    let (mut in_code, mut in_reason) = (false, false);
    for typed in text.split_whitespace() {
        let is_code = in_code || typed.contains('`');
        in_code ^= typed.matches('`').count() % 2 == 1;
        // Punctuation that stands alone is an argument, as in `git add .`.
        let word = Some(typed.trim_end_matches(['.', ',', ';', ':', '!', '?'])).filter(|it| !it.is_empty() && !in_code);
        let word = word.unwrap_or(typed);
        let text = if is_code { word.replace('`', "") } else { uncapitalised(word) };
        in_reason |= !is_code && text == "because";
        if !in_reason {
            clause.push(Token { text, is_code });
        }
        if word.len() < typed.len() {
            clauses.push(std::mem::take(&mut clause));
            in_reason &= typed.ends_with(',');
        }
    }
    clauses.push(clause);
    clauses
}

/// "Never" and "NEVER" are "never", but `-D` and `userID` keep their case.
fn uncapitalised(word: &str) -> String {
    let word = word.replace('’', "'");
    let is_prose = word.chars().all(|c| c.is_alphabetic() || c == '\'');
    let is_mixed = word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase);
    if is_prose && !is_mixed { word.to_lowercase() } else { word }
}

/// What "commit" and "committing", or "use" and "using", share.
fn stem(verb: &str) -> String {
    if !verb.bytes().all(|byte| byte.is_ascii_lowercase()) || verb.len() < 3 {
        return verb.to_owned();
    }
    let stem = verb.strip_suffix("ing").or(verb.strip_suffix('e')).unwrap_or(verb);
    let is_doubled = matches!(stem.as_bytes(), [.., one, other] if one == other);
    stem[..stem.len() - usize::from(is_doubled)].to_owned()
}

/// How many tokens at the start spell one of the phrases.
fn opening(tokens: &[Token], phrases: &[&str]) -> usize {
    let Some(first) = tokens.first().filter(|first| !first.is_code && !first.text.is_empty()) else { return 0 };
    let spells = |phrase: &&str| {
        let mut tokens = tokens.iter();
        phrase.split(' ').all(|word| tokens.next().is_some_and(|token| !token.is_code && token.text == word))
    };
    let spelled = phrases.iter().copied().filter(|phrase| phrase.starts_with(&first.text)).filter(spells);
    spelled.map(|phrase| phrase.split(' ').count()).max().unwrap_or(0)
}

fn texts(tokens: &[Token]) -> Vec<String> {
    tokens.iter().map(|token| token.text.clone()).collect()
}
