//! A table's column of times.

use snapback_shared::document::Problem;
use snapback_shared::time::{Micros, SECOND};

use super::Sheet;
use crate::plan::trace::clock;
use crate::plan::trace::heading::Holds;
use crate::plan::trace::number::{self, Cell, is_number, short};
use crate::plan::trace::probes::MAX_TIME;
use crate::plan::trace::stated::quoted;
use crate::plan::trace::unit::Unit;

/// Dates that are all further apart than this are rather a counter in a smaller unit.
const LONGEST_DATE_STEP: f64 = 60e6;

pub(super) struct Times {
    pub column: usize,
    /// One for each row.
    pub values: Vec<Micros>,
}

/// Whether a column could hold times.
pub(super) fn may_be_in(sheet: &Sheet, column: usize) -> bool {
    let cells = sheet.cells(column);
    let is_time = |cell: &Cell| is_number(cell.text) || clock::time(cell.text, None).is_some();
    cells.iter().all(is_time) && cells.windows(2).all(|pair| pair[0].text != pair[1].text)
}

/// The times of the probes that had these `delays`, if the table has any.
pub(super) fn read(
    sheet: &Sheet,
    delay_column: usize,
    delays: &[Option<Micros>],
) -> Result<Option<Times>, Problem> {
    let source = sheet.source;
    let mut columns = match source.stated.time_column.as_deref() {
        Some(name) if name.eq_ignore_ascii_case("none") => Vec::new(),
        Some(name) => vec![sheet.named("time_column", name)?],
        None if sheet.holding(Holds::Times).iter().all(|&column| column == delay_column) => {
            sheet.holding(Holds::Dates)
        }
        None => sheet.holding(Holds::Times),
    };
    if source.stated.time_column.is_some() && columns == [delay_column] {
        return Err(source.refuse_key("time_column", "that is the column of its delays"));
    }
    columns.retain(|&column| column != delay_column);
    let Some((&column, others)) = columns.split_first() else {
        return match source.stated.time_unit {
            Some(_) => {
                Err(source.refuse_key("time_unit", "it has no column of times; name one as `time_column`"))
            }
            None => Ok(None),
        };
    };
    let values = of_column(sheet, column)?;
    // The times of sending and of receiving tell the same story, and so do a date and the seconds since the start.
    // A lost probe has no time of receiving.
    let longest_delay = delays.iter().flatten().copied().max().unwrap_or(0);
    let answered: Vec<usize> = (0..delays.len()).filter(|&row| delays[row].is_some()).collect();
    let differs = |other: Vec<Micros>| {
        let gap = |row: usize| values[row] - other[row];
        answered.iter().any(|&row| (gap(row) - gap(answered[0])).abs() > longest_delay + SECOND)
    };
    if let Some(&other) = others.iter().find(|&&other| of_column(sheet, other).is_ok_and(differs)) {
        let (first, other) = (&sheet.headings[column], &sheet.headings[other]);
        let line = format!("time_column = {}    # or {}", quoted(&first.text), quoted(&other.text));
        return Err(
            sheet.ask(&format!("{} and {} give different times", first.shown(), other.shown()), &[&line])
        );
    }
    Ok(Some(Times { column, values }))
}

fn of_column(sheet: &Sheet, column: usize) -> Result<Vec<Micros>, Problem> {
    let cells = sheet.cells(column);
    let are_numbers = cells.first().is_some_and(|cell| is_number(cell.text));
    let times = if are_numbers { of_numbers(sheet, column, &cells)? } else { of_clock(sheet, &cells)? };
    let mut distinct = times.clone();
    distinct.sort_unstable();
    distinct.dedup();
    if distinct.len() * 10 < times.len() * 9 {
        let doubt = format!(
            "many rows have the same {}, so they are of several links, and only one must be kept, or its clock is too coarse",
            sheet.headings[column].shown()
        );
        return Err(
            sheet.ask(&doubt, &["time_column = \"none\"    # and set `trace_step_ms` under [defaults]"])
        );
    }
    Ok(times)
}

fn no_time(sheet: &Sheet, cell: &Cell) -> Problem {
    let cause = format!(
        "`{}` is no time; write seconds, or a date such as 2026-03-01T10:00:00.250",
        short(cell.text)
    );
    sheet.source.problem_at(cell.line, cause)
}

fn of_clock(sheet: &Sheet, cells: &[Cell]) -> Result<Vec<Micros>, Problem> {
    let mut times = Vec::new();
    for cell in cells {
        times.push(clock::time(cell.text, times.last().copied()).ok_or_else(|| no_time(sheet, cell))?);
    }
    match sheet.source.stated.time_unit {
        Some(_) => Err(sheet
            .source
            .refuse_key("time_unit", "its times are a clock's, and no numbers; remove the key")),
        None => Ok(times),
    }
}

fn of_numbers(sheet: &Sheet, column: usize, cells: &[Cell]) -> Result<Vec<Micros>, Problem> {
    let heading = &sheet.headings[column];
    let mark = number::decimal_mark(sheet.source, cells, Some(sheet.table.separator), f64::INFINITY)?;
    let number = |cell: &Cell| mark.number(cell.text).ok_or_else(|| no_time(sheet, cell));
    let numbers: Vec<f64> = cells.iter().map(number).collect::<Result<_, _>>()?;
    let stated = sheet.source.time_unit(heading.unit, &format!("the heading {}", heading.shown()))?;
    let Some(unit) = stated.or_else(|| unit_of_dates(&numbers)) else {
        let doubt = format!("{} has no unit, as `time_s` or `time_ms` has", heading.shown());
        return Err(sheet.ask(&doubt, &[r#"time_unit = "s"    # or "ms", "us", "ns""#]));
    };
    let in_micros = |time: f64| ((time * unit.micros()).round() as Micros).clamp(-MAX_TIME, MAX_TIME);
    Ok(numbers.into_iter().map(in_micros).collect())
}

/// The unit in which numbers are Unix times.
fn unit_of_dates(numbers: &[f64]) -> Option<Unit> {
    Unit::ALL.into_iter().find(|unit| {
        let is_close = |pair: &[f64]| (pair[1] - pair[0]).abs() * unit.micros() <= LONGEST_DATE_STEP;
        numbers.iter().all(|number| clock::UNIX_TIMES.contains(&(number * unit.micros())))
            && numbers.windows(2).any(is_close)
    })
}
