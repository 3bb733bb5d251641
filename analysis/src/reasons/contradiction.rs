//! Why some observations cannot all hold.

use problens_engine::ground::{GroundObservation, Grounding, Notation};
use problens_engine::logic::{Literal, Logic, Outcome, Subject};
use rustc_hash::{FxHashMap, FxHashSet};

use super::series;
use crate::phrase::quoted;

/// Past this many observations no one sentence helps.
const MOST_OBSERVATIONS: usize = 50;

/// A clause that says why the observations at `conflict`, a minimal clash, leave no world.
pub(crate) fn contradiction_reason(
    grounding: &Grounding,
    conflict: &[usize],
    notation: Notation,
) -> Option<String> {
    let observations: Vec<_> = conflict.iter().map(|it| &grounding.observations[*it]).collect();
    let clash = Clash { grounding, notation, observations };
    match clash.observations[..] {
        [only] if only.literal == Literal::FALSE && only.holds => {
            Some(format!("nothing derives {}", clash.name(only)))
        }
        [only] if !only.holds => Some(format!("{} is certain", clash.name(only))),
        [only] => {
            Some(format!("the rules for {} need goals that exclude each other", clash.name(only)))
        }
        [first, second] if first.term == second.term => {
            Some(format!("{} is observed both true and false", clash.name(first)))
        }
        _ if conflict.len() > MOST_OBSERVATIONS => None,
        _ => clash.through_rules().or_else(|| clash.through_needs()),
    }
}

struct Clash<'a> {
    grounding: &'a Grounding,
    notation: Notation,
    observations: Vec<&'a GroundObservation>,
}

impl Clash<'_> {
    /// One observed atom is derived from all the others.
    fn through_rules(&self) -> Option<String> {
        let depends_on_all = |subject: &&GroundObservation| {
            let below = reached(&self.grounding.logic, subject.literal);
            self.observations.iter().all(|it| below.contains(&it.literal.subject()))
        };
        // An atom with one short rule may share the literal of the goal that it is derived from.
        let is_alias =
            |it: &&GroundObservation| self.literal_name(it.literal) != Some(self.name(it));
        let subject =
            self.observations.iter().copied().filter(depends_on_all).max_by_key(is_alias)?;
        if self.observations.iter().any(|it| {
            is_alias(it)
                && it.term != subject.term
                && it.literal.subject() == subject.literal.subject()
        }) {
            return None;
        }
        let others = || self.observations.iter().filter(|it| it.term != subject.term);
        // A true subject needs one of the others reversed; a false one follows from them.
        let goal = |it: &&GroundObservation| match it.holds == subject.holds {
            true => format!("{} to be false", self.name(it)),
            false => self.name(it),
        };
        let premise = |it: &&GroundObservation| match it.holds {
            true => self.name(it),
            false => format!("{} being false", self.name(it)),
        };
        let claim = match subject.holds {
            true => format!("needs {}", series(&others().map(goal).collect::<Vec<_>>(), "or")),
            false => format!(
                "follows from {}",
                series(&others().map(premise).collect::<Vec<_>>(), "and")
            ),
        };
        let truth = others().next()?.holds;
        let who = ["it is", "both are"].get(others().count() - 1).unwrap_or(&"all are");
        let how = match others().all(|it| it.holds == truth) {
            true => truth.to_string(),
            false if subject.holds => "otherwise".to_owned(),
            false => "so".to_owned(),
        };
        Some(format!("{} {claim}, and {who} observed {how}", self.name(subject)))
    }

    /// The observations need opposite things of one atom, or too much or too little of one choice.
    fn through_needs(&self) -> Option<String> {
        let logic = &self.grounding.logic;
        let mut needed_by: FxHashMap<Literal, &GroundObservation> = FxHashMap::default();
        for &observation in &self.observations {
            for need in needs(logic, observation.literal) {
                if let Some((other, name)) = needed_by.get(&!need).zip(self.literal_name(need)) {
                    let (wants, denies) = if need.is_negated() {
                        (*other, observation)
                    } else {
                        (observation, *other)
                    };
                    let (wants, denies) = (self.claim(wants), self.claim(denies));
                    return Some(format!("{wants} needs {name}, which {denies} rules out"));
                }
                needed_by.entry(need).or_insert(observation);
                let Subject::Outcome(outcome) = need.subject() else { continue };
                let is_needed = |it: Literal| needed_by.contains_key(&it);
                if let Some(reason) = self.within_choice(outcome, is_needed) {
                    return Some(reason);
                }
            }
        }
        None
    }

    fn within_choice(
        &self,
        outcome: Outcome,
        is_needed: impl Fn(Literal) -> bool,
    ) -> Option<String> {
        let logic = &self.grounding.logic;
        let outcomes = || logic.outcomes(logic.choice_of(outcome)).map(Literal::from);
        let name = |it| self.literal_name(it);
        let chosen: Vec<_> = outcomes().filter(|it| is_needed(*it)).filter_map(name).collect();
        if chosen.len() > 1 {
            return Some(format!(
                "{} are heads of one choice, which picks at most one",
                series(&chosen, "and")
            ));
        }
        let is_emptied =
            logic.is_exhaustive(logic.choice_of(outcome)) && outcomes().all(|it| is_needed(!it));
        is_emptied.then(|| {
            let heads: Vec<_> = outcomes().filter_map(name).collect();
            format!(
                "one of {} must hold, since their probabilities sum to 1",
                series(&heads, "and")
            )
        })
    }

    fn name(&self, observation: &GroundObservation) -> String {
        quoted(self.grounding.display(observation.term, self.notation))
    }

    fn claim(&self, observation: &GroundObservation) -> String {
        format!("{}{}", self.name(observation), if observation.holds { "" } else { " being false" })
    }

    fn literal_name(&self, literal: Literal) -> Option<String> {
        let term = match literal.subject() {
            Subject::True => None,
            Subject::Atom(atom) => self.grounding.atom_term(atom),
            Subject::Outcome(outcome) => Some(self.grounding.origin(outcome).atom),
        };
        Some(quoted(self.grounding.display(term?, self.notation)))
    }
}

/// Everything that `literal` depends on, itself included.
fn reached(logic: &Logic, literal: Literal) -> FxHashSet<Subject> {
    let (mut seen, mut stack) = (FxHashSet::default(), vec![literal]);
    while let Some(literal) = stack.pop() {
        if seen.insert(literal.subject()) {
            stack.extend(literal.atom().map_or(&[][..], |atom| logic.bodies(atom)));
        }
    }
    seen
}

/// The literals that plainly hold wherever `literal` does, nearest first.
fn needs(logic: &Logic, literal: Literal) -> Vec<Literal> {
    let (mut found, mut seen, mut next) = (vec![literal], FxHashSet::from_iter([literal]), 0);
    while let Some(&literal) = found.get(next) {
        next += 1;
        let Some(atom) = literal.atom() else { continue };
        for body in logic.rules(atom).map(|rule| logic.body(rule)) {
            let is_forced =
                if literal.is_negated() { body.len() == 1 } else { logic.rules(atom).len() == 1 };
            let forced =
                body.iter().filter(|_| is_forced).map(|it| it.negated_if(literal.is_negated()));
            found.extend(forced.filter(|it| seen.insert(*it)));
        }
    }
    found
}
