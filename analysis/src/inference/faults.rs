//! The grounder's faults, in the modeller's words.

use problens_engine::ground::{
    CycleStep, EvaluationError, Fault, FaultKind, GroundQuery, Grounding, Limit, MAX_ANSWERS,
    MAX_DEPTH, MAX_INTEGER_BITS, MAX_TERM_SIZE, TermId, Unfitted,
};
use problens_engine::program::Site;

use super::grounding::notation;
use crate::checks;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::learn::Learning;
use crate::number;
use crate::phrase::quoted;
use crate::source::{self, Db, FileId, Span, TextRange, TextSize};

/// How many steps of a cycle a message lists.
const LISTED_STEPS: usize = 200;

/// Where a query is written. One from outside the program is shown in a text of its own.
pub(crate) fn query_span(
    db: &dyn Db,
    root: FileId,
    grounding: &Grounding,
    query: &GroundQuery,
) -> Span {
    query.goal.map(|site| source::span(db, root, site)).unwrap_or_else(|| {
        let text = grounding.display(query.term, notation(db, root)).to_string();
        let range = TextRange::up_to(TextSize::of(&text));
        Span { file: db.goal(text, root.dialect(db)), range }
    })
}

/// `None` where a static check reports the fault already. One with no place goes to `asked`.
pub(crate) fn diagnostic(
    db: &dyn Db,
    root: FileId,
    grounding: &Grounding,
    fault: &Fault,
    asked: &dyn Fn() -> Span,
) -> Option<Diagnostic> {
    let report = FaultReport { db, root, grounding, fault, asked };
    let diagnostic = report.headline()?;
    let calls = fault.calls.iter().map(|call| (call.site, report.quote(call.goal)));
    Some(calls.fold(diagnostic, |diagnostic, (site, goal)| {
        diagnostic
            .with_related(report.span(Some(site)), format!("reached from this call, as {goal}"))
    }))
}

/// All that went wrong in learning. A fault with no place in the program is an observation's.
pub(crate) fn learning_diagnostics(
    db: &dyn Db,
    root: FileId,
    learning: &Learning,
) -> Vec<Diagnostic> {
    let placed = learning.faults().filter_map(|(grounding, fault, observation)| {
        let kind = match &fault.kind {
            FaultKind::Undecided => FaultKind::Unsupported("examples that depend on a decision"),
            FaultKind::ReadsValue => FaultKind::Unsupported("examples that read a distribution"),
            kind => kind.clone(),
        };
        let start = || Span::start_of(root);
        let found = diagnostic(db, root, grounding, &Fault { kind, ..fault.clone() }, &start)?;
        Some(match observation {
            Some(span) if fault.site.is_none() => Diagnostic { span, ..found },
            Some(span) => found.with_related(span, "reached from this observation"),
            None => found,
        })
    });
    placed.chain(learning.diagnostics(db, root)).collect()
}

struct FaultReport<'a> {
    db: &'a dyn Db,
    root: FileId,
    grounding: &'a Grounding,
    fault: &'a Fault,
    asked: &'a dyn Fn() -> Span,
}

impl FaultReport<'_> {
    fn headline(&self) -> Option<Diagnostic> {
        let (code, message) = match &self.fault.kind {
            FaultKind::Broken => {
                return checks::needed_source(self.db, self.root, self.span(self.fault.site));
            }
            FaultKind::Undecided | FaultKind::ReadsValue => return None,
            FaultKind::NegativeCycle(steps) => return Some(self.cycle(steps)),
            FaultKind::Limit { limit, root } => return Some(self.limit(*limit, *root)),
            FaultKind::Undefined { name, arity } => (
                Code::UndefinedPredicate,
                format!("{} is not defined", quoted(checks::predicate(self.root.dialect(self.db), name, *arity))),
            ),
            FaultKind::UnboundChoice { variable, is_decision: true } => (
                Code::UnsafeRule,
                format!(
                    "`{variable}` has no value when this decision is reached; there is one decision for each value, so its body or the call must bind it"
                ),
            ),
            FaultKind::UnboundChoice { variable, is_decision: false } => (
                Code::UnsafeRule,
                format!(
                    "`{variable}` has no value when this random choice is made; there is one choice for each value of a clause's variables, so the call or the body must bind them all"
                ),
            ),
            FaultKind::UnboundArgument { goal, variable: Some(variable) } => (
                Code::UnsafeRule,
                format!("`{variable}` has no value yet, and {} needs one", self.quote(*goal)),
            ),
            FaultKind::UnboundArgument { goal, variable: None } => (
                Code::UnsafeRule,
                format!("{} needs a value for an argument that has none yet", self.quote(*goal)),
            ),
            FaultKind::CollectsItself => (
                Code::NegativeCycle,
                "this needs all the solutions of a goal that in turn depends on its result"
                    .to_owned(),
            ),
            FaultKind::CutInCycle => (
                Code::NegativeCycle,
                "this goal depends on itself, so it has no first solution for a cut or a condition to commit to"
                    .to_owned(),
            ),
            FaultKind::InvalidProbability { atom, value } => (
                Code::InvalidProbability,
                format!(
                    "the probability of {} comes to {}, which is not between 0 and 1",
                    self.quote(*atom),
                    figure(*value)
                ),
            ),
            FaultKind::ExcessiveTotal { total } => (
                Code::InvalidProbability,
                format!(
                    "the probabilities of this disjunction add up to {}, which is more than 1",
                    figure(*total)
                ),
            ),
            FaultKind::Evaluation { goal, error } => {
                let code = if *error == EvaluationError::Unbound {
                    Code::UnsafeRule
                } else {
                    Code::EvaluationError
                };
                (code, evaluation_message(&self.quote(*goal), error))
            }
            FaultKind::Unfitted(Unfitted::Failed | Unfitted::Unfinished) => return None,
            FaultKind::Unfitted(Unfitted::NoData) => (
                Code::UnfittedWeight,
                "no example bears on this weight where a query needs it; add one, or write a number"
                    .to_owned(),
            ),
            FaultKind::Unfitted(Unfitted::NoExamples) => (
                Code::UnfittedWeight,
                "this weight is yet to be learned; name its examples with `:- learn_from('FILE').`"
                    .to_owned(),
            ),
            FaultKind::Unsampled(feature) => (
                Code::Unsupported,
                format!("the program has to be sampled, and {feature} has no meaning in a single world"),
            ),
            FaultKind::Unsupported(feature) => {
                (Code::Unsupported, format!("problens does not support {feature}"))
            }
        };
        Some(
            Diagnostic::new(code, self.span(self.fault.site), message)
                .with_severity(Severity::Error),
        )
    }

    fn cycle(&self, steps: &[CycleStep]) -> Diagnostic {
        let subject = steps.first().map_or("this goal".to_owned(), |step| self.quote(step.atom));
        let message = format!(
            "{subject} depends on itself through a negation, so it is neither true nor false"
        );
        let mut diagnostic =
            Diagnostic::new(Code::NegativeCycle, self.span(self.fault.site), message);
        let nexts = steps.iter().cycle().skip(1);
        for (position, (step, next)) in steps.iter().zip(nexts).take(LISTED_STEPS).enumerate() {
            let need = if step.negates_next { " to be false" } else { "" };
            let mut message =
                format!("{} needs {}{need}", self.quote(step.atom), self.quote(next.atom));
            if position + 1 == LISTED_STEPS && steps.len() > LISTED_STEPS {
                message += &format!(", and so on for {} more steps", steps.len() - LISTED_STEPS);
            }
            diagnostic = diagnostic.with_related(self.span(step.site.or(self.fault.site)), message);
        }
        diagnostic
    }

    fn limit(&self, limit: Limit, root: Option<Site>) -> Diagnostic {
        let reason = match limit {
            Limit::Time => "ran out of time".to_owned(),
            Limit::Memory => "ran out of memory".to_owned(),
            Limit::Depth => format!("nested more than {MAX_DEPTH} calls"),
            Limit::Answers => format!("found more than {MAX_ANSWERS} answers to one call"),
            Limit::TermSize => format!("built a term of more than {MAX_TERM_SIZE} symbols"),
        };
        let subject = root.map_or("the query".to_owned(), |root| self.quote_source(root));
        let costly = self.fault.site.filter(|&site| Some(site) != root);
        let place =
            costly.map_or(String::new(), |site| format!(", mostly in {}", self.quote_source(site)));
        let advice = if matches!(limit, Limit::Time | Limit::Memory) {
            ""
        } else {
            "; the recursion may have no end"
        };
        let message = format!("grounding {subject} {reason}{place}{advice}");
        let diagnostic = Diagnostic::new(Code::LimitExceeded, self.span(root.or(costly)), message);
        costly.into_iter().fold(diagnostic, |it, site| {
            it.with_related(self.span(Some(site)), "most of the work was here")
        })
    }

    fn span(&self, site: Option<Site>) -> Span {
        site.map_or_else(self.asked, |site| source::span(self.db, self.root, site))
    }

    fn quote(&self, term: TermId) -> String {
        quoted(self.grounding.display(term, notation(self.db, self.root)))
    }

    fn quote_source(&self, site: Site) -> String {
        quoted(self.span(Some(site)).text(self.db))
    }
}

fn evaluation_message(goal: &str, error: &EvaluationError) -> String {
    let problem = match error {
        EvaluationError::Raised(text) => {
            return format!("the program raised an error: {}", quoted(text));
        }
        EvaluationError::Unbound => "has a variable with no value".to_owned(),
        EvaluationError::DivisionByZero => "divides by zero".to_owned(),
        EvaluationError::Undefined => {
            "applies a function to a number for which it is not defined".to_owned()
        }
        EvaluationError::OutOfRange => {
            "needs a float that is too large, too small or too near 1".to_owned()
        }
        EvaluationError::HugeInteger => {
            format!("gives an integer of more than {MAX_INTEGER_BITS} bits")
        }
        EvaluationError::HugeTerm => format!("needs a term of more than {MAX_TERM_SIZE} symbols"),
        EvaluationError::UnknownFunction { name, arity: 0 } => {
            format!("has {} where a number is needed", quoted(name))
        }
        EvaluationError::UnknownFunction { name, arity } => {
            format!(
                "uses {}, which is not an arithmetic function",
                quoted(format!("{name}/{arity}"))
            )
        }
        EvaluationError::WrongType { expected } => {
            format!("has something else where {expected} is needed")
        }
        EvaluationError::NoValue => {
            "has no value to read, as no distribution is its weight".to_owned()
        }
        EvaluationError::SecondValue => {
            "gets two values in one world; the bodies of its distributions must exclude each other"
                .to_owned()
        }
        EvaluationError::CyclicTerm => "would make a term contain itself".to_owned(),
        EvaluationError::ImpossibleEvidence => "has evidence that no world satisfies".to_owned(),
    };
    format!("{goal} {problem}")
}

fn figure(value: f64) -> String {
    if value.is_finite() { number::real(value.into(), 12) } else { value.to_string() }
}
