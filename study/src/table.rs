//! Reads a table as spreadsheets and scripts save it: with any separator, and perhaps under a title.

use csv::StringRecord;
use snapback_shared::document::Problem;

/// In the order in which they are tried: a cell is likelier to hold a later one.
const SEPARATORS: [u8; 4] = *b"\t;, ";
/// The headings are looked for in so many lines.
const MAX_TITLE_LINES: usize = 1000;

/// A row that is not empty.
pub struct Row {
    /// Where it begins, from 1.
    pub line: usize,
    cells: StringRecord,
    begins_with_quote: bool,
}

impl Row {
    /// A cell without the spaces around it. One past the row's end is empty.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or_default().trim();
        // `csv` leaves quotes that follow a space.
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    /// Its cells up to the last that holds anything.
    pub fn filled(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    fn fits(&self, columns: usize) -> bool {
        (self.filled()..=self.cells.len()).contains(&columns)
    }

    /// Takes each run of separators for one.
    fn close_up(&mut self) {
        self.cells = self.cells.iter().filter(|cell| !cell.is_empty()).collect();
    }
}

pub struct Table {
    file: String,
    pub separator: u8,
    /// The rows above the headings.
    pub title: Vec<Row>,
    pub headings: Row,
    pub rows: Vec<Row>,
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let spaced = (separator == b' ').then(|| text.replace('\t', " "));
    let text = spaced.as_deref().unwrap_or(text);
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    // Text in memory, with rows of any length, gives `csv` no cause for an error.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    let row = |cells: StringRecord| {
        let (byte, line) = cells.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        // A record's position is before the blank lines above it.
        let from = text.get(byte..).unwrap_or_default();
        let written = from.trim_start_matches('\n');
        Row { line: line + from.len() - written.len(), cells, begins_with_quote: written.starts_with('"') }
    };
    records.map(row).filter(|row| row.filled() > 0).collect()
}

impl Table {
    /// The table under the first row that `is_headings`, which is also given the next row and the separator.
    pub fn find(
        file: &str,
        text: &str,
        is_headings: impl Fn(&Row, Option<&Row>, u8) -> bool,
    ) -> Option<Self> {
        let top = text.match_indices('\n').nth(MAX_TITLE_LINES).map_or(text, |(end, _)| &text[..end]);
        SEPARATORS.into_iter().find_map(|separator| {
            let mut top = rows(top, separator);
            if separator == b' ' {
                for row in &mut top {
                    row.close_up();
                }
            }
            let at = (0..top.len()).find(|&at| is_headings(&top[at], top.get(at + 1), separator))?;
            let mut title = rows(text, separator);
            let rows = title.split_off((at + 1).min(title.len()));
            let mut table = Self { file: file.into(), separator, headings: title.pop()?, title, rows };
            table.close_up_aligned_columns();
            table.drop_row_names();
            Some(table)
        })
    }

    /// Its columns, up to the last that has a heading.
    pub fn columns(&self) -> usize {
        self.headings.filled()
    }

    /// Two spaces enclose an empty cell only if that gives every row a cell for each heading.
    fn close_up_aligned_columns(&mut self) {
        let columns = self.columns();
        let single_spaced = self.headings.cells().take(columns).all(|heading| !heading.is_empty())
            && self.rows.iter().all(|row| row.fits(columns));
        if self.separator == b' ' && !single_spaced {
            self.headings.close_up();
            for row in &mut self.rows {
                row.close_up();
            }
        }
    }

    /// R's `write.table` begins each row with its number, in quotes and under no heading.
    fn drop_row_names(&mut self) {
        let columns = self.columns();
        let is_named =
            |row: &Row| row.begins_with_quote && row.fits(columns + 1) && row.cell(0).parse::<u32>().is_ok();
        if self.rows.iter().all(is_named) && self.rows.iter().any(|row| row.filled() > columns) {
            for row in &mut self.rows {
                row.cells = row.cells.iter().skip(1).collect();
            }
        }
    }

    pub fn problem(&self, row: &Row, cause: impl Into<String>) -> Problem {
        Problem::at(&self.file, row.line, cause)
    }

    /// Refuses a cell that holds what looks like further rows.
    pub fn check_quotes(&self) -> Result<(), Problem> {
        let columns = self.columns();
        let is_a_row = |line: &str| line.split(char::from(self.separator)).count() >= columns;
        let takes_in_rows = |row: &&Row| row.cells().any(|cell| cell.lines().skip(1).any(is_a_row));
        match std::iter::once(&self.headings).chain(&self.rows).find(takes_in_rows) {
            Some(row) => {
                Err(self
                    .problem(row, "a quote that is not closed takes in the lines after this one; close it"))
            }
            None => Ok(()),
        }
    }

    /// Refuses a row that has not one cell for each heading.
    pub fn check_widths(&self) -> Result<(), Problem> {
        let columns = self.columns();
        let Some(row) = self.rows.iter().find(|row| !row.fits(columns)) else { return Ok(()) };
        let cells = crate::counted::counted(row.cells.len(), "cell");
        Err(self.problem(row, format!("this row has {cells} under {columns} headings; mend or remove it")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row's line and cells, under headings that begin with `a`.
    fn read(text: &str) -> Vec<String> {
        let table = Table::find("f", text, |row, _, _| row.cell(0) == "a" && row.filled() > 1).unwrap();
        table.check_widths().unwrap();
        let cells = |row: &Row| row.cells().take(table.columns()).collect::<Vec<_>>().join("|");
        table.rows.iter().map(|row| format!("{}: {}", row.line, cells(row))).collect()
    }

    #[test]
    fn each_row_keeps_its_line_under_a_title_and_after_blank_lines() {
        assert_eq!(
            read("A title, too\n\na;b;\n\n\n1,5;\"x;\ny\";\n;;\n2; \"z\""),
            ["6: 1,5|x;\ny", "9: 2|z"]
        );
    }

    #[test]
    fn spaces_either_align_columns_or_enclose_empty_cells() {
        assert_eq!(read(" a   b c\n 1  20 x\n10\t3 y"), ["2: 1|20|x", "3: 10|3|y"]);
        assert_eq!(read("a b c\n1  x\n2 3 y"), ["2: 1||x", "3: 2|3|y"]);
    }

    #[test]
    fn rs_row_names_are_passed_over_and_no_other_cell_too_many_is() {
        assert_eq!(read("\"a\" \"b\"\n\"1\" 7 8\n\"2\" 9 NA"), ["2: 7|8", "3: 9|NA"]);
        assert_eq!(read("\"a\",\"b\"\n\"1\",\"7\",\n\"2\",\"9\","), ["2: 1|7", "3: 2|9"]);
        let decimal_commas = Table::find("f", "a,b\n1,7,5\n2,9,5", |row, _, _| row.cell(0) == "a").unwrap();
        assert_eq!(decimal_commas.check_widths().unwrap_err().line, Some(2));
    }
}
