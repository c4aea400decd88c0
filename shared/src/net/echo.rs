//! Round trips, measured as `ping` does. Each datagram that arrives is echoed in one datagram going back, with the
//! time for which it was held. To echo only the newest, or to repeat an echo until it got through, would leave the
//! slow ones out.

use std::collections::VecDeque;

use crate::protocol::Malformed;
use crate::protocol::bits::{Reader, Writer};
use crate::time::Micros;

/// How many of the latest datagrams in each direction are remembered.
pub(super) const REMEMBERED: usize = 2048;
const HOLD_STEP: Micros = 16;
const HOLD_ORDER: u32 = 8;
const MOST_IN_A_DATAGRAM: usize = 32;
const MOST_WAITING: usize = 512;

/// Word that one of our datagrams arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Echo {
    /// Which.
    pub number: u32,
    /// How long the other end held it before it answered.
    pub hold: Micros,
    /// From its sending to the answer's arrival, less the hold.
    pub round_trip: Micros,
}

pub(super) struct Echoes {
    /// Whether every arrival is echoed, or only the last before each sending, which is a fair sample of them.
    pub all: bool,
    sent_at: Box<[Micros; REMEMBERED]>,
    /// The numbers that have arrived, by which a copy is told from the first.
    arrived: Box<[u32; REMEMBERED]>,
    /// Arrivals that are yet to be echoed: each one's number and time.
    owed: VecDeque<(u32, Micros)>,
    /// Those in the datagram that was read last.
    pub latest: Vec<Echo>,
}

impl Echoes {
    pub(super) fn new() -> Self {
        Self {
            all: false,
            sent_at: Box::new([0; REMEMBERED]),
            arrived: Box::new([0; REMEMBERED]),
            owed: VecDeque::with_capacity(MOST_IN_A_DATAGRAM),
            latest: Vec::with_capacity(MOST_IN_A_DATAGRAM),
        }
    }

    /// When a datagram was sent, if that is still known when the last to be sent is `sent`.
    pub(super) fn sent_at(&self, number: u32, sent: u32) -> Option<Micros> {
        let remembered = (1..=sent).contains(&number) && ((sent - number) as usize) < REMEMBERED;
        remembered.then(|| self.sent_at[number as usize % REMEMBERED])
    }

    /// Notes an arrival, and returns whether it is the first copy of its datagram.
    pub(super) fn arrive(&mut self, now: Micros, number: u32) -> bool {
        if std::mem::replace(&mut self.arrived[number as usize % REMEMBERED], number) == number {
            return false;
        }
        let most_owed = if self.all { MOST_WAITING } else { 1 };
        if self.owed.len() >= most_owed {
            self.owed.pop_front();
        }
        self.owed.push_back((number, now));
        true
    }

    /// Notes that one of our datagrams is being sent.
    pub(super) fn depart(&mut self, now: Micros, number: u32) {
        self.sent_at[number as usize % REMEMBERED] = now;
    }

    /// Whether this datagram of the other end's is the only one to be echoed.
    pub(super) fn owes_only(&self, number: u32) -> bool {
        self.owed.len() == 1 && self.owed[0].0 == number
    }

    /// Writes a datagram's echoes. They are coded against `newest`, which the reader must be told, and also whether
    /// that is the `only` one.
    pub(super) fn write(&mut self, now: Micros, newest: u32, only: bool, out: &mut Writer) {
        for _ in 0..MOST_IN_A_DATAGRAM {
            let Some((echoed, arrived)) = self.owed.pop_front() else { break };
            if !only {
                out.flag(true);
                out.signed(newest.wrapping_sub(echoed) as i32, 0);
            }
            let hold_steps = (now - arrived + HOLD_STEP / 2) / HOLD_STEP;
            out.unsigned(hold_steps.clamp(0, 1 << 24) as u32, HOLD_ORDER);
        }
        if !only {
            out.flag(false);
        }
    }

    /// Reads a datagram's echoes into `latest`.
    pub(super) fn read(
        &mut self,
        now: Micros,
        sent: u32,
        newest: u32,
        only: bool,
        from: &mut Reader,
    ) -> Result<(), Malformed> {
        self.latest.clear();
        if only {
            return self.read_one(now, sent, newest, from);
        }
        while from.flag()? {
            self.read_one(now, sent, newest.wrapping_sub(from.signed(0)? as u32), from)?;
        }
        Ok(())
    }

    fn read_one(&mut self, now: Micros, sent: u32, number: u32, from: &mut Reader) -> Result<(), Malformed> {
        let hold = Micros::from(from.unsigned(HOLD_ORDER)?) * HOLD_STEP;
        if let Some(sent_at) = self.sent_at(number, sent) {
            self.latest.push(Echo { number, hold, round_trip: (now - sent_at - hold).max(0) });
        }
        Ok(())
    }
}
