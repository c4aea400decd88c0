use super::*;
use crate::net::transport::is_greeting;
use crate::random::Stream;

/// One end, with what is on its way to it and the events that it has had.
struct End {
    connection: Connection,
    coming: Vec<(u32, Vec<u8>)>,
    had: Vec<Vec<u8>>,
}

impl End {
    fn new() -> Self {
        Self { connection: Connection::new(7, 0), coming: Vec::new(), had: Vec::new() }
    }

    fn take_in(&mut self, step: u32, now: Micros) {
        for (_, datagram) in self.coming.extract_if(.., |(due, _)| *due <= step) {
            assert!(!is_greeting(&datagram));
            self.connection.receive(now, &datagram, |_| Ok(((), true))).unwrap();
            let mut message = Vec::new();
            while self.connection.next_message(&mut message).is_some() {
                self.had.push(message.clone());
            }
        }
    }
}

/// Plays 600 steps of 10 ms, with events in the first 300. `delays` gives those of a datagram's copies, in steps.
/// Returns the events that were sent and those that came, and the size of the last datagram.
fn exchange(
    seed: u64,
    mut delays: impl FnMut(&mut Stream) -> Vec<u32>,
) -> (Vec<Vec<u8>>, Vec<Vec<u8>>, usize) {
    let (mut ends, mut stream) = ([End::new(), End::new()], Stream::new(seed, "test", 0));
    let (mut sent, mut size) = (Vec::new(), 0);
    for step in 0..600u32 {
        let now = Micros::from(step) * 10 * MS;
        if step < 300 && stream.below(3) == 0 {
            sent.push(step.to_le_bytes().to_vec());
            ends[0].connection.post_events(&step.to_le_bytes());
        }
        for (from, to) in [(0, 1), (1, 0)] {
            let mut datagram = Vec::new();
            ends[from].connection.send(now, |_| {}, &mut |bytes| datagram = bytes.to_vec());
            ends[to].coming.extend(delays(&mut stream).iter().map(|delay| (step + delay, datagram.clone())));
            ends[to].take_in(step, now);
            size = datagram.len();
        }
    }
    assert_eq!(ends[0].connection.backlog(), 0);
    (sent, std::mem::take(&mut ends[1].had), size)
}

#[test]
fn events_arrive_once_and_in_order_however_late_their_copies_are() {
    for seed in 0..50 {
        let (sent, had, _) = exchange(seed, |stream| {
            let copies = [0, 1, 1, 1, 1, 2, 3][stream.below(7) as usize];
            (0..copies).map(|_| [0, 0, 0, 0, 1, 2, 5, 90][stream.below(8) as usize]).collect()
        });
        assert_eq!(had, sent, "seed {seed}");
    }
}

#[test]
fn on_a_clean_link_the_header_takes_five_bytes_besides_laminars_five() {
    let (sent, had, size) = exchange(1, |_| vec![0]);
    assert_eq!((had, size), (sent, 10));
}
