//! The output of `ping`, on any system and in any language. It goes by the shape of a line and not by its words: a
//! reply has one `name=number` that is in milliseconds.

use std::collections::BTreeSet;

use snapback_shared::document::Problem;
use snapback_shared::protocol::widen;
use snapback_shared::time::{MS, Micros, SECOND};

use super::Reading;
use super::cell::{continuing, is_comment, leading_number, time_of_day};
use super::probes::{self, Probe};

/// Every system's ping sends this often, unless it is told otherwise.
const USUAL_STEP: Micros = SECOND;
const SEQUENCE_BITS: u32 = 16;

/// A `name=number` or, as Windows writes a short time, a `name<number`.
struct Field {
    name: String,
    value: f64,
    in_ms: bool,
}

/// Whether a text begins with a word for milliseconds: `ms`, or a short word of another script.
fn begins_with_ms(text: &str) -> bool {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find([' ', ',', '=', '<', '(']).unwrap_or(text.len()));
    let foreign =
        (1..=4).contains(&word.chars().count()) && !word.starts_with(|letter: char| letter.is_ascii());
    let names_the_next = rest.trim_start().starts_with(['=', '<']);
    (foreign || ["ms", "msec"].contains(&word.trim_end_matches('.'))) && !names_the_next
}

fn is_sequence(name: &str) -> bool {
    name.ends_with("seq") || name == "icmp_req"
}

fn is_hop_limit(name: &str) -> bool {
    ["ttl", "hlim"].contains(&name)
}

fn fields(line: &str) -> Vec<Field> {
    let field = |(at, sign): (usize, &str)| {
        let name = line[..at].split_whitespace().next_back()?.to_lowercase();
        let (value, rest) = leading_number(line[at + 1..].trim_start())?;
        let in_ms = begins_with_ms(rest) && !is_sequence(&name) && !is_hop_limit(&name);
        Some(Field { name, value: if sign == "<" { value / 2.0 } else { value }, in_ms })
    };
    // No line of ping's has more.
    line.match_indices(['=', '<']).take(8).filter_map(field).collect()
}

/// The round trip, if these are the fields of a reply.
fn round_trip(fields: &[Field]) -> Option<Micros> {
    let mut times = fields.iter().filter(|field| field.in_ms);
    let time = times.next().filter(|_| times.next().is_none())?;
    Some((time.value.min(1e9) * MS as f64).round() as Micros)
}

/// The number of the probe that a line is about. Windows gives none.
fn sequence_number(line: &str, fields: &[Field]) -> Option<u32> {
    let named = fields.iter().find(|field| is_sequence(&field.name));
    // In whatever language, it comes before the hop limit where the time comes after.
    let placed =
        fields.windows(3).find(|three| is_hop_limit(&three[1].name) && three[2].in_ms).map(|three| &three[0]);
    let timed_out = || Some(leading_number(line.split_once("icmp_seq ")?.1)?.0);
    named.or(placed).map(|field| field.value).or_else(timed_out).map(|number| number as u32)
}

/// The time at which a line was written, in seconds or as a time of day, and the rest of the line.
fn timestamp(line: &str, before: Option<Micros>) -> Option<(Micros, &str)> {
    let start = line.trim_start().trim_start_matches('[');
    // Decimals tell seconds since the log began from a count of bytes, and what follows tells them from an address.
    let is_elapsed = |rest: &str| {
        start[..start.len() - rest.len()].contains(['.', ',']) && rest.starts_with([' ', '\t', ']'])
    };
    match leading_number(start) {
        Some((seconds, rest)) if seconds < 1e10 && (seconds >= 1e9 || is_elapsed(rest)) => {
            Some(((seconds * 1e6).round() as Micros, rest))
        }
        _ => time_of_day(line).map(|(time, rest)| (continuing(time, before), rest)),
    }
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !is_comment(line))
}

pub fn recognises(text: &str) -> bool {
    // A reply names its sender, which tells it from a setting with a unit after it.
    let is_reply = |line: &str| line.contains(':') && round_trip(&fields(line)).is_some();
    let is_heading = |line: &str| line.starts_with("PING ");
    lines(text).any(|(_, line)| is_reply(line) || is_heading(line) && line.contains("bytes"))
}

/// The closing line of Linux and macOS: "10 packets transmitted, 9 received, 10% packet loss, time 9012ms".
struct Totals {
    sent: usize,
    received: usize,
    /// From the first probe to the last. Only Linux gives it.
    took: Option<Micros>,
}

impl Totals {
    fn read(line: &str) -> Option<Self> {
        let line = timestamp(line, None).map_or(line, |(_, rest)| rest);
        let (counts, after) = line.split_once('%')?;
        let first_number =
            |part: &str| Some(leading_number(part.trim_start_matches(|c: char| !c.is_ascii_digit()))?.0);
        let mut counts = counts.split([',', '，']).filter_map(first_number);
        let took = first_number(after).map(|ms| (ms.min(1e12) * MS as f64) as Micros);
        Some(Self { sent: counts.next()? as usize, received: counts.next()? as usize, took })
    }

    /// The time between probes, to three figures.
    fn step(&self) -> Option<Micros> {
        let step = self.took?.checked_div(Micros::try_from(self.sent).ok()? - 1).filter(|&step| step > 0)?;
        let last_place = 10_i64.pow(step.ilog10().saturating_sub(2));
        Some((step + last_place / 2) / last_place * last_place)
    }
}

/// What has been read so far.
#[derive(Default)]
struct Log {
    probes: Vec<(i64, Probe)>,
    answered: BTreeSet<u32>,
    latest_number: u32,
    latest_stamp: Option<Micros>,
    /// Whether any timestamp has parts of a second.
    fine: bool,
    totals: Option<Totals>,
}

impl Log {
    /// The probe that a line tells of, and the line without its timestamp.
    fn probe<'a>(&mut self, line: &'a str, delay: Option<Micros>) -> (Probe, &'a str) {
        let Some((stamp, rest)) = timestamp(line, self.latest_stamp) else {
            return (Probe { time: None, delay }, line);
        };
        (self.latest_stamp, self.fine) = (Some(stamp), self.fine || stamp % SECOND != 0);
        // A line is written when the reply comes or ping gives up, so only a reply tells when its probe was sent.
        (Probe { time: delay.map(|delay| stamp - if self.fine { delay } else { 0 }), delay }, rest)
    }

    /// Linux and macOS number their probes, so one that has no line was lost.
    fn read_numbered(&mut self, file: &str, text: &str) -> Result<(), Problem> {
        for (number, line) in lines(text) {
            let fields = fields(line);
            let delay = round_trip(&fields);
            let Some(sequence) = sequence_number(line, &fields) else {
                self.totals = Totals::read(line).or(self.totals.take());
                continue;
            };
            if delay.is_none() && fields.iter().any(|field| is_hop_limit(&field.name)) {
                // A reply that was cut off when the log was.
                continue;
            }
            let near = if self.probes.is_empty() { sequence } else { self.latest_number };
            self.latest_number = widen(sequence, SEQUENCE_BITS, near);
            let marked_duplicate = line.trim_end().ends_with(')');
            if delay.is_some() && !self.answered.insert(self.latest_number) && !marked_duplicate {
                let cause = format!(
                    "probe {sequence} is answered again, as if the file held two runs of ping; keep one"
                );
                return Err(Problem::at(file, number, cause));
            }
            let (probe, _) = self.probe(line, delay);
            self.probes.push((self.latest_number.into(), probe));
        }
        self.add_lost_ends();
        Ok(())
    }

    /// Only the totals tell of probes that were lost before the first line or after the last.
    fn add_lost_ends(&mut self) {
        let Some(totals) = self.totals.as_ref().filter(|totals| totals.received == self.answered.len())
        else {
            return;
        };
        // Linux counts from 1, and the others from 0.
        let first = i64::from(totals.took.is_some() && !self.answered.contains(&0));
        let last = first + totals.sent.min(probes::MAX_PROBES) as i64 - 1;
        if self.probes.iter().all(|(number, _)| (first..=last).contains(number)) {
            self.probes.extend([(first, Probe::default()), (last, Probe::default())]);
        }
    }

    /// Windows writes one line for each probe, between a heading that ends in a colon and the totals.
    fn read_unnumbered(&mut self, file: &str, text: &str) -> Result<(), Problem> {
        let mut running = false;
        for (number, line) in lines(text) {
            let fields = fields(line);
            // One that was on its way when ping was stopped has no line.
            if let Some(sent) = sent_on_windows(&fields).filter(|sent| sent.abs_diff(self.probes.len()) > 1) {
                let cause = format!(
                    "these totals count {sent} probes, but the lines above hold {}; keep one run of ping, or remove \
                     the totals if it was cut on purpose",
                    self.probes.len()
                );
                return Err(Problem::at(file, number, cause));
            }
            let (probe, words) = self.probe(line, round_trip(&fields));
            let is_probe = if probe.delay.is_some() {
                running = true;
                true
            } else if words.trim_end().ends_with([':', '：']) {
                running = true;
                false
            } else {
                let stopped = words.trim_start().starts_with("^C") || words.contains("Control-");
                running &= fields.is_empty() && !words.contains(['%', '>']) && !stopped;
                running
                    && words.chars().filter(|letter| letter.is_alphabetic() || !letter.is_ascii()).count()
                        >= 4
            };
            if is_probe {
                self.probes.push((self.probes.len() as i64, probe));
            }
        }
        Ok(())
    }
}

/// The probes sent, if these are the fields of Windows' totals: sent, received and lost.
fn sent_on_windows(fields: &[Field]) -> Option<usize> {
    let [sent, received, lost] = fields else { return None };
    let are_counts = fields.iter().all(|field| !field.in_ms && !is_hop_limit(&field.name));
    (are_counts && sent.value == received.value + lost.value).then_some(sent.value as usize)
}

/// Spreads the probes that share a whole second's timestamp over that second.
fn spread(probes: &mut [Probe]) {
    let mut stamped: Vec<(usize, &mut Micros)> = probes
        .iter_mut()
        .enumerate()
        .filter_map(|(index, probe)| Some((index, probe.time.as_mut()?)))
        .collect();
    for same in stamped.chunk_by_mut(|a, b| a.1 == b.1) {
        let (first, count) = (same[0].0, same[same.len() - 1].0 + 1 - same[0].0);
        same.iter_mut()
            .for_each(|(index, time)| **time += SECOND * (*index - first) as Micros / count as Micros);
    }
}

pub fn parse(file: &str, text: &str) -> Result<Reading, Problem> {
    let mut log = Log::default();
    if lines(text).any(|(_, line)| sequence_number(line, &fields(line)).is_some()) {
        log.read_numbered(file, text)?;
    } else {
        log.read_unnumbered(file, text)?;
    }
    let mut probes = probes::in_sequence(file, log.probes)?;
    if !log.fine {
        spread(&mut probes);
    }
    let step = log.totals.and_then(|totals| totals.step());
    let trace = probes::trace(file, &probes, true, Some(step.unwrap_or(USUAL_STEP)))?;
    let how = match (trace.has_times(), step) {
        (true, _) => "ping's output, with its timestamps",
        (false, Some(_)) => "ping's output, at the pace that its totals give",
        (false, None) => {
            "ping's output, which has no times (ping sends once a second, unless `trace_step_ms` says otherwise)"
        }
    };
    Ok((trace, how.into()))
}
