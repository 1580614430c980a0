//! Keeps the rules that the hooks hear in a prompt.

use super::detection::{self, Heard, Strength};
use super::{draft, is_for_all_projects, rivals};
use crate::error::Result;
use crate::learn::Author;
use crate::learn::admit::{self, Admission, Admitted};
use crate::model::{Action, Body, Channel, Context, Event, Evidence, Memory, ScopeId, State};
use crate::store::Store;
use crate::text::Redacted;

/// Learns and lifts rules from a prompt that a person typed.
pub fn learn(author: &Author, context: &Context, event: &Event, prompt: &Redacted) -> Result<()> {
    super::read_again(author)?;
    let author = &author.as_user();
    for lift in detection::hear_lifts(prompt) {
        rivals::lift(author, event.scope, &lift)?;
    }
    for Heard { text, strength } in detection::hear(prompt, has_acted(author.store, context, event)?) {
        let scope = if is_for_all_projects(&text) { ScopeId::GLOBAL } else { event.scope };
        let rule = draft(author, scope, text.into(), Evidence::UserStated, &[]);
        let kept = match strength {
            Strength::Lasting => keep_lasting(author, rule)?,
            _ => keep_unsure(author, rule, strength)?,
        };
        kept.map_or(Ok(()), |rule| author.store.add_sources(&rule, &[event.seq]))?;
    }
    Ok(())
}

/// Puts the rules in a prompt that no person typed into the inbox. In a headless session, as under `claude -p`, a
/// program may be passing on a person's words.
pub fn offer(author: &Author, context: &Context, event: &Event, prompt: &Redacted) -> Result<()> {
    let mut heard = if context.thread.is_empty() { detection::hear(prompt, false) } else { Vec::new() };
    heard.retain(|rule| rule.strength == Strength::Lasting);
    if heard.is_empty() || author.store.has_typed_prompt(context.session)? {
        return Ok(());
    }
    for Heard { text, .. } in heard {
        let mut rule = draft(author, event.scope, text.into(), Evidence::AgentInferred, &[]);
        rule.hold_for_review("it was in a prompt that a program gave to an agent");
        if let Some(Admitted { memory, admission: Admission::Created }) = admit::admit(author, rule)? {
            author.store.add_sources(&memory, &[event.seq])?;
        }
    }
    Ok(())
}

/// Whether the session had got past its start when the prompt came.
pub(super) fn has_acted(store: &Store, context: &Context, prompt: &Event) -> Result<bool> {
    let earlier = store.thread_events(context, 0..=prompt.seq - 1, 3)?;
    Ok(earlier.iter().any(|event| !matches!(event.body, Body::Start)))
}

fn keep_lasting(author: &Author, rule: Memory) -> Result<Option<Memory>> {
    let twin = admit::same_as(author, &rule)?;
    let ending = twin.as_ref().map(|twin| author.store.last_ending(twin)).transpose()?.flatten();
    // An old transcript must not undo what the user has decided since.
    if ending.is_some_and(|ending| ending.at > author.now) {
        return Ok(None);
    }
    Ok(super::keep_stated(author, rule)?.map(|admitted| admitted.memory))
}

/// Stores a rule that the user may have meant for one task only. The first time, it waits in the inbox. Said again in
/// another session, it is approved, unless `strength` is `Doubtful`. A matching live rule is reinforced instead, and an
/// ended one is restored if `may_return` allows it. Returns the rule, or `None` if nothing changed.
fn keep_unsure(author: &Author, mut new: Memory, strength: Strength) -> Result<Option<Memory>> {
    let said = new.stances();
    let mut twins = super::similar_rules(author, &new)?;
    // Once "use pnpm" has been said, "stop using npm, use pnpm" says it again.
    let is_part = |known: &Memory| is_unconfirmed(known) && said.covers(&known.stances());
    twins.retain(|known| super::says_it(known, &new) || is_part(known));
    // A rule that an agent or a program left in the inbox does not count as the user having said it once.
    twins.retain(|known| known.state != State::Raw || known.forgotten || is_unconfirmed(known));
    let Some(mut known) = twins.into_iter().max_by_key(|known| (known.is_live(), is_unconfirmed(known))) else {
        if author.store.tombstone(new.scope, new.key)?.is_some_and(|purged| purged > author.now) {
            return Ok(None);
        }
        new.hold_for_review("it may have been meant for one task");
        author.create(&mut new)?;
        return Ok(Some(new));
    };
    let action = match () {
        () if known.is_live() => Action::Reinforce,
        () if strength == Strength::Doubtful => return Ok(None),
        () if is_unconfirmed(&known) => Action::Approve,
        () if super::may_return(author, &known)? => Action::Restore,
        // What the user rejected or lifted comes back only through plainly lasting words.
        () => return Ok(None),
    };
    if !known.standing.see(author.source.session_id.as_ref(), author.now) {
        return Ok(None);
    }
    author.change(&mut known, action, Some("the user said it again in another session"))?;
    admit::displace_older(author, &known)?;
    Ok(Some(known))
}

/// Whether the user has said it, and it waits for them to say it again.
pub(super) fn is_unconfirmed(memory: &Memory) -> bool {
    let is_heard = memory.source.channel == Channel::Hook && memory.evidence == Evidence::UserStated;
    is_heard && memory.state == State::Raw && !memory.forgotten
}
