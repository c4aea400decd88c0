//! A column of delays, in a table or a list: their kind, their unit, and which probes were lost.

use std::ops::RangeInclusive;

use snapback_shared::document::Problem;
use snapback_shared::net::trace::MAX_TRACE_DELAY;
use snapback_shared::time::Micros;

use super::heading::Heading;
use super::number::{self, Cell, short};
use super::stated::{ASK_KIND, ASK_UNIT, Kind, Source};
use super::unit::Unit;

/// What is written for a probe that had no answer, besides a number.
const NO_ANSWER: [&str; 12] =
    ["", "nan", "na", "n/a", "null", "none", "lost", "timeout", "timed out", "inf", "-", "*"];
/// Delays with no unit are in ms, like all of Snapback's, but only if their median is that of an ordinary link in
/// ms. A smaller one could be in seconds, and a larger one in microseconds.
const ORDINARY_MS: RangeInclusive<f64> = 10.0..=300.0;

pub(super) fn says_no_answer(text: &str) -> bool {
    NO_ANSWER.contains(&text.to_lowercase().as_str())
}

/// A cell's number, and the unit after it if there is one.
pub(super) fn without_unit(cell: Cell) -> (Cell, Option<Unit>) {
    let number = cell.text.trim_end_matches(char::is_alphabetic);
    match Unit::of_word(&cell.text[number.len()..]).filter(|_| !number.is_empty()) {
        Some(unit) => (Cell { text: number.trim_end(), ..cell }, Some(unit)),
        None => (cell, None),
    }
}

pub(super) struct Column<'a> {
    pub heading: &'a Heading,
    pub heading_line: usize,
    pub cells: Vec<Cell<'a>>,
    /// What parts it from other columns, if there are any.
    pub separator: Option<u8>,
}

pub(super) struct Delays {
    pub kind: Kind,
    /// `None` for one that was lost.
    pub values: Vec<Option<Micros>>,
    /// Words on a unit that nothing stated, or none.
    pub assumed: &'static str,
}

impl Column<'_> {
    /// The lines of a plan that would say what its heading and the plan leave open.
    pub(super) fn open_questions(&self, source: &Source) -> Vec<&'static str> {
        let mut lines = Vec::new();
        if self.heading.kind().or(source.stated.kind).is_none() {
            lines.push(ASK_KIND);
        }
        let cells_have_units = self.cells.iter().any(|&cell| without_unit(cell).1.is_some());
        if self.heading.unit.or(source.stated.unit).is_none() && !cells_have_units {
            lines.push(ASK_UNIT);
        }
        lines
    }

    fn ask(&self, source: &Source, doubt: &str) -> Problem {
        source.ask(
            self.heading_line,
            format!("{} {doubt}", self.heading.shown()),
            &self.open_questions(source),
        )
    }

    /// `was_answered` tells the rows, from 0, of which another column says so.
    pub(super) fn read(
        &self,
        source: &Source,
        was_answered: impl Fn(usize) -> bool,
    ) -> Result<Delays, Problem> {
        let witness = format!("the heading {}", self.heading.shown());
        let Some(kind) = source.kind(self.heading.kind(), &witness)? else {
            let doubt = "does not say whether it holds round trips or one-way delays, as `rtt_ms` or `one_way_ms` would";
            return Err(self.ask(source, doubt));
        };
        let (cells, own_units): (Vec<Cell>, Vec<Option<Unit>>) =
            self.cells.iter().map(|&cell| without_unit(cell)).unzip();
        let stated = source.unit(self.heading.unit, &witness)?;
        let most = MAX_TRACE_DELAY as f64 / stated.unwrap_or(Unit::Ms).micros();
        let mark = number::decimal_mark(source, &cells, self.separator, most)?;
        let numbers: Vec<Option<f64>> = cells.iter().map(|cell| mark.number(cell.text)).collect();

        let mut written = own_units.iter().flatten().copied();
        let (common, assumed) = match (stated, written.next()) {
            (Some(unit), _) => (Some(unit), ""),
            (None, Some(first)) => (written.all(|unit| unit == first).then_some(first), ""),
            (None, None) if are_ordinary_ms(&numbers) && !self.heading.may_have_unit => {
                (Some(Unit::Ms), ", taken to be in ms")
            }
            (None, None) => {
                return Err(self.ask(source, "has no unit at its end, as `rtt_ms` or `one_way_ms` has"));
            }
        };
        let mut values = Vec::new();
        for (row, (number, own_unit)) in numbers.into_iter().zip(own_units).enumerate() {
            let Cell { line, text } = self.cells[row];
            let refuse = |cause: &str| source.problem_at(line, format!("`{}` {cause}", short(text)));
            values.push(match number {
                None if says_no_answer(text) => None,
                None if number::is_spreadsheet_error(text) => {
                    return Err(refuse("is a spreadsheet's error; mend its formula"));
                }
                None => return Err(refuse("is no delay; write a number, or `lost`")),
                Some(code) if is_code_for_loss(code, kind, was_answered(row)) => None,
                Some(number) => {
                    let unit =
                        own_unit.or(common).ok_or_else(|| refuse("has no unit, as other rows have"))?;
                    if let Some(stated) = stated.filter(|&stated| stated != unit) {
                        return Err(refuse(&format!(
                            "is not in {}, as its column is said to be",
                            stated.name()
                        )));
                    }
                    Some(in_micros(number, unit).map_err(|cause| refuse(&cause))?)
                }
            });
        }
        Ok(Delays { kind, values, assumed })
    }
}

fn are_ordinary_ms(numbers: &[Option<f64>]) -> bool {
    let mut delays: Vec<f64> = numbers.iter().flatten().copied().filter(|&delay| delay > 0.0).collect();
    delays.sort_by(f64::total_cmp);
    delays.get(delays.len() / 2).is_none_or(|median| ORDINARY_MS.contains(median))
}

/// No round trip is negative. A one-way delay can be, if two clocks measured it, and is then refused.
fn is_code_for_loss(number: f64, kind: Kind, answered: bool) -> bool {
    match kind {
        Kind::RoundTrip if number == 0.0 => !answered,
        Kind::RoundTrip => number < 0.0 && number.fract() == 0.0,
        Kind::OneWay | Kind::Mahimahi => number == -1.0,
    }
}

fn in_micros(delay: f64, unit: Unit) -> Result<Micros, String> {
    let most = MAX_TRACE_DELAY as f64 / unit.micros();
    if !(0.0..=most).contains(&delay) {
        return Err(format!(
            "is no delay from 0 to {most} {}; check the unit, or cut that part out",
            unit.name()
        ));
    }
    Ok((delay * unit.micros()).round() as Micros)
}
