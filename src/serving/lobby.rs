//! What a server's folder does for its lobby: it stores visits, tells who has taken part elsewhere, and makes each session when its
//! people are there. It keeps no time, so a study in virtual time uses it too.

use std::collections::BTreeMap;

use anyhow::Result;
use snapback_lab::virtual_time::Lab;
use snapback_records::{Listed, Listing, Store};
use snapback_server::{Earlier, Host, Played, RunningHost};
use snapback_shared::time::Micros;
use snapback_study::entries::{TokenDigest, VisitKind, comparable_id};
use snapback_study::procedure::Completeness;

use super::StudyFolder;

/// A host that goes on with its datagrams between visits, so that a slow disk holds up no tick.
pub trait HostAccess {
    /// Visits it, with its time.
    fn access<T>(&mut self, visit: impl FnOnce(&mut Host, Micros) -> T) -> T;
}

impl HostAccess for RunningHost {
    fn access<T>(&mut self, visit: impl FnOnce(&mut Host, Micros) -> T) -> T {
        self.with(visit)
    }
}

impl HostAccess for Lab {
    fn access<T>(&mut self, visit: impl FnOnce(&mut Host, Micros) -> T) -> T {
        self.with_host(visit)
    }
}

/// What came of [`StudyFolder::attend`].
pub struct Attended {
    /// A session that has begun: its number, and its file.
    pub begun: Option<(usize, Store)>,
    /// Whether something could not be done, and is to be tried again.
    pub has_failed: bool,
}

impl StudyFolder {
    /// Does what the host's lobby needs. With `look`, it also sees what has changed in the folder.
    pub fn attend(&mut self, host: &mut impl HostAccess, look: bool, log: &dyn Fn(&str)) -> Attended {
        let mut begun = None;
        let result = self.serve_lobby(host, look, &mut begun);
        let trouble =
            result.err().map(|error| format!("Nobody can be paired or sent off with a code: {error:#}"));
        let passed_over: Vec<String> =
            self.index.faults().map(|fault| format!("The server goes on without a file: {fault}")).collect();
        let warnings: Vec<String> = trouble.iter().chain(&passed_over).cloned().collect();
        let has_failed = trouble.is_some();
        if warnings != self.warned {
            for warning in warnings.iter().filter(|warning| !self.warned.contains(warning)) {
                log(&format!("WARNING: {warning}"));
            }
            if warnings.is_empty() {
                log("the folder is in order again");
            }
            self.warned = warnings;
            host.access(|host, _| host.note_folder(trouble, passed_over));
        }
        Attended { begun, has_failed }
    }

    fn serve_lobby(
        &mut self,
        host: &mut impl HostAccess,
        look: bool,
        begun: &mut Option<(usize, Store)>,
    ) -> Result<()> {
        let (visits, wants_seating) = host.access(|host, _| (host.take_visits(), host.wants_seating()));
        self.unstored.extend(visits);
        if !look && !wants_seating && self.unstored.is_empty() {
            return Ok(());
        }
        if let Some(names) = &mut self.names {
            names.check_folder(self.index.folder(), &self.code)?;
        }
        self.store_visits(host)?;
        // Held until those who are seated are on the disk, so that no other server seats them too, or deals the same row.
        let _lock = if wants_seating { Some(self.lock_order()?) } else { None };
        if look || wants_seating {
            self.index.refresh()?;
            let people = self.untold();
            host.access(|host, _| host.remember(people));
        }
        if wants_seating {
            *begun = self.seat_queue(host)?;
        }
        self.store_visits(host)
    }

    fn seat_queue(&mut self, host: &mut impl HostAccess) -> Result<Option<(usize, Store)>> {
        let kind = host.access(|host, now| {
            host.fill_open_seats(now);
            host.next_session(now)
        });
        let Some(kind) = kind else { return Ok(None) };
        let (store, header) = self.create(kind)?;
        match host.access(|host, now| host.begin(now, header, kind)) {
            Some(number) => Ok(Some((number, store))),
            None => {
                store.discard();
                Ok(None)
            }
        }
    }

    fn store_visits(&mut self, host: &mut impl HostAccess) -> Result<()> {
        self.unstored.extend(host.access(|host, _| host.take_visits()));
        while let Some(visit) = self.unstored.front() {
            self.index.add_visit(visit, &self.name, self.opening.pilot, (self.random)())?;
            host.access(|host, now| host.visit_stored(now, visit));
            self.unstored.pop_front();
        }
        Ok(())
    }

    /// Who has had a seat in a session that is not this server's, and has not yet been named to its host.
    pub(super) fn untold(&mut self) -> Vec<Earlier> {
        let is_own =
            |listing: &Listing| self.names.as_ref().is_some_and(|it| it.number_of(listing).is_some());
        let fingerprint = (self.plan.arrangement.visit_count() > 1).then(|| self.plan.fingerprint());
        let is_a_visit = |listing: &Listing| {
            Some(listing.fingerprint) == fingerprint && listing.header.pilot == self.opening.pilot
        };
        let mut sessions = self.index.sessions();
        sessions.retain(|it| {
            (is_own(it) || is_a_visit(it) || !it.header.pilot) && !self.served.contains(&it.header.id)
        });
        sessions.retain(|it| !self.told.contains(&it.header.id));
        if sessions.is_empty() {
            return Vec::new();
        }
        // Of two parts under one id, the later is remembered.
        sessions.sort_by_key(|listing| (is_own(listing), listing.assignment.visit));
        let mut tokens = BTreeMap::<String, Vec<TokenDigest>>::new();
        let mut seated = BTreeMap::<&str, Vec<&String>>::new();
        for visit in self.index.visits().into_iter().map(|record| &record.visit) {
            let Some(id) = &visit.participant else { continue };
            match &visit.kind {
                VisitKind::Seated(session) => seated.entry(session).or_default().push(id),
                VisitKind::SecondComputer => {}
                VisitKind::Came | VisitKind::Unseated(_) => continue,
            }
            tokens.entry(comparable_id(id)).or_default().push(visit.token);
        }
        let mut people = Vec::new();
        for listing in sessions {
            let earlier = |id: &String, named, exit, played| Earlier {
                id: id.clone(),
                named,
                tokens: tokens.get(&comparable_id(id)).cloned().unwrap_or_default(),
                session: listing.header.name.clone(),
                exit,
                played,
                played_other_plan: false,
            };
            let played = |person: &Listed| {
                (is_a_visit(listing) && person.has_played).then(|| Played {
                    session: listing.header.id.clone(),
                    seat: person.seat,
                    assignment: listing.assignment,
                    is_complete: listing.completeness == Completeness::Complete,
                })
            };
            // Only the series' own people may be shown their last page again.
            let is_of_other_plan =
                fingerprint.is_some_and(|own| own != listing.fingerprint) && !self.opening.pilot;
            people.extend(listing.people().map(|it| Earlier {
                played_other_plan: is_of_other_plan && it.has_played,
                ..earlier(&it.id, it.named, it.exit.filter(|_| is_own(listing)), played(it))
            }));
            if listing.finished {
                self.told.insert(listing.header.id.clone());
            } else if listing.is_running() {
                // Its server stores a visit before the session's file has that person.
                let ids = seated.get(listing.header.id.as_str()).into_iter().flatten();
                people.extend(ids.map(|id| earlier(id, true, None, None)));
            }
        }
        people
    }
}
