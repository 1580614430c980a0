//! `doctor`: tries the wiring out, and says what to do about whatever does not work.

mod activity;
mod agent;
mod finding;
mod mounts;
mod version;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::finding::{Finding, Level};
use crate::agents::AGENTS;
use crate::agents::wiring::Origin;
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::reflect::Reader;
use crate::learn::reflect::schedule::ReflectionStatus;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::setup::{self, Scratch};
use crate::store::{AgentActivity, LockWait, Store, faults};
use crate::text::count;
use crate::transfer::arrivals;

const RECENT_DAYS: u32 = 7;
const FAULTS_SHOWN: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct Doctor {
    /// Fail on warnings too
    #[serde(default)]
    strict: bool,
    /// Leave out paths and all stored text, so that the report can be posted
    #[serde(default)]
    share: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Checkup {
    findings: Vec<Finding>,
    ok: bool,
    version: &'static str,
    system: String,
}

impl Operation for Doctor {
    const SPEC: Spec = Spec::new(Group::Setup, "doctor", "Try out each agent's hooks and server, and say what to mend")
        .example("--strict")
        .routes(&[Route::get("doctor")]);
    type Output = Checkup;

    fn run(self, app: &App) -> Result<Checkup> {
        let [user_wide, project] =
            [Origin::User, Origin::Project].map(|origin| setup::site(origin, &app.config, &app.repo.root));
        let sites = [user_wide?, project?];
        let (store, activity) = store(app);
        let mut findings = vec![settings(app), store, round_trip(&sites[0].hook)?];
        findings.extend(reflection(app));
        findings.extend(shared_files(app));
        findings.extend(mounts::check(&app.store_path()));
        let before_agents = findings.len();
        for agent in AGENTS {
            let last_event = activity.iter().find(|seen| *seen.agent == *agent.name).map(|seen| seen.last_event_at);
            findings.extend(agent::check(agent, &sites, last_event, app)?);
        }
        if findings.len() == before_agents {
            findings.push(Finding::warn("agents", "none is installed or wired", "Run `engram setup AGENT --apply`."));
        }
        findings.extend(recent_faults(app));
        if self.share {
            findings.iter_mut().for_each(|finding| finding.detail = None);
        }
        let worst_allowed = if self.strict { Level::Ok } else { Level::Warn };
        let ok = findings.iter().all(|finding| finding.level <= worst_allowed);
        let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        Ok(Checkup { findings, ok, version: env!("CARGO_PKG_VERSION"), system })
    }
}

fn settings(app: &App) -> Finding {
    let policy = app.config.settings.policy;
    match app.config.clone().read_settings() {
        Err(error) => Finding::fail("settings", "they cannot be read", error.next_step).detail(error.cause),
        Ok(()) if policy.runs_hooks() => Finding::ok("settings", format!("the policy is {policy}")),
        Ok(()) => Finding::warn(
            "settings",
            format!("the policy is {policy}, so hooks do nothing"),
            "Unless that is what you want, run `engram config set policy assist`.",
        ),
    }
}

/// Says how reflection has fared, without calling the model. Nothing if the store cannot be read, which is reported apart.
fn reflection(app: &App) -> Option<Finding> {
    let store = Store::open_to_read(&app.store_path()).ok()?;
    let mut status = ReflectionStatus::of(&store, &app.config.settings.reflect, app.now()).ok()?;
    Some(match (Reader::new(&app.config), status.stop.take()) {
        (Err(error), _) => {
            Finding::fail("reflection", "its provider cannot be used", error.next_step).detail(error.cause)
        }
        (_, Some(stop)) => {
            let summary = format!("it stopped {}; {}", stop.since.age(app.now()), status.summary(app.now()));
            Finding::warn("reflection", summary, stop.next_step).detail(stop.cause)
        }
        _ => Finding::ok("reflection", status.summary(app.now())),
    })
}

fn shared_files(app: &App) -> Option<Finding> {
    let error = arrivals::check(&app.repo, &app.config).err()?;
    let summary = "one cannot be read, so no change to them is taken in";
    Some(Finding::warn("team files", summary, error.next_step).detail(error.cause))
}

/// Takes the write lock and writes nothing. A store that does not exist yet is left that way.
fn store(app: &App) -> (Finding, Vec<AgentActivity>) {
    let path = app.store_path();
    if !path.exists() {
        return (Finding::ok("store", "the first event will create it").detail(path.display()), Vec::new());
    }
    let opened = Store::open(&path, LockWait::Command).and_then(|store| {
        store.write(|_| Ok(()))?;
        Ok((store.find_scope(&app.repo.aliases())?.paused, store.agent_activity()?))
    });
    match opened {
        Ok((true, activity)) => (Finding::warn("store", "this repository is paused", "Run `engram resume`."), activity),
        Ok((false, activity)) => (Finding::ok("store", "it can be read and written").detail(path.display()), activity),
        Err(error) => {
            let next_step = "Check its permissions and free space, then run `engram integrity verify`.";
            (Finding::fail("store", "it cannot be used", next_step).detail(error), Vec::new())
        }
    }
}

fn round_trip(hook: &[String]) -> Result<Finding> {
    let next_step = "Mend the cause if one is named, or else install Engram again.";
    Ok(match Scratch::new()?.round_trip(hook) {
        Ok(()) => Finding::ok("round trip", "a lesson written to a scratch store came back"),
        Err(why) => Finding::fail("round trip", "a lesson did not come back", next_step).detail(why),
    })
}

fn recent_faults(app: &App) -> Option<Finding> {
    let mut recent = faults::all(&app.store_path());
    recent.retain(|fault| fault.at >= app.now().minus_days(RECENT_DAYS));
    let last = recent.last()?;
    let summary =
        format!("{} in {RECENT_DAYS} days, the last {}", count(recent.len(), "fault"), last.at.age(app.now()));
    let latest = recent.iter().rev().take(FAULTS_SHOWN).map(|fault| format!("{}: {}", fault.hook, fault.cause));
    let next_step = "`engram status` shows the latest, each with its remedy.";
    Some(Finding::warn("faults", summary, next_step).detail(latest.collect::<Vec<_>>().join("\n")))
}

impl Show for Checkup {
    fn show(&self, _: Timestamp) -> View {
        let rows = self.findings.iter().map(|finding| row![finding.level, finding.check, finding.summary]);
        let mut view = View::default().heading(format!("engram {} on {}", self.version, self.system));
        view = view.table(&["Result", "Check", "Finding"], rows);
        for finding in self.findings.iter().filter(|finding| finding.level != Level::Ok) {
            let lines = finding.detail.iter().map(ToString::to_string).chain([finding.next_step.clone()]);
            view = view
                .heading(format!("{}: {}", finding.check, finding.summary))
                .text(lines.collect::<Vec<_>>().join("\n"));
        }
        view
    }

    fn is_success(&self) -> bool {
        self.ok
    }
}
