//! What someone without the join code can do to a session.

use std::net::SocketAddr;

use snapback_lab::virtual_time::{self, Lab, SERVER};
use snapback_shared::net::transport::Transport;
use snapback_shared::protocol::greeting::{self, Answer, Greeting, Hello, Identity, PlayerKind, Refusal};
use snapback_shared::time::{MS, SECOND};

use crate::rogue::datagram;
use crate::support::seeded::Dice;
use crate::{bots, fuzz, mutate, plan};

fn hello(code: &str) -> Vec<u8> {
    let identity =
        Identity { code: code.into(), token: u128::MAX, ..virtual_time::identity(0, PlayerKind::Human) };
    datagram(greeting::write(&Hello { identity, client: Default::default(), connection: 0, enrolled: false }))
}

fn answer(lab: &mut Lab, port: u16, code: &str) -> Option<Answer> {
    let mut answer = None;
    lab.stranger(SocketAddr::new(SERVER.ip(), port), &hello(code), &mut |reply| {
        answer = Transport::default().receive(0, reply, |payload| greeting::read(payload).ok());
    });
    if let Some(Greeting::Ours(answer)) = answer { Some(answer) } else { None }
}

#[test]
fn one_address_gets_one_guess_at_the_code_a_second_from_any_port() {
    let mut lab = bots(&plan(1, ""));
    lab.desks.clear();
    let mut judged = 0;
    for guess in 0..9500 {
        lab.now = i64::from(guess) * MS;
        judged += u32::from(answer(&mut lab, guess, "WRONG") == Some(Answer::Refused(Refusal::WrongCode)));
    }
    assert_eq!(judged, 10);
    assert_eq!(
        answer(&mut lab, 1, virtual_time::CODE),
        Some(Answer::Wait),
        "a right guess must look no different"
    );
    lab.now += SECOND;
    assert_eq!(answer(&mut lab, 1, virtual_time::CODE), Some(Answer::Welcome(0)));
}

#[test]
fn strangers_change_nothing_in_the_record_and_draw_no_larger_reply() {
    let plan = plan(2, "latency_ms = 100\njitter_ms = 20\nloss_pct = 5");
    let (alone, mut replies) = (bots(&plan).collect(), 0);
    let forms =
        [hello("WRONG"), hello(""), datagram(vec![0x92, 2, 0xc4, 0]), datagram(vec![0xc4, 4, 0, 0, 0, 0])];
    fuzz(5, |dice| {
        let pestered = bots(&plan).collect_until(|lab| {
            if lab.session().world().is_some_and(|world| world.played > 0) {
                let mut bytes = dice.pick(&forms);
                if dice.one_in(2) {
                    mutate::bytes(dice, &mut bytes, 0);
                }
                let from = SocketAddr::from(([127, 0, dice.below(4) as u8, dice.below(256) as u8], 999));
                let mut size = 0;
                lab.stranger(from, &bytes, &mut |reply| size += reply.len());
                assert!(size <= bytes.len(), "{size} bytes answered {bytes:?}");
                replies += u32::from(size > 0);
            }
            lab.now > 60 * SECOND
        });
        assert!(pestered == alone, "the record differs");
    });
    assert!(replies > 0, "no stranger was ever answered");
}
