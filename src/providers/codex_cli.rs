//! Asks through the user's own `codex` program and its login, as a bare model: no tools, hooks, files or history.
//!
//! Codex has no one flag for that. It gets a home of its own that holds only the login and the choice of provider, since
//! it sends the `AGENTS.md` of its home whatever it is told.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use toml_edit::{DocumentMut, value};

use super::completion::{ModelAnswer, ModelRequest};
use super::program::Program;
use crate::config::read_optional;
use crate::error::{AtPath, Error, Result};
use crate::text::mentions;

const BARE_MODEL: [&str; 8] =
    ["exec", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--sandbox", "read-only", "--json", "-"];
const BARE_SETTINGS: &str = r#"
web_search = "disabled"
project_doc_max_bytes = 0
include_permissions_instructions = false
include_environment_context = false
check_for_update_on_startup = false
model_reasoning_effort = "low"
skills.include_instructions = false
agents.enabled = false
tools.experimental_request_user_input.enabled = false

[features]
apps = false
browser_use = false
computer_use = false
goals = false
hooks = false
image_generation = false
memories = false
multi_agent = false
multi_agent_v2 = false
plugins = false
shell_tool = false
sleep_tool = false
tool_suggest = false
unified_exec = false
view_image = false
"#;
/// The user's settings that say which model answers, how it is reached, and what may be reported about the call.
const KEPT_SETTINGS: [&str; 9] = [
    "model", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url", "forced_login_method",
    "forced_chatgpt_workspace_id", "analytics", "feedback",
];
/// Each model's entry in Codex's catalogue switches on tools that no setting switches off.
const CATALOGUE_TOOLS: [(&str, Value); 4] = [
    ("tool_mode", Value::Null),
    ("apply_patch_tool_type", Value::Null),
    ("experimental_supported_tools", Value::Array(Vec::new())),
    ("supports_search_tool", Value::Bool(false)),
];

/// `users_home` is the user's own `CODEX_HOME`.
pub fn ask(question: &ModelRequest, users_home: &Path, timeout: Duration) -> Result<ModelAnswer> {
    let codex = Program::find("codex", "Install Codex, or choose another provider.", timeout)?;
    let home = bare_home(&codex, users_home, question)?;
    let printed = codex.run(question.text, |command| {
        command.args(BARE_MODEL).env("CODEX_HOME", &home);
    })?;
    let events: Vec<Value> = printed.output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind);
    let message = events.iter().rfind(|event| event["item"]["type"] == "agent_message");
    if let Some(done) = last("turn.completed") {
        let tokens =
            ["input_tokens", "output_tokens"].iter().filter_map(|name| done["usage"][name].as_u64()).sum::<u64>();
        let text = message.and_then(|event| event["item"]["text"].as_str()).unwrap_or_default();
        return Ok(ModelAnswer {
            text: text.into(),
            tokens: usize::try_from(tokens).ok().filter(|it| *it > 0),
            cut_short: None,
        });
    }
    // Codex gives its failures as text alone.
    let said = last("turn.failed").and_then(|event| event["error"]["message"].as_str()).unwrap_or(&printed.errors);
    let cause = codex.gave_no_answer(said);
    Err(if mentions(said, &["usage limit", "Quota exceeded", "status 429"]) {
        Error::unavailable(cause, "Your Codex quota is spent. Engram tries again later.")
    } else if mentions(said, &["status 401", "log in", "sign in"]) {
        Error::unavailable(
            cause,
            "Run `codex login`. The login must be kept in auth.json, not in the system's keyring.",
        )
    } else if mentions(said, &["context window"]) {
        Error::invalid(cause, "Engram asks again with less.")
    } else {
        Error::unavailable(cause, "Check that `codex exec hello` works, and update Codex if it lacks an option.")
    })
}

fn bare_home(codex: &Program, users_home: &Path, question: &ModelRequest) -> Result<PathBuf> {
    let home = codex.scratch("home");
    std::fs::create_dir(&home).at("create", &home)?;
    // A link, so that a token which Codex renews is renewed for the user too.
    let login = users_home.join("auth.json");
    if login.exists() {
        link(&login, &home.join("auth.json")).at("link", &login)?;
    }
    let (users_file, file) = (users_home.join("config.toml"), home.join("config.toml"));
    let parse = |text: &str| {
        let next_step = "Correct that file; Codex cannot read it either.";
        text.parse::<DocumentMut>()
            .map_err(|error| Error::unavailable(format!("{}: {}", users_file.display(), error.message()), next_step))
    };
    let (users, mut settings) = (parse(&read_optional(&users_file)?.unwrap_or_default())?, parse(BARE_SETTINGS)?);
    for (key, item) in users.iter().filter(|(key, _)| KEPT_SETTINGS.contains(key)) {
        settings[key] = item.clone();
    }
    if !question.model.is_empty() {
        settings["model"] = value(question.model);
    }
    let mut set_file = |key: &str, name: &str, text: &str| {
        settings[key] = value(codex.scratch_file(name, text)?.to_string_lossy().as_ref());
        std::fs::write(&file, settings.to_string()).at("write", &file)
    };
    set_file("model_instructions_file", "instructions.md", question.instructions)?;
    set_file("model_catalog_json", "models.json", &catalogue_without_tools(codex, &home)?)?;
    Ok(home)
}

fn catalogue_without_tools(codex: &Program, home: &Path) -> Result<String> {
    let printed = codex.run("", |command| {
        command.args(["debug", "models"]).env("CODEX_HOME", home);
    })?;
    let mut catalogue: Value = serde_json::from_str(&printed.output).unwrap_or_default();
    let Some(models) = catalogue["models"].as_array_mut() else {
        let next_step = "Update Codex: `codex debug models` must work, or its tools cannot be switched off.";
        return Err(Error::unavailable(codex.gave_no_answer(&printed.errors), next_step));
    };
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        model.extend(CATALOGUE_TOOLS.map(|(key, off)| (key.to_owned(), off)));
    }
    Ok(catalogue.to_string())
}

#[cfg(unix)]
fn link(file: &Path, name: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(file, name)
}

/// A symbolic link would need an administrator.
#[cfg(not(unix))]
fn link(file: &Path, name: &Path) -> std::io::Result<()> {
    std::fs::hard_link(file, name)
}
