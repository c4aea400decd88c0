//! What the server's datagrams are made of, as read off the wire.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use snapback_bots::Bot;
use snapback_lab::virtual_time::{self, Lab};
use snapback_server::{Host, Options};
use snapback_shared::net::Lane;
use snapback_shared::net::connection::Connection;
use snapback_shared::protocol::Malformed;
use snapback_shared::protocol::bits::{Reader, Writer};
use snapback_shared::protocol::body::Downward;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::rows::ENTITIES;
use snapback_shared::protocol::snapshot::{Delta, DeltaList};
use snapback_shared::settings::Settings;
use snapback_shared::time::Micros;
use snapback_study::plan::Plan;

/// The bits that all seats were sent during play.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bits {
    pub all: usize,
    /// The status, and the player's own hero.
    pub own: usize,
    pub others: usize,
    pub events: usize,
}

impl Bits {
    /// Headers of every layer, and padding.
    pub(crate) fn headers(&self) -> usize {
        self.all - self.own - self.others - self.events
    }

    fn add_rows(&mut self, deltas: &[Delta], coarse: bool) {
        let (mut list, mut out) = (DeltaList::new(coarse), Writer::default());
        for delta in deltas {
            let before = out.position();
            list.write(delta, &mut out);
            *(if delta.id < ENTITIES { &mut self.own } else { &mut self.others }) += out.position() - before;
        }
    }
}

/// What one datagram adds to `bits`.
fn listen(listener: &mut Connection, now: Micros, datagram: &[u8], bits: &mut Bits) {
    let (mut deltas, mut message) = (Vec::new(), Vec::new());
    let read = |from: &mut Reader| Ok::<_, Malformed>((Downward::read(from, &mut deltas)?, true));
    let Some(arrival) = listener.receive(now, datagram, read) else { return };
    bits.all += 8 * datagram.len();
    if let Downward::Snapshot(header) = arrival.body {
        bits.add_rows(&deltas, header.coarse);
    }
    while let Some(lane) = listener.next_message(&mut message) {
        bits.events += if lane == Lane::Events { 8 * message.len() } else { 0 };
    }
}

/// Plays one round of `plan`'s bots with these settings.
pub(crate) fn of_round(plan: &Plan, seats: Vec<Settings>) -> Bits {
    let players = seats.len();
    let plan = Arc::new(Plan::of_rounds("traffic", vec![seats], plan.content.clone()));
    let mut lab =
        Lab::new(Host::of_one(plan.clone(), Options::default(), virtual_time::header(&plan, 1, None)));
    let bits = Arc::new(Mutex::new(Bits::default()));
    let mut listeners = BTreeMap::new();
    let counted = bits.clone();
    lab.wiretap = Some(Box::new(move |now, to, datagram| {
        let listener = listeners.entry(to).or_insert_with(|| Connection::new(0, now));
        listen(listener, now, datagram, &mut counted.lock().unwrap());
    }));
    for seat in 0..players {
        lab.add(virtual_time::identity(seat, PlayerKind::Bot), Box::new(Bot::new(seat as u64)));
    }
    lab.collect_until(|lab| lab.session().world().is_some_and(|world| world.played > 0));
    let take = || std::mem::take(&mut *bits.lock().unwrap());
    take();
    lab.collect_until(|lab| lab.session().world().is_none());
    take()
}
