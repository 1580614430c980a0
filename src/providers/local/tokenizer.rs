//! Sets up BERT's tokenizer from a model's `vocab.txt` and `tokenizer_config.json`.

use std::path::Path;

use serde::Deserialize;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Tokenizer, TruncationParams};

use super::{TOKENIZER, VOCABULARY, json, text, unfit};
use crate::error::Result;

/// `[CLS]`, one token of the text, and `[SEP]`.
const FEWEST_TOKENS: usize = 3;

#[derive(Deserialize)]
struct Spelling {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

/// The tokenizer cuts a longer text off at `max_tokens`.
pub fn load(folder: &Path, max_tokens: usize) -> Result<Tokenizer> {
    build(&text(folder, VOCABULARY)?, &json(folder, TOKENIZER)?, max_tokens)
        .map_err(|error| unfit(&folder.join(VOCABULARY), error))
}

fn build(vocabulary: &str, spelling: &Spelling, max_tokens: usize) -> tokenizers::Result<Tokenizer> {
    let ids = WordPiece::read_bytes(vocabulary.as_bytes())?;
    let special = |token: &str| ids.get(token).map(|id| (token.to_owned(), *id)).ok_or(format!("it lacks {token}"));
    let (first, last, (unknown, _)) = (special("[CLS]")?, special("[SEP]")?, special("[UNK]")?);
    let normalizer = BertNormalizer::new(true, true, spelling.strip_accents, spelling.do_lower_case.unwrap_or(true));
    let truncation = TruncationParams { max_length: max_tokens.max(FEWEST_TOKENS), ..TruncationParams::default() };
    let mut tokenizer = Tokenizer::new(WordPiece::builder().vocab(ids).unk_token(unknown).build()?);
    tokenizer
        .with_normalizer(Some(normalizer))?
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_post_processor(Some(BertProcessing::new(last, first)))
        .with_truncation(Some(truncation))?;
    Ok(tokenizer)
}
