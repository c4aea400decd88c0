//! The section on whether the rounds delivered what their settings asked for.

use maud::html;
use snapback_study::counted::counted;
use snapback_study::manipulation::{Finding, LINK_ERROR_SLACK_MS, LOSS_SLACK_PCT, OUTAGE_SLACK};
use snapback_study::measures::slack::{SLACK_MS, SLACK_SHARE};

use super::{Section, setup};
use crate::report::delivery::MEDIANS;
use crate::report::design::Place;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::table::{Table, Value, row};
use crate::report::{figures, treatments};

const COLUMNS: [(&str, &str); 17] = [
    ("seats", "Seats"),
    ("cell", "Condition"),
    ("rounds", "n"),
    ("flagged", "Flagged"),
    ("rtt_ms_intended", "Intended"),
    ("rtt_ms", "Round trip"),
    ("rtt_ms_low", ""),
    ("rtt_ms_high", ""),
    ("", ""),
    ("response_ms", "Response"),
    ("response_ms_low", ""),
    ("response_ms_high", ""),
    ("", "Allowed"),
    ("frame_ms", "Frame"),
    ("frame_ms_low", ""),
    ("frame_ms_high", ""),
    ("", "Allowed"),
];

fn by_condition(group: &Group) -> Table<'static> {
    let rows = group.delivery.tallies.iter().map(|(&Place { role, cell }, tally)| {
        let seats = setup::seats(group, role);
        let role = &group.roles[role];
        let head = row![
            seats,
            role.describe(&role.choice(cell)),
            tally.rounds,
            tally.flagged,
            tally.intended_rtt.value()
        ];
        let checks = (0..MEDIANS).flat_map(|check| -> Vec<Value> {
            let (low, high) = (tally.lows[check].value(), tally.highs[check].value());
            // Word joiners keep the range on one line.
            let range = low.zip(high).map(|(low, high)| format!("{low:.0}\u{2060}–\u{2060}{high:.0}"));
            row![tally.delivered(check).map(|mean| mean.mean), low, high, range]
        });
        head.into_iter().chain(checks).collect()
    });
    Table { name: "manipulation", columns: COLUMNS.into(), rows: rows.collect() }
}

fn flagged(group: &Group) -> Table<'static> {
    let rows = group.delivery.misses.iter().map(|miss| {
        let Finding { check, range, delivered } = miss.finding;
        let round = f64::from(miss.round);
        let note = delivered.is_none().then_some("not recorded");
        row![&*miss.session, round, miss.seat + 1, check.column(), delivered, range.low, range.high, note]
    });
    let mut columns =
        vec![("session", "Session"), ("round", "Round"), ("seat", "Seat"), ("measure", "Measure")];
    columns.extend([("delivered", "Delivered"), ("low", "Allowed from"), ("high", "to"), ("note", "Note")]);
    Table { name: "flagged", columns, rows: rows.collect() }
}

/// Delivered against intended delay, loss, response time and frame rate.
pub(super) fn manipulation(group: &Group, output: &mut Output) -> Section {
    let (rounds, missed) = group.delivery.counts();
    let tallies = group.delivery.tallies.values();
    let points: Vec<_> =
        tallies.filter_map(|tally| tally.intended_rtt.value().zip(tally.delivered(0))).collect();
    let body = html! {
        @for shortfall in treatments::shortfalls(group) { p.warning { (shortfall) } }
        @if missed == 0 {
            p { "In " (counted(rounds, "player round")) ", we checked " (group.delivery.subjects()) ", and found each within its range." }
        } @else {
            p.warning {
                (missed) " of " (counted(rounds, "player round")) " missed the range of a measure, or did not record a median. We checked "
                (group.delivery.subjects()) ". They stay in the analysis, and the main tests are also given without them."
            }
        }
        (output.table("Treatments", &treatments::table(group)))
        p.note {
            "The intended round trip is the median that the link's settings give on a perfect machine, with held jitter, "
            "spikes, traces and equalizing. A round's median may lie " (SLACK_MS) " ms or " (100.0 * SLACK_SHARE) "% outside "
            "that link's quartiles, and its 99th percentile as far above the link's longest. A real network's delay comes on "
            "top, unless " code { "latency_is_total" } " makes up for it, and counts as a miss. A round is also flagged for loss that is off by " (LOSS_SLACK_PCT) " point more than "
            "chance allows, for outages of over " (OUTAGE_SLACK.0) " s and " (100.0 * OUTAGE_SLACK.1) "% of its length, and "
            "for an emulator that was over " (LINK_ERROR_SLACK_MS) " ms late."
        }
        @if !points.is_empty() {
            div.figures { (output.figure("manipulation", &figures::delivered(&points), "One point for each condition.")) }
        }
        (output.table("Means of n player rounds' medians, in ms", &by_condition(group)))
        @let flagged = output.table("Flagged rounds", &flagged(group));
        @if missed > 0 { details open[missed <= 10] { summary { "The flagged rounds" } (flagged) } }
    };
    Section { title: "Manipulation check", body }
}
