//! Delay that comes with jitter, loss or a frame cap, which the findings must own up to.

use super::Dataset;

fn reported(defaults: &str, factor: &str) -> Dataset {
    let dataset = Dataset::new();
    let plan = format!("players = 2\n[defaults]\nduration_s = 20\n{defaults}\n[factors]\n{factor}");
    dataset.simulate(&plan, "2", &[]);
    dataset.report(&[]);
    dataset
}

/// The larger delay in the sentence with these words.
fn most_ms(dataset: &Dataset, words: &str) -> Option<f64> {
    let findings = dataset.findings();
    Some(findings.split_once(words)?.1.split_once(" to ")?.1.split(' ').next()?.parse().unwrap())
}

#[test]
fn the_findings_say_how_much_delay_jitter_has_added() {
    let dataset = reported("latency_ms = 0", "jitter_ms = [0, 100]");
    let stated = most_ms(&dataset, "intended round trip by").unwrap();
    let measured = dataset.number("means", &[("measure", "rtt_ms_p50"), ("jitter_ms", "100")], "mean");
    assert!((stated - measured).abs() < 10.0, "{stated} against {measured}");
    assert!(dataset.findings().contains("effect of that delay"));

    let constant = reported("jitter_ms = 50", "latency_ms = [0, 200]");
    assert!(most_ms(&constant, "intended round trip by").unwrap() > 20.0);
    assert!(!constant.findings().contains("effect of that delay"));
    assert_eq!(most_ms(&reported("jitter_ms = 5", "latency_ms = [0, 200]"), "intended round trip by"), None);
}

#[test]
fn the_findings_say_how_much_delay_the_input_buffer_has_added_to_cover_loss() {
    let dataset = reported("latency_ms = 100", "loss_pct = [0, 10]");
    let stated = most_ms(&dataset, "waited in it for").unwrap();
    let response =
        |loss| dataset.number("means", &[("measure", "response_ms_p50"), ("loss_pct", loss)], "mean");
    assert!((stated - (response("10") - response("0"))).abs() < 10.0, "{stated}");

    let fixed = reported("latency_ms = 100\ninput_buffer_ms = 20", "loss_pct = [0, 10]");
    assert_eq!(most_ms(&fixed, "waited in it for"), None);
}

#[test]
fn under_lockstep_the_findings_say_how_long_inputs_were_held_to_cover_loss() {
    let dataset = reported("netcode = 'lockstep'\nlatency_ms = 100", "loss_pct = [0, 0.01]");
    let response = dataset.number("means", &[("measure", "response_ms_p50"), ("loss_pct", "0.01")], "mean");
    // A response also takes the frame that shows it.
    assert!((most_ms(&dataset, "held inputs for").unwrap() + 16.7 - response).abs() < 1.0, "{response}");
    assert_eq!(most_ms(&reported("netcode = 'lockstep'", "latency_ms = [0, 100]"), "held inputs for"), None);
}

#[test]
fn the_findings_count_the_wait_for_a_frame_where_the_frame_cap_varies() {
    let findings = reported("latency_ms = 100", "fps = [15, 30]").findings();
    assert!(
        findings.contains("<b>Median time from key to frame") && !findings.contains("<b>Median response")
    );
}

#[test]
fn an_interaction_that_every_session_shows_alike_is_told_though_it_has_no_test() {
    let findings = reported("", "netcode = ['lockstep', 'rollback']\nlatency_ms = [20, 100]").findings();
    let response = findings.split_once("<b>Median response time").unwrap().1.split_once("</p>").unwrap().0;
    assert!(response.contains("depended on netcode (not tested: all sessions agree)"), "{response}");
    assert!(response.contains("began and ended at 16.7"), "{response}");
}
