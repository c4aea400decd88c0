//! How a step is set out. Programs match [`Step`](super::message::Step) exhaustively, so each new kind of page is one of
//! those steps with a layout beside it, and a program that ignores the layout still gets through.

use serde::{Deserialize, Serialize};

use super::message::Parting;
use super::question::{Question, Response};

/// A question, and how its scale is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The question.
    pub question: Question,
    /// Whether its scale is a slider, which has no position until one is chosen.
    pub slider: bool,
}

/// What a step's page has besides the step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// Nothing.
    #[default]
    Plain,
    /// For `Step::Question`, whose question is the first item. Several items are all scales, and make a grid. It takes
    /// `Reply::Answers` for all of them, or `Reply::Answer` for the first.
    Items {
        /// The questionnaire's instructions, or nothing.
        instructions: String,
        /// At least one, and at most [`MOST_ROWS`].
        items: Vec<Item>,
    },
    /// A page of instructions or a break: `Step::Waiting` until the break is over, and then `Step::Debrief`.
    Page {
        /// Its title.
        title: String,
        /// Its text.
        text: String,
        /// What was left of the break when this was sent.
        wait_s: u32,
    },
    /// For a threshold trial of this many intervals. `Step::Lobby` explains the task, and `Step::Question` has two
    /// choices, of which one key takes either.
    Trial {
        /// 1 or 2.
        intervals: u32,
    },
    /// For `Step::Waiting`: the link and the frame rate are being measured, before any session.
    Screening,
    /// For `Step::Waiting`: the participant is in the waiting room, and in no session yet.
    WaitingRoom,
    /// For `Step::Done`.
    Farewell {
        /// How it came to that.
        exit: Exit,
        /// The plan's completion code or address for that.
        completion: Option<String>,
    },
}

/// A way for someone's part to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Exit {
    /// They played every round.
    Finished,
    /// Their session ended early, through no act of theirs.
    Released,
    /// They did not consent.
    Declined,
    /// They chose to stop.
    Stopped,
    /// Their seat was freed, or they did nothing for too long.
    Dismissed,
    /// Their link or their computer did not pass the plan's screening.
    ScreenedOut,
    /// No session was left for them.
    Unpaired,
}

impl Exit {
    /// Each with its name in plans.
    pub const NAMED: [(&str, Self); 7] = [
        ("finished", Self::Finished),
        ("released", Self::Released),
        ("declined", Self::Declined),
        ("stopped", Self::Stopped),
        ("dismissed", Self::Dismissed),
        ("screened_out", Self::ScreenedOut),
        ("unpaired", Self::Unpaired),
    ];

    /// The usual one of a parting.
    pub fn of(parting: Parting) -> Self {
        match parting {
            Parting::Finished => Self::Finished,
            Parting::Declined => Self::Declined,
            Parting::Stopped => Self::Stopped,
            Parting::Dismissed => Self::Dismissed,
        }
    }
}

/// The most items in a grid whose scales are alike, so that their labels stand once, at the top.
pub const MOST_ROWS: usize = 6;
/// The most in one whose items each have their own labels.
pub const MOST_LABELLED_ROWS: usize = 4;

impl Layout {
    /// Each item's id and its answer as it is recorded, if there is one response for each and all are accepted.
    pub fn accept(&self, responses: &[(Response, u32)]) -> Option<Vec<(&str, Option<String>)>> {
        let Self::Items { items, .. } = self else { return None };
        let accepted = items.iter().zip(responses).map(|(Item { question, .. }, (response, _))| {
            Some((question.id.as_str(), question.accept(response).ok()?))
        });
        accepted.collect::<Option<_>>().filter(|_| items.len() == responses.len())
    }
}
