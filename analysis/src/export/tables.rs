//! The export's tables: their columns, and what their rows are.

use std::collections::BTreeSet;

use snapback_records::{ActionRecord, AttemptRecord, Reader};
use snapback_shared::protocol::step::Exit;
use snapback_study::entries::{Action, Survey};
use snapback_study::procedure::Completeness;

use super::column::*;
use super::inventory::{Asked, Inventory};
use super::{Options, play, rounds, trajectories, trials};

/// Every table that an export can have. Writing, describing and replacing all go by this list.
pub(super) fn all(inventory: &Inventory, options: &Options) -> Vec<Table> {
    let mut tables = vec![
        sessions(),
        rounds::table(inventory),
        play::shots(),
        play::events(),
        answers(),
        participants(inventory),
        pages(inventory),
        super::range::targets(inventory),
        trials::table(inventory),
        trajectories::table(options),
    ];
    for table in &mut tables {
        if table.columns.iter().any(|column| column.name == "player_kind") {
            table.columns.extend(agent_columns());
        }
        if table.columns.iter().any(|column| column.name == "mock_answers") {
            table.columns.push(simulation_column());
        }
    }
    tables
}

/// Their names.
pub(super) fn names() -> Vec<&'static str> {
    all(&Inventory::default(), &Options::default()).iter().map(|table| table.name).collect()
}

fn joined<T: ToString>(items: impl Iterator<Item = T>, by: &str) -> Option<String> {
    Some(items.map(|item| item.to_string()).collect::<Vec<_>>().join(by))
}

fn is_note(done: &ActionRecord) -> bool {
    matches!(done.action, Action::Note { .. })
}

/// Those of a session's actions that are `wanted`, a line for each.
fn log(record: &Reader, wanted: fn(&ActionRecord) -> bool) -> Option<String> {
    let line = |done: &ActionRecord| {
        let words = match &done.action {
            Action::Pause => "pause".into(),
            Action::Unpause => "unpause".into(),
            Action::Repeat { round, .. } => format!("repeat round {round}"),
            Action::Skip { round } => format!("skip round {round}"),
            Action::FreeSeat { seat } => format!("free seat {seat}"),
            Action::Note { text } => text.clone(),
            Action::End { left: None } => "end".into(),
            Action::End { left: Some(seat) } => format!("end, since seat {seat} was left"),
            Action::Restart => "restart".into(),
        };
        done.at.as_ref().map_or(words.clone(), |at| format!("{at} {words}"))
    };
    joined(record.actions.iter().filter(|done| wanted(done)).map(line), "\n")
}

fn sessions() -> Table {
    let mut columns = vec![
        session_column(),
        column("session_id", "", "The session's own id, which its copies share.", |at| {
            (!at.session.anonymous).then(|| at.record().header.id.clone())
        }),
    ];
    columns.extend(plan_columns());
    columns.extend([
        column("plan_file", "", "The file with the plan as it was written.", |at| {
            Some(at.session.plan_file())
        }),
        column("program_version", "", "The release of Snapback that began it.", |at| {
            Some(at.record().program_version.clone())
        }),
        players_column(),
        column("player_kinds", "", "Who played: human, bot or bot+human.", |at| {
            let kinds = at.record().participants.iter().map(|each| each.person.kind.name());
            joined(kinds.collect::<BTreeSet<_>>().into_iter(), "+")
        }),
        column("pilot", "", "Whether it was a rehearsal.", |at| Some(at.record().header.pilot)),
        column("order", "", "fixed, shuffle or latin.", |at| Some(at.record().design.order.name())),
        column("square_row", "", "Its row of the Williams square, from 1.", |at| at.record().header.row),
        column(
            "schedule",
            "",
            "Its conditions in the order planned, practice aside, parted by spaces.",
            |at| joined(at.record().header.counted_slots().map(|slot| slot.condition), " "),
        ),
        column("plan_seed", "", "The seed of the waves.", |at| Some(at.record().design.seed)),
        column(
            "session_seed",
            "",
            "The seed of weapon spread, the links and a shuffled order. Read it as text.",
            |at| (!at.session.anonymous).then_some(at.record().header.seed),
        ),
        column("started_at", "UTC", "When the session began.", |at| at.record().started_at.clone()),
        column("finished_at", "UTC", "When the session finished.", |at| at.record().finished_at.clone()),
        column("finished", "", "Whether it is over, at its end or early.", |at| Some(at.record().finished)),
        column(
            "complete",
            "",
            "Whether the same people played every round, practice aside, to its end.",
            |at| Some(at.record().completeness() == Completeness::Complete),
        ),
        column("rounds_analysed", "count", "Rounds that count in the analysis, for any seat.", |at| {
            let counts = |attempt: &&AttemptRecord| at.session.sample.counted(attempt).next().is_some();
            Some(at.record().attempts.iter().filter(counts).count())
        }),
        column("withdrawals", "count", "Participants who withdrew, and have no rows.", |at| {
            Some(at.record().participants.iter().filter(|each| each.withdrawn).count())
        }),
        column(
            "actions",
            "",
            "Pauses, repeats, skips, freed seats, restarts and an early end, a line each.",
            |at| log(at.record(), |done| !is_note(done)),
        ),
        column("notes", "", "The experimenter's notes, each after its time.", |at| log(at.record(), is_note)),
        group_column(),
        column("language", "", "Of what the game itself said.", |at| {
            Some(at.record().design.flow.language.code.clone())
        }),
        mock_column(),
        visit_column(),
    ]);
    Table {
        name: "sessions",
        help: "one row for each session",
        wanted: true,
        columns,
        rows: |session, each| each(&At::session(session)),
    }
}

fn answers() -> Table {
    let mut columns = who_columns();
    columns.push(column(
        "survey",
        "",
        "background, after_round, after_block (under the last of the block's rounds that counts) or closing.",
        |at| {
            let answer = &at.answer?.answer;
            at.record().design.flow.survey_of(&answer.question).or(Some(answer.survey.name()))
        },
    ));
    columns.extend(attempt_columns());
    columns.extend([
        column("question", "", "The question's id.", |at| Some(at.answer?.answer.question.clone())),
        column("wording", "", "The question, as it was asked.", |at| {
            Some(at.record().design.flow.question(&at.answer?.answer.question)?.text.clone())
        }),
        column(
            "answer",
            "",
            "As given; empty if it was skipped. See the question's q_ column for its form.",
            |at| at.answer?.answer.value.clone(),
        ),
        column(
            "took_ms",
            "ms",
            "Time from the question's appearing to the answer; in a grid, to the row's last choice.",
            |at| Some(at.answer?.answer.took_ms),
        ),
        column("answered_at", "UTC", "When the answer was stored.", |at| at.answer?.at.clone()),
        block_column(),
        column(
            "item_order",
            "",
            "Its place among the participant's answers on that occasion, as they were shown, from 1.",
            |at| {
                let own = &at.answer?.answer;
                let given = at.record().answers.iter().map(|given| &given.answer);
                let list = |id: &str| at.record().design.flow.survey_of(id);
                let mut occasion = given.filter(|other| {
                    other.survey == own.survey
                        && other.participant == own.participant
                        && list(&other.question) == list(&own.question)
                });
                Some(occasion.position(|other| std::ptr::eq(other, own))? + 1)
            },
        ),
        column(
            "check_passed",
            "",
            "For a check of attention or of comprehension, whether the answer was the expected one.",
            |at| {
                let answer = &at.answer?.answer;
                at.record().design.flow.passes(&answer.question, answer.value.as_deref())
            },
        ),
        mock_column(),
    ]);
    Table {
        name: "answers",
        help: "one row for each question answered or skipped",
        wanted: true,
        columns,
        rows: |session, each| {
            let record = &session.record;
            for given in &record.answers {
                let attempt =
                    if let Survey::Round(id) = given.answer.survey { record.attempt(id) } else { None };
                let who = record.participant(&given.answer.participant);
                each(&At { who, attempt, answer: Some(given), ..At::session(session) })?;
            }
            Ok(())
        },
    }
}

fn pages(inventory: &Inventory) -> Table {
    let mut columns = who_columns();
    columns.extend([
        column("page", "", "Its place among the plan's pages, from 1.", |at| Some(at.page?.visit.page)),
        column(
            "round",
            "",
            "For a page, the position that it came before, or among whose questions it came.",
            |at| Some(at.page?.visit.round).filter(|&round| round > 0),
        ),
        column(
            "took_ms",
            "ms",
            "For a page, the time from its being sent until the participant went on.",
            |at| Some(at.page?.took_ms),
        ),
        mock_column(),
    ]);
    Table {
        name: "pages",
        help: "one row for each page of instructions read, and each break taken",
        wanted: inventory.has_pages(),
        columns,
        rows: |session, each| {
            for page in &session.record.pages {
                let who = session.record.participant(&page.participant);
                each(&At { who, page: Some(page), ..At::session(session) })?;
            }
            Ok(())
        },
    }
}

fn participants(inventory: &Inventory) -> Table {
    let mut columns = who_columns();
    columns.extend([
        person_column(inventory.spellings.clone()),
        column(
            "joined_at",
            "UTC",
            "When they took their seat, which is when they agreed to any consent text.",
            |at| at.who?.joined_at.clone(),
        ),
        column("consent_text", "", "The text that they agreed to; empty if none was shown.", |at| {
            at.who?.consent.clone()
        }),
        column("tutorial_done", "", "Whether they finished the tutorial.", |at| Some(at.who?.tutored)),
        column("parted", "", "finished, stopped (their choice), dismissed (their seat was freed) or screened_out (by their answers).", |at| {
            at.who?.exit.map(snapback_records::parted)
        }),
    ]);
    columns.extend(inventory.question_columns(Asked::Once));
    columns.extend([
        column(
            "checks_failed",
            "count",
            "Attention checks failed or skipped; empty if they were given none.",
            |at| {
                let &(given, failed) = at.session.checks.get(&at.who?.number)?;
                (given > 0).then_some(failed)
            },
        ),
        column(
            "inattentive",
            "",
            "Whether the plan's max_failed_checks leaves them out of the analysis.",
            |at| Some(at.inattentive()),
        ),
        group_column(),
        mock_column(),
        column("client", "", "What they played their rounds in: native, browser or native+browser.", |at| {
            let record = at.record();
            let person = &at.who?.person;
            let own =
                record.attempts.iter().filter(|it| it.seats.iter().any(|seat| seat.participant == person.id));
            let kinds: BTreeSet<_> = own.map(|attempt| attempt.seats[person.seat].client).collect();
            joined(kinds.into_iter().map(|kind| kind.name()), "+")
        }),
        column(
            "ending",
            "",
            "The key of their completion code. It is as parted, but released where the session ended early under them, and inattentive where they finished and max_failed_checks leaves them out.",
            |at| at.who?.exit.map(Exit::name),
        ),
        column("analysed", "", "Whether any of their rounds counts in the analysis.", |at| {
            let counts = |attempt| {
                let part = At { attempt: Some(attempt), ..*at };
                part.seat().is_some() && part.left_out().is_none()
            };
            Some(at.record().attempts.iter().any(counts))
        }),
        visit_column(),
    ]);
    Table {
        name: "participants",
        help: "one row for each participant in each session, with their background and closing answers",
        wanted: true,
        columns,
        rows: |session, each| {
            for who in session.record.participants.iter().filter(|who| !who.withdrawn) {
                each(&At { who: Some(who), ..At::session(session) })?;
            }
            Ok(())
        },
    }
}
