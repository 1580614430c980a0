//! The checks of one agent: its files, its commands, its approval and its last event.

use serde_json::Value;

use super::activity::Activity;
use super::finding::Finding;
use super::version;
use crate::agents::Agent;
use crate::agents::wiring::{HookSwitch, Site, Wiring};
use crate::config::{Timestamp, find_program};
use crate::error::Result;
use crate::ops::App;
use crate::setup::{self, Inspected, Probed, Scratch, State};
use crate::store::Store;
use crate::text::count;

/// `sites` are in the order in which their hooks take effect. An agent that is not installed has no findings.
pub fn check(agent: &'static Agent, sites: &[Site], last_event: Option<Timestamp>, app: &App) -> Result<Vec<Finding>> {
    let name = agent.name;
    let wired = sites.iter().find_map(|site| {
        let wiring = setup::wiring_of(agent, site);
        let parts: Vec<Inspected> = wiring.parts.iter().map(setup::inspect).collect();
        // Two agents can share a server's file, so that alone does not show that this one is here.
        let is_wired =
            parts.iter().any(|part| !part.launches.is_empty() && (part.is_hook || setup::is_installed(&wiring)));
        is_wired.then_some((site, wiring, parts))
    });
    let is_user_wide = wired.as_ref().is_none_or(|(site, ..)| site.is_user_wide());
    let activity = &Activity::of(agent, last_event, is_user_wide, app);
    let Some((site, wiring, parts)) = wired else {
        return sites.first().map_or(Ok(Vec::new()), |site| unwired(agent, &(agent.wiring)(site), activity));
    };
    let setup = format!("`engram setup {name} --apply{}`", if site.is_user_wide() { "" } else { " --project" });
    let (hooks, servers): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.is_hook);
    let mut findings = Vec::new();
    for (kind, parts) in [("hooks", &hooks), ("MCP", &servers)].into_iter().filter(|(_, parts)| !parts.is_empty()) {
        let check = format!("{name} {kind}");
        let flaw = parts.iter().find_map(|part| flaw(&check, part, &setup));
        // A project's files come with a clone, so only the very commands that setup writes are run.
        if flaw.is_some() && (!site.is_user_wide() || parts.iter().all(|part| part.launches.is_empty())) {
            findings.extend(flaw);
            continue;
        }
        let scratch = Scratch::new()?;
        let tried =
            if kind == "hooks" { try_hooks(&scratch, parts, &wiring.sample) } else { try_server(&scratch, parts) };
        findings.push(match tried {
            Ok(summary) if flaw.is_none() && kind == "hooks" => {
                version::doubt(&check, agent, &wiring, activity)?.unwrap_or_else(|| Finding::ok(&check, summary))
            }
            Ok(summary) => flaw.unwrap_or_else(|| Finding::ok(&check, summary)),
            Err(why) => {
                Finding::fail(&check, "the configured command does not work", format!("Run {setup}.")).detail(why)
            }
        });
    }
    if !hooks.is_empty() {
        findings.extend(approval(name, &wiring));
        findings.push(switched_off(name, &wiring).unwrap_or_else(|| activity.finding(name)));
    }
    Ok(findings)
}

fn unwired(agent: &Agent, wiring: &Wiring, activity: &Activity) -> Result<Vec<Finding>> {
    let name = agent.name;
    let setup = format!("`engram setup {name} --apply`");
    if setup::has_plugin(wiring) {
        let plugin = match find_program("engram-hook") {
            Some(_) => {
                version::doubt(name, agent, wiring, activity)?.unwrap_or(Finding::ok(name, "wired by the plugin"))
            }
            None => {
                Finding::fail(name, "the plugin cannot find engram-hook", format!("Put it on PATH, or run {setup}."))
            }
        };
        return Ok(vec![plugin, switched_off(name, wiring).unwrap_or_else(|| activity.finding(name))]);
    }
    let parts: Vec<Inspected> = wiring.parts.iter().map(setup::inspect).collect();
    let unusable = parts.iter().find(|part| matches!(part.state, State::Unusable(_)));
    let not_wired = || Finding::warn(name, "installed but not wired", format!("Run {setup}."));
    let finding = || unusable.and_then(|part| flaw(name, part, &setup)).unwrap_or_else(not_wired);
    Ok(setup::is_installed(wiring).then(finding).into_iter().collect())
}

fn flaw(check: &str, part: &Inspected, setup: &str) -> Option<Finding> {
    let (file, run) = (part.file.display(), format!("Run {setup}."));
    Some(match &part.state {
        State::Current => return None,
        State::Missing => Finding::warn(check, "not configured", run).detail(file),
        State::Outdated => Finding::warn(check, "not what this version of Engram sets up", run).detail(file),
        State::Taken => {
            let next_step = format!("{setup} shows the entry to add by hand under another name.");
            Finding::warn(check, "another tool's server has the name `engram`", next_step).detail(file)
        }
        State::Unusable(why) => {
            Finding::fail(check, "its file cannot be used", format!("Mend the file, then run {setup}."))
                .detail(format!("{file}: {why}"))
        }
    })
}

fn try_hooks(scratch: &Scratch, parts: &[&Inspected], sample: &Value) -> Probed<String> {
    let launches: Vec<_> = parts.iter().flat_map(|part| &part.launches).collect();
    launches.iter().try_for_each(|launch| scratch.hook(launch, sample).map(drop))?;
    scratch.no_fault()?;
    match Store::open_to_read(&scratch.store()).and_then(|store| store.tally(None)) {
        Ok(tally) if tally.event_count > 0 => Ok(format!("{} ran", count(launches.len(), "command"))),
        Ok(_) => Err("no event reached the scratch store".to_owned()),
        Err(error) => Err(error.cause),
    }
}

fn try_server(scratch: &Scratch, parts: &[&Inspected]) -> Probed<String> {
    let tools: Probed<usize> = parts.iter().flat_map(|part| &part.launches).map(|launch| scratch.server(launch)).sum();
    Ok(format!("the handshake lists {}", count(tools?, "tool")))
}

fn switched_off(name: &str, wiring: &Wiring) -> Option<Finding> {
    let (file, HookSwitch { key, off, .. }) = setup::hooks_switched_off(wiring)?;
    let (setting, culprit) = match off.is_boolean() {
        true => (format!("`{key}` set to {off}"), format!("`{key}`")),
        false => (format!("{off} in `{key}`"), format!("{off} in `{key}`")),
    };
    let summary = format!("none can come: the agent's settings have {setting}");
    let next_step = format!("Take {culprit} out of that file, and restart the agent.");
    Some(Finding::fail(&format!("{name} events"), summary, next_step).detail(file.display()))
}

fn approval(name: &str, wiring: &Wiring) -> Option<Finding> {
    wiring.approvals.as_ref()?;
    let (check, skipped) = (format!("{name} trust"), setup::unapproved(wiring));
    if skipped.is_empty() {
        return Some(Finding::ok(&check, "the hooks are approved"));
    }
    let summary = format!("{} not approved, and so skipped", count(skipped.len(), "hook"));
    let next_step = format!("Start `{name}` and trust Engram's hooks in the review that it shows.");
    Some(Finding::warn(&check, summary, next_step).detail(skipped.join(", ")))
}
