//! Plans, applies and undoes edits to other programs' files. It touches only Engram's own entries,
//! and one file that cannot be edited never stops the others.

mod change;
mod files;
mod formats;
mod inspect;
mod instructions;
#[cfg(test)]
mod manifests;
mod plan;
mod probe;
pub mod promoted;
mod receipts;

use std::path::Path;

pub use change::{FileUpdate, Refusal};
#[cfg(any(test, fuzzing))]
pub use formats::properties as format_properties;
pub use inspect::{Inspected, State, has_plugin, has_server, hooks_switched_off, inspect, unapproved};
pub use plan::{Plan, SetupResult};
pub use probe::{Probed, Scratch};

use crate::agents::Agent;
use crate::agents::wiring::{Origin, Part, Site, Wiring};
use crate::atomic;
use crate::config::{self, Config};
use crate::error::{AtPath, Error, Result};

/// User-wide files name Engram's programs by absolute path, since agents often start with a bare `PATH`.
pub fn site(origin: Origin, config: &Config, project: &Path) -> Result<Site> {
    let site = Site::new(origin, &config.home, project);
    if origin != Origin::User {
        return Ok(site);
    }
    let own = config::own_program()?;
    Ok(Site { hook: launcher(&own, "hook")?, mcp: launcher(&own, "mcp")?, ..site })
}

/// An agent's wiring, with programs in the home folder named from `$HOME` so that dotfiles can carry it to another machine.
/// A part that is already there with the full path stays as it is, since Codex asks for approval again after any change.
pub fn wiring_of(agent: &Agent, site: &Site) -> Wiring {
    let mut wiring = (agent.wiring)(&site.portable());
    for (part, with_full_path) in wiring.parts.iter_mut().zip((agent.wiring)(site).parts) {
        if *part != with_full_path && is_in_place(&with_full_path) {
            *part = with_full_path;
        }
    }
    wiring
}

fn is_in_place(part: &Part) -> bool {
    std::fs::read_to_string(&part.file)
        .is_ok_and(|text| formats::add(&text, &part.content).is_ok_and(|new| new == text))
}

/// `engram-DOOR` beside this program, or `engram DOOR` where only that one was installed or linked.
fn launcher(own: &Path, door: &str) -> Result<Vec<String>> {
    let beside = |name: &str| own.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    let found = [(beside(&format!("engram-{door}")), None), (beside("engram"), Some(door))];
    let words = found
        .into_iter()
        .find(|(path, _)| path.is_file())
        .and_then(|(path, argument)| Some([path.to_str()?].into_iter().chain(argument).map(str::to_owned).collect()));
    words.ok_or_else(|| {
        Error::not_found(
            format!("there is no engram-{door} or engram with a UTF-8 path beside {}", own.display()),
            "Install Engram's programs in one folder, under their own names.",
        )
    })
}

pub fn is_installed(wiring: &Wiring) -> bool {
    wiring.traces.iter().any(|trace| trace.exists()) || wiring.program.and_then(config::find_program).is_some()
}

/// Changes one line of Engram's own settings file.
pub fn set_settings(config: &Config, changes: &[(&str, String)]) -> Result<()> {
    let file = &config.settings_file;
    // The file is replaced, so the lock must be on something that stays.
    let lock = config.data_dir.join("config.lock");
    let locked = crate::store::open_private(&lock).and_then(|held| held.lock().map(|()| held));
    let _until_written = locked.at("lock", &lock)?;
    let text = config::settings_text(file)?;
    let text = changes.iter().try_fold(text, |text, (key, value)| config::Settings::edited(&text, file, key, value))?;
    atomic::write(&files::resolve(file), &text)
}
