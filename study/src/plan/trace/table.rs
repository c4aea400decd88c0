//! A table with headings, such as a CSV file: a column of delays, and perhaps others of times, sequence numbers and
//! losses. The rest are passed over.

use chrono::{DateTime, NaiveDateTime};
use snapback_shared::document::Problem;
use snapback_shared::net::trace::TRACE_STEP;
use snapback_shared::time::Micros;

use super::Reading;
use super::cell::{self, Cell, continuing, is_comment, time_of_day};
use super::heading::{Heading, Holds};
use super::probes::{self, Probe};

const SEPARATORS: [char; 3] = ['\t', ';', ','];
/// What a column of statuses or successes has in its word for a probe that had no answer.
const FAILURES: [&str; 8] = ["timeout", "timed", "lost", "loss", "fail", "false", "unreach", "error"];

/// Where a table's headings are, and what parts its columns.
#[derive(Clone, Copy)]
pub struct Start {
    line: usize,
    separator: char,
}

fn split(line: &str, separator: char) -> Vec<&str> {
    if separator == ' ' {
        return line.split_whitespace().collect();
    }
    let mut quoted = false;
    let parts = line.split(|letter| {
        quoted ^= letter == '"';
        letter == separator && !quoted
    });
    parts.map(|part| part.trim().trim_matches('"').trim()).collect()
}

fn is_delay(holds: Holds) -> bool {
    matches!(holds, Holds::RoundTrips | Holds::OneWayDelays | Holds::Latencies)
}

/// Finds the headings of two or more columns: the first line, or a comment just above the numbers.
pub fn recognise(text: &str) -> Option<Start> {
    let lines: Vec<(usize, &str)> =
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).take(1000).collect();
    let first = lines.iter().position(|(_, line)| !is_comment(line))?;
    let start = |index: usize| {
        let (line, headings) = lines[index];
        let row = lines.get(index + 1).map_or("", |row| row.1);
        let spaced = row.split_whitespace().count() > 1 && !row.contains('#');
        let separator = SEPARATORS.into_iter().find(|&it| headings.contains(it)).or(spaced.then_some(' '))?;
        let headings = split(headings.trim_start_matches('#'), separator);
        let named: Vec<&&str> = headings.iter().filter(|heading| !heading.is_empty()).collect();
        let worded =
            named.iter().all(|heading| heading.starts_with(|it: char| !it.is_ascii_digit() && it != '-'));
        let names_a_delay = named.iter().any(|heading| is_delay(Heading::read(heading).holds));
        let fits = names_a_delay && split(row, separator).len() == headings.len();
        let several = named.len() > 1 || (headings[..].first() == Some(&"") && fits);
        (several && worded && !lines[index].1.contains('=') && (index == first || fits))
            .then_some(Start { line, separator })
    };
    start(first).or_else(|| start(first.checked_sub(1)?))
}

struct Table<'a> {
    file: &'a str,
    heading_line: usize,
    headings: Vec<Heading>,
    rows: Vec<(usize, Vec<&'a str>)>,
}

impl<'a> Table<'a> {
    fn new(file: &'a str, text: &'a str, Start { line, separator }: Start) -> Result<Self, Problem> {
        let mut lines = (1..).zip(text.lines()).skip(line - 1);
        let first = lines.next().map_or("", |(_, headings)| headings.trim_start_matches('#'));
        let headings: Vec<Heading> = split(first, separator).into_iter().map(Heading::read).collect();
        let mut rows = Vec::new();
        for (number, row) in lines.filter(|(_, row)| !is_comment(row)) {
            let cells = split(row, separator);
            if cells.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            if cells.len() < headings.len() || cells[headings.len()..].iter().any(|cell| !cell.is_empty()) {
                let cause = format!(
                    "this row has {} cells under {} headings; mend or remove it",
                    cells.len(),
                    headings.len()
                );
                return Err(Problem::at(file, number, cause));
            }
            rows.push((number, cells));
        }
        Ok(Self { file, heading_line: line, headings, rows })
    }

    fn problem(&self, cause: String) -> Problem {
        Problem::at(self.file, self.heading_line, cause)
    }

    fn holding(&self, holds: Holds) -> impl Iterator<Item = usize> {
        (0..self.headings.len()).filter(move |&column| self.headings[column].holds == holds)
    }

    fn cells(&self, column: usize) -> Vec<Cell<'a>> {
        self.rows.iter().map(|(line, cells)| (*line, cells[column])).collect()
    }

    /// Round trips come before one-way delays, which two clocks may have measured.
    fn delay_column(&self) -> Result<usize, Problem> {
        let kinds = [Holds::RoundTrips, Holds::OneWayDelays, Holds::Latencies];
        let found = kinds
            .into_iter()
            .map(|holds| self.holding(holds).collect::<Vec<_>>())
            .find(|found| !found.is_empty());
        let name = |column: usize| &self.headings[column].text;
        match found.unwrap_or_default()[..] {
            [] => Err(self
                .problem("no heading names the delays; call their column `rtt_ms` or `one_way_ms`".into())),
            [only] if self.headings[only].holds == Holds::Latencies => Err(self.problem(format!(
                "`{}` may be round trips or one-way delays; call the column `rtt_ms` or `one_way_ms`",
                name(only)
            ))),
            [only] => Ok(only),
            [one, other, ..] => Err(self.problem(format!(
                "both `{}` and `{}` hold delays; keep one of them",
                name(one),
                name(other)
            ))),
        }
    }

    fn check_one_link(&self) -> Result<(), Problem> {
        for column in self.holding(Holds::Places) {
            let places: Vec<Cell> =
                self.cells(column).into_iter().filter(|cell| !cell.1.is_empty()).collect();
            if let Some(&(line, _)) = places.iter().find(|place| place.1 != places[0].1) {
                let cause = format!(
                    "`{}` changes here, as if several links were measured; keep the rows of one",
                    self.headings[column].text
                );
                return Err(Problem::at(self.file, line, cause));
            }
        }
        Ok(())
    }

    /// The unit of a column of times that are numbers. Without one in its heading, only a date's size can tell.
    fn time_unit(&self, heading: &Heading, first: f64) -> Result<f64, Problem> {
        let of_date = [1e6, 1e3, 1.0, 1e-3].into_iter().find(|unit| (9e14..5e15).contains(&(first * unit)));
        heading.unit.or(of_date).ok_or_else(|| {
            self.problem(format!("`{}` has no unit; call the column `time_s` or `time_ms`", heading.text))
        })
    }

    fn times(&self, column: usize) -> Result<Vec<Micros>, Problem> {
        let (heading, cells) = (&self.headings[column], self.cells(column));
        let unit =
            cells.first().and_then(|cell| cell::number(cell.1)).map(|first| self.time_unit(heading, first));
        let (unit, mut times) = (unit.transpose()?, Vec::new());
        for (line, text) in cells {
            let time = match unit {
                Some(unit) => {
                    cell::number(text).map(|time| (time * unit).round().clamp(-1e17, 1e17) as Micros)
                }
                None => date_and_time(text)
                    .or_else(|| Some(continuing(time_of_day(text)?.0, times.last().copied()))),
            };
            let short: String = text.chars().take(40).collect();
            let cause =
                || format!("`{short}` is no time; write seconds, or a date such as 2026-03-01T10:00:00.250");
            times.push(time.ok_or_else(|| Problem::at(self.file, line, cause()))?);
        }
        let mut distinct = times.clone();
        distinct.sort_unstable();
        distinct.dedup();
        if distinct.len() * 10 < times.len() * 9 {
            return Err(self.problem(format!(
                "many rows have the same `{}`; keep the rows of one link, or remove that column and set `trace_step_ms`",
                heading.text
            )));
        }
        Ok(times)
    }

    /// Rows that another column marks as lost have no delay.
    fn delay_cells(&self, column: usize) -> Vec<Cell<'a>> {
        let mut cells = self.cells(column);
        let is_flag =
            |text: &str| ["", "0", "1", "no", "yes", "false"].contains(&text) || text.starts_with("true");
        for losses in self.holding(Holds::Losses) {
            let flags: Vec<String> = self.cells(losses).iter().map(|cell| cell.1.to_lowercase()).collect();
            if flags.iter().all(|flag| is_flag(flag)) {
                let lost = cells.iter_mut().zip(&flags).filter(|(_, flag)| flag.starts_with(['1', 'y', 't']));
                lost.for_each(|(cell, _)| cell.1 = "");
            }
        }
        for marks in self.holding(Holds::Successes).chain(self.holding(Holds::Statuses)) {
            // As a status, 0 is a program's way to say that all went well.
            let flagged = self.headings[marks].holds == Holds::Successes;
            for (cell, (_, mark)) in cells.iter_mut().zip(self.cells(marks)) {
                let mark = mark.to_lowercase();
                if FAILURES.iter().any(|word| mark.contains(word)) || flagged && ["0", "no"].contains(&&*mark)
                {
                    cell.1 = "";
                }
            }
        }
        cells
    }

    /// Each row's sequence number, if they have any that count up mostly by one.
    fn sequence_numbers(&self) -> Option<Vec<i64>> {
        let cells = self.cells(self.holding(Holds::SequenceNumbers).next()?);
        let written: Vec<u32> = cells.iter().map(|cell| cell.1.parse().ok()).collect::<Option<_>>()?;
        let numbers = unwrapped(&written);
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        let steps = |step: i64| sorted.windows(2).filter(|pair| pair[1] - pair[0] == step).count();
        (steps(0) == 0 && 2 * steps(1) + 1 >= sorted.len()).then_some(numbers)
    }
}

/// Sequence numbers, counted on past the end of a counter of 8 or 16 bits.
fn unwrapped(written: &[u32]) -> Vec<i64> {
    let most = written.iter().copied().max().map_or(0, i64::from);
    let wrap = [1 << 8, 1 << 16].into_iter().find(|wrap| (wrap - 32..*wrap).contains(&most));
    let (mut carried, mut before) = (0, None);
    let carry = |&number: &u32| {
        let number = i64::from(number);
        if let Some((wrap, before)) = wrap.zip(before.replace(number)) {
            carried +=
                wrap * (i64::from(before - number > wrap - 64) - i64::from(number - before > wrap - 64));
        }
        carried + number
    };
    written.iter().map(carry).collect()
}

fn date_and_time(text: &str) -> Option<Micros> {
    let text = text.trim_end_matches(" UTC").replacen(' ', "T", 1);
    let zoned = DateTime::parse_from_rfc3339(&text)
        .or_else(|_| DateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f%#z"));
    let local =
        || NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f").ok().map(|time| time.and_utc());
    zoned.ok().map(|time| time.to_utc()).or_else(local).map(|time| time.timestamp_micros())
}

/// The unit of delays whose heading gives none, if they could be in only one.
fn evident_unit(cells: &[Cell]) -> Option<(f64, &'static str)> {
    let mut values: Vec<f64> =
        cells.iter().filter_map(|cell| cell::number(cell.1)).filter(|&value| value > 0.0).collect();
    values.sort_by(f64::total_cmp);
    match *values.get(values.len() / 2)? {
        // As seconds they would be too long to play, and as microseconds too short to be worth playing.
        10.0..1000.0 => Some((1e3, "ms")),
        1e7.. => Some((1e-3, "ns")),
        _ => None,
    }
}

/// A column of delays under its heading, with `None` for each that was lost, and what had to be assumed.
pub fn delays<'a>(
    file: &str,
    heading: (usize, &Heading),
    cells: &[Cell<'a>],
) -> Result<(Vec<Option<Micros>>, String), Problem> {
    let (line, heading) = heading;
    let in_ms =
        heading.unit.is_none_or(|unit| unit == 1e3) && cells.iter().any(|cell| cell.1.ends_with("ms"));
    let bare =
        |&(line, text): &Cell<'a>| (line, if in_ms { text.trim_end_matches("ms").trim_end() } else { text });
    let cells: &[Cell] = &cells.iter().map(bare).collect::<Vec<_>>();
    cell::check_commas(file, cells)?;
    let (unit, assumed) = match (heading.unit.or(in_ms.then_some(1e3)), evident_unit(cells)) {
        (Some(unit), _) => (unit, String::new()),
        (None, Some((unit, name))) => (unit, format!(", which by its size is in {name}")),
        (None, None) => {
            let cause = format!(
                "`{0}` has no unit; call the column `{0}_ms`, or end it in `_s`, `_us` or `_ns`",
                heading.text
            );
            return Err(Problem::at(file, line, cause));
        }
    };
    let delay = |&cell: &Cell| match cell::number(cell.1) {
        Some(-1.0) => Ok(None),
        Some(0.0) if heading.holds == Holds::RoundTrips => Ok(None),
        None if cell::says_no_answer(cell.1) => Ok(None),
        _ => cell::delay(file, cell, unit).map(Some),
    };
    Ok((cells.iter().map(delay).collect::<Result<_, _>>()?, assumed))
}

pub fn parse(file: &str, text: &str, start: Start) -> Result<Reading, Problem> {
    let mut table = Table::new(file, text, start)?;
    let column = table.delay_column()?;
    table.check_one_link()?;
    let names: Vec<&str> = table.headings.iter().map(|heading| heading.text.as_str()).collect();
    if names == ["timestamp", "rtt", "uplink", "downlink"]
        && evident_unit(&table.cells(column)).is_none_or(|unit| unit.0 == 1e3)
    {
        // irtt's results, as they are published.
        table.headings[column].unit = Some(1e3);
    }
    let heading = &table.headings[column];
    let (delays, assumed) = delays(file, (table.heading_line, heading), &table.delay_cells(column))?;
    let time_column = table.holding(Holds::Times).chain(table.holding(Holds::Dates)).next();
    let times = time_column.map(|column| table.times(column)).transpose()?;
    let probe = |(row, &delay): (usize, _)| Probe { time: times.as_ref().map(|times| times[row]), delay };
    let mut probes: Vec<Probe> = delays.iter().enumerate().map(probe).collect();
    match table.sequence_numbers() {
        Some(numbers) => probes = probes::in_sequence(file, numbers.into_iter().zip(probes).collect())?,
        None => {
            probes::check_clock(file, &probes)?;
            probes.sort_by_key(|probe| probe.time);
        }
    }
    let round_trips = heading.holds == Holds::RoundTrips;
    let timed = time_column
        .map_or("no column of times".into(), |column| format!("times in `{}`", table.headings[column].text));
    // A column that was not understood may be the times, so no step is assumed beside one.
    let all_known =
        table.headings.iter().all(|heading| heading.holds != Holds::Other || heading.text.is_empty());
    let trace = probes::trace(file, &probes, round_trips, (!round_trips && all_known).then_some(TRACE_STEP))?;
    Ok((trace, format!("a table with {timed} and delays in `{}`{assumed}", heading.text)))
}
