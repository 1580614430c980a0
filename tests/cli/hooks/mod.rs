//! The hook process: what it captures, what it says, and that nothing makes it hurt the agent.

mod bad_input;
mod captured;
mod packets;
mod projects;
mod scopes;
mod secrets;
