//! A round under lockstep or rollback: it makes the inputs that each tick needs, plays it, and shows its own world.

use std::sync::Arc;

use super::Round;
use crate::client::netcode::worlds::{News, Worlds};
use crate::client::netcode::{Netcode, Relay};
use crate::client::prediction::Confirmed;
use crate::client::view::{Cue, View};
use crate::content::Content;
use crate::protocol::input::{JUMPS, LABEL_WRAP, SWITCHES};
use crate::protocol::log_note::Note;
use crate::protocol::relay::{RelayStart, Relayed};
use crate::protocol::rows::{ENTITIES, Own, RowId, entity_rows};
use crate::settings::{MOST_PEERS, Settings};
use crate::sim::Seat;
use crate::time::{Micros, moment_of};

pub(super) fn begin(
    start: &RelayStart,
    seat: Seat,
    settings: &Settings,
    content: Arc<Content>,
) -> Result<Netcode, String> {
    let world = start.origin.world(content)?;
    if world.heroes.len() != start.origin.seats.len()
        || !(seat + 1..=MOST_PEERS).contains(&world.heroes.len())
    {
        return Err("the round's seats are impossible".into());
    }
    Ok(Netcode::Relay(Box::new(Relay::new(Worlds::new(world, seat), seat, start.auto_delay, settings))))
}

impl Round {
    pub(in crate::client) fn take_relayed(&mut self, relayed: &Relayed) {
        if let Some(relay) = self.netcode.relay()
            && self.summary.is_none()
            && relayed.exchange.attempt == self.attempt % LABEL_WRAP
        {
            relay.take(relayed);
            self.status.start = relay.start;
        }
    }

    /// Plays every tick that is due and can be played.
    pub(super) fn play_relayed(&mut self, now: Micros) {
        let elapsed = self.clock.elapsed(now);
        self.clock.tick();
        while let Some(relay) = self.netcode.relay()
            && relay.due(elapsed, &self.settings).is_some_and(|due| due <= elapsed)
        {
            let next = self.hero.timeline.latest + 1;
            if next > relay.inputs_needed(&self.settings) {
                relay.go_on(elapsed, &self.settings);
                continue;
            }
            let input = self.make_input(now, next);
            if let Some(relay) = self.netcode.relay() {
                relay.worlds.own_log().push(input);
            }
        }
        if let Some(relay) = self.netcode.relay().filter(|relay| relay.start.is_some()) {
            let news = relay.worlds.play_to(relay.played);
            relay.rollbacks += u32::from(news.rolled_back.is_some());
            self.take_news(now, news);
        }
        self.take_own_hero(now);
    }

    fn take_news(&mut self, now: Micros, news: News) {
        for (tick, cue) in news.cues {
            if cue == Cue::Hurt(self.seat) {
                self.log.note(Note::Hurt(tick));
            }
            self.world.events.cue(cue);
        }
        for accepted in news.verdicts {
            self.hero.actions.judged(accepted);
        }
        if let Some(ticks) = news.rolled_back {
            self.log.note(Note::Rollback(ticks));
        }
        self.note_fixup(now, news.fixup);
    }

    /// Takes the own hero from the world on show, as it would otherwise come from a snapshot.
    pub(super) fn take_own_hero(&mut self, now: Micros) {
        let Some(relay) = self.netcode.relay() else { return };
        let (tick, world) = (relay.played, &relay.worlds.shown().world);
        let presses = relay.worlds.logs()[self.seat].at(tick).presses;
        let own = Own::of(&world.heroes[self.seat], presses[JUMPS], presses[SWITCHES]);
        self.status.progress = world.progress;
        self.world.playout.shown = moment_of(tick);
        self.confirm(now, Confirmed { tick, applied: tick, own });
    }
}

/// Puts all but the own hero in a view.
pub(super) fn show(relay: &Relay, seat: Seat, is_over: bool, view: &mut View) {
    let state = relay.worlds.shown();
    let mut rows = Vec::new();
    entity_rows(&state.world, &mut rows);
    view.populate(rows.into_iter().filter(|&(id, _)| id != ENTITIES + seat as RowId), &state.world.content);
    view.runner = None;
    view.shots.clear();
    if !is_over {
        state.events.add_shots(moment_of(state.world.tick), None, &mut view.shots);
    }
}
