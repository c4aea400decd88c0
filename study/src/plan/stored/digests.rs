//! The digests that stand for a plan's content and traces in its design.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::content::Content;
use snapback_shared::document::{Node, Value};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::protocol::encode;
use snapback_shared::random::Digest;
use snapback_shared::settings::{Settings, Updates};
use snapback_shared::technique::NO_TECHNIQUE;

use crate::plan::content::definitions;

/// Adds a value, whatever its keys' order, its spacing, its words' case or the way its numbers are written.
fn digest_node(digest: Digest, node: &Node) -> Digest {
    match &node.value {
        Value::Scalar(text) => match (text.trim(), text.trim().parse::<f64>()) {
            (_, Ok(number)) => digest.with(number.to_bits()),
            // A map's and a marker's letters differ by case.
            (text, _) if text.len() == 1 || text.contains('\n') => {
                text.split_whitespace().fold(digest, Digest::with_text)
            }
            (text, _) => digest.with_text(&text.to_lowercase()),
        },
        Value::List(items) => items.iter().fold(digest, digest_node),
        Value::Table(entries) => {
            let sorted: BTreeMap<&str, &Node> =
                entries.iter().map(|entry| (entry.key.as_str(), entry)).collect();
            let start = digest.with(sorted.len() as u64);
            sorted.into_iter().fold(start, |digest, (key, entry)| digest_node(digest.with_text(key), entry))
        }
    }
}

/// Of a script, whatever its indentation, its blank lines and its lines of comment.
fn digest_script(text: &str) -> Digest {
    let code = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    code.fold(Digest::default(), Digest::with_text)
}

/// The [`definitions`] that count only when a round uses them, as one with these settings does.
pub(crate) fn used_by(seat: &Settings) -> Vec<String> {
    let policy = match seat.updates {
        // It may turn to any policy.
        _ if seat.technique != NO_TECHNIQUE => vec![
            format!("technique `{}`", seat.technique),
            format!("strategy `{}`", seat.level),
            "vfc `normal`".into(),
            "vfc `scoped`".into(),
        ],
        Updates::Full | Updates::DeadReckoning => Vec::new(),
        Updates::HybridStrategy => vec![format!("strategy `{}`", seat.level)],
        Updates::Vfc => vec!["vfc `normal`".into()],
        Updates::VfcFov => vec!["vfc `normal`".into(), "vfc `scoped`".into()],
    };
    [vec![format!("level `{}`", seat.level), format!("track `{}`", seat.watch)], policy].concat()
}

pub(crate) fn digest_content(content: &Content, used: &BTreeSet<String>) -> BTreeMap<String, u64> {
    let mut digests = BTreeMap::new();
    for technique in &content.techniques {
        let name = format!("technique `{}`", technique.name);
        if used.contains(&name) {
            digests.insert(name, digest_script(&technique.source.text).value());
        }
    }
    for source in content.sources.iter().filter(|source| !source.is_technique()) {
        let Ok(root) = Node::parse(&source.file, &source.text) else { continue };
        for (name, node) in definitions(source, &root) {
            if name.starts_with("weapon") || name.starts_with("enemy") || used.contains(&name.to_lowercase())
            {
                digests.insert(name, digest_node(Digest::default(), node).value());
            }
        }
    }
    let order =
        content.weapons.iter().fold(Digest::default(), |digest, weapon| digest.with_text(&weapon.name));
    digests.insert("order of the weapons".into(), order.value());
    let sprites = content.sprites.iter().map(|sprite| {
        let shape = [
            sprite.width.into(),
            sprite.origin.0 as u32,
            sprite.origin.1 as u32,
            sprite.frame_ms,
            sprite.scale,
        ];
        let pixels =
            sprite.frames.iter().flat_map(|frame| frame.as_chunks().0).map(|&rgba| u32::from_le_bytes(rgba));
        let words = shape.into_iter().chain(pixels).map(u64::from);
        words.fold(Digest::default().with_text(&sprite.name), Digest::with).value()
    });
    digests.insert("set of sprites".into(), sprites.fold(0, u64::wrapping_add));
    digests
}

pub(crate) fn digest_trace(trace: &LinkTrace) -> Digest {
    match trace {
        LinkTrace::Plain(delays) => {
            delays.iter().map(|&delay| delay as u64).fold(Digest::default(), Digest::with)
        }
        LinkTrace::Measured(measurement) => encode(&**measurement)
            .into_iter()
            .map(u64::from)
            .fold(Digest::default().with_text("measured"), Digest::with),
    }
}
