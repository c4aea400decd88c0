//! Dates and times of day.

use std::ops::Range;

use chrono::{DateTime, NaiveDateTime};
use snapback_shared::time::{Micros, SECOND};

use super::number::leading_number;

/// The years 1998 to 2128, in microseconds since 1970. A number is such a date in one unit at most.
pub(super) const UNIX_TIMES: Range<f64> = 9e14..5e15;
const HOUR: Micros = 3600 * SECOND;

/// A date and time, a time of day, or minutes and seconds, where the time `before` it is known if there was one.
/// Only an ISO date is read. Of any other the time of day is enough, so days and months are never confused.
pub(super) fn time(text: &str, before: Option<Micros>) -> Option<Micros> {
    iso_date_and_time(text)
        .or_else(|| Some(time_of_day(text, before)?.0))
        .or_else(|| minutes_and_seconds(text, before))
}

fn iso_date_and_time(text: &str) -> Option<Micros> {
    let text = text.trim_end_matches(" UTC").replacen(' ', "T", 1).replacen(',', ".", 1);
    let zoned = DateTime::parse_from_rfc3339(&text)
        .or_else(|_| DateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f%#z"));
    let local =
        || NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f").ok().map(|time| time.and_utc());
    zoned.ok().map(|time| time.to_utc()).or_else(local).map(|time| time.timestamp_micros())
}

/// The first time of day in a text, such as `9:05:30` or `21:05:30.25`, and what follows it. It is carried past
/// midnight, and past noon on a 12-hour clock. A part of an IPv6 address is none.
pub(super) fn time_of_day(text: &str, before: Option<Micros>) -> Option<(Micros, &str)> {
    let of_address = |letter: char| letter.is_ascii_hexdigit() || letter == ':';
    text.match_indices(':').find_map(|(colon, _)| {
        let lead = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
        let hours: Micros = text[lead.len()..colon].parse().ok().filter(|hours| (0..24).contains(hours))?;
        let (within_hour, rest) = within_hour(&text[colon + 1..])?;
        let in_address = lead.ends_with(of_address)
            || rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(of_address));
        (!in_address).then(|| (nearest(hours * HOUR + within_hour, before, 12 * HOUR), rest))
    })
}

/// `05:30.2`, as Excel cuts down a time that has parts of a second. `05:30` could be hours and minutes.
fn minutes_and_seconds(text: &str, before: Option<Micros>) -> Option<Micros> {
    let (time, rest) = within_hour(text)?;
    (rest.is_empty() && text.contains(['.', ','])).then(|| nearest(time, before, HOUR))
}

/// The minutes and seconds at the start of a text, and what follows.
fn within_hour(text: &str) -> Option<(Micros, &str)> {
    let (minutes, rest) = text.split_once(':').filter(|(minutes, _)| minutes.len() <= 2)?;
    let minutes: u8 = minutes.parse().ok().filter(|&minutes| minutes < 60)?;
    let (seconds, rest) = leading_number(rest).filter(|&(seconds, _)| seconds < 61.0)?;
    Some((Micros::from(minutes) * 60 * SECOND + (seconds * 1e6).round() as Micros, rest))
}

/// The reading of a clock that goes round in `period`, as the time nearest `before`.
fn nearest(time: Micros, before: Option<Micros>, period: Micros) -> Micros {
    before.map_or(time, |before| before + (time - before + period / 2).rem_euclid(period) - period / 2)
}
