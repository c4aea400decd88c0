//! All but the player's own hero: the rows and events that the server has sent, played out at the moment on show.

use super::context::Context;
use super::event_playout::EventPlayout;
use super::interpolation::{Playout, row_at};
use super::view::View;
use crate::physics::geometry::{TURN, Vec2, px};
use crate::physics::map::{Tile, cell_of};
use crate::physics::movement::Body;
use crate::protocol::replica::{Replica, RowHistory};
use crate::protocol::rows::{ENTITIES, Row, is_hero, position, set_position};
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

    /// Puts the other heroes and the enemies in a view, as they were at the moment `shown`.
    pub(super) fn show_entities(&mut self, shown: Moment, context: Context, view: &mut View) {
        self.replica.forget_gone((shown / MOMENTS) as Tick);
        let there = |history: &&RowHistory| {
            history.id >= ENTITIES && history.gone.is_none_or(|gone| shown < moment_of(gone))
        };
        let histories = self.replica.histories.iter().filter(there);
        let rows = histories.filter_map(|history| Some((history.id, drawn_row(history, shown, context)?)));
        view.populate(rows, context.content);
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
    /// `over`, every cue that is left comes at once.
    pub(super) fn show_events(&mut self, latest: Tick, over: bool, context: Context, view: &mut View) {
        let shown = self.playout.shown;
        self.events.release(if over { Moment::MAX } else { shown });
        self.events.take_cues(&mut view.cues);
        view.shots.clear();
        if !over {
            let carried =
                shown > moment_of(self.replica.tick) && context.settings.speculate || carry(context) > 0;
            let map = &context.level.map;
            let in_wall = |pos: Vec2| carried && map.tile(cell_of(pos)) == Tile::Solid;
            view.shots.extend(self.events.shots(shown).filter(|shot| !in_wall(shot.pos)));
            view.shots.extend(self.events.concealer.tracers(latest, context.seat));
        }
    }
}

/// How far things are carried on past their newest update.
fn carry(context: Context) -> Moment {
    moment_at(Micros::from(context.settings.extrapolation_ms) * MS)
}

/// Another hero's or an enemy's row as it is to be drawn.
fn drawn_row(history: &RowHistory, shown: Moment, context: Context) -> Option<Row> {
    let Context { settings, level, .. } = context;
    if settings.updates.modelled() {
        let converge = moment_at(Micros::from(settings.converge_ms) * MS);
        return converged(history, shown, converge, &level.strategies);
    }
    let mut row = row_at(history, shown, settings.interpolation_curve, carry(context))?;
    let (last, drawn) = (position(&history.latest().row), position(&row));
    if is_hero(history.id) && shown > moment_of(history.latest().tick) && drawn.y > last.y {
        // Carried forward, a falling hero still lands.
        let above = Vec2::new(drawn.x, last.y);
        let fall = Body::standing(above).clearance(&level.map, (drawn.y - last.y).min(px(1024)));
        set_position(&mut row, above + Vec2::new(0, fall));
    }
    Some(row)
}
