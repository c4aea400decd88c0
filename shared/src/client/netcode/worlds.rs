//! The worlds of a client under lockstep and rollback: the confirmed one, which has had everyone's real inputs, and the one
//! that has run on from it with guesses.

use super::cues::GuessedCues;
pub use super::cues::SAME_CUE;
use crate::client::event_playout::EventPlayout;
use crate::client::view::Cue;
use crate::physics::command::Command;
use crate::protocol::draw_log::{Fixup, FixupCause};
use crate::protocol::input_log::{InputLog, Run};
use crate::sim::event::Event;
use crate::sim::{Seat, World};
use crate::time::{Tick, moment_of};

/// A world after some tick, with its projectiles as they are drawn.
#[derive(Clone, Debug)]
pub struct State {
    /// The world. It stands still once it has an outcome.
    pub world: World,
    /// Its projectiles.
    pub events: EventPlayout,
    tick: Tick,
}

impl State {
    /// Plays the next tick, and replaces `cues` with those of it.
    fn step(&mut self, logs: &[InputLog], cues: &mut Vec<Cue>) {
        self.tick += 1;
        let tick = self.tick;
        if self.world.outcome.is_some() {
            self.world.events.clear();
        } else {
            let seats = logs.iter().zip(&self.world.heroes);
            let commands: Vec<Command> = seats.map(|(log, hero)| log.command(tick, hero.life)).collect();
            self.world.step(tick, &commands);
        }
        for &event in &self.world.events {
            self.events.push(tick, event);
        }
        self.events.release(moment_of(tick));
        self.events.take_cues(cues);
    }
}

/// What came of playing on.
#[derive(Debug, Default)]
pub struct News {
    /// What is to flash and sound, each with its tick.
    pub cues: Vec<(Tick, Cue)>,
    /// Whether each of the player's actions that has been confirmed counted.
    pub verdicts: Vec<bool>,
    /// If a guess was wrong, how many ticks had been played since.
    pub rolled_back: Option<Tick>,
    /// How that moved the player's own hero.
    pub fixup: Option<Fixup>,
}

/// Both worlds, and the inputs that they follow from.
#[derive(Clone, Debug)]
pub struct Worlds {
    seat: Seat,
    logs: Vec<InputLog>,
    confirmed: State,
    /// There is none while all that has been played is confirmed.
    guessed: Option<State>,
    /// The first tick for which a guess has turned out wrong.
    first_wrong: Option<Tick>,
    cues: GuessedCues,
}

impl Worlds {
    /// For the player in `seat` of a world that has not begun.
    pub fn new(mut world: World, seat: Seat) -> Self {
        Self {
            seat,
            logs: vec![InputLog::default(); world.heroes.len()],
            confirmed: State { world: world.without_ledger(), events: EventPlayout::new(seat), tick: 0 },
            guessed: None,
            first_wrong: None,
            cues: GuessedCues::default(),
        }
    }

    /// Learns the first tick of play.
    pub fn start_at(&mut self, start: Tick) {
        self.confirmed.tick = start.saturating_sub(1);
    }

    /// Each seat's inputs.
    pub fn logs(&self) -> &[InputLog] {
        &self.logs
    }

    /// The player's own.
    pub fn own_log(&mut self) -> &mut InputLog {
        &mut self.logs[self.seat]
    }

    /// The tick up to which it has everyone's inputs.
    pub fn complete(&self) -> Tick {
        self.logs.iter().map(InputLog::complete).min().unwrap_or(0)
    }

    /// The world that the server will have too.
    pub fn confirmed(&self) -> &World {
        &self.confirmed.world
    }

    /// The state to draw.
    pub fn shown(&self) -> &State {
        self.guessed.as_ref().unwrap_or(&self.confirmed)
    }

    /// Takes in some of another seat's inputs.
    pub fn take(&mut self, run: &Run) {
        let played = self.confirmed.tick + 1..=self.shown().tick;
        let Some(log) = self.logs.get_mut(run.seat).filter(|_| run.seat != self.seat) else { return };
        let had = log.complete();
        let guess = *log.at(had);
        log.take(run);
        let wrong = (had + 1..=log.complete()).find(|&tick| played.contains(&tick) && *log.at(tick) != guess);
        self.first_wrong = self.first_wrong.into_iter().chain(wrong).min();
    }

    /// Plays up to `tick`: again from the confirmed world if a guess was wrong, and on with guesses where inputs are missing.
    pub fn play_to(&mut self, tick: Tick) -> News {
        let mut news = News::default();
        let was_shown = self.shown().tick;
        let before = &self.shown().world.heroes[self.seat];
        let (from, life) = (before.body.pos, before.alive().then_some(before.life));
        if let Some(wrong) = self.first_wrong.take() {
            self.guessed = None;
            self.advance(was_shown, &mut news);
            let hero = &self.shown().world.heroes[self.seat];
            let has_moved = hero.alive() && Some(hero.life) == life && hero.body.pos != from;
            news.fixup = has_moved.then_some(Fixup { from, to: hero.body.pos, cause: FixupCause::Reconcile });
            news.rolled_back = Some(was_shown + 1 - wrong);
        }
        self.advance(tick.max(was_shown), &mut news);
        news
    }

    fn advance(&mut self, tick: Tick, news: &mut News) {
        let mut cues = Vec::new();
        while self.confirmed.tick < tick.min(self.complete()) {
            self.confirmed.step(&self.logs, &mut cues);
            let at = self.confirmed.tick;
            news.cues.extend(cues.iter().filter(|&&cue| self.cues.confirm(at, cue)).map(|&cue| (at, cue)));
            news.verdicts.extend(self.confirmed.world.events.iter().filter_map(|event| match *event {
                Event::Acted { seat, accepted, .. } if seat == self.seat => Some(accepted),
                _ => None,
            }));
        }
        self.guessed.take_if(|guessed| guessed.tick <= self.confirmed.tick);
        while self.shown().tick < tick {
            let guessed = self.guessed.get_or_insert_with(|| {
                self.cues.guess_anew(self.confirmed.tick);
                self.confirmed.clone()
            });
            guessed.step(&self.logs, &mut cues);
            let at = guessed.tick;
            news.cues.extend(cues.iter().filter(|&&cue| self.cues.guess(at, cue)).map(|&cue| (at, cue)));
        }
    }
}
