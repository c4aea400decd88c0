//! The flat table of settings, and the rules that hold between them.

mod idle;
mod labels;
mod netcode;
mod range;
mod row;
mod stored;
mod table;
mod value;

use std::sync::LazyLock;

pub use idle::Idle;
pub(crate) use labels::check_key as check_label_key;
pub use labels::{LABEL, Labels, NAME, PARAM, Property, VISIT, is_label};
pub use netcode::MOST_PEERS;
pub use range::RangeSettings;
pub use row::{Group, Lag, Setting, Timing, Traits};
pub use table::Settings;
pub use value::{
    Curve, Domain, Equalize, JitterShape, Netcode, Network, OrAuto, OrUnset, Prediction, Sight, Updates,
};

use crate::document::unknown;
use crate::time::{MS, Micros, SECOND};

/// Every setting, in the order of the export's columns.
pub static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    let mut rows = Settings::rows();
    rows.sort_by_key(|setting| setting.group);
    rows
});

/// The input buffer under `auto` on a link with no jitter and no loss.
const LEAST_INPUT_BUFFER: Micros = 2 * MS;

/// With a greater standard deviation than so many mean frames, most frames would be too short for any display.
const MOST_JITTER_FRAMES: f64 = 2.0;
/// The settings whose value is the name of a file.
pub const FILE_SETTINGS: [&str; 2] = ["trace", "frame_trace"];

/// The setting with this key.
pub fn find(key: &str) -> Result<&'static Setting, String> {
    let found = SETTINGS.iter().find(|setting| setting.key == key);
    found.ok_or_else(|| unknown("setting", key, SETTINGS.iter().map(|setting| setting.key)))
}

impl Settings {
    /// Changes one setting or label.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        if is_label(key) {
            return self.labels.set(key, text);
        }
        let setting = find(key)?;
        if let Err(cause) = (setting.set)(self, text) {
            return Err(match setting.least_after_gap() {
                Some(_) => format!("`{key}` must be {}, not {text}", setting.accepted()),
                None => format!("`{key}` {cause}"),
            });
        }
        match key {
            "level" => self.level.make_ascii_lowercase(),
            "watch" => self.watch.make_ascii_lowercase(),
            "technique" => {
                self.technique.make_ascii_lowercase();
                self.technique = self.technique.trim_end_matches(".rhai").into();
            }
            "script" => self.script.make_ascii_lowercase(),
            "trace" if self.trace.eq_ignore_ascii_case("none") => self.trace.make_ascii_lowercase(),
            "frame_trace" if self.frame_trace.eq_ignore_ascii_case("none") => {
                self.frame_trace.make_ascii_lowercase()
            }
            "weapons" => {
                let names = self.weapons.split(['+', ',', ' ']).filter(|name| !name.is_empty());
                self.weapons = names.collect::<Vec<_>>().join("+").to_lowercase();
            }
            "network" => {
                if let Some((one_way_ms, jitter_ms, loss_pct)) = self.network.preset() {
                    self.latency_ms = 2 * one_way_ms;
                    self.jitter_ms = jitter_ms;
                    self.loss_pct = loss_pct;
                }
            }
            _ if setting.traits.in_preset => self.network = Network::None,
            _ => {}
        }
        Ok(())
    }

    /// One setting's or label's value, as text.
    pub fn get(&self, key: &str) -> Option<String> {
        if is_label(key) {
            self.labels.0.get(key).cloned()
        } else {
            find(key).ok().map(|setting| (setting.get)(self))
        }
    }

    /// Every key and value. [`Settings::from_pairs`] reads them back.
    pub fn pairs(&self) -> Vec<(String, String)> {
        SETTINGS
            .iter()
            .map(|setting| (setting.key.into(), (setting.get)(self)))
            .chain(self.labels.pairs())
            .collect()
    }

    /// The settings that differ from the defaults. This is what a client is sent, so of the labels it has only a technique's parameters.
    pub fn changed(&self) -> Vec<(String, String)> {
        let defaults = Self::default().pairs();
        let is_hidden = |key: &str| is_label(key) && !key.starts_with(PARAM);
        self.pairs().into_iter().filter(|pair| !defaults.contains(pair) && !is_hidden(&pair.0)).collect()
    }

    /// The same as a researcher would write them, and [`Settings::resolve`] takes them: without the figures that a preset stands for.
    pub fn as_written(&self) -> Vec<(String, String)> {
        let is_implied =
            |key: &str| self.network != Network::None && find(key).is_ok_and(|it| it.traits.in_preset);
        self.changed().into_iter().filter(|(key, _)| !is_implied(key)).collect()
    }

    /// The defaults with each of `pairs` set in turn.
    pub fn from_pairs(pairs: &[(String, String)]) -> Result<Self, String> {
        let mut settings = Self::default();
        for (key, text) in pairs {
            settings.set(key, text)?;
        }
        Ok(settings)
    }

    /// As [`Settings::from_pairs`], for what a researcher asked for: the last value of a key stands, and
    /// settings that contradict each other are refused.
    pub fn resolve(pairs: &[(String, String)]) -> Result<Self, String> {
        let stands = |index: usize| pairs[index + 1..].iter().all(|later| later.0 != pairs[index].0);
        let standing: Vec<_> = (0..pairs.len()).filter(|&i| stands(i)).map(|i| pairs[i].clone()).collect();
        let settings = Self::from_pairs(&standing)?;
        let preset =
            standing.iter().find(|(key, text)| key == "network" && !text.trim().eq_ignore_ascii_case("none"));
        let overlap =
            standing.iter().find(|(key, _)| find(key).is_ok_and(|setting| setting.traits.in_preset));
        if let (Some((_, network)), Some((key, _))) = (preset, overlap) {
            return Err(format!("`network = {network}` sets `{key}` itself; give one or the other"));
        }
        settings.contradiction().map_or(Ok(settings), Err)
    }

    /// The track that the round's players watch, if it is a clip.
    pub fn watched_track(&self) -> Option<&str> {
        (self.watch != "none").then_some(&self.watch)
    }

    /// The part of `latency_ms` on the way to the server, and the part on the way back.
    pub fn one_way_delays(&self) -> (Micros, Micros) {
        let part = |pct: u32| Micros::from(self.latency_ms * pct) * MS / 100;
        (part(self.up_share_pct), part(100 - self.up_share_pct))
    }

    /// Whether this is a time for a spike, so long after a round's countdown began.
    pub fn is_spiking(&self, elapsed: Micros) -> bool {
        let period = Micros::from(self.spike_every_s) * SECOND;
        elapsed % period >= period - Micros::from(self.spike_for_ms) * MS
    }

    /// Whether these and `other` have the same link.
    pub fn same_link(&self, other: &Self) -> bool {
        let mut link = SETTINGS.iter().filter(|setting| setting.group == Group::Link);
        link.all(|setting| (setting.get)(self) == (setting.get)(other))
    }

    /// The input buffer on a link whose steady jitter and loss make inputs this much later than usual.
    pub fn input_buffer(&self, jitter: Micros) -> Micros {
        self.input_buffer_ms.0.map_or(LEAST_INPUT_BUFFER + jitter, |ms| (ms * MS as f64).round() as Micros)
    }

    /// A setting whose value lies between 0 and the least that it can be otherwise, and that least.
    fn within_gap(&self) -> Option<(&'static str, u32)> {
        SETTINGS.iter().find_map(|setting| {
            let least = setting.least_after_gap()?;
            let value: u32 = (setting.get)(self).parse().ok()?;
            (1..least).contains(&value).then_some((setting.key, least))
        })
    }

    /// Why these settings cannot all hold, if they cannot.
    pub fn contradiction(&self) -> Option<String> {
        let arrivals_between_bursts = self.loss_burst * (100.0 - self.loss_pct) / self.loss_pct;
        if self.loss_burst > 1.0 && arrivals_between_bursts < 1.0 {
            Some(format!(
                "`loss_pct = {}` needs longer bursts than `loss_burst = {}`",
                self.loss_pct, self.loss_burst
            ))
        } else if self.spike_ms > 0 && self.spike_for_ms >= self.spike_every_s * 1000 {
            Some("`spike_for_ms` must be shorter than `spike_every_s`, or the spike never ends".into())
        } else if let Some((key, least)) = self.within_gap() {
            Some(format!("`{key}` must be 0 or at least {least}, or the game cannot be played"))
        } else if self.updates.modelled() && self.threshold_px == 0.0 && self.threshold_px_s == 0.0 {
            Some(format!("`updates = {}` needs `threshold_px` or `threshold_px_s` above 0", self.updates))
        } else if self.ping_offset_ms > 0 && !self.show_ping {
            Some("`ping_offset_ms` changes a display that is off; add `show_ping = true`".into())
        } else {
            self.frame_contradiction().or_else(|| self.netcode_contradiction())
        }
    }

    /// Whether the plan makes its frames differ in length.
    pub fn has_varying_frames(&self) -> bool {
        self.frame_jitter_ms > 0.0 || self.frame_trace != "none"
    }

    fn frame_contradiction(&self) -> Option<String> {
        if self.frame_trace != "none" && (self.fps > 0 || self.frame_jitter_ms > 0.0) {
            Some("`frame_trace` gives every frame's time; leave out `fps` and `frame_jitter_ms`".into())
        } else if self.frame_jitter_ms > 0.0 && self.fps == 0 {
            Some(
                "`frame_jitter_ms` varies frames around the mean that `fps` sets; add one, as in `fps = 30`"
                    .into(),
            )
        } else if self.frame_jitter_ms * f64::from(self.fps) > 1000.0 * MOST_JITTER_FRAMES {
            Some(format!(
                "`frame_jitter_ms` can be at most {MOST_JITTER_FRAMES} times the mean frame, which lasts {:.1} ms at `fps = {}`",
                1000.0 / f64::from(self.fps),
                self.fps
            ))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(pairs: &[(&str, &str)]) -> Result<Settings, String> {
        Settings::resolve(&pairs.iter().map(|&(key, text)| (key.into(), text.into())).collect::<Vec<_>>())
    }

    #[test]
    fn values_are_read_as_people_write_them() {
        let settings =
            resolve(&[("latency_ms", "100.0"), ("prediction", " ON "), ("weapons", "AWP, ak47")]).unwrap();
        assert_eq!((settings.latency_ms, settings.prediction), (100, Prediction::Snap));
        assert_eq!(settings.weapons, "awp+ak47");
    }

    #[test]
    fn a_wrong_key_or_value_is_explained() {
        assert!(resolve(&[("latency", "1")]).unwrap_err().contains("did you mean `latency_ms`"));
        assert!(resolve(&[("latency_ms", "3001")]).unwrap_err().contains("from 0 to 3000"));
        assert!(resolve(&[("rate_kbps", "-1")]).unwrap_err().contains("must be 0, or 32 to 1000000 kbit/s"));
        assert!(resolve(&[("latency_ms", "1.5")]).unwrap_err().contains("whole number"));
        assert!(resolve(&[("loss_pct", "NaN")]).is_err());
    }

    #[test]
    fn a_preset_sets_its_numbers_and_survives_the_wire() {
        let settings = resolve(&[("network", "3g")]).unwrap();
        assert_eq!((settings.latency_ms, settings.jitter_ms, settings.loss_pct), (720, 30, 7.0));
        assert_eq!(Settings::from_pairs(&settings.pairs()).unwrap(), settings);
        assert_eq!(Settings::from_pairs(&settings.changed()).unwrap(), settings);
    }

    #[test]
    fn each_listed_range_is_accepted_to_its_ends_and_no_further() {
        for setting in SETTINGS.iter().filter(|setting| matches!((setting.domain)(), Domain::Number(_))) {
            // `ping_offset_ms` needs the display, and `frame_jitter_ms` a frame rate.
            let takes =
                |text: &str| resolve(&[("show_ping", "true"), ("fps", "5"), (setting.key, text)]).is_ok();
            let listed = setting.accepted();
            let (alone, range) = listed.split_once(", or ").map_or((None, &*listed), |(a, b)| (Some(a), b));
            let ends: Vec<i64> = range.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
            let tried = [ends[0] - 1, ends[0], ends[1], ends[1] + 1].map(|value| takes(&value.to_string()));
            assert_eq!(tried, [false, true, true, false], "{}: {listed}", setting.key);
            assert_eq!(takes(&format!("{}.25", ends[0])), listed.ends_with("decimals"), "{}", setting.key);
            assert!(alone.is_none_or(takes), "{}: {listed}", setting.key);
        }
    }

    #[test]
    fn labels_are_stored_and_never_sent() {
        let settings = resolve(&[("label.pill", " placebo "), ("name", "cloud")]).unwrap();
        assert_eq!(settings.get("label.pill").as_deref(), Some("placebo"));
        assert_eq!(Settings::from_stored(&settings.stored_pairs()).unwrap(), settings);
        assert_eq!(settings.changed(), []);
        assert!(resolve(&[("label.My pill", "a")]).is_err() && resolve(&[("label.pill", "")]).is_err());
    }

    #[test]
    fn contradictions_are_refused() {
        assert!(resolve(&[("network", "4g"), ("latency_ms", "50")]).is_err());
        assert!(resolve(&[("ping_offset_ms", "50")]).is_err());
        assert!(resolve(&[("spike_ms", "50"), ("spike_for_ms", "10000")]).is_err());
        assert_eq!(resolve(&[("network", "4g"), ("network", "none")]).unwrap(), Settings::default());
    }
}
