//! An agent in Rust, which plays one simulated session: `cargo run --example agent -- PLAN FOLDER`.
//! `python/tests/test_agents.py` has the same one in Python, and compares their records.

use std::path::Path;

use anyhow::{Result, bail};
use snapback_lab::agent::observation::TABLES;
use snapback_lab::agent::{Action, Agent, Observation};
use snapback_lab::simulation::{Agents, Simulation};
use snapback_shared::protocol::greeting::AgentId;

/// Runs right, hops, and fires at the nearest enemy.
#[derive(Default)]
struct Hopper {
    frame: u32,
}

/// One of the nearest enemy's numbers.
fn of_enemy(observation: &Observation, column: &str) -> Option<i64> {
    let table = TABLES.iter().position(|table| table.name == "enemies")?;
    let column = TABLES[table].columns().position(|it| it.name == column)?;
    Some(observation.tables[table][column] as i64)
}

impl Agent for Hopper {
    fn reset(&mut self, seed: u32) {
        self.frame = seed % 40;
    }

    fn act(&mut self, observation: &Observation) -> Action {
        self.frame += 1;
        let [fire, x, y] = ["present", "x", "y"].map(|column| of_enemy(observation, column).unwrap_or(0));
        let jump = i64::from(self.frame % 40 < 20);
        Action::new(&[2, jump, 0, fire, 0, 0, 0, x.clamp(0, 639), y.clamp(0, 359)]).unwrap_or(Action::REST)
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, plan, folder] = &arguments[..] else { bail!("give a plan and a folder") };
    let plan = snapback::commands::load_plan(plan, &Default::default())?;
    let id = AgentId { name: "Hopper".into(), version: None };
    let agents =
        Agents { id, seats: [0].into(), run: rand::random(), make: Box::new(|| Box::<Hopper>::default()) };
    let simulation = Simulation::new(plan, true).with_agents(agents);
    for index in simulation.missing(Path::new(folder), 1..=1)? {
        simulation.run(Path::new(folder), index, &|| false, &|| {})?;
    }
    Ok(())
}
