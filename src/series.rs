//! A series of recorded sessions in real time, at one address. They are named by a prefix and a number, so the folder
//! alone says how far the series has come. One session is always made ahead, so that nobody waits for a disk.

use std::collections::BTreeMap;
use std::fs;
use std::net::{SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use snapback_records::{Listing, session_path};
use snapback_server::{Console, Ending, Host, Pairing, RunningHost, join_code};
use snapback_shared::protocol::layout::Exit;
use snapback_shared::time::Micros;
use snapback_study::entries::Header;
use snapback_study::plan::Plan;
use snapback_study::procedure::exit;

use crate::hosting::Crew;
use crate::live::{self, Live, Opening};

/// How soon a session that could not be made is tried again.
const RETRY: Duration = Duration::from_secs(5);

/// What the experimenter chooses about a series, besides its [`Opening`], whose name is the prefix.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// How many sessions it has in all.
    pub sessions: usize,
    /// After this long in the queue, someone gets bots for partners.
    pub bot_after: Option<Micros>,
    /// How long a session waits for someone who is away.
    pub patience: Micros,
}

/// A series that is being served.
pub struct Series {
    /// Its host.
    pub host: RunningHost,
    /// The start of its sessions' names.
    pub prefix: String,
    /// Its join code.
    pub code: String,
    /// Its sessions that had finished when this server started.
    pub finished: Vec<Listing>,
    address: SocketAddr,
    folder: PathBuf,
    plan: Arc<Plan>,
    opening: Opening,
    /// The highest number in a name so far.
    latest: usize,
    /// Sessions that the host has, each with its number there, and that have no thread yet.
    fresh: Vec<(usize, Live)>,
}

/// A session whose thread stores it.
struct Running<'scope> {
    header: Header,
    thread: ScopedJoinHandle<'scope, (Live, Ending)>,
    /// When its stored actions were done, until the console has it.
    action_times: Vec<Option<String>>,
    crew: Option<Crew>,
}

/// The same for the same command, and different for another plan, station or purpose.
fn usual_prefix(plan: &Plan, opening: &Opening) -> String {
    let pilot = if opening.pilot { "pilot-" } else { "" };
    let station = if opening.station.1 > 1 { format!("-s{}", opening.station.0) } else { String::new() };
    format!("{pilot}{:06x}{station}", plan.fingerprint() >> 40)
}

fn number_in(prefix: &str, listing: &Listing) -> Option<usize> {
    let digits = listing.header.name.strip_prefix(prefix)?.strip_prefix('-')?;
    digits.parse::<u16>().ok().map(usize::from).filter(|number| format!("{number:03}") == digits)
}

/// The ids that people have given, each with how their part ended if that was in this series.
fn earlier_ids(plan: &Plan, own: &[Listing], others: &[Listing]) -> Vec<(String, Option<Exit>)> {
    let (mut ids, design) = (Vec::new(), (plan.threshold.as_ref(), &plan.conditions[..]));
    for (listings, is_own) in [(others, false), (own, true)] {
        for Listing { header, progress, .. } in listings.iter().filter(|it| !it.header.pilot) {
            for participant in progress.participants.iter().filter(|it| it.person.named) {
                let ending =
                    participant.parted.filter(|_| is_own).map(|why| exit(why, design, header, progress));
                ids.push((participant.person.id.clone(), ending));
            }
        }
    }
    ids
}

/// The series' join code, which is in its link and so must last. A session forgets it when it finishes.
fn lasting_code(folder: &Path, prefix: &str, given: Option<String>, own: &[Listing]) -> Result<String> {
    // A prefix that is fit for a session's name is fit for this file's.
    session_path(folder, &format!("{prefix}-001"))?;
    let file = folder.join(format!(".{prefix}.code"));
    let kept = fs::read_to_string(&file).unwrap_or_default().trim().to_owned();
    let stored = own.iter().rev().map(|listing| listing.header.code.clone());
    let known = given.into_iter().chain([kept.clone()]).chain(stored).find(|code| !code.is_empty());
    let code = known.unwrap_or_else(|| join_code(rand::random()));
    if code != kept {
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&file, &code));
        written.with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    Ok(code)
}

impl Series {
    /// Resumes or begins a series in `folder`, and starts serving it on `socket`. There is none if all its sessions are over.
    pub fn open(
        folder: &Path,
        plan: &Arc<Plan>,
        (mut opening, terms): (Opening, Terms),
        socket: UdpSocket,
        log: &dyn Fn(&str),
    ) -> Result<Option<Self>> {
        let prefix = opening.name.take().unwrap_or_else(|| usual_prefix(plan, &opening));
        // Nobody may take part twice, so no file can be done without.
        let listings = snapback_records::survey(folder).context("cannot tell who has taken part")?;
        let (mut own, others): (Vec<_>, Vec<_>) =
            listings.into_iter().partition(|it| number_in(&prefix, it).is_some());
        own.sort_by_key(|listing| number_in(&prefix, listing));
        if let Some(odd) = own.iter().find(|it| it.progress.finished && it.fingerprint != plan.fingerprint())
        {
            bail!("session {} had another plan; choose another name with --session", odd.header.name);
        } else if let Some(odd) = own.iter().find(|it| it.header.pilot != opening.pilot) {
            let (name, flag) = (&odd.header.name, if odd.header.pilot { "with" } else { "without" });
            bail!("session {name} began {flag} --pilot; do the same, or choose another name with --session");
        }
        live::tell_of_others(&others, folder, &mut |line| log(line));
        if own.is_empty() && others.iter().any(|it| !it.header.pilot && it.fingerprint != plan.fingerprint())
        {
            log(
                "note: the folder has sessions of another plan, or of this one before a change. They do not count \
                 toward --sessions, and the report keeps them apart",
            );
        }
        let code = lasting_code(folder, &prefix, opening.code.take(), &own)?;
        opening.code = Some(code.clone());
        let is_used = |listing: &&Listing| !listing.progress.participants.is_empty();
        let used = own.iter().filter(is_used).count();
        let to_come = terms.sessions.saturating_sub(used);
        let unfinished = || own.iter().filter(|listing| !listing.progress.finished);
        let spares = unfinished().filter(|listing| !is_used(listing)).take(to_come);
        let mut resumed = Vec::new();
        for listing in unfinished().filter(is_used).chain(spares) {
            let named = Opening { name: Some(listing.header.name.clone()), ..opening.clone() };
            resumed.push(live::resume(folder, plan, &named)?.with_context(|| {
                format!(
                    "session {} is not in a file of that name, so it cannot be resumed",
                    listing.header.name
                )
            })?);
        }
        if to_come == 0 && resumed.is_empty() {
            return Ok(None);
        }
        let Terms { bot_after, patience, .. } = terms;
        let pairing = Pairing {
            code: code.clone(),
            sessions: to_come,
            bots: opening.bots,
            bot_after,
            patience,
            earlier_ids: earlier_ids(plan, &own, &others),
        };
        let (mut host, mut files) = (Host::new(plan.clone(), pairing), Vec::new());
        // Before any datagram is read, or someone who is coming back would be taken for a stranger.
        for (store, header, session) in resumed {
            if session.has_begun() {
                log(&format!("session {} is resumed", header.name));
            }
            files.push((host.add(0, session), header, store));
        }
        let (address, host) =
            (socket.local_addr()?, RunningHost::start(socket, host).context("cannot start the server")?);
        let serve = |(number, header, store)| (number, Live::of(host.server(number), header, store));
        let mut series = Self {
            fresh: files.into_iter().map(serve).collect(),
            latest: own.last().and_then(|listing| number_in(&prefix, listing)).unwrap_or(0),
            finished: own.into_iter().filter(|listing| listing.progress.finished).collect(),
            folder: folder.into(),
            plan: plan.clone(),
            host,
            prefix,
            code,
            address,
            opening,
        };
        series.make_session_if_wanted(log)?;
        Ok(Some(series))
    }

    fn make_session_if_wanted(&mut self, log: &dyn Fn(&str)) -> Result<()> {
        if self.host.with(|host, _| host.wants_session()) {
            let opening = Opening {
                name: Some(format!("{}-{:03}", self.prefix, self.latest + 1)),
                ..self.opening.clone()
            };
            let ((store, header, session), _) =
                live::begin(&self.folder, &self.plan, &opening, &mut |line| log(line))?;
            let number = self.host.with(|host, now| host.add(now, session));
            self.fresh.push((number, Live::of(self.host.server(number), header, store)));
            self.latest += 1;
        }
        Ok(())
    }

    /// Starts a session's own bots, and gives it to the console.
    fn attend(
        &mut self,
        number: usize,
        session: &mut Running,
        console: Option<&Console>,
        log: &dyn Fn(&str),
    ) {
        let (server, header) = (self.host.server(number), &session.header);
        log(&format!("{}: {}", header.name, live::describe(&self.plan, header)));
        let crew = Crew::start(self.address, live::own_bots(&server, &self.code), header.seed);
        session.crew =
            crew.inspect_err(|error| log(&format!("{}: cannot start the bots: {error}", header.name))).ok();
        console
            .iter()
            .for_each(|console| console.show(server.clone(), std::mem::take(&mut session.action_times)));
    }

    /// Serves until every session is over, or `stop` says so. One that nobody came to leaves no file.
    pub fn run(
        mut self,
        console: Option<&Console>,
        log: &(dyn Fn(&str) + Sync),
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Ending {
        let (mut causes, mut was_stopped, mut next_try) = (Vec::new(), false, Instant::now());
        thread::scope(|scope| {
            let mut running = BTreeMap::new();
            loop {
                for (number, mut live) in self.fresh.drain(..) {
                    let (header, action_times) =
                        (live.header.clone(), live.action_times().unwrap_or_default());
                    let name = header.name.clone();
                    live.store.start_with_first_participant();
                    let thread = scope.spawn(move || {
                        let ending = live.run(&mut |line| log(&format!("{name}: {line}")), stop);
                        (live, ending)
                    });
                    running.insert(number, Running { header, thread, action_times, crew: None });
                }
                let (is_up, is_stopping) = (self.host.wait(), stop());
                let (notices, begun, is_over) = self.host.with(|host, _| {
                    if is_stopping {
                        host.stop();
                    }
                    (host.take_notices(), host.take_begun(), host.over())
                });
                notices.iter().for_each(|line| log(line));
                for number in begun {
                    running.get_mut(&number).into_iter().for_each(|it| self.attend(number, it, console, log));
                }
                if next_try > Instant::now() {
                    thread::sleep(Duration::from_millis(100));
                } else if let Err(error) = self.make_session_if_wanted(log) {
                    log(&format!("warning: nobody can be paired, since no session can be made: {error:#}"));
                    next_try = Instant::now() + RETRY;
                }
                for (_, session) in running.extract_if(.., |_, session| session.thread.is_finished()) {
                    let name = session.header.name;
                    match session.thread.join() {
                        Ok((live, Ending::Finished)) => {
                            log(&format!("{name}: data: {}", live.store.path().display()))
                        }
                        Ok((live, Ending::Stopped)) => {
                            live.discard_if_unused();
                            was_stopped = true;
                        }
                        Ok((_, Ending::Failed(cause))) => causes.push(format!("session {name}: {cause}")),
                        Err(_) => causes.push(format!("session {name}: an error in Snapback stopped it")),
                    }
                }
                if running.is_empty() && (self.fresh.is_empty() && is_over || !is_up) {
                    break;
                }
            }
        });
        if !causes.is_empty() {
            Ending::Failed(causes.join("; "))
        } else if was_stopped || self.host.with(|host, now| host.status(now).sessions_left > 0) {
            Ending::Stopped
        } else {
            Ending::Finished
        }
    }
}
