//! How a step is set out. Programs match [`Step`](super::message::Step) exhaustively, so each new kind of page is one of
//! those steps with a layout beside it, and a program that ignores the layout still gets through.

use serde::{Deserialize, Serialize};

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
