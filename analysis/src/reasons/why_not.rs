//! Where the proofs of a goal stop: each rule is run again, up to one goal of its body at a time.

use problens_engine::budget::Budget;
use problens_engine::compile::{self, Problem};
use problens_engine::explain::Evaluator;
use problens_engine::ground::{Builtin, Grounding, Notation};
use problens_engine::logic::Literal;
use problens_engine::program::{Goal, Head, Leaf, Program, Shape, Site, Statement, Term, Weight};
use rustc_hash::{FxHashMap, FxHashSet};

use super::probe::{FIRST_BASE, Probe, Scoped, Step, variable_count};
use super::series;
use crate::phrase::quoted;

/// How many rules are followed for one goal, and how far below the first goal.
const MOST_RULES: usize = 6;
const DEEPEST: usize = 2;

/// One reason why a goal has no proof. They form a tree, parents first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Obstacle {
    pub depth: usize,
    /// The goal or the head that the message is about.
    pub site: Option<Site>,
    pub message: String,
}

/// Why `goal` holds in no world. `ground` grounds one goal of the program with no observations.
/// What cannot be found within `budget` is left out.
pub(crate) fn why_not<'a>(
    rules: &'a RuleIndex<'a>,
    goal: Term<'a>,
    notation: Notation,
    ground: &dyn Fn(Term) -> std::sync::Arc<Grounding>,
    budget: &Budget,
) -> Vec<Obstacle> {
    let mut search = ObstacleSearch {
        program: rules.program,
        rules,
        notation,
        ground,
        budget,
        found: Vec::new(),
    };
    let context =
        Context { steps: Vec::new(), base: FIRST_BASE + variable_count([goal]), above: Vec::new() };
    let clauses = rules.matching(goal);
    if clauses.is_empty() {
        search.found.push(Obstacle {
            depth: 0,
            site: None,
            message: format!("it {}", dead_end(goal)),
        });
    }
    search.follow(Scoped { term: goal, base: FIRST_BASE }, &clauses, &context);
    search.found
}

#[derive(Clone, Copy)]
struct CandidateClause<'a> {
    site: Site,
    head: Head,
    body: Option<Term<'a>>,
}

/// The way to a goal.
#[derive(Clone)]
struct Context<'a> {
    /// Those of each rule on the way.
    steps: Vec<Vec<Step<'a>>>,
    /// The first variable number that is free.
    base: u32,
    /// The rules that it goes through.
    above: Vec<Site>,
}

/// What some steps come to.
enum Reach {
    /// They hold in some world, with these instances of the watched term.
    Possible(Vec<String>),
    /// They have proofs, but each needs things that exclude each other.
    Inconsistent,
    Unproved,
}

/// How far a rule gets.
struct RuleProgress {
    /// How many of its goals can hold together.
    passed: usize,
    /// Of the next goal, or of the head if there is none.
    instances: Vec<String>,
    /// Whether the next goal has proofs, which clash with those before it.
    is_inconsistent: bool,
}

struct ObstacleSearch<'a> {
    program: &'a Program,
    rules: &'a RuleIndex<'a>,
    notation: Notation,
    ground: &'a dyn Fn(Term) -> std::sync::Arc<Grounding>,
    budget: &'a Budget<'a>,
    found: Vec<Obstacle>,
}

impl<'a> ObstacleSearch<'a> {
    fn follow(&mut self, goal: Scoped<'a>, clauses: &[CandidateClause<'a>], context: &Context<'a>) {
        let (depth, mut shown, mut is_after_cut) = (context.above.len(), 0, false);
        let sets_goal = |it: &&CandidateClause| {
            self.program.is_intervention(it.site) && self.program.term(it.site) == goal.term
        };
        if let Some(last) = clauses.iter().rfind(sets_goal).filter(|it| it.head.negated) {
            let message = "this intervention makes it false".to_owned();
            return self.found.push(Obstacle { depth, site: Some(last.site), message });
        }
        for (position, clause) in clauses.iter().enumerate() {
            if self.budget.check().is_err() {
                return;
            }
            if shown == MOST_RULES {
                let message = format!("{} more clauses are not shown", clauses.len() - position);
                return self.found.push(Obstacle { depth, site: None, message });
            }
            let reaches_cut = self.try_clause(goal, *clause, context, is_after_cut);
            shown += usize::from(reaches_cut.is_some());
            is_after_cut |= reaches_cut == Some(true);
        }
        if shown == 0 && depth == 0 && !clauses.is_empty() && self.budget.check().is_ok() {
            let message = format!("it {}", dead_end(goal.term));
            self.found.push(Obstacle { depth, site: None, message });
        }
    }

    /// Reports how far `clause` gets with `goal`, and says whether it may reach a cut. `None` if it
    /// does not apply.
    fn try_clause(
        &mut self,
        goal: Scoped<'a>,
        clause: CandidateClause<'a>,
        context: &Context<'a>,
        is_after_cut: bool,
    ) -> Option<bool> {
        let scoped = |term| Scoped { term, base: context.base };
        let head = self.program.term(clause.site);
        let goals = clause.body.map_or_else(Vec::new, conjuncts);
        let steps = |count: usize| -> Vec<Vec<Step>> {
            let own = goals[..count].iter().map(|it| Step::Call(scoped(*it)));
            let own = [Step::Unify(goal, scoped(head))].into_iter().chain(own).collect();
            [&context.steps[..], &[own]].concat()
        };
        let reach = |count| self.reach(&steps(count), scoped(*goals.get(count).unwrap_or(&head)));
        let RuleProgress { passed, instances, is_inconsistent } = progress(goals.len(), reach)?;
        let depth = context.above.len();
        let reaches_cut = goals.iter().take(passed + 1).any(|it| it.cuts());
        let Some(&stop) = goals.get(passed) else {
            let mut message = completed(clause, &series(&instances, "and"));
            if is_after_cut {
                message += ", but a cut in an earlier clause comes first";
            }
            self.found.push(Obstacle { depth, site: Some(clause.site), message });
            return Some(reaches_cut);
        };
        if clause.head.negated {
            return None;
        }
        let below = self.rules.matching(stop);
        let why = match is_inconsistent {
            true if context.steps.is_empty() && passed == 0 => "holds in no world",
            true => "cannot hold together with the goals before it",
            false if below.is_empty() => dead_end(stop),
            false => "has no proof",
        };
        let which = if instances.len() == 1 { "which" } else { "each of which" };
        let message = format!("this rule stops at {}, {which} {why}", series(&instances, "and"));
        self.found.push(Obstacle {
            depth,
            site: Some(Site { node: stop.id, ..clause.site }),
            message,
        });
        if depth < DEEPEST && !context.above.contains(&clause.site) {
            let base = context.base + variable_count(clause.body.into_iter().chain([head]));
            let above = [&context.above[..], &[clause.site]].concat();
            self.follow(scoped(stop), &below, &Context { steps: steps(passed), base, above });
        }
        Some(reaches_cut)
    }

    /// `None` if a fault or the budget keeps that from being known.
    fn reach(&self, steps: &[Vec<Step<'a>>], watched: Scoped<'a>) -> Option<Reach> {
        let probe = Probe::new(steps, watched);
        let grounding = (self.ground)(probe.goal());
        let query = grounding.queries.first()?;
        if query.faults.iter().any(|it| !grounding.faults[*it].is_broken()) {
            return None;
        }
        let truth = Evaluator::new(&grounding.logic).model(&[], self.budget).ok()?.truth(query.any);
        if truth == Some(false) {
            return Some(Reach::Unproved);
        }
        if truth.is_none() && !self.can_hold(&grounding, query.any)? {
            return Some(Reach::Inconsistent);
        }
        let mut seen = FxHashSet::default();
        let values =
            query.instances.iter().filter_map(|it| grounding.bindings(probe.goal(), it.term).pop());
        let distinct = values.filter(|(_, value)| seen.insert(*value));
        Some(Reach::Possible(
            distinct.map(|(_, it)| quoted(grounding.display(it, self.notation))).collect(),
        ))
    }

    fn can_hold(&self, grounding: &Grounding, literal: Literal) -> Option<bool> {
        let logic = &grounding.logic;
        let negates = logic.atoms().any(|atom| logic.bodies(atom).iter().any(|it| it.is_negated()));
        if !negates && logic.choice_count() == logic.outcome_count() {
            return Some(true);
        }
        let problem = Problem { logic: logic.clone(), questions: vec![], evidence: vec![literal] };
        Some(compile::compile(&problem, self.budget).ok()?.is_consistent())
    }
}

/// Searches a body of `goals` by halves. `reach` tells what some of them, from the first, come
/// to. `None` if that is not known, or if not even the head matches.
fn progress(goals: usize, reach: impl Fn(usize) -> Option<Reach>) -> Option<RuleProgress> {
    let Reach::Possible(instances) = reach(0)? else { return None };
    let (mut best, mut failed) =
        (RuleProgress { passed: 0, instances, is_inconsistent: false }, goals + 1);
    while best.passed + 1 < failed {
        let middle = best.passed.midpoint(failed);
        match reach(middle)? {
            Reach::Possible(instances) => (best.passed, best.instances) = (middle, instances),
            failure => {
                (failed, best.is_inconsistent) = (middle, matches!(failure, Reach::Inconsistent))
            }
        }
    }
    Some(best)
}

/// What there is to say of a clause whose whole body can hold.
fn completed(clause: CandidateClause, heads: &str) -> String {
    match clause.head {
        Head { weight: Weight::Impossible, .. } => format!("{heads} has probability 0 here"),
        Head { negated: true, weight: Weight::Certain, .. } => {
            format!("this negated head rules out {heads}")
        }
        Head { negated: true, .. } => format!("this negated head may rule out {heads}"),
        Head { weight: Weight::Computed(_), .. } => {
            format!("this gives {heads}, unless its probability comes to 0")
        }
        _ => format!("this alone would give {heads}"),
    }
}

/// Whether a clause with this head may fail to give it even if its body holds.
fn is_inert(head: Head) -> bool {
    head.negated || matches!(head.weight, Weight::Impossible | Weight::Computed(_))
}

/// Why a goal that no rule is for does not hold.
fn dead_end(goal: Term) -> &'static str {
    match goal.goal() {
        Goal::Not(_) => "negates something certain",
        Goal::Or(branches) if branches.iter().any(|it| matches!(it.goal(), Goal::If { .. })) => {
            "fails in the branch that is taken"
        }
        Goal::Or(_) => "has no branch that holds",
        Goal::Call { name, arity } if Builtin::find(name, arity).is_none() => {
            "matches no fact or rule"
        }
        _ => "fails",
    }
}

fn conjuncts(body: Term) -> Vec<Term> {
    let (mut goals, mut stack) = (Vec::new(), vec![body]);
    while let Some(term) = stack.pop() {
        match term.goal() {
            Goal::And(parts) => stack.extend(parts.into_iter().rev()),
            _ => goals.push(term),
        }
    }
    goals
}

fn predicate(term: Term<'_>) -> Option<(&str, usize)> {
    match term.goal() {
        Goal::Call { name, arity } => Some((name, arity)),
        _ => None,
    }
}

/// The rules of a program, and the facts that may not give their heads, by predicate.
pub(crate) struct RuleIndex<'a> {
    program: &'a Program,
    clauses: FxHashMap<(&'a str, usize), Vec<CandidateClause<'a>>>,
}

impl<'a> RuleIndex<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        let mut clauses = FxHashMap::<_, Vec<_>>::default();
        for (index, block) in (0..).zip(&program.blocks).filter(|(_, block)| !block.is_library) {
            for statement in block.statements() {
                let Statement::Clause { heads, body } = *statement else { continue };
                for &head in block.heads(heads).iter().filter(|it| body.is_some() || is_inert(**it))
                {
                    let Some(predicate) = predicate(block.term(head.atom)) else { continue };
                    let site = Site { block: index, node: head.atom };
                    let clause =
                        CandidateClause { site, head, body: body.map(|it| block.term(it)) };
                    clauses.entry(predicate).or_default().push(clause);
                }
            }
        }
        Self { program, clauses }
    }

    /// Those that may be for `goal`.
    fn matching(&self, goal: Term<'a>) -> Vec<CandidateClause<'a>> {
        let wanted = goal.arguments();
        let is_constant =
            |shape: Shape| matches!(shape, Shape::Leaf(it) if !matches!(it, Leaf::Variable { .. }));
        let may_match = |clause: &CandidateClause| {
            let arguments = self.program.term(clause.site).arguments().into_iter();
            let mut pairs = arguments.zip(&wanted).map(|(a, b)| (a.shape(), b.shape()));
            pairs.all(|(a, b)| a == b || !is_constant(a) || !is_constant(b))
        };
        let clauses = predicate(goal).and_then(|it| self.clauses.get(&it));
        clauses.into_iter().flatten().copied().filter(may_match).collect()
    }
}
