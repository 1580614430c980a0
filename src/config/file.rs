//! Reads `config.toml`. A mistake in it is named, the other lines still count, and the hooks stay off for as long as
//! the mistake could have been meant to switch them off.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;

use serde_json::{Map, Value};

use super::settings::{dotted, malformed};
use super::{Policy, Settings};
use crate::error::{AtPath, Error, Result};

/// Settings that an earlier release had. A file may still hold them, and they are ignored.
const RETIRED: &[&str] = &["recall.hashed_vectors"];

/// The file's text, which is empty if there is no file.
pub fn settings_text(file: &Path) -> Result<String> {
    let bytes = match std::fs::read(file) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Vec::new(),
        read => read.at("read", file)?,
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::invalid(format!("{} is not UTF-8", file.display()), "Save it as UTF-8.")),
    }
}

impl Settings {
    /// The settings to go by, and the first mistake in the file.
    pub(super) fn read(file: &Path) -> (Self, Result<()>) {
        let (settings, mistake, may_mean_off) = match settings_text(file) {
            Ok(text) if text.is_empty() => return (Self::default(), Ok(())),
            Ok(text) => match toml_edit::de::from_str(&text) {
                Ok(written) => match Self::if_sound(&written) {
                    Some(settings) => return (settings, Ok(())),
                    None => Self::of_values(dotted(written).into_iter().collect(), file),
                },
                Err(error) => {
                    let (settings, _, may_mean_off) = Self::of_values(line_by_line(&text), file);
                    (settings, Some(malformed(&text, file, error.span(), error.message())), may_mean_off)
                }
            },
            Err(error) => (Self::default(), Some(error), true),
        };
        match mistake {
            None => (settings, Ok(())),
            Some(error) if may_mean_off => {
                let next_step = format!("{} Until then the hooks do nothing.", error.next_step);
                (Self { policy: Policy::Off, ..settings }, Err(Error { next_step, ..error }))
            }
            Some(error) => (settings, Err(error)),
        }
    }

    fn if_sound(written: &Map<String, Value>) -> Option<Self> {
        let settings: Self = serde_json::from_value(written.clone().into()).ok()?;
        let known = settings.by_key();
        let is_allowed = |key: &String| known.contains_key(key) || RETIRED.contains(&key.as_str());
        dotted(written.clone()).keys().all(is_allowed).then_some(settings)
    }

    /// Takes the values one by one. Also gives the mistake to report, and whether any mistake could be meant to switch the hooks off.
    fn of_values(written: Vec<(String, Value)>, file: &Path) -> (Self, Option<Error>, bool) {
        let policies = written.iter().filter(|(key, _)| key == "policy").count();
        let (mut settings, mut mistake, mut may_mean_off) = (Self::default(), None, policies > 1);
        let (known, names_policy) = (settings.by_key(), policies > 0);
        for (key, value) in written.into_iter().filter(|(key, _)| !RETIRED.contains(&key.as_str())) {
            let (cause, is_unclear) = if known.contains_key(&key) {
                match settings.with_value(&key, value) {
                    Ok(changed) => {
                        settings = changed;
                        continue;
                    }
                    Err(error) => (format!("`{key}` cannot be used: {}", error.cause), key == "policy"),
                }
            } else {
                (format!("there is no setting `{key}`"), may_be_a_switch(&key, &value, names_policy))
            };
            if mistake.is_none() || (is_unclear && !may_mean_off) {
                let next_step = "Correct or delete that line; `engram doctor` checks the file again.";
                mistake = Some(Error::invalid(format!("{}: {cause}", file.display()), next_step));
            }
            may_mean_off |= is_unclear;
        }
        (settings, mistake, may_mean_off)
    }
}

/// The dotted keys and values of a file that is not valid TOML. A value that cannot be parsed counts as text.
fn line_by_line(text: &str) -> Vec<(String, Value)> {
    let (mut table, mut written) = (String::new(), Vec::new());
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(header) = line.strip_prefix('[') {
            table = format!("{}.", header.split(']').next().unwrap_or_default().trim());
            continue;
        }
        let as_text = |_| {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            Map::from_iter([(key.trim().to_owned(), value.trim().into())])
        };
        let values = toml_edit::de::from_str(line).map_or_else(as_text, dotted);
        written.extend(values.into_iter().map(|(key, value)| (format!("{table}{key}"), value)));
    }
    written
}

/// `polcy = "off"` and `enabled = false` may be; `budget.strat = 400` is not. Beside a proper `policy`, only a second one is.
fn may_be_a_switch(key: &str, value: &Value, names_policy: bool) -> bool {
    let is_policy = key.to_ascii_lowercase().contains("policy")
        || value.as_str().is_some_and(|text| text.to_ascii_lowercase().parse::<Policy>().is_ok());
    is_policy || (!names_policy && value.as_f64().is_none_or(|number| number == 0.0))
}
