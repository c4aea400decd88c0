//! Frame times that vary, from the plan to the record, and scripts that fire on what a player sees and does.

use std::fs;
use std::sync::Arc;

use snapback::builtin;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::Rect;
use snapback_study::manipulation::ManipulationCheck;
use snapback_study::measures::Measures;
use snapback_study::plan::{Overrides, Plan};
use snapback_study::script::{Deed, Script, Step, Trigger};

use crate::rig::*;

/// A plan of one round with these keys, beside the file `frames.csv`.
fn beside(frames: &str, keys: &str) -> Result<Arc<Plan>, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("frames.csv"), frames).unwrap();
    let text = format!("players = 1\n[[round]]\nduration_s = 20\n{keys}");
    let plan = Plan::parse("plan", &text, Some(folder.path()), builtin::sources(), &Overrides::default());
    plan.map(Arc::new).map_err(|problem| problem.to_string())
}

fn read(frames: &str) -> Result<Vec<i64>, String> {
    Ok(beside(frames, "frame_trace = 'frames.csv'")?.frame_traces().remove("frames.csv").unwrap())
}

fn is_flagged(plan: &Plan, measures: &Measures) -> bool {
    ManipulationCheck::of(plan).judge(&plan.conditions[0], 0, measures, &Default::default()).is_flagged()
}

#[test]
fn jittered_frames_have_the_deviation_that_was_asked_for_and_even_ones_are_flagged() {
    let plan = beside("", "fps = 30\nframe_jitter_ms = 12").unwrap();
    let measures = Played::of(bots(&plan, 1), &plan.content).measures.remove(0);
    assert!((measures.frame_ms_sd.unwrap() - 12.0).abs() < 0.3, "{measures:?}");
    assert_eq!(measures.outage_s, Some(0.0));
    assert!(!is_flagged(&plan, &measures));
    assert!(is_flagged(&plan, &Measures { frame_ms_sd: Some(1.0), ..measures }));
}

#[test]
fn a_trace_of_frames_is_played_in_a_loop() {
    let plan = beside("frame_ms\n10\n10\n10\n90\n", "frame_trace = 'frames.csv'").unwrap();
    let measures = Played::of(bots(&plan, 1), &plan.content).measures.remove(0);
    assert_eq!(
        [measures.frame_ms_p50, measures.frame_ms_max, measures.outage_s],
        [Some(10.0), Some(90.0), Some(0.0)]
    );
    // The root of (3 × 20² + 60²) / 4.
    assert!(
        (measures.frame_ms_sd.unwrap() - 34.64).abs() < 0.2 && !is_flagged(&plan, &measures),
        "{measures:?}"
    );
    let other = beside("frame_ms\n10\n10\n10\n91\n", "frame_trace = 'frames.csv'").unwrap();
    assert_ne!(plan.fingerprint(), other.fingerprint());
}

#[test]
fn captures_of_presentmon_and_mangohud_give_the_same_frames() {
    let mangohud = "os,cpu,gpu\nLinux,Some CPU,Some GPU\nfps,frametime,cpu_load,elapsed\n";
    for capture in [
        "Application,ProcessID,SwapChainAddress,msBetweenPresents\r\ng.exe,7,0x1,0.000\r\ng.exe,7,0x1,16.500\r\ng.exe,7,0x1,40.250\r\n".into(),
        "\u{feff}Application,ProcessID,FrameTime,CPUBusy\ng.exe,7,NA,NA\ng.exe,7,16.5000,3.1\ng.exe,7,40.2500,3.2\n".into(),
        "Application;MsBetweenPresents\ng.exe;16,5\ng.exe;40,25\n".into(),
        format!("{mangohud}60.6,16.5,20,1000000000\n24.8,40.25,21,1040250000\n"),
        format!("{mangohud}60.6,16500,20,1000000000\n24.8,40250,21,1040250000\n"),
    ] {
        assert_eq!(read(&capture), Ok(vec![16_500, 40_250]), "{capture}");
    }
    for (capture, words) in [
        ("Application,FrameTime\ng.exe,16\ndwm.exe,16\n".into(), "several windows"),
        (format!("{mangohud}60,16.7,20,1000000000\n60,16.7,21,1100000000\n"), "log_interval=0"),
        ("frame_ms\n16\n9000\n".into(), "over 2 s"),
        ("frame_ms\n16\nslow\n".into(), "`slow`"),
        ("rtt_ms\n16\n17\n".into(), "no column of frame times"),
    ] {
        let refusal = read(&capture).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(
        beside("frame_ms\n16\n17\n", "trace = 'frames.csv'").map(drop).unwrap_err().contains("`frame_trace`")
    );
}

#[test]
fn a_script_fires_when_the_scope_goes_up_and_when_an_enemy_comes_into_view() {
    let level = foe_at('b');
    let content =
        content(&level, &foe("health = 1000; damage = 0; movement = 'spring'; speed_px_s = 0; swing_px = 0"));
    let mut plan = Arc::unwrap_or_clone(plan(&content, &["weapons=awp script=own"]));
    let step =
        |deed| Step { trigger: Trigger::On(deed), for_ms: None, settings: Vec::new(), freeze_ms: Some(20) };
    plan.scripts.insert("own".into(), Script(vec![step(Deed::Scope), step(Deed::Enemy)]));
    // It scopes twice, and then runs until the enemy is far behind, and back.
    let player = script(|frame, _| match frame {
        30..50 | 70..90 => hold(Buttons::SCOPE),
        100..340 => hold(Buttons::RIGHT),
        340.. => hold(Buttons::LEFT),
        _ => hold(Buttons::NONE),
    });
    let played = play_with(&Arc::new(plan), vec![player], |_| {});
    let ticks = |step: u32| -> Vec<u32> {
        played.ended.details[0].firings.iter().filter(|it| it.0 == step).map(|it| it.1).collect()
    };
    assert_eq!(ticks(0), [31, 71]);
    let is_shown = |frame: usize| {
        played.views[0][frame]
            .enemies
            .iter()
            .any(|(_, it)| played.views[0][frame].shows(Rect { centre: it.pos, half: it.half }))
    };
    let back = (341..590).find(|&frame| is_shown(frame) && !is_shown(frame - 1)).unwrap() as u32;
    assert!(ticks(1).len() == 2 && ticks(1)[1].abs_diff(back) <= 2, "{:?} against {back}", ticks(1));
}
