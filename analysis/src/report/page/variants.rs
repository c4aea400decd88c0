//! What the page says of versions that were kept apart, and of what `--merge` put together.

use maud::{Markup, html};
use snapback_study::entries::rules;

use super::Section;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::study::Study;
use crate::report::table::{Table, row};
use crate::report::words::joined;

/// The oldest and the newest version of the rules in these groups, if they differ.
fn span<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Option<(u32, u32)> {
    let versions: Vec<u32> = groups.into_iter().flat_map(Group::rules_versions).collect();
    Some((*versions.iter().min()?, *versions.iter().max()?)).filter(|(oldest, newest)| oldest < newest)
}

/// Whether the study's groups differ by version.
pub(super) fn kept_apart(study: &Study) -> bool {
    !study.merged && span(&study.groups).is_some()
}

/// Why versions are analysed apart, if any are.
pub(super) fn why_apart(study: &Study) -> Markup {
    html! {
        @if let Some((oldest, newest)) = span(&study.groups).filter(|_| kept_apart(study)) {
            p.warning {
                "These rounds were made under different versions of Snapback's rules (" code { "rules_version" } " "
                (oldest) " to " (newest) "), whose numbers do not mean the same, so they are analysed apart: "
                (rules::differences(oldest, newest)) ". " code { "--merge" } " analyses them together."
            }
        }
    }
}

/// How the parts of a merged group differ.
pub(super) fn merged(group: &Group, output: &mut Output) -> Option<Section> {
    let [first, _, ..] = &group.variants[..] else { return None };
    let rows = group.variants.iter().enumerate().map(|(index, variant)| {
        let differences = (index > 0).then(|| variant.differences_from(first).join("; "));
        row![
            index + 1,
            joined(&variant.plans),
            f64::from(variant.rules_version()),
            variant.sessions.len(),
            differences
        ]
    });
    let columns = vec![
        ("part", "Part"),
        ("plan", "Plan"),
        ("rules_version", "Rules version"),
        ("sessions", "Sessions"),
        ("differences", "How it differs from part 1"),
    ];
    let body = html! {
        p.warning {
            code { "--merge" } " has put together data that has the same factors, and differs as below. The design that "
            "is described here is that of part 1."
            @if let Some((oldest, newest)) = span([group]) { " Of the rules, " (rules::differences(oldest, newest)) "." }
        }
        (output.table("Merged parts", &Table { name: "merged", columns, rows: rows.collect() }))
    };
    Some(Section { title: "What was merged", body })
}

/// The same, as a sentence of the methods.
pub(super) fn sentence(group: &Group) -> Option<String> {
    let (first, others) = group.variants.split_first()?;
    if others.is_empty() {
        return None;
    }
    let differences: Vec<String> =
        others.iter().flat_map(|variant| variant.differences_from(first)).collect();
    Some(format!(
        "We pooled these with sessions that had the same factors and differed as follows: {}.",
        differences.join("; ")
    ))
}
