//! The tools of Pi, OpenClaw, Hermes and WorkBuddy, which differ in little but their spelling, and the calls that
//! await a result.

use std::collections::HashMap;

use serde_json::Value;

use super::FactWriter;
use super::files::items;
use crate::agents::payload::{self, text};
use crate::model::Intent;
use crate::shell::{FileChange, patch};

#[derive(Default)]
pub struct Calls(HashMap<String, Intent>);

impl Calls {
    pub fn start(&mut self, out: &mut FactWriter, id: Option<&str>, intent: Option<Intent>) {
        out.calls_tool();
        self.0.extend(id.map(str::to_owned).zip(intent));
    }

    /// `ran` is a command's output and exit code. Any other call that `failed` did nothing.
    pub fn finish(&mut self, out: &mut FactWriter, id: Option<&str>, failed: bool, ran: (String, Option<i32>)) {
        let call = id.and_then(|id| self.0.remove_entry(id));
        if let Some((id, intent)) = call.filter(|(_, intent)| !failed || matches!(intent, Intent::Run(_))) {
            out.add(&id, payload::done(intent, || ran));
        }
    }
}

pub fn intent(tool: Option<&str>, arguments: &Value) -> Option<Intent> {
    let input = payload::unpacked(arguments);
    let field = |names: &[&str]| names.iter().find_map(|name| text(&input, name));
    let file = field(&["path", "file_path"]);
    Some(match tool?.to_ascii_lowercase().as_str() {
        "exec" | "bash" | "powershell" | "terminal" => Intent::Run(field(&["command"])?.to_owned()),
        "read" | "read_file" => Intent::Read(file?.to_owned()),
        "write" | "write_file" => Intent::Edit(vec![FileChange::write(file?, field(&["content"])?)]),
        "edit" if input["edits"].is_array() => {
            let file = file?;
            Intent::Edit(
                items(&input["edits"]).map(|edit| payload::replacement(file, edit, "oldText", "newText")).collect(),
            )
        }
        "edit" | "patch" | "apply_patch" => {
            Intent::Edit(match (field(&["old_string", "oldText"]), field(&["new_string", "newText"])) {
                (Some(old), Some(new)) => vec![FileChange::replace(file?, old, new)],
                _ => {
                    field(&["patch", "input"]).map(patch::changes).or(file.map(|file| vec![FileChange::unseen(file)]))?
                }
            })
        }
        _ => return None,
    })
}
