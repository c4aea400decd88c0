//! The kinds of value that a setting can have, and how each is read from text.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use crate::document;

/// What a setting accepts, for help texts and for stepping through values.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// A number in this range.
    Number(RangeInclusive<f64>),
    /// One of these words.
    Words(Vec<&'static str>),
    /// The name of something in the content, or of a file.
    Name,
}

impl Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(range) => write!(f, "{} to {}", range.start(), range.end()),
            Self::Words(words) => f.write_str(&words.join(", ")),
            Self::Name => f.write_str("a name"),
        }
    }
}

/// A type that settings can have. What it displays, it reads back.
pub(super) trait Value: Sized + Display {
    fn read(text: &str, range: RangeInclusive<u32>) -> Result<Self, String>;

    fn domain(range: RangeInclusive<u32>) -> Domain {
        Domain::Number(f64::from(*range.start())..=f64::from(*range.end()))
    }
}

impl Value for u32 {
    fn read(text: &str, range: RangeInclusive<u32>) -> Result<Self, String> {
        document::whole(text, (*range.start()).into()..=(*range.end()).into()).map(|value| value as u32)
    }
}

impl Value for f64 {
    fn read(text: &str, range: RangeInclusive<u32>) -> Result<Self, String> {
        document::number(text, (*range.start()).into()..=(*range.end()).into())
    }
}

impl Value for bool {
    fn read(text: &str, _: RangeInclusive<u32>) -> Result<Self, String> {
        document::flag(text)
    }

    fn domain(_: RangeInclusive<u32>) -> Domain {
        Domain::Words(vec!["false", "true"])
    }
}

impl Value for String {
    fn read(text: &str, _: RangeInclusive<u32>) -> Result<Self, String> {
        match text.trim() {
            "" => Err("must not be empty".into()),
            name if name.len() > 400 => Err("is too long".into()),
            name => Ok(name.into()),
        }
    }

    fn domain(_: RangeInclusive<u32>) -> Domain {
        Domain::Name
    }
}

/// Declares a number that can also be left open, which is written as a word.
macro_rules! number_or {
    ($(#[$doc:meta])* $name:ident, $word:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name(pub Option<f64>);

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match self.0 {
                    Some(number) => number.fmt(f),
                    None => f.write_str($word),
                }
            }
        }

        impl Value for $name {
            fn read(text: &str, range: RangeInclusive<u32>) -> Result<Self, String> {
                if text.trim().eq_ignore_ascii_case($word) {
                    return Ok(Self(None));
                }
                let number = f64::read(text, range).map_err(|cause| format!("{cause}; it can also be `{}`", $word));
                number.map(|number| Self(Some(number)))
            }
        }
    };
}

number_or! {
    /// A number, or `auto`.
    OrAuto, "auto"
}

number_or! {
    /// A number, or `unset`.
    OrUnset, "unset"
}

/// Declares an enum whose variants are written as words. Further words after `|` mean the same.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$variant_doc])* $variant,)+ }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $word,)+ })
            }
        }

        impl Value for $name {
            fn read(text: &str, _: RangeInclusive<u32>) -> Result<Self, String> {
                document::choice(text, &[$(($word, Self::$variant), $(($alias, Self::$variant),)*)+])
            }

            fn domain(_: RangeInclusive<u32>) -> Domain {
                Domain::Words(vec![$($word),+])
            }
        }
    };
}

words! {
    /// How the player's own hero is drawn.
    Prediction {
        /// As last received.
        Off = "off" | "false",
        /// Moves at once, and jumps to the server's state past a threshold.
        Snap = "snap" | "on" | "true",
        /// Moves at once, and replays unapplied inputs on the server's state.
        Reconcile = "reconcile",
        /// As `Reconcile`, with corrections eased in the drawing.
        Smooth = "smooth",
        /// As `Smooth`, with less lead near danger.
        Adaptive = "adaptive",
    }
}

words! {
    /// How a game is played across the network.
    Netcode {
        /// The server runs the world, and sends snapshots of it.
        Server = "server",
        /// Each client runs the world, and waits for the others' inputs.
        Lockstep = "lockstep",
        /// Each client runs the world, guesses the others' inputs, and plays again what it guessed wrongly.
        Rollback = "rollback",
        /// The server runs the world and the camera, and sends frames.
        Stream = "stream",
    }
}

words! {
    /// Which rivals are shown.
    Sight {
        /// All that the window covers.
        All = "all",
        /// Those with a clear line to the hero.
        Line = "line",
    }
}

words! {
    /// The distribution of a link's jitter.
    JitterShape {
        /// Even, within plus or minus `jitter_ms`.
        Uniform = "uniform",
        /// Normal, with `jitter_ms` as its standard deviation.
        Normal = "normal",
        /// Mostly a little early and now and then very late, with a mean of zero.
        Pareto = "pareto",
    }
}

words! {
    /// The path drawn between two updates.
    Curve {
        /// A straight line.
        Linear = "linear",
        /// A spline through the updates on either side.
        CatmullRom = "catmull-rom",
    }
}

words! {
    /// Which of a nearer seat's directions the server delays to match the farthest seat.
    Equalize {
        /// Neither.
        Off = "off" | "false",
        /// What comes in to the server.
        Incoming = "incoming",
        /// What goes out from the server.
        Outgoing = "outgoing",
        /// Both.
        Both = "both",
    }
}

words! {
    /// A preset of latency, jitter and loss.
    Network {
        /// No preset.
        None = "none",
        /// Fibre to the home.
        Fibre = "fibre" | "fiber",
        /// Home broadband.
        Broadband = "broadband",
        /// Congested broadband.
        Congested = "congested",
        /// A satellite link.
        Satellite = "satellite",
        /// Fifth-generation mobile.
        FiveG = "5g",
        /// Fourth-generation mobile.
        FourG = "4g",
        /// Third-generation mobile.
        ThreeG = "3g",
    }
}

words! {
    /// When a viewer is sent other heroes and enemies.
    Updates {
        /// Whenever they have changed.
        Full = "full",
        /// When a straight-line model of them has strayed too far.
        DeadReckoning = "dead-reckoning",
        /// As `DeadReckoning`, with a model that follows learned paths.
        HybridStrategy = "hybrid-strategy",
        /// Less often the further away they are.
        Vfc = "vfc",
        /// Less often the further they are away, and from the aim.
        VfcFov = "vfc-fov",
    }
}

impl Updates {
    /// Whether the client draws from a model between updates.
    pub fn modelled(self) -> bool {
        matches!(self, Self::DeadReckoning | Self::HybridStrategy)
    }
}

impl Network {
    /// One-way delay in ms, jitter in ms and loss in percent. The numbers are those of Unity's network simulator.
    pub(super) fn preset(self) -> Option<(u32, u32, f64)> {
        match self {
            Self::None => None,
            Self::Fibre => Some((10, 1, 0.0)),
            Self::Broadband => Some((32, 12, 2.0)),
            Self::Congested => Some((50, 50, 1.0)),
            Self::Satellite => Some((100, 10, 0.0)),
            Self::FiveG => Some((30, 20, 4.0)),
            Self::FourG => Some((100, 20, 4.0)),
            Self::ThreeG => Some((360, 30, 7.0)),
        }
    }
}
