//! Sentences that take a rule back: "from now on you can push to main", "forget the rule about npm". Pure.
//! Such a sentence never becomes a rule itself.

use super::phrases::PASSING;
use crate::learn::sentences::Sentence;
use crate::model::stance::FROM_NOW_ON;

const ALLOWING: &[&str] = &[
    "you can", "you may", "you are allowed to", "you're allowed to", "you are free to", "you're free to",
    "feel free to", "it's ok to", "it's okay to", "it's fine to", "it is ok to", "it is okay to", "it is fine to",
    "don't avoid", "stop avoiding",
];
const ALLOWED: &[&str] =
    &["is fine", "is ok", "is okay", "is allowed", "are fine", "are ok", "are okay", "are allowed"];
const EXCUSING: &[&str] = &[
    "no need to", "no longer need to", "no longer have to", "don't need to", "do not need to", "don't have to",
    "do not have to", "needn't", "don't always", "do not always", "stop always",
];
const DROPPING: &[&str] =
    &["forget", "drop", "lift", "remove", "delete", "cancel", "scrap", "revoke", "ignore", "disregard"];
const LAPSED: &[&str] =
    &["no longer applies", "no longer holds", "doesn't apply", "does not apply", "is no longer a rule", "is lifted"];

pub struct Lift {
    /// The rule that it takes back, as that might have been worded: "never push to main".
    pub rule: String,
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// "You can push now" allows it this once.
    Once,
    /// "You can push again" may be either.
    Unclear,
    ForGood,
}

impl Lift {
    /// For words that were given to be remembered, which are never meant for one time only.
    pub fn meant_to_last(self) -> Self {
        Self { reach: Reach::ForGood, ..self }
    }
}

pub fn read(sentence: &str) -> Option<Lift> {
    let sentence = Sentence::new(sentence);
    let text = sentence.text.trim_end_matches(['.', '!']);
    let after = |end: usize| text.get(end..).unwrap_or_default();
    let lasts = sentence.says(FROM_NOW_ON) || sentence.says(&["anymore", "any more", "no longer"]);
    // In "never push unless you may", these words are part of a rule.
    let leads = |(start, _): &(usize, usize)| {
        !Sentence::new(&text[..*start]).says(&["never", "always", "don't", "do not", "use", "run"])
    };
    let (rule, is_for_good) = if let Some((_, end)) = sentence.find(ALLOWING).filter(leads) {
        let allowed = Some(after(end).trim())
            .filter(|rest| !crate::text::opens_with(rest, &["never ", "not ", "no ", "only "]))?;
        (format!("never {}", allowed.strip_prefix("now ").unwrap_or(allowed)), lasts)
    } else if let Some((_, end)) = sentence.find(EXCUSING).filter(leads) {
        (after(end).to_owned(), lasts)
    } else if let Some((start, _)) = sentence.find(ALLOWED).filter(leads).filter(|_| !sentence.says(&["only", "no"])) {
        let from = sentence.find(FROM_NOW_ON).map(|(_, end)| end).filter(|end| *end < start).unwrap_or(0);
        (format!("never {}", text[from..start].trim_start_matches([',', ' '])), lasts)
    } else if let Some((start, _)) = sentence.find(LAPSED) {
        (named_rule(&text[..start]), true)
    } else {
        let (_, end) = sentence.find(DROPPING).filter(leads)?;
        let names_rule = Sentence::new(after(end)).says(&["rule", "what i said"]);
        (names_rule.then(|| named_rule(after(end)))?, !sentence.says(&["ignore", "disregard"]))
    };
    let reach = match () {
        () if sentence.is_question() || sentence.says(PASSING) => Reach::Once,
        () if is_for_good => Reach::ForGood,
        () if sentence.says(&["again", "what i said"]) => Reach::Unclear,
        () => Reach::Once,
    };
    Some(Lift { rule, reach })
}

/// Strips the words around a named rule: "the 'never use npm' rule" becomes "never use npm".
fn named_rule(words: &str) -> String {
    const AROUND: &[&str] =
        &["the", "that", "my", "our", "old", "earlier", "rule", "about", "on", "against", "to", "what", "i", "said"];
    let mut words: Vec<&str> = words.split_whitespace().map(|word| word.trim_matches(['"', '\'', '“', '”'])).collect();
    let is_around = |word: &&str| AROUND.contains(&word.trim_end_matches([':', ',']).to_lowercase().as_str());
    words.drain(..words.iter().take_while(|word| is_around(word)).count());
    words.pop_if(|last| *last == "rule");
    words.join(" ")
}
