//! Labels and named conditions, and effects that are planted in a rehearsal.

use std::fs;

use snapback_shared::time::SECOND;

use super::{DEATHS, Dataset};
use crate::support::hall::{Hall, visitor};
use crate::support::tables::Tables;

const SHORT: &str = "[defaults]\nduration_s = 1\ncountdown_s = 0\n";
const FUN: &str = "[[after_round]]\nid = 'fun'\nkind = 'number'\nmin = 0\nmax = 1000\ntext = '?'\n";

fn said(dataset: &Dataset, plan: &str, arguments: &str) -> Result<String, String> {
    fs::write(dataset.path("plan.toml"), plan).unwrap();
    let output = dataset.run(&arguments.split(' ').collect::<Vec<_>>());
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn a_label_is_a_factor_and_a_planted_effect_is_found_there_alone() {
    let plan = format!(
        "players = 1\norder = 'latin'\nblock_by = 'label.device'\n{SHORT}[factors]\nlabel.device = ['trackpad', 'mouse']\n\
         latency_ms = [100, 0]\n[between]\nlabel.pill = ['none', 'placebo']\n{FUN}"
    );
    let dataset = Dataset::new();
    let flags = "simulate plan.toml --out data --sessions 120 --mock-effect fun:label.device=1";
    said(&dataset, &plan, flags).unwrap();
    dataset.report(&[]);
    let tests = dataset.rows("anova", &[("measure", "q_fun")]);
    let clear = tests.iter().filter(|row| row["p"].parse::<f64>().unwrap() < 0.001);
    assert_eq!(clear.map(|row| &*row["effect"]).collect::<Vec<_>>(), ["label_device"]);
    assert!(tests.iter().any(|row| row["effect"] == "label_device * latency_ms * label_pill"));
    // An answer's SD is 0.217 of its range.
    let rise = dataset.number("contrasts", &[("measure", "q_fun"), ("family", "label_device")], "difference");
    assert!((rise - 217.0).abs() < 45.0, "{rise}");
    assert!(dataset.findings().contains("with device mouse"));
    let rounds = dataset.exported("rounds", &[]);
    assert_eq!(
        rounds.iter().filter(|it| it["label_device"] == "mouse" && it["label_pill"] == "placebo").count(),
        120
    );
}

#[test]
fn a_label_has_its_own_page_and_outlasts_a_crash() {
    let plan = format!(
        "players = 1\norder = 'latin'\n{SHORT}[factors]\nlabel.device = ['trackpad', 'mouse']\n\
         [[page]]\nbefore = 'round'\ntext = 'Take the mouse.'\nwhen = {{ label.device = 'mouse' }}"
    );
    let mut hall = Hall::new(&plan, 2, None);
    for (token, id) in [(2, "ann"), (4, "bob")] {
        hall.arrive(&visitor(token, id));
        hall.run(1, |_| false);
    }
    hall.crash(SECOND);
    hall.run(60, |_| false);
    let tables = Tables::of(hall.folder.path());
    let with_mouse = tables.select("rounds", "participant round", "label_device=mouse outcome=time_up");
    assert_eq!(with_mouse, ["ann|2", "bob|1"]);
    assert_eq!(tables.select("pages", "participant round", ""), with_mouse);
}

#[test]
fn named_rounds_are_the_levels_of_one_factor() {
    let plan = "order = 'latin'\n[factors]\nprediction = ['off', 'snap']\n\
        [[round]]\nname = 'local'\n[[round]]\nname = 'cloud <b>'\nlatency_ms = 80\nfps = 30";
    let dataset =
        Dataset::of(plan, 4, |turn| turn.measures.deaths = Some(turn.latency() + turn.session as f64));
    assert_eq!(
        dataset.column("anova", &[DEATHS], "effect"),
        ["condition", "prediction", "condition * prediction"]
    );
    assert_eq!(
        dataset.number("means", &[DEATHS, ("condition", "cloud <b>"), ("prediction", "off")], "mean"),
        81.5
    );
    assert!(dataset.text("figures/deaths.svg").contains("cloud &lt;b&gt;"));
    assert!(
        dataset.methods().contains("“cloud &lt;b&gt;”, with added latency 80 ms and"),
        "{}",
        dataset.methods()
    );
    assert_eq!(
        dataset.exported("rounds", &[]).iter().filter(|it| it["condition_name"] == "local").count(),
        16
    );
}

#[test]
fn a_slip_in_a_label_or_a_name_is_refused() {
    let dataset = Dataset::new();
    for (plan, cause) in [
        ("[[round]]\nname = 'a'\n[[round]]\nlatency_ms = 9", "round 2 has no `name`"),
        ("[[round]]\nname = 'a'\n[[round]]\nname = 'a'\nlatency_ms = 9", "both called \"a\""),
        ("[[round]]\nlabel.pill = 'a'\n[[round]]\nlatency_ms = 9", "no value for seat 1 in round 2"),
        ("[factors]\np1.label.pill = ['a', 'b']", "no value for seat 2"),
        ("[factors]\nlabel.device = ['Mouse', 'mouse']", "write it one way"),
        ("[factors]\nlabel = ['a', 'b']", "label.device"),
        ("[factors]\nname = ['a', 'b']", "label.NAME"),
        ("label.device = 'mouse'", "belongs under"),
    ] {
        let refusal = said(&dataset, plan, "check plan.toml").unwrap_err();
        assert!(refusal.contains(cause), "{plan}: {refusal}");
    }
}

#[test]
fn an_effect_that_cannot_be_planted_is_refused() {
    let (dataset, plan) = (Dataset::new(), format!("[factors]\nlatency_ms = [0, 100]\n{FUN}"));
    for (effect, cause) in
        [("fum:latency_ms=1", "did you mean `fun`"), ("fun:fps=1", "no factor"), ("fun=1", "ID:FACTOR=D")]
    {
        let flags = format!("simulate plan.toml --out data --sessions 1 --mock-effect {effect}");
        assert!(said(&dataset, &plan, &flags).unwrap_err().contains(cause), "{effect}");
    }
}
