//! The one declaration of what is measured for each seat in each round. The record and the export's columns and
//! descriptions all come from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
    ($($key:ident, $unit:literal, $help:literal;)+) => {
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

        /// Every measure but the weapons', in the order of the export's columns.
        pub const MEASURES: &[Measure] = &[
            $(Measure { key: stringify!($key), unit: $unit, help: $help, get: |measures| measures.$key },)+
        ];
    };
}

measures! {
    played_s, "s", "Time from the start of play to the round's end.";
    alive_s, "s", "The part of that time in which the hero was alive.";
    wait_s, "s", "Time from the countdown's beginning to the start of play.";
    deaths, "", "Deaths, falls included.";
    falls, "", "Deaths in pits.";
    damage_taken, "health points", "Health lost to enemies and bullets. A life has 100.";
    kills, "", "Enemies and rival heroes finished off, weak points aside.";
    progress_pct, "%", "The furthest that any hero came on the way to the boss; 100 once it is killed.";
    distance_px, "px", "The length of the hero's path.";
    commands, "", "Presses of jump, fire, reload and switch that the server applied, and runs, crouches and scopes begun.";
    bumps, "", "Times that the hero ran into a wall.";
    fixups, "", "Corrections of the predicted hero, deaths and respawns aside.";
    fixup_px, "px", "The total length of those corrections.";
    phantom_hits, "", "Hits whose source did not meet the hero as this player saw it.";
    own_error_px, "px", "Mean distance between the own hero as drawn and where the server had it at that moment.";
    others_error_px, "px", "The same for the other heroes and the enemies in sight, sampled ten times a second.";
    rtt_ms_p50, "ms", "Median round trip of the datagrams that got through, without the time that the client held each.";
    rtt_ms_p99, "ms", "99th percentile of that round trip.";
    loss_up_pct, "%", "The client's datagrams of play that never reached the server, whether the emulator or the real network lost them.";
    loss_down_pct, "%", "The same for the server's datagrams.";
    outage_s, "s", "Play lost to gaps and stalls that the plan did not ask for: the client drew nothing, heard nothing or was not heard.";
    response_ms_p50, "ms", "Median time from the frame that reads a movement key to the first frame whose own hero reflects it.";
    response_ms_p99, "ms", "99th percentile of that time.";
    key_to_frame_ms_p50, "ms", "Median of that time plus the wait for a frame to read the key, which is taken to move at any moment between two frames.";
    input_wait_ms_p50, "ms", "Median time that inputs waited at the server for the tick in which they took effect.";
    late_inputs, "", "Ticks of play for which no input had arrived.";
    link_error_ms_p99, "ms", "99th percentile of how late the link emulator released datagrams.";
    frame_ms_p50, "ms", "Median time between frames.";
    frame_ms_p99, "ms", "99th percentile of the time between frames.";
    bytes_up, "bytes", "UDP payload from the client during play, before emulated loss.";
    bytes_down, "bytes", "UDP payload to the client during play, before emulated loss.";
    packets_up, "", "Datagrams from the client during play, before emulated loss.";
    packets_down, "", "Datagrams to the client during play, before emulated loss.";
    entity_updates, "", "Hero and enemy states sent to the client during play.";
    padding_ms, "ms", "Mean round trip that equalize added to this seat's link.";
    score, "", "Kills in a free-for-all, gates passed in laps, or actions that count toward ten of each.";
    won, "", "Where seats compete: 1 if this one reached the goal, or had the most kills, and else 0.";
    attempts_punch, "", "Punches that looked possible on the client, and were sent to the server.";
    accepted_punch, "", "Punches that the server accepted.";
    attempts_handshake, "", "Handshakes that looked possible on the client, and were sent to the server.";
    accepted_handshake, "", "Handshakes that the server accepted.";
    attempts_rps, "", "Games of rock-paper-scissors that looked possible on the client, and were sent to the server.";
    accepted_rps, "", "Games of rock-paper-scissors that the server accepted.";
    attempts_wave, "", "Waves that looked possible on the client, and were sent to the server.";
    accepted_wave, "", "Waves that the server accepted.";
}
