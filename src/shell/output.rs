//! Makes raw terminal output plain: no colours, no runner prefixes, and a bounded excerpt.

use std::borrow::Cow;
use std::collections::btree_map::{BTreeMap, Entry};

use crate::text::{Redacted, clip, mentions};

const MAX_LINE_BYTES: usize = 2000;
const EXCERPT_LINE_CHARS: usize = 200;
const EXCERPT_CHARS: usize = 1600;

pub fn plain(output: &str) -> String {
    let output = condensed(output);
    let mut text = String::with_capacity(output.len());
    for line in without_spelled_colours(without_escapes(&output)).lines().flat_map(|line| line.split('\r')) {
        let line = without_prefixes(line).trim_end();
        text.extend([shortened(line), "\n"]);
    }
    text
}

/// Cuts a huge output down to both ends and the text around the first few error words, since processing megabytes would
/// take a hook past its deadline.
fn condensed(output: &str) -> Cow<'_, str> {
    const END_BYTES: usize = 128 << 10;
    const BYTES_AROUND: usize = 2048;
    const PLACES_PER_WORD: usize = 16;
    const ERROR_WORDS: &[&str] = &[
        "error", "error:", "error[", "fail", "failed", "fatal", "panic", "exception", "traceback", "cannot",
        "not found", "denied", "undefined", "unknown", "unable",
    ];
    /// Redaction must see every one of these, or it would not know what lies between them.
    const SECRET_EDGES: &[&str] = &["private>", "private key"];
    if output.len() <= 4 * END_BYTES {
        return output.into();
    }
    let lower = output.to_ascii_lowercase();
    let mut kept = vec![0..END_BYTES, output.len() - END_BYTES..output.len()];
    for (words, limit) in [(ERROR_WORDS, PLACES_PER_WORD), (SECRET_EDGES, usize::MAX)] {
        let places = words.iter().flat_map(|word| memchr::memmem::find_iter(lower.as_bytes(), word).take(limit));
        kept.extend(places.map(|at| at.saturating_sub(BYTES_AROUND)..at + BYTES_AROUND));
    }
    kept.sort_by_key(|range| range.start);
    let (mut text, mut done) = (String::new(), 0);
    // Whole lines where they are of any ordinary length, so that no secret is cut in half.
    let line_end = |at: usize| {
        let at = output.floor_char_boundary(at);
        let near = &output[at..output.floor_char_boundary(at + BYTES_AROUND / 2)];
        near.find('\n').map_or(at, |end| at + end + 1)
    };
    for range in kept {
        let start = if range.start <= done { done } else { line_end(range.start) };
        let end = line_end(range.end).max(start);
        text.extend([if start > done { "\n" } else { "" }, &output[start..end]]);
        done = end;
    }
    text.into()
}

/// Of a very long line, the part around its error.
fn shortened(line: &str) -> &str {
    if line.len() <= MAX_LINE_BYTES {
        return line;
    }
    let error = ["error", "Error"].iter().find_map(|word| line.find(word)).filter(|at| *at > MAX_LINE_BYTES / 2);
    let rest = &line[error.unwrap_or(0)..];
    &rest[..rest.floor_char_boundary(MAX_LINE_BYTES)]
}

pub fn without_escapes(output: &str) -> String {
    // By the line, so that a sequence that was cut short swallows no more than its own.
    let plain = |line: &str| anstream::adapter::strip_str(line).to_string();
    if output.contains('\x1b') {
        output.split('\n').map(plain).collect::<Vec<_>>().join("\n")
    } else {
        output.to_owned()
    }
}

/// `gh run view --log` and `cat -v` spell the escape character as `^[`. A pattern such as `^[[:space:]]` stays.
fn without_spelled_colours(output: String) -> String {
    const OPENING: &str = "^[[";
    let Some((first, rest)) = output.split_once(OPENING) else { return output };
    let pieces = rest.split(OPENING).flat_map(|piece| {
        let after_colour = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m');
        after_colour.map_or([OPENING, piece], |text| ["", text])
    });
    std::iter::once(first).chain(pieces).collect()
}

/// Strips the labels and timestamps that task runners and CI put before each line.
fn without_prefixes(mut line: &str) -> &str {
    let is_timed = |text: &str| text.starts_with("20") && text.as_bytes().get(10) == Some(&b'T');
    // `gh run view --log` puts the job and the step before the time.
    if let Some((_, timed)) =
        line.match_indices('\t').map(|(at, _)| line.split_at(at + 1)).find(|(_, rest)| is_timed(rest))
    {
        line = timed;
    }
    for _ in 0..3 {
        let Some((label, rest)) = line.split_once(' ') else { break };
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b":-_/@".contains(&b))
        };
        let is_task = |task: &str| {
            ["test", "build", "lint", "typecheck", "check"].contains(&task.split(':').next().unwrap_or(task))
        };
        let bracketed = label.strip_prefix('[').and_then(|label| label.strip_suffix(']'));
        let is_timestamp = label.len() >= 20 && label.ends_with('Z') && is_timed(label);
        let turbo = label.strip_suffix(':').and_then(|label| label.split_once(':'));
        if is_timestamp
            || bracketed.is_some_and(|name| is_name(name) && !matches!(name, "error" | "warn" | "warning"))
            || turbo.is_some_and(|(package, task)| is_name(package) && is_task(task))
        {
            line = rest;
        } else if let Some((second, rest)) = rest.split_once(' ')
            && ((label.starts_with('#') && label[1..].parse::<u32>().is_ok() && second.parse::<f32>().is_ok())
                || (label.contains('/') && is_name(label) && second.strip_suffix(':').is_some_and(is_task)))
        {
            // Docker's `#12 0.345` and pnpm's `packages/api test:`.
            line = rest;
        } else {
            break;
        }
    }
    line.strip_prefix("##[error]").unwrap_or(line)
}

/// What is kept of an output: its first and last lines, and a few from each of these offsets on. Where there is an
/// error, the first lines that say so are kept too, since a runner's last words seldom hold the cause.
pub fn windows(text: &Redacted, errors: &[usize]) -> Redacted {
    const EDGE_LINES: usize = 3;
    const LINES_PER_ERROR: usize = 8;
    const LINES_SEARCHED: usize = 400;
    let start = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let firsts = errors.iter().map(|offset| lines.partition_point(|line| start(line) + line.len() < *offset));
    let firsts: Vec<usize> = firsts.collect();
    let says_error = |at: &usize| !errors.is_empty() && mentions(lines[*at], &["rror", "RROR", "annot ", "not found"]);
    let complaints = (0..lines.len().min(LINES_SEARCHED)).filter(says_error).take(EDGE_LINES);
    // Most important first, so that what does not fit is the far end of each error.
    let wanted = (firsts.iter().copied())
        .chain(lines.len().saturating_sub(EDGE_LINES)..lines.len())
        .chain(complaints)
        .chain(0..EDGE_LINES)
        .chain((1..LINES_PER_ERROR).flat_map(|below| firsts.iter().map(move |first| first + below)));
    let (mut kept, mut room) = (BTreeMap::new(), EXCERPT_CHARS);
    for at in wanted.filter(|at| *at < lines.len()) {
        if let Entry::Vacant(place) = kept.entry(at) {
            let line = clip(lines[at], EXCERPT_LINE_CHARS);
            let Some(left) = room.checked_sub(line.len()) else { break };
            room = left;
            place.insert(line);
        }
    }
    let (mut excerpt, mut next) = (String::new(), 0);
    for (at, line) in kept {
        excerpt.extend([if at > next { "…\n" } else { "" }, &line, "\n"]);
        next = at + 1;
    }
    Redacted::new(excerpt.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_output_keeps_its_ends_its_errors_and_its_private_passages_private() {
        let noise = "one more of véry many lines\n".repeat(20_000);
        let output = format!(
            "first\n{noise}error: open\n{noise}<private>\n{noise}error: hidden\n{noise}</private>\n{noise}last"
        );
        let text = Redacted::new(&plain(&output));
        assert!(text.len() < 300 << 10 && text.starts_with("first\n") && text.ends_with("\nlast\n"));
        assert!(text.contains("\nerror: open\n") && !text.contains("hidden"));
    }

    #[test]
    fn drops_colours_and_runner_labels() {
        for raw in [
            "\x1b[1m\x1b[31merror\x1b[0m: x\r\n",
            "^[[1;31merror^[[0m: x^[[m",
            "[lint:go] error: x",
            "build\ttest\t2026-01-02T03:04:05.678Z ##[error]error: x",
            "@app/web:build: error: x",
            "packages/api test: error: x",
            "2026-01-02T03:04:05.678Z #12 0.345 error: x",
        ] {
            assert_eq!(plain(raw), "error: x\n");
        }
        for kept in ["[ERROR] x\n", "no match for ^[[:space:]]*m\n"] {
            assert_eq!(plain(kept), kept);
        }
    }
}
