//! The report's check of the manipulation, made as soon as each round is measured, while it can still be repeated.

use snapback_study::entries::{Warning, WarningKind};
use snapback_study::manipulation::{Finding, ManipulationCheck};

use crate::session::Measured;

/// A measure that was not recorded is no reason to play a round again: the player may never have moved.
fn words(finding: &Finding) -> Option<String> {
    if !finding.missed() {
        return None;
    }
    let value = finding.delivered?;
    let (what, unit) = finding.check.words;
    let range = finding.range;
    let places = if range.high < 20.0 { 1 } else { 0 };
    let allowed = if value < range.low {
        format!("at least {:.places$} was meant", range.low)
    } else {
        format!("at most {:.places$} is allowed", range.high)
    };
    Some(format!("{what} was {value:.places$} {unit}, where {allowed}"))
}

/// What one seat's round missed, if anything.
pub(super) fn judge(manipulation: &mut ManipulationCheck, measured: &Measured) -> Option<Warning> {
    let Measured { position, attempt, seat, .. } = *measured;
    let verdict = manipulation.judge(&measured.seats, seat, &measured.measures, &measured.detail);
    let missed: Vec<String> = verdict.findings.iter().filter_map(words).collect();
    if missed.is_empty() {
        return None;
    }
    let words = missed.join("; ");
    Some(Warning { round: position, attempt: attempt as u32, seat, kind: WarningKind::Flagged, words })
}
