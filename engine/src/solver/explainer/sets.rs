//! Witnesses and cuts, with those that the evidence rules out marked and put last.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Explainer;
use crate::budget::{Budget, Stop};
use crate::compile::{Assignment, Compiled, CompiledForm, Event, Pick};
use crate::explain::{Evaluator, MinimalSets, SetEvidence, SetSearch};
use crate::logic::Literal;
use crate::solver::plan::Part;

impl Explainer {
    /// A search for all the witnesses if `holds`, or else for all the cuts.
    pub fn set_search(&self, holds: bool) -> SetSearch<'_> {
        let goal = self.question.literal.negated_if(!holds);
        SetSearch::new(&self.grounding().logic, self.weights(), goal)
    }

    /// The sets of one of its searches, read off a decision diagram of the goal.
    pub fn minimal_sets(&self, search: SetSearch, budget: &Budget) -> Result<MinimalSets, Stop> {
        let diagram = self.diagram.get_or_init(|| self.compile_diagram(&budget.share(2)));
        let diagram = diagram.as_ref().map_err(|stop| *stop)?;
        let side = diagram.side(search.logic, search.goal == self.question.literal);
        self.under_evidence(search, |search| search.exact(side, budget))
    }

    /// Likely sets from a search of the rules, for when no diagram fits.
    pub fn rough_sets(&self, search: SetSearch, budget: &Budget) -> MinimalSets {
        self.under_evidence(search, |search| search.rough(budget))
    }

    fn under_evidence<T>(&self, search: SetSearch, run: impl FnOnce(SetSearch) -> T) -> T {
        let evidence = (self.question.given > 0).then(|| EvidenceOnSets::new(self, search.goal));
        run(SetSearch { evidence: evidence.as_ref().map(|it| it as _), ..search })
    }
}

/// Tells which sets the evidence rules out. Unless the goal is compiled, it finds only a plain clash.
struct EvidenceOnSets<'a> {
    explainer: &'a Explainer,
    /// Whether the sets are those that make the goal hold.
    holds: bool,
    evidence: Vec<Literal>,
    evaluator: Evaluator<'a>,
    /// For each choice, whether the evidence depends on it.
    is_observed: Vec<bool>,
    /// Many sets say the same of those choices, so each such part is judged once.
    verdicts: RefCell<FxHashMap<Vec<Literal>, bool>>,
    forbidden: OnceCell<FxHashSet<Literal>>,
}

impl<'a> EvidenceOnSets<'a> {
    fn new(explainer: &'a Explainer, goal: Literal) -> Self {
        let (grounding, question) = (explainer.grounding(), explainer.question);
        let (logic, evidence) = (&grounding.logic, grounding.evidence(question.given));
        let mut is_observed = vec![false; logic.choice_count()];
        let below = logic.reached(&evidence).into_iter().flat_map(|it| logic.bodies(it));
        for outcome in below.chain(&evidence).filter_map(|it| it.outcome()) {
            is_observed[logic.choice_of(outcome).index()] = true;
        }
        let (verdicts, forbidden) = Default::default();
        let (holds, evaluator) = (goal == question.literal, Evaluator::new(logic));
        Self { explainer, holds, evidence, evaluator, is_observed, verdicts, forbidden }
    }

    /// The part that has the goal, its compiled form, and the position of the goal there.
    fn compiled(&self) -> Option<(&Part, &Compiled, usize)> {
        let (part, _, question) =
            self.explainer.posterior_solver().place(self.explainer.question)?;
        Some((part, part.subproblem.compiled()?, question))
    }

    fn judge(&self, literals: &[Literal], budget: &Budget) -> bool {
        let logic = &self.explainer.grounding().logic;
        _ = budget.spend(logic.rule_count());
        // Following the rules settles most sets, and costs far less than a count.
        if let Ok(model) = self.evaluator.model(literals, budget) {
            if self.evidence.iter().any(|it| model.holds(!*it)) {
                return true;
            } else if self.evidence.iter().all(|it| model.holds(*it)) {
                return false;
            }
        }
        let Some((part, compiled, question)) = self.compiled() else { return false };
        _ = budget.spend(compiled.bytes() / Compiled::BYTES_PER_STEP);
        let mut weights = self.explainer.weights().clone();
        let is_possible = weights.assume(logic, literals);
        let counts = || compiled.counts(&part.select(&weights), &budget.checkpoint());
        !is_possible || counts().marginals[question].is_none()
    }
}

impl SetEvidence for EvidenceOnSets<'_> {
    fn rules_out(&self, literals: &[Literal], budget: &Budget) -> bool {
        let runs = self.explainer.grounding().logic.by_choice(literals);
        let observed = runs.filter(|(choice, _)| self.is_observed[choice.index()]);
        let observed: Vec<_> = observed.flat_map(|(_, run)| run).copied().collect();
        let mut verdicts = self.verdicts.borrow_mut();
        !observed.is_empty()
            && *verdicts.entry(observed).or_insert_with_key(|it| self.judge(it, budget))
    }

    fn forbids(&self, literal: Literal, budget: &Budget) -> bool {
        let forbidden = self.forbidden.get_or_init(|| {
            let influences = self.explainer.influence(budget).unwrap_or_default().into_iter();
            let settled = influences.filter(|it| it.if_true.and(it.if_false).is_none());
            settled.map(|it| Literal::from(it.outcome).negated_if(it.if_true.is_some())).collect()
        });
        forbidden.contains(&literal)
    }

    fn world(&self, budget: &Budget) -> Option<Assignment> {
        let (part, compiled, question) = self.compiled()?;
        let (event, weights) =
            (Event::Answer { question, holds: self.holds }, self.explainer.weights());
        let mut picked =
            compiled.pick(event, &part.select(weights), Pick::Heaviest, &budget.checkpoint());
        let mut world = vec![None; weights.nones.len()];
        part.place(picked.pop()?, &mut world);
        Some(world)
    }
}
