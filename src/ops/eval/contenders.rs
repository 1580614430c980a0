//! The systems that a benchmark can be run on, chosen by name.

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::engram::Engram;
use super::sandbox::Sandbox;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::eval::{Adapter, Bm25, FullHistory, Item, NoMemory, Recalled, System};
use crate::learn::claims;
use crate::model::Evidence;
use crate::ops::recall::Search;
use crate::ops::{App, Entry};

const ALL: &str = "engram,engram-search,full-history,none,bm25,mem0";
/// A first run of Mem0 downloads its embedder.
const PATIENCE_S: u64 = 300;

#[derive(Deserialize, JsonSchema)]
pub struct Contenders {
    /// `all`, or some of engram, engram-search, full-history, none, bm25, mem0 and external; commas separate several
    #[serde(default)]
    systems: Vec<String>,
    /// What to call the external system
    adapter_name: Option<String>,
    /// The command that starts it; quotes group words, and no shell is run
    adapter_command: Option<String>,
    /// Seconds to wait for each answer of an adapter; by default 300
    adapter_timeout: Option<u64>,
    /// The Python that has Mem0; by default python3
    python: Option<String>,
}

pub struct Lineup {
    pub systems: Vec<Box<dyn System>>,
    /// Why a system that only `all` asked for could not be started.
    pub not_run: Vec<String>,
}

impl Contenders {
    /// Systems that have no floor of their own tell up to `limit` items.
    pub fn start(&self, app: &App, by_default: &str, limit: usize) -> Result<Lineup> {
        let asked = if self.systems.is_empty() { by_default.to_owned() } else { self.systems.join(",") };
        let asked: Vec<&str> = asked.split(',').map(str::trim).collect();
        let expanded = asked.iter().flat_map(|name| if *name == "all" { ALL } else { name }.split(','));
        let (mut lineup, mut names) = (Lineup { systems: Vec::new(), not_run: Vec::new() }, Vec::new());
        for name in expanded.chain(self.adapter_command.as_ref().map(|_| "external")) {
            if names.contains(&name) {
                continue;
            }
            names.push(name);
            match self.system(app, name, limit) {
                Ok(system) => lineup.systems.push(system),
                Err(error) if name == "mem0" && !asked.contains(&name) => lineup.not_run.push(error.cause),
                Err(error) => return Err(error),
            }
        }
        Ok(lineup)
    }

    fn system(&self, app: &App, name: &str, limit: usize) -> Result<Box<dyn System>> {
        let timeout = Duration::from_secs(self.adapter_timeout.unwrap_or(PATIENCE_S));
        Ok(match name {
            "engram" => Box::new(Engram::new(name, &app.config)?),
            "engram-search" => Box::new(EngramSearch::new(&app.config, limit)?),
            "full-history" => Box::new(FullHistory::default()),
            "none" => Box::new(NoMemory),
            "bm25" => Box::new(Bm25::new(limit)),
            "mem0" => Box::new(Adapter::mem0(self.python.as_deref().unwrap_or("python3"), limit, timeout)?),
            "external" => {
                let words = self.adapter_command.as_deref().and_then(shlex::split).unwrap_or_default();
                let (program, arguments) = words.split_first().ok_or_else(|| {
                    Error::invalid(
                        "the external system has no command",
                        "Give --adapter-command, with its quotes closed.",
                    )
                })?;
                let name = self.adapter_name.as_deref().unwrap_or(name);
                Box::new(Adapter::start(name, Command::new(program).args(arguments), limit, timeout)?)
            }
            _ => {
                let next_step = format!("Use all, external or some of {ALL}.");
                return Err(Error::invalid(format!("there is no system `{name}`"), next_step));
            }
        })
    }
}

/// `engram retain` and `engram search`: given the same prose as the other systems, and with no floor, like them.
struct EngramSearch {
    sandbox: Sandbox,
    limit: usize,
    /// By the id of the memory that holds each.
    items: HashMap<String, Item>,
}

impl EngramSearch {
    fn new(config: &Config, limit: usize) -> Result<Self> {
        Ok(Self { sandbox: Sandbox::new(config)?, limit, items: HashMap::new() })
    }
}

impl System for EngramSearch {
    fn name(&self) -> String {
        "engram-search".into()
    }

    fn reset(&mut self) -> Result<()> {
        *self = Self::new(&self.sandbox.app.config, self.limit)?;
        Ok(())
    }

    fn remember(&mut self, item: &Item) -> Result<()> {
        self.sandbox.set_clock(item.at);
        let Sandbox { app, store, .. } = &self.sandbox;
        let kept = store.write(|store| {
            let (scope, text) = (app.ensure_scope(store, None, None)?.id, item.text.as_str().into());
            claims::retain(&app.author(store, None), scope, text, Evidence::UserStated, Vec::new())
        })?;
        self.items.extend(kept.map(|kept| (kept.memory.id.to_string(), item.clone())));
        self.sandbox.settle()
    }

    fn recall(&mut self, prompt: &str) -> Result<Recalled> {
        let found =
            (Entry::of::<Search>().call)(&self.sandbox.app, json!({"query": prompt, "limit": self.limit}))?.json;
        let results = found["results"].as_array().into_iter().flatten();
        Ok(results.filter_map(|result| self.items.get(result["id"].as_str()?)).collect())
    }
}
