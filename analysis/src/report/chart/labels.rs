//! Finds a place for each point's label. None is ever left out: where points crowd, labels move away from them.

use std::f64::consts::TAU;

pub(super) const LABEL_PX: f64 = 11.0;
/// Half the side of the square that a marker takes up.
const MARKER: f64 = 5.0;
const DIRECTIONS: u32 = 24;
const DISTANCES: u32 = 40;
const DISTANCE_STEP: f64 = 5.0;

pub(super) type Point = (f64, f64);

/// A marker, and the width of its label: 0 if it has none.
pub(super) struct Anchor {
    pub at: Point,
    pub label_width: f64,
}

/// A label's middle, and the line from its marker's edge to its own.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub centre: Point,
    pub leader: [Point; 2],
}

#[derive(Clone, Copy)]
struct Area {
    centre: Point,
    half: Point,
}

impl Area {
    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.half.0 + other.half.0
            && (self.centre.1 - other.centre.1).abs() < self.half.1 + other.half.1
    }

    fn is_crossed_by(&self, [from, to]: [Point; 2]) -> bool {
        let along = |step: u32| {
            let share = f64::from(step) / 24.0;
            (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
        };
        (1..=24).any(|step| self.overlaps(&Self { centre: along(step), half: (0.0, 0.0) }))
    }
}

/// Every place that is tried for a label, with its distance from the marker, the nearest first.
fn candidates(at: Point, half: Point) -> impl Iterator<Item = (f64, Placed)> {
    (1..=DISTANCES).flat_map(move |step| {
        (0..DIRECTIONS).map(move |turn| {
            let distance = MARKER + 2.0 + DISTANCE_STEP * f64::from(step);
            let (dy, dx) = (TAU * (f64::from(turn) / f64::from(DIRECTIONS) - 0.125)).sin_cos();
            let out = |length: f64| (at.0 + dx * length, at.1 + dy * length);
            let to_middle = (half.0 / dx.abs()).min(half.1 / dy.abs());
            (
                distance,
                Placed { centre: out(distance + to_middle), leader: [out(MARKER - 1.0), out(distance)] },
            )
        })
    })
}

/// A place for each anchor that has a label, within the plot between two corners. Covering something costs far more
/// than any distance, and a line through something costs a little.
pub(super) fn place(anchors: &[Anchor], top_left: Point, bottom_right: Point) -> Vec<Option<Placed>> {
    let markers: Vec<Area> =
        anchors.iter().map(|anchor| Area { centre: anchor.at, half: (MARKER, MARKER) }).collect();
    let mut labels: Vec<(Area, [Point; 2])> = Vec::new();
    let mut place_one = |anchor: &Anchor| {
        let half = (anchor.label_width / 2.0 + 1.5, LABEL_PX / 2.0 + 1.0);
        let cost = |distance: f64, placed: Placed| {
            let area = Area { centre: placed.centre, half };
            let (x, y) = placed.centre;
            let inside = (top_left.0 + half.0..=bottom_right.0 - half.0).contains(&x)
                && (top_left.1 + half.1..=bottom_right.1 - half.1).contains(&y);
            let others = || markers.iter().chain(labels.iter().map(|(area, _)| area));
            let mut covered = others().filter(|other| other.overlaps(&area)).count();
            if !inside {
                covered += 10;
            }
            let crossed =
                others().filter(|other| other.centre != anchor.at && other.is_crossed_by(placed.leader));
            let crossings =
                crossed.count() + labels.iter().filter(|(_, leader)| area.is_crossed_by(*leader)).count();
            distance + 30.0 * crossings as f64 + 10_000.0 * covered as f64
        };
        let mut best: Option<(f64, Placed)> = None;
        for (distance, placed) in candidates(anchor.at, half) {
            if best.is_some_and(|(least, _)| least <= distance) {
                break;
            }
            let cost = cost(distance, placed);
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, placed));
            }
        }
        let (_, placed) = best?;
        labels.push((Area { centre: placed.centre, half }, placed.leader));
        Some(placed)
    };
    anchors.iter().map(|anchor| if anchor.label_width > 0.0 { place_one(anchor) } else { None }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thirty_points_in_one_corner_all_get_labels_that_are_inside_and_apart() {
        let anchors: Vec<Anchor> =
            (0..30).map(|n| Anchor { at: (12.0 + f64::from(n % 3), 368.0), label_width: 14.0 }).collect();
        let centres: Vec<Point> = place(&anchors, (0.0, 0.0), (600.0, 380.0))
            .into_iter()
            .map(|label| label.unwrap().centre)
            .collect();
        for (index, a) in centres.iter().enumerate() {
            assert!(a.0 >= 7.0 && a.1 <= 375.0, "{a:?}");
            assert!(centres[..index].iter().all(|b| (a.0 - b.0).abs() >= 14.0 || (a.1 - b.1).abs() >= 11.0));
        }
    }
}
