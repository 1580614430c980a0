//! Lays a view out for the terminal's width, in colour only where that is wanted.

use std::io::IsTerminal;

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};
use dialoguer::console::Term;

use crate::config::var;
use crate::error::Error;
use crate::ops::view::{Block, View, inert, wrapped};

const DEFAULT_WIDTH: u16 = 100;
/// Columns no wider than this, such as ids and states, are never wrapped.
const SHORT_COLUMN: u16 = 18;
const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "1;31";

pub fn render(view: &View) -> String {
    let paint = |style, text: &str| painted(style, text, std::io::stdout().is_terminal());
    let mut text = String::new();
    let mut follows_heading = true;
    for block in &view.0 {
        let drawn = match block {
            Block::Heading(heading) => paint(BOLD, &inert(heading)),
            Block::Text(sentence) if !sentence.contains('\n') => wrapped(&inert(sentence), &Term::stdout()),
            Block::Text(body) | Block::Diff(body) => inert(body),
            Block::Hint(hint) => paint(DIM, &wrapped(&inert(hint), &Term::stdout())),
            Block::Fields(fields) => {
                table(fields.iter().map(|(name, value)| vec![(*name).to_owned(), value.clone()]), false)
            }
            Block::Table { header, rows, is_cut } => {
                let header = header.iter().map(|name| name.to_uppercase()).collect();
                // A column in which no row has anything is left out.
                let is_used = |at: &usize| rows.iter().any(|row| row.get(*at).is_some_and(|cell| !cell.is_empty()));
                let used = |row: Vec<String>| (0..).zip(row).filter(|(at, _)| is_used(at)).map(|it| it.1).collect();
                let drawn = table([header].into_iter().chain(rows.iter().cloned()).map(used), *is_cut);
                let (header, body) = drawn.split_once('\n').unwrap_or((&drawn, ""));
                format!("{}\n{body}", paint(DIM, header))
            }
        };
        text.extend([if follows_heading { "" } else { "\n" }, drawn.trim_end(), "\n"]);
        follows_heading = matches!(block, Block::Heading(_));
    }
    text
}

pub fn error(error: &Error) -> String {
    format!(
        "{} {}\n{}\n",
        painted(RED, "error:", std::io::stderr().is_terminal()),
        inert(&error.cause),
        inert(&error.next_step)
    )
}

fn table(rows: impl Iterator<Item = Vec<String>>, is_cut: bool) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.add_rows(rows.map(|row| row.iter().map(|cell| inert(cell)).collect::<Vec<_>>()));
    if is_cut {
        table.set_truncation_indicator("…");
        for row in table.row_iter_mut() {
            row.max_height(1);
        }
    }
    let width = var("COLUMNS")
        .and_then(|columns| columns.parse().ok())
        .or(table.width())
        .filter(|width| *width > 0)
        .unwrap_or(DEFAULT_WIDTH);
    let widths = table.set_width(width).column_max_content_widths();
    let is_roomy = widths.iter().map(|width| (*width).min(SHORT_COLUMN) + 2).sum::<u16>() <= width;
    for (column, width) in table.column_iter_mut().zip(widths) {
        column.set_padding((0, 2));
        if is_roomy && width <= SHORT_COLUMN {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

fn painted(style: &str, text: &str, is_terminal: bool) -> String {
    let wants_colour = is_terminal && var("NO_COLOR").is_none() && var("TERM").is_none_or(|term| term != "dumb");
    if wants_colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}
