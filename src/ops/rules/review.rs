//! `promote --review`: one pass on a terminal, in which the user rules on each line by a key.
//! An edit or a drop is stored at once, so breaking off loses neither. Files are written only after the last question.

use std::path::PathBuf;

use dialoguer::Input;
use dialoguer::console::{Key, Term};

use crate::error::{ErrorKind, Result};
use crate::learn::govern;
use crate::model::{Action, Id, Memory};
use crate::ops::view::{inert, list, wrapped};
use crate::ops::wiring::confirm;
use crate::ops::{App, inputs};
use crate::shell::Place;
use crate::text::{Redacted, count, one_line};
use crate::transfer::promoted::{is_stale, line_of, runs_lost};

const KEYS: &str = "Keep puts a line in the file. Skip leaves it out, and Engram still tells it. Drop forgets it.";
const PROMPT: &str = "[k]eep  [e]dit  [s]kip  [d]rop  [q]uit the list: ";

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Choice {
    Keep,
    Edit,
    Skip,
    Drop,
    Quit,
}

/// The memories whose lines the user wants written, in the words that they saw.
pub fn pass(app: &App, ids: &[Id], files: &[PathBuf], place: &Place) -> Result<Vec<Memory>> {
    let store = app.reader()?;
    // An edit can end another rule, and a hook or reflection can change any memory while the user reads.
    let current = |id: &Id| -> Result<Option<(Memory, Redacted)>> {
        let memory = store.remembered(id)?.filter(|memory| !is_stale(memory, place));
        Ok(memory.and_then(|memory| line_of(&memory, place).map(|line| (memory, line))))
    };
    eprintln!("{}", wrapped(KEYS, &Term::stderr()));
    let mut kept = Vec::new();
    'list: for (nth, id) in (1..).zip(ids) {
        while let Some((memory, line)) = current(id)? {
            let shown = wrapped(&format!("  {}", inert(&one_line(&line))), &Term::stderr());
            eprintln!("\n{nth} of {}: {}\n{shown}", ids.len(), record(&memory));
            match choice() {
                Choice::Keep => kept.push((id, line)),
                Choice::Edit => {
                    edit(app, &memory)?;
                    continue;
                }
                Choice::Skip => {}
                Choice::Drop => forget(app, id)?,
                Choice::Quit => break 'list,
            }
            break;
        }
    }
    let names = list(files.iter().map(|file| file.strip_prefix(&app.config.cwd).unwrap_or(file).display()));
    let question = format!("Write {} to {}?", count(kept.len(), "line"), inert(&names));
    eprintln!();
    if kept.is_empty() || confirm(&question) != Some(true) {
        return Ok(Vec::new());
    }
    let mut unchanged = Vec::new();
    for (id, seen) in kept {
        match current(id)?.filter(|(_, line)| *line == seen) {
            Some((memory, _)) => unchanged.push(memory),
            None => eprintln!("{} has changed since you kept it, and is left out.", id.short()),
        }
    }
    Ok(unchanged)
}

fn record(memory: &Memory) -> String {
    let sessions = count(memory.standing.sessions, "session");
    match memory.lesson() {
        Some(_) => format!("met in {sessions}, {} lost", count(runs_lost(memory), "run")),
        None => format!("said in {sessions}"),
    }
}

/// Waits for one of the keys. A terminal that has closed ends the list.
fn choice() -> Choice {
    eprint!("{PROMPT}");
    let choice = loop {
        break match Term::stderr().read_key() {
            Ok(Key::Char('k' | 'K')) => Choice::Keep,
            Ok(Key::Char('e' | 'E')) => Choice::Edit,
            Ok(Key::Char('s' | 'S')) => Choice::Skip,
            Ok(Key::Char('d' | 'D')) => Choice::Drop,
            Ok(Key::Char('q' | 'Q') | Key::Escape) | Err(_) => Choice::Quit,
            Ok(_) => continue,
        };
    };
    eprintln!("{choice}");
    choice
}

/// Offers the present words to change. Words that are refused are offered again, and none at all change nothing.
fn edit(app: &App, memory: &Memory) -> Result<()> {
    let is_a_fix = memory.lesson().is_some_and(|lesson| lesson.wording.is_none());
    let before = inert(&one_line(&memory.wording()));
    let mut draft = before.clone();
    loop {
        let input = Input::new().with_prompt(if is_a_fix { "Fix" } else { "Line" }).allow_empty(true).report(false);
        draft = input.with_initial_text(draft).interact_text().unwrap_or_default();
        if draft.trim().is_empty() || draft == before {
            return Ok(());
        }
        let saved = app.write(|store| {
            let mut memory = store.memory(memory.id.as_str())?;
            let (text, work_tree) = (inputs::text("new text", &draft)?, app.work_tree(store, None, memory.scope));
            govern::edit(&app.author(store, None), &mut memory, text, None, work_tree.as_ref())
        });
        match saved {
            Err(error) if error.kind == ErrorKind::Invalid => eprintln!("Not saved: {}", inert(&error.to_string())),
            saved => return saved,
        }
    }
}

fn forget(app: &App, id: &Id) -> Result<()> {
    app.write(|store| govern::act(&app.author(store, None), &mut store.memory(id.as_str())?, Action::Forget, None))?;
    eprintln!("`engram restore {}` brings it back.", id.short());
    Ok(())
}
