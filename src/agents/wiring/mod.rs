//! What has to be in an agent's files for it to reach Engram, as data. `setup` does the editing.

mod launch;
mod site;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use launch::{HOME, hook_words, is_own_server, server_words, without_shell};
pub use site::{Origin, Os, STORE_VARIABLES, Site};

/// Seconds. The hook's own deadline is far shorter; this only covers a machine that is thrashing.
pub const TIMEOUT: u64 = 10;
/// Tells the MCP server which folder its client has open.
pub const WORKSPACE_VARIABLE: &str = "ENGRAM_WORKSPACE";
/// Every file that is Engram's alone holds these words.
pub const OWN_FILE_MARK: &str = "Written by `engram setup`";
/// The marketplace plugin, as the agents that can install it name it.
pub const PLUGIN_ID: &str = "engram@engram";

#[derive(Default)]
pub struct Wiring {
    /// Paths that exist where the agent is installed.
    pub traces: Vec<PathBuf>,
    /// Its command's name.
    pub program: Option<&'static str>,
    /// The first part that is not a server holds its hooks.
    pub parts: Vec<Part>,
    /// The instruction files that it reads, relative to the project. The first that exists gets the block.
    pub instructions: Vec<PathBuf>,
    /// The one to create when there is none.
    pub new_instructions: Option<&'static str>,
    /// What lets `engram_remember` run without a prompt, for an agent that would ask. The user has to opt in.
    pub permission: Option<Part>,
    /// What the user still has to do.
    pub note: Option<&'static str>,
    /// An input that each of its hooks accepts, for `doctor`.
    pub sample: Value,
    /// The file and table that list its marketplace plugins.
    pub plugins: Option<(PathBuf, Format, &'static str)>,
    pub approvals: Option<Approvals>,
    pub hook_switches: Vec<HookSwitch>,
}

/// A setting of the agent's that turns Engram's hooks off.
pub struct HookSwitch {
    /// The first of these that has the setting decides.
    pub files: Vec<PathBuf>,
    pub format: Format,
    /// A dotted path.
    pub key: &'static str,
    /// The value that means off. In a setting that is a list, it does so in any of the files.
    pub off: Value,
}

/// For an agent that skips a hook until the user has approved it.
pub struct Approvals {
    /// The TOML file that records them.
    pub file: PathBuf,
    /// Takes the hooks file, what it holds and what is recorded, and gives the events that lack approval.
    pub missing: fn(&Path, &Value, &Value) -> Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub file: PathBuf,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// One item for each event's list under `hooks`, in a JSON file that may need a `version`.
    Hooks { events: Map<String, Value>, version: Option<u32> },
    /// The entry `engram` in the table at the dotted path `under`.
    Server { format: Format, under: String, entry: Value },
    /// A file that is Engram's alone. It is executable if it starts with `#!`.
    Script(String),
    /// The marker block in an instruction file.
    Block,
    /// A tool's name in the JSON list, at the dotted path `under`, of those that run without a prompt.
    Permission { under: String, tool: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Comments and trailing commas are kept.
    Json,
    Json5,
    Toml,
    Yaml,
}

impl Part {
    pub fn hooks(file: PathBuf, events: impl IntoIterator<Item = (&'static str, Value)>, version: Option<u32>) -> Self {
        let events = events.into_iter().map(|(event, item)| (event.to_owned(), item)).collect();
        Self { file, content: Content::Hooks { events, version } }
    }

    pub fn server(file: PathBuf, format: Format, under: &str, entry: Value) -> Self {
        Self { file, content: Content::Server { format, under: under.to_owned(), entry } }
    }

    pub fn permission(file: PathBuf, under: &str, tool: &str) -> Self {
        Self { file, content: Content::Permission { under: under.to_owned(), tool: tool.to_owned() } }
    }

    /// A JavaScript plugin, with the hook's command put into its source.
    pub fn plugin(file: PathBuf, source: &str, site: &Site, agent: &str) -> Self {
        let line = |line: &str| match line.starts_with(PLUGIN_COMMAND) {
            true => {
                format!("{PLUGIN_COMMAND}{};\n", Value::from(launch::runnable(site.hook_words(PLUGIN_EVENT, agent))))
            }
            false => format!("{line}\n"),
        };
        Self { file, content: Content::Script(source.lines().map(line).collect()) }
    }

    pub fn is_hook(&self) -> bool {
        matches!(self.content, Content::Hooks { .. } | Content::Script(_))
    }
}

const PLUGIN_COMMAND: &str = "const COMMAND = ";
/// A plugin names the event in its payload.
const PLUGIN_EVENT: &str = "plugin";

/// The command that an installed plugin runs.
pub fn plugin_command(source: &str) -> Option<Vec<String>> {
    let list = source.lines().find_map(|line| line.strip_prefix(PLUGIN_COMMAND))?;
    serde_json::from_str(list.trim_end_matches(';')).ok()
}

pub fn paths(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(PathBuf::from).collect()
}
