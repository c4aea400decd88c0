//! The ping of Windows. It writes one line for each probe, between a heading that ends in a colon and the totals.

use snapback_shared::document::Problem;

use super::Run;
use super::line::{Clock, Line};
use crate::plan::trace::stated::Source;
use crate::plan::trace::unit::Unit;

const COLONS: [char; 2] = [':', '：'];

/// The probes sent, if these are the totals: sent, received and lost.
fn sent(line: &Line) -> Option<usize> {
    let [sent, received, lost] = &line.fields[..] else { return None };
    let are_counts = line.fields.iter().all(|field| field.unit.is_none() && !field.is_hop_limit());
    (are_counts && sent.value == received.value + lost.value).then_some(sent.value as usize)
}

/// Whether a line is of what follows the probes: totals, Ctrl-C or a prompt.
fn ends_probes(line: &Line) -> bool {
    let words = line.words();
    let stopped = words.trim_start().starts_with("^C") || words.contains("Control-");
    !line.fields.is_empty() || words.contains(['%', '>']) || stopped
}

fn has_words(line: &Line) -> bool {
    line.words().chars().filter(|letter| letter.is_alphabetic() || !letter.is_ascii()).count() >= 4
}

pub(super) fn runs<'a>(source: &Source, text: &'a str, clock: &mut Clock) -> Result<Vec<Run<'a>>, Problem> {
    let mut runs = Vec::new();
    let mut run = Run::default();
    let mut among_probes = false;
    // A heading below probes is that of their totals, unless a reply follows it.
    let mut next_run = None;
    for line in super::lines(text) {
        // Windows gives every time in ms, whatever its word for them has become in an old code page.
        let delay = line
            .time()
            .map(|(value, word)| line.in_micros(source, value, word, Some(Unit::Ms)))
            .transpose()?;
        let probe = clock.probe(&line, delay);
        if delay.is_some() {
            among_probes = true;
            if let Some(next) = next_run.take() {
                runs.push(std::mem::replace(&mut run, next));
            }
            run.probes.push(probe);
            continue;
        }
        // A loop may keep only its own dates, and the replies.
        if line.has_timestamp() && !has_words(&line) && !run.probes.is_empty() && !run.has_times() {
            runs.push(std::mem::replace(&mut run, Run { line: line.number, ..Run::default() }));
        }
        if run.probes.is_empty() && line.has_timestamp() {
            run.dateline = Some(line.text);
        }
        if let Some(sent) = sent(&line) {
            // One that was on its way when ping was stopped has no line.
            if sent.abs_diff(run.probes.len()) > 1 {
                let cause = format!(
                    "these totals count {sent} probes, but the lines above hold {}; keep one run of ping, or remove \
                     the totals if it was cut on purpose",
                    run.probes.len()
                );
                return Err(source.problem_at(line.number, cause));
            }
            runs.push(std::mem::take(&mut run));
            among_probes = false;
            next_run = None;
        } else if line.words().trim_end().ends_with(COLONS) {
            among_probes = true;
            if run.probes.is_empty() {
                run = Run::headed(&line, run.dateline);
            } else {
                next_run = Some(Run::headed(&line, None));
            }
        } else if line.fields.iter().any(|field| field.is_hop_limit()) {
            return Err(
                source.problem_at(line.number, "this reply has no time with a unit; mend or remove it")
            );
        } else if ends_probes(&line) {
            among_probes = false;
        } else if among_probes && has_words(&line) {
            // An error that someone sent back names them before a colon, and is not waited for.
            if !line.words().trim_start_matches([' ', ':']).contains(COLONS) {
                run.timed_out.insert(run.probes.len());
            }
            run.probes.push(probe);
        }
    }
    runs.push(run);
    Ok(runs)
}
