//! Reads back what is really in an agent's files, for `doctor` and for the plugin's server.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::formats::{self, Server};
use crate::agents::Agent;
use crate::agents::wiring::{self, Content, Format, HookSwitch, OWN_FILE_MARK, Origin, Os, Part, Site, Wiring};
use crate::config::read_optional;

pub struct Inspected {
    pub file: PathBuf,
    pub is_hook: bool,
    pub state: State,
    pub launches: Vec<Launch>,
}

#[derive(PartialEq, Eq)]
pub enum State {
    Missing,
    /// Setup would change nothing.
    Current,
    Outdated,
    /// Another tool has a server of Engram's name.
    Taken,
    Unusable(String),
}

/// One of Engram's commands, as the agent would start it.
pub struct Launch {
    /// Engram's program in it, which a shell line hides.
    pub program: String,
    pub words: Vec<String>,
}

impl Launch {
    pub(super) fn direct(words: Vec<String>) -> Option<Self> {
        Some(Self { program: wiring::without_shell(words.clone()).first()?.clone(), words })
    }

    fn of_handler(handler: &Value) -> Option<Self> {
        let direct = Self::direct(wiring::hook_words(handler)?)?;
        let (shell, key): (&[&str], _) = match Os::HOST {
            Os::Windows => (&["powershell", "-NoProfile", "-Command"], "powershell"),
            Os::Linux | Os::Mac => (&["/bin/sh", "-c"], "bash"),
        };
        let line = handler.get(key).or(handler.get("command")).and_then(Value::as_str);
        Some(match line.filter(|_| handler.get("args").is_none()) {
            Some(line) => Self { words: shell.iter().chain([&line]).map(|&word| word.to_owned()).collect(), ..direct },
            None => direct,
        })
    }
}

pub fn inspect(part @ Part { file, content }: &Part) -> Inspected {
    let found = read_optional(file).map_err(|error| error.cause).and_then(|text| {
        let text = text.unwrap_or_default();
        Ok((formats::add(&text, content)? == text, launches(file, &text, content)?))
    });
    let (state, launches) = match found {
        Err(_) if is_name_taken(part) => (State::Taken, Vec::new()),
        Err(why) => (State::Unusable(why), Vec::new()),
        Ok((_, launches)) if launches.is_empty() => (State::Missing, launches),
        Ok((is_current, launches)) => (if is_current { State::Current } else { State::Outdated }, launches),
    };
    Inspected { file: file.clone(), is_hook: !matches!(content, Content::Server { .. }), state, launches }
}

pub fn is_name_taken(Part { file, content }: &Part) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| formats::is_name_taken(&text, content))
}

fn launches(file: &Path, text: &str, content: &Content) -> formats::Edited<Vec<Launch>> {
    Ok(match content {
        Content::Hooks { .. } => {
            let all = formats::read(text, Format::Json)?;
            let items =
                all["hooks"].as_object().into_iter().flatten().filter_map(|(_, list)| list.as_array()).flatten();
            let handlers =
                items.flat_map(|item| item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
            handlers.filter_map(Launch::of_handler).collect()
        }
        Content::Server { format, under, entry } => match formats::server(text, *format, under, entry)? {
            Server::Own(own) | Server::Renamed(own) => Vec::from_iter(Launch::direct(wiring::server_words(&own))),
            Server::Missing | Server::Taken => Vec::new(),
        },
        Content::Script(_) if text.contains(OWN_FILE_MARK) => {
            let script = || {
                let line = Launch::of_handler(&serde_json::json!({"command": text.lines().last()?}))?;
                // Started as a file, it also shows whether it may be executed.
                Some(if text.starts_with("#!") {
                    Launch { words: vec![file.to_str()?.to_owned()], ..line }
                } else {
                    line
                })
            };
            wiring::plugin_command(text).and_then(Launch::direct).or_else(script).into_iter().collect()
        }
        Content::Script(_) | Content::Block | Content::Permission { .. } => Vec::new(),
    })
}

/// Null for a file that is missing or broken.
fn read(file: &Path, format: Format) -> Value {
    std::fs::read_to_string(file).ok().and_then(|text| formats::read(&text, format).ok()).unwrap_or_default()
}

/// The file in which the agent has Engram's hooks switched off, and the setting there.
pub fn hooks_switched_off(wiring: &Wiring) -> Option<(&Path, &HookSwitch)> {
    wiring.hook_switches.iter().find_map(|switch| {
        let value_in = |file: &Path| switch.key.split('.').fold(&read(file, switch.format), |it, key| &it[key]).clone();
        let set = switch.files.iter().map(|file| (file, value_in(file))).filter(|(_, value)| !value.is_null());
        let is_listed = |value: &Value| value.as_array().is_some_and(|list| list.contains(&switch.off));
        let (_, (file, _)) =
            set.enumerate().find(|(nth, (_, value))| (*nth == 0 && *value == switch.off) || is_listed(value))?;
        Some((file.as_path(), switch))
    })
}

/// The events whose hooks the agent skips until the user approves them.
pub fn unapproved(wiring: &Wiring) -> Vec<String> {
    let Some((approvals, hooks)) = wiring.approvals.as_ref().zip(wiring.parts.first()) else { return Vec::new() };
    let (defined, recorded) = (read(&hooks.file, Format::Json), read(&approvals.file, Format::Toml));
    // It may know the file by either path.
    let verdicts = [hooks.file.clone(), super::files::resolve(&hooks.file)];
    verdicts.iter().map(|file| (approvals.missing)(file, &defined, &recorded)).min_by_key(Vec::len).unwrap_or_default()
}

/// Whether Engram's marketplace plugin is switched on.
pub fn has_plugin(wiring: &Wiring) -> bool {
    wiring.plugins.as_ref().is_some_and(|(file, format, table)| {
        let entry = &read(file, *format)[*table][wiring::PLUGIN_ID];
        *entry == true || entry["enabled"] == true
    })
}

/// Whether the agent starts Engram's server from its own settings.
pub fn has_server(agent: &Agent, home: &Path, project: &Path) -> bool {
    let parts = [Origin::User, Origin::Project].map(|origin| (agent.wiring)(&Site::new(origin, home, project)).parts);
    parts.iter().flatten().filter(|part| !part.is_hook()).any(|part| !inspect(part).launches.is_empty())
}
