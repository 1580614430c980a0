//! A progress bar on standard error, drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// It reads like "Reading 3/20 files".
pub fn progress_bar(verb: &'static str, unit: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {pos}/{len} {msg} {wide_bar} {eta}");
    let bar = ProgressBar::new(length as u64).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())).with_prefix(verb).with_message(unit)
}
