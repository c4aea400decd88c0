//! Measures that rules before version 3 recorded in a form that misleads, worked out again from what else they stored.
//! The export gives them as stored.

use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::content::Content;
use snapback_shared::sim::Seat;
use snapback_shared::sim::mode::Mode;
use snapback_study::measures::{Measures, ShotRow};

use super::range;

const FIRST_SOUND_VERSION: u32 = 3;

/// A seat's measures, given its `shots`.
pub(super) fn measures(
    session: &Reader,
    content: &Content,
    attempt: &AttemptRecord,
    seat: Seat,
    shots: &[ShotRow],
) -> Result<Measures, Error> {
    let settings = &attempt.seats[seat].settings;
    let mut measures = attempt.seats[seat].measures.clone();
    // Before `target_shots`, a target that was not hit had timed out.
    measures.timed_out_pct =
        measures.timed_out_pct.or(measures.targets_hit_pct.map(|hit_pct| 100.0 - hit_pct));
    if attempt.rules_version >= FIRST_SOUND_VERSION {
        return Ok(measures);
    }
    let rules = Mode::of(settings, content).rules();
    if is_draw(attempt, seat, rules.rivals) {
        measures.won = Some(0.5);
    }
    range::amend(session, attempt, seat, content, shots, &mut measures)?;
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
