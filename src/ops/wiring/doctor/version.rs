//! Whether the installed release of an agent is one that its hooks are known to work with. Running Engram's
//! commands cannot show this: a client may stop starting them, or change what it sends.

use super::activity::Activity;
use super::finding::Finding;
use crate::agents::Agent;
use crate::agents::wiring::Wiring;
use crate::config::find_program;
use crate::error::Result;
use crate::setup::Scratch;

/// A warning, unless the release has the major and minor number of a tested one, or has its major number and
/// its events are arriving. An agent whose program is not on `PATH` cannot be asked.
pub fn doubt(check: &str, agent: &Agent, wiring: &Wiring, activity: &Activity) -> Result<Option<Finding>> {
    let Some(program) = wiring.program.and_then(find_program) else { return Ok(None) };
    let printed = Scratch::new()?.version(&program).unwrap_or_default();
    let tested = || agent.tested.iter().filter_map(|release| major_and_minor(release));
    let summary = match major_and_minor(&printed) {
        Some(installed) if tested().any(|release| release == installed) => return Ok(None),
        Some((major, _)) if activity.is_current() && tested().any(|release| release.0 == major) => return Ok(None),
        _ if activity.is_current() && agent.tested.is_empty() => return Ok(None),
        Some((major, minor)) => format!("the commands run, but version {major}.{minor} of the agent is untested"),
        None => "the commands run, but the agent did not give its version".to_owned(),
    };
    let known = match agent.tested {
        [] => "Engram has never been run with this agent.".to_owned(),
        releases => format!("Engram is tested with {}.", releases.join(" and ")),
    };
    let next_step = format!("{known} Have the agent run a command, and see that `engram status` counts its events.");
    Ok(Some(Finding::warn(check, summary, next_step).detail(program.display())))
}

/// Of the first number with a dot in it.
fn major_and_minor(text: &str) -> Option<(u32, u32)> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
        let mut numbers = word.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    })
}
