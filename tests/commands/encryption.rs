//! What someone on the path between a real server and its players can read, repeat and change.

use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use snapback_shared::client::remote::Remote;
use snapback_shared::client::{Client, Standing};
use snapback_shared::net::udp::Driver;
use snapback_shared::random::Stream;
use tempfile::TempDir;

use crate::support::hall::person;
use crate::support::process::{CODE, serve};
use crate::support::script::{FORMULA, PLAN, Script};
use crate::support::tables::Tables;

/// Passes datagrams on until told to stop, and returns them. Before each it sends a damaged copy, and after each an earlier one.
fn meddle(socket: &UdpSocket, server: SocketAddr, stop: &AtomicBool) -> Vec<Vec<u8>> {
    socket.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
    let mut dice = Stream::new(1, "meddler", 0);
    let mut player = server;
    let mut seen: [Vec<Vec<u8>>; 2] = Default::default();
    let mut buffer = [0; 1500];
    while !stop.load(Ordering::Relaxed) && seen[0].len() < 100_000 {
        let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
        if from != server {
            player = from;
        }
        let to = if from == server { player } else { server };
        let earlier = &mut seen[usize::from(from == server)];
        earlier.push(buffer[..length].to_vec());
        let mut damaged = buffer[..length].to_vec();
        damaged[dice.below(length as u32) as usize] ^= 1 << dice.below(8);
        for datagram in [&damaged, &buffer[..length], &earlier[dice.below(earlier.len() as u32) as usize]] {
            drop(socket.send_to(datagram, to));
        }
    }
    seen.concat()
}

#[test]
fn nothing_can_be_read_on_the_wire_and_what_is_repeated_or_changed_there_does_nothing() {
    let folder = TempDir::new().unwrap();
    let mut server = serve(PLAN, folder.path(), "");
    let address: SocketAddr = server.after("address: ").parse().unwrap();
    let tap = UdpSocket::bind("127.0.0.1:0").unwrap();
    let stop = AtomicBool::new(false);
    let ids = ["annabel", "roberto"];
    let wire = std::thread::scope(|scope| {
        let meddler = scope.spawn(|| meddle(&tap, address, &stop));
        let stop = &stop;
        let players =
            [(1, ids[0], tap.local_addr().unwrap()), (2, ids[1], address)].map(|(token, id, to)| {
                let remote = Remote::join(to, person(CODE, token, id)).unwrap();
                scope.spawn(move || remote.play(&mut Script::new(id, None), &|| stop.load(Ordering::Relaxed)))
            });
        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| server.succeeds()));
        stop.store(true, Ordering::Relaxed);
        assert!(ended.is_ok());
        assert_eq!(players.map(|player| player.join().unwrap()), [Ok(()), Ok(())]);
        meddler.join().unwrap()
    });
    assert!(wire.len() > 500 && wire.iter().all(|datagram| datagram.len() <= 1232));
    for secret in [CODE, ids[0], "laggy", FORMULA] {
        let holds = |datagram: &Vec<u8>| datagram.windows(secret.len()).any(|run| run == secret.as_bytes());
        assert!(!wire.iter().any(holds), "{secret} can be read");
    }
    assert!(!server.printed.contains("wrong join code"), "{}", server.printed);
    let tables = Tables::of(folder.path());
    tables.assert_whole(ids);
    assert_eq!(
        tables.select("rounds", "round outcome", "participant=annabel"),
        ["1|time_up", "2|time_up", "3|time_up"]
    );

    // Two more copies of each would have tripled it.
    let bytes_up = |id: &str| {
        let cells = tables.select("rounds", "bytes_up", &format!("participant={id}"));
        cells.iter().map(|cell| cell.parse::<f64>().unwrap()).sum::<f64>()
    };
    assert!(bytes_up(ids[0]) < 1.5 * bytes_up(ids[1]));
}

#[test]
fn a_client_that_does_not_encrypt_gets_no_answer() {
    let folder = TempDir::new().unwrap();
    let mut server = serve(PLAN, folder.path(), "");
    let address = server.after("address: ").parse().unwrap();
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let plain = Driver::start(socket, Client::new(address, person(CODE, 1, "plain"), 0)).unwrap();
    let _encrypted = Remote::join(address, person(CODE, 2, "sealed")).unwrap();
    server.after("seat 1: a newcomer is reading the consent text");
    std::thread::sleep(Duration::from_secs(1));
    assert_ne!(plain.with(|client, _| client.standing().clone()), Standing::Seated);
}
