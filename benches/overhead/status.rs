//! How long the console's look at a long session holds up the network.

use std::sync::Arc;
use std::time::Instant;

use snapback_lab::virtual_time::header;
use snapback_server::{Host, Options};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::sim::Outcome;
use snapback_shared::time::Micros;
use snapback_study::entries::{Answer, Ended, Entry, Header, Person, Progress, SeatStart, Started, Survey};
use snapback_study::plan::Plan;

const QUESTIONS: usize = 40;

/// Two people have played every round, and answered every question about it.
fn played_through(plan: &Plan, header: &Header) -> Progress {
    let (mut progress, people) = (Progress::default(), ["first", "second"]);
    for (seat, id) in people.into_iter().enumerate() {
        let person =
            Person { id: id.into(), named: true, seat, kind: PlayerKind::Human, token: 0, agent: None };
        progress.apply(&Entry::Joined(person, None));
    }
    for (id, &slot) in (1..).zip(&header.schedule) {
        let seats = people
            .into_iter()
            .map(String::from)
            .zip(plan.condition(slot).clone())
            .map(|(participant, settings)| SeatStart { participant, settings, ..SeatStart::default() })
            .collect();
        progress.apply(&Entry::Started(Started { id, round: id, attempt: 1, slot, seats }));
        let ended = Ended {
            id,
            outcome: Outcome::TimeUp,
            checksum: 0,
            measures: Vec::new(),
            details: Vec::new(),
            shots: Vec::new(),
            events: Vec::new(),
            replay: None,
        };
        progress.apply(&Entry::Ended(Box::new(ended)));
        for (who, question) in
            people.iter().flat_map(|who| plan.flow.after_round.iter().map(move |it| (who, it)))
        {
            let (participant, question) = (who.to_string(), question.id.clone());
            let answer = Answer { participant, survey: Survey::Round(id), question, value: None, took_ms: 0 };
            progress.apply(&Entry::Answered(answer));
        }
    }
    progress
}

pub(crate) fn run() {
    let question = |number| format!("[[after_round]]\nid = 'q{number}'\ntext = 'Well?'\nkind = 'text'\n");
    let questions: String = (0..QUESTIONS).map(question).collect();
    for rounds in [100, 1000] {
        let plan = super::plan(&format!(
            "repeat = {}\n[factors]\nlatency_ms = {:?}\n{questions}",
            rounds / 20,
            Vec::from_iter(0..20)
        ));
        let header = header(&plan, 1, None);
        let progress = played_through(&plan, &header);
        let mut host = Host::new(Arc::new(plan), Options::default(), header.code.clone(), None);
        host.add(0, header, progress);
        let time = |_| {
            let began = Instant::now();
            std::hint::black_box(host.status(0, 0));
            began.elapsed().as_micros() as Micros
        };
        let mut times: Vec<Micros> = (0..100).map(time).collect();
        println!("{rounds} rounds of {QUESTIONS} questions: {}", super::spread(&mut times));
    }
}
