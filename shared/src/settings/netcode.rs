//! What each netcode allows of the other settings.

use super::{Group, Netcode, SETTINGS, Setting, Settings};
use crate::time::{MS, Micros, Tick, tick_time, ticks_in_ms};

/// The most seats under lockstep and rollback, and with `speculate`.
pub const MOST_PEERS: usize = 4;

impl Netcode {
    /// Each of them.
    pub const ALL: [Self; 4] = [Self::Server, Self::Lockstep, Self::Rollback, Self::Stream];

    /// Whether each client runs the world, and the server relays inputs.
    pub fn is_relayed(self) -> bool {
        matches!(self, Self::Lockstep | Self::Rollback)
    }

    /// Whether a setting can be other than its default under it.
    pub fn allows(self, setting: &Setting) -> bool {
        setting.traits.netcodes.contains(&self)
    }

    /// Whether a setting can change within a round under it. Clients that run the world are each at another tick, so they
    /// could not agree on when its rules had changed.
    pub fn can_change(self, setting: &Setting) -> bool {
        let shapes_world = setting.group == Group::Round || setting.traits.shapes_world;
        setting.can_change_in_round() && self.allows(setting) && !(shapes_world && self.is_relayed())
    }

    fn in_brief(self) -> &'static str {
        match self {
            Self::Server => "the server sends snapshots",
            Self::Lockstep | Self::Rollback => "each client runs the world, and is sent only inputs",
            Self::Stream => "the client only shows the frames that it is sent",
        }
    }
}

impl Settings {
    /// The settings that are given, and that its netcode does not allow.
    pub fn foreign_to_netcode(&self) -> Vec<&'static Setting> {
        if self.netcode == Netcode::Server {
            return Vec::new();
        }
        let defaults = Self::default();
        let is_given = |setting: &Setting| (setting.get)(self) != (setting.get)(&defaults);
        SETTINGS.iter().filter(|setting| !self.netcode.allows(setting) && is_given(setting)).collect()
    }

    pub(super) fn netcode_contradiction(&self) -> Option<String> {
        let setting = *self.foreign_to_netcode().first()?;
        Some(format!(
            "`{} = {}` contradicts `netcode = {}`, under which {}; give it only in the rounds of another netcode",
            setting.key,
            (setting.get)(self),
            self.netcode,
            self.netcode.in_brief()
        ))
    }

    /// Refuses seats that cannot be in one round for their netcodes.
    pub fn check_netcodes(seats: &[Self]) -> Result<(), String> {
        let Some(relayed) = seats.iter().map(|seat| seat.netcode).find(|netcode| netcode.is_relayed()) else {
            return Ok(());
        };
        if seats.iter().all(|seat| seat.netcode == relayed) {
            Ok(())
        } else {
            Err(format!(
                "`netcode = {relayed}` is for all of a round's seats or none; only `stream` can be one seat's own"
            ))
        }
    }

    /// Under lockstep and rollback, for how many ticks the own input is held, where `auto` stands for so many.
    pub fn input_delay(&self, auto: Tick) -> Tick {
        self.input_delay_ms.0.map_or(auto, |ms| ticks_in_ms(ms.round() as u32))
    }

    /// For how many ticks a client that runs the world goes on without the others' inputs.
    pub fn rollback_window(&self) -> Tick {
        if self.netcode == Netcode::Rollback { ticks_in_ms(self.rollback_ms) } else { 0 }
    }

    /// For someone who plays alone on a steady link: how long before its tick a key is read, and how long after it the tick
    /// is shown.
    pub fn lead_and_lag(&self) -> (Micros, Micros) {
        let (up, down) = self.one_way_delays();
        let local = Micros::from(self.local_delay_ms) * MS;
        match self.netcode {
            Netcode::Server => (local + up + self.input_buffer(0), down),
            Netcode::Stream => {
                (local + up + self.input_buffer(0), down + Micros::from(self.playout_buffer_ms) * MS)
            }
            Netcode::Lockstep | Netcode::Rollback => (local + tick_time(self.input_delay(0)), 0),
        }
    }
}
