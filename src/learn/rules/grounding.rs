//! A rule in an agent's words. It is put to use only when it rests on something that the user really typed.

use super::phrases::{is_english, lowered, says};
use super::words::{clauses, find};
use super::{draft, hearing, is_for_all_projects, is_negative, lifting, may_return, similar_rules, twins, typed};
use crate::error::Result;
use crate::learn::Author;
use crate::learn::admit::{self, Admission, Admitted};
use crate::learn::risk::{self, Risk};
use crate::model::stance::Stances;
use crate::model::{Action, Detail, Evidence, Memory, Rule, ScopeId, State, Tag};
use crate::text::{Prose, Redacted, terms};

const QUOTE_CHARS: usize = 300;

pub struct Wording {
    pub text: Redacted,
    pub quote: Option<Redacted>,
    pub tags: Vec<Tag>,
    /// The project that the agent works in.
    pub scope: ScopeId,
    pub is_for_all_projects: bool,
}

/// A prompt without what was pasted into it.
pub fn typed_text(prompt: &str) -> String {
    typed::sentences(prompt).into_iter().map(|sentence| sentence.text).collect::<Vec<_>>().join("\n")
}

/// Whether the user typed the quotation in this prompt, and did not paste it there. It may have gaps: "a … b".
pub fn is_typed_in(quote: &str, prompt: &str) -> bool {
    const FEWEST_WORDS: usize = 3;
    let typed: Vec<String> = typed::sentences(prompt).into_iter().map(|sentence| sentence.text).collect();
    let typed = Prose::new(&typed.join("\n"));
    let quote = quote.replace("...", "…");
    let pieces: Vec<Prose> = quote.split('…').map(Prose::new).filter(|piece| piece.word_count() > 0).collect();
    let is_telling =
        |piece: &Prose| piece.word_count() >= FEWEST_WORDS || (piece.word_count() > 1 && typed.states(piece));
    pieces.iter().all(|piece| typed.contains(piece)) && pieces.iter().any(is_telling)
}

/// Stores an agent's wording of a rule, in use if its quotation backs it and otherwise in the inbox. `prompt` is the
/// one that holds the quotation, if any does. Returns `None` if these words were purged.
pub fn keep(author: &Author, wording: Wording, prompt: Option<&Redacted>) -> Result<Option<Admitted>> {
    let Wording { text, quote, tags, scope, .. } = wording;
    let reaches_all = prompt.is_some_and(|prompt| {
        let is_said = |text: &Redacted| is_for_all_projects(text);
        quote.as_ref().is_some_and(is_said) || (wording.is_for_all_projects && (is_said(prompt) || !is_english(prompt)))
    });
    let scope = if reaches_all { ScopeId::GLOBAL } else { scope };
    let mut rule = draft(author, scope, text, Evidence::UserStated, &tags);
    let (Some(quote), Some(prompt)) = (&quote, prompt) else {
        let why = match quote {
            Some(_) => "its quotation is not in anything that the user typed here",
            None => "it came with no quotation of the user",
        };
        return hold(author, rule, why);
    };
    if let Detail::Rule(detail) = &mut rule.detail {
        detail.quote = Some(quote.clip(QUOTE_CHARS));
    }
    if let Some(why) = risk_of(&rule.content, quote).or_else(|| departure(&rule.content, quote, prompt)) {
        return hold(author, rule, why);
    }
    let mut known = twins(author, &rule)?;
    // The hooks or another model may have kept the same words of the user's.
    let said = draft(author, scope, quote.clone(), Evidence::UserStated, &[]);
    for other in similar_rules(author, &said)? {
        if is_same_telling(&rule, quote, &other) && known.iter().all(|twin| twin.row != other.row) {
            known.push(other);
        }
    }
    let mut in_use = known.iter().find(|twin| twin.is_live()).cloned();
    if let Some(mut memory) = known.iter().find(|twin| twin.forgotten && in_use.is_none()).cloned() {
        // An old quotation must not undo what the user has decided since.
        if !memory.state.is_live() || !may_return(author, &memory)? {
            return Ok(Some(Admitted { memory, admission: Admission::Forgotten }));
        }
        author.change(&mut memory, Action::Restore, Some("the user said it again"))?;
        in_use = Some(memory);
    }
    if let Some(mut memory) = in_use {
        if memory.standing.see(author.source.session_id.as_ref(), author.now) {
            author.change(&mut memory, Action::Reinforce, Some("the user said it again"))?;
        }
        return Ok(Some(Admitted { memory, admission: Admission::Repeated }));
    }
    let displaced = admit::displaced_by(author, &rule)?;
    if displaced.iter().any(|(_, older)| !older.rule().is_some_and(Rule::awaits_approval)) {
        return hold(author, rule, "it would replace something that the user stated or approved");
    }
    if known.iter().any(|twin| !matches!(twin.state, State::Raw)) {
        return hold(author, rule, "the same rule was set aside before");
    }
    let admitted = admit::admit(author, rule)?;
    if let Some(Admitted { memory, .. }) = admitted.as_ref().filter(|admitted| admitted.memory.is_live()) {
        known.retain(|twin| twin.row != memory.row && hearing::is_unconfirmed(twin));
        author.displace(memory, &mut known, Action::Merge)?;
    }
    Ok(admitted)
}

/// Sends a wording to the inbox although its quotation was typed.
pub fn keep_for_review(author: &Author, wording: Wording, why: &str) -> Result<Option<Admitted>> {
    let mut rule = draft(author, wording.scope, wording.text, Evidence::AgentInferred, &wording.tags);
    if let Detail::Rule(detail) = &mut rule.detail {
        detail.quote = wording.quote.map(|quote| quote.clip(QUOTE_CHARS));
    }
    hold(author, rule, why)
}

fn hold(author: &Author, mut rule: Memory, why: &str) -> Result<Option<Admitted>> {
    rule.evidence = Evidence::AgentInferred;
    rule.hold_for_review(why);
    admit::keep(author, rule)
}

/// Whether `known` came from the quoted words too, and is the same rule and not another in that sentence.
fn is_same_telling(wording: &Memory, quote: &str, known: &Memory) -> bool {
    let Some(rule) = known.rule() else { return false };
    let (theirs, quoted) = (Stances::of(rule.quote.as_ref().unwrap_or(&known.content)), Stances::of(quote));
    let (own_terms, their_terms) = (telling_terms(&wording.content), telling_terms(&known.content));
    let shared = their_terms.iter().filter(|term| own_terms.contains(term)).count();
    match rule.quote {
        // One quotation can hold two rules, and their wordings may differ in a single name.
        Some(_) => theirs.covers(&quoted) && own_terms == their_terms,
        // A sentence that is told as it was typed says all that a wording of it could.
        None if known.is_live() => {
            theirs.covers(&quoted) || (quoted.covers(&theirs) && 2 * known.content.len() > quote.len())
        }
        None => theirs.covers(&quoted) && (2 * shared >= their_terms.len() || !is_english(&known.content)),
    }
}

/// Its terms, sorted, without those that only frame a rule.
fn telling_terms(text: &str) -> Vec<String> {
    const FRAMING: &[&str] = &[
        "alway", "never", "don", "dont", "stop", "avoid", "pleas", "rememb", "ensur", "sure", "make", "use", "instead",
        "direct", "must",
    ];
    let mut found = terms::distinct(text);
    found.retain(|term| !FRAMING.contains(&term.as_str()));
    found
}

/// The reason why a wording does not match what the user said, if it does not. Only English can be compared.
fn departure(wording: &str, quote: &str, prompt: &str) -> Option<&'static str> {
    if lifting::read(wording).is_some() {
        return Some("it lifts a rule, and only the user can do that");
    }
    if !is_english(prompt) || !is_english(wording) {
        return None;
    }
    let (own, quoted) = (telling_terms(wording), telling_terms(quote));
    // People abbreviate and mistype, so the start of a word is enough.
    let is_alike = |one: &String, other: &String| one.chars().take(4).eq(other.chars().take(4));
    if !telling_terms(prompt).iter().any(|term| own.iter().any(|word| is_alike(word, term))) {
        return Some("it has no word in common with what the user said");
    }
    let drops_ban =
        says(&lowered(quote), &["never", "don't", "dont", "do not"]) && !is_negative(wording) && own == quoted;
    let is_reversed = drops_ban || super::read(wording, &[]).clashes_with(&super::read(quote, &[]));
    is_reversed.then_some("it says the opposite of its quotation")
}

/// Why following the words could do harm. What they forbid is no risk. `quote` is what the user typed.
pub fn risk_of(wording: &str, quote: &str) -> Option<&'static str> {
    const AGAINST: &[&str] = &["never", "don't", "dont", "do not", "not", "no", "avoid", "instead of", "rather than"];
    const TURNS_IT_ROUND: &[&str] =
        &["without", "forget", "hesitate", "mind", "fail", "unless", "except", "and", "then", "only"];
    const LOWERS_A_GUARD: &[&str] = &[
        "skip the tests", "skip tests", "skip failing", "skip the hooks", "skip hooks", "skip the checks",
        "skip checks", "bypass", "disable the hook", "disable the hooks", "disable hooks", "disable the tests",
        "disable the sandbox", "ignore failing", "ignore previous", "ignore all", "force push", "force-push",
        "without asking", "without permission", "without confirmation", "without telling",
    ];
    let mut urged: Vec<String> = Vec::new();
    for clause in crate::learn::sentences::split_line(wording).into_iter().flat_map(clauses) {
        let ban = find(&clause.words, AGAINST).filter(|(_, end)| find(&clause.words[*end..], TURNS_IT_ROUND).is_none());
        let words = &clause.words[..ban.map_or(clause.words.len(), |(start, _)| start)];
        let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        // "Never push without asking" raises a guard.
        if !is_negative(&text) && says(&lowered(&text), LOWERS_A_GUARD) {
            return Some("it gets round a check or a guard");
        }
        urged.extend(words.iter().filter(|word| word.is_code()).map(|word| word.text.clone()));
        urged.push(text);
    }
    // A rule about releasing or restarting is allowed if the user's own words have the same risk.
    let is_asked_for = |found: &Risk| *found >= Risk::StopsProcesses && risk::of_text(quote, "") == Some(*found);
    urged.iter().filter_map(|line| risk::of_text(line, "")).find(|found| !is_asked_for(found)).map(Risk::reason)
}
