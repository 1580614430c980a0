//! The user's rules: told at a session's start, and again at a call that they are about.

use super::Recall;
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Cue, Edit, Evidence, Kind, Memory, Moment, Packet};
use crate::shell::Call;
use crate::text::tokens::Profile;

const MAX_RULES: usize = 12;
const PER_CUE: usize = 24;

/// A rule that is brought up at a call.
pub struct RaisedRule {
    pub packet: Packet,
    /// Whether the call breaks it. Otherwise this is only the time to recall it.
    pub is_broken: bool,
}

impl Recall<'_> {
    /// Puts the rules and the pinned memories at the head of a briefing.
    pub(super) fn brief_rules(&self, selection: &mut Selection) -> Result<()> {
        let rules = self.standing_rules(MAX_RULES)?.into_iter().map(|rule| (rule, "a standing rule"));
        let mut pinned = self.cued(Cue::Pinned, MAX_RULES)?;
        pinned.retain(|memory| !matches!(memory.kind, Kind::Lesson | Kind::Preference));
        for (memory, why) in rules.chain(pinned.into_iter().map(|memory| (memory, "pinned"))) {
            let wordings = self.wordings(&memory, None, Style::BRIEF);
            if self.has_heard(&memory) {
                // It keeps its room, so that a resumed session is not given the next best instead.
                selection.reserve(wordings);
            } else {
                selection.offer(&memory, 1.0, why, wordings);
            }
        }
        Ok(())
    }

    pub(super) fn standing_rules(&self, limit: usize) -> Result<Vec<Memory>> {
        self.in_scopes(|scope| self.store.hottest(scope, Kind::Preference, limit))
    }

    /// `insists` repeats a broken rule even if it has been raised before.
    pub fn raise_rule(&self, calls: &[Call], edits: &[Edit], insists: bool) -> Result<Option<RaisedRule>> {
        let mut fired = Vec::new();
        for call in calls {
            let flags = call.words.iter().map(|word| word.as_str()).filter(|word| word.starts_with("--")).take(4);
            let words = [call.first_word(), call.program()].into_iter().chain(flags);
            let cues: Vec<Cue> = words.map(|word| Cue::Command(word, "")).collect();
            let rules = self.cued_by_any(&cues, PER_CUE)?.into_iter();
            fired.extend(rules.filter(|rule| rule.trigger().is_some_and(|trigger| trigger.fires_on_call(call))));
        }
        if !edits.is_empty() {
            let fires = |rule: &Memory| {
                rule.trigger().is_some_and(|trigger| edits.iter().any(|edit| trigger.fires_on_edit(&edit.path)))
            };
            fired.extend(self.cued(Cue::AnyEdit, PER_CUE)?.into_iter().filter(fires));
        }
        // Only the user's own word can forbid.
        let forbids =
            |rule: &Memory| rule.evidence == Evidence::UserStated && rule.trigger().is_some_and(|it| it.forbids);
        let was_raised =
            |rule: &Memory| self.heard.iter().any(|told| told.memory == rule.row && told.moment == Moment::Action);
        fired.retain(|rule| if forbids(rule) { insists || !was_raised(rule) } else { !self.has_heard(rule) });
        let Some(rule) = fired.iter().find(|rule| forbids(rule)).or(fired.first()) else { return Ok(None) };
        let is_broken = forbids(rule);
        let opening = if is_broken { "This breaks the user's rule. " } else { "" };
        let wordings = self.wordings(rule, None, Style::BRIEF).map(|text| format!("{opening}{text}"));
        let mut selection = Selection::new(Moment::Action, self.settings.budget.action, Profile::Generic);
        let fits = selection.offer(rule, 1.0, "the action matches it", wordings.chain([self.gist(rule, None)]));
        Ok(fits.then(|| RaisedRule { packet: selection.finish(), is_broken }))
    }
}
