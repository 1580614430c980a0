//! Takes out of an error line whatever changes from run to run.

use crate::text::path;

/// Masks folders, numbers, hashes and temporary names. Identifiers and error codes stay.
pub fn exact(line: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || "_./\\~@-".contains(c);
    let mut masked = String::with_capacity(line.len());
    for piece in line.split_inclusive(|c| !in_word(c)) {
        let (word, separator) = piece.split_at(piece.trim_end_matches(|c| !in_word(c)).len());
        masked.extend([&stable_word(word), separator]);
    }
    masked
}

fn stable_word(word: &str) -> String {
    let is_path =
        word.contains(['/', '\\']) && (word.starts_with(['/', '.', '~', '\\']) || path::extension(word).is_some());
    let name = if is_path { path::file_name(word.trim_end_matches('/')) } else { word };
    if name.starts_with("tmp") && is_path {
        return "#".to_owned();
    }
    let varies = |part: &str| {
        let is_hash = part.len() >= 7
            && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            && part.contains(|c: char| c.is_ascii_digit());
        is_hash || part.starts_with(|c: char| c.is_ascii_digit())
    };
    let mut stable = String::new();
    for piece in name.split_inclusive(['.', '-', '/']) {
        let part = piece.trim_end_matches(['.', '-', '/']);
        if !varies(part) {
            stable.push_str(piece);
        } else if !stable.ends_with('#') {
            stable.push('#');
        }
    }
    stable
}

/// Masks what is quoted or looks like a name from the code, leaving the kind of error.
pub fn class(exact: &str) -> String {
    let mut unquoted = String::with_capacity(exact.len());
    let mut rest = exact;
    while let Some((open, quote)) =
        rest.match_indices(['`', '\'', '"', '‘']).find(|(at, _)| !rest[..*at].ends_with(char::is_alphanumeric))
    {
        let inside = &rest[open + quote.len()..];
        let Some((_, after)) = inside.split_once(if quote == "‘" { "’" } else { quote }) else { break };
        unquoted.extend([&rest[..open], "_"]);
        rest = after;
    }
    unquoted.push_str(rest);
    let is_name = |word: &str| {
        let camel = word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        !word.ends_with(':') && (camel || word.trim_end_matches('.').contains(['_', '.', '/']))
    };
    unquoted.split(' ').map(|word| if is_name(word) { "_" } else { word }).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_keeps_names_and_codes() {
        assert_eq!(
            exact("TS2304: no 'userId' in /a/b/c.ts:12 at 3fa9c1d2e after 1.52s"),
            "TS2304: no 'userId' in c.ts:# at # after #"
        );
    }

    #[test]
    fn class_masks_names() {
        assert_eq!(class("TypeError: can't read 'id' of userRow in c.ts"), "TypeError: can't read _ of _ in _");
    }
}
