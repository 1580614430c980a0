//! The MCP server, on standard input and output. It ends when its input does.

mod input;
mod tools;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, Command};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::model::{ContentBlock, CustomRequest, CustomResult, ErrorCode};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::Mutex;

use self::tools::ToolSet;
use self::workspace::Workspace;
use crate::agents;
use crate::config::Config;
use crate::error::Result;
use crate::model::Channel;
use crate::ops::{App, Caller, Entry};
use crate::repo::Repo;
use crate::setup;

/// Codex shows only the first 250 characters.
const INSTRUCTIONS: &str = "Engram remembers past mistakes and the user's rules. When the user states a lasting rule or \
    correction, call engram_remember with their exact words. If you were shown no Engram memory, call engram_prepare first.";

const TIME_TO_FLUSH: Duration = Duration::from_secs(5);

struct Server {
    tools: ToolSet,
    /// Held for the whole of a call, which keeps calls in order while one waits for the client's roots.
    workspace: Mutex<Workspace>,
}

/// Takes the arguments after the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let tools =
        Arg::new("tools").long("tools").value_parser(["all", "core"]).default_value("all").help("Which tools to list");
    let plugin_of = Arg::new("plugin-of")
        .long("plugin-of")
        .value_name("AGENT")
        .help("List nothing if setup has wired this agent too");
    let command = Command::new("engram-mcp")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Engram's MCP server, on standard input and output")
        .args([tools, plugin_of]);
    let matches = command.no_binary_name(true).get_matches_from(arguments);
    let tools =
        if matches.get_one::<String>("tools").is_some_and(|set| set == "core") { ToolSet::Core } else { ToolSet::All };
    let is_second = matches.get_one::<String>("plugin-of").is_some_and(|agent| has_own_server(agent));
    match serve(Server { tools: if is_second { ToolSet::None } else { tools }, workspace: Mutex::default() }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}\nengram-mcp is started by an MCP client; `engram setup all` registers it.");
            ExitCode::FAILURE
        }
    }
}

fn has_own_server(agent: &str) -> bool {
    let found = agents::named(agent).ok().zip(Config::locate().ok());
    found.is_some_and(|(agent, config)| setup::has_server(agent, &config.home, &Repo::around(&config.cwd).root))
}

fn serve(server: Server) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let (streams, written) = input::streams();
        let served = match server.serve(streams).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        };
        // A client that has stopped reading must not keep the process alive.
        let _ = tokio::time::timeout(TIME_TO_FLUSH, written).await;
        served
    });
    // A read of standard input may still be pending, and must not keep the process alive.
    runtime.shutdown_background();
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let identity = Implementation::new("engram", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(identity)
            .with_instructions(if self.tools == ToolSet::None { "" } else { INSTRUCTIONS })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.list()))
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<CustomResult, ErrorData> {
        if request.method != input::UNREADABLE {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        let cause = request.params.as_ref().and_then(|params| params["cause"].as_str()).unwrap_or_default();
        Err(ErrorData::invalid_request(format!("the request cannot be read: {cause}"), None))
    }

    /// Calls run one at a time, in the order that they came.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let entry = self
            .tools
            .find(&request.name)
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let mut workspace = self.workspace.lock().await;
        let roots = workspace.roots(&context).await;
        let result = match call(entry, request, &context, &roots) {
            Ok(json) => CallToolResult::structured(json),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}

fn call(
    entry: &Entry,
    request: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
    roots: &[PathBuf],
) -> Result<Value> {
    let input = tools::checked(entry, request.arguments.unwrap_or_default())?;
    let mut config = Config::locate()?;
    config.read_settings()?;
    config.cwd = workspace::folder(&config, roots);
    Ok((entry.call)(&App::new(config, caller(context)), input)?.json)
}

/// Codex names its session in each call; Claude Code, in the server's environment.
fn caller(context: &RequestContext<RoleServer>) -> Caller {
    const NAME_CHARS: usize = 60;
    let client = context.client_info().map(|client| client.name).unwrap_or_else(|| "mcp".to_owned());
    // By whole words, or `pi` would be found in `copilot`.
    let words = |name: &str| format!("-{}-", name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"));
    let by_name = agents::AGENTS.iter().find(|agent| words(&client).contains(&words(agent.name)));
    let inherited = agents::calling_agent().filter(|(agent, _)| by_name.is_none_or(|named| named.name == agent.name));
    let in_call = context.meta.0.0.get("sessionId").and_then(Value::as_str).map(str::to_owned);
    let agent = by_name.or(inherited.as_ref().map(|(agent, _)| *agent)).map(|agent| agent.name);
    let session = in_call.or(inherited.and_then(|(_, session)| session));
    Caller {
        channel: Channel::Mcp,
        name: crate::text::Redacted::new(agent.unwrap_or(&client)).clip(NAME_CHARS),
        session: session.map(Into::into),
    }
}
