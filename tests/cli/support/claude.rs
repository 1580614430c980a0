//! A shell script in the place of the `claude` program. It keeps what it was last given.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::{ENGRAM, Output, World, run, write};

pub struct StandIn<'a> {
    world: &'a World,
    pub folder: PathBuf,
}

impl<'a> StandIn<'a> {
    pub fn new(world: &'a World, script: &str) -> Self {
        let folder = world.root.join("stand-in");
        let keep = r#"export PATH=/usr/bin:/bin; printf '%s\0' "$@" >"${0%/*}/arguments"; cat >"${0%/*}/input""#;
        write(&folder.join("claude"), &format!("#!/bin/sh\n{keep}\n{script}\n"));
        fs::set_permissions(folder.join("claude"), fs::Permissions::from_mode(0o755)).unwrap();
        Self { world, folder }
    }

    /// Runs `engram` with nothing else on its `PATH`.
    pub fn engram(&self, arguments: &[&str]) -> Output {
        run(self.world.command(ENGRAM).env("PATH", &self.folder).args(arguments), b"")
    }

    pub fn arguments(&self) -> Vec<String> {
        fs::read_to_string(self.folder.join("arguments")).unwrap().split_terminator('\0').map(str::to_owned).collect()
    }
}
