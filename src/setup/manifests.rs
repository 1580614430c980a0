//! Checks that the hook files in the repository are what `agents` describes. `ENGRAM_BLESS=1` rewrites them.

use std::path::Path;

use super::formats;
use crate::agents::AGENTS;
use crate::agents::wiring::{Content, Origin, Os, Site};
use crate::config;

#[test]
fn the_committed_manifests_are_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (folder, origin) in [("hooks", Origin::User), ("integrations/plugin/hooks", Origin::Plugin)] {
        let site = Site { os: Os::Linux, var: |_| None, ..Site::new(origin, Path::new("/none"), Path::new("/none")) };
        for agent in AGENTS {
            let wiring = (agent.wiring)(&site);
            let hooks = &wiring.parts[0].content;
            if !matches!(hooks, Content::Hooks { .. }) || (origin == Origin::Plugin && wiring.plugins.is_none()) {
                continue;
            }
            let (file, wanted) = (root.join(format!("{folder}/{}.json", agent.name)), formats::add("", hooks).unwrap());
            if config::var("ENGRAM_BLESS").is_some() {
                crate::atomic::write(&file, &wanted).unwrap();
            }
            assert_eq!(std::fs::read_to_string(&file).unwrap().replace('\r', ""), wanted, "{}", file.display());
        }
    }
}
