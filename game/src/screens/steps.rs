//! The page for each step of a session.

use snapback_shared::client::Standing;
use snapback_shared::protocol::layout::{Exit, Layout};
use snapback_shared::protocol::message::{Reply, Step, Wait};

use super::dialog::{GUARD_S, Verdict};
use super::document::Document;
use super::farewell::Farewell;
use super::question::QuestionPage;
use super::trial::{self, Judgement};
use super::{backdrop, lobby};
use crate::paint::colour::GOLD;
use crate::paint::point;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, Page, centred};

/// What a step's page remembers.
pub enum StepPage {
    Plain(Page),
    Document(Document),
    /// Instructions, or a break that ends at `until_s`.
    Titled {
        title: String,
        document: Document,
        until_s: f64,
    },
    Question(Box<QuestionPage>),
    /// The Ready screen of a threshold task, whose trials have so many intervals.
    Trials(Page, u32),
    Judgement(Judgement),
    /// A wait before any session, by the keys of its title and its words.
    Unseated(&'static str, &'static str),
    Farewell(Farewell),
}

impl StepPage {
    /// For a step that came at `time_s`.
    pub fn new(step: &Step, layout: &Layout, time_s: f64) -> Self {
        match (step, layout) {
            (Step::Waiting(_) | Step::Debrief(_), Layout::Page { title, text, wait_s }) => Self::Titled {
                title: title.clone(),
                document: Document::new(text),
                until_s: time_s + f64::from(*wait_s),
            },
            (Step::Consent(text) | Step::Debrief(text), _) => Self::Document(Document::new(text)),
            (Step::Lobby(_), &Layout::Trial { intervals }) => {
                Self::Trials(Page::new().guarded(GUARD_S), intervals)
            }
            (Step::Question { .. }, &Layout::Trial { intervals }) => {
                Self::Judgement(Judgement::new(intervals))
            }
            (Step::Question { question, .. }, _) => {
                Self::Question(Box::new(QuestionPage::new(question, layout)))
            }
            (Step::Waiting(_), Layout::Screening) => Self::Unseated("wait.screening", "wait.screening_text"),
            (Step::Waiting(_), Layout::WaitingRoom) => Self::Unseated("wait.room", "wait.room_text"),
            (Step::Done(_), Layout::Farewell { exit, completion }) => {
                Self::Farewell(Farewell::new(*exit, completion.clone()))
            }
            (Step::Done(parting), _) => Self::Farewell(Farewell::new(Exit::of(*parting), None)),
            _ => Self::Plain(Page::new().guarded(GUARD_S)),
        }
    }

    /// Draws the page that was made for `step`. A player who is `alone` has no rounds to count.
    pub fn frame(&mut self, frame: &mut Frame, step: &Step, alone: bool) -> Option<Verdict> {
        backdrop::still(frame);
        let go_on = |done: bool| done.then_some(Verdict::Reply(Reply::Continue));
        match (self, step) {
            (Self::Document(document), Step::Consent(_)) => document.consent(frame),
            (Self::Document(document), _) => go_on(document.debrief(frame)),
            (Self::Titled { title, document, until_s }, Step::Waiting(_)) => {
                document.rest(frame, title, (*until_s - frame.time_s).ceil() as u32);
                None
            }
            (Self::Titled { title, document, .. }, _) => go_on(document.instructions(frame, title)),
            (Self::Question(page), Step::Question { heading, number, of, .. }) => {
                page.frame(frame, heading, (*number, *of)).map(Verdict::Reply)
            }
            (Self::Plain(page), Step::Lobby(label)) => go_on(lobby::ready(frame, page, *label, alone)),
            (Self::Trials(page, intervals), Step::Lobby(label)) => {
                let (title, words) = trial::introduction(frame, *intervals);
                go_on(lobby::ready_for(frame, page, label.activity, &title, &words))
            }
            (Self::Judgement(page), Step::Question { question, .. }) => {
                page.frame(frame, &question.text).map(Verdict::Reply)
            }
            (Self::Farewell(page), _) => page.frame(frame).then_some(Verdict::Close),
            (Self::Unseated(title, words), _) => {
                patience(frame, title, words);
                None
            }
            (Self::Plain(page), Step::Waiting(wait)) => {
                page.begin(frame, Arrows::Neither);
                if page.age_s(frame) > GUARD_S {
                    waiting(frame, *wait);
                }
                None
            }
            _ => None,
        }
    }
}

fn waiting(frame: &mut Frame, wait: Wait) {
    let (title, words) = match wait {
        Wait::Partner => ("wait.partner", "wait.partner_text"),
        Wait::Absent => ("wait.absent", "wait.absent_text"),
        Wait::Paused => ("wait.paused", "wait.paused_text"),
        Wait::Storage => ("wait.storage", "wait.storage_text"),
    };
    patience(frame, title, words);
}

/// What shows while there is no step.
pub fn stalled(frame: &mut Frame, standing: &Standing) {
    match standing {
        Standing::Joining => patience(frame, "wait.connecting", "wait.connecting_text"),
        Standing::Rejoining => patience(frame, "wait.reconnecting", "wait.reconnecting_text"),
        _ => patience(frame, "wait.server", "wait.server_text"),
    }
}

/// A card with no button. Its title and its words are given by their keys.
fn patience(frame: &mut Frame, title: &str, words: &str) {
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
        let layout = Layout::Page { title: "Rest".into(), text: "Look away.".into(), wait_s: 2 };
        for (step, goes_on) in [(Step::Waiting(Wait::Paused), false), (Step::Debrief(String::new()), true)] {
            let (mut rig, mut page) = (Rig::default(), StepPage::new(&step, &layout, 0.0));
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
