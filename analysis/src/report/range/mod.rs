//! The aiming range in the report.

mod fitts;

pub(super) use fitts::withhold_biased_times;
use maud::html;
use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::content::Content;
use snapback_shared::sim::Seat;
use snapback_study::measures::range::{self, Showing, TargetRow};
use snapback_study::measures::{Key, Marks, Measures, Rank, ShotRow};
use snapback_study::plan::Design;

use super::grid::Grid;
use super::metric::{Metric, Source};
use super::output::Output;
use super::page::Section;

/// Opens the section of its measures.
pub(super) const OPENING: &str = "A time per hit also counts the time spent on targets that were not hit. A mean over the hits alone is too short, so it is shown only for conditions in which no target timed out.";

/// Whether each target gets one shot, as in ISO 9241-9.
fn has_one_shot(design: &Design) -> bool {
    design.conditions.iter().flatten().all(|seat| seat.range.target_shots == 1)
}

/// With one shot for a target, a miss ends it as soon as a hit does, and a time per hit would only restate the error rate.
pub(super) fn suits(design: &Design, metric: &Metric) -> bool {
    metric.source != Source::Measure(Key::time_per_hit_ms) || !has_one_shot(design)
}

/// With one shot for a target, the standard's measures lead in the place of those that count hits.
pub(super) fn rank(design: &Design, metric: &mut Metric) {
    match metric.source {
        _ if !has_one_shot(design) => {}
        Source::Measure(Key::movement_time_ms | Key::error_pct | Key::effective_throughput_bits_s) => {
            metric.rank = Rank::Main;
            metric.headline = true;
        }
        Source::Measure(Key::targets_hit_pct) => metric.headline = false,
        _ => {}
    }
}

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

pub(super) fn fitts_law(design: &Design, grids: &[Grid], output: &mut Output) -> Option<Section> {
    let time = if has_one_shot(design) { Key::movement_time_ms } else { Key::time_per_hit_ms };
    let times = fitts::grid_of(grids, time)?;
    let laws = fitts::laws(times, grids);
    let body = html! {
        @if laws.is_empty() {
            p { "A fit takes targets of two difficulties in one session: vary " code { "target_px" } " or " code { "target_distance_px" } " under " code { "[factors]" } "." }
        } @else {
            p {
                (times.metric.title) " = a + b × log₂(distance / width + 1), fitted to each session's means. R² is of the means over "
                "sessions. Throughput is difficulty over time: with the nominal width, and with the effective one of ISO 9241-9. "
                "The law describes targets that stand still. No line is fitted where over " (fitts::MOST_TIMED_OUT_PCT) "% of a condition's targets timed out."
            }
            div.figures { (output.figure("fitts", &fitts::chart(times, &laws), "")) }
            (output.paper_table("Fitts's law", &fitts::table(times.role, &laws)))
        }
    };
    Some(Section { title: "Fitts's law", body })
}
