//! Games on this computer, for the window: the same server and bots as in a study, with nothing recorded.

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::Arc;

use snapback_game::{Company, Launcher, LocalGame, LocalServer};
use snapback_server::{Host, Options, Order, RunningHost, join_code};
use snapback_shared::content::Content;
use snapback_shared::document::Problem;
use snapback_shared::protocol::DEFAULT_PORT;
use snapback_shared::settings::Settings;
use snapback_study::entries::Header;
use snapback_study::plan::{Assignment, Plan};
use snapback_study::script::NO_SCRIPT;

use crate::builtin;
use crate::serving::Crew;
use crate::serving::addresses::reachable;

/// Starts games of the built-in content, or of a plan's.
pub struct LocalGames {
    /// It has no rounds, but the content, the scripts and the traces.
    base: Plan,
    /// A plan's second seat, whose settings a bot has.
    partner: Option<Settings>,
}

impl LocalGames {
    /// Reads the built-in content.
    pub fn new() -> Result<Self, Problem> {
        let content = Arc::new(Content::read(builtin::sources())?);
        Ok(Self { base: Plan::of_rounds("local", Vec::new(), content), partner: None })
    }

    /// With a plan's content, scripts and traces.
    pub fn of_plan(plan: &Plan, partner: Option<Settings>) -> Self {
        Self { base: plan.with_only_rounds("local", Vec::new()), partner }
    }

    /// A game's plan, or what is wrong with its settings.
    pub fn plan(&self, game: &LocalGame) -> Result<Plan, String> {
        let players = game.company.players();
        let content = game.content.clone().unwrap_or_else(|| self.content());
        let mut plan = Plan { players, content, ..self.base.clone() };
        for round in &game.rounds {
            let settings = Settings::resolve(round)?;
            if settings.script != NO_SCRIPT && plan.script(&settings).is_none() {
                return Err(
                    "`script` names a part of a plan; to try one, name its plan, as in `play PLAN`".into()
                );
            }
            plan.content.admits(&settings, players)?;
            let partner = self.partner.as_ref().filter(|partner| partner.netcode == settings.netcode);
            let mut seats = vec![partner.unwrap_or(&settings).clone(); players];
            seats[0] = settings;
            plan.conditions.push(seats);
        }
        if plan.traces.is_empty() {
            plan.load_traces().map_err(|problem| problem.to_string())?;
        }
        Ok(plan)
    }
}

impl Launcher for LocalGames {
    fn content(&self) -> Arc<Content> {
        self.base.content.clone()
    }

    fn launch(&self, game: &LocalGame) -> Result<LocalServer, String> {
        let plan = Arc::new(self.plan(game)?);
        let code = join_code(rand::random());
        let id = format!("{:016x}", rand::random::<u64>());
        let header =
            Header { code: code.clone(), ..Header::new(&plan, id, rand::random(), Assignment::default()) };
        let own_bots = if game.company == Company::Bot { 1 } else { 0 };
        let host = Host::of_one(
            plan,
            Options { playground: game.playground, own_bots, ..Options::default() },
            header,
        );
        let bots = host.session(0).own_bots();
        let start = || {
            let socket = match game.company {
                Company::Friend => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, DEFAULT_PORT))
                    .or_else(|_| UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)))?,
                Company::Alone | Company::Bot => UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?,
            };
            let bound = socket.local_addr()?;
            let host = RunningHost::start(socket, host)?;
            let address = (Ipv4Addr::LOCALHOST, bound.port()).into();
            let guard = Box::new(Running { _crew: Crew::start(address, bots, rand::random())?, host });
            std::io::Result::Ok(LocalServer { address, shared_at: reachable(bound), code, guard })
        };
        start().map_err(|error| format!("cannot start a game on this computer: {error}"))
    }
}

/// A local game's server and bots.
struct Running {
    _crew: Crew,
    host: RunningHost,
}

impl Drop for Running {
    /// Tells a guest that the game is over, who would otherwise wait for it to come back.
    fn drop(&mut self) {
        self.host.with(|host, now| drop(host.order(now, 0, Order::End)));
    }
}
