//! `reconcile`: on each snapshot, restart from the server's state and replay the inputs that it has not applied.

use super::Scene;
use crate::physics::command::Buttons;
use crate::protocol::draw_log::{Fixup, FixupCause};
use crate::protocol::input::JUMPS;

/// Predicts afresh from the confirmed state.
pub(super) fn restart(scene: &mut Scene) {
    let timeline = &mut *scene.timeline;
    let own = &scene.confirmed.own;
    let from = if timeline.holds(scene.confirmed.tick) { scene.confirmed.tick } else { timeline.latest };
    // A jump that reached the server late is still to come there.
    let mut jump_owed = timeline[from].input.presses[JUMPS] != own.jumps;
    let mut body = own.body;
    timeline[from].body = body;
    for tick in from + 1..=timeline.latest {
        let mut command = timeline.command(tick, own.hero.life);
        command.pressed |= Buttons::JUMP.when(std::mem::take(&mut jump_owed) && command.present);
        if own.hero.alive {
            body.step(&command, scene.map);
        }
        timeline[tick].body = body;
    }
}

/// Replays only if the prediction for the confirmed tick was wrong.
pub(super) fn correct(scene: &mut Scene) -> Option<Fixup> {
    let tick = scene.confirmed.tick;
    if scene.timeline.holds(tick) && scene.timeline[tick].body == scene.confirmed.own.body {
        return None;
    }
    let from = scene.timeline.newest().body.pos;
    restart(scene);
    let to = scene.timeline.newest().body.pos;
    (from != to).then_some(Fixup { from, to, cause: FixupCause::Reconcile })
}
