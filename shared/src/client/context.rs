//! What every part of a client's round reads, and none changes.

use std::sync::Arc;

use crate::content::Content;
use crate::content::level::Level;
use crate::settings::Settings;
use crate::sim::Seat;
use crate::sim::mode::{Mode, Rules};

/// What is fixed when a round begins.
pub(super) struct Setup {
    content: Arc<Content>,
    pub level: usize,
    pub rules: &'static Rules,
    seat: Seat,
}

/// That, with the settings as they now are.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub content: &'a Content,
    pub level: &'a Level,
    pub rules: &'static Rules,
    pub seat: Seat,
    pub settings: &'a Settings,
}

impl Setup {
    pub(super) fn new(content: Arc<Content>, settings: &Settings, seat: Seat) -> Result<Self, String> {
        let level = content.level_named(&settings.level)?;
        let rules = Mode::of(settings, &content).rules();
        Ok(Self { content, level, rules, seat })
    }

    pub(super) fn with<'a>(&'a self, settings: &'a Settings) -> Context<'a> {
        let level = &self.content.levels[self.level];
        Context { content: &self.content, level, rules: self.rules, seat: self.seat, settings }
    }
}
