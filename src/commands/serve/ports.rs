//! The addresses that `serve` is given, and the ports that it opens there.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs, UdpSocket};

use crate::serving::addresses;
use anyhow::{Result, anyhow, bail};
use snapback_shared::protocol::DEFAULT_PORT;

use super::Args;

/// The console's TCP port, unless another is given.
const CONSOLE_PORT: u16 = DEFAULT_PORT + 1;
/// The page's TCP port, unless another is given.
const WEB_PORT: u16 = DEFAULT_PORT + 2;

pub(super) fn listen_address(text: &str) -> Result<SocketAddr, String> {
    addresses::listen_address(text, [0, 0, 0, 0].into(), DEFAULT_PORT)
}

pub(super) fn console_address(text: &str) -> Result<SocketAddr, String> {
    addresses::listen_address(text, Ipv4Addr::LOCALHOST.into(), CONSOLE_PORT)
}

pub(super) fn web_address(text: &str) -> Result<SocketAddr, String> {
    addresses::listen_address(text, [0, 0, 0, 0].into(), WEB_PORT)
}

/// Its port is 0 if none is given.
pub(super) fn public_address(text: &str) -> Result<SocketAddr, String> {
    let advice = "write an IP or a name that can be found, as in 203.0.113.7 or 203.0.113.7:7360";
    let is_one_computer =
        |address: &SocketAddr| !address.ip().is_unspecified() && !address.ip().is_multicast();
    let written = text.parse().or_else(|_| text.parse::<IpAddr>().map(|ip| SocketAddr::new(ip, 0)));
    if let Ok(address) = written {
        return Some(address).filter(is_one_computer).ok_or(advice.into());
    } else if text.parse::<u16>().is_ok() {
        return Err(advice.into());
    }
    let found = text.to_socket_addrs().or_else(|_| (text, 0).to_socket_addrs()).map_err(|_| advice)?;
    match found.filter(is_one_computer).min_by_key(|address| (address.ip().is_loopback(), address.is_ipv6()))
    {
        // As a cloud server's own name often does, by a line in /etc/hosts.
        Some(address) if address.ip().is_loopback() => Err(format!(
            "here that name stands for {}, a loopback address that no other computer can reach; give the server's public IP instead",
            address.ip()
        )),
        found => found.ok_or(advice.into()),
    }
}

/// Where the UDP port is.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    pub bound: SocketAddr,
    pub public: Option<SocketAddr>,
}

/// The ports that a server has opened, besides its socket.
pub(super) struct Ports {
    pub udp: Addresses,
    pub console: Option<TcpListener>,
    pub web: Option<TcpListener>,
}

pub(super) fn open_ports(args: &Args) -> Result<(UdpSocket, Ports)> {
    if args.public_address.is_some_and(|public| public.is_ipv4() != args.listen.is_ipv4()) {
        bail!("--public-address and --listen must both be IPv4, or both IPv6");
    }
    if let (Some(web), Some(console)) = (args.web, args.console)
        && web.port() == console.port()
        && web.port() > 0
    {
        bail!("--web and --console need ports of their own, since the console is not for participants");
    }
    let socket = bind(args.listen, UdpSocket::bind, "UDP", "--listen")?;
    let bound = socket.local_addr()?;
    let public =
        args.public_address.map(|it| if it.port() == 0 { (it.ip(), bound.port()).into() } else { it });
    let listen =
        |address: Option<_>, flag| address.map(|it| bind(it, TcpListener::bind, "TCP", flag)).transpose();
    let console = listen(args.console, "--console")?;
    let web = listen(args.web, "--web")?;
    Ok((socket, Ports { udp: Addresses { bound, public }, console, web }))
}

/// Opens the port that `flag` asked for, or says how to get one.
fn bind<T>(address: SocketAddr, open: fn(SocketAddr) -> io::Result<T>, kind: &str, flag: &str) -> Result<T> {
    open(address).map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "{kind} port {} is in use, perhaps by another server; stop that, or choose another with {flag}",
            address.port()
        ),
        _ => anyhow!("cannot listen on {address}: {error}; choose another address with {flag}"),
    })
}
