//! A draft of a paper's methods, filled in from the records.

use maud::html;
use snapback_shared::language::ENGLISH;
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::settings::{Netcode, PARAM, Settings};
use snapback_shared::sim::mode::Mode;
use snapback_shared::technique::{Hook, Technique};
use snapback_study::counted::counted;
use snapback_study::entries::Survey;
use snapback_study::plan::{Flow, Order, Selection, ends};

use super::statistics::{self, Omnibus};
use super::{Section, omissions, setup, tracks, variants};
use crate::report::design::distinct;
use crate::report::factor::{CONDITION, Factor};
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::session::Session;
use crate::report::study::Study;
use crate::report::table::rounded;
use crate::report::words::{Words, joined};
use crate::report::{balance, mixture, practice, side_delay, treatments};
use crate::stats::Estimate;

/// More questions on one scale than this are counted, and not quoted.
const MOST_QUESTIONS_QUOTED: usize = 6;
/// In letters. A longer one is left to the section on the design.
const LONGEST_LIST_OF_CONDITIONS: usize = 400;

/// The draft. It names the tests whose results are in the group's tables, so those must be in `output` by now.
pub(super) fn draft(study: &Study, group: &Group, omnibus: &Omnibus, output: &Output) -> Section {
    let asked = if !group.is_bots() || group.key.mock { surveys(group) } else { Vec::new() };
    let paragraphs = [
        (
            "Participants",
            [who(study, group), mixture::sentences(group), Vec::from_iter(variants::sentence(group))]
                .concat(),
        ),
        ("Task", task(group)),
        ("Design", design(group)),
        (
            "Procedure",
            [
                procedure(group),
                Vec::from_iter(balance::sentence(group)),
                Vec::from_iter(practice::confounding(group)),
            ]
            .concat(),
        ),
        ("Measures", asked),
        (
            "Manipulation check",
            [delivery(group), side_delay::sentences(group), treatments::shortfalls(group)].concat(),
        ),
        ("Analysis", statistics::sentences(group, omnibus, output)),
    ];
    let body = html! {
        p.note { "A draft from the records. Add what they cannot know: recruitment, ethics approval, hardware and the room." }
        div.methods {
            @for (title, sentences) in paragraphs { @if !sentences.is_empty() { p { b { (title) "." } " " (sentences.join(" ")) } } }
        }
    };
    Section { title: "Draft methods", body }
}

fn netcodes(group: &Group) -> Vec<Netcode> {
    distinct(group.design.conditions.iter().flatten().map(|seat| seat.netcode))
}

fn netcode_in_words(netcode: Netcode) -> &'static str {
    match netcode {
        Netcode::Server => {
            "With the server netcode, an authoritative server ran the world and sent snapshots."
        }
        Netcode::Lockstep => {
            "Under lockstep, each client ran the world, and waited for the others' inputs, which the server relayed."
        }
        Netcode::Rollback => {
            "Under rollback, each client ran the world, guessed the others' inputs until the server had relayed them, and played again what it had guessed wrongly."
        }
        Netcode::Stream => {
            "In a stream, the server ran the world, the camera and the pointer; the timing of cloud gaming was emulated, and its video compression was not."
        }
    }
}

/// What the netcodes had by default. The design names only what a plan sets.
fn netcode_defaults(group: &Group) -> Vec<String> {
    let seats = |netcode: Netcode| {
        group.design.conditions.iter().flatten().filter(move |seat| seat.netcode == netcode)
    };
    let mut sentences = Vec::new();
    if seats(Netcode::Lockstep).any(|seat| seat.input_delay_ms == Settings::default().input_delay_ms) {
        sentences.push(
            "Under lockstep, inputs were by default held for as long as they took to the farthest player."
                .into(),
        );
    }
    let windows = distinct(seats(Netcode::Rollback).map(|seat| format!("{} ms", seat.rollback_ms)));
    if !windows.is_empty() {
        sentences.push(format!(
            "Under rollback, a client ran at most {} ahead of the others' inputs.",
            windows.join(" or ")
        ));
    }
    sentences
}

/// The design names only the parameters that a plan sets.
fn technique_in_words(technique: &Technique) -> String {
    let does = joined(technique.hooks().into_iter().map(|hook| match hook {
        Hook::OwnHero => "placed the player's own hero",
        Hook::Other => "placed the other heroes and the enemies",
        Hook::Aim => "placed the aim",
        Hook::Correct => "corrected the predicted hero",
        Hook::Adapt => "changed settings during play",
    }));
    let defaults =
        technique.defaults().into_iter().map(|(key, value)| format!("{} = {value}", &key[PARAM.len()..]));
    let defaults = Some(joined(defaults)).filter(|list| !list.is_empty());
    let defaults = defaults.map(|list| format!(", by default with {list}")).unwrap_or_default();
    format!("The technique “{}” was a script that {does}{defaults}.", technique.name)
}

/// What people did in the rounds that count.
fn task(group: &Group) -> Vec<String> {
    let Some(variant) = group.variants.first() else { return Vec::new() };
    let modes = distinct(group.design.conditions.iter().map(|seats| Mode::of(&seats[0], &variant.content)));
    let mut sentences: Vec<String> = modes.iter().map(|mode| mode.rules().task.into()).collect();
    if netcodes(group) != [Netcode::Server] {
        sentences.extend(netcodes(group).into_iter().map(|netcode| netcode_in_words(netcode).into()));
        sentences.extend(netcode_defaults(group));
    }
    let named =
        group.design.conditions.iter().flatten().filter_map(|seat| variant.content.technique(seat).ok()?);
    let mut techniques: Vec<&Technique> = named.map(|technique| &**technique).collect();
    techniques.sort_by_key(|technique| &technique.name);
    techniques.dedup_by_key(|technique| &technique.name);
    sentences.extend(techniques.into_iter().map(technique_in_words));
    if modes.iter().any(|mode| mode.rules().targets) && group.design.threshold.is_none() {
        sentences.push(
            "Error rate, movement time and effective width, as in ISO 9241-9, are those of the first shot at each target, without \
             shots that were fired before the pointer had come half of the way."
                .into(),
        );
    }
    if let Some(task) = &group.design.threshold {
        let question = group.design.flow.language.catalogue().line(task.question_key());
        sentences.push(format!("After each trial they were asked “{question}”"));
    }
    sentences
}

/// The mean age of those who were analysed, in brackets, if the plan asked for it as a number.
fn age(group: &Group) -> Option<String> {
    group.design.flow.question("age").filter(|question| matches!(question.form, Form::Number { .. }))?;
    let age = Estimate::of(&setup::numbers(group, Survey::Background, "age"))?;
    Some(match age.sd {
        Some(sd) => format!(" (mean age {}, SD {})", rounded(age.mean), rounded(sd)),
        None => format!(" (age {})", rounded(age.mean)),
    })
}

fn who(study: &Study, group: &Group) -> Vec<String> {
    let from = &group.provenance;
    let (people, sessions) = study.attendance(group);
    let all_count = (people, sessions) == (group.head_count(), group.sessions.len());
    let age = age(group).unwrap_or_default();
    let mut sentences = vec![format!(
        "{}{} {} Snapback {} (rules version {}), a two-dimensional platform shooter{}, in {} ({}).",
        counted(people, group.noun()),
        if all_count { &age } else { "" },
        if group.only_watches() { "watched clips of" } else { "played" },
        joined(&from.versions),
        joined(group.rules_versions()),
        if netcodes(group) == [Netcode::Server] { " with an authoritative server" } else { "" },
        counted(sessions, "session"),
        group.who(),
    )];
    sentences.extend(omissions::sentences(study, group, true));
    if !all_count {
        sentences.push(format!(
            "We analysed {}{age} in {}.",
            counted(group.head_count(), group.noun()),
            counted(group.sessions.len(), "session"),
        ));
    }
    for name in study.unchanged.iter().filter(|name| group.key.has_agent(name)) {
        sentences.push(format!("We declared that the agent “{name}” did not change between its runs."));
    }
    let is_alike = |other: &Group| other.key.kind == group.key.kind && other.key.agent == group.key.agent;
    let others = || study.groups.iter().filter(|other| other.key != group.key && is_alike(other));
    let is_shared = |own: &&Session| {
        let has_other_rounds = |it: &Session| it.label == own.label && !it.order.keys().eq(own.order.keys());
        others().any(|other| other.sessions.iter().any(has_other_rounds))
    };
    let shared = group.sessions.iter().filter(is_shared).count();
    if shared > 0 {
        sentences.push(format!(
            "In {}, the partner or the version changed part-way, and the other rounds are in another group.",
            counted(shared, "session")
        ));
    }
    let visits = group.design.arrangement.visit_count();
    if visits > 1 {
        let at = |visit: usize| {
            format!(
                "{} at visit {}",
                group.members().filter(|member| member.visit == visit).count(),
                visit + 1
            )
        };
        sentences.push(format!(
            "Each was to come {visits} times, and we analysed {}.",
            joined((0..visits).map(at))
        ));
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

/// What came before the rounds that count.
fn first_steps(group: &Group) -> Vec<String> {
    let flow = &group.design.flow;
    let mut steps = Vec::new();
    if !group.is_bots() {
        if group.provenance.consented {
            steps.push("informed consent".into());
        }
        if !flow.background.is_empty() {
            steps.push("a background survey".into());
        }
        if flow.tutorial {
            steps.push("a tutorial".into());
        }
    }
    if setup::practice_rounds(group) > 0 {
        steps.push(counted(setup::practice_rounds(group), "practice round"));
    }
    steps
}

/// The plan's conditions, their order and their length.
fn rounds(group: &Group) -> String {
    let design = &group.design;
    let conditions = setup::conditions(group);
    let orders = group.provenance.orders.iter().map(|order| match order {
        Order::Latin => "an order taken from a Latin (Williams) square",
        Order::Shuffle => "a random order",
        Order::Fixed => "one fixed order",
    });
    let orders = orders.collect::<Vec<_>>().join(" or ");
    let seats = || design.conditions.iter().flatten();
    let levels = joined(distinct(seats().map(|seat| format!("the level “{}”", seat.level))));
    let longest_s = seats().map(|seat| seat.duration_s).max().unwrap_or(0);
    if let Some(task) = &design.threshold {
        return format!(
            "We measured the threshold of {} by {}. The plan had {conditions}, with a track for each, and their trials came in {orders}; \
             an interval lasted {longest_s} s, on {levels}. {}{}",
            group.words().name(&task.setting),
            task.describe(),
            tracks::method(task),
            tracks::warning(group).map(|warning| format!(" {warning}")).unwrap_or_default(),
        );
    }
    let has_repeats = distinct(&design.conditions).len() < design.conditions.len();
    let each = if has_repeats { "with each round" } else { "each" };
    let played = if group.only_watches() { "watched" } else { "played" };
    let in_words = |&times: &u32| if times == 1 { "once".into() } else { format!("{times} times") };
    let times = group.provenance.repeats.iter().map(in_words).collect::<Vec<String>>().join(" or ");
    format!(
        "The plan had {conditions}, {each} to be {played} {times}, in {orders}; a round lasted at most {longest_s} s, on {levels}."
    )
}

fn procedure(group: &Group) -> Vec<String> {
    let design = &group.design;
    let mut sentences = Vec::new();
    let before = joined(first_steps(group));
    if !before.is_empty() {
        sentences.push(format!("Each session began with {before}."));
    }
    sentences.push(rounds(group));
    sentences.extend(design.scripts.iter().map(|(name, script)| {
        format!("The script “{name}” was to change a round as follows: {}.", script.describe())
    }));
    sentences.extend(
        design.flow.screening.iter().map(|it| format!("To take part, people needed {}.", it.describe())),
    );
    let entry = design.flow.conditions_of_entry();
    if !entry.is_empty() {
        sentences.push(format!("To take part, people had to {}.", joined(entry)));
    }
    if let Some(keys) = design.flow.own_keys() {
        sentences.push(format!("People started with these keys ({keys})."));
    }
    let block_by =
        joined(design.arrangement.block_by.iter().map(|key| group.words().name(&key.replace('.', "_"))));
    if !block_by.is_empty() {
        sentences.push(format!("Rounds were blocked by {block_by}, and the blocks were ordered in the same way as the rounds within them."));
    }
    let noun = if design.arrangement.visit_count() > 1 { " visits" } else { "" };
    let assigned =
        setup::assigned(group).into_iter().map(|(name, count)| format!("{count}{noun} with {name}"));
    if design.arrangement.group_count() > 1 {
        sentences.push(format!("Each session was in one group, and we analysed {}.", joined(assigned)));
    }
    sentences
}

fn surveys(group: &Group) -> Vec<String> {
    let flow = &group.design.flow;
    let each = |questions: &[Question], what: &str| {
        let always = questions.iter().all(|question| {
            let Selection { rounds, blocks, when, .. } = &flow.details_of(question).selection;
            rounds.is_empty() && blocks.is_empty() && when.is_empty()
        });
        if always { format!("After each {what}") } else { format!("After all or chosen {what}s") }
    };
    let round = if group.design.threshold.is_some() { "trial" } else { "round" };
    let asked = [
        (format!("{}, participants", each(&flow.after_round, round)), &flow.after_round),
        (format!("{}, participants", each(&flow.after_block, "block")), &flow.after_block),
        ("At the end, they".into(), &flow.closing),
    ];
    let asked = asked.into_iter().filter(|(_, questions)| !questions.is_empty());
    let mut sentences: Vec<_> =
        asked.map(|(when, questions)| format!("{when} were asked {}.", quoted(flow, questions))).collect();
    let subscales = group.reliability.alphas().map(|(subscale, alpha)| {
        let alpha = alpha.map(|alpha| format!(", α = {alpha:.2}")).unwrap_or_default();
        format!("{} ({}{alpha})", subscale.name.replace('_', " "), counted(subscale.items.len(), "item"))
    });
    let list = joined(subscales);
    if !list.is_empty() {
        sentences.push(format!(
            "Subscales were the means of their items, with α taken within conditions: {list}."
        ));
    }
    if let Some(most) = flow.max_failed_checks {
        let failed = if most == 0 {
            "any attention check".into()
        } else {
            format!("more than {}", counted(most as usize, "attention check"))
        };
        sentences.push(format!("By a rule in the plan, anyone who failed {failed} was left out."));
    }
    if flow.language.code != ENGLISH {
        sentences.push(format!("The game's language was “{}”.", flow.language.code));
    }
    if group.key.mock {
        sentences.push("ALL ANSWERS WERE MADE UP, to rehearse the analysis.".into());
    }
    sentences
}

/// How a question is answered, as in "on a 5-point scale from 1 (“Bad”) to 5 (“Good”)".
fn scale(flow: &Flow, question: &Question) -> String {
    let details = flow.details_of(question);
    let (min, max) = ends(&question.form).unwrap_or_default();
    match &question.form {
        Form::Scale { labels, .. } => {
            let end = |value: f64, label: &String| {
                if label.is_empty() { rounded(value) } else { format!("{} (“{label}”)", rounded(value)) }
            };
            let kind =
                if details.slider { "slider".into() } else { format!("scale of {} points", labels.len()) };
            let step = details.step.map(|step| format!(" in steps of {step}")).unwrap_or_default();
            let hidden = if details.hides_number { " that showed no number" } else { "" };
            format!(
                "on a {kind} from {} to {}{step}{hidden}",
                end(min, &labels[0]),
                end(max, &labels[labels.len() - 1])
            )
        }
        Form::Number { .. } => format!("as a number from {} to {}", rounded(min), rounded(max)),
        Form::Single(choices) => format!("with one of {} choices", choices.len()),
        Form::Multiple(choices) => format!("with any of {} choices", choices.len()),
        Form::Text => "in free text".into(),
    }
}

/// The questions, with the scale of each run that shares one.
fn quoted(flow: &Flow, questions: &[Question]) -> String {
    let wording = |question: &Question| match flow.details_of(question).selection.describe_answers() {
        answers if answers.is_empty() => format!("“{}”", question.text),
        answers => format!("“{}” (only if {answers})", question.text),
    };
    let of_run = |run: &[Question]| {
        let asked = if run.len() > MOST_QUESTIONS_QUOTED {
            counted(run.len(), "question")
        } else {
            joined(run.iter().map(wording))
        };
        format!("{asked}, answered {}", scale(flow, &run[0]))
    };
    questions
        .chunk_by(|one, next| scale(flow, one) == scale(flow, next))
        .map(of_run)
        .collect::<Vec<_>>()
        .join("; ")
}

fn factor(factor: &Factor, words: Words) -> String {
    let name = &factor.words;
    if factor.name != CONDITION {
        format!("the {name} ({})", joined(&factor.wordings))
    } else if !factor.definitions.is_empty() {
        let defined =
            factor.wordings.iter().zip(&factor.definitions).map(|(name, it)| format!("{name}, with {it}"));
        format!("the {name} ({})", defined.collect::<Vec<_>>().join("; "))
    } else if factor.wordings.concat().len() <= LONGEST_LIST_OF_CONDITIONS {
        format!("the {name} ({})", factor.wordings.join("; "))
    } else {
        let settings = joined(factor.settings.iter().map(|key| words.name(key)));
        format!("the {name} ({} combinations of {settings})", factor.levels.len())
    }
}

fn design(group: &Group) -> Vec<String> {
    let unit = if group.design.arrangement.visit_count() > 1 { "subjects" } else { "sessions" };
    let sentences = group.roles.iter().enumerate().map(|(index, role)| {
        let opening = setup::seats(group, index)
            .map_or("The design".into(), |seats| format!("For {seats}, the design"));
        let (within, between) = role.factors.split_at(role.within());
        let kinds =
            [(within, "within"), (between, "between")].into_iter().filter(|(factors, _)| !factors.is_empty());
        let kinds: Vec<_> = kinds
            .map(|(factors, how)| {
                format!("{} {how} {unit}", joined(factors.iter().map(|it| factor(it, group.words()))))
            })
            .collect();
        let varied = if kinds.is_empty() { "nothing".into() } else { kinds.join(", and ") };
        let constants = setup::constants(group, index).into_iter();
        let constants =
            constants.filter(|(key, _)| !["level", "duration_s", "latency_is_total"].contains(&key.as_str()));
        let constants = constants.map(|(key, value)| group.words().setting(&key.replace('.', "_"), &value));
        let rest = joined(constants.chain(["default settings otherwise".into()]));
        format!("{opening} varied {varied}, with {rest}.")
    });
    sentences.collect()
}

fn delivery(group: &Group) -> Vec<String> {
    let mut sentences = Vec::new();
    if group.delivery.tallies.values().any(|tally| tally.intended_rtt.value() > Some(0.0)) {
        sentences.push(String::from(match group.words() {
            Words::Added => "Latency, given as the added round trip, was emulated in the server for each player.",
            Words::Total => {
                "Latency is given as the total round trip: the server measured each player's real network, and \
                 emulated the rest."
            }
            Words::Either => {
                "Latency was emulated in the server for each player. It is given as the total round trip in the rounds \
                 that allowed for the real network, and as the emulated part in the others."
            }
        }));
    }
    if let Some(ms) = group.delivery.deviation_ms.value() {
        let (rounds, flagged) = group.delivery.counts();
        sentences.push(format!(
            "The measured median round trip differed from the intended one by {ms:.1} ms on average. We checked {} in {}, \
             and flagged {flagged} in which one of these was out of its range or a median was not measured.",
            group.delivery.subjects(),
            counted(rounds, "player round"),
        ));
    }
    sentences
}
