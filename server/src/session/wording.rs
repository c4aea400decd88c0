//! The steps that show a plan's surveys and pages, in the study's language.

use std::sync::Arc;

use snapback_shared::language::Catalogue;
use snapback_shared::protocol::step::{Questions, Step};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::PageVisit;
use snapback_study::plan::{Page, Plan};
use snapback_study::procedure::{Asking, Part, Procedure};

pub(super) struct Wording {
    plan: Arc<Plan>,
    catalogue: Catalogue,
    /// Whether every round that is rated is a clip.
    rates_clips: bool,
}

impl Wording {
    pub(super) fn new(plan: Arc<Plan>, procedure: &Procedure) -> Self {
        Self {
            catalogue: plan.flow.language.catalogue(),
            rates_clips: procedure.counted().iter().all(|round| !round.label.activity.rules().hero),
            plan,
        }
    }

    pub(super) fn questions(&self, asking: &Asking) -> Step {
        let Asking { part, number, of, mut instructions, items, tries_left, .. } = asking.clone();
        let heading = match part {
            Part::Background => "survey.background",
            Part::AfterRound if self.rates_clips => "survey.after_clip",
            Part::AfterRound => "survey.after_round",
            Part::AfterBlock => "survey.after_block",
            Part::Closing => "survey.closing",
            Part::Judgement => {
                return Step::Judgement {
                    question: items[0].question.clone(),
                    intervals: self.plan.trial_length() as u32,
                };
            }
        };
        let heading = self.catalogue.line(heading).to_string();
        if let Some(count) = tries_left {
            instructions = self.catalogue.fill("survey.try_again", &[("count", &count)]);
        }
        Step::Questions(Questions { heading, number, of, instructions, items })
    }

    pub(super) fn page(&self, visit: PageVisit) -> &Page {
        &self.plan.flow.pages[visit.page as usize - 1]
    }

    /// The seconds that are left of a break that has been shown for so long.
    pub(super) fn break_left_s(&self, visit: PageVisit, shown: Micros) -> u32 {
        self.page(visit).wait_s.saturating_sub((shown / SECOND) as u32)
    }

    /// A page that has been shown for so long.
    pub(super) fn reading(&self, visit: PageVisit, shown: Micros) -> Step {
        let page = self.page(visit);
        let usual_title = if page.wait_s > 0 { "page.break" } else { "page.instructions" };
        let title = match &page.title {
            _ if visit.follows_wrong_answer() => self.catalogue.line("page.read_again").to_string(),
            Some(title) => title.clone(),
            None => self.catalogue.line(usual_title).to_string(),
        };
        let text = page.text.clone();
        match self.break_left_s(visit, shown) {
            0 => Step::Instructions { title, text },
            left_s => Step::Break { title, text, left_s },
        }
    }
}
