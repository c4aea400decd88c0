//! Levels, weapons, enemies, sprites and techniques. They travel and are stored as the text that their author wrote, so a
//! client checks a server's content exactly as `check` does.

pub mod enemy;
pub mod leap;
pub mod learned;
pub mod level;
pub mod map;
pub mod reach;
pub mod routes;
pub mod sprite;
pub mod vfc;
pub mod weapon;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::document::{self, Node, Problem, unknown};
use crate::settings::Settings;
use crate::technique::{self, Hook, NO_TECHNIQUE, Technique};
use enemy::EnemyKind;
use learned::{Path, Track};
use level::Level;
use sprite::Sprite;
use vfc::VfcTable;
use weapon::Weapon;

/// The most text in all content files together.
pub const MAX_CONTENT_BYTES: usize = 8 << 20;
const MAX_SPRITES: usize = 2000;
const MAX_TRACKS: usize = 64;
const CATALOGUES: [&str; 5] = ["weapon", "enemy", "vfc", "strategy", "track"];

/// One content file. Its ending and what it holds, and not its folder, say which kind it is.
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

    /// Whether it is a technique's script. All others are TOML.
    pub fn is_technique(&self) -> bool {
        self.file.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case(technique::ENDING))
    }
}

/// The kinds of content file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `[palette]` and `[sprite.NAME]`.
    Sprites,
    /// `[weapon.NAME]`, `[enemy.NAME]`, `[vfc.NAME]`, `[strategy.LEVEL]` and `[track.NAME]`.
    Catalogue,
    /// A `map`.
    Level,
}

impl FileKind {
    /// The kind of a parsed file, if it looks like content.
    pub fn of(root: &Node) -> Option<Self> {
        let has = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
        if has(&["palette", "sprite"]) {
            Some(Self::Sprites)
        } else if has(&["map", "wave", "boss", "theme"]) {
            Some(Self::Level)
        } else if has(&CATALOGUES) {
            Some(Self::Catalogue)
        } else {
            None
        }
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
    /// Stored runs, for clips.
    pub tracks: Vec<Track>,
    /// The usual table of vector-field consistency, and the one for a viewer who is scoping.
    pub vfc: [Option<VfcTable>; 2],
    /// Techniques.
    pub techniques: Vec<Arc<Technique>>,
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
        for entry in root.only(&CATALOGUES)?.optional(key, Node::entries)?.unwrap_or_default() {
            add(&mut entries, entry, |entry| &entry.key);
            if entries.len() > most {
                return Err(entry.complaint(format!("is one {key} too many; the limit is {most}")));
            }
        }
    }
    Ok(entries)
}

/// A source, parsed.
struct File<'a> {
    kind: FileKind,
    source: &'a Source,
    root: Node,
}

fn parse(sources: &[Source]) -> Result<Vec<File<'_>>, Problem> {
    let mut files = Vec::new();
    let mut bytes = 0;
    for source in sources {
        bytes += source.text.len();
        if bytes > MAX_CONTENT_BYTES {
            let cause = format!("takes the content past {} MB", MAX_CONTENT_BYTES >> 20);
            return Err(Problem::in_file(&source.file, cause));
        }
        if source.is_technique() {
            continue;
        }
        let root = Node::parse(&source.file, &source.text)?;
        let Some(kind) = FileKind::of(&root) else {
            root.only(&["map", "weapon", "enemy", "palette", "sprite", "title"])?;
            return Err(root.problem("this holds no `map`, [weapon.NAME], [enemy.NAME] or [sprite.NAME]"));
        };
        files.push(File { kind, source, root });
    }
    Ok(files)
}

fn read_sprites<'a>(roots: impl Iterator<Item = &'a Node>) -> Result<Vec<Sprite>, Problem> {
    let mut sprites = Vec::new();
    for root in roots {
        for sprite in sprite::read(root)? {
            add(&mut sprites, sprite, |sprite| &sprite.name);
            if sprites.len() > MAX_SPRITES {
                return Err(root.problem(format!("this takes the content past {MAX_SPRITES} sprites")));
            }
        }
    }
    Ok(sprites)
}

impl Content {
    /// Reads and checks all files. A later definition replaces an earlier one of the same name.
    pub fn read(sources: Vec<Source>) -> Result<Self, Problem> {
        let files = parse(&sources)?;
        let of = |kind| files.iter().filter(move |file| file.kind == kind);
        let sprites = read_sprites(of(FileKind::Sprites).map(|file| &file.root))?;
        let catalogues = || of(FileKind::Catalogue).map(|file| &file.root);
        let weapons = catalogue(catalogues(), "weapon", weapon::MAX_WEAPONS)?;
        let weapons: Vec<_> =
            weapons.iter().map(|node| weapon::read(node, &sprites)).collect::<Result<_, _>>()?;
        let enemies = catalogue(catalogues(), "enemy", enemy::MAX_KINDS)?;
        let names: Vec<&str> = enemies.iter().map(|node| node.key.as_str()).collect();
        let enemies =
            enemies.iter().map(|node| enemy::read(node, &names, &sprites)).collect::<Result<_, _>>()?;
        let mut levels = Vec::new();
        for File { source, root, .. } in of(FileKind::Level) {
            let level = level::read(&source.file, &source.stem(), root, &names, &sprites)?;
            add(&mut levels, level, |level| &level.name);
        }
        if weapons.is_empty() {
            return Err(Problem::in_file("content", "has no weapon"));
        }
        let mut techniques = Vec::new();
        for source in sources.iter().filter(|source| source.is_technique()) {
            add(&mut techniques, Technique::new(source), |technique| &technique.name);
        }
        let mut content = Self {
            techniques,
            sources: Vec::new(),
            sprites,
            weapons,
            enemies,
            levels,
            tracks: Vec::new(),
            vfc: [None, None],
        };
        content.read_update_data(&catalogues().collect::<Vec<_>>())?;
        drop(files);
        Ok(Self { sources, ..content })
    }

    fn read_update_data(&mut self, catalogues: &[&Node]) -> Result<(), Problem> {
        let entries = |key, most| catalogue(catalogues.iter().copied(), key, most);
        for node in entries("vfc", 3)? {
            let which = document::choice(&node.key, &[("normal", 0), ("scoped", 1)])
                .map_err(|_| node.problem(unknown("table", &node.key, ["normal", "scoped"])))?;
            self.vfc[which] = Some(VfcTable::read(node)?);
        }
        for node in entries("strategy", self.levels.len() + 1)? {
            let level = self.level_named(&node.key).map_err(|cause| node.problem(cause))?;
            let paths = node.only(&["paths"])?.need("paths")?;
            if paths.items().len() > learned::MAX_PATHS {
                return Err(paths.complaint(format!("can be at most {}", learned::MAX_PATHS)));
            }
            self.levels[level].strategies = paths.items().iter().map(Path::read).collect::<Result<_, _>>()?;
        }
        let levels: Vec<&str> = self.levels.iter().map(|level| level.name.as_str()).collect();
        self.tracks = entries("track", MAX_TRACKS)?
            .iter()
            .map(|node| Track::read(node, &levels))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The position in [`Content::tracks`] of the track that `settings` watch, if they watch one.
    pub fn watched(&self, settings: &Settings) -> Result<Option<usize>, String> {
        let Some(watched) = settings.watched_track() else { return Ok(None) };
        let names = || self.tracks.iter().map(|track| track.name.as_str());
        let index =
            names().position(|known| known == watched).ok_or_else(|| unknown("track", watched, names()))?;
        let level = &self.levels[self.tracks[index].level].name;
        if *level != settings.level {
            return Err(format!("`watch = {watched}` needs `level = {level}`"));
        }
        Ok(Some(index))
    }

    /// The position in [`Content::levels`] of the level with this name.
    pub fn level_named(&self, name: &str) -> Result<usize, String> {
        let names = || self.levels.iter().map(|level| level.name.as_str());
        names().position(|known| known == name).ok_or_else(|| unknown("level", name, names()))
    }

    /// The technique that `settings` name, if they name one.
    pub fn technique(&self, settings: &Settings) -> Result<Option<&Arc<Technique>>, String> {
        if settings.technique == NO_TECHNIQUE {
            return Ok(None);
        }
        let names = || self.techniques.iter().map(|technique| technique.name.as_str()).chain([NO_TECHNIQUE]);
        let found = self.techniques.iter().find(|technique| technique.name == settings.technique);
        found.map(Some).ok_or_else(|| unknown("technique", &settings.technique, names()))
    }

    /// Whether that technique defines this function.
    pub fn has_hook(&self, settings: &Settings, hook: Hook) -> bool {
        self.technique(settings).is_ok_and(|named| named.is_some_and(|technique| technique.has(hook)))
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
