//! Import, hand-over and sharing.

mod backup;
mod first_day;
mod formats;
mod import;
mod ingest;
mod notes;
mod packs;
mod paused;
mod prompts;
mod resume;
mod sync;
pub mod transcript;

use serde_json::Value;

use crate::support::World;

const NO_MODULE: &str = "Traceback (most recent call last):\n  File \"app.py\", line 1, in <module>\nModuleNotFoundError: No module named 'yaml'";
const BAD_FLAG: &str = "error: unexpected argument '--fast' found\n\nUsage: cargo build [OPTIONS]";
const TEST_FAILS: &str = "FAILED test_calc.py::test_add - assert -1 == 5\n=== 1 failed in 0.02s ===";
const TEST_PASSES: &str = "=== 1 passed in 0.01s ===";

impl World {
    /// What a person at a terminal would read.
    pub fn shown(&self, arguments: &[&str]) -> String {
        self.steady(self.engram(&[arguments, &["--format", "table"]].concat()))
    }

    fn listed(&self, command: &str) -> Vec<Value> {
        let listing = self.json(&[command]);
        listing.as_object().unwrap().values().find_map(Value::as_array).unwrap().clone()
    }

    pub fn number(&self, sql: &str) -> i64 {
        self.sql().query_row(sql, [], |row| row.get(0)).unwrap()
    }

    fn learn_flag_lesson(&self) {
        let session = self.session("flag");
        session.fails("cargo build --fast", BAD_FLAG);
        session.passes("cargo build --release", "Finished `release` profile");
    }

    fn learn_module_lesson(&self) {
        for id in ["module", "module again"] {
            let session = self.session(id);
            session.fails("python3 app.py", NO_MODULE);
            session.passes("pip install pyyaml", "Successfully installed pyyaml");
            session.passes("python3 app.py", "ready");
        }
    }

    #[track_caller]
    fn assert_sound(&self) {
        let verified = self.engram(&["integrity", "verify"]);
        assert_eq!(verified.code, 0, "{verified}");
    }
}

/// The same text as editors and shells save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    vec![
        format!("\u{feff}{crlf}").into_bytes(),
        format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\n\n{}\n\n", text.replace("\n\n", "\n\n \n")).into_bytes(),
        text.trim_end().into(),
        text.replacen("the ", "the\u{a0}", 1).into_bytes(),
    ]
}
