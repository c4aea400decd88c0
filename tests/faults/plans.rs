//! Draws plans, as the text that a researcher would write.

use std::path::Path;
use std::sync::Arc;

use snapback_shared::random::Stream;
use snapback_shared::settings::Group;
use snapback_study::plan::{Overrides, Plan};

use crate::seeded::{Dice, LIGHT, draw_settings};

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
pub fn round(dice: &mut Stream, players: usize, fixed: &[(&str, &str)]) -> String {
    let mut shared: Vec<_> = fixed.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let alike = dice.one_in(2);
    draw_settings(dice, &mut shared, players, |setting| alike || setting.group == Group::Round);
    let mut text: String = shared.iter().map(|(key, value)| format!("{key} = '{value}'\n")).collect();
    for seat in (1..=players).filter(|_| !alike) {
        let mut own = shared.clone();
        draw_settings(dice, &mut own, players, |setting| setting.group != Group::Round);
        text.extend(own[shared.len()..].iter().map(|(key, value)| format!("p{seat}.{key} = '{value}'\n")));
    }
    text
}

/// A study of a few short rounds, with any of the pages and surveys, and perhaps blocks and groups.
pub fn study(dice: &mut Stream) -> String {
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
        for _ in 0..count {
            let fixed =
                [("duration_s", dice.pick(&["1", "2", "4"])), ("countdown_s", dice.pick(&["0", "1"]))];
            let keys = round(dice, players, &fixed);
            let is_a_factor =
                |line: &&str| blocked && line.contains("conceal") || grouped && line.contains("show_ghost");
            text += &format!(
                "[[{table}]]\n{}\n",
                keys.lines().filter(|line| !is_a_factor(line)).collect::<Vec<_>>().join("\n")
            );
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
        let (form, required, chosen) =
            (dice.pick(&FORMS), dice.one_in(2), if number == 0 { chosen } else { "" });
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

/// Reads a plan, beside a random delay trace in `folder`.
pub fn read(dice: &mut Stream, text: &str, folder: &Path) -> Arc<Plan> {
    let most_ms = dice.pick(&[20, 200, 1000]);
    let trace: String = (0..=dice.below(50)).map(|_| format!("{}\n", dice.below(most_ms))).collect();
    std::fs::write(folder.join("trace.txt"), trace).unwrap();
    let plan = Plan::parse("plan", text, Some(folder), LIGHT.sources.clone(), &Overrides::default());
    Arc::new(plan.unwrap_or_else(|problem| panic!("{problem}\n{text}")))
}
