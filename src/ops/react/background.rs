//! Starts `engram reflect` in a process of its own, which no hook waits for.

use std::process::{Command, Stdio};

use super::Incoming;
use crate::config::{Config, own_program};
use crate::error::{AtPath, Result};
use crate::learn::reflect::schedule::{self, Occasion};
use crate::model::{Body, Session};
use crate::store::Store;

/// How many earlier sessions a start looks at for one that a crash left unread.
const SESSIONS_LOOKED_BACK: usize = 3;

impl Incoming {
    /// Starts it if this event ends a session that waits, starts one after such a session, or comes late in a long one.
    pub fn reflect_if_due(&self, config: &Config) -> Result<()> {
        let settings = &config.settings.reflect;
        let Some(Ok(store)) = self.store.get().filter(|_| settings.is_on() && settings.background) else {
            return Ok(());
        };
        match self.occasion(store)? {
            Some(occasion) if schedule::is_due(store, settings, occasion, config.now())? => {
                store.write(|writer| schedule::note_start(writer, config.now()))?;
                self.start(config)
            }
            _ => Ok(()),
        }
    }

    fn occasion(&self, store: &Store) -> Result<Option<Occasion>> {
        let batch = self.batch();
        let own = || store.agent_session(&batch.agent, &batch.session);
        let waits = |session: &Session| session.reflection.is_waiting();
        Ok(match batch.events.last().map(|event| &event.body) {
            Some(Body::End) => own()?.filter(waits).map(|_| Occasion::SessionOver),
            Some(Body::Start) if batch.thread.is_empty() => {
                let recent = store.latest_sessions(store.find_scope(&batch.scope)?.id, SESSIONS_LOOKED_BACK)?;
                recent.iter().any(waits).then_some(Occasion::SessionOver)
            }
            Some(Body::Answer { .. } | Body::Prompt { .. } | Body::Run(_)) => {
                own()?.filter(waits).map(|session| Occasion::SessionGoesOn { started_at: session.started_at })
            }
            _ => None,
        })
    }

    /// Codex waits for a child that keeps the hook's streams, so all three are closed.
    fn start(&self, config: &Config) -> Result<()> {
        let program = own_program()?.with_file_name(format!("engram{}", std::env::consts::EXE_SUFFIX));
        let mut command = Command::new(&program);
        command.args(["reflect", "--background"]).env("ENGRAM_DB", &self.store_path).current_dir(&config.home);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        detach(&mut command);
        command.spawn().map(drop).at("start", &program)
    }
}

/// In a group of its own, it outlives the Ctrl-C that ends the agent.
#[cfg(unix)]
fn detach(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(windows)]
fn detach(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}
