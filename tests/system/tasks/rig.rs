//! Plays a plan in virtual time into a real file, and reads the tables that come of it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use snapback_analysis::{export, report};
use snapback_lab::simulation::Simulation;
use snapback_lab::virtual_time::{self, Lab};
use snapback_records::{Reader, Store};
use snapback_server::{Host, Options};
use snapback_shared::client::view::{Controls, Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::time::{Micros, SECOND, Tick, tick_at, tick_time};
use tempfile::TempDir;

use crate::support::plan_reading::parse;
use crate::support::replays::FirstDifference;
use crate::support::tables::{Row, export_file, read_rows};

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

/// That section of a report's page.
pub(super) fn findings(page: &str) -> &str {
    page.split(">Findings</h3>").nth(1).unwrap().split("<h3").next().unwrap()
}

pub(super) struct PlayedFrame {
    pub time: Micros,
    pub attempt: u32,
    pub view: View,
}

/// What a player has seen, and when.
#[derive(Default)]
pub(super) struct Watched {
    pub frames: Vec<PlayedFrame>,
    pub questions: Vec<Micros>,
    pub ready_screens: usize,
    /// What they were told, by the number of questions that they had answered.
    pub feedback: BTreeMap<usize, bool>,
}

type Hands = Box<dyn FnMut(Tick, &View) -> Controls>;

/// Draws 60 frames a second, has its controls from the frame of play and the view, and always gives the first answer.
struct Watcher {
    hands: Hands,
    seen: Rc<RefCell<Watched>>,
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
            Some((_, &Step::Feedback { right })) => {
                let answered = seen.questions.len();
                seen.feedback.insert(answered, right);
            }
            _ => {}
        }
        if client.view(now, &mut view) && view.phase == Phase::Playing {
            let attempt = client.round().unwrap().attempt;
            let played = seen.frames.len() - seen.frames.partition_point(|frame| frame.attempt < attempt);
            client.control(now, (self.hands)(played as Tick, &view));
            seen.frames.push(PlayedFrame { time: now, attempt, view: view.clone() });
        }
        tick_time(tick_at(now + (view.freeze - 1).max(0)) + 1)
    }
}

/// A study's folder.
pub(super) struct RecordedStudy(TempDir);

impl RecordedStudy {
    /// One session, in which every seat has the same hands. Returns what the first saw.
    pub(super) fn played(
        text: &str,
        hands: impl FnMut(Tick, &View) -> Controls + Clone + 'static,
    ) -> (Self, Watched) {
        Self::played_with(text, hands, |_| {})
    }

    /// `meddle` sees the lab after each of its steps.
    pub(super) fn played_with(
        text: &str,
        hands: impl FnMut(Tick, &View) -> Controls + Clone + 'static,
        mut meddle: impl FnMut(&mut Lab),
    ) -> (Self, Watched) {
        let (plan, folder) = (Arc::new(parse(text).unwrap()), TempDir::new().unwrap());
        let header = virtual_time::header(&plan, 7, None);
        let mut store = Store::create(folder.path(), &header, &plan).unwrap();
        let options = Options { recorded: true, replays: true, ..Options::default() };
        let mut lab = Lab::new(Host::of_one(plan.clone(), options, header));
        let seen: Vec<Rc<RefCell<Watched>>> = (0..plan.players).map(|_| Rc::default()).collect();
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
        let to = TempDir::new().unwrap();
        let options = export::Options { public, trajectories: true, ..Default::default() };
        export::export(&[self.folder().into()], to.path(), &options).unwrap();
        move |name| read_rows(&export_file(to.path(), name))
    }

    /// Its report's page with the appendix, and a way to read a table.
    pub(super) fn report(&self) -> (String, impl Fn(&str) -> Vec<Row> + use<>) {
        let to = TempDir::new().unwrap();
        let page =
            report::write(&[self.folder().into()], to.path(), &report::Options::default()).unwrap().page;
        let pages =
            [page, to.path().join(report::APPENDIX)].map(|path| std::fs::read_to_string(path).unwrap());
        (pages.concat(), move |name: &str| read_rows(&to.path().join(format!("tables/{name}.csv"))))
    }

    pub(super) fn report_table(&self, name: &str) -> Vec<Row> {
        let (_, table) = self.report();
        table(name)
    }
}

/// Runs right and left in turn.
pub(super) fn zigzag(frame: Tick, _: &View) -> Controls {
    Controls {
        held: if (frame / 20).is_multiple_of(2) { Buttons::RIGHT } else { Buttons::LEFT },
        ..Controls::default()
    }
}
