//! Markers for EEG and eye trackers: a datagram for each thing that a participant's screen shows, with the time of its frame.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use snapback_shared::client::remote::socket_toward;
use snapback_shared::client::view::{Cue, Phase, View};
use snapback_shared::protocol::step::{Step, StepKey};

/// Something that a frame is the first to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    PlayStart,
    PlayEnd,
    /// The own weapon fires.
    Shot,
    /// An own shot hits something.
    ShotHit,
    /// The own hero is hit.
    Hit,
    Death,
    Fixup,
    /// Of this kind.
    Page(&'static str),
}

impl Marker {
    fn of_cue(cue: Cue, view: &View) -> Option<Self> {
        match cue {
            Cue::Fired { by: Some(by), .. } | Cue::Sniped { by, .. } if by == view.seat => Some(Self::Shot),
            Cue::Impact { by: Some(by), impact, .. } if by == view.seat && impact.is_hit() => {
                Some(Self::ShotHit)
            }
            Cue::Hurt(seat) if seat == view.seat => Some(Self::Hit),
            Cue::Died(seat, _) if seat == view.seat => Some(Self::Death),
            _ => None,
        }
    }

    /// As JSON. All its words are ours, so none needs escaping.
    fn json(self, number: u64, unix_us: i64) -> String {
        let event = match self {
            Self::PlayStart => "play_start",
            Self::PlayEnd => "play_end",
            Self::Shot => "shot",
            Self::ShotHit => "shot_hit",
            Self::Hit => "hit",
            Self::Death => "death",
            Self::Fixup => "fixup",
            Self::Page(_) => "page",
        };
        let page = if let Self::Page(kind) = self { format!(r#","page":"{kind}""#) } else { String::new() };
        format!(r#"{{"event":"{event}","unix_us":{unix_us},"number":{number}{page}}}"#)
    }
}

/// The kind of page that a step has, if it has one.
pub(crate) fn page_of(step: &Step) -> Option<&'static str> {
    Some(match step {
        Step::Consent(_) => "consent",
        Step::Screening => "screening",
        Step::Queueing(_) | Step::Waiting(_) => "waiting",
        Step::Questions(_) => "questions",
        Step::Instructions { .. } => "instructions",
        Step::Break { .. } => "break",
        Step::Tutorial(_) => "tutorial",
        Step::Ready { .. } => "ready",
        Step::Judgement { .. } => "judgement",
        Step::Feedback { .. } => "feedback",
        Step::Debrief(_) => "debrief",
        Step::End { .. } => "end",
        Step::Playing => return None,
    })
}

/// Finds the markers in a session's frames.
#[derive(Default)]
pub(crate) struct Watcher {
    /// Those of the frame that is being drawn.
    pub markers: Vec<Marker>,
    is_playing: bool,
    fixups: u32,
    page: Option<(StepKey, &'static str)>,
}

impl Watcher {
    /// Takes in a frame's view, if it has one, and its round's fix-ups so far.
    pub(crate) fn see_round(&mut self, shown: Option<(&View, u32)>) {
        let is_playing = shown.is_some_and(|(view, _)| view.phase == Phase::Playing);
        if is_playing && !self.is_playing {
            self.markers.push(Marker::PlayStart);
            self.page = None;
        }
        if let Some((view, fixups)) = shown {
            let new_fixups = fixups.saturating_sub(std::mem::replace(&mut self.fixups, fixups));
            // The frame that ends a round shows its last blow. One that ends an interval shows nothing.
            if is_playing || self.is_playing && view.interval.is_none() {
                self.markers.extend(view.cues.iter().filter_map(|&cue| Marker::of_cue(cue, view)));
                self.markers.extend(std::iter::repeat_n(Marker::Fixup, new_fixups as usize));
            }
        }
        if std::mem::replace(&mut self.is_playing, is_playing) && !is_playing {
            self.markers.push(Marker::PlayEnd);
        }
    }

    /// Takes in that a frame shows this kind of page, for the step with this key.
    pub(crate) fn see_page(&mut self, key: StepKey, kind: &'static str) {
        if self.page.replace((key, kind)) != Some((key, kind)) {
            self.markers.push(Marker::Page(kind));
        }
    }
}

/// Sends markers to one address.
pub(crate) struct Outlet {
    socket: UdpSocket,
    to: SocketAddr,
    sent: u64,
}

impl Outlet {
    pub(crate) fn open(to: SocketAddr) -> io::Result<Self> {
        let (socket, to) = socket_toward(to)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, to, sent: 0 })
    }

    /// A marker that cannot be sent must not hold up a frame. The gap in the numbers shows it.
    pub(crate) fn send(&mut self, marker: Marker, unix_us: i64) {
        self.sent += 1;
        drop(self.socket.send_to(marker.json(self.sent, unix_us).as_bytes(), self.to));
    }
}
