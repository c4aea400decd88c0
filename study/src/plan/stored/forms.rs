//! The JSON of a design. Each type here is the stored form of the live one of its name, and the compiler says when a
//! live one has gained a field that is not stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use snapback_shared::protocol::question;
use snapback_shared::settings::Settings;
use snapback_shared::{keys, language};

use crate::{plan, script, threshold};

/// The stored form of a `Live`.
pub(super) trait Frozen<Live> {
    fn freeze(live: &Live) -> Self;
    fn thaw(self) -> Live;
}

macro_rules! stored_as_they_are {
    ($($plain:ty),+) => {$(
        impl Frozen<$plain> for $plain {
            fn freeze(live: &Self) -> Self {
                live.to_owned()
            }

            fn thaw(self) -> Self {
                self
            }
        }
    )+};
}

stored_as_they_are!(bool, i32, u32, usize, f64, String, (String, String));

impl<Live, Stored: Frozen<Live>> Frozen<Option<Live>> for Option<Stored> {
    fn freeze(live: &Option<Live>) -> Self {
        live.as_ref().map(Stored::freeze)
    }

    fn thaw(self) -> Option<Live> {
        self.map(Stored::thaw)
    }
}

impl<Live, Stored: Frozen<Live>> Frozen<Vec<Live>> for Vec<Stored> {
    fn freeze(live: &Vec<Live>) -> Self {
        live.iter().map(Stored::freeze).collect()
    }

    fn thaw(self) -> Vec<Live> {
        self.into_iter().map(Stored::thaw).collect()
    }
}

impl<Live, Stored: Frozen<Live>> Frozen<BTreeMap<String, Live>> for BTreeMap<String, Stored> {
    fn freeze(live: &BTreeMap<String, Live>) -> Self {
        live.iter().map(|(key, value)| (key.clone(), Stored::freeze(value))).collect()
    }

    fn thaw(self) -> BTreeMap<String, Live> {
        self.into_iter().map(|(key, value)| (key, value.thaw())).collect()
    }
}

/// Declares the stored form of a struct or an enum, whose fields and variants have the live one's names.
macro_rules! frozen {
    ($(#[$attribute:meta])* struct $name:ident of $live:ty {
        $($(#[$of_field:meta])* $field:ident: $form:ty,)+
    }) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        $(#[$attribute])*
        pub(super) struct $name {
            $($(#[$of_field])* pub $field: $form,)+
        }

        impl Frozen<$live> for $name {
            fn freeze(live: &$live) -> Self {
                Self { $($field: Frozen::freeze(&live.$field),)+ }
            }

            fn thaw(self) -> $live {
                type Live = $live;
                Live { $($field: self.$field.thaw(),)+ }
            }
        }
    };
    ($(#[$attribute:meta])* enum $name:ident of $live:ty {
        $($variant:ident $(($inner:ident: $inner_form:ty))? $({ $($field:ident: $form:ty),+ })?,)+
    }) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        $(#[$attribute])*
        pub(super) enum $name {
            $($variant $(($inner_form))? $({ $($field: $form),+ })?,)+
        }

        impl Frozen<$live> for $name {
            fn freeze(live: &$live) -> Self {
                type Live = $live;
                match live {
                    $(Live::$variant $(($inner))? $({ $($field),+ })? => {
                        Self::$variant $((Frozen::freeze($inner)))? $({ $($field: Frozen::freeze($field)),+ })?
                    })+
                }
            }

            fn thaw(self) -> $live {
                type Live = $live;
                match self {
                    $(Self::$variant $(($inner))? $({ $($field),+ })? => {
                        Live::$variant $(($inner.thaw()))? $({ $($field: $field.thaw()),+ })?
                    })+
                }
            }
        }
    };
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A round, with every setting of every seat.
type Condition = Vec<BTreeMap<String, String>>;

#[derive(Serialize, Deserialize)]
pub struct Design {
    players: usize,
    order: Order,
    repeat: u32,
    seed: u64,
    practice: Vec<Condition>,
    conditions: Vec<Condition>,
    #[serde(default, skip_serializing_if = "is_default")]
    arrangement: Arrangement,
    #[serde(default, skip_serializing_if = "is_default")]
    scripts: BTreeMap<String, Script>,
    #[serde(default, skip_serializing_if = "is_default")]
    threshold: Option<Threshold>,
    #[serde(default, skip_serializing_if = "is_default")]
    primary: Vec<String>,
    flow: Flow,
    content: BTreeMap<String, u64>,
    traces: BTreeMap<String, u64>,
}

impl From<plan::Design> for Design {
    fn from(live: plan::Design) -> Self {
        let round =
            |seats: &plan::Condition| seats.iter().map(|seat| BTreeMap::from_iter(seat.pairs())).collect();
        Self {
            players: live.players,
            order: Frozen::freeze(&live.order),
            repeat: live.repeat,
            seed: live.seed,
            practice: live.practice.iter().map(round).collect(),
            conditions: live.conditions.iter().map(round).collect(),
            arrangement: Frozen::freeze(&live.arrangement),
            scripts: Frozen::freeze(&live.scripts),
            threshold: Frozen::freeze(&live.threshold),
            flow: Frozen::freeze(&live.flow),
            primary: live.primary,
            content: live.content,
            traces: live.traces,
        }
    }
}

impl TryFrom<Design> for plan::Design {
    type Error = String;

    fn try_from(stored: Design) -> Result<Self, String> {
        let round = |seats: Condition| {
            seats.into_iter().map(|seat| Settings::from_stored(&Vec::from_iter(seat))).collect()
        };
        Ok(Self {
            players: stored.players,
            order: stored.order.thaw(),
            repeat: stored.repeat,
            seed: stored.seed,
            practice: stored.practice.into_iter().map(round).collect::<Result<_, _>>()?,
            conditions: stored.conditions.into_iter().map(round).collect::<Result<_, _>>()?,
            arrangement: stored.arrangement.thaw(),
            scripts: stored.scripts.thaw(),
            threshold: stored.threshold.thaw(),
            flow: stored.flow.thaw(),
            primary: stored.primary,
            content: stored.content,
            traces: stored.traces,
        })
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Order of plan::Order {
        Fixed,
        Shuffle,
        Latin,
    }
}

frozen! {
    #[derive(Default)]
    struct Arrangement of plan::Arrangement {
        groups: Vec<String>,
        block_by: Vec<String>,
        blocks: Vec<u32>,
        #[serde(default, skip_serializing_if = "is_default")]
        later_visits: u32,
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Script(Vec<Step>);

impl Frozen<script::Script> for Script {
    fn freeze(live: &script::Script) -> Self {
        Self(Frozen::freeze(&live.0))
    }

    fn thaw(self) -> script::Script {
        script::Script(self.0.thaw())
    }
}

frozen! {
    struct Step of script::Step {
        trigger: Trigger,
        for_ms: Option<u32>,
        settings: Vec<(String, String)>,
        freeze_ms: Option<u32>,
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Trigger of script::Trigger {
        At { ms: u32, every_ms: Option<u32> },
        On(deed: Deed),
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Deed of script::Deed {
        Fire,
        Jump,
        Reload,
        Hurt,
        Kill,
        Scope,
        Enemy,
    }
}

frozen! {
    struct Threshold of threshold::Threshold {
        setting: String,
        task: Task,
        method: Method,
        catch_pct: u32,
        #[serde(rename = "criterion_pct")]
        written_criterion_pct: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        practice_trials: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        feedback: bool,
    }
}

frozen! {
    #[serde(rename_all = "kebab-case")]
    enum Task of threshold::Task {
        TwoInterval,
        YesNo,
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Method of threshold::Method {
        Staircase(rule: Rule),
        Constant { values: Vec<f64>, repeats: u32 },
    }
}

frozen! {
    struct Rule of threshold::Rule {
        start: f64,
        steps: Vec<f64>,
        down: u32,
        up: u32,
        reversals: u32,
        max_trials: u32,
    }
}

frozen! {
    struct Flow of plan::Flow {
        consent: Option<String>,
        background: Vec<Question>,
        tutorial: bool,
        after_round: Vec<Question>,
        closing: Vec<Question>,
        debrief: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        disclosure: BTreeMap<String, Disclosure>,
        #[serde(default, skip_serializing_if = "is_default")]
        public: BTreeMap<String, bool>,
        #[serde(default, skip_serializing_if = "is_default")]
        after_block: Vec<Question>,
        #[serde(default, skip_serializing_if = "is_default")]
        details: BTreeMap<String, Details>,
        #[serde(default, skip_serializing_if = "is_default")]
        questionnaires: Vec<Questionnaire>,
        #[serde(default, skip_serializing_if = "is_default")]
        pages: Vec<Page>,
        #[serde(default, skip_serializing_if = "is_default")]
        language: Language,
        #[serde(default, skip_serializing_if = "is_default")]
        max_failed_checks: Option<u32>,
        #[serde(default, skip_serializing_if = "is_default")]
        screening: Option<Screening>,
        #[serde(default, skip_serializing_if = "is_default")]
        keys: Keys,
    }
}

frozen! {
    struct Question of question::Question {
        id: String,
        text: String,
        help: String,
        form: Form,
        required: bool,
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Form of question::Form {
        Scale { min: i32, labels: Vec<String> },
        Single(choices: Vec<String>),
        Multiple(choices: Vec<String>),
        Number { min: f64, max: f64 },
        Text,
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Disclosure of plan::Disclosure {
        Sensitive,
        Bands(starts: Vec<f64>),
    }
}

frozen! {
    #[derive(Default)]
    #[serde(default)]
    struct Details of plan::Details {
        slider: bool,
        #[serde(skip_serializing_if = "is_default")]
        step: Option<u32>,
        #[serde(skip_serializing_if = "is_default")]
        hides_number: bool,
        questionnaire: Option<usize>,
        subscale: Option<String>,
        reverse: bool,
        expect: Option<String>,
        #[serde(skip_serializing_if = "is_default")]
        tries: Option<u32>,
        #[serde(skip_serializing_if = "is_default")]
        eligible: Option<Accepted>,
        selection: Selection,
    }
}

frozen! {
    #[derive(Default)]
    #[serde(default)]
    struct Selection of plan::Selection {
        rounds: Vec<u32>,
        blocks: Vec<u32>,
        when: BTreeMap<String, Vec<String>>,
        #[serde(skip_serializing_if = "is_default")]
        ask_if: BTreeMap<String, Accepted>,
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Accepted of plan::Accepted {
        Among(answers: Vec<String>),
        Within { min: Option<f64>, max: Option<f64> },
    }
}

frozen! {
    struct Questionnaire of plan::Questionnaire {
        instructions: String,
        grid: bool,
        shuffle: bool,
    }
}

frozen! {
    struct Page of plan::Page {
        title: Option<String>,
        text: String,
        wait_s: u32,
        place: Place,
        selection: Selection,
    }
}

frozen! {
    #[serde(rename_all = "snake_case")]
    enum Place of plan::Place {
        BeforeBackground,
        BeforeTutorial,
        BeforePractice,
        AfterRound,
        AfterBlock,
        BeforeBlock,
        BeforeRound,
        BeforeClosing,
        BeforeDebrief,
        BeforeQuestion(id: String),
    }
}

frozen! {
    struct Language of language::Language {
        code: String,
        own: BTreeMap<String, String>,
    }
}

impl Default for Language {
    fn default() -> Self {
        Self { code: "en".into(), own: BTreeMap::new() }
    }
}

frozen! {
    struct Screening of plan::Screening {
        max_rtt_ms: Option<f64>,
        max_loss_pct: Option<f64>,
        min_fps: Option<f64>,
    }
}

/// The actions whose keys are not the usual ones.
pub(super) type Keys = BTreeMap<Action, Vec<String>>;

impl Frozen<keys::Bindings> for Keys {
    fn freeze(live: &keys::Bindings) -> Self {
        live.0.iter().map(|(action, keys)| (Action::freeze(action), keys.clone())).collect()
    }

    fn thaw(self) -> keys::Bindings {
        keys::Bindings(self.into_iter().map(|(action, keys)| (action.thaw(), keys)).collect())
    }
}

frozen! {
    #[derive(Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    enum Action of keys::Action {
        Left,
        Right,
        Jump,
        Crouch,
        Fire,
        Scope,
        Reload,
        NextWeapon,
        PreviousWeapon,
    }
}
