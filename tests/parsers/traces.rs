//! A damaged trace of any format is refused with a cause, or can be told of and played.

use snapback_shared::net::trace::{LinkTrace, MAX_TRACE_DELAY};
use snapback_study::plan::{Overrides, Plan, TraceFile};

use crate::files::play;
use crate::support::seeded::{Dice, LIGHT};
use crate::{fuzz, mutate};

const STATEMENTS: [&str; 12] = [
    "kind = 'round-trip'",
    "kind = 'one-way'",
    "kind = 'mahimahi'",
    "unit = 'ms'",
    "unit = 'ns'",
    "column = 'rtt_ms'",
    "column = 'seq'",
    "time_column = 'none'",
    "time_column = 'seq'",
    "time_unit = 's'",
    "decimal = ','",
    "timeout_ms = 60000",
];

/// Damages one of `samples` in each trial. Each must be read while it is whole.
fn damage(samples: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.txt");
    let read = |bytes: &[u8], setting: &str, stated: &str| {
        std::fs::write(&path, bytes).unwrap();
        let text = format!(
            "players = 1\n[[round]]\nduration_s = 4\ncountdown_s = 0\ntrace = 'trace.txt'\n{setting}\n\
             [traces.'trace.txt']\n{stated}"
        );
        Plan::parse("plan", &text, Some(folder.path()), LIGHT.sources.clone(), &Overrides::default())
    };
    for sample in samples {
        read(sample.as_bytes(), "", "").unwrap_or_else(|problem| panic!("{problem}\n{sample}"));
    }
    fuzz(300, |dice| {
        let sample = dice.pick(samples);
        let mut bytes = mutate::text(dice, sample).into_bytes();
        if dice.one_in(3) {
            mutate::bytes(dice, &mut bytes, 0);
        }
        let setting = if dice.one_in(4) { "trace_step_ms = 250" } else { "" };
        let stated = if dice.one_in(4) { dice.pick(&STATEMENTS) } else { "" };
        let plan = read(&bytes, setting, stated);
        _ = TraceFile::is_meant(&path);
        let plan = match plan {
            Ok(plan) => plan,
            Err(problem) => return assert!(!problem.cause.is_empty()),
        };
        match plan.trace(&plan.conditions[0][0]).unwrap() {
            LinkTrace::Plain(delays) => {
                assert!(
                    !delays.is_empty() && delays.iter().all(|delay| (0..=MAX_TRACE_DELAY).contains(delay))
                );
            }
            LinkTrace::Measured(measurement) => assert!(measurement.is_sound()),
        }
        assert!(plan.trace_lines()[0].starts_with("trace.txt: a trace of "));
        // Playing takes far longer than reading.
        if dice.one_in(10) {
            play(plan);
        }
    });
}

#[test]
fn a_damaged_list_is_refused_or_can_be_played() {
    damage(&[
        "one_way_ms\n20\n12.5\n7 # fast\n\"31\"\n400;\n",
        "# 4G\n20\n12,5\n7\n",
        "delivery_ms\n1\n1\n4\n9\n",
    ]);
}

#[test]
fn a_damaged_log_of_ping_is_refused_or_can_be_played() {
    let run = |second: u32| {
        format!(
            "09:00:0{second}\nPinging a [192.0.2.1] with 32 bytes of data:\nReply from a: bytes=32 time<1ms TTL=55\n\
             Request timed out.\nReply from a: bytes=32 time=40ms TTL=55\nPing statistics for a:\n \
             Packets: Sent = 3, Received = 2, Lost = 1 (33% loss),\n"
        )
    };
    damage(&[
        "PING a (192.0.2.1) 56(84) bytes of data.\n[1772355600.040] 64 bytes from a: icmp_seq=1 ttl=57 time=40.1 ms\n\
         [1772355600.242] 64 bytes from a: icmp_seq=2 ttl=57 time=42.0 ms\n\
         [1772355600.720] 64 bytes from a: icmp_seq=4 ttl=57 time=120 ms\n\
         5 packets transmitted, 3 received, 40% packet loss, time 801ms\n",
        "PING a (::1): 56 data bytes\n16 bytes from ::1, icmp_seq=0 hlim=64 time=612.4µs\nRequest timeout for icmp_seq 1\n\
         16 bytes from ::1, icmp_seq=2 hlim=64 time=1.2 ms\n3 packets transmitted, 2 packets received, 33.3% packet loss\n",
        "23:59:59 a : [0], 64 bytes, 40.0 ms (40.0 avg, 0% loss)\n23:59:59 a : [1], timed out (40.0 avg, 50% loss)\n\
         00:00:00 a : [2], 64 bytes, 44.0 ms (42.0 avg, 33% loss)\n",
        &run(0),
        &(run(0) + &run(7)),
    ]);
}

#[test]
fn a_damaged_table_is_refused_or_can_be_played() {
    damage(&[
        "Tram,\nseq,time_s,rtt_ms,status\n254,0,40.5,ok\n255,0.5,42ms,ok\n0,1,0,\"timed out\"\n2,2,120,ok\n",
        "date;time;host;rtt_ms\n1.3.26;10:00:00,0;a;40,5\n1.3.26;10:00:00,5;a;-1\n1.3.26;10:00:01,0;a;1.200\n",
        "# timestamp elapsed_s owd_us lost\n1772355600.0 0 20000 0\n1772355600.5 0.5 0 1\n1772355601.0 1 21000 0\n",
        "\"time\" \"rtt_ms\"\n\"1\" \"2026-03-01 10:00:00\" 40\n\"2\" \"2026-03-01 10:00:01\" NA\n",
        "time\trtt_s\n59:59.5\t0.04\n00:00.0\t0.05\n",
    ]);
}

#[test]
fn irtts_damaged_json_is_refused_or_can_be_played() {
    let trip = |(index, lost, delay): (u64, &str, &str)| {
        let (wall, monotonic) = (1_772_355_600_000_000_000 + index * 20_000_000, index * 20_000_000);
        format!(
            "{{\"lost\": \"{lost}\",\n\"timestamps\": {{\"client\": {{\"send\": {{\n\"wall\": {wall}\n,\
             \"monotonic\": {monotonic}\n}}}}}},\n\"delay\": {{{delay}}}}}"
        )
    };
    let trips = [(0, "false", "\"rtt\": 40000000"), (1, "true_up", ""), (2, "false", "\"rtt\": 42000000")];
    damage(&[&format!("{{\"round_trips\": [\n{}\n]}}", trips.map(trip).join(",\n"))]);
}
