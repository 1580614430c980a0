//! A memory's states, and which action leads from which to which.

use super::{Evidence, Kind, Memory, Reason, named_enum};
use crate::error::{Error, Result};

named_enum! {
    pub enum State {
        /// In the inbox, and never injected.
        Raw,
        Active,
        Reinforced,
        Superseded,
        Contradicted,
        Archived,
    }
}

impl State {
    pub const LIVE: [Self; 2] = [Self::Active, Self::Reinforced];

    pub fn is_live(self) -> bool {
        Self::LIVE.contains(&self)
    }
}

named_enum! {
    /// Every change to a memory is one of these, and leaves an audit row.
    pub enum Action {
        Create,
        Approve,
        Reject,
        Reinforce,
        Supersede,
        Contradict,
        Archive,
        /// Archived because its wrong form now works.
        Retire,
        /// Brought back because its failure returned.
        Revive,
        Pin,
        Unpin,
        Edit,
        Feedback,
        /// Something that happened was counted for or against it.
        Outcome,
        Merge,
        Forget,
        Restore,
        Purge,
        /// A ruling was taken back, and it waits in the inbox again.
        Undo,
        /// Reported as harmful, so it waits in the inbox.
        Suspend,
    }
}

impl Memory {
    /// Applies the action's effect on state and flags, or refuses and changes nothing.
    pub fn apply(&mut self, action: Action) -> Result<()> {
        use State::{Active, Archived, Contradicted, Raw, Reinforced, Superseded};
        let id = self.id.short();
        let refuse =
            |is: &str, next_step: String| Err(Error::conflict(format!("cannot {action} {id}: it is {is}"), next_step));
        let restore = || format!("Run `engram restore {id}` first.");
        let look = || format!("Run `engram memory {id}` to see its history.");
        self.state = match (action, self.state) {
            (Action::Purge, state) => state,
            (Action::Restore, state) if self.forgotten => state,
            (Action::Forget, _) if self.forgotten => {
                return refuse("already forgotten", "Add --purge to erase it.".to_owned());
            }
            _ if self.forgotten => return refuse("forgotten", restore()),
            (Action::Pin, _) if self.pinned => return refuse("already pinned", look()),
            (Action::Unpin, _) if !self.pinned => return refuse("not pinned", look()),
            (
                Action::Create | Action::Unpin | Action::Edit | Action::Feedback | Action::Outcome | Action::Forget,
                state,
            ) => state,
            (Action::Undo, state) if state != Raw => Raw,
            (Action::Suspend, Active | Reinforced) => Raw,
            (Action::Pin, state @ (Active | Reinforced)) => state,
            (Action::Approve, Raw)
            | (Action::Revive, Archived)
            | (Action::Restore, Archived | Superseded | Contradicted) => Active,
            (Action::Reinforce, Active | Reinforced) => Reinforced,
            (Action::Supersede | Action::Merge, Raw | Active | Reinforced | Contradicted) => Superseded,
            (Action::Contradict, Raw | Active | Reinforced) => Contradicted,
            (Action::Reject, Raw) | (Action::Retire, Active | Reinforced) => Archived,
            (Action::Archive, state) if state != Archived => Archived,
            (Action::Pin | Action::Reinforce, Raw) => {
                return refuse("in the inbox", format!("Run `engram inbox approve {id}` first."));
            }
            (Action::Pin | Action::Reinforce, state) => return refuse(state.into(), restore()),
            (Action::Approve | Action::Reject, state) => {
                return refuse(
                    &format!("{state}, not in the inbox"),
                    "Run `engram inbox` to see what waits.".to_owned(),
                );
            }
            (_, state) => return refuse(state.into(), look()),
        };
        // An approved lesson from a file is neither an agent's inference nor proven here, so it counts as configured.
        if action == Action::Approve
            && self.kind == Kind::Lesson
            && matches!(self.reason, Some(Reason::Unreviewed | Reason::Changed))
        {
            self.evidence = self.evidence.max(Evidence::SystemConfigured);
        }
        self.forgotten = matches!(action, Action::Forget | Action::Purge);
        self.pinned = self.state.is_live() && action != Action::Unpin && (self.pinned || action == Action::Pin);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Timestamp;
    use crate::model::{Channel, ScopeId, Source};

    #[test]
    fn no_sequence_of_actions_breaks_the_invariants() {
        use Action::*;
        let actions = [
            Approve, Reject, Reinforce, Supersede, Contradict, Archive, Retire, Revive, Pin, Unpin, Edit, Feedback,
            Forget, Restore, Undo,
        ];
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..500 {
            let source = Source::new(Channel::Mcp, "test".into());
            let mut memory =
                Memory::new(ScopeId::GLOBAL, Kind::Fact, "x".into(), Evidence::AgentInferred, source, Timestamp(0));
            for _ in 0..20 {
                let action = actions[random.usize(..actions.len())];
                let before = (memory.state, memory.pinned, memory.forgotten);
                let was_live = memory.is_live();
                if memory.apply(action).is_err() {
                    assert_eq!((memory.state, memory.pinned, memory.forgotten), before);
                }
                assert!(!memory.pinned || memory.state.is_live());
                assert!(was_live || !memory.is_live() || matches!(action, Approve | Revive | Restore), "{action}");
            }
        }
    }
}
