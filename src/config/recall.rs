//! The settings of recall by association.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Association {
    /// The share of its activation that a memory passes on with each hop through the graph.
    pub hop_decay: Share,
    /// The activation below which spreading stops.
    pub activation_floor: Share,
    /// The most hops from an entry point; 0 leaves the graph out of recall.
    pub max_hops: usize,
    /// With this many memories, a file, symbol, command or error is a hub, and nothing spreads through it.
    pub hub_size: usize,
}

impl Default for Association {
    fn default() -> Self {
        Self { hop_decay: Share(0.6), activation_floor: Share(0.3), max_hops: 5, hub_size: 12 }
    }
}

/// A number from zero to one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline, description = "")]
pub struct Share(f64);

impl Share {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if (0.0..=1.0).contains(&number) { Ok(Self(number)) } else { Err("a share is a number from 0 to 1") }
    }
}
