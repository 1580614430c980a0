//! A lesson file: one card as Markdown, or a tombstone.

use std::fmt::Write;

use super::Card;
use crate::error::Result;
use crate::text::{Redacted, one_line};
use crate::transfer::TextFile;

const VERSION_KEY: &str = "engram-lesson";
const VERSION: u32 = 1;
const SECTIONS: [&str; 6] = ["Failure", "Command", "Did not help", "Fix", "Proof", "Matching"];

pub fn tombstone() -> String {
    format!(
        "---\n{VERSION_KEY}: {VERSION}\ndeleted: true\n---\n\nThis lesson was deleted. Keep this file, so that other clones delete it too.\n"
    )
}

pub fn render(card: &Card) -> String {
    let plain = |text: &Redacted| {
        if text.starts_with(['#', '\\', '<', '>', '`']) { format!("\\{text}") } else { text.to_string() }
    };
    let cases: Vec<String> = card.cases.iter().filter_map(|case| serde_json::to_string(case).ok()).collect();
    let bodies = [
        format!("> {}", card.failure),
        card.trigger.as_ref().map(|command| format!("`{command}`")).unwrap_or_default(),
        card.wrong_approach
            .as_ref()
            .map(|wrong| if wrong.starts_with('`') { wrong.to_string() } else { plain(wrong) })
            .unwrap_or_default(),
        plain(&card.fix),
        card.proof_tests.iter().map(|proof| format!("- `{proof}`")).collect::<Vec<_>>().join("\n"),
        format!(
            "How Engram recognises it. Edits to the sections above take precedence.\n\n```json\n{}\n```",
            cases.join("\n")
        ),
    ];
    let mut text = format!("---\n{VERSION_KEY}: {VERSION}\n---\n");
    for (title, body) in SECTIONS.iter().zip(bodies).filter(|(_, body)| !body.is_empty()) {
        let _ = write!(text, "\n## {title}\n\n{body}\n");
    }
    text
}

/// Nothing for a tombstone.
pub fn parse(file: &TextFile) -> Result<Option<Card>> {
    let (pairs, header_lines) = file.front_matter();
    for (line, key, value) in pairs {
        if key == VERSION_KEY && !value.parse().is_ok_and(|version: u32| version <= VERSION) {
            let cause = format!("the file is version {value}, and this Engram reads up to {VERSION}");
            return Err(file.refuse(line, &cause, "Upgrade Engram."));
        }
        if key == "deleted" && matches!(value.to_lowercase().as_str(), "true" | "yes") {
            return Ok(None);
        }
    }
    let mut sections: [Vec<(usize, &str)>; 6] = Default::default();
    let (mut current, mut in_code) = (None, false);
    for (number, line) in file.lines().skip(header_lines).map(|(number, line)| (number, line.trim())) {
        if line.starts_with("```") && !line[3..].contains('`') {
            in_code = !in_code;
        } else if !in_code && line.starts_with('#') {
            let title = one_line(line.trim_matches(['#', ':', ' ']));
            current = SECTIONS.iter().position(|known| known.eq_ignore_ascii_case(&title));
        } else if let Some(at) = current.filter(|_| !line.is_empty()) {
            sections[at].push((number, line));
        }
    }
    let [failure, command, wrong, fix, proof, matching] = sections;
    let joined = |lines: &[(usize, &str)], mark: char| {
        let unmarked: Vec<&str> =
            lines.iter().map(|(_, line)| line.strip_prefix(mark).unwrap_or(line).trim()).collect();
        Some(Redacted::new(&unmarked.join("\n"))).filter(|text| !text.is_empty())
    };
    let missing = |title: &str| {
        file.refuse(
            file.lines().count().max(1),
            &format!("the lesson has no `## {title}` section"),
            "Add one, with some text under it.",
        )
    };
    let cases = matching.iter().filter(|(_, line)| line.starts_with(['{', '"', '}']));
    let cases =
        cases.map(|(number, line)| serde_json::from_str(line).map_err(|error| file.refuse_json(*number, &error)));
    Ok(Some(Card {
        failure: joined(&failure, '>').ok_or_else(|| missing(SECTIONS[0]))?,
        trigger: joined(&command, '$').map(|command| code(&command)),
        wrong_approach: joined(&wrong, '\\'),
        fix: joined(&fix, '\\').ok_or_else(|| missing(SECTIONS[3]))?,
        proof_tests: proof.iter().map(|(_, line)| code(line.trim_start_matches(['-', '*', ' ']))).collect(),
        cases: cases.collect::<Result<_>>()?,
    }))
}

fn code(text: &str) -> Redacted {
    text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).unwrap_or(text).into()
}
