//! Plans and content as a researcher writes them, through the real commands.

use std::fs;
use std::path::Path;

use snapback::builtin;
use snapback_analysis::export;
use snapback_records::{Error, gather};
use snapback_study::entries::EventKind;
use snapback_study::plan::{BUILT_IN, Overrides, Plan};

use crate::support::plan_reading::{load, parse, parse_with};
use crate::support::process::snapback;

fn run(folder: &Path, line: &str) -> String {
    let output = snapback(line).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_settings_page_is_what_the_program_prints() {
    let printed = run(Path::new("."), "settings --markdown");
    assert!(
        printed == include_str!("../../docs/settings.md"),
        "run: snapback settings --markdown > docs/settings.md"
    );
}

#[test]
fn init_gives_the_same_plan_as_each_built_in_one() {
    let folder = tempfile::tempdir().unwrap();
    let fingerprint = |plan: &str| load(plan).unwrap().fingerprint();
    for (name, _) in BUILT_IN {
        run(folder.path(), &format!("init {name} --from {name}"));
        assert_eq!(
            fingerprint(folder.path().join(name).join("plan.toml").to_str().unwrap()),
            fingerprint(name)
        );
    }
    assert_ne!(fingerprint("classic"), fingerprint("balanced"));
}

#[test]
fn a_wrong_plan_is_refused_with_its_line_and_cause() {
    for (text, line, cause) in [
        ("[defaults]\nlatncy_ms = 1", 2, "did you mean `latency_ms`"),
        ("[defaults]\nplayers = 1", 2, "top of the plan"),
        ("[factors]\nfps = [30, 60]\n[[round]]\nfps = 10", 4, "is a factor"),
        ("[[round]]\np3.latency_ms = 1", 2, "no seat `p3`"),
        ("[[round]]\np1.duration_s = 1", 2, "shared by all seats"),
        ("[defaults]\nlevel = 'scrapyrd'", 2, "did you mean `scrapyard`"),
        ("[defaults]\nnetwork = '4g'\n[[round]]\nlatency_ms = 5", 4, "one or the other"),
        ("repeat = 600\n[factors]\nfps = [30, 60]", 2, "1200 rounds"),
    ] {
        let problem = parse(text).unwrap_err();
        assert!(problem.line == Some(line) && problem.cause.contains(cause), "{problem}");
    }
}

#[test]
fn set_beats_a_seats_own_value_and_absent_seats_are_dropped_aloud() {
    let text = "[defaults]\nlatency_ms = 10\n[factors]\np2.latency_ms = [200, 400]";
    let latencies =
        |plan: &Plan| plan.conditions.concat().iter().map(|seat| seat.latency_ms).collect::<Vec<_>>();
    assert_eq!(latencies(&parse(text).unwrap()), [10, 200, 10, 400]);
    let set = vec![("latency_ms".into(), "7".into())];
    assert_eq!(latencies(&parse_with(text, &Overrides { set, ..Overrides::default() }).unwrap()), [7; 4]);
    let solo = parse_with(text, &Overrides { players: Some(1), ..Overrides::default() }).unwrap();
    assert_eq!(latencies(&solo), [10]);
    assert!(solo.notes[0].contains("`p2.latency_ms` is dropped"));
}

#[test]
fn a_weapon_and_an_enemy_made_of_files_alone_reach_the_export() -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("own")).unwrap();
    write("plan.toml", "content = 'own'\n[defaults]\nlevel = 'pen'\nweapons = 'zapper'\nduration_s = 10");
    write("own/art.toml", "[palette]\nx = '#ffffff'\n[sprite.gun_zapper]\nframes = ['xx']");
    write(
        "own/catalogue.toml",
        "[weapon.zapper]\ndamage = 50\nspeed_px_s = 900\ninterval_ms = 100\nclip = 50\nreserve = 50\nreload_ms = 500\n\
         [enemy.blob]\nsize_px = [24, 24]\nhealth = 10\ndamage = 1\nmovement = 'chase'\nspeed_px_s = 60\nsprite = 'gun_zapper'",
    );
    let air = "....................\n".repeat(6);
    write(
        "own/pen.toml",
        &format!(
            "map = '''\n{air}..S.S...........p...\n####################\n'''\n[[wave]]\nenemy = 'blob'\nfrom = 'p'\ncount = 5"
        ),
    );
    run(folder.path(), "check plan.toml");
    assert!(run(folder.path(), "check own/pen.toml").contains("waves: 5"));
    run(folder.path(), "simulate plan.toml --out data --sessions 1");

    let data = [folder.path().join("data")];
    let hits: u32 = export::rounds(&data)?.iter().map(|row| row["hits_zapper"].parse::<u32>().unwrap()).sum();
    let mut kills = 0;
    gather(&data)?[0].open()?.events(|_, event| {
        kills += u32::from(event.kind == EventKind::Kill && event.cause == "blob");
        Ok(())
    })?;
    assert!(kills > 0 && hits >= kills, "{hits} hits, {kills} kills");
    Ok(())
}

#[test]
fn a_vfc_table_a_strategy_or_a_track_counts_in_the_fingerprint_of_a_plan_that_uses_it() {
    for (user, file, old, new) in [
        ("crowd", "vfc", "[150, 300]", "[160, 300]"),
        ("crowd", "vfc", "[35, 75]", "[35, 80]"),
        ("clips", "circuit-paths", "'''\n", "'''\n100,300 "),
        ("clips", "circuit-track", "'''\n", "'''\n.1 "),
    ] {
        let mut edited = builtin::sources();
        let source = edited.iter_mut().find(|source| source.stem() == file).unwrap();
        source.text = source.text.replace('\r', "").replacen(old, new, 1);
        let changes = |plan: &str| {
            let fingerprint =
                |sources| Plan::load(plan, sources, &Overrides::default()).unwrap().fingerprint();
            fingerprint(edited.clone()) != fingerprint(builtin::sources())
        };
        assert!(changes(user) && !changes("classic"), "{file}: {new}");
    }
}

#[test]
fn a_setting_that_does_nothing_is_noted_and_conditions_that_do_not_differ_are_warned_of() {
    let notes = |text: &str| parse(text).unwrap().notes;
    for (text, parts) in [
        (
            "[factors]\nsnap_px = [50, 196]",
            &["`snap_px` has no effect unless", "WARNING: conditions 1 and 2 are the same"][..],
        ),
        (
            "[factors]\nprediction = ['off', 'smooth']\nsmooth_ms = [50, 80]",
            &["as in conditions 1 and 2", "WARNING: conditions 1 and 2"],
        ),
        ("[[round]]\nnetwork = 'fibre'\n[[round]]\nlatency_ms = 20\njitter_ms = 1", &["only in `network`"]),
        ("[defaults]\nreorder = true\nlatency_ms = 100", &["`reorder` has no effect on a steady link"]),
        ("[[round]]\nduration_s = 5\nspike_ms = 100", &["ends before the first spike"]),
        ("[[practice]]\np2.loss_burst = 3", &["without `loss_pct`, as in practice round 1"]),
        ("players = 1\n[defaults]\nequalize = 'both'", &["with one player"]),
        ("[defaults]\nlevel = 'plaza'\ntime_warp_ms = 500", &["without weapons"]),
        // A default for the rounds that use it, and a round that is simply listed twice.
        ("[defaults]\nsnap_px = 50\n[factors]\nprediction = ['off', 'snap']", &[]),
        ("[[round]]\n[[round]]", &[]),
    ] {
        let notes = notes(text);
        assert!(
            notes.len() == parts.len() && notes.iter().zip(parts).all(|(note, part)| note.contains(part)),
            "{notes:?}"
        );
    }
    for (name, text) in BUILT_IN {
        assert_eq!(notes(text), [""; 0], "{name}");
    }
}

#[test]
fn letters_that_the_font_lacks_are_warned_of_wherever_a_participant_would_read_them() {
    let folder = tempfile::tempdir().unwrap();
    for (text, warned) in [
        ("consent = '遅延?'", true),
        ("[words]\nlobby.ready = '遅延'", true),
        ("[[closing]]\nid = 'a'\ntext = 'a'\nkind = 'single'\nchoices = ['b', '遅延']", true),
        ("# 遅延\nconsent = 'Задержка, καθυστέρηση, Verzögerung?'", false),
    ] {
        fs::write(folder.path().join("plan.toml"), text).unwrap();
        let output = snapback("check plan.toml").current_dir(folder.path()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{said}");
        assert_eq!(said.contains("lacks letters such as 遅延;"), warned, "{text}: {said}");
    }
}
