//! Reads one question.

use snapback_shared::document::{self, Node, Problem};
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::protocol::step::Slider;

use super::declaration::{Key, Takes, has, names, words};
use super::selection::{ASK_IF, BLOCKS, ROUNDS, WHEN};
use super::{Accepted, Disclosure, Selection, accepted};

pub(super) const MAX_WORDING_CHARS: usize = 500;
const MAX_LABEL_CHARS: usize = 120;
const MAX_CHOICES: usize = 20;
const MAX_POINTS: i32 = 21;
/// A longer scale may have labels at evenly spaced points.
const MOST_POINTS_LABELLED: usize = 11;
const MAX_SLIDER_POINTS: i32 = 1001;
/// No answer lies further from 0.
const MAX_NUMBER: f64 = 1e9;
pub(super) const ANY_NUMBER: Takes = Takes::Number(-MAX_NUMBER..=MAX_NUMBER);

const TEXT: Key =
    Key::new("text", Takes::Wording(1..=MAX_WORDING_CHARS), "The question, as participants read it.")
        .needed();
const HELP: Key = Key::new(
    "help",
    Takes::Wording(0..=MAX_WORDING_CHARS),
    "A line of explanation that is shown with the question.",
);
pub(super) const KIND: Key =
    Key::new("kind", Takes::Words(|| words(&KINDS)), "How the question is answered.").needed();
const REQUIRED: Key = Key::new("required", Takes::Flag(true), "Whether the question must be answered.");
pub(super) const ABOUT_PARTNER: Key = Key::new(
    "about_partner",
    Takes::Flag(false),
    "Whether the question is left out for someone who plays alone.",
);
const SENSITIVE: Key = Key::new(
    "sensitive",
    Takes::Flag(false),
    "Whether the answers are always withheld from a public export.",
);
const REVERSE: Key =
    Key::new("reverse", Takes::Flag(false), "Whether the item counts as min + max - answer in its subscale.");
const TRIES: Key = Key::new(
    "tries",
    Takes::Whole(1..=10),
    "Makes a question with `expect` a check of comprehension, which may be answered this many times.",
);
/// The keys of any question.
pub(super) const KEYS: [Key; 17] = [
    Key::new("id", Takes::Identifier, "Names the question; its column in the export is q_ and this id.")
        .needed(),
    TEXT,
    HELP,
    KIND,
    REQUIRED,
    ABOUT_PARTNER,
    SENSITIVE,
    Key::new(
        "public",
        Takes::FlagWithoutDefault,
        "Whether a public export gives the answers; without this key, it gives only ratings of the game.",
    ),
    Key::new(
        "subscale",
        Takes::Identifier,
        "Makes the question an item of this score, which is the mean of its items.",
    ),
    REVERSE,
    Key::new("expect", Takes::Text, "The right answer, which makes the question an attention check."),
    ROUNDS,
    BLOCKS,
    WHEN,
    ASK_IF,
    Key::new(
        "eligible",
        accepted::ANSWERS,
        "The answers with which someone may take part: a list, or a range such as { min = 18 }.",
    ),
    TRIES,
];

const MIN: Key = Key::new(
    "min",
    ANY_NUMBER,
    "The lowest answer; unless you give it, a scale starts at 1 and a slider at 0.",
);
const LABELS: Key = Key::new(
    "labels",
    Takes::List(&Takes::Wording(0..=MAX_LABEL_CHARS)),
    "The words at the two ends of a scale or a slider, or at each of its points.",
);
const CHOICES: Key = Key::new(
    "choices",
    Takes::List(&Takes::Wording(1..=MAX_LABEL_CHARS)),
    "The answers that a single or multiple question offers.",
);
const SHOW_NUMBER: Key =
    Key::new("show_number", Takes::Flag(true), "Whether a slider shows the number that it stands at.");
/// The keys of some kinds.
pub(super) const FORM_KEYS: [Key; 7] = [
    MIN,
    Key::new("max", ANY_NUMBER, "The highest answer of a scale, a slider or a number."),
    LABELS,
    CHOICES,
    Key::new(
        "bands",
        Takes::List(&ANY_NUMBER),
        "Publishes a number only as a range, and lists where each range begins, as in [18, 30, 50].",
    ),
    Key::new(
        "step",
        Takes::Whole(1..=MAX_SLIDER_POINTS - 1),
        "The distance between the numbers that a slider can stand at.",
    ),
    SHOW_NUMBER,
];

/// Every key that some question can have.
pub(super) fn keys() -> Vec<Key> {
    [&KEYS[..], &FORM_KEYS].concat()
}

type ReadForm = fn(&Node) -> Result<Form, Problem>;
/// Each kind of question, with its own keys and their reader.
const KINDS: [(&str, (&[&str], ReadForm)); 6] = [
    ("scale", (&["min", "max", "labels"], |node| scale(node, 1, MAX_POINTS))),
    ("slider", (&["min", "max", "labels", "step", "show_number"], slider)),
    ("single", (&["choices"], |node| choices(node, false).map(Form::Single))),
    ("multiple", (&["choices"], |node| choices(node, true).map(Form::Multiple))),
    ("number", (&["min", "max", "bands"], number)),
    ("text", (&[], |_| Ok(Form::Text))),
];

/// What a plan says of a question besides its wording and its form.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// Whether its scale is a slider.
    pub slider: bool,
    /// A slider's step, unless that is 1.
    pub step: Option<u32>,
    /// Whether a slider keeps its number to itself.
    pub hides_number: bool,
    /// Its questionnaire's place among the plan's.
    pub questionnaire: Option<usize>,
    /// The subscale that it is an item of.
    pub subscale: Option<String>,
    /// Whether it counts there as its least and its most, less the answer.
    pub reverse: bool,
    /// For a check of attention or of comprehension, the right answer as it is recorded.
    pub expect: Option<String>,
    /// For a check of comprehension, how often it may be answered.
    pub tries: Option<u32>,
    /// The answers with which someone may take part.
    pub eligible: Option<Accepted>,
    /// When it is asked.
    pub selection: Selection,
}

impl Details {
    /// How its scale is drawn, if as a slider.
    pub fn as_slider(&self) -> Option<Slider> {
        self.slider.then_some(Slider { step: self.step.unwrap_or(1), shows_number: !self.hides_number })
    }

    /// Whether a wrong answer counts toward `max_failed_checks`.
    pub fn is_attention_check(&self) -> bool {
        self.expect.is_some() && self.tries.is_none()
    }
}

/// Text without the spaces that editors leave at the ends of lines.
pub(super) fn tidy(text: &str, least: usize, most: usize) -> Result<String, String> {
    let text = text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let fits = (least..=most).contains(&text.chars().count());
    if fits { Ok(text) } else { Err(format!("must be {least} to {most} characters long")) }
}

fn scale(node: &Node, usual_min: i32, most_points: i32) -> Result<Form, Problem> {
    let written = node.need("labels")?;
    let label = |item| LABELS.wording(item);
    let named: Vec<String> = written.items().iter().map(label).collect::<Result<_, _>>()?;
    let min = node.int_or("min", usual_min, -most_points.max(101) + 1..=100)?;
    let points = match node.get("max") {
        Some(max) => max.int(min + 1..=min + most_points - 1)? - min + 1,
        None if named.len() == 2 => {
            return Err(written.complaint("names two ends; add `max`, as in max = 5"));
        }
        None => (named.len() as i32).clamp(2, most_points),
    } as usize;
    let gaps = named.len().saturating_sub(1);
    let spread = gaps == 1 || (points > MOST_POINTS_LABELLED && (2..MOST_POINTS_LABELLED).contains(&gaps));
    if named.len() != points && !(spread && (points - 1).is_multiple_of(gaps)) {
        let between = if points > MOST_POINTS_LABELLED { ", a few evenly spaced points" } else { "" };
        return Err(written
            .complaint(format!("must name the two ends{between}, or each of 2 to {MAX_POINTS} points")));
    }
    let mut labels = vec![String::new(); points];
    for (label, name) in labels.iter_mut().step_by((points - 1) / gaps).zip(named) {
        *label = name;
    }
    Ok(Form::Scale { min, labels })
}

fn slider(node: &Node) -> Result<Form, Problem> {
    node.need("max")?;
    scale(node, 0, MAX_SLIDER_POINTS)
}

fn choices(node: &Node, joined: bool) -> Result<Vec<String>, Problem> {
    let written = node.need("choices")?;
    if !(2..=MAX_CHOICES).contains(&written.items().len()) {
        return Err(written.complaint(format!("must list 2 to {MAX_CHOICES} choices")));
    }
    let mut choices = Vec::new();
    for item in written.items() {
        let choice = CHOICES.wording(item)?;
        if choices.contains(&choice) {
            return Err(item.complaint(format!("has `{choice}` twice")));
        } else if joined && choice.contains(';') {
            return Err(item.complaint("cannot hold `;`, which parts the choices in an answer"));
        }
        choices.push(choice);
    }
    Ok(choices)
}

fn number(node: &Node) -> Result<Form, Problem> {
    let min = MIN.need(node, Key::number)?;
    Ok(Form::Number { min, max: node.need("max")?.read(|text| document::number(text, min..=MAX_NUMBER))? })
}

/// The least and the most that can be answered, if the answer is a number.
pub fn ends(form: &Form) -> Option<(f64, f64)> {
    match form {
        Form::Scale { min, labels } => Some((f64::from(*min), f64::from(*min) + labels.len() as f64 - 1.0)),
        Form::Number { min, max } => Some((*min, *max)),
        Form::Single(_) | Form::Multiple(_) | Form::Text => None,
    }
}

/// Whether questions of this `kind` have a key.
pub(super) fn takes(kind: &Node, key: &str) -> bool {
    kind.read(|text| document::choice(text, &KINDS)).is_ok_and(|(own_keys, _)| own_keys.contains(&key))
}

pub(super) fn read(node: &Node) -> Result<Question, Problem> {
    node.only(&names(&keys()))?;
    let (own_keys, form) = node.need("kind")?.read(|text| document::choice(text, &KINDS))?;
    let foreign = |entry: &&Node| !has(&KEYS, &entry.key) && !own_keys.contains(&&*entry.key);
    if let Some(entry) = node.entries()?.iter().find(foreign) {
        return Err(entry.complaint("has no meaning for this kind of question"));
    }
    let id = node.need("id")?;
    let help = HELP.optional(node, Key::wording)?;
    Ok(Question {
        id: id.identifier(id.text()?.trim())?,
        text: TEXT.need(node, Key::wording)?,
        help: help.unwrap_or_default(),
        form: form(node)?,
        required: REQUIRED.flag_in(node)?,
    })
}

fn expected(node: &Node, form: &Form) -> Result<String, Problem> {
    match form {
        Form::Multiple(_) | Form::Text => {
            Err(node.complaint("needs one right answer, so a scale, slider, number or single"))
        }
        _ => accepted::answer(node, form),
    }
}

/// A slider's step. Any answer that is expected must lie on one.
fn step(node: &Node, form: &Form, expect: Option<&str>) -> Result<u32, Problem> {
    let (min, max) = ends(form).unwrap_or_default();
    let length = (max - min) as i32;
    let whole = |_| {
        node.complaint(format!("must be a whole number from 1 to {length}; for finer steps, raise `max`"))
    };
    let step = node.int(1..=length).map_err(whole)?;
    if length % step != 0 {
        Err(node.complaint(format!("must lead from {min} to {max} in equal steps")))
    } else if expect
        .and_then(|text| text.parse::<f64>().ok())
        .is_some_and(|right| (right - min) % f64::from(step) != 0.0)
    {
        Err(node.complaint("passes over the answer that `expect` asks for"))
    } else {
        Ok(step as u32)
    }
}

/// All but its questionnaire and its selection.
pub(super) fn details(node: &Node, form: &Form) -> Result<Details, Problem> {
    let subscale = node.optional("subscale", |name| match (ends(form), node.get("expect")) {
        (None, _) => Err(name.complaint("is a mean, so its items must be scales, sliders or numbers")),
        (_, Some(_)) => Err(name.complaint("cannot have an attention check as an item")),
        _ => name.identifier(name.text()?.trim()),
    })?;
    let reverse = REVERSE.flag_in(node)?;
    if reverse && subscale.is_none() {
        return Err(node.need("reverse")?.complaint("counts only in a subscale; add `subscale`"));
    }
    let slider = node.need("kind")?.text()?.trim().eq_ignore_ascii_case("slider");
    let expect = node.optional("expect", |expect| expected(expect, form))?;
    let step =
        node.optional("step", |written| step(written, form, expect.as_deref()))?.filter(|&step| step > 1);
    let tries = node.optional("tries", |tries| match expect {
        Some(_) => Ok(TRIES.whole(tries)? as u32),
        None => Err(tries.complaint("is for a check of comprehension; add its right answer as `expect`")),
    })?;
    let eligible = node.optional("eligible", |eligible| match REQUIRED.flag_in(node)? {
        true => Accepted::read(eligible, form),
        false => Err(eligible.complaint("needs an answer from everyone; leave out `required = false`")),
    })?;
    let hides_number = !SHOW_NUMBER.flag_in(node)?;
    Ok(Details {
        slider,
        step,
        hides_number,
        subscale,
        reverse,
        expect,
        tries,
        eligible,
        ..Details::default()
    })
}

pub(super) fn disclosure_of(question: &Node) -> Result<Option<Disclosure>, Problem> {
    match (SENSITIVE.flag_in(question)?, question.get("bands")) {
        (true, Some(bands)) => Err(bands.complaint("has no effect, since a `sensitive` answer is left out")),
        (true, None) => Ok(Some(Disclosure::Sensitive)),
        (false, Some(bands)) => {
            let starts: Vec<&str> = bands.items().iter().map(Node::text).collect::<Result<_, _>>()?;
            Disclosure::bands(starts).map(Some).map_err(|cause| bands.complaint(cause))
        }
        (false, None) => Ok(None),
    }
}

/// What keeps a question's answers from being published as given, if anything does.
pub(super) fn bar_to_publishing(question: &Node) -> Option<&'static str> {
    let is_text = |kind: &Node| kind.text().is_ok_and(|kind| kind.trim().eq_ignore_ascii_case("text"));
    if question.get("kind").is_some_and(is_text) {
        Some("free text is never published")
    } else if SENSITIVE.flag_in(question) == Ok(true) {
        Some("a `sensitive` answer is left out")
    } else {
        question.get("bands").map(|_| "`bands` publishes only a range")
    }
}

/// What a question says under `public`.
pub(super) fn public(question: &Node) -> Result<Option<bool>, Problem> {
    question.optional("public", |node| match (node.read(document::flag)?, bar_to_publishing(question)) {
        (true, Some(bar)) => Err(node.complaint(format!("has no effect, since {bar}; leave it out"))),
        (public, _) => Ok(public),
    })
}
