//! The value of a goal in a semiring, with every base fact as a token.

use problens_engine::budget::Budget;
use problens_engine::compile::Question;
use problens_engine::explain::semiring::{self, FactToken, Labels, NoValue, Polynomial};
use problens_engine::explain::semiring::{Boolean, Confidence, Viterbi, Which, Why};
use problens_engine::logic::{Atom, Literal, Logic, Rule};
use problens_engine::real::{Probability, Real};
use problens_engine::solver::Solver;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Namer;
use super::semirings::{Annotation, Provenance, SemiringName};

/// The value of the goal of a grounding as written, or `None` if the budget ends first.
pub(super) fn evaluate(
    namer: Namer,
    solver: &Solver,
    semiring: SemiringName,
    budget: &Budget,
) -> Option<Provenance> {
    let tokens = Tokens::of(namer, solver, budget)?;
    let list = |items: &[String], is_cut: bool| {
        let more = is_cut.then(|| "…".to_owned());
        format!("[{}]", items.iter().cloned().chain(more).collect::<Vec<_>>().join(", "))
    };
    let text = |text: String, is_cut| (Annotation::Text(text.clone()), text, is_cut);
    let number = |holds: Real| {
        let shown = namer.probability(Probability { holds, fails: Real::ONE - holds });
        (Annotation::Number(holds.to_f64()), shown, false)
    };
    let (value, value_text, value_cut) = match semiring {
        SemiringName::Boolean => {
            let truth = tokens.sum::<Boolean>(budget).ok()?.is_some();
            (Annotation::Truth(truth), truth.to_string(), false)
        }
        SemiringName::Which => {
            let which = tokens.sum::<Which>(budget).ok()?;
            let (facts, is_cut) =
                which.map(|it| (tokens.names(&it.facts), it.is_cut)).unwrap_or_default();
            let shown = list(&facts, is_cut);
            (Annotation::Facts(facts), shown, is_cut)
        }
        SemiringName::Why => {
            // On tangled cycles, fewer sets take far fewer rounds to settle.
            let (mut sets, is_cut) =
                tokens.why::<100>(&budget.share(3)).or_else(|| tokens.why::<5>(budget))?;
            sets.sort();
            let sets: Vec<_> = sets.iter().map(|set| tokens.names(set)).collect();
            let shown = list(&sets.iter().map(|set| list(set, false)).collect::<Vec<_>>(), is_cut);
            (Annotation::Sets(sets), shown, is_cut)
        }
        SemiringName::Polynomial => match tokens.sum::<Polynomial>(budget) {
            Ok(Some(polynomial)) => text(tokens.polynomial(&polynomial), polynomial.is_cut),
            Ok(None) => text("0".to_owned(), false),
            Err(NoValue::Cycle(atoms)) => text(tokens.cycle(&atoms), false),
            Err(NoValue::Stopped(_)) => return None,
        },
        SemiringName::Confidence => {
            number(tokens.sum::<Confidence>(budget).ok()?.map_or(Real::ZERO, |it| it.0))
        }
        SemiringName::Viterbi => match tokens.sum::<Viterbi>(budget).ok()? {
            Some(lost) if lost.0.is_zero() => return None,
            best => number(best.map_or(Real::ZERO, |it| it.0)),
        },
    };
    Some(Provenance { semiring, value, value_text, value_cut })
}

/// A base fact is a written fact, the coin of a probabilistic rule, or a negated goal that is
/// neither certain nor impossible. Those that print alike are one token.
struct Tokens<'a> {
    namer: Namer<'a>,
    /// By rank.
    names: Vec<String>,
    tokens: FxHashMap<Base, FactToken>,
    impossible: FxHashSet<Literal>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Leaf(Literal),
    Fact(Rule),
}

impl<'a> Tokens<'a> {
    fn of(namer: Namer<'a>, solver: &Solver, budget: &Budget) -> Option<Self> {
        let (logic, goal) = (&namer.grounding.logic, namer.grounding.queries[0].any);
        let is_fact = |rule: &Rule| {
            let site = namer.grounding.rule_site(*rule).filter(|it| !namer.is_library(*it));
            site.is_some_and(|it| !namer.is_rule(it))
                && !logic.body(*rule).iter().any(|it| it.outcome().is_some())
        };
        let mut named: Vec<(String, Base, Real)> = Vec::new();
        let mut negations = FxHashSet::from_iter(Some(goal).filter(|it| it.is_negated()));
        for atom in reached(logic, goal) {
            budget.spend(16).ok()?;
            let name = || namer.literal(atom.into());
            named.extend(
                logic.rules(atom).filter(is_fact).map(|it| (name(), Base::Fact(it), Real::ONE)),
            );
            for &leaf in logic.bodies(atom) {
                match leaf.outcome() {
                    _ if leaf.is_negated() => _ = negations.insert(leaf),
                    Some(it) => named.push((
                        namer.full_name(it),
                        Base::Leaf(leaf),
                        solver.weights().outcomes[it.index()],
                    )),
                    None => {}
                }
            }
        }
        let questions: Vec<_> =
            negations.into_iter().map(|literal| Question { literal, given: 0 }).collect();
        let values = solver.ask(&questions, &budget.share(2));
        let mut impossible = FxHashSet::default();
        for (Question { literal, .. }, value) in questions.into_iter().zip(values) {
            match value.exact()? {
                it if it.is_impossible() => _ = impossible.insert(literal),
                it if it.is_certain() => {}
                it => named.push((namer.literal(literal), Base::Leaf(literal), it.holds)),
            }
        }
        Some(Self::ranked(namer, named, impossible))
    }

    fn ranked(
        namer: Namer<'a>,
        mut named: Vec<(String, Base, Real)>,
        impossible: FxHashSet<Literal>,
    ) -> Self {
        named.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (mut names, mut tokens) = (Vec::new(), FxHashMap::default());
        for (name, base, probability) in named {
            if names.last() != Some(&name) {
                names.push(name);
            }
            tokens.insert(base, FactToken { rank: names.len() as u32 - 1, probability });
        }
        Self { namer, names, tokens, impossible }
    }

    fn sum<S: semiring::Semiring>(&self, budget: &Budget) -> Result<Option<S>, NoValue> {
        semiring::evaluate(
            &self.namer.grounding.logic,
            self.namer.grounding.queries[0].any,
            self,
            budget,
        )
    }

    fn why<const MOST: usize>(&self, budget: &Budget) -> Option<(Vec<Vec<u32>>, bool)> {
        Some(self.sum::<Why<MOST>>(budget).ok()?.map(|it| (it.sets, it.is_cut)).unwrap_or_default())
    }

    fn names(&self, ranks: &[u32]) -> Vec<String> {
        ranks.iter().map(|rank| self.names[*rank as usize].clone()).collect()
    }

    /// `t + r·s + 2·r^2·s`
    fn polynomial(&self, polynomial: &Polynomial) -> String {
        let power = |run: &[u32]| match (&self.names[run[0] as usize], run.len()) {
            (name, 1) => name.clone(),
            (name, exponent) => format!("{name}^{exponent}"),
        };
        let terms = polynomial.terms.iter().map(|(facts, coefficient)| {
            let coefficient =
                (coefficient.bits() > 1 || facts.is_empty()).then(|| coefficient.to_string());
            coefficient
                .into_iter()
                .chain(facts.chunk_by(u32::eq).map(power))
                .collect::<Vec<_>>()
                .join("·")
        });
        terms.chain(polynomial.is_cut.then(|| "…".to_owned())).collect::<Vec<_>>().join(" + ")
    }

    fn cycle(&self, atoms: &[Atom]) -> String {
        const MOST: usize = 12;
        let terms: Vec<_> =
            atoms.iter().filter_map(|it| self.namer.grounding.atom_term(*it)).collect();
        let more = (terms.len() > MOST).then(|| format!("… {} more", terms.len() - MOST));
        let name = |term: &_| self.namer.term(*term);
        let steps: Vec<_> =
            terms.iter().take(MOST).map(name).chain(more).chain(terms.first().map(name)).collect();
        format!("infinitely many derivations, through the cycle {}", steps.join(" <- "))
    }
}

/// The atoms that the goal reaches through no negation.
fn reached(logic: &Logic, goal: Literal) -> Vec<Atom> {
    let (mut seen, mut stack) = (FxHashSet::default(), vec![goal]);
    while let Some(literal) = stack.pop() {
        if let Some(atom) = literal.atom().filter(|it| !literal.is_negated() && seen.insert(*it)) {
            stack.extend(logic.bodies(atom));
        }
    }
    seen.into_iter().collect()
}

impl Labels for Tokens<'_> {
    fn is_possible(&self, leaf: Literal) -> bool {
        !self.impossible.contains(&leaf)
    }

    fn leaf(&self, leaf: Literal) -> Option<FactToken> {
        self.tokens.get(&Base::Leaf(leaf)).copied()
    }

    fn rule(&self, rule: Rule) -> Option<FactToken> {
        self.tokens.get(&Base::Fact(rule)).copied()
    }
}
