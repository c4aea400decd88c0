//! The page for each step of a session.

use snapback_shared::client::Standing;
use snapback_shared::protocol::step::{Questions, Reply, Step, Wait};

use super::dialog::{GUARD_S, Verdict};
use super::document::Document;
use super::farewell::Farewell;
use super::question::QuestionPage;
use super::trial::{self, Judgement};
use super::{backdrop, ready};
use crate::paint::colour::GOLD;
use crate::paint::point;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, Page, centred};

/// What a step's page remembers.
pub(super) enum StepPage {
    Plain(Page),
    Document(Document),
    /// A break, and when it ends.
    Break(Document, f64),
    Question(Box<QuestionPage>),
    Judgement(Judgement),
    Farewell(Farewell),
}

impl StepPage {
    /// For a step that came at `time_s`.
    pub(super) fn new(step: &Step, time_s: f64) -> Self {
        let plain = || Self::Plain(Page::new().guarded(GUARD_S));
        match step {
            Step::Consent(text) | Step::Instructions { text, .. } | Step::Debrief(text) => {
                Self::Document(Document::new(text))
            }
            Step::Break { text, left_s, .. } => Self::Break(Document::new(text), time_s + f64::from(*left_s)),
            Step::Questions(page) => QuestionPage::new(&page.instructions, &page.items)
                .map_or_else(plain, |page| Self::Question(Box::new(page))),
            Step::Judgement { intervals, .. } => Self::Judgement(Judgement::new(*intervals)),
            Step::End { exit, completion } => Self::Farewell(Farewell::new(*exit, completion.clone())),
            Step::Screening
            | Step::Queueing
            | Step::Tutorial
            | Step::Ready { .. }
            | Step::Waiting(_)
            | Step::Playing => plain(),
        }
    }

    /// Draws the page that was made for `step`. A player who is `alone` has no rounds to count.
    pub(super) fn frame(&mut self, frame: &mut Frame, step: &Step, alone: bool) -> Option<Verdict> {
        backdrop::still(frame);
        let go_on = |done: bool| done.then_some(Verdict::Reply(Reply::Continue));
        match (self, step) {
            (Self::Document(document), Step::Consent(_)) => return document.consent(frame),
            (Self::Document(document), Step::Instructions { title, .. }) => {
                return go_on(document.instructions(frame, title));
            }
            (Self::Document(document), _) => return go_on(document.debrief(frame)),
            (Self::Question(page), Step::Questions(Questions { heading, number, of, .. })) => {
                return page.frame(frame, heading, *number, *of).map(Verdict::Reply);
            }
            (Self::Plain(page), Step::Ready { round, intervals: None }) => {
                return go_on(ready::ready(frame, page, *round, alone));
            }
            (Self::Plain(page), Step::Ready { round, intervals: Some(intervals) }) => {
                let (title, words) = trial::introduction(frame, *intervals);
                return go_on(ready::ready_for(frame, page, round.activity, &title, &words));
            }
            (Self::Judgement(page), Step::Judgement { question, .. }) => {
                return page.frame(frame, &question.text).map(Verdict::Reply);
            }
            (Self::Farewell(page), _) => return page.frame(frame).then_some(Verdict::Close),
            (Self::Break(document, until_s), Step::Break { title, .. }) => {
                document.rest(frame, title, (*until_s - frame.time_s).ceil() as u32);
            }
            (_, Step::Screening) => waiting_card(frame, "wait.screening", "wait.screening_text"),
            (_, Step::Queueing) => waiting_card(frame, "wait.room", "wait.room_text"),
            (Self::Plain(page), Step::Waiting(wait)) => {
                page.begin(frame, Arrows::Neither);
                if page.age_s(frame) > GUARD_S {
                    waiting(frame, *wait);
                }
            }
            _ => {}
        }
        None
    }
}

fn waiting(frame: &mut Frame, wait: Wait) {
    let (title, words) = match wait {
        Wait::Partner => ("wait.partner", "wait.partner_text"),
        Wait::Absent => ("wait.absent", "wait.absent_text"),
        Wait::Paused => ("wait.paused", "wait.paused_text"),
        Wait::Storage => ("wait.storage", "wait.storage_text"),
    };
    waiting_card(frame, title, words);
}

/// What shows while there is no step.
pub(super) fn stalled(frame: &mut Frame, standing: &Standing) {
    match standing {
        Standing::Joining => waiting_card(frame, "wait.connecting", "wait.connecting_text"),
        Standing::Rejoining => waiting_card(frame, "wait.reconnecting", "wait.reconnecting_text"),
        _ => waiting_card(frame, "wait.server", "wait.server_text"),
    }
}

/// A card with no button. Its title and its words are given by their keys.
fn waiting_card(frame: &mut Frame, title: &str, words: &str) {
    let room = frame.card(&frame.word(title), 400.0, 116.0);
    frame.canvas.label(&frame.word(words), centred(room.y - 4.0, room.w, 34.0), BODY.centred());
    for dot in [-1.0, 0.0, 1.0] {
        let lift = (frame.time_s * 5.0 - f64::from(dot)).sin().max(0.0) as f32;
        frame.canvas.disc(point(MIDDLE + 13.0 * dot, room.bottom() - 7.0 - 5.0 * lift), 3.0, GOLD);
    }
}

#[cfg(test)]
mod tests {
    use macroquad::input::KeyCode;

    use super::*;
    use crate::ui::rig::Rig;

    #[test]
    fn a_break_has_no_way_on_until_the_server_ends_it() {
        let rest = Step::Break { title: "Rest".into(), text: "Look away.".into(), left_s: 2 };
        let rested = Step::Instructions { title: "Rest".into(), text: "Look away.".into() };
        for (step, goes_on) in [(rest, false), (rested, true)] {
            let (mut rig, mut page) = (Rig::default(), StepPage::new(&step, 0.0));
            let went_on = (0..10).any(|_| {
                rig.tap(KeyCode::Enter);
                matches!(
                    rig.frame(0.5, |frame| page.frame(frame, &step, false)),
                    Some(Verdict::Reply(Reply::Continue))
                )
            });
            assert_eq!(went_on, goes_on, "{step:?}");
        }
    }
}
