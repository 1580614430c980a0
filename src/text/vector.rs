//! Compares vectors of one signed byte for each dimension, and texts by their spelling.

use super::{Fingerprint, terms};

const DIMENSIONS: usize = 128;

/// How alike two texts are spelt, up to 1: "port 8080" is close to "ports 8081". It knows nothing of meaning.
pub fn likeness(a: &str, b: &str) -> f64 {
    cosine(&trigrams(a), &trigrams(b))
}

/// Hashes each run of three characters to a dimension and a sign, and adds them up.
fn trigrams(text: &str) -> Vec<u8> {
    let mut sums = [0_i8; DIMENSIONS];
    for term in terms::distinct(text) {
        let padded = format!(" {term} ");
        let edges: Vec<usize> = padded.char_indices().map(|(at, _)| at).chain([padded.len()]).collect();
        for window in edges.windows(4) {
            let [.., sign, place, _] = Fingerprint::of([&padded[window[0]..window[3]]]).0.to_le_bytes();
            let sum = &mut sums[usize::from(place ^ (sign >> 1)) % DIMENSIONS];
            *sum = sum.saturating_add(if sign & 1 == 0 { 1 } else { -1 });
        }
    }
    sums.map(i8::cast_unsigned).to_vec()
}

pub fn cosine(a: &[u8], b: &[u8]) -> f64 {
    let product = |(a, b): (&u8, &u8)| i32::from(a.cast_signed()) * i32::from(b.cast_signed());
    let dot = |a: &[u8], b: &[u8]| f64::from(a.iter().zip(b).map(product).sum::<i32>());
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_sentences_are_closer_than_unlike_ones() {
        let base = "The API listens on port 8080 in staging";
        assert!(likeness(base, "The API listens on port 9090 in staging") > 0.75);
        assert!(likeness(base, "Release notes are written by hand") < 0.3);
    }
}
