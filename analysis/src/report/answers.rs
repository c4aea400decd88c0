//! The metrics that come from answers: each subscale, and each question that is no attention check.

use snapback_shared::protocol::question::{Form, Question};
use snapback_study::measures::{Rank, Topic};
use snapback_study::plan::{Design, Flow, Selection, Span, Subscale};

use super::design::Occasion;
use super::metric::{Exported, Metric, Ratio};
use super::words::{Words, joined};

/// Those of all that is asked after play.
pub(super) fn metrics(design: &Design) -> Vec<Metric> {
    let flow = &design.flow;
    let mut metrics = Vec::new();
    let mut subscales = flow.subscales();
    for (_, question) in flow.questions().filter(|&(survey, _)| survey != "background") {
        let details = flow.details_of(question);
        let occasion = occasion(flow, question);
        // A subscale comes before its first item.
        for subscale in subscales.extract_if(.., |subscale| details.subscale.as_ref() == Some(&subscale.name))
        {
            metrics.push(following(flow, &details.selection, asked_on(&occasion, of_subscale(subscale))));
        }
        if details.expect.is_some() {
            continue;
        }
        for mut metric in of_question(question) {
            if details.subscale.is_some() {
                metric.topic = Topic::Further;
                metric.rank = Rank::Plain;
                metric.headline = false;
            }
            metrics.push(following(flow, &details.selection, asked_on(&occasion, metric)));
        }
    }
    metrics
}

/// A metric of a question that may be a follow-up. One that goes by an answer about play is given by other people in each
/// condition, and so is no finding.
fn following(flow: &Flow, selection: &Selection, mut metric: Metric) -> Metric {
    if selection.ask_if.is_empty() {
        return metric;
    }
    metric.is_follow_up = true;
    metric.help += &format!(" Asked only if {}.", selection.describe_answers());
    if selection.ask_if.keys().any(|id| flow.survey_of(id) != Some("background")) {
        metric.help += " Who was asked can differ by condition, so a difference need not be its effect.";
        metric.headline = false;
        metric.rank = Rank::Plain;
    }
    metric
}

/// A metric with its occasion, which its help then tells.
fn asked_on(occasion: &Occasion, mut metric: Metric) -> Metric {
    metric.help += match occasion.span {
        Span::Block => " Asked after a block.",
        Span::Session => " Asked at the end.",
        Span::Round | Span::Practice => "",
    };
    let settings = occasion.selection.when.iter();
    let only = joined(settings.map(|(key, values)| {
        format!("{} {}", Words::Either.name(&key.replace('.', "_")), values.join(" or "))
    }));
    if !only.is_empty() {
        metric.help += &format!(" Asked only with {only}.");
    }
    Metric { occasion: occasion.clone(), ..metric }
}

/// A question's. Its `rounds` and `blocks` are positions, which do not tell its conditions.
pub(super) fn occasion(flow: &Flow, question: &Question) -> Occasion {
    let when = flow.details_of(question).selection.when.clone();
    Occasion { span: flow.span_of(&question.id), selection: Selection { when, ..Selection::default() } }
}

fn of_subscale(subscale: Subscale) -> Metric {
    let key = format!("q_{}", subscale.name);
    let title = format!("Subscale: {}", subscale.name.replace('_', " "));
    let help = subscale.describe();
    let (low, high) = subscale.ends;
    let questions = subscale.items.iter().map(|(id, _)| id.clone()).collect();
    let metric = Metric::new(&key, &title, &format!("Score ({low} to {high})"), move |played| {
        Ratio::of(subscale.mean(|id| played.answer(id)))
    });
    Metric {
        headline: true,
        scale: Some((low, high)),
        questions,
        exported: Exported::mean(&key),
        ..metric.shown(Topic::Ratings, Rank::Main, &help)
    }
}

/// A rating or a number as it is; for choices, the share of answers that have each one.
fn of_question(question: &Question) -> Vec<Metric> {
    let key = format!("q_{}", question.id);
    let from_answer = |key: &str, title: &str, axis: &str, read: Box<dyn Fn(&str) -> Ratio>| {
        let id = question.id.clone();
        let metric = Metric::new(key, title, axis, move |played| {
            played.answer(&id).map_or_else(Ratio::default, &read)
        });
        Metric {
            headline: true,
            questions: vec![question.id.clone()],
            ..metric.shown(Topic::Ratings, Rank::Main, &format!("“{}”", question.text))
        }
    };
    let name = question.id.replace('_', " ");
    let number = || Box::new(|answer: &str| Ratio::of(answer.parse().ok()));
    match &question.form {
        Form::Scale { min, labels } => {
            let ends = (f64::from(*min), f64::from(*min) + labels.len() as f64 - 1.0);
            let axis = format!("Rating ({} to {})", ends.0, ends.1);
            let mut metric = from_answer(&key, &format!("Rating of {name}"), &axis, number());
            if let [low, .., high] = &labels[..]
                && !low.is_empty()
                && !high.is_empty()
            {
                metric.help += &format!(" {} is “{low}” and {} is “{high}”.", ends.0, ends.1);
            }
            vec![Metric { scale: Some(ends), exported: Exported::mean(&key), ..metric }]
        }
        Form::Number { .. } => vec![Metric {
            exported: Exported::mean(&key),
            ..from_answer(&key, &format!("Answer: {name}"), "Answer", number())
        }],
        Form::Single(choices) | Form::Multiple(choices) => {
            let shares = choices.iter().enumerate().map(|(index, choice)| {
                let form = question.form.clone();
                let wanted = choice.clone();
                let read = Box::new(move |answer: &str| Ratio::percent(form.has_chosen(answer, &wanted), 1));
                let key = format!("{key}_choice_{}_pct", index + 1);
                let title = format!("{name}: {choice}");
                let share = from_answer(&key, &title, "Share of answers (%)", read);
                Metric { rank: Rank::Plain, headline: false, scale: Some((0.0, 100.0)), unit: "%", ..share }
            });
            shares.collect()
        }
        Form::Text => Vec::new(),
    }
}
