//! How consistent each rater of clips is: on clips that came more than once, and on hidden references.

use std::collections::BTreeMap;

use super::group::Group;
use super::member::Member;
use super::table::{Table, Value, row};
use crate::stats::{self, Estimate};

/// The mean distance between two of these values.
fn mean_gap(values: &[f64]) -> Option<f64> {
    let later = |(index, first): (usize, &f64)| {
        values[index + 1..].iter().map(|second| (first - second).abs()).collect::<Vec<_>>()
    };
    stats::mean(values.iter().enumerate().flat_map(later))
}

/// One rater's cells for one question, if they answered it.
fn consistency(member: &Member, role: usize, metric: usize) -> Option<Vec<Value>> {
    let mut references = Vec::new();
    let mut clips = BTreeMap::<_, Vec<f64>>::new();
    for rating in member.ratings.iter().filter(|rating| rating.place.role == role && rating.metric == metric)
    {
        if rating.hidden_reference {
            references.push(rating.value);
        } else {
            clips.entry(rating.place).or_default().push(rating.value);
        }
    }
    let gaps: Vec<f64> = clips.values().filter_map(|values| mean_gap(values)).collect();
    let reference = Estimate::of(&references);
    let others = stats::mean(clips.values().flatten().copied());
    (reference.is_some() || others.is_some()).then(|| {
        row![
            gaps.len(),
            stats::mean(gaps.iter().copied()),
            references.len(),
            reference.map(|reference| reference.mean),
            reference.and_then(|reference| reference.sd),
            others,
        ]
    })
}

/// A row for each rater and question.
pub(super) fn table(group: &Group, role: usize) -> Table<'static> {
    let mut rows = Vec::new();
    for (index, metric) in group.metrics.iter().enumerate() {
        for session in &group.sessions {
            rows.extend(session.members.iter().filter_map(|member| {
                let head = row![&*metric.key, &*metric.title, &*session.label, member.person.seat + 1];
                Some([head, consistency(member, role, index)?].concat())
            }));
        }
    }
    let columns = vec![
        ("measure", ""),
        ("", super::table::BAND),
        ("session", "Session"),
        ("seat", "Seat"),
        ("repeated_clips", "Repeated clips"),
        ("repeat_gap", "Gap between repeats"),
        ("references", "Hidden references"),
        ("reference_mean", "Their mean"),
        ("reference_sd", "Their SD"),
        ("others_mean", "Other clips' mean"),
    ];
    Table { name: "raters", columns, rows }
}
