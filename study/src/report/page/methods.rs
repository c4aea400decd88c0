//! A draft of a paper's methods paragraph, filled in from the records.

use maud::html;
use snapback_shared::language::ENGLISH;
use snapback_shared::protocol::question::Question;

use super::{Section, omissions, setup, tracks, variants};
use crate::counted::counted;
use crate::plan::Selection;
use crate::record::Survey;
use crate::report::analysis::{self, ANOVA};
use crate::report::design::{CONDITION, Factor, Role, distinct};
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::practice;
use crate::report::study::Study;
use crate::report::table::rounded;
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
        (!design.practice.is_empty(), counted(setup::practice_rounds(group), "practice round")),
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
    let levels = joined(distinct(seats().map(|seat| format!("the level “{}”", seat.level))));
    let longest_s = seats().map(|seat| seat.duration_s).max().unwrap_or(0);
    let tracks = design.threshold.as_ref().map(|task| {
        format!(
            "We measured the threshold of {} by {}. The plan had {}, with a track for each, and their trials came in {}; \
             an interval lasted {longest_s} s, on {levels}. {}{}",
            words::name(&task.setting),
            task.describe(),
            setup::conditions(group),
            orders.clone().collect::<Vec<_>>().join(" or "),
            tracks::fitting(task),
            tracks::warning(group).map(|warning| format!(" {warning}")).unwrap_or_default(),
        )
    });
    sentences.push(tracks.unwrap_or_else(|| {
        format!(
            "The plan had {}, {} to be {} {}, in {}; a round lasted at most {longest_s} s, on {levels}.",
            setup::conditions(group),
            if distinct(&design.conditions).len() < design.conditions.len() {
                "with each round"
            } else {
                "each"
            },
            if group.only_watches() { "watched" } else { "played" },
            times.collect::<Vec<String>>().join(" or "),
            orders.collect::<Vec<_>>().join(" or "),
        )
    }));
    sentences.extend(design.scripts.iter().map(|(name, script)| {
        format!("The script “{name}” changed a round as follows: {}.", script.describe())
    }));
    sentences.extend(
        design.flow.screening.iter().map(|it| format!("To take part, people needed {}.", it.describe())),
    );
    sentences.extend(design.flow.own_keys().map(|keys| format!("People started with these keys ({keys}).")));
    let block_by = joined(design.arrangement.block_by.iter().map(|key| words::name(key)));
    if !block_by.is_empty() {
        sentences.push(format!("Rounds were blocked by {block_by}, and the blocks were ordered in the same way as the rounds within them."));
    }
    let assigned = setup::assigned(group).into_iter().map(|(name, count)| format!("{count} with {name}"));
    if design.arrangement.group_count() > 1 {
        sentences.push(format!(
            "Each session was assigned to the least-used group, and we analysed {}.",
            joined(assigned)
        ));
    }
    if people || group.key.mock {
        sentences.extend(surveys(group));
    }
    sentences
}

fn surveys(group: &Group) -> Vec<String> {
    let flow = &group.design.flow;
    let each = |questions: &[Question], what: &str| {
        let always =
            questions.iter().all(|question| flow.details_of(question).selection == Selection::default());
        if always { format!("After each {what}") } else { format!("After all or chosen {what}s") }
    };
    let asked = [
        (
            format!(
                "{}, participants",
                each(&flow.after_round, if group.design.threshold.is_some() { "trial" } else { "round" })
            ),
            &flow.after_round,
        ),
        (format!("{}, participants", each(&flow.after_block, "block")), &flow.after_block),
        ("At the end, they".into(), &flow.closing),
    ];
    let asked = asked.into_iter().filter(|(_, questions)| !questions.is_empty());
    let mut sentences: Vec<_> =
        asked.map(|(when, questions)| format!("{when} were asked {}.", quoted(questions))).collect();
    let subscales = group.reliability.alphas().map(|(subscale, alpha)| {
        let alpha = alpha.map(|alpha| format!(", α = {alpha:.2}")).unwrap_or_default();
        format!("{} ({}{alpha})", subscale.name.replace('_', " "), counted(subscale.items.len(), "item"))
    });
    let subscales = Some(joined(subscales)).filter(|list| !list.is_empty());
    sentences.extend(subscales.map(|list| format!("Subscales were the means of their items: {list}.")));
    sentences.extend(flow.max_failed_checks.map(|most| {
        let failed = if most == 0 {
            "any attention check".into()
        } else {
            format!("more than {}", counted(most as usize, "attention check"))
        };
        format!("By a rule in the plan, anyone who failed {failed} was left out.")
    }));
    sentences.extend(
        (flow.language.code != ENGLISH).then(|| format!("The game's language was “{}”.", flow.language.code)),
    );
    sentences.extend(group.key.mock.then(|| "ALL ANSWERS WERE MADE UP, to rehearse the analysis.".into()));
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
        let (within, between) = role.factors.split_at(role.within());
        let kinds =
            [(within, "within"), (between, "between")].into_iter().filter(|(factors, _)| !factors.is_empty());
        let kinds: Vec<_> = kinds
            .map(|(factors, how)| format!("{} {how} sessions", joined(factors.iter().map(factor))))
            .collect();
        let varied = if kinds.is_empty() { "nothing".into() } else { kinds.join(", and ") };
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
    let (groups, within) =
        (group.roles.iter().any(Role::has_groups), group.roles.iter().any(|role| role.within() > 0));
    let mut anovas = analysis::kind_of_anova(&group.roles).to_lowercase().replace("anova", "ANOVAs");
    anovas += if groups || group.covariate.is_some() { " (type III sums of squares)" } else { "" };
    anovas += if within { " with the Greenhouse-Geisser correction" } else { "" };
    let kinds =
        joined([(within, "paired"), (groups, "Welch")].into_iter().filter(|kind| kind.0).map(|kind| kind.1));
    let ran = [
        (count(ANOVA, "p"), &*anovas),
        (
            count("contrasts", "p"),
            &format!("two-sided {kinds} t tests with Holm's correction within each family"),
        ),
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
    sentences.extend(group.covariate.iter().map(|covariate| {
        let contrasts = if groups { ", and the contrasts of groups were also adjusted for it" } else { "" };
        format!("The ANOVAs had the session's mean of {covariate} as a centred covariate, with one slope for all sessions{contrasts}.")
    }));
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
