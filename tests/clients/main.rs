//! Engram inside the real agent clients, wired by the real `setup`, against a scripted model.
//! The tests are ignored by default; `scripts/test-clients.sh` installs the clients and runs them.

#![cfg(target_os = "linux")]

mod consolidation;
mod doctor;
mod enforce;
mod learning;
mod plugin;
mod reflection;
mod resume;
mod rules;
mod shells;
mod stage;
#[allow(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/support/mod.rs"]
mod support;
mod tools;
