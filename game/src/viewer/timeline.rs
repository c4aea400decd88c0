//! The timeline under the picture: deaths above it, fix-ups below, and a click or a drag to seek.

use snapback_shared::client::playback::Playback;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::input::{Input, LEFT_CLICK};
use crate::paint::colour::{CYAN, DANGER, DIM, GOLD, WHITE};
use crate::paint::{Area, Canvas, Point, WIDTH, point};
use crate::ui::NOTE;

const BAR: Area = Area::new(10.0, 322.0, WIDTH - 20.0, 4.0);
/// Where a click counts.
const REACH: Area = Area::new(0.0, 311.0, WIDTH, 26.0);
/// The height of the line of text above it.
const CAPTION_Y: f32 = 302.0;

fn share(playback: &Playback, tick: Tick) -> f32 {
    tick as f32 / playback.ticks() as f32
}

/// The tick under the pointer, from a click on the timeline until the button comes up.
pub(super) fn dragged(input: &Input, dragging: &mut bool, playback: &Playback) -> Option<Tick> {
    let active = *dragging || input.hit(LEFT_CLICK) && REACH.contains(input.pointer);
    *dragging = active && input.holds(LEFT_CLICK);
    active.then(|| ((input.pointer.x - BAR.x) / BAR.w * playback.ticks() as f32).round() as Tick)
}

fn own_deaths(playback: &Playback) -> impl Iterator<Item = Tick> {
    playback.deaths().iter().filter(|(_, seat)| *seat == playback.followed()).map(|(tick, _)| *tick)
}

/// The followed hero's nearest death or fix-up after a tick, or before it.
pub(super) fn next_mark(playback: &Playback, from: Tick, onward: bool) -> Option<Tick> {
    let marks = own_deaths(playback).chain(playback.fixups().iter().map(|(tick, _)| *tick));
    if onward { marks.filter(|mark| *mark > from).min() } else { marks.filter(|mark| *mark < from).max() }
}

pub(super) fn draw(canvas: &mut Canvas, playback: &Playback, tick: Tick, pace: &str) {
    let x = |tick| BAR.x + BAR.w * share(playback, tick);
    canvas.gauge(BAR, share(playback, tick), CYAN);
    // Marks that would share a place are drawn once, since a long round can have many thousands.
    let places = |ticks: &mut dyn Iterator<Item = Tick>| {
        let mut places: Vec<f32> = ticks.map(|tick| (x(tick) * 2.0).round() / 2.0).collect();
        places.dedup();
        places
    };
    for x in places(&mut playback.deaths().iter().map(|(tick, _)| *tick)) {
        canvas.arrow(point(x, BAR.y - 2.0), Point::Y, 4.0, DIM);
    }
    for x in places(&mut own_deaths(playback)) {
        canvas.arrow(point(x, BAR.y - 2.0), Point::Y, 7.0, DANGER);
    }
    for x in places(&mut playback.fixups().iter().map(|(tick, _)| *tick)) {
        canvas.fill(Area::new(x - 0.5, BAR.bottom() + 2.0, 1.0, 6.0), GOLD);
    }
    canvas.disc(point(x(tick), BAR.center().y), 4.0, WHITE);

    let seconds = |tick: Tick| f64::from(tick) / f64::from(TICK_HZ);
    canvas.text(pace, point(BAR.x, CAPTION_Y), NOTE.bold().tinted(WHITE));
    let time = format!("{:.2} s of {:.2} s    tick {tick}", seconds(tick), seconds(playback.ticks()));
    canvas.text(&time, point(BAR.x + 88.0, CAPTION_Y), NOTE.tinted(WHITE));
    let own = own_deaths(playback).count();
    let mut right = BAR.right();
    for (words, count, colour) in [
        ("| Fix-ups", playback.fixups().len(), GOLD),
        ("▼ Others' deaths", playback.deaths().len() - own, DIM),
        ("▼ Deaths", own, DANGER),
    ] {
        if count > 0 {
            let style = NOTE.sized(8.0).right().tinted(colour);
            right -= 12.0 + canvas.text(&format!("{words}: {count}"), point(right, CAPTION_Y), style);
        }
    }
}
