use snapback_shared::document::{Node, Problem};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::settings::{OrUnset, Settings};
use snapback_shared::time::{MS, Micros};

use super::{Stated, TraceFile};

const LOST: Option<Micros> = None;

fn stepped(step_ms: f64) -> Settings {
    Settings { trace_step_ms: OrUnset(Some(step_ms)), ..Settings::default() }
}

/// Reads a file of which a plan says these `lines`.
fn read_with(bytes: impl AsRef<[u8]>, lines: &str, settings: &Settings) -> Result<TraceFile, Problem> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let stated = Stated::read(&Node::parse("plan", lines)?)?;
    TraceFile::read_as_stated(file.path(), "f.txt", &stated, &[settings])
}

fn read_file(bytes: impl AsRef<[u8]>, lines: &str, settings: &Settings) -> TraceFile {
    read_with(&bytes, lines, settings)
        .unwrap_or_else(|problem| panic!("{problem}\n{}", bytes.as_ref().escape_ascii()))
}

fn read(bytes: impl AsRef<[u8]>) -> LinkTrace {
    read_file(bytes, "", &Settings::default()).trace
}

fn described(text: &str) -> String {
    read_file(text, "", &Settings::default()).describe(&Settings::default())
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
#[track_caller]
fn holds_the_four_probes(bytes: impl AsRef<[u8]>, step_ms: Micros) {
    let played = played_with(&read(&bytes), &Settings::default(), step_ms, 5);
    assert_eq!(played, [Some(40), Some(42), LOST, Some(120), Some(40)], "{}", bytes.as_ref().escape_ascii());
}

/// Likewise for a log with no times, in which a lost probe held up no other.
fn holds_the_four_probes_a_line_a_second(bytes: impl AsRef<[u8]>) {
    let played = played_with(&read_file(&bytes, "", &stepped(1000.0)).trace, &Settings::default(), 1000, 5);
    assert_eq!(played, [Some(40), Some(42), LOST, Some(120), Some(40)], "{}", bytes.as_ref().escape_ascii());
}

fn refusal(text: &str) -> (Option<usize>, String) {
    let problem = read_with(text, "", &Settings::default()).err();
    let problem = problem.unwrap_or_else(|| panic!("this was read:\n{text}"));
    (problem.line, problem.cause)
}

/// The lines of a plan that a file's refusal offers.
fn offered(text: &str) -> String {
    let (_, cause) = refusal(text);
    cause.split_once("\n[traces.\"f.txt\"]\n").unwrap_or_else(|| panic!("{text}\n{cause}")).1.into()
}

#[test]
fn a_spreadsheets_habits_give_the_same_plain_trace() {
    for text in [
        "20\n12.5\n7\n",
        "one_way_ms\n20\n12,5\n7",
        "# 4G\n\"20,0\"\n\"12,5\"\n\"7,0\"\n\n",
        "20;\n 12.50 ;\n7;",
        "#TODO\n####\n# from ping, halved: time=40 ms\n20 # at rest\n12.5\n7",
        "Tram line\nOne way delay (ms)\n20\n12.5\n7",
        "owd_us\n20000\n12500\n7000",
    ] {
        assert_eq!(read(text), LinkTrace::Plain([20_000, 12_500, 7_000].into()), "{text}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_line_and_a_remedy() {
    let cases = [
        ("0,31\n10,35\n27,32\n", 1, "time_s,rtt_ms"),
        ("0 31\n10 35\n", 1, "time_s,rtt_ms"),
        (",31\n,35\n", 1, "time_s,rtt_ms"),
        ("0\t31\n", 1, "time_s,rtt_ms"),
        ("900\n1,200\n", 2, "thousands"),
        ("20\nlost\n", 2, "may be round trips"),
        ("20\n-1\n", 2, "may be round trips"),
        ("# RTT of the tram\n20\n18\n", 2, "the comment"),
        ("20\n-7\n", 2, "from 0"),
        ("NaN\n20\n", 1, "NaN"),
        ("2O\n20\n", 1, "a number"),
        ("20\n#DIV/0!\n7\n", 2, "spreadsheet's error"),
        ("#N/A\n20\n", 1, "spreadsheet's error"),
        ("time_s;rtt_ms\n0;40\n1;#WERT!\n", 3, "spreadsheet's error"),
        ("time_s,rtt_ms\n0,40\n#REF!,41\n", 3, "is no time"),
        ("time,rtt_ms\n10:05,40\n10:06,41\n", 2, "is no time"),
        ("time_s,rtt\n0,0.031\n1,0.032\n", 1, "has no unit"),
        ("time_s,rtt\n0,845\n1,910\n", 1, "has no unit"),
        ("time_s,rtt\n0,31000000\n1,32000000\n", 1, "has no unit"),
        ("t,rtt_ms\n1500000000,31\n1520000000,32\n", 1, "time_unit"),
        ("time_s,rtt_ms\n0,31\n1,32us\n", 3, "is not in ms"),
        ("time_s,speed\n0,31\n", 1, "its columns are `time_s`, `speed`"),
        ("time_s,up_delay_ms,down_delay_ms\n0,31,32\n", 1, "more than one column"),
        ("work_time_ms,time_s,rtt_ms\n9,0,31\n4,1,32\n7,2,30\n", 1, "give different times"),
        ("time_s,host,rtt_ms\n0,a,31\n1,b,90\n", 3, "several links"),
        ("time_s,host,rtt_ms\n0,a,31\n1,b,lost\n", 3, "several links"),
        ("time_s,rtt_ms\n0,31\n0,32\n1,31\n1,33\n", 1, "the same `time_s`"),
        ("time_s,rtt_ms\n0,31,5\n", 2, "3 cells under 2"),
        ("0,30\ntime_s,rtt_ms\n1,31\n2,32\n", 1, "above the headings"),
        ("time_s,one_way_ms\n0,-6980\n", 2, "from 0"),
        (
            "a: icmp_seq=1 ttl=5 time=4 ms\na: icmp_seq=2 ttl=5 time=4 ms\na: icmp_seq=1 ttl=5 time=4 ms",
            3,
            "two runs",
        ),
        ("a: icmp_seq=1 ttl=5 time=4 min\na: icmp_seq=2 ttl=5 time=4 ms", 1, "no time with a unit"),
        ("a : [0], 64 bytes, 4 ms\nb : [0], 64 bytes, 9 ms", 2, "another host"),
        ("time_s,rtt_us_east\n0,31\n1,32\n", 1, "has no unit"),
        ("time_s,RTT ms (US)\n0,31\n1,32\n", 1, "has no unit"),
        ("0.031\n0.029\n", 1, "may be in seconds"),
        ("n,rtt_ms\n1,31\n2,33\nAverage,32\n", 4, "sums up"),
        ("time_s,Laufzeit,ttl\n0,31,57\n", 1, "column = \"?\""),
        ("Ping Latency\n---- -------\n1 31\n", 2, "Export-Csv"),
        (
            "9.00.00 Reply from a: time=4ms\n9.00.05 Reply from a: time=4ms\n9.00.10 Reply from a: time=4ms",
            3,
            "If they are times",
        ),
        ("Pinging a:\nReply from a: time=4ms\n^C\nPinging b:\nReply from b: time=90ms", 1, "several runs"),
        ("{\"intervals\": []}", 1, "irtt client"),
    ];
    for (text, line, remedy) in cases {
        let (found, cause) = refusal(text);
        assert!(found == Some(line) && cause.contains(remedy), "{text}\n{found:?}: {cause}");
    }
    assert!(refusal("delay_ms\n").1.contains("no delays"));
    let unanswered = refusal("PING a (a): 56 data bytes\nRequest timeout for icmp_seq 0\n");
    assert!(unanswered.1.contains("no probe that was answered"));
}

#[test]
fn the_lines_that_a_refusal_offers_settle_it() {
    for text in [
        "latency\n40\n42\nlost\n120",
        "delay_ms\n40\n42\nlost\n120",
        "40\n42\nlost\n120",
        "sent_time_ms got_time_ms delay_ms\n0 40 40\n1000 1042 42\n2000 0 -1\n3000 3120 120",
        "Ping,Destination,Address,Latency,Status\n1,a,a,40,Success\n2,a,a,42,Success\n3,a,r,0,TimedOut\n4,a,a,120,Success",
        "time_s;Laufzeit\n0;40\n1;42\n2;\n3;120",
        "time,rtt_ms\n0,40\n1,42\n2,\n3,120",
        "time_ms;rtt_us\n0;40000\n1.000;42000\n2.000;\n3.000;120000",
        "a: icmp_seq=1 ttl=5 t=40 მწმ\na: icmp_seq=2 ttl=5 t=42 მწმ\na: icmp_seq=4 ttl=5 t=120 მწმ",
    ] {
        let trace = read_file(text, &offered(text), &stepped(1000.0)).trace;
        assert_eq!(
            played_with(&trace, &stepped(1000.0), 1000, 4),
            [Some(40), Some(42), LOST, Some(120)],
            "{text}"
        );
    }
}

#[test]
fn a_point_before_three_digits_is_asked_about_unless_the_column_shows_what_it_is() {
    let third = |text: &str, lines: &str| {
        read_file(text, lines, &Settings::default()).trace.delay(2500 * MS, &Settings::default(), 100)
    };
    let doubtful = "time_s;rtt_ms\n0;35\n1;36\n2;2.400";
    assert!(refusal(doubtful).1.contains("`2.400` is ambiguous"));
    assert_eq!(third(doubtful, "decimal = ','"), Some(2_400_000));
    assert_eq!(third(doubtful, "decimal = '.'"), Some(2_400));
    assert_eq!(third("time_s;rtt_ms\n0;35,5\n1;36\n2;2.400", ""), Some(2_400_000));
    assert_eq!(third("time_s;rtt_ms\n0;35.5\n1;36\n2;2.400", ""), Some(2_400));
    assert_eq!(third("time_s;rtt_ms\n0;35.125\n1;36.000\n2;2.400", ""), Some(2_400));
    assert_eq!(third("time_s,rtt_ms\n0,35\n1,36\n2,2.400", ""), Some(2_400));
}

#[test]
fn a_plan_cannot_contradict_a_file_or_say_what_has_no_use() {
    let table = "time_s,rtt_ms\n0,40.5\n1,42";
    let ping = "a: icmp_seq=1 ttl=5 time=4 ms";
    for (text, line, cause) in [
        (table, "kind = 'one-way'", "the heading `rtt_ms` says \"round-trip\""),
        (table, "unit = 'us'", "says \"ms\""),
        (table, "time_unit = 'ms'", "says \"s\""),
        (table, "decimal = ','", "line 2 has `40.5`"),
        (table, "column = 'rtt'", "did you mean `rtt_ms`"),
        (table, "timeout_ms = 500", "it is a table"),
        (table, "colum = 'rtt_ms'", "did you mean `column`"),
        (ping, "kind = 'one-way'", "ping says"),
        (ping, "unit = 's'", "line 1 says \"ms\""),
        (ping, "column = 'time'", "it is ping's output"),
        (ping, "timeout_ms = 500", "only for Windows"),
    ] {
        let problem = read_with(text, line, &Settings::default()).unwrap_err();
        assert!(problem.file == "plan" && problem.cause.contains(cause), "{line}: {problem}");
    }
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
    for log in logs {
        holds_the_four_probes_a_line_a_second(log);
    }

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
    holds_the_four_probes_a_line_a_second(bytes);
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
    holds_the_four_probes(stamped.join("\n"), 200);
    let past_midnight =
        [reply("23:59:59.540", 0, 40), reply("00:00:00.042", 1, 42), reply("00:00:01.120", 3, 120)];
    holds_the_four_probes(past_midnight.join("\n"), 500);
    let shuffled =
        [reply("", 2, 42), reply("", 1, 40), reply("", 4, 120), reply("", 2, 900) + " (DUP!)"].join("\n");
    holds_the_four_probes(
        format!("{shuffled}\n4 packets transmitted, 3 received, +1 duplicates, 25% packet loss, time 601ms"),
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
    let settings = stepped(100.0);
    assert_eq!(played_with(&read(ends_lost.join("\n")), &settings, 100, 4), [LOST, Some(40), Some(42), LOST]);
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
        "Ping from the tram,\n\ntime_s,rtt_ms\n0,40\n0.5,42\n1,-2\n1.5,120",
        "time_ms rtt_ms mast signal\n0 40 a -80\n500 42  -80\n1000 NA a -80\n1500 120 b -80",
        "\"time_s\" \"rtt_ms\"\n\"1\" 0 40\n\"2\" 0.5 42\n\"3\" 1 NA\n\"4\" 1.5 120",
        "time,rtt_ms\n59:59.0,40\n59:59.5,42\n00:00.0,\n00:00.5,120",
        "time;rtt_ms\n31/01/2026 23:59:59,0;40\n31/01/2026 23:59:59,5;42\n01/02/2026 00:00:00,0;\n01/02/2026 00:00:00,5;120",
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
        format!(r#"{{"version": {{"irtt": "0.9"}}, "round_trips": [{}]}}"#, trips.join(",")),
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
    for untimed in ["rtt_ms\n40\n42\n\"\"\n120", "# rtt_ms\n40\n42\n0\n120", "seq,rtt_ms\n1,40\n2,42\n4,120"]
    {
        assert!(refusal(untimed).1.contains("set `trace_step_ms`"));
        let file = read_file(untimed, "", &stepped(250.0));
        assert_eq!(file.check_playable(&stepped(250.0)), Ok(()));
        assert_eq!(played_with(&file.trace, &stepped(250.0), 250, 4), [Some(40), Some(42), LOST, Some(120)]);
        let silence = file.check_playable(&stepped(11_000.0)).unwrap_err();
        assert!(silence.cause.contains("nothing through for over 10 s from 22.01 s"));
    }
}

#[test]
fn numbers_that_never_fall_are_mahimahis_only_if_that_is_said() {
    let times: String = (1..=800).map(|line| format!("{}\n", 5 * line)).collect();
    for rising in [&times, "1\n", "10\n20\n30\n"] {
        assert!(offered(rising).starts_with("kind = \"mahimahi\""));
        assert!(matches!(read_file(rising, "", &stepped(50.0)).trace, LinkTrace::Plain(_)));
    }
    let said = read_file(&times, "kind = 'mahimahi'", &Settings::default()).trace;
    assert_eq!(said.deliveries().map(|times| (times.len(), times[799])), Some((800, 4000 * MS)));
    assert_eq!(read("delivery_ms\n1\n1\n2").deliveries(), Some(&[MS, MS, 2 * MS][..]));
    for plain in ["20\n".repeat(500) + &"2000\n".repeat(500), format!("one_way_ms\n{times}")] {
        assert!(matches!(read(plain), LinkTrace::Plain(_)));
    }
}

#[test]
fn each_of_pings_replies_is_in_its_own_unit() {
    let reply = |(seq, time)| format!("24 bytes from a: icmp_seq={seq} time={time} ttl=64\n");
    let trace = read([(0, "612.4µs"), (1, "2.25ms"), (2, "1.5s")].map(reply).concat());
    let delays = [0, 1000, 2000].map(|ms| trace.delay(ms * MS, &Settings::default(), 100));
    assert_eq!(delays, [Some(612), Some(2_250), Some(1_500_000)]);
}

#[test]
fn a_count_at_the_end_of_the_bsds_totals_is_not_their_time() {
    let reply = |(seq, ms)| format!("64 bytes from a: icmp_seq={seq} ttl=55 time={ms} ms\n");
    let totals = "4 packets transmitted, 3 packets received, 25.0% packet loss, 1 packets out of wait time";
    holds_the_four_probes([(0, 40), (1, 42), (3, 120)].map(reply).concat() + totals, 1000);
}

#[test]
fn windows_sends_nothing_while_it_waits_for_a_lost_reply() {
    let log = "Pinging a:\nReply from a: bytes=32 time=40ms TTL=55\nRequest timed out.\n\
               Reply from r: Destination net unreachable.\nReply from a: bytes=32 time=70ms TTL=55\n";
    let played = |lines: &str| {
        played_with(&read_file(log, lines, &Settings::default()).trace, &Settings::default(), 1000, 8)
    };
    let (first, last) = (Some(40), Some(70));
    assert_eq!(played(""), [first, LOST, last, last, last, LOST, last, first]);
    assert_eq!(played("timeout_ms = 2000"), [first, LOST, last, LOST, last, first, LOST, last]);
    assert_eq!(played("timeout_ms = 500"), [first, LOST, LOST, last, first, LOST, LOST, last]);
}

#[test]
fn fping_is_read_by_its_numbers_though_it_tells_of_a_loss_late() {
    let log = "[1772355600.04000] a : [0], 64 bytes, 40.0 ms (40.0 avg, 0% loss)\n\
               [1772355600.14200] a : [1], 64 bytes, 42.0 ms (41.0 avg, 0% loss)\n\
               [1772355600.42000] a : [3], 64 bytes, 120 ms (67.3 avg, 25% loss)\n\
               [1772355600.70000] a : [2], timed out (67.3 avg, 25% loss)\n\n\
               a : xmt/rcv/%loss = 4/3/25%, min/avg/max = 40.0/67.3/120";
    holds_the_four_probes(log, 100);
    let silent_end = read("a : [0], 64 bytes, 40.0 ms (40.0 avg, 0% loss)\na : xmt/rcv/%loss = 3/1/66%");
    assert_eq!(played_with(&silent_end, &Settings::default(), 1000, 4), [Some(40), LOST, LOST, Some(40)]);
}

#[test]
fn a_loop_of_single_pings_is_timed_by_the_dates_between_them() {
    let windows = |(second, ms): (u32, Option<u32>)| {
        let line =
            ms.map_or("Request timed out.".into(), |ms| format!("Reply from a: bytes=32 time={ms}ms TTL=5"));
        let got = u32::from(ms.is_some());
        format!(
            "Sun 03/01/2026  9:00:0{second}.25\n\nPinging a with 32 bytes of data:\n{line}\n\nPing statistics for a:\n \
             Packets: Sent = 1, Received = {got}, Lost = {} (0% loss),\nApproximate times:\n Minimum = 1ms, Maximum = 1ms\n",
            1 - got
        )
    };
    let linux = |(second, ms): (u32, Option<u32>)| {
        let line = ms.map(|ms| format!("64 bytes from a: icmp_seq=1 ttl=5 time={ms} ms")).unwrap_or_default();
        format!(
            "Sun Mar  1 09:00:0{second} CEST 2026\nPING a (a) 56(84) bytes of data.\n{line}\n--- a ping statistics ---\n\
             1 packets transmitted, {} received, 0% packet loss, time 0ms\n",
            u32::from(ms.is_some())
        )
    };
    let probes = [(0, Some(40)), (2, Some(42)), (4, None), (6, Some(120))];
    for log in [probes.map(windows).concat(), probes.map(linux).concat()] {
        holds_the_four_probes(&log, 2000);
        assert!(refusal(&log.repeat(2)).1.contains("begins no later"));
        assert!(
            refusal(&log.replacen("ing a", "ing b", 1).replacen("PING a", "PING b", 1))
                .1
                .contains("another host")
        );
        let undated: Vec<&str> = log.lines().filter(|line| !line.starts_with("Sun")).collect();
        assert!(refusal(&undated.join("\n")).1.contains("several runs"));
        holds_the_four_probes_a_line_a_second(undated.join("\n"));
    }
}

#[test]
fn a_round_trip_of_0_is_lost_unless_its_row_says_that_it_was_answered() {
    let trace = read("time_s,rtt_ms,status\n0,0,Success\n1,0,NoResponse\n2,3,Success");
    assert_eq!(played_with(&trace, &Settings::default(), 1000, 3), [Some(0), LOST, Some(3)]);
}

#[test]
fn a_japanese_windows_log_keeps_its_losses_in_its_old_code_page() {
    let reply = |ms: u32| {
        [b"192.0.2.1 \x82\xa9\x82\xe7: \x8e\x9e\x8a\xd4 =", format!("{ms}ms TTL=55\r\n").as_bytes()].concat()
    };
    let timeout = b"\x97v\x8b\x81\x82\xaa\x83^\x83C\x83\x80\x83A\x83E\x83g\x81B\r\n".to_vec();
    holds_the_four_probes_a_line_a_second([reply(40), reply(42), timeout, reply(120)].concat());
}

#[test]
fn windows_totals_that_disagree_with_the_lines_are_refused() {
    let run = format!(
        "Pinging a:\n{}Statistics for a:\n Packets: Sent = 3, Received = 3, Lost = 0 (0% loss),\n",
        "Reply from a: bytes=32 time=40ms TTL=55\n".repeat(3)
    );
    assert!(described(&run).starts_with("a trace of 3 s"));
    let (line, cause) = refusal(&run.replace("= 3", "= 6"));
    assert!(
        line == Some(6) && cause.contains("count 6 probes, but the lines above hold 3"),
        "{line:?}: {cause}"
    );
}

#[test]
fn other_ways_to_write_times_units_and_losses_give_the_same_probes() {
    let line = |(at, number, ms)| format!("{at} 64 bytes from a: icmp_seq={number} ttl=55 time={ms} ms\n");
    for [a, b, c] in [["0.040", "0.242", "0.720"], ["1772355600040", "1772355600242", "1772355600720"]] {
        holds_the_four_probes([(a, 1, 40), (b, 2, 42), (c, 4, 120)].map(line).concat(), 200);
    }
    for table in [
        "time_s,rtt_ms,status\n0,40,ok\n1,42,ok\n2,4000,Timed out\n3,120,ok",
        "time_s,rtt_ms,success\n0,40,1\n1,42,1\n2,1000,0\n3,120,1",
        "time_s,rtt,status\n0,40ms,0\n1,42 ms,0\n2,,1\n3,120ms,0",
        "time_s,rtt_ms,total_lost,loss (%),timeout_s\n0,40,0,0,1\n1,42,0,1,1\n2,,1,1,1\n3,120,1,1,1",
        "time_s,rtt_ms,gps_status,status\n0,40,error,NOERROR\n1,42,ok,NOERROR\n2,9,ok,SERVFAIL\n3,120,lost,NOERROR",
        ",rtt_ms\n2026-03-01 10:00:00,40\n2026-03-01 10:00:01,42\n2026-03-01 10:00:02,\n2026-03-01 10:00:03,120",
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
        holds_the_four_probes(text, 200);
    }
}
