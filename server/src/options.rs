//! What a host's owner decides about its sessions.

/// How sessions are run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether they hand out entries, and wait for them to be stored.
    pub recorded: bool,
    /// Whether rounds keep replays.
    pub replays: bool,
    /// Whether people come from outside. The host then hands out their visits too, and holds them to the plan's `require_id`.
    pub live: bool,
    /// Whether players may change settings as they play.
    pub playground: bool,
    /// Whether bots are asked what people are, for a rehearsal of the analysis.
    pub ask_bots: bool,
    /// How many of the last seats are kept for the host's own bots; see [`Session::own_bots`](crate::Session::own_bots).
    pub own_bots: usize,
}

impl Options {
    /// Those of a study: everything is stored.
    pub const STUDY: Self =
        Self { recorded: true, replays: true, live: false, playground: false, ask_bots: false, own_bots: 0 };
}
