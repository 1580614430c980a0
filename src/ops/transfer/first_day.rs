//! What a person at a terminal is offered after `setup` and `import`: the import, reflection on it, and a pass over the
//! lines for the instruction file. Each step needs its own yes, and the last can be reached without the others.

use super::import::{Import, lines_for_agents};
use crate::error::Result;
use crate::ops::reflect::{Reflect, TOKENS_A_SESSION};
use crate::ops::rules::Promote;
use crate::ops::view::{Print, Show, View};
use crate::ops::wiring::confirm;
use crate::ops::{App, Operation};
use crate::text::count;
use crate::transfer::repeats::Repeats;
use crate::transfer::sessions::PastSession;

/// Asks only if this repository has past sessions that the store does not know.
pub fn offer_import(app: &App, print: Print) -> Result<()> {
    let (store, own) = (app.reader()?, app.repo.aliases());
    let mut sessions = PastSession::find(&app.config);
    sessions.retain(|past| past.belongs_to(&own));
    let mut unknown = 0_usize;
    for main in sessions.iter().map(PastSession::main) {
        unknown += usize::from(store.agent_session(main.agent(), &main.header.session)?.is_none());
    }
    if unknown == 0 || store.find_scope(&own)?.paused {
        return Ok(());
    }
    if !agrees(&format!("Learn from {} of this repository now?", count(unknown, "past session"))) {
        return print(&View::default().hint("`engram import --apply` does it later."));
    }
    let mut imported = Import::of_this_repository().run(app)?;
    if offer_reflection(app, print)? {
        imported.recount(app, &sessions)?;
    }
    app.link_newest();
    app.embed_newest();
    print(&imported.show(app.now()))?;
    offer_review(app, print)
}

pub fn after_import(app: &App, print: Print) -> Result<()> {
    if offer_reflection(app, print)? {
        // The report above had the lines as they were before a model worded them.
        let (store, mut repeats) = (app.reader()?, Repeats::default());
        repeats.add(&store, &app.scope(&store, None, None)?, &app.repo.place(&app.config.home))?;
        print(&lines_for_agents(&repeats))?;
    }
    offer_review(app, print)
}

/// Returns whether it ran. A model that does not answer is reported, and stops none of the other steps.
fn offer_reflection(app: &App, print: Print) -> Result<bool> {
    let (store, settings) = (app.reader()?, &app.config.settings.reflect);
    let waiting = store.unread_sessions(Some(app.scope(&store, None, None)?.id))?.len();
    if !settings.is_on() || waiting == 0 {
        return Ok(false);
    }
    let (sessions, tokens) = (count(waiting, "session"), waiting * TOKENS_A_SESSION);
    if !agrees(&format!("Reflect on {sessions} now, for about {tokens} tokens?")) {
        let by_itself = if settings.background { " It also goes on by itself, within the daily cap." } else { "" };
        print(&View::default().hint(format!("`engram reflect` does it later.{by_itself}")))?;
        return Ok(false);
    }
    print(&match Reflect::of_folder(&app.repo.root).run(app) {
        Ok(reflection) => reflection.totals(),
        Err(error) => View::default()
            .text(format!("Reflection stopped: {}", error.cause))
            .hint(format!("{} `engram reflect` goes on from there.", error.next_step)),
    })?;
    Ok(true)
}

fn offer_review(app: &App, print: Print) -> Result<()> {
    let review = Promote::by_review();
    let lines = review.count_unwritten(app)?;
    if lines == 0 {
        return Ok(());
    }
    if !agrees(&format!("Go through {} for the instruction file?", count(lines, "line"))) {
        return print(&View::default().hint("`engram promote --review` does it later."));
    }
    print(&review.run(app)?.show(app.now()))
}

fn agrees(question: &str) -> bool {
    eprintln!();
    confirm(question) == Some(true)
}
