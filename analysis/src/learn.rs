//! Learns content from the replays of recorded rounds: the strategy paths of the hybrid model, and the track of
//! inputs that a clip's runner follows.

use std::path::PathBuf;

use snapback_records::{Error, SeatRecord};
use snapback_shared::content::learned::{MAX_POINTS, PATH_STEP, Path, Track};
use snapback_shared::content::level::{Goal, Level};
use snapback_shared::physics::command::Command;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::movement::Body;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::protocol::rows::{ENTITIES, HeroState};
use snapback_shared::time::{TICK_HZ, Tick, moment_of};
use snapback_shared::updates::{guided, modelled};

/// A lap's path runs on this many ticks into the next, so that a model need not change paths on the line.
const OVERLAP: usize = 2 * TICK_HZ as usize;
/// A path is judged by how well it foretells this far ahead, and any error past `LOST` is as bad as another.
const FORESIGHT: Tick = 40;
const LOST: i32 = px(64);
/// Limits on the work: the traversals that are candidates, and the moments on which each is tried.
const CANDIDATES: usize = 48;
const PROBES: usize = 1500;
/// No more runs are read once this many ticks have been: ten hours.
const MOST_TICKS: usize = 36_000 * TICK_HZ as usize;
const LINE_CHARS: usize = 110;

/// One hero's part in one recorded round.
struct Run {
    /// Its session, round and seat, in words.
    origin: String,
    human: bool,
    states: Vec<HeroState>,
    commands: Vec<Command>,
}

/// What was recorded on one level.
pub struct Recordings {
    level: Level,
    runs: Vec<Run>,
}

/// At most `most` of `items`, evenly spread.
fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step).collect()
}

/// A TOML string of these words, in lines.
fn block(words: &[String]) -> String {
    let mut lines = vec![String::new()];
    for word in words {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_CHARS) {
            Some(line) => *line += &format!("{}{word}", if line.is_empty() { "" } else { " " }),
            None => lines.push(word.clone()),
        }
    }
    format!("'''\n{}\n'''", lines.join("\n"))
}

impl Recordings {
    /// Reads the analysed rounds on `level` that have replays, in these folders or files.
    pub fn read(places: &[PathBuf], level: &str) -> Result<Self, Error> {
        let mut found: Option<Self> = None;
        let mut ticks = 0;
        for session in snapback_records::gather(places)? {
            let reader = session.open()?;
            let fit =
                |seat: &SeatRecord| seat.settings.level == level && seat.settings.watched_track().is_none();
            let mut content = None;
            for attempt in reader.attempts.iter().filter(|each| each.analysed() && each.seats.iter().all(fit))
            {
                let Some(bytes) = reader.replay(attempt.id)?.filter(|_| ticks < MOST_TICKS) else { continue };
                let refuse = |cause: &str| Error::Refused(format!("{}: {cause}", reader.path.display()));
                let damaged = |_| refuse(&format!("the replay of round {} is damaged", attempt.round));
                let content = match &mut content {
                    Some(content) => content,
                    unread => unread.insert(reader.content()?),
                };
                let played = &content.levels[content.level_named(level).map_err(|cause| refuse(&cause))?];
                let all = found.get_or_insert_with(|| Self { level: played.clone(), runs: Vec::new() });
                if all.level.map != played.map {
                    return Err(refuse("its map differs from an earlier session's; learn from each apart"));
                }
                let run = |(seat, record): (usize, &SeatRecord)| Run {
                    origin: format!("session {}, round {}, seat {}", session.label, attempt.round, seat + 1),
                    human: reader
                        .participant(&record.participant)
                        .is_some_and(|it| it.person.kind == PlayerKind::Human),
                    states: Vec::new(),
                    commands: Vec::new(),
                };
                let mut runs: Vec<Run> = attempt.seats.iter().enumerate().map(run).collect();
                let replay = Replay::read(&bytes).map_err(damaged)?;
                let followed = replay.play(content, |still| {
                    for ((run, (_, row)), command) in runs.iter_mut().zip(&still.rows).zip(&still.commands) {
                        run.states.push(HeroState::from_row(row, content.weapons.len()));
                        run.commands.push(*command);
                    }
                });
                followed.map_err(damaged)?;
                ticks += runs.len() * replay.ticks as usize;
                let kept = runs.into_iter().zip(&attempt.seats).filter(|(_, seat)| !seat.withdrawn);
                all.runs.extend(kept.map(|(run, _)| run));
            }
        }
        found.ok_or_else(|| {
            Error::Refused(format!(
                "no analysed round there has a replay of play on the level `{level}`; record some with `serve`, or \
                 with `simulate --replays`"
            ))
        })
    }

    /// Each whole lap, or on any other level each life, in pieces that a path can hold.
    fn traversals(&self) -> Vec<&[HeroState]> {
        let lives = self
            .runs
            .iter()
            .flat_map(|run| run.states.chunk_by(|a, b| (a.life, a.alive) == (b.life, b.alive)));
        let mut whole = Vec::new();
        for life in lives.filter(|life| life[0].alive) {
            let Goal::Laps { gates, .. } = &self.level.goal else {
                whole.push(life);
                continue;
            };
            let lap = |tick: usize| life[tick].score as usize / gates.len();
            let ends = (1..life.len()).filter(|&tick| lap(tick) > lap(tick - 1));
            let mut lines = Vec::new();
            if life[0].score == 0 {
                lines.push(0);
            }
            lines.extend(ends);
            whole.extend(lines.windows(2).map(|lap| &life[lap[0]..life.len().min(lap[1] + OVERLAP)]));
        }
        let pieces = whole.into_iter().flat_map(|states| states.chunks(MAX_POINTS * PATH_STEP as usize));
        pieces.filter(|states| states.len() > FORESIGHT as usize).collect()
    }

    /// The text of a content file with at most `most` strategy paths. The first is the traversal that best
    /// foretells all the others, and each further one is that which adds most to those before.
    pub fn strategy(&self, most: usize) -> Result<String, Error> {
        let traversals = self.traversals();
        let moments = traversals.iter().flat_map(|states| states.windows(FORESIGHT as usize + 1).step_by(5));
        let probes = spread(moments.filter(|states| states[0].vel != Vec2::ZERO).collect(), PROBES);
        let errors = |paths: &[Path]| -> Vec<i32> {
            let error = |states: &&[HeroState]| {
                let row = guided(ENTITIES, &states[0].row(), paths);
                let foretold = modelled(ENTITIES, &row, moment_of(FORESIGHT), paths);
                (foretold - states[FORESIGHT as usize].pos).length().min(LOST)
            };
            probes.iter().map(error).collect()
        };
        let candidates = spread(traversals.clone(), CANDIDATES).into_iter();
        let candidates = candidates.filter_map(|states| Path::through(states.iter().map(|state| state.pos)));
        let candidates: Vec<_> = candidates.map(|path| (errors(std::slice::from_ref(&path)), path)).collect();
        let mut least = errors(&[]);
        let mut blocks = Vec::new();
        while blocks.len() < most {
            let gain =
                |errors: &[i32]| errors.iter().zip(&least).map(|(new, old)| (old - new).max(0)).sum::<i32>();
            let best = candidates
                .iter()
                .filter(|(errors, _)| gain(errors) > 0)
                .max_by_key(|(errors, _)| gain(errors));
            let Some((errors, path)) = best else { break };
            for (old, new) in least.iter_mut().zip(errors) {
                *old = *new.min(old);
            }
            blocks.push(block(&path.write()));
        }
        if blocks.is_empty() {
            let cause = "no hero in those rounds ran a whole lap, or moved enough to learn from; record longer rounds";
            return Err(Error::Refused(cause.into()));
        }
        let humans = self.runs.iter().filter(|run| run.human).count();
        let whose = match (humans, self.runs.len() - humans) {
            (0, _) => "Bot data",
            (_, 0) => "Human data",
            _ => "Human and bot data",
        };
        Ok(format!(
            "# {whose}: the {} most representative of {} traversals. A point is x,y in pixels, every {PATH_STEP} ticks.\n\n\
             [strategy.\"{}\"]\npaths = [{}]\n",
            blocks.len(),
            traversals.len(),
            self.level.name,
            blocks.join(", ")
        ))
    }

    /// The text of a content file with the inputs of the first hero whose moving run follows from those alone.
    pub fn track(&self, name: &str) -> Result<String, Error> {
        let start = self.level.start(0);
        let map = &self.level.map;
        let repeats = |run: &&Run| {
            let mut body = Body::standing(start);
            let same = |(command, state): (&Command, &HeroState)| {
                body.step(command, map);
                state.alive && state.pos == body.pos
            };
            run.states.iter().any(|state| state.pos != start)
                && run.commands.iter().zip(&run.states).all(same)
        };
        let run = self.runs.iter().find(repeats).ok_or_else(|| {
            Error::Refused(
                "no hero in those rounds ran from the level's first start without dying or being knocked back; \
                 record such a round in seat 1"
                    .into(),
            )
        })?;
        Ok(format!(
            "# {} data: the inputs of {}.\n\n[track.{name}]\nlevel = \"{}\"\ninputs = {}\n",
            if run.human { "Human" } else { "Bot" },
            run.origin,
            self.level.name,
            block(&Track::write(&run.commands))
        ))
    }
}
