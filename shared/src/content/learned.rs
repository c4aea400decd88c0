//! What is learned from recorded rounds of a level: strategy paths, and tracks of inputs for a clip's runner.

use crate::document::{Node, Problem};
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{FARTHEST, UNITS, Vec2};
use crate::time::{MOMENTS, Moment, TICK_HZ, Tick};

/// A path has a point for each of this many ticks.
pub const PATH_STEP: Tick = 3;
/// The most paths for one level.
pub const MAX_PATHS: usize = 16;
/// The most points in a path: two minutes.
pub const MAX_POINTS: usize = 2400;
const MAX_TRACK_TICKS: usize = 3600 * TICK_HZ as usize;
const LETTERS: [(char, Buttons); 4] =
    [('L', Buttons::LEFT), ('R', Buttons::RIGHT), ('C', Buttons::CROUCH), ('J', Buttons::JUMP)];

/// A way that heroes usually take, at the pace at which they take it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path(Vec<Vec2>);

impl Path {
    /// Reads points written as `x,y x,y`, in pixels.
    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        let point = |word: &str| {
            let coordinate = |text: &str| {
                text.parse::<i32>().ok().filter(|value| value.unsigned_abs() < (FARTHEST / UNITS) as u32)
            };
            let pair = word.split_once(',').and_then(|(x, y)| coordinate(x).zip(coordinate(y)));
            pair.map(|(x, y)| Vec2::from_px(x, y))
                .ok_or_else(|| node.complaint(format!("has `{word}` where a point such as 120,48 should be")))
        };
        let points: Vec<Vec2> = node.text()?.split_whitespace().map(point).collect::<Result<_, _>>()?;
        if !(2..=MAX_POINTS).contains(&points.len()) {
            return Err(node.complaint(format!("must each have 2 to {MAX_POINTS} points")));
        }
        Ok(Self(points))
    }

    /// The path of a hero's position in each tick, unless those are too few.
    pub fn through(positions: impl Iterator<Item = Vec2>) -> Option<Self> {
        let pixel = |units: i32| (units + UNITS / 2).div_euclid(UNITS);
        let points = positions.step_by(PATH_STEP as usize).take(MAX_POINTS);
        let points: Vec<Vec2> = points.map(|pos| Vec2::from_px(pixel(pos.x), pixel(pos.y))).collect();
        (points.len() >= 2).then_some(Self(points))
    }

    /// The words for its points.
    pub fn write(&self) -> Vec<String> {
        self.0.iter().map(|point| format!("{},{}", point.x / UNITS, point.y / UNITS)).collect()
    }

    /// How long it takes.
    pub fn ticks(&self) -> Tick {
        (self.0.len() as Tick - 1) * PATH_STEP
    }

    /// Where it is at a moment. Past its end it goes straight on.
    pub fn at(&self, moment: Moment) -> Vec2 {
        const STEP: Moment = PATH_STEP as Moment * MOMENTS;
        let index = ((moment / STEP).max(0) as usize).min(self.0.len() - 2);
        let (from, to) = (self.0[index], self.0[index + 1]);
        let since = moment - index as Moment * STEP;
        from + (to - from).limited(1 << 12).scaled(since, STEP).limited(FARTHEST)
    }
}

/// The stored inputs of one run, which every viewer of a clip sees played.
#[derive(Clone, Debug)]
pub struct Track {
    /// Its name, for the `watch` setting.
    pub name: String,
    /// The level that it runs, from the first start.
    pub level: usize,
    /// The buttons of each tick.
    pub inputs: Vec<Buttons>,
}

/// The buttons of one word of a track, and for how many ticks they are held.
fn read_run(word: &str) -> Option<(Buttons, usize)> {
    let first_digit = word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len());
    let (letters, digits) = word.split_at(first_digit);
    let mut buttons = Buttons::NONE;
    for letter in letters.chars().filter(|&letter| letter != '.') {
        let (_, button) = LETTERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&letter))?;
        buttons |= *button;
    }
    let ticks = if digits.is_empty() { 1 } else { digits.parse().ok()? };
    Some((buttons, ticks))
}

impl Track {
    /// Reads words such as `R40 RJ .12`: the buttons, or a dot for none, and for how many ticks.
    pub(super) fn read(node: &Node, levels: &[&str]) -> Result<Self, Problem> {
        node.only(&["level", "inputs"])?;
        let written = node.need("inputs")?;
        let mut inputs = Vec::new();
        for word in written.text()?.split_whitespace() {
            let room = MAX_TRACK_TICKS - inputs.len();
            let Some((buttons, ticks)) = read_run(word).filter(|&(_, ticks)| ticks <= room) else {
                return Err(written.complaint(format!(
                    "has `{word}`; write the letters L, R, C, J or a dot, then ticks, for an hour at most"
                )));
            };
            inputs.resize(inputs.len() + ticks, buttons);
        }
        Ok(Self {
            name: node.identifier(&node.key)?,
            level: node.need("level")?.one_of("level", levels.iter().copied())?,
            inputs,
        })
    }

    /// The words for a hero's command in each tick.
    pub fn write(commands: &[Command]) -> Vec<String> {
        let buttons: Vec<Buttons> = commands
            .iter()
            .map(|command| command.held.among(Buttons::MOVING) | command.pressed.among(Buttons::JUMP))
            .collect();
        let word = |run: &[Buttons]| {
            let letters: String = LETTERS
                .iter()
                .filter(|&&(_, button)| run[0].has(button))
                .map(|&(letter, _)| letter)
                .collect();
            format!("{}{}", if letters.is_empty() { "." } else { &letters }, run.len())
        };
        buttons.chunk_by(|a, b| a == b).map(word).collect()
    }
}
