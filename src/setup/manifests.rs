//! Checks that the hook files in the repository are what `agents` describes. `ENGRAM_BLESS=1` rewrites them.

use std::path::Path;

use super::formats;
use crate::agents::wiring::{Origin, Os, Site};
use crate::{agents, config};

const MANIFESTS: [(&str, &str, Origin); 7] = [
    ("hooks/claude-code.json", "claude-code", Origin::User),
    ("hooks/codex.json", "codex", Origin::User),
    ("hooks/gemini.json", "gemini", Origin::User),
    ("hooks/cursor.json", "cursor", Origin::User),
    ("hooks/copilot.json", "copilot", Origin::User),
    ("integrations/plugin/hooks/claude-code.json", "claude-code", Origin::Plugin),
    ("integrations/plugin/hooks/codex.json", "codex", Origin::Plugin),
];

#[test]
fn the_committed_manifests_are_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (file, agent, origin) in MANIFESTS {
        let site = Site { os: Os::Linux, var: |_| None, ..Site::new(origin, Path::new("/none"), Path::new("/none")) };
        let wanted = formats::add("", &(agents::named(agent).unwrap().wiring)(&site).parts[0].content).unwrap();
        if config::var("ENGRAM_BLESS").is_some() {
            crate::atomic::write(&root.join(file), &wanted).unwrap();
        }
        assert_eq!(std::fs::read_to_string(root.join(file)).unwrap().replace('\r', ""), wanted, "{file}");
    }
}
