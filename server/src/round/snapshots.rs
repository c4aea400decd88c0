//! One seat's snapshots. It keeps, for each row, the newest state that this client has acknowledged, and sends
//! differences from that until the client has the present one.

use std::collections::VecDeque;

use snapback_shared::net::connection::{BODY_LIMIT, Connection, Fate};
use snapback_shared::protocol::body::Downward;
use snapback_shared::protocol::rows::{ENTITIES, Row, RowId, moves, same};
use snapback_shared::protocol::snapshot::{DeltaList, Header, MAX_ROW_BYTES, OLDEST_BASELINE};
use snapback_shared::time::{Micros, Tick};
use snapback_shared::updates::{Policy, Sent};

use super::delta_cache::DeltaCache;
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
    #[inline]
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
        if !same(&self.sent.row, row) {
            self.sent = Sent::new(tick, *row);
        }
        self.acknowledged.as_ref().is_none_or(|(at, _)| *at < self.sent.tick)
    }

    /// The acknowledged state and its age, unless the client may have dropped it.
    fn baseline(&self, tick: Tick) -> Option<(Tick, &Row)> {
        let (at, base) = self.acknowledged.as_ref()?;
        (tick - at <= OLDEST_BASELINE).then_some((tick - at, base))
    }
}

/// What one seat is to be told of.
pub(super) struct Rows<'a> {
    /// Those below [`ENTITIES`], by id.
    pub own: [Row; ENTITIES as usize],
    /// In order of id.
    pub entities: &'a [(RowId, Row)],
    /// The seat's own hero, which is left out of those.
    pub hero: RowId,
}

/// A row that is to be sent, with the age by which it names its baseline and its slot in the cache. `None` tells that the thing is gone.
struct Due {
    id: RowId,
    change: Option<(Tick, usize)>,
}

/// A datagram on its way.
#[derive(Default)]
struct InFlight {
    datagram: u32,
    tick: Tick,
    /// In order of id. `None` tells that the thing is gone.
    rows: Vec<(RowId, Option<Row>)>,
}

pub(super) struct SnapshotSender {
    /// By id.
    known: Vec<Known>,
    in_flight: VecDeque<InFlight>,
    rows_in_flight: usize,
    /// Those that have been concluded, for their memory.
    spare: Vec<InFlight>,
    due: Vec<Due>,
}

impl Default for SnapshotSender {
    fn default() -> Self {
        Self {
            known: Vec::with_capacity(128),
            in_flight: VecDeque::with_capacity(128),
            rows_in_flight: 0,
            spare: Vec::with_capacity(128),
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
        let Some(mut oldest) = self.in_flight.pop_front() else { return };
        let mut any_gone = false;
        let mut rows = oldest.rows.iter().peekable();
        for known in &mut self.known {
            while rows.next_if(|(id, _)| *id < known.id).is_some() {}
            let Some((_, row)) = rows.next_if(|(id, _)| *id == known.id) else { continue };
            match (fate, row) {
                (Fate::Taken, Some(row)) => {
                    known.acknowledged = Some((oldest.tick, *row));
                    known.doubtful = false;
                }
                (Fate::Taken, None) => any_gone = true,
                _ => {
                    known.owed |= oldest.tick == known.sent.tick;
                    known.doubtful = true;
                }
            }
        }
        if any_gone {
            self.known.retain(|known| !oldest.rows.iter().any(|(id, row)| *id == known.id && row.is_none()));
        }
        self.rows_in_flight -= oldest.rows.len();
        oldest.rows.clear();
        self.spare.push(oldest);
    }

    /// Finds the rows that are due. Returns whether the code for large changes suits them.
    fn choose(&mut self, tick: Tick, policy: Option<&Policy>, rows: &Rows, cache: &mut DeltaCache) -> bool {
        self.due.clear();
        cache.reserve(rows.own.len() + rows.entities.len());
        // The fate of all that is this old is known, so one age can name every row's baseline, however old that is.
        let settled = self.in_flight.front().map_or(1, |oldest| tick - oldest.tick + 1);
        let mut coarseness = 0;
        let mut index = 0;
        for place in 0..rows.own.len() + rows.entities.len() {
            let (id, row) = match place.checked_sub(rows.own.len()) {
                Some(entity) => (rows.entities[entity].0, &rows.entities[entity].1),
                None => (place as RowId, &rows.own[place]),
            };
            if id == rows.hero {
                continue;
            }
            if self.known.get(index).is_none_or(|known| known.id != id) {
                index = self.make_known(index, Known::new(tick, id, row));
            }
            let known = &mut self.known[index];
            index += 1;
            if known.update(tick, row, policy) {
                let baseline = known.baseline(tick);
                let slot = cache.find(place, id, baseline, &known.sent.row);
                coarseness += cache.slots[slot].coarseness;
                let age = baseline.map_or(0, |(age, _)| if known.doubtful { age } else { age.min(settled) });
                self.due.push(Due { id, change: Some((age, slot)) });
            }
        }
        self.due.extend(self.known[index..].iter().map(|gone| Due { id: gone.id, change: None }));
        coarseness > 0
    }

    /// Goes on from `index` to a row, past things that are gone, and adds it if it is new. Returns where it is.
    #[cold]
    fn make_known(&mut self, mut index: usize, new: Known) -> usize {
        while let Some(gone) = self.known.get(index).filter(|known| known.id < new.id) {
            self.due.push(Due { id: gone.id, change: None });
            index += 1;
        }
        if self.known.get(index).is_none_or(|known| known.id != new.id) {
            self.known.insert(index, new);
        }
        index
    }

    /// Sends a snapshot, in as many datagrams as it takes. Returns how many heroes and enemies were in it.
    pub(super) fn send(
        &mut self,
        now: Micros,
        mut header: Header,
        policy: Option<&Policy>,
        rows: &Rows,
        cache: &mut DeltaCache,
        peer: &mut Peer,
    ) -> usize {
        header.coarse = self.choose(header.tick, policy, rows, cache);
        let mut left = &self.due[..];
        let mut updates = 0;
        loop {
            let mut sent = self.spare.pop().unwrap_or_default();
            sent.datagram = peer.connection.next_number();
            sent.tick = header.tick;
            peer.send(now, |out| {
                Downward::Snapshot(header).write(out);
                let mut list = DeltaList::new(header.coarse);
                for &Due { id, change } in left {
                    if out.size() + MAX_ROW_BYTES > BODY_LIMIT {
                        break;
                    }
                    list.write_name(id, change.map(|(age, _)| age), out);
                    let Some((_, slot)) = change else {
                        sent.rows.push((id, None));
                        continue;
                    };
                    let cached = &mut cache.slots[slot];
                    cached.write_change(header.coarse, out);
                    sent.rows.push((id, Some(cached.row)));
                    updates += usize::from(moves(id));
                }
                list.finish(out);
            });
            left = &left[sent.rows.len()..];
            self.rows_in_flight += sent.rows.len();
            if sent.rows.is_empty() {
                self.spare.push(sent);
            } else {
                self.in_flight.push_back(sent);
            }
            if left.is_empty() {
                break;
            }
            header.applied = None;
            header.earliness = None;
        }
        while self.rows_in_flight > MAX_IN_FLIGHT {
            self.conclude(Fate::Lost);
        }
        updates
    }
}
