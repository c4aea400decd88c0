//! What one row of the table of settings says, and the macro that declares rows.

use super::Settings;
use super::idle::Idle;
use super::value::{Domain, Netcode};

/// What a setting governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// The world that all seats share, so no seat can have its own value.
    Round,
    /// One seat's rules.
    Seat,
    /// The emulated network.
    Link,
    /// The client.
    Client,
    /// Latency compensation.
    Compensation,
    /// Update policies.
    Updates,
    /// Bots.
    Bots,
}

/// When a setting is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Whenever it is needed, so a script or the playground can change it while a round is on.
    Throughout,
    /// Once for a round.
    Once,
    /// Once, and the round is built from it.
    BuildsRound,
}

/// How a setting makes lag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lag {
    /// As a delay does.
    ByRising,
    /// As a rate does.
    ByFalling,
}

/// What is special about a setting.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// Its name in a sentence, where its key without the unit does not read as words.
    pub name: Option<&'static str>,
    /// When it is read.
    pub timing: Timing,
    /// Whether a `network` preset stands for it.
    pub in_preset: bool,
    /// Where 0 means "no limit", so that its values do not lie on a line: the least other value.
    pub least_limit: Option<u32>,
    /// If the built-in questions about lag make sense of it.
    pub lag: Option<Lag>,
    /// Whether it is part of how an interval plays, so that a threshold task can vary it.
    pub has_threshold: bool,
    /// The cases in which it has no effect, the most telling first.
    pub idle: &'static [Idle],
    /// The netcodes that it does not contradict.
    pub netcodes: &'static [Netcode],
    /// Whether it is one of the world's rules, although each seat has its own.
    pub shapes_world: bool,
}

/// A setting with nothing special. A row says how it differs.
pub(super) const USUAL: Traits = Traits {
    name: None,
    timing: Timing::Throughout,
    in_preset: false,
    least_limit: None,
    lag: None,
    has_threshold: true,
    idle: &[],
    netcodes: &Netcode::ALL,
    shapes_world: false,
};

impl Traits {
    pub(super) const fn called(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    pub(super) const fn read_once(self) -> Self {
        Self { timing: Timing::Once, ..self }
    }

    pub(super) const fn builds_round(self) -> Self {
        Self { timing: Timing::BuildsRound, has_threshold: false, ..self }
    }

    pub(super) const fn in_preset(self) -> Self {
        Self { in_preset: true, ..self }
    }

    pub(super) const fn zero_or_at_least(self, least: u32) -> Self {
        Self { least_limit: Some(least), ..self }
    }

    pub(super) const fn lags(self, lag: Lag) -> Self {
        Self { lag: Some(lag), ..self }
    }

    pub(super) const fn has_no_threshold(self) -> Self {
        Self { has_threshold: false, ..self }
    }

    pub(super) const fn idle(self, idle: &'static [Idle]) -> Self {
        Self { idle, ..self }
    }

    pub(super) const fn only_under(self, netcodes: &'static [Netcode]) -> Self {
        Self { netcodes, ..self }
    }

    pub(super) const fn shapes_world(self) -> Self {
        Self { shapes_world: true, ..self }
    }
}

/// One row of the table.
#[derive(Clone, Copy)]
pub struct Setting {
    /// Its name in plans, in `--set` and in the export.
    pub key: &'static str,
    /// What it governs.
    pub group: Group,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// What it means.
    pub help: &'static str,
    /// What is special about it.
    pub traits: Traits,
    /// What it accepts.
    pub domain: fn() -> Domain,
    /// Its value in these settings, as text.
    pub get: fn(&Settings) -> String,
    pub(super) set: fn(&mut Settings, &str) -> Result<(), String>,
}

impl Setting {
    /// Whether a script or the playground can change it while a round is on.
    pub fn can_change_in_round(&self) -> bool {
        self.traits.timing == Timing::Throughout
    }

    /// Whether 0 means "no limit".
    pub fn is_unlimited_at_zero(&self) -> bool {
        self.traits.least_limit.is_some()
    }

    /// The least value above 0, if its range has a gap there.
    pub(super) fn least_after_gap(&self) -> Option<u32> {
        self.traits.least_limit.filter(|&least| least > 1)
    }

    /// All that it accepts, in words.
    pub fn accepted(&self) -> String {
        let domain = (self.domain)();
        let Domain::Number(range) = &domain else { return domain.to_string() };
        let default = (self.get)(&Settings::default());
        let numbers = match self.least_after_gap() {
            Some(least) => format!("0, or {least} to {}", range.end()),
            None if default.parse::<f64>().is_err() => format!("{default}, or {domain}"),
            None => domain.to_string(),
        };
        format!("{numbers} {}", self.unit).trim_end().to_string()
            + if self.takes_fractions() { ", with decimals" } else { "" }
    }

    /// Whether it takes numbers that are not whole.
    pub fn takes_fractions(&self) -> bool {
        let Domain::Number(range) = (self.domain)() else { return false };
        (self.set)(&mut Settings::default(), &(range.start() + 0.5).to_string()).is_ok()
    }
}

/// Where a struct of settings lies within all of them.
pub(super) trait Within {
    fn of(all: &Settings) -> &Self;
    fn of_mut(all: &mut Settings) -> &mut Self;
}

impl Within for Settings {
    fn of(all: &Settings) -> &Self {
        all
    }

    fn of_mut(all: &mut Settings) -> &mut Self {
        all
    }
}

/// The value after the first, if there is one.
macro_rules! given_or {
    ($usual:expr) => {
        $usual
    };
    ($usual:expr, $given:expr) => {
        $given
    };
}

/// Declares a struct of settings, with its defaults and its rows. A row is `KEY: TYPE = DEFAULT, in RANGE, UNIT, HELP, TRAITS;`,
/// where the range and the traits can be left out. After `with` come the structs of game modes, and the labels, which have files of their own.
macro_rules! settings {
    (
        $(#[$doc:meta])* $name:ident $(with $($field:ident: $part:ty),+)?;
        $($group:ident {
            $($key:ident: $kind:ty = $default:expr $(, in $range:expr)?, $unit:literal, $help:literal $(, $traits:expr)?;)+
        })+
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[doc = $help] pub $key: $kind,)+)+
            $($(#[doc = "Declared in a file of their own."] pub $field: $part,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($($key: $default,)+)+ $($($field: <$part>::default(),)+)? }
            }
        }

        $($(impl super::row::Within for $part {
            fn of(all: &super::Settings) -> &Self {
                &all.$field
            }

            fn of_mut(all: &mut super::Settings) -> &mut Self {
                &mut all.$field
            }
        })+)?

        impl $name {
            pub(super) fn rows() -> Vec<super::Setting> {
                use super::row::{Within, given_or};
                use super::value::Value;

                let own = vec![$($(super::Setting {
                    key: stringify!($key),
                    group: super::Group::$group,
                    unit: $unit,
                    help: $help,
                    traits: given_or!(USUAL $(, $traits)?),
                    domain: || <$kind>::domain(given_or!(0..=0 $(, $range)?)),
                    get: |all| Self::of(all).$key.to_string(),
                    set: |all, text| {
                        Self::of_mut(all).$key = <$kind>::read(text, given_or!(0..=0 $(, $range)?))?;
                        Ok(())
                    },
                },)+)+];
                [own $($(, <$part>::rows())+)?].concat()
            }
        }
    };
}

pub(super) use {given_or, settings};
