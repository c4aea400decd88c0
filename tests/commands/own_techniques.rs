//! A researcher's script, through the real commands.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::process::{Process, snapback};
use crate::support::tables::{Tables, read_rows};

fn run(folder: &Path, line: &str) -> Process {
    Process::start(snapback(line).current_dir(folder))
}

/// A folder with `plan.toml`, and `lead.rhai` among its content.
fn study(plan: &str, script: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("content")).unwrap();
    fs::write(folder.path().join("content/lead.rhai"), script).unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    folder
}

#[test]
fn the_manual_s_first_technique_goes_from_its_file_to_a_report_on_its_parameter() {
    let page = include_str!("../../docs/own-techniques.md");
    let block = |kind: &str| {
        page.split("```").find_map(|block| block.strip_prefix(kind)?.split_once('\n')).unwrap().1
    };
    let folder = study(block("toml"), block("rhai"));
    for line in [
        "check content/lead.rhai plan.toml",
        "simulate plan.toml --out data --sessions 2",
        "report data --to report",
    ] {
        run(folder.path(), line).succeeds();
    }
    let means = read_rows(&folder.path().join("report/tables/means.csv"));
    let errors: Vec<f64> = means
        .iter()
        .filter(|row| row["measure"] == "others_error_px")
        .map(|row| row["mean"].parse().unwrap())
        .collect();
    assert!(errors.len() == 3 && errors[0] > errors[1] && errors[1] > errors[2], "{errors:?}");
    assert!(
        fs::read_to_string(folder.path().join("report/index.html"))
            .unwrap()
            .contains("<b>Position error of others")
    );
    let tables = Tables::of(&folder.path().join("data"));
    assert_eq!(tables.select("rounds", "technique placed_frames_pct", "param_share=0"), ["lead|0"; 4]);
}

#[test]
fn a_script_that_fails_is_named_by_check_and_serve_and_stops_a_simulation() {
    let folder = study(
        "content = 'content'\nround = [{ technique = 'lead', duration_s = 5 }]",
        "fn own_hero(frame) {\n    if frame.time_ms > 4500 { frame.hero.place } else { frame.hero.pos }\n}",
    );
    for line in [
        "check plan.toml",
        "check content/lead.rhai",
        "serve plan.toml --out data --listen 127.0.0.1:0",
        "simulate plan.toml --out data --sessions 1",
    ] {
        let mut command = run(folder.path(), line);
        assert_eq!(command.exit_code(), Some(1));
        assert!(
            command.printed.contains("lead.rhai:2") && command.printed.contains("`place`"),
            "{}",
            command.printed
        );
    }
    assert_eq!(fs::read_dir(folder.path().join("data")).unwrap().count(), 0);
}

#[test]
fn a_technique_that_overrules_a_factor_or_changes_nothing_that_matters_is_told_of() {
    let plan = "content = 'content'\ndefaults = { technique = 'lead', duration_s = 3 }\nfactors = { latency_ms = [0, 100] }";
    for (change, warns, finding) in [
        ("latency_ms: 300", true, "A technique changed latency_ms during 8 player rounds"),
        ("snap_px: 10", false, "“lead: a change of settings” never happened"),
    ] {
        let folder = study(plan, &format!("fn adapt(world) {{ #{{ {change} }} }}"));
        let mut check = run(folder.path(), "check plan.toml");
        check.succeeds();
        assert_eq!(check.printed.contains("WARNING: a technique changes `latency_ms`"), warns);
        run(folder.path(), "simulate plan.toml --out data --sessions 2").succeeds();
        run(folder.path(), "report data --to report").succeeds();
        assert!(fs::read_to_string(folder.path().join("report/index.html")).unwrap().contains(finding));
    }
}

#[test]
fn a_number_is_refused_for_a_parameter_that_is_a_text() {
    let folder = study(
        "content = 'content'\ndefaults = { technique = 'lead' }\nfactors = { param.way = ['1.0', '2.50'] }",
        "fn params() { #{ way: \"up\" } }\nfn aim(frame) { if frame.param.way == \"1.0\" { frame.pointer } else { frame.aim } }",
    );
    let mut check = run(folder.path(), "check plan.toml");
    assert!(
        check.exit_code() == Some(1) && check.printed.contains("`param.way` is a text"),
        "{}",
        check.printed
    );
}
