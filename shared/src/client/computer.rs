//! What a client tells its server of where it runs: its computer, and a browser's page.

use super::{Client, Standing};
use crate::protocol::computer::Computer;
use crate::protocol::greeting::ClientKind;
use crate::protocol::log_note::Note;
use crate::protocol::message::ToServer;
use crate::time::Micros;

impl Client {
    /// Tells the server of its computer, if that is news. In a round it says nothing, since that would be traffic.
    pub fn describe_computer(&mut self, computer: Computer) {
        let is_quiet = self.standing == Standing::Seated && self.live_round().is_none() && !self.leaving;
        if is_quiet && self.computer.replace(computer) != Some(computer) {
            self.connection.post(&ToServer::Computer(computer));
        }
    }

    /// Marks it as one that runs in a browser, before it joins.
    pub fn run_in_browser(&mut self) {
        self.hello.client = ClientKind::Browser;
        self.page_hidden = Some(false);
    }

    /// Learns whether its page is hidden. Returns whether that interrupts a round.
    pub fn set_hidden(&mut self, hidden: bool) -> bool {
        if self.page_hidden.is_none_or(|was| was == hidden) {
            return false;
        }
        self.page_hidden = Some(hidden);
        if self.standing != Standing::Seated {
            return false;
        }
        self.connection.post(&ToServer::Hidden(hidden));
        if !hidden {
            // The server has taken back their Ready, and may never have shown another step.
            self.dialogue.forget_continue();
        }
        hidden && self.live_round().is_some()
    }

    /// Learns that its page was given a key.
    pub fn note_key(&mut self) {
        if let Some(round) = self.live_round() {
            round.note_in_play(Note::Key);
        }
    }

    /// Learns how long a frame that read a key took to reach the screen.
    pub fn note_presented(&mut self, span: Micros) {
        if let Some(round) = self.live_round() {
            round.note_in_play(Note::Presented(span));
        }
    }

    /// Tells a new connection what the last one was told.
    pub(super) fn tell_of_computer(&mut self) {
        if let Some(computer) = self.computer {
            self.connection.post(&ToServer::Computer(computer));
        }
        if let Some(hidden) = self.page_hidden {
            self.connection.post(&ToServer::Hidden(hidden));
        }
    }
}
