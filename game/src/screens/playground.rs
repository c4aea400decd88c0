//! Changes settings during solo play: a key for the main ones, and a panel for all.

use std::sync::Arc;

use snapback_shared::client::netcode::Hitches;
use snapback_shared::content::Content;
use snapback_shared::settings::{Domain, Idle, Netcode, SETTINGS, Setting, Settings, find};
use snapback_shared::sim::idle_settings::Situation;
use snapback_shared::time::{Micros, as_ms};

use crate::paint::colour::{CYAN, DANGER, EDGE, GOLD, PANEL, TEXT};
use crate::paint::{Area, WIDTH, point};
use crate::sound::Effect;
use crate::ui::{Arrows, BODY, Frame, NOTE, Page, centred, keys};
use crate::{Company, LocalGame};

/// The numbers that stepping visits, besides a setting's default and the ends of its range.
const LADDER: [u32; 29] = [
    0, 1, 2, 3, 5, 10, 15, 20, 25, 30, 40, 50, 60, 75, 100, 150, 200, 250, 300, 400, 500, 600, 800, 1000,
    1500, 2000, 3000, 5000, 10_000,
];
/// At 600 ms a running hero is 126 px ahead of the server's, which is past these thresholds.
const SNAP_BACK: [(&str, &str); 7] = [
    ("latency_ms", "600"),
    ("prediction", "snap"),
    ("snap_px", "98"),
    ("snap_hit_x_px", "96"),
    ("snap_hit_y_px", "72"),
    ("knockback", "true"),
    ("show_ghost", "true"),
];
const PANEL_ROWS: usize = 13;

/// The menu's playground.
pub(super) fn game(level: &str) -> LocalGame {
    LocalGame::solo(
        &[("level", level), ("duration_s", "3600"), ("countdown_s", "1"), ("show_ghost", "true")],
        true,
    )
}

pub(super) struct Playground {
    /// The settings as last asked for. The server's word on them comes a round trip later.
    settings: Settings,
    content: Arc<Content>,
    players: usize,
    /// The game to go on with, once another netcode has been asked for. None can change within a round.
    pub next_game: Option<LocalGame>,
    offered: Vec<&'static Setting>,
    /// Changes that have yet to be sent.
    changes: Vec<(&'static str, String)>,
    overlay: bool,
    panel: Option<Page>,
    /// Why the last change was not made.
    complaint: String,
    pub round_trip: Micros,
    pub fixups: u32,
    pub hitches: Hitches,
}

/// The settings that can change in mid-round, and have something to act on in a game with these `settings`.
fn offered(settings: &Settings, content: &Content, players: usize) -> Vec<&'static Setting> {
    let situation = Situation { seat: settings, content, players, trace: None, reaches_spike: true };
    // Its server is on the same computer, so there is no real network to count.
    let is_idle = |setting: &Setting| {
        setting.key == "latency_is_total" || situation.idle(setting).any(Idle::is_of_game)
    };
    SETTINGS.iter().filter(|setting| settings.netcode.can_change(setting) && !is_idle(setting)).collect()
}

/// The values after the present one, going down or up.
fn further(setting: &Setting, settings: &Settings, way: i32) -> Vec<String> {
    let present = (setting.get)(settings);
    match (setting.domain)() {
        Domain::Words(mut words) => {
            if way < 0 {
                words.reverse();
            }
            let place = words.iter().position(|word| *word == present).unwrap_or(0);
            words.iter().cycle().skip(place + 1).take(words.len() - 1).map(ToString::to_string).collect()
        }
        Domain::Number(range) => {
            // A word such as `auto` comes below all the numbers.
            let default_text = (setting.get)(&Settings::default());
            let [present, default] = [&present, &default_text].map(|text| text.parse().unwrap_or(-1.0));
            let word = (way < 0 && default < 0.0 && present >= 0.0).then_some(default_text);
            let coarse = |rung: &u32| setting.unit != "ms" || rung.is_multiple_of(25) || *rung == 10;
            let rungs = LADDER.into_iter().filter(coarse).map(f64::from).chain([
                default,
                *range.start(),
                *range.end(),
            ]);
            let mut rungs: Vec<f64> = rungs
                .filter(|rung| range.contains(rung) && (rung - present) * f64::from(way) > 0.0)
                .collect();
            rungs.sort_by(|a, b| (a - present).abs().total_cmp(&(b - present).abs()));
            rungs.iter().map(f64::to_string).chain(word).collect()
        }
        Domain::Name => Vec::new(),
    }
}

impl Playground {
    pub(super) fn new(settings: Settings, content: Arc<Content>, overlay: bool) -> Self {
        let players = Company::needed_for(&settings, &content).players();
        Self {
            offered: offered(&settings, &content, players),
            players,
            next_game: None,
            hitches: Hitches::default(),
            content,
            settings,
            changes: Vec::new(),
            overlay,
            panel: None,
            complaint: String::new(),
            round_trip: 0,
            fixups: 0,
        }
    }

    /// Whether the panel has the keyboard and the mouse.
    pub(super) fn is_open(&self) -> bool {
        self.panel.is_some()
    }

    /// Draws it, and returns the changes to send.
    pub(super) fn frame(&mut self, frame: &mut Frame) -> Vec<(&'static str, String)> {
        let toggled = frame.input.hit("Tab");
        if self.is_open() && (toggled || frame.input.hit("Esc")) {
            self.panel = None;
        } else if toggled {
            self.panel = self.overlay.then(Page::new);
            self.overlay = true;
        }
        if let Some(mut page) = self.panel.take() {
            self.panel = self.draw_panel(frame, &mut page).then_some(page);
        } else if self.overlay {
            self.quick_keys(frame);
            self.draw_overlay(frame);
        } else {
            keys::draw(
                frame.canvas,
                "{Tab} Add lag",
                point(WIDTH - 112.0, 344.0),
                NOTE.sized(8.0).outlined(),
            );
        }
        std::mem::take(&mut self.changes)
    }

    fn offers(&self, key: &str) -> bool {
        self.offered.iter().any(|setting| setting.key == key)
    }

    /// Returns whether the value could be set.
    fn set(&mut self, key: &'static str, value: &str) -> bool {
        if !self.offers(key) {
            return false;
        }
        let mut next = self.settings.clone();
        let fault = next.set(key, value).err().or_else(|| next.contradiction());
        self.complaint = fault.or_else(|| self.content.admits(&next, self.players).err()).unwrap_or_default();
        if self.complaint.is_empty() && next != self.settings {
            self.settings = next;
            self.changes.push((key, value.into()));
        }
        self.complaint.is_empty()
    }

    /// Steps to the next value that the other settings allow.
    fn step(&mut self, key: &str, way: i32) {
        let Ok(setting) = find(key) else { return };
        for value in further(setting, &self.settings, way) {
            if self.set(setting.key, &value) {
                break;
            }
        }
    }

    /// The game under the next netcode that can play it, with as many of the settings as that allows.
    fn under_next_netcode(&self) -> Option<LocalGame> {
        let after = Netcode::ALL.into_iter().cycle().skip_while(|&netcode| netcode != self.settings.netcode);
        after.skip(1).take(Netcode::ALL.len() - 1).find_map(|netcode| {
            let mut settings = Settings { netcode, ..self.settings.clone() };
            for setting in settings.foreign_to_netcode() {
                settings.set(setting.key, &(setting.get)(&Settings::default())).ok()?;
            }
            let company = Company::needed_for(&settings, &self.content);
            self.content.admits(&settings, company.players()).ok()?;
            Some(LocalGame { rounds: vec![settings.as_written()], company, playground: true, content: None })
        })
    }

    fn reset(&mut self) {
        // A second pass sets what the first could not, while another setting still depended on it.
        for setting in self.offered.repeat(2) {
            self.set(setting.key, &(setting.get)(&Settings::default()));
        }
    }

    /// Steps the snap's thresholds to a half, a quarter and an eighth of their defaults, and then back to those.
    fn step_thresholds(&mut self) {
        let defaults = Settings::default();
        let part =
            [2, 4, 8].into_iter().find(|part| defaults.snap_px / part < self.settings.snap_px).unwrap_or(1);
        for (key, whole) in [
            ("snap_px", defaults.snap_px),
            ("snap_hit_x_px", defaults.snap_hit_x_px),
            ("snap_hit_y_px", defaults.snap_hit_y_px),
        ] {
            self.set(key, &(whole / part).to_string());
        }
    }

    fn quick_keys(&mut self, frame: &mut Frame) {
        for key in frame.input.pressed.iter().filter(|key| !frame.options.keys.uses(key)) {
            let latency_ms = self.settings.latency_ms;
            match key.as_str() {
                "B" => {
                    for (key, value) in SNAP_BACK {
                        self.set(key, value);
                    }
                }
                "K" => _ = self.set("latency_ms", &latency_ms.saturating_sub(100).to_string()),
                "L" => _ = self.set("latency_ms", &(latency_ms + 100).to_string()),
                "P" => self.step("prediction", 1),
                "N" => self.step("knockback", 1),
                "G" => self.step("show_ghost", 1),
                "T" => self.step_thresholds(),
                "C" => self.next_game = self.under_next_netcode(),
                "O" => self.reset(),
                "H" => self.overlay = false,
                _ => {}
            }
        }
        if !self.changes.is_empty() {
            frame.play(Effect::Click);
        }
    }

    fn draw_overlay(&self, frame: &mut Frame) {
        let settings = &self.settings;
        let on = |flag| if flag { "on" } else { "off" }.to_string();
        let Hitches { stalled, rollbacks, frames_missed } = self.hitches;
        let mut rows = vec![
            ("Round trip", format!("{:.0} ms", as_ms(self.round_trip))),
            ("Fix-ups", self.fixups.to_string()),
        ];
        rows.extend(stalled.map(|span| ("Stalled", format!("{:.1} s", as_ms(span) / 1000.0))));
        rows.extend(rollbacks.map(|count| ("Rollbacks", count.to_string())));
        rows.extend(frames_missed.map(|count| ("Frames missed", count.to_string())));
        let measured_rows = rows.len();
        rows.push(("{K}{L} Latency", format!("{} ms", settings.latency_ms)));
        rows.push(("{C} Netcode", settings.netcode.to_string()));
        for (key, label, value) in [
            ("prediction", "{P} Prediction", settings.prediction.to_string()),
            ("prediction", "{T} Snap at", format!("{} px", settings.snap_px)),
            ("knockback", "{N} Knock-back", on(settings.knockback)),
            ("show_ghost", "{G} Server's ghost", on(settings.show_ghost)),
            ("prediction", "{B} Set up a snap-back", String::new()),
        ] {
            if self.offers(key) {
                rows.push((label, value));
            }
        }
        rows.push(("{Tab} All  {O} Reset  {H} Hide", String::new()));
        let area = Area::new(8.0, 26.0, 146.0, 8.0 + 14.0 * rows.len() as f32);
        let style = BODY.sized(7.5);
        frame.canvas.panel(area, PANEL.with_alpha(0.82), EDGE);
        for (index, (label, value)) in rows.iter().enumerate() {
            let y = area.y + 10.0 + 14.0 * index as f32;
            let measured = index < measured_rows;
            let style = if measured { style.sized(9.0).bold().tinted(CYAN) } else { style };
            keys::draw(frame.canvas, label, point(area.x + 5.0, y), style);
            frame.canvas.text(
                value,
                point(area.right() - 6.0, y),
                style.bold().right().tinted(if measured { CYAN } else { GOLD }),
            );
        }
    }

    /// Returns whether it stays open.
    fn draw_panel(&mut self, frame: &mut Frame, page: &mut Page) -> bool {
        let room = frame.card("", 624.0, 300.0);
        page.begin(frame, Arrows::UpDown);
        frame.canvas.text("All settings", room.point() + point(0.0, 6.0), BODY.sized(13.0).bold());
        let measured = format!("Round trip {:.0} ms     Fix-ups {}", as_ms(self.round_trip), self.fixups);
        frame.canvas.text(&measured, point(room.right(), room.y + 6.0), NOTE.bold().right().tinted(CYAN));
        let rows = PANEL_ROWS.max(self.offered.len().div_ceil(3));
        let width = room.w / 3.0 + 4.0;
        let height = 208.0 / rows as f32;
        let mut help = "";
        for (index, setting) in self.offered.clone().into_iter().enumerate() {
            let corner = room.point()
                + point(width * (index / rows) as f32 - 6.0, 22.0 + height * (index % rows) as f32);
            let value = (setting.get)(&self.settings);
            let is_default = value == (setting.get)(&Settings::default());
            let style = BODY.sized(8.5).tinted(if is_default { TEXT } else { GOLD });
            let (focused, way) = page.stepper(
                frame,
                Area::new(corner.x, corner.y, width - 2.0, height),
                setting.key,
                &value,
                style,
            );
            if focused {
                help = setting.help;
            }
            if way != 0 {
                self.step(setting.key, way);
            } else if focused && frame.input.moved {
                self.complaint.clear();
            }
        }
        let (words, style) =
            if self.complaint.is_empty() { (help, NOTE) } else { (&*self.complaint, NOTE.tinted(DANGER)) };
        let strip = centred(room.bottom() - 28.0, room.w, 26.0);
        frame.canvas.label(words, Area { w: 390.0, ..strip }, style);
        let button = |from_right: f32| Area { x: strip.right() - from_right, w: 86.0, ..strip };
        if page.button(frame, button(180.0), "Reset") {
            self.reset();
        }
        !page.button(frame, button(86.0), "Close")
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::content::Source;
    use snapback_shared::settings::Updates;

    use super::*;

    fn playground_on(level: &str) -> Playground {
        let mut sources = Vec::new();
        for folder in ["../levels", "../sprites"] {
            for entry in std::fs::read_dir(folder).unwrap() {
                let path = entry.unwrap().path();
                let text = std::fs::read_to_string(&path).unwrap();
                sources.push(Source { file: path.display().to_string(), text });
            }
        }
        let settings = Settings { level: level.into(), ..Settings::default() };
        Playground::new(settings, Arc::new(Content::read(sources).unwrap()), true)
    }

    #[test]
    fn nothing_is_offered_that_is_read_once_or_has_nothing_to_act_on() {
        let [fight, range] = ["scrapyard", "range"].map(playground_on);
        for idle in ["enemy_pace_pct", "show_results", "level", "equalize", "strategy_threshold_px"] {
            assert!(!fight.offers(idle) && !range.offers(idle), "{idle}");
        }
        assert!(fight.offers("knockback") && !range.offers("knockback"));
        assert!(range.offers("target_px") && !fight.offers("target_px"));
    }

    #[test]
    fn each_netcode_follows_with_what_it_allows_and_with_a_partner_if_it_needs_one() {
        let mut playground = playground_on("scrapyard");
        playground.set("latency_ms", "200");
        playground.set("prediction", "smooth");
        let mut met = Vec::new();
        for _ in Netcode::ALL {
            let game = playground.under_next_netcode().unwrap();
            playground =
                Playground::new(Settings::resolve(&game.rounds[0]).unwrap(), playground.content, true);
            assert!(playground.settings.latency_ms == 200 && playground.offers("latency_ms"));
            met.push((
                playground.settings.netcode.to_string(),
                game.company == Company::Bot,
                playground.offers("prediction"),
            ));
        }
        let expected = [
            ("lockstep", true, false),
            ("rollback", true, false),
            ("stream", false, false),
            ("server", false, true),
        ];
        assert_eq!(met, expected.map(|(name, has_bot, predicts)| (name.to_string(), has_bot, predicts)));
    }

    #[test]
    fn a_value_that_the_level_cannot_play_is_stepped_over() {
        let mut playground = playground_on("scrapyard");
        for _ in 0..10 {
            playground.step("updates", 1);
            assert_ne!(playground.settings.updates, Updates::HybridStrategy, "it has no paths");
        }
    }

    #[test]
    fn every_offered_setting_can_be_stepped_and_reset_without_a_contradiction() {
        let mut playground = playground_on("scrapyard");
        for setting in playground.offered.clone() {
            let before = (setting.get)(&playground.settings);
            let moved = [1, -1].into_iter().any(|way| {
                playground.step(setting.key, way);
                (setting.get)(&playground.settings) != before
            });
            assert!(moved, "{}", setting.key);
        }
        playground.reset();
        let mut server = Settings::default();
        for (key, value) in &playground.changes {
            server.set(key, value).unwrap();
            assert_eq!(server.contradiction(), None);
        }
        assert_eq!(server, Settings::default());
    }
}
