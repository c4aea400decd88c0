//! Update policies: when a viewer is sent another hero or an enemy, and what it draws in between. Each technique
//! is a file. Events are never thinned, and the server makes a lost update good whatever the policy.

mod dead_reckoning;
mod hybrid_strategy;
mod vfc;

pub use dead_reckoning::{converged, modelled};
pub use hybrid_strategy::guided;

use crate::content::learned::Path;
use crate::content::vfc::VfcTable;
use crate::physics::command::Buttons;
use crate::physics::geometry::Vec2;
use crate::protocol::rows::{self, Row, RowId};
use crate::settings::{Settings, Updates};
use crate::sim::Seat;
use crate::sim::World;
use crate::time::Tick;

/// What the server remembers of the last update of one entity to one viewer.
#[derive(Clone, Copy, Debug)]
pub struct Sent {
    /// When it was made.
    pub tick: Tick,
    /// What it said.
    pub row: Row,
    /// When the entity was last considered.
    considered: Tick,
    /// The model's error since, summed over ticks.
    error_ticks: i64,
    /// The changes held back since.
    skips: u32,
}

impl Sent {
    /// An update that has just been made.
    pub fn new(tick: Tick, row: Row) -> Self {
        Self { tick, row, considered: tick, error_ticks: 0, skips: 0 }
    }
}

/// One viewer's policy, for one snapshot.
pub struct Policy<'a> {
    settings: &'a Settings,
    /// The table of vector-field consistency that holds for this viewer now.
    table: Option<&'a VfcTable>,
    paths: &'a [Path],
    eye: Vec2,
    gaze: i32,
    /// Whether the round is a clip.
    watching: bool,
}

impl<'a> Policy<'a> {
    /// The policy of the viewer in `seat`; `None` if it is sent every change.
    pub fn of(world: &'a World, seat: Seat, settings: &'a Settings) -> Option<Self> {
        let hero = &world.heroes[seat];
        let content = &*world.content;
        let is_scoped = hero.held.has(Buttons::SCOPE) && content.weapons[usize::from(hero.arms.weapon)].scope;
        let [normal, scoped] = &content.vfc;
        (settings.updates != Updates::Full).then(|| Self {
            settings,
            table: if settings.updates == Updates::VfcFov && is_scoped { scoped } else { normal }.as_ref(),
            paths: if settings.updates == Updates::HybridStrategy { &world.level().strategies } else { &[] },
            eye: hero.shoulder(),
            gaze: (hero.aim - hero.shoulder()).angle(),
            watching: !world.rules().hero,
        })
    }

    /// Whether an entity that is now `row` must be sent at `tick`.
    #[inline]
    pub fn due(&self, tick: Tick, id: RowId, row: &Row, sent: &mut Sent) -> bool {
        match self.settings.updates {
            _ if !rows::same_life(id, row, &sent.row) => true,
            Updates::Vfc | Updates::VfcFov => vfc::due(self, tick, row, sent),
            Updates::DeadReckoning | Updates::HybridStrategy => {
                dead_reckoning::due(self, tick, id, row, sent)
            }
            Updates::Full => *row != sent.row,
        }
    }

    /// The row to send for an entity that is now `row`.
    #[inline]
    pub fn update(&self, id: RowId, row: &Row) -> Row {
        if self.paths.is_empty() { *row } else { hybrid_strategy::guided(id, row, self.paths) }
    }
}
