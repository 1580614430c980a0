//! The CLI and the MCP server.

mod commands;
mod correcting;
mod ledger;
mod listing;
mod mcp;
mod memories;
mod recall;
mod upkeep;
mod work;

use serde_json::Value;

use crate::support::World;

impl World {
    /// The id of the one memory that the text makes.
    #[track_caller]
    fn observe(&self, text: &str) -> String {
        let memories = &self.json(&["observe", text])["memories"];
        assert_eq!(memories.as_array().unwrap().len(), 1, "{memories}");
        text_of(&memories[0]["id"])
    }

    fn state(&self, id: &str) -> String {
        text_of(&self.json(&["memory", id])["state"])
    }

    /// The contents that a search finds, best first.
    fn found(&self, arguments: &[&str]) -> Vec<String> {
        let results = self.json(&[&["search"], arguments].concat());
        results["results"].as_array().unwrap().iter().map(|result| text_of(&result["content"])).collect()
    }

    fn packet(&self, arguments: &[&str]) -> String {
        text_of(&self.json(&[&["think"], arguments].concat())["workspace"]["context_packet"])
    }
}

#[track_caller]
fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}
