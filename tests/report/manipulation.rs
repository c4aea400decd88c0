//! The check of the manipulation.

use std::fs;

use super::{CROSSED, Dataset};

#[test]
fn rounds_that_missed_their_delay_response_or_frame_rate_are_flagged() {
    let dataset = Dataset::of(CROSSED, 3, |turn| match (turn.session, turn.round, turn.seat) {
        (0, 2, 0) => turn.measures.rtt_ms_p50 = Some(turn.latency() + 60.0),
        (1, 3, 1) => turn.measures.response_ms_p50 = Some(turn.latency() + 200.0),
        (2, 4, 0) => turn.measures.frame_ms_p50 = Some(33.3),
        _ => {}
    });
    assert_eq!(dataset.column("flagged", &[], "measure"), ["rtt_ms_p50", "response_ms_p50", "frame_ms_p50"]);
    assert_eq!(dataset.column("flagged", &[], "round"), ["2", "3", "4"]);
}

#[test]
fn healthy_rounds_on_awkward_links_are_not_flagged() {
    let dataset = Dataset::new();
    let rounds = [
        "latency_ms = 400\njitter_ms = 100",
        "latency_ms = 20\njitter_ms = 40\njitter_shape = 'pareto'\nreorder = true",
        "network = '3g'\nupdate_hz = 10",
        "trace = 'trace.txt'",
        "spike_ms = 300\nspike_every_s = 2\nspike_for_ms = 1500",
        "p1.latency_ms = 300\nequalize = 'both'",
        "local_delay_ms = 150\nfps = 20\nprediction = 'smooth'",
    ];
    let rounds = rounds.map(|round| format!("[[round]]\n{round}\n")).concat();
    fs::write(dataset.path("plan.toml"), format!("players = 2\n[defaults]\nduration_s = 20\n{rounds}"))
        .unwrap();
    fs::write(dataset.path("trace.txt"), "40\n".repeat(70) + &"90\n".repeat(30)).unwrap();
    assert!(dataset.run(&["simulate", "plan.toml", "--out", "data", "--sessions", "1"]).status.success());
    dataset.report(&[]);
    assert_eq!(dataset.rows("flagged", &[]), []);
    assert_eq!(dataset.rows("manipulation", &[("flagged", "0")]).len(), 14);
}

#[test]
fn tails_loss_outages_and_a_late_emulator_are_flagged_though_the_medians_are_right() {
    let dataset = Dataset::of("[[round]]\nlatency_ms = 100\nloss_pct = 2", 8, |turn| {
        let measures = &mut turn.measures;
        (measures.packets_up, measures.packets_down) = (Some(7200.0), Some(7200.0));
        let spoilt = |session: usize, bad: f64, good: f64| {
            Some(if (turn.session, turn.seat) == (session, 0) { bad } else { good })
        };
        measures.rtt_ms_p99 = spoilt(0, 160.0, 104.0);
        measures.response_ms_p99 = spoilt(1, 600.0, 170.0);
        measures.frame_ms_p99 = spoilt(2, 70.0, 33.4);
        measures.loss_up_pct = spoilt(3, 5.0, 2.4);
        measures.loss_down_pct = spoilt(4, 0.0, 1.6);
        measures.outage_s = spoilt(5, 3.0, 0.2);
        measures.link_error_ms_p99 = spoilt(6, 8.0, 0.3);
    });
    assert_eq!(
        dataset.column("flagged", &[], "measure").join(" "),
        "rtt_ms_p99 response_ms_p99 frame_ms_p99 loss_up_pct loss_down_pct outage_s link_error_ms_p99"
    );
    assert!(dataset.pages().contains("7 of 16 player rounds missed"));
}

#[test]
fn brief_spikes_excuse_no_lasting_delay_in_the_response() {
    let plan = "[[round]]\nlatency_ms = 50\nspike_ms = 300\nspike_for_ms = 250\nspike_every_s = 5";
    let dataset =
        Dataset::of(plan, 3, |turn| turn.measures.response_ms_p50 = Some([67.0, 84.0, 134.0][turn.session]));
    assert_eq!(dataset.column("flagged", &[], "delivered"), ["134"; 2]);
}
