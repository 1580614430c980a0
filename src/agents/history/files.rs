//! Walking an agent's folders, and looking at the start of its files.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::payload;
use crate::config::{Timestamp, var};

const MAX_DEPTH: usize = 12;
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;
const HEADER_ROWS: usize = 512;
const HEADER_BYTES: u64 = 16 << 20;

/// An agent's folder: where its variable points, else its usual place in the home folder.
pub fn agent_home(home: &Path, variable: &str, usual: &str) -> PathBuf {
    var(variable).map_or_else(|| home.join(usual), PathBuf::from)
}

/// The regular files at or below a path, in a fixed order. Links to folders are not followed.
pub fn files_below(path: &Path) -> Vec<PathBuf> {
    fn collect(path: PathBuf, depth: usize, files: &mut Vec<PathBuf>) {
        let is_foreign = path
            .file_name()
            .is_some_and(|name| matches!(name.to_string_lossy().as_ref(), ".git" | ".engram" | "node_modules"));
        if path.is_file() {
            files.push(path);
        } else if depth == 0 || (depth < MAX_DEPTH && !is_foreign && !path.is_symlink()) {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                collect(entry.path(), depth + 1, files);
            }
        }
    }
    let mut files = Vec::new();
    collect(path.to_owned(), 0, &mut files);
    files.sort();
    files
}

pub fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|extension| extensions.contains(&extension.to_string_lossy().to_lowercase().as_str()))
}

/// A file that is one JSON object.
pub fn document(file: &Path) -> Option<Value> {
    fs::metadata(file).ok().filter(|file| file.len() <= MAX_DOCUMENT_BYTES)?;
    payload::parse(&String::from_utf8_lossy(&fs::read(file).ok()?)).ok()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The lines that begin within the last `max_bytes` of a file. A compressed one can only be read whole.
pub fn last_rows(path: &Path, max_bytes: u64) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    if has_extension(path, &["zst"]) {
        return Ok(Box::new(BufReader::new(ruzstd::decoding::StreamingDecoder::new(file).map_err(io::Error::other)?)));
    }
    let start = file.get_ref().metadata()?.len().saturating_sub(max_bytes);
    if start > 0 {
        file.seek(SeekFrom::Start(start))?;
        file.skip_until(b'\n')?;
    }
    Ok(Box::new(file))
}

/// The first rows of a file of JSON lines; none for any other file.
pub fn first_rows(file: &Path) -> impl Iterator<Item = Value> {
    let is_rows = has_extension(file, &["jsonl"]) || file.to_string_lossy().ends_with(".jsonl.zst");
    let reader = if is_rows { last_rows(file, u64::MAX).ok().map(|rows| rows.take(HEADER_BYTES)) } else { None };
    let lines = reader.into_iter().flat_map(|reader| reader.split(b'\n').map_while(Result::ok).take(HEADER_ROWS));
    lines.filter_map(|line| payload::parse(&String::from_utf8_lossy(&line)).ok())
}

/// A time in RFC 3339, or in seconds or milliseconds since 1970.
pub fn time(value: &Value) -> Option<Timestamp> {
    const FIRST_IN_MILLISECONDS: f64 = 1e11;
    const LAST_PLAUSIBLE: f64 = 1e14;
    let Some(number) = value.as_f64() else { return Timestamp::parse(value.as_str()?) };
    let milliseconds = if number < FIRST_IN_MILLISECONDS { number * 1e3 } else { number };
    (0.0..LAST_PLAUSIBLE).contains(&milliseconds).then_some(Timestamp(milliseconds as i64))
}

/// The words of a message's content, which is a string, a block with `text`, or a list of them.
pub fn prose(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(prose).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
        block => payload::text(block, "text").unwrap_or_default().to_owned(),
    }
}
