//! The `engram` command line.

mod grammar;
mod reference;
mod terminal;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use serde_json::Value;

use super::stdout::{print, written};
use crate::agents;
use crate::config::Config;
use crate::error::Result;
use crate::model::{Channel, Source};
use crate::ops::{App, Caller, Entry, Response};

/// Takes the arguments after the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    match arguments.first().and_then(|word| word.to_str()) {
        Some("hook") => return super::hook::main(arguments.into_iter().skip(1)),
        Some("mcp") => return super::mcp::main(arguments.into_iter().skip(1)),
        _ => {}
    }
    let words = std::iter::once("engram".into()).chain(arguments.clone());
    let outcome = match grammar::command_for(&arguments).try_get_matches_from(words) {
        Ok(matches) => dispatch(&matches),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => written(help.print()).map(|()| true),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            let _ = std::io::stderr().write_all(terminal::error(&error).as_bytes());
            ExitCode::FAILURE
        }
    }
}

fn dispatch(matches: &ArgMatches) -> Result<bool> {
    match (grammar::chosen(matches), matches.subcommand()) {
        (Some((entry, matches)), _) => run(entry, matches),
        (None, Some(("serve", matches))) => super::http::serve(matches, caller()).map(|()| true),
        (None, Some(("man", matches))) => grammar::write_man_pages(matches).map(|()| true),
        (None, built_in) => {
            print(&match built_in {
                Some(("completions", matches)) => grammar::completions(matches),
                Some(("commands", _)) => grammar::all_commands(),
                Some(_) => reference::page(),
                None => grammar::command_for(&[]).render_help().to_string(),
            })?;
            Ok(true)
        }
    }
}

/// Returns whether the operation counts as a success.
fn run(entry: &Entry, matches: &ArgMatches) -> Result<bool> {
    let mut config = Config::locate()?;
    // These are how a broken settings file is found and mended.
    if let Err(error) = config.read_settings()
        && !matches!(entry.spec.command, "status" | "config" | "doctor")
    {
        return Err(error);
    }
    let Response { mut json, view, is_success, follow_up } =
        (entry.call)(&App::new(config, caller()), grammar::input(entry, matches))?;
    let asked = matches.get_flag("json").then_some("json").or(matches.get_one::<String>("format").map(String::as_str));
    let format = asked.unwrap_or(if std::io::stdout().is_terminal() { "table" } else { "json" });
    // A pager is a pipe too, and its reader sees nothing of standard error.
    if let Some(fields) = json.as_object_mut().filter(|_| asked.is_none() && view.has_diff()) {
        fields.shift_insert(0, "hint".to_owned(), "Add `--format table` to read the diffs as text.".into());
    }
    print(&match format {
        "table" => terminal::render(&view),
        "jsonl" => lines(&json),
        _ => format!("{json:#}\n"),
    })?;
    if let Some(follow_up) = follow_up.filter(|_| format == "table" && std::io::stdout().is_terminal()) {
        // The command may have changed the settings.
        let mut config = Config::locate()?;
        config.read_settings()?;
        follow_up(&App::new(config, caller()), &|view| print(&format!("\n{}", terminal::render(view))))?;
    }
    Ok(is_success)
}

fn caller() -> Caller {
    match agents::calling_agent() {
        Some((agent, session)) => {
            Caller { channel: Channel::AgentShell, name: agent.name.into(), session: session.map(Into::into) }
        }
        None => Caller { channel: Channel::Cli, name: Source::USER.into(), session: None },
    }
}

/// One line for each item of a listing, or one for any other result.
fn lines(json: &Value) -> String {
    let listing = json.as_object().and_then(|fields| fields.values().next()?.as_array());
    listing.map_or(std::slice::from_ref(json), Vec::as_slice).iter().map(|item| format!("{item}\n")).collect()
}
