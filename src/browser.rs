//! The browser client: it joins the server that its page came from, and runs the tutorial's session in the page.

use std::sync::Arc;

use snapback_game::{Launcher, LocalGame, LocalServer, Start, given};
use snapback_server::{Host, Options};
use snapback_shared::content::Content;
use snapback_shared::net::page::{CHANNEL, Driver};
use snapback_shared::protocol;
use snapback_shared::settings::Settings;
use snapback_study::entries::Header;
use snapback_study::plan::{Assignment, Plan};

use snapback::builtin;

/// Starts games for one player.
struct InPage(Arc<Content>);

impl Launcher for InPage {
    fn content(&self) -> Arc<Content> {
        self.0.clone()
    }

    fn launch(&self, game: &LocalGame) -> Result<LocalServer, String> {
        let rounds = game.rounds.iter().map(|round| Settings::resolve(round).map(|settings| vec![settings]));
        let conditions = rounds.collect::<Result<_, _>>()?;
        let content = game.content.clone().unwrap_or_else(|| self.content());
        let plan = Arc::new(Plan { players: 1, conditions, ..Plan::of_rounds("local", Vec::new(), content) });
        let header = Header::new(&plan, String::new(), 0, Assignment::default());
        let code = header.code.clone();
        let server = Driver::start(Host::of_one(plan, Options::default(), header));
        Ok(LocalServer {
            address: server.address(),
            shared_at: server.address(),
            code,
            guard: Box::new(server),
        })
    }
}

pub(crate) fn main() {
    let text = |name| Some(String::from_utf8_lossy(&given(name)).into_owned());
    let participant = text("participant").filter(|id| !id.is_empty());
    let content = Content::read(builtin::sources()).expect("the built-in content is sound");
    let start = Start::Join { server: CHANNEL, code: text("code"), participant, markers: None };
    snapback_game::run(protocol::decode(&given("language")).ok(), start, InPage(Arc::new(content)))
        .expect("a page has a window, and needs no socket");
}
