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

    /// Draws it over the round's last view. Once it is dismissed, returns how that ends the session, if it does.
    pub(super) fn frame(&mut self, frame: &mut Frame, choice: &Choice, last: bool) -> Option<Option<Ending>> {
        let completed = self.summary.outcome == Outcome::Completed;
        if frame.time_s - *self.ended_s.get_or_insert(frame.time_s)
            < if completed && self.has_lives { FINALE_S } else { 0.0 }
        {
            return None;
        }
        let won = self.shows_results.then_some(completed);
        if !std::mem::replace(&mut self.announced, true) {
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
            self.figures(frame, room);
            room
        } else {
            // The last view has the score and the lives in it.
            backdrop::still(frame);
            frame.card(&title, 400.0, 96.0)
        };
        self.page.begin(frame, Arrows::All);
        let offers = offers(frame, choice, won, last);
        let (count, mut chosen) = (offers.len(), None);
        for (index, (label, ending)) in offers.into_iter().enumerate() {
            let (area, label) = (foot(room, index, count), frame.word(label));
            if frame.is_covered() {
                Page::disabled(frame, area, &label);
            } else if self.page.button(frame, area, &label) {
                chosen = Some(ending);
            }
        }
        let lingered = last && matches!(choice, Choice::Join { .. }) && self.page.age_s(frame) > LINGER_S;
        chosen.or(lingered.then_some(None))
    }

    fn figures(&self, frame: &mut Frame, room: Area) {
        let Summary { played_s, kills, deaths, .. } = self.summary;
        let mut figures = vec![(format!("{}:{:02}", played_s / 60, played_s % 60), "summary.time")];
        if let Some(label) = self.mode.kills {
            figures.push((kills.to_string(), label));
            figures.extend(self.has_lives.then(|| (deaths.to_string(), "summary.deaths")));
        }
        let middle = (figures.len() - 1) as f32 / 2.0;
        for (index, (figure, label)) in figures.into_iter().enumerate() {
            let x = MIDDLE + 110.0 * (index as f32 - middle);
            frame.canvas.text(
                &figure,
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

/// The key of each button's label, and how it ends the session. `won` is `None` if that is not to be told.
fn offers(
    frame: &Frame,
    choice: &Choice,
    won: Option<bool>,
    last: bool,
) -> Vec<(&'static str, Option<Ending>)> {
    let (Choice::Game(game) | Choice::Playground(game)) = choice else {
        return vec![("button.continue", None)];
    };
    if game.company != Company::Alone && !last {
        return vec![("button.continue", None)];
    }
    let again = if won != Some(false) { "summary.play_again" } else { "button.try_again" };
    let mut offers = vec![(again, Some(Ending::Then(choice.clone()))), ("summary.leave", Some(Ending::Over))];
    let levels = menu::levels(frame);
    let played =
        |name: &String| game.rounds.iter().flatten().any(|(key, value)| key == "level" && value == name);
    let next = levels.iter().rposition(|level| played(&level.name)).map(|index| index + 1);
    if let (Choice::Game(_), Some(true), Some(next)) = (choice, won, next.filter(|&next| next < levels.len()))
    {
        offers.insert(
            0,
            ("summary.next_level", Some(Ending::Then(Choice::Game(menu::game(&levels, next, game.company))))),
        );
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
                    page.frame(frame, &Choice::Tutorial, false);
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
