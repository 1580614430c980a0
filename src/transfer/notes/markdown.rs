//! Splits Markdown into notes: one for each paragraph or top-level list item, under its heading.

use crate::text::{Redacted, one_line, opens_with};
use crate::transfer::TextFile;

const MAX_CHARS: usize = 2000;
const SHORTEST_NOTE_BYTES: usize = 8;

/// A paragraph or list item, on one line.
pub struct Passage {
    pub heading: String,
    pub text: String,
}

pub fn notes(file: &TextFile) -> Vec<Redacted> {
    let passages = passages(file);
    let note = |text: String| Redacted::new(&text).clip(MAX_CHARS);
    // Claude Code keeps one fact in a file, and describes it in the front matter.
    let (pairs, _) = file.front_matter();
    if ["name", "description", "type"].iter().all(|wanted| pairs.iter().any(|(_, key, _)| key == wanted)) {
        let whole = passages.into_iter().map(|passage| passage.text).collect::<Vec<_>>().join(" ");
        return (!whole.is_empty()).then(|| note(whole)).into_iter().collect();
    }
    let passages = passages
        .into_iter()
        .filter(|passage| passage.text.len() >= SHORTEST_NOTE_BYTES && !is_index_entry(&passage.text));
    passages
        .map(|Passage { heading, text }| note(if heading.is_empty() { text } else { format!("{heading}: {text}") }))
        .collect()
}

/// A link to another note, which is imported from its own file.
fn is_index_entry(text: &str) -> bool {
    let target =
        text.strip_prefix('[').and_then(|rest| rest.split_once("](")).and_then(|(_, rest)| rest.split_once(')'));
    target.is_some_and(|(target, _)| target.to_lowercase().ends_with(".md") && !target.contains("://"))
}

pub fn passages(file: &TextFile) -> Vec<Passage> {
    let body: Vec<&str> = file.text.lines().skip(file.front_matter().1).collect();
    // Before splitting, since a private passage or a key can span paragraphs.
    let body = Redacted::new(&without_comments(&body.join("\n")));
    let mut passages: Vec<Passage> = Vec::new();
    let (mut heading, mut in_code, mut after_blank, mut after_heading) = (String::new(), false, true, true);
    for line in body.lines() {
        let trimmed = line.trim();
        let is_fence = opens_with(trimmed, &["```", "~~~"]);
        let is_rule = !in_code && trimmed.len() >= 3 && trimmed.chars().all(|c| "-=*_|: ".contains(c));
        in_code ^= is_fence;
        if trimmed.is_empty() || is_rule || is_fence {
            after_blank |= !trimmed.starts_with('|');
            continue;
        }
        if !in_code && trimmed.starts_with('#') && trimmed.trim_start_matches('#').starts_with([' ', '\t']) {
            (heading, after_heading) = (one_line(trimmed.trim_matches('#')), true);
            continue;
        }
        let item = list_item(trimmed).filter(|_| !in_code);
        let is_nested = in_code || opens_with(line, &["  ", "\t"]);
        match passages.last_mut() {
            Some(last) if !after_heading && (is_nested || (item.is_none() && !after_blank)) => {
                last.text.extend([" ", &one_line(trimmed)]);
            }
            _ => passages.push(Passage { heading: heading.clone(), text: one_line(item.unwrap_or(trimmed)) }),
        }
        (after_blank, after_heading) = (false, false);
    }
    passages
}

fn list_item(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once([' ', '\t'])?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u16>().is_ok());
    (is_number || matches!(mark, "-" | "*" | "+")).then_some(rest)
}

/// Engram's own block in an instruction file lies between two comments that name it, and goes with them.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    let mut in_own_block = false;
    for piece in pieces {
        let (comment, after) = piece.split_once("-->").unwrap_or(("", piece));
        in_own_block ^= comment.trim().to_lowercase().starts_with("engram:");
        kept.push_str(if in_own_block { "" } else { after });
    }
    kept
}
