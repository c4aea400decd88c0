//! What holds under any combination of settings.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use snapback_bots::Bot;
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::view::{Controls, Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::physics::geometry::{UNITS, Vec2};
use snapback_shared::protocol::rows::EnemyState;
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::random::Stream;
use snapback_shared::settings::{Prediction, Settings, Updates};
use snapback_shared::sim::{Outcome, World};
use snapback_shared::time::{Micros, SECOND, TICK_HZ};
use snapback_study::entries::Entry;
use snapback_study::plan::Plan;

use crate::people::fidget;
use crate::plans;
use crate::support::seeded::{Dice, each_seed};

const BUSY_FRAMES: u32 = 60;

fn one_round(seed: u64, fixed: &[(&str, &str)], with_script: bool) -> Arc<Plan> {
    let (mut dice, folder) = (Stream::new(seed, "settings", 0), tempfile::tempdir().unwrap());
    let players = 1 + dice.index(3);
    let keys = plans::round(&mut dice, players, fixed);
    let keys = if with_script { plans::scripted(&mut dice, players, keys, "any") } else { keys };
    let text = format!("players = {players}\n[[round]]\n{keys}");
    plans::read(&mut dice, &text, folder.path())
}

#[test]
fn any_settings_are_played_to_the_end_unbroken_and_the_same_each_time() {
    each_seed(30, |seed| {
        let plan = one_round(seed, &[("duration_s", "4")], true);
        let play = || {
            let bots = (0..plan.players as u64).map(|seat| Box::new(Bot::new(seed + seat)) as _);
            let mut lab = Lab::of_bots(&plan, seed, bots.collect());
            let entries = lab.collect_until(|lab| lab.now > 300 * SECOND);
            let broken =
                |entry: &Entry| matches!(entry, Entry::Ended(end) if end.outcome == Outcome::Interrupted);
            assert!(!entries.iter().any(broken), "the emulated link broke a round\n{}", plan.text);
            assert!(lab.session().finished(), "it never ends\n{}", plan.text);
            entries
        };
        assert!(play() == play(), "two runs differ\n{}", plan.text);
    });
}

#[test]
fn long_runs_of_losses_and_long_delays_in_a_trace_are_not_taken_for_a_lost_server() {
    for link in ["loss_pct = 50\nloss_burst = 30\nupdate_hz = 5", "trace = 'trace.txt'"] {
        let text = format!("players = 1\n[[round]]\nlevel = 'tutorial'\nduration_s = 60\n{link}");
        let folder = tempfile::tempdir().unwrap();
        let mut plan = Arc::unwrap_or_clone(plans::read(&mut Stream::new(0, "", 0), &text, folder.path()));
        let outage = |line| if line / 10 == 100 { 9 * SECOND } else { 0 };
        for file in plan.traces.values_mut() {
            file.trace = LinkTrace::Plain((0..9000).map(outage).collect());
        }
        let mut lab = Lab::of_bots(&Arc::new(plan), 1, vec![Box::new(Bot::new(1))]);
        lab.collect_until(|lab| lab.now > 200 * SECOND);
        let outcomes: Vec<_> =
            lab.session().progress().attempts.iter().map(|attempt| attempt.outcome).collect();
        assert_eq!(outcomes, [Outcome::TimeUp], "{link}");
    }
}

/// Does anything for its first frames of play, and then nothing.
struct Tiring {
    dice: Stream,
    controls: Controls,
    /// Its count of frames of play, and its latest view.
    seen: Rc<RefCell<(u32, View)>>,
}

impl Player for Tiring {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
        }
        let (frames, view) = &mut *self.seen.borrow_mut();
        if client.view(now, view) && view.phase == Phase::Playing {
            *frames += 1;
            fidget(&mut self.dice, &mut self.controls);
            client.control(now, if *frames < BUSY_FRAMES { self.controls } else { Controls::default() });
        }
        now + SECOND / 30
    }
}

/// How a view differs from a world at rest by more than its settings allow, if it does.
fn disagreement(view: &View, settings: &Settings, world: &World) -> Option<String> {
    let unsettled = settings.prediction == Prediction::Snap && !settings.settle;
    let own_px = if unsettled { f64::from(settings.snap_px) } else { 0.0 };
    let others_px = match settings.updates.modelled() {
        true if settings.threshold_px > 0.0 => settings.threshold_px.max(settings.strategy_threshold_px),
        true => settings.threshold_px_s * f64::from(TICK_HZ) / f64::from(world.played),
        false => 0.0,
    };
    let off = |what: &str, drawn: Vec2, real: Vec2, most_px: f64| {
        let error_px = f64::from((drawn - real).length()) / f64::from(UNITS);
        (error_px > most_px).then(|| format!("seat {} draws {what} {error_px} px off", view.seat + 1))
    };
    let me = &world.heroes[view.seat];
    let enemy = |(id, drawn): &(u32, EnemyState)| match world.enemies.iter().find(|real| real.id == *id) {
        Some(real) => off("an enemy", drawn.pos, real.rect.centre, others_px),
        None => Some("an enemy that is gone is drawn".into()),
    };
    let state = (view.me.weapon, view.me.health, view.heroes.len() + 1);
    (state != (me.arms.weapon, me.health, world.heroes.len()))
        .then(|| format!("seat {} has the weapon, health and heroes {state:?}", view.seat + 1))
        .or_else(|| off("its hero", view.me.pos, me.body.pos, own_px))
        .or_else(|| {
            let mut others = view.heroes.iter();
            others.find_map(|(seat, hero)| off("a hero", hero.pos, world.heroes[*seat].body.pos, others_px))
        })
        .or_else(|| view.enemies.iter().find_map(enemy))
}

/// The limit that the manual states: replacements of a thinned update can fall in step with a trace's loop, and all be overtaken.
fn may_leave_a_stale_entity(settings: &Settings) -> bool {
    settings.updates != Updates::Full && settings.reorder && settings.trace != "none"
}

#[test]
fn once_all_is_quiet_every_client_agrees_with_the_server() {
    each_seed(25, |seed| {
        // Nothing on this level moves by itself.
        let plan = one_round(seed, &[("level", "tutorial"), ("duration_s", "3600")], false);
        if plan.conditions[0].iter().any(may_leave_a_stale_entity) {
            return;
        }
        let seen: Vec<Rc<RefCell<(u32, View)>>> = (0..plan.players).map(|_| Rc::default()).collect();
        let player = |(seat, seen): (u64, &Rc<_>)| {
            let dice = Stream::new(seed, "hands", seat);
            Box::new(Tiring { dice, controls: Controls::default(), seen: Rc::clone(seen) }) as _
        };
        let mut lab = Lab::of_bots(&plan, seed, (0..).zip(&seen).map(player).collect());
        let (mut differed, mut how) = (0, String::new());
        lab.collect_until(|lab| {
            let world =
                lab.session().world().filter(|world| world.heroes.iter().all(|hero| hero.body.at_rest()));
            let difference = seen.iter().find_map(|seen| match (&*seen.borrow(), world) {
                ((BUSY_FRAMES.., view), Some(world)) => {
                    disagreement(view, &plan.conditions[0][view.seat], world)
                }
                _ => Some("it is never quiet".into()),
            });
            if let Some(difference) = difference {
                (differed, how) = (lab.now, difference);
            }
            assert!(
                lab.now < 180 * SECOND,
                "{how} after {:?} ticks\n{}",
                lab.session().world().map(|world| world.played),
                plan.text
            );
            lab.now > differed + 5 * SECOND
        });
    });
}
