//! The researcher's list of what to leave out.

use std::fs;

use super::{DEATHS, Dataset, PAIR, TWO_LATENCIES, deaths};

#[test]
fn listed_sessions_and_rounds_are_left_out_and_a_line_that_matches_nothing_is_refused() {
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "s", PAIR, 3, deaths(1.0));
    let list = |lines: &str| {
        fs::write(dataset.path("list.csv"), format!("session,round,reason\n{lines}\n")).unwrap()
    };
    for (line, cause) in
        [("s9,,ill", "unknown session `s9`"), ("s1,3,ill", "no round 3"), ("s1,1,", "give a reason")]
    {
        list(line);
        let refusal = dataset.refusal(&["--exclude", "list.csv"]);
        assert!(refusal.contains("list.csv:2") && refusal.contains(cause), "{refusal}");
    }
    assert!(!dataset.path("out").exists());
    list("s1,,=ill\nid-s0,1,\"phone rang, twice\"");
    dataset.report(&["--exclude", "list.csv"]);
    assert_eq!(dataset.column("means", &[DEATHS], "n"), ["1", "2"]);
    assert_eq!(dataset.column("left_out", &[], "detail"), ["phone rang, twice", "'=ill", "'=ill"]);
    assert!(dataset.pages().contains("We left out 1 excluded session and 1 excluded round."));
}

/// Three sessions, in which the second seat dies three times a round and the first once.
fn dataset_with(list: impl AsRef<[u8]>) -> Dataset {
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "s", PAIR, 3, |turn| turn.measures.deaths = Some([1.0, 3.0][turn.seat]));
    fs::write(dataset.path("list.csv"), list).unwrap();
    dataset
}

#[test]
fn a_list_is_read_as_spreadsheets_write_it() {
    for list in [
        "session\tround\treason\ns1\t2\till\n",
        "Reason,Noted by,Round,Session ID\nill,me,2.0,s1\n",
        "session;round;reason;\r\ns1;2,0;ill;\r\n;;;\r\n",
        "\"\",\"session\",\"round\",\"participant\",\"reason\"\n\"1\",\"s1\",2,NA,\"ill\"\n",
        "Left out, by round\n\nsession,round,reason,\ns1,2,ill,\n",
    ] {
        let dataset = dataset_with(list);
        dataset.report(&["--exclude", "list.csv"]);
        let left_out = |column| dataset.column("left_out", &[], column).concat();
        assert_eq!(["session", "round", "detail"].map(left_out), ["s1", "2", "ill"], "{list}");
    }
}

#[test]
fn a_reason_keeps_its_letters_in_excels_plain_csv() {
    let dataset = dataset_with(b"session;round;reason\r\ns1;2;Ger\xe4t war gest\xf6rt\r\n");
    dataset.report(&["--exclude", "list.csv"]);
    assert_eq!(dataset.column("left_out", &[], "detail"), ["Gerät war gestört"]);
}

#[test]
fn prolifics_export_leaves_out_by_status_notes_who_never_came_and_shows_nothing_else() {
    let dataset = dataset_with(
        "Submission id,Participant id,Status,Time taken,Country of birth\n\
         sub-a,s0-0,APPROVED,2,Ruritania\nsub-b,s0-1,AWAITING REVIEW,1,Ruritania\nsub-c,s1-1,RETURNED,,Ruritania\n\
         sub-d,s2-0,SCREENED OUT,1,Ruritania\nsub-e,absent,TIMED-OUT,,Ruritania\n",
    );
    let output = dataset.run(&["report", "data", "--to", "out", "--exclude", "list.csv"]);
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && said.contains("list.csv:6: `absent` is in no session"), "{said}");
    assert_eq!(said.matches("is in no session").count(), 1);
    let mut reasons = dataset.column("left_out", &[], "detail");
    reasons.dedup();
    assert_eq!(reasons, ["s1-1: RETURNED", "s2-0: SCREENED OUT"]);
    // The sessions' means are (1 + 3) / 2, 1 and 3.
    assert_eq!(dataset.number("means", &[DEATHS, ("latency_ms", "0")], "mean"), 2.0);
    for text in [said, dataset.pages(), dataset.text("tables/left_out.csv")] {
        assert!(!text.contains("Ruritania") && !text.contains("sub-"));
    }
}

#[test]
fn a_list_that_could_mean_something_else_is_refused() {
    for (list, cause) in [
        ("session,rounds,reason\ns1,2,ill", "list.csv:1: call the column `rounds`"),
        ("session,round,reason,Round\ns1,2,ill,1", "two columns `round`"),
        ("session,round,reason\ns1,1.5,ill", "`1.5` is no round"),
        ("reason,session\nill, twice,s1", "is under no heading"),
        ("participant,reason\nnobody,ill", "list.csv:2: no session has a participant `nobody`"),
        ("session,participant,reason\ns0,s1-0,ill", "unknown participant `s1-0`"),
        ("session,seat,reason\ns1,1,ill", "the column `seat` is not read"),
        ("session,Durchgang,reason\ns1,1,ill", "if `1` is a round"),
        ("session,round,reason\ns0,2,\"he said\ns1,,knew\n", "list.csv:2: a quote that is not closed"),
        ("s0,1,ill\nsession,round,reason\ns1,2,ill", "list.csv:1: this line is above the headings"),
        ("Participant id,Status\ns1-0,PAUSED", "list.csv:2: the status `PAUSED` is unknown"),
        ("Participant id,Status\ns1-0,RETURNED\ns1-0,APPROVED", "list.csv:3: `s1-0` is on line 2 too"),
        ("session,round,participant,seat,reason\ns1,,,2,ill", "the column `seat` is not read"),
        ("session,round,latency_ms,reason\ns1,,200,ill", "the column `latency_ms` is not read"),
        ("participant,exclude,reason\ns1-0,no,fine", "the column `exclude` is not read"),
        ("session,round,attempt,reason\ns1,1,2,ill", "played no attempt 2 at round 1"),
        ("session,round,reason\ns1,1,2,ill", "is under no heading"),
        ("Participant id,Status,Exclusion reason\ns1-0,APPROVED,ill", "call it `reason`"),
        ("s1,2,ill", "no line has the headings"),
    ] {
        let refusal = dataset_with(list).refusal(&["--exclude", "list.csv"]);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_participant_is_left_out_and_their_partner_counts() {
    let dataset = dataset_with("participant,reason\nS1-1,knew the hypothesis\n");
    dataset.report(&["--exclude", "list.csv"]);
    assert_eq!(dataset.number("means", &[DEATHS, ("latency_ms", "0")], "mean"), 5.0 / 3.0);
    let page = dataset.pages();
    assert!(page.contains("6 participants played") && page.contains("We left out 1 excluded participant."));
    assert!(
        page.contains("for exclusion were: knew the hypothesis. We analysed 5 participants in 3 sessions.")
    );
}

#[test]
fn a_session_is_counted_once_however_it_went() {
    let dataset = Dataset::new();
    dataset.add(&format!("{TWO_LATENCIES}[[practice]]"), "s", PAIR, 4, |turn| {
        turn.measures.deaths = Some(turn.latency())
    });
    let list = "session,participant,round,reason\ns0,,,a\n,s1-0,,b\n,s1-1,,b\ns2,,2,c\ns3,,2,c";
    fs::write(dataset.path("list.csv"), list).unwrap();
    dataset.report(&["--exclude", "list.csv"]);
    let page = dataset.pages();
    assert!(
        page.contains("<dt>3 practice rounds</dt>")
            && page.contains("We analysed 4 participants in 2 sessions.")
    );
    assert!(
        page.contains(
            "ranged from 0 with added latency 0 ms to 200 with added latency 200 ms. Too few players"
        )
    );
}

#[test]
fn a_withdrawal_removes_the_report_in_the_studys_folder_that_names_the_person_and_no_other() {
    let dataset = dataset_with("participant,reason\ns1-1,ill");
    assert!(
        dataset.run(&["report", "data", "--to", "data/naming", "--exclude", "list.csv"]).status.success()
    );
    assert!(dataset.run(&["report", "data/s0.sqlite", "--to", "data/other"]).status.success());
    assert!(dataset.run(&["withdraw", "data", "--participant", "s1-1", "--yes"]).status.success());
    assert!(
        !dataset.path("data/naming/tables/left_out.csv").exists()
            && dataset.path("data/other/index.html").exists()
    );
    assert!(dataset.refusal(&["--exclude", "list.csv"]).contains("if they have withdrawn"));
}
