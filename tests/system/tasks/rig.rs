//! Plays a plan in virtual time into a real file, and reads the tables that come of it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::support::replays::FirstDifference;
use snapback_analysis::{export, report};
use snapback_lab::simulation::Simulation;
use snapback_lab::virtual_time::{self, Lab};
use snapback_records::{Reader, Store};
use snapback_server::{Host, Options};
use snapback_shared::client::view::{Controls, Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::document::Problem;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::time::{Micros, SECOND, Tick, tick_at, tick_time};
use snapback_study::plan::{Overrides, Plan};
use tempfile::TempDir;

pub(super) type Row = BTreeMap<String, String>;

pub(super) fn parse(text: &str) -> Result<Plan, Problem> {
    Plan::parse("plan.toml", text, None, snapback::builtin::sources(), &Overrides::default())
}

/// Checks that each plan is refused at its line, for its cause.
pub(super) fn assert_refused(cases: &[(&str, usize, &str)]) {
    for (text, line, cause) in cases {
        let problem = parse(text).map(drop).unwrap_err().to_string();
        assert!(
            problem.starts_with(&format!("plan.toml:{line}: ")) && problem.contains(cause),
            "{text}\n{problem}"
        );
    }
}

pub(super) fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

/// What a player has seen, and when.
#[derive(Default)]
pub(super) struct Seen {
    /// Each frame of play, with its attempt.
    pub frames: Vec<(Micros, u32, View)>,
    pub questions: Vec<Micros>,
    pub ready_screens: usize,
}

type Hands = Box<dyn FnMut(Tick, &View) -> Controls>;

/// Draws 60 frames a second, has its controls from the frame of play and the view, and always gives the first answer.
struct Watcher {
    hands: Hands,
    seen: Rc<RefCell<Seen>>,
}

impl Player for Watcher {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        let (mut seen, mut view) = (self.seen.borrow_mut(), View::default());
        match client.step() {
            Some((key, Step::Ready { .. })) => {
                seen.ready_screens += 1;
                client.reply(key, Reply::Continue);
            }
            Some((key, Step::Questions(_) | Step::Judgement { .. })) => {
                seen.questions.push(now);
                client.reply(key, Reply::answer(Response::Chosen(vec![0]), 0));
            }
            _ => {}
        }
        if client.view(now, &mut view) && view.phase == Phase::Playing {
            let attempt = client.round().unwrap().attempt;
            let played = seen.frames.len() - seen.frames.partition_point(|frame| frame.1 < attempt);
            client.control(now, (self.hands)(played as Tick, &view));
            seen.frames.push((now, attempt, view.clone()));
        }
        tick_time(tick_at(now + (view.freeze - 1).max(0)) + 1)
    }
}

/// A study's folder.
pub(super) struct Study(TempDir);

impl Study {
    /// One session, in which every seat has the same hands. Returns what the first saw.
    pub(super) fn played(
        text: &str,
        hands: impl FnMut(Tick, &View) -> Controls + Clone + 'static,
    ) -> (Self, Seen) {
        Self::played_with(text, hands, |_| {})
    }

    /// `meddle` sees the lab after each of its steps.
    pub(super) fn played_with(
        text: &str,
        hands: impl FnMut(Tick, &View) -> Controls + Clone + 'static,
        mut meddle: impl FnMut(&mut Lab),
    ) -> (Self, Seen) {
        let (plan, folder) = (Arc::new(parse(text).unwrap()), TempDir::new().unwrap());
        let header = virtual_time::header(&plan, 7, None);
        let mut store = Store::create(folder.path(), &header, &plan).unwrap();
        let options = Options { recorded: true, replays: true, ..Options::default() };
        let mut lab = Lab::new(Host::of_one(plan.clone(), options, header));
        let seen: Vec<Rc<RefCell<Seen>>> = (0..plan.players).map(|_| Rc::default()).collect();
        for (seat, seen) in seen.iter().cloned().enumerate() {
            let watcher = Watcher { hands: Box::new(hands.clone()), seen };
            lab.add(virtual_time::identity(seat, PlayerKind::Human), Box::new(watcher));
        }
        let entries = lab.collect_until(|lab| {
            meddle(lab);
            lab.now > 900 * SECOND
        });
        assert!(lab.session().finished());
        store.write(&entries).unwrap();
        let record = Reader::open(store.path()).unwrap();
        for bytes in record.attempts.iter().filter_map(|attempt| record.replay(attempt.id).unwrap()) {
            assert_eq!(Replay::read(&bytes).unwrap().first_difference(&plan.content), Ok(None));
        }
        (Self(folder), seen[0].take())
    }

    /// Sessions of bots, which a model observer with this threshold answers for.
    pub(super) fn simulated(text: &str, sessions: u32, threshold: Option<f64>) -> Self {
        let (simulation, folder) = (Simulation::new(parse(text).unwrap(), false), TempDir::new().unwrap());
        let simulation =
            if threshold.is_some() { simulation.with_mock_answers(threshold) } else { simulation };
        for index in 1..=sessions {
            simulation.run(folder.path(), index, &|| false, &|| ()).unwrap();
        }
        Self(folder)
    }

    pub(super) fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Exports it, with trajectories, and returns a way to read a table.
    pub(super) fn export(&self, public: bool) -> impl Fn(&str) -> Vec<Row> + use<> {
        let (to, options) =
            (TempDir::new().unwrap(), export::Options { public, trajectories: true, ..Default::default() });
        export::export(&[self.folder().into()], to.path(), &options).unwrap();
        move |name| table(&to.path().join(format!("data/description-{name}_data.csv")))
    }

    /// Its report's page, and a way to read a table.
    pub(super) fn report(&self) -> (String, impl Fn(&str) -> Vec<Row> + use<>) {
        let to = TempDir::new().unwrap();
        let page =
            report::write(&[self.folder().into()], to.path(), &report::Options::default()).unwrap().page;
        (std::fs::read_to_string(page).unwrap(), move |name: &str| {
            table(&to.path().join(format!("tables/{name}.csv")))
        })
    }
}

fn table(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// Runs right and left in turn.
pub(super) fn pacing(frame: Tick, _: &View) -> Controls {
    use snapback_shared::physics::command::Buttons;
    Controls {
        held: if (frame / 20).is_multiple_of(2) { Buttons::RIGHT } else { Buttons::LEFT },
        ..Controls::default()
    }
}
