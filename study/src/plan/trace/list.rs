//! A list of numbers, one to a line, as a script or a spreadsheet saved them. They are one-way delays in ms, unless
//! a heading calls them round trips, or they rise as only Mahimahi's delivery times do.

use snapback_shared::document::{self, Problem};
use snapback_shared::net::trace::{LinkTrace, Measurement};
use snapback_shared::time::{MS, Micros};

use super::cell::{self, Cell, is_comment, is_spreadsheet_error};
use super::heading::{Heading, Holds};
use super::probes::{self, Probe};
use super::{Reading, table};

const COLUMNS: &str = "this has several columns; name them in a first line, such as `time_s,rtt_ms`";
/// Whole numbers that never fall are delivery times if they pass this, with at least so many different ones. A
/// step or a ramp of delays does not.
const DELIVERIES: (u32, usize) = (1000, 20);

/// A line without its comment, its quotes, or the empty cells that spreadsheets add.
fn value(line: &str) -> &str {
    let written = if is_spreadsheet_error(line) { line } else { line.split('#').next().unwrap_or_default() };
    written.trim().trim_end_matches([',', ';']).trim_matches('"').trim()
}

/// Takes the heading off the cells. It can also be a comment of one word, such as `# rtt_ms`.
fn take_heading(text: &str, cells: &mut Vec<Cell>) -> Option<(usize, Heading)> {
    let &(line, first) = cells.first()?;
    if first.starts_with(char::is_alphabetic) && first.parse::<f64>().is_err() {
        cells.remove(0);
        return Some((line, Heading::read(first)));
    }
    let above = text.lines().nth(line.checked_sub(2)?).filter(|above| is_comment(above))?;
    let word = Some(above.trim().trim_start_matches('#').trim()).filter(|word| !word.contains(' '))?;
    Some((line - 1, Heading::read(word))).filter(|(_, heading)| heading.unit.is_some())
}

/// The cells as whole numbers, if they never fall.
fn rising(cells: &[Cell]) -> Option<Vec<u32>> {
    cells
        .iter()
        .map(|cell| cell.1.parse().ok())
        .collect::<Option<Vec<u32>>>()
        .filter(|numbers| numbers.is_sorted())
}

fn deliveries(file: &str, cells: &[Cell], how: &str) -> Result<Reading, Problem> {
    let mut times: Vec<Micros> = Vec::new();
    for &(line, text) in cells {
        let least = times.last().map_or(0, |last| last / MS);
        let time = document::whole(text, least..=u32::MAX.into());
        times.push(
            MS * time.map_err(|cause| Problem::at(file, line, format!("a delivery time in ms {cause}")))?,
        );
    }
    Ok((probes::measured(file, Measurement::Deliveries(times))?, how.into()))
}

pub fn parse(file: &str, text: &str) -> Result<Reading, Problem> {
    let mut cells: Vec<Cell> = (1..).zip(text.lines().map(value)).filter(|cell| !cell.1.is_empty()).collect();
    let heading = take_heading(text, &mut cells);
    if cells.is_empty() {
        return Err(Problem::in_file(file, "holds no delays; write one in ms on each line"));
    }
    let two_numbers = |text: &str| {
        text.split_once(' ').is_some_and(|(a, b)| cell::number(a).and(cell::number(b.trim())).is_some())
    };
    let several =
        |(_, text): &&Cell| text.contains([';', '\t']) || text.matches(',').count() > 1 || two_numbers(text);
    if let Some(&(line, _)) = cells.iter().find(several) {
        return Err(Problem::at(file, line, COLUMNS));
    }
    let holds = heading.as_ref().map_or(Holds::Other, |(_, heading)| heading.holds);
    let rises = rising(&cells)
        .filter(|_| !matches!(holds, Holds::OneWayDelays | Holds::Latencies))
        .map(|numbers| (numbers[numbers.len() - 1], numbers.chunk_by(|a, b| a == b).count()));
    match (&heading, rises) {
        (Some((line, heading)), _) if holds == Holds::RoundTrips => {
            let (delays, assumed) = table::delays(file, (*line, heading), &cells)?;
            let probes: Vec<Probe> = delays.into_iter().map(|delay| Probe { time: None, delay }).collect();
            Ok((
                probes::trace(file, &probes, true, None)?,
                format!("a list headed `{}`{assumed}", heading.text),
            ))
        }
        _ if holds == Holds::Deliveries => deliveries(file, &cells, "Mahimahi's delivery times"),
        (_, Some((last, different))) if last > DELIVERIES.0 && different >= DELIVERIES.1 => deliveries(
            file,
            &cells,
            "Mahimahi's delivery times, since they only rise (if they are delays, head them `delay_ms`)",
        ),
        _ => {
            cell::check_commas(file, &cells)?;
            let unit = heading
                .filter(|_| holds != Holds::Other)
                .and_then(|(_, heading)| heading.unit)
                .unwrap_or(MS as f64);
            let delays = cells.iter().map(|&cell| cell::delay(file, cell, unit)).collect::<Result<_, _>>()?;
            let hint = if rises.is_some() {
                " (if they are Mahimahi's delivery times, head them `delivery_ms`)"
            } else {
                ""
            };
            Ok((LinkTrace::Plain(delays), format!("a list of one-way delays{hint}")))
        }
    }
}
