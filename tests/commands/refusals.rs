//! What real processes say when a session cannot start or be joined: the cause and the remedy, and no panic or hang.

use std::fmt::Display;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use snapback_shared::net::transport::{MAX_DATAGRAM, Transport};
use snapback_shared::protocol::greeting::{self, Answer, Greeting};
use snapback_shared::protocol::{VERSION, encode};
use tempfile::{NamedTempFile, TempDir};

use crate::support::process::{CODE, PATIENCE, Process, serve, snapback};

fn bot(server: impl Display, code: &str) -> Process {
    Process::start(&mut snapback(&format!("bot {server} --code {code}")))
}

fn socket() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

/// Greets as the next version of the protocol would: its number, and bytes that mean nothing to this one.
fn greet_from_the_future(socket: &UdpSocket, to: SocketAddr) {
    let greeting = encode(&(VERSION + 1, serde_bytes::Bytes::new(&[0xc1; 40])));
    Transport::default().send(0, greeting, &mut |datagram| _ = socket.send_to(datagram, to).unwrap());
}

#[test]
fn a_wrong_code_is_refused_and_the_right_one_still_gets_in() {
    let folder = TempDir::new().unwrap();
    let mut server = serve("classic", folder.path(), "");
    let address = server.after("address: ");
    bot(&address, "GUESS").fails_saying(&["join code is wrong"]);
    server.after("someone gave a wrong join code");
    let _bot = bot(&address, &CODE.to_lowercase());
    server.after("joined");
}

#[test]
fn a_full_server_says_so() {
    let folder = TempDir::new().unwrap();
    let mut server = serve("classic", folder.path(), "--players 1");
    let address = server.after("address: ");
    let _seated = bot(&address, CODE);
    server.after("joined");
    bot(&address, CODE).fails_saying(&["the server is full"]);
}

#[test]
fn a_client_names_both_versions_when_the_server_is_another() {
    let (socket, address) = socket();
    let mut client = bot(address, CODE);
    for _ in 0..2 {
        greet_from_the_future(&socket, socket.recv_from(&mut [0; MAX_DATAGRAM]).unwrap().1);
    }
    client
        .fails_saying(&[&format!("protocol {}; this is {VERSION}", VERSION + 1), "install the same version"]);
}

#[test]
fn a_server_tells_its_version_to_a_client_of_another_even_after_junk() {
    let folder = TempDir::new().unwrap();
    let mut server = serve("classic", folder.path(), "");
    let address = server.after("address: ").parse().unwrap();
    let (socket, _) = socket();
    for junk in [&[][..], b"hello", &[0x54, 9, 0, 0, 0, 0x92, 0xff], &[0xff; 1400]] {
        socket.send_to(junk, address).unwrap();
    }
    greet_from_the_future(&socket, address);
    let mut datagram = [0; MAX_DATAGRAM];
    let length = socket.recv(&mut datagram).unwrap();
    let answer = Transport::default().receive(0, &datagram[..length], |payload| greeting::read(payload).ok());
    assert!(matches!(answer, Some(Greeting::Ours(Answer::Wait))));
}

#[test]
fn a_client_gives_up_when_no_server_answers() {
    let (_deaf, address) = socket();
    bot(address, CODE).fails_saying(&[&format!("no server answers at {address}"), "firewall"]);
}

#[test]
fn a_port_in_use_is_named_and_leaves_no_session_behind() {
    let folder = TempDir::new().unwrap();
    let (_taken, udp) = socket();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let tcp = listener.local_addr().unwrap().port();
    serve("classic", folder.path(), &format!("--listen {udp}"))
        .fails_saying(&[&format!("UDP port {} is in use", udp.port()), "--listen"]);
    serve("classic", folder.path(), &format!("--console {tcp}"))
        .fails_saying(&[&format!("TCP port {tcp} is in use"), "--console"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_folder_that_cannot_be_written_is_named_before_anyone_can_join() {
    // Not even root can make a folder under a file.
    let file = NamedTempFile::new().unwrap();
    let out = file.path().join("data");
    let mut server = serve("classic", &out, "");
    server.fails_saying(&["cannot write", &out.display().to_string()]);
    assert!(!server.printed.contains("join with"));
}

#[test]
fn both_ends_say_so_when_the_path_drops_large_datagrams() {
    let folder = TempDir::new().unwrap();
    let mut server = serve("classic", folder.path(), "");
    let far: SocketAddr = server.after("address: ").parse().unwrap();
    let (tunnel, near) = socket();
    tunnel.set_read_timeout(Some(Duration::from_secs(3))).unwrap();
    let mut client = bot(near, CODE);
    let relay = std::thread::spawn(move || {
        let (mut datagram, mut player) = ([0; MAX_DATAGRAM], far);
        for _ in 0..100_000 {
            let Ok((length, from)) = tunnel.recv_from(&mut datagram) else { return };
            player = if from == far { player } else { from };
            if length <= 600 {
                drop(tunnel.send_to(&datagram[..length], if from == far { player } else { far }));
            }
        }
    });
    client.fails_saying(&["drops large datagrams", "MTU"]);
    server.after("drops large datagrams");
    server.kill();
    relay.join().unwrap();
}
