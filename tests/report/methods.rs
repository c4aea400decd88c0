//! The parts of the report for update policies, rated clips and the interaction game.

use snapback_shared::settings::Updates;

use super::{Bot, Dataset, Human, TWO_LATENCIES};

const CLIPS: &str = include_str!("../../study/plans/clips.toml");

#[test]
fn traffic_is_set_against_error_only_when_policies_are_compared() {
    let dataset = Dataset::of(include_str!("../../study/plans/crowd.toml"), 2, |turn| {
        let full = turn.settings.updates == Updates::Full;
        turn.measures.bytes_down = Some(if full { 1_200_000.0 } else { 300_000.0 });
        turn.measures.others_error_px = Some(if full { 2.0 } else { 9.0 });
    });
    let thinned = |column| dataset.number("policies", &[("cell", "updates = vfc-fov")], column);
    assert_eq!(
        ["bytes_down_per_s", "traffic_pct_of_full", "others_error_px"].map(thinned),
        [2500.0, 25.0, 9.0]
    );
    assert!(dataset.text("figures/traffic-error.svg").contains("vfc-fov"));
    assert!(!Dataset::of(TWO_LATENCIES, 1, |_| {}).pages().contains("traffic-error"));
}

#[test]
fn a_rater_is_judged_by_repeats_and_hidden_references_and_has_no_heros_measures() {
    let (dataset, mut seen) = (Dataset::new(), Vec::new());
    dataset.add(CLIPS, "s", &[Human], 1, |turn| {
        let showing = seen.iter().filter(|&settings| settings == turn.settings).count();
        seen.push(turn.settings.clone());
        let rating =
            if turn.settings.updates == Updates::Full { [7, 7, 6, 5, 5][showing] } else { 2 + 3 * showing };
        turn.answers.push(("smoothness", rating.to_string()));
        (turn.measures.entity_updates, turn.measures.response_ms_p50) = (Some(40.0), None);
        turn.measures.own_error_px = Some(0.0);
    });
    dataset.report(&[]);
    let rater = |column| dataset.number("raters", &[("measure", "q_smoothness")], column);
    let columns = ["repeated_clips", "repeat_gap", "references", "reference_mean", "reference_sd"];
    assert_eq!(columns.map(rater), [2.0, 3.0, 5.0, 6.0, 1.0]);
    let reference = |column| dataset.number("policies", &[("cell", "hidden reference")], column);
    assert_eq!(["q_smoothness", "entity_updates"].map(reference), [6.0, 40.0]);
    assert!(dataset.rows("flagged", &[]).is_empty());
    let page = dataset.pages();
    assert!(page.contains("q_smoothness-updates.svg"));
    for absent in ["completed_pct", "own_error_px", "deaths", "hit_pct"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn acceptance_is_summed_over_seats_before_it_is_divided() {
    let dataset = Dataset::of(include_str!("../../study/plans/ranges.toml"), 1, |turn| {
        let (accepted, attempts) = [(10.0, 10.0), (10.0, 30.0)][turn.seat];
        (turn.measures.accepted_punch, turn.measures.attempts_punch) = (Some(accepted), Some(attempts));
        (turn.measures.accepted_wave, turn.measures.attempts_wave) = (Some(0.0), Some(0.0));
    });
    assert_eq!(
        dataset.number("means", &[("measure", "accepted_pct_punch"), ("latency_ms", "500")], "mean"),
        50.0
    );
    assert!(dataset.rows("means", &[("measure", "accepted_pct_wave")]).is_empty());
    assert!(dataset.text("figures/acceptance.svg").contains("Added latency"));
}

#[test]
fn the_answers_to_a_blind_comparison_are_counted() {
    let dataset = Dataset::new();
    dataset.add(include_str!("../../study/plans/crowd-blind.toml"), "s", &[Human, Bot, Bot], 4, |turn| {
        if (turn.seat, turn.round) == (0, 3) {
            turn.answers.push(("differed", if turn.session == 0 { "Yes" } else { "No" }.into()));
        }
    });
    dataset.report(&[]);
    assert_eq!(dataset.column("closing", &[("question", "differed")], "n"), ["3", "1"]);
}
