//! Which settings have nothing to act on in a round's game.

use super::mode::Mode;
use crate::content::Content;
use crate::settings::{OF_TARGETS, Settings};

/// Settings that do nothing, and the words that say when.
pub type Idle = (&'static [&'static str], &'static str);

const OF_HERO: [&str; 7] =
    ["prediction", "local_delay_ms", "input_buffer_ms", "lives", "knockback", "show_ghost", "response_patch"];
const OF_WEAPONS: [&str; 5] = ["weapons", "time_warp_ms", "conceal", "aim_assist_pct", "hitscan"];
const OF_UPDATES: [&str; 5] =
    ["updates", "threshold_px", "threshold_px_s", "strategy_threshold_px", "converge_ms"];

/// The settings that do nothing in the game that a seat plays, whatever else changes within the round.
pub fn idle_in_game(seat: &Settings, content: &Content, players: usize) -> Vec<Idle> {
    let level = content.level_named(&seat.level).ok().map(|level| &content.levels[level]);
    let enemies = level.is_none_or(|level| level.has_enemies());
    let paths = level.is_none_or(|level| !level.strategies.is_empty());
    let rules = Mode::of(seat, content).rules();
    let cases: [(bool, Idle); 9] = [
        (players == 1, (&["equalize"], "with one player")),
        (!rules.targets, (&OF_TARGETS, "on a level other than `range`")),
        (rules.targets, (&["target_scale_pct", "enemy_pace_pct", "knockback", "lives"], "on the range")),
        (!enemies, (&["target_scale_pct", "enemy_pace_pct", "aim_assist_pct"], "on a level with no enemies")),
        (!enemies && !rules.rivals, (&["knockback"], "where nothing can hit the hero")),
        (!enemies && rules.hero && players == 1, (&OF_UPDATES, "where there is nobody else to send")),
        (!paths, (&["strategy_threshold_px"], "on a level with no paths")),
        (!rules.hero, (&OF_HERO, "in a clip, whose viewers have no hero")),
        (!rules.weapons, (&OF_WEAPONS, "in a game without weapons")),
    ];
    cases.into_iter().filter_map(|(holds, idle)| holds.then_some(idle)).collect()
}
