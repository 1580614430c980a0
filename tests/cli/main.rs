//! Engram's behaviour, through its real binaries in sealed homes.

mod moving;
mod support;
mod wiring;
