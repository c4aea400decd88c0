//! A client: it joins, follows the session's steps, plays rounds, and comes back by itself after a break.
//! Nothing that the player has done is forgotten until the server says that it is stored.

mod action_prediction;
mod aim_assist;
pub mod camera;
mod clock;
mod computer;
mod conceal;
mod content_cache;
mod context;
mod dialogue;
pub mod event_playout;
pub mod frame_times;
mod input_sampler;
mod input_sender;
mod interpolation;
pub mod netcode;
mod own_hero;
pub mod pace;
mod placement;
pub mod playback;
mod prediction;
pub mod remote;
mod remote_world;
mod round;
mod round_log;
mod sending;
mod standing;
mod timeline;
mod timing;
mod usual_delay;
pub mod view;
pub mod view_only;
mod viewport;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

pub use round::Round;
pub use standing::{Failure, Standing};

use crate::content::Content;
use crate::keys::Bindings;
use crate::language::Language;
use crate::net::blockage::{Blockage, CLIENT_PATIENCE};
use crate::net::connection::Connection;
use crate::net::link::longest_silence;
use crate::net::transport::{Transport, is_greeting};
use crate::net::{Lane, Machine, Outbox};
use crate::protocol;
use crate::protocol::body::Downward;
use crate::protocol::computer::Computer;
use crate::protocol::greeting::{self, Answer, ClientKind, Greeting, Hello, Identity, PlayerKind, Refusal};
use crate::protocol::message::{AttemptId, ToClient, ToServer};
use crate::protocol::snapshot::Delta;
use crate::protocol::step::{Banner, Exit, Reply, Step, StepKey};
use crate::settings::Settings;
use crate::time::{Micros, SECOND};
use clock::Clock;
use dialogue::Dialogue;
use view::{Controls, View};

/// Seldom, since after each wrong code a server hears no other game on the same computer for a second.
const STRANGER_HELLO_EVERY: Micros = 3 * SECOND;
/// Silence, beyond the link's own delay, after which the client joins again. The server gives up a little sooner.
const SILENCE: Micros = 5 * SECOND;
/// How long a client that is done waits for the server to acknowledge that.
const LINGER: Micros = SECOND;

/// How often at most the server is told that the player is there.
const ACTIVE_EVERY: Micros = 5 * SECOND;

/// Whoever sits at a client without a window: a bot, or a script.
pub trait Player {
    /// Looks at the client and acts, as in one frame. Returns when it wants the next.
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros;

    /// Does what may take long. It follows each frame, and the network does not wait for it.
    fn think(&mut self) {}
}

impl Player for Box<dyn Player> {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        (**self).frame(now, client)
    }

    fn think(&mut self) {
        (**self).think();
    }
}

/// One player's client.
pub struct Client {
    server: SocketAddr,
    hello: Hello,
    standing: Standing,
    /// When the standing last changed, the server last said to wait, or the client said goodbye.
    since: Micros,
    next_hello: Micros,
    greetings: Transport,
    connection: Connection,
    blockage: Blockage,
    /// Whether the content, which comes first, has come over this connection.
    welcomed: bool,
    clock: Clock,
    content: Option<Arc<Content>>,
    language: Option<Language>,
    keys: Bindings,
    frame_traces: BTreeMap<String, Vec<Micros>>,
    /// As the server was last told.
    computer: Option<Computer>,
    dialogue: Dialogue,
    /// When the step came.
    step_came: Micros,
    /// Likewise with its time.
    banner: Option<(Banner, Micros)>,
    /// When the server may next be told that the player is there.
    next_active: Micros,
    /// While it is being screened: since when it has counted frames, and how many.
    screening: Option<(Micros, u32)>,
    /// In a browser, whether its page is hidden.
    page_hidden: Option<bool>,
    stopping: bool,
    leaving: bool,
    logs: Vec<(AttemptId, Vec<u8>)>,
    round: Option<Round>,
    deltas: Vec<Delta>,
    message: Vec<u8>,
}

impl Client {
    /// A client that starts to join `server`.
    pub fn new(server: SocketAddr, identity: Identity, now: Micros) -> Self {
        Self {
            server,
            hello: Hello { identity, client: ClientKind::Native, connection: 0, enrolled: false },
            standing: Standing::Joining,
            since: now,
            next_hello: now,
            greetings: Transport::default(),
            connection: Connection::of_client(0, now),
            blockage: Blockage::default(),
            welcomed: false,
            clock: Clock::default(),
            content: None,
            language: None,
            keys: Bindings::default(),
            frame_traces: BTreeMap::new(),
            computer: None,
            dialogue: Dialogue::default(),
            step_came: now,
            banner: None,
            next_active: now,
            screening: None,
            page_hidden: None,
            stopping: false,
            leaving: false,
            logs: Vec::new(),
            round: None,
            deltas: Vec::with_capacity(64),
            message: Vec::with_capacity(256),
        }
    }

    /// How it stands with its server.
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// The server's content, once it has arrived.
    pub fn content(&self) -> Option<&Arc<Content>> {
        self.content.as_ref()
    }

    /// The step to show, and a key that changes whenever it does. `None` while a reply is on its way.
    pub fn step(&self) -> Option<(StepKey, &Step)> {
        self.dialogue.open_step().filter(|_| self.clock.best().is_some())
    }

    /// How long ago the step came. Any time that it gives as left was so then.
    pub fn step_age(&self, now: Micros) -> Micros {
        now - self.step_came
    }

    /// What stands above the step now.
    pub fn banner(&self, now: Micros) -> Option<Banner> {
        self.banner.map(|(banner, came)| match banner {
            Banner::Idle(left_s) => Banner::Idle(left_s.saturating_sub(((now - came) / SECOND) as u32)),
            _ => banner,
        })
    }

    /// Learns that the player has touched a key or the mouse, so that they are not dismissed as idle.
    pub fn note_input(&mut self, now: Micros) {
        if now >= self.next_active && self.step().is_some_and(|(_, step)| step.needs_reply()) {
            self.next_active = now + ACTIVE_EVERY;
            self.connection.post(&ToServer::Active);
        }
    }

    /// How the player's part ended, once the server has said.
    pub fn exit(&self) -> Option<Exit> {
        match self.dialogue.step {
            Some((_, Step::End { exit, .. })) => Some(exit),
            _ => None,
        }
    }

    /// The language of the study, once the server has named one.
    pub fn language(&self) -> Option<&Language> {
        self.language.as_ref()
    }

    /// The keys that the study starts its participants with.
    pub fn keys(&self) -> &Bindings {
        &self.keys
    }

    /// The round being played, or the last one.
    pub fn round(&self) -> Option<&Round> {
        self.round.as_ref()
    }

    /// Replies to the step with this key, if it is still the present one and can take the reply.
    pub fn reply(&mut self, key: StepKey, reply: Reply) {
        if self.step().is_some() && self.dialogue.keep(key, &reply) {
            self.connection.post(&ToServer::Reply(key, reply));
        }
    }

    /// Declines consent, or stops taking part.
    pub fn stop(&mut self) {
        if !self.stopping {
            self.stopping = true;
            self.connection.post(&ToServer::Stop);
        }
    }

    /// Tells the server that this client is closing. Its seat is kept.
    pub fn leave(&mut self) {
        if !self.leaving {
            self.leaving = true;
            self.connection.post(&ToServer::Leave);
        }
    }

    /// Whether the server has yet to acknowledge something.
    pub fn has_unsent(&self) -> bool {
        self.standing == Standing::Seated && self.connection.backlog() > 0
    }

    /// Asks to change a setting. Only a playground's server obeys.
    pub fn tune(&mut self, key: &str, value: &str) {
        self.connection.post(&ToServer::Tune(key.into(), value.into()));
    }

    /// Takes the player's controls as of `now`. Call it once a frame, before [`Client::view`].
    pub fn control(&mut self, now: Micros, controls: Controls) {
        if let Some(round) = self.live_round() {
            let pointer = controls.pointer.limited(crate::physics::VIEW.x);
            round.control(now, Controls { pointer, ..controls });
        }
    }

    /// Fills `view` for a frame drawn at `now`, and returns whether there is a round to show. Each call is
    /// recorded as a frame that the player saw.
    pub fn view(&mut self, now: Micros, view: &mut View) -> bool {
        if let Some((since, frames)) = &mut self.screening {
            *frames += 1;
            if now - *since >= SECOND {
                let rate = (Micros::from(*frames) * SECOND + (now - *since) / 2) / (now - *since);
                self.connection.post(&ToServer::FrameRate(rate as u32));
                *since = now;
                *frames = 0;
            }
        }
        self.round.as_mut().is_some_and(|round| round.view(now, view))
    }

    /// Learns when the latest view reached the screen, in microseconds since 1970. That of a round's first frame of play is recorded.
    pub fn note_shown(&mut self, unix_us: i64) {
        if let Some(round) = self.live_round() {
            round.note_shown(unix_us);
        }
    }

    fn live_round(&mut self) -> Option<&mut Round> {
        self.round.as_mut().filter(|round| round.summary.is_none())
    }

    fn is_blocked(&mut self, now: Micros) -> bool {
        let waiting = self.live_round().is_none() && (!self.welcomed || self.connection.backlog() > 0);
        self.blockage.observe(now, &self.connection, waiting, CLIENT_PATIENCE)
    }

    fn set_standing(&mut self, now: Micros, standing: Standing) {
        self.standing = standing;
        self.since = now;
    }

    fn rejoin(&mut self, now: Micros) {
        if let Some(mut round) = self.round.take().filter(|round| round.summary.is_none()) {
            self.logs.push((round.attempt, round.finish_log(now)));
        }
        self.hello.connection += 1;
        self.dialogue.step = None;
        self.set_standing(now, Standing::Rejoining);
    }

    fn take_seat(&mut self, now: Micros) {
        self.set_standing(now, Standing::Seated);
        // A restarted server has another clock.
        self.connection = Connection::of_client(self.hello.connection, now);
        self.clock = Clock::default();
        self.blockage = Blockage::default();
        self.welcomed = false;
        self.banner = None;
        self.tell_of_computer();
        for (attempt, log) in &self.logs {
            self.connection.post(&ToServer::Log(*attempt, log.clone().into()));
        }
        if let Some((key, reply)) = self.dialogue.reconnect() {
            self.connection.post(&ToServer::Reply(key, reply));
        }
        if self.stopping {
            self.connection.post(&ToServer::Stop);
        }
    }

    fn receive_answer(&mut self, now: Micros, datagram: &[u8]) {
        let answer = match self.greetings.receive(now, datagram, |payload| greeting::read(payload).ok()) {
            Some(Greeting::Ours(answer)) => answer,
            Some(Greeting::Other(version)) => {
                return self.set_standing(now, Standing::Failed(Failure::Version(version)));
            }
            None => return,
        };
        let rejoining = self.standing == Standing::Rejoining;
        match answer {
            Answer::Welcome(connection) if connection == self.hello.connection => self.take_seat(now),
            Answer::Refused(Refusal::Over) if rejoining => self.set_standing(now, Standing::Closed),
            // Another session has the address for now, as when the server is first started without `--session`.
            Answer::Refused(Refusal::WrongCode) if rejoining => self.next_hello = now + STRANGER_HELLO_EVERY,
            Answer::Refused(refusal) => self.set_standing(now, Standing::Failed(Failure::Refused(refusal))),
            Answer::Wait if self.standing == Standing::Joining => self.since = now,
            Answer::Welcome(_) | Answer::Wait => {}
        }
    }

    fn receive_seated(&mut self, now: Micros, datagram: &[u8]) -> Result<(), String> {
        let round = &mut self.round;
        let deltas = &mut self.deltas;
        let arrival = self.connection.receive(now, datagram, |from| {
            let body = Downward::read(from, deltas)?;
            let usable = match &body {
                Downward::Snapshot(header) => {
                    round.as_ref().is_some_and(|round| round.restore(header, deltas))
                }
                _ => true,
            };
            Ok((usable.then_some(body), usable))
        });
        let Some(arrival) = arrival else { return Ok(()) };
        if let Some(round) = round.as_mut().filter(|round| round.summary.is_none()) {
            round.note_arrival(now, &mut self.connection);
        }
        // Inputs are of use even if they were overtaken.
        let body = arrival.body.filter(|body| arrival.fresh || matches!(body, Downward::Relayed(_)));
        match (body, arrival.round_trip, round) {
            (Some(Downward::Relayed(relayed)), _, Some(round)) => round.take_relayed(&relayed),
            (Some(Downward::Time(time)), Some(round_trip), _) => self.clock.observe(now, time, round_trip),
            (Some(Downward::Snapshot(header)), _, Some(round)) => round.apply(now, &header, deltas),
            _ => {}
        }
        self.take_messages(now)
    }

    fn take_messages(&mut self, now: Micros) -> Result<(), String> {
        while let Some(lane) = self.connection.next_message(&mut self.message) {
            match lane {
                Lane::Message => {
                    let message = protocol::decode(&self.message).map_err(|_| "a malformed message")?;
                    self.handle_message(now, message)?;
                }
                Lane::Events => {
                    if let Some(round) = &mut self.round {
                        round.take_events(now, &self.message).map_err(|_| "malformed events")?;
                    }
                }
            }
        }
        Ok(())
    }

    fn take_step(&mut self, now: Micros, key: StepKey, step: Step) {
        self.hello.enrolled |= step.follows_enrolment();
        self.screening = (step == Step::Screening).then_some((now, 0));
        if matches!(step, Step::End { .. }) {
            self.leave();
            self.since = now;
        }
        self.dialogue.show(key, step);
    }

    fn handle_message(&mut self, now: Micros, message: ToClient) -> Result<(), String> {
        match message {
            ToClient::Welcome(welcome) => {
                self.welcomed = true;
                self.content = Some(content_cache::read(welcome.content.into_vec())?);
                self.language = welcome.language;
                self.keys = welcome.keys;
                self.frame_traces = welcome.frame_traces;
            }
            ToClient::Step(key, step) => {
                self.step_came = now;
                self.take_step(now, key, step)
            }
            ToClient::Banner(banner) => self.banner = banner.map(|banner| (banner, now)),
            ToClient::RoundStart(start) => {
                let (content, clock) =
                    self.content.clone().zip(self.clock.best()).ok_or("a round before its content")?;
                // Any that is left over was measured in the round before.
                self.connection.take_clock_offset();
                self.round = Some(Round::new(now, &start, content, &self.frame_traces, clock)?);
            }
            ToClient::Retuned(pairs) => {
                let settings = Settings::from_pairs(&pairs)?;
                if let Some(round) = &mut self.round {
                    round.retune(settings);
                }
            }
            ToClient::Freeze(ms) => {
                if let Some(round) = &mut self.round {
                    round.freeze(ms);
                }
            }
            ToClient::RoundEnd(summary) => {
                let Some(round) = self.live_round() else { return Ok(()) };
                round.summary = Some(summary);
                let attempt = round.attempt;
                let log = round.finish_log(now);
                self.connection.post(&ToServer::Log(attempt, log.clone().into()));
                self.logs.push((attempt, log));
                self.logs.drain(..self.logs.len().saturating_sub(4));
            }
            ToClient::LogStored(attempt) => self.logs.retain(|(logged, _)| *logged != attempt),
            ToClient::Stopping if self.hello.identity.kind == PlayerKind::Bot => {
                self.set_standing(now, Standing::Failed(Failure::ServerGone))
            }
            ToClient::Stopping => self.rejoin(now),
            ToClient::TechniqueFailed(cause) => {
                self.set_standing(now, Standing::Failed(Failure::Technique(cause)))
            }
        }
        Ok(())
    }
}

impl Machine for Client {
    fn receive(&mut self, now: Micros, _: SocketAddr, datagram: &[u8]) {
        // The sender is not checked: a server with several addresses may answer from another.
        match (&self.standing, is_greeting(datagram)) {
            (Standing::Joining | Standing::Rejoining, true) => self.receive_answer(now, datagram),
            (Standing::Seated, false) => {
                if let Err(cause) = self.receive_seated(now, datagram) {
                    self.set_standing(now, Standing::Failed(Failure::Protocol(cause)));
                }
            }
            _ => {}
        }
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        if self.standing == Standing::Seated {
            let silence = now - self.connection.heard;
            if self.exit().is_some() {
                if !self.has_unsent() || now - self.since > LINGER {
                    self.set_standing(now, Standing::Closed);
                }
            } else if silence > SILENCE
                && silence > SILENCE + self.live_round().map_or(0, |round| longest_silence(&round.settings))
            {
                self.rejoin(now);
            } else if self.is_blocked(now) {
                self.set_standing(now, Standing::Failed(Failure::Blocked));
            }
        }
        match self.standing {
            Standing::Joining | Standing::Rejoining => self.send_hello(now, out),
            Standing::Seated => self.send_due(now, out),
            Standing::Closed | Standing::Failed(_) => now + 3600 * SECOND,
        }
    }
}
