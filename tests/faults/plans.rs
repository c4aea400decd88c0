//! Draws plans, as the text that a researcher would write.

use std::path::Path;
use std::sync::Arc;

use snapback_shared::random::Stream;
use snapback_shared::settings::{Group, Settings, Timing};
use snapback_study::plan::{Overrides, Plan};

use crate::support::seeded::{Dice, LIGHT, draw_settings};

const FORMS: [&str; 7] = [
    "kind = 'scale'\nmax = 21\nlabels = ['low', 'high']",
    "kind = 'slider'\nmin = 1\nmax = 100\nlabels = ['low', 'high']",
    "kind = 'scale'\nmax = 7\nlabels = ['low', 'high']",
    "kind = 'single'\nchoices = ['a', 'b', 'c']",
    "kind = 'multiple'\nchoices = ['a', 'b', 'c']",
    "kind = 'number'\nmin = 0\nmax = 1000",
    "kind = 'text'",
];

/// The keys of one round: the `fixed` ones, and any others, some for all seats and some for each.
pub(crate) fn round(dice: &mut Stream, players: usize, fixed: &[(&str, &str)]) -> String {
    let mut shared: Vec<_> = fixed.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let alike = dice.one_in(2);
    if dice.one_in(2) && fixed.iter().all(|&(key, _)| key != "netcode") {
        shared.push(("netcode".into(), dice.pick(&["lockstep", "rollback", "stream"]).into()));
    }
    draw_settings(dice, &mut shared, players, |setting| alike || setting.group == Group::Round);
    let mut text: String = shared.iter().map(|(key, value)| format!("{key} = '{value}'\n")).collect();
    for seat in (1..=players).filter(|_| !alike) {
        let mut own = shared.clone();
        draw_settings(dice, &mut own, players, |setting| setting.group != Group::Round);
        let can_be_own = |(key, value): &&(String, String)| key != "netcode" || value == "stream";
        text.extend(
            own[shared.len()..]
                .iter()
                .filter(can_be_own)
                .map(|(key, value)| format!("p{seat}.{key} = '{value}'\n")),
        );
    }
    text
}

/// A round's keys, and perhaps a script of this name that changes any of its settings.
pub(crate) fn scripted(dice: &mut Stream, players: usize, keys: String, name: &str) -> String {
    let pair =
        |line: &str| line.split_once(" = ").map(|(key, value)| (key.into(), value.trim_matches('\'').into()));
    let mut pairs: Vec<(String, String)> =
        keys.lines().filter_map(pair).filter(|it: &(String, _)| it.0 != "script").collect();
    if pairs.iter().any(|pair| pair.0.contains('.') || pair.1 == "adaptive-delay") || dice.one_in(2) {
        return keys;
    }
    let when = dice.pick(&[
        "at_s = 0",
        "at_s = 0.4",
        "every_s = 0.7",
        "on = 'fire'",
        "on = 'jump'",
        "on = 'hurt'",
        "on = 'scope'",
        "on = 'enemy'",
    ]);
    let (own, before) = (dice.one_in(3), pairs.len());
    let barred = ["script", "enemy_pace_pct", "reference", "show_results", "trace_step_ms", "ping_offset_ms"];
    let netcode = Settings::resolve(&pairs).unwrap().netcode;
    draw_settings(dice, &mut pairs, players, |setting| match setting.group {
        _ if !netcode.can_change(setting) => false,
        Group::Bots => false,
        Group::Round if players > 1 && (own || when.starts_with("on")) => false,
        _ => setting.traits.timing != Timing::BuildsRound && !barred.contains(&setting.key),
    });
    let changes: String = pairs[before..].iter().map(|(key, value)| format!("{key} = '{value}'\n")).collect();
    let length = if changes.is_empty() { "" } else { dice.pick(&["", "for_ms = 30\n", "for_ms = 600\n"]) };
    let freeze = if changes.is_empty() || dice.one_in(3) {
        dice.pick(&["freeze_ms = 50\n", "freeze_ms = 500\n"])
    } else {
        ""
    };
    let keys: String =
        keys.lines().filter(|line| !line.starts_with("script")).map(|line| format!("{line}\n")).collect();
    format!(
        "{keys}{}script = '{name}'\n[[script.{name}]]\n{when}\n{length}{freeze}{changes}",
        if own { "p1." } else { "" }
    )
}

/// A short threshold study of either task, by either method.
fn threshold(dice: &mut Stream) -> String {
    let task = dice.pick(&["two-interval", "yes-no"]);
    let level = dice.pick(&["tutorial", "range", "scrapyard"]);
    let method = dice.pick(&[
        "start = 200\nsteps = [80, 30]\ndown = 2\nreversals = 2\nmax_trials = 5",
        "method = 'constant'\nvalues = [50, 400]\nrepeats = 2",
    ]);
    let more = [
        "[factors]\nprediction = ['off', 'smooth']\n".into(),
        "[[practice]]\ncountdown_s = 0\n".into(),
        "[[page]]\nafter = 'round'\nrounds = [2]\nwait_s = 1\n".into(),
        questions(dice, "after_round", ""),
        questions(dice, "closing", ""),
    ];
    let feedback = dice.pick(&["", "practice_trials = 2", "practice_trials = 1\nfeedback = true"]);
    let more: String = more.into_iter().filter(|_: &String| dice.one_in(2)).collect();
    let netcode = if more.contains("prediction") { "server" } else { dice.pick(&["server", "stream"]) };
    format!(
        "players = 1\n[defaults]\nlevel = '{level}'\nnetcode = '{netcode}'\nduration_s = 1\n[threshold]\nsetting = 'latency_ms'\ntask = '{task}'\n{method}\n{feedback}\n{more}"
    )
}

/// A threshold study, or one of a few short rounds with any of the pages and surveys, and perhaps blocks and groups.
pub(crate) fn study(dice: &mut Stream) -> String {
    if dice.one_in(5) {
        return threshold(dice);
    }
    let (players, order) = (1 + dice.index(3), dice.pick(&["fixed", "shuffle", "latin"]));
    let mut text = format!("players = {players}\norder = '{order}'\nseed = {}\n", dice.below(1000));
    for page in ["tutorial = true\n", "consent = 'Do you agree?'\n", "debrief = 'Thank you.'\n"] {
        text += if dice.one_in(2) { page } else { "" };
    }
    text += if dice.one_in(3) { "language = 'de'\n" } else { "" };
    let (blocked, grouped) = (dice.one_in(3), dice.one_in(3));
    text += if blocked { "block_by = 'conceal'\n[factors]\nconceal = [false, true]\n" } else { "" };
    text += if grouped { "[between]\nshow_ghost = [false, true]\n" } else { "" };
    let (practice, listed) = (dice.below(4) / 3, 1 + dice.below(2));
    for (table, count) in [("practice", practice), ("round", listed)] {
        for number in 0..count {
            let mut fixed =
                vec![("duration_s", dice.pick(&["1", "2", "4"])), ("countdown_s", dice.pick(&["0", "1"]))];
            fixed.extend((players == 1 && dice.one_in(4)).then_some(("level", "range")));
            // The other netcodes have neither factor.
            fixed.extend((blocked || grouped).then_some(("netcode", "server")));
            let is_a_factor =
                |line: &&str| blocked && line.contains("conceal") || grouped && line.contains("show_ghost");
            let keys = round(dice, players, &fixed);
            let keys =
                keys.lines().filter(|line| !is_a_factor(line)).map(|line| format!("{line}\n")).collect();
            text += &format!("[[{table}]]\n{}", scripted(dice, players, keys, &format!("{table}{number}")));
        }
    }
    for survey in ["background", "after_round", "after_block", "closing"] {
        let chosen = match survey {
            "after_round" if dice.one_in(3) => "rounds = [1]\n",
            "after_round" | "after_block" if blocked && dice.one_in(3) => "when.conceal = true\n",
            _ => "",
        };
        text += &questions(dice, survey, chosen);
    }
    let mut places = ["background", "tutorial", "block", "round", "closing", "debrief"]
        .map(|it| format!("before = '{it}'"))
        .to_vec();
    places.extend(blocked.then(|| "after = 'block'".into()));
    for _ in 0..dice.below(3) {
        let (place, wait_s) = (&places[dice.index(places.len())], dice.pick(&[0, 0, 1, 6]));
        text += &format!("[[page]]\n{place}\ntext = 'Read this.'\nwait_s = {wait_s}\n");
    }
    text
}

/// Up to two questions or questionnaires. The first has the keys `chosen`.
fn questions(dice: &mut Stream, survey: &str, chosen: &str) -> String {
    let mut text = String::new();
    for number in 0..dice.below(3) {
        let form = dice.pick(&FORMS);
        let required = dice.one_in(2);
        let chosen = if number == 0 { chosen } else { "" };
        text += &format!("[[{survey}]]\ntext = '?'\nrequired = {required}\n{chosen}{form}\n");
        if dice.one_in(3) {
            text += &format!("shuffle = {}\n", dice.one_in(2));
            let items = 0..dice.pick(&[2, 3, 7]);
            text.extend(
                items.map(|item| format!("[[{survey}.item]]\nid = '{survey}{number}_{item}'\ntext = '?'\n")),
            );
        } else {
            text += &format!("id = '{survey}{number}'\n");
        }
    }
    text
}

/// Reads a plan, beside a random delay trace and random frame times in `folder`.
pub(crate) fn read(dice: &mut Stream, text: &str, folder: &Path) -> Arc<Plan> {
    let most_ms = dice.pick(&[20, 200, 1000]);
    let trace: String = (0..=dice.below(50)).map(|_| format!("{}\n", dice.below(most_ms))).collect();
    std::fs::write(folder.join("trace.txt"), format!("one_way_ms\n{trace}")).unwrap();
    let frames: String = (0..20).map(|_| format!("{}\n", 5 + dice.below(60))).collect();
    std::fs::write(folder.join("frames.csv"), format!("frame_ms\n{frames}")).unwrap();
    let plan = Plan::parse("plan", text, Some(folder), LIGHT.sources.clone(), &Overrides::default());
    Arc::new(plan.unwrap_or_else(|problem| panic!("{problem}\n{text}")))
}
