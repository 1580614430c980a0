//! Where a wiring goes: the system, its folders and Engram's own programs. All of it is passed in,
//! so every system's paths can be worked out on any other.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::launch;
use crate::config;

/// They decide which store and settings a process uses.
pub const STORE_VARIABLES: [&str; 3] = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "ENGRAM_DB"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

impl Os {
    pub const HOST: Self = match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => Self::Windows,
        (_, true) => Self::Mac,
        _ => Self::Linux,
    };
}

/// Where a hook is configured. A hook stands down when the agent also has one of an earlier origin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    User,
    Project,
    Plugin,
    /// In another agent's files, which this one reads too.
    Borrowed,
}

#[derive(Debug, Clone)]
pub struct Site {
    pub os: Os,
    pub origin: Origin,
    pub home: PathBuf,
    pub project: PathBuf,
    /// The words that start the hook, and those that start the MCP server.
    pub hook: Vec<String>,
    pub mcp: Vec<String>,
    pub var: fn(&str) -> Option<String>,
}

impl Site {
    /// The programs go by their bare names, as they must in any file that may be committed.
    pub fn new(origin: Origin, home: &Path, project: &Path) -> Self {
        Self {
            os: Os::HOST,
            origin,
            home: home.to_owned(),
            project: project.to_owned(),
            hook: vec!["engram-hook".to_owned()],
            mcp: vec!["engram-mcp".to_owned()],
            var: config::var,
        }
    }

    /// The same, with programs below the home folder named from `$HOME`. Windows has no shell that all agents share.
    pub fn portable(&self) -> Self {
        let mut site = self.clone();
        let homes = [self.home.clone(), self.home.canonicalize().unwrap_or_else(|_| self.home.clone())];
        for program in [&mut site.hook, &mut site.mcp].into_iter().filter_map(|words| words.first_mut()) {
            let below = homes
                .iter()
                .filter(|home| home.parent().is_some())
                .find_map(|home| Path::new(program).strip_prefix(home).ok());
            if let Some(below) = below.filter(|_| self.os != Os::Windows) {
                *program = format!("{}{}", launch::HOME, below.display());
            }
        }
        site
    }

    /// The folder that `variable` names, else `default` in the home folder.
    pub fn dir(&self, variable: &str, default: &str) -> PathBuf {
        (self.var)(variable).map_or_else(|| self.home.join(default), PathBuf::from)
    }

    /// Where desktop programs keep their settings.
    pub fn application_dir(&self) -> PathBuf {
        match self.os {
            Os::Linux => self.dir("XDG_CONFIG_HOME", ".config"),
            Os::Mac => self.home.join("Library/Application Support"),
            Os::Windows => self.dir("APPDATA", "AppData/Roaming"),
        }
    }

    pub fn is_user_wide(&self) -> bool {
        self.origin == Origin::User
    }

    pub fn file(&self, user_wide: PathBuf, in_project: &str) -> PathBuf {
        if self.is_user_wide() { user_wide } else { self.project.join(in_project) }
    }

    pub fn hook_words(&self, event: &str, agent: &str) -> Vec<String> {
        let origin = (!self.is_user_wide()).then(|| ["--origin".to_owned(), self.origin.to_string()]);
        let own = [event, "--agent", agent].map(str::to_owned);
        self.hook.iter().cloned().chain(own).chain(origin.into_iter().flatten()).collect()
    }

    /// A line for this system's shell that succeeds even when Engram has been removed.
    pub fn hook_line(&self, event: &str, agent: &str) -> String {
        launch::guarded_line(self.os, &self.hook_words(event, agent))
    }

    /// The same, with nothing on stderr either.
    pub fn quiet_hook_line(&self, event: &str, agent: &str) -> String {
        let line = self.hook_line(event, agent);
        line.strip_suffix(launch::GUARD).map_or(line.clone(), |bare| [bare, launch::QUIET, launch::GUARD].concat())
    }

    /// The same, for a client that on Windows pipes the payload into the line.
    pub fn piped_hook_line(&self, event: &str, agent: &str) -> String {
        match self.os {
            Os::Windows => launch::piped_line(&self.hook_words(event, agent)),
            Os::Linux | Os::Mac => self.hook_line(event, agent),
        }
    }

    /// `command` and `args`, as most clients spell a server.
    pub fn server(&self) -> Value {
        let words = self.server_words();
        json!({"command": words.first(), "args": words.get(1..)})
    }

    pub fn server_words(&self) -> Vec<String> {
        launch::runnable(self.mcp.iter().cloned().chain(["--tools", "core"].map(str::to_owned)).collect())
    }

    /// For a client that starts servers without the user's environment, where a moved store would not be found.
    pub fn server_with_folders(&self) -> Value {
        // A usual folder need not be named, and would be wrong on a machine with another home.
        let usual = [("XDG_DATA_HOME", ".local/share"), ("XDG_CONFIG_HOME", ".config")];
        let is_usual =
            |name: &str, value: &str| usual.iter().any(|it| it.0 == name && self.home.join(it.1) == Path::new(value));
        let moved =
            |name: &str| Some((name.to_owned(), (self.var)(name).filter(|value| !is_usual(name, value))?.into()));
        let folders: Map<String, Value> = STORE_VARIABLES.into_iter().filter_map(moved).collect();
        let mut server = self.server();
        if self.is_user_wide() && !folders.is_empty() {
            server["env"] = folders.into();
        }
        server
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::named;
    use crate::agents::wiring::Content;

    fn site(os: Os) -> Site {
        let (home, hook) = match os {
            Os::Windows => ("C:/Users/Test User", r"C:\Users\Test User\bin\engram-hook.exe"),
            Os::Linux | Os::Mac => ("/Users/dev", "/opt/homebrew/bin/engram-hook"),
        };
        let var = |name: &str| (name == "APPDATA").then(|| "D:/Roaming".to_owned());
        Site { os, var, hook: vec![hook.to_owned()], ..Site::new(Origin::User, Path::new(home), Path::new("/project")) }
    }

    #[test]
    fn each_system_has_its_own_folders() {
        let cases = [
            (Os::Mac, "vscode", "/Users/dev/Library/Application Support/Code/User/mcp.json"),
            (Os::Mac, "claude-desktop", "/Users/dev/Library/Application Support/Claude/claude_desktop_config.json"),
            (Os::Mac, "opencode", "/Users/dev/.config/opencode/plugins/engram.js"),
            (Os::Mac, "cline-extension", "/Users/dev/Documents/Cline/Hooks/PostToolUse"),
            (Os::Windows, "vscode", "D:/Roaming/Code/User/mcp.json"),
            (Os::Windows, "claude-desktop", "D:/Roaming/Claude/claude_desktop_config.json"),
            (Os::Windows, "opencode", "C:/Users/Test User/.config/opencode/plugins/engram.js"),
            (Os::Windows, "cline-extension", "C:/Users/Test User/Documents/Cline/Hooks/PostToolUse.ps1"),
            (Os::Windows, "hermes", "C:/Users/Test User/AppData/Local/hermes/config.yaml"),
        ];
        for (os, agent, file) in cases {
            assert_eq!((named(agent).unwrap().wiring)(&site(os)).parts[0].file, Path::new(file));
        }
    }

    #[test]
    fn on_windows_each_agent_gets_the_form_that_it_runs() {
        let cases = [
            ("claude", r#""command":"C:\\Users\\Test User\\bin\\engram-hook.exe","args":["Stop","#),
            ("codex", r"try { & 'C:\\Users\\Test User\\bin\\engram-hook.exe' Stop --agent codex }"),
            (
                "cursor",
                r#""command":"& 'C:\\Users\\Test User\\bin\\engram-hook.exe' sessionEnd --agent cursor; exit 0""#,
            ),
            ("qwen", r#""shell":"powershell""#),
            ("gemini", r"engram-hook.exe' AfterTool --agent gemini } catch {}; exit 0"),
            ("opencode", r#"const COMMAND = ["C:\\Users\\Test User\\bin\\engram-hook.exe","plugin","#),
        ];
        for (agent, expected) in cases {
            let written = match (named(agent).unwrap().wiring)(&site(Os::Windows)).parts.remove(0).content {
                Content::Script(text) => text,
                other => serde_json::to_string(&other).unwrap(),
            };
            assert!(written.contains(expected), "{written}");
        }
    }

    #[test]
    fn a_packaged_claude_desktop_is_found() {
        let home = tempfile::tempdir().unwrap();
        let package = home.path().join("AppData/Local/Packages/Claude_abc123");
        std::fs::create_dir_all(&package).unwrap();
        let site = Site { home: home.path().to_owned(), ..site(Os::Windows) };
        assert!((named("claude-desktop").unwrap().wiring)(&site).parts[0].file.starts_with(package));
    }
}
