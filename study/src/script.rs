//! Scripts, which change a seat's settings within a round. The server follows one with a [`Run`], and so does the check
//! of the manipulation, to learn what was meant.

use snapback_shared::settings::Settings;
use snapback_shared::time::{Tick, ticks_in_ms};

/// The value of `script` that names none.
pub const NO_SCRIPT: &str = "none";

/// Something that a seat's hero does, or that befalls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    /// A shot leaves its weapon.
    Fire,
    /// The server applies a press of jump.
    Jump,
    /// A reload begins.
    Reload,
    /// It loses health.
    Hurt,
    /// It finishes something off.
    Kill,
    /// It raises a scope.
    Scope,
    /// An enemy or a rival comes into its view.
    Enemy,
}

impl Deed {
    /// Each with its name in plans.
    pub const NAMED: [(&str, Self); 7] = [
        ("fire", Self::Fire),
        ("jump", Self::Jump),
        ("reload", Self::Reload),
        ("hurt", Self::Hurt),
        ("kill", Self::Kill),
        ("scope", Self::Scope),
        ("enemy", Self::Enemy),
    ];
}

/// When a step fires.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// At a time of play, and perhaps again and again.
    At {
        ms: u32,
        every_ms: Option<u32>,
    },
    On(Deed),
}

/// One `[[script.NAME]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub trigger: Trigger,
    /// How long its settings hold after it last fired; without it, to the round's end.
    pub for_ms: Option<u32>,
    /// In the order of the table of settings.
    pub settings: Vec<(String, String)>,
    pub freeze_ms: Option<u32>,
}

impl Step {
    fn is_due(&self, tick: Tick) -> bool {
        let Trigger::At { ms, every_ms } = self.trigger else { return false };
        let Some(every_ms) = every_ms.filter(|&every_ms| every_ms > 0) else {
            return ticks_in_ms(ms) == tick;
        };
        // Each time is rounded by itself, so that no error adds up.
        let near = (tick * 50 / 3).saturating_sub(ms) / every_ms;
        (near..=near + 1).any(|turn| ticks_in_ms(ms + turn * every_ms) == tick)
    }

    /// In words.
    pub fn describe(&self) -> String {
        let seconds = |ms: u32| f64::from(ms) / 1000.0;
        let when = match self.trigger {
            Trigger::At { ms, every_ms: None } => format!("at {} s", seconds(ms)),
            Trigger::At { ms, every_ms: Some(every) } => {
                format!("at {} s and every {} s after", seconds(ms), seconds(every))
            }
            Trigger::On(deed) => format!("on each {}", Deed::NAMED[deed as usize].0),
        };
        let mut what: Vec<_> = self.settings.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        if let Some(last) = what.last_mut() {
            *last += &self.for_ms.map_or(" for good".into(), |ms| format!(" for {ms} ms"));
        }
        what.extend(self.freeze_ms.map(|ms| format!("a freeze of {ms} ms")));
        format!("{when}, {}", what.join(", "))
    }
}

/// Steps, in the order written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script(pub Vec<Step>);

/// That a step, by its place in the script, fired on a deed in this tick of play.
pub type Firing = (u32, Tick);

fn has_fired(firings: &[Firing], step: usize, tick: Tick) -> bool {
    firings.binary_search_by_key(&(tick, step as u32), |&(step, tick)| (tick, step)).is_ok()
}

/// What a tick of a script brings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// Whether other steps hold than before.
    pub changed: bool,
    /// How long a frame is to be held, or 0.
    pub freeze_ms: u32,
}

/// A script that is being followed.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The steps whose settings hold, each with the tick in which it last fired, the latest last.
    holding: Vec<(usize, Tick)>,
    /// Those so far. Steps that go by the clock are left out, since the plan says when they fire.
    pub firings: Vec<Firing>,
}

impl Run {
    /// Goes through the next tick of play, counted from 0, in which the hero `did` some things.
    pub fn advance(&mut self, script: &Script, tick: Tick, did: impl Fn(Deed) -> bool) -> Turn {
        self.advance_by(script, tick, |_, deed| did(deed))
    }

    fn advance_by(&mut self, script: &Script, tick: Tick, fires: impl Fn(usize, Deed) -> bool) -> Turn {
        let mut turn = Turn::default();
        let held = self.holding.len();
        self.holding.retain(|&(index, since)| {
            script.0[index].for_ms.is_none_or(|ms| tick - since < ticks_in_ms(ms).max(1))
        });
        turn.changed = self.holding.len() < held;
        for (index, step) in script.0.iter().enumerate() {
            match step.trigger {
                Trigger::On(deed) if fires(index, deed) => self.firings.push((index as u32, tick)),
                Trigger::At { .. } if step.is_due(tick) => {}
                _ => continue,
            }
            turn.freeze_ms = turn.freeze_ms.max(step.freeze_ms.unwrap_or(0));
            if !step.settings.is_empty() {
                turn.changed |= self.holding.last().is_none_or(|&(last, _)| last != index);
                self.holding.retain(|&(other, _)| other != index);
                self.holding.push((index, tick));
            }
        }
        turn
    }

    /// The settings that hold now, where the round's own are `base`. Of two steps, the one that fired later wins.
    pub fn settings(&self, script: &Script, base: &Settings) -> Settings {
        script.apply(self.holding.iter().map(|&(index, _)| index), base)
    }
}

/// A stretch of play with the same settings.
pub(crate) struct Phase {
    pub settings: Settings,
    pub ticks: Tick,
}

impl Script {
    fn apply(&self, steps: impl IntoIterator<Item = usize>, base: &Settings) -> Settings {
        let mut settings = base.clone();
        for (key, value) in steps.into_iter().flat_map(|index| &self.0[index].settings) {
            // The plan's reader has checked each value.
            drop(settings.set(key, value));
        }
        settings
    }

    /// What it means for so many ticks of play with these firings: the phases, and the longest freeze in ms.
    pub(crate) fn phases(&self, base: &Settings, ticks: Tick, firings: &[Firing]) -> (Vec<Phase>, u32) {
        let mut run = Run::default();
        let mut phases = Vec::new();
        let mut current = Phase { settings: base.clone(), ticks: 0 };
        let mut freeze_ms = 0;
        for tick in 0..ticks {
            let turn = run.advance_by(self, tick, |step, _| has_fired(firings, step, tick));
            freeze_ms = freeze_ms.max(turn.freeze_ms);
            if turn.changed {
                let settings = run.settings(self, base);
                if settings != current.settings {
                    phases.push(current);
                    current = Phase { settings, ticks: 0 };
                }
            }
            current.ticks += 1;
        }
        phases.push(current);
        phases.retain(|phase| phase.ticks > 0);
        (phases, freeze_ms)
    }

    /// The settings that it can bring about in a round: those of its clock, with up to two deeds' on top.
    pub fn states(&self, base: &Settings) -> Vec<Settings> {
        let on_deeds = || (0..self.0.len()).filter(|&index| matches!(self.0[index].trigger, Trigger::On(_)));
        let pairs: Vec<_> = on_deeds().flat_map(|a| on_deeds().map(move |b| [a, b])).collect();
        let (phases, _) = self.phases(base, ticks_in_ms(base.duration_s * 1000), &[]);
        let mut timed = Vec::new();
        for Phase { settings, .. } in phases {
            if !timed.contains(&settings) {
                timed.push(settings);
            }
        }
        let mut states = Vec::new();
        for settings in &timed {
            for state in pairs.iter().map(|&pair| self.apply(pair, settings)).chain([settings.clone()]) {
                if !states.contains(&state) {
                    states.push(state);
                }
            }
        }
        states
    }

    /// For each step, whether it held a frame or made the settings other than they would have been, within so many ticks.
    pub(crate) fn steps_with_effect(&self, base: &Settings, ticks: Tick, firings: &[Firing]) -> Vec<bool> {
        let mut run = Run::default();
        let mut has_effect = vec![false; self.0.len()];
        for tick in 0..ticks {
            if run.advance_by(self, tick, |step, _| has_fired(firings, step, tick)).changed {
                let settings = run.settings(self, base);
                for &(step, _) in &run.holding {
                    let others = run.holding.iter().map(|&(held, _)| held).filter(|&other| other != step);
                    has_effect[step] = has_effect[step] || self.apply(others, base) != settings;
                }
            }
            for (index, step) in self.0.iter().enumerate().filter(|(_, step)| step.freeze_ms.is_some()) {
                has_effect[index] |= step.is_due(tick) || has_fired(firings, index, tick);
            }
        }
        has_effect
    }

    /// Whether it ever holds a frame.
    pub fn freezes(&self) -> bool {
        self.0.iter().any(|step| step.freeze_ms.is_some())
    }

    /// Its steps in words.
    pub fn describe(&self) -> String {
        self.0.iter().map(Step::describe).collect::<Vec<_>>().join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(trigger: Trigger, for_ms: Option<u32>, latency_ms: u32) -> Step {
        Step {
            trigger,
            for_ms,
            settings: vec![("latency_ms".into(), latency_ms.to_string())],
            freeze_ms: None,
        }
    }

    fn latencies(script: &Script, ticks: Tick, firings: &[Firing]) -> Vec<(u32, Tick)> {
        let (phases, _) = script.phases(&Settings::default(), ticks, firings);
        phases.into_iter().map(|phase| (phase.settings.latency_ms, phase.ticks)).collect()
    }

    #[test]
    fn the_latest_step_wins_and_what_it_covered_comes_back() {
        let script = Script(vec![
            step(Trigger::On(Deed::Fire), Some(500), 300),
            step(Trigger::At { ms: 1000, every_ms: None }, None, 100),
        ]);
        // The shots in ticks 100 and 110 make one stretch, which ends half a second after the second.
        let phases = latencies(&script, 200, &[(0, 50), (0, 100), (0, 110)]);
        assert_eq!(phases, [(0, 50), (300, 10), (100, 40), (300, 40), (100, 60)]);
    }

    #[test]
    fn a_period_that_is_no_whole_number_of_ticks_does_not_drift() {
        let step = step(Trigger::At { ms: 250, every_ms: Some(110) }, Some(17), 50);
        let due: Vec<Tick> = (0..216_000).filter(|&tick| step.is_due(tick)).collect();
        let meant = (0..).map(|turn| ((0.25 + 0.11 * f64::from(turn)) * 60.0).round() as Tick);
        assert_eq!(due, meant.take_while(|&tick| tick < 216_000).collect::<Vec<_>>());
    }
}
