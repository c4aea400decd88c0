//! The end of a round.

use snapback_shared::protocol::message::Summary;
use snapback_shared::sim::Outcome;
use snapback_shared::sim::mode::Mode;

use super::{Choice, Ending, backdrop, menu};
use crate::Company;
use crate::paint::colour::GOLD;
use crate::paint::{Area, point};
use crate::scene::mode::presentation;
use crate::scene::presentation::Presentation;
use crate::sound::Effect;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, foot};

/// How long the boss's end is left in full view.
const FINALE_S: f64 = 1.6;
/// A study's last summary moves on by itself after this long.
const LINGER_S: f64 = 4.0;

/// What becomes of the session once the summary is dismissed.
pub(super) enum AfterSummary {
    Continue,
    End(Ending),
}

pub(super) struct SummaryPage {
    summary: Summary,
    mode: &'static Presentation,
    has_lives: bool,
    /// Without results, it says only that the round is over.
    shows_results: bool,
    ended_s: Option<f64>,
    announced: bool,
    page: Page,
}

impl SummaryPage {
    pub(super) fn new(summary: Summary, mode: Mode, shows_results: bool) -> Self {
        Self {
            summary,
            mode: presentation(mode),
            has_lives: !mode.rules().targets,
            shows_results,
            ended_s: None,
            announced: false,
            page: Page::after_play(),
        }
    }

    /// Draws it over the round's last view. Once it is dismissed, returns what follows.
    pub(super) fn frame(&mut self, frame: &mut Frame, choice: &Choice, last: bool) -> Option<AfterSummary> {
        let completed = self.summary.outcome == Outcome::Completed;
        let since_end_s = frame.time_s - *self.ended_s.get_or_insert(frame.time_s);
        let finale_s = if completed && self.has_lives { FINALE_S } else { 0.0 };
        if since_end_s < finale_s {
            return None;
        }
        let won = self.shows_results.then_some(completed);
        if !self.announced {
            self.announced = true;
            frame.play(if won == Some(true) { Effect::Success } else { Effect::Beep });
        }
        let title = frame.word(match self.summary.outcome {
            Outcome::Interrupted => "summary.interrupted",
            _ if !self.shows_results => "summary.over",
            Outcome::Completed => self.mode.completed,
            Outcome::TimeUp => "summary.time_up",
            Outcome::GameOver => "summary.game_over",
        });
        let room = if self.shows_results {
            frame.veil();
            let room = frame.card(&title, 400.0, 160.0);
            self.draw_results(frame, room);
            room
        } else {
            // The last view has the score and the lives in it.
            backdrop::still(frame);
            frame.card(&title, 400.0, 96.0)
        };
        self.page.begin(frame, Arrows::All);
        let offers = offers(frame, choice, won, last);
        let count = offers.len();
        let mut chosen = None;
        for (index, (label, next)) in offers.into_iter().enumerate() {
            let area = foot(room, index, count);
            let label = frame.word(label);
            if frame.is_covered() {
                Page::disabled(frame, area, &label);
            } else if self.page.button(frame, area, &label) {
                chosen = Some(next);
            }
        }
        let lingered = last && matches!(choice, Choice::Join { .. }) && self.page.age_s(frame) > LINGER_S;
        chosen.or(lingered.then_some(AfterSummary::Continue))
    }

    fn draw_results(&self, frame: &mut Frame, room: Area) {
        let Summary { played_s, kills, deaths, .. } = self.summary;
        let mut results = vec![(crate::paint::clock(played_s), "summary.time")];
        if let Some(label) = self.mode.kills {
            results.push((kills.to_string(), label));
            if self.has_lives {
                results.push((deaths.to_string(), "summary.deaths"));
            }
        }
        let middle = (results.len() - 1) as f32 / 2.0;
        for (index, (value, label)) in results.into_iter().enumerate() {
            let x = MIDDLE + 110.0 * (index as f32 - middle);
            frame.canvas.text(
                &value,
                point(x, room.y + 18.0),
                BODY.sized(22.0).bold().centred().tinted(GOLD),
            );
            frame.canvas.paragraph(
                &frame.word(label),
                Area::new(x - 53.0, room.y + 36.0, 106.0, 30.0),
                NOTE.centred(),
            );
        }
    }
}

/// The key of each button's label, and what follows it. `won` is `None` if that is not to be told.
fn offers(
    frame: &Frame,
    choice: &Choice,
    won: Option<bool>,
    last: bool,
) -> Vec<(&'static str, AfterSummary)> {
    let (Choice::Game(game) | Choice::Playground(game)) = choice else {
        return vec![("button.continue", AfterSummary::Continue)];
    };
    if game.company != Company::Alone && !last {
        return vec![("button.continue", AfterSummary::Continue)];
    }
    let again = if won != Some(false) { "summary.play_again" } else { "button.try_again" };
    let mut offers = vec![
        (again, AfterSummary::End(Ending::Then(choice.clone()))),
        ("summary.leave", AfterSummary::End(Ending::Over)),
    ];
    let levels = menu::levels(frame);
    let played =
        |name: &String| game.rounds.iter().flatten().any(|(key, value)| key == "level" && value == name);
    let next = levels.iter().rposition(|level| played(&level.name)).map(|index| index + 1);
    if matches!(choice, Choice::Game(_))
        && won == Some(true)
        && let Some(next) = next
        && next < levels.len()
    {
        let next_level = Choice::Game(menu::game(&levels, next, game.company));
        offers.insert(0, ("summary.next_level", AfterSummary::End(Ending::Then(next_level))));
    }
    offers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::rig::Rig;

    #[test]
    fn without_results_a_win_and_a_loss_look_and_sound_alike() {
        let drawn = |shows_results, outcome, kills| {
            let summary = Summary { outcome, played_s: kills, kills, deaths: kills };
            let (mut rig, mut page) = (Rig::default(), SummaryPage::new(summary, Mode::Boss, shows_results));
            let mut sounds = Vec::new();
            for _ in 0..2 {
                rig.frame(2.0, |frame| {
                    page.frame(frame, &Choice::WHOLE_TUTORIAL, false);
                    sounds.extend(frame.sounds.iter().map(|heard| heard.effect));
                });
            }
            (rig.canvas.vertices.iter().map(|vertex| vertex.position).collect::<Vec<_>>(), sounds)
        };
        for shown in [false, true] {
            assert_eq!(drawn(shown, Outcome::Completed, 12) != drawn(shown, Outcome::GameOver, 3), shown);
        }
    }
}
