//! Blocks, groups, pages and questionnaires: as plans state them, as sessions are dealt them, and as people meet them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use snapback::builtin;
use snapback_lab::virtual_time::{self, Lab};
use snapback_records::{Dealing, Listed, Listing, next_assignment};
use snapback_server::{Host, Options, Order};
use snapback_shared::client::{Client, Player};
use snapback_shared::document::Problem;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::{Reply, Step, StepKey};
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::Header;
use snapback_study::plan::{Assignment, Overrides, Plan};

use crate::support::plan_reading::parse;

const SCALE: &str = "kind = 'scale'\nmax = 5\nlabels = ['no', 'yes']\ntext = '?'\n";
const BLOCKED: &str = "order = 'latin'\nblock_by = 'prediction'\n[between]\nknockback = [false, true]
[factors]\nlatency_ms = [0, 50, 100]\nprediction = ['off', 'snap']\n";

/// A plan whose files are in `folder`.
fn parse_in(folder: &Path, text: &str) -> Result<Plan, Problem> {
    Plan::parse("plan.toml", text, Some(folder), builtin::sources(), &Overrides::default())
}

fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<usize> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts.into_values().collect()
}

#[test]
fn blocks_stay_together_and_are_balanced_between_and_within_in_each_group() {
    let plan = parse(BLOCKED).unwrap();
    assert_eq!(plan.rows(), 12);
    let played = |index| {
        let schedule = plan.schedule(plan.assignment(index), 0).into_iter();
        schedule
            .map(|slot| &plan.condition(slot)[0])
            .map(|it| (it.knockback, it.get("prediction"), it.latency_ms))
            .collect()
    };
    let sessions: Vec<Vec<_>> = (0..24).map(played).collect();
    assert_eq!(tally(&sessions), [1].into(), "no two have the same order");
    for rounds in &sessions {
        assert_eq!(
            rounds.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)).map(<[_]>::len).collect::<Vec<_>>(),
            [3, 3]
        );
    }
    assert_eq!(tally(sessions.iter().flat_map(|rounds| rounds.iter().enumerate())), [2].into());
    let neighbours =
        sessions.iter().flat_map(|rounds| rounds.windows(2)).filter(|pair| pair[0].1 == pair[1].1);
    assert_eq!(tally(neighbours), [4].into());
    for sessions in (2..24).step_by(2) {
        assert_eq!(
            tally((0..sessions).map(|index| plan.assignment(index).group)),
            [sessions as usize / 2].into()
        );
    }
}

/// Begins a session that someone has joined.
fn begin(folder: &mut Vec<Listing>, plan: &Plan, station: (u32, u32)) -> Assignment {
    let assignment =
        next_assignment(&Vec::from_iter(&*folder), plan, Dealing { station, ..Dealing::default() });
    let header = Header {
        id: folder.len().to_string(),
        row: assignment.row,
        schedule: plan.schedule(assignment, 0),
        ..Header::default()
    };
    let joined = vec![Listed {
        number: 1,
        id: "p".into(),
        named: true,
        kind: PlayerKind::Human,
        seat: 0,
        has_played: true,
        exit: None,
    }];
    folder.push(Listing { header, joined, fingerprint: plan.fingerprint(), ..Listing::default() });
    assignment
}

#[test]
fn each_station_gets_every_group_and_all_together_get_every_row_in_each() {
    for (text, sessions) in [(BLOCKED, 24), (&BLOCKED.replace("latin", "shuffle"), 24)] {
        let plan = parse(text).unwrap();
        for (stations, shared) in [(1, true), (2, true), (2, false), (3, true), (3, false)] {
            let mut folders = vec![Vec::new(); stations];
            let deal = |index: usize| {
                let station = index % stations;
                (
                    station,
                    begin(
                        &mut folders[if shared { 0 } else { station }],
                        &plan,
                        (station as u32 + 1, stations as u32),
                    ),
                )
            };
            let dealt: Vec<_> = (0..sessions).map(deal).collect();
            assert_eq!(
                tally(dealt.iter().map(|(_, it)| (it.group, it.row))),
                [12 / plan.rows() as usize].into()
            );
            let own = tally(dealt.iter().map(|(station, it)| (station, it.group)));
            assert_eq!(
                own,
                [12 / stations].into(),
                "{stations} stations, shared: {shared}, {:?}",
                plan.order
            );
        }
    }
}

#[test]
fn a_station_that_goes_on_gets_every_order_however_many_stations_there_are() {
    let plan = parse(BLOCKED).unwrap();
    for station in [(1, 2), (2, 2), (2, 5), (13, 13)] {
        let mut folder = Vec::new();
        let dealt: BTreeSet<_> =
            (0..24).map(|_| begin(&mut folder, &plan, station)).map(|it| (it.group, it.row)).collect();
        assert_eq!(dealt.len(), 24, "{station:?}");
    }
}

/// The rows of so many sessions at each station, which has a folder of its own.
fn rows_by_station(plan: &Plan, stations: u32, sessions: u32) -> Vec<Vec<u32>> {
    let rows_of = |station| {
        let mut folder = Vec::new();
        (0..sessions).map(|_| begin(&mut folder, plan, (station, stations)).row.unwrap()).collect()
    };
    (1..=stations).map(rows_of).collect()
}

#[test]
fn each_station_plays_every_order_and_stations_that_keep_pace_stay_balanced_together() {
    for levels in ["0, 50", "0, 50, 100", "0, 50, 100, 150"] {
        let plan = parse(&format!("order = 'latin'\n[factors]\nlatency_ms = [{levels}]")).unwrap();
        for stations in 2..=4 {
            let played = rows_by_station(&plan, stations, plan.rows());
            for own in &played {
                assert_eq!(tally(own), [1].into(), "{played:?}");
            }
            for so_far in 1..=plan.rows() as usize {
                let uses = |row| played.iter().filter(|own| own[..so_far].contains(&row)).count();
                let uses: Vec<usize> = (1..=plan.rows()).map(uses).collect();
                assert!(uses.iter().max().unwrap() - uses.iter().min().unwrap() <= 1, "{played:?}");
            }
        }
    }
}

#[test]
fn a_stations_own_share_begins_as_often_with_each_level_of_each_factor() {
    let factors = "latency_ms = [0, 50, 100, 150]\nprediction = ['off', 'snap']";
    let plan = parse(&format!("order = 'latin'\n[factors]\n{factors}")).unwrap();
    for own in rows_by_station(&plan, 2, 4) {
        let firsts = || {
            own.iter().map(|&row| {
                &plan.condition(plan.schedule(Assignment { row: Some(row), ..Assignment::default() }, 0)[0])
                    [0]
            })
        };
        assert_eq!(tally(firsts().map(|first| first.latency_ms)), [1].into());
        assert_eq!(tally(firsts().map(|first| first.get("prediction"))), [2].into());
    }
}

/// Someone who notes each page, and replies at once.
struct PageTurner {
    seen: Rc<RefCell<Vec<(String, Micros)>>>,
    last: Option<StepKey>,
    /// Whether they answer a grid whole, and not a question at a time.
    whole: bool,
}

impl Player for PageTurner {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        let Some((key, step)) = client.step() else { return now + 20 * MS };
        let answer = (Response::Chosen(vec![1]), 0);
        let (name, reply) = match step {
            Step::Break { title, .. } => (format!("wait:{title}"), Reply::Continue),
            Step::Instructions { title, .. } => (title.clone(), Reply::Continue),
            Step::Questions(page) => {
                let items = &page.items[..if self.whole { page.items.len() } else { 1 }];
                let ids: Vec<&str> = items.iter().map(|item| &*item.question.id).collect();
                (ids.join("+"), Reply::Answers(vec![answer; items.len()]))
            }
            Step::Ready { round: label, .. } => {
                (format!("{}{}", if label.practice { "P" } else { "R" }, label.number), Reply::Continue)
            }
            _ => (String::new(), Reply::Continue),
        };
        if self.last.replace(key) != Some(key) && !name.is_empty() {
            self.seen.borrow_mut().push((name, now));
        }
        client.reply(key, reply);
        now + 20 * MS
    }
}

/// What one person is shown, and when, after some orders.
fn course(text: &str, seed: u64, whole: bool, orders: &[Order]) -> Vec<(String, Micros)> {
    course_with(text, seed, whole, &orders.iter().map(|order| (0, order.clone())).collect::<Vec<_>>())
}

/// Each order is given once so many attempts have begun.
fn course_with(text: &str, seed: u64, whole: bool, orders: &[(usize, Order)]) -> Vec<(String, Micros)> {
    let text = format!("players = 1\n{text}\n[defaults]\nduration_s = 1\ncountdown_s = 0");
    let (plan, seen) = (Arc::new(parse(&text).unwrap()), Rc::default());
    let mut lab =
        Lab::new(Host::of_one(plan.clone(), Options::default(), virtual_time::header(&plan, seed, None)));
    lab.add(
        virtual_time::identity(0, PlayerKind::Human),
        Box::new(PageTurner { seen: Rc::clone(&seen), last: None, whole }),
    );
    let mut orders = orders.iter().peekable();
    lab.collect_until(|lab| {
        while let Some((_, order)) = orders.next_if(|it| it.0 <= lab.session().progress().attempts.len()) {
            lab.order(order.clone()).unwrap();
        }
        lab.now > 200 * SECOND
    });
    assert!(lab.session().finished());
    seen.take()
}

fn names(course: &[(String, Micros)]) -> String {
    course.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(" ")
}

#[test]
fn pages_and_questions_come_where_the_plan_puts_them_even_if_rounds_are_skipped() {
    let pages = [
        ("end", "before = 'debrief'"),
        ("hello", "before = 'background'"),
        ("learn", "before = 'practice'"),
        ("snap", "before = 'block'\nwhen = { prediction = 'snap' }"),
        ("rest", "after = 'block'\nwait_s = 7"),
        ("third", "before = 'round'\nrounds = 3"),
        ("breathe", "after = 'round'\nrounds = [1]"),
        ("now", "before_question = 'block'\nblocks = 1"),
        ("nearly", "before = 'closing'"),
    ];
    let pages: String = pages
        .iter()
        .map(|(title, keys)| format!("[[page]]\ntitle = '{title}'\ntext = 'Read.'\n{keys}\n"))
        .collect();
    let text = format!(
        "block_by = 'prediction'\n[factors]\nlatency_ms = [0, 20]\nprediction = ['off', 'snap']\n[[practice]]\n[[practice]]\n{pages}\
         [[background]]\nid = 'who'\n{SCALE}[[after_round]]\nid = 'lag'\nwhen.latency_ms = 20\n{SCALE}\
         [[after_round]]\nid = 'first'\nrounds = [1]\n{SCALE}[[after_block]]\nid = 'block'\n{SCALE}[[closing]]\nid = 'last'\n{SCALE}"
    );
    let whole = course(&text, 1, true, &[]);
    assert_eq!(
        names(&whole),
        "hello who learn P1 P2 R1 first breathe R2 lag now block wait:rest rest snap third R3 R4 lag block nearly last end"
    );
    let when = |name: &str| whole.iter().find(|seen| seen.0 == name).unwrap().1;
    assert!((6950 * MS..7600 * MS).contains(&(when("rest") - when("wait:rest"))));
    let skipped = course(&text, 1, true, &[Order::Skip { round: 4 }, Order::Skip { round: 5 }]);
    assert!(
        names(&skipped).ends_with("R1 first now block wait:rest rest snap R4 lag block nearly last end"),
        "{skipped:?}"
    );
}

#[test]
fn a_block_is_asked_about_once_even_if_its_skipped_last_round_is_brought_back() {
    let text = format!("repeat = 2\n[factors]\nlatency_ms = [0, 20]\n[[after_block]]\nid = 'block'\n{SCALE}");
    let orders = [(0, Order::Skip { round: 2 }), (2, Order::Repeat { round: 2 })];
    assert_eq!(names(&course_with(&text, 1, true, &orders)), "R1 block R3 R2 R4 block");
}

#[test]
fn an_item_of_its_own_kind_keeps_its_questionnaires_range_and_a_long_one_gets_more_room() {
    let item = |id: char, length: usize, keys: &str| {
        format!("[[after_round.item]]\nid = '{id}'\ntext = '{}'\n{keys}\n", "?".repeat(length))
    };
    let own = [item('a', 1, ""), item('b', 1, "kind = 'slider'"), item('c', 1, "kind = 'text'")].concat();
    let asked = parse(&format!("[[after_round]]\nmin = -3\n{SCALE}{own}")).unwrap().flow.after_round;
    assert_eq!(asked[0].form, asked[1].form);
    let long: String = ('a'..).zip([1, 100, 1, 1, 200, 1]).map(|(id, length)| item(id, length, "")).collect();
    assert_eq!(names(&course(&format!("[[after_round]]\n{SCALE}{long}"), 1, true, &[])), "R1 a+b c+d e f");
}

#[test]
fn a_grid_is_split_evenly_and_shuffled_anew_and_can_be_answered_a_row_at_a_time() {
    let items: String =
        ('a'..='h').map(|id| format!("[[after_round.item]]\nid = '{id}'\ntext = '{id}?'\n")).collect();
    let plan = |keys: &str| format!("repeat = 2\n[[after_round]]\n{keys}\n{SCALE}{items}");
    assert_eq!(names(&course(&plan(""), 1, true, &[])), "R1 a+b+c+d e+f+g+h R2 a+b+c+d e+f+g+h");
    assert_eq!(names(&course(&plan("grid = false"), 1, true, &[])), names(&course(&plan(""), 1, false, &[])));
    let orders =
        [1, 2].map(|seed| names(&course(&plan("shuffle = true"), seed, true, &[])).replace('+', " "));
    assert_eq!(orders[0], names(&course(&plan("shuffle = true"), 1, false, &[])));
    let showings: Vec<Vec<&str>> = orders
        .iter()
        .flat_map(|it| it.split('R').skip(1))
        .map(|it| it.split_whitespace().skip(1).collect())
        .collect();
    assert_eq!((tally(&showings), tally(showings.concat())), ([1].into(), [4].into()));
}

#[test]
fn a_mistake_is_refused_with_its_file_line_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("good.toml", &format!("{SCALE}[[item]]\nid = 'a'\ntext = 'A?'\nsubscale = 's'"));
    write("bad.toml", &format!("{SCALE}[[item]]\nid = 'a'\ntext = 'A?'\nrevers = true"));
    write("fr.toml", "[consent]\nagree = 'Oui'\nagre = 'Oui'");
    let asked = |keys: &str| format!("[[after_round]]\n{keys}\nid = 'a'\n{SCALE}");
    for (text, place, cause) in [
        ("block_by = 'fps'".into(), "plan.toml:1", "does not vary"),
        ("[factors]\nfps = [30, 60]\n[between]\nfps = [10, 20]".into(), "plan.toml:4", "under [factors] too"),
        ("block_by = ['fps', 'fps']\n[factors]\nfps = [30, 60]".into(), "plan.toml:1", "twice"),
        ("[words]\nlanguage.decimal_mark = '5'".into(), "plan.toml:2", "a point or a comma"),
        (asked("").replace("'a'", "'a_choice_1_pct'"), "plan.toml:3", "a choice's share"),
        ("[between]\nfps = 30".into(), "plan.toml:2", "one value"),
        ("[between]\nfps = [30, 60]\n[[round]]\nfps = 10".into(), "plan.toml:4", "is a factor"),
        ("[[page]]\ntext = 'Hi.'".into(), "plan.toml:1", "needs one of"),
        ("[[page]]\ntext = 'Hi.'\nafter = 'block'".into(), "plan.toml:3", "never after the last"),
        ("[[page]]\ntext = 'Hi.'\nbefore = 'practice'".into(), "plan.toml:3", "no [[practice]]"),
        ("[[page]]\ntext = 'Hi.'\nbefore_question = 'x'".into(), "plan.toml:3", "unknown question"),
        (asked("rounds = [2]"), "plan.toml:2", "from 1 to 1"),
        (asked("when = { fps = 30 }"), "plan.toml:2", "no round has fps = 30"),
        (asked("reverse = true"), "plan.toml:2", "add `subscale`"),
        (asked("expect = 6"), "plan.toml:2", "from 1 to 5"),
        (asked("subscale = 'a'"), "plan.toml:2", "a question's id"),
        (asked("subscale = 's'\nexpect = 2"), "plan.toml:2", "attention check"),
        (
            asked("subscale = 's'") + &asked("subscale = 's'\nmin = 0").replace("'a'", "'b'"),
            "plan.toml:9",
            "one range",
        ),
        (
            format!("[factors]\nfps = [30, 60]\n[[closing]]\nwhen.fps = 30\nid = 'a'\n{SCALE}"),
            "plan.toml:4",
            "no session",
        ),
        ("max_failed_checks = 0".into(), "plan.toml:1", "needs an attention check"),
        ("[[closing]]\nfile = 'none.toml'".into(), "plan.toml:2", "none.toml"),
        ("[[closing]]\nfile = 'bad.toml'".into(), "bad.toml:8", "did you mean `reverse`"),
        (
            "[[background]]\nfile = 'good.toml'\n[[closing]]\nfile = 'good.toml'".into(),
            "good.toml:6",
            "`prefix`",
        ),
        ("language = 'fr'".into(), "plan.toml:1", "snapback words"),
        ("language = 'fr'\n[words]\nfile = 'fr.toml'".into(), "fr.toml:3", "did you mean `consent.agree`"),
        ("[words]\nconsent.agree = 'Yes, {name}'".into(), "plan.toml:2", "nothing to put in"),
    ] {
        let problem = parse_in(folder.path(), &text).unwrap_err().to_string();
        assert!(problem.contains(&format!("{place}: ")) && problem.contains(cause), "{text}\n{problem}");
    }
    let twice = "[[background]]\nfile = 'good.toml'\nprefix = 'pre_'\n[[closing]]\nfile = 'good.toml'";
    assert!(parse_in(folder.path(), twice).unwrap().outline().contains("q_pre_s: The mean of pre_a,"));
    let notes = parse("language = 'fr'\n[words]\nconsent.agree = 'Oui'").unwrap().notes;
    assert!(
        notes[0].starts_with("WARNING")
            && notes[0].contains("survey.closing")
            && !notes[0].contains("consent.agree,")
    );
}

#[test]
fn all_that_a_participant_meets_counts_in_the_plan_id_and_a_default_does_not() {
    let plan =
        format!("{BLOCKED}[[page]]\nbefore = 'block'\ntext = 'Go on.'\n[[closing]]\nid = 'a'\n{SCALE}");
    let id = |text: &str| parse(text).unwrap().fingerprint();
    let changed = [
        plan.clone(),
        plan.replace("'prediction'", "'latency_ms'"),
        plan.replace("'block'", "'round'"),
        plan.replace("'scale'", "'slider'\nmin = 1"),
        format!("language = 'de'\n{plan}"),
        format!("{plan}subscale = 's'"),
        format!("{plan}subscale = 's'\nreverse = true"),
        format!("{plan}expect = 2"),
        format!("max_failed_checks = 0\n{plan}expect = 2"),
        format!("{plan}[words]\nconsent.agree = 'Yes'"),
    ];
    assert_eq!(tally(changed.iter().map(|text| id(text))), [1].into());
    assert_eq!(id(&format!("language = 'EN'\n{plan}reverse = false")), id(&plan));
}
