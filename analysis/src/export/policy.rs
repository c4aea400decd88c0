//! Which answers a public export gives, and how.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::Error;
use snapback_shared::document::unknown;
use snapback_shared::protocol::question::{Form, Question};
use snapback_study::plan::{Disclosure, Flow, Selection};

/// What becomes of the answers to one question.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Handling {
    Kept,
    /// In the bands that begin at these numbers.
    Banded(Vec<f64>),
    Withheld(Ground),
}

/// Why answers are withheld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    /// Nobody has said that they may be published.
    NotPublic,
    Sensitive,
    FreeText,
    /// That it was asked would tell of an answer that is not published.
    FollowUp,
}

impl Ground {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::NotPublic => "as not marked public",
            Self::Sensitive => "as sensitive",
            Self::FreeText => "as free text",
            Self::FollowUp => "as following from an answer that is not published as given",
        }
    }
}

/// Whether knowing who met a question or a page would tell of an answer that is not published as given.
pub(super) fn gives_away(selection: &Selection, handlings: &BTreeMap<String, Handling>) -> bool {
    selection.ask_if.keys().any(|id| handlings.get(id) != Some(&Handling::Kept))
}

/// What the command line and the plans say of each question id. A plan's restriction holds for all sessions. Its
/// `public = true` holds only for its own, since other people may have agreed to less.
pub(super) struct Policy {
    restricted: BTreeMap<String, Disclosure>,
    /// Those that some plan has with `public = false`.
    private: BTreeSet<String>,
    /// By the command line.
    published: BTreeSet<String>,
}

impl Policy {
    /// Refuses what the command line says of a question that no plan has, or that cannot be treated so.
    pub(super) fn new(
        restricted: &BTreeMap<String, Disclosure>,
        published: &BTreeSet<String>,
        flows: &[Flow],
    ) -> Result<Self, Error> {
        let mut policy =
            Self { restricted: restricted.clone(), private: BTreeSet::new(), published: published.clone() };
        for flow in flows {
            policy.restricted = Disclosure::stricter(&policy.restricted, &flow.disclosure);
            for (id, &public) in &flow.public {
                if !public {
                    policy.private.insert(id.clone());
                }
            }
        }
        let questions: Vec<&Question> = flows.iter().flat_map(Flow::questions).map(|(_, it)| it).collect();
        for id in restricted.keys().chain(published) {
            if !questions.iter().any(|question| question.id == *id) {
                let known: BTreeSet<&str> = questions.iter().map(|question| &*question.id).collect();
                return Err(Error::Refused(unknown("question", id, known)));
            }
        }
        for Question { id, form, .. } in questions {
            let fault = if matches!(restricted.get(id), Some(Disclosure::Bands(_)))
                && !matches!(form, Form::Number { .. })
            {
                format!("`{id}` takes no number, so it has no bands; use --publish {id} or --sensitive {id}")
            } else if !published.contains(id) {
                continue;
            } else if *form == Form::Text {
                format!("`{id}` is free text, which is never published; leave out --publish {id}")
            } else if policy.restricted.contains_key(id) {
                format!(
                    "`{id}` is sensitive or has bands, so it is not published as answered; leave out --publish {id}"
                )
            } else {
                continue;
            };
            return Err(Error::Refused(fault));
        }
        Ok(policy)
    }

    /// Of each question of a session's plan, by id.
    pub(super) fn handlings(&self, flow: &Flow) -> BTreeMap<String, Handling> {
        let mut handlings = BTreeMap::new();
        for (survey, question) in flow.questions() {
            let handling = match self.handling(flow, survey, question) {
                Handling::Kept | Handling::Banded(_)
                    if gives_away(&flow.details_of(question).selection, &handlings) =>
                {
                    Handling::Withheld(Ground::FollowUp)
                }
                own => own,
            };
            handlings.insert(question.id.clone(), handling);
        }
        handlings
    }

    fn handling(&self, flow: &Flow, survey: &str, question: &Question) -> Handling {
        let Question { id, form, .. } = question;
        let is_outcome = match survey {
            "after_round" | "after_block" => true,
            "closing" => matches!(form, Form::Scale { .. }),
            _ => false,
        };
        let plan_allows = (is_outcome || flow.public.get(id) == Some(&true)) && !self.private.contains(id);
        match (self.restricted.get(id), form) {
            (_, Form::Text) => Handling::Withheld(Ground::FreeText),
            (Some(Disclosure::Sensitive), _) => Handling::Withheld(Ground::Sensitive),
            (Some(Disclosure::Bands(starts)), Form::Number { .. }) => Handling::Banded(starts.clone()),
            _ if plan_allows || self.published.contains(id) => Handling::Kept,
            _ => Handling::Withheld(Ground::NotPublic),
        }
    }
}

/// Written with "to", since a spreadsheet takes `10-19` for a date.
pub(super) fn band(value: f64, starts: &[f64]) -> String {
    let begun = starts.partition_point(|&start| start <= value);
    match (starts[..begun].last(), starts.get(begun)) {
        (Some(from), Some(to)) => format!("{from} to under {to}"),
        (Some(from), None) => format!("{from} or over"),
        (None, Some(to)) => format!("under {to}"),
        (None, None) => "any".into(),
    }
}
