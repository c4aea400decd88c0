//! What the page says in words, and how it prints.

use std::fs;
use std::process::Command;

use snapback_shared::random::Stream;

use super::{CROSSED, DEATHS, Dataset, Human, PAIR, TWO_LATENCIES, deaths, made_up};

const FUN: &str = "[[after_round]]\nid = 'fun'\ntext = 'How much fun was that?'\nkind = 'scale'\nmax = 7\nlabels = ['None', 'Much']\n";

/// Fun falls by a point at each latency, deaths cross at 300 ms, and nobody falls.
fn rated(sessions: usize) -> Dataset {
    let mut noise = Stream::new(4, "rated", 0);
    Dataset::of(&format!("{CROSSED}{FUN}"), sessions, |turn| {
        let level = [0, 100, 200, 400, 800].iter().position(|&ms| ms == turn.settings.latency_ms).unwrap();
        let swing = usize::from(level == 2 && turn.session % 2 == usize::from(turn.predicts()));
        turn.answers.push(("fun", (6 - level + swing).to_string()));
        let effect = if turn.predicts() { (turn.latency() - 300.0) / 100.0 } else { 0.0 };
        (turn.measures.deaths, turn.measures.falls) = (Some(10.0 + effect + noise.normal()), Some(0.0));
    })
}

#[test]
fn findings_lead_with_a_sentence_for_each_figure_and_a_measure_that_is_always_zero_has_none() {
    let dataset = rated(10);
    let findings = dataset.findings();
    assert!(findings.contains("figures/q_fun.svg") && findings.contains("figures/deaths_per_min.svg"));
    for words in [
        "depended on prediction (not tested: all sessions agree)",
        "began and ended at 12 ms with prediction snap",
    ] {
        assert!(findings.contains(words), "{findings}");
    }
    assert!(findings.contains("from 2 with added latency 800 ms to 6 with added latency 0 ms"), "{findings}");
    assert!(!dataset.path("out/figures/falls.svg").exists());
    assert_eq!(dataset.column("means", &[("measure", "falls")], "mean"), ["0"; 10]);
    let under_the_figure = dataset.between("id=\"results-deaths\"", "id=\"results-");
    assert!(
        under_the_figure.contains("ANOVA of 10 of 10 sessions")
            && under_the_figure.contains("Paired contrasts")
    );
    let page = dataset.pages();
    assert!(["no variance", "The same for", "alive_s alive_s"].iter().all(|words| !page.contains(words)));
}

#[test]
fn a_crossing_from_few_sessions_has_no_interval() {
    let dataset = rated(2);
    assert!((200.0..400.0).contains(&dataset.number("crossings", &[DEATHS], "crossing_ms")));
    assert_eq!(dataset.column("crossings", &[DEATHS], "ci_low"), [""]);
    assert!(
        dataset.methods().contains("interpolated linearly.")
            && rated(8).methods().contains("percentile interval")
    );
}

#[test]
fn two_sessions_that_tie_on_a_scale_show_no_clear_crossing() {
    let dataset = Dataset::of(&format!("{CROSSED}{FUN}"), 2, |turn| {
        turn.answers
            .push(("fun", if turn.predicts() == (turn.latency() > 150.0) { "4" } else { "3" }.into()));
    });
    assert!(dataset.column("crossings", &[("measure", "q_fun")], "reading")[0].starts_with("May be noise"));
}

#[test]
fn the_methods_say_only_what_was_done() {
    let fixed =
        Dataset::of("[defaults]\nloss_pct = 2\n[factors]\nlatency_ms = [0, 200]", 3, deaths(1.0)).methods();
    for said in
        ["no test was run", "in the same order", "the added latency (0 ms and 200 ms)", "packet loss 2%"]
    {
        assert!(fixed.contains(said), "{said}: {fixed}");
    }
    assert!(!fixed.contains("ANOVA") && !fixed.contains('_'), "{fixed}");
    let varied = Dataset::of(TWO_LATENCIES, 3, |turn| {
        turn.measures.deaths = Some(turn.latency() * turn.session as f64)
    });
    assert!(varied.methods().contains("Greenhouse-Geisser correction (for 2 measures)"));

    let dataset = Dataset::new();
    dataset.add(include_str!("../../study/plans/clips.toml"), "s", &[Human], 1, |_| {});
    dataset.report(&[]);
    let clips = dataset.methods();
    assert!(
        clips.contains("1 participant watched clips") && clips.contains("21 conditions in 27 rounds"),
        "{clips}"
    );
    assert!(!clips.replace("player", "").contains("play"), "{clips}");
    assert!(!clips.contains('_'), "{clips}");
}

#[test]
fn one_id_in_two_sessions_is_one_person_with_a_warning() {
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "p", PAIR, 2, deaths(1.0));
    let other = made_up::plan(TWO_LATENCIES, 2);
    made_up::write(&dataset.path("more"), &other, "P", PAIR, 1, deaths(1.0));
    dataset.report(&["more"]);
    let warning = dataset.between("were given more than once", "</p>");
    assert!(
        warning.contains("p0-1 in p0") && warning.contains("P0-1 in P0") && !warning.contains("p1"),
        "{warning}"
    );
    assert!(dataset.methods().starts_with("4 participants"));
}

#[test]
fn every_point_of_a_crowded_scatter_plot_has_its_label() {
    let dataset = Dataset::of(include_str!("../../study/plans/techniques.toml"), 2, |turn| {
        turn.measures.phantom_hits = Some(f64::from(turn.settings.time_warp_ms.min(1)));
    });
    let points = dataset.rows("means", &[("measure", "phantom_hits")]).len();
    assert_eq!(dataset.text("figures/response-phantom-hits.svg").matches("class=\"label\"").count(), points);
}

#[test]
#[ignore = "needs chromium and poppler-utils"]
fn the_printed_pages_have_their_tests_whole_figures_and_legible_text() {
    let dataset = rated(10);
    let run = |program: &str, arguments: &str| {
        let output =
            Command::new(program).current_dir(&dataset.0).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let flags =
        "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile";
    let print = |page: &str| {
        run("chromium", &format!("{flags} --no-pdf-header-footer --print-to-pdf=out.pdf out/{page}"));
        run("pdftohtml", "-xml -i -zoom 3 out.pdf fonts");
        let fonts = fs::read_to_string(dataset.path("fonts.xml")).unwrap();
        let thirds_of_points = fonts
            .split(" size=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().parse::<u32>().unwrap());
        assert!(thirds_of_points.min() >= Some(24), "{page}");
        run("pdftotext", "-layout out.pdf -")
    };
    assert!((3..=12).contains(&print("index.html").matches('\u{c}').count()));
    assert!(run("pdftotext", "out/figures/q_fun.pdf -").contains("Added latency (ms)"));
    let text = print("appendix.html");
    let opened: Vec<&str> = text.split("Contrasts and means: ").skip(1).collect();
    assert!(
        opened.len() >= 3
            && opened.iter().all(|after| after.lines().take(6).any(|line| line.contains("Paired")))
    );
    let on_screen = dataset.between(">Ratings</h3>", ">Where prediction");
    assert_eq!(text.matches("ANOVA of 10").count(), on_screen.matches("ANOVA of 10").count());
    for page in text.split('\u{c}') {
        let tops = page.matches("Prediction:").count() + page.matches("Delivered against intended").count();
        let feet = page.matches("Means with 95%").count() + page.matches("Means, and a natural").count();
        assert_eq!(tops, feet, "a figure is cut:\n{page}");
    }
}
