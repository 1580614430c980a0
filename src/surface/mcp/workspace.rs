//! Finds the folder that an MCP client is working in. Editors start user-wide servers in the home folder or in `/`.

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;

use crate::agents::wiring::WORKSPACE_VARIABLE;
use crate::config::{Config, var};
use crate::repo::Repo;
use crate::text::path;

const PATIENCE: Duration = Duration::from_secs(2);
/// Those that Cursor and Claude Code set. Another agent may have inherited them.
const CLIENT_VARIABLES: [&str; 2] = ["WORKSPACE_FOLDER_PATHS", "CLAUDE_PROJECT_DIR"];

#[derive(Default)]
pub struct Workspace {
    /// A client that once left the question unanswered is not waited for again.
    is_unresponsive: bool,
}

impl Workspace {
    /// The folders that the client has open. It is asked for each call, since they can change.
    #[expect(deprecated, reason = "the newest protocol drops roots, but editors still speak the earlier ones")]
    pub async fn roots(&mut self, context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
        if self.is_unresponsive || context.client_capabilities().is_none_or(|offered| offered.roots.is_none()) {
            return Vec::new();
        }
        let answer = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
        self.is_unresponsive = answer.is_err();
        let roots = answer.ok().and_then(Result::ok).map(|listed| listed.roots).unwrap_or_default();
        roots.iter().map(|root| path::of_url(&root.uri)).filter(|root| root.is_dir()).collect()
    }
}

/// The server's own working folder stands unless the client points elsewhere.
pub fn folder(config: &Config, roots: &[PathBuf]) -> PathBuf {
    let own = Repo::around(&config.cwd);
    let is_project = !config.is_outside_projects();
    if is_project && roots.iter().any(|root| Repo::around(root).root == own.root) {
        return config.cwd.clone();
    }
    let inherited = || if is_project && own.is_git() { None } else { CLIENT_VARIABLES.into_iter().find_map(named_by) };
    named_by(WORKSPACE_VARIABLE).or(roots.first().cloned()).or_else(inherited).unwrap_or_else(|| config.cwd.clone())
}

/// Cursor lists several folders with commas, and leaves `${workspaceFolder}` as it is when none is open.
fn named_by(variable: &str) -> Option<PathBuf> {
    let value = var(variable)?;
    [value.as_str()]
        .into_iter()
        .chain(value.split(','))
        .map(path::of_url)
        .find(|folder| folder.is_absolute() && folder.is_dir())
}
