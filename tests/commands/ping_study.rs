//! The main job: two players over real UDP, on a researcher's own log of ping, through to the report.

use std::fs;

use snapback_records::gather;
use tempfile::TempDir;

use crate::support::process::{CODE, Process, serve, snapback};
use crate::support::tables::{Tables, read_rows};

const ADDRESS: &str = "203.0.113.77";

/// Two seconds of probes 100 ms apart, of 60 ms each but for three of 160 ms, and with two lost.
fn ping_log() -> String {
    let reply = |seq: u32| {
        let ms = if (5..8).contains(&seq) { 160 } else { 60 };
        let stamp = 1_772_355_600_000 + u64::from(seq * 100 + ms);
        format!(
            "[{}.{:03}] 64 bytes from {ADDRESS}: icmp_seq={seq} ttl=57 time={ms}.0 ms\n",
            stamp / 1000,
            stamp % 1000
        )
    };
    let replies: String = (1..=20).filter(|seq| ![13, 14].contains(seq)).map(reply).collect();
    format!("PING {ADDRESS} ({ADDRESS}) 56(84) bytes of data.\n{replies}")
}

#[test]
fn a_ping_log_is_checked_played_measured_and_reported_and_no_address_or_path_is_kept() {
    let folder = TempDir::new().unwrap();
    let [log, plan, data, out] =
        ["home-dsl.txt", "plan.toml", "data", "report"].map(|name| folder.path().join(name));
    fs::write(&log, ping_log()).unwrap();
    fs::write(&plan, format!("[[round]]\nduration_s = 6\ncountdown_s = 1\ntrace = '{}'\n", log.display()))
        .unwrap();
    let read = Process::start(snapback("check").arg(&plan)).after("home-dsl.txt: ");
    assert!(
        read.starts_with("a trace of 2 s; round trip from 60 to 160 ms") && read.contains("2 probes lost"),
        "{read}"
    );

    let mut server = serve(plan.to_str().unwrap(), &data, "--session s");
    let address = server.after("address: ");
    let players = ["ann", "bob"].map(|name| {
        Process::start(&mut snapback(&format!("bot {address} --code {CODE} --participant {name}")))
    });
    server.succeeds();
    for mut player in players {
        player.succeeds();
    }

    let tables = Tables::of(&data);
    assert_eq!(tables.select("rounds", "trace outcome", ""), ["home-dsl.txt|time_up"; 2]);
    // A busy computer can only add to these, so the upper ends are wide.
    for (column, range) in [
        ("rtt_ms_p50", 59.9..100.0),
        ("rtt_ms_p99", 159.9..2000.0),
        ("loss_up_pct", 5.0..20.0),
        ("loss_down_pct", 5.0..20.0),
    ] {
        for value in tables.select("rounds", column, "") {
            assert!(range.contains(&value.parse::<f64>().unwrap()), "{column} is {value}");
        }
    }
    let stored = String::from_utf8_lossy(&fs::read(data.join("s.sqlite")).unwrap()).into_owned();
    assert!(
        stored.contains("home-dsl.txt")
            && !stored.contains(ADDRESS)
            && !stored.contains(folder.path().to_str().unwrap())
    );

    Process::start(snapback("report --to").arg(&out).arg(&data)).succeeds();
    let row = &read_rows(&out.join("tables/manipulation.csv"))[0];
    assert_eq!((&*row["rounds"], &*row["rtt_ms_intended"]), ("2", "60"));
}

#[test]
fn a_plans_table_for_a_trace_must_be_of_a_file_that_is_played_and_keeps_no_path() {
    let folder = TempDir::new().unwrap();
    let [log, plan, data] = ["tram.csv", "plan.toml", "data"].map(|name| folder.path().join(name));
    fs::write(&log, "time_s,latency_ms\n0,60\n1,80\n").unwrap();
    let stated = format!("[traces.'{}']\nkind = 'round-trip'\n", log.display());
    fs::write(&plan, format!("[[round]]\nduration_s = 2\n{stated}")).unwrap();
    Process::start(snapback("check").arg(&plan)).after("plan.toml:3: no round plays this file");

    let set = format!("trace={}", log.display());
    let mut simulation =
        Process::start(snapback("simulate --set").arg(set).arg("--out").arg(&data).arg(&plan));
    simulation.after("round trip from 60 to 80 ms");
    simulation.succeeds();
    let session = &gather(&[data]).unwrap()[0];
    let stored = String::from_utf8_lossy(&fs::read(&session.path).unwrap()).into_owned();
    assert!(stored.contains("[traces.'tram.csv']") && !stored.contains(folder.path().to_str().unwrap()));
}
