//! Tells the sentences that a user typed from what they pasted, and from prompts that a model wrote. Pure.

use super::phrases::{lowered, says};
use crate::learn::sentences::{self, split_line};
use crate::text::opens_with;

/// Words by which a line that ends in a colon announces someone else's text.
const ANNOUNCES_PASTE: &[&str] = &[
    "error", "errors", "warning", "warnings", "log", "logs", "output", "says", "said", "wrote", "writes", "reads",
    "prints", "printed", "shows", "got", "getting", "message", "comment", "comments", "review", "feedback", "reply",
    "issue", "ticket", "email", "text", "line", "lines", "following", "this", "these", "translate", "summarize",
    "summarise", "rewrite", "add", "append", "insert", "example", "quote",
];
/// Words by which it announces the user's own rules.
const ANNOUNCES_RULES: &[&str] = &[
    "rule", "rules", "remember", "memory", "from now on", "going forward", "agreement", "conventions", "preferences",
    "i told you", "i said", "how many times", "keep in mind", "reminder",
];
const ABOUT_A_DOCUMENT: &[&str] =
    &["md", "readme", "docs", "file", "page", "their", "his", "her", "says", "said", "wrote"];
const MACHINE_OPENINGS: &[&str] = &[
    "implement the following plan", "you are a ", "you are an ", "you are the ", "you are reviewing",
    "you are working", "your task is", "this session is being continued", "another claude session",
    "base directory for this skill", "[request interrupted", "<command-name>", "<local-command", "<teammate-message",
    "<task-notification", "<system-reminder",
];
const LOG_OPENINGS: &[&str] =
    &["error", "warning:", "fatal:", "hint:", "traceback", "npm err", "npm warn", "panic:", "$ ", "❯", "➜", "⎿", "⏺"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Own,
    /// It is next to pasted text, so it may not be the user's. An agent can tell, and Engram cannot.
    Doubtful,
}

pub struct Typed {
    pub text: String,
    pub voice: Voice,
}

pub fn sentences(prompt: &str) -> Vec<Typed> {
    if is_machine_written(prompt) {
        return Vec::new();
    }
    // Text between triple quotes is pasted, like a code block.
    let is_paired = prompt.matches("\"\"\"").count().is_multiple_of(2);
    let prompt = prompt.split("\"\"\"").step_by(if is_paired { 2 } else { 1 }).collect::<Vec<_>>().join("\n");
    let lines = sentences::own_lines(without_slash_command(&prompt));
    let (mut typed, mut voice) = (Vec::new(), Voice::Own);
    for (at, line) in lines.iter().enumerate() {
        let is_log = opens_with(&line.to_lowercase(), LOG_OPENINGS) && line.contains([':', '$', '❯', '➜', '⎿', '⏺']);
        if is_log || read_line(without_number(line), &mut voice, &mut typed) {
            let closing = closing_words(&lines[at + usize::from(!is_log)..]).iter().flat_map(|line| split_line(line));
            typed.extend(closing.map(|text| Typed { text: text.trim().to_owned(), voice: Voice::Doubtful }));
            break;
        }
    }
    typed
}

/// Adds the line's sentences, and returns whether the next lines are pasted.
fn read_line(line: &str, voice: &mut Voice, typed: &mut Vec<Typed>) -> bool {
    for text in split_line(line) {
        let text = text.trim().replace('’', "'");
        let ends_in_colon = text.ends_with(':');
        let lead = text.split_once(": ").map(|(lead, _)| lead).or(ends_in_colon.then_some(&text));
        let lead = lead.filter(|lead| !lead.contains(['`', '"'])).map(lowered).unwrap_or_default();
        let announces_rules = says(&lead, ANNOUNCES_RULES) && !says(&lead, ABOUT_A_DOCUMENT);
        let announces_paste = !announces_rules && says(&lead, ANNOUNCES_PASTE);
        if announces_paste {
            *voice = Voice::Doubtful;
        }
        typed.push(Typed { text, voice: *voice });
        if ends_in_colon && announces_paste {
            return true;
        }
    }
    false
}

/// The last paragraph of a paste that has several, since people often add words of their own there.
fn closing_words<'a, 'b>(paste: &'a [&'b str]) -> &'a [&'b str] {
    let mut paragraphs = paste.split(|line| line.is_empty()).filter(|paragraph| !paragraph.is_empty());
    paragraphs.next().and(paragraphs.next_back()).unwrap_or_default()
}

/// Whether a program or a model wrote the prompt, going by openings such as "You are a" and by Markdown headings.
fn is_machine_written(prompt: &str) -> bool {
    let opening: String = prompt.trim_start().chars().take(40).flat_map(char::to_lowercase).collect();
    opens_with(&opening, MACHINE_OPENINGS) || prompt.lines().filter(|line| line.starts_with("## ")).count() >= 2
}

fn without_slash_command(prompt: &str) -> &str {
    match prompt.strip_prefix('/').map(|rest| rest.split_once(char::is_whitespace).unwrap_or((rest, ""))) {
        Some((name, arguments)) if !name.contains('/') => arguments,
        _ => prompt,
    }
}

fn without_number(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['.', ')', '/']).filter(|after| rest.len() < line.len() && after.starts_with(' ')).unwrap_or(line)
}
