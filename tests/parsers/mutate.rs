//! Damages bytes and text, and picks awkward numbers.

use snapback_shared::random::Stream;

use crate::support::seeded::Dice;

/// Mostly small, or at or near a power of two, of either sign.
pub(crate) fn extreme(dice: &mut Stream) -> i32 {
    let power = 1_i32 << dice.below(32);
    let (small, any) = (dice.between(-3, 70), dice.below(u32::MAX) as i32);
    dice.pick(&[
        0,
        1,
        small,
        small,
        any,
        power,
        power.wrapping_sub(1),
        power.wrapping_neg(),
        i32::MAX,
        i32::MIN,
    ])
}

/// Makes a few changes past the first `spared` bytes.
pub(crate) fn bytes(dice: &mut Stream, bytes: &mut Vec<u8>, spared: usize) {
    for _ in 0..=dice.below(3) {
        let Some(room) = bytes.len().checked_sub(spared).filter(|&room| room > 0) else { return };
        let at = spared + dice.index(room);
        let end = bytes.len().min(at + 1 + dice.index(8));
        match dice.below(10) {
            0 => bytes.truncate(at),
            1 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            // In MessagePack, these begin a byte string, a string and an array of up to 4 GB.
            2 => bytes[at] = dice.pick(&[0xc6, 0xdb, 0xdd]),
            3 => bytes[at..end].fill(dice.pick(&[0, 0xff])),
            _ => bytes[at] ^= 1 << dice.below(8),
        }
    }
}

const NUMBERS: [&str; 22] = [
    "0",
    "1",
    "2",
    "-1",
    "8",
    "17",
    "64",
    "100",
    "320",
    "512",
    "999",
    "2000",
    "10000",
    "60000",
    "100000",
    "1000000",
    "0.001",
    "2147483647",
    "-2147483648",
    "9223372036854775807",
    "1e308",
    "nan",
];
const SCRAPS: [&str; 14] =
    ["", "\u{e9}", "\0", "[", "]", "'''", "\"", "#", "=", ",", ".", "\n", "S", "[[[[[[[["];

/// Makes a few changes, most of which leave TOML well formed.
pub(crate) fn text(dice: &mut Stream, text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    for _ in 0..=dice.below(3) {
        let (at, other) = (dice.index(lines.len()), dice.pick(&lines));
        let numbered =
            (at..lines.len()).chain(0..at).find(|&at| lines[at].contains(|c: char| c.is_ascii_digit()));
        match (dice.below(10), numbered) {
            (0, _) => lines[at].clear(),
            (1, _) => lines.insert(at, other),
            (2, _) => {
                if let (Some((key, _)), Some((_, value))) = (lines[at].split_once('='), other.split_once('='))
                {
                    lines[at] = format!("{key}={value}");
                }
            }
            (5.., Some(at)) => {
                let line = &mut lines[at];
                let digits: Vec<usize> =
                    line.match_indices(|c: char| c.is_ascii_digit()).map(|m| m.0).collect();
                let (before, after) = line.split_at(dice.pick(&digits));
                let digit = |c: char| c.is_ascii_digit();
                *line =
                    [before.trim_end_matches(digit), dice.pick(&NUMBERS), after.trim_start_matches(digit)]
                        .concat();
            }
            _ => {
                let letters: Vec<(usize, char)> = lines[at].char_indices().collect();
                let (start, old) =
                    letters.get(dice.index(letters.len())).map_or((0, 0), |l| (l.0, l.1.len_utf8()));
                lines[at].replace_range(start..start + old, dice.pick(&SCRAPS));
            }
        }
    }
    lines.join("\n")
}
