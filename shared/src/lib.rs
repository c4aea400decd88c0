//! What Snapback's server, game and bots have in common: content, settings, the simulation, the protocol,
//! the link emulator and the client. Only [`text`], [`net::udp`] and [`client::remote`] do I/O.

pub mod client;
pub mod content;
pub mod document;
#[doc(hidden)]
pub mod keys;
#[doc(hidden)]
pub mod language;
pub mod net;
mod physics;
pub mod protocol;
pub mod random;
pub mod settings;
pub mod sim;
#[doc(hidden)]
pub mod sliding_window;
pub mod text;
pub mod time;
pub mod updates;
