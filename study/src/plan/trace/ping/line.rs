//! One line of ping's output. It is read by its shape and not by its words, so that any language will do.

use snapback_shared::document::Problem;
use snapback_shared::time::{Micros, SECOND};

use crate::plan::trace::clock::{UNIX_TIMES, time_of_day};
use crate::plan::trace::number::{leading_number, short};
use crate::plan::trace::probes::Probe;
use crate::plan::trace::stated::{ASK_UNIT, Source};
use crate::plan::trace::unit::Unit;

/// The word after a number that is a time.
#[derive(Clone, Copy)]
pub(super) enum UnitWord<'a> {
    Known(Unit),
    /// A short one, in another script.
    Foreign(&'a str),
}

impl<'a> UnitWord<'a> {
    /// The one that a text begins with.
    pub(super) fn leading(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let (word, rest) = text.split_at(text.find([' ', '\t', ',', '=', '<', '(']).unwrap_or(text.len()));
        let names_the_next_field = rest.trim_start().starts_with(['=', '<']);
        let is_foreign = word.chars().count() <= 4 && word.starts_with(|letter: char| !letter.is_ascii());
        let known = Unit::of_word(word.trim_end_matches('.')).map(Self::Known);
        known.or(is_foreign.then_some(Self::Foreign(word))).filter(|_| !names_the_next_field)
    }
}

/// A `name=number` or, as Windows writes a short time, a `name<number`.
pub(super) struct Field<'a> {
    name: String,
    pub value: f64,
    pub unit: Option<UnitWord<'a>>,
}

impl Field<'_> {
    pub(super) fn is_sequence(&self) -> bool {
        self.name.ends_with("seq") || self.name == "icmp_req"
    }

    pub(super) fn is_hop_limit(&self) -> bool {
        ["ttl", "hlim"].contains(&self.name.as_str())
    }
}

pub(super) struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
    pub fields: Vec<Field<'a>>,
}

impl<'a> Line<'a> {
    pub(super) fn read(number: usize, text: &'a str) -> Self {
        let field = |(at, sign): (usize, &str)| {
            let name = text[..at].split_whitespace().next_back()?.to_lowercase();
            let (value, rest) = leading_number(text[at + 1..].trim_start())?;
            let mut field = Field { name, value: if sign == "<" { value / 2.0 } else { value }, unit: None };
            if !field.is_sequence() && !field.is_hop_limit() {
                field.unit = UnitWord::leading(rest);
            }
            Some(field)
        };
        // No line of ping's has more.
        Self { number, text, fields: text.match_indices(['=', '<']).take(8).filter_map(field).collect() }
    }

    /// The round trip as it is written, if this is a reply: that has one field with a unit.
    pub(super) fn time(&self) -> Option<(f64, UnitWord<'a>)> {
        let mut times = self.fields.iter().filter_map(|field| Some((field.value, field.unit?)));
        times.next().filter(|_| times.next().is_none())
    }

    /// A time of this line's in microseconds. A foreign word for a unit means `foreign`, or what the plan says.
    pub(super) fn in_micros(
        &self,
        source: &Source,
        value: f64,
        word: UnitWord,
        foreign: Option<Unit>,
    ) -> Result<Micros, Problem> {
        let own = match word {
            UnitWord::Known(unit) => Some(unit),
            UnitWord::Foreign(_) => foreign,
        };
        match (source.unit(own, &format!("line {}", self.number))?, word) {
            (Some(unit), _) | (None, UnitWord::Known(unit)) => {
                Ok((value.min(1e12) * unit.micros()).round() as Micros)
            }
            (None, UnitWord::Foreign(word)) => Err(source.ask(
                self.number,
                format!("`{}` is no unit that Snapback knows", short(word)),
                &[ASK_UNIT],
            )),
        }
    }

    pub(super) fn has_timestamp(&self) -> bool {
        timestamp(self.text, None).is_some()
    }

    /// The digits before its first field, which are the same in each reply from one host.
    pub(super) fn leading_digits(&self) -> String {
        let lead = self.text.split(['=', '<']).next().and_then(|lead| lead.split(" : [").next());
        lead.unwrap_or_default().matches(|letter: char| letter.is_ascii_digit()).collect()
    }

    /// What follows its timestamp, or all of it if it has none.
    pub(super) fn words(&self) -> &'a str {
        timestamp(self.text, None).map_or(self.text, |(_, rest)| rest)
    }
}

/// The time at which a line was written, in seconds or as a time of day, and the rest of the line.
fn timestamp(line: &str, before: Option<Micros>) -> Option<(Micros, &str)> {
    let start = line.trim_start().trim_start_matches('[');
    // Decimals tell seconds since the log began from a count of bytes, and what follows tells them from an address.
    let is_elapsed = |rest: &str| {
        start[..start.len() - rest.len()].contains(['.', ',']) && rest.starts_with([' ', '\t', ']'])
    };
    let as_number = leading_number(start).and_then(|(number, rest)| {
        let of_date = Unit::ALL.into_iter().find(|unit| UNIX_TIMES.contains(&(number * unit.micros())));
        let unit = of_date.or((number < 1e9 && is_elapsed(rest)).then_some(Unit::S))?;
        Some(((number * unit.micros()).round() as Micros, rest))
    });
    as_number.or_else(|| time_of_day(line, before))
}

/// Reads the timestamps of lines, in their order.
#[derive(Default)]
pub(super) struct Clock {
    latest: Option<Micros>,
    /// Whether any has had parts of a second.
    pub is_fine: bool,
}

impl Clock {
    pub(super) fn read(&mut self, line: &str) -> Option<Micros> {
        let (stamp, _) = timestamp(line, self.latest)?;
        self.latest = Some(stamp);
        self.is_fine |= stamp % SECOND != 0;
        Some(stamp)
    }

    /// A line is written when the reply comes or ping gives up, so only a reply tells when its probe was sent.
    pub(super) fn probe(&mut self, line: &Line, delay: Option<Micros>) -> Probe {
        let stamp = self.read(line.text);
        let time = stamp.zip(delay).map(|(stamp, delay)| if self.is_fine { stamp - delay } else { stamp });
        Probe { time, delay }
    }
}
