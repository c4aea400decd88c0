//! What is measured from a client's draw log: response, frame rate, fix-ups, and how far the picture was from the truth.

use snapback_shared::protocol::Malformed;
use snapback_shared::protocol::draw_log::{DrawLog, Fixup, Frame, Item};
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::sim::geometry::Vec2;
use snapback_shared::sim::{EntityId, Seat};
use snapback_shared::time::{Micros, as_ms, tick_at, tick_time};
use snapback_study::measures::Measures;
use snapback_study::record::{EventRow, Logged};

use super::meter::Samples;
use super::{Trail, phantom, pixels, rounded};

/// A log with more frames, or more fix-ups, than this for each second of its round is no client's honest work, and
/// would take hundreds of times its size in memory.
const MOST_A_SECOND: (usize, usize) = (2000, 200);
/// Allows for the countdown, and for frames drawn until word of the end arrives.
const SPARE_S: usize = 90;

#[derive(Default)]
struct MeanDistance {
    total: f64,
    count: u32,
}

impl MeanDistance {
    fn add(&mut self, drawn: Vec2, real: Vec2) {
        self.total += ((drawn - real).length_squared() as f64).sqrt();
        self.count += 1;
    }

    fn pixels(&self) -> Option<f64> {
        (self.count > 0).then(|| pixels(self.total / f64::from(self.count)))
    }
}

/// Fix-ups, each with its time.
type Fixups = Vec<(Micros, Fixup)>;

/// Room for a log's frames and fix-ups, unless it has more than a round this long can.
fn room_for(log: &[u8], duration_s: u32) -> Result<(Vec<Frame>, Fixups), Malformed> {
    let (mut frames, mut responses, mut fixups) = (0, 0, 0);
    DrawLog::read(log, |item| match item {
        Item::Frame(_) => frames += 1,
        Item::Response(_) => responses += 1,
        Item::Fixup(..) => fixups += 1,
        Item::Sighting(..) => {}
    })?;
    let seconds = duration_s as usize + SPARE_S;
    let fits = frames + responses <= MOST_A_SECOND.0 * seconds && fixups <= MOST_A_SECOND.1 * seconds;
    fits.then(|| (Vec::with_capacity(frames), Vec::with_capacity(fixups))).ok_or(Malformed)
}

/// Measures one seat's log. Without the round's trail, which a restarted server no longer has, only the measures
/// that need nothing but the log are given. With `keep_view`, the frames and fix-ups are kept for the replay.
pub fn from_draw_log(
    id: AttemptId,
    seat: Seat,
    log: &[u8],
    duration_s: u32,
    trail: Option<&Trail>,
    keep_view: bool,
) -> Result<Logged, Malformed> {
    let (mut frames, mut fixups) = room_for(log, duration_s)?;
    let (mut responses, mut frame_times) = (Samples::default(), Samples::default());
    let (mut own, mut others) = (MeanDistance::default(), MeanDistance::default());
    let mut view = keep_view.then(DrawLog::default);
    let real = |frame: &Frame, id: EntityId| trail.filter(|_| frame.time >= 0)?.find(tick_at(frame.time), id);
    DrawLog::read(log, |item| {
        match item {
            Item::Frame(frame) => {
                frames.last().into_iter().for_each(|last| frame_times.add(frame.time - last.time));
                let same_life = real(&frame, seat as EntityId).filter(|mark| Some(mark.life) == frame.life);
                same_life.into_iter().for_each(|mark| own.add(frame.pos, mark.pos));
                frames.push(frame);
            }
            Item::Sighting(id, pos) => frames
                .last()
                .and_then(|frame| real(frame, id))
                .into_iter()
                .for_each(|mark| others.add(pos, mark.pos)),
            Item::Response(time) => responses.add(time),
            Item::Fixup(time, fixup) => fixups.push((time, fixup)),
        }
        if let (Some(view), Item::Frame(_) | Item::Fixup(..)) = (&mut view, item) {
            view.push(item);
        }
    })?;
    let trail = trail.filter(|trail| trail.played());
    let length = |from: Vec2, to: Vec2| ((to - from).length_squared() as f64).sqrt();
    let drew = !frames.is_empty();
    let measures = Measures {
        fixups: drew.then_some(fixups.len() as f64),
        fixup_px: drew.then(|| {
            pixels(fixups.iter().fold(0.0, |total, (_, fixup)| total + length(fixup.from, fixup.to)))
        }),
        phantom_hits: trail.filter(|_| drew).map(|trail| phantom::count(&frames, trail, seat) as f64),
        own_error_px: own.pixels(),
        others_error_px: others.pixels(),
        response_ms_p50: responses.percentile_ms(50),
        response_ms_p99: responses.percentile_ms(99),
        frame_ms_p50: frame_times.percentile_ms(50),
        frame_ms_p99: frame_times.percentile_ms(99),
        ..Measures::default()
    };
    // Only the trail knows when play began, so without it the fix-ups are counted but cannot be timed.
    let events = trail.map_or(Vec::new(), |trail| {
        let row = |&(time, fixup): &(Micros, Fixup)| EventRow {
            seat,
            time_s: rounded(as_ms(time - tick_time(trail.start)) / 1000.0),
            kind: "fixup".into(),
            x_px: pixels(fixup.from.x),
            y_px: pixels(fixup.from.y),
            cause: fixup.cause.name().into(),
            damage: None,
            length_px: Some(pixels(length(fixup.from, fixup.to))),
        };
        fixups.iter().map(row).collect()
    });
    Ok(Logged { id, seat, measures, events, view: view.filter(|_| trail.is_some()).map(DrawLog::finish) })
}
