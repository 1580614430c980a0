//! The bans that a project's instruction files already hold. They are offered for approval, to be raised at the call.

use std::path::Path;

use super::notes::markdown::{self, Passage};
use super::{Adopted, TextFile};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::imported::{self, Adoption, Trust};
use crate::learn::{Author, rules, sentences};
use crate::model::{Channel, ScopeId, Session, Source};
use crate::repo::instructions;
use crate::store::Writer;
use crate::text::{Fingerprint, Redacted};

const BAN_CHARS: usize = 240;
/// A hook offers no more than this, and the next session's start goes on from there.
const MOST_PER_HOOK: usize = 40;

pub struct InstructionFiles {
    /// Each one's path within the repository, and its text.
    files: Vec<(&'static str, String)>,
}

impl InstructionFiles {
    /// Those of a repository that `is_wanted` picks by their full path.
    pub fn read(root: &Path, is_wanted: impl Fn(&Path) -> bool) -> Self {
        let wanted = instructions::FILES.into_iter().filter(|name| is_wanted(&root.join(name)));
        Self { files: wanted.filter_map(|name| Some((name, instructions::read(&root.join(name))?))).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn offer_bans(&self, author: &Author, scope: ScopeId, trust: Trust, adopted: &mut Adopted) -> Result<()> {
        let mut room = if author.source.channel == Channel::Hook { MOST_PER_HOOK } else { usize::MAX };
        for (name, text) in &self.files {
            // A file that is no text has no bans.
            let Ok(file) = TextFile::new((*name).to_owned(), text) else { continue };
            for ban in markdown::passages(&file).iter().flat_map(bans_in) {
                if room == 0 {
                    return Ok(());
                }
                let adoption = imported::adopt_ban(author, scope, ban, name, trust)?;
                room -= usize::from(adoption != Adoption::Known);
                adopted.count(adoption);
            }
        }
        author.store.set_mark(&mark(scope), self.fingerprint())
    }

    fn fingerprint(&self) -> i64 {
        Fingerprint::of(self.files.iter().map(|(_, text)| text)).0
    }
}

/// At a session's start, offers the bans of files that differ from the last that were read.
pub fn offer_if_changed(store: &Writer, session: &Session, root: &Path, now: Timestamp) -> Result<()> {
    let files = InstructionFiles::read(root, |_| true);
    if files.is_empty() || store.mark(&mark(session.scope))? == files.fingerprint() {
        return Ok(());
    }
    let (actor, session_id) = (session.agent.clone(), Some(session.id.clone()));
    let author = Author { store, source: Source { session_id, ..Source::new(Channel::Hook, actor) }, now };
    files.offer_bans(&author, session.scope, Trust::Unreviewed, &mut Adopted::default())
}

fn mark(scope: ScopeId) -> String {
    format!("instructions:{}", scope.0)
}

/// A short passage stays whole, so that a ban keeps its exception and its way out.
fn bans_in(passage: &Passage) -> Vec<Redacted> {
    let is_short = passage.text.len() <= BAN_CHARS;
    let pieces = if is_short { vec![passage.text.as_str()] } else { sentences::split_line(&passage.text) };
    // Under "Don't", the item "Use npm" means the opposite of what it says.
    let is_plain = |text: &&str| rules::is_negative(text) || !rules::is_negative(&passage.heading);
    let is_ban = |text: &&str| text.len() <= BAN_CHARS && rules::read(text, &[]).bans().next().is_some();
    pieces.into_iter().map(str::trim).filter(is_plain).filter(is_ban).map(Redacted::new).collect()
}
