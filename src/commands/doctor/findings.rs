//! What each measurement means for a study, in plain words.

use std::fmt::{self, Display};
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use snapback_shared::client::Failure;
use snapback_shared::time::{Micros, as_ms, percentile};

use super::path::Path;

const FOR_TIMERS: &str = if cfg!(target_os = "linux") {
    "Close other programs, and allow real-time priority: put `USER - rtprio 1` in /etc/security/limits.conf and log in again."
} else {
    "Close other programs, plug the computer in, and turn its power saving off."
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    Good,
    Caution,
    Unknown,
    Unfit,
}

pub(super) struct Finding {
    pub part: &'static str,
    pub grade: Grade,
    measured: String,
    advice: String,
}

impl Finding {
    fn new(part: &'static str, measured: impl Into<String>) -> Self {
        Self { part, grade: Grade::Good, measured: measured.into(), advice: String::new() }
    }

    /// Gives it this grade and advice if `applies`, unless it has as bad a one already.
    fn rate(self, applies: bool, grade: Grade, advice: impl Into<String>) -> Self {
        if applies && grade > self.grade { Self { grade, advice: advice.into(), ..self } } else { self }
    }

    fn failed(part: &'static str, cause: impl Display) -> Self {
        Self::new(part, format!("Not measured: {cause}.")).rate(true, Grade::Unknown, "")
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let grade = match self.grade {
            Grade::Good => "good",
            Grade::Caution => "caution",
            Grade::Unknown => "unknown",
            Grade::Unfit => "unfit",
        };
        write!(out, "{:<8}{grade:<9}{}", self.part, self.measured)?;
        if self.advice.is_empty() { Ok(()) } else { write!(out, "\n{:17}{}", "", self.advice) }
    }
}

/// The median and the 99th percentile, in milliseconds.
fn usual_and_high(mut spans: Vec<Micros>) -> Option<[f64; 2]> {
    Some([as_ms(percentile(&mut spans, 50)?), as_ms(percentile(&mut spans, 99)?)])
}

fn micros(spans: impl IntoIterator<Item = Duration>) -> Vec<Micros> {
    spans.into_iter().map(|span| span.as_micros() as Micros).collect()
}

pub(super) fn timers(lateness: io::Result<Vec<Micros>>) -> Finding {
    let [usual, high] = match lateness.map(usual_and_high) {
        Ok(Some(spread)) => spread,
        Ok(None) => return Finding::failed("timers", "no timer fired"),
        Err(cause) => return Finding::failed("timers", cause),
    };
    Finding::new(
        "timers",
        format!("They fire {usual:.2} ms late as a rule, and 1 in 100 is {high:.2} ms late or more."),
    )
    .rate(
        usual > 2.0 || high > 8.0,
        Grade::Unfit,
        format!("Delays would be wrong by that much. {FOR_TIMERS}"),
    )
    .rate(high > 1.0, Grade::Caution, format!("That adds jitter to the delay. {FOR_TIMERS}"))
}

pub(super) fn no_window(cause: &snapback_game::Error) -> Finding {
    Finding {
        advice: "If this computer only serves, add --headless.".into(),
        ..Finding::failed("frames", cause)
    }
}

pub(super) fn frames(gaps: Vec<Duration>) -> Finding {
    let count = gaps.len() as f64;
    let total = gaps.iter().sum::<Duration>().as_secs_f64();
    let Some([usual, high]) = usual_and_high(micros(gaps)).filter(|_| total > 2.0) else {
        return Finding::failed("frames", "the window was closed too soon");
    };
    let rate = count / total;
    let faster = "Install the graphics card's own driver, close other programs, or use a smaller window.";
    Finding::new(
        "frames",
        format!(
            "{rate:.0} a second. One takes {usual:.1} ms as a rule, and 1 in 100 takes {high:.1} ms or more."
        ),
    )
    .rate(rate < 30.0 || high > 100.0, Grade::Unfit, format!("That is a delay of its own. {faster}"))
    .rate(rate < 57.0, Grade::Caution, format!("The game has 60 steps a second to show. {faster}"))
    .rate(high > (1.6 * usual).max(20.0), Grade::Caution, format!("The picture stutters. {faster}"))
}

/// Each buffer is when the device asked for it, and how long it lasts.
pub(super) fn sound(buffers: Option<Vec<(Duration, Duration)>>) -> Finding {
    let buffers = buffers.unwrap_or_default();
    let lengths = usual_and_high(micros(buffers.iter().map(|&(_, length)| length)));
    let gaps = usual_and_high(micros(buffers.windows(2).map(|two| two[1].0 - two[0].0)));
    let Some(([length, _], [_, gap])) = lengths.zip(gaps) else {
        let advice =
            "The game would be silent. If other participants hear it, connect headphones or speakers.";
        return Finding::new("sound", "No device plays.").rate(true, Grade::Caution, advice);
    };
    let advice =
        "Sound comes late or breaks up. Use a wired device, and close other programs that play sound.";
    Finding::new(
        "sound",
        format!("The device takes {length:.1} ms at a time, and 1 wait in 100 is {gap:.1} ms or more."),
    )
    .rate(length.max(gap) > 40.0, Grade::Caution, advice)
}

pub(super) fn path(server: SocketAddr, path: io::Result<Path>) -> Finding {
    let path = match path {
        Ok(Path { other_version: Some(version), .. }) => {
            return Finding::failed("path", Failure::Version(version));
        }
        Ok(path) => path,
        Err(cause) => return Finding::failed("path", cause),
    };
    let back: Vec<Micros> = path.small.iter().flatten().copied().collect();
    let sent = path.small.len();
    let lost = path.small.len() - back.len();
    let Some([usual, high]) = usual_and_high(back) else {
        return Finding::failed("path", Failure::NoAnswer(server));
    };
    let measured = format!(
        "The round trip to {server} is {usual:.1} ms as a rule, and 1 in 100 is {high:.1} ms or more. {lost} of {sent} were lost."
    );
    let cable = "Use a cable, not Wi-Fi, and a server on the same network.";
    let floor = format!("No round could have less than {usual:.0} ms of latency.");
    Finding::new("path", measured)
        .rate(usual > 150.0, Grade::Unfit, format!("{floor} Use a server that is nearer."))
        .rate(path.large.iter().all(Option::is_none), Grade::Unfit, format!("But {}.", Failure::Blocked))
        .rate(
            20 * lost > sent || high - usual > 50.0,
            Grade::Unfit,
            format!("That would drown a plan's own loss and jitter. {cable}"),
        )
        .rate(
            lost > 0 || high - usual > 5.0,
            Grade::Caution,
            format!("That adds loss or jitter to every round. {cable}"),
        )
        .rate(
            usual > 5.0,
            Grade::Caution,
            format!("{floor} It adds to each round's own, unless the plan has `latency_is_total = true`."),
        )
}

#[cfg(test)]
mod tests {
    use super::Grade::{Caution, Good, Unfit};
    use super::*;

    /// A thousand values, of which so many are `odd`.
    fn mostly<T: Clone>(usual: T, odd: T, count: usize) -> Vec<T> {
        [vec![usual; 1000 - count], vec![odd; count]].concat()
    }

    #[test]
    fn timers_and_frames_are_graded_by_their_tails_too() {
        let late = [(100, 9000, 10), (100, 1500, 11), (100, 9000, 11), (2500, 0, 0)];
        assert_eq!(
            late.map(|(a, b, count)| timers(Ok(mostly(a, b, count))).grade),
            [Good, Caution, Unfit, Unfit]
        );
        let gaps =
            [(16_667, 33_333, 5), (6_944, 13_888, 50), (16_667, 33_333, 20), (20_000, 0, 0), (40_000, 0, 0)];
        let grade =
            |(a, b, count)| frames(mostly(Duration::from_micros(a), Duration::from_micros(b), count)).grade;
        assert_eq!(gaps.map(grade), [Good, Good, Caution, Caution, Unfit]);
        assert!(frames(Vec::new()).to_string().contains("closed too soon"));
    }

    #[test]
    fn sound_is_graded_by_its_buffers() {
        let every = |ms: u64| {
            Some((0..100).map(|n| (Duration::from_millis(n * ms), Duration::from_millis(ms))).collect())
        };
        assert_eq!([every(5), every(90), None].map(|buffers| sound(buffers).grade), [Good, Caution, Caution]);
    }

    #[test]
    fn a_path_is_told_what_to_change() {
        let told = |small, large, other_version| {
            path(([127, 0, 0, 1], 7360).into(), Ok(Path { small, large: vec![large], other_version }))
                .to_string()
        };
        for (words, expected) in [
            (
                told(mostly(Some(300), None, 0), Some(1), None),
                "good     The round trip to 127.0.0.1:7360 is 0.3 ms",
            ),
            (
                told(mostly(Some(300), None, 7), Some(1), None),
                "7 of 1000 were lost.\n                 That adds loss",
            ),
            (told(mostly(Some(30_000), None, 0), Some(1), None), "latency_is_total"),
            (told(mostly(Some(200_000), None, 0), Some(1), None), "unfit"),
            (told(mostly(Some(300), None, 0), None, None), "MTU"),
            (told(vec![None], None, None), "unknown  Not measured: no server answers"),
            (told(vec![None], None, Some(1)), "another version"),
        ] {
            assert!(words.contains(expected), "{words}");
        }
    }
}
