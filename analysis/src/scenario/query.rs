//! Some goals, grounded and compiled for every case that is to come.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::ground::{Goals, GroundRequest, Notation};
use problens_engine::logic::OutcomeWeights;
use problens_engine::real::Real;
use problens_engine::solver::{CaseSolver, OpenWeights, PosedCase};
use rustc_hash::{FxHashMap, FxHashSet};

use super::weights;
use crate::diagnostic::Diagnostic;
use crate::inference::{self, AnswerValue, Answers, Grounder, Inference, Likelihood};
use crate::inference::{Listed, Listing, OWN_QUERIES};
use crate::number;
use crate::settings::Limits;
use crate::source::{self, Cases, Db, FileId, Span};

/// What compiling the switches may take for each case, some tens of milliseconds. Past that it is
/// likely that the cases are easier one by one.
const STEPS_PER_CASE: u64 = 1 << 21;
/// Allowed on top for each rule, so that a large program is not taken for a hard one.
const STEPS_PER_RULE: u64 = 256;

/// A column's name, with the atoms and truths of which a case may observe one.
pub(crate) type ObservableColumn = (String, Vec<(String, bool)>);

pub(crate) struct CompiledQuery {
    /// It has the grounding with its faults, and answers nothing.
    pub(crate) inference: Arc<Inference>,
    pub(crate) observable: Vec<ObservableColumn>,
    /// For each column's name, its position there and that of its first observation among all.
    places: FxHashMap<String, (usize, usize)>,
    /// `None` if an observation is left out of the program, which then has an error.
    solver: Option<CaseSolver>,
    open: OpenWeights,
    notation: Notation,
    lines: Vec<Option<u32>>,
}

/// Which gradients a batch is to have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Derivatives {
    /// That of the natural logarithm of the likelihood.
    pub of_likelihood: bool,
    /// That of each answer.
    pub of_answers: bool,
    /// Whether the latter are of the natural logarithms, which do not underflow.
    pub are_logarithmic: bool,
}

/// What one case gives.
#[derive(Clone, Debug)]
pub struct CaseAnswers {
    /// One for each atom of the batch.
    pub values: Vec<AnswerValue>,
    /// One derivative for each weight that varies, if it was asked for. They are NaN for a case
    /// that is impossible or out of reach.
    pub likelihood_gradient: Vec<f64>,
    /// The same for each atom in turn.
    pub gradients: Vec<f64>,
    likelihood: Option<Real>,
}

impl CaseAnswers {
    /// The probability of the case and the program's own evidence, if it is known exactly.
    pub fn likelihood(&self) -> Option<Likelihood> {
        self.likelihood.map(Likelihood::of)
    }

    /// The same for a cell of a table.
    pub fn likelihood_cell(&self, digits: usize) -> String {
        self.likelihood.map(|it| number::real(it, digits)).unwrap_or_default()
    }

    /// Whether no world has the case's observations.
    pub fn is_impossible(&self) -> bool {
        self.likelihood.is_some_and(Real::is_zero)
    }

    /// False if a limit was reached.
    pub fn is_exact(&self) -> bool {
        self.is_impossible()
            || self.likelihood.is_some() && self.values.iter().all(|it| it.0.exact().is_some())
    }
}

impl CompiledQuery {
    /// The root's first observations must be the `observable` ones, in order.
    pub(crate) fn new(
        db: &dyn Db,
        root: FileId,
        goals: Goals,
        observable: Vec<ObservableColumn>,
        limits: Limits,
    ) -> Self {
        let grounder = Grounder::prepared(db, root, limits);
        let inference = inference::budget(db, limits, |budget| {
            let request = GroundRequest { goals, ..OWN_QUERIES };
            let grounded = grounder.ground(&request, &budget.at_most(limits.time / 4 * 3));
            let solver = grounder.solver(grounded.grounding.clone());
            inference::conclude(grounder, &grounded, &solver, limits, budget)
        });
        let (grounding, written) = (inference.grounding(), inference.solver.weights());
        let (mut places, mut lengths, mut count) = (FxHashMap::default(), Vec::new(), 0);
        for (name, observations) in &observable {
            places.insert(name.clone(), (lengths.len(), count));
            lengths.push(observations.len());
            count += observations.len();
        }
        let solver = (count <= grounding.observations.len()).then(|| {
            CaseSolver::new(grounding.clone(), written.clone(), &lengths, grounder.compiler.clone())
        });
        let open = weights::open_weights(db, root, grounding, written);
        let (notation, lines) =
            (inference::notation(db, root), Listing::lines(db, root, grounding));
        Self { inference, observable, places, solver, open, notation, lines }
    }

    /// Goes on compiling the switches for as long as this many cases make that worth it.
    pub(crate) fn compile(&self, cases: usize, budget: &Budget) {
        let Some(solver) = self.solver.as_ref().filter(|it| it.size().is_none()) else { return };
        let rules = self.inference.grounding().logic.rule_count() as u64;
        let steps = (STEPS_PER_CASE + STEPS_PER_RULE * rules).saturating_mul(cases as u64);
        solver.switched().attempt(budget.time_left()).compile_all(&budget.turn(steps));
    }

    /// A measure of the work for one case, if that is only a count.
    pub(crate) fn size(&self) -> Option<usize> {
        self.solver.as_ref()?.size()
    }

    /// For each observation of each column of `cases`, its position among the observable ones.
    /// `None` if one is not there.
    pub(crate) fn positions(&self, cases: &Cases) -> Option<Vec<Vec<usize>>> {
        let positions = cases.columns.iter().map(|column| {
            let (own, first) = *self.places.get(&column.name)?;
            let own = &self.observable[own].1;
            if own.starts_with(&column.observations) {
                return Some((first..first + column.observations.len()).collect());
            }
            let own: FxHashMap<_, _> = own.iter().zip(first..).collect();
            column.observations.iter().map(|it| own.get(it).copied()).collect()
        });
        positions.collect()
    }

    /// Whether there are observations beside those that a case may have.
    pub(crate) fn has_fixed_evidence(&self) -> bool {
        let optional = self.observable.iter().map(|it| it.1.len());
        self.inference.grounding().observations.len() > optional.sum()
    }

    /// Moves what is said of the observable atoms to the `header` of the table that names them.
    /// They are the first lines of a text that the user never sees, and most are there twice.
    pub(crate) fn place_at_header(
        &self,
        db: &dyn Db,
        root: FileId,
        header: Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let [Some(file), _] = source::assumptions(db, root) else { return };
        let count = self.observable.iter().map(|it| it.1.len()).sum();
        let end: usize = file.text(db).split_inclusive('\n').take(count).map(str::len).sum();
        let mut seen = FxHashSet::default();
        diagnostics.retain_mut(|it| {
            if it.span.file != file || usize::from(it.span.range.start()) >= end {
                return true;
            }
            (it.span, it.fixes) = (header, Vec::new());
            seen.insert(it.message.clone())
        });
    }

    /// Every answer that some case may have.
    pub(crate) fn columns(&self) -> Vec<Listed> {
        let queries = self.inference.grounding().queries.iter();
        self.listing().list(&vec![Marginal::unknown(); queries.map(|it| it.instances.len()).sum()])
    }

    /// The weights of a case in which the open ones, those of `atoms`, have `values`, or else are as
    /// written. The error is a message.
    pub(crate) fn weights(
        &self,
        atoms: &[String],
        values: &[f64],
    ) -> Result<OutcomeWeights, String> {
        let mut weights = self.solver.as_ref().map(CaseSolver::weights).unwrap_or_default();
        if !values.is_empty() && self.solver.is_some() {
            weights::set(&self.open, atoms, values, &mut weights)?;
        }
        Ok(weights)
    }

    /// The answers as `run` lists them, if the case is possible and needs only a count.
    pub(crate) fn answers(
        &self,
        observed: &[usize],
        weights: OutcomeWeights,
        budget: &Budget,
    ) -> Option<Answers> {
        self.size()?;
        let (likelihood, marginals) = self.pose(observed, weights, budget)?.count(budget);
        (!likelihood?.is_zero()).then(|| self.listing().answers(&marginals, likelihood))
    }

    /// The values of the `columns` in one case.
    pub(crate) fn row(
        &self,
        columns: &[Listed],
        (observed, weights): (&[usize], OutcomeWeights),
        wanted: Derivatives,
        budget: &Budget,
    ) -> CaseAnswers {
        let posed = self.pose(observed, weights, budget);
        let (likelihood, marginals) = posed.as_ref().map(|it| it.count(budget)).unwrap_or_default();
        let is_impossible = likelihood.is_some_and(Real::is_zero);
        let value = |column: &Listed| match column.instance.and_then(|it| marginals.get(it)) {
            _ if is_impossible => AnswerValue(Marginal::Contradicted),
            Some(marginal) => AnswerValue(marginal.clone()),
            None => column.answer.value().clone(),
        };
        let values: Vec<_> = columns.iter().map(value).collect();
        let (posed, count) = (posed.filter(|_| !is_impossible), self.open.count());
        let doubles = |gradient: Option<Vec<Real>>, divisor: Real| match gradient {
            Some(all) if !divisor.is_zero() => {
                all.iter().map(|it| (*it / divisor).to_f64()).collect()
            }
            _ => vec![f64::NAN; count],
        };
        let (mut likelihood_gradient, mut gradients) = (Vec::new(), Vec::new());
        if wanted.of_likelihood {
            let gradient =
                posed.as_ref().and_then(|it| it.log_likelihood_gradient(&self.open, budget));
            likelihood_gradient = doubles(gradient, Real::ONE);
        }
        for (column, value) in columns.iter().zip(&values).filter(|_| wanted.of_answers) {
            let exact = value.0.exact();
            let gradient = posed.as_ref().zip(exact).and_then(|(posed, _)| match column.instance {
                Some(instance) => posed.gradient(instance, &self.open, budget),
                None => Some(vec![Real::ZERO; count]),
            });
            let divisor = exact.filter(|_| wanted.are_logarithmic).map_or(Real::ONE, |it| it.holds);
            gradients.extend(doubles(gradient, divisor));
        }
        CaseAnswers { values, likelihood_gradient, gradients, likelihood }
    }

    fn pose(
        &self,
        observed: &[usize],
        weights: OutcomeWeights,
        budget: &Budget,
    ) -> Option<PosedCase<'_>> {
        let solver = self.solver.as_ref().filter(|_| self.inference.has_sound_evidence())?;
        Some(solver.pose(observed, weights, budget))
    }

    fn listing(&self) -> Listing<'_> {
        Listing::new(&self.inference, self.notation, &self.lines)
    }
}
