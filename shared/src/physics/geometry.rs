//! Fixed-point positions, boxes and angles. `y` grows downward.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

/// Units in a pixel.
pub const UNITS: i32 = 16;
/// Angle steps in a full turn. Angle 0 points right, and a quarter turn points down.
pub const TURN: i32 = 4096;
/// The whole of a segment, and the value of `sin` at a quarter turn.
pub const ONE: i32 = 1 << 14;
/// No position is farther than this from the origin, which keeps all arithmetic from overflowing.
pub const FARTHEST: i32 = 1 << 22;

/// Pixels as units.
pub const fn px(pixels: i32) -> i32 {
    pixels * UNITS
}

/// A point or a displacement, in units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub struct Vec2 {
    /// Rightward.
    pub x: i32,
    /// Downward.
    pub y: i32,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(0, 0);

    /// From units.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// From pixels.
    pub const fn from_px(x: i32, y: i32) -> Self {
        Self::new(px(x), px(y))
    }

    /// The vector of this angle and length.
    pub fn polar(angle: i32, length: i32) -> Self {
        Self::new(sin(angle + TURN / 4), sin(angle)).scaled(length, ONE)
    }

    /// Multiplied by a fraction, without overflow on the way.
    pub fn scaled(self, numerator: i32, denominator: i32) -> Self {
        let scale = |value: i32| (i64::from(value) * i64::from(numerator) / i64::from(denominator)) as i32;
        Self::new(scale(self.x), scale(self.y))
    }

    /// Each coordinate held within plus or minus `limit`.
    pub fn limited(self, limit: i32) -> Self {
        Self::new(self.x.clamp(-limit, limit), self.y.clamp(-limit, limit))
    }

    /// The squared length, which is exact.
    pub fn length_squared(self) -> i64 {
        i64::from(self.x).pow(2) + i64::from(self.y).pow(2)
    }

    /// The length, rounded down.
    pub fn length(self) -> i32 {
        (self.length_squared() as u64).isqrt() as i32
    }

    /// Whether the length is at most `limit`.
    pub fn within(self, limit: i32) -> bool {
        self.length_squared() <= i64::from(limit).pow(2)
    }

    /// The nearest angle, from 0 up to [`TURN`].
    pub fn angle(self) -> i32 {
        if self == Self::ZERO {
            return 0;
        }
        let (x, y) = (i64::from(self.x).abs(), i64::from(self.y).abs());
        // It is found within an eighth of a turn, and then mirrored.
        let is_steep = y > x;
        let (run, rise) = if is_steep { (y, x) } else { (x, y) };
        let past = |angle: usize| i64::from(SINES[angle]) * run - i64::from(SINES[QUARTER - angle]) * rise;
        // The angle that it has passed, or the one before. Of two that are as near, it takes the one nearer the horizontal.
        let low = usize::from(ARCTANGENTS[(rise * SLOPES / run) as usize]);
        let low = low + usize::from(past(low + 1) <= 0);
        let nearest = low + usize::from(i64::from(is_steep) - past(low) > past(low + 1));
        let first = if is_steep { QUARTER - nearest } else { nearest } as i32;
        let upper = if self.x < 0 { TURN / 2 - first } else { first };
        if self.y < 0 { (TURN - upper) % TURN } else { upper }
    }
}

impl Add for Vec2 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vec2 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec2 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vec2 {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<i32> for Vec2 {
    type Output = Self;
    fn mul(self, factor: i32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<i32> for Vec2 {
    type Output = Self;
    fn div(self, divisor: i32) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

const QUARTER: usize = TURN as usize / 4;

/// A quarter wave, from its Taylor series in 30-bit fixed point.
static SINES: [i32; QUARTER + 1] = {
    const HALF_PI: i64 = 1_686_629_713;
    let mut table = [0; QUARTER + 1];
    let mut index = 0;
    while index <= QUARTER {
        let x = HALF_PI * index as i64 / QUARTER as i64;
        let (mut term, mut sum, mut power) = (x, x, 1);
        while power < 13 {
            term = -((((term * x) >> 30) * x) >> 30) / ((power + 1) * (power + 2));
            sum += term;
            power += 2;
        }
        table[index] = ((sum + (1 << 15)) >> 16) as i32;
        index += 1;
    }
    table
};

/// Slopes from 0 to 1 are told apart in so many steps, each of which is less than one unit of angle.
const SLOPES: i64 = 1024;

/// For each of those slopes, the largest angle that is no steeper.
static ARCTANGENTS: [u16; SLOPES as usize + 1] = {
    let mut table = [0; SLOPES as usize + 1];
    let (mut slope, mut angle) = (0, 0);
    while slope <= SLOPES {
        while SINES[angle + 1] as i64 * SLOPES <= SINES[QUARTER - angle - 1] as i64 * slope {
            angle += 1;
        }
        table[slope as usize] = angle as u16;
        slope += 1;
    }
    table
};

/// The sine of an angle, in parts of [`ONE`].
pub fn sin(angle: i32) -> i32 {
    let angle = angle.rem_euclid(TURN) as usize;
    let half = angle % (2 * QUARTER);
    let value = SINES[half.min(2 * QUARTER - half)];
    if angle < 2 * QUARTER { value } else { -value }
}

/// An upright box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// Its middle.
    pub centre: Vec2,
    /// Half its width and height.
    pub half: Vec2,
}

impl Rect {
    /// Larger by `margin` on every side.
    pub fn grown(self, margin: i32) -> Self {
        Self { half: self.half + Vec2::new(margin, margin), ..self }
    }

    /// The smallest box around both.
    pub fn joined(self, other: Self) -> Self {
        let (low, high) = (self.centre - self.half, self.centre + self.half);
        let (other_low, other_high) = (other.centre - other.half, other.centre + other.half);
        let low = Vec2::new(low.x.min(other_low.x), low.y.min(other_low.y));
        let high = Vec2::new(high.x.max(other_high.x), high.y.max(other_high.y));
        Self { centre: (low + high) / 2, half: (high - low + Vec2::new(1, 1)) / 2 }
    }

    /// Whether a point is inside or on the edge.
    pub fn contains(self, point: Vec2) -> bool {
        let apart = point - self.centre;
        apart.x.abs() <= self.half.x && apart.y.abs() <= self.half.y
    }

    /// Whether the two touch.
    pub fn overlaps(self, other: Self) -> bool {
        Self { half: self.half + other.half, ..self }.contains(other.centre)
    }

    /// How far outside a point lies, along each axis.
    pub fn gap_to(self, point: Vec2) -> Vec2 {
        let apart = point - self.centre;
        Vec2::new((apart.x.abs() - self.half.x).max(0), (apart.y.abs() - self.half.y).max(0))
    }

    /// Where the segment first touches the box, in parts of [`ONE`].
    pub fn entry(self, from: Vec2, to: Vec2) -> Option<i32> {
        let (start, step) = (from - self.centre, to - from);
        let axes = [(start.x, step.x, self.half.x), (start.y, step.y, self.half.y)];
        if axes
            .iter()
            .any(|&(start, step, half)| start.min(start + step) > half || start.max(start + step) < -half)
        {
            return None;
        }
        let (mut enter, mut leave) = (0, i64::from(ONE));
        for (start, step, half) in axes.into_iter().filter(|axis| axis.1 != 0) {
            let at = |side: i32| i64::from(side - start) * i64::from(ONE) / i64::from(step);
            let (a, b) = (at(-half), at(half));
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        (enter <= leave).then_some(enter as i32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sines_match_known_values() {
        assert_eq!(
            [sin(0), sin(TURN / 8), sin(TURN / 4), sin(TURN / 2), sin(-TURN / 4)],
            [0, 11585, ONE, 0, -ONE]
        );
    }

    #[test]
    fn every_angle_is_recovered_from_its_vector() {
        for angle in 0..TURN {
            assert_eq!(Vec2::polar(angle, ONE).angle(), angle);
        }
    }

    #[test]
    fn an_angle_is_the_nearest_of_all_and_a_tie_goes_to_the_horizontal() {
        let [sine, cosine] = [0, TURN / 4].map(|shift| move |angle: i32| sin(angle + shift));
        let ties = (0..TURN / 4).map(|at| Vec2::new(cosine(at) + cosine(at + 1), sine(at) + sine(at + 1)));
        let grid = (1..3600).map(|index| Vec2::new(index % 60 * 37, index / 60 * 41));
        for vector in ties.chain(grid) {
            let off = |&angle: &i32| (sine(angle) * vector.x - cosine(angle) * vector.y).abs();
            assert_eq!(Some(vector.angle()), (0..=TURN / 4).min_by_key(off), "{vector:?}");
        }
    }

    #[test]
    fn a_segment_enters_a_box_at_its_near_side_and_misses_past_a_corner() {
        let rect = Rect { centre: Vec2::new(60, 0), half: Vec2::new(10, 10) };
        assert_eq!(rect.entry(Vec2::ZERO, Vec2::new(100, 0)), Some(ONE / 2));
        assert_eq!(rect.entry(Vec2::new(60, 0), Vec2::new(60, 0)), Some(0));
        assert_eq!(rect.entry(Vec2::new(40, 5), Vec2::new(55, 20)), None);
    }
}
