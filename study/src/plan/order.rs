//! The order in which a session plays a plan's rounds.

use snapback_shared::random::Stream;

use super::{Order, Plan, Slot};

/// An odd number of conditions needs a square and its mirror image to be balanced.
fn williams_rows(conditions: u32) -> u32 {
    if conditions > 1 && conditions % 2 == 1 { 2 * conditions } else { conditions.max(1) }
}

/// One row of a Williams square, with rows and conditions counted from 0.
fn williams_row(conditions: u32, row: u32) -> Vec<u32> {
    // The first row zigzags 0, 1, n - 1, 2, n - 2, so that each step between neighbours differs.
    let first = |place: u32| if place % 2 == 1 { place.div_ceil(2) } else { conditions - place / 2 };
    let mut order: Vec<u32> = (0..conditions).map(|place| (first(place) + row) % conditions).collect();
    if row >= conditions {
        order.reverse();
    }
    order
}

impl Plan {
    /// The rows of its Williams square; 1 unless the order is `latin`.
    pub fn rows(&self) -> u32 {
        if self.order == Order::Latin { williams_rows(self.conditions.len() as u32) } else { 1 }
    }

    /// A session's rounds, practice first. `row` counts from 1, and a session without one plays the first. Each
    /// repeat is a block of all conditions, with a shuffle of its own or the square's next row.
    pub fn schedule(&self, row: Option<u32>, seed: u64) -> Vec<Slot> {
        let count = self.conditions.len() as u32;
        let block = |block: u32| {
            let mut order: Vec<u32> = (0..count).collect();
            match self.order {
                Order::Fixed => {}
                Order::Shuffle => Stream::new(seed, "order", block.into()).shuffle(&mut order),
                Order::Latin => {
                    let first = row.map_or(0, |row| row.saturating_sub(1) % self.rows());
                    order = williams_row(count, (first + block) % self.rows());
                }
            }
            order
        };
        let practice = (1..=self.practice.len() as u32).map(|condition| Slot { practice: true, condition });
        let counted = (0..self.repeat).flat_map(block);
        practice.chain(counted.map(|index| Slot { practice: false, condition: index + 1 })).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_balances_position_and_predecessor_for_even_and_odd_counts() {
        for count in 2..=13 {
            let size = count as usize;
            let (mut places, mut follows) = (vec![vec![0; size]; size], vec![vec![0; size]; size]);
            for row in 0..williams_rows(count) {
                let order = williams_row(count, row);
                order.iter().enumerate().for_each(|(place, &which)| places[which as usize][place] += 1);
                order.windows(2).for_each(|pair| follows[pair[0] as usize][pair[1] as usize] += 1);
            }
            let times = 1 + count % 2;
            for (a, b) in (0..size).flat_map(|a| (0..size).map(move |b| (a, b))) {
                assert_eq!(places[a][b], times, "{count} conditions");
                assert_eq!(follows[a][b], if a == b { 0 } else { times }, "{count} conditions");
            }
        }
    }
}
