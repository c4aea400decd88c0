//! What a plan's rounds ask of a player, and so what its tutorial teaches.

use snapback_shared::content::enemy::Attack;
use snapback_shared::content::level::Level;
use snapback_shared::content::weapon::Handling;
use snapback_shared::physics::map::{TILE, Tile};
use snapback_shared::protocol::step::Syllabus;
use snapback_shared::settings::Settings;
use snapback_shared::sim::mode::Mode;

use super::Plan;

/// The tiles of a level's row.
fn row(level: &Level, row: i32) -> impl Iterator<Item = Tile> {
    (0..level.map.size().x / TILE).map(move |column| level.map.tile((column, row)))
}

impl Plan {
    /// All that any seat meets in any round. It is the same for every group, or the groups would differ in their training.
    pub fn syllabus(&self) -> Syllabus {
        let mut met: Vec<&Settings> = self.practice.iter().chain(&self.conditions).flatten().collect();
        met.sort_by_key(|seat| (&seat.level, &seat.weapons, seat.watched_track().is_some()));
        met.dedup_by_key(|seat| (&seat.level, &seat.weapons, seat.watched_track().is_some()));
        let mut syllabus = Syllabus::default();
        for seat in met {
            self.add_to_syllabus(&mut syllabus, seat);
        }
        syllabus
    }

    fn add_to_syllabus(&self, syllabus: &mut Syllabus, seat: &Settings) {
        let content = &self.content;
        let (Ok(level), Ok(loadout)) = (content.level_named(&seat.level), content.loadout(seat)) else {
            return;
        };
        let level = &content.levels[level];
        let rules = Mode::of(seat, content).rules();
        if !rules.hero {
            return;
        }
        if !rules.targets {
            let rows = level.map.size().y / TILE;
            let shoots = |enemy: usize| content.enemies[enemy].attack != Attack::None;
            syllabus.moves = true;
            syllabus.platforms |= (0..rows).flat_map(|y| row(level, y)).any(|tile| tile == Tile::Platform);
            syllabus.pits |= row(level, rows - 1).any(|tile| tile == Tile::Open);
            syllabus.bullets |=
                rules.boss || rules.rivals || level.spawns.iter().any(|spawn| shoots(spawn.enemy));
            syllabus.boss |= rules.boss;
        }
        // A race with no enemies has nothing to shoot at.
        if !rules.weapons || rules.finish && !level.has_enemies() {
            return;
        }
        for (_, weapon) in content.weapons.iter().enumerate().filter(|(slot, _)| loadout >> slot & 1 == 1) {
            match weapon.handling() {
                Handling::Gun => syllabus.gun = true,
                Handling::Scope => syllabus.scope = true,
                Handling::Lob => syllabus.lob = true,
            }
        }
    }
}
