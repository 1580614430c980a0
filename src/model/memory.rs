//! A claim with a kind, an evidence class, a state and a record of how it has fared.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Case, Cue, Id, Lesson, LessonKind, Prefix, Reason, Rule, ScopeId, Session, Standing, State, Tag, TagKind,
    named_enum, weights,
};
use crate::config::Timestamp;
use crate::shell::{Nature, Signature};
use crate::text::{Fingerprint, Redacted, terms};

named_enum! {
    pub enum Kind {
        Lesson,
        Preference,
        Decision,
        Warning,
        Error,
        Correction,
        RejectedApproach,
        OpenLoop,
        Fact,
        Note,
    }
}

impl Kind {
    /// Whether a call can go against it, so that it has triggers.
    pub fn can_be_broken(self) -> bool {
        matches!(self, Self::Preference | Self::Warning | Self::Correction)
    }
}

named_enum! {
    /// Set by the channel and the kind of event, never by what a caller claims.
    pub enum Evidence {
        AgentInferred,
        ToolObserved,
        OutcomeConfirmed,
        TestProven,
        SystemConfigured,
        UserStated,
    }
}

named_enum! {
    pub enum Channel {
        Hook,
        /// A person's terminal.
        Cli,
        /// The CLI, run from an agent's shell.
        AgentShell,
        Mcp,
        /// Whoever holds the token of a server that the user started.
        Http,
        /// Engram's own upkeep.
        Upkeep,
    }
}

impl Channel {
    pub fn is_agent(self) -> bool {
        matches!(self, Self::AgentShell | Self::Mcp)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    pub channel: Channel,
    /// The agent or person behind it.
    pub actor: Redacted,
    pub session_id: Option<Id>,
    pub project: Option<Redacted>,
    /// The agent that the user typed it to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Redacted>,
    /// A name that the caller gave itself, and that nothing vouches for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed_as: Option<Redacted>,
}

impl Source {
    /// The actor's name for the person at the keyboard.
    pub const USER: &str = "user";

    pub fn new(channel: Channel, actor: Redacted) -> Self {
        Self { channel, actor, session_id: None, project: None, via: None, signed_as: None }
    }

    pub fn in_session(self, session: Option<&Session>) -> Self {
        let project = session.and_then(|session| session.project.clone());
        Self { session_id: session.map(|session| session.id.clone()), project, ..self }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    #[default]
    Plain,
    Lesson(Lesson),
    Rule(Rule),
    Dispute(super::Dispute),
    /// A failure that passed when it was simply run again.
    Flaky(Box<Signature>),
}

#[derive(Debug, Clone)]
pub struct Memory {
    /// Its place in the store; zero until it is saved.
    pub row: i64,
    pub id: Id,
    pub scope: ScopeId,
    pub kind: Kind,
    pub state: State,
    pub evidence: Evidence,
    pub pinned: bool,
    /// Silent everywhere until it is restored.
    pub forgotten: bool,
    pub content: Redacted,
    /// What a duplicate shares with it. Only a rule's changes when the content is edited.
    pub key: Fingerprint,
    pub detail: Detail,
    pub tags: Vec<Tag>,
    pub source: Source,
    /// Why it is in its present state, when that needs saying.
    pub reason: Option<Reason>,
    pub standing: Standing,
    pub created_at: Timestamp,
    /// When evidence last spoke for it.
    pub confirmed_at: Timestamp,
}

impl Memory {
    /// It starts in the inbox when nothing but an agent's word backs it.
    pub fn new(
        scope: ScopeId,
        kind: Kind,
        content: Redacted,
        evidence: Evidence,
        source: Source,
        now: Timestamp,
    ) -> Self {
        let mut standing = Standing::default();
        standing.see(source.session_id.as_ref(), now);
        Self {
            row: 0,
            id: Id::new(if kind == Kind::Lesson { Prefix::Lesson } else { Prefix::Memory }),
            scope,
            kind,
            state: if evidence == Evidence::AgentInferred { State::Raw } else { State::Active },
            evidence,
            pinned: false,
            forgotten: false,
            key: Self::key_of(&content),
            content,
            detail: Detail::Plain,
            tags: Vec::new(),
            source,
            reason: None,
            standing,
            created_at: now,
            confirmed_at: now,
        }
    }

    pub fn key_of(content: &str) -> Fingerprint {
        Fingerprint::of(content.to_lowercase().split_whitespace().map(|word| word.trim_end_matches(['.', ',', '!'])))
    }

    /// Sends it to the inbox, whatever its evidence.
    pub fn hold_for_review(&mut self, reason: impl Into<Reason>) {
        self.state = State::Raw;
        self.reason = Some(reason.into());
    }

    /// Whether it may be put in front of an agent.
    pub fn is_live(&self) -> bool {
        self.state.is_live() && !self.forgotten
    }

    /// Whether it is a preference or a correction, which holds whatever the task.
    pub fn is_standing_rule(&self) -> bool {
        matches!(self.kind, Kind::Preference | Kind::Correction)
    }

    /// Whether the user wrote or approved its very words. Only such a rule can stop a call.
    pub fn is_users_own_rule(&self) -> bool {
        self.rule()
            .is_some_and(|rule| rule.is_approved || (self.evidence == Evidence::UserStated && rule.quote.is_none()))
    }

    /// Whether it tells an agent to take care, rather than only informing it.
    pub fn is_caution(&self) -> bool {
        matches!(self.kind, Kind::Warning | Kind::RejectedApproach | Kind::Correction)
    }

    /// Whether it ages slowly. Pins, warnings and rules stay true even if they do not come up for a long time.
    pub fn fades_slowly(&self) -> bool {
        let is_about_safety = self.kind == Kind::Warning && !matches!(self.detail, Detail::Flaky(_));
        self.pinned || is_about_safety || self.is_standing_rule()
    }

    /// Whether it has had at least two more reports of harm than of help.
    pub fn is_discredited(&self) -> bool {
        self.standing.harmful >= 2 + self.standing.helpful
    }

    /// Whether a person pinned or reworded it, so that nothing automatic may take its place.
    pub fn is_users_choice(&self) -> bool {
        self.pinned || self.lesson().is_some_and(|lesson| lesson.reworded_fix.is_some())
    }

    /// Whether a lesson has earned being told before its error happens: a model worded it, its error dictates it, or
    /// its remedy held in two sessions. An edit never has, since Engram cannot tell whether one is harmless.
    pub fn may_be_told_ahead(&self) -> bool {
        let Some(lesson) = self.lesson() else { return false };
        let (lead, has_recurred) = (lesson.lead(), self.standing.sessions > 1);
        let is_dictated = lead.fix.change.as_ref().is_some_and(|change| lead.dictates(change));
        let is_earned = match lesson.kind() {
            LessonKind::Worded | LessonKind::Spelling | LessonKind::Lint | LessonKind::Fixer => true,
            LessonKind::Limit => has_recurred || !lead.proof.is_empty() || lead.error.subject.is_some(),
            LessonKind::Variant if lead.proof.is_empty() => {
                is_dictated || (has_recurred && lead.error.is_about_invocation())
            }
            LessonKind::Variant => lesson.has_held() && lead.fix.edits.is_empty(),
            LessonKind::Step => lesson.has_held(),
            LessonKind::Reported => lead.is_reported_respelling() || (has_recurred && self.standing.proofs > 1),
            LessonKind::Edit | LessonKind::DeadEnd => lesson.reworded_fix.is_some() && has_recurred,
        };
        self.pinned || (is_earned && (!lesson.needs_judging || lesson.own_words().is_some()))
    }

    /// Whether a lesson has a remedy that a run proved or its error dictates, and that few later runs spoke against.
    pub fn has_sound_remedy(&self) -> bool {
        let Standing { proofs, misses, refutations, .. } = self.standing;
        let has_remedy = |lesson: &Lesson| lesson.wording.is_some() || !lesson.lead().fix.is_empty();
        let is_worded = self.lesson().is_some_and(|lesson| lesson.wording.is_some());
        self.lesson().is_some_and(has_remedy)
            && self.advice().is_some()
            && proofs.max(is_worded.into()) > 2 * (misses + refutations)
            && !self.is_discredited()
    }

    /// Whether a lesson is sure enough to block a tool call. It must pass [`Self::may_be_told_ahead`], and either its
    /// remedy got past the error in two sessions or `case` is a [`LessonKind::Spelling`], whose error dictates the fix.
    pub fn may_deny(&self, case: &Case) -> bool {
        self.lesson().is_some_and(|lesson| lesson.has_held() || case.kind() == LessonKind::Spelling)
            && self.may_be_told_ahead()
    }

    /// What backs the words that agents are told. The test that proved a lesson did not prove a person's rewording.
    pub fn backing(&self) -> Evidence {
        let is_reworded = self.lesson().is_some_and(|lesson| lesson.reworded_fix.is_some());
        let is_of_the_run = (Evidence::ToolObserved..=Evidence::TestProven).contains(&self.evidence);
        if is_reworded && is_of_the_run { Evidence::UserStated } else { self.evidence }
    }

    /// Who stated it, where and when.
    pub fn citation(&self) -> String {
        let session = self.source.session_id.as_ref().map(|id| format!(" in {}", id.short())).unwrap_or_default();
        format!("{}, {}{session}, {}", self.backing(), self.source.actor, self.created_at.date())
    }

    pub fn lesson(&self) -> Option<&Lesson> {
        if let Detail::Lesson(lesson) = &self.detail { Some(lesson) } else { None }
    }

    /// The text that `edit` replaces: a lesson's fix, or any other memory's content.
    pub fn wording(&self) -> Redacted {
        self.lesson().map_or_else(|| self.content.clone(), |lesson| lesson.fix_of(lesson.lead()).into())
    }

    /// The line that tells a lesson, if anything useful can be said of it.
    pub fn advice(&self) -> Option<String> {
        self.lesson().and_then(|lesson| lesson.advice(lesson.lead()).pop())
    }

    pub fn rule(&self) -> Option<&Rule> {
        if let Detail::Rule(rule) = &self.detail { Some(rule) } else { None }
    }

    pub fn tagged(&self, kind: TagKind) -> impl Iterator<Item = &Redacted> {
        self.tags.iter().filter(move |tag| tag.kind == kind).map(|tag| &tag.value)
    }

    pub fn add_tags(&mut self, tags: impl IntoIterator<Item = Tag>) {
        const MAX_TAGS: usize = 48;
        for tag in tags {
            if !tag.value.is_empty() && !self.tags.contains(&tag) && self.tags.len() < MAX_TAGS {
                self.tags.push(tag);
            }
        }
    }

    /// Sets the card, and the content and tags that follow from it.
    pub fn set_lesson(&mut self, lesson: Lesson) {
        let lead = lesson.lead();
        let trigger = lead.trigger.as_ref().map_or("Failure".to_owned(), |call| format!("`{call}` failed"));
        let wrong = lead.wrong_approach().map(|wrong| format!(" Did not help: {wrong}.")).unwrap_or_default();
        let proof = if lead.proof.is_empty() || lesson.reworded_fix.is_some() {
            String::new()
        } else {
            format!(" Proof: `{}` passed.", lead.proof.join("`, `"))
        };
        let (failure, fix) = (lead.failure(), lesson.fix_of(lead));
        let (failure, fix) = (failure.trim_end_matches('.'), fix.trim_end_matches('.'));
        self.content = format!("{trigger}: {failure}.{wrong} Fix: {fix}.{proof}").into();
        for case in &lesson.cases {
            let subject = if case.error.nature == Nature::Test { TagKind::Test } else { TagKind::Symbol };
            self.add_tags(case.files().map(|file| Tag::new(TagKind::File, file)));
            self.add_tags(case.trigger.iter().map(|call| Tag::new(TagKind::Command, &call.head())));
            self.add_tags(case.error.subject.iter().map(|name| Tag::new(subject, name)));
            self.add_tags([Tag::new(TagKind::Error, &case.error.line)]);
        }
        self.detail = Detail::Lesson(lesson);
    }

    /// The text that a provider embeds. For a lesson it is only the failure, since that is what a prompt would
    /// describe.
    pub fn gist(&self) -> String {
        self.lesson().map_or_else(|| self.content.to_string(), |lesson| lesson.lead().failure())
    }

    /// Whether search finds both under the same terms.
    pub fn has_words_of(&self, other: &Self) -> bool {
        let goals = [self, other].map(|memory| memory.lesson().and_then(|lesson| lesson.goal.as_ref()));
        self.content == other.content && self.tags == other.tags && goals[0] == goals[1]
    }

    /// The terms under which search finds it.
    pub fn terms(&self) -> Vec<String> {
        let mut all = terms::terms(&self.content);
        let goal = self.lesson().and_then(|lesson| lesson.goal.as_ref());
        for term in self.tags.iter().map(|tag| &tag.value).chain(goal).flat_map(|text| terms::terms(text)) {
            if !all.contains(&term) {
                all.push(term);
            }
        }
        all
    }

    /// The keys under which an error, a command or a file finds it.
    pub fn cues(&self) -> Vec<Fingerprint> {
        let mut keys: Vec<Fingerprint> = self.tags.iter().map(|tag| Cue::Tag(tag).key()).collect();
        keys.extend(self.tags.iter().filter_map(Tag::entity).map(|entity| Cue::Entity(entity).key()));
        keys.extend(self.pinned.then(|| Cue::Pinned.key()));
        keys.extend(self.tagged(TagKind::File).filter(|_| self.is_caution()).map(|file| Cue::Caution(file).key()));
        match &self.detail {
            Detail::Plain | Detail::Dispute(_) => {}
            Detail::Flaky(error) => keys.push(Cue::Error(error.identity()).key()),
            Detail::Rule(rule) => keys.extend(rule.cues()),
            Detail::Lesson(lesson) => {
                keys.extend(lesson.cues());
                // A lint waits for the first edit in its language.
                let waits = lesson.lead().kind() == LessonKind::Lint && lesson.lead().language().is_some();
                if self.may_be_told_ahead() && (self.pinned || !waits) {
                    keys.push(Cue::Ahead.key());
                }
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The memories, with the highest [`Self::priority`] first. Equals keep their order.
    pub fn by_priority(memories: Vec<Self>) -> Vec<Self> {
        let mut ranked: Vec<(f64, Self)> = memories.into_iter().map(|memory| (memory.priority(), memory)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, memory)| memory).collect()
    }

    /// A number that orders memories by how often and how lately they came up. It is the logarithm of a sum in which
    /// later sightings weigh exponentially more, so the stored value needs no update as time passes.
    pub fn priority(&self) -> f64 {
        let is_one_off = self.lesson().is_some() && !self.may_be_told_ahead();
        let level = |at: &Timestamp| at.days_since(Timestamp(0)) / weights::PRIORITY_DAYS;
        let sightings =
            || self.standing.seen.iter().chain(&self.standing.avoided_at).chain([&self.confirmed_at]).map(level);
        let latest = sightings().fold(0.0, f64::max);
        latest
            + self.head_start()
            + libm::log(sightings().map(|level| libm::exp(level - latest)).sum())
            + if self.pinned {
                weights::PRIORITY_OF_A_PIN
            } else if is_one_off {
                weights::PRIORITY_OF_A_ONE_OFF
            } else {
                0.0
            }
    }
}
