//! The end of a round.

use snapback_shared::protocol::message::Summary;
use snapback_shared::sim::Outcome;
use snapback_shared::sim::mode::Mode;

use super::{Choice, Ending, menu};
use crate::Company;
use crate::paint::colour::GOLD;
use crate::paint::point;
use crate::scene::mode::presentation;
use crate::scene::presentation::Presentation;
use crate::sound::Effect;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, foot};

/// How long the boss's end is left in full view.
const FINALE_S: f64 = 1.6;
/// A study's last summary moves on by itself after this long.
const LINGER_S: f64 = 4.0;

pub struct SummaryPage {
    summary: Summary,
    mode: &'static Presentation,
    ended_s: Option<f64>,
    announced: bool,
    page: Page,
}

impl SummaryPage {
    pub fn new(summary: Summary, mode: Mode) -> Self {
        Self { summary, mode: presentation(mode), ended_s: None, announced: false, page: Page::after_play() }
    }

    /// Draws it over the round's last view. Once it is dismissed, returns how that ends the session, if it does.
    pub fn frame(&mut self, frame: &mut Frame, choice: &Choice, last: bool) -> Option<Option<Ending>> {
        let Summary { outcome, played_s, kills, deaths } = self.summary;
        let won = outcome == Outcome::Completed;
        if frame.time_s - *self.ended_s.get_or_insert(frame.time_s) < if won { FINALE_S } else { 0.0 } {
            return None;
        }
        if !std::mem::replace(&mut self.announced, true) {
            frame.play(if won { Effect::Success } else { Effect::Beep });
        }
        frame.veil();
        let title = match outcome {
            Outcome::Completed => self.mode.completed,
            Outcome::TimeUp => "Time is up",
            Outcome::GameOver => "Game Over",
            Outcome::Interrupted => "The round was interrupted",
        };
        let room = frame.card(title, 400.0, 160.0);
        let time = format!("{}:{:02}", played_s / 60, played_s % 60);
        let mut figures = vec![(time, "Time")];
        if let Some(label) = self.mode.kills {
            figures.extend([(kills.to_string(), label), (deaths.to_string(), "Lives lost")]);
        }
        let middle = (figures.len() - 1) as f32 / 2.0;
        for (index, (figure, label)) in figures.into_iter().enumerate() {
            let across = 110.0 * (index as f32 - middle);
            frame.canvas.text(
                &figure,
                point(MIDDLE + across, room.y + 18.0),
                BODY.sized(22.0).bold().centred().tinted(GOLD),
            );
            frame.canvas.text(label, point(MIDDLE + across, room.y + 42.0), NOTE.centred());
        }
        self.page.begin(frame, Arrows::All);
        let offers = offers(frame, choice, won, last);
        let (count, mut chosen) = (offers.len(), None);
        for (index, (label, ending)) in offers.into_iter().enumerate() {
            if self.page.button(frame, foot(room, index, count), label) {
                chosen = Some(ending);
            }
        }
        let lingered = last && matches!(choice, Choice::Join { .. }) && self.page.age_s(frame) > LINGER_S;
        chosen.or(lingered.then_some(None))
    }
}

/// Each button, and how it ends the session.
fn offers(frame: &Frame, choice: &Choice, won: bool, last: bool) -> Vec<(&'static str, Option<Ending>)> {
    let (Choice::Game(game) | Choice::Playground(game)) = choice else { return vec![("Continue", None)] };
    if game.company != Company::Alone && !last {
        return vec![("Continue", None)];
    }
    let again = if won { "Play again" } else { "Try again" };
    let mut offers = vec![(again, Some(Ending::Then(choice.clone()))), ("Leave", Some(Ending::Over))];
    let levels = menu::levels(frame);
    let played =
        |name: &String| game.rounds.iter().flatten().any(|(key, value)| key == "level" && value == name);
    let next = levels.iter().rposition(|level| played(&level.name)).map(|index| index + 1);
    if let (Choice::Game(_), true, Some(next)) = (choice, won, next.filter(|&next| next < levels.len())) {
        offers.insert(
            0,
            ("Next level", Some(Ending::Then(Choice::Game(menu::game(&levels, next, game.company))))),
        );
    }
    offers
}
