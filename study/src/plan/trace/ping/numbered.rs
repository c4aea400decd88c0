//! The ping of Linux, macOS and the BSDs, and fping. They number their probes, so one that has no line was lost.

use std::collections::BTreeSet;

use snapback_shared::document::Problem;
use snapback_shared::protocol::widen;
use snapback_shared::time::{MS, Micros};

use super::Run;
use super::line::{Clock, Line, UnitWord};
use crate::plan::trace::number::leading_number;
use crate::plan::trace::probes::{self, Probe};
use crate::plan::trace::stated::Source;

const SEQUENCE_BITS: u32 = 16;

/// A line about one probe.
pub(super) struct Report<'a> {
    sequence: u32,
    time: Option<(f64, UnitWord<'a>)>,
    /// fping measures several at once, and names one in each line.
    host: Option<&'a str>,
    is_marked_duplicate: bool,
}

impl<'a> Report<'a> {
    pub(super) fn of(line: &Line<'a>) -> Option<Self> {
        Self::of_fping(line.text).or_else(|| Self::of_ping(line))
    }

    /// "host : [7], 64 bytes, 50.0 ms (49.1 avg, 0% loss)", or "host : [8], timed out (49.1 avg, 11% loss)".
    pub(super) fn of_fping(text: &'a str) -> Option<Self> {
        let (before, rest) = text.split_once(" : [")?;
        let (sequence, rest) = rest.split_once("], ")?;
        let time = match rest.split_once(" bytes, ") {
            Some((_, time)) => {
                let (value, unit) = leading_number(time)?;
                Some((value, UnitWord::leading(unit)?))
            }
            None if rest.starts_with("timed out") => None,
            None => return None,
        };
        let host = before.split_whitespace().next_back();
        Some(Self { sequence: sequence.parse().ok()?, time, host, is_marked_duplicate: false })
    }

    fn of_ping(line: &Line<'a>) -> Option<Self> {
        let named = line.fields.iter().find(|field| field.is_sequence());
        // In whatever language, the number comes before the hop limit where the time comes after.
        let placed = line.fields.windows(3).find(|three| three[1].is_hop_limit() && three[2].unit.is_some());
        let timed_out = || Some(leading_number(line.text.split_once("icmp_seq ")?.1)?.0);
        let sequence = named.or(placed.map(|three| &three[0])).map(|field| field.value).or_else(timed_out)?;
        let is_marked_duplicate = line.text.trim_end().ends_with(')');
        Some(Self { sequence: sequence as u32, time: line.time(), host: None, is_marked_duplicate })
    }
}

/// The closing line: "10 packets transmitted, 9 received, 10% packet loss, time 9012ms".
struct Totals {
    sent: usize,
    received: usize,
    /// From the first probe to the last. Only Linux gives it.
    took: Option<Micros>,
}

impl Totals {
    fn read(line: &Line) -> Option<Self> {
        fn first_number(text: &str) -> Option<(f64, &str)> {
            leading_number(text.trim_start_matches(|letter: char| !letter.is_ascii_digit()))
        }
        // fping's: "host : xmt/rcv/%loss = 10/9/10%".
        if let Some((_, counts)) = line.text.split_once("xmt/rcv/%loss = ") {
            let mut counts = counts.split('/').map_while(|count| count.parse().ok());
            return Some(Self { sent: counts.next()?, received: counts.next()?, took: None });
        }
        let (counts, after) = line.words().split_once('%')?;
        let mut counts = counts.split([',', '，']).filter_map(first_number).map(|(count, _)| count as usize);
        // The BSDs put a count there, such as "2 packets out of wait time".
        let took = first_number(after).filter(|(_, rest)| UnitWord::leading(rest).is_some());
        let took = took.map(|(ms, _)| (ms.min(1e12) * MS as f64) as Micros);
        Some(Self { sent: counts.next()?, received: counts.next()?, took })
    }

    /// The time between probes, to three significant digits.
    fn step(&self) -> Option<Micros> {
        let gaps = Micros::try_from(self.sent).ok()? - 1;
        let step = self.took?.checked_div(gaps).filter(|&step| step > 0)?;
        let last_place = 10_i64.pow(step.ilog10().saturating_sub(2));
        Some((step + last_place / 2) / last_place * last_place)
    }
}

/// A run, as far as it has been read.
#[derive(Default)]
struct Partial<'a> {
    run: Run<'a>,
    probes: Vec<(i64, Probe)>,
    answered: BTreeSet<u32>,
    latest: Option<u32>,
    host: Option<&'a str>,
    totals: Option<Totals>,
}

impl<'a> Partial<'a> {
    fn add(
        &mut self,
        source: &Source,
        line: &Line,
        report: &Report<'a>,
        clock: &mut Clock,
    ) -> Result<(), Problem> {
        if self.latest.is_some() && report.host != self.host {
            return Err(source.problem_at(line.number, super::SEVERAL_HOSTS));
        }
        let delay = report.time.map(|(value, word)| line.in_micros(source, value, word, None)).transpose()?;
        let number = widen(report.sequence, SEQUENCE_BITS, self.latest.unwrap_or(report.sequence));
        if delay.is_some() && !self.answered.insert(number) && !report.is_marked_duplicate {
            let cause = format!(
                "probe {} is answered again, as if the file held two runs of ping; keep one",
                report.sequence
            );
            return Err(source.problem_at(line.number, cause));
        }
        self.latest = Some(number);
        self.host = report.host;
        self.probes.push((number.into(), clock.probe(line, delay)));
        Ok(())
    }

    /// Only the totals tell of probes that were lost before the first line or after the last.
    fn add_lost_ends(&mut self) {
        let Some(totals) = self.totals.as_ref().filter(|totals| totals.received == self.answered.len())
        else {
            return;
        };
        // Linux counts from 1, and the others from 0.
        let counts_from_one = totals.took.is_some() && !self.answered.contains(&0);
        let first = if counts_from_one { 1 } else { 0 };
        let last = first + totals.sent.min(probes::MAX_PROBES) as i64 - 1;
        if first <= last && self.probes.iter().all(|(number, _)| (first..=last).contains(number)) {
            self.probes.extend([(first, Probe::default()), (last, Probe::default())]);
        }
    }

    fn finish(mut self, source: &Source) -> Result<Run<'a>, Problem> {
        self.add_lost_ends();
        let step = self.totals.and_then(|totals| totals.step());
        Ok(Run { probes: probes::in_sequence(source, self.probes)?, step, ..self.run })
    }
}

pub(super) fn is_heading(line: &Line) -> bool {
    let words = line.words().trim_start_matches([']', ' ', '\t', ':', '-']);
    words.starts_with("PING ") || words.starts_with("PING6(")
}

pub(super) fn runs<'a>(source: &Source, text: &'a str, clock: &mut Clock) -> Result<Vec<Run<'a>>, Problem> {
    let mut runs = Vec::new();
    let mut partial = Partial::default();
    let mut dateline = None;
    let mut cut_off = None;
    for line in super::lines(text) {
        let Some(report) = Report::of(&line) else {
            if line.has_timestamp() {
                dateline = Some(line.text);
            }
            if is_heading(&line) {
                let next = Partial { run: Run::headed(&line, dateline.take()), ..Partial::default() };
                runs.push(std::mem::replace(&mut partial, next).finish(source)?);
            } else if let Some(totals) = Totals::read(&line) {
                partial.totals = Some(totals);
            }
            continue;
        };
        // Only the last reply can have been cut off with the log.
        if let Some(number) = cut_off {
            return Err(source.problem_at(number, "this reply has no time with a unit; mend or remove it"));
        }
        if report.time.is_none() && line.fields.iter().any(|field| field.is_hop_limit()) {
            cut_off = Some(line.number);
        } else {
            partial.add(source, &line, &report, clock)?;
        }
        dateline = None;
    }
    runs.push(partial.finish(source)?);
    Ok(runs)
}
