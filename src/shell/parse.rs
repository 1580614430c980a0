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
    let mut flat = Flattener::default();
    match syntax_tree(text) {
        Some(program) => program.complete_commands.iter().for_each(|list| flat.list(list, Joint::Then)),
        None => return by_white_space(text.trim_start().lines().next().unwrap_or_default(), true),
    }
    flat.commands
}

fn by_white_space(line: &str, detached: bool) -> Vec<Simple> {
    let mut words: Vec<String> = line.split_whitespace().take(256).map(str::to_owned).collect();
    let env = words.drain(..words.iter().take_while(|word| is_assignment(word)).count()).collect();
    vec![Simple { env, words, detached, ..Simple::default() }]
}

fn syntax_tree(text: &str) -> Option<ast::Program> {
    if text.len() > MAX_BYTES || deepest_nesting(text) > MAX_DEPTH {
        return None;
    }
    let mut tokens = brush_parser::uncached_tokenize_str(text, &TokenizerOptions::default()).ok()?;
    let opens_compound =
        |word: &str| matches!(word, "if" | "for" | "while" | "until" | "case" | "coproc" | "!" | "(" | "{");
    if tokens.iter().filter(|token| opens_compound(token.to_str())).count() > MAX_COMPOUNDS {
        return None;
    }
    quote_huge_descriptors(&mut tokens);
    brush_parser::parse_tokens(&tokens, &ParserOptions::default()).ok()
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
            match command {
                ast::Command::Simple(simple) => self.simple(simple, joint),
                ast::Command::Compound(compound, _) => self.compound(compound, joint),
                ast::Command::ExtendedTest(..) => {
                    self.commands.push(Simple { joint, words: vec!["test".into()], ..Simple::default() })
                }
                ast::Command::Function(_) => {}
            }
            joint = Joint::Pipe;
        }
        if pipeline.bang {
            self.detach_from(first);
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, joint: Joint) {
        let lists: Vec<&ast::CompoundList> = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, joint),
            CompoundCommand::Subshell(subshell) => {
                self.subshells += 1;
                self.list(&subshell.list, joint);
                self.subshells -= 1;
                return;
            }
            CompoundCommand::ForClause(clause) => vec![&clause.body.list],
            CompoundCommand::ArithmeticForClause(clause) => vec![&clause.body.list],
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                vec![&clause.0, &clause.1.list]
            }
            CompoundCommand::IfClause(clause) => {
                let elses = clause.elses.iter().flatten().map(|branch| &branch.body);
                [&clause.condition, &clause.then].into_iter().chain(elses).collect()
            }
            CompoundCommand::CaseClause(clause) => clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect(),
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => Vec::new(),
        };
        let first = self.commands.len();
        for list in lists {
            self.list(list, Joint::Then);
        }
        self.detach_from(first);
    }

    fn simple(&mut self, command: &ast::SimpleCommand, joint: Joint) {
        let mut simple = Simple { joint, subshells: self.subshells, ..Simple::default() };
        simple.words.extend(command.word_or_name.as_ref().map(unquote));
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false));
        for (item, before_name) in prefix.chain(suffix) {
            match item {
                Item::AssignmentWord(_, word) if before_name => simple.env.push(unquote(word)),
                Item::AssignmentWord(_, word) | Item::Word(word) => simple.push_argument(word),
                Item::IoRedirect(redirect) => simple.redirect(redirect),
                Item::ProcessSubstitution(..) => {}
            }
        }
        self.commands.push(simple);
    }

    fn detach_from(&mut self, first: usize) {
        self.commands[first..].iter_mut().for_each(|command| command.detached = true);
    }
}

impl Simple {
    fn push_argument(&mut self, word: &ast::Word) {
        let text = unquote(word);
        let looks_like_a_flag = text.starts_with('-') && !text.contains('=') && word.value.starts_with(['"', '\'']);
        if looks_like_a_flag || text != word.value && (text.contains(['*', '?', '[']) || text.starts_with(['=', '$'])) {
            self.quoted.push(text.clone());
        }
        let is_heredoc = word.value.contains("<<'") || word.value.contains("<<\"");
        self.has_backticks |= word.value.starts_with('"') && !is_heredoc && word.value.replace("\\`", "").contains('`');
        self.words.push(text);
    }

    fn redirect(&mut self, redirect: &IoRedirect) {
        use ast::IoFileRedirectKind::{Append, Clobber, Write};
        match redirect {
            IoRedirect::File(fd, kind @ (Write | Append | Clobber), ast::IoFileRedirectTarget::Filename(path)) => {
                match fd {
                    None | Some(1) => {
                        self.output = Some(Redirect { path: unquote(path), appends: matches!(kind, Append) })
                    }
                    Some(_) => self.drops_stderr = true,
                }
            }
            IoRedirect::OutputAndError(path, appends) => {
                self.output = Some(Redirect { path: unquote(path), appends: *appends })
            }
            IoRedirect::HereDocument(_, document) => self.input = Some(document.doc.value.clone()),
            IoRedirect::HereString(_, word) => self.input = Some(unquote(word)),
            IoRedirect::File(..) => {}
        }
    }
}

/// Removes a word's quotes. One that `shlex` would split, as it may a substitution, stays as typed.
fn unquote(word: &ast::Word) -> String {
    match shlex::split(&word.value) {
        Some(mut words) if words.len() == 1 => words.remove(0),
        _ => word.value.clone(),
    }
}
