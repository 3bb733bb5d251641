//! Puts what an example observes into the rules, so that the rest falls into independent pieces.
//!
//! With `b :- a, x.` and `b :- \+a, y.`, observing `a` and `b` leaves only "`x` holds", which has
//! nothing to do with how `a` came about. So a fully observed network falls into single choices.
//! Within a cycle a true atom stays in the rules, since it must not be the reason for itself.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::exclusion::exclusive_sets;
use crate::logic::{Atom, Choice, Components, Literal, Logic, Outcome, Subject};

/// What is left of an example. Its probability is that of `evidence` times that of each of `settled`.
#[derive(Default)]
pub(super) struct Residue {
    /// Literals that each tell how a choice comes out. `logic` has none of those choices.
    pub(super) settled: Vec<Literal>,
    pub(super) logic: Logic,
    pub(super) evidence: Vec<Literal>,
    /// The number that each outcome of `logic` has in the whole.
    pub(super) outcomes: Vec<Outcome>,
}

/// Takes time in proportion to what an example reaches, however large the whole logic is.
pub(super) struct Conditioner<'a> {
    logic: &'a Logic,
    components: Components,
    sets: Vec<Option<u32>>,
    /// The atom that holds of each of the exclusive `sets`, where that is known.
    holders: FxHashMap<u32, Atom>,
    /// What the current example implies.
    atoms: FxHashMap<Atom, bool>,
    taken: FxHashMap<Choice, Outcome>,
    denied: FxHashSet<Outcome>,
    /// The literals about outcomes among that, in order.
    assumed: Vec<Literal>,
    visited: FxHashSet<Atom>,
}

type Body = SmallVec<[Literal; 4]>;

impl<'a> Conditioner<'a> {
    pub(super) fn new(logic: &'a Logic) -> Self {
        let (holders, atoms, taken, denied, assumed, visited) = Default::default();
        let components = logic.components();
        let sets = exclusive_sets(logic, &components);
        Self { logic, components, sets, holders, atoms, taken, denied, assumed, visited }
    }

    /// `None` if the example is plainly impossible.
    pub(super) fn condition(&mut self, example: &[Literal]) -> Option<Residue> {
        self.holders.clear();
        self.atoms.clear();
        self.taken.clear();
        self.denied.clear();
        self.assumed.clear();
        self.visited.clear();
        example.iter().try_for_each(|literal| self.assume(*literal))?;
        let mut observed: Vec<_> = example.iter().filter_map(|it| it.atom()).collect();
        observed.sort_unstable_by_key(|atom| (self.components.index_of(*atom), *atom));
        observed.dedup();
        observed.iter().try_for_each(|atom| self.visit(*atom))?;
        Some(self.residue(&observed))
    }

    fn assume(&mut self, literal: Literal) -> Option<()> {
        if let Some(holds) = self.truth(literal, None) {
            return holds.then_some(());
        }
        match (literal.subject(), literal.is_negated()) {
            (Subject::Atom(atom), negated) => {
                self.atoms.insert(atom, !negated);
                self.holders
                    .extend(self.sets[atom.index()].filter(|_| !negated).map(|it| (it, atom)));
            }
            (Subject::Outcome(it), false) => _ = self.taken.insert(self.logic.choice_of(it), it),
            (Subject::Outcome(outcome), true) => _ = self.denied.insert(outcome),
            (Subject::True, _) => {}
        }
        self.assumed.extend(literal.outcome().map(|_| literal));
        Some(())
    }

    /// The constant that may stand for `literal` in a rule for `head`.
    fn truth(&self, literal: Literal, head: Option<Atom>) -> Option<bool> {
        let truth = match literal.subject() {
            Subject::True => true,
            Subject::Atom(atom) => {
                // A true atom tells nothing to the rules that it may itself depend on.
                let precedes =
                    |it, head| self.components.index_of(it) < self.components.index_of(head);
                match self.atoms.get(&atom) {
                    Some(true) => head.is_none_or(|head| precedes(atom, head)).then_some(true)?,
                    Some(false) => false,
                    None => {
                        let holder = self.holders.get(&self.sets[atom.index()]?)?;
                        precedes(*holder, head?).then_some(false)?
                    }
                }
            }
            Subject::Outcome(outcome) => match self.taken.get(&self.logic.choice_of(outcome)) {
                Some(taken) => *taken == outcome,
                None => self.denied.contains(&outcome).then_some(false)?,
            },
        };
        Some(truth != literal.is_negated())
    }

    /// The rules of `atom` that may still fire, without the literals that are known to hold.
    fn open_rules(&self, atom: Atom) -> impl Iterator<Item = Body> {
        self.logic.rules(atom).filter_map(move |rule| {
            let mut open = Body::new();
            for &literal in self.logic.body(rule) {
                match self.truth(literal, Some(atom)) {
                    Some(false) => return None,
                    Some(true) => {}
                    None => open.push(literal),
                }
            }
            Some(open)
        })
    }

    /// Settles an observed atom, after the unobserved ones that it depends on.
    fn visit(&mut self, observed: Atom) -> Option<()> {
        let mut pending = vec![(observed, false)];
        while let Some((atom, is_ready)) = pending.pop() {
            if is_ready {
                self.settle(atom)?;
            } else if self.visited.insert(atom) {
                pending.push((atom, true));
                let needed = self.open_rules(atom).flatten().filter_map(Literal::atom);
                pending
                    .extend(needed.filter(|it| !self.atoms.contains_key(it)).map(|it| (it, false)));
            }
        }
        Some(())
    }

    /// Unit propagation at one atom: from its rules to its truth, or from its truth to outcomes.
    fn settle(&mut self, atom: Atom) -> Option<()> {
        let rules: SmallVec<[Body; 2]> = self.open_rules(atom).collect();
        if rules.is_empty() || rules.iter().any(Body::is_empty) {
            return self.assume(Literal::from(atom).negated_if(rules.is_empty()));
        }
        let implied: Body = match (self.atoms.get(&atom), &rules[..]) {
            (Some(true), [only]) => only.clone(),
            (Some(false), _) => rules.iter().filter(|it| it.len() == 1).map(|it| !it[0]).collect(),
            _ => Body::new(),
        };
        implied.into_iter().filter(|it| it.outcome().is_some()).try_for_each(|it| self.assume(it))
    }

    fn residue(&self, observed: &[Atom]) -> Residue {
        let mut builder = ResidueBuilder::default();
        let mut evidence = Vec::new();
        for &literal in &self.assumed {
            let Some(choice) = literal.outcome().map(|it| self.logic.choice_of(it)) else {
                continue;
            };
            let is_coin = self.logic.ways(choice).count() == 2 && !self.logic.is_exhaustive(choice);
            if !literal.is_negated() || is_coin {
                builder.residue.settled.push(literal);
            } else if !self.taken.contains_key(&choice) {
                evidence.push(literal);
            }
        }
        for &atom in observed {
            let (holds, mut rules) = (self.atoms[&atom], self.open_rules(atom));
            let is_met = if holds { rules.any(|it| it.is_empty()) } else { rules.next().is_none() };
            evidence.extend((!is_met).then_some(Literal::from(atom).negated_if(!holds)));
        }
        // Examples that differ only in which of some like atoms hold then give the same problem.
        evidence.sort_by_key(|it| it.is_negated());
        builder.residue.evidence =
            evidence.iter().map(|it| builder.local(self.logic, *it)).collect();
        while let Some(&atom) = builder.atoms.get(builder.residue.logic.atom_count()) {
            for mut body in self.open_rules(atom) {
                body.iter_mut().for_each(|it| *it = builder.local(self.logic, *it));
                builder.residue.logic.push_rule(body);
            }
            builder.residue.logic.finish_atom();
        }
        builder.residue
    }
}

/// Numbers the atoms and choices of a residue as they are reached.
#[derive(Default)]
struct ResidueBuilder {
    residue: Residue,
    atoms: Vec<Atom>,
    numbers: FxHashMap<Literal, Literal>,
}

impl ResidueBuilder {
    fn local(&mut self, whole: &Logic, literal: Literal) -> Literal {
        let subject = literal.negated_if(literal.is_negated());
        match literal.subject() {
            _ if self.numbers.contains_key(&subject) => {}
            Subject::True => return literal,
            Subject::Atom(atom) => {
                self.numbers.insert(subject, Atom(self.atoms.len() as u32).into());
                self.atoms.push(atom);
            }
            Subject::Outcome(outcome) => {
                let (choice, Residue { logic, outcomes, .. }) =
                    (whole.choice_of(outcome), &mut self.residue);
                let local =
                    logic.push_choice(whole.outcomes(choice).len(), whole.is_exhaustive(choice));
                let pairs = whole.outcomes(choice).zip(logic.outcomes(local));
                self.numbers.extend(pairs.map(|(own, it)| (Literal::from(own), Literal::from(it))));
                outcomes.extend(whole.outcomes(choice));
            }
        }
        self.numbers[&subject].negated_if(literal.is_negated())
    }
}
