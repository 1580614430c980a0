//! Codex CLI.

mod hooks;
pub mod rollout;

use super::{Agent, claude_style};

pub const AGENT: Agent = Agent {
    name: "codex",
    aliases: &[],
    shell_variables: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    decode: hooks::decode,
    encode: claude_style::encode,
};
