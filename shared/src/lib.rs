//! What Snapback's server, game and bots have in common: content, settings, the simulation, the protocol,
//! the link emulator and the client. Only [`text`], [`net::udp`] and [`client::remote`] do I/O.

pub mod client;
pub mod content;
pub mod document;
pub mod keys;
pub mod language;
pub mod net;
pub mod physics;
pub mod protocol;
pub mod random;
pub mod settings;
pub mod sim;
pub mod sliding_window;
pub mod technique;
pub mod text;
pub mod time;
pub mod updates;
