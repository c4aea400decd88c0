//! What a mode declares: what it allows, and what it adds to a tick.

use crate::content::level::Level;
use crate::physics::command::Command;
use crate::physics::geometry::Vec2;
use crate::settings::Settings;
use crate::sim::{Seat, World};

/// One mode's rules.
pub struct Rules {
    /// What players do, as a paper's methods would say it.
    pub task: &'static str,
    /// Each player has a hero.
    pub hero: bool,
    /// Heroes have weapons.
    pub weapons: bool,
    /// Heroes do the actions of the interaction game.
    pub actions: bool,
    /// Heroes are on one side.
    pub partners: bool,
    /// Heroes can hit each other.
    pub rivals: bool,
    /// There is a way to a boss, and a fight with it.
    pub boss: bool,
    /// Targets appear one at a time, and nothing hurts the hero.
    pub targets: bool,
    /// Players can complete the round before its time is up.
    pub finish: bool,
    /// Whether a seat has won, where seats compete.
    pub(in crate::sim) won: Option<fn(&World, Seat) -> bool>,
    /// Refuses a number of players.
    pub(in crate::sim) check_players: fn(&Level, usize) -> Result<(), String>,
    /// Changes a new world.
    pub(in crate::sim) set_up: fn(&mut World, &[Settings]),
    /// Begins a tick, with each seat's command.
    pub(in crate::sim) before_moves: fn(&mut World, &[Command]),
    /// Follows the move of each living hero.
    pub(in crate::sim) after_move: fn(&mut World, Seat),
    /// What a hero's weapons get of its command.
    pub(in crate::sim) at_trigger: fn(&mut World, &Command) -> Command,
    /// Follows the level's waves.
    pub(in crate::sim) bring_enemies: fn(&mut World),
    /// Where a hero's next life begins.
    pub(in crate::sim) respawn_at: fn(&World, Seat) -> Vec2,
    /// Ends a tick, and says whether the round is completed.
    pub(in crate::sim) completed: fn(&mut World) -> bool,
}

impl Rules {
    /// Armed heroes with nothing to achieve. Each mode says how it differs.
    pub(super) const PLAIN: Self = Self {
        task: "",
        hero: true,
        weapons: true,
        actions: false,
        partners: false,
        rivals: false,
        boss: false,
        targets: false,
        finish: false,
        won: None,
        check_players: |_, _| Ok(()),
        set_up: |_, _| {},
        before_moves: |_, _| {},
        after_move: |_, _| {},
        at_trigger: |_, command| *command,
        bring_enemies: |_| {},
        respawn_at: another_start,
        completed: |_| false,
    };

    /// Whether seats have scores, and can win.
    pub fn scores(&self) -> bool {
        self.won.is_some()
    }
}

/// Each life begins at another of the level's starts, so that nobody can lie in wait.
fn another_start(world: &World, seat: Seat) -> Vec2 {
    world.level().start(seat + 7 * (world.heroes[seat].life as usize + 1))
}

/// Enemies are twice as strong against several partners as against one hero.
pub(super) fn strengthen_enemies(world: &mut World, seats: &[Settings]) {
    world.strength = if seats.len() > 1 { 2 } else { 1 };
}

/// A race is over once anyone has won it.
pub(super) fn anyone_won(world: &mut World) -> bool {
    (0..world.heroes.len()).any(|seat| world.won(seat) == Some(true))
}
