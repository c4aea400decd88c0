//! `snapback power`.

use super::{Bot, Dataset, PAIR, TWO_LATENCIES, made_up};

fn said(dataset: &Dataset, arguments: &str) -> Result<String, String> {
    let output = dataset.run(&arguments.split(' ').collect::<Vec<_>>());
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn the_least_sample_comes_first_and_then_whole_squares() {
    let dataset = Dataset::new();
    assert!(said(&dataset, "power balanced --dz 0.5").unwrap().starts_with("sessions: 34\nbalanced: 40\n"));
    assert!(said(&dataset, "power classic --dz -0.5").unwrap().starts_with("sessions: 34\nbalanced: 34\n"));
    assert!(said(&dataset, "power balanced --d 0.5").unwrap().starts_with("sessions: 128\nbalanced: 140\n"));
    for (flags, cause) in
        [("--dz 0", "other than 0"), ("--dz 1 --power 80", "a chance"), ("--dz 0.0001", "so small")]
    {
        assert!(said(&dataset, &format!("power balanced {flags}")).unwrap_err().contains(cause), "{flags}");
    }
}

#[test]
fn a_pilots_own_effect_is_used_and_bots_are_called_bots() {
    // The differences are -1, 1 and 3: a mean of 1 and an SD of 2.
    let fill = |turn: &mut made_up::Turn| {
        turn.measures.deaths = Some(5.0 + turn.latency() / 200.0 * (2.0 * turn.session as f64 - 1.0));
    };
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "pilot", PAIR, 3, fill);
    for session in 0..3 {
        let file = rusqlite::Connection::open(dataset.path(&format!("data/pilot{session}.sqlite"))).unwrap();
        file.execute("UPDATE session SET pilot = 1", []).unwrap();
    }
    let people = said(&dataset, "power balanced --pilot data --measure deaths").unwrap();
    let row: Vec<&str> =
        people.lines().find(|line| line.contains("against")).unwrap().split_whitespace().collect();
    assert_eq!([row[0], row[2], row[6], row[7], row[10]], ["3", "0.50", "34", "0.29", "0.87"]);
    assert!(!people.contains("BOT DATA"));
    dataset.add(TWO_LATENCIES, "bots", &[Bot, Bot], 3, fill);
    assert_eq!(
        said(&dataset, "power balanced --pilot data --measure deaths").unwrap().matches("BOT DATA").count(),
        1
    );
    assert!(
        said(&dataset, "power balanced --pilot data --measure death")
            .unwrap_err()
            .contains("did you mean `deaths`")
    );
}

#[test]
fn dropouts_are_made_up_for_and_an_interaction_has_its_power() {
    let dataset = Dataset::new();
    // Of 63 pairs, 64% stay whole.
    assert!(
        said(&dataset, "power balanced --dz 0.5 --attrition-pct 20")
            .unwrap()
            .contains("balanced: 40\nrecruit: 126\n")
    );
    assert!(said(&dataset, "power balanced --dz 0.5 --attrition-pct 0.2").unwrap_err().contains("give 20"));
    // With two levels, a dz of 0.5 is an eta squared of 0.2.
    assert!(
        said(&dataset, "power balanced --eta2 0.2 --effect prediction")
            .unwrap()
            .starts_with("sessions: 34\n")
    );
    assert!(
        said(&dataset, "power balanced --eta2 0.1 --effect latency_ms*prediction")
            .unwrap()
            .starts_with("sessions: 29\nbalanced: 30\n")
    );
    assert!(
        said(&dataset, "power balanced --eta2 0.1 --effect lag")
            .unwrap_err()
            .contains("latency_ms and prediction")
    );
}

#[test]
fn a_planted_effect_is_found_as_often_as_power_says() {
    // Each question is a study of its own.
    let ids: Vec<String> = (0..200).map(|index| format!("n{index}")).collect();
    let question = |id: &String| {
        format!("[[after_round]]\nid = '{id}'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 1000\n")
    };
    let plan = format!("players = 1\n{TWO_LATENCIES}[defaults]\nduration_s = 1\ncountdown_s = 0\n")
        + &ids.iter().map(question).collect::<String>();
    let effects: String = ids.iter().map(|id| format!(" --mock-effect {id}:latency_ms=0.6")).collect();
    let (mut found, mut power) = (0, 0.0);
    for seed in 1..=3 {
        let dataset = Dataset::new();
        std::fs::write(dataset.path("plan.toml"), &plan).unwrap();
        // The manual gives a dz of 0.85 for an effect of 1.
        let advice = said(&dataset, "power plan.toml --dz 0.51 --power 0.6").unwrap();
        let after = |words: &str| advice.split_once(words).unwrap().1.split_whitespace().next().unwrap();
        power = after("a power of").parse().unwrap();
        let sessions = after("balanced:");
        said(
            &dataset,
            &format!("simulate plan.toml --out data --seed {seed} --sessions {sessions}{effects}"),
        )
        .unwrap();
        dataset.report(&[]);
        let tests = dataset.rows("anova", &[]).into_iter().filter(|row| row["measure"].starts_with("q_"));
        found += tests.filter(|row| row["p"].parse::<f64>().unwrap() < 0.05).count();
    }
    println!("found in {found} of 600, with a power of {power}");
    // The share has an SD of 2 points.
    assert!((found as f64 / 600.0 - power).abs() < 0.05);
}
