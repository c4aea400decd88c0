//! Made-up answers, for a rehearsal of the analysis. They have the shape of real ones, and no effect of any condition but those
//! that are planted. A threshold trial's answer depends on what was played.

use std::sync::Arc;

use snapback_shared::client::{Client, Player};
use snapback_shared::protocol::question::{Form, Question, Response};
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::random::{Stream, derive};
use snapback_shared::settings::Settings;
use snapback_shared::time::Micros;
use snapback_study::plan::{Accepted, Details, Plan};
use snapback_study::threshold::JUDGEMENT;

use crate::mock_effect::MockEffect;
use crate::mock_observer::Observer;

/// One respondent in this many fails every attention check.
const ONE_CARELESS_IN: u32 = 10;
/// The SDs of what makes up an answer, as shares of its range: the respondent, the occasion and the item.
const SPREADS: [f64; 3] = [0.12, 0.15, 0.10];
const TEXT: &str = "A made-up answer.";

/// A player whose surveys are filled in for it. The player itself never sees the plan.
pub(crate) struct Respondent<P> {
    pub player: P,
    pub plan: Arc<Plan>,
    pub seed: u64,
    pub observer: Option<Observer>,
    pub effects: Vec<MockEffect>,
    /// Its seat's settings in each round that counts.
    pub rounds: Vec<Settings>,
    /// Which of those it was last asked to be ready for.
    pub latest: Option<usize>,
    /// From 0.
    pub visit: u32,
}

impl<P> Respondent<P> {
    /// From 0 to 1. The items of a subscale share all but their own noise, so that it is reliable.
    fn level(&self, question: &Question, occasion: u64) -> f64 {
        let details = self.plan.flow.details_of(question);
        let construct = details.subscale.as_ref().unwrap_or(&question.id);
        let draws = [
            ("respondent", construct, 0),
            ("occasion", construct, occasion),
            ("item", &question.id, occasion),
        ];
        let draws =
            draws.map(|(part, name, index)| Stream::new(derive(self.seed, part, 0), name, index).normal());
        let deviation: f64 = draws.iter().zip(SPREADS).map(|(draw, spread)| draw * spread).sum();
        let deviation = if details.reverse { -deviation } else { deviation };
        (0.5 + deviation + self.planted(question)).clamp(0.0, 1.0)
    }

    fn planted(&self, question: &Question) -> f64 {
        let Some(seat) = self.latest.and_then(|round| self.rounds.get(round)) else { return 0.0 };
        let sd = SPREADS.iter().map(|spread| spread * spread).sum::<f64>().sqrt();
        self.effects.iter().map(|effect| sd * effect.shift(&self.plan, question, seat)).sum()
    }

    fn respond(&self, question: &Question, occasion: u64) -> Response {
        let details = self.plan.flow.details_of(question);
        let level = self.level(question, occasion);
        let mut dice = Stream::new(self.seed, &question.id, occasion);
        let options: Vec<Response> = match &question.form {
            Form::Scale { labels: points, .. } | Form::Single(points) => (0..points.len())
                .step_by(details.step.unwrap_or(1) as usize)
                .map(|point| Response::Chosen(vec![point]))
                .collect(),
            Form::Multiple(choices) => {
                let sure = dice.below(choices.len() as u32) as usize;
                vec![Response::Chosen(
                    (0..choices.len()).filter(|&choice| choice == sure || dice.below(3) == 0).collect(),
                )]
            }
            &Form::Number { min, max } => {
                let exact = min + level * (max - min);
                let number = if max - min >= 5.0 { exact.round() } else { (100.0 * exact).round() / 100.0 };
                vec![Response::Number(number.clamp(min, max))]
            }
            Form::Text => vec![Response::Text(TEXT.into())],
        };
        let usual = options[((level * options.len() as f64) as usize).min(options.len() - 1)].clone();
        let is_careless = details.is_attention_check()
            && Stream::new(self.seed, "attention", 0).below(ONE_CARELESS_IN) == 0;
        // Nobody would take the seat of one who was screened out.
        let fits = |response: &Response| {
            question.accept(response).is_ok_and(|answer| {
                self.plan.flow.lets_pass(question, answer.as_deref())
                    && details
                        .expect
                        .as_ref()
                        .is_none_or(|expected| (answer.as_ref() == Some(expected)) != is_careless)
            })
        };
        let mut candidates = [usual.clone()].into_iter().chain(options).chain(named_in(question, details));
        candidates.find(fits).unwrap_or(usual)
    }
}

/// Responses that a check or a rule of eligibility may want.
fn named_in(question: &Question, details: &Details) -> Vec<Response> {
    if let Form::Multiple(choices) = &question.form {
        return (0..choices.len()).map(|choice| Response::Chosen(vec![choice])).collect();
    }
    let mut numbers: Vec<Option<f64>> = vec![details.expect.as_ref().and_then(|text| text.parse().ok())];
    match &details.eligible {
        Some(Accepted::Among(answers)) => numbers.extend(answers.iter().map(|text| text.parse().ok())),
        Some(Accepted::Within { min, max }) => numbers.extend([*min, *max]),
        None => {}
    }
    numbers.into_iter().flatten().map(Response::Number).collect()
}

impl<P: Player> Player for Respondent<P> {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some(observer) = &mut self.observer {
            observer.watch(client);
        }
        if let Some((_, Step::Ready { round, .. })) = client.step() {
            self.latest = (!round.practice).then(|| round.number as usize - 1);
        }
        if let Some((key, step)) = client.step()
            && let Some(&question) = step.questions().first()
        {
            let judged =
                self.observer.as_mut().filter(|_| question.id == JUDGEMENT).and_then(Observer::judge);
            let is_background = self.plan.flow.survey_of(&question.id) == Some("background");
            let visit = if is_background { 0 } else { u64::from(self.visit) << 32 };
            let occasion = visit + client.round().map_or(0, |round| round.attempt.into());
            let response = judged.unwrap_or_else(|| self.respond(question, occasion));
            client.reply(key, Reply::answer(response, 0));
        }
        self.player.frame(now, client)
    }

    fn think(&mut self) {
        self.player.think();
    }
}
