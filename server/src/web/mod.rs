//! Serves the game to browsers: the page over HTTP, and then datagrams over a WebRTC channel on the host's own UDP port.
//! The link emulator and all else are above that channel, and know nothing of it.

mod channels;
mod listener;
mod offers;
mod page;
mod routes;

use std::io;
use std::net::{SocketAddr, TcpListener};

pub(crate) use channels::Channels;
use snapback_shared::language::Language;

use crate::RunningHost;
use crate::http::HttpThread;

/// What browsers are given.
pub struct Invitation {
    /// The join code.
    pub code: String,
    /// How many files the system lets the server have open. Web connections get a part of those.
    pub open_files: u64,
    /// The plan's.
    pub language: Language,
    /// Where browsers may find the host's UDP port, the likeliest first.
    pub addresses: Vec<SocketAddr>,
    /// The game, as WebAssembly.
    pub client: &'static [u8],
    /// The script with which it draws.
    pub gl_script: &'static [u8],
}

/// A running web server. It stops when it is dropped.
pub struct Web {
    _thread: HttpThread,
}

impl Web {
    /// Starts answering on `listener`.
    pub fn start(listener: TcpListener, host: RunningHost, invitation: Invitation) -> io::Result<Self> {
        let routes = routes::all(host, &invitation)?;
        let open_files = invitation.open_files;
        let thread = HttpThread::start("web", listener, async move |listener, closing| {
            tokio::spawn(listener::serve(listener, routes, open_files));
            _ = closing.await;
        })?;
        Ok(Self { _thread: thread })
    }

    /// The query that takes someone straight into the game.
    pub fn query(code: &str) -> String {
        serde_urlencoded::to_string([("code", code)]).unwrap_or_default()
    }
}
