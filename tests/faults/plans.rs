//! Draws plans, as the text that a researcher would write.

use std::path::Path;
use std::sync::Arc;

use snapback_shared::random::Stream;
use snapback_shared::settings::Group;
use snapback_study::plan::{Overrides, Plan};

use crate::seeded::{Dice, LIGHT, draw_settings};

const FORMS: [&str; 5] = [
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

/// A study of a few short rounds, with any of the pages and surveys.
pub fn study(dice: &mut Stream) -> String {
    let (players, order) = (1 + dice.index(3), dice.pick(&["fixed", "shuffle", "latin"]));
    let mut text = format!("players = {players}\norder = '{order}'\nseed = {}\n", dice.below(1000));
    for page in ["tutorial = true\n", "consent = 'Do you agree?'\n", "debrief = 'Thank you.'\n"] {
        text += if dice.one_in(2) { page } else { "" };
    }
    for (table, count) in [("practice", dice.below(4) / 3), ("round", 1 + dice.below(2))] {
        for _ in 0..count {
            let fixed =
                [("duration_s", dice.pick(&["1", "2", "4"])), ("countdown_s", dice.pick(&["0", "1"]))];
            text += &format!("[[{table}]]\n{}", round(dice, players, &fixed));
        }
    }
    for survey in ["background", "after_round", "closing"] {
        for number in 0..dice.below(3) {
            let (form, required) = (dice.pick(&FORMS), dice.one_in(2));
            text += &format!(
                "[[{survey}]]\nid = '{survey}{number}'\ntext = '?'\nrequired = {required}\n{form}\n"
            );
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
