//! The marker block in an instruction file. It names no path or policy, since such files are committed.

use std::ops::Range;

use super::Edited;

const MARKERS: [&str; 2] = ["<!-- engram:begin -->", "<!-- engram:end -->"];
const BODY: &str = include_str!("../../../integrations/instructions.md");

/// A section's whole lines, and those between its markers. A marker that is only mentioned within a line does not count.
fn find(text: &str, [begin, end]: [&str; 2]) -> Edited<Option<(Range<usize>, Range<usize>)>> {
    let (mut markers, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if [begin, end].contains(&line.trim_end()) {
            markers.push((line.trim_end() == begin, at..at + line.len()));
        }
        at += line.len();
    }
    match markers.as_slice() {
        [] => Ok(None),
        [(true, first), (false, last)] => Ok(Some((first.start..last.end, first.end..last.start))),
        _ => Err(format!("it does not have exactly one `{begin}` followed by one `{end}`")),
    }
}

/// Gives `rewrite` the body of the section between the markers. No body means no section.
pub fn with_section(text: &str, markers: [&str; 2], rewrite: impl FnOnce(Option<&str>) -> Option<String>) -> Edited {
    let (whole, body) = find(text, markers)?.unzip();
    let section = rewrite(body.map(|body| &text[body])).map(|body| format!("{}\n{body}{}\n", markers[0], markers[1]));
    Ok(match (whole, section) {
        (Some(old), Some(new)) => [&text[..old.start], &new, &text[old.end..]].concat(),
        (Some(old), None) => {
            let (before, after) = (&text[..old.start], &text[old.end..]);
            let is_gap_ours = before.ends_with("\n\n") && (after.is_empty() || after.starts_with('\n'));
            [&before[..before.len() - usize::from(is_gap_ours)], after].concat()
        }
        (None, Some(new)) if text.is_empty() => new,
        (None, Some(new)) => [text, if text.ends_with('\n') { "\n" } else { "\n\n" }, &new].concat(),
        (None, None) => text.to_owned(),
    })
}

pub fn add(text: &str) -> Edited {
    with_section(text, MARKERS, |_| Some(BODY.replace('\r', "")))
}

pub fn remove(text: &str) -> Edited {
    with_section(text, MARKERS, |_| None)
}
