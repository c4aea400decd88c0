//! The output of `ping` or `fping`, on any system and in any language: one run, or many from a loop.

mod line;
mod numbered;
mod windows;

use std::collections::BTreeSet;

use snapback_shared::document::Problem;
use snapback_shared::time::{Micros, SECOND, as_ms};

use super::probes::{self, MAX_TIME, Probe};
use super::stated::{Kind, SET_STEP, Source};
use super::{Reading, is_comment};
use line::{Clock, Line};
use numbered::Report;

/// Every system's ping sends this often, unless it is told otherwise.
const USUAL_STEP: Micros = SECOND;
/// Windows' ping waits this long for a reply, unless it is given `-w`, and sends nothing meanwhile.
const USUAL_TIMEOUT: Micros = 4 * SECOND;
const SEVERAL_HOSTS: &str =
    "this is about another host, as if several links were measured; keep the lines of one";

/// What one call of ping wrote.
#[derive(Default)]
struct Run<'a> {
    /// The line of its heading, if it has one.
    line: usize,
    /// Its heading, up to any address that the host's name was resolved to.
    target: Option<&'a str>,
    /// The last line with a timestamp, at or above its heading.
    dateline: Option<&'a str>,
    probes: Vec<Probe>,
    /// The probes, from 0, that ping waited for in vain before it sent the next.
    timed_out: BTreeSet<usize>,
    /// The time between its probes, if its totals give it.
    step: Option<Micros>,
}

impl<'a> Run<'a> {
    fn headed(heading: &Line<'a>, dateline: Option<&'a str>) -> Self {
        let target = heading.words().trim_start_matches(']').split(['(', '[']).next();
        Self { line: heading.number, target, dateline, ..Self::default() }
    }

    fn has_times(&self) -> bool {
        self.probes.iter().any(|probe| probe.time.is_some())
    }

    /// Whether a probe was sent late, for the wait for another.
    fn was_held_up(&self) -> bool {
        self.timed_out.first().is_some_and(|first| first + 1 < self.probes.len())
    }

    /// Gives its probes the times at which ping sends, from `start` on.
    fn pace(&mut self, start: Micros, timeout: Micros) {
        let step = self.step.unwrap_or(USUAL_STEP);
        let mut time = start;
        for (index, probe) in self.probes.iter_mut().enumerate() {
            probe.time = Some(time);
            let wait = if self.timed_out.contains(&index) { step.max(timeout) } else { step };
            time = MAX_TIME.min(time + wait);
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..)
        .zip(text.lines())
        .filter(|(_, text)| !is_comment(text))
        .map(|(number, text)| Line::read(number, text))
}

pub(super) fn recognises(text: &str) -> bool {
    // A reply names its sender, which tells it from a setting with a unit after it.
    let is_reply = |line: &Line| line.text.contains(':') && line.time().is_some();
    let is_heading = |line: &Line| line.text.starts_with("PING ") && line.text.contains("bytes");
    lines(text).any(|line| is_reply(&line) || is_heading(&line) || Report::of_fping(line.text).is_some())
}

/// Spreads the probes that share a whole second's timestamp over that second.
fn spread(probes: &mut [Probe]) {
    let mut stamped: Vec<(usize, &mut Micros)> = probes
        .iter_mut()
        .enumerate()
        .filter_map(|(index, probe)| Some((index, probe.time.as_mut()?)))
        .collect();
    for same in stamped.chunk_by_mut(|a, b| a.1 == b.1) {
        let first = same[0].0;
        let count = same[same.len() - 1].0 + 1 - first;
        for (index, time) in same {
            **time += SECOND * (*index - first) as Micros / count as Micros;
        }
    }
}

/// Refuses runs that are not one after the other, on one link.
fn check_loop(source: &Source, runs: &[Run]) -> Result<(), Problem> {
    let target = runs.iter().find_map(|run| run.target);
    let mut began = None;
    for run in runs {
        let refuse = |cause: &str| source.problem_at(run.line.max(1), cause);
        if run.target.is_some() && run.target != target {
            return Err(refuse(SEVERAL_HOSTS));
        }
        let Some(begins) = run.probes.iter().find_map(|probe| probe.time) else { continue };
        if began.is_some_and(|began| begins < began || begins == began && run.probes.len() > 1) {
            return Err(refuse("this run of ping begins no later than the one above; keep one of them"));
        }
        began = Some(begins);
    }
    Ok(())
}

/// Refuses replies that begin with numbers that change, and that were not read as times.
fn check_replies_begin_alike(source: &Source, text: &str) -> Result<(), Problem> {
    let mut seen = BTreeSet::new();
    for reply in lines(text).filter(|line| Report::of_fping(line.text).is_some() || line.time().is_some()) {
        seen.insert(reply.leading_digits());
        // The first line may have been cut.
        if seen.len() > 2 {
            let cause = format!(
                "these replies begin with numbers that change. If they are times, write them as 10:00:05 or as Unix \
                 times, or else {SET_STEP}; if they are hosts, keep the lines of one"
            );
            return Err(source.problem_at(reply.number, cause));
        }
    }
    Ok(())
}

/// Times the runs of a loop by the dates between them.
fn pace_loop(source: &Source, runs: &mut [Run], clock: &mut Clock, timeout: Micros) -> Result<(), Problem> {
    for run in runs {
        let Some(start) = run.dateline.and_then(|dateline| clock.read(dateline)) else {
            let cause = format!(
                "this is one of several runs of ping, and no line above it gives its time; keep one run or, if each \
                 has one probe, {SET_STEP}"
            );
            return Err(source.problem_at(run.line.max(1), cause));
        };
        run.pace(start, timeout);
    }
    Ok(())
}

pub(super) fn parse(source: &Source, text: &str) -> Result<Reading, Problem> {
    source.allow_only(&["kind", "unit", "timeout_ms"], "ping's output")?;
    source.kind(Some(Kind::RoundTrip), "ping")?;
    let mut clock = Clock::default();
    let is_numbered = lines(text).any(|line| Report::of(&line).is_some());
    let mut runs = if is_numbered {
        numbered::runs(source, text, &mut clock)?
    } else {
        windows::runs(source, text, &mut clock)?
    };
    runs.retain(|run| !run.probes.is_empty());
    let has_times = runs.iter().any(Run::has_times);
    if source.stated.timeout.is_some() && (is_numbered || has_times) {
        return Err(
            source.refuse_key("timeout_ms", "it is only for Windows' ping without timestamps; remove it")
        );
    }

    let timeout = source.stated.timeout.unwrap_or(USUAL_TIMEOUT);
    let counts_waits = timeout > USUAL_STEP && (source.stated.timeout.is_some() || !source.has_step);
    let is_stepped_loop =
        source.has_step && runs.iter().all(|run| run.probes.len() == 1 && run.dateline.is_none());
    let mut timing = "with its timestamps".to_string();
    match &mut runs[..] {
        _ if has_times => {}
        [run] if run.was_held_up() && counts_waits => {
            run.pace(0, timeout);
            timing = format!(
                "which has no times (Windows sends once a second, and waits {} ms for a lost reply, unless \
                 `timeout_ms` or `trace_step_ms` says otherwise)",
                as_ms(timeout)
            );
        }
        runs if runs.len() > 1 && !is_stepped_loop => {
            clock = Clock::default();
            pace_loop(source, runs, &mut clock, timeout)?;
            timing = "with the times between its runs".into();
        }
        _ => {}
    }
    check_loop(source, &runs)?;
    if !has_times && !source.has_step {
        check_replies_begin_alike(source, text)?;
    }

    let step = if let [run] = &runs[..] { run.step } else { None };
    let mut probes: Vec<Probe> = runs.into_iter().flat_map(|run| run.probes).collect();
    if !clock.is_fine {
        spread(&mut probes);
    }
    let trace = probes::trace(source, &probes, Kind::RoundTrip, Some(step.unwrap_or(USUAL_STEP)))?;
    let timing = match step {
        _ if trace.has_times() => &timing,
        Some(_) => "at the pace that its totals give",
        None => "which has no times (ping sends once a second, unless `trace_step_ms` says otherwise)",
    };
    Ok((trace, format!("ping's output, {timing}")))
}
