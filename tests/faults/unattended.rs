//! A paid study of 100 pairs that nobody watches, from the first arrival to the list to pay.

use std::collections::{BTreeMap, BTreeSet};

use snapback_analysis::roster::{Pilots, Roster};
use snapback_server::Pairing;
use snapback_shared::protocol::step::{Cause, Exit};
use snapback_shared::random::Stream;
use snapback_shared::time::{MS, Micros, SECOND};

use crate::support::hall::{Attention, Hall, PAGES, Visitor, visitor};
use crate::support::seeded::{Dice, each_seed};
use crate::support::tables::{Row, Tables};

const PAIRS: usize = 100;
const ROUNDS: &str = "[defaults]\nlevel = 'scrapyard'\nduration_s = 1\ncountdown_s = 0\n[factors]\nlatency_ms = [0, 20, 40, 60]\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mishap {
    DropsOut,
    Idles,
    Reloads,
    /// They open the link only when the study is over.
    ComesLate,
}

struct Recruit {
    who: Visitor,
    /// What is still to happen to them, and when.
    mishap: Option<(Micros, Mishap)>,
    /// While their game is open.
    desk: Option<usize>,
}

/// A recruiting site, which sends someone whenever the study has a place for them.
struct Site {
    hall: Hall,
    dice: Stream,
    recruits: Vec<Recruit>,
    mishaps: BTreeMap<Mishap, usize>,
}

impl Site {
    fn open_game(&mut self, index: usize) {
        self.close_game(index);
        self.recruits[index].desk = Some(self.hall.lab.desks.len());
        self.hall.arrive(&self.recruits[index].who);
    }

    fn close_game(&mut self, index: usize) {
        if let Some(desk) = self.recruits[index].desk.take() {
            self.hall.switch_off(desk);
        }
    }

    fn recruit(&mut self) {
        let index = self.recruits.len();
        let who = Visitor { frame: SECOND / 20, ..visitor(2 * index as u128 + 1, &format!("{index:024x}")) };
        let kinds = [Mishap::DropsOut, Mishap::Idles, Mishap::Reloads, Mishap::ComesLate];
        let mishap = self.dice.one_in(5).then(|| self.dice.pick(&kinds));
        let when = self.hall.lab.now + Micros::from(self.dice.between(1000, 9000)) * MS;
        self.recruits.push(Recruit { who, mishap: mishap.map(|mishap| (when, mishap)), desk: None });
        if mishap != Some(Mishap::ComesLate) {
            self.open_game(index);
        }
    }

    /// Lets a second pass.
    fn go_on(&mut self) {
        self.hall.run(1, |_| false);
        let now = self.hall.lab.now;
        for index in 0..self.recruits.len() {
            let recruit = &mut self.recruits[index];
            if recruit.who.exit().is_some() {
                self.close_game(index);
            } else if let Some((_, mishap)) =
                recruit.mishap.take_if(|it| it.0 <= now && it.1 != Mishap::ComesLate)
            {
                *self.mishaps.entry(mishap).or_default() += 1;
                match mishap {
                    Mishap::DropsOut => self.close_game(index),
                    Mishap::Idles => recruit.who.attention.set(Attention::Absent),
                    Mishap::Reloads | Mishap::ComesLate => self.open_game(index),
                }
            }
        }
    }
}

#[test]
fn a_hundred_pairs_end_complete_and_balanced_with_everyone_on_the_roster() {
    each_seed(1, |seed| {
        let hall = Hall::with_terms(&format!("order = 'latin'\n{PAGES}{ROUNDS}"), Pairing::of(PAIRS));
        let mut site =
            Site { hall, dice: Stream::new(seed, "site", 0), recruits: Vec::new(), mishaps: BTreeMap::new() };
        let mut crashes_at = vec![80, 50, 20];
        while !site.hall.lab.host().over() {
            assert!(site.hall.lab.now < 4 * 3600 * SECOND, "it never ends");
            let room = site.hall.lab.with_host(|host, now| host.lobby_status(now));
            if room.sessions_left > 0 && room.arriving + room.waited_s.len() < 2 {
                site.recruit();
            }
            if crashes_at.pop_if(|complete| room.sessions_complete >= *complete).is_some() {
                site.hall.crash(3 * SECOND);
            }
            site.go_on();
        }
        for index in 0..site.recruits.len() {
            if site.recruits[index].mishap.is_some_and(|(_, mishap)| mishap == Mishap::ComesLate) {
                *site.mishaps.entry(Mishap::ComesLate).or_default() += 1;
                site.open_game(index);
                site.hall.run(10, |_| site.recruits[index].who.exit().is_some());
                assert_eq!(site.recruits[index].who.seen.borrow().cause, Some(Cause::Full));
                site.close_game(index);
            }
        }
        assert_eq!((site.mishaps.len(), crashes_at.len()), (4, 0), "{:?}", site.mishaps);
        audit(&site);
    });
}

fn audit(site: &Site) {
    let folder = site.hall.folder.path();
    let tables = Tables::of(folder);
    let mut rows = BTreeMap::<String, usize>::new();
    for row in tables.select("sessions", "square_row", "complete=true") {
        *rows.entry(row).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(rows.into_values()), [PAIRS / 4; 4]);
    let records = site.hall.records();
    assert!(records.iter().all(|record| record.finished && !record.participants.is_empty()));

    let roster = Roster::read(folder).unwrap();
    let lines: Vec<Row> =
        csv::Reader::from_reader(roster.csv().as_bytes()).deserialize().map(Result::unwrap).collect();
    let approved: BTreeSet<String> = roster.approvals(Pilots::Unpaid).lines().map(String::from).collect();
    assert_eq!(lines.len(), site.recruits.len());
    for Recruit { who, .. } in &site.recruits {
        let id = who.identity.participant.as_ref().unwrap();
        let line =
            lines.iter().find(|line| line["participant"] == *id).unwrap_or_else(|| panic!("{id} is missing"));
        if let Some((exit, code)) = &who.seen.borrow().farewell {
            assert_eq!([&*line["ending"], code.as_deref().unwrap()], [exit.name(); 2], "{id}");
            assert_eq!(approved.contains(id), *exit != Exit::Dismissed, "{line:?}");
        }
    }
    let endings = |ending: &str| lines.iter().filter(|line| line["ending"] == ending).count();
    println!(
        "{} people, {:?}; {} sessions; {:?}",
        lines.len(),
        site.mishaps,
        records.len(),
        ["finished", "released", "dismissed", "unpaired", ""].map(|ending| (ending, endings(ending)))
    );
}
