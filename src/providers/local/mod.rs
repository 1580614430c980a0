//! Runs a sentence-transformers model of the BERT family in this process, with candle.
//!
//! A text is cut into tokens, BERT gives a vector for each token, and pooling makes one vector of them.
//! A test compares the result with that of the Python library.

mod hub;
mod tokenizer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{self, BertModel};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::Tokenizer;

pub use self::hub::fetch;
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
    tokenizer: Tokenizer,
    bert: BertModel,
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
    texts.iter().map(|text| model.embed(text).map_err(|error| unfit(folder, error))).collect()
}

impl Model {
    fn load(folder: &Path) -> Result<Self> {
        if !folder.is_absolute() {
            return Err(Error::invalid(
                "embeddings.folder is not a full path", "Run `engram embeddings enable local`.",
            ));
        }
        let (shape, length): (bert::Config, Length) = (json(folder, SHAPE)?, json(folder, LENGTH)?);
        // RoBERTa has the same weights by name, but numbers its positions differently. It would load, and be wrong.
        if shape.model_type.as_deref() != Some("bert") || shape.num_attention_heads == 0 {
            return Err(unfit(&folder.join(SHAPE), "it does not describe a BERT"));
        }
        let pooling: Pooling = json(folder, POOLING)?;
        if pooling.takes_mean() == (pooling.pooling_mode_cls_token || pooling.pooling_mode == "cls") {
            return Err(unfit(&folder.join(POOLING), "it pools neither by the mean nor by the first token"));
        }
        let tokenizer = tokenizer::load(folder, length.max_seq_length.min(shape.max_position_embeddings))?;
        let file = folder.join(WEIGHTS);
        let bytes = std::fs::read(&file).map_err(|error| unfit(&file, error))?;
        let bert = VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)
            .and_then(|weights| BertModel::load(weights, &shape))
            .map_err(|error| unfit(&file, error))?;
        Ok(Self { folder: folder.to_owned(), tokenizer, bert, pooling })
    }

    /// Takes one text at a time, so no padding or attention mask is needed.
    fn embed(&self, text: &str) -> tokenizers::Result<Vec<f32>> {
        let tokens = Tensor::new(self.tokenizer.encode_fast(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let by_token = self.bert.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?;
        let pooled = if self.pooling.takes_mean() { by_token.mean(0)? } else { by_token.get(0)? };
        Ok(pooled.to_vec1()?)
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
