//! Reports, exports and `snapback power`, run as a researcher runs them, on made-up sessions whose truth is known.

mod background;
mod curves;
mod deposits;
mod exclusions;
mod export;
mod groups;
mod labels;
mod made_up;
mod manipulation;
mod merge;
mod methods;
mod model;
mod netcodes;
mod paper;
mod planted;
mod power;
mod primary;
mod questionnaires;
mod runs;
mod side_delay;
#[path = "../support/mod.rs"]
pub mod support;
mod visits;
mod wording;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Output;

use snapback_shared::protocol::greeting::PlayerKind::{self, Bot, Human};
use snapback_shared::random::Stream;
use snapback_shared::sim::Outcome;

use crate::support::process::snapback;
use crate::support::tables::{Row, export_file, read_rows};
use made_up::Turn;

const CROSSED: &str =
    "order = 'latin'\n[factors]\nlatency_ms = [0, 100, 200, 400, 800]\nprediction = ['off', 'snap']\n";
const TWO_LATENCIES: &str = "order = 'latin'\n[factors]\nlatency_ms = [0, 200]\n";
const PAIR: &[PlayerKind] = &[Human, Human];

/// A folder of sessions, and the report on it.
struct Dataset(tempfile::TempDir);

impl Dataset {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Sessions of pairs of people, already reported on.
    fn of(plan: &str, count: usize, fill: impl FnMut(&mut Turn)) -> Self {
        let dataset = Self::new();
        dataset.add(plan, "s", PAIR, count, fill);
        dataset.report(&[]);
        dataset
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn add(&self, plan: &str, prefix: &str, kinds: &[PlayerKind], count: usize, fill: impl FnMut(&mut Turn)) {
        made_up::write(&self.path("data"), &made_up::plan(plan, kinds.len()), prefix, kinds, count, fill);
    }

    fn run(&self, args: &[&str]) -> Output {
        snapback("").current_dir(&self.0).args(args).output().unwrap()
    }

    fn report(&self, options: &[&str]) {
        let output = self.run(&[&["report", "data", "--to", "out"], options].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn refusal(&self, options: &[&str]) -> String {
        let output = self.run(&[&["report", "data", "--to", "out"], options].concat());
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path("out").join(name)).unwrap()
    }

    /// The main page and the appendix.
    fn pages(&self) -> String {
        self.text("index.html") + &self.text("appendix.html")
    }

    /// Those from one marker to the next.
    fn between(&self, from: &str, to: &str) -> String {
        let page = self.pages().replace('\u{a0}', " ");
        page.split_once(from).unwrap().1.split_once(to).unwrap().0.into()
    }

    fn findings(&self) -> String {
        self.between(">Findings</h3>", "<h3")
    }

    fn methods(&self) -> String {
        self.between("<b>Participants.</b> ", "</div>")
    }

    fn exported(&self, table: &str, options: &[&str]) -> Vec<Row> {
        assert!(self.run(&[&["export", "data", "--to", "export"], options].concat()).status.success());
        read_rows(&export_file(&self.path("export"), table))
    }

    /// A table's rows that have these values.
    fn rows(&self, table: &str, having: &[(&str, &str)]) -> Vec<Row> {
        let rows = read_rows(&self.path(&format!("out/tables/{table}.csv"))).into_iter();
        rows.filter(|row| having.iter().all(|(column, value)| row[*column] == *value)).collect()
    }

    #[track_caller]
    fn number(&self, table: &str, having: &[(&str, &str)], column: &str) -> f64 {
        let rows = self.rows(table, having);
        assert_eq!(rows.len(), 1, "{rows:?}");
        rows[0][column].parse().unwrap()
    }

    fn column(&self, table: &str, having: &[(&str, &str)], column: &str) -> Vec<String> {
        self.rows(table, having).iter().map(|row| row[column].clone()).collect()
    }
}

const DEATHS: (&str, &str) = ("measure", "deaths");

fn deaths(count: f64) -> impl FnMut(&mut Turn) {
    move |turn| turn.measures.deaths = Some(count)
}

/// The numbers that R gave under this name.
fn reference(name: &str) -> Vec<f64> {
    let mut lines = include_str!("../../analysis/tests/reference/expected.csv").lines();
    let values = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(',')).unwrap();
    values.split(' ').map(|value| value.parse().unwrap()).collect()
}

#[test]
fn the_anova_file_matches_r_on_the_means_of_the_seats() {
    let (table, mut noise) = (reference("two table"), Stream::new(1, "seats", 0));
    let mut apart = 0.0;
    let dataset = Dataset::of(CROSSED, 10, |turn| {
        let level = [0, 100, 200, 400, 800].iter().position(|&ms| ms == turn.settings.latency_ms).unwrap();
        apart = if turn.seat == 0 { noise.normal() } else { -apart };
        turn.measures.deaths =
            Some(table[10 * turn.session + 2 * level + usize::from(turn.predicts())] + apart);
    });
    let columns = ["df1", "df2", "f", "p", "epsilon", "p_gg", "eta2_partial"];
    assert!(dataset.text("tables/anova.csv").starts_with(&format!("measure,effect,{}\n", columns.join(","))));
    for (effect, name) in
        [("latency_ms", "two a"), ("prediction", "two b"), ("latency_ms * prediction", "two a:b")]
    {
        for (column, theirs) in columns.iter().zip(reference(name)) {
            let ours = dataset.number("anova", &[DEATHS, ("effect", effect)], column);
            assert!((ours / theirs - 1.0).abs() < 1e-7, "{effect} {column}: {ours} against {theirs}");
        }
    }
}

#[test]
fn a_planted_slope_crossing_and_practice_effect_are_found() {
    let mut noise = Stream::new(2, "planted", 0);
    let dataset = Dataset::of(CROSSED, 20, |turn| {
        let effect = if turn.predicts() { (turn.latency() - 300.0) / 100.0 } else { 0.0 };
        turn.measures.deaths = Some(10.0 + effect + noise.normal());
        turn.measures.own_error_px = Some(30.0 - 0.5 * f64::from(turn.round) + noise.normal());
    });
    let covers = |table: &str, having: &[(&str, &str)], truth: f64, width: f64| {
        let (low, high) = (dataset.number(table, having, "ci_low"), dataset.number(table, having, "ci_high"));
        assert!(low < truth && truth < high && high - low < width, "{table}: {low} to {high}");
    };
    assert!(dataset.number("anova", &[DEATHS, ("effect", "latency_ms * prediction")], "p_gg") < 1e-10);
    covers("slopes", &[DEATHS, ("at", "prediction = snap")], 1.0, 0.2);
    covers("contrasts", &[DEATHS, ("at", "latency_ms = 800")], 5.0, 1.5);
    covers("crossings", &[DEATHS], 300.0, 100.0);
    covers("practice", &[("measure", "own_error_px")], -0.5, 0.1);
    assert!(dataset.column("crossings", &[DEATHS], "reading")[0].contains("lower just below"));
    assert!(
        dataset.column("crossings", &[("measure", "response_ms_p50")], "reading")[0].contains("no crossing")
    );
    assert!(!dataset.pages().contains("confounded"));
}

#[test]
fn null_data_is_rejected_about_five_times_in_100_even_when_partners_are_alike() {
    let mut noise = Stream::new(3, "null", 0);
    let ids: Vec<&'static str> = (0..150).map(|index| &*format!("n{index}").leak()).collect();
    let question = |id: &&str| {
        format!("[[after_round]]\nid = '{id}'\ntext = 'Say'\nkind = 'number'\nmin = -99\nmax = 99\n")
    };
    let plan = "[factors]\nlatency_ms = [0, 100, 200]\nprediction = ['off', 'snap']\n".to_string();
    let plan = plan + &ids.iter().map(question).collect::<String>();
    let mut tests = Vec::new();
    let mut families = BTreeMap::new();
    let mut crossings = Vec::new();
    for study in 0..2 {
        let mut shared = Vec::new();
        let dataset = Dataset::of(&plan, 8, |turn| {
            if turn.seat == 0 {
                shared = ids.iter().map(|_| turn.session as f64 + noise.normal()).collect();
            }
            let own =
                |(&id, shared): (&&'static str, &f64)| (id, (shared + 0.2 * noise.normal()).to_string());
            turn.answers = ids.iter().zip(&shared).map(own).collect();
        });
        let made_up =
            |table: &str| dataset.rows(table, &[]).into_iter().filter(|row| row["measure"].starts_with("q_"));
        let rejects = |row: &Row, column: &str| row[column].parse::<f64>().unwrap() < 0.05;
        tests.extend(made_up("anova").map(|row| rejects(&row, "p_gg")));
        crossings.extend(made_up("crossings").map(|row| row["reading"].starts_with("With prediction")));
        for row in made_up("contrasts") {
            *families.entry((study, row["measure"].clone(), row["family"].clone())).or_default() |=
                rejects(&row, "p_holm");
        }
    }
    let share = |all: &[bool]| all.iter().filter(|&&rejected| rejected).count() as f64 / all.len() as f64;
    let families: Vec<bool> = families.into_values().collect();
    assert_eq!((tests.len(), families.len()), (900, 1200));
    assert!((0.03..0.07).contains(&share(&tests)), "{}", share(&tests));
    assert!((0.03..0.07).contains(&share(&families)), "{}", share(&families));
    assert!(share(&crossings) < 0.02, "{}", share(&crossings));
}

#[test]
fn hit_rates_are_summed_hits_over_summed_shots_and_rates_count_time_alive() {
    let dataset = Dataset::of("[[round]]", 1, |turn| {
        (turn.measures.deaths, turn.measures.alive_s) = (Some(3.0), Some([90.0, 30.0][turn.seat]));
        if turn.seat == 0 {
            turn.shoot("awp", true, "level", 1, 1);
        } else {
            turn.shoot("awp", true, "boss", 3, 9);
            turn.shoot("awp", false, "boss", 1, 10);
        }
    });
    let mean = |measure: &str| dataset.number("means", &[("measure", measure)], "mean");
    let rates = ["awp_scoped", "awp_unscoped", "awp", "awp_scoped_level", "awp_boss"];
    assert_eq!(rates.map(|rate| mean(&format!("hit_pct_{rate}"))), [40.0, 10.0, 25.0, 100.0, 400.0 / 19.0]);
    // Six deaths in two minutes, and not the mean of 2 and 6 a minute.
    assert_eq!(mean("deaths_per_min"), 3.0);
    assert!(dataset.rows("means", &[("measure", "hit_pct_ak47")]).is_empty());
}

#[test]
fn own_and_partners_latency_are_separate_effects() {
    let fill = |turn: &mut Turn| {
        let partner = f64::from(turn.partner.latency_ms);
        turn.measures.deaths = Some(turn.latency() / 50.0 + partner / 200.0 + turn.session as f64);
    };
    let both = Dataset::of("[factors]\np1.latency_ms = [0, 200]\np2.latency_ms = [0, 200]", 3, fill);
    assert_eq!(
        both.column("anova", &[DEATHS], "effect"),
        ["latency_ms", "partner_latency_ms", "latency_ms * partner_latency_ms"]
    );
    assert_eq!(both.column("means", &[DEATHS], "mean"), ["1", "2", "5", "6"]);

    let one = Dataset::of("[factors]\np1.latency_ms = [0, 200]\nprediction = ['off', 'snap']", 3, fill);
    let effects = one.column("anova", &[DEATHS], "effect");
    assert_eq!(effects[..2], ["latency_ms", "prediction"]);
    assert_eq!(effects[3..5], ["partner_latency_ms", "p2.prediction"]);
    assert_eq!(one.number("contrasts", &[DEATHS, ("family", "latency_ms")], "difference"), 4.0);
    assert_eq!(one.number("contrasts", &[DEATHS, ("family", "partner_latency_ms")], "difference"), 1.0);
}

#[test]
fn kinds_and_plans_are_never_pooled_and_company_only_on_request() {
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "pair", PAIR, 3, deaths(1.0));
    dataset.add(TWO_LATENCIES, "solo", &[Human], 2, deaths(5.0));
    dataset.add(TWO_LATENCIES, "mixed", &[Human, Bot], 1, |turn| {
        turn.measures.deaths = Some([11.0, 99.0][turn.seat])
    });
    dataset.add(&format!("{TWO_LATENCIES}[defaults]\nlives = 3"), "other", PAIR, 1, deaths(50.0));
    let mean = |table: &str| dataset.number(table, &[DEATHS, ("latency_ms", "0")], "mean");
    dataset.report(&[]);
    let tables = ["means", "group-2/means", "group-3/means", "group-4/means", "group-5/means"];
    assert_eq!(tables.map(mean), [1.0, 5.0, 11.0, 50.0, 99.0]);
    assert!(
        dataset.text("figures/group-5/deaths.svg").contains("BOT")
            && !dataset.text("figures/deaths.svg").contains("BOT")
    );
    dataset.report(&["--pool"]);
    assert_eq!([tables[0], tables[1], tables[2]].map(mean), [4.0, 50.0, 99.0]);
    assert!(!dataset.path("out/tables/group-5").exists(), "the earlier report's files are gone");
}

#[test]
fn tests_use_complete_sessions_and_means_use_all_that_counts() {
    let dataset = Dataset::of(&format!("{TWO_LATENCIES}[[practice]]"), 4, |turn| {
        let lagged = turn.latency() > 0.0;
        turn.measures.deaths = Some(if turn.round == 1 {
            1000.0
        } else if lagged {
            0.0
        } else {
            turn.session as f64
        });
        if turn.session == 3 && lagged {
            turn.outcome = Outcome::Interrupted;
        }
    });
    assert_eq!(dataset.number("means", &[DEATHS, ("latency_ms", "0")], "mean"), 1.5);
    assert_eq!(dataset.number("anova", &[DEATHS], "df2"), 2.0);
    assert_eq!(dataset.number("contrasts", &[DEATHS], "difference"), -1.0);
    assert_eq!(
        dataset.column("missing_cells", &[DEATHS, ("cells", "latency_ms = 200")], "participant"),
        ["s3-0", "s3-1"]
    );
    assert_eq!(
        dataset.column("left_out", &[("session", "s3")], "why"),
        ["incomplete", "interrupted", "practice"]
    );
}

#[test]
fn too_little_data_a_constant_and_one_order_for_all_are_said_in_words() {
    let page = Dataset::of(TWO_LATENCIES, 1, deaths(1.0)).pages();
    assert!(page.contains("too little data") && !page.contains("NaN"));
    let dataset = Dataset::of("[factors]\nlatency_ms = [0, 200]", 3, deaths(1.0));
    assert_eq!(dataset.column("anova", &[DEATHS], "p"), [""]);
    assert!(dataset.pages().contains("It was 1 throughout.") && dataset.pages().contains("the same order"));
}

#[test]
fn the_page_stands_alone_and_keeps_users_text_as_text() {
    let question =
        "[[after_round]]\nid = 'mood'\ntext = '<script>'\nkind = 'single'\nchoices = ['<img>', 'b']\n";
    let dataset = Dataset::of(&format!("name = '<script>'\n{TWO_LATENCIES}{question}"), 2, |turn| {
        turn.answers.push(("mood", "<img>".into()));
    });
    let pages = dataset.pages();
    assert!(
        pages.contains("&lt;img&gt;")
            && !["<script", "<img", "<link", "url("].iter().any(|tag| pages.contains(tag))
    );
    for name in ["index.html", "appendix.html"] {
        for link in dataset.text(name).split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            let found = match link.split_once('#') {
                Some((file, id)) => {
                    dataset.text(if file.is_empty() { name } else { file }).contains(&format!("id=\"{id}\""))
                }
                None => dataset.path("out").join(link).is_file(),
            };
            assert!(found, "{link}");
        }
    }
}

#[test]
fn a_damaged_session_is_named_and_a_strangers_files_are_kept() {
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "s", PAIR, 2, deaths(1.0));
    fs::create_dir(dataset.path("out")).unwrap();
    fs::write(dataset.path("out/index.html"), "my homepage").unwrap();
    assert!(dataset.refusal(&[]).contains("choose another folder"));
    assert_eq!(dataset.text("index.html"), "my homepage");

    fs::remove_file(dataset.path("out/index.html")).unwrap();
    fs::create_dir(dataset.path("out/tables")).unwrap();
    fs::write(dataset.path("out/tables/means.csv"), "my means").unwrap();
    assert!(dataset.refusal(&[]).contains("means.csv is not part of an earlier Snapback report"));
    assert!(dataset.text("tables/means.csv") == "my means" && !dataset.path("out/index.html").exists());

    let half = fs::read(dataset.path("data/s1.sqlite")).unwrap()[..5000].to_vec();
    fs::write(dataset.path("data/s1.sqlite"), &half).unwrap();
    assert!(dataset.refusal(&[]).contains("s1.sqlite is damaged"));
    assert_eq!(fs::read(dataset.path("data/s1.sqlite")).unwrap(), half);
}

#[test]
fn a_rating_that_is_0_throughout_is_a_finding_and_a_count_is_only_named() {
    let question = "[[after_round]]\nid = 'mood'\ntext = 'Mood?'\nkind = 'scale'\nmin = -3\nmax = 3\nlabels = ['Bad', 'Good']";
    let dataset = Dataset::new();
    dataset.add(&format!("{TWO_LATENCIES}\n{question}"), "s", &[Human], 3, |turn| {
        turn.measures.deaths = Some(0.0);
        turn.answers.push(("mood", "0".into()));
    });
    dataset.report(&[]);
    assert_eq!(dataset.text("index.html").matches("It was 0 throughout.").count(), 1);
    assert!(dataset.pages().contains("Zero throughout: </b>Deaths"));
}
