//! A group: the rounds that may be analysed together, reduced to one number for each metric, cell and session.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_shared::settings::Settings;
use snapback_shared::sim::mode::Mode;

use super::answers;
use super::delivery::Delivery;
use super::design::{Occasion, Role, distinct};
use super::grid::{Grid, Row};
use super::member::{Member, Rating};
use super::metric::{Metric, Played, Ratio, Source};
use super::provenance::Provenance;
use super::reliability::Reliability;
use super::variant::{Variant, VariantKey, comparable};
use crate::measures::{self, Rank};
use crate::plan::{Design, Disclosure, Selection, Span};
use crate::record::{AttemptRecord, Error, Person, Reader, comparable_id};
use crate::stats;
use crate::threshold::Estimate;

/// What rounds must share of their plans to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Variant(VariantKey),
    /// Under `--merge`, a digest of their factors.
    Factors(u64),
}

/// What rounds must share to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    basis: Basis,
    pub kind: PlayerKind,
    /// Whether the answers are made up.
    pub mock: bool,
    /// The seats, and whether one of the others is of the other kind. `None` when these are pooled.
    company: Option<(usize, bool)>,
    /// `None` when these are pooled.
    client: Option<ClientKind>,
}

impl Key {
    pub fn new(
        basis: Basis,
        kinds: &[PlayerKind],
        (seat, client): (usize, ClientKind),
        pool: bool,
        mock: bool,
    ) -> Self {
        let mixed = kinds.iter().any(|&kind| kind != kinds[seat]);
        let (company, client) = (!pool).then_some(((kinds.len(), mixed), client)).unzip();
        Self { basis, kind: kinds[seat], mock, company, client }
    }
}

/// One seat's part in one round that counts.
pub struct PlayerRound<'a> {
    pub label: &'a str,
    pub reader: &'a Reader,
    pub attempt: &'a AttemptRecord,
    pub seat: usize,
    pub person: &'a Person,
    pub played: Played<'a>,
}

/// What a group keeps of one session.
#[derive(Default)]
pub struct Session {
    pub label: String,
    pub members: Vec<Member>,
    /// Its group of `[between]`, in words.
    pub assigned: Option<String>,
    /// The condition that was played at each position, by its number within that group.
    pub order: BTreeMap<u32, u32>,
    /// In a threshold task, each with its cell.
    pub tracks: Vec<(usize, Estimate)>,
    /// Each metric's sums, by role and cell.
    cells: BTreeMap<(usize, usize), Vec<Ratio>>,
    /// Each main metric's sums, by role and position.
    positions: BTreeMap<(usize, u32), Vec<Ratio>>,
}

/// Rounds of one design, one kind of player and one kind of company.
pub struct Group {
    pub key: Key,
    /// The first variant's, like the roles.
    pub design: Design,
    pub provenance: Provenance,
    pub roles: Vec<Role>,
    pub metrics: Vec<Metric>,
    pub sessions: Vec<Session>,
    pub delivery: Delivery,
    pub variants: Vec<Variant>,
    pub reliability: Reliability,
    /// The covariate, as `q_ID`, if its tests are adjusted for one.
    pub covariate: Option<String>,
}

impl Group {
    /// An empty group, for sessions like this one.
    pub fn new(key: Key, reader: &Reader) -> Self {
        let design = comparable(&reader.design);
        let asked = design.flow.questions().map(|(_, question)| answers::occasion(&design.flow, question));
        let occasions = distinct(
            asked.chain([Span::Block, Span::Session].map(|span| Occasion(span, Selection::default()))),
        );
        Self {
            key,
            provenance: Provenance { consented: true, ..Provenance::default() },
            roles: Role::all(&design.conditions, &design.arrangement, &occasions),
            reliability: Reliability::default(),
            covariate: None,
            metrics: Vec::new(),
            variants: Vec::new(),
            sessions: Vec::new(),
            delivery: Delivery::default(),
            design,
        }
    }

    /// Where a variant is in the list. A new one is added, with those of its metrics that are new too.
    fn admit(&mut self, key: VariantKey, reader: &Reader) -> Result<usize, Error> {
        if let Some(index) = self.variants.iter().position(|variant| variant.key == key) {
            return Ok(index);
        }
        let variant = Variant::new(key, reader)?;
        let modes =
            distinct(variant.design.conditions.iter().map(|seats| Mode::of(&seats[0], &variant.content)));
        let mut metrics = Metric::all(&variant.design, &variant.content.weapons);
        metrics.retain(|metric| modes.iter().any(|mode| metric.needs.met_by(mode.rules())));
        metrics.retain(|metric| self.metrics.iter().all(|known| known.key != metric.key));
        if variant.design.varying().iter().any(|setting| setting.key == "updates") {
            for metric in metrics.iter_mut().filter(|metric| metric.is_cost_or_error()) {
                metric.rank = Rank::Main;
                metric.headline = metric.source != Source::Measure(measures::Key::entity_updates);
            }
        }
        self.metrics.extend(metrics);
        self.reliability.admit(&variant.design.flow);
        self.variants.push(variant);
        Ok(self.variants.len() - 1)
    }

    /// The group's role and cell for a seat in a variant's round with these settings.
    fn locate(&self, variant: usize, seat: usize, round: &[Settings]) -> Option<(usize, usize)> {
        let mut roles = self.variants[variant].roles.iter().enumerate();
        let (role, own, cell) =
            roles.find_map(|(index, role)| Some((index, role, role.cell(seat, round)?)))?;
        Some((role, self.roles[role].cell_like(own, cell)?))
    }

    /// The number of the group's condition that puts a seat in a cell. Where the plan lists several, it is the one
    /// that was `scheduled`; a variant that was merged in may have listed them in another order.
    fn condition_number(&self, seat: usize, (role, cell): (usize, usize), scheduled: Option<u32>) -> u32 {
        let conditions = &self.design.conditions;
        let fits =
            |&number: &u32| self.roles[role].cell(seat, &conditions[number as usize - 1]) == Some(cell);
        scheduled.into_iter().chain(1..=conditions.len() as u32).find(fits).unwrap_or(1)
    }

    /// Takes in a turn of this variant, and returns whether its settings are in any cell. A session's turns come together.
    pub fn add(&mut self, turn: &PlayerRound, key: VariantKey) -> Result<bool, Error> {
        let index = self.admit(key, turn.reader)?;
        let (round, seat) = self.variants[index].played(turn.attempt, turn.seat);
        let Some(place) = self.locate(index, seat, self.variants[index].planned(turn.attempt, &round)) else {
            return Ok(false);
        };
        let condition =
            self.condition_number(seat, place, (index == 0).then_some(turn.attempt.slot.condition));
        let variant = &mut self.variants[index];
        if variant.sessions.insert(turn.label.into()) {
            variant.plans.insert(turn.reader.plan_name.clone());
        }
        let rules = Mode::of(&round[seat], &variant.content).rules();
        let verdict = variant.judge(turn, &round, seat)?;
        self.delivery.add((turn.label, turn.attempt.round, turn.seat), place, &verdict);
        let first = self.session_of(turn).members.iter().all(|member| member.person.id != turn.person.id);
        self.reliability.add(&turn.played, first);
        self.provenance.versions.insert(turn.reader.release(turn.attempt));
        let value = |metric: &Metric| {
            let counts = metric.needs.met_by(rules) && (first || metric.occasion.0 != Span::Session);
            if counts { (metric.get)(&turn.played) } else { Ratio::default() }
        };
        let values: Vec<Ratio> = self.metrics.iter().map(value).collect();
        let main = self.metrics.iter().zip(&values).filter(|(metric, _)| metric.rank == Rank::Main);
        let main: Vec<Ratio> = main.map(|(_, &value)| value).collect();
        let ratings = if rules.hero { Vec::new() } else { self.ratings(turn, place, &values) };
        let of_a_group = (self.design.conditions.len() / self.design.arrangement.group_count()).max(1) as u32;
        let session = self.session_of(turn);
        session.order.insert(turn.attempt.round, (condition - 1) % of_a_group + 1);
        let is_new =
            |new: &&Estimate| session.tracks.iter().all(|(_, it)| it.track.condition != new.track.condition);
        let track = turn.played.track.filter(is_new);
        session.tracks.extend(track.map(|track| (place.1, track.clone())));
        accumulate(session.cells.entry(place).or_default(), &values);
        accumulate(session.positions.entry((place.0, turn.attempt.round)).or_default(), &main);
        match session.members.iter_mut().find(|member| member.person.id == turn.person.id) {
            Some(member) => member.ratings.extend(ratings),
            None => session.members.push(Member { ratings, ..Member::new(turn, place.0) }),
        }
        Ok(true)
    }

    /// The session of a turn, which is added if it is new.
    fn session_of(&mut self, turn: &PlayerRound) -> &mut Session {
        if self.sessions.last().is_none_or(|session| session.label != turn.label) {
            self.provenance.add(turn.reader);
            let Reader { design, header, .. } = turn.reader;
            let assigned = design.arrangement.groups.get(design.group_of(&header.schedule)).cloned();
            self.sessions.push(Session { label: turn.label.into(), assigned, ..Session::default() });
        }
        let last = self.sessions.len() - 1;
        &mut self.sessions[last]
    }

    /// Whether its players watched clips, and played nothing.
    pub fn only_watches(&self) -> bool {
        self.design.conditions.iter().all(|seats| seats[0].watched_track().is_some())
    }

    /// The versions of the rules that made its rounds.
    pub fn rules_versions(&self) -> BTreeSet<u32> {
        self.variants.iter().map(Variant::rules_version).collect()
    }

    fn ratings(&self, turn: &PlayerRound, place: (usize, usize), values: &[Ratio]) -> Vec<Rating> {
        let hidden_reference = self.is_hidden_reference(&turn.attempt.seats[turn.seat].settings);
        let rated = (0..values.len()).filter(|&metric| self.metrics[metric].is_rating());
        rated
            .filter_map(|metric| {
                Some(Rating { metric, place, hidden_reference, value: values[metric].value()? })
            })
            .collect()
    }

    /// Whether a round is the same as one that the plan declares the reference, but does not say so.
    pub fn is_hidden_reference(&self, settings: &Settings) -> bool {
        let declared = Settings { reference: true, ..settings.clone() };
        let mut seats = self.design.practice.iter().chain(&self.design.conditions).flatten();
        !settings.reference && seats.any(|seat| *seat == declared)
    }

    pub fn is_bots(&self) -> bool {
        self.key.kind == PlayerKind::Bot
    }

    /// Who its players are, in a few words.
    pub fn who(&self) -> String {
        let (own, other) = if self.is_bots() { ("bots", "people") } else { ("people", "bots") };
        let who = match self.key.company {
            None => format!("{own}, pooled"),
            Some((1, _)) if self.only_watches() => format!("{own} watching alone"),
            Some((1, _)) => format!("{own} playing alone"),
            Some((2, false)) => format!("pairs of {own}"),
            Some((2, true)) => {
                format!("{own} with a {} partner", if self.is_bots() { "human" } else { "bot" })
            }
            Some((seats, false)) => format!("{own} in groups of {seats}"),
            Some((seats, true)) => format!("{own} among {other}, in groups of {seats}"),
        };
        let who = if self.key.client == Some(ClientKind::Browser) { who + ", in a browser" } else { who };
        if self.key.mock { who + ", with made-up answers" } else { who }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.sessions.iter().flat_map(|session| &session.members)
    }

    /// Each different player, as they first came. An id that the researcher gave is one person's, in any case of its letters.
    pub fn people(&self) -> impl Iterator<Item = &Member> {
        let mut seen = BTreeSet::new();
        self.members().filter(move |Member { person, .. }| {
            !person.named || self.is_bots() || seen.insert(comparable_id(&person.id))
        })
    }

    pub fn head_count(&self) -> usize {
        self.people().count()
    }

    /// The roles that any of its sessions has.
    pub fn roles_played(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&role| self.sessions_in(role).count() > 0).collect()
    }

    /// The sessions in which one of the group's players had this role.
    pub fn sessions_in(&self, role: usize) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(move |session| session.cells.keys().any(|place| place.0 == role))
    }

    /// Whether a plan keeps the answers to any of these questions out of the report.
    pub fn is_sensitive<'a>(&self, mut ids: impl Iterator<Item = &'a str>) -> bool {
        ids.any(|id| self.provenance.guarded.get(id) == Some(&Disclosure::Sensitive))
    }

    /// Whether a metric is shown. Of what is asked once, nothing sensitive is.
    pub fn shows(&self, metric: &Metric) -> bool {
        metric.occasion.0 != Span::Session || !self.is_sensitive(metric.questions.iter().map(|id| &**id))
    }

    /// A session's value of the covariate: the mean of those who had a role.
    pub fn covariate_of(&self, session: &Session, role: usize) -> Option<f64> {
        let id = self.covariate.as_ref()?.strip_prefix("q_")?;
        stats::mean(
            session
                .members
                .iter()
                .filter(|member| member.role == role)
                .filter_map(|member| member.background(id)),
        )
    }

    /// A session's values of a metric, unless it played nothing in which that is asked.
    fn row<'a>(&self, session: &'a Session, role: usize, metric: usize) -> Option<Row<'a>> {
        let (whole, occasion) = (&self.roles[role], &self.metrics[metric].occasion);
        let (own, mut last) = (whole.on(occasion), None);
        let mut sums = vec![Ratio::default(); own.cell_count()];
        for (&(_, cell), values) in session.cells.range((role, 0)..(role + 1, 0)) {
            let Some(cell) = whole.cell_on(occasion, cell) else { continue };
            sums[*last.insert(cell)].add(values.get(metric).copied().unwrap_or_default());
        }
        Some(Row {
            label: &session.label,
            cells: sums.into_iter().map(Ratio::value).collect(),
            group: own.choice(last?).split_off(own.within()),
            covariate: self.covariate_of(session, role),
        })
    }

    /// A role's grid of each metric that has any value.
    pub fn grids(&self, role: usize) -> Vec<Grid<'_>> {
        let shown = self.metrics.iter().enumerate().filter(|(_, metric)| self.shows(metric));
        let grids = shown.filter_map(|(index, metric)| {
            let rows = self.sessions_in(role).filter_map(|session| self.row(session, role, index)).collect();
            Grid::new(self.roles[role].on(&metric.occasion), metric, rows, self.covariate.as_deref())
        });
        grids.collect()
    }

    /// Each session's positions and its values there, for a main metric.
    pub fn by_position(&self, role: usize, metric: &Metric) -> Vec<Vec<(f64, f64)>> {
        let main = self.metrics.iter().filter(|other| other.rank == Rank::Main);
        let index = main.take_while(|&other| !std::ptr::eq(other, metric)).count();
        let points = |session: &Session| {
            let own = session.positions.iter().filter(|(place, _)| place.0 == role);
            own.filter_map(|(place, sums)| Some((f64::from(place.1), sums.get(index)?.value()?))).collect()
        };
        self.sessions_in(role).map(points).collect()
    }
}

fn accumulate(sums: &mut Vec<Ratio>, values: &[Ratio]) {
    sums.resize(values.len(), Ratio::default());
    sums.iter_mut().zip(values).for_each(|(sum, &value)| sum.add(value));
}
