//! Which screen is showing, and what follows it.

use std::path::PathBuf;
use std::time::Duration;

use snapback_shared::language::Language;
use snapback_shared::protocol::computer::Computer;

use crate::bindings::Bindings;
use crate::input::Input;
use crate::markers::{Marker, Outlet};
use crate::options::{self, Options};
use crate::paint::{Art, Canvas};
use crate::refresh::Refresh;
use crate::screens::{Choice, Ending, Menu, Session, failure};
use crate::sound::Sound;
use crate::ui::{Frame, Requests};
use crate::viewer::Viewer;
use crate::{Error, Launcher, Start, devices};

/// The whole game, but for its window.
pub(crate) struct App {
    launcher: Box<dyn Launcher>,
    art: Art,
    sound: Sound,
    home: Option<PathBuf>,
    /// The options in force.
    options: Options,
    /// The player's own. They differ in a study, where nothing that one participant changes reaches the next.
    stored: Options,
    /// The language that the command line gave.
    language: Option<Language>,
    /// What a session returns to. Without it, the window closes.
    menu: Option<Menu>,
    session: Option<Session>,
    viewer: Option<Box<Viewer>>,
    refresh: Refresh,
    outlet: Option<Outlet>,
    pub observer: Option<Box<dyn Observer>>,
    outcome: Result<(), Error>,
}

/// What watches a window that opens only to be measured.
pub(crate) trait Observer {
    /// Takes the time of a frame. Returns whether it has seen enough.
    fn observe(&mut self, time_s: f64) -> bool;

    /// The window is about to close.
    fn finish(self: Box<Self>);
}

impl App {
    /// Starts what was asked for, so that a refusal is known before any window opens.
    pub(crate) fn new(
        start: Start,
        launcher: Box<dyn Launcher>,
        language: Option<Language>,
    ) -> Result<Self, Error> {
        let home = options::home();
        let options = home.as_deref().map(|home| Options::load(home, devices::layout)).unwrap_or_default();
        let art = Art::new(launcher.content());
        let sound = Sound::open();
        let stored = options.clone();
        let outlet = match start {
            Start::Join { markers: Some(to), .. } => Some(
                Outlet::open(to)
                    .map_err(|error| Error::Launch(format!("cannot send markers to {to}: {error}")))?,
            ),
            _ => None,
        };
        let mut app = Self {
            launcher,
            art,
            sound,
            home,
            options,
            stored,
            language,
            menu: None,
            session: None,
            viewer: None,
            refresh: Refresh::default(),
            outlet,
            observer: None,
            outcome: Ok(()),
        };
        match start {
            Start::Menu => app.menu = Some(Menu::new(app.options.tutored)),
            Start::Replay(viewer) => app.viewer = Some(viewer),
            Start::Tutorial => app.begin(Choice::WHOLE_TUTORIAL)?,
            Start::Play(game) => app.begin(Choice::Playground(game))?,
            Start::Join { server, code: None, participant, .. } => {
                app.menu = Some(Menu::asking_code(server, participant))
            }
            Start::Join { server, code: Some(code), participant, .. } => {
                app.begin(Choice::Join { server, code, participant })?;
                // A page cannot wait.
                if !cfg!(target_family = "wasm")
                    && let Some(session) = &mut app.session
                {
                    session.await_seat()?;
                }
            }
        }
        Ok(app)
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn art(&self) -> &Art {
        &self.art
    }

    /// Learns what the browser, which has its own ways in and out of full screen, has done.
    #[cfg(target_family = "wasm")]
    pub(crate) fn note_full_screen(&mut self, is_full: bool) {
        self.options.full_screen = is_full;
    }

    /// Visits the session's client between frames.
    #[cfg(target_family = "wasm")]
    pub(crate) fn with_client<T>(
        &self,
        visit: impl FnOnce(&mut snapback_shared::client::Client) -> T,
    ) -> Option<T> {
        Some(self.session.as_ref()?.connection.remote.with(|client, _| visit(client)))
    }

    fn begin(&mut self, choice: Choice) -> Result<(), Error> {
        let session = Session::start(choice, &*self.launcher, self.home.as_deref())?;
        if session.is_study() {
            self.options.keys = Bindings::default();
        }
        self.session = Some(session);
        Ok(())
    }

    /// Learns that a picture is begun, and whether it is a new one. The server is told the rate at which they come.
    pub(crate) fn note_picture(&mut self, now: Duration, is_new: bool) {
        if let Some(display_hz) = self.refresh.note(now, is_new)
            && let Some(session) = &self.session
        {
            let computer = Computer { system: crate::window::system(), display_hz };
            session.connection.remote.with(|client, _| client.describe_computer(computer));
        }
    }

    /// Learns that the display has taken the latest picture, which dates its markers and the start of play.
    pub(crate) fn note_shown(&mut self) {
        let Some(session) = self.session.as_mut().filter(|session| !session.watcher.markers.is_empty())
        else {
            return;
        };
        let unix_us = crate::window::unix_us();
        for marker in session.watcher.markers.drain(..) {
            if marker == Marker::PlayStart {
                session.connection.remote.with(|client, _| client.note_shown(unix_us));
            }
            if let Some(outlet) = &mut self.outlet {
                outlet.send(marker, unix_us);
            }
        }
    }

    /// Draws a frame. Returns `None` when the window should close.
    pub(crate) fn frame(&mut self, canvas: &mut Canvas, input: &Input, time_s: f64) -> Option<Requests> {
        if input.hit("F11") {
            self.options.full_screen = !self.options.full_screen;
        }
        let given = self.session.as_ref().and_then(Session::language).or(self.language.as_ref());
        canvas.set_language(given.unwrap_or(&Language::built_in(&self.options.language)));
        let mut frame = Frame {
            canvas,
            input,
            time_s,
            art: &self.art,
            launcher: &*self.launcher,
            options: &mut self.options,
            sounds: Vec::new(),
            requests: Requests::default(),
        };
        let (ending, choice) = match (&mut self.session, &mut self.menu) {
            (Some(session), _) => (session.frame(&mut frame), None),
            (None, Some(menu)) => (None, menu.frame(&mut frame)),
            (None, None) => {
                self.viewer.as_mut()?.frame(&mut frame);
                (None, None)
            }
        };
        let Frame { mut requests, sounds, .. } = frame;
        if let Some(observer) = &mut self.observer {
            requests.quit = observer.observe(time_s);
            requests.confine = false;
        }
        self.sound.set_volume(f32::from(self.options.volume_pct) / 100.0);
        self.sound.set_muted(self.options.muted);
        self.sound.music(requests.music);
        for heard in &sounds {
            self.sound.play(heard.effect, heard.gain, heard.pan, requests.audio_delay);
        }
        if self.options != self.stored && !self.session.as_ref().is_some_and(Session::is_study) {
            self.stored = self.options.clone();
            if let Some(home) = &self.home {
                self.stored.save(home);
            }
        }
        if let Err(error) = self.go_on(ending, choice) {
            match &mut self.menu {
                Some(menu) => menu.complain(failure::explain(canvas, &error)),
                None => self.outcome = Err(error),
            }
        }
        (!requests.quit).then_some(requests)
    }

    fn go_on(&mut self, ending: Option<Ending>, choice: Option<Choice>) -> Result<(), Error> {
        if ending.is_some() {
            self.leave();
            self.options = Options { full_screen: self.options.full_screen, ..self.stored.clone() };
        }
        match (ending, choice) {
            (Some(Ending::Failed(failure)), _) => Err(failure.into()),
            (Some(Ending::Then(choice)), _) | (None, Some(choice)) => self.begin(choice),
            (Some(Ending::Over), _) => {
                self.menu = self.menu.take().and_then(|menu| menu.after_session(self.options.tutored));
                Ok(())
            }
            (None, None) => Ok(()),
        }
    }

    /// Says goodbye to the server, and stops a local game.
    fn leave(&mut self) {
        if let Some(session) = &mut self.session {
            session.watcher.see_round(None);
        }
        self.note_shown();
        self.session = None;
    }

    /// Does all that must be done before the window closes.
    pub(crate) fn end(&mut self) {
        self.leave();
        if let Some(observer) = self.observer.take() {
            observer.finish();
        }
    }

    /// Leaves, and says how it all ended.
    pub(crate) fn close(&mut self) -> Result<(), Error> {
        self.leave();
        std::mem::replace(&mut self.outcome, Ok(()))
    }
}
