//! The aiming range in the report.

mod fitts;

pub(super) use fitts::withhold_biased_times;
use maud::html;
use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::content::Content;
use snapback_shared::sim::Seat;
use snapback_study::measures::range::{self, Showing, TargetRow};
use snapback_study::measures::{Marks, Measures, ShotRow};

use super::design::Role;
use super::grid::Grid;
use super::output::Output;
use super::page::Section;

/// Opens the section of its measures.
pub(super) const OPENING: &str = "The time per hit also counts the time spent on targets that were not hit. A mean over the hits alone is too short, so it is shown only for conditions in which no target timed out.";

/// Works out a seat's `measures` again where rules before version 3 took shots between targets for misses.
pub(super) fn amend(
    session: &Reader,
    attempt: &AttemptRecord,
    seat: Seat,
    content: &Content,
    shots: &[ShotRow],
    measures: &mut Measures,
) -> Result<(), Error> {
    if measures.targets_ended.is_none_or(|count| count == 0.0) {
        return Ok(());
    }
    let settings = &attempt.seats[seat].settings;
    let showing = |target: &TargetRow| {
        let rest_ms = 1000.0 * (measures.played_s.unwrap_or(0.0) - target.shown_s);
        let missed_ms = if target.timed_out { settings.range.target_limit_ms.into() } else { rest_ms };
        let for_ms = target.time_to_hit_ms.unwrap_or(missed_ms);
        Showing { from_s: target.shown_s, for_ms, hit: target.time_to_hit_ms.is_some() }
    };
    let showings: Vec<Showing> = session.detail(attempt, seat)?.targets.iter().map(showing).collect();
    let mut shots = shots.to_vec();
    range::mark_shots_at_no_target(&mut shots, &showings, settings, measures);
    measures.weapons = Marks::by_weapon(&content.weapons, seat, &shots);
    measures.time_per_hit_ms = Some(range::time_per_hit_ms(&showings));
    Ok(())
}

pub(super) fn fitts_law(role: &Role, grids: &[Grid], output: &mut Output) -> Section {
    let laws = fitts::laws(grids);
    let body = html! {
        @if laws.is_empty() {
            p { "A fit takes targets of two difficulties in one session: vary " code { "target_px" } " or " code { "target_distance_px" } " under " code { "[factors]" } "." }
        } @else {
            p {
                "Time per hit = a + b × log₂(distance / width + 1), fitted to each session's means. R² is of the means over "
                "sessions, and throughput is the mean of difficulty over time, with the nominal width. The law describes "
                "targets that stand still. No line is fitted where over " (fitts::MOST_TIMED_OUT_PCT) "% of a condition's targets timed out."
            }
            div.figures { (output.figure("fitts", &fitts::chart(role, &laws), "")) }
            (output.table("Fits", &fitts::table(role, &laws)))
        }
    };
    Section { title: "Fitts's law", body }
}
