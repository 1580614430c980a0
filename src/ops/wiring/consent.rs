//! The one question that `setup` asks: whether the user's own model may read excerpts of their sessions.

use std::io::IsTerminal;

use dialoguer::console::{Key, Term};

use crate::config::{ModelProvider, find_program};
use crate::error::Result;
use crate::model::Channel;
use crate::ops::reflect::{Enable, TOKENS_A_SESSION};
use crate::ops::view::wrapped;
use crate::ops::{App, Operation};
use crate::setup::set_settings;

/// The clients that can answer through the user's own login, each with its name and its maker.
const CLIENTS: [(ModelProvider, &str, &str); 2] =
    [(ModelProvider::Claude, "Claude Code", "Anthropic"), (ModelProvider::Codex, "Codex", "OpenAI")];

/// Whether a person is at a terminal, and can be asked.
pub fn can_ask(app: &App) -> bool {
    app.caller.channel == Channel::Cli && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Only `y` is a yes. Nothing if the question was cut off.
pub fn confirm(question: &str) -> Option<bool> {
    // dialoguer's `Confirm` hides the cursor, and Ctrl-C would leave it hidden in the user's shell.
    eprint!("{question} [y/N] ");
    let answer = loop {
        break match Term::stderr().read_key() {
            Ok(Key::Char('y' | 'Y')) => Some(true),
            Ok(Key::Char('n' | 'N') | Key::Enter) => Some(false),
            Ok(Key::Char('q') | Key::Escape) | Err(_) => None,
            Ok(_) => continue,
        };
    };
    eprintln!("{}", answer.map_or("", |is_yes| if is_yes { "yes" } else { "no" }));
    answer
}

/// Asks, unless the user has answered before or has neither client. Returns a note on what came of it.
pub fn offer_reflection(app: &App, wired: &[&str]) -> Result<Option<String>> {
    let settings = &app.config.settings.reflect;
    let is_installed = |(provider, ..): &&(ModelProvider, &str, &str)| find_program(&provider.to_string()).is_some();
    let is_wired = |(provider, ..): &&(ModelProvider, &str, &str)| {
        wired.iter().any(|agent| agent.starts_with(&provider.to_string()))
    };
    let client = CLIENTS.iter().filter(is_installed).min_by_key(|client| !is_wired(client));
    let Some((provider, name, maker)) = client.filter(|_| can_ask(app) && !settings.is_on() && !settings.was_offered)
    else {
        return Ok(None);
    };
    let offer = format!(
        "Engram learns about twice as much if a model words its lessons and your rules.\n\
         After each session it would make one call to {maker} through {name}, with your own login.\n\
         \x20 Sent: redacted excerpts of failed commands and what followed them, and the prompts that you typed.\n\
         \x20 Cost: about {TOKENS_A_SESSION} tokens of your quota a session, and at most {} a day.\n\
         `engram reflect --dry-run` prints what would be sent, and `engram reflect disable` stops it.",
        settings.daily_tokens
    );
    eprintln!("{}", wrapped(&offer, &Term::stderr()));
    let Some(is_yes) = confirm(&format!("Let {name} reflect on your sessions?")) else { return Ok(None) };
    if is_yes && let Err(error) = Enable::provider(*provider).run(app) {
        return Ok(Some(format!("Reflection is still off: {error} Then run `engram reflect enable {provider}`.")));
    }
    set_settings(&app.config, &[("reflect.was_offered", true.to_string())])?;
    Ok(Some(if is_yes {
        format!("Reflection is on, through {name}.")
    } else {
        format!("Reflection stays off. `engram reflect enable {provider}` switches it on.")
    }))
}
