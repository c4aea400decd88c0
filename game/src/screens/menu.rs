//! The title screen, and the pages that choose a game.

use std::net::SocketAddr;

use snapback_shared::content::level::{Goal, Level};

use super::join_form::JoinForm;
use super::options::OptionsPage;
use super::{Choice, backdrop, playground};
use crate::paint::colour::{DANGER, EDGE, GOLD, INK, PANEL, RAISED};
use crate::paint::{Area, Pose, point};
use crate::scene::mode::{duel, range};
use crate::sound::Music;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, centred, foot};
use crate::{Company, LocalGame};

#[derive(Clone, Copy)]
enum Entry {
    Tutorial,
    Solo,
    Range,
    Playground,
    Host,
    Duel,
    Join,
    Options,
    Quit,
}

/// The title screen's buttons, with the keys of their labels and hints.
const ENTRIES: [(Entry, &str, &str); 9] = [
    (Entry::Tutorial, "menu.tutorial", "menu.tutorial_hint"),
    (Entry::Solo, "menu.solo", "menu.solo_hint"),
    (Entry::Range, "menu.range", "menu.range_hint"),
    (Entry::Playground, "menu.playground", "menu.playground_hint"),
    (Entry::Host, "menu.host", "menu.host_hint"),
    (Entry::Duel, "menu.duel", "menu.duel_hint"),
    (Entry::Join, "menu.join", "menu.join_hint"),
    (Entry::Options, "menu.options", "menu.options_hint"),
    (Entry::Quit, "menu.quit", ""),
];

/// What a level is being chosen for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Play(Company),
    Playground,
}

enum Place {
    Title,
    /// For co-op, or for a duel.
    Partner {
        is_rival: bool,
    },
    Levels(Purpose),
    Join(Box<JoinForm>),
    Options(OptionsPage),
}

/// The menu.
pub(crate) struct Menu {
    place: Place,
    page: Page,
    /// Why the last game could not be played.
    complaint: String,
    /// Whether it is only here to ask for a join code.
    only_join: bool,
}

/// The levels that have a boss, the default one first.
pub(super) fn levels<'a>(frame: &Frame<'a>) -> Vec<&'a Level> {
    let default = snapback_shared::settings::Settings::default().level;
    let mut levels: Vec<_> =
        frame.art.content.levels.iter().filter(|level| matches!(level.goal, Goal::Boss { .. })).collect();
    levels.sort_by_key(|level| level.name != default);
    levels
}

/// A game for fun that starts at one of `levels`. A pair goes on through all the others.
pub(super) fn game(levels: &[&Level], first: usize, company: Company) -> LocalGame {
    let alone = company == Company::Alone;
    let round = |level: &&Level| {
        let lives = if alone { "5" } else { "0" };
        let settings =
            [("level", &*level.name), ("lives", lives), ("duration_s", "600"), ("prediction", "smooth")];
        LocalGame::solo(&settings, false).rounds
    };
    let rounds = levels.iter().cycle().skip(first).take(if alone { 1 } else { levels.len() }).flat_map(round);
    LocalGame { rounds: rounds.collect(), company, playground: alone, content: None }
}

impl Menu {
    pub(crate) fn new(tutored: bool) -> Self {
        let mut page = Page::new().guarded(0.2);
        // The tutorial is the first entry, and solo play the second.
        page.focus = Some(if tutored { 1 } else { 0 });
        Self { place: Place::Title, page, complaint: String::new(), only_join: false }
    }

    /// Only the form that asks for a server's join code.
    pub(crate) fn asking_code(server: SocketAddr, participant: Option<String>) -> Self {
        Self {
            place: Place::Join(Box::new(JoinForm::new(Some(server), participant))),
            only_join: true,
            ..Self::new(false)
        }
    }

    /// The menu to come back to, if any.
    pub(crate) fn after_session(self, tutored: bool) -> Option<Self> {
        (!self.only_join).then(|| Self::new(tutored))
    }

    /// Shows why a game could not be played.
    pub(crate) fn complain(&mut self, complaint: String) {
        self.complaint = complaint;
    }

    fn go(&mut self, place: Place) {
        self.place = place;
        self.page = Page::new();
        self.complaint = String::new();
    }

    /// Draws it, and returns the game that was chosen.
    pub(crate) fn frame(&mut self, frame: &mut Frame) -> Option<Choice> {
        if self.only_join {
            backdrop::still(frame);
        } else {
            backdrop::chase(frame);
            frame.requests.music = Some(Music::Level);
        }
        if !self.only_join && !matches!(self.place, Place::Title) {
            frame.veil();
        }
        let mut back = frame.input.hit("Esc");
        let choice = match &mut self.place {
            Place::Title => {
                back = false;
                self.title(frame)
            }
            &mut Place::Partner { is_rival } => self.partner(frame, is_rival, &mut back),
            &mut Place::Levels(purpose) => self.level_select(frame, purpose, &mut back),
            Place::Join(form) => match form.frame(frame, &mut back) {
                Some(Ok(choice)) => Some(choice),
                Some(Err(cause)) => {
                    self.complain(cause);
                    None
                }
                None => None,
            },
            Place::Options(options) => {
                back = options.frame(frame);
                None
            }
        };
        if choice.is_some() {
            self.complaint.clear();
        } else if back && self.only_join {
            frame.requests.quit = true;
        } else if back {
            self.go(Place::Title);
        }
        if !self.complaint.is_empty() {
            frame.canvas.panel(centred(314.0, 560.0, 38.0), PANEL, DANGER);
            frame.canvas.label(&self.complaint, centred(316.0, 540.0, 34.0), BODY.sized(10.0).centred());
        }
        choice
    }

    fn title(&mut self, frame: &mut Frame) -> Option<Choice> {
        frame.canvas.sprite(
            frame.art,
            frame.art.named("logo"),
            point(MIDDLE, 54.0),
            Pose { scale: 1.5, ..Pose::PLAIN },
        );
        self.page.begin(frame, Arrows::All);
        let mut chosen = None;
        for (index, (entry, label, hint)) in ENTRIES.into_iter().enumerate() {
            if self.page.button(frame, centred(94.0 + 23.0 * index as f32, 160.0, 20.0), &frame.word(label)) {
                chosen = Some(entry);
            }
            if self.page.focus == Some(index) && !hint.is_empty() {
                frame.canvas.text_within(
                    &frame.word(hint),
                    point(MIDDLE, 308.0),
                    600.0,
                    BODY.sized(10.0).centred().outlined(),
                );
            }
        }
        match chosen? {
            Entry::Tutorial => return Some(Choice::WHOLE_TUTORIAL),
            Entry::Solo => self.go(Place::Levels(Purpose::Play(Company::Alone))),
            Entry::Range => return Some(Choice::Game(LocalGame::solo(&range::FOR_FUN, true))),
            Entry::Playground => self.go(Place::Levels(Purpose::Playground)),
            Entry::Host => self.go(Place::Partner { is_rival: false }),
            Entry::Duel => self.go(Place::Partner { is_rival: true }),
            Entry::Join => self.go(Place::Join(Box::new(JoinForm::new(None, None)))),
            Entry::Options => self.go(Place::Options(OptionsPage::new(true))),
            Entry::Quit => frame.requests.quit = true,
        }
        None
    }

    /// One of a row of large buttons. Returns where its picture goes, and whether it was pressed.
    fn tile(
        &mut self,
        frame: &mut Frame,
        room: Area,
        index: usize,
        count: usize,
        label: &str,
    ) -> (Area, bool) {
        let width = ((room.w + 10.0) / count as f32).min(230.0);
        let area = Area::new(
            MIDDLE + 5.0 + width * (index as f32 - count as f32 / 2.0),
            room.y,
            width - 10.0,
            room.h - 38.0,
        );
        let (focused, pressed) = self.page.pressable(frame, area);
        frame.canvas.panel(area, RAISED, if focused { GOLD } else { EDGE });
        let strip = Area::new(area.x + 1.0, area.bottom() - 25.0, area.w - 2.0, 24.0);
        frame.canvas.fill(strip, if focused { GOLD } else { EDGE });
        frame.canvas.label(label, strip, if focused { BODY.tinted(INK) } else { BODY }.bold().centred());
        (Area { h: area.h - 25.0, ..area }, pressed)
    }

    fn partner(&mut self, frame: &mut Frame, is_rival: bool, back: &mut bool) -> Option<Choice> {
        let room =
            frame.card(&frame.word(if is_rival { "menu.rival" } else { "menu.partner" }), 440.0, 230.0);
        self.page.begin(frame, Arrows::All);
        let partners = [
            (Company::Friend, "menu.friend", "menu.friend_hint", "hero2_idle"),
            (Company::Bot, "menu.bot", "menu.bot_hint", "hero2_run"),
        ];
        let mut chosen = None;
        for (index, (company, label, hint, sprite)) in partners.into_iter().enumerate() {
            let (picture, pressed) = self.tile(frame, room, index, partners.len(), &frame.word(label));
            let sprite = frame.art.named(sprite);
            let feet = point(picture.center().x, picture.bottom() - 26.0);
            frame.canvas.sprite(
                frame.art,
                sprite,
                feet,
                Pose { scale: 2.0, ..frame.art.animated(sprite, frame.time_s) },
            );
            frame.canvas.text_within(
                &frame.word(hint),
                feet + point(0.0, 14.0),
                picture.w - 8.0,
                NOTE.centred(),
            );
            if pressed && chosen.is_none() {
                chosen = Some(company);
            }
        }
        *back |= self.page.button(frame, foot(room, 0, 1), &frame.word("button.back"));
        let company = chosen?;
        if is_rival {
            return Some(Choice::Game(LocalGame { company, ..LocalGame::solo(&duel::FOR_FUN, false) }));
        }
        self.go(Place::Levels(Purpose::Play(company)));
        None
    }

    fn level_select(&mut self, frame: &mut Frame, purpose: Purpose, back: &mut bool) -> Option<Choice> {
        let room = frame.card(&frame.word("menu.level"), 480.0, 260.0);
        let levels = levels(frame);
        let art = frame.art;
        self.page.begin(frame, Arrows::All);
        let mut chosen = None;
        for (index, level) in levels.iter().enumerate() {
            let (picture, pressed) =
                self.tile(frame, room, index, levels.len(), &frame.canvas.name("level", &level.title));
            if let Goal::Boss { enemy, .. } = level.goal {
                let boss = &art.content.enemies[enemy];
                let scale = ((picture.size() - 12.0) / art.bounds(boss.sprite).size()).min_element().min(0.5);
                let parts =
                    boss.weak_points.iter().map(|part| (part.sprite, crate::scene::pixels(part.offset)));
                for (sprite, offset) in [(boss.sprite, point(0.0, 0.0))].into_iter().chain(parts) {
                    let pose = Pose { scale, ..art.animated(Some(sprite), frame.time_s) };
                    frame.canvas.sprite(art, sprite, picture.center() + offset * scale, pose);
                }
            }
            if pressed && chosen.is_none() {
                chosen = Some(index);
            }
        }
        *back |= self.page.button(frame, foot(room, 0, 1), &frame.word("button.back"));
        Some(match purpose {
            Purpose::Play(company) => Choice::Game(game(&levels, chosen?, company)),
            Purpose::Playground => Choice::Playground(playground::game(&levels[chosen?].name)),
        })
    }
}
