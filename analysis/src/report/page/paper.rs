//! The sections of the main page that follow the findings: their curves, their tests, and those as sentences.

use maud::{Markup, html};

use super::{Section, setup};
use crate::report::design::Role;
use crate::report::grid::Grid;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::{analysis, apa, curves, leading};

/// The main page has the curves of so many ratings. The appendix has them all.
const MOST_CURVES: usize = 3;

/// The sections' parts, one for each role that has any.
#[derive(Default)]
pub(super) struct Paper {
    curves: Vec<Markup>,
    tests: Vec<Markup>,
    sentences: Vec<Markup>,
}

impl Paper {
    /// Takes in the grids of a role's findings. `earlier` are the roles whose results precede them.
    pub(super) fn add(
        &mut self,
        group: &Group,
        role: usize,
        findings: &[&Grid],
        earlier: &[&Role],
        output: &mut Output,
    ) {
        let whose = html! { @if let Some(seats) = setup::seats(group, role) { h4 { "For " (seats) } } };
        let half_points = curves::half_points(findings);
        if !half_points.rows.is_empty() {
            let ratings = findings.iter().filter(|grid| curves::half_a_point(grid).is_some());
            self.curves.push(html! {
                (whose)
                (output.paper_table("The latency at which a rating has changed by half a point", &half_points))
                div.figures {
                    @for (grid, chart) in ratings.filter_map(|grid| Some((grid, curves::chart(grid)?))).take(MOST_CURVES) {
                        (output.figure(&format!("{}-curve", grid.metric.key), &chart, ""))
                    }
                }
            });
        }
        let tested: Vec<&Grid> = findings.iter().copied().filter(|grid| leading::is_tested(grid)).collect();
        let descriptives =
            output.paper_table("Means by condition, over sessions", &analysis::descriptives(findings));
        let tests = output.paper_table("Tests of the findings", &leading::table("tests", &tested, earlier));
        self.tests.push(html! { (whose) (tests) details.screen-only { summary { "Means and SDs by condition" } (descriptives) } });
        if !tested.is_empty() {
            let link = output.file(&apa::table(&tested, earlier));
            self.sentences.push(html! {
                (whose)
                div.methods {
                    @for grid in &tested { p { @for sentence in apa::of_effects(grid, earlier) { (sentence.html()) " " } } }
                }
                p.note.screen-only { "These, and one for each contrast, are in " (link) "." }
            });
        }
    }

    pub(super) fn sections(self) -> Vec<Section> {
        let openings = [
            (
                "Curves",
                "Each change is from the lowest latency, and is given only where the trend with latency is significant, with \
                 Bonferroni's correction for the rating's lines. Between the latencies played, a curve is a guess at a smooth shape, which no interval allows for.",
                self.curves,
            ),
            (
                "Tests",
                "An ANOVA's degrees of freedom are corrected by Greenhouse and Geisser's method, and a mixed model's are Satterthwaite's.",
                self.tests,
            ),
            ("Draft results", "The same tests, in APA style.", self.sentences),
        ];
        let filled = openings.into_iter().filter(|(.., parts)| !parts.is_empty());
        filled
            .map(|(title, opening, parts)| Section {
                title,
                body: html! { p.note { (opening) } @for part in parts { (part) } },
            })
            .collect()
    }
}
