//! Engram's behaviour, through its real binaries in sealed homes.

// The seal is made of POSIX variables and tools.
#![cfg(unix)]

mod agents;
mod architecture;
mod comparisons;
mod foresight;
mod governed;
mod hooks;
mod providers;
mod real_shells;
mod recall;
mod reflection;
mod release;
mod rules;
mod serving;
mod support;
mod survival;
mod toolchains;
mod transfer;
mod wiring;
