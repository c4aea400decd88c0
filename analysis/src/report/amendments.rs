//! Measures that rules before version 3 recorded in a form that misleads, worked out again from what else they stored.
//! The export gives them as stored.

use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::content::Content;
use snapback_shared::sim::Seat;
use snapback_shared::sim::mode::Mode;
use snapback_study::entries::TargetRow;
use snapback_study::measures::aiming::{self, Showing};
use snapback_study::measures::{Marks, Measures, ShotRow};

const FIRST_SOUND_VERSION: u32 = 3;

/// A seat's measures, given its `shots`.
pub fn measures(
    session: &Reader,
    content: &Content,
    attempt: &AttemptRecord,
    seat: Seat,
    shots: &[ShotRow],
) -> Result<Measures, Error> {
    let settings = &attempt.seats[seat].settings;
    let mut measures = attempt.seats[seat].measures.clone();
    if attempt.rules_version >= FIRST_SOUND_VERSION {
        return Ok(measures);
    }
    let rules = Mode::of(settings, content).rules();
    if is_draw(attempt, seat, rules.rivals) {
        measures.won = Some(0.5);
    }
    if rules.targets && measures.targets_ended > Some(0.0) {
        let showing = |target: &TargetRow| {
            let rest_ms = 1000.0 * (measures.played_s.unwrap_or(0.0) - target.shown_s);
            let missed_ms = if target.timed_out { settings.target_limit_ms.into() } else { rest_ms };
            let for_ms = target.time_to_hit_ms.unwrap_or(missed_ms);
            Showing { from_s: target.shown_s, for_ms, hit: target.time_to_hit_ms.is_some() }
        };
        let showings: Vec<Showing> = session.detail(attempt, seat)?.targets.iter().map(showing).collect();
        let delay_ms = measures.rtt_ms_p50.unwrap_or(0.0) + f64::from(settings.local_delay_ms);
        let mut shots = shots.to_vec();
        aiming::mark_shots_at_no_target(&mut shots, &showings, delay_ms);
        measures.weapons = Marks::by_weapon(&content.weapons, seat, &shots);
        measures.time_per_hit_ms = Some(aiming::time_per_hit_ms(&showings));
    }
    Ok(measures)
}

/// A draw was stored as a win for each, and between `rivals` with no kill as a loss for each.
fn is_draw(attempt: &AttemptRecord, seat: Seat, rivals: bool) -> bool {
    let all = || attempt.seats.iter().map(|seat| &seat.measures);
    let shares_the_win =
        attempt.seats[seat].measures.won == Some(1.0) && all().filter(|it| it.won == Some(1.0)).count() > 1;
    let nobody_scored = rivals && attempt.seats.len() > 1 && all().all(|it| it.score == Some(0.0));
    shares_the_win || nobody_scored
}
