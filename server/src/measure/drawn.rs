//! What is measured from a client's draw log: response, frame rate, fix-ups, outages, and how far the picture was
//! from the truth.

use std::ops::Range;

use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::Malformed;
use snapback_shared::protocol::draw_log::{DrawLog, Fixup, Frame, Item, Line, MAX_LOG_BYTES};
use snapback_shared::protocol::log_note::{Note, Placed};
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::sim::{EntityId, Seat};
use snapback_shared::time::{MOMENTS, Micros, Tick, as_ms, tick_at, tick_time};
use snapback_study::entries::{EventKind, EventRow, Logged};
use snapback_study::measures::Measures;

use super::meter::Samples;
use super::wire::loss_pct;
use super::{PositionHistory, Sighting, outage, phantom, pixels, rivalry, rounded};

/// A log with more frames, responses, arrivals and stalls, or with more fix-ups, than this for each second of its
/// round is no client's honest work, and would take hundreds of times its size in memory.
const MOST_KEPT_A_SECOND: usize = 2000;
const MOST_FIXUPS_A_SECOND: usize = 200;
/// Allows for the countdown, and for frames drawn until word of the end arrives.
const SPARE_S: usize = 90;
/// A key has no time of its own, so it is counted at this many moments, spread evenly between two frames.
const KEY_MOMENTS: Micros = 15;

fn length(from: Vec2, to: Vec2) -> f64 {
    ((to - from).length_squared() as f64).sqrt()
}

#[derive(Default)]
struct MeanDistance {
    total: f64,
    count: u32,
}

impl MeanDistance {
    fn add(&mut self, drawn: Vec2, real: Option<Vec2>) {
        if let Some(real) = real {
            self.total += length(drawn, real);
            self.count += 1;
        }
    }

    fn pixels(&self) -> Option<f64> {
        (self.count > 0).then(|| pixels(self.total / f64::from(self.count)))
    }
}

/// Reads a log, but no more of it than a round this long can make. One that holds more is refused.
fn read_bounded(log: &[u8], duration_s: u32, mut each: impl FnMut(Line)) -> Result<(), Malformed> {
    let seconds = duration_s as usize + SPARE_S;
    let (mut kept, mut fixups) = (0, 0);
    let mut fits = true;
    DrawLog::read_lines(log, |line| {
        match line {
            Line::Item(Item::Frame(_) | Item::Response(_)) => kept += 1,
            Line::Note(Note::Arrival(..) | Note::Stall(..) | Note::Sight(_) | Note::Rollback(_)) => kept += 1,
            Line::Note(Note::Key | Note::Presented(_)) => kept += 1,
            Line::Item(Item::Fixup(..)) | Line::Note(Note::Hurt(_)) => fixups += 1,
            Line::Item(Item::Sighting(..)) | Line::Note(Note::Lead(_) | Note::Life(_) | Note::Unread(_)) => {}
            Line::Note(Note::Guessing | Note::Waited(_) | Note::Missed(_)) => {}
            Line::Item(Item::Placement(..)) | Line::Note(Note::PlayShown(_) | Note::Placed(_)) => {}
        }
        fits = kept <= MOST_KEPT_A_SECOND * seconds && fixups <= MOST_FIXUPS_A_SECOND * seconds;
        if fits {
            each(line);
        }
    })?;
    if fits { Ok(()) } else { Err(Malformed) }
}

/// All that is gathered in one pass over a log.
#[derive(Default)]
struct Gathered {
    /// Each with the lead of its hero.
    frames: Vec<(Frame, i32)>,
    fixups: Vec<(Micros, Fixup)>,
    heard: Vec<(u32, Micros)>,
    stalls: Vec<Range<Micros>>,
    frame_times: Samples,
    responses: Samples,
    key_to_frame: Samples,
    /// The keys that a page was given, and how long some of their frames took to reach the screen.
    keys: usize,
    presentations: Samples,
    own_error: MeanDistance,
    others_error: MeanDistance,
    /// Each tick in which the hero was hurt, and the index of the first frame to show that.
    hurts: Vec<(Tick, usize)>,
    sightings: Vec<Sighting>,
    is_guessing: bool,
    rollbacks: Samples,
    waited: Option<Micros>,
    frames_missed: Option<u32>,
    play_started_unix_us: Option<i64>,
    placed: Option<Placed>,
    /// What the notes so far say of the items to come.
    sees_rival: bool,
    saw_rival: bool,
    lead: i32,
    life: u32,
    unread: Micros,
}

impl Gathered {
    fn note(&mut self, note: Note) {
        match note {
            Note::Arrival(number, time) => self.heard.push((number, time)),
            Note::Stall(from, to) => self.stalls.push(from..to),
            Note::Lead(lead) => self.lead = lead,
            Note::Life(life) => self.life = life,
            Note::Unread(unread) => self.unread = unread,
            Note::Sight(is_seen) => self.sees_rival = is_seen,
            Note::Hurt(tick) => self.hurts.push((tick, self.frames.len())),
            Note::Guessing => self.is_guessing = true,
            Note::Rollback(ticks) => self.rollbacks.add(tick_time(ticks)),
            Note::Waited(span) => self.waited = Some(span),
            Note::Missed(frames) => self.frames_missed = Some(frames),
            Note::PlayShown(unix_us) => self.play_started_unix_us = Some(unix_us),
            Note::Placed(placed) => self.placed = Some(placed),
            Note::Key => self.keys += 1,
            Note::Presented(span) => self.presentations.add(span),
        }
    }

    /// A browser tells nothing of the quickest keys. They count as 0, so the median is right unless it is one of them.
    fn frame_to_screen_ms(&mut self) -> Option<f64> {
        for _ in self.presentations.len()..self.keys {
            self.presentations.add(0);
        }
        self.presentations.percentile_ms(50).filter(|&ms| ms > 0.0)
    }

    fn item(&mut self, item: Item, seat: Seat, history: Option<&PositionHistory>) {
        // Where the server had something at the time of a frame, if that was in the life that was drawn. Where clients run
        // the world, its time is the tick that they are at.
        let real = |frame: &Frame, id: EntityId, life: Option<u32>| {
            let history = history.filter(|_| frame.time >= 0)?;
            let tick =
                if history.behind.is_some() { (frame.shown / MOMENTS) as Tick } else { tick_at(frame.time) };
            let mark = history.find(tick, id)?;
            (mark.alive && Some(mark.life) == life).then_some(mark.pos)
        };
        let last = self.frames.last().map(|&(frame, _)| frame);
        match item {
            Item::Frame(frame) => {
                if let Some(last) = last {
                    self.frame_times.add(frame.time - last.time);
                }
                self.own_error.add(frame.pos, real(&frame, seat as EntityId, frame.life));
                self.frames.push((frame, self.lead));
                self.follow_sight(&frame);
            }
            Item::Sighting(id, pos) => {
                let life = Some(std::mem::take(&mut self.life));
                self.others_error.add(pos, last.and_then(|frame| real(&frame, id, life)));
            }
            Item::Response(time) => {
                self.responses.add(time);
                for moment in 0..KEY_MOMENTS {
                    self.key_to_frame.add(time + self.unread * (2 * moment + 1) / (2 * KEY_MOMENTS));
                }
            }
            Item::Fixup(time, fixup) => self.fixups.push((time, fixup)),
            Item::Placement(..) => {}
        }
    }

    fn follow_sight(&mut self, frame: &Frame) {
        let saw_rival = std::mem::replace(&mut self.saw_rival, self.sees_rival);
        match self.sightings.last_mut() {
            Some(sighting) if saw_rival => sighting.span.end = frame.time,
            _ if self.sees_rival => {
                self.sightings.push(Sighting { span: frame.time..frame.time, from: frame.pos })
            }
            _ => {}
        }
    }

    /// Takes in what a technique did to the frames. Nothing says which input or which moment a point of its own stands for, so the
    /// measures that need that are not known.
    fn allow_for_technique(&self, measures: &mut Measures) {
        let Some(placed) = self.placed.filter(|_| !self.frames.is_empty()) else { return };
        measures.placed_frames_pct =
            Some(rounded((100.0 * f64::from(placed.frames) / self.frames.len() as f64).min(100.0)));
        if placed.own_hero || placed.others {
            measures.phantom_hits = None;
        }
        if placed.own_hero {
            measures.response_ms_p50 = None;
            measures.response_ms_p99 = None;
            measures.key_to_frame_ms_p50 = None;
        }
        if placed.own_hero && !placed.predicts {
            measures.fixups = None;
            measures.fixup_px = None;
        }
    }

    /// The measures that need nothing but the log.
    fn measures(&mut self) -> Measures {
        // A stream that guesses is corrected within its frames, where nothing counts that.
        let counts_fixups = !self.frames.is_empty() && (!self.is_guessing || self.frames_missed.is_none());
        let rolls_back = self.is_guessing && self.waited.is_some();
        let moved = self.fixups.iter().fold(0.0, |total, (_, fixup)| total + length(fixup.from, fixup.to));
        Measures {
            fixups: counts_fixups.then_some(self.fixups.len() as f64),
            fixup_px: counts_fixups.then(|| pixels(moved)),
            // Where clients run the world, the server's is no truth of the moment to be far from.
            own_error_px: self.own_error.pixels().filter(|_| self.waited.is_none()),
            others_error_px: self.others_error.pixels().filter(|_| self.waited.is_none()),
            guess_error_px: self.others_error.pixels().filter(|_| rolls_back),
            response_ms_p50: self.responses.percentile_ms(50),
            response_ms_p99: self.responses.percentile_ms(99),
            key_to_frame_ms_p50: self.key_to_frame.percentile_ms(50),
            frame_to_screen_ms_p50: self.frame_to_screen_ms(),
            frame_ms_p50: self.frame_times.percentile_ms(50),
            frame_ms_p99: self.frame_times.percentile_ms(99),
            frame_ms_max: self.frame_times.percentile_ms(100),
            frame_ms_sd: self.frame_times.standard_deviation_ms(),
            stall_s: self.waited.map(|span| rounded(as_ms(span) / 1000.0)),
            rollbacks: rolls_back.then_some(self.rollbacks.len() as f64),
            rollback_ms_p99: self.rollbacks.percentile_ms(99),
            frames_missed: self.frames_missed.map(f64::from),
            ..Measures::default()
        }
    }

    /// The loss on the way down, and the outage.
    fn link_measures(&self, history: &PositionHistory, seat: Seat) -> Option<Measures> {
        let wire = history.wires.get(seat)?.as_ref()?;
        let through = self.heard.iter().filter(|(number, _)| wire.sent_down.contains(number)).count();
        let heard: Vec<_> = self.heard.iter().map(|&(number, time)| (number, history.epoch + time)).collect();
        let by_server = |span: &Range<Micros>| history.epoch + span.start..history.epoch + span.end;
        let outage = outage::total(
            wire,
            &heard,
            self.stalls.iter().map(by_server).collect(),
            &by_server(&history.play()),
        );
        Some(Measures {
            loss_down_pct: loss_pct(through, wire.sent_down.len()),
            outage_s: Some(rounded(as_ms(outage) / 1000.0)),
            ..Measures::default()
        })
    }

    /// A client plays a little ahead of the server and hears of the end late, so its first and last fix-ups can fall
    /// outside the server's round. They are given the time of its start or its end.
    fn fixup_rows(&self, history: &PositionHistory, seat: Seat) -> Vec<EventRow> {
        let play = history.play();
        let row = |&(time, fixup): &(Micros, Fixup)| EventRow {
            seat,
            time_s: rounded(as_ms(time.clamp(play.start, play.end) - tick_time(history.start)) / 1000.0),
            kind: EventKind::Fixup,
            x_px: pixels(fixup.from.x),
            y_px: pixels(fixup.from.y),
            cause: fixup.cause.name().into(),
            damage: None,
            length_px: Some(pixels(length(fixup.from, fixup.to))),
        };
        self.fixups.iter().map(row).collect()
    }
}

/// Measures one seat's log. Without the round's history, which a restarted server no longer has, only the measures
/// that need nothing but the log are given. With `keep_view`, the frames, fix-ups and placements are kept for the replay. The sightings
/// of a rival come with it, to be compared with the rival's own.
pub(crate) fn from_draw_log(
    id: AttemptId,
    seat: Seat,
    log: &[u8],
    duration_s: u32,
    history: Option<&PositionHistory>,
    keep_view: bool,
) -> Result<(Logged, Vec<Sighting>), Malformed> {
    let history = history.filter(|history| history.played());
    let mut gathered = Gathered::default();
    let mut view = (keep_view && history.is_some()).then(DrawLog::default);
    read_bounded(log, duration_s, |line| match line {
        Line::Note(note) => gathered.note(note),
        Line::Item(item) => {
            gathered.item(item, seat, history);
            if let Some(view) = &mut view
                && matches!(item, Item::Frame(_) | Item::Fixup(..) | Item::Placement(..))
            {
                view.push(item);
            }
        }
    })?;
    let mut measures = gathered.measures();
    let mut events = Vec::new();
    if let Some(history) = history {
        let drew = !gathered.frames.is_empty();
        // In a world that is guessed, a hit's source was not drawn where the server had it.
        measures.phantom_hits =
            (drew && !gathered.is_guessing).then(|| phantom::count(&gathered.frames, history, seat) as f64);
        // A log that is full has stopped short, and what it lacks would pass for loss.
        if log.len() < MAX_LOG_BYTES
            && let Some(link) = gathered.link_measures(history, seat)
        {
            measures.merge(&link);
        }
        events = gathered.fixup_rows(history, seat);
        let in_cover =
            rivalry::hits_behind_cover(&gathered.frames, &gathered.hurts, history, seat).filter(|_| drew);
        measures.hits_behind_cover = in_cover.as_ref().map(|hits| hits.len() as f64);
        events.extend(in_cover.into_iter().flatten());
    }
    gathered.allow_for_technique(&mut measures);
    let Gathered { play_started_unix_us, sightings, .. } = gathered;
    Ok((
        Logged { id, seat, measures, events, view: view.map(DrawLog::finish), play_started_unix_us },
        sightings,
    ))
}

#[cfg(test)]
mod tests {
    use snapback_shared::time::MS;

    use super::*;

    #[test]
    fn keys_that_the_browser_does_not_tell_of_count_as_the_quickest() {
        let median = |keys: usize, told_ms: &[Micros]| {
            let mut log = DrawLog::default();
            (0..keys).for_each(|_| log.note(Note::Key));
            told_ms.iter().for_each(|ms| log.note(Note::Presented(ms * MS)));
            from_draw_log(1, 0, &log.finish(), 10, None, false).unwrap().0.measures.frame_to_screen_ms_p50
        };
        assert_eq!(median(3, &[40, 20, 30]), Some(30.0));
        assert_eq!(median(5, &[40, 20, 30]), Some(20.0));
        assert_eq!([median(7, &[40, 20, 30]), median(0, &[])], [None, None]);
    }
}
