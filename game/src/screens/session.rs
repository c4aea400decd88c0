//! One session in the window. Each frame it visits the client once, and then draws the round or the step.

use std::path::Path;
use std::time::Duration;

use snapback_shared::client::view::Phase;
use snapback_shared::client::{Client, Failure, Standing};
use snapback_shared::language::Language;
use snapback_shared::protocol::step::{Banner, Exit, Reply, Step, StepKey, Wait};
use snapback_shared::sim::Outcome;
use snapback_shared::time::SECOND;

use super::connection::Connection;
use super::dialog::{Decision, Verdict};
use super::leftover_input::LeftoverInput;
use super::pause::{Pause, WayOut};
use super::play::Play;
use super::playground::Playground;
use super::prompts::Prompts;
use super::steps::StepPage;
use super::summary::{AfterSummary, SummaryPage};
use super::{Choice, Ending, backdrop, banner, ready, waiting};
use crate::bindings::MUTE;
use crate::draft::Drafts;
use crate::markers::{Watcher, page_of};
use crate::paint::{Area, HEIGHT, WIDTH, point};
use crate::tutorial::Script;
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
    banner: Option<Banner>,
    /// In a study, what has been done on the present page.
    drafts: Option<Drafts>,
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
    /// It watches only a study, and so not the tutorial within one.
    pub watcher: Watcher,
}

impl Session {
    pub(crate) fn start(choice: Choice, launcher: &dyn Launcher, home: Option<&Path>) -> Result<Self, Error> {
        let mut prompts = None;
        let mut drafts = None;
        let connection = match &choice {
            &Choice::Tutorial { syllabus, passed } => {
                let script = Script::new(&launcher.content(), syllabus, passed)
                    .ok_or(Error::Launch("the tutorial has no such lesson".into()))?;
                let game = script.game();
                prompts = Some(Prompts::new(script));
                Connection::launch(&game, launcher)?
            }
            Choice::Game(game) | Choice::Playground(game) => Connection::launch(game, launcher)?,
            Choice::Join { server, code, participant } => {
                let connection = Connection::join(*server, code, participant.as_deref(), home)?;
                drafts = Some(Drafts::left_with(&connection.rejoin_token));
                connection
            }
        };
        Ok(Self {
            connection,
            prompts,
            choice,
            standing: Standing::Joining,
            shown: None,
            language: None,
            banner: None,
            drafts,
            stepless_s: None,
            play: Play::default(),
            leftover: LeftoverInput::default(),
            summary: None,
            playground: None,
            pause: None,
            stopping: false,
            corner: Page::default(),
            watcher: Watcher::default(),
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

    /// In the tutorial, how many lessons need not be done again.
    pub(super) fn lessons_passed(&self) -> usize {
        self.prompts.as_ref().map_or(0, Prompts::passed)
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
        let has_drafted = self.keep_draft();
        if has_drafted || frame.input.is_active() {
            self.connection.remote.with(Client::note_input);
        }
        if let Some(banner) = self.banner.filter(|_| !self.has_ended()) {
            banner::draw(frame, banner);
        }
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

    /// Stores what has been done on the page, and returns whether that is new.
    fn keep_draft(&mut self) -> bool {
        let (Some(drafts), Some(shown)) = (&mut self.drafts, &self.shown) else { return false };
        // The page before it may be asked for again.
        shown.step != Step::Waiting(Wait::Storage)
            && drafts.keep(shown.key, shown.page.draft(), &mut self.connection.rejoin_token)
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
            let has_view = self.play.take_view(client, now);
            if study {
                self.watcher.see_round(
                    client.round().filter(|_| has_view).map(|round| (&self.play.view, round.fixups)),
                );
            }
            self.standing = client.standing().clone();
            self.banner = client.banner(now);
            if let Some((key, step)) = client.step() {
                has_step = true;
                let known = self.shown.as_ref().is_some_and(|shown| shown.key == key && shown.step == *step);
                let came_s = frame.time_s - client.step_age(now) as f64 / SECOND as f64;
                fresh = (!known).then(|| ShownStep::new(key, step.clone(), came_s));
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
                playground.hitches = round.hitches(now);
            }
        });
        self.stepless_s = if has_step { None } else { self.stepless_s.or(Some(frame.time_s)) };
        if let Some(language) = &self.language {
            frame.canvas.set_language(language);
        }
        if let Some(mut fresh) = fresh {
            if let Some(draft) = self.drafts.as_ref().and_then(|drafts| drafts.of(fresh.key)) {
                fresh.page.restore(draft);
            }
            self.shown = Some(fresh);
        }
        if self.standing == Standing::Closed && !self.has_ended() {
            let step = Step::End { exit: Exit::Finished, cause: None, completion: None, next_visit: None };
            self.shown = Some(ShownStep::new(0, step, frame.time_s));
        }
        if let Some(ShownStep { page: StepPage::Farewell(page), .. }) = &self.shown {
            self.stepless_s = None;
            if !page.is_worth_returning_to() {
                self.connection.rejoin_token.discard();
            }
        }
    }

    /// Draws it without the Esc menu, as the tutorial inside a study is.
    pub(super) fn show(&mut self, frame: &mut Frame) -> Option<Ending> {
        self.exchange(frame);
        self.leftover.watch(frame, self.play.is_live() && self.play.mode().rules().hero);
        if let Standing::Failed(failure) = &self.standing {
            return Some(Ending::Failed(failure.clone()));
        } else if self.connection.remote.broken() {
            return Some(Ending::Failed(Failure::Protocol("the network thread stopped".into())));
        }
        if let Some(summary) = self.play.take_summary().filter(|_| !self.stopping) {
            if let Some(prompts) = &self.prompts {
                return Some(Ending::Then(prompts.rest()));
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
        let study = self.is_study();
        let Some(summary) = &mut self.summary else { return self.between_rounds(frame) };
        if study {
            self.watcher.see_page(0, "summary");
        }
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
            } else if self.play.view.me.life > 0 && !prompts.is_finished() {
                // A new life begins at the lesson that cost the last, and not at the level's start.
                return Some(Ending::Then(prompts.rest()));
            }
            aiming = !prompts.is_finished();
        } else if matches!(self.play.view.phase, Phase::Countdown(_)) && !hidden {
            ready::reminder(frame, self.play.mode());
        }
        if let Some(playground) = &mut self.playground {
            for (key, value) in playground.frame(frame) {
                self.connection.remote.with(|client, _| client.tune(key, &value));
            }
            if let Some(game) = playground.next_game.take() {
                return Some(Ending::Then(Choice::Playground(game)));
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
                waiting::for_server(frame, &self.standing);
            }
            return None;
        };
        if study && let Some(kind) = page_of(step) {
            self.watcher.see_page(*key, kind);
        }
        let at_once = matches!(self.choice, Choice::Tutorial { .. } | Choice::Playground(_));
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
            Verdict::TryAgain => return Some(Ending::Then(self.choice.clone())),
            Verdict::NextVisit => {
                self.connection.rejoin_token.discard();
                return Some(Ending::Then(self.choice.clone()));
            }
            Verdict::Close => {
                self.connection.rejoin_token.discard();
                return Some(Ending::Over);
            }
        }
        None
    }
}
