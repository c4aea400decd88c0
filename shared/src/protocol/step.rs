//! Where a participant is, from consent to their last page, and what they reply. The server decides each step, and a
//! client shows it.

use serde::{Deserialize, Serialize};

use super::question::{Question, Response};
use crate::sim::mode::Mode;

/// Tells one showing of a step from every other, so that a reply that is sent twice counts once.
pub type StepKey = u64;

/// The most items in a grid whose scales are alike, so that their labels stand once, at the top.
pub const MOST_ROWS: usize = 6;
/// The most in one whose items each have their own labels.
pub const MOST_LABELLED_ROWS: usize = 4;

/// What a participant is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// The consent text. To go on is to agree, and to stop is to decline.
    Consent(String),
    /// Their link and their frame rate are being measured.
    Screening,
    /// They are in the waiting room, and in no session yet.
    Queueing(Queue),
    /// A page of a survey.
    Questions(Questions),
    /// A page to read.
    Instructions {
        /// Its title.
        title: String,
        /// Its text.
        text: String,
    },
    /// A page that cannot be left yet. When its time is up, it comes again as instructions.
    Break {
        /// Its title.
        title: String,
        /// Its text.
        text: String,
        /// What was left of it when this was sent.
        left_s: u32,
    },
    /// The tutorial, which the client plays by itself.
    Tutorial(Syllabus),
    /// They are asked whether they are ready.
    Ready {
        /// For which round.
        round: RoundLabel,
        /// If that begins a threshold task's trials, how many intervals each has.
        intervals: Option<u32>,
    },
    /// Nothing to do for now.
    Waiting(Wait),
    /// A round is on.
    Playing,
    /// The question after a threshold trial. It has two choices, of which one key takes either.
    Judgement {
        /// The question.
        question: Question,
        /// How many intervals the trial had.
        intervals: u32,
    },
    /// Whether that answer was right. It goes away by itself.
    Feedback {
        /// Whether it was.
        right: bool,
    },
    /// The last page to read.
    Debrief(String),
    /// Their part is over.
    End {
        /// How it came to that.
        exit: Exit,
        /// Why they got no seat, if that is how.
        cause: Option<Cause>,
        /// The plan's completion code or address for that.
        completion: Option<String>,
        /// The visit that is still to come, if one is.
        next_visit: Option<NextVisit>,
    },
}

/// What a last page says of someone's next visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextVisit {
    /// Counted from 1.
    pub number: u32,
    /// How many the study has.
    pub of: u32,
    /// Whether the page offers to begin it. It does only when it is opened again, lest people go straight on.
    pub is_offered: bool,
}

/// One page of a survey.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Questions {
    /// Which survey it is part of, in words.
    pub heading: String,
    /// The first item's place in the survey, from 1.
    pub number: u32,
    /// How many questions the survey has.
    pub of: u32,
    /// The questionnaire's instructions, or nothing.
    pub instructions: String,
    /// At most [`MOST_ROWS`]. Several are all scales, and make a grid.
    pub items: Vec<Item>,
}

/// A question, and how its scale is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The question.
    pub question: Question,
    /// If its scale is a slider.
    pub slider: Option<Slider>,
}

/// A scale that is drawn as a line, and has no position until one is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slider {
    /// Only every so-manyth point can be chosen.
    pub step: u32,
    /// Whether its handle shows the number.
    pub shows_number: bool,
}

impl Default for Slider {
    fn default() -> Self {
        Self { step: 1, shows_number: true }
    }
}

impl Item {
    /// How many points lie between two that can be chosen.
    pub fn step(&self) -> usize {
        self.slider.map_or(1, |slider| slider.step.max(1) as usize)
    }

    fn takes(&self, response: &Response) -> bool {
        let is_between_steps = matches!(response, Response::Chosen(chosen) if chosen.iter().any(|point| point % self.step() > 0));
        !is_between_steps && self.question.accept(response).is_ok()
    }
}

/// Which round of a session. It says nothing of the condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoundLabel {
    /// Whether it is one of the practice rounds.
    pub practice: bool,
    /// Counted from 1 among the practice rounds, or among the others.
    pub number: u32,
    /// How many of those there are.
    pub of: u32,
    /// What is to be done in it.
    pub activity: Mode,
}

/// What a seat is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// Another player, who is here but not ready.
    Partner,
    /// The same, in a session that ends by itself if they stop.
    PartnerOrEnd {
        /// How long they may do nothing.
        idle_s: u32,
    },
    /// A seat that is empty, or whose player has lost the connection.
    Absent,
    /// A partner who is away, in a session that then ends by itself.
    Away {
        /// What was left of the wait when this was sent.
        left_s: u32,
    },
    /// Someone from the waiting room, in the place of a partner who has left.
    Replacement {
        /// What was left of the wait when this was sent.
        left_s: u32,
    },
    /// The experimenter, who has paused the session.
    Paused,
    /// The server, which cannot write its record.
    Storage,
}

/// What a tutorial teaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Syllabus {
    /// Running, jumping and crouching.
    pub moves: bool,
    /// Dropping through a platform.
    pub platforms: bool,
    /// Jumping a pit.
    pub pits: bool,
    /// Being shot at.
    pub bullets: bool,
    /// A weapon that shoots straight.
    pub gun: bool,
    /// One with a scope.
    pub scope: bool,
    /// One whose shots fall.
    pub lob: bool,
    /// That there is a boss to reach.
    pub boss: bool,
}

impl Syllabus {
    /// The whole game.
    pub const ALL: Self = Self {
        moves: true,
        platforms: true,
        pits: true,
        bullets: true,
        gun: true,
        scope: true,
        lob: true,
        boss: true,
    };
}

/// What someone in the waiting room waits for, and how many seconds of that were left when they were told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Queue {
    /// Partners. When the time is up, they are sent away.
    Partner(u32),
    /// Partners. When the time is up, they get bots.
    PartnerOrBot(u32),
    /// A place, which comes free only if a session that is under way ends early.
    Place(u32),
    /// The study, which is paused or cannot store a new session.
    Held,
}

/// Why someone got no seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The study needs nobody more, or was ended.
    Full,
    /// They waited for as long as anyone is kept waiting.
    Waited,
    /// Their network did not pass the screening.
    Network,
    /// Their frame rate did not. Battery saving is a common reason, so they may try once more.
    FrameRate,
    /// It did not in that try either.
    FrameRateAgain,
}

impl Cause {
    /// Each of them.
    pub const ALL: [Self; 5] =
        [Self::Full, Self::Waited, Self::Network, Self::FrameRate, Self::FrameRateAgain];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "study_full",
            Self::Waited => "waited_too_long",
            Self::Network => "network",
            Self::FrameRate => "frame_rate",
            Self::FrameRateAgain => "frame_rate_twice",
        }
    }
}

/// A line that stands above whatever step is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Banner {
    /// They will be dismissed in so many seconds, unless they touch a key or the mouse.
    Idle(u32),
    /// No more rounds are played, because a partner has left.
    PartnerLeft,
    /// No more rounds are played, because the experimenter said so.
    Ended,
}

/// A way for someone's part to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Exit {
    /// They played every round.
    Finished,
    /// They played every round, but failed more attention checks than the plan allows.
    Inattentive,
    /// Their session ended early, through no act of theirs.
    Released,
    /// They did not consent.
    Declined,
    /// They chose to stop.
    Stopped,
    /// Their seat was freed, or they did nothing for too long.
    Dismissed,
    /// Their link or their computer did not pass the plan's screening, or their answers show that the study is not for them.
    ScreenedOut,
    /// No session was left for them.
    Unpaired,
}

impl Exit {
    /// Each of them.
    pub const ALL: [Self; 8] = [
        Self::Finished,
        Self::Inattentive,
        Self::Released,
        Self::Declined,
        Self::Stopped,
        Self::Dismissed,
        Self::ScreenedOut,
        Self::Unpaired,
    ];

    /// Its name in plans and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Inattentive => "inattentive",
            Self::Released => "released",
            Self::Declined => "declined",
            Self::Stopped => "stopped",
            Self::Dismissed => "dismissed",
            Self::ScreenedOut => "screened_out",
            Self::Unpaired => "unpaired",
        }
    }

    /// Whether they stayed for as long as their session had anything for them.
    pub fn stayed(self) -> bool {
        matches!(self, Self::Finished | Self::Inattentive | Self::Released)
    }
}

/// A participant's reply to a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// Agreed, done, ready or read.
    Continue,
    /// Answers to the step's questions from the first on, each with the milliseconds that it took. Any that are left
    /// are asked again.
    Answers(Vec<(Response, u32)>),
}

impl Reply {
    /// To the step's first question.
    pub fn answer(response: Response, took_ms: u32) -> Self {
        Self::Answers(vec![(response, took_ms)])
    }
}

impl Step {
    /// What it asks, in order.
    pub fn questions(&self) -> Vec<&Question> {
        match self {
            Self::Questions(page) => page.items.iter().map(|item| &item.question).collect(),
            Self::Judgement { question, .. } => vec![question],
            _ => Vec::new(),
        }
    }

    /// Whether it waits for the participant.
    pub fn needs_reply(&self) -> bool {
        self.takes(&Reply::Continue) || matches!(self, Self::Questions(_) | Self::Judgement { .. })
    }

    /// Whether this is a reply to it. The server ignores any other.
    pub fn takes(&self, reply: &Reply) -> bool {
        match reply {
            Reply::Continue => matches!(
                self,
                Self::Consent(_)
                    | Self::Instructions { .. }
                    | Self::Tutorial(_)
                    | Self::Ready { .. }
                    | Self::Debrief(_)
            ),
            Reply::Answers(answers) => match (self, &answers[..]) {
                (Self::Questions(Questions { items, .. }), _) => {
                    (1..=items.len()).contains(&answers.len())
                        && items.iter().zip(answers).all(|(item, (given, _))| item.takes(given))
                }
                (Self::Judgement { question, .. }, [(given, _)]) => question.accept(given).is_ok(),
                _ => false,
            },
        }
    }

    /// Whether it is shown only to someone whom a session has in its record.
    pub fn follows_enrolment(&self) -> bool {
        !matches!(self, Self::Consent(_) | Self::Screening | Self::Queueing(_) | Self::Waiting(Wait::Storage))
    }
}
