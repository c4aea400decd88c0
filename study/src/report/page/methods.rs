//! A draft of a paper's methods paragraph, filled in from the records.

use maud::html;

use super::{OMISSIONS, Section, joined, setup, variants};
use crate::record::Survey;
use crate::report::advantage::Axes;
use crate::report::design::{CONDITION, Role, distinct};
use crate::report::group::Group;
use crate::report::study::Study;
use crate::report::table::{counted, rounded};
use crate::stats::{Estimate, RESAMPLES};

/// The paragraph.
pub fn draft(study: &Study, group: &Group) -> Section {
    let sentences = [
        who(group),
        procedure(group),
        design(group),
        variants::sentence(group),
        delivery(group),
        omissions(study, group),
        tests(group),
    ];
    let body = html! {
        p.note { "A draft from the records. Add what they cannot know: recruitment, ethics approval, hardware and the room." }
        p.methods { (sentences.concat().join(" ")) }
    };
    Section { title: "Draft methods", body }
}

fn who(group: &Group) -> Vec<String> {
    let from = &group.provenance;
    let players = counted(group.members().count(), if group.is_bots() { "bot" } else { "participant" });
    let age = Estimate::of(&setup::numbers(group, Survey::Background, "age")).map(|age| match age.sd {
        Some(sd) => format!(" (mean age {}, SD {})", rounded(age.mean), rounded(sd)),
        None => format!(" (age {})", rounded(age.mean)),
    });
    let mut sentences = vec![format!(
        "{players}{} played Snapback {} (rules version {}), a two-dimensional platform shooter with an authoritative server, in {} ({}).",
        age.unwrap_or_default(),
        joined(&from.versions),
        joined(group.rules_versions()),
        counted(group.sessions.len(), "session"),
        group.who(),
    )];
    match from.simulated {
        0 => {}
        all if all == group.sessions.len() => {
            sentences.push("The sessions were simulated in virtual time.".into())
        }
        some => sentences.push(format!("Of these sessions, {some} ran in virtual time.")),
    }
    sentences
}

fn procedure(group: &Group) -> Vec<String> {
    let (design, from, people) = (&group.design, &group.provenance, !group.is_bots());
    let before = [
        (people && from.consented, "informed consent".into()),
        (people && !design.flow.background.is_empty(), "a background survey".into()),
        (people && design.flow.tutorial, "a tutorial".into()),
        (!design.practice.is_empty(), counted(design.practice.len(), "practice round")),
    ];
    let before = joined(before.into_iter().filter_map(|(held, step): (bool, String)| held.then_some(step)));
    let orders = from.orders.iter().map(|&order| match order {
        "latin" => "an order taken from a balanced Latin (Williams) square",
        "shuffle" => "a random order",
        _ => "one fixed order",
    });
    let times =
        from.repeats.iter().map(|&times| if times == 1 { "once".into() } else { format!("{times} times") });
    let seats = || design.conditions.iter().flatten();
    let mut sentences =
        Vec::from_iter((!before.is_empty()).then(|| format!("Each session began with {before}.")));
    sentences.push(format!(
        "The plan had {}, each to be played {}, in {}; a round lasted at most {} s, on {}.",
        counted(design.conditions.len(), "condition"),
        times.collect::<Vec<String>>().join(" or "),
        orders.collect::<Vec<_>>().join(" or "),
        seats().map(|seat| seat.duration_s).max().unwrap_or(0),
        joined(distinct(seats().map(|seat| format!("the level “{}”", seat.level)))),
    ));
    if people && !design.flow.after_round.is_empty() {
        let topics = joined(design.flow.after_round.iter().map(|question| question.id.replace('_', " ")));
        sentences.push(format!("After each round, participants were asked about {topics}."));
    }
    sentences
}

fn factors(role: &Role) -> String {
    joined(role.factors.iter().map(|factor| match &*factor.name {
        CONDITION => format!("condition ({})", factor.levels.join("; ")),
        name => format!("{name} ({})", factor.levels.join(", ")),
    }))
}

fn design(group: &Group) -> Vec<String> {
    let sentences = group.roles.iter().enumerate().map(|(index, role)| {
        let opening = setup::seats(group, index)
            .map_or("The design".into(), |seats| format!("For {seats}, the design"));
        let varied =
            if role.factors.is_empty() { "nothing".into() } else { factors(role) + " within sessions" };
        let constants = setup::constants(group, index);
        let rest = joined(constants.iter().map(String::as_str).chain(["default settings otherwise"]));
        format!("{opening} varied {varied}, with {rest}.")
    });
    sentences.collect()
}

fn delivery(group: &Group) -> Vec<String> {
    let (rounds, flagged) = group.delivery.counts();
    let measured = group.delivery.deviation_ms.value().map(|ms| {
        format!(
            "The measured median round trip differed from the intended one by {ms:.1} ms on average, and {flagged} of {} \
             missed, or did not record, the intended delay, loss, response time or frame rate, or had an outage.",
            counted(rounds, "player round"),
        )
    });
    ["Latency, given as the added round trip, was emulated in the server for each player.".into()]
        .into_iter()
        .chain(measured)
        .collect()
}

fn omissions(study: &Study, group: &Group) -> Vec<String> {
    let own = || study.omissions.iter().filter(|omission| omission.groups.contains(&group.key));
    let count = |why: &str| own().filter(|omission| omission.why == why).count();
    let rounds = OMISSIONS.iter().filter(|(why, ..)| *why != "incomplete" && count(why) > 0);
    let rounds = joined(rounds.map(|(why, noun, _)| counted(count(why), noun)));
    let incomplete = (count("incomplete") > 0)
        .then(|| format!("The data has {}.", counted(count("incomplete"), "incomplete session")));
    (!rounds.is_empty()).then(|| format!("We left out {rounds}.")).into_iter().chain(incomplete).collect()
}

fn tests(group: &Group) -> Vec<String> {
    if group.sessions.len() < 2 || group.roles.iter().all(|role| role.factors.is_empty()) {
        return vec!["The results are descriptive: there was too little to compare for any test.".into()];
    }
    let mut sentences = vec![
        "The session was the unit of analysis: seats and repeats under one condition were averaged, and rates were \
         pooled, as summed hits over summed shots or summed counts over summed time. Each test used the sessions that were complete for its measure. We ran \
         repeated-measures ANOVAs with the Greenhouse-Geisser correction, and two-sided paired t tests with Holm's \
         correction within each family; we did not correct across measures."
            .into(),
    ];
    if group.roles.iter().any(|role| Axes::of(role).is_some()) {
        sentences.push(format!(
            "The latency at which the effect of prediction changes sign was interpolated linearly, with a percentile \
             interval from up to {RESAMPLES} resamples of whole sessions."
        ));
    }
    sentences
}
