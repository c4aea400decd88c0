//! Reads what a plan has participants read and answer.

use std::collections::BTreeMap;
use std::path::Path;

use snapback_shared::document::{self, Node, Problem, Value};
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::text;

use super::content::beside;
use super::{Disclosure, Flow};

const MAX_PAGE_CHARS: usize = 20_000;
const MAX_WORDING_CHARS: usize = 500;
const MAX_LABEL_CHARS: usize = 120;
const MAX_QUESTIONS: usize = 200;
const MAX_CHOICES: usize = 20;
const MAX_POINTS: i32 = 11;
const KEYS: [&str; 7] = ["id", "text", "help", "kind", "required", "about_partner", "sensitive"];

type ReadForm = fn(&Node) -> Result<Form, Problem>;
/// Each kind of question, with its own keys and their reader.
const KINDS: [(&str, (&[&str], ReadForm)); 5] = [
    ("scale", (&["min", "max", "labels"], scale)),
    ("single", (&["choices"], |node| choices(node, false).map(Form::Single))),
    ("multiple", (&["choices"], |node| choices(node, true).map(Form::Multiple))),
    ("number", (&["min", "max", "bands"], number)),
    ("text", (&[], |_| Ok(Form::Text))),
];

/// Text without the spaces that editors leave at the ends of lines.
fn tidy(text: &str, least: usize, most: usize) -> Result<String, String> {
    let text = text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let fits = (least..=most).contains(&text.chars().count());
    fits.then_some(text).ok_or_else(|| format!("must be {least} to {most} characters long"))
}

/// A page of text: given outright, or as a table with `text` or `file`.
fn page(node: &Node, folder: &Path) -> Result<String, Problem> {
    let fit = |text: &str| tidy(text, 1, MAX_PAGE_CHARS);
    if let Value::Scalar(_) = node.value {
        return node.read(|text| match (document::flag(text), text.contains(' ')) {
            (Ok(_), _) => Err("must be the text to show; leave it out to have none".into()),
            (_, false) if text.ends_with(".txt") || text.ends_with(".md") => {
                Err(format!("would show this name; to show the file, write {}.file = \"{text}\"", node.key))
            }
            _ => fit(text),
        });
    }
    match (node.only(&["text", "file"])?.get("text"), node.get("file")) {
        (Some(text), None) => text.read(fit),
        (None, Some(file)) => {
            let text = text::read(&beside(folder, file.text()?));
            fit(&text.map_err(|problem| file.problem(problem.to_string()))?)
                .map_err(|cause| file.complaint(cause))
        }
        _ => Err(node.complaint("needs either `text` or `file`")),
    }
}

fn scale(node: &Node) -> Result<Form, Problem> {
    let written = node.need("labels")?;
    let label = |item: &Node| item.read(|text| tidy(text, 0, MAX_LABEL_CHARS));
    let mut labels: Vec<String> = written.items().iter().map(label).collect::<Result<_, _>>()?;
    let min = node.int_or("min", 1, -100..=100)?;
    let points = match node.get("max") {
        Some(max) => max.int(min + 1..=min + MAX_POINTS - 1)? - min + 1,
        None if labels.len() == 2 => {
            return Err(written.complaint("names two ends; add `max`, as in max = 5"));
        }
        None => (labels.len() as i32).clamp(2, MAX_POINTS),
    } as usize;
    if labels.len() == 2 {
        labels.splice(1..1, vec![String::new(); points - 2]);
    }
    if labels.len() != points {
        return Err(written.complaint(format!("must name the two ends, or each of 2 to {MAX_POINTS} points")));
    }
    Ok(Form::Scale { min, labels })
}

fn choices(node: &Node, joined: bool) -> Result<Vec<String>, Problem> {
    let written = node.need("choices")?;
    if !(2..=MAX_CHOICES).contains(&written.items().len()) {
        return Err(written.complaint(format!("must list 2 to {MAX_CHOICES} choices")));
    }
    let mut choices = Vec::new();
    for item in written.items() {
        let choice = item.read(|text| tidy(text, 1, MAX_LABEL_CHARS))?;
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
    let min = node.need("min")?.read(|text| document::number(text, -1e9..=1e9))?;
    Ok(Form::Number { min, max: node.need("max")?.read(|text| document::number(text, min..=1e9))? })
}

fn question(node: &Node) -> Result<Question, Problem> {
    node.only(&[&KEYS[..], &["min", "max", "labels", "choices", "bands"]].concat())?;
    let (own_keys, form) = node.need("kind")?.read(|text| document::choice(text, &KINDS))?;
    let foreign = |entry: &&Node| !KEYS.iter().chain(own_keys).any(|key| *key == entry.key);
    if let Some(entry) = node.entries()?.iter().find(foreign) {
        return Err(entry.complaint("has no meaning for this kind of question"));
    }
    let id = node.need("id")?;
    let help = node.optional("help", |help| help.read(|text| tidy(text, 0, MAX_WORDING_CHARS)))?;
    Ok(Question {
        id: id.identifier(id.text()?.trim())?,
        text: node.need("text")?.read(|text| tidy(text, 1, MAX_WORDING_CHARS))?,
        help: help.unwrap_or_default(),
        form: form(node)?,
        required: node.flag_or("required", true)?,
    })
}

fn disclosure_of(question: &Node) -> Result<Option<Disclosure>, Problem> {
    match (question.flag_or("sensitive", false)?, question.get("bands")) {
        (true, Some(bands)) => Err(bands.complaint("has no effect, since a `sensitive` answer is left out")),
        (true, None) => Ok(Some(Disclosure::Sensitive)),
        (false, Some(bands)) => {
            let starts: Vec<&str> = bands.items().iter().map(Node::text).collect::<Result<_, _>>()?;
            Disclosure::bands(starts).map(Some).map_err(|cause| bands.complaint(cause))
        }
        (false, None) => Ok(None),
    }
}

/// The flow of a plan in `folder`.
pub(super) fn read(
    root: &Node,
    folder: &Path,
    players: usize,
    notes: &mut Vec<String>,
) -> Result<Flow, Problem> {
    let (mut ids, mut disclosure) = (Vec::new(), BTreeMap::new());
    let mut survey = |key: &str| {
        let mut questions = Vec::new();
        for node in root.items_of(key) {
            let question = question(node)?;
            if ids.contains(&question.id) {
                return Err(node
                    .need("id")?
                    .problem(format!("another question has the id `{}`", question.id)));
            } else if ids.len() == MAX_QUESTIONS {
                return Err(node.problem(format!("a plan can have at most {MAX_QUESTIONS} questions")));
            }
            ids.push(question.id.clone());
            disclosure.extend(disclosure_of(node)?.map(|how| (question.id.clone(), how)));
            if node.flag_or("about_partner", false)? && players == 1 {
                notes.push(format!("the question `{}` is dropped, since there is no partner", question.id));
            } else {
                questions.push(question);
            }
        }
        Ok(questions)
    };
    Ok(Flow {
        consent: root.optional("consent", |node| page(node, folder))?,
        background: survey("background")?,
        tutorial: root.flag_or("tutorial", false)?,
        after_round: survey("after_round")?,
        closing: survey("closing")?,
        debrief: root.optional("debrief", |node| page(node, folder))?,
        disclosure,
    })
}
