//! A table with headings, such as a CSV file: a column of delays, and perhaps others of times, sequence numbers and
//! losses. The rest are passed over.

mod find;
mod losses;
mod times;

use snapback_shared::document::{Problem, unknown};
use snapback_shared::net::trace::TRACE_STEP;
use snapback_shared::time::Micros;

use super::delays::{Column, Delays, says_no_answer, without_unit};
use super::heading::{Heading, Holds};
use super::number::{Cell, is_number};
use super::probes::{self, Probe};
use super::stated::{ASK_KIND, ASK_UNIT, Kind, SET_STEP, Source, quoted};
use super::unit::Unit;
use super::{Reading, clock};
use crate::table::Table;
pub(super) use find::{check_not_for_a_screen, find, recognises};
use losses::Fate;

/// The headings under which irtt's results are published. Their round trips are in ms.
const IRTT: [&str; 4] = ["timestamp", "rtt", "uplink", "downlink"];
/// The most headings that a message lists.
const MAX_LISTED: usize = 30;

/// A table, with what its headings say.
struct Sheet<'a> {
    source: &'a Source<'a>,
    table: &'a Table,
    headings: Vec<Heading>,
}

impl<'a> Sheet<'a> {
    fn new(source: &'a Source, table: &'a Table) -> Self {
        let mut headings: Vec<Heading> =
            table.headings.cells().take(table.columns()).map(Heading::read).collect();
        if headings.iter().map(|heading| &heading.text).eq(IRTT) {
            headings[1].unit = source.stated.unit.or(Some(Unit::Ms));
        }
        // pandas writes an index of dates under no heading.
        let begins_with_time = table.rows.first().is_some_and(|row| clock::time(row.cell(0), None).is_some());
        if let Some(first) = headings.first_mut().filter(|first| first.text.is_empty() && begins_with_time) {
            *first = Heading::read("time");
        }
        Self { source, table, headings }
    }

    fn columns(&self, holds: impl Fn(&Heading) -> bool) -> Vec<usize> {
        (0..self.headings.len()).filter(|&column| holds(&self.headings[column])).collect()
    }

    fn holding(&self, holds: Holds) -> Vec<usize> {
        self.columns(|heading| heading.holds == holds)
    }

    fn cells(&self, column: usize) -> Vec<Cell<'a>> {
        self.table.rows.iter().map(|row| Cell { line: row.line, text: row.cell(column) }).collect()
    }

    fn column(&self, column: usize) -> Column<'_> {
        Column {
            heading: &self.headings[column],
            heading_line: self.table.headings.line,
            cells: self.cells(column),
            separator: Some(self.table.separator),
        }
    }

    /// The column that the plan names under `key`.
    fn named(&self, key: &str, name: &str) -> Result<usize, Problem> {
        let cause = match self.columns(|heading| heading.text.eq_ignore_ascii_case(name))[..] {
            [only] => return Ok(only),
            [] => {
                unknown("heading", name, self.headings.iter().take(MAX_LISTED).map(|heading| &*heading.text))
            }
            _ => format!("several columns are called `{name}`; rename all but one"),
        };
        Err(self.source.refuse_key(key, cause))
    }

    fn ask(&self, doubt: &str, lines: &[&str]) -> Problem {
        self.source.ask(self.table.headings.line, doubt, lines)
    }

    /// Its headings, for a message.
    fn listed(&self) -> String {
        let named = self.headings.iter().filter(|heading| !heading.text.is_empty()).take(MAX_LISTED);
        format!("its columns are {}", named.map(Heading::shown).collect::<Vec<_>>().join(", "))
    }

    fn begins_with_number(&self, column: usize) -> bool {
        let first = self.cells(column).into_iter().find(|cell| !says_no_answer(cell.text));
        first.is_some_and(|cell| is_number(without_unit(cell).0.text))
    }

    fn delay_column(&self) -> Result<usize, Problem> {
        let stated = self.source.stated;
        if let Some(name) = &stated.column {
            return self.named("column", name);
        }
        let candidates = self.columns(Heading::may_be_delays);
        // Round trips come before one-way delays, which two clocks may have measured.
        let wanted = if stated.kind == Some(Kind::OneWay) { Holds::OneWayDelays } else { Holds::RoundTrips };
        if let ([only], _) | (_, [only]) = (&candidates[..], &self.holding(wanted)[..]) {
            return Ok(*only);
        }
        let doubt = if candidates.is_empty() {
            "no heading names the delays, as `rtt_ms` or `one_way_ms` would"
        } else {
            "more than one column may hold the delays"
        };
        // A column that is offered gets played, so it must be the only one that is likely.
        let mut likely = candidates.clone();
        likely.retain(|&column| self.headings[column].holds != Holds::Pings);
        if candidates.is_empty() {
            likely = self.columns(|heading| !heading.text.is_empty());
            likely.retain(|&column| {
                self.begins_with_number(column) && Some(&column) != self.holding(Holds::Times).first()
            });
        }
        let (named, open) = match likely[..] {
            [only] => (
                format!("column = {}    # or another", quoted(&self.headings[only].text)),
                self.column(only).open_questions(self.source),
            ),
            _ => ("column = \"?\"    # one of those".into(), vec![ASK_KIND, ASK_UNIT]),
        };
        let lines = [vec![&*named], open].concat();
        Err(self.ask(&format!("{doubt}; {}", self.listed()), &lines))
    }

    /// Refuses rows that went to different places. A lost probe's row may name the router that gave up on it too.
    fn check_one_link(&self, delay_column: usize, delays: &[Option<Micros>]) -> Result<(), Problem> {
        let mut places = self.holding(Holds::Places);
        places.retain(|&column| column != delay_column);
        let rows = || self.table.rows.iter().zip(delays);
        let usual = |&column: &usize| {
            let mut answered = rows().filter(|(_, delay)| delay.is_some()).map(|(row, _)| row.cell(column));
            Some((column, answered.find(|place| !says_no_answer(place))?))
        };
        let usual: Vec<(usize, &str)> = places.iter().filter_map(usual).collect();
        for (row, delay) in rows() {
            let named = || usual.iter().filter(|&&(column, _)| !says_no_answer(row.cell(column)));
            let excused = delay.is_none() && named().any(|&(column, place)| row.cell(column) == place);
            if let Some(&(column, _)) =
                named().find(|&&(column, place)| row.cell(column) != place && !excused)
            {
                let name = self.headings[column].shown();
                let cause =
                    format!("{name} changes here, as if several links were measured; keep the rows of one");
                return Err(self.table.problem(row, cause));
            }
        }
        Ok(())
    }

    /// Refuses a table of round trips that has no times, where no setting gives them either.
    fn ask_for_times(&self, delay_column: usize) -> Problem {
        let mut unread = self.holding(Holds::Other).into_iter().filter(|&column| column != delay_column);
        let doubt = format!("no heading names the times, as `time_s` would; {}", self.listed());
        match unread.find(|&column| !self.headings[column].text.is_empty() && times::may_be_in(self, column))
        {
            Some(column) if self.source.stated.time_column.is_none() => {
                let named = format!("time_column = {}    # or another", quoted(&self.headings[column].text));
                self.ask(&format!("{doubt}. If it has no times, {SET_STEP}"), &[&named])
            }
            _ => self.table.problem(&self.table.headings, format!("{doubt}; {SET_STEP}")),
        }
    }
}

pub(super) fn parse(source: &Source, table: &Table) -> Result<Reading, Problem> {
    source.allow_only(&["column", "kind", "unit", "time_column", "time_unit", "decimal"], "a table")?;
    find::check_title(table)?;
    find::check_summary(table)?;
    table.check_quotes()?;
    table.check_widths()?;
    let sheet = Sheet::new(source, table);
    let delay_column = sheet.delay_column()?;
    let mut column = sheet.column(delay_column);
    if column.heading.kind().or(source.stated.kind) == Some(Kind::Mahimahi) {
        return Err(
            source.refuse_key("kind", "it is a table, and Mahimahi's delivery times are a plain list")
        );
    }
    let fates = losses::fates(&sheet, delay_column);
    for (cell, _) in column.cells.iter_mut().zip(&fates).filter(|(_, fate)| **fate == Fate::Lost) {
        cell.text = "";
    }
    let Delays { kind, values, assumed } = column.read(source, |row| fates[row] == Fate::Answered)?;
    sheet.check_one_link(delay_column, &values)?;

    let times = times::read(&sheet, delay_column, &values)?;
    let time = |row: usize| times.as_ref().map(|times| times.values[row]);
    let mut probes: Vec<Probe> =
        (0..).zip(values).map(|(row, delay)| Probe { time: time(row), delay }).collect();
    match losses::sequence_numbers(&sheet) {
        Some(numbers) => probes = probes::in_sequence(source, numbers.into_iter().zip(probes).collect())?,
        None => {
            probes::check_clock(source, &probes)?;
            probes.sort_by_key(|probe| probe.time);
        }
    }
    // A column that was not understood may be the times, so no step is assumed beside one.
    let unread = sheet.columns(|heading| heading.holds == Holds::Other && !heading.text.is_empty());
    let has_usual_step = kind == Kind::OneWay && unread.iter().all(|&column| column == delay_column);
    let trace = probes::trace(source, &probes, kind, has_usual_step.then_some(TRACE_STEP))?;
    if times.is_none() && trace.needs_step() && !source.has_step {
        return Err(sheet.ask_for_times(delay_column));
    }
    let timed = match times {
        Some(times) => format!("times in {}", sheet.headings[times.column].shown()),
        None => "no column of times".into(),
    };
    Ok((trace, format!("a table with {timed} and delays in {}{assumed}", column.heading.shown())))
}
