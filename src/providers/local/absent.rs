//! What a build without the `local-model` feature says when it is asked for the local model.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub fn fetch(_model: &str, _models_dir: &Path) -> Result<PathBuf> {
    Err(absent())
}

pub fn embed(_folder: &Path, _texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    Err(absent())
}

fn absent() -> Error {
    Error::unavailable(
        "this build of Engram has no local model",
        "Install it with `cargo install --path . --features local-model`, or use another provider.",
    )
}
