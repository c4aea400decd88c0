//! Fairness in a duel, stalls and uneven frames, against planted truths.

use snapback_shared::random::Stream;

use super::Dataset;

const DUEL: &str = "order = 'latin'\n[defaults]\nlevel = 'duel'\n[factors]\np1.latency_ms = [0, 200]\np2.latency_ms = [0, 200]\n\
    time_warp_ms = [0, 500]\n[analysis]\nprimary = ['kill_difference']";

#[test]
fn the_cost_of_latency_is_found_for_each_condition_whatever_the_difference_in_skill() {
    let mut noise = Stream::new(1, "duel", 0);
    let mut lead = 0.0;
    let dataset = Dataset::of(DUEL, 16, |turn| {
        let skill = 5.0 * Stream::new(turn.session as u64, "skill", 0).normal();
        let cost = if turn.settings.time_warp_ms == 0 { 2.0 } else { 0.0 };
        let behind = (turn.latency() - f64::from(turn.partner.latency_ms)) / 100.0;
        lead = if turn.seat == 0 { skill - cost * behind + noise.normal() } else { -lead };
        turn.measures.kill_difference = Some(lead);
    });
    let rows = dataset.rows("fairness", &[("measure", "kill_difference")]);
    assert_eq!(rows.len(), 2);
    for (row, truth) in rows.iter().zip([-2.0, 0.0]) {
        let [low, high] = ["ci_low", "ci_high"].map(|column| row[column].parse::<f64>().unwrap());
        assert!(low < truth && truth < high && high - low < 0.6, "{row:?}");
        assert_eq!([&row["n"], &row["df"]], ["16", "15"]);
    }
    assert!(dataset.text("figures/fairness-kill_difference.svg").contains("rival"));
    assert!(dataset.column("primary", &[], "test").iter().all(|test| test == "anova"));
}

#[test]
fn networks_make_one_line_though_their_jitter_differs_too() {
    let plan = "[defaults]\nlevel = 'duel'\n[factors]\np1.network = ['fibre', 'satellite']\np2.network = ['fibre', 'satellite']";
    let dataset = Dataset::of(plan, 4, |turn| {
        turn.measures.kill_difference = Some((f64::from(turn.partner.latency_ms) - turn.latency()) / 100.0);
    });
    assert!(
        (dataset.number("fairness", &[("measure", "kill_difference")], "slope_per_100_ms") + 1.0).abs()
            < 1e-6
    );
}

#[test]
fn traffic_is_counted_over_the_time_stalled_too() {
    let plan = "[defaults]\nnetcode = 'rollback'\n[factors]\nlatency_ms = [0, 500]";
    let dataset = Dataset::of(plan, 4, |turn| {
        let stall_s = turn.latency() / 100.0;
        (turn.measures.played_s, turn.measures.stall_s) = (Some(10.0 - stall_s), Some(stall_s));
        turn.measures.bytes_down = Some(30_000.0 + turn.latency());
    });
    assert_eq!(
        dataset.number("means", &[("measure", "bytes_down_per_s"), ("latency_ms", "500")], "mean"),
        3050.0
    );
    assert!(dataset.findings().contains("stalled for 50% of the time with added latency 500 ms. It ran"));
}

#[test]
fn with_uneven_frames_the_findings_have_the_slowest_responses_and_not_the_median() {
    let dataset = Dataset::of("[defaults]\nfps = 30\n[factors]\nframe_jitter_ms = [0, 20]", 4, |turn| {
        let jitter_ms = turn.settings.frame_jitter_ms;
        turn.measures.response_ms_p50 = Some(33.0 - jitter_ms / 4.0);
        turn.measures.response_ms_p99 = Some(33.0 + 4.0 * jitter_ms);
    });
    let findings = dataset.findings();
    assert!(findings.contains("99th percentile") && !findings.contains("Median response"), "{findings}");
}

#[test]
fn a_server_that_is_compared_without_prediction_is_said_to_be() {
    let says = |server: &str| {
        let plan = format!("[[round]]\n{server}\n[[round]]\nnetcode = 'stream'");
        let dataset = Dataset::of(&plan, 2, super::deaths(1.0));
        [dataset.findings(), dataset.methods()].map(|text| text.contains("had no prediction"))
    };
    assert_eq!([says("prediction = 'off'"), says("prediction = 'smooth'")], [[true; 2], [false; 2]]);
}
