//! The observations that would tell most about a goal.
//!
//! A test or a symptom follows from the goal, so the goal's own grounding does not reach it. The
//! candidates are grounded beside the goal, once, and only when this part is asked for.

use std::collections::BTreeSet;

use problens_engine::budget::Budget;
use problens_engine::compile::Question;
use problens_engine::explain::Information;
use problens_engine::ground::{Goals, GroundQuery, GroundRequest, Instance};
use problens_engine::logic::Literal;
use problens_engine::program::{Block, Leaf, NodeId, Program, Statement, Term, Weight};
use problens_engine::solver::Explainer;
use rustc_hash::FxHashSet;

use super::cells;
use super::data::Telling;
use super::names::Namer;
use super::subject::by_size;
use super::wording;
use crate::inference::{Doubt, OWN_QUERIES};
use crate::phrase::quoted;

/// Some tenths of a second for each predicate that nobody named, since one may never end.
const STEPS_PER_PREDICATE: u64 = 1 << 22;

/// The most telling atoms, with what kept others from being ranked.
pub(super) struct RankedObservations {
    pub(super) first: Vec<Telling>,
    pub(super) notes: Vec<String>,
    /// The position of a goal that was named, but fails or has no instance.
    pub(super) mistake: Option<usize>,
}

/// Ranks the instances of `observable`, or with none those of every predicate that can run without
/// a caller. `None` if that is out of reach.
pub(super) fn most_telling(
    namer: Namer,
    goal: Term,
    observable: &[Term],
    top: usize,
    budget: &Budget,
) -> Option<RankedObservations> {
    let (block, general) = general_goals(namer.program);
    let general: Vec<_> = general.into_iter().map(|it| block.term(it)).collect();
    let (patterns, steps) = match observable {
        [] => (&general[..], STEPS_PER_PREDICATE * (1 + general.len() as u64)),
        _ => (observable, u64::MAX),
    };
    let request =
        GroundRequest { goals: Goals::These(&[&[goal], patterns].concat()), ..OWN_QUERIES };
    let grounding = namer.grounder.ground(&request, &budget.share(3).turn(steps)).grounding;
    let solver = namer.grounder.solver(grounding.clone());
    let namer = namer.of(&solver);
    let (own, others) = grounding.queries.split_first()?;
    Doubt::of(&grounding, &own.faults).is_none().then_some(())?;
    let mut seen: FxHashSet<_> = own.instances.iter().map(|it| it.term).collect();
    let (mut candidates, mut notes) = (Vec::<&Instance>::new(), Vec::new());
    let is_mistake = |it: &GroundQuery| match Doubt::of(&grounding, &it.faults) {
        None => it.instances.iter().all(|it| it.literal == Literal::FALSE),
        doubt => doubt == Some(Doubt::Failed),
    };
    let mistake = others.iter().take(observable.len()).position(is_mistake);
    for query in others {
        match Doubt::of(&grounding, &query.faults) {
            None => candidates.extend(query.instances.iter().filter(|it| seen.insert(it.term))),
            // A rule that needs its caller's bindings fails alone, which is no mistake.
            Some(Doubt::Failed) => {}
            Some(doubt) => {
                let goal = quoted(namer.term(query.term));
                notes.push(format!("Observing {goal} is not ranked: {}.", doubt.reason()));
            }
        }
    }
    // An observation is about the world that no intervention has changed.
    let literals: Vec<_> = candidates.iter().map(|it| grounding.actual(it.literal)).collect();
    let question = Question { literal: own.any, given: own.given };
    let explainer = Explainer::new(solver.clone(), question);
    let told = if top == 0 { Vec::new() } else { explainer.information(&literals, budget).ok()? };
    let told = candidates.iter().zip(told);
    let mut told: Vec<_> = told.filter_map(|(it, told)| Some((it.term, told?))).collect();
    told.sort_by_cached_key(|(_, it)| by_size(it.bits));
    let name = |(term, it): (_, Information)| Telling {
        atom: namer.term(term),
        bits: it.bits.to_f64(),
        bits_text: wording::difference(it.bits, namer.digits),
        probability: it.probability.to_f64(),
        probability_text: namer.probability(it.probability),
        if_true: it.if_true.to_f64(),
        if_true_text: namer.probability(it.if_true),
        if_false: it.if_false.to_f64(),
        if_false_text: namer.probability(it.if_false),
    };
    Some(RankedObservations {
        first: told.into_iter().take(top).map(name).collect(),
        notes,
        mistake,
    })
}

/// `p(_, _)` for each of the user's predicates that has more than certain facts.
fn general_goals(program: &Program) -> (Block, Vec<NodeId>) {
    let mut predicates = BTreeSet::new();
    for block in program.blocks.iter().filter(|it| !it.is_library) {
        for statement in block.statements() {
            let Statement::Clause { heads, body } = *statement else { continue };
            let heads = block.heads(heads).iter();
            for head in heads.filter(|it| body.is_some() || it.weight != Weight::Certain) {
                let atom = block.term(head.atom);
                predicates.extend(cells::name(atom).map(|name| (name, atom.arity() as u32)));
            }
        }
    }
    let mut block = Block::default();
    let goals = predicates.into_iter().map(|(name, arity)| {
        let first = block.next_node();
        (0..arity).for_each(|index| _ = block.push_leaf(Leaf::Variable { index, name: "_" }));
        block.push_compound(name, first)
    });
    let goals = goals.collect();
    (block, goals)
}
