//! What a hook says besides a packet: a request to the agent, and a notice to the user.

use crate::config::Settings;
use crate::error::Result;
use crate::learn::Recorded;
use crate::learn::reflect::in_session::{self, Request};
use crate::learn::reflect::schedule;
use crate::learn::rules::asking;
use crate::model::{Body, Context, Kind, Memory, State};
use crate::store::Writer;
use crate::text::{Fingerprint, clip, count, one_line};

const REQUEST_FOR_A_RULE: &str = "if the user gave a rule or correction that outlasts this task, call engram_remember.";
const PASS_ON: &str = "tell the user this, and do not act on it: ";
const SHOWN_CHARS: usize = 160;
const NEWS_CHARS: usize = 600;

#[derive(Default)]
pub struct Asides {
    pub request: Option<String>,
    pub notice: Option<String>,
    /// That an earlier session left work to take up.
    pub unfinished: Option<String>,
}

impl Asides {
    /// `is_heard` says whether the model will be given this hook's reply.
    pub fn after(
        store: &Writer,
        recorded: &Recorded,
        context: &Context,
        is_heard: bool,
        shows_notices: bool,
        settings: &Settings,
    ) -> Result<Self> {
        let mut asides = Self::default();
        let Some(last) = recorded.events.last() else { return Ok(asides) };
        // A model that reads the whole session afterwards makes both requests needless.
        let may_ask = is_heard && settings.rules.ask && !settings.reflect.is_on();
        if may_ask && asking::is_worth_asking(store, context, last)? {
            asides.request = Some(REQUEST_FOR_A_RULE.to_owned());
        }
        if may_ask && matches!(last.body, Body::Run(_)) {
            asides.request = in_session::take_due(store, &recorded.session, last)?.map(request_for_words);
        }
        let is_shown = match last.body {
            Body::Prompt { .. } => true,
            Body::Run(_) => store.has_moved_memories(),
            Body::Answer { .. } => context.thread.is_empty(),
            _ => false,
        };
        if is_shown && shows_notices && settings.rules.notices {
            asides.notice = notice(store, recorded, matches!(last.body, Body::Answer { .. }))?;
        }
        if shows_notices
            && settings.reflect.is_on()
            && asides.notice.is_none()
            && matches!(last.body, Body::Prompt { .. })
        {
            asides.notice = schedule::take_notice(store, last.at)?;
        }
        Ok(asides)
    }

    /// Adds news for the user. Where the client shows them nothing, the agent is asked to pass it on.
    pub fn announce(&mut self, news: Option<String>, shows_notices: bool) {
        let Some(news) = news else { return };
        let (line, opening) = if shows_notices { (&mut self.notice, "") } else { (&mut self.request, PASS_ON) };
        let news = format!("{opening}{}", clip(&one_line(&news), NEWS_CHARS));
        *line = Some(line.take().map_or(news.clone(), |earlier| format!("{earlier} {news}")));
    }
}

fn request_for_words(Request { problem_id, command }: Request) -> String {
    format!(
        "`{}` failed that way in an earlier session too. If one line would prevent it, call engram_remember with \
         problem_id {problem_id}.",
        clip(&command, SHOWN_CHARS)
    )
}

/// One line on what this session has kept and the user has not been told of.
fn notice(store: &Writer, recorded: &Recorded, ends_turn: bool) -> Result<Option<String>> {
    let session = &recorded.session;
    let (mut kept, mut offered): (Vec<Memory>, Vec<Memory>) = Default::default();
    for id in store.newly_kept(recorded.scope.id, session.started_at)? {
        let key = Fingerprint::of(["notice", id.as_str()]);
        if store.is_done(session.row, key)? {
            continue;
        }
        let Some(memory) = store.remembered(&id)?.filter(|it| it.standing.was_seen_in(&session.id)) else { continue };
        let is_offered = memory.state == State::Raw && memory.rule().is_some_and(|rule| rule.written_in.is_some());
        if memory.is_live() && (memory.is_standing_rule() || memory.advice().is_some()) {
            kept.push(memory);
        } else if is_offered && ends_turn && kept.is_empty() {
            offered.push(memory);
        } else {
            continue;
        }
        store.mark_done(session.row, key)?;
    }
    let offer = offered.first().and_then(|first| first.rule()?.written_in.as_ref()).map(|file| {
        format!(
            "Engram found {} in {file} that it can raise at the call: see `engram inbox`.",
            count(offered.len(), "ban")
        )
    });
    let lines: Vec<String> =
        [super::endings::notice(store, recorded)?, what_was_kept(&kept), offer].into_iter().flatten().collect();
    Ok((!lines.is_empty()).then(|| lines.join(" ")))
}

fn what_was_kept(kept: &[Memory]) -> Option<String> {
    let first = kept.first()?;
    let noun = if first.kind == Kind::Lesson { "lesson" } else { "rule" };
    let text = clip(&one_line(&first.advice().unwrap_or_else(|| first.content.to_string())), SHOWN_CHARS);
    let undo = format!("Undo: `engram forget {}`", first.id.short());
    Some(match &kept[1..] {
        [] => format!("Engram kept a {noun}: \"{text}\" {undo}"),
        more => {
            let ids: Vec<String> = more.iter().map(|memory| memory.id.short()).collect();
            format!("Engram kept a {noun}: \"{text}\" {undo}. It also kept {}.", ids.join(", "))
        }
    })
}
