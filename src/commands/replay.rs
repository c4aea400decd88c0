//! `snapback replay`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::local_games::LocalGames;
use anyhow::{Error, Result, anyhow, bail, ensure};
use snapback_game::Start;
use snapback_game::viewer::{Archive, RoundCard, SeatCard, Viewer};
use snapback_records::{AttemptRecord, Listing, Reader, Reason, SeatRecord, gather, session_path};
use snapback_shared::content::Content;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::replay::{Replay, Rerun};
use snapback_shared::settings::{SETTINGS, Settings};
use snapback_shared::sim::{Outcome, Seat};
use snapback_shared::time::TICK_HZ;

use super::say;

/// The most choices that an error lists.
const MOST_CHOICES: usize = 30;
/// Shown even at their defaults, as are the settings that the plan varies.
const ALWAYS_SHOWN: [&str; 3] = ["level", "latency_ms", "prediction"];

/// Watches a stored round, or checks that it repeats
#[derive(clap::Args)]
pub(super) struct Args {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The session, as named in the export [default: the folder's only one; with --verify, all]
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// The round's position in the session, from 1 [default: the first with a replay; with --verify, all]
    #[arg(long, value_name = "N")]
    round: Option<u32>,
    /// Which attempt at that round, from 1 [default: the one that counts; with --verify, all]
    #[arg(long, value_name = "N", requires = "round")]
    attempt: Option<u32>,
    /// Opens no window: simulates again from the seeds and inputs, and fails if any tick differs
    #[arg(long)]
    verify: bool,
}

/// Goes on after a session that fails.
fn verify_all(sessions: &[Listing], args: &Args) -> Result<()> {
    let mut failed = Vec::new();
    for session in sessions {
        say(format!("session {}", session.label));
        let verified = session.open().map_err(Error::from).and_then(|reader| {
            if reader.attempts.is_empty() && sessions.iter().any(|other| other.rounds_played > 0) {
                say("no round of it was begun");
                return Ok(());
            }
            let chosen = choose(&reader, args)?;
            verify(&reader, &chosen, &Arc::new(reader.content()?))
        });
        if let Err(cause) = verified {
            say(format!("{cause:#}"));
            failed.push(&session.label);
        }
    }
    ensure!(
        failed.is_empty(),
        "{} of {} sessions were not verified: {}",
        failed.len(),
        sessions.len(),
        listed(failed.iter())
    );
    Ok(())
}

pub(super) fn run(args: Args) -> Result<()> {
    if args.verify && args.session.is_none() {
        let sessions = gather(std::slice::from_ref(&args.folder))?;
        if sessions.len() > 1 {
            return verify_all(&sessions, &args);
        }
    }
    let reader = open(&args.folder, args.session.as_deref())?;
    let chosen = choose(&reader, &args)?;
    let content = Arc::new(reader.content()?);
    if args.verify {
        return verify(&reader, &chosen, &content);
    }
    // One that is damaged is listed too, so that the viewer can say so.
    let stored: Vec<_> =
        reader.attempts.iter().filter(|each| !matches!(reader.replay(each.id), Ok(None))).collect();
    let candidates = stored.iter().enumerate().filter(|(_, each)| chosen.contains(each));
    let superseded = |attempt: &AttemptRecord| {
        attempt.outcome == Outcome::Interrupted || attempt.excluded_why == Some(Reason::Replaced)
    };
    let Some((first, attempt)) =
        candidates.min_by_key(|(_, each)| (each.round, superseded(each), Reverse(each.attempt)))
    else {
        bail!(
            "there is nothing to watch: {} has no replay ({})",
            name(&reader, chosen[0]),
            why_none(&reader, chosen[0])
        );
    };
    let first_name = name(&reader, attempt);
    let (cards, ids) = stored.iter().map(|attempt| (card(&reader, attempt), attempt.id)).unzip();
    let viewer = Viewer::open(Box::new(Stored { reader, ids }), content, cards, first)
        .map_err(|why| anyhow!("cannot watch {first_name}: {why}; choose another with --round"))?;
    Ok(snapback_game::run(None, Start::Replay(Box::new(viewer)), LocalGames::new()?)?)
}

fn listed(choices: impl Iterator<Item = impl ToString>) -> String {
    let mut choices: Vec<String> = choices.map(|choice| choice.to_string()).collect();
    choices.dedup();
    let more = choices.len().saturating_sub(MOST_CHOICES);
    choices.truncate(MOST_CHOICES);
    let list = choices.join(", ");
    if more > 0 { format!("{list} and {more} more") } else { list }
}

/// Tries the file of that name first, so that a large folder, or a damaged file in it, is no hindrance.
fn open(folder: &Path, session: Option<&str>) -> Result<Reader> {
    if let Some(path) = session.and_then(|name| session_path(folder, name).ok()).filter(|path| path.is_file())
    {
        return Ok(Reader::open(&path)?);
    }
    let sessions = gather(&[folder.into()])?;
    let folder = folder.display();
    let choices = listed(sessions.iter().map(|each| &each.label));
    let found = match (session, &sessions[..]) {
        (None, [only]) => only,
        (None, _) => bail!("name one of the sessions in {folder} with --session; the choices are {choices}"),
        (Some(name), _) => match sessions.iter().find(|each| each.label == name) {
            Some(found) => found,
            None => bail!("{folder} has no session `{name}`; the choices are {choices}"),
        },
    };
    Ok(found.open()?)
}

/// The attempts that the arguments name; at least one.
fn choose<'a>(reader: &'a Reader, args: &Args) -> Result<Vec<&'a AttemptRecord>> {
    let session = args.session.as_ref().unwrap_or(&reader.header.name);
    let mut chosen = Vec::from_iter(&reader.attempts);
    ensure!(!chosen.is_empty(), "session {session} has no replays, since no round of it was begun");
    chosen.sort_by_key(|each| (each.round, each.attempt));
    let Some(round) = args.round else { return Ok(chosen) };
    let choices = listed(chosen.iter().map(|each| each.round));
    chosen.retain(|each| each.round == round);
    ensure!(!chosen.is_empty(), "session {session} has no round {round}; the choices are {choices}");
    let Some(attempt) = args.attempt else { return Ok(chosen) };
    let choices = listed(chosen.iter().map(|each| each.attempt));
    chosen.retain(|each| each.attempt == attempt);
    ensure!(!chosen.is_empty(), "round {round} has no attempt {attempt}; the choices are {choices}");
    Ok(chosen)
}

fn name(reader: &Reader, attempt: &AttemptRecord) -> String {
    match reader.attempts.iter().filter(|each| each.round == attempt.round).count() {
        1 => format!("round {}", attempt.round),
        _ => format!("round {}, attempt {}", attempt.round, attempt.attempt),
    }
}

fn why_none(reader: &Reader, attempt: &AttemptRecord) -> &'static str {
    if attempt.seats.iter().any(|seat| seat.withdrawn) {
        "one of its players has withdrawn"
    } else if attempt.checksum.is_none() {
        "it never ended: the server was killed in mid-round, or is still playing it"
    } else if reader.header.simulated {
        "it was simulated without --replays; simulate it again with that, into another folder"
    } else if attempt.outcome == Outcome::Interrupted {
        "it was interrupted before play began"
    } else {
        "none was stored"
    }
}

fn verify(reader: &Reader, chosen: &[&AttemptRecord], content: &Arc<Content>) -> Result<()> {
    let (mut checked, mut failed) = (0, 0);
    for attempt in chosen {
        let Some(stored) = reader.replay(attempt.id).transpose() else {
            say(format!("{}: no replay ({})", name(reader, attempt), why_none(reader, attempt)));
            continue;
        };
        let verdict = stored.map_err(Error::from).and_then(|bytes| check(&bytes, attempt, content));
        checked += 1;
        failed += u32::from(verdict.is_err());
        say(format!("{}: {}", name(reader, attempt), verdict.unwrap_or_else(|why| format!("FAILED: {why}"))));
    }
    ensure!(checked > 0, "nothing was verified, since there is no replay");
    ensure!(
        failed == 0,
        "{failed} of {checked} replays failed; either the file was altered or the rules have changed \
         (it was recorded by snapback {}, and this is {})",
        reader.program_version,
        env!("CARGO_PKG_VERSION")
    );
    Ok(())
}

/// Says that an attempt's replay repeats, or how it fails to.
fn check(bytes: &[u8], attempt: &AttemptRecord, content: &Arc<Content>) -> Result<String> {
    let replay =
        Replay::read(bytes).map_err(|_| anyhow!("the replay is damaged, or from a newer release"))?;
    match (replay.resimulate(content).map_err(Error::msg)?, attempt.checksum) {
        (Rerun::DiffersAt(tick), _) => {
            bail!("first differs at tick {tick} ({:.2} s into play)", f64::from(tick) / f64::from(TICK_HZ))
        }
        (Rerun::Same { checksum }, Some(stored)) if checksum == stored => {
            Ok(format!("matches ({} ticks, final checksum {checksum:016x})", replay.ticks))
        }
        (Rerun::Same { checksum }, stored) => {
            let stored = stored.map_or("none".into(), |stored| format!("{stored:016x}"));
            bail!("the final checksum is {checksum:016x}, but the record has {stored}")
        }
    }
}

fn card(reader: &Reader, attempt: &AttemptRecord) -> RoundCard {
    let varying = reader.design.varying();
    let defaults = Settings::default();
    let seat = |seat: &SeatRecord| {
        let shown = SETTINGS.iter().filter(|setting| {
            ALWAYS_SHOWN.contains(&setting.key)
                || varying.iter().any(|varied| varied.key == setting.key)
                || (setting.get)(&seat.settings) != (setting.get)(&defaults)
        });
        SeatCard {
            participant: seat.participant.clone(),
            bot: reader.participant(&seat.participant).is_some_and(|who| who.person.kind == PlayerKind::Bot),
            condition: seat
                .settings
                .labels
                .pairs()
                .chain(shown.map(|setting| (setting.key.into(), (setting.get)(&seat.settings))))
                .collect(),
        }
    };
    let title = format!(
        "{}  ·  round {} of {}, attempt {}  ·  {}{}",
        reader.header.name,
        attempt.round,
        reader.header.rounds(),
        attempt.attempt,
        attempt.outcome.name().replace('_', " "),
        attempt.excluded_why.map_or(String::new(), |why| format!("  ·  not analysed ({})", why.name()))
    );
    RoundCard { title, seats: attempt.seats.iter().map(seat).collect() }
}

/// A session's file, and the attempts in it that have a replay.
struct Stored {
    reader: Reader,
    ids: Vec<AttemptId>,
}

impl Archive for Stored {
    fn replay(&self, round: usize) -> Result<Vec<u8>, String> {
        let stored = self.reader.replay(self.ids[round]).map_err(|error| error.to_string())?;
        stored.ok_or("its replay has been erased".into())
    }

    fn draw_log(&self, round: usize, seat: Seat) -> Result<Option<Vec<u8>>, String> {
        self.reader.view(self.ids[round], seat).map_err(|error| error.to_string())
    }
}
