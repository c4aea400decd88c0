//! What a table's other columns say of lost probes: flags, statuses, and gaps in the sequence numbers.

use super::Sheet;
use crate::plan::trace::heading::Holds;

/// What a status has in its word for a probe that had no answer.
const FAILURES: [&str; 9] =
    ["timeout", "timed", "lost", "loss", "fail", "false", "unreach", "error", "expired"];
const SUCCESSES: [&str; 5] = ["ok", "success", "true", "yes", "noerror"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Unsaid,
    Answered,
    Lost,
}

/// What a cell in lower case says, in a column that `holds` this.
fn fate(holds: Holds, cell: &str) -> Fate {
    match (holds, cell) {
        (Holds::Losses, _) if cell.starts_with(['1', 'y', 't']) => Fate::Lost,
        (Holds::Losses, _) => Fate::Unsaid,
        // As a status, 0 is a program's way to say that all went well.
        (Holds::Successes, "0" | "no") => Fate::Lost,
        (Holds::Successes, "1") => Fate::Answered,
        _ if SUCCESSES.contains(&cell) => Fate::Answered,
        _ if FAILURES.iter().any(|word| cell.contains(word)) => Fate::Lost,
        _ => Fate::Unsaid,
    }
}

/// Each row's fate. Any column that calls it lost decides.
pub(super) fn fates(sheet: &Sheet, delay_column: usize) -> Vec<Fate> {
    let is_flag =
        |cell: &str| ["", "0", "1", "no", "yes", "false"].contains(&cell) || cell.starts_with("true");
    let mut fates = vec![Fate::Unsaid; sheet.table.rows.len()];
    for holds in [Holds::Losses, Holds::Successes, Holds::Statuses] {
        for column in sheet.holding(holds).into_iter().filter(|&column| column != delay_column) {
            let plain = |text: &str| text.strip_suffix(".0").unwrap_or(text).to_lowercase();
            let cells: Vec<String> = sheet.cells(column).iter().map(|cell| plain(cell.text)).collect();
            // Otherwise it is a count or a share of losses, and says nothing of one probe.
            if holds != Holds::Losses || cells.iter().all(|cell| is_flag(cell)) {
                for (so_far, cell) in fates.iter_mut().zip(&cells) {
                    *so_far = fate(holds, cell).max(*so_far);
                }
            }
        }
    }
    fates
}

/// Each row's sequence number, if they have any that count up mostly by one.
pub(super) fn sequence_numbers(sheet: &Sheet) -> Option<Vec<i64>> {
    let cells = sheet.cells(*sheet.holding(Holds::SequenceNumbers).first()?);
    let whole = |text: &str| text.strip_suffix(".0").unwrap_or(text).parse().ok();
    let written: Vec<u32> = cells.iter().map(|cell| whole(cell.text)).collect::<Option<_>>()?;
    let numbers = unwrapped(&written);
    let mut sorted = numbers.clone();
    sorted.sort_unstable();
    let steps = |step: i64| sorted.windows(2).filter(|pair| pair[1] - pair[0] == step).count();
    (steps(0) == 0 && 2 * steps(1) + 1 >= sorted.len()).then_some(numbers)
}

/// Sequence numbers, counted on past the end of a counter of 8 or 16 bits.
fn unwrapped(written: &[u32]) -> Vec<i64> {
    let most = written.iter().copied().max().map_or(0, i64::from);
    let wrap = [1 << 8, 1 << 16].into_iter().find(|wrap| (wrap - 32..*wrap).contains(&most));
    let mut numbers: Vec<i64> = written.iter().copied().map(i64::from).collect();
    let Some(wrap) = wrap else { return numbers };
    let mut carried = 0;
    for row in 1..written.len() {
        let step = i64::from(written[row]) - i64::from(written[row - 1]);
        if -step > wrap - 64 {
            carried += wrap;
        } else if step > wrap - 64 {
            carried -= wrap;
        }
        numbers[row] += carried;
    }
    numbers
}
