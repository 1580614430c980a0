//! A sentence-transformers model of the BERT family, run in this process.
//!
//! A hook starts cold, so this reads only the weights that a text needs and builds no tokenizer automaton.
//! A test holds its vectors to those of the Python library.

mod bert;
mod hub;
mod weights;
mod wordpiece;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::bert::Bert;
pub use self::hub::fetch;
use self::wordpiece::WordPiece;
use crate::config::read_optional;
use crate::error::{Error, Result};

const SHAPE: &str = "config.json";
const VOCABULARY: &str = "vocab.txt";
const TOKENIZER: &str = "tokenizer_config.json";
const LENGTH: &str = "sentence_bert_config.json";
const POOLING: &str = "1_Pooling/config.json";
const WEIGHTS: &str = "model.safetensors";

/// A server or a benchmark loads the model once.
static LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);

struct Model {
    folder: PathBuf,
    tokenizer: WordPiece,
    bert: Bert,
    max_tokens: usize,
    pooling: Pooling,
}

#[derive(Deserialize)]
struct Length {
    max_seq_length: usize,
}

#[derive(Deserialize)]
struct Pooling {
    #[serde(default)]
    pooling_mode_cls_token: bool,
    #[serde(default)]
    pooling_mode_mean_tokens: bool,
    /// How later versions of the library write it.
    #[serde(default)]
    pooling_mode: String,
}

pub fn embed(folder: &Path, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    let model = {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = loaded.take().filter(|model| model.folder == folder);
        Arc::clone(loaded.insert(known.map_or_else(|| Model::load(folder).map(Arc::new), Ok)?))
    };
    texts.iter().map(|text| model.embed(text)).collect()
}

impl Model {
    fn load(folder: &Path) -> Result<Self> {
        if !folder.is_absolute() {
            return Err(Error::invalid(
                "embeddings.folder is not a full path", "Run `engram embeddings enable local`.",
            ));
        }
        let (shape, length): (bert::Shape, Length) = (json(folder, SHAPE)?, json(folder, LENGTH)?);
        let pooling: Pooling = json(folder, POOLING)?;
        if pooling.takes_mean() == (pooling.pooling_mode_cls_token || pooling.pooling_mode == "cls") {
            return Err(unfit(&folder.join(POOLING), "it pools neither by the mean nor by the first token"));
        }
        Ok(Self {
            folder: folder.to_owned(),
            tokenizer: WordPiece::new(&text(folder, VOCABULARY)?, json(folder, TOKENIZER)?)
                .ok_or_else(|| unfit(&folder.join(VOCABULARY), "it lacks [CLS], [SEP] or [UNK]"))?,
            max_tokens: length.max_seq_length.min(shape.max_position_embeddings),
            bert: Bert::load(&folder.join(WEIGHTS), shape)?,
            pooling,
        })
    }

    /// Only the direction counts, so a sum does for the mean.
    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let states = self.bert.encode(&self.tokenizer.tokens(text, self.max_tokens))?;
        Ok(if self.pooling.takes_mean() { states.sum_axis(ndarray::Axis(0)).to_vec() } else { states.row(0).to_vec() })
    }
}

impl Pooling {
    fn takes_mean(&self) -> bool {
        self.pooling_mode_mean_tokens || self.pooling_mode == "mean"
    }
}

fn text(folder: &Path, name: &str) -> Result<String> {
    read_optional(&folder.join(name))?.ok_or_else(|| unfit(&folder.join(name), "it is missing"))
}

fn json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T> {
    serde_json::from_str(&text(folder, name)?).map_err(|error| unfit(&folder.join(name), error))
}

fn unfit(file: &Path, why: impl std::fmt::Display) -> Error {
    Error::unavailable(
        format!("the local model cannot use {}: {why}", file.display()),
        "Give --folder a sentence-transformers BERT model, or delete the file and run `engram embeddings enable local`.",
    )
}
