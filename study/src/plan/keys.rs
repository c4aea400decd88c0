//! A plan's own keys, and its limits.

use snapback_shared::document::Node;

use super::declaration::{Key, SettingsTable, Takes, words};
use super::{Order, bindings, completion, flow, pages, read, screening, threshold, trace};

/// The most seats in a session.
pub const MAX_PLAYERS: usize = 48;
/// The most rounds in a session, practice and repeats included.
pub const MAX_ROUNDS: usize = 1000;

/// The most rows of a square, which blocks of many different sizes could pass.
pub(super) const MAX_ROWS: u32 = 10_000;

pub(super) const PLAYERS: Key =
    Key::new("players", Takes::WholeOr(1..=MAX_PLAYERS as i32, 2), "How many seats a session has.");
pub(super) const REPEAT: Key =
    Key::new("repeat", Takes::WholeOr(1..=MAX_ROUNDS as i32, 1), "How often each condition is played.");
pub(super) const TUTORIAL: Key = Key::new(
    "tutorial",
    Takes::Flag(false),
    "Whether participants play the tutorial, after the background questions.",
);
pub(super) const MAX_FAILED_CHECKS: Key = Key::new(
    "max_failed_checks",
    Takes::Whole(0..=1000),
    "Someone who fails more attention checks than this is left out of the analysis.",
);
pub(super) const VISITS: Key =
    Key::new("visits", Takes::WholeOr(1..=30, 1), "How often each person comes and plays the whole plan.");

const ROUNDS: Takes = Takes::List(&Takes::Settings(SettingsTable::Round));
const FACTORS: Takes = Takes::Settings(SettingsTable::Factors);
const SURVEY: Takes = Takes::List(&Takes::SurveyEntry);

/// Keys that stand above a plan's first table.
pub(super) const VALUES: [Key; 12] = [
    Key::new("name", Takes::Text, "What the study is called, if not by the name of this file."),
    PLAYERS,
    Key::new(
        "order",
        Takes::Words(|| words(&Order::named())),
        "The order of the rounds: as listed (fixed), at random (shuffle), or counterbalanced over sessions (latin).",
    ),
    REPEAT,
    Key::new("seed", Takes::WholeFrom(0), "Decides the waves of enemies, which are the same in every round."),
    TUTORIAL,
    Key::new("content", Takes::Text, "A folder of your own levels, weapons, enemies and sprites."),
    Key::new("language", Takes::Text, "The code of the language that the game speaks, such as en or de."),
    Key::new(
        "block_by",
        Takes::List(&Takes::SettingKey),
        "Keeps together, as a block, all rounds that share a value of these settings or labels.",
    ),
    MAX_FAILED_CHECKS,
    Key::new(
        "require_id",
        Takes::FlagWithoutDefault,
        "Whether everyone must give a participant id to join, as they always must with several visits.",
    ),
    VISITS,
];
pub(super) const TABLES: [Key; 20] = [
    Key::new(
        "analysis",
        Takes::Table(|| read::ANALYSIS_KEYS.to_vec()),
        "What you decide about the analysis before the study begins.",
    ),
    Key::new(
        "traces",
        Takes::Named(&Takes::Table(|| trace::STATED_KEYS.to_vec())),
        "What a trace's file does not say itself, in a table for each file: [traces.\"home.csv\"].",
    ),
    Key::new(
        "keys",
        Takes::Table(|| bindings::ACTIONS.to_vec()),
        "The keys that participants start with, named by their position on a US keyboard.",
    ),
    Key::new(
        "screening",
        Takes::Table(|| screening::KEYS.to_vec()),
        "What someone's network and computer must manage before they get a seat.",
    ),
    Key::new(
        "completion",
        Takes::Table(completion::keys),
        "The code or address shown at each way of ending, in which {participant} stands for the person's id.",
    ),
    Key::new(
        "script",
        Takes::Named(&Takes::List(&Takes::Settings(SettingsTable::Step))),
        "Changes within a round: each [[script.NAME]] is one step of the script that script = \"NAME\" chooses.",
    ),
    Key::new(
        "threshold",
        Takes::Table(threshold::keys),
        "Makes the study a threshold task, which finds the least change of a setting that someone notices.",
    ),
    Key::new(
        "between",
        FACTORS,
        "Lists of values, of which every combination is a group; a session plays only one group.",
    ),
    Key::new("after_block", SURVEY, "A question or a questionnaire that is asked after each block."),
    Key::new("page", Takes::List(&Takes::Table(pages::keys)), "A page of instructions, or a break."),
    Key::new(
        "words",
        Takes::Lines(|| vec![flow::WORDS_FILE]),
        "Rewords or translates what the game itself says.",
    ),
    Key::new(
        "defaults",
        Takes::Settings(SettingsTable::Defaults),
        "Settings that hold in every round, practice included.",
    ),
    Key::new(
        "factors",
        FACTORS,
        "Lists of values, of which every combination is a condition that each session plays.",
    ),
    Key::new("round", ROUNDS, "The settings of one listed round, which is crossed with the factors."),
    Key::new(
        "practice",
        ROUNDS,
        "The settings of a round that is played first, and left out of the analysis.",
    ),
    Key::new("consent", pages::TEXT_PAGE, "The text that participants must agree to before anything else."),
    Key::new("background", SURVEY, "A question or a questionnaire that is asked once, before play."),
    Key::new(
        "after_round",
        SURVEY,
        "A question or a questionnaire that is asked after each round that is not practice.",
    ),
    Key::new("closing", SURVEY, "A question or a questionnaire that is asked once, after the last round."),
    Key::new(
        "debrief",
        pages::TEXT_PAGE,
        "The last page, which tells participants what the study was about.",
    ),
];

/// Every key of a plan's top level.
pub(super) fn all() -> Vec<Key> {
    [&VALUES[..], &TABLES].concat()
}

/// Whether a parsed file has a key that only plans have.
pub fn looks_like_plan(root: &Node) -> bool {
    VALUES.iter().chain(&TABLES).any(|key| root.get(key.name).is_some())
}
