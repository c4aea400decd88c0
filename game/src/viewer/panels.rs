//! What surrounds the picture: the round's title, its player and condition, the timeline and the keys.

use snapback_shared::client::playback::{Comparison, Vantage};
use snapback_shared::time::TICK_HZ;

use super::{PICTURE, SPEEDS, Viewer, timeline};
use crate::paint::colour::{CYAN, DANGER, GOLD, INK, PANEL, TEXT};
use crate::paint::{Area, Canvas, HEIGHT, Style, WIDTH, point};
use crate::scene::pixels;
use crate::ui::{BODY, MIDDLE, NOTE, keys};

const KEYS: &str = "{Space} Pause   {Left}{Right} 5 s   {,}{.} Step   {Down}{Up} Speed   \
                    {M} Next mark   {Tab} Player   {V} View   {P}{N} Round   {Esc} Quit";
const SIDE: Area = Area::new(PICTURE.w + 8.0, PICTURE.y + 8.0, WIDTH - PICTURE.w - 16.0, PICTURE.h - 12.0);
const SMALL: Style = NOTE.sized(8.0);
const ROW: f32 = 12.0;

pub(super) fn draw(canvas: &mut Canvas, viewer: &Viewer, comparison: Option<Comparison>) {
    canvas.fill(Area::new(0.0, 0.0, WIDTH, PICTURE.y), INK);
    canvas.fill(Area::new(PICTURE.right(), PICTURE.y, WIDTH - PICTURE.right(), PICTURE.h), PANEL);
    canvas.fill(Area::new(0.0, PICTURE.bottom(), WIDTH, HEIGHT - PICTURE.bottom()), INK);
    let title = Area::new(10.0, 2.0, WIDTH - 20.0, PICTURE.y - 4.0);
    canvas.label(&viewer.cards[viewer.round].title, title, BODY.sized(10.0).bold());
    player(canvas, viewer);
    if let (Ok(playback), Some(comparison)) = (&viewer.playback, comparison) {
        vantage(canvas, viewer, &comparison);
        let pace = format!("{} {}×", if viewer.paused { "Paused" } else { "Playing" }, SPEEDS[viewer.speed]);
        timeline::draw(canvas, playback, viewer.tick(), &pace);
    }
    keys::centre(canvas, KEYS, point(MIDDLE, HEIGHT - 12.0), SMALL);
}

/// A strip of the side panel.
fn strip(top: f32, height: f32) -> Area {
    Area::new(SIDE.x, SIDE.y + top, SIDE.w, height)
}

/// A name at the left of a strip and its value at the right, shrunk if need be.
fn row(canvas: &mut Canvas, area: Area, name: &str, value: &str) {
    let style = SMALL.sized(SMALL.size.min(area.h * 0.75));
    let taken = 6.0 + canvas.text(name, point(area.x, area.center().y), style);
    let room = (area.w - taken).max(20.0);
    let style = style.bold().right().tinted(TEXT);
    let size = style.size * (room / canvas.measure(value, style)).clamp(0.4, 1.0);
    canvas.text(value, point(area.right(), area.center().y), style.sized(size));
}

fn player(canvas: &mut Canvas, viewer: &Viewer) {
    const CONDITION_TOP: f32 = 140.0;
    let seats = &viewer.cards[viewer.round].seats;
    let card = &seats[viewer.seat];
    canvas.label(&format!("Player {} of {}", viewer.seat + 1, seats.len()), strip(0.0, 16.0), BODY.bold());
    if card.bot {
        let badge = Area::new(SIDE.right() - 30.0, SIDE.y + 1.0, 30.0, 14.0);
        canvas.panel(badge, GOLD, GOLD);
        canvas.text("BOT", badge.center(), SMALL.bold().centred().tinted(INK));
    }
    row(canvas, strip(18.0, ROW), "Participant", &card.participant);
    canvas.label("Condition", strip(CONDITION_TOP - 16.0, 16.0), BODY.sized(10.0).bold());
    let height = ROW.min((SIDE.h - CONDITION_TOP) / card.condition.len() as f32);
    for (index, (key, value)) in card.condition.iter().enumerate() {
        row(canvas, strip(CONDITION_TOP + height * index as f32, height), key, value);
    }
}

fn vantage(canvas: &mut Canvas, viewer: &Viewer, comparison: &Comparison) {
    let clip = viewer.playback.as_ref().is_ok_and(|playback| playback.is_clip());
    let (heading, colour, words) = match (comparison.seen, viewer.vantage) {
        _ if clip => ("The server's view", TEXT, "A clip: the players watched this runner."),
        (None, _) => {
            ("The server's view", TEXT, viewer.no_log.unwrap_or("The player had drawn nothing yet."))
        }
        (_, Vantage::Server) => {
            ("The server's view", TEXT, "The pale figure is the hero as the player saw it.")
        }
        (_, Vantage::Player) => {
            ("The player's view", CYAN, "The pale figure is the hero as the server had it.")
        }
    };
    canvas.label(heading, strip(42.0, 16.0), BODY.sized(10.0).bold().tinted(colour));
    canvas.paragraph(
        words,
        strip(59.0, 26.0),
        if viewer.no_log.is_some() { SMALL.tinted(DANGER) } else { SMALL },
    );
    let Some((seen, behind)) = comparison.seen else { return };
    let server = comparison.server;
    let comparable = seen.alive && server.alive && seen.life == server.life;
    let gap =
        if comparable { format!("{:.0} px", pixels(seen.pos - server.pos).length()) } else { "–".into() };
    row(canvas, strip(87.0, ROW), "Gap between the two", &gap);
    row(
        canvas,
        strip(87.0 + ROW, ROW),
        "Others seen late by",
        &format!("{} ms", behind * 1000 / TICK_HZ as i32),
    );
}
