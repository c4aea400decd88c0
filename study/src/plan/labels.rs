//! The rules for labels and names, which keep a slip in one from becoming a level of its own.

use snapback_shared::settings::{NAME, Property};

use super::Condition;

/// `conditions` are each group's `listed` rounds, each crossed with the factors into a `run` of them.
pub(super) fn check(conditions: &[Condition], run: usize, listed: usize) -> Result<(), String> {
    let round_of = |condition: usize| condition / run % listed + 1;
    for label in Property::all(conditions.iter().flatten()).iter().filter(|it| it.setting().is_none()) {
        let key = label.key();
        let mut levels: Vec<String> = Vec::new();
        for (index, seats) in conditions.iter().enumerate() {
            for (seat, value) in (1..).zip(seats.iter().map(|seat| label.value(seat))) {
                if value.is_empty() && key == NAME {
                    return Err(format!("round {} has no `name`; name all rounds or none", round_of(index)));
                } else if value.is_empty() {
                    let place = format!("seat {seat} in round {}", round_of(index));
                    return Err(format!("`{key}` has no value for {place}; give it one under [defaults]"));
                }
                match levels.iter().find(|level| level.to_lowercase() == value.to_lowercase()) {
                    Some(level) if *level != value => {
                        return Err(format!("`{key}` is both \"{level}\" and \"{value}\"; write it one way"));
                    }
                    Some(_) => {}
                    None => levels.push(value),
                }
            }
        }
    }
    let firsts: Vec<&Condition> = conditions.iter().step_by(run).take(listed).collect();
    for (number, round) in (1..).zip(&firsts) {
        let Some(name) = round[0].get(NAME) else { continue };
        if let Some(other) =
            firsts.iter().position(|it| it[0].get(NAME).as_ref() == Some(&name) && it != round)
        {
            return Err(format!(
                "rounds {number} and {} are both called \"{name}\", and differ; give each its own name",
                other + 1
            ));
        }
    }
    Ok(())
}
