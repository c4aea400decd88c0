//! A group: the rounds that may be analysed together, reduced to one number for each metric, cell and player.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::{Error, Reader};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::settings::Settings;
use snapback_shared::sim::mode::Mode;
use snapback_study::measures::{Rank, Topic};
use snapback_study::plan::{Design, Disclosure, Span};

use super::background::{self, Background};
use super::delivery::Delivery;
use super::design::{Occasion, Place, Role, distinct, is_hidden_reference};
use super::fairness::Fairness;
use super::grid::{Grid, Player, Row};
use super::group_key::Key;
use super::member::{Member, PlayerRound, Rating, Rounds};
use super::metric::{Metric, Played, Ratio};
use super::practice::ByPosition;
use super::provenance::Provenance;
use super::reliability::Reliability;
use super::session::Session;
use super::treatments::Treatments;
use super::unit::Unit;
use super::variant::{Judged, Variant, VariantKey};
use super::words::Words;
use super::{amendments, answers, mixture, range};

/// Rounds of one design, one kind of player and one kind of company.
pub(super) struct Group {
    pub key: Key,
    /// Whether another group differs from it only in its run.
    pub is_one_of_several_runs: bool,
    /// The first variant's, like the roles.
    pub design: Design,
    pub provenance: Provenance,
    pub roles: Vec<Role>,
    pub metrics: Vec<Metric>,
    pub sessions: Vec<Session>,
    pub delivery: Delivery,
    pub treatments: Treatments,
    pub fairness: Fairness,
    pub variants: Vec<Variant>,
    pub reliability: Reliability,
    /// Where each seat of each condition that was played belongs, as the export names them: by `plan_id`, `condition` and `seat`.
    pub places: BTreeMap<(String, u32, usize), Place>,
    /// The background answers that are in its tests.
    pub background: Background,
    /// Its roles with the factors of those. Grids have these.
    pub tested_roles: Vec<Role>,
}

impl Group {
    /// An empty group, for sessions like this one.
    pub(super) fn new(key: Key, reader: &Reader) -> Self {
        let design = reader.design.comparable();
        let asked = design.flow.questions().map(|(_, question)| answers::occasion(&design.flow, question));
        let occasions = distinct(asked.chain([Span::Block, Span::Session].map(Occasion::every)));
        Self {
            key,
            is_one_of_several_runs: false,
            provenance: Provenance { consented: true, ..Provenance::default() },
            roles: Role::of(&design, &occasions),
            reliability: Reliability::default(),
            background: Background::default(),
            tested_roles: Vec::new(),
            places: BTreeMap::new(),
            metrics: Vec::new(),
            variants: Vec::new(),
            sessions: Vec::new(),
            delivery: Delivery::default(),
            treatments: Treatments::default(),
            fairness: Fairness::default(),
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
            mixture::check_mergeable(&known.design, &variant.design)?;
        }
        let mut metrics = Metric::of_design(&variant.design, &variant.content);
        metrics.retain(|metric| self.metrics.iter().all(|known| known.key != metric.key));
        self.metrics.extend(metrics);
        self.reliability.admit(&variant.design.flow);
        self.variants.push(variant);
        Ok(self.variants.len() - 1)
    }

    /// The group's role and cell for a seat in a variant's round with these settings.
    fn locate(&self, variant: usize, seat: usize, round: &[Settings]) -> Option<Place> {
        let mut roles = self.variants[variant].roles.iter().enumerate();
        let (role, own, cell) =
            roles.find_map(|(index, role)| Some((index, role, role.cell(seat, round)?)))?;
        Some(Place { role, cell: self.roles[role].cell_like(own, cell)? })
    }

    /// The number of the condition that puts a seat in a cell, within its kind of session. Where the plan lists
    /// several, it is the one that was `scheduled`; a variant that was merged in may have listed them in another order.
    fn condition_number(&self, seat: usize, place: Place, scheduled: Option<u32>) -> u32 {
        let Place { role, cell } = place;
        let conditions = &self.design.conditions;
        let fits =
            |&number: &u32| self.roles[role].cell(seat, &conditions[number as usize - 1]) == Some(cell);
        let number = scheduled.into_iter().chain(1..=conditions.len() as u32).find(fits).unwrap_or(1);
        let of_a_group = (conditions.len() / self.design.arrangement.kind_count()).max(1) as u32;
        (number - 1) % of_a_group + 1
    }

    /// Takes in a player's round of this variant, and returns whether its settings are in any cell. A session's rounds
    /// come together.
    pub(super) fn add(&mut self, player_round: &PlayerRound, key: VariantKey) -> Result<bool, Error> {
        let PlayerRound { label, reader, attempt, person, shots, track, .. } = *player_round;
        let index = self.admit(key, reader)?;
        let (round, seat) = self.variants[index].played(attempt, player_round.seat);
        let Some(place) = self.locate(index, seat, self.variants[index].planned(attempt, &round)) else {
            return Ok(false);
        };
        let condition = self.condition_number(seat, place, (index == 0).then_some(attempt.slot.condition));
        self.places
            .insert((player_round.plan_id.into(), attempt.slot.condition, player_round.seat + 1), place);
        let variant = &mut self.variants[index];
        if variant.sessions.insert(label.into()) {
            variant.plans.insert(reader.plan_name.clone());
        }
        let rules = Mode::of(&round[seat], &variant.content).rules();
        let measures = amendments::measures(reader, &variant.content, attempt, player_round.seat, shots)?;
        let Judged { verdict, treatments, adapted } = variant.judge(player_round, &round, seat)?;
        self.delivery.add(player_round, place, &verdict);
        self.treatments.add(place, treatments);
        self.treatments.add_adapted(adapted);
        self.treatments.add_stalls(place, &measures);
        self.fairness.add(player_round, &self.design);
        if let Some(length_s) = variant.manipulation.trace_length_s(&round[seat]) {
            let reach_s = measures.wait_s.unwrap_or(0.0) + measures.elapsed_s().unwrap_or(0.0);
            self.treatments.add_trace(&round[seat].trace, reach_s, length_s);
        }
        if let Some(length_s) = variant.manipulation.frame_trace_length_s(&round[seat]) {
            self.treatments.add_trace(
                &round[seat].frame_trace,
                measures.elapsed_s().unwrap_or(0.0),
                length_s,
            );
        }
        self.provenance.versions.insert(reader.release(attempt));
        let played = Played {
            measures: &measures,
            outcome: attempt.outcome,
            shots,
            track,
            answers: player_round.answers(),
        };
        let first = self.session_of(player_round).members.iter().all(|member| member.person.id != person.id);
        self.add_scores(&played, place, first);
        let value = |metric: &Metric| {
            let counts =
                metric.needs.met_by(rules, &round[seat]) && (first || metric.occasion.span != Span::Session);
            if counts { (metric.get)(&played) } else { Ratio::default() }
        };
        let values: Vec<Ratio> = self.metrics.iter().map(value).collect();
        let main = self.metrics.iter().zip(&values).filter(|(metric, _)| metric.rank == Rank::Main);
        let main: Vec<Ratio> = main.map(|(_, &value)| value).collect();
        let ratings = if rules.hero { Vec::new() } else { self.ratings(player_round, place, &values) };
        let session = self.session_of(player_round);
        session.kind = mixture::kind_of_session(player_round, index);
        session.order.insert(attempt.round, condition);
        if let Some(estimate) = track {
            session.add_track(place.cell, estimate);
        }
        if first {
            session.members.push(Member::new(player_round, place.role));
        }
        if let Some(member) = session.members.iter_mut().find(|member| member.person.id == person.id) {
            member.add(place.cell, &values, verdict.is_flagged());
            member.positions.insert(attempt.round, main);
            member.ratings.extend(ratings);
        }
        Ok(true)
    }

    /// Takes in a round's answers to the items of subscales. It may be the player's `first`.
    fn add_scores(&mut self, played: &Played, place: Place, first: bool) {
        let role = &self.roles[place.role];
        let flow = &self.design.flow;
        self.reliability.add(played, first, |item| {
            let occasion =
                flow.question(item).map_or(Occasion::every_round(), |it| answers::occasion(flow, it));
            Place { cell: role.cell_on(&occasion, place.cell).unwrap_or(place.cell), ..place }
        });
    }

    /// The session of a player's round, which is added if it is new.
    fn session_of(&mut self, player_round: &PlayerRound) -> &mut Session {
        if self.sessions.last().is_none_or(|session| session.label != player_round.label) {
            self.provenance.add(player_round.reader);
            self.sessions.push(Session::new(player_round.label, player_round.reader));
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

    fn ratings(&self, player_round: &PlayerRound, place: Place, values: &[Ratio]) -> Vec<Rating> {
        let hidden_reference =
            is_hidden_reference(&self.design, &player_round.attempt.seats[player_round.seat].settings);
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
        let who = self.key.who(self.only_watches());
        if !self.is_one_of_several_runs {
            return who;
        }
        let simulations = self.sessions.iter().flat_map(|session| &session.simulation).collect();
        format!("{who}, {}", self.key.run.words(&simulations))
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Member> {
        self.sessions.iter().flat_map(|session| &session.members)
    }

    /// Each different player, as they first came.
    pub(super) fn people(&self) -> impl Iterator<Item = &Member> {
        let mut seen = BTreeSet::new();
        let mut members: Vec<&Member> = self.members().collect();
        members.sort_by_key(|member| member.visit);
        members.into_iter().filter(move |member| seen.insert(&member.identity))
    }

    /// Its units of analysis, with their players who had this role.
    pub(super) fn units(&self, role: usize) -> Vec<Unit<'_>> {
        Unit::all(self.members().filter(|member| member.role == role))
    }

    /// Puts into its tests those of these background answers in which its sessions differ. All its sessions must be in by now.
    pub(super) fn test_with(&mut self, background: &Background) {
        self.background = background.varying_in(self);
        let split = |(index, role): (usize, &Role)| {
            role.split_by(&self.background.factors_among(&self.units(index), &self.design.flow))
        };
        self.tested_roles = self.roles.iter().enumerate().map(split).collect();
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

    /// Whether a metric is shown. Of what is asked once, nothing sensitive is, and nothing that cannot be compared.
    pub(super) fn shows(&self, metric: &Metric) -> bool {
        let is_compared = self.design.arrangement.kind_count() > 1 || !self.background.factors.is_empty();
        metric.occasion.span != Span::Session
            || is_compared && !self.is_sensitive(metric.questions.iter().map(|id| &**id))
    }

    /// Whether single people's values of a metric, with their background answers, may be written out. Those of a question that is
    /// sensitive, has bands or has `public = false` may not.
    pub(super) fn shows_each_value(&self, metric: &Metric) -> bool {
        let background: Vec<&str> =
            self.background.columns().filter_map(|column| column.strip_prefix("q_")).collect();
        let subscales = self.design.flow.subscales();
        let items = subscales
            .iter()
            .filter(|it| background.contains(&&*it.name))
            .flat_map(|it| &it.items)
            .map(|(id, _)| &**id);
        let mut ids = metric.questions.iter().map(|id| &**id).chain(background.iter().copied()).chain(items);
        !ids.any(|id| self.provenance.guarded.contains_key(id) || self.provenance.private.contains(id))
    }

    /// The values of a metric of those of a unit's players who met a cell in which it is taken.
    fn row<'a>(&self, unit: &Unit<'a>, role: usize, index: usize, rounds: Rounds) -> Option<Row<'a>> {
        let whole = &self.roles[role];
        let metric = &self.metrics[index];
        let own = self.tested_roles[role].on(&metric.occasion);
        let further = &self.tested_roles[role].factors[whole.factors.len()..];
        let place =
            |cell: usize| background::split_cell(whole.cell_on(&metric.occasion, cell)?, unit, further);
        // Such a value is about all of a cell's rounds together, and cannot be had without one of them.
        let spans_rounds = metric.occasion.span != Span::Round || metric.topic == Topic::Thresholds;
        let mut players = Vec::new();
        let mut group = None;
        for person in unit.people.iter().filter(|person| self.background.places(person)) {
            let met = person
                .0
                .iter()
                .flat_map(|member| &member.cells)
                .filter_map(|(&cell, it)| Some((place(cell)?, it)));
            let mut sums = vec![Ratio::default(); own.cell_count()];
            for (cell, values) in met.clone() {
                sums[cell].add(values.of(index, rounds));
            }
            if spans_rounds && rounds == Rounds::Unflagged {
                for (cell, _) in met.clone().filter(|(_, values)| values.has_flagged()) {
                    sums[cell] = Ratio::default();
                }
            }
            // Whoever was not asked a follow-up lacks nothing.
            let was_asked = !metric.is_follow_up || sums.iter().any(|sum| sum.value().is_some());
            if let Some((cell, _)) = met.clone().next().filter(|_| was_asked) {
                group = Some(own.group_of(cell));
                players.push(Player {
                    id: person.id(),
                    sums,
                    covariates: self.background.covariates_of(person),
                });
            }
        }
        Some(Row { label: unit.label, group: group?, players })
    }

    /// A role's grid of each metric that has any value in these rounds.
    pub(super) fn grids(&self, role: usize, rounds: Rounds) -> Vec<Grid<'_>> {
        let shown = self.metrics.iter().enumerate().filter(|(_, metric)| self.shows(metric));
        let units = self.units(role);
        let grids = shown.filter_map(|(index, metric)| {
            let rows = units.iter().filter_map(|unit| self.row(unit, role, index, rounds));
            Grid::new(
                self.tested_roles[role].on(&metric.occasion),
                metric,
                rows.collect(),
                &self.background.covariates,
            )
        });
        let mut grids: Vec<Grid> = grids.collect();
        range::withhold_biased_times(&mut grids);
        grids
    }

    /// Each session's players' sums of a main metric, by position. Later visits are of the same people, and are left out.
    pub(super) fn by_position(&self, role: usize, metric: &Metric) -> ByPosition {
        let main = self.metrics.iter().filter(|other| other.rank == Rank::Main);
        let index = main.take_while(|&other| !std::ptr::eq(other, metric)).count();
        let of_player = |member: &Member| {
            let sums =
                member.positions.iter().filter_map(|(&position, sums)| Some((position, *sums.get(index)?)));
            sums.filter(|(_, sum)| sum.value().is_some()).collect()
        };
        let first_visits = self.sessions_in(role).filter(|session| session.visit == 0);
        first_visits.map(|session| session.members_in(role).map(of_player).collect()).collect()
    }
}
