//! A server and a client are as wary of each other: real datagrams damaged, and well-formed ones at their extremes.

use snapback_bots::Bot;
use snapback_lab::virtual_time::{self, SERVER};
use snapback_server::{Host, Options};
use snapback_shared::client::view::{Controls, View};
use snapback_shared::client::{Client, Player, Standing};
use snapback_shared::net::Machine;
use snapback_shared::net::connection::Connection;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{FARTHEST, Vec2};
use snapback_shared::physics::movement::RUN;
use snapback_shared::protocol::bits::Writer;
use snapback_shared::protocol::body::{Downward, Upward};
use snapback_shared::protocol::draw_log::{DrawLog, Fixup, FixupCause, Frame, Item, MAX_LOG_BYTES};
use snapback_shared::protocol::greeting::{self, Answer, PlayerKind};
use snapback_shared::protocol::input::{Input, Inputs, REPEATS};
use snapback_shared::protocol::message::{RoundStart, ToClient, ToServer, Welcome, pack_content};
use snapback_shared::protocol::replay::{Replay, Still};
use snapback_shared::protocol::rows::{ENTITIES, Row};
use snapback_shared::protocol::snapshot::{Delta, DeltaList, Header};
use snapback_shared::random::Stream;
use snapback_shared::sim::event::Event;
use snapback_shared::sim::{FIRST_ENEMY, Outcome};
use snapback_shared::time::{LAST_TICK, MS, Micros, SECOND, Tick};
use snapback_study::entries::Entry;

use crate::mutate::{self, extreme};
use crate::rogue::{HOME, RogueClient, datagram};
use crate::support::replays::FirstDifference;
use crate::support::seeded::{Dice, LIGHT, draw_settings};
use crate::{files, fuzz, plan};

fn any_settings(dice: &mut Stream) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    draw_settings(dice, &mut pairs, 1, |setting| {
        !["duration_s", "countdown_s", "trace"].contains(&setting.key)
    });
    pairs
}

fn any_place(dice: &mut Stream) -> Vec2 {
    Vec2::new(extreme(dice), extreme(dice)).limited(FARTHEST)
}

#[test]
fn damaged_datagrams_break_neither_end() {
    fuzz(60, |dice| {
        let settings: String = any_settings(dice)
            .iter()
            .filter(|(key, _)| key != "frame_trace")
            .map(|(key, text)| format!("{key} = '{text}'\n"))
            .collect();
        let plan = plan(1, &settings);
        let options = Options { recorded: false, replays: true, ..Options::default() };
        let mut host = Host::of_one(plan.clone(), options, virtual_time::header(&plan, 1, None));
        let mut client = Client::new(SERVER, virtual_time::identity(0, PlayerKind::Bot), 0);
        let mut bot = Bot::new(1);
        let from = dice.pick(&[0, SECOND, 2 * SECOND]);
        let rarity = dice.pick(&[2, 30]);
        let upward = dice.one_in(2);
        for now in (0..800).map(|step| step * 10 * MS) {
            let mut pass = |to: &mut dyn Machine, whole: &[u8], damaged: bool| {
                if damaged && now >= from && dice.one_in(rarity) {
                    let (mut bytes, spared) = (whole.to_vec(), dice.pick(&[0, 7, 12]));
                    mutate::bytes(dice, &mut bytes, spared);
                    to.receive(now, HOME, &bytes);
                }
                to.receive(now, HOME, whole);
            };
            bot.frame(now, &mut client);
            assert!(client.poll(now, &mut |_, sent| pass(&mut host, sent, upward)) > now);
            host.poll(now, &mut |_, sent| pass(&mut client, sent, !upward));
            assert!(!host.is_broken(0), "the session panicked");
        }
    });
}

fn any_snapshot(dice: &mut Stream, tick: Tick, out: &mut Writer) {
    let early = Micros::from(if dice.one_in(50) { extreme(dice) } else { dice.between(-50, 50) }) * 100;
    let applied = Some(tick - dice.below(tick + 1).min(dice.pick(&[0, 3, LAST_TICK])));
    let earliness = Some((tick.saturating_sub(dice.below(4)), early));
    Downward::Snapshot(Header { attempt: 1, tick, applied, earliness, coarse: false }).write(out);
    let (mut list, wildness) = (DeltaList::default(), dice.pick(&[1, 4, 40]));
    for id in (0..ENTITIES + 2).chain(ENTITIES + FIRST_ENEMY..ENTITIES + FIRST_ENEMY + 2) {
        // A living hero, or an enemy of the first kind, but for the fields that go wild.
        let tame: Row = [900, 900, 0, 0, 10, 33, 0, 0, 50, 50, 0, 0];
        let row = if id == 0 { [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] } else { tame };
        let row = row.map(|field| if dice.one_in(wildness) { extreme(dice) } else { field });
        list.write(&Delta { id, age: 0, change: (!dice.one_in(200)).then_some(row) }, out);
    }
    list.finish(out);
}

/// One event that is well formed: a shot at any place and angle, or the end of the last one.
fn any_events(dice: &mut Stream, first: bool) -> Vec<u8> {
    let mut out = Writer::default();
    out.flag(false);
    out.unsigned(if dice.one_in(100) { dice.below(LAST_TICK / 8) } else { 1 }, 2);
    out.unsigned(1, 1);
    let kind = if first { 0 } else { dice.pick(&[0, 1, 3, 4]) };
    out.unsigned(kind, 1);
    if kind == 1 {
        out.unsigned(0, 3);
        if out.flag(dice.one_in(8)) {
            out.bits(dice.below(16), 4);
        } else {
            out.unsigned(extreme(dice) as u32 % (1 << 20), 8);
        }
        out.bits(dice.below(4), 2);
    } else {
        out.unsigned(1 + dice.below(2), 2);
        let place = any_place(dice);
        for coordinate in [place.x, place.y] {
            out.flag(true);
            out.signed(coordinate, 10);
        }
    }
    if kind == 0 {
        out.unsigned(dice.below(3), 0);
        out.bits(dice.below(4096), 12);
        out.unsigned(dice.below(2), 0);
    }
    out.finish().into()
}

#[test]
fn a_client_draws_whatever_a_server_says() {
    let (content, mut frames) = (pack_content(&LIGHT), 0);
    fuzz(150, |dice| {
        let mut client = Client::new(SERVER, virtual_time::identity(0, PlayerKind::Human), 0);
        client.receive(0, SERVER, &datagram(greeting::write(&Answer::Welcome(0))));
        let mut server = Connection::new(0, 0);
        let mut view = View::default();
        let mut tick = 0;
        let [clock, epoch] =
            [1 << 47, 1 << 49].map(|far| if dice.one_in(6) { far >> dice.below(24) } else { 0 });
        let welcome = Welcome {
            content: content.clone().into(),
            language: None,
            keys: Default::default(),
            frame_traces: Default::default(),
        };
        server.post(&ToClient::Welcome(Box::new(welcome)));
        for (step, now) in (0..300).map(|step| (step, step * 16 * MS)) {
            match step {
                40 => {
                    let (settings, seat) = (any_settings(dice), dice.pick(&[0, 1, 47]));
                    server.post(&ToClient::RoundStart(RoundStart {
                        attempt: 1,
                        seat,
                        settings,
                        epoch,
                        playground: true,
                        runner: dice.pick(&[None, Some(0), Some(47), Some(usize::MAX)]),
                        interval: None,
                        relay: None,
                    }));
                }
                41.. if dice.one_in(200) && step > 41 => server.post(&ToClient::Retuned(any_settings(dice))),
                41.. => server.post_events(&any_events(dice, step == 41)),
                _ => {}
            }
            tick =
                (tick + if dice.one_in(300) { extreme(dice).unsigned_abs() } else { 1 }).min(LAST_TICK - 1);
            let body = |out: &mut Writer| match step {
                ..=40 => Downward::Time(clock + now).write(out),
                _ => any_snapshot(dice, tick, out),
            };
            server.send(now, body, &mut |sent| client.receive(now, SERVER, sent));
            let held = Buttons(dice.below(32) as u8);
            client.control(now, Controls { held, pressed: held, pointer: any_place(dice), select: None });
            frames += u32::from(client.view(now, &mut view));
            client.poll(now, &mut |_, sent| {
                _ = server.receive(now, sent, |from| Ok((Upward::read(from, tick)?, true)))
            });
            if *client.standing() != Standing::Seated {
                break;
            }
        }
    });
    assert!(frames > 0, "nothing was ever drawn");
}

fn any_inputs(dice: &mut Stream, tick: Tick) -> Inputs {
    let mut input = || Input {
        held: Buttons(dice.below(32) as u8) | Buttons::FIRE,
        presses: [(); 4].map(|()| dice.below(32) as u8),
        weapon: dice.below(8) as u8,
        life: u8::from(dice.one_in(20)),
        aim: any_place(dice),
        look_back: extreme(dice) as u32,
    };
    let inputs = [(); REPEATS].map(|()| input());
    let newest =
        tick.saturating_add_signed(if dice.one_in(100) { extreme(dice) } else { dice.between(-4, 6) });
    Inputs {
        attempt: 1,
        settled: true,
        fps: Some(extreme(dice) as u32),
        newest,
        count: 1 + dice.index(REPEATS),
        inputs,
    }
}

/// Plays the round with any inputs, `gap` apart.
fn play_wildly(dice: &mut Stream, rogue: &mut RogueClient, gap: Micros) {
    while !rogue.entries.iter().any(|entry| matches!(entry, Entry::Ended(_))) {
        let inputs = any_inputs(dice, rogue.tick);
        rogue.exchange(gap, Some(&inputs));
        assert!(rogue.now < 60 * SECOND, "the round never ends");
    }
}

#[test]
fn no_inputs_at_any_rate_move_or_fire_faster_than_the_rules_allow() {
    let mut shots = 0;
    fuzz(20, |dice| {
        let weapons = dice.pick(&["all", "ak47", "awp"]);
        let plan = plan(1, &format!("time_warp_ms = {}\nweapons = '{weapons}'", dice.pick(&[0, 4000])));
        let (mut rogue, gap) = (RogueClient::new(&plan), dice.pick(&[MS, 16 * MS, 100 * MS]));
        play_wildly(dice, &mut rogue, gap);
        let Some(Entry::Ended(ended)) = rogue.entries.last() else { panic!("the end is not the last entry") };
        let replay = Replay::read(ended.replay.as_ref().unwrap()).unwrap();
        assert_eq!((ended.outcome, replay.first_difference(&plan.content)), (Outcome::TimeUp, Ok(None)));
        let (mut before, mut ready) = (None::<Row>, [0; 8]);
        let check = |still: &Still| {
            let row = still.rows[0].1;
            let same_life = before.replace(row).filter(|before| before[11] == row[11]);
            assert!(same_life.is_none_or(|before| (row[0] - before[0]).abs() <= RUN), "it ran too fast");
            ready = if same_life.is_some() { ready } else { [0; 8] };
            let fired =
                |event: &&Event| matches!(event, Event::Fired { by: Some(_), .. } | Event::Sniped { .. });
            for _ in still.events.iter().filter(fired) {
                let weapon = row[6] as usize;
                assert!(still.tick >= ready[weapon], "weapon {weapon} fired too soon");
                (ready[weapon], shots) = (still.tick + LIGHT.weapons[weapon].interval, shots + 1);
            }
        };
        replay.play(&plan.content, check).unwrap();
    });
    assert!(shots > 0, "nothing was ever fired");
}

fn any_log(dice: &mut Stream) -> Vec<u8> {
    let mut log = DrawLog::default();
    for step in 0..200 {
        let time = Micros::from(if dice.one_in(20) { extreme(dice) / 8 } else { step * 20_000 });
        let (pos, to) = (any_place(dice) / 4, any_place(dice) / 4);
        let shown = extreme(dice).rem_euclid(1 << 24);
        log.push(Item::Frame(Frame { time, shown, pos, crouched: false, life: Some(0) }));
        log.push(Item::Sighting(extreme(dice) as u32, to));
        log.push(Item::Response(extreme(dice).into()));
        log.push(Item::Fixup(extreme(dice).into(), Fixup { from: pos, to, cause: FixupCause::Hit }));
    }
    log.finish()
}

/// Plays a round, sends this as its draw log, and returns whether the session took it.
fn upload(dice: &mut Stream, log: Vec<u8>) -> bool {
    let mut rogue = RogueClient::new(&plan(1, ""));
    play_wildly(dice, &mut rogue, 50 * MS);
    rogue.connection.post(&ToServer::Log(1, log.into()));
    while !rogue.host.session(0).finished() {
        rogue.exchange(if rogue.connection.backlog() > 0 { MS / 2 } else { 100 * MS }, None);
        assert!(rogue.now < 60 * SECOND, "the session never ends");
    }
    rogue.entries.iter().any(|entry| matches!(entry, Entry::Logged(_)))
}

#[test]
fn a_session_ends_whatever_draw_log_it_is_sent() {
    let whole = files::draw_log();
    fuzz(40, |dice| {
        let (mut log, damaged) = (if dice.one_in(2) { whole.clone() } else { any_log(dice) }, dice.one_in(2));
        if damaged {
            mutate::bytes(dice, &mut log, 0);
        }
        assert!(upload(dice, log) || damaged);
    });
}

#[test]
fn a_draw_log_with_far_more_in_it_than_a_round_can_have_is_refused() {
    let fixup = Item::Fixup(0, Fixup { from: Vec2::ZERO, to: Vec2::ZERO, cause: FixupCause::Hit });
    for item in [fixup, Item::Frame(Frame::default())] {
        let mut log = DrawLog::default();
        for _ in 0..MAX_LOG_BYTES / 20 {
            log.push(item);
        }
        assert!(!upload(&mut Stream::new(0, "long log", 0), log.finish()));
    }
}
