//! Claude Code.

pub mod hooks;

use super::{Agent, claude_style};

pub const AGENT: Agent = Agent {
    name: "claude-code",
    aliases: &["claude"],
    shell_variables: &["CLAUDE_CODE_SESSION_ID", "CLAUDECODE"],
    decode: hooks::decode,
    encode: claude_style::encode,
};
