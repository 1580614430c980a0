//! The instruction files of a project, each read at most once and only when there is something to compare.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use once_cell::unsync::OnceCell;

use super::Recall;
use crate::agents::{self, Agent};
use crate::error::Result;
use crate::model::Memory;
use crate::repo::instructions;
use crate::text::Prose;

#[derive(Default)]
pub struct Instructions {
    /// The agent that is being told, and the home folder.
    reader: Option<(&'static Agent, PathBuf)>,
    of_agent: OnceCell<Option<Prose>>,
    files: RefCell<Vec<(PathBuf, Rc<Prose>)>>,
}

impl Instructions {
    pub fn read_by(agent: &str, home: &Path) -> Self {
        Self { reader: agents::named(agent).ok().map(|agent| (agent, home.to_owned())), ..Self::default() }
    }

    /// The text of the instruction file that the agent's client has already loaded.
    pub fn of_agent(&self, root: &Path) -> Option<&Prose> {
        let read = || {
            let (agent, home) = self.reader.as_ref()?;
            let mut text = agent.instruction_files(home, root).iter().find_map(|file| instructions::read(file))?;
            if text.lines().any(|line| matches!(line.trim(), "@AGENTS.md" | "@./AGENTS.md")) {
                text = format!("{text}\n{}", instructions::read(&root.join("AGENTS.md")).unwrap_or_default());
            }
            Some(Prose::new(&text))
        };
        self.of_agent.get_or_init(read).as_ref()
    }

    /// Empty if the file is gone.
    pub fn of_file(&self, file: &Path) -> Rc<Prose> {
        let mut files = self.files.borrow_mut();
        if let Some((_, prose)) = files.iter().find(|(known, _)| known == file) {
            return Rc::clone(prose);
        }
        let prose = Rc::new(Prose::new(&instructions::read(file).unwrap_or_default()));
        files.push((file.to_owned(), Rc::clone(&prose)));
        prose
    }
}

impl Recall<'_> {
    /// The rules in use that are not told, because the agent's instruction file says them.
    pub fn rules_in_instructions(&self) -> Result<Vec<Memory>> {
        let rules = self.in_scopes(|scope| self.store.live_rules(Some(scope)))?;
        Ok(rules.into_iter().filter(|rule| self.is_in_instructions(rule)).collect())
    }
}
