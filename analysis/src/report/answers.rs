//! The metrics that come from answers: each subscale, and each question that is no attention check.

use snapback_shared::protocol::question::{Form, Question};
use snapback_study::measures::{Rank, Topic};
use snapback_study::plan::{Design, Flow, Selection, Span, Subscale};

use super::design::Occasion;
use super::metric::{Metric, Ratio};
use super::words::joined;

/// Those of rounds and of blocks, and the closing ones where there are groups to compare.
pub(super) fn metrics(design: &Design) -> Vec<Metric> {
    let (flow, mut metrics) = (&design.flow, Vec::new());
    let mut subscales = flow.subscales();
    let compared =
        |survey| survey != "background" && (survey != "closing" || design.arrangement.group_count() > 1);
    for (_, question) in flow.questions().filter(|&(survey, _)| compared(survey)) {
        let (details, occasion) = (flow.details_of(question), || occasion(flow, question));
        let first_item =
            subscales.extract_if(.., |subscale| details.subscale.as_ref() == Some(&subscale.name));
        metrics.extend(first_item.map(|subscale| Metric { occasion: occasion(), ..of_subscale(subscale) }));
        let own = of_question(question).into_iter().filter(|_| details.expect.is_none());
        metrics.extend(own.map(|metric| match details.subscale {
            Some(_) => Metric {
                occasion: occasion(),
                topic: Topic::Further,
                rank: Rank::Plain,
                headline: false,
                ..metric
            },
            None => Metric { occasion: occasion(), ..metric },
        }));
    }
    for metric in &mut metrics {
        metric.help += match metric.occasion.0 {
            Span::Block => " Asked after a block.",
            Span::Session => " Asked at the end.",
            Span::Round | Span::Practice => "",
        };
        let only =
            metric.occasion.1.when.iter().map(|(key, values)| format!("{key} = {}", values.join(" or ")));
        metric.help.extend(
            Some(joined(only))
                .filter(|only| !only.is_empty())
                .map(|only| format!(" Asked only with {only}.")),
        );
    }
    metrics
}

/// A question's. Its `rounds` and `blocks` are positions, which do not tell its conditions.
pub(super) fn occasion(flow: &Flow, question: &Question) -> Occasion {
    let when = flow.details_of(question).selection.when.clone();
    Occasion(flow.span_of(&question.id), Selection { when, ..Selection::default() })
}

fn of_subscale(subscale: Subscale) -> Metric {
    let (key, title) =
        (format!("q_{}", subscale.name), format!("Subscale: {}", subscale.name.replace('_', " ")));
    let (help, (low, high)) = (subscale.describe(), subscale.ends);
    let questions = subscale.items.iter().map(|(id, _)| id.clone()).collect();
    let metric = Metric::new(&key, &title, &format!("Score ({low} to {high})"), move |played| {
        Ratio::of(subscale.mean(|id| played.answer(id)))
    });
    Metric {
        headline: true,
        scale: Some((low, high)),
        questions,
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
            vec![Metric { scale: Some(ends), ..metric }]
        }
        Form::Number { .. } => vec![from_answer(&key, &format!("Answer: {name}"), "Answer", number())],
        Form::Single(choices) | Form::Multiple(choices) => {
            let shares = choices.iter().enumerate().map(|(index, choice)| {
                let (form, wanted) = (question.form.clone(), choice.clone());
                let read = Box::new(move |answer: &str| Ratio::percent(chose(&form, answer, &wanted), 1));
                let (key, title) = (format!("{key}_choice_{}_pct", index + 1), format!("{name}: {choice}"));
                let share = from_answer(&key, &title, "Share of answers (%)", read);
                Metric { rank: Rank::Plain, headline: false, scale: Some((0.0, 100.0)), unit: "%", ..share }
            });
            shares.collect()
        }
        Form::Text => Vec::new(),
    }
}

/// Whether a recorded answer has this choice.
pub(super) fn chose(form: &Form, answer: &str, choice: &str) -> bool {
    answer == choice
        || matches!(form, Form::Multiple(_)) && format!("; {answer}; ").contains(&format!("; {choice}; "))
}
