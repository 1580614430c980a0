//! The marker block in an instruction file. It names no path or policy, since such files are committed.

use std::ops::Range;

use super::Edited;

const BEGIN: &str = "<!-- engram:begin -->";
const END: &str = "<!-- engram:end -->";
const BODY: &str = include_str!("../../../integrations/instructions.md");

/// The block's whole lines. A marker that is only mentioned within a line does not count.
fn find(text: &str) -> Edited<Option<Range<usize>>> {
    let (mut markers, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if [BEGIN, END].contains(&line.trim_end()) {
            markers.push((line.trim_end(), at..at + line.len()));
        }
        at += line.len();
    }
    match markers.as_slice() {
        [] => Ok(None),
        [(BEGIN, first), (END, last)] => Ok(Some(first.start..last.end)),
        _ => Err(format!("it does not have exactly one `{BEGIN}` followed by one `{END}`")),
    }
}

pub fn add(text: &str) -> Edited {
    let block = format!("{BEGIN}\n{}{END}\n", BODY.replace('\r', ""));
    Ok(match find(text)? {
        Some(old) => [&text[..old.start], &block, &text[old.end..]].concat(),
        None if text.is_empty() => block,
        None => [text, if text.ends_with('\n') { "\n" } else { "\n\n" }, &block].concat(),
    })
}

pub fn remove(text: &str) -> Edited {
    let Some(block) = find(text)? else { return Ok(text.to_owned()) };
    let (before, after) = (&text[..block.start], &text[block.end..]);
    let is_gap_ours = before.ends_with("\n\n") && (after.is_empty() || after.starts_with('\n'));
    Ok([&before[..before.len() - usize::from(is_gap_ours)], after].concat())
}
