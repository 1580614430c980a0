//! A stable 64-bit hash. Fingerprints are stored, so the function must never change.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(pub i64);

impl Fingerprint {
    /// FNV-1a over the parts, each closed by a byte that UTF-8 never holds.
    pub fn of<S: AsRef<str>>(parts: impl IntoIterator<Item = S>) -> Self {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let hash = parts
            .into_iter()
            .fold(0xcbf2_9ce4_8422_2325, |hash, part| step(part.as_ref().bytes().fold(hash, step), 0xff));
        Self(hash.cast_signed())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_stable_and_keeps_parts_apart() {
        assert_eq!(Fingerprint::of(["a"]).to_string(), "089bc907b544c769");
        assert_ne!(Fingerprint::of(["ab", "c"]), Fingerprint::of(["a", "bc"]));
    }
}
