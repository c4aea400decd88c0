//! Reads a delay trace: one-way delays in ms, one to a line, as a script or a spreadsheet saved them.

use std::path::Path;

use snapback_shared::document::{self, Problem};
use snapback_shared::net::link::{MAX_TRACE_DELAY, Trace};
use snapback_shared::text;
use snapback_shared::time::{MS, Micros};

const MAX_DELAY_MS: f64 = (MAX_TRACE_DELAY / MS) as f64;
const ONE_COLUMN: &str = "a trace has one column, the delay in ms for each 10 ms; remove the others";

/// The trace in a file.
pub fn read_trace(path: &Path) -> Result<Trace, Problem> {
    parse(&path.display().to_string(), &text::read(path)?)
}

/// A line without its comment, its quotes, or the empty cells that spreadsheets add.
fn cell(line: &str) -> &str {
    let written = line.split('#').next().unwrap_or_default();
    written.trim().trim_end_matches([',', ';']).trim_matches('"').trim()
}

/// Why the commas in these cells cannot safely be taken for decimal commas, if they cannot.
fn doubt_about_commas(cells: &[(usize, &str)]) -> Option<&'static str> {
    let split: Vec<(&str, &str)> = cells.iter().filter_map(|(_, cell)| cell.split_once(',')).collect();
    let firsts: Vec<i64> =
        split.iter().filter_map(|(first, _)| first.parse::<i32>().ok()).map(i64::from).collect();
    let counts_up = firsts.len() == cells.len()
        && firsts.len() > 2
        && firsts.windows(2).all(|pair| pair[1] > pair[0] && pair[1] - pair[0] == firsts[1] - firsts[0]);
    let thousands = |&(first, rest): &(&str, &str)| first.len() == 1 && first != "0" && rest.len() == 3;
    if counts_up || cells.iter().any(|(_, cell)| cell.contains('.')) {
        Some("this comma may part two columns; keep only the delays, and write decimals with a point")
    } else if split.iter().all(thousands) {
        Some("this comma may mark thousands or decimals; write 1234 or 1.234")
    } else {
        None
    }
}

fn parse(file: &str, text: &str) -> Result<Trace, Problem> {
    let mut cells: Vec<(usize, &str)> =
        (1..).zip(text.lines().map(cell)).filter(|cell| !cell.1.is_empty()).collect();
    if let Some(&(line, first)) = cells.first()
        && first.starts_with(char::is_alphabetic)
        && first.parse::<f64>().is_err()
    {
        if first.contains([',', ';', '\t']) {
            return Err(Problem::at(file, line, ONE_COLUMN));
        }
        cells.remove(0);
    }
    if cells.is_empty() {
        return Err(Problem::in_file(file, "holds no delays; write one in ms on each line"));
    }
    if let Some((line, _)) = cells.iter().find(|(_, cell)| cell.contains(','))
        && let Some(doubt) = doubt_about_commas(&cells)
    {
        return Err(Problem::at(file, *line, doubt));
    }
    let delay = |&(line, cell): &(usize, &str)| {
        if cell.contains([';', '\t']) || cell.matches(',').count() > 1 {
            return Err(Problem::at(file, line, ONE_COLUMN));
        }
        let short: String = cell.chars().take(40).collect();
        document::number(&short.replace(',', "."), 0.0..=MAX_DELAY_MS)
            .map(|delay_ms| (delay_ms * MS as f64).round() as Micros)
            .map_err(|cause| Problem::at(file, line, format!("a delay in ms {cause}")))
    };
    cells.iter().map(delay).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheets_habits_give_the_same_trace() {
        for text in [
            "20\n12.5\n7\n",
            "delay_ms\n20\n12,5\n7",
            "# 4G\n\"20,0\"\n\"12,5\"\n\"7,0\"\n\n",
            "20;\n 12.50 ;\n7;",
        ] {
            assert_eq!(*parse("f", text).unwrap(), [20_000, 12_500, 7_000], "{text}");
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        let cases = [
            ("0,31\n10,35\n20,32\n", 1),
            ("time,delay\n0,31\n", 1),
            ("900\n1,200\n", 2),
            ("0\t31\n", 1),
            ("20\nlost\n", 2),
            ("20\n-1\n", 2),
            ("NaN\n20\n", 1),
            ("2O\n20\n", 1),
        ];
        for (text, line) in cases {
            assert_eq!(parse("f", text).unwrap_err().line, Some(line), "{text}");
        }
        assert!(parse("f", "delay_ms\n").unwrap_err().cause.contains("no delays"));
    }
}
