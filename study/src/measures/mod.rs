//! The one declaration of what is measured for each seat in each round. The record, the export's columns and
//! descriptions, and the report's tests and figures all come from it.

mod analysis;

use std::collections::BTreeMap;

pub(crate) use analysis::{Analysis, Needs, Pooling, Rank, Topic};
use serde::{Deserialize, Serialize};

use Needs::{Actions, Boss, Hero, Nothing, Scores, Weapons};
use Rank::{Main, Plain};
use Topic::{Consistency, Delivery, Further, Play, Traffic};
use analysis::needs;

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

/// A weapon's shots and hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    /// Shots fired.
    pub shots: u32,
    /// Shots that hit. A shot counts as at most one hit.
    pub hits: u32,
}

macro_rules! measures {
    ($($key:ident, $unit:literal, $help:literal, $analysis:expr;)+) => {
        /// One seat's results. What was not measured is `None`, never 0.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Measures {
            $(#[doc = $help] #[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<f64>,)+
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
        pub(crate) enum Key { $($key,)+ }

        impl Key {
            /// In the order of [`MEASURES`].
            pub const ALL: &[Self] = &[$(Self::$key,)+];

            pub fn measure(self) -> &'static Measure {
                &MEASURES[self as usize]
            }

            pub fn analysis(self) -> Analysis {
                match self { $(Self::$key => $analysis,)+ }
            }
        }

        /// Every measure but the weapons', in the order of the export's columns.
        pub const MEASURES: &[Measure] = &[
            $(Measure { key: stringify!($key), unit: $unit, help: $help, get: |measures| measures.$key },)+
        ];
    };
}

measures! {
    played_s, "s", "Time from the start of play to the round's end.",
        needs(Hero).shown("Length of the round", Play, Plain).after(Key::progress_pct);
    alive_s, "s", "The part of that time in which the hero was alive.",
        needs(Hero);
    wait_s, "s", "Time from the countdown's beginning to the start of play.",
        needs(Nothing);
    deaths, "", "Deaths, falls included.",
        needs(Weapons).shown("Deaths", Play, Main).per_minute(Main);
    falls, "", "Deaths in pits.",
        needs(Weapons).shown("Falls", Play, Plain).per_minute(Plain);
    damage_taken, "health points", "Health lost to enemies and bullets. A life has 100.",
        needs(Weapons).shown("Damage taken", Play, Plain).per_minute(Main);
    kills, "", "Enemies and rival heroes finished off, weak points aside.",
        needs(Weapons).shown("Kills", Play, Plain).per_minute(Plain);
    progress_pct, "%", "The furthest that any hero came on the way to the boss; 100 once it is killed.",
        needs(Boss).shown("Progress", Play, Plain);
    distance_px, "px", "The length of the hero's path.",
        needs(Hero).shown("Distance", Further, Plain).per_minute(Plain);
    commands, "", "Presses of jump, fire, reload and switch that the server applied, and runs, crouches and scopes begun.",
        needs(Hero).shown("Commands", Further, Plain).per_minute(Plain);
    bumps, "", "Times that the hero ran into a wall.",
        needs(Hero).shown("Bumps into walls", Further, Plain).per_minute(Plain);
    fixups, "", "Corrections of the predicted hero, deaths and respawns aside.",
        needs(Hero).shown("Fix-ups", Consistency, Plain).per_minute(Main);
    fixup_px, "px", "The total length of those corrections.",
        needs(Hero).shown("Length of fix-ups", Consistency, Plain).per_minute(Plain);
    phantom_hits, "", "Hits whose source did not meet the hero as this player saw it.",
        needs(Weapons).shown("Phantom hits", Consistency, Plain).per_minute(Main);
    own_error_px, "px", "Mean distance between the own hero as drawn and where the server had it at that moment.",
        needs(Hero).shown("Position error of the own hero", Consistency, Main);
    others_error_px, "px", "The same for the other heroes and the enemies in sight, sampled ten times a second.",
        needs(Nothing).shown("Position error of others", Consistency, Plain);
    rtt_ms_p50, "ms", "Median round trip of the datagrams that got through, without the time that the client held each.",
        needs(Nothing).shown("Median round trip", Delivery, Plain);
    rtt_ms_p99, "ms", "99th percentile of that round trip.",
        needs(Nothing);
    loss_up_pct, "%", "The client's datagrams of play that never reached the server, whether the emulator or the real network lost them.",
        needs(Nothing);
    loss_down_pct, "%", "The same for the server's datagrams.",
        needs(Nothing);
    outage_s, "s", "Play lost to gaps and stalls that the plan did not ask for: the client drew nothing, heard nothing or was not heard.",
        needs(Nothing);
    response_ms_p50, "ms", "Median time from the frame that reads a movement key to the first frame whose own hero reflects it.",
        needs(Hero).shown("Median response time", Delivery, Main);
    response_ms_p99, "ms", "99th percentile of that time.",
        needs(Hero);
    key_to_frame_ms_p50, "ms", "Median of that time plus the wait for a frame to read the key, which is taken to move at any moment between two frames.",
        needs(Hero);
    input_wait_ms_p50, "ms", "Median time that inputs waited at the server for the tick in which they took effect.",
        needs(Hero);
    late_inputs, "", "Ticks of play for which no input had arrived.",
        needs(Hero);
    link_error_ms_p99, "ms", "99th percentile of how late the link emulator released datagrams.",
        needs(Nothing);
    frame_ms_p50, "ms", "Median time between frames.",
        needs(Nothing).shown("Median frame time", Delivery, Plain);
    frame_ms_p99, "ms", "99th percentile of the time between frames.",
        needs(Nothing);
    bytes_up, "bytes", "UDP payload from the client during play, before emulated loss.",
        needs(Nothing);
    bytes_down, "bytes", "UDP payload to the client during play, before emulated loss.",
        needs(Nothing);
    packets_up, "", "Datagrams from the client during play, before emulated loss.",
        needs(Nothing);
    packets_down, "", "Datagrams to the client during play, before emulated loss.",
        needs(Nothing);
    entity_updates, "", "Hero and enemy states sent to the client during play.",
        needs(Nothing).shown("Updates sent per round", Traffic, Plain).after(Key::others_error_px);
    padding_ms, "ms", "Mean round trip that equalize added to this seat's link.",
        needs(Nothing);
    score, "", "Kills in a free-for-all, gates passed in laps, or actions that count toward ten of each.",
        needs(Scores).shown("Score", Play, Plain);
    won, "", "Where seats compete: 1 if this one reached the goal, or had the most kills, and else 0.",
        needs(Scores).shown("Wins per player and round", Play, Plain);
    attempts_punch, "", "Punches that looked possible on the client, and were sent to the server.",
        needs(Actions);
    accepted_punch, "", "Punches that the server accepted.",
        needs(Actions);
    attempts_handshake, "", "Handshakes that looked possible on the client, and were sent to the server.",
        needs(Actions);
    accepted_handshake, "", "Handshakes that the server accepted.",
        needs(Actions);
    attempts_rps, "", "Games of rock-paper-scissors that looked possible on the client, and were sent to the server.",
        needs(Actions);
    accepted_rps, "", "Games of rock-paper-scissors that the server accepted.",
        needs(Actions);
    attempts_wave, "", "Waves that looked possible on the client, and were sent to the server.",
        needs(Actions);
    accepted_wave, "", "Waves that the server accepted.",
        needs(Actions);
}
