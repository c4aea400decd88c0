use snapback_shared::net::trace::LinkTrace;
use snapback_shared::settings::{OrUnset, Settings};
use snapback_shared::time::{MS, Micros};

use super::{TraceFile, decode, parse};

const LOST: Option<Micros> = None;

fn read(text: &str) -> LinkTrace {
    parse("f", text).unwrap_or_else(|problem| panic!("{problem}\n{text}")).0
}

/// The whole ms that both directions add together in the middle of each of `count` steps of `step_ms`.
fn played_with(
    trace: &LinkTrace,
    settings: &Settings,
    step_ms: Micros,
    count: Micros,
) -> Vec<Option<Micros>> {
    let at = |step: Micros| (step * step_ms + step_ms / 2) * MS;
    (0..count)
        .map(|step| Some((trace.delay(at(step), settings, 30)? + trace.delay(at(step), settings, 70)?) / MS))
        .collect()
}

/// Checks that a file holds round trips of 40 ms, 42, a loss and 120, `step_ms` apart, and then loops.
fn holds_the_four_probes(text: &str, step_ms: Micros) {
    let played = played_with(&read(text), &Settings::default(), step_ms, 5);
    assert_eq!(played, [Some(40), Some(42), LOST, Some(120), Some(40)], "{text}");
}

fn refusal(text: &str) -> (Option<usize>, String) {
    let problem = parse("f", text).err().unwrap_or_else(|| panic!("this was read:\n{text}"));
    (problem.line, problem.cause)
}

#[test]
fn a_spreadsheets_habits_give_the_same_plain_trace() {
    for text in [
        "20\n12.5\n7\n",
        "delay_ms\n20\n12,5\n7",
        "# 4G\n\"20,0\"\n\"12,5\"\n\"7,0\"\n\n",
        "20;\n 12.50 ;\n7;",
        "#TODO\n####\n# from ping, halved: time=40 ms\n20 # at rest\n12.5\n7",
        "Latency\n20\n12.5\n7",
        "One way delay (ms)\n20\n12.5\n7",
        "delay_us\n20000\n12500\n7000",
    ] {
        assert_eq!(read(text), LinkTrace::Plain([20_000, 12_500, 7_000].into()), "{text}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_line_and_a_remedy() {
    let cases = [
        ("0,31\n10,35\n20,32\n", 1, "time_s,rtt_ms"),
        ("0 31\n10 35\n", 1, "time_s,rtt_ms"),
        ("0\t31\n", 1, "time_s,rtt_ms"),
        ("900\n1,200\n", 2, "thousands"),
        ("20\nlost\n", 2, "a number"),
        ("20\n-1\n", 2, "from 0"),
        ("NaN\n20\n", 1, "NaN"),
        ("2O\n20\n", 1, "a number"),
        ("20\n#DIV/0!\n7\n", 2, "spreadsheet's error"),
        ("#N/A\n20\n", 1, "spreadsheet's error"),
        ("time_s;rtt_ms\n0;40\n1;#WERT!\n", 3, "spreadsheet's error"),
        ("time_s,rtt_ms\n0,40\n#REF!,41\n", 3, "is no time"),
        ("time,rtt_ms\n0,31\n1,32\n", 1, "`time_s` or `time_ms`"),
        ("time_s,rtt\n0,0.031\n1,0.032\n", 1, "`rtt_ms`"),
        ("time_s,latency_ms\n0,31\n1,32\n", 1, "`rtt_ms` or `one_way_ms`"),
        ("time_s,speed\n0,31\n", 1, "`rtt_ms` or `one_way_ms`"),
        ("time_s,up_delay_ms,down_delay_ms\n0,31,32\n", 1, "keep one"),
        ("time_s,host,rtt_ms\n0,a,31\n1,b,90\n", 3, "several links"),
        ("time_s,rtt_ms\n0,31\n0,32\n1,31\n1,33\n", 1, "the same `time_s`"),
        ("time_s,rtt_ms\n0,31,5\n", 2, "3 cells under 2"),
        ("time_s,one_way_ms\n0,-6980\n", 2, "from 0"),
        (
            "a: icmp_seq=1 ttl=5 time=4 ms\na: icmp_seq=2 ttl=5 time=4 ms\na: icmp_seq=1 ttl=5 time=4 ms",
            3,
            "two runs",
        ),
        ("{\"intervals\": []}", 1, "irtt client"),
    ];
    for (text, line, remedy) in cases {
        let (found, cause) = refusal(text);
        assert!(found == Some(line) && cause.contains(remedy), "{text}\n{found:?}: {cause}");
    }
    assert!(refusal("delay_ms\n").1.contains("no delays"));
    assert!(
        refusal("PING a (a): 56 data bytes\nRequest timeout for icmp_seq 0\n")
            .1
            .contains("no probe that was answered")
    );
}

#[test]
fn ping_is_read_on_each_system_and_in_any_language() {
    let unix = |heading: &str, reply: &dyn Fn(u32, &str) -> String, first: u32, lost: &str| {
        [heading, &reply(first, "40.0"), &reply(first + 1, "42.0"), lost, &reply(first + 3, "120")].join("\n")
    };
    let windows = |heading: &str, reply: &str, lost: &str, totals: &str| {
        let reply = |ms: &str| reply.replace('#', ms);
        ["", heading, &reply("40"), &reply("42"), lost, &reply("120"), "", totals].join("\n")
    };
    let english =
        |seq, ms: &str| format!("64 bytes from 2001:db8::10:11:12: icmp_seq={seq} ttl=57 time={ms} ms");
    let logs = [
        unix("PING a (192.0.2.1) 56(84) bytes of data.", &english, 1, ""),
        unix("", &english, 65_534, "From 192.0.2.9 icmp_seq=0 Destination Host Unreachable")
            .replace("65537", "1"),
        unix("PING a (192.0.2.1): 56 data bytes", &english, 0, "Request timeout for icmp_seq 2"),
        unix(
            "",
            &|seq, ms| format!("64 octets de a : icmp_seq={seq} ttl=57 temps={} ms", ms.replace('.', ",")),
            1,
            "",
        ),
        unix("", &|seq, ms| format!("64 байт от a: icmp_seq={seq} ttl=57 время={ms} мс"), 1, ""),
        unix(
            "",
            &|seq, ms| format!("64 字节，来自 a: icmp_seq={seq} ttl=57 时间={ms} 毫秒"),
            1,
            "来自 b icmp_seq=3 不可达",
        ),
        unix("", &|seq, ms| format!("64 bajtů od a: pořadí={seq} TTL=57 čas={ms} ms"), 1, ""),
        windows(
            "Pinging a with 32 bytes of data:",
            "Reply from 192.0.2.1: bytes=32 time=#ms TTL=57",
            "Reply from 192.0.2.9: Destination host unreachable.",
            "Ping statistics for a:\n Packets: Sent = 4, Received = 3, Lost = 1 (25% loss),\nApproximate times:\n Minimum = 40ms, Maximum = 120ms, Average = 67ms\nControl-C\n^C",
        ),
        windows("Envoi d'une requête à a :", "Réponse de ::1 : temps=# ms", "Délai d'attente dépassé.", ""),
        windows(
            "a に ping を送信しています:",
            "a からの応答: バイト数 =32 時間 =#ms TTL=57",
            "要求がタイムアウトしました。",
            "",
        ),
        windows(
            "正在 Ping a 具有 32 字节的数据:",
            "来自 a 的回复: 字节=32 时间=#ms TTL=57",
            "请求超时。",
            "C:\\Users\\lab>",
        ),
    ];
    logs.iter().for_each(|log| holds_the_four_probes(log, 1000));

    // Russian, in the code page that a Windows prompt redirects in.
    let reply = |ms: &str| {
        [
            b"\x8e\xe2\xa2\xa5\xe2 a: \xa1\xa0\xa9\xe2=32 \xa2\xe0\xa5\xac\xef=",
            ms.as_bytes(),
            b"\xac\xe1 TTL=57\r\n",
        ]
        .concat()
    };
    let bytes =
        [reply("40"), reply("42"), b"\x8f\xe0\xa5\xa2\xeb\xe8\xa5\xad.\r\n".to_vec(), reply("120")].concat();
    holds_the_four_probes(&decode("f", &bytes).unwrap(), 1000);
}

#[test]
fn pings_pace_comes_from_its_timestamps_or_its_totals_and_its_order_from_its_numbers() {
    let reply = |stamp: &str, seq: u32, ms: u32| {
        format!("{stamp} 64 bytes from a: icmp_seq={seq} ttl=57 time={ms} ms")
    };
    let stamped = [
        reply("[1772355600.040]", 1, 40),
        reply("[1772355600.242]", 2, 42),
        reply("[1772355600.720]", 4, 120),
    ];
    holds_the_four_probes(&stamped.join("\n"), 200);
    let past_midnight =
        [reply("23:59:59.540", 0, 40), reply("00:00:00.042", 1, 42), reply("00:00:01.120", 3, 120)];
    holds_the_four_probes(&past_midnight.join("\n"), 500);
    let shuffled =
        [reply("", 2, 42), reply("", 1, 40), reply("", 4, 120), reply("", 2, 900) + " (DUP!)"].join("\n");
    holds_the_four_probes(
        &format!("{shuffled}\n4 packets transmitted, 3 received, +1 duplicates, 25% packet loss, time 601ms"),
        200,
    );
    let windows = "3/1/2026 12:59:58 PM - \n3/1/2026 12:59:58 PM - Reply from a: bytes=32 time=40ms TTL=57\n\
                   3/1/2026 1:00:00 PM - Reply from a: bytes=32 time=42ms TTL=57\n3/1/2026 1:00:03 PM - Request timed out.\n\
                   3/1/2026 1:00:04 PM - Reply from a: bytes=32 time=120ms TTL=57\n3/1/2026 1:00:05 PM - \n";
    holds_the_four_probes(windows, 2000);

    let ends_lost = [
        reply("", 2, 40),
        reply("", 3, 42),
        "4 packets transmitted, 2 received, 50% packet loss, time 3003ms".into(),
    ];
    let settings = Settings { trace_step_ms: OrUnset(Some(100.0)), ..Settings::default() };
    assert_eq!(
        played_with(&read(&ends_lost.join("\n")), &settings, 100, 4),
        [LOST, Some(40), Some(42), LOST]
    );
}

#[test]
fn tables_are_read_with_their_own_times_and_their_ways_of_writing_a_loss() {
    for table in [
        "time_s,rtt_ms\n0,40\n0.5,42\n1,\n1.5,120",
        "# made by a script\n# t_ms rtt_us\n0 40000\n500 42000\n1000 -1\n1500 120000",
        "Time (s);Round trip (ms);Note\n1,5;120;\n1;NaN;\n0,5;42,0;\n0;40;\"a;b\"\n;;",
        "\"\",\"timestamp\",\"rtt\"\n0,1772355600.0,40\n1,1772355600.5,42\n2,1772355601.0,0\n3,1772355601.5,120",
        "timestamp,rtt,uplink,downlink\n1772355600000000000,40,7020,-6980\n1772355600500000000,42,7021,-6979\n\
         1772355601000000000,0,0,-1\n1772355601500000000,120,7060,-6940",
        "time,site,rtt_ms\n2026-03-29T01:59:59.500+01:00,lab,40\n2026-03-29T03:00:00+02:00,lab,42\n\
         2026-03-29 01:00:00.500Z,lab,timeout\n2026-03-29 01:00:01,lab,120",
        "date\ttime\tpingMs\tlost\n1.3.26\t10:00:00,0\t40\tfalse\n1.3.26\t10:00:00,5\t42\tfalse\n\
         1.3.26\t10:00:01,0\t1000\ttrue_up\n1.3.26\t10:00:01,5\t120\tfalse",
        "seq,time_ms,rtt_s\n1,0,0.040\n2,500,0.042\n4,1500,0.120",
        "time_ms,one_way_ms\n0,20\n500,21\n1000,-1\n1500,60",
    ] {
        holds_the_four_probes(table, 500);
    }
}

#[test]
fn irtts_json_gives_its_round_trips_and_not_its_one_way_delays() {
    let trip = |(index, (lost, delay)): (usize, (&str, &str))| {
        let sent = format!(
            r#"{{"client": {{"send": {{"wall": {}}}}}}}"#,
            1_772_355_600_000_000_000 + index * 20_000_000
        );
        format!(r#"{{"seqno": {index}, "lost": "{lost}", "timestamps": {sent}, "delay": {{{delay}}}}}"#)
    };
    let trips = [
        ("false", r#""rtt": 40000000, "send": 7020000000"#),
        ("false", r#""rtt": 42000000"#),
        ("true_down", ""),
        ("false", r#""rtt": 120000000"#),
    ];
    let trips: Vec<String> = trips.into_iter().enumerate().map(trip).collect();
    holds_the_four_probes(
        &format!(r#"{{"version": {{"irtt": "0.9"}}, "round_trips": [{}]}}"#, trips.join(",")),
        20,
    );
}

#[test]
fn a_lost_probe_before_a_pause_in_the_measuring_is_lost_for_one_step() {
    let trace = read("time_s,rtt_ms\n0,40\n1,42\n2,nan\n6,120\n7,40");
    let played = played_with(&trace, &Settings::default(), 1000, 8);
    assert_eq!(played, [Some(40), Some(42), LOST, Some(120), Some(120), Some(120), Some(120), Some(40)]);
}

#[test]
fn round_trips_with_no_times_need_a_step_and_a_long_silence_is_refused() {
    let obstacle = |text: &str, step: Option<f64>| {
        let (trace, how) = parse("f", text).unwrap();
        TraceFile { written: "f".into(), trace, how }
            .obstacle(&Settings { trace_step_ms: OrUnset(step), ..Settings::default() })
    };
    for untimed in ["rtt_ms\n40\n42\nnan\n120", "# rtt_ms\n40\n42\n0\n120", "seq,rtt_ms\n1,40\n2,42\n4,120"] {
        assert!(obstacle(untimed, None).unwrap().contains("set `trace_step_ms`"));
        assert_eq!(obstacle(untimed, Some(250.0)), None);
        let settings = Settings { trace_step_ms: OrUnset(Some(250.0)), ..Settings::default() };
        assert_eq!(played_with(&read(untimed), &settings, 250, 4), [Some(40), Some(42), LOST, Some(120)]);
        assert!(
            obstacle(untimed, Some(11_000.0)).unwrap().contains("nothing through for over 10 s from 22.01 s")
        );
    }
}

#[test]
fn only_numbers_that_rise_as_times_do_are_taken_for_mahimahis() {
    let lines = |numbers: &mut dyn Iterator<Item = u32>| {
        numbers.map(|number| format!("{number}\n")).collect::<String>()
    };
    let times = lines(&mut (1..=800).map(|line| 5 * line));
    assert_eq!(read(&times).deliveries().map(|times| (times.len(), times[799])), Some((800, 4000 * MS)));
    assert_eq!(read("delivery_ms\n1\n1\n2").deliveries(), Some(&[MS, MS, 2 * MS][..]));
    let (ramp, step) = (lines(&mut (0..500)), "20\n".repeat(500) + &"2000\n".repeat(500));
    for plain in [ramp, step, format!("delay_ms\n{times}")] {
        assert!(matches!(read(&plain), LinkTrace::Plain(_)));
    }
}

fn described(text: &str) -> String {
    let (trace, how) = parse("f", text).unwrap();
    TraceFile { written: "f".into(), trace, how }.describe(&Settings::default())
}

#[test]
fn a_japanese_windows_log_keeps_its_losses_in_its_old_code_page() {
    let reply = |ms: u32| {
        [b"192.0.2.1 \x82\xa9\x82\xe7: \x8e\x9e\x8a\xd4 =", format!("{ms}ms TTL=55\r\n").as_bytes()].concat()
    };
    let timeout = b"\x97v\x8b\x81\x82\xaa\x83^\x83C\x83\x80\x83A\x83E\x83g\x81B\r\n".to_vec();
    holds_the_four_probes(&decode("f", &[reply(40), reply(42), timeout, reply(120)].concat()).unwrap(), 1000);
}

#[test]
fn windows_totals_that_disagree_with_the_lines_are_refused() {
    let run = format!(
        "Pinging a:\n{}Statistics for a:\n Packets: Sent = 3, Received = 3, Lost = 0 (0% loss),\n",
        "Reply from a: bytes=32 time=40ms TTL=55\n".repeat(3)
    );
    assert!(described(&run).starts_with("a trace of 3 s"));
    let (line, cause) = refusal(&run.repeat(2));
    assert!(
        line == Some(12) && cause.contains("count 3 probes, but the lines above hold 6"),
        "{line:?}: {cause}"
    );
}

#[test]
fn other_ways_to_write_times_units_and_losses_give_the_same_probes() {
    let line = |(at, number, ms)| format!("{at} 64 bytes from a: icmp_seq={number} ttl=55 time={ms} ms\n");
    holds_the_four_probes(&[("0.040", 1, 40), ("0.242", 2, 42), ("0.720", 4, 120)].map(line).concat(), 200);
    for table in [
        "time_s,rtt_ms,status\n0,40,ok\n1,42,ok\n2,4000,Timed out\n3,120,ok",
        "time_s,rtt_ms,success\n0,40,1\n1,42,1\n2,1000,0\n3,120,1",
        "time_s,rtt,status\n0,40ms,0\n1,42 ms,0\n2,,1\n3,120ms,0",
        "seq,time_s,rtt_ms\n65534,0,40\n65535,1,42\n1,3,120",
    ] {
        holds_the_four_probes(table, 1000);
    }
}

#[test]
fn a_clock_that_was_set_is_refused_and_a_pause_is_named_and_weighed() {
    let table = |jump_s: i32| {
        let row = |n: i32| {
            format!("{},{}\n", 5000 + n + if n > 19 { jump_s } else { 0 }, if n == 19 { 500 } else { 40 })
        };
        format!("time_s,rtt_ms\n{}", (0..40).map(row).collect::<String>())
    };
    for jump_s in [-3600, 3600] {
        assert!(refusal(&table(jump_s)).1.contains(&format!("jumps by {} s at probe 21", jump_s + 1)));
    }
    // 39 s of 40 ms and 61 s of 500 ms.
    let words = described(&table(60));
    assert!(words.contains("mean 320.60 ms, median 500 ms; no probe for 61 s from 19 s on"), "{words}");
}

#[test]
fn colour_codes_and_excels_separator_hint_are_passed_over() {
    let line = |(at, number, ms)| {
        format!("\x1b[1;32m[{at}] 64 bytes from a: icmp_seq={number} time={ms} ms\x1b[0m\n")
    };
    let coloured = [("0.040", 1, 40), ("0.242", 2, 42), ("0.720", 4, 120)].map(line).concat();
    for text in [&coloured, "sep=;\ntime_ms;rtt_ms\n0;40\n200;42\n400;\n600;120"] {
        holds_the_four_probes(&decode("f", text.as_bytes()).unwrap(), 200);
    }
}
