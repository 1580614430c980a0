//! Engram's behaviour, through its real binaries in sealed homes.

mod agents;
mod architecture;
mod comparisons;
mod foresight;
mod governed;
mod hooks;
mod moving;
mod providers;
mod recall;
#[cfg(unix)]
mod release;
mod rules;
mod serving;
mod support;
mod survival;
mod toolchains;
mod wiring;
