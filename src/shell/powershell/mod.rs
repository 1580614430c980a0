//! Reads a PowerShell line into the same simple commands as a POSIX one.
//!
//! The shell is detected from the line itself, since agents do not say: Codex calls its tool `Bash` on Windows too. A
//! line with no mark of either shell reads the same in both.

pub mod cmdlets;
mod tokens;

use self::tokens::{Token, Word, tokens};
use super::syntax::{Joint, Redirect, Simple, is_assignment};

const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 8;
const KEYWORDS: &[&str] =
    &["if", "elseif", "else", "foreach", "for", "while", "do", "switch", "try", "catch", "finally"];

/// Parses a line as PowerShell if it has a mark of PowerShell and none of a POSIX shell.
pub fn parse_if_meant(line: &str) -> Option<Vec<Simple>> {
    if line.len() > MAX_BYTES {
        return None;
    }
    let tokens = tokens(line);
    let statements = || tokens.split(|token| matches!(token, Token::Joint(_)));
    let is_meant = statements().any(is_powershell)
        && !statements().any(is_posix)
        && !line.contains(" \\\n")
        && !line.contains("|&");
    is_meant.then(|| commands(&tokens, 0))
}

pub fn parse(line: &str) -> Vec<Simple> {
    commands(&tokens(&line[..line.floor_char_boundary(MAX_BYTES)]), 0)
}

fn is_powershell(statement: &[Token]) -> bool {
    let opens_like_it = match statement {
        [Token::Ampersand, Token::Word(_) | Token::Group(_), ..] => true,
        [Token::Word(first), Token::Group(_), Token::Group(block), ..] => {
            KEYWORDS.contains(&first.typed) && block.starts_with('{')
        }
        [Token::Word(first), Token::Word(second), ..] if first.typed.starts_with('$') && second.typed == "=" => true,
        [Token::Word(first), ..] if first.typed.contains('-') => {
            cmdlets::verb(cmdlets::canonical(first.typed)).is_some()
        }
        [Token::Word(first), ..] => ["gci", "gcm", "sls", "iwr"].contains(&first.typed),
        _ => false,
    };
    let is_mark = |token: &Token| match token {
        Token::Word(Word { typed, text }) => {
            let is_here_string = typed.starts_with('@') && typed.ends_with('@') && typed.contains('\n');
            let is_variable =
                typed.to_ascii_lowercase().starts_with("$env:") || matches!(*typed, "$null" | "$LASTEXITCODE");
            is_here_string || is_variable || (is_windows_path(text) && (typed == text || text.get(1..3) == Some(r":\")))
        }
        Token::Continuation => true,
        _ => false,
    };
    opens_like_it || statement.iter().any(is_mark)
}

fn is_posix(statement: &[Token]) -> bool {
    let is_mark = |token: &Token| match token {
        Token::Word(word) => {
            word.typed.starts_with("<<") || word.typed.ends_with("/dev/null") || word.typed.contains("<<'")
        }
        _ => false,
    };
    let opens_like_it = |first: &Word| {
        ["then", "fi", "done", "esac", "export", "source"].contains(&first.typed) || is_assignment(first.typed)
    };
    matches!(statement, [Token::Word(first), ..] if opens_like_it(first)) || statement.iter().any(is_mark)
}

/// Such as `tests\unit` or `.\build.ps1`, but not a pattern such as `a\.b` or `\bword\b`.
fn is_windows_path(text: &str) -> bool {
    let Some((first, rest)) = text.split_once('\\') else { return false };
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || r"\/._-:*~=@$ ".contains(c));
    let is_rooted = first.ends_with(':') || matches!(first, "." | "..");
    let is_name =
        |part: &str| part.len() > 1 && (part.starts_with(char::is_alphanumeric) || part.starts_with(['_', '*']));
    is_plain && (is_rooted || (!first.is_empty() && rest.split('\\').any(is_name)))
}

fn commands(tokens: &[Token], depth: usize) -> Vec<Simple> {
    let (mut commands, mut in_groups, mut joint) = (Vec::new(), Vec::new(), Joint::Then);
    for piece in tokens.split_inclusive(|token| matches!(token, Token::Joint(_))) {
        let (statement, next) = match piece {
            [statement @ .., Token::Joint(next)] => (statement, *next),
            statement => (statement, Joint::Then),
        };
        // A line may break after an operator.
        if statement.is_empty() {
            continue;
        }
        if joint != Joint::Pipe {
            commands.append(&mut in_groups);
        }
        let is_definition = matches!(statement, [Token::Word(first), ..] if first.typed == "function");
        if !is_definition {
            let (own, inner) = (simple(statement, joint), statement.iter().flat_map(|token| in_group(token, depth)));
            // What a command's groups run is put after its pipeline, which must stay in one piece.
            if own.is_some() {
                in_groups.extend(inner)
            } else {
                commands.extend(inner)
            }
            commands.extend(own);
        }
        joint = next;
    }
    commands.append(&mut in_groups);
    commands
}

/// The commands in a block, a condition or a subexpression. The line's status says nothing about them.
fn in_group(token: &Token, depth: usize) -> Vec<Simple> {
    match token {
        Token::Group(group) if depth < MAX_DEPTH && !group.starts_with("@{") => {
            let inner = &group.trim_start_matches(['$', '@'])[1..];
            let commands = commands(&tokens(inner.strip_suffix([')', '}']).unwrap_or(inner)), depth + 1);
            commands.into_iter().map(|command| Simple { detached: true, ..command }).collect()
        }
        // Keep a group that is too deep to parse as one opaque command, so that it is not taken for empty.
        Token::Group(group) if depth >= MAX_DEPTH => {
            vec![Simple { words: vec![(*group).to_owned()], detached: true, ..Simple::default() }]
        }
        _ => Vec::new(),
    }
}

/// Turns a statement into a command. `None` if it only computes a value or holds blocks.
fn simple(statement: &[Token], joint: Joint) -> Option<Simple> {
    let mut simple = Simple { joint, detached: matches!(statement, [_, .., Token::Ampersand]), ..Simple::default() };
    let mut tokens = statement.iter();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) if is_windows_path(&word.text) => simple.words.push(word.text.replace('\\', "/")),
            Token::Word(word) => simple.words.push(word.text.clone()),
            Token::Group(group) => simple.words.push((*group).to_owned()),
            Token::Redirect(operator) => {
                let Some(Token::Word(target)) = tokens.next() else { continue };
                let path =
                    if target.text.eq_ignore_ascii_case("$null") { "/dev/null" } else { &target.text }.to_owned();
                simple.drops_stderr |= operator.starts_with(['2', '*']);
                if operator.starts_with(['>', '1', '*']) {
                    simple.output = Some(Redirect { path, appends: operator.ends_with(">>") });
                }
            }
            Token::Joint(_) | Token::Ampersand | Token::Continuation => {}
        }
    }
    match statement {
        [Token::Group(_), ..] | [Token::Ampersand, Token::Group(_)] => None,
        [Token::Word(first), ..]
            if KEYWORDS.contains(&first.typed.split(['(', '{']).next()?) && joint != Joint::Pipe =>
        {
            None
        }
        [Token::Word(first), ..] if first.is_string() => {
            simple.words.insert(0, "echo".to_owned());
            Some(simple)
        }
        [Token::Word(first), ..] if first.typed.to_ascii_lowercase().starts_with("$env:") => set_variable(simple),
        [Token::Word(first), Token::Word(operator), value @ ..]
            if first.typed.starts_with('$') && operator.typed == "=" =>
        {
            let is_command = matches!(value, [Token::Word(word), ..] if word.typed.starts_with(char::is_alphabetic));
            let is_call = matches!(value, [Token::Ampersand, ..]);
            // The variable takes its output.
            let output = Some(Redirect { path: "/dev/null".to_owned(), appends: false });
            if is_command || is_call { Some(Simple { output, ..self::simple(value, joint)? }) } else { None }
        }
        // A bare expression runs nothing. One with a method call may, so it is kept.
        [Token::Word(first), ..] if first.typed.starts_with(['$', '[', '-', '!']) && !first.typed.contains('(') => None,
        _ => {
            *simple.words.first_mut()? = cmdlets::canonical(simple.words.first()?).to_owned();
            simple.words = cmdlets::in_common_terms(&simple.words, joint == Joint::Pipe).unwrap_or(simple.words);
            Some(simple)
        }
    }
}

/// `$env:NAME = 'value'`, in three words however it was spaced. Nothing if the variable is only read.
fn set_variable(simple: Simple) -> Option<Simple> {
    let typed = simple.words.join(" ");
    let (name, value) = typed.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
    let operator = if name.ends_with('+') { "+=" } else { "=" };
    let words = vec![
        format!("$env:{}", name.get("$env:".len()..)?.trim_end_matches([' ', '+'])),
        operator.to_owned(),
        value.to_owned(),
    ];
    Some(Simple { words, quoted: vec![value.to_owned()], ..simple })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{FileChange, Place, Role, Script};

    fn script(line: &str) -> Script {
        Script::read(
            &line.into(),
            &Place { root: "C:/Code/api".into(), dir: String::new(), home: "C:/Users/me".into() },
        )
    }

    #[test]
    fn a_line_gives_the_calls_that_powershell_would_make() {
        let cases: [(&str, &[(&str, Role)]); 16] = [
            (r"pytest tests\unit\test_a.py", &[("pytest tests/unit/test_a.py", Role::Test)]),
            (r"Get-Content src\missing.rs", &[("Get-Content src/missing.rs", Role::Probe)]),
            (r#"& ".\.venv\Scripts\python.exe" -m pytest"#, &[("./.venv/Scripts/python.exe -m pytest", Role::Test)]),
            (r"Set-Location -Path c:\code\API\web; npm.cmd test", &[("cd web && npm.cmd test", Role::Test)]),
            ("cargo test `\r\n  --all 2>&1 | Select-Object -Last 20", &[("cargo test --all", Role::Test)]),
            ("$env:CI='true'; npm test", &[("$env:CI = 'true'", Role::Setup), ("npm test", Role::Test)]),
            ("cargo build; if ($?) { cargo test }", &[("cargo build", Role::Build), ("cargo test", Role::Test)]),
            ("$out = cargo clippy 2>$null; $out", &[("cargo clippy", Role::Lint)]),
            ("get-command python", &[("Get-Command python", Role::Probe)]),
            (
                "gci *.tmp | % { del $_ -Force }",
                &[("Get-ChildItem *.tmp", Role::Probe), ("Remove-Item $_ -Force", Role::Setup)],
            ),
            ("git commit -m @'\nIt's done; npm test\n'@", &[("git commit -m …", Role::Other)]),
            (r"Select-String '\bfn\b' src\a.rs # npm test", &[(r"Select-String '\bfn\b' src/a.rs", Role::Probe)]),
            ("Write-Host 'it''s; npm test'; Start-Sleep 1", &[]),
            ("try { npm ci } catch { exit $LASTEXITCODE }; Pop-Location", &[("npm ci", Role::Setup)]),
            (r#"pwsh -NoProfile -Command "cargo test; Write-Host done""#, &[("cargo test", Role::Test)]),
            (r".\gradlew.bat test", &[("./gradlew.bat test", Role::Test)]),
        ];
        for (line, expected) in cases {
            let calls: Vec<(String, Role)> =
                script(line).calls.iter().map(|call| (call.with_dir(), call.role)).collect();
            assert_eq!(calls.iter().map(|(call, role)| (call.as_str(), *role)).collect::<Vec<_>>(), expected, "{line}");
        }
    }

    #[test]
    fn cmdlets_edit_files() {
        for (line, expected) in [
            (r"Set-Content -Encoding utf8 -Path src\a.txt -Value 'one'", vec![FileChange::write("src/a.txt", "one")]),
            ("@'\nlet a;\n'@ | Out-File a.js", vec![FileChange::write("a.js", "let a;")]),
            ("Add-Content .npmrc 'x=1'", vec![FileChange::replace(".npmrc", "", "x=1")]),
            ("(Get-Content a.py) -replace 'a', 'b' | Set-Content a.py", vec![FileChange::unseen("a.py")]),
            ("cargo test | Out-File log.txt", vec![]),
        ] {
            assert_eq!(script(line).changes, expected, "{line}");
        }
    }

    #[test]
    fn a_posix_line_is_not_taken_for_powershell() {
        for line in [
            r"grep -rn foo\.bar src",
            r"find . -name '*.rs' -exec wc -l {} \;",
            r"printf a\n; ls My\ Files",
            "cat > build.ps1 <<'EOF'\nGet-Content src\\a.rs\nEOF",
            "git commit -m 'Use\nGet-Content and $env:PATH'",
            "npm start & sleep 1 |& cat",
            "test-runner --all; dir=`pwd`\ntype cargo",
            "curl -H Content-Type:text/plain localhost",
        ] {
            assert!(parse_if_meant(line).is_none(), "{line}");
        }
    }

    #[test]
    fn any_text_is_read_without_a_panic() {
        const PIECES: [&str; 22] = [
            "(", ")", "{", "}", "'", "\"", "`", "@", "$", "\n", " ", "|", "&", ">", "2", "é", "=", "#", "<", "$env:",
            "if", "\\",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let line: String = (0..12).filter_map(|_| random.choice(PIECES)).collect();
            assert!(parse(&line).iter().all(|command| !command.words.is_empty()), "{line}");
        }
        assert_eq!(parse(&"(".repeat(50_000)).len(), 1);
    }
}
