//! Settings as records and replays hold them, and as a `plan_id` counts them. None of that goes by today's defaults.

use super::{SETTINGS, Settings, find, is_label};

/// What a setting is where stored data does not name it: its default in the release that brought it. Add a line for
/// each new setting, and never change one.
const UNNAMED: &[(&str, &str)] = &[
    ("level", "scrapyard"),
    ("duration_s", "120"),
    ("countdown_s", "3"),
    ("target_scale_pct", "100"),
    ("enemy_pace_pct", "100"),
    ("watch", "none"),
    ("reference", "false"),
    ("targets", "20"),
    ("target_px", "32"),
    ("target_speed_px_s", "0"),
    ("target_distance_px", "160"),
    ("target_turn_hz", "0"),
    ("target_limit_ms", "5000"),
    ("target_gap_ms", "700"),
    ("target_shots", "0"),
    ("lives", "0"),
    ("knockback", "false"),
    ("weapons", "all"),
    ("hitscan", "false"),
    ("script", "none"),
    ("update_hz", "60"),
    ("latency_ms", "0"),
    ("latency_is_total", "false"),
    ("jitter_ms", "0"),
    ("loss_pct", "0"),
    ("up_share_pct", "50"),
    ("jitter_shape", "uniform"),
    ("reorder", "false"),
    ("loss_burst", "1"),
    ("duplicate_pct", "0"),
    ("rate_kbps", "0"),
    ("spike_ms", "0"),
    ("spike_every_s", "10"),
    ("spike_for_ms", "500"),
    ("trace", "none"),
    ("trace_step_ms", "unset"),
    ("network", "none"),
    ("local_delay_ms", "0"),
    ("input_buffer_ms", "auto"),
    ("fps", "0"),
    ("response_patch", "false"),
    ("show_results", "true"),
    ("prediction", "off"),
    ("snap_px", "196"),
    ("snap_hit_x_px", "192"),
    ("snap_hit_y_px", "144"),
    ("settle", "true"),
    ("smooth_ms", "100"),
    ("interpolation_ms", "0"),
    ("interpolation_curve", "linear"),
    ("extrapolation_ms", "0"),
    ("time_warp_ms", "0"),
    ("equalize", "off"),
    ("conceal", "false"),
    ("show_ping", "false"),
    ("ping_offset_ms", "0"),
    ("show_ghost", "false"),
    ("aim_assist_pct", "0"),
    ("updates", "full"),
    ("threshold_px", "8"),
    ("threshold_px_s", "0"),
    ("strategy_threshold_px", "0"),
    ("converge_ms", "100"),
    ("bot_skill", "50"),
    ("bot_bravery", "50"),
    ("sight", "all"),
    ("netcode", "server"),
    ("frame_jitter_ms", "0"),
    ("frame_trace", "none"),
    ("audio_delay_ms", "0"),
    ("input_delay_ms", "auto"),
    ("rollback_ms", "250"),
    ("playout_buffer_ms", "0"),
    ("speculate", "false"),
    ("technique", "none"),
];

impl Settings {
    /// The keys and values that stored data must name.
    pub fn stored_pairs(&self) -> Vec<(String, String)> {
        let mut pairs = self.pairs();
        pairs.retain(|(key, value)| !UNNAMED.contains(&(key, value)));
        pairs
    }

    /// From the keys and values that this release or an earlier one stored.
    pub fn from_stored(pairs: &[(String, String)]) -> Result<Self, String> {
        if let Some((key, _)) = pairs.iter().find(|(key, _)| !is_label(key) && find(key).is_err()) {
            return Err(format!("it has the setting `{key}`, which needs a newer release of Snapback"));
        }
        let mut settings = Self::default();
        // In the table's order, since a preset must follow the figures that it stands for.
        for setting in SETTINGS.iter() {
            let stored = pairs.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            if let Some((key, value)) =
                stored.chain(UNNAMED.iter().copied()).find(|(key, _)| *key == setting.key)
            {
                settings.set(key, value)?;
            }
        }
        for (key, value) in pairs.iter().filter(|(key, _)| is_label(key)) {
            settings.set(key, value)?;
        }
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_has_a_value_where_it_is_not_named_and_a_preset_survives() {
        assert!(SETTINGS.iter().all(|setting| UNNAMED.iter().any(|(key, _)| *key == setting.key)));
        assert_eq!(Settings::from_stored(&[]).unwrap().stored_pairs(), []);
        let mobile = Settings::from_pairs(&[("network".into(), "4g".into())]).unwrap();
        assert_eq!(Settings::from_stored(&mobile.stored_pairs()), Ok(mobile));
    }
}
