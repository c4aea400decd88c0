//! Addresses to listen on, and to give out.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

/// Reads `IP:PORT`, `HOST:PORT`, an IP or a port.
pub fn listen_address(text: &str, default_ip: IpAddr, default_port: u16) -> Result<SocketAddr, String> {
    if !text.starts_with("::")
        && let Ok(port) = text.trim_start_matches(':').parse()
    {
        return Ok(SocketAddr::new(default_ip, port));
    }
    if let Ok(ip) = text.parse() {
        return Ok(SocketAddr::new(ip, default_port));
    }
    let by_name = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    by_name.ok_or_else(|| format!("write it as IP:PORT, as in {}", SocketAddr::new(default_ip, default_port)))
}

/// Each address of a server that listens on `bound`, the likeliest to be reached first.
pub fn own_addresses(bound: SocketAddr) -> Vec<SocketAddr> {
    if !bound.ip().is_unspecified() {
        return vec![bound];
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| interface.ip().is_ipv4() == bound.is_ipv4() && !interface.is_link_local());
    interfaces.sort_by_key(|interface| (interface.is_loopback(), !interface.is_oper_up()));
    interfaces.iter().map(|interface| SocketAddr::new(interface.ip(), bound.port())).collect()
}

/// The address at which other computers find a server that listens on `bound`.
pub fn reachable(bound: SocketAddr) -> SocketAddr {
    own_addresses(bound).first().copied().unwrap_or(bound)
}
