//! What a host decides about its session.

/// How a session is run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether it hands out entries, and waits for them to be stored.
    pub recorded: bool,
    /// Whether rounds keep replays.
    pub replays: bool,
    /// Whether players may change settings as they play.
    pub playground: bool,
    /// How many of the last seats are kept for the host's own bots; see [`Session::own_bot_token`](crate::Session::own_bot_token).
    pub own_bots: usize,
}
