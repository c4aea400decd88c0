//! People come to one address at random, and reload, vanish and share ids, while the server crashes.

use std::collections::BTreeSet;

use snapback_records::{ParticipantRecord, Reader};
use snapback_shared::client::{Failure, Standing};
use snapback_shared::protocol::greeting::{PlayerKind, Refusal};
use snapback_shared::protocol::step::Exit;
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND};

use crate::support::hall::{Hall, PAGES, Visitor, visitor};
use crate::support::seeded::{Dice, each_seed};

#[derive(Clone, Copy, Debug)]
enum Happening {
    Arrives(usize),
    Reloads(usize),
    Vanishes(usize),
    Plugged(usize, bool),
    Hidden(usize, bool),
    Crash(Micros),
}

struct Guest {
    who: Visitor,
    /// While their game is running.
    desk: Option<usize>,
    was_told: bool,
}

fn draw(dice: &mut Stream, count: usize) -> Vec<(Micros, Happening)> {
    let mut all = Vec::new();
    let seconds = |dice: &mut Stream, most: u32| Micros::from(dice.below(1000 * most)) * MS;
    for person in 0..count {
        let spread = dice.pick(&[1, 30]);
        let came = seconds(dice, spread);
        let later = came + 1 + seconds(dice, 12);
        all.push((came, Happening::Arrives(person)));
        match dice.below(8) {
            0 => all.push((later, Happening::Vanishes(person))),
            1 | 2 => all.push((later, Happening::Reloads(person))),
            3 => all.extend([
                (later, Happening::Plugged(person, false)),
                (later + 1 + seconds(dice, 12), Happening::Plugged(person, true)),
            ]),
            4 => all.extend([
                (later, Happening::Hidden(person, true)),
                (later + 1 + seconds(dice, 8), Happening::Hidden(person, false)),
            ]),
            _ => {}
        }
    }
    for _ in 0..dice.below(3) {
        all.push((seconds(dice, 40), Happening::Crash(seconds(dice, 5))));
    }
    all.sort_by_key(|it| it.0);
    all
}

/// The session in which someone has a seat, if any, and the person that they are there.
fn place<'a>(records: &'a [Reader], who: &Visitor) -> Option<(&'a Reader, &'a ParticipantRecord)> {
    let id = who.identity.participant.as_deref();
    records
        .iter()
        .find_map(|record| Some((record, record.participants.iter().find(|it| Some(&*it.person.id) == id)?)))
}

fn audit(hall: &Hall, people: &[Guest], sessions: usize, bots_come: bool) {
    let records = hall.records();
    let humans =
        records.iter().flat_map(|it| &it.participants).filter(|it| it.person.kind == PlayerKind::Human);
    let ids: Vec<_> = humans.map(|it| &it.person.id).collect();
    assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len(), "someone was seated twice");
    assert!(records.iter().all(|record| record.finished), "a session is stuck");
    let complete = hall.lab.host().tally().complete;
    assert!(complete <= sessions && records.len() <= 2 * sessions);
    let mut queueing = 0;
    for Guest { who, desk, .. } in people {
        let (seen, own) = (who.seen.borrow(), place(&records, who));
        for &(_, seat, latency_ms) in &seen.rounds {
            let (record, participant) = own.expect("someone with no seat was sent a round");
            let mut theirs = record
                .header
                .schedule
                .iter()
                .map(|slot| hall.plan.conditions[slot.condition as usize - 1][seat].latency_ms);
            assert!(
                seat == participant.person.seat && theirs.any(|it| it == latency_ms),
                "{:?}",
                who.identity
            );
        }
        if let Some((exit, completion)) = &seen.farewell {
            assert_eq!(completion.as_deref(), Some(exit.name()));
        }
        let Some(desk) = desk.map(|desk| &hall.lab.desks[desk]) else { continue };
        queueing += usize::from(seen.is_queueing());
        // Whoever is unplugged as they first ask is told that nothing answers.
        let was_refused = matches!(
            desk.client.standing(),
            Standing::Failed(Failure::Refused(Refusal::Taken | Refusal::InUse) | Failure::NoAnswer(_))
        );
        assert!(
            seen.farewell.is_some() || seen.is_queueing() || was_refused,
            "{:?} is stranded: {:?}",
            who.identity,
            desk.client.standing()
        );
    }
    assert!(queueing == 0 || queueing < hall.plan.players && !bots_come && complete < sessions);
    for record in &records {
        for answer in record.answers.iter().map(|given| &given.answer) {
            let writer =
                people.iter().find(|it| Some(it.who.identity.token.to_string()) == answer.value).unwrap();
            assert_eq!(writer.who.identity.participant.as_ref(), Some(&answer.participant));
        }
    }
}

#[test]
fn nobody_is_seated_twice_stranded_or_sent_another_sessions_rounds() {
    each_seed(20, |seed| {
        let dice = &mut Stream::new(seed, "waiting room", 0);
        let players = 1 + dice.below(3);
        let sessions = 1 + dice.index(4);
        let bot_after = dice.pick(&[None, Some(0), Some(8 * SECOND)]);
        // Each session draws its own group, so a round's delay tells whose it is.
        let rounds = "[defaults]\nlevel = 'scrapyard'\nduration_s = 2\ncountdown_s = 1\n[factors]\nconceal = [false, true]\n\
                      [between]\nlatency_ms = [0, 30, 60, 90]\n";
        let screening = dice.pick(&["", "[screening]\nmax_rtt_ms = 100\n"]);
        let mut hall =
            Hall::new(&format!("players = {players}\n{PAGES}{rounds}{screening}"), sessions, bot_after);
        hall.disk = dice.pick(&[MS, 40 * MS, 900 * MS]);
        let person = |index: u128| {
            let id = format!("p{}", if dice.one_in(8) { index / 2 } else { index });
            Guest {
                who: Visitor { declines: dice.one_in(10), ..visitor(index + 1, &id) },
                desk: None,
                was_told: false,
            }
        };
        let mut people: Vec<_> = (0..2 + u128::from(seed % 9)).map(person).collect();
        let happenings = draw(dice, people.len());
        let mut happenings = happenings.into_iter().peekable();
        while hall.lab.now < 200 * SECOND {
            while let Some((_, happening)) = happenings.next_if(|it| it.0 <= hall.lab.now) {
                match happening {
                    Happening::Crash(downtime) => hall.crash(downtime),
                    Happening::Plugged(index, is_in) => {
                        hall.lab.desks[people[index].desk.unwrap()].unplugged = !is_in
                    }
                    Happening::Hidden(index, is_hidden) => people[index].who.hidden.set(is_hidden),
                    Happening::Vanishes(index) => hall.switch_off(people[index].desk.take().unwrap()),
                    Happening::Reloads(index) if people[index].was_told => {}
                    Happening::Arrives(index) | Happening::Reloads(index) => {
                        if let Some(old) = people[index].desk.replace(hall.lab.desks.len()) {
                            hall.switch_off(old);
                        }
                        let (latency_ms, loss) = dice.pick(&[(0, "0"), (40, "3"), (160, "1")]);
                        let (mut link, now) = (Settings { latency_ms, ..Settings::default() }, hall.lab.now);
                        link.set("loss_pct", loss).unwrap();
                        let desk = hall.arrive(&people[index].who);
                        desk.up.emulate(now, &link, None, seed + 2 * index as u64);
                        desk.down.emulate(now, &link, None, seed + 2 * index as u64 + 1);
                    }
                }
            }
            hall.step();
            for person in people.iter_mut().filter(|it| !it.was_told) {
                let Some((exit, _)) = person.who.seen.borrow().farewell else { continue };
                person.was_told = true;
                if matches!(exit, Exit::Finished | Exit::Released) {
                    let records = hall.records();
                    let (record, own) = place(&records, &person.who).unwrap();
                    let has_answered = record.answers.iter().any(|it| it.answer.participant == own.person.id);
                    // Nothing is asked of someone who has played no round.
                    assert!(
                        own.exit.is_some() && (has_answered || record.attempts.is_empty()),
                        "a code was shown before the data was stored: {exit:?}, {own:?}"
                    );
                }
            }
        }
        audit(&hall, &people, sessions, bot_after.is_some());
    });
}
