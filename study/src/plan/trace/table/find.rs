//! Finds the headings of a table of probes, among its title and comments.

use snapback_shared::document::Problem;

use crate::plan::trace::delays::says_no_answer;
use crate::plan::trace::heading::Heading;
use crate::plan::trace::is_comment;
use crate::plan::trace::stated::Source;
use crate::table::{Row, Table};

/// Whether a cell begins as a number or a date does.
fn is_numeric(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+']).starts_with(|letter: char| letter.is_ascii_digit())
}

/// Whether a row has words for two columns or more, and the next has values.
fn heads_values(row: &Row, next: &Row, separator: u8) -> bool {
    let has_values = next.cells().any(|cell| is_numeric(cell) || !cell.is_empty() && says_no_answer(cell));
    // A list's heading may have spaces too, and a comment may follow its numbers.
    let is_list = separator == b' ' && (next.filled() == 1 || next.cell(1).starts_with('#'));
    row.filled() > 1 && !row.cells().any(is_numeric) && has_values && !is_list
}

/// Whether a row names delays, and the next has one there.
fn heads_delays(row: &Row, next: &Row, column: Option<&str>) -> bool {
    let names_delays = |heading: &str| match column {
        Some(column) => heading.eq_ignore_ascii_case(column),
        None => Heading::read(heading).may_be_delays(),
    };
    let mut pairs = row.cells().zip(next.cells());
    pairs.any(|(heading, cell)| names_delays(heading) && (is_numeric(cell) || says_no_answer(cell)))
}

/// A text with its comments blank, but for the one on line `kept`, from 0, which only loses its `#`.
fn without_comments(text: &str, kept: Option<usize>) -> String {
    let mut lines = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if !is_comment(line) {
            lines.push(line);
        } else if Some(index) == kept {
            lines.push(line.trim().trim_start_matches('#').trim_start_matches(' '));
        } else {
            lines.push("");
        }
    }
    lines.join("\n")
}

/// The table whose headings name delays. They can be a comment just above its rows.
fn with_delays(file: &str, text: &str, column: Option<&str>) -> Option<Table> {
    let is_headings = |row: &Row, next: Option<&Row>, separator| {
        next.is_some_and(|next| heads_values(row, next, separator) && heads_delays(row, next, column))
    };
    Table::find(file, &without_comments(text, None), is_headings).or_else(|| {
        let top = text.lines().enumerate().take_while(|(_, line)| is_comment(line) || line.trim().is_empty());
        let (last, _) = top.filter(|(_, line)| is_comment(line)).last()?;
        Table::find(file, &without_comments(text, Some(last)), |row, next, separator| {
            let fits = next.is_some_and(|next| next.cells().count() == row.cells().count());
            fits && is_headings(row, next, separator)
        })
    })
}

/// Whether a text has a table whose headings name delays.
pub(crate) fn recognises(text: &str) -> bool {
    with_delays("", text, None).is_some()
}

/// The table in a text, even if its headings do not say what it holds.
pub(crate) fn find(source: &Source, text: &str) -> Option<Table> {
    with_delays(source.file, text, source.stated.column.as_deref()).or_else(|| {
        Table::find(source.file, &without_comments(text, None), |row, next, separator| {
            // In a title above a list, or in a log of some other kind, most lines are words with spaces.
            let fits = |next: &Row| separator != b' ' || next.filled() >= row.filled();
            next.is_some_and(|next| heads_values(row, next, separator) && fits(next))
        })
    })
}

/// Refuses probes above the headings, where sorting a spreadsheet can leave them.
pub(super) fn check_title(table: &Table) -> Result<(), Problem> {
    let is_probe =
        |row: &&Row| row.cells().filter(|cell| is_numeric(cell)).count() > 1 && is_numeric(row.cell(0));
    match table.title.iter().find(is_probe) {
        Some(row) => {
            let cause =
                format!("this row is above the headings on line {}; move or remove it", table.headings.line);
            Err(table.problem(row, cause))
        }
        None => Ok(()),
    }
}

/// Refuses a row that sums up the others.
pub(super) fn check_summary(table: &Table) -> Result<(), Problem> {
    let words = ["average", "avg", "mean", "median", "total", "sum", "min", "max"];
    let sums_up = |row: &&Row| words.contains(&&*row.cell(0).trim_end_matches(':').to_lowercase());
    match table.rows.iter().skip(1).find(sums_up) {
        Some(row) => Err(table.problem(row, "this row sums up the others, and is no probe; remove it")),
        None => Ok(()),
    }
}

/// Refuses a table whose headings are underlined. Its columns go by place, and its empty cells cannot be seen.
pub(crate) fn check_not_for_a_screen(source: &Source, text: &str) -> Result<(), Problem> {
    let underlines = |line: &str| {
        line.trim().contains("- ") && line.contains("---") && line.chars().all(|it| "- ".contains(it))
    };
    match text.lines().position(underlines) {
        Some(index) => Err(source.problem_at(
            index + 1,
            "this table is laid out for a screen; save it as CSV, in PowerShell with Export-Csv",
        )),
        None => Ok(()),
    }
}
