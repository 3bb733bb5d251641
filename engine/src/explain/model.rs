//! What follows from the rules when some of the choices are known.

use super::readers::{Readers, affirmed};
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Components, Literal, Logic, Subject};

/// Evaluates one logic under any number of assumptions, each in linear time.
pub struct Evaluator<'a> {
    pub(super) logic: &'a Logic,
    readers: Readers,
    components: Components,
}

/// Truth in three values. What it settles is so in every world that fits the assumptions, but
/// it leaves open what only an argument by cases would settle.
pub struct PartialModel {
    outcomes: Vec<Option<bool>>,
    /// Which atoms are sure, and which are possible.
    bounds: [Vec<bool>; 2],
}

const SURE: usize = 0;
const POSSIBLE: usize = 1;

impl<'a> Evaluator<'a> {
    pub fn new(logic: &'a Logic) -> Self {
        Self { logic, readers: Readers::of(logic), components: logic.components() }
    }

    /// The model in which the `assumed` literals, about outcomes, hold.
    pub fn model(&self, assumed: &[Literal], budget: &Budget) -> Result<PartialModel, Stop> {
        let nothing = vec![false; self.logic.atom_count()];
        let mut model =
            PartialModel { outcomes: self.outcomes(assumed), bounds: [nothing.clone(), nothing] };
        let (mut missing, mut ready) = (vec![0; self.logic.rule_count()], Vec::new());
        for atoms in self.components.iter() {
            for bound in [SURE, POSSIBLE] {
                self.start(atoms, &model, bound, &mut missing, &mut ready);
                budget.spend(atoms.len())?;
                while let Some(atom) = ready.pop() {
                    if !std::mem::replace(&mut model.bounds[bound][atom.index()], true) {
                        self.propagate(atom, &mut missing, &mut ready);
                    }
                }
            }
        }
        Ok(model)
    }

    /// Counts the goals that each rule of a component lacks, and queues the heads that lack none.
    fn start(
        &self,
        atoms: &[Atom],
        model: &PartialModel,
        bound: usize,
        missing: &mut [u32],
        ready: &mut Vec<Atom>,
    ) {
        for &atom in atoms {
            for rule in self.logic.rules(atom) {
                let lacks = |literal: &&Literal| match affirmed(**literal) {
                    Some(goal) => !model.bounds[bound][goal.index()],
                    None => !model.truth(**literal).unwrap_or(bound == POSSIBLE),
                };
                missing[rule.index()] = self.logic.body(rule).iter().filter(lacks).count() as u32;
                if missing[rule.index()] == 0 {
                    ready.push(atom);
                }
            }
        }
    }

    fn propagate(&self, atom: Atom, missing: &mut [u32], ready: &mut Vec<Atom>) {
        for &rule in self.readers.rules(atom) {
            let head = self.readers.head(rule);
            if self.components.index_of(head) == self.components.index_of(atom) {
                missing[rule.index()] -= 1;
                if missing[rule.index()] == 0 {
                    ready.push(head);
                }
            }
        }
    }

    /// The truth of each outcome, with what the assumptions imply within each choice.
    fn outcomes(&self, assumed: &[Literal]) -> Vec<Option<bool>> {
        let mut truths = vec![None; self.logic.outcome_count()];
        for &literal in assumed {
            literal.outcome().inspect(|it| truths[it.index()] = Some(!literal.is_negated()));
        }
        for choice in self.logic.choices() {
            let outcomes = || self.logic.outcomes(choice).map(|it| it.index());
            let is_chosen = outcomes().any(|it| truths[it] == Some(true));
            let open = outcomes().filter(|it| truths[*it].is_none()).count();
            if is_chosen || (open == 1 && self.logic.is_exhaustive(choice)) {
                outcomes().for_each(|it| truths[it] = truths[it].or(Some(!is_chosen)));
            }
        }
        truths
    }
}

impl PartialModel {
    /// Whether `literal` holds, if that is settled.
    pub fn truth(&self, literal: Literal) -> Option<bool> {
        let truth = match literal.subject() {
            Subject::True => Some(true),
            Subject::Outcome(outcome) => self.outcomes[outcome.index()],
            Subject::Atom(atom) => {
                let [sure, possible] = [SURE, POSSIBLE].map(|it| self.bounds[it][atom.index()]);
                (sure || !possible).then_some(sure)
            }
        };
        truth.map(|it| it != literal.is_negated())
    }

    pub fn holds(&self, literal: Literal) -> bool {
        self.truth(literal) == Some(true)
    }
}
