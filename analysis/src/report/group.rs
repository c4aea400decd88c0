//! A group: the rounds that may be analysed together, reduced to one number for each metric, cell and player.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_shared::settings::Settings;
use snapback_shared::sim::mode::Mode;
use snapback_study::entries::{Person, Survey, comparable_id};
use snapback_study::measures::{self, Rank, ShotRow, Topic};
use snapback_study::plan::{Design, Disclosure, Order, Selection, Span};
use snapback_study::procedure::Completeness;

use super::delivery::Delivery;
use super::design::{Occasion, Role, distinct, is_hidden_reference};
use super::grid::{Grid, Player, Row};
use super::member::{Member, Rating, Rounds};
use super::metric::{Metric, Played, Ratio, Source};
use super::practice::Course;
use super::provenance::Provenance;
use super::reliability::Reliability;
use super::treatments::Treatments;
use super::variant::{Variant, VariantKey, comparable};
use super::words::Words;
use super::{amendments, answers, mixture, range};
use crate::threshold::Estimate;

/// What rounds must share of their plans to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    Variant(VariantKey),
    /// Under `--merge`, a digest of their factors.
    Factors(u64),
}

/// What a session's people played in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clients {
    Native,
    Browser,
    Both,
}

impl Clients {
    pub(super) fn of(kinds: &BTreeSet<ClientKind>) -> Self {
        if !kinds.contains(&ClientKind::Browser) {
            Self::Native
        } else if kinds.len() == 1 {
            Self::Browser
        } else {
            Self::Both
        }
    }
}

/// What rounds must share to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    basis: Basis,
    pub kind: PlayerKind,
    /// Whether the answers are made up.
    pub mock: bool,
    /// The seats, and whether one of the others is of the other kind. `None` when these are pooled.
    company: Option<(usize, bool)>,
    /// `None` when these are pooled, and for bots.
    clients: Option<Clients>,
}

impl Key {
    /// For a seat among players of these `kinds`. With no `clients`, those and the company are pooled.
    pub(super) fn new(
        basis: Basis,
        kinds: &[PlayerKind],
        seat: usize,
        clients: Option<Clients>,
        mock: bool,
    ) -> Self {
        let kind = kinds[seat];
        let mixed = kinds.iter().any(|&other| other != kind);
        let company = clients.map(|_| (kinds.len(), mixed));
        Self { basis, kind, mock, company, clients: clients.filter(|_| kind == PlayerKind::Human) }
    }
}

/// What tells one player from all others. An id that a person gave is theirs in every session, in any case of its letters.
pub(super) fn identity(session: &str, person: &Person) -> String {
    if person.named && person.kind == PlayerKind::Human {
        comparable_id(&person.id)
    } else {
        format!("{session}/{}", person.id)
    }
}

/// One seat's part in one round that counts.
pub(super) struct PlayerRound<'a> {
    pub label: &'a str,
    pub reader: &'a Reader,
    pub attempt: &'a AttemptRecord,
    pub seat: usize,
    pub person: &'a Person,
    pub shots: &'a [ShotRow],
    pub snap_backs: usize,
    /// In a threshold task, the track that it is an interval of.
    pub track: Option<&'a Estimate>,
}

impl<'a> PlayerRound<'a> {
    /// Question ids and the answers given: after this round, and before and after all.
    fn answers(&self) -> Vec<(&'a str, &'a str)> {
        let own = self.reader.answers.iter().map(|given| &given.answer).filter(|answer| {
            let is_of_another_round = matches!(answer.survey, Survey::Round(id) if id != self.attempt.id);
            !is_of_another_round && answer.participant == self.person.id
        });
        own.filter_map(|answer| Some((&*answer.question, answer.value.as_deref()?))).collect()
    }
}

/// What a group keeps of one session.
#[derive(Default)]
pub(super) struct Session {
    pub label: String,
    pub members: Vec<Member>,
    /// Its group of `[between]`, in words.
    pub assigned: Option<String>,
    /// See [`mixture::kind_of_session`].
    pub kind: String,
    /// Its row of the Williams square, if it had one.
    pub row: Option<u32>,
    /// Whether the same people played all its rounds.
    was_played_whole: bool,
    /// How many those are, unless that depends on the answers.
    planned_rounds: Option<usize>,
    /// The condition that was played at each position, by its number within that group.
    pub order: BTreeMap<u32, u32>,
    /// In a threshold task, each with its cell.
    pub tracks: Vec<(usize, Estimate)>,
}

impl Session {
    fn new(label: &str, reader: &Reader) -> Self {
        let Reader { design, header, .. } = reader;
        let rows = design.arrangement.rows(design.conditions.len());
        let row = header.row.unwrap_or(1).saturating_sub(1) % rows + 1;
        Self {
            label: label.into(),
            assigned: design.arrangement.groups.get(design.group_of(&header.schedule)).cloned(),
            row: (design.order == Order::Latin).then_some(row),
            was_played_whole: reader.completeness() == Completeness::Complete,
            planned_rounds: design.threshold.is_none().then(|| header.counted_slots().count()),
            ..Self::default()
        }
    }

    /// Whether all its rounds count for one of its players.
    pub(super) fn is_complete(&self) -> bool {
        match self.planned_rounds {
            Some(planned) => self.members.iter().any(|member| member.positions.len() == planned),
            None => self.was_played_whole,
        }
    }

    /// Those of its players who had a role.
    pub(super) fn members_in(&self, role: usize) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.role == role)
    }
}

/// Rounds of one design, one kind of player and one kind of company.
pub(super) struct Group {
    pub key: Key,
    /// The first variant's, like the roles.
    pub design: Design,
    pub provenance: Provenance,
    pub roles: Vec<Role>,
    pub metrics: Vec<Metric>,
    pub sessions: Vec<Session>,
    pub delivery: Delivery,
    pub treatments: Treatments,
    pub variants: Vec<Variant>,
    pub reliability: Reliability,
    /// The covariate, as `q_ID`, if its tests are adjusted for one.
    pub covariate: Option<String>,
}

impl Group {
    /// An empty group, for sessions like this one.
    pub(super) fn new(key: Key, reader: &Reader) -> Self {
        let design = comparable(&reader.design);
        let asked = design.flow.questions().map(|(_, question)| answers::occasion(&design.flow, question));
        let occasions = distinct(
            asked.chain([Span::Block, Span::Session].map(|span| Occasion(span, Selection::default()))),
        );
        Self {
            key,
            provenance: Provenance { consented: true, ..Provenance::default() },
            roles: Role::of(&design, &occasions),
            reliability: Reliability::default(),
            covariate: None,
            metrics: Vec::new(),
            variants: Vec::new(),
            sessions: Vec::new(),
            delivery: Delivery::default(),
            treatments: Treatments::default(),
            design,
        }
    }

    /// Where a variant is in the list. A new one is added, with those of its metrics that are new too.
    fn admit(&mut self, key: VariantKey, reader: &Reader) -> Result<usize, Error> {
        if let Some(index) = self.variants.iter().position(|variant| variant.key == key) {
            return Ok(index);
        }
        let variant = Variant::new(key, reader)?;
        for known in &self.variants {
            mixture::check_scales(&known.design.flow, &variant.design.flow)?;
        }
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
    pub(super) fn add(&mut self, turn: &PlayerRound, key: VariantKey) -> Result<bool, Error> {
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
        let measures =
            amendments::measures(turn.reader, &variant.content, turn.attempt, turn.seat, turn.shots)?;
        let (verdict, treatments) = variant.judge(turn, &round, seat)?;
        self.delivery.add((turn.label, turn.attempt.round, turn.seat), place, &verdict);
        self.treatments.add(place, treatments);
        if let Some(length_s) = variant.manipulation.trace_length_s(&round[seat]) {
            let reach_s = measures.wait_s.unwrap_or(0.0) + measures.played_s.unwrap_or(0.0);
            self.treatments.add_trace(&round[seat].trace, reach_s, length_s);
        }
        self.provenance.versions.insert(turn.reader.release(turn.attempt));
        let played = Played {
            measures: &measures,
            outcome: turn.attempt.outcome,
            shots: turn.shots,
            track: turn.track,
            answers: turn.answers(),
        };
        let first = self.session_of(turn).members.iter().all(|member| member.person.id != turn.person.id);
        let (role, flow) = (&self.roles[place.0], &self.design.flow);
        self.reliability.add(&played, first, |item| {
            let occasion =
                flow.question(item).map_or(Occasion::every_round(), |it| answers::occasion(flow, it));
            (place.0, role.cell_on(&occasion, place.1).unwrap_or(place.1))
        });
        let value = |metric: &Metric| {
            let counts = metric.needs.met_by(rules) && (first || metric.occasion.0 != Span::Session);
            if counts { (metric.get)(&played) } else { Ratio::default() }
        };
        let values: Vec<Ratio> = self.metrics.iter().map(value).collect();
        let main = self.metrics.iter().zip(&values).filter(|(metric, _)| metric.rank == Rank::Main);
        let main: Vec<Ratio> = main.map(|(_, &value)| value).collect();
        let ratings = if rules.hero { Vec::new() } else { self.ratings(turn, place, &values) };
        let of_a_group = (self.design.conditions.len() / self.design.arrangement.group_count()).max(1) as u32;
        let session = self.session_of(turn);
        session.kind = mixture::kind_of_session(turn, index);
        session.order.insert(turn.attempt.round, (condition - 1) % of_a_group + 1);
        let is_new =
            |new: &&Estimate| session.tracks.iter().all(|(_, it)| it.track.condition != new.track.condition);
        let track = turn.track.filter(is_new);
        session.tracks.extend(track.map(|track| (place.1, track.clone())));
        if first {
            session.members.push(Member::new(turn, &played, place.0));
        }
        if let Some(member) = session.members.iter_mut().find(|member| member.person.id == turn.person.id) {
            member.add(place.1, &values, verdict.is_flagged());
            member.positions.insert(turn.attempt.round, main);
            member.ratings.extend(ratings);
        }
        Ok(true)
    }

    /// The session of a turn, which is added if it is new.
    fn session_of(&mut self, turn: &PlayerRound) -> &mut Session {
        if self.sessions.last().is_none_or(|session| session.label != turn.label) {
            self.provenance.add(turn.reader);
            self.sessions.push(Session::new(turn.label, turn.reader));
        }
        let last = self.sessions.len() - 1;
        &mut self.sessions[last]
    }

    /// How its settings are named.
    pub(super) fn words(&self) -> Words {
        Words::of(&self.design.conditions)
    }

    /// Whether its players watched clips, and played nothing.
    pub(super) fn only_watches(&self) -> bool {
        self.design.conditions.iter().all(|seats| seats[0].watched_track().is_some())
    }

    /// The versions of the rules that made its rounds.
    pub(super) fn rules_versions(&self) -> BTreeSet<u32> {
        self.variants.iter().map(Variant::rules_version).collect()
    }

    fn ratings(&self, turn: &PlayerRound, place: (usize, usize), values: &[Ratio]) -> Vec<Rating> {
        let hidden_reference = is_hidden_reference(&self.design, &turn.attempt.seats[turn.seat].settings);
        let rated = (0..values.len()).filter(|&metric| self.metrics[metric].is_rating());
        rated
            .filter_map(|metric| {
                Some(Rating { metric, place, hidden_reference, value: values[metric].value()? })
            })
            .collect()
    }

    pub(super) fn is_bots(&self) -> bool {
        self.key.kind == PlayerKind::Bot
    }

    /// Who its players are, in a few words.
    pub(super) fn who(&self) -> String {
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
        let who = match self.key.clients {
            Some(Clients::Browser) => who + ", in a browser",
            Some(Clients::Both) => who + ", partly in a browser",
            Some(Clients::Native) | None => who,
        };
        if self.key.mock { who + ", with made-up answers" } else { who }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Member> {
        self.sessions.iter().flat_map(|session| &session.members)
    }

    /// Each different player, as they first came.
    pub(super) fn people(&self) -> impl Iterator<Item = &Member> {
        let mut seen = BTreeSet::new();
        let all =
            self.sessions.iter().flat_map(|session| session.members.iter().map(move |it| (session, it)));
        all.filter(move |(session, member)| seen.insert(identity(&session.label, &member.person)))
            .map(|it| it.1)
    }

    /// What its players are called.
    pub(super) fn noun(&self) -> &'static str {
        if self.is_bots() { "bot" } else { "participant" }
    }

    pub(super) fn head_count(&self) -> usize {
        self.people().count()
    }

    /// The roles that any of its sessions has.
    pub(super) fn roles_played(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&role| self.sessions_in(role).count() > 0).collect()
    }

    /// The sessions in which one of the group's players had this role.
    pub(super) fn sessions_in(&self, role: usize) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(move |session| session.members_in(role).next().is_some())
    }

    /// Whether a plan keeps the answers to any of these questions out of the report.
    pub(super) fn is_sensitive<'a>(&self, mut ids: impl Iterator<Item = &'a str>) -> bool {
        ids.any(|id| self.provenance.guarded.get(id) == Some(&Disclosure::Sensitive))
    }

    /// Whether a metric is shown. Of what is asked once, nothing sensitive is.
    pub(super) fn shows(&self, metric: &Metric) -> bool {
        metric.occasion.0 != Span::Session || !self.is_sensitive(metric.questions.iter().map(|id| &**id))
    }

    /// A player's value of the covariate.
    pub(super) fn covariate_of(&self, member: &Member) -> Option<f64> {
        member.background(self.covariate.as_ref()?.strip_prefix("q_")?)
    }

    /// The values of a metric of those of a session's players who met a cell in which it is taken.
    fn row<'a>(&self, session: &'a Session, role: usize, index: usize, rounds: Rounds) -> Option<Row<'a>> {
        let (whole, metric) = (&self.roles[role], &self.metrics[index]);
        let own = whole.on(&metric.occasion);
        // Such a value is about all of a cell's rounds together, and cannot be had without one of them.
        let spans_rounds = metric.occasion.0 != Span::Round || metric.topic == Topic::Thresholds;
        let (mut players, mut group) = (Vec::new(), None);
        for member in session.members_in(role) {
            let met = member
                .cells
                .iter()
                .filter_map(|(&cell, it)| Some((whole.cell_on(&metric.occasion, cell)?, it)));
            let mut sums = vec![Ratio::default(); own.cell_count()];
            for (cell, values) in met.clone() {
                sums[cell].add(values.of(index, rounds));
                group = Some(own.group_of(cell));
            }
            if spans_rounds && rounds == Rounds::Unflagged {
                for (cell, _) in met.clone().filter(|(_, values)| values.has_flagged()) {
                    sums[cell] = Ratio::default();
                }
            }
            if met.count() > 0 {
                players.push(Player { id: &member.person.id, sums, covariate: self.covariate_of(member) });
            }
        }
        Some(Row { label: &session.label, group: group?, players })
    }

    /// A role's grid of each metric that has any value in these rounds.
    pub(super) fn grids(&self, role: usize, rounds: Rounds) -> Vec<Grid<'_>> {
        let shown = self.metrics.iter().enumerate().filter(|(_, metric)| self.shows(metric));
        let grids = shown.filter_map(|(index, metric)| {
            let rows = self.sessions_in(role).filter_map(|session| self.row(session, role, index, rounds));
            Grid::new(
                self.roles[role].on(&metric.occasion),
                metric,
                rows.collect(),
                self.covariate.as_deref(),
            )
        });
        let mut grids: Vec<Grid> = grids.collect();
        range::withhold_biased_times(&mut grids);
        grids
    }

    /// Each session's players' sums of a main metric, by position.
    pub(super) fn by_position(&self, role: usize, metric: &Metric) -> Course {
        let main = self.metrics.iter().filter(|other| other.rank == Rank::Main);
        let index = main.take_while(|&other| !std::ptr::eq(other, metric)).count();
        let of_player = |member: &Member| {
            let sums =
                member.positions.iter().filter_map(|(&position, sums)| Some((position, *sums.get(index)?)));
            sums.filter(|(_, sum)| sum.value().is_some()).collect()
        };
        self.sessions_in(role).map(|session| session.members_in(role).map(of_player).collect()).collect()
    }
}
