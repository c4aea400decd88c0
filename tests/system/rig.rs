//! Small levels, scripted players, and a round played through to its record.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use snapback::builtin;
use snapback_bots::Bot;
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::view::{Controls, Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::content::{Content, Source};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::replay::{Replay, Still};
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, TICK_HZ, Tick, tick_time};
use snapback_study::entries::{Ended, Entry, EventKind, EventRow};
use snapback_study::measures::Measures;
use snapback_study::plan::Plan;

/// A floor 200 tiles long with the start at column 20, a platform over the start, a marker `a` 12 tiles ahead at
/// a hero's height and a marker `b` well above that.
pub(crate) fn field(rest: &str) -> String {
    let mut rows = vec![vec!['.'; 200]; 14];
    rows[13] = vec!['#'; 200];
    rows[10][18..23].fill('=');
    (rows[12][20], rows[11][32], rows[5][32]) = ('S', 'a', 'b');
    let map: Vec<String> = rows.iter().map(String::from_iter).collect();
    format!("map = '''\n{}\n'''\n{rest}", map.join("\n"))
}

/// One wave of the enemy `foe`, from a marker.
pub(crate) fn foe_at(marker: char) -> String {
    field(&format!("[[wave]]\nenemy = 'foe'\nfrom = '{marker}'\n"))
}

/// A catalogue with an enemy `foe`, 24 px square, and these further keys.
pub(crate) fn foe(keys: &str) -> String {
    format!("[enemy.foe]\nsprite = 'target'\nsize_px = [24, 24]\n{}", keys.replace("; ", "\n"))
}

/// The built-in content, with a level called `test` and a catalogue on top.
pub(crate) fn content(level: &str, catalogue: &str) -> Arc<Content> {
    let own =
        [("test.toml", level), ("catalogue.toml", catalogue)].into_iter().filter(|file| !file.1.is_empty());
    let mut sources = builtin::sources();
    sources.extend(own.map(|(file, text)| Source { file: file.into(), text: text.into() }));
    Arc::new(Content::read(sources).unwrap())
}

/// Settings from `key=value` words, on the level `test` unless they say otherwise.
pub(crate) fn settings(words: &str) -> Settings {
    let pairs = format!("level=test duration_s=10 {words}");
    let pairs: Vec<_> = pairs
        .split_whitespace()
        .map(|word| word.split_once('=').unwrap())
        .map(|(key, value)| (key.into(), value.into()))
        .collect();
    Settings::resolve(&pairs).unwrap()
}

/// A plan of one round.
pub(crate) fn plan(content: &Arc<Content>, seats: &[&str]) -> Arc<Plan> {
    Arc::new(Plan::of_rounds(
        "test",
        vec![seats.iter().map(|words| settings(words)).collect()],
        content.clone(),
    ))
}

pub(crate) fn hold(held: Buttons) -> Controls {
    Controls { held, ..Controls::default() }
}

pub(crate) fn press(pressed: Buttons) -> Controls {
    Controls { pressed, ..Controls::default() }
}

/// The same controls, pointing at a place in the world.
pub(crate) fn aimed(controls: Controls, view: &View, at: Vec2) -> Controls {
    Controls { pointer: at - view.camera, ..controls }
}

/// Runs right and left in turn, and jumps now and then.
pub(crate) fn pacing(frame: Tick, _: &View) -> Controls {
    let held = if (frame / 45).is_multiple_of(2) { Buttons::RIGHT } else { Buttons::LEFT };
    Controls { pressed: Buttons::JUMP.when(frame % 70 == 20), ..hold(held) }
}

type InputSource = Box<dyn FnMut(Tick, &View) -> Controls>;

/// A player whose controls are a function of the frame of play and its view.
pub(crate) struct ScriptedPlayer {
    input_source: InputSource,
    /// Frames are not drawn while this says so of the frame of play.
    pub stalls: fn(Tick) -> bool,
    views: Rc<RefCell<Vec<View>>>,
    frames: Tick,
    played: Tick,
}

pub(crate) fn script(input_source: impl FnMut(Tick, &View) -> Controls + 'static) -> ScriptedPlayer {
    ScriptedPlayer {
        input_source: Box::new(input_source),
        stalls: |_| false,
        views: Rc::default(),
        frames: 0,
        played: 0,
    }
}

impl Player for ScriptedPlayer {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
        }
        let mut view = View::default();
        if (self.stalls)(self.played) {
            self.played += 1;
        } else if client.view(now, &mut view) && !matches!(view.phase, Phase::Countdown(_)) {
            if view.phase == Phase::Playing {
                client.control(now, (self.input_source)(self.played, &view));
                self.played += 1;
            }
            if view.phase == Phase::Playing || !view.cues.is_empty() {
                self.views.borrow_mut().push(view.clone());
            }
        }
        self.frames += TICK_HZ.checked_div(view.fps).unwrap_or(1);
        tick_time(self.frames)
    }
}

/// A round that has been played.
pub(crate) struct Played {
    pub ended: Ended,
    /// The server's measures and the draw logs' together.
    pub measures: Vec<Measures>,
    /// The draw logs' events: the fix-ups, and the others.
    pub fixups: Vec<EventRow>,
    pub seen: Vec<EventRow>,
    /// The views of play, for each seat that had a script.
    pub views: Vec<Vec<View>>,
    content: Arc<Content>,
}

impl Played {
    /// From the entries of a session of one attempt.
    pub(crate) fn of(entries: Vec<Entry>, content: &Arc<Content>) -> Self {
        let mut ends = entries
            .iter()
            .filter_map(|entry| if let Entry::Ended(ended) = entry { Some(ended) } else { None });
        let ended = *ends.next().unwrap().clone();
        assert!(ends.next().is_none(), "the round was interrupted");
        let mut played = Self {
            measures: ended.measures.clone(),
            ended,
            fixups: Vec::new(),
            seen: Vec::new(),
            views: Vec::new(),
            content: content.clone(),
        };
        for entry in entries {
            if let Entry::Logged(logged) = entry {
                played.measures[logged.seat].merge(&logged.measures);
                let (fixups, seen): (Vec<_>, Vec<_>) =
                    logged.events.into_iter().partition(|it| it.kind == EventKind::Fixup);
                played.fixups.extend(fixups);
                played.seen.extend(seen);
            }
        }
        played
    }

    pub(crate) fn replay(&self) -> Replay {
        Replay::read(self.ended.replay.as_ref().unwrap()).unwrap()
    }

    /// Every tick as the server had it.
    pub(crate) fn stills(&self) -> Vec<Still> {
        let mut stills = Vec::new();
        self.replay().play(&self.content, |still| stills.push(still.clone())).unwrap();
        stills
    }
}

/// Plays one round with a script in each seat. `meddle` sees the lab after each of its steps.
pub(crate) fn play_with(
    plan: &Arc<Plan>,
    scripts: Vec<ScriptedPlayer>,
    mut meddle: impl FnMut(&mut Lab),
) -> Played {
    let views: Vec<_> = scripts.iter().map(|script| script.views.clone()).collect();
    let mut lab = Lab::of_bots(plan, 1, scripts.into_iter().map(|script| Box::new(script) as _).collect());
    let entries = lab.collect_until(|lab| {
        meddle(lab);
        lab.now > tick_time(600 * TICK_HZ)
    });
    assert!(lab.session().finished());
    Played { views: views.iter().map(|views| views.take()).collect(), ..Played::of(entries, &plan.content) }
}

/// Plays one round alone.
pub(crate) fn play(
    content: &Arc<Content>,
    words: &str,
    input_source: impl FnMut(Tick, &View) -> Controls + 'static,
) -> Played {
    play_with(&plan(content, &[words]), vec![script(input_source)], |_| {})
}

/// The entries of a whole session of bots.
pub(crate) fn bots(plan: &Arc<Plan>, seed: u64) -> Vec<Entry> {
    Lab::of_bots(
        plan,
        seed,
        (0..plan.players).map(|seat| Box::new(Bot::new(seed * 100 + seat as u64)) as _).collect(),
    )
    .collect()
}

/// How many ticks the round that is on has played.
pub(crate) fn ticks_played(lab: &Lab) -> Tick {
    lab.session().world().map_or(0, |world| world.played)
}
