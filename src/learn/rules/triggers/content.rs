//! Rules about files, and about what is written into them or into a commit message.

use crate::learn::rules::words::{Word, find, is_program, opening, skip};
use crate::model::{Act, Command};
use crate::text::Redacted;

const WRITING: &[&str] = &[
    "add", "adding", "put", "putting", "include", "including", "use", "using", "write", "writing", "mention",
    "mentioning", "leave", "leaving", "append", "introduce", "call", "commit", "the", "a", "an", "any",
];
const CO_AUTHOR: &[&str] = &[
    "co-authored-by", "co-authored", "co-author", "co-authors", "coauthor", "coauthors", "coauthored",
    "co authored by", "co author", "co-authorship",
];
/// Things that people name in prose, and how each is spelled in a file.
const NAMED_TEXT: [(&[&str], &str); 2] = [
    (&["default exports", "default export"], "export default"),
    (&["em dashes", "em dash", "em-dashes", "em-dash", "emdash", "emdashes"], "—"),
];

/// "Never add Co-Authored-By lines to commits", "no `WIP` in commit messages".
pub fn in_message(words: &[Word]) -> Option<Vec<Act>> {
    const AROUND: &[&str] = &[
        "line", "lines", "trailer", "trailers", "footer", "footers", "tag", "tags", "word", "text", "attribution",
        "as", "a", "the", "any", "git", "to", "in", "on", "into", "of", "your", "or", "and", "my", "message",
        "messages", "description", "descriptions", "body", "bodies", "title", "titles", "request", "requests",
    ];
    const AUTHORS: &[&str] = &["claude", "codex", "copilot", "cursor", "gemini"];
    let mut rest = skip(words, WRITING).to_vec();
    let mut message: Vec<Redacted> = Vec::new();
    let is_trailer = |word: &Word| word.is_code() && word.text.to_lowercase().starts_with("co-authored-by");
    let trailer = find(&rest, CO_AUTHOR).or_else(|| rest.iter().position(is_trailer).map(|at| (at, at + 1)));
    if let Some((start, end)) = trailer {
        rest.drain(start..end);
        message.push("co-authored-by".into());
    } else if let Some((text, length)) = text_named(&rest) {
        message.push(text.to_lowercase().into());
        rest.drain(..length);
    }
    if let Some(at) = rest.iter().position(|word| word.is(AUTHORS)) {
        message.push(rest.remove(at).lower.into());
    }
    let names = |list: &[&str]| rest.iter().any(|word| word.is(list));
    let (in_commits, in_pulls) = (names(&["commit", "commits"]), names(&["pr", "prs", "pull"]));
    let is_understood = rest.iter().all(|word| word.is(AROUND) || word.is(&["commit", "commits", "pr", "prs", "pull"]));
    if message.is_empty() || message[0].starts_with('-') || !is_understood {
        return None;
    }
    // "Never add `dist` to a commit" is about a file.
    if trailer.is_none() && !in_pulls && !(in_commits && (names(&["message", "messages"]) || !is_name(&message[0]))) {
        return None;
    }
    let mut commands = Vec::new();
    commands.extend((in_commits || !in_pulls).then_some("git commit"));
    commands.extend(in_pulls.then_some("gh pr create|edit"));
    Some(
        commands
            .into_iter()
            .map(|words| Act::Run(Command { message: message.clone(), ..Command::new(words) }))
            .collect(),
    )
}

fn is_name(text: &str) -> bool {
    text.is_ascii() && !text.contains(' ')
}

/// The text that the first words stand for, and how many words those are.
fn text_named(words: &[Word]) -> Option<(&str, usize)> {
    let named = NAMED_TEXT.into_iter().find_map(|(phrases, text)| Some((text, opening(words, phrases)?)));
    let first = words.first()?;
    let is_capitals = first.text.len() > 2 && first.text.bytes().all(|byte| byte.is_ascii_uppercase());
    named.or((first.is_code() || is_capitals || looks_like_code(&first.text)).then_some((first.text.as_str(), 1)))
}

fn looks_like_code(text: &str) -> bool {
    const MARKERS: &[&str] =
        &["eslint-disable", "ts-ignore", "ts-nocheck", "noqa", "nolint", "debugger", "TODO", "FIXME"];
    let first = text.split(' ').next().unwrap_or_default();
    let is_call = text.contains('(') || text.ends_with('!') || text.starts_with(['@', '#', '!']);
    let is_member = ["console.", "process.", "fmt.", "System.", "os.", "time."].iter().any(|it| text.starts_with(it));
    let is_phrase = text.contains(' ') && ["as", "export", "import", "from", "type:", "//"].contains(&first);
    !is_program(first) && !text.starts_with('-') && (is_call || is_member || is_phrase || MARKERS.contains(&text))
}

/// "Never use `console.log` in src/", "no default exports".
pub fn code(words: &[Word]) -> Option<Vec<Act>> {
    let (mut texts, mut rest) = (Vec::new(), skip(words, WRITING));
    loop {
        let (text, length) = text_named(rest).filter(|(text, length)| {
            looks_like_code(text) || (!rest[0].is_code() && (*length > 1 || !text.is_ascii()))
        })?;
        // `unwrap()` stands for any call of it.
        texts.push(text.strip_suffix(')').filter(|call| call.ends_with('(')).unwrap_or(text));
        rest = skip(&rest[length..], &["calls", "statements", "comments"]);
        match rest {
            [or, more @ ..] if or.is(&["or", "nor"]) => rest = more,
            _ => break,
        }
    }
    let places = match rest {
        [] => vec![None],
        [within, place @ ..]
            if within.is(&["in", "to"]) && skip(place, &["the", "any", "code", "codebase"]).is_empty() =>
        {
            vec![None]
        }
        [within, place @ ..] if within.is(&["in", "to", "under", "inside"]) => {
            paths(place)?.into_iter().map(Some).collect()
        }
        _ => return None,
    };
    let in_each = |text: &str| {
        places.iter().map(|files| Act::Write { text: text.into(), files: files.clone() }).collect::<Vec<_>>()
    };
    Some(texts.into_iter().flat_map(in_each).collect())
}

/// "Never edit files in gen/", "don't read .env".
pub fn files(words: &[Word]) -> Option<Vec<Act>> {
    const EDITING: &[&str] = &[
        "edit", "editing", "edits", "hand-edit", "modify", "modifying", "touch", "touching", "change", "changing",
        "changes", "update", "updating", "overwrite", "write",
    ];
    const READING: &[&str] = &["read", "reading", "open"];
    let verbs = words.len() - skip(words, &[EDITING, READING, &["or", "directly"]].concat()).len();
    let (verbs, named) = words.split_at(verbs);
    let paths = paths(named)?;
    let mut acts = Vec::new();
    if verbs.iter().any(|verb| verb.is(EDITING)) {
        acts.extend(paths.iter().cloned().map(Act::Edit));
    }
    if verbs.iter().any(|verb| verb.is(READING)) {
        acts.extend(paths.into_iter().map(Act::Read));
    }
    (!acts.is_empty()).then_some(acts)
}

fn paths(words: &[Word]) -> Option<Vec<Redacted>> {
    const AROUND: &[&str] = &[
        "the", "any", "anything", "file", "files", "code", "generated", "in", "under", "inside", "to", "folder",
        "directory", "dir", "or", "and", "nor", "directly",
    ];
    let mut paths = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_folder = words.get(at + 1).is_some_and(|next| next.is(&["folder", "directory", "dir"]));
        let is_plural = words.get(at + 1).is_some_and(|next| next.is(&["files"]));
        let text = word.text.trim_start_matches('@').trim_start_matches("./");
        if word.is_path() && is_plural && text.starts_with('.') && !text.contains('/') {
            paths.push(format!("*{text}").into());
        } else if word.is_path()
            || (word.is_code() && !text.contains(' '))
            || (is_folder && !word.is(&["the", "this", "that", "any", "a"]))
        {
            paths.push(text.into());
        } else if !word.is(AROUND) {
            return None;
        }
    }
    (!paths.is_empty()).then_some(paths)
}
