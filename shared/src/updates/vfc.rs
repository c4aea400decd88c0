//! Vector-field consistency, as in Loureiro, Veiga and Ferreira's VFC4FPS. A changed entity is sent once any of
//! three bounds is reached: time, changes held back, or distance moved. The bounds loosen with its distance from
//! the viewer and, for `vfc-fov`, with its angle from the aim.

use super::{Policy, Sent};
use crate::physics::geometry::TURN;
use crate::protocol::rows::{Row, position, same};
use crate::settings::Updates;
use crate::time::{TICK_HZ, Tick};

#[inline]
pub(super) fn due(policy: &Policy, tick: Tick, row: &Row, sent: &mut Sent) -> bool {
    if same(row, &sent.row) {
        return false;
    }
    let Some(table) = policy.table else { return true };
    let pos = position(row);
    let toward = pos - policy.eye;
    let off_aim = if policy.settings.updates == Updates::VfcFov {
        ((toward.angle() - policy.gaze + TURN / 2).rem_euclid(TURN) - TURN / 2).abs()
    } else {
        0
    };
    let bounds = table.bounds(toward.length_squared(), off_aim);
    let skipped = sent.skips;
    sent.skips += 1;
    (tick - sent.tick) * 1000 >= bounds.time_ms * TICK_HZ
        || (pos - position(&sent.row)).length_squared() >= i64::from(bounds.distance).pow(2)
        || (bounds.skips > 0 && skipped >= bounds.skips)
}
