//! Downloads a model's files from the Hugging Face hub, or from the mirror that `HF_ENDPOINT` names.
//!
//! This uses Engram's own HTTP client and not the `hf-hub` crate. Version 1 of that needs aws-lc, which takes minutes to
//! build. Version 0.5 has no timeout and ignores `SSL_CERT_FILE`, so it fails behind a company's proxy.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{LENGTH, POOLING, SHAPE, TOKENIZER, VOCABULARY, WEIGHTS};
use crate::config::var;
use crate::error::{AtPath, Error, Result};
use crate::providers::http;

const HUB: &str = "https://huggingface.co";
/// A slow download may take any time, but not a silent one.
const SILENCE: Duration = Duration::from_secs(120);

/// Returns the model's folder. A file is there whole or not at all, and one that is there is not fetched again.
pub fn fetch(model: &str, models_dir: &Path) -> Result<PathBuf> {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !model.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
        return Err(Error::invalid(
            format!("`{model}` is not the name of a model on the hub"),
            "Write it like sentence-transformers/all-MiniLM-L6-v2, or give a folder with --folder.",
        ));
    }
    let hub = var("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned());
    let folder = models_dir.join(model.replace('/', "--"));
    for name in [SHAPE, LENGTH, POOLING, TOKENIZER, VOCABULARY, WEIGHTS] {
        if !folder.join(name).is_file() {
            download(&format!("{}/{model}/resolve/main/{name}", hub.trim_end_matches('/')), &folder.join(name))?;
        }
    }
    Ok(folder)
}

fn download(url: &str, file: &Path) -> Result<()> {
    let failed = |why: &dyn std::fmt::Display| {
        Error::unavailable(
            format!("cannot download {url}: {why}"),
            "Check the model's name and the network, or get the model another way and give --folder.",
        )
    };
    let client = http::client(url)?.timeout_connect(Some(SILENCE)).timeout_per_read(Some(SILENCE)).build().new_agent();
    let response = client.get(url).call().map_err(|error| failed(&error))?;
    if !response.status().is_success() {
        return Err(failed(&response.status()));
    }
    let folder = file.parent().unwrap_or(file);
    let mut partial = std::fs::create_dir_all(folder)
        .and_then(|()| tempfile::NamedTempFile::new_in(folder))
        .at("write in", folder)?;
    let style = ProgressStyle::with_template("Downloading {bytes}/{total_bytes} {wide_bar} {eta}");
    let bar = ProgressBar::new(response.body().content_length().unwrap_or_default())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear);
    std::io::copy(&mut bar.wrap_read(response.into_body().into_reader()), &mut partial)
        .map_err(|error| failed(&error))?;
    partial.as_file().sync_all().and_then(|()| Ok(partial.persist(file).map(drop)?)).at("write", file)
}
