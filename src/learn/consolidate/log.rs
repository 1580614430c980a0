//! A session's events as the numbered lines that a model reads, and the windows that they are read in.

use std::ops::Range;

use crate::model::{Body, Edit, Event, Touch};
use crate::text::{Redacted, clip, one_line};

const WINDOW: usize = 40;
/// How many lines consecutive windows share, so that a failure at the end of one is seen with its fix in the next.
const OVERLAP: usize = 8;
const LINE_CHARS: usize = 500;

pub struct Line {
    pub seq: i64,
    pub text: Redacted,
}

pub fn lines(events: &[Event]) -> Vec<Line> {
    events.iter().filter_map(|event| Some(Line { seq: event.seq, text: describe(event)? })).collect()
}

/// Describes an event in one line for the model. `None` for events with nothing to report, such as a start or a read.
pub fn describe(event: &Event) -> Option<Redacted> {
    let text = match &event.body {
        Body::Prompt { text, by_user: true } => format!("the user said: {text}"),
        Body::Prompt { text, .. } => format!("the agent was told: {text}"),
        Body::Answer { text } if !text.is_empty() => format!("the agent said: {text}"),
        Body::Run(run) => {
            let outcome: &str = run.verdict.outcome.into();
            format!("ran `{}`, outcome {outcome} {}", clip(&run.command, LINE_CHARS / 2), run.verdict.excerpt)
        }
        Body::Interrupt { refused: Some(command) } => format!("the user refused `{}`", clip(command, LINE_CHARS / 2)),
        Body::Interrupt { refused: None } => "the user stopped the agent".to_owned(),
        Body::Edit(edit) => describe_edit(edit),
        Body::Touch { path, how } if *how != Touch::Read => format!("{how} {path}"),
        Body::Report(report) => format!("reported {}: {}", report.kind, report.text),
        Body::Answer { .. }
        | Body::Touch { .. }
        | Body::Start
        | Body::Compaction
        | Body::End
        | Body::Erased
        | Body::Gap => {
            return None;
        }
    };
    Some(Redacted::new(&one_line(&text)).clip(LINE_CHARS))
}

fn describe_edit(edit: &Edit) -> String {
    let hunks =
        edit.hunks.iter().map(|hunk| format!(" `{}` became `{}`", hunk.removed.join(" "), hunk.added.join(" ")));
    format!("edited {}{}", edit.path, if edit.whole { String::new() } else { hunks.collect() })
}

/// Whether the event is a run, a report or a change to a file, as opposed to conversation.
pub fn is_deed(event: &Event) -> bool {
    matches!(event.body, Body::Run(_) | Body::Report(_)) || event.body.changed_file().is_some()
}

/// Splits the unread lines `read..length` into at most `limit` overlapping windows.
pub fn windows(mut read: usize, length: usize, limit: usize) -> Vec<Range<usize>> {
    let next = || {
        let start = (read < length).then(|| read.saturating_sub(OVERLAP))?;
        read = length.min(start + WINDOW);
        Some(start..read)
    };
    std::iter::from_fn(next).take(limit).collect()
}

pub fn text(lines: &[Line]) -> Redacted {
    lines.iter().map(|line| format!("[{}] {}\n", line.seq, line.text)).collect::<String>().into()
}
