//! What `--pool` and `--merge` have put into one group, and whether it can be put together.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::Error;
use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_shared::protocol::question::Form;
use snapback_study::counted::counted;
use snapback_study::plan::{Design, Flow, Subscale};

use super::design::distinct;
use super::group::Group;
use super::member::PlayerRound;
use super::session::Session;
use super::words::joined;

/// In words, how a player's round differs from others that may be pooled with it. Its plan is the group's `variant`th.
pub(super) fn kind_of_session(player_round: &PlayerRound, variant: usize) -> String {
    let PlayerRound { reader, attempt, person, .. } = *player_round;
    let mut words = counted(attempt.seats.len(), "player");
    if reader.participants.iter().any(|other| other.person.kind != person.kind) {
        words += ", people and bots";
    }
    let in_browser = |seat: usize| attempt.seats[seat].client == ClientKind::Browser;
    if person.kind == PlayerKind::Human && (0..attempt.seats.len()).any(in_browser) {
        words += ", in a browser";
    }
    if variant > 0 {
        words += &format!(", under version {} of the plan or rules", variant + 1);
    }
    words
}

/// Whether answers to two forms are on one scale. Labels may be reworded or translated, but not reordered.
fn have_one_scale(first: &Form, second: &Form) -> bool {
    let alike = |a: &[String], b: &[String]| {
        let is_moved =
            |(place, label): (usize, &String)| !label.is_empty() && b[place] != *label && b.contains(label);
        a.len() == b.len() && !a.iter().enumerate().any(is_moved)
    };
    match (first, second) {
        (Form::Scale { min, labels }, Form::Scale { min: other_min, labels: others }) => {
            min == other_min && alike(labels, others)
        }
        (Form::Single(a), Form::Single(b)) | (Form::Multiple(a), Form::Multiple(b)) => alike(a, b),
        (Form::Number { .. }, Form::Number { .. }) | (Form::Text, Form::Text) => true,
        _ => false,
    }
}

/// Refuses to merge two plans that declare other primary outcomes, or whose answers of one name are not one thing.
pub(super) fn check_mergeable(first: &Design, second: &Design) -> Result<(), Error> {
    if BTreeSet::from_iter(&first.primary) != BTreeSet::from_iter(&second.primary) {
        return Err(Error::Refused(
            "--merge cannot pool plans that declare different primary outcomes; leave out --merge".into(),
        ));
    }
    check_scales(&first.flow, &second.flow)?;
    let known = first.flow.subscales();
    for subscale in second.flow.subscales() {
        let differs = |other: &Subscale| {
            other.name == subscale.name
                && BTreeSet::from_iter(&other.items) != BTreeSet::from_iter(&subscale.items)
        };
        if known.iter().any(differs) {
            return Err(Error::Refused(format!(
                "--merge cannot pool the subscale `{}`, whose items, or which of them are reversed, differ between the plans; leave out --merge",
                subscale.name
            )));
        }
    }
    Ok(())
}

fn check_scales(first: &Flow, second: &Flow) -> Result<(), Error> {
    for (_, question) in second.questions() {
        if first.question(&question.id).is_some_and(|other| !have_one_scale(&other.form, &question.form)) {
            return Err(Error::Refused(format!(
                "--merge cannot pool the answers to `{}`, whose scale or choices differ between the plans; leave out --merge",
                question.id
            )));
        }
    }
    Ok(())
}

/// Refuses a group that has one person twice, as from two plans, since tests would take them for two.
pub(super) fn check_nobody_twice(group: &Group) -> Result<(), Error> {
    let mut units = BTreeMap::new();
    for member in group.members() {
        let first = *units.entry(&member.identity).or_insert(&member.unit);
        if *first != member.unit {
            return Err(Error::Refused(format!(
                "{} played in {first} and in {}, which would be analysed together; list one of those for --exclude, leave out \
                 --pool and --merge, or give --reused-ids if they are two people",
                member.person.id, member.unit
            )));
        }
    }
    Ok(())
}

/// Sentences on what has been pooled in a group, if that could mislead.
pub(super) fn sentences(group: &Group) -> Vec<String> {
    [of_kinds(group), Vec::from_iter(of_shared_seeds(group))].concat()
}

fn of_shared_seeds(group: &Group) -> Option<String> {
    let seeds: Vec<u64> = group.sessions.iter().filter_map(|session| session.simulated_seed).collect();
    let repeats = seeds.len() - BTreeSet::from_iter(&seeds).len();
    (repeats > 0).then(|| {
        format!(
            "We pooled {} that had the seed of another. Those are not independent, so the p values may be too small.",
            counted(repeats, "simulated session")
        )
    })
}

fn of_kinds(group: &Group) -> Vec<String> {
    let kinds = distinct(group.sessions.iter().map(|session| &session.kind));
    if kinds.len() < 2 {
        return Vec::new();
    }
    let counts = |among: &dyn Fn(&Session) -> bool| -> Vec<usize> {
        let count =
            |kind: &&String| group.sessions.iter().filter(|it| among(it) && it.kind == **kind).count();
        kinds.iter().map(count).collect()
    };
    let totals = counts(&|_| true);
    let parts =
        kinds.iter().zip(&totals).map(|(kind, &count)| format!("{} ({kind})", counted(count, "session")));
    let mut sentences = vec![format!("We pooled {}.", joined(parts))];
    let is_uneven = |assigned: &Option<String>| {
        let own = counts(&|session| session.assigned == *assigned);
        let share = own.iter().sum::<usize>() as f64 / group.sessions.len() as f64;
        own.iter().zip(&totals).any(|(&count, &total)| (count as f64 - share * total as f64).abs() > 1.0)
    };
    if group.sessions.iter().any(|session| is_uneven(&session.assigned)) {
        sentences.push("These are spread unevenly over the groups, so a difference between groups may be one between them.".into());
    }
    sentences
}
