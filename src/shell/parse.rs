//! Flattens a command line's syntax tree into its simple commands, in the order they would run.

use brush_parser::ast::{self, AndOr, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoRedirect};
use brush_parser::{ParserOptions, Token, TokenizerOptions};

use super::syntax::{Joint, Redirect, Simple, is_assignment};

/// The parser recurses and backtracks, so anything larger or deeper is read by its first line alone.
const MAX_BYTES: usize = 256 * 1024;
const MAX_DEPTH: usize = 12;
const MAX_COMPOUNDS: usize = 48;

pub fn parse(text: &str) -> Vec<Simple> {
    if let Some(commands) = super::powershell::parse_if_meant(text) {
        return commands;
    }
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" -_./:=@,+%~*".contains(&byte);
    if text.bytes().all(is_plain) {
        return by_white_space(text, false);
    }
    match tokens(text).and_then(|tokens| by_grammar(&tokens)) {
        Some(commands) => commands.into_iter().filter(|command| !command.is_aside).collect(),
        None => by_white_space(text.trim_start().lines().next().unwrap_or_default(), true),
    }
}

/// Every command of a line in a POSIX shell, asides included, and whether the line is well formed.
/// `None` if it cannot even be split into words.
pub fn parse_with_asides(text: &str) -> Option<(Vec<Simple>, bool)> {
    let tokens = tokens(text)?;
    Some(by_grammar(&tokens).map_or_else(|| (by_operators(&tokens), false), |commands| (commands, true)))
}

fn by_grammar(tokens: &[Token]) -> Option<Vec<Simple>> {
    let opens_compound =
        |word: &str| matches!(word, "if" | "for" | "while" | "until" | "case" | "coproc" | "!" | "(" | "{");
    if tokens.iter().filter(|token| opens_compound(token.to_str())).count() > MAX_COMPOUNDS {
        return None;
    }
    let program = brush_parser::parse_tokens(tokens, &ParserOptions::default()).ok()?;
    let mut flat = Flattener::default();
    program.complete_commands.iter().for_each(|list| flat.list(list, Joint::Then));
    Some(flat.commands)
}

/// Splits what the grammar rejects, such as another shell's loop or the placeholder in `git push <branch>`.
fn by_operators(tokens: &[Token]) -> Vec<Simple> {
    let (mut commands, mut command, mut is_target) = (Vec::new(), Simple::default(), false);
    for token in tokens {
        match token {
            Token::Word(word, _) if is_target => command.write_to(word),
            Token::Word(word, _) => command.push_argument(word),
            Token::Operator(operator, _) if operator.contains(['<', '>']) => {}
            Token::Operator(operator, _) => {
                let joint = if operator == "|" { Joint::Pipe } else { Joint::Then };
                commands.push(std::mem::replace(&mut command, Simple { joint, ..Simple::default() }));
            }
        }
        is_target = matches!(token, Token::Operator(operator, _) if operator.contains('>'));
    }
    commands.push(command);
    commands
}

fn by_white_space(line: &str, detached: bool) -> Vec<Simple> {
    let mut words: Vec<String> = line.split_whitespace().take(256).map(str::to_owned).collect();
    let env = words.drain(..words.iter().take_while(|word| is_assignment(word)).count()).collect();
    vec![Simple { env, words, detached, ..Simple::default() }]
}

fn tokens(text: &str) -> Option<Vec<Token>> {
    if text.len() > MAX_BYTES || deepest_nesting(text) > MAX_DEPTH {
        return None;
    }
    let mut tokens = brush_parser::uncached_tokenize_str(text, &TokenizerOptions::default()).ok()?;
    quote_huge_descriptors(&mut tokens);
    Some(tokens)
}

/// In `echo 1735000000000>stamp` a shell takes the number for a word. The parser takes it for a descriptor, and panics.
fn quote_huge_descriptors(tokens: &mut [Token]) {
    for at in 1..tokens.len() {
        if let [Token::Word(word, _), Token::Operator(operator, _)] = &mut tokens[at - 1..=at]
            && operator.starts_with(['<', '>'])
            && word.bytes().all(|byte| byte.is_ascii_digit())
            && word.parse::<ast::IoFd>().is_err()
        {
            *word = format!("'{word}'");
        }
    }
}

fn deepest_nesting(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        match byte {
            b'(' | b'{' | b'[' => *depth += 1,
            b')' | b'}' | b']' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[derive(Default)]
struct Flattener {
    commands: Vec<Simple>,
    subshells: usize,
}

impl Flattener {
    fn list(&mut self, list: &ast::CompoundList, mut joint: Joint) {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let first = self.commands.len();
            self.pipeline(&chain.first, joint);
            for link in &chain.additional {
                match link {
                    AndOr::And(pipeline) => self.pipeline(pipeline, Joint::And),
                    AndOr::Or(pipeline) => self.pipeline(pipeline, Joint::Or),
                }
            }
            if matches!(separator, ast::SeparatorOperator::Async) {
                self.detach_from(first);
            }
            joint = Joint::Then;
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, mut joint: Joint) {
        let first = self.commands.len();
        for command in &pipeline.seq {
            self.command(command, joint);
            joint = Joint::Pipe;
        }
        if pipeline.bang {
            self.detach_from(first);
        }
    }

    fn command(&mut self, command: &ast::Command, joint: Joint) {
        let redirects = match command {
            ast::Command::Simple(simple) => return self.simple(simple, joint),
            ast::Command::Compound(compound, redirects) => {
                self.compound(compound, joint);
                redirects
            }
            ast::Command::ExtendedTest(test, redirects) => {
                let substitutions = substitutions(&test.expr.to_string(), true);
                let (words, subshells) = (vec!["test".into()], self.subshells);
                self.commands.push(Simple { joint, words, substitutions, subshells, ..Simple::default() });
                redirects
            }
            ast::Command::Function(function) => {
                self.aside(|flat| flat.compound(&function.body.0, Joint::Then));
                &function.body.1
            }
        };
        for redirect in redirects.iter().flat_map(|redirects| &redirects.0) {
            let mut simple = self.header([]);
            self.redirect(&mut simple, redirect);
            self.commands.push(simple);
        }
    }

    fn aside(&mut self, add: impl FnOnce(&mut Self)) {
        let first = self.commands.len();
        add(self);
        self.commands[first..].iter_mut().for_each(|command| command.is_aside = true);
    }

    /// An aside for the words of a compound command itself, such as the list of a `for`.
    fn header<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Simple {
        let mut header = Simple { is_aside: true, subshells: self.subshells, ..Simple::default() };
        words.into_iter().for_each(|word| header.push_argument(word));
        header
    }

    fn subshell(&mut self, subshell: &ast::SubshellCommand, joint: Joint) {
        let first = self.commands.len();
        self.subshells += 1;
        self.list(&subshell.list, joint);
        self.commands.get_mut(first).into_iter().for_each(|command| command.opens += 1);
        self.subshells -= 1;
    }

    fn compound(&mut self, compound: &CompoundCommand, joint: Joint) {
        let lists: Vec<&ast::CompoundList> = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, joint),
            CompoundCommand::Subshell(subshell) => return self.subshell(subshell, joint),
            CompoundCommand::Coprocess(process) => return self.aside(|flat| flat.command(&process.body, joint)),
            CompoundCommand::Arithmetic(sum) => return self.commands.push(self.header(["test", &sum.expr.value])),
            CompoundCommand::ForClause(clause) => {
                let values = clause.values.iter().flatten().map(|word| word.value.as_str());
                self.commands.push(self.header(["for"].into_iter().chain(values)));
                vec![&clause.body.list]
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                let sums = [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten();
                self.commands.push(self.header(["for"].into_iter().chain(sums.map(|sum| sum.value.as_str()))));
                vec![&clause.body.list]
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                vec![&clause.0, &clause.1.list]
            }
            CompoundCommand::IfClause(clause) => {
                for condition in clause.elses.iter().flatten().filter_map(|branch| branch.condition.as_ref()) {
                    self.aside(|flat| flat.list(condition, Joint::Then));
                }
                let elses = clause.elses.iter().flatten().map(|branch| &branch.body);
                [&clause.condition, &clause.then].into_iter().chain(elses).collect()
            }
            CompoundCommand::CaseClause(clause) => {
                let words = [&clause.value].into_iter().chain(clause.cases.iter().flat_map(|case| &case.patterns));
                self.commands.push(self.header(["case"].into_iter().chain(words.map(|word| word.value.as_str()))));
                clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect()
            }
        };
        let first = self.commands.len();
        for list in lists {
            self.list(list, Joint::Then);
        }
        self.detach_from(first);
    }

    fn simple(&mut self, command: &ast::SimpleCommand, joint: Joint) {
        let mut simple = Simple { joint, subshells: self.subshells, ..Simple::default() };
        let name = command.word_or_name.as_ref().map(|word| simple.read_word(&word.value));
        simple.words.extend(name);
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false));
        for (item, before_name) in prefix.chain(suffix) {
            match item {
                Item::AssignmentWord(_, word) if before_name => {
                    let assignment = simple.read_word(&word.value);
                    simple.env.push(assignment);
                }
                Item::AssignmentWord(_, word) | Item::Word(word) => simple.push_argument(&word.value),
                Item::IoRedirect(redirect) => self.redirect(&mut simple, redirect),
                Item::ProcessSubstitution(_, inner) => self.aside(|flat| flat.subshell(inner, Joint::Then)),
            }
        }
        self.commands.push(simple);
    }

    fn redirect(&mut self, simple: &mut Simple, redirect: &IoRedirect) {
        use ast::IoFileRedirectKind::{Append, Clobber, DuplicateInput, Read, Write};
        use ast::IoFileRedirectTarget::{Duplicate, Fd, Filename, ProcessSubstitution};
        match redirect {
            IoRedirect::File(_, _, Fd(_)) => {}
            IoRedirect::File(_, _, ProcessSubstitution(_, inner)) => {
                self.aside(|flat| flat.subshell(inner, Joint::Then))
            }
            IoRedirect::File(_, Read | DuplicateInput, Filename(path) | Duplicate(path)) => {
                simple.reads = Some(simple.read_word(&path.value));
            }
            IoRedirect::File(fd, kind, Filename(path) | Duplicate(path)) => {
                simple.write_to(&path.value);
                match (fd, kind) {
                    (None | Some(1), Write | Append | Clobber) => {
                        simple.output = Some(Redirect { path: unquote(&path.value), appends: matches!(kind, Append) });
                    }
                    (_, Write | Append | Clobber) => simple.drops_stderr = true,
                    _ => {}
                }
            }
            IoRedirect::OutputAndError(path, appends) => {
                simple.write_to(&path.value);
                simple.output = Some(Redirect { path: unquote(&path.value), appends: *appends });
            }
            IoRedirect::HereDocument(_, document) => {
                if document.requires_expansion {
                    simple.substitutions.extend(substitutions(&document.doc.value, false));
                }
                simple.input = Some(document.doc.value.clone());
            }
            IoRedirect::HereString(_, word) => simple.input = Some(simple.read_word(&word.value)),
        }
    }

    fn detach_from(&mut self, first: usize) {
        self.commands[first..].iter_mut().for_each(|command| command.detached = true);
    }
}

impl Simple {
    fn push_argument(&mut self, word: &str) {
        let text = self.read_word(word);
        let looks_like_a_flag = text.starts_with('-') && !text.contains('=') && word.starts_with(['"', '\'']);
        if looks_like_a_flag || text != word && (text.contains(['*', '?', '[']) || text.starts_with(['=', '$'])) {
            self.quoted.push(text.clone());
        }
        let is_heredoc = word.contains("<<'") || word.contains("<<\"");
        self.has_backticks |= word.starts_with('"') && !is_heredoc && word.replace("\\`", "").contains('`');
        self.words.push(text);
    }

    fn write_to(&mut self, target: &str) {
        let file = self.read_word(target);
        if !["1", "2", "-", "/dev/null", "/dev/stderr", "/dev/stdout"].contains(&file.as_str()) {
            self.writes.push(file);
        }
    }

    /// Unquotes a word, and notes the command lines in it.
    fn read_word(&mut self, word: &str) -> String {
        self.substitutions.extend(substitutions(word, true));
        unquote(word)
    }
}

/// Removes a word's quotes. One that `shlex` would split, as it may a substitution, stays as typed.
fn unquote(word: &str) -> String {
    match shlex::split(word) {
        Some(mut words) if words.len() == 1 => words.remove(0),
        _ => word.to_owned(),
    }
}

/// The command lines in `$(…)` and backticks. Single quotes hide them in a word, but not in a here-document.
fn substitutions(text: &str, is_word: bool) -> Vec<String> {
    let (mut lines, mut quote, mut at) = (Vec::new(), None, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        at += 1;
        match byte {
            b'\'' | b'"' if is_word && quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ if quote == Some(b'\'') => {}
            b'\\' => at += 1,
            b'`' => {
                let length = text[at..].find('`').unwrap_or(text.len() - at);
                lines.push(text[at..at + length].to_owned());
                at += length + 1;
            }
            b'$' if text[at..].starts_with('(') && !text[at..].starts_with("((") => {
                let length = enclosed_length(&text[at + 1..]);
                lines.push(text[at + 1..at + 1 + length].to_owned());
                at += length + 2;
            }
            _ => {}
        }
    }
    lines
}

fn enclosed_length(after_opening: &str) -> usize {
    let mut open = 1;
    for (at, bracket) in after_opening.match_indices(['(', ')']) {
        open += if bracket == "(" { 1 } else { -1 };
        if open == 0 {
            return at;
        }
    }
    after_opening.len()
}
