//! A level: its map, its goal and the waves that meet the heroes as they advance.

use std::sync::OnceLock;

use super::learned::Path;
use super::routes::Routes;
use super::sprite::Sprite;
use crate::document::{self, Node, Problem, unknown};
use crate::physics::geometry::{Vec2, px};
use crate::physics::map::{Cell, Map, cell_of_feet, centre_of, feet_in};
use crate::time::{Tick, ticks_in_ms};

/// The most enemies that a level's waves can bring.
const MAX_SPAWNS: usize = 5000;
/// Progress at the goal.
pub const FULL_PROGRESS: i32 = 1000;
/// A hero passes a gate when its middle comes this near.
pub const GATE_REACH: i32 = px(28);
/// The size of a level of targets. The view covers it, and so never moves under the pointer.
const RANGE_SIZE: Vec2 = Vec2::from_px(640, 352);
/// The sprites of a theme, each called `THEME_PART`.
pub const THEME_PARTS: [&str; 10] =
    ["fill", "top", "bottom", "left", "right", "platform", "prop", "sky", "far", "near"];

/// What ends a level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Only the timer: a place to practise, with unlimited ammunition.
    None,
    /// Only the timer. Heroes can hit each other, and score their kills.
    FreeForAll,
    /// The same, for two.
    Duel,
    /// Being the first to run some laps.
    Laps {
        /// The places to pass in turn; the last ends a lap.
        gates: Vec<Vec2>,
        /// How many laps.
        laps: u32,
    },
    /// Being the first to score ten of each action. Nobody has a weapon.
    Interactions,
    /// Shooting one target after another.
    Targets {
        /// The kind of enemy that stands for them.
        enemy: usize,
    },
    /// Killing the boss.
    Boss {
        /// Its kind.
        enemy: usize,
        /// Its centre.
        place: Vec2,
        /// The progress at which it appears.
        progress: i32,
    },
}

/// Where a wave's enemy appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entrance {
    /// Just outside the leading hero's view, on the right.
    Right,
    /// Likewise, on the left.
    Left,
    /// Likewise, above.
    Above,
    /// At a marker.
    Place(Vec2),
}

/// One enemy of a wave.
#[derive(Clone, Debug)]
pub struct Spawn {
    /// The progress that sets its wave off.
    pub progress: i32,
    /// How long after that it appears.
    pub delay: Tick,
    /// Its kind.
    pub enemy: usize,
    /// Where it appears.
    pub entrance: Entrance,
    /// How long after its death it comes back, if it does.
    pub again: Option<Tick>,
}

/// A level.
#[derive(Clone, Debug)]
pub struct Level {
    /// Its file's name, without the ending.
    pub name: String,
    /// Its name on screen.
    pub title: String,
    /// The start of its tiles' and backdrop's sprite names.
    pub theme: String,
    /// The tiles.
    pub map: Map,
    /// The file, and the line in it on which the map starts.
    pub source: (String, usize),
    /// Where heroes' feet start.
    pub starts: Vec<Vec2>,
    /// What ends it.
    pub goal: Goal,
    /// Every enemy of every wave, by progress.
    pub spawns: Vec<Spawn>,
    /// The paths that heroes usually take, if any have been learned.
    pub strategies: Vec<Path>,
    progress: Vec<Option<i32>>,
    routes: OnceLock<Routes>,
}

impl Level {
    /// How far along the way from the start to the goal a cell is, from 0 to [`FULL_PROGRESS`].
    pub fn progress_in(&self, cell: Cell) -> Option<i32> {
        *self.progress.get(self.map.index(cell)?)?
    }

    /// Its walks, jumps and drops, which are worked out on first use.
    pub fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| Routes::of(&self.map))
    }

    /// Whether any enemy ever comes.
    pub fn has_enemies(&self) -> bool {
        !self.spawns.is_empty() || matches!(self.goal, Goal::Boss { .. } | Goal::Targets { .. })
    }

    /// Where a seat's hero starts.
    pub fn start(&self, seat: usize) -> Vec2 {
        self.starts[seat % self.starts.len()]
    }

    fn marker(&self, node: &Node) -> Result<Vec<Cell>, Problem> {
        let cells: Vec<Cell> =
            node.text()?.trim().parse().map_or(Vec::new(), |letter| self.map.marked(letter).collect());
        if cells.is_empty() {
            return Err(
                node.complaint(format!("must be a marker on the map, and `{}` is not one", node.text()?))
            );
        }
        Ok(cells)
    }

    /// The progress of the marker under `at`, or 0 without one.
    fn trigger(&self, node: &Node) -> Result<i32, Problem> {
        let Some(at) = node.get("at") else { return Ok(0) };
        let progress = self.marker(at)?.into_iter().filter_map(|cell| self.progress_in(cell)).min();
        progress.ok_or_else(|| {
            at.complaint("is never reached: it is walled off, or the level has no boss to advance toward")
        })
    }

    fn read_boss(&mut self, node: &Node, map: &Node, enemies: &[&str]) -> Result<(), Problem> {
        node.only(&["enemy", "at"])?;
        let [cell] = self.map.marked('B').collect::<Vec<_>>()[..] else {
            return Err(map.complaint("needs exactly one `B`, at the centre of the boss"));
        };
        let steps = self.map.steps_to(cell);
        let whole = self.map.index(cell_of_feet(self.starts[0])).and_then(|index| steps[index]);
        let whole = whole.ok_or_else(|| map.problem("walls shut the boss off from the start"))?.max(1) as i32;
        let progress = |left: u32| (whole - left as i32).max(0) * FULL_PROGRESS / whole;
        self.progress = steps.into_iter().map(|left| left.map(progress)).collect();
        let enemy = node.need("enemy")?.one_of("enemy", enemies.iter().copied())?;
        self.goal = Goal::Boss { enemy, place: centre_of(cell), progress: self.trigger(node)? };
        Ok(())
    }

    fn read_wave(&mut self, node: &Node, enemies: &[&str]) -> Result<(), Problem> {
        node.only(&["at", "enemy", "count", "every_ms", "after_ms", "from", "again_ms"])?;
        let sides = [("right", Entrance::Right), ("left", Entrance::Left), ("above", Entrance::Above)];
        let entrances = match node.get("from") {
            None => vec![Entrance::Right],
            Some(from) if from.text()?.trim().chars().count() == 1 => {
                self.marker(from)?.into_iter().map(|cell| Entrance::Place(centre_of(cell))).collect()
            }
            Some(from) => vec![from.read(|text| document::choice(text, &sides))?],
        };
        let time =
            |key, default| Ok::<_, Problem>(ticks_in_ms(node.int_or(key, default, 0..=600_000)? as u32));
        let progress = self.trigger(node)?;
        let after = time("after_ms", 0)?;
        let every = time("every_ms", 600)?;
        let enemy = node.need("enemy")?.one_of("enemy", enemies.iter().copied())?;
        let again = node.optional("again_ms", |_| time("again_ms", 0))?;
        let count = node.int_or("count", 1, 1..=200)? as u32;
        if self.spawns.len() + count as usize * entrances.len() > MAX_SPAWNS {
            return Err(node.problem(format!("a level's waves can bring at most {MAX_SPAWNS} enemies")));
        }
        for delay in (0..count).map(|index| after + index * every) {
            self.spawns.extend(entrances.iter().map(|&entrance| Spawn {
                progress,
                delay,
                enemy,
                entrance,
                again,
            }));
        }
        Ok(())
    }
}

fn starts(map: &Map, node: &Node) -> Result<Vec<Vec2>, Problem> {
    let stand = |(column, row): Cell| {
        let ground = map.landing((column, row)).filter(|&below| map.standable(below));
        let cause = "this `S` needs ground below it, and two tiles of headroom";
        ground.map(feet_in).ok_or_else(|| node.problem_below(row as usize, cause))
    };
    let starts: Vec<Vec2> = map.marked('S').map(stand).collect::<Result<_, _>>()?;
    if starts.is_empty() {
        return Err(node.complaint("has no start; mark one with `S`"));
    }
    Ok(starts)
}

/// What a level's `goal` can say.
#[derive(Clone, Copy, PartialEq)]
enum GoalWord {
    Boss,
    None,
    FreeForAll,
    Duel,
    Laps,
    Interactions,
    Targets,
}

const GOAL_WORDS: [(&str, GoalWord); 7] = [
    ("boss", GoalWord::Boss),
    ("none", GoalWord::None),
    ("free-for-all", GoalWord::FreeForAll),
    ("duel", GoalWord::Duel),
    ("laps", GoalWord::Laps),
    ("interactions", GoalWord::Interactions),
    ("targets", GoalWord::Targets),
];

/// The goal that the level states. That of a boss is filled in from its own table.
fn goal(root: &Node, map: &Map, enemies: &[&str]) -> Result<Goal, Problem> {
    let stated = root.optional("goal", |node| node.read(|text| document::choice(text, &GOAL_WORDS)))?;
    let stated = stated.unwrap_or(GoalWord::None);
    if let Some(node) = root.get("goal")
        && (stated == GoalWord::Boss) != root.get("boss").is_some()
    {
        return Err(node.complaint("must be `boss` if, and only if, the level has a [boss] table"));
    }
    if let Some(node) = root.get("laps")
        && stated != GoalWord::Laps
    {
        return Err(node.complaint("has no effect without `goal = \"laps\"`"));
    }
    Ok(match stated {
        GoalWord::Boss | GoalWord::None => Goal::None,
        GoalWord::FreeForAll => Goal::FreeForAll,
        GoalWord::Duel => Goal::Duel,
        GoalWord::Interactions => Goal::Interactions,
        GoalWord::Targets => {
            let enemy = enemies.iter().position(|&name| name == "target");
            let fits = map.size() == RANGE_SIZE && root.get("wave").is_none();
            let cause = "needs a map of 40 by 22 tiles, which is one view, no waves, and the enemy `target`";
            Goal::Targets { enemy: enemy.filter(|_| fits).ok_or(root.need("goal")?.complaint(cause))? }
        }
        GoalWord::Laps => {
            let marked: Vec<char> =
                map.markers().iter().map(|&(letter, _)| letter).filter(char::is_ascii_digit).collect();
            let gates: Vec<Vec2> =
                ('1'..='9').map_while(|digit| map.marked(digit).next()).map(centre_of).collect();
            if gates.len() < 2 || gates.len() != marked.len() {
                return Err(root
                    .need("map")?
                    .complaint("needs its gates marked 1, 2 and so on, once each, in the order of a lap"));
            }
            Goal::Laps { gates, laps: root.int_or("laps", 3, 1..=1000)? as u32 }
        }
    })
}

fn theme(root: &Node, sprites: &[Sprite]) -> Result<String, Problem> {
    let Some(node) = root.get("theme") else { return Ok("scrap".into()) };
    let theme = node.text()?.trim().to_lowercase();
    let lacks = |part: &str| sprites.iter().all(|sprite| sprite.name != format!("{theme}_{part}"));
    match THEME_PARTS.iter().find(|part| lacks(part)) {
        Some(&"fill") => {
            let themes = sprites.iter().filter_map(|sprite| sprite.name.strip_suffix("_fill"));
            Err(node.problem(unknown("theme", &theme, themes)))
        }
        Some(part) => Err(node.problem(format!("this theme lacks the sprite `{theme}_{part}`"))),
        None => Ok(theme),
    }
}

pub(super) fn read(
    file: &str,
    name: &str,
    root: &Node,
    enemies: &[&str],
    sprites: &[Sprite],
) -> Result<Level, Problem> {
    root.only(&["title", "theme", "map", "goal", "laps", "boss", "wave"])?;
    let map_node = root.need("map")?;
    let map = Map::read(map_node)?;
    let mut level = Level {
        name: name.into(),
        title: root.optional("title", Node::text)?.unwrap_or(name).chars().take(40).collect(),
        theme: theme(root, sprites)?,
        source: (file.into(), map_node.line),
        starts: starts(&map, map_node)?,
        map,
        goal: Goal::None,
        spawns: Vec::new(),
        strategies: Vec::new(),
        progress: Vec::new(),
        routes: OnceLock::new(),
    };
    level.goal = goal(root, &level.map, enemies)?;
    let marked = level.map.marked('B').next();
    match (root.get("boss"), marked) {
        (Some(boss), _) => level.read_boss(boss, map_node, enemies)?,
        (None, Some((_, row))) => {
            return Err(map_node.problem_below(row as usize, "this `B` needs a [boss] table"));
        }
        (None, None) => {}
    }
    for wave in root.items_of("wave") {
        level.read_wave(wave, enemies)?;
    }
    level.spawns.sort_by_key(|spawn| spawn.progress);
    Ok(level)
}
