//! A script as it runs for one seat through one round.

use std::sync::Arc;

use rhai::{Dynamic, Map};

use super::{Hook, Record, Technique, engine, values};
use crate::content::Content;
use crate::document::Problem;
use crate::physics::geometry::Vec2;
use crate::settings::Settings;

/// The client and the server each have their own. Once a call has failed, no other is made.
#[derive(Debug)]
pub struct Run {
    technique: Arc<Technique>,
    /// The script's `this`.
    state: Dynamic,
    params: Record,
    planned: Dynamic,
    present: Dynamic,
    fault: Option<Problem>,
}

impl Run {
    /// Of the technique that `settings` name, if that has any of these hooks.
    pub fn begin(content: &Content, settings: &Settings, hooks: &[Hook]) -> Result<Option<Self>, String> {
        let Some(technique) = content.technique(settings)? else { return Ok(None) };
        let params = technique.params(settings).map_err(|problem| problem.to_string())?;
        let planned = values::of_settings(settings);
        Ok(hooks.iter().any(|&hook| technique.has(hook)).then(|| Self {
            technique: technique.clone(),
            state: Map::new().into(),
            params,
            present: planned.clone(),
            planned,
            fault: None,
        }))
    }

    /// Whether its script defines this function.
    pub fn has(&self, hook: Hook) -> bool {
        self.technique.has(hook)
    }

    /// Why it has stopped, if it has.
    pub fn fault(&self) -> Option<&Problem> {
        self.fault.as_ref()
    }

    /// Stops it, for something wrong with what a hook returned.
    pub fn fail(&mut self, hook: Hook, cause: &str) {
        self.fault = Some(self.technique.problem_in(hook.name(), format!("{}: {cause}", hook.signature())));
    }

    /// Learns that the seat's settings have changed.
    pub fn retune(&mut self, settings: &Settings) {
        self.present = values::of_settings(settings);
    }

    /// What every hook's first argument holds.
    pub fn basics(&self) -> Record {
        Record::default()
            .with("param", self.params.clone())
            .with("settings", self.present.clone())
            .with("planned", self.planned.clone())
    }

    fn call(&mut self, hook: Hook, arguments: &[&Record]) -> Option<Dynamic> {
        let program = self.technique.program().ok().filter(|_| self.fault.is_none())?;
        let arguments = arguments.iter().map(|&record| record.clone().into()).collect();
        let called = engine::call(&self.technique, &program.ast, hook.name(), &mut self.state, arguments);
        called.map_err(|problem| self.fault = Some(problem)).ok()
    }

    /// Calls a hook that returns a point. Only `correct` may return nothing.
    pub fn place(&mut self, hook: Hook, arguments: &[&Record]) -> Option<Vec2> {
        let value = self.call(hook, arguments).filter(|value| hook != Hook::Correct || !value.is_unit())?;
        let point = values::point(&value);
        if point.is_none() {
            self.fail(
                hook,
                &format!("it must return a point in the world, and returned {}", values::describe(&value)),
            );
        }
        point
    }

    /// Calls `adapt`, and returns the keys and values that it asks for.
    pub fn adapt(&mut self, world: &Record) -> Vec<(String, String)> {
        let Some(value) = self.call(Hook::Adapt, &[world]).filter(|value| !value.is_unit()) else {
            return Vec::new();
        };
        let Some(changes) = value.read_lock::<Map>() else {
            let returned = values::describe(&value);
            self.fail(
                Hook::Adapt,
                &format!("it must return settings, as in #{{ latency_ms: 100 }}, and returned {returned}"),
            );
            return Vec::new();
        };
        changes.iter().map(|(key, value)| (key.to_string(), values::as_setting(value))).collect()
    }
}
