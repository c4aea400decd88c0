//! Levels, weapons, enemies and sprites. They travel and are stored as the text that their author wrote, so a
//! client checks a server's content exactly as `check` does.

pub mod enemy;
pub mod leap;
pub mod level;
pub mod map;
pub mod reach;
pub mod routes;
pub mod sprite;
pub mod weapon;

use serde::{Deserialize, Serialize};

use crate::document::{Node, Problem, unknown};
use crate::settings::Settings;
use enemy::EnemyKind;
use level::Level;
use sprite::Sprite;
use weapon::Weapon;

/// The most text in all content files together.
pub const MAX_CONTENT_BYTES: usize = 8 << 20;
const MAX_SPRITES: usize = 2000;

/// One content file. What it holds, and not its folder, says which kind it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its path, for messages. A level takes its name from the last part.
    pub file: String,
    /// Its text.
    pub text: String,
}

impl Source {
    /// The file's name without folder or ending, in lower case.
    pub fn stem(&self) -> String {
        let name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
    }
}

/// The kinds of content file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `[palette]` and `[sprite.NAME]`.
    Sprites,
    /// `[weapon.NAME]` and `[enemy.NAME]`.
    Catalogue,
    /// A `map`.
    Level,
}

impl FileKind {
    /// The kind of a parsed file, if it looks like content.
    pub fn of(root: &Node) -> Option<Self> {
        let has = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
        [
            (&["palette", "sprite"][..], Self::Sprites),
            (&["map", "wave", "boss", "theme"], Self::Level),
            (&["weapon", "enemy"], Self::Catalogue),
        ]
        .into_iter()
        .find_map(|(keys, kind)| has(keys).then_some(kind))
    }
}

/// Everything that a session's worlds are made of.
#[derive(Debug)]
pub struct Content {
    /// The files, in the order read.
    pub sources: Vec<Source>,
    /// Sprites.
    pub sprites: Vec<Sprite>,
    /// Weapons, in the order of their keys.
    pub weapons: Vec<Weapon>,
    /// Kinds of enemy.
    pub enemies: Vec<EnemyKind>,
    /// Levels.
    pub levels: Vec<Level>,
}

/// Adds `item`, in the place of an earlier one of the same name if there is one.
fn add<T>(items: &mut Vec<T>, item: T, name: impl Fn(&T) -> &str) {
    match items.iter().position(|earlier| name(earlier) == name(&item)) {
        Some(index) => items[index] = item,
        None => items.push(item),
    }
}

/// The entries under `key` in all catalogues.
fn catalogue<'a>(
    roots: impl Iterator<Item = &'a Node>,
    key: &str,
    most: usize,
) -> Result<Vec<&'a Node>, Problem> {
    let mut entries = Vec::new();
    for root in roots {
        for entry in root.only(&["weapon", "enemy"])?.optional(key, Node::entries)?.unwrap_or_default() {
            add(&mut entries, entry, |entry| &entry.key);
            if entries.len() > most {
                return Err(entry.complaint(format!("is one {key} too many; the limit is {most}")));
            }
        }
    }
    Ok(entries)
}

impl Content {
    /// Reads and checks all files. A later definition replaces an earlier one of the same name.
    pub fn read(sources: Vec<Source>) -> Result<Self, Problem> {
        let mut files = Vec::new();
        let mut bytes = 0;
        for source in &sources {
            bytes += source.text.len();
            if bytes > MAX_CONTENT_BYTES {
                return Err(Problem::in_file(
                    &source.file,
                    format!("takes the content past {} MB", MAX_CONTENT_BYTES >> 20),
                ));
            }
            let root = Node::parse(&source.file, &source.text)?;
            let Some(kind) = FileKind::of(&root) else {
                root.only(&["map", "weapon", "enemy", "palette", "sprite", "title"])?;
                return Err(root.problem("this holds no `map`, [weapon.NAME], [enemy.NAME] or [sprite.NAME]"));
            };
            files.push((kind, source, root));
        }
        let of = |wanted| {
            files.iter().filter(move |file| file.0 == wanted).map(|(_, source, root)| (*source, root))
        };

        let mut sprites = Vec::new();
        for (_, root) in of(FileKind::Sprites) {
            for sprite in sprite::read(root)? {
                add(&mut sprites, sprite, |sprite| &sprite.name);
                if sprites.len() > MAX_SPRITES {
                    return Err(root.problem(format!("this takes the content past {MAX_SPRITES} sprites")));
                }
            }
        }
        let catalogues = || of(FileKind::Catalogue).map(|(_, root)| root);
        let weapons = catalogue(catalogues(), "weapon", weapon::MAX_WEAPONS)?;
        let weapons: Vec<_> =
            weapons.iter().map(|node| weapon::read(node, &sprites)).collect::<Result<_, _>>()?;
        let enemies = catalogue(catalogues(), "enemy", enemy::MAX_KINDS)?;
        let names: Vec<&str> = enemies.iter().map(|node| node.key.as_str()).collect();
        let enemies =
            enemies.iter().map(|node| enemy::read(node, &names, &sprites)).collect::<Result<_, _>>()?;
        let mut levels = Vec::new();
        for (source, root) in of(FileKind::Level) {
            add(&mut levels, level::read(&source.file, &source.stem(), root, &names, &sprites)?, |level| {
                &level.name
            });
        }
        if weapons.is_empty() {
            return Err(Problem::in_file("content", "has no weapon"));
        }
        Ok(Self { sources, sprites, weapons, enemies, levels })
    }

    /// The position in [`Content::levels`] of the level with this name.
    pub fn level_named(&self, name: &str) -> Result<usize, String> {
        let names = || self.levels.iter().map(|level| level.name.as_str());
        names().position(|known| known == name).ok_or_else(|| unknown("level", name, names()))
    }

    /// The weapons that `settings` allow, as a bit for each.
    pub fn loadout(&self, settings: &Settings) -> Result<u8, String> {
        if settings.weapons == "all" {
            return Ok(u8::MAX >> (weapon::MAX_WEAPONS - self.weapons.len()));
        }
        let names = || self.weapons.iter().map(|weapon| weapon.name.as_str());
        settings.weapons.split('+').try_fold(0, |bits, name| {
            let index =
                names().position(|known| known == name).ok_or_else(|| unknown("weapon", name, names()))?;
            Ok(bits | 1 << index)
        })
    }
}
