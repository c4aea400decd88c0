//! Whether a level can be won: where its gates are passed or its boss is fought, and whether heroes can get there.

use super::Content;
use super::level::{GATE_REACH, Goal, Level};
use super::routes::{Spot, SpotId};
use crate::document::Problem;
use crate::physics::VIEW;
use crate::physics::geometry::{Rect, Vec2};
use crate::physics::map::wall_entry;
use crate::physics::map::{Cell, cell_of};
use crate::physics::movement::{hit_box, shoulder};

/// A boss further than this from a hero's shoulder, across or up, is too far to fight.
pub const FIGHTING_RANGE: Vec2 = Vec2::new(VIEW.x / 2, VIEW.y / 2);

impl Level {
    /// Whether a hero who comes to this spot sets the boss off.
    pub fn wakes_boss(&self, spot: &Spot) -> bool {
        matches!(self.goal, Goal::Boss { progress, .. } if self.progress_in(spot.cell) >= Some(progress))
    }

    /// Whether a hero on this spot is out of the boss's way, within `range` of it, and has a clear shot.
    pub fn faces_boss(&self, spot: &Spot, range: Vec2, content: &Content) -> bool {
        let Goal::Boss { enemy, place, .. } = self.goal else { return false };
        let kind = &content.enemies[enemy];
        let crouched = !self.map.standable(spot.cell);
        let body = Rect { centre: place, half: kind.half };
        let gun = shoulder(spot.feet(), crouched);
        let swept = Rect { half: kind.half + Vec2::new(kind.sway, kind.swing), ..body };
        let gap = body.gap_to(gun);
        let mut marks = [place].into_iter().chain(kind.weak_points.iter().map(|point| place + point.offset));
        gap.x <= range.x
            && gap.y <= range.y
            && !swept.overlaps(hit_box(spot.feet(), crouched))
            && marks.any(|mark| wall_entry(&self.map, gun, mark).is_none())
    }

    /// The spot on which a hero is nearest a gate, if one passes it by standing there.
    pub fn spot_at_gate(&self, gate: Vec2) -> Option<SpotId> {
        let spots = &self.routes().spots;
        let off = |spot: &Spot| gate - hit_box(spot.feet(), false).centre;
        let near = (0..spots.len()).filter(|&spot| off(&spots[spot]).within(GATE_REACH));
        near.min_by_key(|&spot| off(&spots[spot]).length_squared())
    }

    /// Checks that each gate can be reached from the one before, and the first from every start too.
    fn check_gates(&self, gates: &[Vec2]) -> Result<(), Problem> {
        let routes = self.routes();
        let mut from: Vec<SpotId> =
            self.starts.iter().filter_map(|&feet| routes.spot_under(feet, &self.map)).collect();
        for (number, &gate) in (1..).zip(gates).chain([(1, &gates[0])]) {
            let fault = |cause: &str| self.problem_in(cell_of(gate), format!("gate {number} {cause}"));
            let to = self
                .spot_at_gate(gate)
                .ok_or_else(|| fault("is in mid-air; put it in one of the two tiles above some ground"))?;
            if from.iter().any(|&spot| !routes.reached_from([spot])[to]) {
                return Err(fault(
                    "cannot be reached from the start or the gate before it; a jump clears 4 tiles up or about 8 \
                     across, so add a platform or narrow the gap",
                ));
            }
            from = vec![to];
        }
        Ok(())
    }

    /// Checks that from every start a hero can get to where the boss appears, and on to where it can be shot, or
    /// else round the gates. A level with neither always passes.
    pub fn check_reachable(&self, content: &Content) -> Result<(), Problem> {
        if let Goal::Laps { gates, .. } = &self.goal {
            return self.check_gates(gates);
        }
        let Goal::Boss { place, .. } = self.goal else { return Ok(()) };
        let routes = self.routes();
        let posts = routes.spots.iter().map(|spot| self.faces_boss(spot, FIGHTING_RANGE, content));
        let posts: Vec<bool> = posts.collect();
        if !posts.contains(&true) {
            let cause = "the boss cannot be fought: no ground within half a view of it has a clear shot; \
                         move the `B`, or add a platform near it";
            return Err(self.problem_in(cell_of(place), cause.into()));
        }
        let armed = routes.leading_to(posts);
        let goals = routes.spots.iter().zip(armed).map(|(spot, armed)| armed && self.wakes_boss(spot));
        let winning = routes.leading_to(goals.collect());
        let mut starts = self.starts.iter().filter_map(|&feet| routes.spot_under(feet, &self.map));
        match starts.find(|&start| !winning[start]) {
            Some(stuck) => Err(self.dead_end(stuck)),
            None => Ok(()),
        }
    }

    /// Points at the furthest that a hero gets from `start`.
    fn dead_end(&self, start: SpotId) -> Problem {
        let routes = self.routes();
        let reached = routes.spots.iter().zip(routes.reached_from([start])).filter(|(_, reached)| *reached);
        let origin = routes.spots[start].cell;
        let furthest = reached.map(|(spot, _)| spot.cell).max_by_key(|&cell| self.progress_in(cell));
        let furthest = furthest.unwrap_or(origin);
        let cause = format!(
            "the boss cannot be reached: a hero from the start in column {} gets no further than column {} of \
             this row; a jump clears 4 tiles up or about 8 across, so add a platform or narrow the gap",
            origin.0 + 1,
            furthest.0 + 1
        );
        self.problem_in(furthest, cause)
    }

    fn problem_in(&self, (_, row): Cell, cause: String) -> Problem {
        let (file, map_line) = &self.source;
        Problem::at(file, map_line + row.max(0) as usize, cause)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Source;
    use super::*;

    const PARTS: &str = "
        [weapon.gun]
        damage = 1
        speed_px_s = 600
        interval_ms = 100
        clip = 1
        reserve = 1
        reload_ms = 100
        gun_sprite = 'dot'
        shot_sprite = 'dot'
        [enemy.dot]
        size_px = [8, 8]
        health = 1
        damage = 1
        movement = 'up-down'
        swing_px = 0";

    /// Checks a level whose map starts on line 2. Its boss, if it has one, appears at `z`.
    fn check(rows: &[String]) -> Result<(), Problem> {
        let map = rows.join("\n");
        let goal = if map.contains('B') { "[boss]\nenemy = 'dot'\nat = 'z'" } else { "goal = 'laps'" };
        let level = format!("map = '''\n{map}\n'''\n{goal}");
        let files =
            [("art", "[palette]\n[sprite.dot]\nframes = ['.']"), ("parts", PARTS), ("test.toml", &level)];
        let content =
            Content::read(files.map(|(file, text)| Source { file: file.into(), text: text.into() }).into())?;
        content.levels[0].check_reachable(&content)
    }

    fn drawn(map: &str) -> Result<(), Problem> {
        check(&map.split_whitespace().map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_wall_of_four_tiles_is_climbed_and_one_of_five_is_reported_where_it_stops_the_hero() {
        let wall = |height: usize| {
            let mut rows = vec!["........".to_string(), "....z..B".into()];
            rows.extend(vec!["...#####".to_string(); height - 1]);
            check(&[rows, vec!["S..#####".into(), "########".into()]].concat())
        };
        assert_eq!(wall(4), Ok(()));
        let problem = wall(5).unwrap_err();
        assert_eq!((problem.file.as_str(), problem.line), ("test.toml", Some(8)));
        assert!(problem.cause.contains("no further than column 3"), "{problem}");
    }

    #[test]
    fn a_pit_of_eight_tiles_is_jumped_and_one_of_twelve_is_not() {
        let pit = |width: usize| {
            check(&[format!("S..{}.z..B", ".".repeat(width)), format!("###{}#####", ".".repeat(width))])
        };
        assert_eq!(pit(8), Ok(()));
        assert!(pit(12).is_err());
    }

    #[test]
    fn crawling_and_dropping_count_as_ways_through() {
        let way = "S..#....  ...#....  ........  ######==  ........  B..z....  ########";
        assert_eq!(drawn(way), Ok(()));
    }

    #[test]
    fn a_lap_must_lead_back_to_its_first_gate() {
        let cliff = |tiles: usize| drawn(&format!(".... S1.. {} ##.2 ####", "##.. ".repeat(tiles - 1)));
        assert_eq!(cliff(4), Ok(()));
        assert!(cliff(5).unwrap_err().cause.contains("gate 1 cannot be reached"));
        assert!(drawn("..2. .... .... S1.. ####").unwrap_err().cause.contains("gate 2 is in mid-air"));
    }

    #[test]
    fn every_start_needs_a_way() {
        let well =
            |start: char| drawn(&format!("S....z.B {} ###{start}#### ########", "###.#### ".repeat(5)));
        assert_eq!(well('.'), Ok(()));
        assert!(well('S').unwrap_err().cause.contains("start in column 4"));
    }

    #[test]
    fn a_boss_too_high_to_shoot_is_reported_on_its_own_line() {
        let high = |tiles: usize| drawn(&format!(".... ...B {} S.z. ####", ".... ".repeat(tiles)));
        assert_eq!(high(8), Ok(()));
        assert_eq!(high(16).unwrap_err().line, Some(3));
    }
}
