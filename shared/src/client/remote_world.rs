//! All but the player's own hero: the rows and events that the server has sent, played out at the moment on show.

use super::context::Context;
use super::event_playout::EventPlayout;
use super::interpolation::{Playout, row_at};
use super::view::View;
use crate::physics::geometry::{Rect, TURN, Vec2, px};
use crate::physics::map::{Tile, cell_of};
use crate::physics::movement::Body;
use crate::protocol::replica::{Replica, RowHistory};
use crate::protocol::rows::{ENTITIES, Row, is_hero, position, score, set_position};
use crate::sim::Seat;
use crate::time::{MOMENTS, MS, Micros, Moment, Tick, moment_at, moment_of};
use crate::updates::converged;

pub(super) struct RemoteWorld {
    pub replica: Replica,
    pub playout: Playout,
    pub events: EventPlayout,
    /// The hero that is watched in a clip.
    pub runner: Option<Seat>,
    runner_faces_left: bool,
}

impl RemoteWorld {
    pub(super) fn new(seat: Seat, runner: Option<Seat>) -> Self {
        Self {
            replica: Replica::default(),
            playout: Playout::default(),
            events: EventPlayout::new(seat),
            runner,
            runner_faces_left: false,
        }
    }

    /// Puts the other heroes and the enemies in a view, as they were at the moment `shown`. Heroes beyond `reach` may be left out.
    pub(super) fn show_entities(
        &mut self,
        shown: Moment,
        reach: Option<Rect>,
        context: Context,
        view: &mut View,
    ) {
        self.replica.forget_gone((shown / MOMENTS) as Tick);
        let Context { settings, level, content, .. } = context;
        let histories = &self.replica.histories;
        let entities = &histories[histories.iter().take_while(|history| history.id < ENTITIES).count()..];
        let there = entities.iter().filter(|history| history.gone.is_none_or(|gone| shown < moment_of(gone)));
        view.clear_bodies();
        if settings.updates.modelled() {
            let converge = moment_at(Micros::from(settings.converge_ms) * MS);
            for history in there {
                if let Some(row) = converged(history, shown, converge, &level.strategies) {
                    view.add_body(history.id, &row, content);
                }
            }
        } else {
            let carry = carry(context);
            // The view tells the best score, wherever its hero is.
            let mut best_score = i32::MIN;
            for history in there {
                let Some((row, pos)) = drawn(history, shown, carry, context) else { continue };
                if is_hero(history.id) && reach.is_some_and(|reach| !reach.contains(pos)) {
                    if score(row) <= best_score {
                        continue;
                    }
                    best_score = score(row);
                }
                let mut row = *row;
                set_position(&mut row, pos);
                view.add_body(history.id, &row, content);
            }
        }
        view.find_boss();
        view.runner = self.runner;
        if let Some((_, runner)) = view.heroes.iter_mut().find(|(seat, _)| Some(*seat) == self.runner) {
            // No update is spent on a turn, so under every policy the runner faces the way that it is drawn to go.
            if runner.vel.x != 0 {
                self.runner_faces_left = runner.vel.x < 0;
            }
            runner.aim = if self.runner_faces_left { TURN / 2 } else { 0 };
        }
    }

    /// Puts the cues and projectiles in a view, for a client whose newest input is for `latest`. Once the round is
    /// `over`, every cue that is left comes at once. Projectiles beyond `reach` may be left out.
    pub(super) fn show_events(
        &mut self,
        latest: Tick,
        over: bool,
        reach: Option<Rect>,
        context: Context,
        view: &mut View,
    ) {
        let shown = self.playout.shown;
        self.events.release(if over { Moment::MAX } else { shown });
        self.events.take_cues(&mut view.cues);
        view.shots.clear();
        if !over {
            let carried =
                shown > moment_of(self.replica.tick) && context.settings.speculate || carry(context) > 0;
            self.events.add_shots(shown, reach, &mut view.shots);
            if carried {
                view.shots.retain(|shot| context.level.map.tile(cell_of(shot.pos)) != Tile::Solid);
            }
            view.shots.extend(self.events.concealer.tracers(latest, context.seat));
        }
    }
}

/// How far things are carried on past their newest update.
fn carry(context: Context) -> Moment {
    moment_at(Micros::from(context.settings.extrapolation_ms) * MS)
}

/// Another hero's or an enemy's row, and where it is to be drawn.
#[inline]
fn drawn<'a>(
    history: &'a RowHistory,
    shown: Moment,
    carry: Moment,
    context: Context,
) -> Option<(&'a Row, Vec2)> {
    let latest = history.latest();
    let last = position(&latest.row);
    if carry == 0 && moment_of(latest.tick) <= shown {
        return Some((&latest.row, last));
    }
    let (row, pos) = row_at(history, shown, context.settings.interpolation_curve, carry)?;
    if is_hero(history.id) && shown > moment_of(latest.tick) && pos.y > last.y {
        // Carried forward, a falling hero still lands.
        let above = Vec2::new(pos.x, last.y);
        let fall = Body::standing(above).clearance(&context.level.map, (pos.y - last.y).min(px(1024)));
        return Some((row, above + Vec2::new(0, fall)));
    }
    Some((row, pos))
}
