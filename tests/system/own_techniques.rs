//! Techniques as scripts: each hook's effect against a hand calculation, and what a failure does.

use std::sync::Arc;

use snapback::builtin;
use snapback_lab::tryout::try_techniques;
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::playback::{Playback, Vantage};
use snapback_shared::client::view::{Controls, View};
use snapback_shared::content::{Content, Source};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{Action, Entry, EventKind, EventRow};
use snapback_study::manipulation::ManipulationCheck;
use snapback_study::plan::Plan;

use crate::rig::*;

/// The built-in content with the technique `mine`, and a level `test` with a still enemy ahead.
fn with_script(script: &str) -> Arc<Content> {
    let still =
        foe("health = 9999; damage = 0; movement = 'spring'; speed_px_s = 0; swing_px = 0; period_ms = 2000");
    let own = [("test.toml", foe_at('a')), ("catalogue.toml", still), ("mine.rhai", script.into())];
    let mut sources = builtin::sources();
    sources.extend(own.map(|(file, text)| Source { file: file.into(), text }));
    Arc::new(Content::read(sources).unwrap())
}

/// The script that the manual gives under this name.
fn from_manual(file: &str) -> &'static str {
    let page = include_str!("../../docs/own-techniques.md");
    page.split("```").find_map(|block| block.strip_prefix(&format!("rhai\n// {file}"))).unwrap()
}

fn idle(_: u32, _: &View) -> Controls {
    hold(Buttons::NONE)
}

fn fixups_of_bots(content: &Arc<Content>, words: &str, seed: u64) -> (u64, Vec<EventRow>) {
    let played = Played::of(bots(&plan(content, &[words; 2]), seed), content);
    (played.ended.checksum, played.fixups)
}

#[test]
fn a_script_that_restates_snap_gives_the_same_fixups_and_so_the_same_round() {
    let content = with_script(from_manual("snap-again.rhai"));
    let mut causes = Vec::new();
    for (seed, link) in [
        (1, "latency_ms=400"),
        (2, "latency_ms=200 jitter_ms=30 loss_pct=5 snap_hit_x_px=10 snap_hit_y_px=10"),
        (3, "latency_ms=300 settle=true"),
    ] {
        let words = format!("level=scrapyard duration_s=40 prediction=snap knockback=true {link}");
        let built_in = fixups_of_bots(&content, &words, seed);
        assert_eq!(fixups_of_bots(&content, &format!("{words} technique=mine"), seed), built_in);
        causes.extend(built_in.1.into_iter().map(|fixup| fixup.cause));
    }
    assert!(
        ["distance", "hit", "settle"].iter().all(|cause| causes.contains(&cause.to_string())),
        "{causes:?}"
    );
}

#[test]
fn the_gradual_fixup_makes_many_short_moves_where_snap_makes_one_long_one() {
    let lengths = |technique: &str| -> Vec<f64> {
        let words = format!("latency_ms=400 prediction=snap snap_px=60 technique={technique}");
        let played =
            play(&content(&field(""), ""), &words, |frame, _| hold(Buttons::RIGHT.when(frame < 120)));
        played.fixups.iter().filter_map(|fixup| fixup.length_px).collect()
    };
    let (sudden, gradual) = (lengths("none"), lengths("gradual-fixup"));
    assert!(sudden[0] >= 60.0 && (gradual[0] - sudden[0] / 5.0).abs() < 0.1, "{sudden:?} {gradual:?}");
    assert!(gradual.len() > 3 * sudden.len() && gradual.iter().all(|&px| px < 30.0), "{gradual:?}");
}

#[test]
fn a_script_moves_the_picture_and_the_record_and_the_replay_show_what_it_drew() {
    let content = with_script(
        "fn params() { #{ up_px: 0 } }
         fn own_hero(frame) { frame.hero.pos + point(30, 0) }
         fn other(frame, entity) { entity.pos - point(0, frame.param.up_px) }",
    );
    let plan = plan(&content, &["technique=mine param.up_px=20 duration_s=4"]);
    let entries = Lab::of_bots(&plan, 1, vec![Box::new(script(idle))]).collect();
    let log =
        entries.iter().find_map(|it| if let Entry::Logged(logged) = it { logged.view.clone() } else { None });
    let played = Played::of(entries, &content);
    let measures = &played.measures[0];
    assert_eq!([measures.own_error_px, measures.others_error_px], [Some(30.0), Some(20.0)]);
    assert_eq!([measures.placed_frames_pct, measures.phantom_hits], [Some(100.0), None]);

    let mut playback = Playback::new(played.ended.replay.as_ref().unwrap(), content).unwrap();
    playback.follow(0, log.as_deref()).unwrap();
    let [drawn, true_view] = [Vantage::Player, Vantage::Server].map(|vantage| {
        let mut view = View::default();
        playback.view(120, vantage, &mut view);
        view
    });
    assert_eq!(drawn.me.pos - true_view.me.pos, Vec2::from_px(30, 0));
    assert_eq!(drawn.enemies[0].1.pos - true_view.enemies[0].1.pos, Vec2::from_px(0, -20));
}

#[test]
fn what_a_script_throws_out_of_the_window_still_counts_toward_its_error() {
    let content = with_script("fn other(frame, entity) { entity.pos - point(0, 900) }");
    let played = play(&content, "technique=mine duration_s=2", idle);
    assert!(played.views[0].iter().all(|view| view.enemies.is_empty()));
    assert_eq!(played.measures[0].others_error_px, Some(900.0));
}

#[test]
fn a_script_s_aim_is_the_one_that_the_server_fires_with() {
    let content = with_script(
        "fn aim(frame) { if frame.others.is_empty() { frame.aim } else { frame.others[0].pos } }",
    );
    let at_the_sky = |frame: u32, _: &View| press(Buttons::FIRE.when(frame > 60 && frame.is_multiple_of(30)));
    let hits = |technique: &str| {
        let played = play(&content, &format!("duration_s=4 technique={technique}"), at_the_sky);
        assert!(played.ended.shots.len() >= 5);
        played.measures[0].weapons.values().map(|marks| marks.hits).sum::<u32>()
    };
    assert!(hits("none") == 0 && hits("mine") >= 4);
}

#[test]
fn adapt_changes_the_link_when_it_says_so_and_the_manipulation_check_follows() {
    let content = with_script(
        "fn adapt(world) { if world.time_ms >= 4000 { #{ latency_ms: world.planned.latency_ms + 200 } } }",
    );
    let plan = plan(&content, &["technique=mine latency_ms=50"]);
    let played = play_with(&plan, vec![script(pacing)], |_| {});
    let changes: Vec<_> = played.ended.events.iter().filter(|it| it.kind == EventKind::Change).collect();
    assert_eq!(changes.len(), 1);
    assert!(changes[0].cause == "latency_ms=250" && (changes[0].time_s - 4.0).abs() < 0.02, "{changes:?}");
    assert!((played.measures[0].rtt_ms_p50.unwrap() - 250.0).abs() < 1.0);
    let misses = |detail| {
        let verdict = ManipulationCheck::of(&plan).judge(&plan.conditions[0], 0, &played.measures[0], detail);
        verdict.findings.iter().filter(|it| it.missed()).count()
    };
    assert!(misses(&played.ended.details[0]) == 0 && misses(&Default::default()) > 0);
    assert_eq!(played.stills().len(), 600);
}

#[test]
fn adaptive_delay_pads_the_quicker_link_only_while_the_rivals_are_near() {
    let content = with_script("fn aim(frame) { frame.aim }");
    let round = |near_px: u32| {
        let words = |latency_ms: u32| {
            format!(
                "level=duel technique=adaptive-delay param.near_px={near_px} param.far_px={near_px} latency_ms={latency_ms}"
            )
        };
        let played =
            play_with(&plan(&content, &[&words(20), &words(220)]), vec![script(idle), script(idle)], |_| {});
        played.measures.iter().map(|measures| measures.rtt_ms_p50.unwrap().round()).collect::<Vec<_>>()
    };
    assert_eq!([round(1), round(5000)], [[20.0, 220.0], [220.0, 220.0]]);
}

#[test]
fn a_failure_names_its_file_its_line_and_its_cause() {
    for (script, line, cause) in [
        ("fn aim(frame) {\n frame.aim +\n}", 3, "Unexpected"),
        ("\nfn own_heroe(frame) { frame.hero.pos }", 2, "did you mean `own_hero`"),
        (
            "fn params() { #{ by: 1 } } // by\nfn aim(frame) { frame.aim }",
            1,
            "nothing reads the parameter `by`",
        ),
        ("fn other(frame) { frame.aim }", 1, "fn other(frame, entity)"),
        ("fn aim(frame) {\n print(1);\n frame.aim }", 2, "`throw` it"),
        ("fn aim(frame) {\n frame.pointr\n}", 2, "did you mean `pointer`"),
        ("fn aim(frame) {\n timestamp()\n}", 2, "timestamp"),
        ("fn aim(frame) {\n let point = frame.aim;\n}", 1, "returned nothing"),
        ("fn aim(frame) { frame.aim / 0 }", 1, "a point in the world"),
        ("fn aim(frame) {\n loop {}\n}", 1, "20000 operations"),
        ("fn aim(frame) { aim(frame) }", 1, "overflow"),
        (
            "fn aim(frame) {\n this.all = (this.all ?? []) + [1, 2, 3, 4, 5, 6, 7, 8, 9]; frame.aim }",
            1,
            "2000 items",
        ),
        ("fn adapt(world) { #{ level: \"duel\" } }", 1, "cannot change within a round"),
        ("fn adapt(world) { #{ latency_ms: -5 } }", 1, "latency_ms"),
    ] {
        let content = with_script(script);
        let technique = content.techniques.iter().find(|it| it.name == "mine").unwrap();
        let read = technique.check().map_err(|problem| problem.to_string());
        let said = read.and_then(|()| try_techniques(&plan(&content, &["technique=mine"]))).unwrap_err();
        assert!(said.contains(&format!("mine.rhai:{line}")) && said.contains(cause), "{script}\n{said}");
    }
}

#[test]
fn a_round_whose_script_fails_is_interrupted_and_at_last_skipped_and_the_next_is_played() {
    for hook in [
        "aim(frame) { if frame.time_ms > 5000 { throw \"late\" } frame.aim }",
        "adapt(it) { if it.time_ms > 2000 { throw \"late\" } }",
    ] {
        let rounds = ["technique=mine", "duration_s=2"].map(|words| vec![settings(words)]).into();
        let plan = Arc::new(Plan::of_rounds("test", rounds, with_script(&format!("fn {hook}"))));
        let (mut outcomes, mut notes) = (Vec::new(), Vec::new());
        for entry in bots(&plan, 1) {
            match entry {
                Entry::Ended(ended) => outcomes.push(ended.outcome),
                Entry::Acted(Action::Note { text }) => notes.push(text),
                _ => {}
            }
        }
        assert_eq!(
            outcomes,
            [Outcome::Interrupted, Outcome::Interrupted, Outcome::Interrupted, Outcome::TimeUp]
        );
        assert_eq!(notes, ["The technique failed in round 1: mine.rhai:1: late"; 3]);
    }
}

#[test]
fn a_script_s_code_and_parameters_count_toward_the_plan_id_and_its_layout_does_not() {
    let id = |script: &str, words: &str| plan(&with_script(script), &[words]).fingerprint();
    let script = "fn params() { #{ by: 1 } }\nfn aim(frame) {\nframe.aim * frame.param.by\n}";
    let changed = script.replace("by: 1", "by: 2");
    let used = id(script, "technique=mine");
    assert_eq!(used, id(&format!("// Mine.\r\n\r\n{}", script.replace('\n', "\r\n    ")), "technique=mine"));
    assert_ne!(used, id(&changed, "technique=mine"));
    assert_ne!(used, id(script, "technique=mine param.by=3"));
    assert_eq!(id(script, ""), id(&changed, ""));
}
