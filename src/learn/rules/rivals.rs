//! Handles conflicts between a new rule and those in use. Only a plain reversal or the user ends a rule. After a
//! possible conflict both stay in use, and a question goes to the inbox.

use super::lifting::{Lift, Reach};
use crate::error::{Error, Result};
use crate::learn::{Author, admit};
use crate::model::stance::Stances;
use crate::model::{Action, Detail, Dispute, Evidence, Kind, Memory, ScopeId, State};
use crate::text::{Fingerprint, clip};

const MOST_QUESTIONS: usize = 3;
const QUOTED_CHARS: usize = 240;
const LIFTED: &str = "the user lifted it";

/// Asks about each of `others` that may conflict with a rule that has just been put to use.
pub fn question_conflicts(author: &Author, newer: &Memory, others: Vec<Memory>) -> Result<()> {
    let said = newer.stances();
    let may_conflict = |older: &Memory| {
        let clash = newer.rule().zip(older.rule()).is_some_and(|(newer, older)| newer.clashes_with(older));
        older.is_live() && older.is_binding() && (clash || said.may_conflict_with(&older.stances()))
    };
    let is_rival = |rule: &Memory, other: &Memory| rule.rule().is_some_and(|rule| rule.rivals.contains(&other.id));
    for mut older in others.into_iter().filter(may_conflict).take(MOST_QUESTIONS) {
        if is_rival(&older, newer) || is_rival(newer, &older) {
            continue;
        }
        if let Detail::Rule(rule) = &mut older.detail {
            rule.rivals.push(newer.id.clone());
            author.store.save_memory(&mut older)?;
        }
        ask(author, &older, Some(newer))?;
    }
    Ok(())
}

/// Ends the rule that the user's words take back, or asks if it is not plain that they do. Returns what it ended.
pub fn lift(author: &Author, scope: ScopeId, lift: &Lift) -> Result<Option<Memory>> {
    if lift.reach == Reach::Once {
        return Ok(None);
    }
    let named = Stances::of(&lift.rule);
    let mut rules = super::similar_rules(
        author,
        &super::draft(author, scope, lift.rule.as_str().into(), Evidence::UserStated, &[]),
    )?;
    rules.retain(|rule| rule.is_live() && rule.confirmed_at <= author.now && named.touches(&rule.stances()));
    // What is said in one project does not plainly lift a rule for all.
    let is_meant = |rule: &Memory| lift.reach == Reach::ForGood && rule.scope == scope && rule.stances() == named;
    if let Some(mut rule) = rules.iter().find(|rule| is_meant(rule)).cloned() {
        author.change(&mut rule, Action::Archive, Some(LIFTED))?;
        close_questions(author, &rule)?;
        return Ok(Some(rule));
    }
    rules.iter().take(MOST_QUESTIONS).try_for_each(|rule| ask(author, rule, None))?;
    Ok(None)
}

fn ask(author: &Author, rule: &Memory, newer: Option<&Memory>) -> Result<()> {
    let dispute = Dispute { rule: rule.id.clone(), newer: newer.map(|newer| newer.id.clone()) };
    let is_open = |known: &Memory| known.state == State::Raw && known.dispute() == Some(&dispute);
    if author.store.disputes_about(rule)?.iter().any(is_open) {
        return Ok(());
    }
    let quoted = |rule: &Memory| format!("\"{}\" ({})", clip(&rule.content, QUOTED_CHARS), rule.id.short());
    let why = newer
        .map_or("You may have lifted it.".to_owned(), |it| format!("It may conflict with the newer {}.", quoted(it)));
    let text = format!("End the rule {}? {why}", quoted(rule));
    let mut question = author.draft(rule.scope, Kind::Note, text.into(), Evidence::AgentInferred);
    question.key = Fingerprint::of([question.id.as_str()]);
    question.detail = Detail::Dispute(dispute);
    question.hold_for_review("the rule stays in use unless you approve this");
    author.create(&mut question)
}

/// Approving a question ends the rule that it is about. The question itself is never put to use.
pub fn answer(author: &Author, question: &mut Memory, dispute: &Dispute, action: Action) -> Result<()> {
    if action != Action::Approve || question.state != State::Raw {
        let id = question.id.short();
        let cause = format!("{id} is a question that has been settled");
        return Err(Error::conflict(cause, format!("Run `engram inbox undo {id}` to open it again.")));
    }
    author.change(question, Action::Archive, Some("the user ended the rule"))?;
    let Some(mut rule) = author.store.remembered(&dispute.rule)?.filter(Memory::is_live) else { return Ok(()) };
    let newer = dispute.newer.as_ref().map(|id| author.store.remembered(id)).transpose()?.flatten();
    match newer.filter(Memory::is_live) {
        Some(newer) => author.displace(&newer, std::slice::from_mut(&mut rule), Action::Supersede)?,
        None => author.change(&mut rule, Action::Archive, Some(LIFTED))?,
    }
    // This row lets `inbox undo` find the rule again.
    author.audit(question, Action::Outcome, Some(question.state), None, vec![rule.id.clone()])?;
    close_questions(author, &rule)
}

/// Archives the open questions about a rule that has been ended or reworded.
pub fn close_questions(author: &Author, rule: &Memory) -> Result<()> {
    let mut open = author.store.disputes_about(rule)?;
    open.retain(|question| question.state == State::Raw && !question.forgotten);
    open.iter_mut().try_for_each(|question| author.change(question, Action::Archive, Some("its rule has changed")))
}

/// Erases the questions about a rule that is being purged, since they quote it.
pub fn erase_questions(author: &Author, rule: &Memory) -> Result<()> {
    for question in author.store.disputes_about(rule)? {
        author.store.erase(&question, &[], author.now)?;
        author.audit(&question, Action::Purge, Some(question.state), None, Vec::new())?;
    }
    Ok(())
}

/// Asks afresh about a rule that has new words. An edit ends no other rule.
pub fn after_rewording(author: &Author, rule: &Memory) -> Result<()> {
    close_questions(author, rule)?;
    question_conflicts(author, rule, admit::neighbours(author, rule)?)
}
