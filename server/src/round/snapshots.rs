//! One seat's snapshots. It keeps, for each row, the newest state that this client has acknowledged, and sends
//! differences from that until the client has the present one.

use std::collections::VecDeque;

use snapback_shared::net::connection::{BODY_LIMIT, Connection, Fate};
use snapback_shared::protocol::body::Downward;
use snapback_shared::protocol::rows::{ENTITIES, Row, RowId, moves};
use snapback_shared::protocol::snapshot::{Delta, DeltaList, Header, MAX_ROW_BYTES, OLDEST_BASELINE};
use snapback_shared::time::{Micros, Tick};
use snapback_shared::updates::{Policy, Sent};

use crate::peer::Peer;

/// Past this many rows on their way, the oldest are given up for lost.
const MAX_IN_FLIGHT: usize = 1 << 15;

struct Known {
    id: RowId,
    acknowledged: Option<(Tick, Row)>,
    /// The state last sent, and the first tick at which that state was.
    sent: Sent,
    /// Whether it has never been sent, or its last update was lost.
    owed: bool,
    /// Whether the client may have an update newer than the acknowledged one, whose receipt never came.
    doubtful: bool,
}

impl Known {
    fn new(tick: Tick, id: RowId, row: &Row) -> Self {
        Self { id, acknowledged: None, sent: Sent::new(tick, *row), owed: true, doubtful: false }
    }

    /// Takes in the row's present state, and returns whether it is due to be sent.
    fn update(&mut self, tick: Tick, row: &Row, policy: Option<&Policy>) -> bool {
        if let Some(policy) = policy
            && self.id >= ENTITIES
        {
            // A thinned update goes once, and again only if it is lost. Repeats would undo the thinning.
            let due = std::mem::take(&mut self.owed) || policy.due(tick, self.id, row, &mut self.sent);
            if due {
                self.sent = Sent::new(tick, policy.update(self.id, row));
            }
            return due;
        }
        if self.sent.row != *row {
            self.sent = Sent::new(tick, *row);
        }
        self.acknowledged.as_ref().is_none_or(|(at, _)| *at < self.sent.tick)
    }

    /// What takes the client from the acknowledged state to the one that is being sent.
    fn delta(&self, tick: Tick, settled: Tick) -> Delta {
        let baseline = self.acknowledged.as_ref().map(|(at, base)| (tick - at, base));
        let delta =
            Delta::unforeseen(self.id, baseline.filter(|&(age, _)| age <= OLDEST_BASELINE), &self.sent.row);
        let age = if self.doubtful { delta.age } else { delta.age.min(settled) };
        Delta { age, ..delta }
    }

    fn removal(&self) -> Delta {
        Delta { id: self.id, age: 0, change: None }
    }
}

/// A row in a datagram; `None` tells that the thing is gone.
struct InFlight {
    datagram: u32,
    tick: Tick,
    id: RowId,
    row: Option<Row>,
}

pub(super) struct SnapshotSender {
    /// By id.
    known: Vec<Known>,
    in_flight: VecDeque<InFlight>,
    due: Vec<(Delta, Option<Row>)>,
}

impl Default for SnapshotSender {
    fn default() -> Self {
        Self {
            known: Vec::with_capacity(128),
            in_flight: VecDeque::with_capacity(2048),
            due: Vec::with_capacity(128),
        }
    }
}

impl SnapshotSender {
    /// Takes in the receipts that `connection` has just had.
    pub(super) fn settle(&mut self, connection: &Connection) {
        while let Some(oldest) = self.in_flight.front() {
            match connection.fate(oldest.datagram) {
                Fate::Unknown => break,
                fate => self.conclude(fate),
            }
        }
    }

    /// Takes in what became of the oldest datagram on its way.
    fn conclude(&mut self, fate: Fate) {
        let datagram = self.in_flight.front().map(|oldest| oldest.datagram);
        let mut index = 0;
        // Its rows are in order of id, too.
        while let Some(sent) = self.in_flight.pop_front_if(|sent| Some(sent.datagram) == datagram) {
            while self.known.get(index).is_some_and(|known| known.id < sent.id) {
                index += 1;
            }
            if self.known.get(index).is_some_and(|known| known.id == sent.id) {
                self.conclude_row(index, &sent, fate);
            }
        }
    }

    fn conclude_row(&mut self, index: usize, sent: &InFlight, fate: Fate) {
        let known = &mut self.known[index];
        match (fate, sent.row) {
            (Fate::Taken, Some(row)) => {
                known.acknowledged = Some((sent.tick, row));
                known.doubtful = false;
            }
            (Fate::Taken, None) => drop(self.known.remove(index)),
            _ => {
                known.owed |= sent.tick == known.sent.tick;
                known.doubtful = true;
            }
        }
    }

    fn choose<'a>(
        &mut self,
        tick: Tick,
        policy: Option<&Policy>,
        rows: impl Iterator<Item = (RowId, &'a Row)>,
    ) {
        self.due.clear();
        // The fate of all that is this old is known, so one age can name every row's baseline, however old that is.
        let settled = self.in_flight.front().map_or(1, |oldest| tick - oldest.tick + 1);
        let mut index = 0;
        for (id, row) in rows {
            while let Some(gone) = self.known.get(index).filter(|known| known.id < id) {
                self.due.push((gone.removal(), None));
                index += 1;
            }
            if self.known.get(index).is_none_or(|known| known.id != id) {
                self.known.insert(index, Known::new(tick, id, row));
            }
            let known = &mut self.known[index];
            index += 1;
            if known.update(tick, row, policy) {
                self.due.push((known.delta(tick, settled), Some(known.sent.row)));
            }
        }
        for gone in &self.known[index..] {
            self.due.push((gone.removal(), None));
        }
    }

    /// Sends a snapshot of `rows`, which are in order of id, in as many datagrams as it takes. Returns how many
    /// heroes and enemies were in it.
    pub(super) fn send<'a>(
        &mut self,
        now: Micros,
        mut header: Header,
        policy: Option<&Policy>,
        rows: impl Iterator<Item = (RowId, &'a Row)>,
        peer: &mut Peer,
    ) -> usize {
        self.choose(header.tick, policy, rows);
        header.coarse = self.due.iter().map(|(delta, _)| delta.coarseness()).sum::<i32>() > 0;
        let mut due = self.due.iter().peekable();
        loop {
            let datagram = peer.connection.next_number();
            peer.send(now, |out| {
                Downward::Snapshot(header).write(out);
                let mut list = DeltaList::new(header.coarse);
                while let Some(&(delta, row)) = due.next_if(|_| out.size() + MAX_ROW_BYTES <= BODY_LIMIT) {
                    list.write(&delta, out);
                    self.in_flight.push_back(InFlight { datagram, tick: header.tick, id: delta.id, row });
                }
                list.finish(out);
            });
            if due.peek().is_none() {
                break;
            }
            header.applied = None;
            header.earliness = None;
        }
        while self.in_flight.len() > MAX_IN_FLIGHT {
            self.conclude(Fate::Lost);
        }
        self.due.iter().filter(|(delta, row)| moves(delta.id) && row.is_some()).count()
    }
}
