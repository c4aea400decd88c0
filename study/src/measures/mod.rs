//! The one declaration of what is measured for each seat in each round. The record, the export's columns and
//! descriptions, and the report's tests and figures all come from it.

mod analysis;
pub mod range;
mod shot;
pub mod slack;

use std::collections::BTreeMap;

pub use analysis::{Analysis, Needs, Pooling, Rank, Topic};
use serde::{Deserialize, Serialize};
use snapback_shared::content::weapon::Weapon;
use snapback_shared::sim::Seat;

use Needs::{Actions, Boss, Fighting, Hero, LineOfSight, Nothing, Relay, Rivals, Rollback, Scores, Stream};
use Rank::{Main, Plain};
use Topic::{Consistency, Delivery, Play, Traffic};
use analysis::titled;
pub use shot::{ShotPhase, ShotResult, ShotRow};

/// One row of the table.
#[derive(Clone, Copy)]
pub struct Measure {
    /// Its column.
    pub key: &'static str,
    /// Its unit, or nothing for a count.
    pub unit: &'static str,
    /// What it means.
    pub help: &'static str,
    /// Its value, if it was measured.
    pub get: fn(&Measures) -> Option<f64>,
}

/// The mean of any values, if there are some.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The standard deviation of all of some values, if there are two or more.
pub fn standard_deviation(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let middle = mean(values.clone()).filter(|_| values.clone().nth(1).is_some())?;
    mean(values.map(|value| (value - middle).powi(2))).map(f64::sqrt)
}

/// A weapon's shots and hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    /// Shots fired, but for those at no target.
    pub shots: u32,
    /// Shots that hit. A shot counts as at most one hit.
    pub hits: u32,
}

impl Marks {
    /// Of these shots. One at no target is neither a hit nor a miss.
    pub fn of<'a>(shots: impl IntoIterator<Item = &'a ShotRow>) -> Self {
        let mut marks = Self::default();
        for result in shots.into_iter().map(|shot| shot.result) {
            marks.shots += u32::from(result != ShotResult::NoTarget);
            marks.hits += u32::from(result.is_hit());
        }
        marks
    }

    /// Of a seat's shots with each of the `weapons`, by the `W` of `shots_W`.
    pub fn by_weapon(weapons: &[Weapon], seat: Seat, shots: &[ShotRow]) -> BTreeMap<String, Self> {
        let own: Vec<&ShotRow> = shots.iter().filter(|shot| shot.seat == seat).collect();
        let mut marks = BTreeMap::new();
        for weapon in weapons {
            let ways: &[bool] = if weapon.scope { &[false, true] } else { &[false] };
            for &scoped in ways {
                let fired = own.iter().filter(|shot| shot.weapon == weapon.name && shot.scoped == scoped);
                marks.insert(weapon.column(scoped), Self::of(fired.copied()));
            }
        }
        marks
    }
}

/// The precision of a recorded measure, in its unit.
pub const PRECISION: f64 = 0.001;

/// A value as it is recorded.
pub fn rounded(value: f64) -> f64 {
    let steps = PRECISION.recip();
    (value * steps).round() / steps
}

/// All that is said of a measure besides its key.
struct Declaration {
    unit: &'static str,
    help: &'static str,
    analysis: Analysis,
}

/// One from its parts, or as a game mode's own file has it.
macro_rules! declaration {
    ($unit:expr, $help:expr, $analysis:expr) => {
        Declaration { unit: $unit, help: $help, analysis: $analysis }
    };
    ($declaration:expr) => {
        $declaration
    };
}

macro_rules! measures {
    ($($key:ident, $($part:expr),+;)+) => {
        /// One seat's results. What was not measured is `None`, never 0.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Measures {
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<f64>,)+
            /// By the `W` of `shots_W` and `hits_W`, for every weapon in the content.
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            pub weapons: BTreeMap<String, Marks>,
        }

        impl Measures {
            /// Takes over all that `later` has measured.
            pub fn merge(&mut self, later: &Self) {
                $(self.$key = later.$key.or(self.$key);)+
                self.weapons.extend(later.weapons.clone());
            }
        }

        /// Names a measure.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(non_camel_case_types, reason = "each is spelt as its column is")]
        pub enum Key { $($key,)+ }

        impl Key {
            /// In the order of [`MEASURES`].
            pub const ALL: &[Self] = &[$(Self::$key,)+];

            pub fn measure(self) -> &'static Measure {
                &MEASURES[self as usize]
            }

            pub fn analysis(self) -> Analysis {
                match self { $(Self::$key => declaration!($($part),+).analysis,)+ }
            }
        }

        /// Every measure but the weapons', in the order of the export's columns.
        pub const MEASURES: &[Measure] = &[
            $(Measure { key: stringify!($key), unit: declaration!($($part),+).unit, help: declaration!($($part),+).help, get: |measures| measures.$key },)+
        ];
    };
}

measures! {
    played_s, "s", "Time from the start of play to the round's end, without any stall_s.",
        titled("Length of the round", Hero).shown(Play, Plain).after(Key::progress_pct);
    alive_s, "s", "Time of play in which the hero was alive.",
        titled("Time alive", Hero);
    wait_s, "s", "Time from the countdown's beginning to the start of play.",
        titled("Wait before play", Nothing);
    deaths, "", "Deaths, falls included.",
        titled("Deaths", Fighting).shown(Play, Main).per_minute(Main).headline();
    falls, "", "Deaths in pits.",
        titled("Falls", Fighting).shown(Play, Plain).per_minute(Plain);
    damage_taken, "health points", "Health lost to enemies and bullets. A life has 100.",
        titled("Damage taken", Fighting).shown(Play, Plain).per_minute(Main);
    kills, "", "Enemies and rival heroes finished off, weak points aside.",
        titled("Kills", Fighting).shown(Play, Plain).per_minute(Plain);
    progress_pct, "%", "The furthest that any hero came on the way to the boss; 100 once it is killed.",
        titled("Progress", Boss).shown(Play, Plain);
    distance_px, "px", "The length of the hero's path.",
        titled("Distance", Hero).per_minute(Plain);
    commands, "", "Presses of jump, fire, reload and switch that the server applied, and runs, crouches and scopes begun.",
        titled("Commands", Hero).per_minute(Plain);
    bumps, "", "Times that the hero ran into a wall.",
        titled("Bumps into walls", Hero).per_minute(Plain);
    fixups, "", "Corrections of the predicted hero, deaths and respawns aside.",
        titled("Fix-ups", Hero).shown(Consistency, Plain).per_minute(Main);
    fixup_px, "px", "The total length of the corrections of the predicted hero.",
        titled("Length of fix-ups", Hero).shown(Consistency, Plain).per_minute(Plain);
    phantom_hits, "", "Hits whose source did not meet the hero as this player saw it.",
        titled("Phantom hits", Fighting).shown(Consistency, Plain).per_minute(Main).headline();
    own_error_px, "px", "Mean distance between the own hero as drawn and where the server had it at that moment. Empty under lockstep and rollback.",
        titled("Position error of the own hero", Hero).shown(Consistency, Main);
    others_error_px, "px", "Mean distance between the other heroes and the enemies in sight as drawn and where the server had them, sampled ten times a second. Empty under lockstep and rollback.",
        titled("Position error of others", Nothing).shown(Consistency, Plain);
    rtt_ms_p50, "ms", "Median round trip of the datagrams that got through, without the time that the client held each.",
        titled("Median round trip", Nothing).shown(Delivery, Plain);
    rtt_ms_p99, "ms", "99th percentile of the round trip of the datagrams that got through.",
        titled("Round trip, 99th percentile", Nothing);
    loss_up_pct, "%", "The client's datagrams of play that never reached the server, whether the emulator or the real network lost them.",
        titled("Loss toward the server", Nothing);
    loss_down_pct, "%", "The server's datagrams of play that never reached the client, whether the emulator or the real network lost them.",
        titled("Loss toward the player", Nothing);
    outage_s, "s", "Play lost to gaps and stalls that the plan did not ask for: the client drew nothing, heard nothing or was not heard.",
        titled("Outages", Nothing);
    response_ms_p50, "ms", "Median time from the frame that reads a movement key to the first frame whose own hero reflects it.",
        titled("Median response time", Hero).shown(Delivery, Main).headline();
    response_ms_p99, "ms", "99th percentile of the time from the frame that reads a movement key to the first frame whose own hero reflects it.",
        titled("Response time, 99th percentile", Hero);
    key_to_frame_ms_p50, "ms", "Median of the response time plus the wait for a frame to read the key, which is taken to move at any moment between two frames.",
        titled("Median time from key to frame", Hero);
    input_wait_ms_p50, "ms", "Median time that inputs waited at the server for the tick in which they took effect.",
        titled("Median wait of inputs", Hero);
    late_inputs, "", "Ticks of play for which no input had arrived.",
        titled("Late inputs", Hero);
    link_error_ms_p99, "ms", "99th percentile of how late the link emulator released datagrams.",
        titled("Lateness of the emulator, 99th percentile", Nothing);
    frame_ms_p50, "ms", "Median time between frames.",
        titled("Median frame time", Nothing).shown(Delivery, Plain);
    frame_ms_p99, "ms", "99th percentile of the time between frames.",
        titled("Frame time, 99th percentile", Nothing);
    bytes_up, "bytes", "UDP payload from the client during play, before emulated loss.",
        titled("Traffic from the player per round", Nothing);
    bytes_down, "bytes", "UDP payload to the client during play, before emulated loss.",
        titled("Traffic to the player per round", Nothing);
    packets_up, "", "Datagrams from the client during play, before emulated loss.",
        titled("Datagrams from the player per round", Nothing);
    packets_down, "", "Datagrams to the client during play, before emulated loss.",
        titled("Datagrams to the player per round", Nothing);
    entity_updates, "", "Hero and enemy states sent to the client during play.",
        titled("Updates sent per round", Nothing).shown(Traffic, Plain).after(Key::others_error_px);
    padding_ms, "ms", "Mean round trip that equalize added to this seat's link.",
        titled("Delay added to equalize", Nothing);
    score, "", "Kills in a free-for-all, gates passed in laps, or actions that count toward ten of each.",
        titled("Score", Scores).shown(Play, Plain).headline();
    won, "", "Where seats compete: 1 if this one alone reached the goal or had the most kills, 0.5 for a draw, and else 0.",
        titled("Wins per player and round", Scores).shown(Play, Plain);
    attempts_punch, "", "Punches that looked possible on the client, and were sent to the server.",
        titled("Punches attempted", Actions);
    accepted_punch, "", "Punches that the server accepted.",
        titled("Punches accepted", Actions);
    attempts_handshake, "", "Handshakes that looked possible on the client, and were sent to the server.",
        titled("Handshakes attempted", Actions);
    accepted_handshake, "", "Handshakes that the server accepted.",
        titled("Handshakes accepted", Actions);
    attempts_rps, "", "Games of rock-paper-scissors that looked possible on the client, and were sent to the server.",
        titled("Games of rock-paper-scissors attempted", Actions);
    accepted_rps, "", "Games of rock-paper-scissors that the server accepted.",
        titled("Games of rock-paper-scissors accepted", Actions);
    attempts_wave, "", "Waves that looked possible on the client, and were sent to the server.",
        titled("Waves attempted", Actions);
    accepted_wave, "", "Waves that the server accepted.",
        titled("Waves accepted", Actions);
    targets_ended, range::TARGETS_ENDED;
    targets_hit_pct, range::TARGETS_HIT_PCT;
    mean_time_to_hit_ms, range::MEAN_TIME_TO_HIT_MS;
    shots_per_target, range::SHOTS_PER_TARGET;
    difficulty_bits, range::DIFFICULTY_BITS;
    real_rtt_ms, "ms", "The real network's median round trip, with no emulation, just before the round.",
        titled("Round trip of the real network", Nothing);
    idle_s, "s", "The longest stretch of play in which no key or button was down. A round in which it equals played_s is not analysed.",
        titled("Longest time without input", Hero);
    frame_ms_max, "ms", "The longest time between two frames, which shows a freeze.",
        titled("Longest frame time", Nothing);
    time_per_hit_ms, range::TIME_PER_HIT_MS;
    timed_out_pct, range::TIMED_OUT_PCT;
    error_pct, range::ERROR_PCT;
    movement_time_ms, range::MOVEMENT_TIME_MS;
    effective_width_px, range::EFFECTIVE_WIDTH_PX;
    effective_throughput_bits_s, range::EFFECTIVE_THROUGHPUT_BITS_S;
    frame_ms_sd, "ms", "The standard deviation of the time between frames.",
        titled("Variation of frame times", Nothing);
    input_held_ms, "ms", "Under lockstep and rollback, the mean time for which the own inputs were held: what input_delay_ms came to.",
        titled("Input delay", Relay);
    stall_s, "s", "Under lockstep and rollback, the time that the game lost by waiting for other seats. It counts toward the time limit.",
        titled("Time stalled", Relay).shown(Delivery, Plain);
    rollbacks, "", "Under rollback, how often a guess was wrong and ticks were played again.",
        titled("Rollbacks", Rollback).shown(Consistency, Plain).per_minute(Plain);
    rollback_ms_p99, "ms", "99th percentile of how much play a rollback went back over.",
        titled("Length of rollbacks, 99th percentile", Rollback);
    guess_error_px, "px", "Under rollback, the mean distance between the other heroes and the enemies in sight as drawn and where they turned out to be in the same tick.",
        titled("Error of guesses", Rollback).shown(Consistency, Plain);
    frames_missed, "", "In a stream, the frames that were lost, or so late that a later one was shown instead. Those that a slow client must skip anyway do not count.",
        titled("Frames missed", Stream).shown(Delivery, Plain);
    kill_difference, "", "Among rivals, this seat's kills less those of the best other.",
        titled("Kill difference", Rivals).shown(Play, Plain);
    hits_behind_cover, "", "Rivals' shots that hit while this player's own screen had the hero in cover from where they were fired. Blasts do not count.",
        titled("Hits taken behind cover", Rivals).shown(Consistency, Plain).per_minute(Plain);
    saw_first_ms, "ms", "Between two rivals under sight = line, how much sooner this screen showed the other than theirs showed this player: the mean over the encounters.",
        titled("Lead in seeing the rival", LineOfSight).shown(Consistency, Plain);
    placed_frames_pct, "%", "Under a technique that places heroes, enemies or the aim, the frames in which it moved any of them.",
        titled("Frames that the technique changed", Nothing);
    frame_to_screen_ms_p50, "ms", "In a browser, the median time from the start of a frame that reads a key until the browser has presented that frame, to about 8 ms. \
        It comes on top of key_to_frame_ms_p50. It is empty if the browser does not tell, as when most keys take under 16 ms.",
        titled("Median time from frame to screen", Nothing);
}

impl Measures {
    /// The round's length by the clock.
    pub fn elapsed_s(&self) -> Option<f64> {
        Some(self.played_s? + self.stall_s.unwrap_or(0.0))
    }

    /// Whether the seat had a hero, and its player never touched a key or a button.
    pub fn show_no_play(&self) -> bool {
        match self.idle_s {
            Some(idle_s) => Some(idle_s) == self.played_s,
            // Rules before version 3 did not measure it.
            None => self.commands == Some(0.0) && self.weapons.values().all(|marks| marks.shots == 0),
        }
    }
}
