//! Participants who play and answer at random, and keep a diary of what the server led them to believe.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use snapback_bots::Bot;
use snapback_shared::client::view::{Controls, Select, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::message::{AttemptId, Summary};
use snapback_shared::protocol::question::{Form, Question, Response};
use snapback_shared::protocol::step::{Reply, Step, StepKey, Wait};
use snapback_shared::random::Stream;
use snapback_shared::sim::{Outcome, Seat};
use snapback_shared::time::{MS, Micros, SECOND};

use crate::support::seeded::Dice;

/// An answer, as its giver remembers it.
#[derive(Debug)]
pub(crate) struct Given {
    pub question: String,
    pub value: Option<String>,
    /// The round that they had just seen played to its end.
    pub after: Option<AttemptId>,
    /// Whether they were then shown the next step.
    pub acknowledged: bool,
}

/// What one participant knows. It outlives their computer's crashes.
#[derive(Debug, Default)]
pub(crate) struct Diary {
    pub seat: Option<Seat>,
    /// Each answer's position here is sent as the time that it took, which tells it from all others.
    pub answers: Vec<Given>,
    /// The rounds that they saw end, and after which they were shown the next step.
    pub rounds: BTreeMap<AttemptId, Summary>,
}

/// Changes the controls now and then, to anything.
pub(crate) fn fidget(dice: &mut Stream, controls: &mut Controls) {
    (controls.pressed, controls.select) = (Buttons::NONE, None);
    if dice.one_in(10) {
        *controls = Controls {
            held: Buttons(dice.below(256) as u8).among(Buttons::HOLDABLE),
            pressed: dice.pick(&[Buttons::NONE, Buttons::JUMP, Buttons::FIRE, Buttons::RELOAD]),
            select: dice.one_in(4).then_some(Select::Next),
            pointer: Vec2::from_px(dice.between(0, 639), dice.between(0, 359)),
        };
    }
}

/// A response, and the value that the record must hold for it.
fn respond(dice: &mut Stream, question: &Question) -> (Response, Option<String>) {
    let (choice, number) = (dice.index(2), dice.below(1000));
    let text = format!("it's \"{number}\",\n\u{e9}").repeat(dice.pick(&[1, 120]));
    let (response, value) = match &question.form {
        _ if !question.required && dice.one_in(3) => return (Response::Skipped, None),
        Form::Scale { .. } => (Response::Chosen(vec![choice]), (choice + 1).to_string()),
        Form::Single(choices) => (Response::Chosen(vec![choice]), choices[choice].clone()),
        Form::Multiple(choices) => (Response::Chosen(vec![choice, 2]), format!("{}; c", choices[choice])),
        Form::Number { .. } => (Response::Number(number.into()), number.to_string()),
        Form::Text => (Response::Text(text.clone()), text),
    };
    (response, Some(value))
}

/// A participant, for as long as one run of their game lasts.
pub(crate) struct Sitter {
    diary: Rc<RefCell<Diary>>,
    bot: Option<Bot>,
    dice: Stream,
    controls: Controls,
    view: View,
    /// The step that the diary's last answers were to, and how many they are, until another is shown.
    answered: Option<(StepKey, usize)>,
}

impl Sitter {
    pub(crate) fn new(diary: Rc<RefCell<Diary>>, bot: Option<Bot>, dice: Stream) -> Self {
        Self { diary, bot, dice, controls: Controls::default(), view: View::default(), answered: None }
    }

    fn take_note(&mut self, client: &Client) {
        let mut diary = self.diary.borrow_mut();
        diary.seat = client.round().map(|round| round.seat).or(diary.seat);
        let Some((key, step)) = client.step().filter(|step| *step.1 != Step::Waiting(Wait::Storage)) else {
            return;
        };
        if let Some((_, count)) = self.answered.take_if(|answered| answered.0 != key) {
            diary.answers.iter_mut().rev().take(count).for_each(|given| given.acknowledged = true);
        }
        let ended = client.round().and_then(|round| Some((round.attempt, round.summary?)));
        diary.rounds.extend(ended.filter(|_| *step != Step::Playing));
    }

    fn reply(&mut self, client: &mut Client) {
        match client.step() {
            Some((key, step @ (Step::Questions(_) | Step::Judgement { .. }))) => {
                let (items, is_grid) = (step.questions(), matches!(step, Step::Questions(_)));
                let played = client
                    .round()
                    .filter(|round| round.summary.is_some_and(|end| end.outcome != Outcome::Interrupted));
                let after = played.map(|round| round.attempt);
                let answers = &mut self.diary.borrow_mut().answers;
                let (whole, mut responses) = (is_grid && !self.dice.one_in(4), Vec::new());
                for question in &items[..if whole { items.len() } else { 1 }] {
                    let (response, value) = respond(&mut self.dice, question);
                    responses.push((response, answers.len() as u32));
                    answers.push(Given { question: question.id.clone(), value, after, acknowledged: false });
                }
                self.answered = Some((key, responses.len()));
                client.reply(key, Reply::Answers(responses));
            }
            Some((key, step)) if step.needs_reply() => {
                client.reply(key, Reply::Continue);
            }
            _ => {}
        }
    }
}

impl Player for Sitter {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        self.take_note(client);
        if let Some(bot) = &mut self.bot {
            return bot.frame(now, client);
        }
        self.reply(client);
        if client.round().is_none_or(|round| round.summary.is_some()) {
            return now + Micros::from(self.dice.between(10, 400)) * MS;
        }
        fidget(&mut self.dice, &mut self.controls);
        client.control(now, self.controls);
        client.view(now, &mut self.view);
        now + SECOND / 30
    }
}
