//! A scripted person, who goes through `plan.toml` and keeps a diary of the steps that they were shown.

use std::sync::{Arc, Mutex, MutexGuard};

use snapback_shared::client::view::{Controls, Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::{Reply, Step, StepKey};
use snapback_shared::time::{MS, Micros};

/// The plan that the script knows the answers to.
pub const PLAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/plan.toml");
/// An answer that a spreadsheet would run.
pub const FORMULA: &str = "=SUM(A1:A9)+cmd|' /C calc'!A0";
/// How long every answer is said to take.
pub const TOOK_MS: u32 = 1234;

/// What `name` writes after each round.
pub fn comment(name: &str) -> String {
    format!("{name} said \"laggy, très\",\nthen 遅い and بطيء 🎮 <b>")
}

/// What a person has seen, and where they dawdle.
#[derive(Default)]
pub struct Diary {
    /// Each step as it came, and `in play` when a round's controls began to count.
    pub steps: Vec<String>,
    /// The step to which they give no reply.
    pub dawdles_at: Option<String>,
    shown: Option<StepKey>,
    ratings: usize,
    view: View,
}

/// A person. Clones are the same person.
#[derive(Clone)]
pub struct Script {
    name: String,
    diary: Arc<Mutex<Diary>>,
}

fn name_of(step: &Step) -> String {
    match step {
        Step::Consent(_) => "consent".into(),
        Step::Screening => "screening".into(),
        Step::Queueing(_) => "queueing".into(),
        Step::Questions(_) | Step::Judgement { .. } => step.questions()[0].id.clone(),
        Step::Instructions { title, .. } | Step::Break { title, .. } => title.clone(),
        Step::Tutorial(_) => "tutorial".into(),
        Step::Ready { round, .. } if round.practice => "practice".into(),
        Step::Ready { round, .. } => format!("round {}", round.number),
        Step::Waiting(why) => format!("waiting: {why:?}"),
        Step::Playing => "playing".into(),
        Step::Feedback { right } => format!("right: {right}"),
        Step::Debrief(_) => "debrief".into(),
        Step::End { exit, .. } => format!("done: {exit:?}"),
    }
}

impl Script {
    /// Someone who replies at once to every step but one.
    pub fn new(name: &str, dawdles_at: Option<&str>) -> Self {
        let diary = Diary { dawdles_at: dawdles_at.map(Into::into), ..Diary::default() };
        Self { name: name.into(), diary: Arc::new(Mutex::new(diary)) }
    }

    /// Their diary.
    pub fn diary(&self) -> MutexGuard<'_, Diary> {
        self.diary.lock().unwrap()
    }

    /// Whether this is the last step that they were shown.
    pub fn is_at(&self, step: &str) -> bool {
        self.diary().steps.last().is_some_and(|last| last == step)
    }

    /// Has them reply to the step that they dawdle at, and dawdle at `next`.
    pub fn go_on(&self, next: Option<&str>) {
        self.diary().dawdles_at = next.map(Into::into);
    }

    /// Their ratings rise by one each time, from 1.
    fn answer(&self, question: &str, diary: &mut Diary) -> Response {
        match question {
            "age" => Response::Number(23.5),
            "genres" => Response::Chosen(vec![1, 2]),
            "smooth" => {
                diary.ratings += 1;
                Response::Chosen(vec![diary.ratings - 1])
            }
            "comment" => Response::Text(comment(&self.name)),
            "hand" => Response::Chosen(vec![1]),
            "wish" => Response::Text(FORMULA.into()),
            _ => Response::Skipped,
        }
    }
}

impl Player for Script {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        let (diary, next) = (&mut *self.diary(), now + 16 * MS);
        let Some((key, step)) = client.step() else { return next };
        let name = name_of(step);
        if diary.shown.replace(key) != Some(key) {
            diary.steps.push(name.clone());
        }
        match step {
            Step::Playing => {
                // Someone who touches nothing is not analysed.
                client.control(now, Controls { held: Buttons::LEFT, ..Controls::default() });
                let in_play = client.view(now, &mut diary.view) && diary.view.phase == Phase::Playing;
                if in_play && diary.steps.last() == Some(&name) {
                    diary.steps.push("in play".into());
                }
            }
            _ if !step.needs_reply() => {}
            _ if diary.dawdles_at == Some(name.clone()) => {}
            Step::Questions(_) => client.reply(key, Reply::answer(self.answer(&name, diary), TOOK_MS)),
            _ => client.reply(key, Reply::Continue),
        }
        next
    }
}
