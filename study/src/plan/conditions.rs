//! Turns a plan's defaults, listed rounds and factors, and each `--set`, into every seat's settings in every round.

use std::collections::BTreeMap;
use std::path::Path;

use snapback_shared::content::Content;
use snapback_shared::document::{Node, Problem, Value, unknown};
use snapback_shared::settings::{FILE_SETTINGS, Group, LABEL, NAME, PARAM, Property, Settings, VISIT};
use snapback_shared::sim::Seat;

use super::content::beside;
use super::keys::VISITS;
use super::traces::NamedTraces;
use super::{Arrangement, Condition, MAX_ROUNDS, labels};
use crate::script::{NO_SCRIPT, Script};

/// One setting or label, for one seat or for all.
#[derive(Clone, PartialEq)]
struct Target {
    seat: Option<Seat>,
    key: String,
}

impl Target {
    /// As a plan writes it.
    fn name(&self) -> String {
        self.seat.map_or(self.key.clone(), |seat| format!("p{}.{}", seat + 1, self.key))
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}`", self.name())
    }
}

/// A value for a target, in the form that the setting displays.
#[derive(Clone)]
struct Given<'a> {
    target: Target,
    value: String,
    /// Where the plan gives it; `None` for a `--set`.
    node: Option<&'a Node>,
}

fn problem(node: Option<&Node>, cause: String) -> Problem {
    match node {
        Some(node) => node.problem(cause),
        None => Problem::in_file("--set", cause),
    }
}

/// Each of `rounds` with each combination of the factors' levels. The last factor changes fastest.
fn cross<'a>(rounds: Vec<Vec<Given<'a>>>, factors: &[Vec<Given<'a>>]) -> Vec<Vec<Given<'a>>> {
    factors.iter().fold(rounds, |rounds, levels| {
        let each = rounds.iter().flat_map(|round| levels.iter().map(move |level| (round, level)));
        each.map(|(round, level)| [&round[..], std::slice::from_ref(level)].concat()).collect()
    })
}

/// A number for each value, from 0, which equal values share.
fn numbered_as_they_come<T: PartialEq>(values: Vec<T>) -> Vec<u32> {
    let mut seen = Vec::new();
    let mut numbers = Vec::new();
    for value in values {
        let number = seen.iter().position(|known| *known == value).unwrap_or(seen.len());
        if number == seen.len() {
            seen.push(value);
        }
        numbers.push(number as u32);
    }
    numbers
}

/// The number in `p1`, `p2` and so on.
fn seat_number(text: &str) -> Option<usize> {
    text.strip_prefix(['p', 'P'])?.parse().ok()
}

/// A table's entries, with keys such as `p1.latency_ms` and `label.device` whole. TOML makes tables of those.
pub(super) fn dotted_entries(table: &Node) -> Result<Vec<(String, &Node)>, Problem> {
    let mut entries = Vec::new();
    for entry in table.entries()? {
        let is_prefix =
            seat_number(&entry.key).is_some() || [LABEL, PARAM].contains(&&*format!("{}.", entry.key));
        if is_prefix && matches!(entry.value, Value::Table(_)) {
            let inner = dotted_entries(entry)?.into_iter();
            entries.extend(inner.map(|(key, node)| (format!("{}.{key}", entry.key), node)));
        } else {
            entries.push((entry.key.clone(), entry));
        }
    }
    Ok(entries)
}

/// The state of reading one plan's rounds.
pub(super) struct Rounds<'a> {
    content: &'a Content,
    scripts: &'a BTreeMap<String, Script>,
    folder: &'a Path,
    /// The seats that the plan may speak of, which `--players` can leave empty.
    seats_named: usize,
    players: usize,
    notes: &'a mut Vec<String>,
    pub traces: NamedTraces,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        content: &'a Content,
        scripts: &'a BTreeMap<String, Script>,
        folder: &'a Path,
        written_players: usize,
        players: usize,
        notes: &'a mut Vec<String>,
    ) -> Self {
        let seats_named = written_players.max(players);
        Self { content, scripts, folder, seats_named, players, notes, traces: NamedTraces::default() }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Reads `KEY` or `pN.KEY`.
    fn target(&self, written: &str) -> Result<Target, String> {
        if !written.starts_with(LABEL)
            && !written.starts_with(PARAM)
            && written.rsplit('.').next() == Some(VISIT)
        {
            return Err("`visit` is counted for you; write visits = 2 at the top of the plan".into());
        }
        let own = written.split_once('.').and_then(|(seat, key)| Some((seat_number(seat)?, key)));
        let Some((number, key)) = own else {
            return Ok(Target { seat: None, key: Property::named(written)?.key().into() });
        };
        let property = Property::named(key)?;
        if !(1..=self.seats_named).contains(&number) {
            Err(format!(
                "there is no seat `p{number}`: seats count from 1, and `players` is {}",
                self.seats_named
            ))
        } else if key == NAME || property.setting().is_some_and(|setting| setting.group == Group::Round) {
            Err(format!("`{key}` is shared by all seats, so it cannot follow `p{number}.`"))
        } else {
            Ok(Target { seat: Some(number - 1), key: property.key().into() })
        }
    }

    /// Refuses the value of `key`, if it names a level, a weapon, a technique or a script that the plan lacks, and a parameter
    /// that no technique has.
    fn check_name(&self, key: &str, settings: &Settings) -> Result<(), String> {
        match key {
            "level" => self.content.level_named(&settings.level).map(drop),
            "weapons" => self.content.loadout(settings).map(drop),
            "technique" => self.content.technique(settings).map(drop),
            _ if key.starts_with(PARAM) => {
                let known: Vec<_> = self.content.techniques.iter().flat_map(|it| it.defaults()).collect();
                let keys = || known.iter().map(|(key, _)| key.as_str());
                keys()
                    .any(|known| known == key)
                    .then_some(())
                    .ok_or_else(|| unknown("parameter", key, keys()))
            }
            "script" if settings.script != NO_SCRIPT && !self.scripts.contains_key(&settings.script) => {
                let known = self.scripts.keys().map(String::as_str).chain([NO_SCRIPT]);
                Err(unknown("script", &settings.script, known))
            }
            _ => Ok(()),
        }
    }

    /// Checks a value as far as it can be checked alone, and notes the trace that it names.
    fn assign<'n>(
        &mut self,
        target: Target,
        text: &str,
        node: Option<&'n Node>,
    ) -> Result<Given<'n>, Problem> {
        let mut alone = Settings::default();
        alone.set(&target.key, text).map_err(|cause| problem(node, cause))?;
        self.check_name(&target.key, &alone).map_err(|cause| problem(node, cause))?;
        let value = alone.get(&target.key).unwrap_or_default();
        if FILE_SETTINGS.contains(&&*target.key) && value != "none" {
            let folder = if node.is_some() { self.folder } else { Path::new("") };
            let path = beside(folder, &value);
            if !path.is_file() {
                return Err(problem(node, format!("there is no trace file {}", path.display())));
            }
            return Ok(Given { value: self.traces.add(folder, &value), target, node });
        }
        Ok(Given { value, target, node })
    }

    /// Whether a target's seat is played. The user is told of one that is not.
    fn seated(&mut self, target: &Target) -> bool {
        let seated = target.seat.is_none_or(|seat| seat < self.players);
        if !seated {
            self.note(format!("{target} is dropped, since --players {} leaves that seat out", self.players));
        }
        seated
    }

    /// A table's targets, each with what is written for it.
    fn entries<'n>(&mut self, table: &'n Node) -> Result<Vec<(Target, &'n Node)>, Problem> {
        let mut entries: Vec<(Target, &Node)> = Vec::new();
        for (key, node) in dotted_entries(table)? {
            let target = self.target(&key).map_err(|cause| node.problem(cause))?;
            if entries.iter().any(|(earlier, _)| *earlier == target) {
                return Err(node.problem(format!("{target} is given twice")));
            }
            entries.push((target, node));
        }
        entries.retain(|(target, _)| self.seated(target));
        Ok(entries)
    }

    fn values<'n>(&mut self, table: &'n Node) -> Result<Vec<Given<'n>>, Problem> {
        let entries = self.entries(table)?;
        let value = |(target, node): (Target, &'n Node)| match node.value {
            Value::List(_) if target.key == "weapons" => {
                Err(node.complaint("joins names with +, as in \"ak47+awp\"; a list goes under [factors]"))
            }
            Value::List(_) => Err(node.complaint("takes one value here; a list goes under [factors]")),
            _ => self.assign(target, node.text()?, Some(node)),
        };
        entries.into_iter().map(value).collect()
    }

    fn listed<'n>(&mut self, root: &'n Node, key: &str) -> Result<Vec<Vec<Given<'n>>>, Problem> {
        if let Some(extra) = root.items_of(key).get(MAX_ROUNDS) {
            return Err(extra.problem(format!("a session can have at most {MAX_ROUNDS} rounds")));
        }
        let round = |table: &'n Node| match table.value {
            Value::Table(_) => self.values(table),
            _ => Err(table.complaint(format!("must be a table for each round, as in [[{key}]]"))),
        };
        root.items_of(key).iter().map(round).collect()
    }

    /// Each factor's levels.
    fn factors<'n>(&mut self, table: &'n Node) -> Result<Vec<Vec<Given<'n>>>, Problem> {
        let mut factors = Vec::new();
        for (target, node) in self.entries(table)? {
            if !(1..=MAX_ROUNDS).contains(&node.items().len()) {
                return Err(node.complaint(format!("must have 1 to {MAX_ROUNDS} values")));
            }
            let mut levels: Vec<Given> = Vec::new();
            for item in node.items() {
                let level = self.assign(target.clone(), item.text()?, Some(item))?;
                if levels.iter().any(|earlier| earlier.value == level.value) {
                    let cause = format!("has the value {} twice; `repeat` plays rounds again", level.value);
                    return Err(item.complaint(cause));
                }
                levels.push(level);
            }
            factors.push(levels);
        }
        Ok(factors)
    }

    fn overrides(&mut self, set: &[(String, String)]) -> Result<Vec<Given<'static>>, Problem> {
        let mut given = Vec::new();
        for (key, text) in set {
            let target = self.target(key).map_err(|cause| problem(None, cause))?;
            if self.seated(&target) {
                given.push(self.assign(target, text, None)?);
            }
        }
        Ok(given)
    }

    /// One round. Of the values given for a key, `--set` beats the plan, then a seat's own value beats one for
    /// all, then a later one beats an earlier one.
    fn condition(&self, layers: [&[Given]; 4]) -> Result<Condition, Problem> {
        let seat = |seat: Seat| {
            let all = layers.into_iter().flatten();
            let mut own: Vec<_> = all.filter(|given| given.target.seat.is_none_or(|to| to == seat)).collect();
            own.sort_by_key(|given| (given.node.is_none(), given.target.seat.is_some()));
            let pairs: Vec<_> =
                own.iter().map(|given| (given.target.key.clone(), given.value.clone())).collect();
            let admitted =
                |settings: Settings| self.content.admits(&settings, self.players).map(|()| settings);
            Settings::resolve(&pairs).and_then(admitted).map_err(|cause| {
                let blamed = own.iter().rev().find(|given| cause.contains(&format!("`{}", given.target.key)));
                problem(blamed.or(own.last()).and_then(|given| given.node), cause)
            })
        };
        let seats: Condition = (0..self.players).map(seat).collect::<Result<_, _>>()?;
        let blamed = layers.into_iter().flatten().rfind(|given| given.target.key == "netcode");
        Settings::check_netcodes(&seats)
            .map_err(|cause| problem(blamed.and_then(|given| given.node), cause))?;
        Ok(seats)
    }

    /// Refuses a factor that a listed round sets too, and tells of one that has no effect.
    fn check_factor(&mut self, factor: &Given, listed: &[Vec<Given>], set: &[Given]) -> Result<(), Problem> {
        let target = &factor.target;
        if let Some(clash) = listed.iter().flatten().find(|given| given.target == *target) {
            let cause =
                format!("{target} is a factor, so a listed round cannot set it too; remove one of them");
            return Err(problem(clash.node, cause));
        }
        if set
            .iter()
            .any(|given| given.target == *target || given.target == Target { seat: None, ..target.clone() })
        {
            self.note(format!("--set gives the factor {target} the same value in every round"));
        }
        Ok(())
    }

    /// The factors of `[between]`.
    fn between<'n>(
        &mut self,
        table: &'n Node,
        within: &[Vec<Given>],
    ) -> Result<Vec<Vec<Given<'n>>>, Problem> {
        let factors = self.factors(table)?;
        for levels in &factors {
            let Given { ref target, node, .. } = levels[0];
            if within.iter().any(|levels| levels[0].target == *target) {
                return Err(problem(
                    node,
                    format!("{target} is under [factors] too; it varies within sessions or between them"),
                ));
            } else if levels.len() == 1 {
                return Err(problem(
                    node,
                    format!("{target} has one value, so it makes no groups; put it under [defaults]"),
                ));
            }
        }
        Ok(factors)
    }

    /// The settings that `block_by` names, and the block of each condition of a group.
    fn blocks(
        &mut self,
        named: &Node,
        group: &[Condition],
        overridden: bool,
    ) -> Result<(Vec<String>, Vec<u32>), Problem> {
        let mut names = Vec::new();
        let mut values = vec![Vec::new(); group.len()];
        for item in named.items() {
            let target = self.target(item.text()?.trim()).map_err(|cause| item.problem(cause))?;
            if names.contains(&target.name()) {
                return Err(item.complaint(format!("names {target} twice")));
            } else if !self.seated(&target) {
                continue;
            }
            let value = |round: &Condition| {
                let seats =
                    round.iter().enumerate().filter(|(seat, _)| target.seat.is_none_or(|own| own == *seat));
                seats.map(|(_, settings)| settings.get(&target.key)).collect::<Vec<_>>()
            };
            if !overridden && group.iter().all(|round| value(round) == value(&group[0])) {
                return Err(item.complaint(format!(
                    "names {target}, which does not vary within a session; put it under [factors]"
                )));
            }
            names.push(target.name());
            for (values, round) in values.iter_mut().zip(group) {
                values.push(value(round));
            }
        }
        let blocks = if names.is_empty() { Vec::new() } else { numbered_as_they_come(values) };
        Ok((names, blocks))
    }

    /// Refuses a factor for all seats that each seat's own value hides.
    fn check_reaches(
        &self,
        factor: &Given,
        layers: [&[Given]; 2],
        rounds: &[Vec<Given>],
    ) -> Result<(), Problem> {
        let Given { ref target, node, .. } = *factor;
        let owned = |seat, round: &[Given]| {
            let mut given = layers.into_iter().flatten().chain(round);
            given.any(|given| given.target == Target { seat: Some(seat), ..target.clone() })
        };
        let hidden = |round: &Vec<Given>| (0..self.seats_named).all(|seat| owned(seat, round));
        if target.seat.is_none() && rounds.iter().all(hidden) {
            return Err(problem(
                node,
                format!("the factor {target} has no effect: every seat has its own value"),
            ));
        }
        Ok(())
    }

    /// The practice rounds, the conditions, and how those are arranged. Groups vary slowest, then visits, then listed rounds, and the
    /// last factor fastest.
    pub(super) fn resolve(
        &mut self,
        root: &Node,
        repeat: u32,
        set: &[(String, String)],
    ) -> Result<(Vec<Condition>, Vec<Condition>, Arrangement), Problem> {
        let defaults = root.optional("defaults", |table| self.values(table))?.unwrap_or_default();
        let factors = root.optional("factors", |table| self.factors(table))?.unwrap_or_default();
        let between = root.optional("between", |table| self.between(table, &factors))?.unwrap_or_default();
        let practice = self.listed(root, "practice")?;
        let mut rounds = self.listed(root, "round")?;
        let set = self.overrides(set)?;
        let mut unlisted = defaults.iter().chain(factors.iter().chain(&between).flatten()).chain(&set);
        if let Some(name) = unlisted.find(|given| given.target.key == NAME) {
            let cause = "`name` names one [[round]], or at the top the plan; for a factor that the game ignores, write label.NAME";
            return Err(problem(name.node, cause.into()));
        }
        let listed = rounds.len().max(1);
        for levels in factors.iter().chain(&between) {
            self.check_factor(&levels[0], &rounds, &set)?;
        }
        if rounds.is_empty() {
            rounds.push(Vec::new());
        }

        let times = |count: usize, factors: &[Vec<_>]| {
            factors.iter().map(Vec::len).fold(count, usize::saturating_mul)
        };
        let total = times(rounds.len() * repeat as usize, &factors).saturating_add(practice.len());
        if total > MAX_ROUNDS {
            let blamed = root.get("factors").or(root.get("repeat")).unwrap_or(root);
            return Err(blamed.problem(format!("this makes {total} rounds; a session can have {MAX_ROUNDS}")));
        }
        let visits = VISITS.whole_in(root)? as usize;
        let in_all = times((times(rounds.len(), &factors) + practice.len()) * visits, &between);
        if in_all > MAX_ROUNDS {
            let cause = format!(
                "makes {in_all} different rounds in all groups and visits; a plan can have {MAX_ROUNDS}"
            );
            return Err(root.get("between").or(root.get("visits")).unwrap_or(root).complaint(cause));
        }
        let rounds = cross(rounds, &factors);
        let groups = cross(vec![Vec::new()], &between);
        let visit = |number: usize| Given {
            target: Target { seat: None, key: VISIT.into() },
            value: number.to_string(),
            node: root.get("visits"),
        };
        let kinds = cross(
            groups.clone(),
            Vec::from_iter((visits > 1).then(|| (1..=visits).map(visit).collect())).as_slice(),
        );
        let resolve = |rounds: &[Vec<Given>]| -> Result<Vec<_>, _> {
            let each = kinds.iter().flat_map(|group| rounds.iter().map(move |round| (group, round)));
            each.map(|(group, round)| self.condition([&defaults, group, round, &set])).collect()
        };
        let practice = resolve(&practice)?;
        let conditions = resolve(&rounds)?;
        labels::check(&conditions, rounds.len() / listed, listed)
            .map_err(|cause| root.get("round").unwrap_or(root).problem(cause))?;
        for factor in factors.iter().chain(&between).filter_map(|levels| levels.get(1)) {
            self.check_reaches(factor, [&defaults, &groups[0]], &rounds)?;
        }

        let blocks = root
            .optional("block_by", |named| self.blocks(named, &conditions[..rounds.len()], !set.is_empty()))?;
        let (block_by, blocks) = blocks.unwrap_or_default();
        let label = |group: &Vec<Given>| {
            let pairs = group.iter().map(|given| format!("{} = {}", given.target.name(), given.value));
            pairs.collect::<Vec<_>>().join(", ")
        };
        let groups = groups.iter().filter(|group| !group.is_empty()).map(label).collect();
        Ok((practice, conditions, Arrangement { groups, block_by, blocks, later_visits: visits as u32 - 1 }))
    }
}
