//! What each kind of goal adds to a tick: interactions, laps, scores, and the runner that a clip's viewers watch.

use super::command::{Buttons, Command};
use super::enemy::Role;
use super::event::Event;
use super::geometry::{Vec2, px};
use super::hero::Vitality;
use super::interaction::{Act, TO_WIN};
use super::{Outcome, Seat, World};
use crate::content::level::{FULL_PROGRESS, Goal};

/// A hero passes a gate when its middle comes this near.
pub const GATE_REACH: i32 = px(28);

impl World {
    /// Judges this tick's attempts, before anyone moves: that is the world in which their players made them.
    pub(super) fn interact(&mut self, commands: &[Command]) {
        for (seat, command) in commands.iter().enumerate() {
            let hero = &self.heroes[seat];
            let Some(act) =
                Act::numbered(command.weapon).filter(|_| command.pressed.has(Buttons::FIRE) && hero.alive())
            else {
                continue;
            };
            let others =
                self.heroes.iter().enumerate().filter(|&(other, hero)| other != seat && hero.alive());
            let accepted =
                hero.actor.may(act, hero.body.pos, others.map(|(_, hero)| hero.body.pos), &self.level().map);
            let hero = &mut self.heroes[seat];
            hero.actor.begin(act, hero.body.pos);
            hero.actor.accepted[act as usize] += u32::from(accepted);
            hero.score = hero.actor.score();
            self.events.push(Event::Acted { seat, act, accepted });
        }
    }

    pub(super) fn pass_gates(&mut self, seat: Seat) {
        let Goal::Laps { gates, .. } = &self.content.levels[self.level].goal else { return };
        let hero = &mut self.heroes[seat];
        hero.score += u32::from(
            (gates[hero.score as usize % gates.len()] - hero.body.rect().centre).within(GATE_REACH),
        );
    }

    /// The next command of the watched track's runner, who is the last hero.
    pub(super) fn runner_command(&self) -> Option<Command> {
        let buttons = *self.content.tracks[self.track?].inputs.get(self.played as usize - 1)?;
        let runner = self.heroes.last()?;
        let facing =
            if runner.body.vel.x == 0 { runner.aim.x - runner.body.pos.x } else { runner.body.vel.x };
        let aim = runner.shoulder() + Vec2::new(facing.signum() * px(4000), 0);
        Some(Command {
            held: buttons.among(Buttons::MOVING),
            pressed: buttons.among(Buttons::JUMP),
            aim,
            present: true,
            ..Command::default()
        })
    }

    /// The score that ends the round, where heroes race to one.
    fn winning_score(&self) -> Option<u32> {
        match &self.level().goal {
            Goal::Laps { gates, laps } => Some(gates.len() as u32 * laps),
            Goal::Interactions => Some(TO_WIN * Act::ALL.len() as u32),
            _ => None,
        }
    }

    /// Whether a seat has won, where seats compete: by reaching the goal, or in a free-for-all by the most kills.
    pub fn won(&self, seat: Seat) -> Option<bool> {
        let score = self.heroes[seat].score;
        match self.level().goal {
            _ if self.track.is_some() => None,
            Goal::FreeForAll => Some(score > 0 && self.heroes.iter().all(|hero| hero.score <= score)),
            _ => self.winning_score().map(|winning| score >= winning),
        }
    }

    pub(super) fn judge(&mut self) -> Option<Outcome> {
        let reached = match self.track {
            Some(track) => self.played as usize >= self.content.tracks[track].inputs.len(),
            None => self
                .winning_score()
                .is_some_and(|winning| self.heroes.iter().any(|hero| hero.score >= winning)),
        };
        if self.enemies.iter().any(|enemy| enemy.role == Role::Boss && enemy.health == 0) {
            self.progress = FULL_PROGRESS;
            Some(Outcome::Completed)
        } else if reached {
            Some(Outcome::Completed)
        } else if self.heroes.iter().all(|hero| hero.vitality == Vitality::Out) {
            Some(Outcome::GameOver)
        } else {
            (self.played >= self.duration).then_some(Outcome::TimeUp)
        }
    }
}
