//! The command line's grammar, built from the registry, and the way from its matches back to an input.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use serde_json::{Map, Value};
use strum::VariantArray;

use crate::error::{AtPath, Result};
use crate::ops::{Entry, Group, Spec, registry};
use crate::surface::fields::{self, Field, Shape};
use crate::surface::http;

const ABOUT: &str = "Local memory that keeps coding agents from repeating mistakes";
/// What the help leads with, in the order in which a person needs them.
const EVERYDAY: [&str; 14] = [
    "demo", "setup", "import", "reflect", "doctor", "overview", "lessons", "why", "rules", "remember", "inbox",
    "forget", "continue", "serve",
];
/// The order of `engram commands`: what people use, then what scripts and agents call, then the benchmarks.
const GROUPS: [Group; Group::VARIANTS.len()] = [
    Group::Setup,
    Group::Recall,
    Group::Govern,
    Group::Transfer,
    Group::Upkeep,
    Group::Write,
    Group::Work,
    Group::Measure,
];
/// Commands of the command line itself, which are no operations.
const BUILT_INS: [(&str, &str); 7] = [
    ("commands", "List every command"),
    ("serve", "Serve the inspector and the HTTP API until interrupted"),
    ("hook", "Handle one hook event, like engram-hook"),
    ("mcp", "Serve MCP on standard input and output, like engram-mcp"),
    ("completions", "Print completions for bash, zsh, fish, elvish or powershell"),
    ("man", "Write the man pages into a folder"),
    ("reference", "Print every command, argument and setting as Markdown"),
];

/// The grammar for these arguments. Building only the command that they name keeps start-up short.
pub fn command_for(arguments: &[OsString]) -> Command {
    let first_word = |entry: &&Entry| entry.spec.command.split(' ').next();
    let named = arguments
        .first()
        .and_then(|word| word.to_str())
        .filter(|word| registry().any(|entry| first_word(&entry) == Some(word)));
    let mut root = Command::new("engram")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\nOptions:\n{{options}}{{after-help}}",
            everyday_commands()
        ))
        .after_help("`engram commands` lists every command, and `engram COMMAND --help` gives an example.")
        .arg(
            output_flag("format")
                .value_parser(["table", "json", "jsonl"])
                .value_name("FORMAT")
                .help("By default a table on a terminal and JSON in a pipe"),
        )
        .arg(output_flag("json").action(ArgAction::SetTrue).help("Short for --format json"));
    for entry in registry().filter(|entry| named.is_none() || first_word(entry) == named) {
        root = match entry.spec.command.split_once(' ') {
            None => root.subcommand(subcommand(entry, entry.spec.command)),
            Some((parent, name)) => {
                if root.find_subcommand(parent).is_none() {
                    root = root.subcommand(Command::new(parent).subcommand_required(true).arg_required_else_help(true));
                }
                root.mut_subcommand(parent, |parent| parent.subcommand(subcommand(entry, name)))
            }
        };
    }
    root.subcommands(BUILT_INS.map(|(name, about)| built_in(Command::new(name).about(about))))
}

fn built_in(command: Command) -> Command {
    let required = |name: &'static str| Arg::new(name).required(true).value_name(name.to_uppercase());
    match command.get_name() {
        "serve" => command.args(http::arguments()).after_help(
            "ENGRAM_TOKEN sets the token; without it, one is generated.\n\nExample:\n  engram serve --port 0",
        ),
        "completions" => command.arg(required("shell").value_parser(value_parser!(Shell))),
        "man" => command.arg(required("folder").value_parser(value_parser!(PathBuf))),
        _ => command,
    }
}

fn output_flag(name: &'static str) -> Arg {
    Arg::new(name).long(name).global(true).display_order(usize::MAX / 2)
}

fn everyday_commands() -> String {
    let all: Vec<(&str, &str)> =
        registry().map(|entry| (entry.spec.command, entry.spec.summary)).chain(BUILT_INS).collect();
    let chosen = EVERYDAY.iter().filter_map(|name| all.iter().find(|(command, _)| command == name));
    let lines: String = chosen.map(|(command, summary)| format!("  {command:<8}  {summary}\n")).collect();
    format!("\nEveryday commands:\n{lines}")
}

pub fn all_commands() -> String {
    let in_group = |group: Group| {
        let specs = registry().map(|entry| entry.spec).filter(move |spec| spec.group == group);
        let audience = if matches!(group, Group::Write | Group::Work) { ", for scripts and agents" } else { "" };
        (format!("{group}{audience}"), specs.map(|spec| (spec.command, spec.summary)).collect::<Vec<_>>())
    };
    let mut groups = Vec::from(GROUPS.map(in_group));
    groups.insert(groups.len() - 1, ("Other".to_owned(), BUILT_INS.to_vec()));
    let all: Vec<(&str, &str)> = groups.iter().flat_map(|(_, commands)| commands.clone()).collect();
    let everyday = EVERYDAY.iter().filter_map(|name| all.iter().copied().find(|(command, _)| command == name));
    groups.iter_mut().for_each(|(_, commands)| commands.retain(|(command, _)| !EVERYDAY.contains(command)));
    groups.insert(0, ("Everyday".to_owned(), everyday.collect()));
    let mut text = String::new();
    for (title, commands) in groups {
        text.push_str(&format!("\n{title}:\n"));
        text.extend(commands.iter().map(|(command, summary)| format!("  {command:<21}  {summary}\n")));
    }
    text.trim_start().to_owned()
}

fn subcommand(entry: &Entry, name: &'static str) -> Command {
    let Spec { command, summary, example, positional, .. } = entry.spec;
    let arguments = fields::of(entry)
        .into_iter()
        .map(|field| argument(&field, positional.iter().position(|name| *name == field.name)));
    Command::new(name)
        .about(summary)
        .after_help(format!("Example:\n  engram {command} {example}").trim_end().to_owned())
        .args(arguments)
}

fn argument(field: &Field, position: Option<usize>) -> Arg {
    let argument = Arg::new(field.name.clone()).help(field.help.clone()).required(field.is_required);
    let argument = match position {
        Some(at) => argument.index(at + 1).allow_hyphen_values(field.name == "query"),
        None if field.flag() == field.name.replace('_', "-") || field.shape == Shape::Switch => {
            argument.long(field.flag())
        }
        None => argument.long(field.flag()).alias(field.name.replace('_', "-")),
    };
    let argument = match field.shape {
        Shape::Switch if field.is_on_by_default => {
            return argument.action(ArgAction::SetFalse).help(format!("The opposite of: {}", field.help));
        }
        Shape::Switch => return argument.action(ArgAction::SetTrue),
        Shape::Integer => return argument.value_name("N").value_parser(value_parser!(u32)),
        Shape::List => argument.action(ArgAction::Append),
        Shape::Text => argument,
    };
    let argument = argument.value_name(field.flag().to_uppercase().replace('-', "_"));
    if field.choices.is_empty() {
        argument
    } else {
        argument.value_parser(PossibleValuesParser::new(field.choices.clone()))
    }
}

/// The operation that was named, with its own matches.
pub fn chosen(root: &ArgMatches) -> Option<(&'static Entry, &ArgMatches)> {
    let (first, matches) = root.subcommand()?;
    let (command, matches) = matches
        .subcommand()
        .map_or((first.to_owned(), matches), |(second, matches)| (format!("{first} {second}"), matches));
    Some((registry().find(|entry| entry.spec.command == command)?, matches))
}

pub fn input(entry: &Entry, matches: &ArgMatches) -> Value {
    let given = |field: Field| {
        let value: Value = match field.shape {
            Shape::Switch => matches.get_flag(&field.name).into(),
            Shape::Integer => (*matches.get_one::<u32>(&field.name)?).into(),
            Shape::Text => matches.get_one::<String>(&field.name)?.as_str().into(),
            Shape::List => matches.get_many::<String>(&field.name)?.map(String::as_str).collect(),
        };
        Some((field.name, value))
    };
    fields::of(entry).into_iter().filter_map(given).collect::<Map<_, _>>().into()
}

pub fn completions(matches: &ArgMatches) -> String {
    let mut script = Vec::new();
    if let Some(shell) = matches.get_one::<Shell>("shell") {
        clap_complete::generate(*shell, &mut command_for(&[]), "engram", &mut script);
    }
    String::from_utf8_lossy(&script).into_owned()
}

/// One page for `engram` and one for each command.
pub fn write_man_pages(matches: &ArgMatches) -> Result<()> {
    let folder = matches.get_one::<PathBuf>("folder").cloned().unwrap_or_default();
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(command_for(&[]), &folder))
        .at("write in", &folder)
}
