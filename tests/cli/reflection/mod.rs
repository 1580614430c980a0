//! Reflection, with a script in the place of the model.

mod ageing;
mod background;
mod checking;
mod lessons;
mod noticing;
mod providers;
mod rules;
mod survival;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{World, write};

pub const MISSING: &str = "error: no store named orders in this workspace";
pub const LINE: &str = "Run `zap attach orders` before `zap report`, which otherwise finds no store.";

/// The `command` provider. It keeps each question, and prints whatever it was last told to.
pub struct Model<'a> {
    world: &'a World,
    folder: PathBuf,
}

impl<'a> Model<'a> {
    /// Hooks do not start it.
    pub fn enabled(world: &'a World) -> Self {
        let model = Self::in_background(world);
        world.json(&["config", "set", "reflect.background", "false"]);
        model
    }

    pub fn in_background(world: &'a World) -> Self {
        let model = Self { world, folder: world.root.join("the model") };
        model.answers(&json!({"lessons": [], "rules": []}));
        let line = format!("/bin/sh '{}'", model.folder.join("model.sh").display());
        world.json(&["reflect", "enable", "command", "--command", &line]);
        fs::remove_file(model.folder.join("questions")).unwrap();
        model
    }

    /// `script` runs with the question in `$question`, and the model's folder in `$here`.
    pub fn does(&self, script: &str) {
        let keep =
            r#"PATH=/usr/bin:/bin; here=${0%/*}; question=$(cat); printf '%s\n' "$question" >>"$here/questions""#;
        write(&self.folder.join("model.sh"), &format!("{keep}\n{script}\n"));
    }

    pub fn answers(&self, answer: &Value) {
        write(&self.folder.join("answer"), &answer.to_string());
        self.does(r#"cat "$here/answer""#);
    }

    pub fn questions(&self) -> Vec<Value> {
        let kept = fs::read_to_string(self.folder.join("questions")).unwrap_or_default();
        kept.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Runs `reflect` with one lesson as the answer.
    pub fn words(&self, failed: &[u32], proof: Option<u32>, text: &str) -> Value {
        self.answers(&json!({"lessons": [{"failed": failed, "proof": proof, "text": text}], "rules": []}));
        self.world.json(&["reflect"])
    }
}

/// Step 1 fails, step 2 mends it among other work, and step 4 passes. No plain lesson comes of it.
pub fn meet(world: &World, id: &str) {
    let session = world.session(id);
    session.fails("zap report --week 3", MISSING);
    session.passes("zap attach orders", "attached");
    session.passes("zap rotate", "");
    session.passes("zap report --week 3", "12 orders");
    session.send("SessionEnd", json!({"reason": "other"}));
}
