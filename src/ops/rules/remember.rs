//! `remember`: a rule as the user typed it, or in an agent's words with their ground.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::EndedRule;
use crate::agents;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::reflect::in_session;
use crate::learn::rules::asking;
use crate::learn::rules::grounding::{self, Wording};
use crate::learn::{Admission, Admitted, govern, rules};
use crate::model::{Action, Body, Channel, Event, Id, ScopeId, Session, State, Tag};
use crate::ops::inputs::{self, Subjects};
use crate::ops::records::triggers_of;
use crate::ops::view::{Show, View, list};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{Filter, Store, Writer};
use crate::text::Redacted;

const WORDING_CHARS: usize = 300;
/// How far back a quotation is looked for.
const QUOTED_DAYS: u32 = 7;
const QUOTED_PROMPTS: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    /// The rule, as one short sentence that makes sense in any later session
    #[serde(alias = "content")]
    text: String,
    /// The user's own words that state it, copied exactly and untranslated
    quote: Option<String>,
    /// In place of a quote, the id of the problem that Engram asked about; the text then says what avoids it
    problem_id: Option<String>,
    /// `global` if it is for all projects; by default this repository
    scope: Option<String>,
    /// Mark it as the project's, so that `sync` and packs carry it
    #[serde(default)]
    share: bool,
    /// Commands that trigger it, in place of those that its words name
    #[serde(default)]
    commands: Vec<String>,
    /// Files whose editing triggers it
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Remembered {
    id: Id,
    content: Redacted,
    state: State,
    forgotten: bool,
    admission: Admission,
    /// Why it waits in the inbox, if it does.
    reason: Option<Redacted>,
    /// Whether it holds in all projects.
    global: bool,
    triggers: Vec<String>,
    /// The rules that it reversed or lifted, which are now out of use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ended: Vec<EndedRule>,
    /// What the inbox now asks about it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    questions: Vec<Redacted>,
}

impl Operation for Remember {
    const SPEC: Spec =
        Spec::new(Group::Write, "remember", "Keep a user's rule or correction for later sessions; not for one task")
            .example("\"Never push to main\"")
            .positional(&["text"])
            .tool("remember")
            .core(&["text", "quote", "problem_id", "scope"])
            .reserved(&["share"])
            .writes()
            .routes(&[Route::post("rules")]);
    type Output = Remembered;

    fn run(mut self, app: &App) -> Result<Remembered> {
        let text = inputs::text("text", &self.text)?;
        let (commands, files) = (std::mem::take(&mut self.commands), std::mem::take(&mut self.files));
        let tags = Subjects { commands, files, ..Subjects::default() }.tags(app)?;
        if self.share {
            app.caller.must_be_user("share a rule", "remember TEXT --share")?;
        }
        if self.problem_id.is_some() && !app.caller.channel.is_agent() {
            let next_step = "Run `engram memory ID edit TEXT` to word a lesson yourself.";
            return Err(Error::invalid("a problem's id is for an agent that Engram has asked", next_step));
        }
        let kept = app.write(|store| {
            if app.caller.channel.is_agent() {
                self.by_agent(app, store, text, tags)
            } else {
                self.by_user(app, store, text, &tags)
            }
        })?;
        let Some(Admitted { memory, admission }) = kept else {
            return Err(Error::conflict("this text was purged at a time that is still to come", "Check the clock."));
        };
        let store = app.reader()?;
        let open = store.disputes_about(&memory)?.into_iter().filter(|question| question.state == State::Raw);
        Ok(Remembered {
            ended: EndedRule::by(&store, &memory)?,
            questions: open.map(|question| question.content).collect(),
            triggers: memory.rule().map(triggers_of).unwrap_or_default(),
            global: memory.scope == ScopeId::GLOBAL,
            id: memory.id,
            content: memory.content,
            state: memory.state,
            forgotten: memory.forgotten,
            reason: memory.reason.as_ref().map(Into::into),
            admission,
        })
    }
}

impl Remember {
    fn by_user(&self, app: &App, store: &Writer, text: Redacted, tags: &[Tag]) -> Result<Option<Admitted>> {
        // The inspector always names the repository that is open in it.
        let is_default = self.scope.is_none() || app.caller.channel == Channel::Http;
        let scope = match &self.scope {
            _ if is_default && !self.share && rules::is_for_all_projects(&text) => ScopeId::GLOBAL,
            named => app.ensure_scope(store, named.as_deref(), None)?.id,
        };
        let author = app.author(store, None);
        let mut kept = rules::state(&author, scope, text, app.caller.evidence(), tags)?;
        let Some(Admitted { memory, .. }) = kept.as_mut() else { return Ok(None) };
        // Whoever holds the server's token may approve a rule, so what they add needs no second step.
        if app.caller.channel == Channel::Http && memory.is_live() && !memory.is_users_own_rule() {
            govern::act(&author, memory, Action::Approve, None)?;
        }
        if self.share {
            govern::share(&author, memory, true)?;
        }
        Ok(kept)
    }

    fn by_agent(&self, app: &App, store: &Writer, text: Redacted, tags: Vec<Tag>) -> Result<Option<Admitted>> {
        if text.chars().nth(WORDING_CHARS).is_some() {
            let cause = format!("the wording is longer than {WORDING_CHARS} characters");
            return Err(Error::invalid(cause, "Give one rule in one sentence, and make a call for each."));
        }
        let is_for_all_projects = self.scope.as_deref().map(str::trim) == Some("global");
        // Models offer "project" or "repo" for the default.
        let folder = self.scope.as_deref().filter(|scope| app.repo_of(Some(scope)).is_some());
        let scope = app.ensure_scope(store, folder, None)?;
        if scope.paused {
            return Err(Error::conflict("Engram is paused in this project", "The user can run `engram resume`."));
        }
        if let Some(id) = self.problem_id.as_deref().filter(|id| !id.trim().is_empty()) {
            let session = app.hook_session(store, scope.id, &app.caller.name)?;
            let work_tree = app.repo_of(folder).map_or_else(|| app.repo.root.clone(), |repo| repo.root);
            return in_session::word(&app.author(store, session.as_ref()), scope.id, id.trim(), text, &work_tree);
        }
        let place = app.repo.place(&app.config.home);
        let quote = self.quote.as_deref().filter(|quote| !quote.trim().is_empty());
        let quote = quote.map(|quote| inputs::text("quote", &place.localise(quote))).transpose()?;
        let ground = quote.as_ref().map(|quote| find_ground(app, store, scope.id, quote)).transpose()?.flatten();
        let session = match &ground {
            Some(ground) => Some(ground.session.clone()),
            None => app.hook_session(store, scope.id, &app.caller.name)?,
        };
        let wording = Wording { text, quote, tags, scope: scope.id, is_for_all_projects };
        let (author, event) = (app.author(store, session.as_ref()), ground.as_ref().and_then(|it| it.event.as_ref()));
        let kept = match event.zip(wording.quote.as_ref()) {
            Some((event, quote)) if !asking::invites_wording(store, event, quote)? => {
                grounding::keep_for_review(&author, wording, "the words that it quotes read like a task, not a rule")?
            }
            _ => grounding::keep(&author, wording, ground.as_ref().map(|ground| &ground.prompt))?,
        };
        if let Some((Admitted { memory, .. }, event)) = kept.as_ref().zip(event) {
            store.add_sources(memory, &[event.seq])?;
        }
        Ok(kept)
    }
}

struct Ground {
    prompt: Redacted,
    session: Session,
    /// Nothing for the correction that came with a refusal, until the turn ends.
    event: Option<Event>,
}

/// The latest prompt, of those that the hooks saw in this project, in which the user typed the quotation.
fn find_ground(app: &App, store: &Store, scope: ScopeId, quote: &str) -> Result<Option<Ground>> {
    let filter = Filter { since: app.now().minus_days(QUOTED_DAYS), ..Filter::in_scope(scope) };
    for (event, session) in store.latest_events(&filter, &["prompt"], QUOTED_PROMPTS)? {
        if let Body::Prompt { text, by_user: true } = &event.body
            && grounding::is_typed_in(quote, text)
        {
            let session = store.session(session.as_str())?;
            if !session.imported {
                return Ok(Some(Ground { prompt: text.clone(), session, event: Some(event) }));
            }
        }
    }
    // What the user types when refusing a call reaches the hooks only at the end of the turn.
    let Some(session) = app.hook_session(store, scope, &app.caller.name)? else { return Ok(None) };
    let place = app.repo.place(&app.config.home);
    let typed = session.transcript.as_deref().map(agents::typed_at_refusals).unwrap_or_default();
    let mut prompts = typed.iter().map(|text| Redacted::new(&place.localise(text)));
    Ok(prompts.find(|prompt| grounding::is_typed_in(quote, prompt)).map(|prompt| Ground {
        prompt,
        session,
        event: None,
    }))
}

impl Show for Remembered {
    fn show(&self, _: Timestamp) -> View {
        let id = self.id.short();
        let reach = if self.global { "all projects" } else { "this project" };
        let view = View::default().heading(format!("{id}  {}", self.content));
        let view = match (&self.reason, self.forgotten) {
            (_, true) => view.hint(format!("This was forgotten before. `engram restore {id}` brings it back.")),
            (Some(why), _) if self.state == State::Raw => {
                view.hint(format!("It is not in use: {why}. `engram inbox approve {id}` puts it to use."))
            }
            (Some(why), _) => view.hint(format!("It is not in use: {why}. `engram restore {id}` brings it back.")),
            _ => view
                .fields([("Holds in", reach.to_owned()), ("Triggers", list(&self.triggers))])
                .hint(format!("It is told at the start of each session. `engram forget {id}` lifts it.")),
        };
        let view = self.ended.iter().fold(view, View::hint);
        self.questions.iter().fold(view, |view, question| view.hint(format!("`engram inbox` asks: {question}")))
    }
}
