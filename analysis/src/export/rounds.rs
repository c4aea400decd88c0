//! The `rounds` table. Its settings, measures, weapons and questions come from their own declarations.

use std::collections::BTreeSet;

use snapback_records::{Reason, SeatRecord};
use snapback_shared::settings::{
    Domain, NAME, OrAuto, OrUnset, PARAM, Property, SETTINGS, Setting, Settings, VISIT,
};
use snapback_study::measures::{Key, MEASURES, Marks, Measure};

use super::column::*;
use super::data_type::DataType;
use super::inventory::{Asked, Inventory};

const LATER_SETTINGS: [&str; 11] = [
    "target_shots",
    "sight",
    "netcode",
    "frame_jitter_ms",
    "frame_trace",
    "audio_delay_ms",
    "input_delay_ms",
    "rollback_ms",
    "playout_buffer_ms",
    "speculate",
    "technique",
];

fn partner<'a>(at: &At<'a>) -> Option<&'a SeatRecord> {
    let own = &at.who?.person.id;
    let seats = &at.attempt?.seats;
    seats.iter().find(|seat| seat.participant != *own).filter(|_| seats.len() == 2)
}

/// A setting's value, unless it is unset or the attempt's rules had no such thing.
fn setting_value(setting: &Setting, at: &At) -> Option<String> {
    let existed = setting.key != "input_buffer_ms" || at.attempt?.rules_version > 1;
    let value = (setting.get)(&at.seat()?.settings);
    let unset = setting.key == "trace_step_ms" && value == OrUnset(None).to_string();
    (existed && !unset).then_some(value)
}

fn setting_column(setting: &'static Setting) -> Column {
    let help = format!("A setting, as it held for this seat. {}", setting.help);
    let default = (setting.get)(&Settings::default());
    let data_type = match (setting.domain)() {
        Domain::Number(_) if default == OrAuto(None).to_string() => DataType::Text,
        Domain::Number(_) if setting.takes_fractions() => DataType::Float,
        Domain::Number(_) => DataType::Integer,
        Domain::Words(_) if default.parse::<bool>().is_ok() => DataType::Boolean,
        Domain::Words(_) | Domain::Name => DataType::Text,
    };
    column(setting.key, setting.unit, &help, |at| setting_value(setting, at)).holding(data_type)
}

fn measure_column(measure: &'static Measure) -> Column {
    let unit = if measure.unit.is_empty() { "count" } else { measure.unit };
    column(measure.key, unit, measure.help, |at| (measure.get)(&at.seat()?.measures))
}

fn label_column(key: String, values: &BTreeSet<String>) -> Column {
    let is_param = key.starts_with(PARAM);
    let data_type = if is_param && values.iter().all(|value| value.parse::<f64>().is_ok()) {
        DataType::Float
    } else if is_param && values.iter().all(|value| value.parse::<bool>().is_ok()) {
        DataType::Boolean
    } else {
        DataType::Text
    };
    let (name, help) = match key.as_str() {
        NAME => ("condition_name".into(), "What the plan calls the round."),
        _ if is_param => (
            Property::Label(key.clone()).column(),
            "A technique's parameter, as the plan gave it for this seat.",
        ),
        _ => (
            Property::Label(key.clone()).column(),
            "A label of the plan's, which the game ignores, as it held for this seat.",
        ),
    };
    column(&name, "", help, move |at| at.seat()?.settings.get(&key)).holding(data_type)
}

fn reasons_help() -> String {
    // Someone who has withdrawn has no rows.
    let shown = Reason::ALL.into_iter().filter(|&reason| reason != Reason::Withdrawn);
    let meanings: Vec<String> =
        shown.map(|reason| format!("{}: {}", reason.name(), reason.meaning())).collect();
    format!("Why it is not analysed. {}", meanings.join(" "))
}

fn weapon_columns(weapon: &str) -> [Column; 2] {
    let count = |prefix: &str, help: String, get: fn(&Marks) -> u32| {
        let name = weapon.to_string();
        column(&format!("{prefix}_{weapon}"), "count", &help, move |at| {
            at.seat()?.measures.weapons.get(&name).map(get)
        })
    };
    [
        count("shots", format!("Shots fired with {weapon}; on the range, those at a target."), |marks| {
            marks.shots
        }),
        count("hits", format!("Shots with {weapon} that hit. A shot counts as at most one hit."), |marks| {
            marks.hits
        }),
    ]
}

pub(super) fn table(inventory: &Inventory) -> Table {
    let mut columns = who_columns();
    columns.extend([
        players_column(),
        column("partner_kind", "", "human or bot; for pairs only.", |at| {
            Some(at.record().participant(&partner(at)?.participant)?.person.kind.name())
        }),
        column("partner_latency_ms", "ms", "The partner's latency_ms; for pairs only.", |at| {
            Some(partner(at)?.settings.latency_ms)
        }),
    ]);
    columns.extend(attempt_columns());
    columns.extend([
        column("excluded_why", "", &reasons_help(), |at| Some(at.left_out()?.reason.name())),
        column("outcome", "", "completed, time_up, game_over or interrupted.", |at| {
            Some(at.attempt?.outcome.name())
        }),
    ]);
    // Programs may read columns by their place, so each release's new ones come last.
    let (later_settings, first_settings): (Vec<_>, Vec<_>) =
        SETTINGS.iter().partition(|it| LATER_SETTINGS.contains(&it.key));
    columns.extend(first_settings.into_iter().map(setting_column));
    let (first_measures, later_measures) = MEASURES.split_at(Key::idle_s as usize);
    columns.extend(first_measures.iter().map(measure_column));
    columns.extend(inventory.weapons.iter().flat_map(|weapon| weapon_columns(weapon)));
    columns.extend(inventory.question_columns(Asked::AfterRounds));
    columns.push(person_column(inventory.spellings.clone()));
    columns.extend(plan_columns());
    columns.push(column("round_started_at", "UTC", "When the countdown began.", |at| {
        at.attempt?.started_at.clone()
    }));
    let help = "The version of the rules, the bots and the measures that made the attempt. Pool only rows of one version.";
    columns.push(column("rules_version", "", help, |at| Some(at.attempt?.rules_version)));
    columns.extend([group_column(), block_column(), mock_column()]);
    columns.push(column("client", "", "What their game ran in: native or browser.", |at| {
        Some(at.seat()?.client.name())
    }));
    let computer = |at: &At| at.seat()?.computer;
    let system = "Their operating system: linux, windows, macos, chromeos or other. A bot has none.";
    let rate = "The pictures a second that their window showed just before the round. It is the display's refresh rate, unless \
         the computer is too slow for that or does not wait for the display.";
    columns.push(column("system", "", system, move |at| Some(computer(at)?.system.name())));
    columns.push(column("display_hz", "Hz", rate, move |at| Some(computer(at)?.display_hz)));
    columns.extend(later_measures.iter().map(measure_column));
    let help =
        "Where excluded_why is excluded, the reason on the researcher's list. A public export has none.";
    columns.push(column("exclusion_reason", "", help, |at| {
        let listed = at.left_out().filter(|it| it.reason == Reason::Excluded && !at.session.anonymous);
        Some(listed?.detail.clone())
    }));
    columns.push(visit_column());
    columns.push(column("partner_agent", "", "The partner's agent; for pairs only.", |at| {
        Some(at.record().participant(&partner(at)?.participant)?.person.agent.as_ref()?.name.clone())
    }));
    columns.extend(later_settings.into_iter().map(setting_column));
    let help = "When this seat's screen showed the first frame of play, in microseconds since 1970 by that computer's own clock. \
                It is the time of the marker play_start.";
    columns.push(column("play_started_unix_us", "us", help, |at| at.seat()?.play_started_unix_us));
    let labels = inventory.labels.iter().filter(|(key, _)| *key != VISIT);
    columns.extend(labels.map(|(key, values)| label_column(key.clone(), values)));
    Table {
        name: "rounds",
        help: "one row for each seat in each attempt at a round",
        wanted: true,
        columns,
        rows: |session, each| {
            for attempt in &session.record.attempts {
                for (seat, record) in attempt.seats.iter().enumerate() {
                    if !record.withdrawn {
                        each(&At::play(session, attempt, seat))?;
                    }
                }
            }
            Ok(())
        },
    }
}
