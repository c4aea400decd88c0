//! One session in the window. Each frame it visits the client once, and then draws the round or the step.

use std::path::Path;
use std::time::Duration;

use snapback_shared::client::view::Phase;
use snapback_shared::client::{Client, Failure, Standing};
use snapback_shared::language::Language;
use snapback_shared::protocol::step::{Exit, Reply, Step, StepKey};
use snapback_shared::sim::Outcome;

use super::connection::Connection;
use super::dialog::{Decision, GUARD_S, Verdict, notice};
use super::leftover_input::LeftoverInput;
use super::pause::{Pause, WayOut};
use super::play::Play;
use super::playground::Playground;
use super::prompts::Prompts;
use super::steps::{self, StepPage};
use super::summary::{AfterSummary, SummaryPage};
use super::{Choice, Ending, backdrop, failure, ready};
use crate::bindings::MUTE;
use crate::paint::{Area, HEIGHT, WIDTH, point};
use crate::ui::{Arrows, Frame, NOTE, Page, keys};
use crate::{Company, Error, Launcher};

/// A gap between two steps that is shorter than this shows no message.
const BRIEF_S: f64 = 0.7;

/// A step that the server gave, and its page.
struct ShownStep {
    key: StepKey,
    step: Step,
    page: StepPage,
}

impl ShownStep {
    fn new(key: StepKey, step: Step, time_s: f64) -> Self {
        Self { key, page: StepPage::new(&step, time_s), step }
    }
}

pub(crate) struct Session {
    choice: Choice,
    pub connection: Connection,
    standing: Standing,
    /// The last step that the server gave.
    shown: Option<ShownStep>,
    /// The study's language, once it is known.
    language: Option<Language>,
    tutorial: NestedTutorial,
    /// Since when there has been no step to reply to.
    stepless_s: Option<f64>,
    play: Play,
    leftover: LeftoverInput,
    summary: Option<SummaryPage>,
    prompts: Option<Prompts>,
    playground: Option<Playground>,
    pause: Option<Pause>,
    /// Whether the participant has asked to stop.
    stopping: bool,
    corner: Page,
}

impl Session {
    pub(crate) fn start(choice: Choice, launcher: &dyn Launcher, home: Option<&Path>) -> Result<Self, Error> {
        Ok(Self {
            connection: Connection::open(&choice, launcher, home)?,
            prompts: matches!(choice, Choice::Tutorial).then(|| Prompts::new(launcher.content())),
            choice,
            standing: Standing::Joining,
            shown: None,
            language: None,
            tutorial: NestedTutorial::new(),
            stepless_s: None,
            play: Play::default(),
            leftover: LeftoverInput::default(),
            summary: None,
            playground: None,
            pause: None,
            stopping: false,
            corner: Page::default(),
        })
    }

    /// Whether it is on someone else's server. The game cannot tell a friend's from a study's.
    pub(crate) fn is_study(&self) -> bool {
        matches!(self.choice, Choice::Join { .. })
    }

    /// The language that the server has named, if it is someone else's.
    pub(crate) fn language(&self) -> Option<&Language> {
        self.language.as_ref()
    }

    /// Waits until the server has given a seat, or the client has given up.
    pub(crate) fn await_seat(&mut self) -> Result<(), Failure> {
        loop {
            match self.connection.remote.with(|client, _| client.standing().clone()) {
                Standing::Joining if !self.connection.remote.broken() => {
                    std::thread::sleep(Duration::from_millis(5))
                }
                Standing::Failed(failure) => return Err(failure),
                _ => return Ok(()),
            }
        }
    }

    /// Draws it, with the Esc menu on top. Returns how it ended, once it has.
    pub(crate) fn frame(&mut self, frame: &mut Frame) -> Option<Ending> {
        let esc = frame.input.hit("Esc") && !self.playground.as_ref().is_some_and(Playground::is_open);
        let mut ending = frame.beneath(self.pause.is_some(), |frame| self.show(frame));
        let way_out = match self.standing {
            Standing::Seated if self.is_study() && !self.stopping => WayOut::Study,
            _ if self.is_study() => WayOut::Unseated,
            _ => WayOut::Local,
        };
        if let Some(pause) = &mut self.pause {
            frame.requests.cursor = true;
            frame.requests.confine = false;
            let Some(decision) = pause.frame(frame, way_out, self.play.is_live()) else { return ending };
            self.pause = None;
            match (decision, way_out) {
                (Decision::Resume, _) => {}
                (Decision::Leave, WayOut::Study) => self.stop(),
                (Decision::Leave, _) => ending = Some(Ending::Over),
            }
        } else if self.menu_button(frame) || esc {
            self.pause = Some(Pause::new());
        }
        ending
    }

    fn has_ended(&self) -> bool {
        matches!(self.shown, Some(ShownStep { step: Step::End { .. }, .. }))
    }

    fn menu_button(&mut self, frame: &mut Frame) -> bool {
        self.corner.begin(frame, Arrows::Neither);
        if !frame.requests.cursor || self.play.is_live() {
            return false;
        }
        let line = frame.phrase("pause.corner", &[("key", &"{Esc}")]);
        let style = keys::fit(frame.canvas, &line, 300.0, NOTE.outlined());
        let left = WIDTH - 10.0 - keys::measure(frame.canvas, &line, style);
        keys::draw(frame.canvas, &line, point(left, HEIGHT - 11.0), style);
        self.corner.clicked(Area::new(left - 4.0, HEIGHT - 20.0, WIDTH - left + 4.0, 20.0))
    }

    fn stop(&mut self) {
        self.stopping = true;
        self.connection.remote.with(|client, _| client.stop());
    }

    /// Gives the client the controls and takes its view, in one brief visit.
    fn exchange(&mut self, frame: &mut Frame) {
        let panel_open = self.playground.as_ref().is_some_and(Playground::is_open);
        let controls = self.play.controls(frame, panel_open);
        let mut fresh = None;
        let mut has_step = false;
        let study = self.is_study();
        self.connection.remote.with(|client: &mut Client, now| {
            client.control(now, controls);
            self.play.take_view(client, now);
            self.standing = client.standing().clone();
            if let Some((key, step)) = client.step() {
                has_step = true;
                let known = self.shown.as_ref().is_some_and(|shown| shown.key == key && shown.step == *step);
                fresh = (!known).then(|| (key, step.clone()));
            }
            if study && client.language().is_some() && self.language.as_ref() != client.language() {
                self.language = client.language().cloned();
            }
            if study && frame.options.first_keys != *client.keys() {
                frame.options.first_keys = client.keys().clone();
                frame.options.keys = client.keys().clone();
            }
            if self.playground.is_none() && !study {
                let overlay = matches!(self.choice, Choice::Playground(_));
                let round = client.round().filter(|round| round.playground);
                self.playground = round
                    .map(|round| Playground::new(round.settings.clone(), frame.art.content.clone(), overlay));
            }
            if let Some(playground) = &mut self.playground
                && let Some(round) = client.round()
            {
                playground.round_trip = round.round_trip;
                playground.fixups = round.fixups;
            }
        });
        self.stepless_s = if has_step { None } else { self.stepless_s.or(Some(frame.time_s)) };
        if let Some(language) = &self.language {
            frame.canvas.set_language(language);
        }
        if let Some((key, step)) = fresh {
            self.shown = Some(ShownStep::new(key, step, frame.time_s));
            self.tutorial = NestedTutorial::new();
        }
        if self.standing == Standing::Closed && !self.has_ended() {
            let step = Step::End { exit: Exit::Finished, completion: None };
            self.shown = Some(ShownStep::new(0, step, frame.time_s));
        }
        if self.has_ended() {
            self.stepless_s = None;
            self.connection.rejoin_token.discard();
        }
    }

    /// Draws it without the Esc menu, as the tutorial inside a study is.
    fn show(&mut self, frame: &mut Frame) -> Option<Ending> {
        self.exchange(frame);
        self.leftover.watch(frame, self.play.is_live() && self.play.mode().rules().hero);
        if let Standing::Failed(failure) = &self.standing {
            return Some(Ending::Failed(failure.clone()));
        } else if self.connection.remote.broken() {
            return Some(Ending::Failed(Failure::Protocol("the network thread stopped".into())));
        }
        if let Some(summary) = self.play.take_summary().filter(|_| !self.stopping) {
            if self.prompts.is_some() {
                return Some(Ending::Then(Choice::Tutorial));
            }
            // A clip or an interval has no result, and is rated while it is fresh.
            let was_played = self.play.mode().rules().hero && self.play.view.interval.is_none();
            let has_result = was_played || summary.outcome == Outcome::Interrupted;
            self.summary =
                has_result.then(|| SummaryPage::new(summary, self.play.mode(), self.play.view.results));
        }
        if self.play.is_live() && !self.stopping {
            self.summary = None;
            return self.during_round(frame);
        }
        let in_trial = self.play.view.interval.is_some()
            && matches!(self.shown, Some(ShownStep { step: Step::Playing, .. }));
        if in_trial && self.summary.is_none() && self.stepless_s.is_none() {
            self.play.draw(frame);
            frame.requests.confine = true;
            return None;
        }
        let last = self.has_ended();
        let Some(summary) = &mut self.summary else { return self.between_rounds(frame) };
        self.play.draw(frame);
        let next =
            frame.beneath(self.leftover.goes_on(), |frame| summary.frame(frame, &self.choice, last))?;
        self.summary = None;
        match next {
            AfterSummary::Continue => None,
            AfterSummary::End(ending) => Some(ending),
        }
    }

    fn during_round(&mut self, frame: &mut Frame) -> Option<Ending> {
        self.play.draw(frame);
        if frame.input.hit(MUTE) && !frame.options.keys.uses(MUTE) {
            frame.options.muted = !frame.options.muted;
        }
        let hidden = self.play.view.interval.is_some() && self.play.view.phase != Phase::Playing;
        let mut aiming = !hidden;
        if let Some(prompts) = &mut self.prompts {
            if prompts.frame(frame, &self.play.view) {
                return Some(Ending::Over);
            }
            aiming = !prompts.is_finished();
        } else if matches!(self.play.view.phase, Phase::Countdown(_)) && !hidden {
            ready::reminder(frame, self.play.mode());
        }
        if let Some(playground) = &mut self.playground {
            for (key, value) in playground.frame(frame) {
                self.connection.remote.with(|client, _| client.tune(key, &value));
            }
            aiming = !playground.is_open();
        }
        frame.requests.confine = aiming || hidden;
        if aiming && self.pause.is_none() {
            self.play.reticle(frame);
        }
        None
    }

    fn between_rounds(&mut self, frame: &mut Frame) -> Option<Ending> {
        let stalled = self.stepless_s.is_some_and(|since| frame.time_s - since > BRIEF_S);
        let leaving = self.stopping && !self.has_ended();
        let study = self.is_study();
        let Some(ShownStep { key, step, page }) = self.shown.as_mut().filter(|_| !stalled && !leaving) else {
            backdrop::still(frame);
            if stalled || leaving {
                steps::stalled(frame, &self.standing);
            }
            return None;
        };
        let at_once = matches!(self.choice, Choice::Tutorial | Choice::Playground(_));
        let alone = matches!(&self.choice, Choice::Game(game) if game.company == Company::Alone);
        let verdict = match step {
            Step::End { .. } if !study => {
                backdrop::still(frame);
                Some(Verdict::Close)
            }
            Step::Ready { .. } if at_once => {
                backdrop::still(frame);
                Some(Verdict::Reply(Reply::Continue))
            }
            Step::Tutorial => {
                let through = frame.beneath(self.stepless_s.is_some(), |frame| self.tutorial.frame(frame));
                through.then_some(Verdict::Reply(Reply::Continue))
            }
            _ => {
                // A trial's question need not wait, since nothing of play answers it.
                let waits = self.leftover.goes_on() && !matches!(page, StepPage::Judgement(_));
                frame.beneath(self.stepless_s.is_some() || waits, |frame| page.frame(frame, step, alone))
            }
        };
        let with_friend = matches!(&self.choice, Choice::Game(game) if game.company == Company::Friend);
        if with_friend && let Some(server) = &self.connection.local_server {
            ready::invitation(frame, server);
        }
        match verdict? {
            Verdict::Reply(reply) => {
                self.leftover = LeftoverInput::default();
                self.connection.remote.with(|client, _| client.reply(*key, reply));
            }
            Verdict::Stop => self.stop(),
            Verdict::Close => return Some(Ending::Over),
        }
        None
    }
}

/// The tutorial within a study: a local session, played while the study's connection stays up.
struct NestedTutorial {
    session: Option<Result<Box<Session>, Error>>,
    page: Page,
}

impl NestedTutorial {
    fn new() -> Self {
        Self { session: None, page: Page::new().guarded(GUARD_S) }
    }

    /// Returns whether the participant is through.
    fn frame(&mut self, frame: &mut Frame) -> bool {
        let launcher = frame.launcher;
        let start = || Session::start(Choice::Tutorial, launcher, None).map(Box::new);
        match self.session.get_or_insert_with(start) {
            Ok(session) => match session.show(frame) {
                Some(Ending::Over) => return true,
                Some(Ending::Then(_)) => self.session = None,
                Some(Ending::Failed(failure)) => self.session = Some(Err(failure.into())),
                None => {}
            },
            Err(cause) => {
                backdrop::still(frame);
                let words = frame
                    .phrase("tutorial.failed_text", &[("cause", &failure::explain(frame.canvas, cause))]);
                if notice(
                    frame,
                    &mut self.page,
                    &frame.word("tutorial.failed"),
                    &words,
                    &frame.word("button.try_again"),
                ) {
                    self.session = None;
                }
            }
        }
        false
    }
}
