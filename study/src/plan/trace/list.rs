//! A list of numbers, one to a line. Under a heading it is read like a table's column. With none it is Snapback's
//! own format, one-way delays in ms, and is refused if anything in it suggests another.

use snapback_shared::document::{self, Problem};
use snapback_shared::net::trace::{LinkTrace, MAX_TRACE_DELAY, Measurement, TRACE_STEP};
use snapback_shared::time::{MS, Micros};

use super::delays::{Column, Delays, says_no_answer, without_unit};
use super::heading::{Heading, Holds};
use super::number::{Cell, is_number, is_spreadsheet_error, short};
use super::probes::{self, Probe};
use super::stated::{ASK_KIND, ASK_UNIT, Kind, Source};
use super::unit::Unit;
use super::{Reading, is_comment};

const COLUMNS: &str = "this has several columns; name them in a first line, such as `time_s,rtt_ms`";
const ASK_MAHIMAHI: &str = r#"kind = "mahimahi"    # or "one-way", "round-trip""#;
/// Mahimahi's trace of a steady link of 1 Mbit/s is this one number, and that of a faster one ends sooner.
const STEADY_LINK_MS: u32 = 12;

/// A line without its comment, its quotes, or the empty cells that spreadsheets add. `""` is an empty value.
fn value(line: &str) -> Option<&str> {
    let written = if is_spreadsheet_error(line) { line } else { line.split('#').next().unwrap_or_default() };
    let cell = written.trim().trim_end_matches([',', ';']);
    (!cell.is_empty()).then(|| cell.trim_matches('"').trim())
}

struct List<'a> {
    /// The line of the heading or, if there is none, of the first value.
    line: usize,
    heading: Option<Heading>,
    /// The last comment above its values.
    comment: Option<Heading>,
    cells: Vec<Cell<'a>>,
}

impl<'a> List<'a> {
    /// The heading is the last line of words above the values, or else a comment of one word, such as `# rtt_ms`.
    fn read(text: &'a str) -> Option<Self> {
        let cell = |(line, written)| Some(Cell { line, text: value(written)? });
        let mut cells: Vec<Cell> = (1..).zip(text.lines()).filter_map(cell).collect();
        let is_words = |cell: &Cell| cell.text.starts_with(char::is_alphabetic) && !says_no_answer(cell.text);
        let first = cells.iter().position(|cell| !is_words(cell))?;
        let words = cells.drain(..first).next_back();
        let comment = text.lines().take(cells[0].line - 1).filter(|line| is_comment(line)).last();
        let comment = comment.map(|line| Heading::read(line.trim().trim_start_matches('#')));
        let is_heading = |comment: &Heading| !comment.text.contains(' ') && comment.unit.is_some();
        let heading = words.map(|words| Heading::read(words.text)).or(comment.clone().filter(is_heading));
        Some(Self { line: words.unwrap_or(cells[0]).line, heading, comment, cells })
    }

    fn check_one_column(&self, source: &Source) -> Result<(), Problem> {
        let has_several = |cell: &&Cell| {
            let begins_with_two =
                cell.text.split_whitespace().take(2).filter(|part| is_number(part)).count() == 2;
            let parted = cell.text.contains([';', '\t', ',']) && !is_number(without_unit(**cell).0.text);
            begins_with_two || parted
        };
        if let Some(cell) = self.cells.iter().find(has_several) {
            return Err(source.problem_at(cell.line, COLUMNS));
        }
        let before_comma = |cell: &Cell| cell.text.split_once(',')?.0.parse::<u64>().ok();
        let firsts: Option<Vec<u64>> = self.cells.iter().map(before_comma).collect();
        let count_up = firsts.is_some_and(|firsts| firsts.len() > 1 && firsts.is_sorted_by(|a, b| a < b));
        if count_up && source.stated.decimal.is_none() {
            let doubt = "this comma may mark decimals, or part two columns that need a first line such as `time_s,rtt_ms`";
            return Err(source.ask(self.cells[0].line, doubt, &["decimal = \",\""]));
        }
        Ok(())
    }

    /// Its values, if they are whole numbers that never fall, as Mahimahi's are.
    fn rising(&self) -> Option<Vec<u32>> {
        let numbers: Option<Vec<u32>> = self.cells.iter().map(|cell| cell.text.parse().ok()).collect();
        numbers.filter(|numbers| numbers.is_sorted() && numbers.last() > Some(&0))
    }

    /// Refuses a list with no heading that may be something other than one-way delays.
    fn check_own_format(&self, source: &Source) -> Result<(), Problem> {
        if let Some(numbers) = self.rising() {
            let last = numbers[numbers.len() - 1];
            let is_one_step = numbers.chunk_by(|a, b| a == b).count() <= 2 && last > STEADY_LINK_MS;
            // Delivery times would have no use for `trace_step_ms`.
            if !(is_one_step || source.has_step) || Micros::from(last) * MS > MAX_TRACE_DELAY {
                let doubt =
                    "these whole numbers never fall, so they may be Mahimahi's delivery times or delays";
                return Err(source.ask(self.line, doubt, &[ASK_MAHIMAHI]));
            }
        }
        let is_of_a_log =
            |cell: &&Cell| says_no_answer(cell.text) || cell.text == "-1" || without_unit(**cell).1.is_some();
        if let Some(cell) = self.cells.iter().find(is_of_a_log) {
            let doubt = format!(
                "a plain list of one-way delays has no `{}`, so these may be round trips",
                short(cell.text)
            );
            return Err(source.ask(cell.line, doubt, &[ASK_KIND]));
        }
        let is_fraction = |cell: &Cell| cell.text.starts_with("0.") || cell.text.starts_with("0,");
        if source.stated.unit.is_none() && self.cells.iter().all(is_fraction) {
            return Err(source.ask(
                self.line,
                "these are all under 1, so they may be in seconds",
                &[ASK_KIND, r#"unit = "s"    # or "ms""#],
            ));
        }
        let Some(comment) = &self.comment else { return Ok(()) };
        let names_another_unit = comment.may_be_delays() && comment.unit.is_some_and(|unit| unit != Unit::Ms);
        if comment.holds == Holds::RoundTrips || names_another_unit {
            let doubt = "the comment above these numbers suggests that they are not one-way delays in ms";
            return Err(source.ask(self.line, doubt, &[ASK_KIND, ASK_UNIT]));
        }
        Ok(())
    }

    /// Its heading, or the one that its format implies where the plan says no more.
    fn heading(&self, source: &Source) -> Result<Heading, Problem> {
        if let Some(heading) = &self.heading {
            return Ok(heading.clone());
        }
        let mut implied =
            Heading { text: "the list".into(), holds: Holds::Other, unit: None, may_have_unit: false };
        if source.stated.kind.is_none() {
            self.check_own_format(source)?;
            implied.holds = Holds::OneWayDelays;
        }
        if self.cells.iter().all(|&cell| without_unit(cell).1.is_none()) {
            implied.unit = source.stated.unit.or(Some(Unit::Ms));
        }
        Ok(implied)
    }
}

fn deliveries(source: &Source, heading: &Heading, list: &List) -> Result<Reading, Problem> {
    let how = "Mahimahi's delivery times";
    source.allow_only(&["column", "kind", "unit"], how)?;
    if source.unit(heading.unit, "its heading")?.is_some_and(|unit| unit != Unit::Ms) {
        return Err(source.problem_at(list.line, "Mahimahi's delivery times must be in ms"));
    }
    let mut times: Vec<Micros> = Vec::new();
    for cell in &list.cells {
        let least = times.last().map_or(0, |last| last / MS);
        let time_ms = document::whole(&short(cell.text), least..=u32::MAX.into())
            .map_err(|cause| source.problem_at(cell.line, format!("a delivery time in ms {cause}")))?;
        times.push(MS * time_ms);
    }
    Ok((probes::measured(source, Measurement::Deliveries(times))?, how.into()))
}

pub(super) fn parse(source: &Source, text: &str) -> Result<Reading, Problem> {
    let list =
        List::read(text).ok_or_else(|| source.problem("holds no delays; write one in ms on each line"))?;
    source.allow_only(&["column", "kind", "unit", "decimal"], "a list with one column")?;
    list.check_one_column(source)?;
    if let Some(column) = &source.stated.column
        && !list.heading.as_ref().is_some_and(|heading| heading.text.eq_ignore_ascii_case(column))
    {
        return Err(source.refuse_key("column", "it is a list with one column, and no such heading"));
    }
    let heading = list.heading(source)?;
    match source.kind(heading.kind(), &format!("the heading {}", heading.shown()))? {
        Some(Kind::Mahimahi) => return deliveries(source, &heading, &list),
        None if !heading.may_be_delays() && list.rising().is_some() => {
            let doubt = format!(
                "{} does not say whether these are Mahimahi's delivery times or delays",
                heading.shown()
            );
            return Err(source.ask(list.line, doubt, &[ASK_MAHIMAHI]));
        }
        _ => {}
    }
    let column = Column { heading: &heading, heading_line: list.line, cells: list.cells, separator: None };
    let Delays { kind, values, assumed } = column.read(source, |_| false)?;
    let how = match list.heading {
        Some(_) => format!("a list headed {}{assumed}", heading.shown()),
        None if kind == Kind::OneWay => "a list of one-way delays".into(),
        None => "a list of round trips".into(),
    };
    if kind == Kind::OneWay && !values.contains(&None) {
        return Ok((LinkTrace::Plain(values.into_iter().flatten().collect()), how));
    }
    let probes: Vec<Probe> = values.into_iter().map(|delay| Probe { time: None, delay }).collect();
    Ok((probes::trace(source, &probes, kind, (kind == Kind::OneWay).then_some(TRACE_STEP))?, how))
}
