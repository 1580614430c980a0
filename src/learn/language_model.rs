//! Reaches the language model that the user chose for a job.

use crate::agents;
use crate::config::Config;
use crate::error::Result;
use crate::providers::{Access, LanguageModel};

pub enum Job {
    Reflection,
    Consolidation,
}

/// `None` if the job's provider is off.
pub fn for_job(job: Job, config: &Config) -> Result<Option<LanguageModel>> {
    let (reflect, sleep) = (&config.settings.reflect, &config.settings.consolidation);
    let (provider, url, key_env, command, timeout_s) = match job {
        Job::Reflection => (reflect.provider, &reflect.url, &reflect.key_env, &reflect.command, reflect.timeout_s),
        Job::Consolidation => (sleep.provider, &sleep.url, &sleep.key_env, &sleep.command, sleep.timeout_s),
    };
    let codex_home = agents::codex_home(&config.home);
    LanguageModel::new(Access { provider, url, key_env, command, timeout_s, codex_home })
}
