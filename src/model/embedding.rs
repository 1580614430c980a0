//! A text's place in a model's space of meanings.

/// Vectors can be compared only within one of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Space {
    pub provider: String,
    pub model: String,
}

#[derive(Debug, Clone)]
pub struct Embedding {
    pub space: Space,
    /// One signed byte for each dimension.
    pub data: Vec<u8>,
}

impl Embedding {
    const MAX_DIMENSIONS: usize = 16_384;

    /// Scales a vector to signed bytes. `None` if it is all zeros, too long or not finite.
    pub fn quantised(space: Space, numbers: &[f32]) -> Option<Self> {
        let peak = numbers.iter().fold(0.0, |peak: f32, number| peak.max(number.abs()));
        let is_sound =
            peak > 0.0 && numbers.len() <= Self::MAX_DIMENSIONS && numbers.iter().all(|number| number.is_finite());
        let byte = |number: &f32| ((number / peak * 127.0).round() as i8).cast_unsigned();
        is_sound.then(|| Self { space, data: numbers.iter().map(byte).collect() })
    }
}
