//! Single values, as spreadsheets and logging scripts write them.

use snapback_shared::document::{self, Problem};
use snapback_shared::net::trace::MAX_TRACE_DELAY;
use snapback_shared::time::{Micros, SECOND};

/// A value, and the line that it is on.
pub type Cell<'a> = (usize, &'a str);

/// What is written for a probe that had no answer, besides a number.
const NO_ANSWER: [&str; 11] = ["", "nan", "na", "n/a", "null", "none", "lost", "timeout", "inf", "-", "*"];
const HALF_DAY: Micros = 12 * 3600 * SECOND;

/// Whether a line or a cell is a spreadsheet's error, such as `#DIV/0!`, `#NAME?` or `#N/A`, in any language.
pub fn is_spreadsheet_error(text: &str) -> bool {
    let first = text.trim().split([',', ';', '\t']).next().unwrap_or_default().trim_matches('"');
    let Some(name) = first.strip_prefix('#') else { return false };
    let capitals =
        name.contains(char::is_alphabetic) && !name.contains(|c: char| c.is_lowercase() || c == ' ');
    let not_available = name == "NV" || (name.contains('/') && name.chars().count() <= 4);
    capitals && (name.ends_with(['!', '?']) || not_available)
}

pub fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') && !is_spreadsheet_error(line)
}

pub fn says_no_answer(text: &str) -> bool {
    NO_ANSWER.contains(&text.to_lowercase().as_str())
}

/// A number with a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A delay in a unit of this many microseconds.
pub fn delay(file: &str, (line, text): Cell, unit: f64) -> Result<Micros, Problem> {
    let short: String = text.chars().take(40).collect();
    if is_spreadsheet_error(text) {
        return Err(Problem::at(file, line, format!("`{short}` is a spreadsheet's error; mend its formula")));
    }
    let name = if unit == 1e3 { " in ms" } else { "" };
    document::number(&short.replace(',', "."), 0.0..=MAX_TRACE_DELAY as f64 / unit)
        .map(|delay| (delay * unit).round() as Micros)
        .map_err(|cause| Problem::at(file, line, format!("a delay{name} {cause}")))
}

/// Refuses cells whose commas cannot safely be taken for decimal commas.
pub fn check_commas(file: &str, cells: &[Cell]) -> Result<(), Problem> {
    let Some(&(line, _)) = cells.iter().find(|(_, cell)| cell.contains(',')) else { return Ok(()) };
    let split: Vec<(&str, &str)> = cells.iter().filter_map(|(_, cell)| cell.split_once(',')).collect();
    let firsts: Vec<i64> =
        split.iter().filter_map(|(first, _)| first.parse::<i32>().ok()).map(i64::from).collect();
    let counts_up = firsts.len() == cells.len()
        && firsts.len() > 2
        && firsts.windows(2).all(|pair| pair[1] > pair[0] && pair[1] - pair[0] == firsts[1] - firsts[0]);
    let thousands = |&(first, rest): &(&str, &str)| first.len() == 1 && first != "0" && rest.len() == 3;
    let doubt = if counts_up {
        "this comma may part two columns; name them in a first line such as `time_s,rtt_ms`, or write decimals with a point"
    } else if cells.iter().any(|(_, cell)| cell.contains('.')) {
        "some numbers have a comma and some a point; write all with a decimal point and no thousands mark, and name any \
         columns in a first line such as `time_s,rtt_ms`"
    } else if split.iter().all(thousands) {
        "this comma may mark thousands or decimals; write 1234 or 1.234"
    } else {
        return Ok(());
    };
    Err(Problem::at(file, line, doubt))
}

/// The digits at the start of a text, with their decimals, and what follows.
pub fn leading_number(text: &str) -> Option<(f64, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(text);
    let decimals = text[whole..].strip_prefix(['.', ',']).map_or(0, digits);
    let end = if decimals > 0 { whole + 1 + decimals } else { whole };
    Some((number(&text[..end]).filter(|_| whole > 0)?, &text[end..]))
}

/// The first time of day in a text, such as `9:05:30` or `21:05:30.25`, and what follows it. A part of an IPv6
/// address is none.
pub fn time_of_day(text: &str) -> Option<(Micros, &str)> {
    let of_address = |letter: char| letter.is_ascii_hexdigit() || letter == ':';
    text.match_indices(':').find_map(|(colon, _)| {
        let before = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
        let hours: Micros = text[before.len()..colon].parse().ok().filter(|hours| (0..24).contains(hours))?;
        let minutes: Micros = text.get(colon + 1..colon + 3)?.parse().ok()?;
        let (seconds, rest) = leading_number(text.get(colon + 3..)?.strip_prefix(':')?)?;
        let in_address = before.ends_with(of_address)
            || rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(of_address));
        let time = (hours * 60 + minutes) * 60 * SECOND + (seconds.min(61.0) * 1e6).round() as Micros;
        (!in_address && seconds < 61.0).then_some((time, rest))
    })
}

/// A time of day as the time nearest `before`, which carries it past midnight, and past noon on a 12-hour clock.
pub fn continuing(time: Micros, before: Option<Micros>) -> Micros {
    before.map_or(time, |before| before + (time - before + HALF_DAY / 2).rem_euclid(HALF_DAY) - HALF_DAY / 2)
}
