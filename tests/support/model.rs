//! Small random programs without variables, and their meaning world by world.

use fastrand::Rng;

pub(crate) const ATOMS: usize = 9;
/// Atoms may depend on each other in a circle, but never through a negation, within a stratum.
const STRATUM: usize = 3;

/// An atom, and whether it is to hold.
pub(crate) type Literal = (usize, bool);

/// For each clause, the position of the head that it takes.
pub(crate) type Picks = Vec<Option<usize>>;

pub(crate) struct Clause {
    pub(crate) heads: Vec<usize>,
    pub(crate) weight: Weight,
    inhibits: bool,
    body: Vec<Literal>,
}

#[derive(PartialEq)]
pub(crate) enum Weight {
    Certain,
    Chances(Vec<f64>),
    Decision,
}

pub(crate) struct Model {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) evidence: Vec<Literal>,
}

/// What a model may have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    pub(crate) decisions: usize,
    pub(crate) negated_heads: bool,
    /// Bodies have one positive atom at most, and a decision has one head.
    pub(crate) is_linear: bool,
}

pub(crate) fn literal(rng: &mut Rng) -> Literal {
    (rng.usize(..ATOMS), rng.bool())
}

pub(crate) fn written((atom, holds): Literal) -> String {
    format!("{}a{atom}", if holds { "" } else { "\\+" })
}

impl Model {
    pub(crate) fn random(rng: &mut Rng, features: Features) -> Self {
        let clauses = (0..12).map(|index| Clause::random(rng, index, features)).collect();
        Self { clauses, evidence: (0..rng.usize(..3)).map(|_| literal(rng)).collect() }
    }

    /// Each clause is on the line of its position, counted from 1.
    pub(crate) fn text(&self) -> String {
        let evidence = self.evidence.iter().map(|it| format!("evidence({}).\n", written(*it)));
        let statements = self.clauses.iter().map(Clause::text).chain(evidence);
        statements.collect::<String>() + ":- unknown(fail).\n"
    }

    /// Each way for the clauses to go, with the product of its chances.
    pub(crate) fn worlds(&self) -> Vec<(Picks, f64)> {
        self.clauses.iter().fold(vec![(Vec::new(), 1.0)], |worlds, clause| {
            let extended = worlds.iter().flat_map(|(picks, weight)| {
                let extend = move |(way, own)| ([&picks[..], &[way]].concat(), weight * own);
                clause.ways().into_iter().map(extend)
            });
            extended.collect()
        })
    }

    /// The least model, in which the atoms of `set` have no clauses but the given truth.
    pub(crate) fn truth(&self, picks: &Picks, set: &[Literal]) -> [bool; ATOMS] {
        let mut truth = [false; ATOMS];
        for stratum in 0..ATOMS / STRATUM {
            for atom in (0..STRATUM * STRATUM).map(|it| stratum * STRATUM + it % STRATUM) {
                let fires = |inhibits| {
                    self.clauses.iter().zip(picks).any(|(clause, pick)| {
                        let is_own = pick.is_some_and(|it| clause.heads[it] == atom);
                        is_own && clause.inhibits == inhibits && clause.is_active(&truth)
                    })
                };
                let forced = set.iter().find(|it| it.0 == atom).map(|it| it.1);
                truth[atom] = forced.unwrap_or_else(|| fires(false) && !fires(true));
            }
        }
        truth
    }

    /// The worlds that agree with the evidence, each with its least model.
    pub(crate) fn observed_worlds(&self) -> Vec<(Picks, f64, [bool; ATOMS])> {
        let all = self.worlds().into_iter().map(|(picks, weight)| {
            let truth = self.truth(&picks, &[]);
            (picks, weight, truth)
        });
        all.filter(|it| self.evidence.iter().all(|(atom, holds)| it.2[*atom] == *holds)).collect()
    }
}

impl Clause {
    fn random(rng: &mut Rng, index: usize, features: Features) -> Self {
        let is_decision = index < features.decisions;
        let first = rng.usize(..ATOMS);
        let floor = first - first % STRATUM;
        let mut heads = vec![first];
        let is_random = index < 7;
        if is_random && rng.u8(..4) == 0 && !(is_decision && features.is_linear) {
            heads.push(floor + (first + 1) % STRATUM);
        }
        let inhibits = features.negated_heads && heads.len() == 1 && floor > 0 && rng.u8(..4) == 0;
        let most = if features.is_linear { 1 } else { 2 };
        let length = rng.usize(usize::from(inhibits || !is_random)..=most);
        let length = if is_random && !inhibits && rng.bool() { 0 } else { length };
        let body = (0..length).map(|_| {
            let is_denied = !features.is_linear && floor > 0 && rng.u8(..3) == 0;
            (rng.usize(..if is_denied || inhibits { floor } else { floor + STRATUM }), !is_denied)
        });
        let body = body.collect();
        let mut chance = |_| f64::from(rng.u8(1..96 / heads.len() as u8)) / 100.0;
        let weight = match (is_decision, is_random) {
            (true, _) => Weight::Decision,
            (false, true) => Weight::Chances(heads.iter().map(&mut chance).collect()),
            (false, false) => Weight::Certain,
        };
        Self { heads, weight, inhibits, body }
    }

    pub(crate) fn is_active(&self, truth: &[bool; ATOMS]) -> bool {
        self.body.iter().all(|(atom, holds)| truth[*atom] == *holds)
    }

    pub(crate) fn ways(&self) -> Vec<(Option<usize>, f64)> {
        match (&self.weight, self.heads.len()) {
            (Weight::Certain, _) => vec![(Some(0), 1.0)],
            (Weight::Decision, 1) => vec![(None, 1.0), (Some(0), 1.0)],
            (Weight::Decision, heads) => (0..heads).map(|it| (Some(it), 1.0)).collect(),
            (Weight::Chances(chances), _) => {
                let none = (None, 1.0 - chances.iter().sum::<f64>());
                (0..).map(Some).zip(chances.iter().copied()).chain([none]).collect()
            }
        }
    }

    fn text(&self) -> String {
        let heads = self.heads.iter().enumerate().map(|(position, atom)| {
            let head = written((*atom, !self.inhibits));
            match &self.weight {
                Weight::Certain => head,
                Weight::Chances(chances) => format!("{}::{head}", chances[position]),
                Weight::Decision => format!("?::{head}"),
            }
        });
        let body: Vec<_> = self.body.iter().copied().map(written).collect();
        let neck = if body.is_empty() { "" } else { " :- " };
        format!("{}{neck}{}.\n", heads.collect::<Vec<_>>().join("; "), body.join(", "))
    }
}
