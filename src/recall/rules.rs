//! The user's rules: told at a session's start, and again at a call that they are about.

use std::cmp::Reverse;

use super::Recall;
use super::render::Style;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Cue, Id, Kind, Memory, Moment, Packet, Rule, ScopeId, ToolCall, Trigger};
use crate::text::tokens::Profile;
use crate::text::{Prose, clip, count};

/// More than this could never fit a briefing, so they are only counted.
const MOST_BRIEFED: usize = 100;
const MOST_PINS: usize = 32;
const QUOTE_CHARS: usize = 80;

/// A rule that is brought up at a call.
pub struct RaisedRule {
    pub packet: Packet,
    /// Whether the call breaks it, and its words are the user's own. Otherwise it is only a reminder.
    pub may_deny: bool,
    /// Every rule of the user's own that the call breaks.
    pub broken: Vec<Id>,
}

impl Recall<'_> {
    /// Puts the pinned memories and the rules at the head of a briefing, and says how many did not fit.
    pub(super) fn brief_rules(&self, selection: &mut Selection) -> Result<()> {
        let mut due = self.cued(Cue::Pinned, MOST_PINS)?;
        due.retain(|memory| match memory.kind {
            Kind::Lesson => memory.advice().is_some() && self.holds_here(memory),
            _ => !memory.is_standing_rule(),
        });
        let rules = self.standing_rules(MOST_BRIEFED)?;
        let mut left_out = if rules.len() < MOST_BRIEFED { 0 } else { self.count_rules()?.saturating_sub(rules.len()) };
        due.extend(rules);
        due.sort_by_key(|memory| !memory.pinned);
        due.retain(|memory| !self.is_withdrawn(memory) && !self.is_in_instructions(memory));

        let tersest: Vec<String> = due.iter().filter_map(|memory| self.briefed_as(memory).pop()).collect();
        let overflows = left_out > 0 || !selection.has_room_for(&tersest);
        let can_say_so = overflows && selection.reserve([overflow_notice(due.len() + left_out)]).is_some();
        let fullest: Vec<String> = due.iter().map(|memory| self.briefed_as(memory).swap_remove(0)).collect();
        let lines = if selection.has_room_for(&fullest) { fullest } else { tersest };
        let mut is_news = false;
        for (memory, line) in due.iter().zip(lines) {
            let fits = if self.has_heard(memory) {
                // It keeps its room, so that a resumed session is not given the next best instead.
                selection.reserve([line]).is_some()
            } else {
                selection.offer(memory, 1.0, if memory.pinned { "pinned" } else { "a standing rule" }, [line])
            };
            is_news |= fits && !self.has_heard(memory);
            left_out += usize::from(!fits);
        }
        if can_say_so && left_out > 0 && (is_news || self.heard.is_empty()) {
            selection.say_what_was_left_out(overflow_notice(left_out));
        }
        Ok(())
    }

    /// The row ids of every memory in the session-start briefing: rules, pinned memories and lessons alike. The rule
    /// list uses them to show which rules a new session is told.
    pub fn briefed_rows(&self) -> Result<Vec<i64>> {
        Ok(self.briefing()?.items.into_iter().map(|told| told.memory).collect())
    }

    /// Rules and corrections in the order in which they are told: pinned ones, then by harm, then those that came up
    /// most often and most lately. Of two that may conflict, the newer comes first.
    pub(super) fn standing_rules(&self, limit: usize) -> Result<Vec<Memory>> {
        let mut rules = self.in_scopes(|scope| self.store.top_memories(scope, Kind::Preference, limit))?;
        rules.extend(self.in_scopes(|scope| self.store.top_memories(scope, Kind::Correction, limit))?);
        rules.sort_unstable_by_key(|rule| Reverse(rule.row));
        let mut rules = Memory::by_priority(rules);
        rules.truncate(limit);
        let overridden: Vec<i64> = rules.iter().filter(|it| is_overridden(it, &rules)).map(|it| it.row).collect();
        rules.retain(|rule| !overridden.contains(&rule.row));
        put_newer_rivals_first(&mut rules);
        Ok(rules)
    }

    fn count_rules(&self) -> Result<usize> {
        let mut total = 0;
        for scope in self.scope.with_global() {
            for kind in [Kind::Preference, Kind::Correction] {
                total += self.store.count_live(scope, kind, usize::MAX)?;
            }
        }
        Ok(total)
    }

    /// Its lines, the fullest first. A rule is never cut.
    fn briefed_as(&self, memory: &Memory) -> Vec<String> {
        if !memory.is_standing_rule() {
            return self.wordings(memory, None, Style::BRIEF);
        }
        // An agent's wording is told with the user's quotation. Reflection's is not, since it has no motive to bend it.
        let quote = memory
            .rule()
            .and_then(|rule| rule.quote.as_ref())
            .filter(|_| memory.source.channel != crate::model::Channel::Upkeep);
        let quote = quote.filter(|quote| !Prose::new(&memory.content).contains(&Prose::new(quote)));
        let quoted = quote.map(|quote| format!("{} The user said: \"{}\"", memory.content, clip(quote, QUOTE_CHARS)));
        quoted.into_iter().chain([memory.content.to_string()]).map(|text| line(memory, &text)).collect()
    }

    /// Finds the strongest rule that a call triggers. With `insists`, a broken rule that can stop the call is raised
    /// even if it has been raised before.
    pub fn raise_rule(&self, call: &ToolCall, insists: bool) -> Result<Option<RaisedRule>> {
        let mut fired = Vec::new();
        let cues = call.cues();
        for memory in self.in_scopes(|scope| self.store.all_cued_by(scope, &cues))? {
            let Some(trigger) = memory.rule().and_then(|rule| rule.set_off_by(call)) else { continue };
            if self.gives_way(&memory, trigger)? {
                continue;
            }
            let (is_broken, may_deny) = (trigger.forbids, trigger.forbids && memory.is_users_own_rule());
            let was_raised = self.heard.iter().any(|told| told.memory == memory.row && told.moment == Moment::Action);
            let is_news = if is_broken { !was_raised } else { !self.has_heard(&memory) };
            // Under `enforce`, an agent must not be able to lift a ban by editing the file that it came from.
            if (may_deny && insists) || (is_news && !self.is_withdrawn(&memory)) {
                fired.push((may_deny, is_broken, memory));
            }
        }
        let broken = fired.iter().filter(|(may_deny, ..)| *may_deny).map(|(.., rule)| rule.id.clone()).collect();
        let strongest = fired
            .into_iter()
            .min_by_key(|(may_deny, is_broken, memory)| Reverse((*may_deny, *is_broken, memory.pinned)));
        let Some((may_deny, is_broken, memory)) = strongest else { return Ok(None) };
        let opening = match (may_deny, is_broken) {
            (true, _) => "This breaks the user's rule. ",
            (_, true) => "This seems to break a rule. ",
            _ => "",
        };
        // A denial must give its reason, whatever the budget.
        let budget = if may_deny && insists { usize::MAX } else { self.settings.budget.action };
        let mut selection = Selection::new(Moment::Action, budget, Profile::Generic);
        let wordings = [600, 120].map(|length| format!("{opening}{}", line(&memory, &clip(&memory.content, length))));
        let fits = selection.offer(&memory, 1.0, "the action matches it", wordings);
        Ok(fits.then(|| RaisedRule { packet: selection.finish(), may_deny, broken }))
    }

    /// Whether the project's opposite rule, or a newer rival, asks for the very thing that set this one off.
    fn gives_way(&self, memory: &Memory, trigger: &Trigger) -> Result<bool> {
        if memory.scope == ScopeId::GLOBAL && is_overridden(memory, &self.store.live_rules(Some(self.scope))?) {
            return Ok(true);
        }
        for id in memory.rule().iter().flat_map(|rule| &rule.rivals) {
            if self.store.remembered(id)?.is_some_and(|newer| newer.is_live() && newer.overrules(trigger)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether it came from an instruction file that no longer says it.
    pub fn is_withdrawn(&self, memory: &Memory) -> bool {
        let (Some(file), Some(repo)) = (memory.rule().and_then(|rule| rule.written_in.as_ref()), self.repo) else {
            return false;
        };
        !self.instructions.of_file(&repo.root.join(&**file)).states(&Prose::new(&memory.content))
    }

    /// Whether the agent's own instruction file says it, in these words or as the same ban.
    pub(super) fn is_in_instructions(&self, memory: &Memory) -> bool {
        let Some(instructions) = self.repo.and_then(|repo| self.instructions.of_agent(&repo.root)) else {
            return false;
        };
        // A promoted lesson is known by its id, since its words change as it is met again.
        if memory.lesson().is_some() {
            return instructions.contains(&Prose::new(&memory.id.short()));
        }
        let is_stated = |memory: &Memory| {
            let text = memory.content.to_lowercase();
            let bare = ["from now on", "going forward", "please"].iter().find_map(|opening| text.strip_prefix(opening));
            // A note from a file begins with its heading.
            let below_heading = text.split_once(": ").filter(|_| memory.kind == Kind::Note).map(|(_, rest)| rest);
            [Some(text.as_str()), bare, below_heading]
                .into_iter()
                .flatten()
                .any(|it| instructions.states(&Prose::new(it)))
        };
        if is_stated(memory) {
            return true;
        }
        let Some((rule, ban)) = memory.rule().and_then(|rule| Some((rule, rule.bans().next()?))) else { return false };
        let is_same = |other: &Rule| {
            other.written_in.is_some() && other.triggers == rule.triggers && other.asks_for == rule.asks_for
        };
        // If this cannot be read, the rule is told once too often, which does no harm.
        let others = self.store.cued_in_any_state(self.scope, &[ban.act.cue()], MOST_PINS).unwrap_or_default();
        others.iter().any(|other| other.rule().is_some_and(is_same) && is_stated(other))
    }
}

fn is_overridden(memory: &Memory, others: &[Memory]) -> bool {
    memory.scope == ScopeId::GLOBAL && others.iter().any(|other| other.overrides_global(memory))
}

/// Moves each rule ahead of the older ones that it may conflict with.
fn put_newer_rivals_first(rules: &mut [Memory]) {
    let lists = |rule: &Memory, other: &Memory| rule.rule().is_some_and(|rule| rule.rivals.contains(&other.id));
    for at in 0..rules.len() {
        let rule = &rules[at];
        let is_older_rival = |other: &Memory| {
            (lists(other, rule) || lists(rule, other))
                && (other.confirmed_at, other.row) < (rule.confirmed_at, rule.row)
        };
        if let Some(older) = rules[..at].iter().position(is_older_rival) {
            rules[older..=at].rotate_right(1);
        }
    }
}

fn line(memory: &Memory, text: &str) -> String {
    let label = match memory.kind {
        Kind::Correction => "Correction",
        Kind::Warning => "Warning",
        _ => "Rule",
    };
    format!("{label}: {text} ({}, {})", memory.evidence.to_string().replace('_', "-"), memory.id.short())
}

fn overflow_notice(left_out: usize) -> String {
    format!("{} did not fit here; `engram rules` lists all.", count(left_out, "more rule"))
}
