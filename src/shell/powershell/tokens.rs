//! Splits a PowerShell line into words, groups and operators. A backslash is an ordinary character there, and a
//! backtick escapes.

use crate::shell::Joint;

#[derive(Debug)]
pub enum Token<'a> {
    Word(Word<'a>),
    /// `(…)`, `{…}`, `$(…)`, `@(…)` or `@{…}` at the start of a word, with its brackets.
    Group(&'a str),
    Joint(Joint),
    /// The call operator before a command, or the background operator after one.
    Ampersand,
    /// `>`, `2>>`, `*>` and the like. Merges such as `2>&1` are left out.
    Redirect(&'a str),
    /// A backtick that joins two lines.
    Continuation,
}

#[derive(Debug)]
pub struct Word<'a> {
    pub typed: &'a str,
    /// Without quotes and escapes, but not expanded.
    pub text: String,
}

impl Word<'_> {
    pub fn is_string(&self) -> bool {
        self.typed.trim_start_matches('@').starts_with(['\'', '"'])
    }
}

pub fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        let (token, length) = match rest.as_bytes() {
            [] => return tokens,
            [b'#', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
            [b'<', b'#', ..] => (None, rest.find("#>").map_or(rest.len(), |end| end + 2)),
            [b'`', b'\n', ..] => (Some(Token::Continuation), 2),
            [b'`', b'\r', b'\n', ..] => (Some(Token::Continuation), 3),
            [b'&', b'&', ..] => (Some(Token::Joint(Joint::And)), 2),
            [b'|', b'|', ..] => (Some(Token::Joint(Joint::Or)), 2),
            [b'|', ..] => (Some(Token::Joint(Joint::Pipe)), 1),
            [b';' | b'\n', ..] => (Some(Token::Joint(Joint::Then)), 1),
            [b'&', ..] => (Some(Token::Ampersand), 1),
            [b'1'..=b'6' | b'*', b'>', b'&', b'1' | b'2', ..] => (None, 4),
            [b'1'..=b'6' | b'*', b'>', ..] | [b'>', ..] => {
                let length = rest.len() - rest[1..].trim_start_matches('>').len();
                (Some(Token::Redirect(&rest[..length])), length)
            }
            [b'(' | b'{', ..] | [b'$' | b'@', b'(', ..] | [b'@', b'{', ..] => {
                let length = group_length(rest);
                (Some(Token::Group(&rest[..length])), length)
            }
            _ => {
                let word = word(rest);
                let length = word.typed.len();
                (Some(Token::Word(word)), length)
            }
        };
        tokens.extend(token);
        rest = &rest[length..];
    }
}

/// Reads the word at the start of `line`, which must not start with an operator, so the word is never empty.
fn word(line: &str) -> Word<'_> {
    let (mut text, mut rest) = (String::new(), line);
    while let Some(c) = rest.chars().next().filter(|c| !c.is_whitespace() && !";|&".contains(*c)) {
        let length = if let Some((content, length)) = string(rest) {
            text.push_str(&content);
            length
        } else if matches!(c, '(' | '{') {
            let length = group_length(rest);
            text.push_str(&rest[..length]);
            length
        } else if let Some(escaped) = rest.strip_prefix('`').and_then(|after| after.chars().next()) {
            text.push(unescaped(escaped));
            1 + escaped.len_utf8()
        } else {
            text.push(c);
            c.len_utf8()
        };
        rest = &rest[length..];
    }
    Word { typed: &line[..line.len() - rest.len()], text }
}

/// The content and the length of the string or here-string that `line` starts with. An open one takes all the rest.
fn string(line: &str) -> Option<(String, usize)> {
    for (open, close) in [("@'", "\n'@"), ("@\"", "\n\"@")] {
        if let Some(body) = line.strip_prefix(open).filter(|body| body.starts_with(['\r', '\n'])) {
            let (content, after) = body.split_once(close).unwrap_or((body, ""));
            return Some((content.trim_matches(['\r', '\n']).to_owned(), line.len() - after.len()));
        }
    }
    let mut characters = line.chars();
    let quote = characters.next().filter(|c| matches!(c, '\'' | '"'))?;
    let mut content = String::new();
    while let Some(c) = characters.next() {
        match c {
            '`' if quote == '"' => content.extend(characters.next().map(unescaped)),
            // A doubled quote stands for one.
            _ if c == quote && characters.as_str().starts_with(quote) => content.extend(characters.next()),
            _ if c == quote => break,
            _ => content.push(c),
        }
    }
    Some((content, line.len() - characters.as_str().len()))
}

fn unescaped(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    }
}

/// Up to the bracket that closes the first one. An open group takes all the rest.
fn group_length(line: &str) -> usize {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(c) = line[at..].chars().next() {
        at += string(&line[at..]).map_or(c.len_utf8(), |(_, length)| length);
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' if depth <= 1 => break,
            ')' | '}' => depth -= 1,
            _ => {}
        }
    }
    at
}
