//! The hook process. Whatever happens, it exits 0 before its deadline, writes nothing but the reply
//! to stdout, and leaves a fault record when something went wrong.

mod gap;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::gap::Owner;
use crate::agents::payload;
use crate::agents::sender::{self, Sender};
use crate::agents::wiring::Origin;
use crate::agents::{Agent, Decoded};
use crate::config::{Config, Policy};
use crate::error::{Error, Result};
use crate::model::Batch;
use crate::ops::react::{Incoming, Reaction};
use crate::repo::Repo;
use crate::store::faults::{self, Fault};
use crate::store::spool;
use crate::text::Redacted;

const MAX_INPUT_BYTES: u64 = 64 << 20;
/// Past the deadline, so that even a very short one leaves time to see whose event is lost.
const TIME_TO_READ: Duration = Duration::from_millis(40);
const USAGE: &str = "Usage: engram-hook EVENT --agent NAME [--policy MODE] [--origin project|plugin], \
    with the agent's JSON on standard input.";

/// How far the hook has come, for whoever has to clean up after it.
struct Progress {
    config: Config,
    label: String,
    store: Option<PathBuf>,
    /// Events that may not be stored yet.
    unsaved: Option<Batch>,
    /// Whose event it is, from when that is known until it is captured.
    owner: Option<Owner>,
    has_input: bool,
    is_done: bool,
}

struct Shared(Mutex<Progress>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress {
    fn new(config: Config, arguments: &[String]) -> Self {
        let label = arguments.join(" ");
        Self { config, label, store: None, unsaved: None, owner: None, has_input: false, is_done: false }
    }

    /// For an event that was sound, and that will not be stored.
    fn mark_gap(&mut self) {
        if let Some(owner) = self.owner.take() {
            owner.spool_gap(&self.config);
        }
    }

    fn report(&self, error: &Error) {
        const CAUSE_CHARS: usize = 400;
        let store = self.store.clone().unwrap_or_else(|| Repo::around(&self.config.cwd).store_path(&self.config));
        let cause = Redacted::new(&error.cause).clip(CAUSE_CHARS);
        let hook = Redacted::new(&self.label).clip(CAUSE_CHARS / 4);
        faults::record(
            &store,
            &Fault { at: self.config.now(), hook, cause, next_step: error.next_step.as_str().into() },
        );
    }
}

struct Arguments {
    event: String,
    agent: &'static Agent,
    policy: Option<Policy>,
    origin: Origin,
}

/// Takes the arguments after the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<String> = arguments.into_iter().map(|word| word.to_string_lossy().into_owned()).collect();
    match arguments.first().map(String::as_str) {
        Some("--help" | "-h") => say(USAGE),
        Some("--version" | "-V") => say(concat!("engram-hook ", env!("CARGO_PKG_VERSION"))),
        // Without a home folder there is no store, and nowhere to leave a trace.
        _ => {
            if let Ok(config) = Config::locate() {
                supervise(config, &arguments);
            }
        }
    }
    ExitCode::SUCCESS
}

fn supervise(mut config: Config, arguments: &[String]) {
    let settings = config.read_settings();
    let shared = Arc::new(Shared(Mutex::new(Progress::new(config.clone(), arguments))));
    watch_deadline(Arc::clone(&shared), Duration::from_millis(config.settings.hook.deadline_ms));
    end_quietly_on_panic(Arc::clone(&shared));
    let outcome = run(config, arguments, &shared);
    let mut progress = shared.lock();
    progress.is_done = true;
    progress.mark_gap();
    for error in [settings.err(), outcome.err()].iter().flatten() {
        progress.report(error);
    }
}

fn run(mut config: Config, arguments: &[String], shared: &Shared) -> Result<()> {
    // Read first: an agent whose write is cut short may count the hook as failed.
    let bytes = read_input();
    let Arguments { event, agent, policy, origin } = parse(arguments)?;
    config.settings.policy = policy.unwrap_or(config.settings.policy);
    if !config.settings.policy.runs_hooks() {
        return Ok(());
    }
    // Borrowed, since a copy would double the memory that a huge input takes.
    let bytes = bytes?;
    let (input, ..) = encoding_rs::UTF_8.decode(&bytes);
    {
        let mut progress = shared.lock();
        (progress.owner, progress.has_input) = (Owner::guessed(agent, &event, &input), true);
    }
    check_size(&input)?;
    let (agent, origin) = match sender::recognise(agent, &input) {
        Sender::Configured => (agent, origin),
        Sender::Borrower(borrower) => (borrower, Origin::Borrowed),
        Sender::Unknown => {
            shared.lock().owner = None;
            return Ok(());
        }
    };
    let decoded = agent.decode(&event, &input);
    shared.lock().owner = decoded.as_ref().ok().and_then(|decoded| Owner::of(&decoded.observation));
    let Decoded { event, observation, can_deny } = decoded?;
    let is_second = || {
        let repo = Repo::around(&config.cwd.join(observation.cwd.clone().unwrap_or_default()));
        sender::has_earlier_hooks(agent, origin, &config.home, &repo.root)
    };
    if observation.facts.is_empty() || (origin != Origin::User && is_second()) {
        shared.lock().owner = None;
        return Ok(());
    }
    if !can_deny {
        config.settings.policy = Policy::Assist;
    }
    let incoming = Incoming::new(&config, observation);
    {
        let mut progress = shared.lock();
        progress.owner = None;
        progress.store = Some(incoming.store_path().to_owned());
        progress.unsaved = Some(incoming.batch().clone()).filter(|batch| !batch.events.is_empty());
    }
    let reaction = incoming.react(&config)?;
    // From here on the deadline must not cut the reply in half.
    shared.lock().is_done = true;
    let output = match &reaction.question {
        Some(question) => agent.ask(question),
        None => agent.reply(&event, &reaction.reply(), reaction.telling.notice.as_deref()),
    };
    if !output.is_empty() {
        say(&output);
        let _ = std::io::stderr().write_all(stats(&reaction).as_bytes());
    }
    let done = reaction.fault.map_or_else(|| incoming.reflect_if_due(&config).and(incoming.embed_newest(&config)), Err);
    // All is committed and the process is about to end, so closing the store would only take time.
    std::mem::forget(incoming);
    done
}

fn parse(arguments: &[String]) -> Result<Arguments> {
    let (mut event, mut agent, mut policy, mut origin) = (None, None, None, Origin::User);
    let mut words = arguments.iter().flat_map(|word| word.splitn(if word.starts_with("--") { 2 } else { 1 }, '='));
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| Error::invalid(format!("{word} needs a value"), USAGE));
        match word {
            "--agent" => agent = Some(sender::named(value()?)?),
            "--origin" => origin = value()?.parse().map_err(|_| Error::invalid("unknown --origin", USAGE))?,
            "--policy" => policy = Some(value()?.parse()?),
            _ if word.starts_with('-') || event.is_some() => {
                return Err(Error::invalid(format!("unknown argument `{word}`"), USAGE));
            }
            _ => event = Some(word.to_owned()),
        }
    }
    let missing = |what: &str| Error::invalid(format!("{what} is missing"), USAGE);
    Ok(Arguments {
        event: event.ok_or_else(|| missing("the event"))?,
        agent: agent.ok_or_else(|| missing("--agent"))?,
        policy,
        origin,
    })
}

fn read_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8 << 10);
    let read = std::io::stdin().lock().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::unavailable(format!("cannot read standard input: {error}"), USAGE))?;
    Ok(bytes)
}

fn check_size(input: &str) -> Result<()> {
    let cause = if input.len() as u64 > MAX_INPUT_BYTES {
        format!("the hook's input is over {} MB", MAX_INPUT_BYTES >> 20)
    } else if payload::has_too_many_values(input) {
        format!("the hook's input has over {} JSON values", payload::MAX_VALUES)
    } else {
        return Ok(());
    };
    Err(Error::invalid(cause, "Nothing needs doing; that one event was skipped."))
}

/// A closed pipe is the agent's affair, and `println!` would panic on it.
fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

fn stats(Reaction { packet, telling, .. }: &Reaction) -> String {
    let Some(first) = packet.items.first() else { return String::new() };
    let tokens = telling.tokens;
    let fallback = if packet.fallback.is_some() { "  by words alone: `engram status` says why" } else { "" };
    let dropped = packet.candidates.iter().filter(|candidate| !candidate.kept).count();
    format!(
        "engram   items  dropped  tokens\n{:<8} {:>5}  {dropped:>7}  {tokens:>6}{fallback}\n",
        first.moment.to_string(),
        packet.items.len()
    )
}

/// Makes a panic leave a fault record and exit 0. A release build does not unwind, so it cannot be caught.
fn end_quietly_on_panic(shared: Arc<Shared>) {
    std::panic::set_hook(Box::new(move |panic| {
        let cause = format!("the hook panicked: {}", panic.payload_as_str().unwrap_or("no message"));
        // The lock is taken if the panic came from under it, or if the deadline is already ending the process.
        if let Ok(mut progress) = shared.0.try_lock() {
            progress.mark_gap();
            progress.report(&Error::unavailable(cause, "This is a bug in Engram; please report it."));
        }
        std::process::exit(0);
    }));
}

/// An open stdin, a stalled disk or a slow parse must not hold the agent up.
fn watch_deadline(shared: Arc<Shared>, deadline: Duration) {
    let _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        std::thread::sleep(deadline);
        if !shared.lock().has_input {
            std::thread::sleep(TIME_TO_READ);
        }
        let mut progress = shared.lock();
        if progress.is_done {
            return;
        }
        if let Some((store, batch)) = progress.store.as_ref().zip(progress.unsaved.as_ref()) {
            let _ = spool::add(store, batch);
        }
        progress.mark_gap();
        let cause = format!("the hook gave up after {} ms", deadline.as_millis());
        progress.report(&Error::unavailable(cause, "If this recurs, raise hook.deadline_ms with `engram config set`."));
        std::process::exit(0);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The test starts itself again in a throwaway home, since the panic ends the process.
    #[test]
    fn a_panic_becomes_a_fault_and_exits_0() {
        const AS_THE_HOOK: &str = "as-the-hook";
        if std::env::args().any(|argument| argument == AS_THE_HOOK) {
            let progress = Progress { store: Some("store".into()), ..Progress::new(Config::locate().unwrap(), &[]) };
            end_quietly_on_panic(Arc::new(Shared(Mutex::new(progress))));
            panic!("index {} is out of range", 3);
        }
        let home = tempfile::tempdir().unwrap();
        let mut hook = std::process::Command::new(std::env::current_exe().unwrap());
        hook.args(["a_panic_becomes_a_fault", AS_THE_HOOK]).env_clear().env("HOME", home.path()).current_dir(&home);
        assert_eq!(hook.output().unwrap().status.code(), Some(0));
        assert_eq!(*faults::all(&home.path().join("store"))[0].cause, *"the hook panicked: index 3 is out of range");
    }
}
