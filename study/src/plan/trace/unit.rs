//! Units of time, and the words for them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    S,
    Ms,
    Us,
    Ns,
}

impl Unit {
    pub(super) const ALL: [Self; 4] = [Self::S, Self::Ms, Self::Us, Self::Ns];

    /// In lower case. The first is its name in a plan.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::S => &["s", "sec", "secs", "second", "seconds"],
            Self::Ms => {
                &["ms", "msec", "msecs", "millis", "milliseconds", "мс", "мсек", "毫秒", "ミリ秒", "밀리초"]
            }
            Self::Us => &["us", "µs", "μs", "usec", "usecs", "micros", "microseconds", "мкс", "微秒"],
            Self::Ns => &["ns", "nsec", "nanos", "nanoseconds"],
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.words()[0]
    }

    pub(super) fn of_word(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        Self::ALL.into_iter().find(|unit| unit.words().contains(&word.as_str()))
    }

    /// Its length.
    pub(super) fn micros(self) -> f64 {
        match self {
            Self::S => 1e6,
            Self::Ms => 1e3,
            Self::Us => 1.0,
            Self::Ns => 1e-3,
        }
    }
}
