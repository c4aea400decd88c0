//! Which of a plan's rounds a session plays, and in what order.

use snapback_shared::random::Stream;

use super::{Order, Plan, Slot};
use crate::entries::Header;

/// How a plan's conditions fall into groups of sessions and their visits, and within a session into blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// Each group's values under `[between]`, in words. Empty without that.
    pub groups: Vec<String>,
    /// The settings that `block_by` names.
    pub block_by: Vec<String>,
    /// With those, the block of each of a group's conditions, from 0.
    pub blocks: Vec<u32>,
    /// How often each person comes back.
    pub later_visits: u32,
}

impl Arrangement {
    /// 1 without `[between]`.
    pub fn group_count(&self) -> usize {
        self.groups.len().max(1)
    }

    /// 1 without `visits`.
    pub fn visit_count(&self) -> usize {
        self.later_visits as usize + 1
    }

    /// How many kinds of session there are: each group's, at each visit. A plan lists its rounds for each in turn.
    pub fn kind_count(&self) -> usize {
        self.group_count() * self.visit_count()
    }

    /// The kind of session, from 0, whose schedule this is, in a plan of so many conditions.
    fn kind_of(&self, schedule: &[Slot], conditions: usize) -> usize {
        let first = schedule.iter().find(|slot| !slot.practice);
        first.map_or(0, |slot| {
            (slot.condition as usize).saturating_sub(1) * self.kind_count() / conditions.max(1)
        })
    }

    /// What a session of a plan of so many conditions was assigned.
    pub fn assignment_of(&self, header: &Header, conditions: usize) -> Assignment {
        let kind = self.kind_of(&header.schedule, conditions);
        Assignment { group: kind / self.visit_count(), visit: kind % self.visit_count(), row: header.row }
    }

    /// The block of each slot of a schedule, from 1. A practice round is in none. Without `block_by`, each repeat is one.
    pub fn blocks_of(&self, schedule: &[Slot], conditions: usize) -> Vec<Option<u32>> {
        let of_a_group = (conditions / self.kind_count()).max(1);
        let mut blocks = Vec::new();
        let mut counted = 0;
        let mut block = 0;
        let mut last_run = None;
        for slot in schedule {
            if slot.practice {
                blocks.push(None);
                continue;
            }
            let own = self.blocks.get((slot.condition as usize).saturating_sub(1) % of_a_group);
            let run = own.map_or(counted / of_a_group, |&block| block as usize);
            if last_run != Some(run) {
                block += 1;
                last_run = Some(run);
            }
            counted += 1;
            blocks.push(Some(block));
        }
        blocks
    }

    /// A group's conditions, from 0, in the blocks of `block_by`, or else all in one.
    fn blocked(&self, conditions: usize) -> Vec<Vec<u32>> {
        let mut blocks = vec![Vec::new()];
        for condition in 0..conditions / self.kind_count() {
            let block = self.blocks.get(condition).map_or(0, |&block| block as usize);
            blocks.resize(blocks.len().max(block + 1), Vec::new());
            blocks[block].push(condition as u32);
        }
        blocks
    }

    /// The rows of the square of its blocks, and of the squares within them.
    fn squares(&self, conditions: usize) -> (u32, u32) {
        let blocks = self.blocked(conditions);
        let within = blocks.iter().map(|block| williams_rows(block.len() as u32));
        (williams_rows(blocks.len() as u32), within.fold(1, least_common_multiple))
    }

    /// The rows of a Williams square for a plan of so many conditions. Each order of the blocks goes with each order
    /// within them.
    pub fn rows(&self, conditions: usize) -> u32 {
        let (between, within) = self.squares(conditions);
        between.saturating_mul(within)
    }
}

/// A session's place in the design.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Assignment {
    /// Its group, from 0.
    pub group: usize,
    /// Its people's visit, from 0.
    pub visit: usize,
    /// Its row of the square, from 1. Without one it plays the first.
    pub row: Option<u32>,
}

fn least_common_multiple(a: u32, b: u32) -> u32 {
    let (mut divisor, mut rest) = (a, b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).saturating_mul(b)
}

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

/// Which of so many stations a row, from 0, falls to: the sum of its digits in that base. Each run of that many rows has
/// one for each station, but in another turn than the run before. Every Nth row would all begin with one level of a factor.
fn station_of_row(row: u32, stations: u32) -> u32 {
    if row == 0 || stations == 1 { 0 } else { (row + station_of_row(row / stations, stations)) % stations }
}

impl Plan {
    /// How many conditions a session plays.
    pub(crate) fn conditions_of_a_session(&self) -> usize {
        (self.conditions.len() / self.arrangement.kind_count()).max(1)
    }

    /// How many practice trials a session has.
    pub fn practice_trials(&self) -> usize {
        self.threshold.as_ref().map_or(0, |task| task.practice_trials as usize)
    }

    /// How many practice rounds it has besides those.
    pub fn practice_rounds(&self) -> usize {
        (self.practice.len() / self.arrangement.kind_count())
            .saturating_sub(self.practice_trials() * self.trial_length())
    }

    /// What a session was assigned.
    pub fn assignment_of(&self, header: &Header) -> Assignment {
        self.arrangement.assignment_of(header, self.conditions.len())
    }

    /// What those who have had this are to play when they come back, if they do: the same group, and the next row.
    pub fn next_visit(&self, Assignment { group, visit, row }: Assignment) -> Option<Assignment> {
        let row = row.map(|row| row % self.rows() + 1);
        (visit + 1 < self.arrangement.visit_count()).then_some(Assignment { group, visit: visit + 1, row })
    }

    /// The rounds of one trial.
    pub fn trial_length(&self) -> usize {
        self.threshold.as_ref().map_or(1, |task| task.intervals())
    }

    /// How many rounds it has, practice aside; in a threshold task, the most trials.
    pub fn counted_rounds(&self) -> usize {
        self.conditions.len() / self.arrangement.kind_count() * self.repeat as usize
    }

    /// A group's conditions, from 0, in the blocks of `block_by`, or else all in one.
    pub fn blocks(&self) -> Vec<Vec<u32>> {
        self.arrangement.blocked(self.conditions.len())
    }

    /// How many blocks a session has.
    pub(crate) fn block_count(&self) -> usize {
        if self.arrangement.blocks.is_empty() { self.repeat as usize } else { self.blocks().len() }
    }

    /// The rows of its Williams square; 1 unless the order is `latin`.
    pub fn rows(&self) -> u32 {
        if self.order == Order::Latin { self.arrangement.rows(self.conditions.len()) } else { 1 }
    }

    /// All its rows, from 1, in the order in which the station at `place`, from 0, takes them: its own share, and then
    /// each of the others'. So stations that keep pace fill the square together, and each goes on to fill it alone.
    pub fn rows_of_station(&self, place: u32, stations: u32) -> Vec<u32> {
        let mut rows: Vec<u32> = (1..=self.rows()).collect();
        rows.sort_by_key(|row| station_of_row(row - 1, stations));
        let first = (place % stations) as usize * rows.len() / stations as usize;
        rows.rotate_left(first);
        rows
    }

    /// What the session with this index, from 0, gets where all are dealt in advance. The groups take turns, and each
    /// starts at another row. The visits of the same people follow each other.
    pub fn assignment(&self, index: u32) -> Assignment {
        let groups = self.arrangement.group_count() as u64;
        let rows = u64::from(self.rows());
        let visits = self.arrangement.visit_count() as u64;
        let (party, visit) = (u64::from(index) / visits, u64::from(index) % visits);
        let (run, group) = (party / groups, party % groups);
        let row = (run + group * rows.div_ceil(groups) + visit) % rows;
        Assignment {
            group: group as usize,
            visit: visit as usize,
            row: (self.order == Order::Latin).then_some(row as u32 + 1),
        }
    }

    /// A session's rounds, practice first. A session without a row plays the first. Each repeat is a block of all
    /// conditions, with a shuffle of its own or the square's next row; with `block_by`, the repeats are within each block.
    /// A threshold trial has a slot for each interval.
    pub fn schedule(&self, Assignment { group, visit, row }: Assignment, seed: u64) -> Vec<Slot> {
        let arrange = |count: usize, row: u32, purpose: &str, turn: u32| {
            let mut order: Vec<u32> = (0..count as u32).collect();
            match self.order {
                Order::Fixed => {}
                Order::Shuffle => Stream::new(seed, purpose, turn.into()).shuffle(&mut order),
                Order::Latin => order = williams_row(count as u32, row % williams_rows(count as u32)),
            }
            order.into_iter().map(|index| index as usize)
        };
        let (between, within) = self.arrangement.squares(self.conditions.len());
        let blocks = self.blocks();
        let row = row.map_or(0, |row| row.saturating_sub(1) % self.rows());
        // Both squares move on with each row, so that a study which stops early is still nearly balanced in both.
        let first_within = (row % within + row / least_common_multiple(between, within)) % within;
        let kinds = self.arrangement.kind_count();
        let kind = group * self.arrangement.visit_count() + visit;
        let mut turn = 0;
        let practice = self.practice.len() / kinds;
        let mut slots: Vec<Slot> = (1..=practice)
            .map(|own| Slot { practice: true, condition: (kind * practice + own) as u32 })
            .collect();
        let before = (kind * self.conditions.len() / kinds) as u32;
        for block in arrange(blocks.len(), row, "order of blocks", 0).map(|block| &blocks[block]) {
            for _ in 0..self.repeat {
                let order = arrange(block.len(), first_within.saturating_add(turn), "order", turn);
                let trials = order.map(|own| Slot { practice: false, condition: before + block[own] + 1 });
                slots.extend(trials.flat_map(|slot| std::iter::repeat_n(slot, self.trial_length())));
                turn += 1;
            }
        }
        slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_balances_position_and_predecessor_for_even_and_odd_counts() {
        for count in 2..=13 {
            let size = count as usize;
            let mut places = vec![vec![0; size]; size];
            let mut follows = vec![vec![0; size]; size];
            for row in 0..williams_rows(count) {
                let order = williams_row(count, row);
                for (place, &which) in order.iter().enumerate() {
                    places[which as usize][place] += 1;
                }
                for pair in order.windows(2) {
                    follows[pair[0] as usize][pair[1] as usize] += 1;
                }
            }
            let times = 1 + count % 2;
            for (a, b) in (0..size).flat_map(|a| (0..size).map(move |b| (a, b))) {
                assert_eq!(places[a][b], times, "{count} conditions");
                assert_eq!(follows[a][b], if a == b { 0 } else { times }, "{count} conditions");
            }
        }
    }
}
