//! Whether a level can be won: where its boss is set off and fought from, and whether heroes can get there.

use super::Content;
use super::level::{Goal, Level};
use super::map::{Cell, cell_of};
use super::routes::{Spot, SpotId};
use crate::document::Problem;
use crate::sim::VIEW;
use crate::sim::flight::wall_entry;
use crate::sim::geometry::{Rect, Vec2};
use crate::sim::movement::{hit_box, shoulder};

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
        let (kind, crouched) = (&content.enemies[enemy], !self.map.standable(spot.cell));
        let (body, gun) = (Rect { centre: place, half: kind.half }, shoulder(spot.feet(), crouched));
        let swept = Rect { half: kind.half + Vec2::new(kind.sway, kind.swing), ..body };
        let gap = body.gap_to(gun);
        let mut marks = [place].into_iter().chain(kind.weak_points.iter().map(|point| place + point.offset));
        gap.x <= range.x
            && gap.y <= range.y
            && !swept.overlaps(hit_box(spot.feet(), crouched))
            && marks.any(|mark| wall_entry(&self.map, gun, mark).is_none())
    }

    /// Checks that from every start a hero can get to where the boss appears, and on to where it can be shot.
    /// A level without a boss always passes.
    pub fn check_reachable(&self, content: &Content) -> Result<(), Problem> {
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
        starts.find(|&start| !winning[start]).map_or(Ok(()), |start| Err(self.dead_end(start)))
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
        Problem::at(&self.source.0, self.source.1 + row.max(0) as usize, cause)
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

    /// Checks a level whose map starts on line 2, and whose boss appears at `z`.
    fn check(rows: &[String]) -> Result<(), Problem> {
        let level = format!("map = '''\n{}\n'''\n[boss]\nenemy = 'dot'\nat = 'z'", rows.join("\n"));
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
