//! Codex: commands that a script runs, in a rollout without items, and compressed rollouts.

use std::fs;
use std::path::PathBuf;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::{Capture, assert_learned_the_flag, runs};
use crate::support::assert_says;

fn capture() -> (Capture, PathBuf, String) {
    let capture = Capture::new("codex", "codex-scripts");
    let rollout = PathBuf::from(capture.payloads[0]["transcript_path"].as_str().unwrap());
    let rows = fs::read_to_string(&rollout).unwrap();
    (capture, rollout, rows)
}

#[test]
fn import_reads_commands_and_patches_from_scripts() {
    let world = capture().0.imported();
    assert_learned_the_flag(&world);
    assert_eq!(runs(&world), "2 python3 app.py --fast\n0 python3 app.py --quick\n2 ls missing\n0 echo \"two\"");
    assert_says(world.events(), &["No module named 'nothing_here'", "edit a.txt"]);
}

#[test]
fn a_hook_learns_the_exit_code_once_the_script_has_printed_it() {
    let (capture, rollout, rows) = capture();
    for payload in &capture.payloads[..7] {
        // A command's hooks run when the rollout ends with the script that holds it.
        let ending = payload["tool_input"]["command"].as_str().map(|command| &command[command.len() - 14..]);
        let script = rows.find(ending.unwrap_or("user_message").trim_end_matches('"')).unwrap();
        fs::write(&rollout, &rows[..=script + rows[script..].find('\n').unwrap()]).unwrap();
        capture.send(payload);
    }
    assert_learned_the_flag(&capture.world);
    assert_eq!(capture.world.events().matches("run failed").count(), 1, "{}", capture.world.events());
}

#[test]
fn a_compressed_rollout_is_imported() {
    let (capture, rollout, rows) = capture();
    fs::write(rollout.with_extension("jsonl.zst"), compress_to_vec(rows.as_bytes(), CompressionLevel::Fastest))
        .unwrap();
    fs::remove_file(rollout).unwrap();
    assert_learned_the_flag(&capture.imported());
}
