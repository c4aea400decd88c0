//! A draft of a paper's methods paragraph, filled in from the records.

use maud::html;
use snapback_shared::protocol::question::Question;

use super::{Section, omissions, setup, variants};
use crate::record::Survey;
use crate::report::analysis::ANOVA;
use crate::report::design::{CONDITION, Factor, distinct};
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::practice;
use crate::report::study::Study;
use crate::report::table::{counted, rounded};
use crate::report::words::{self, joined};
use crate::stats::{Estimate, RESAMPLES};

/// More questions than this are counted, and not quoted.
const MOST_QUESTIONS_QUOTED: usize = 6;
/// In letters. A longer one is left to the section on the design.
const LONGEST_LIST_OF_CONDITIONS: usize = 400;

/// The paragraph. It names the tests whose results are in the group's tables, so those must be in `output` by now.
pub fn draft(study: &Study, group: &Group, output: &Output) -> Section {
    let sentences = [
        who(group),
        procedure(group),
        Vec::from_iter(practice::confounding(group)),
        design(group),
        variants::sentence(group),
        delivery(group),
        omissions::sentences(study, group, true),
        tests(group, output),
    ];
    let body = html! {
        p.note { "A draft from the records. Add what they cannot know: recruitment, ethics approval, hardware and the room." }
        p.methods { (sentences.concat().join(" ")) }
    };
    Section { title: "Draft methods", body }
}

fn who(group: &Group) -> Vec<String> {
    let from = &group.provenance;
    let players = counted(group.head_count(), if group.is_bots() { "bot" } else { "participant" });
    let age = Estimate::of(&setup::numbers(group, Survey::Background, "age")).map(|age| match age.sd {
        Some(sd) => format!(" (mean age {}, SD {})", rounded(age.mean), rounded(sd)),
        None => format!(" (age {})", rounded(age.mean)),
    });
    let mut sentences = vec![format!(
        "{players}{} {} Snapback {} (rules version {}), a two-dimensional platform shooter with an authoritative server, in {} ({}).",
        age.unwrap_or_default(),
        if group.only_watches() { "watched clips of" } else { "played" },
        joined(&from.versions),
        joined(group.rules_versions()),
        counted(group.sessions.len(), "session"),
        group.who(),
    )];
    if group.head_count() < group.members().count() {
        sentences.push("Some took part more than once, which the tests do not allow for.".into());
    }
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
        "The plan had {}, {} to be {} {}, in {}; a round lasted at most {} s, on {}.",
        setup::conditions(group),
        if distinct(&design.conditions).len() < design.conditions.len() { "with each round" } else { "each" },
        if group.only_watches() { "watched" } else { "played" },
        times.collect::<Vec<String>>().join(" or "),
        orders.collect::<Vec<_>>().join(" or "),
        seats().map(|seat| seat.duration_s).max().unwrap_or(0),
        joined(distinct(seats().map(|seat| format!("the level “{}”", seat.level)))),
    ));
    if people && !design.flow.after_round.is_empty() {
        sentences
            .push(format!("After each round, participants were asked {}.", quoted(&design.flow.after_round)));
    }
    if people && !design.flow.closing.is_empty() {
        sentences.push(format!("At the end, they were asked {}.", quoted(&design.flow.closing)));
    }
    sentences
}

fn quoted(questions: &[Question]) -> String {
    if questions.len() > MOST_QUESTIONS_QUOTED {
        return counted(questions.len(), "question");
    }
    joined(questions.iter().map(|question| format!("“{}”", question.text)))
}

fn factor(factor: &Factor) -> String {
    let name = words::name(&factor.name);
    if factor.name != CONDITION {
        format!("the {name} ({})", joined(&factor.wordings))
    } else if factor.wordings.concat().len() <= LONGEST_LIST_OF_CONDITIONS {
        format!("the {name} ({})", factor.wordings.join("; "))
    } else {
        let settings = joined(factor.settings.iter().map(|key| words::name(key)));
        format!("the {name} ({} combinations of {settings})", factor.levels.len())
    }
}

fn design(group: &Group) -> Vec<String> {
    let sentences = group.roles.iter().enumerate().map(|(index, role)| {
        let opening = setup::seats(group, index)
            .map_or("The design".into(), |seats| format!("For {seats}, the design"));
        let factors = joined(role.factors.iter().map(factor));
        let varied = if factors.is_empty() { "nothing".into() } else { factors + " within sessions" };
        let constants = setup::constants(group, index).into_iter();
        let constants = constants.filter(|(key, _)| !["level", "duration_s"].contains(&key.as_str()));
        let constants = constants.map(|(key, value)| words::setting(&key, &value));
        let rest = joined(constants.chain(["default settings otherwise".into()]));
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
    let delayed = group.delivery.tallies.values().any(|tally| tally.intended_rtt.value() > Some(0.0));
    let emulated = "Latency, given as the added round trip, was emulated in the server for each player.";
    delayed.then(|| emulated.into()).into_iter().chain(measured).collect()
}

fn tests(group: &Group, output: &Output) -> Vec<String> {
    let count = |table: &str, column: &str| output.measures_with(table, column).len();
    let ran = [
        (count(ANOVA, "p"), "repeated-measures ANOVAs with the Greenhouse-Geisser correction"),
        (count("contrasts", "p"), "two-sided paired t tests with Holm's correction within each family"),
        (count("slopes", "p"), "t tests of the sessions' least-squares slopes"),
    ];
    let ran = ran.into_iter().filter(|&(measures, _)| measures > 0);
    let ran = joined(ran.map(|(measures, test)| format!("{test} (for {})", counted(measures, "measure"))));
    if ran.is_empty() {
        let why = match group.sessions.len() {
            _ if group.roles.iter().all(|role| role.factors.is_empty()) => "there was one condition",
            1 => "there was one session",
            _ => "no measure had two complete sessions that differed",
        };
        return vec![format!("The results are descriptive, and no test was run: {why}.")];
    }
    let mut sentences = vec![
        "The session was the unit of analysis: seats and repeats under one condition were averaged, and any rate was \
         pooled, as its summed count over the summed attempts or time."
            .into(),
        format!(
            "Of {}, each was tested in the sessions that were complete for it, if at least two were and they differed.",
            counted(count("means", "mean"), "measure")
        ),
        format!("We ran {ran}; we did not correct across measures."),
    ];
    if count("crossings", "crossing_ms") > 0 {
        let interval = (count("crossings", "ci_low") > 0)
            .then(|| format!(", with a percentile interval from {RESAMPLES} resamples of whole sessions"));
        sentences.push(format!(
            "The latency at which the effect of prediction changes sign was interpolated linearly{}.",
            interval.unwrap_or_default()
        ));
    }
    sentences
}
