//! Compiles a problem into decision diagrams, one independent group after another.

use super::canonical::sort_rules;
use super::diagrams::Diagrams;
use super::method::Method;
use super::part::CircuitPart;
use super::problem::{Group, Problem};
use super::race::Race;
use super::simplify::simplify;
use super::split::split;
use crate::budget::{Budget, Stop};
use crate::logic::{Literal, Logic};

/// A simplified problem as independent groups, which are compiled one after another.
pub(super) struct Groups {
    simple: Problem,
    forced: Option<Method>,
    /// The questions that are about a constant or one outcome, when there is no evidence.
    direct: Vec<(usize, Literal)>,
    /// The next is last.
    waiting: Vec<Group>,
    /// The race on the next group, and the least memory that it has had to fit in.
    race: Option<(Race, usize)>,
    parts: Vec<CircuitPart>,
    part_bytes: usize,
    /// Those of the races that are over.
    past_steps: u64,
}

impl Groups {
    pub(super) fn of(
        problem: &Problem,
        forced: Option<Method>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let simple = sort_rules(simplify(problem, budget)?);
        let Problem { logic, questions, evidence } = &simple;
        let (mut direct, mut waiting) = (Vec::new(), Vec::new());
        if !evidence.is_empty() || questions.len() == 1 {
            waiting.push(simple.trimmed());
        } else {
            // With facts and aliases gone, more questions turn out to share no atom.
            for group in split(logic, questions, &[]) {
                if group.problem.logic.atom_count() == 0 {
                    direct.extend(group.questions.iter().map(|it| (*it, questions[*it].literal)));
                } else {
                    waiting.push(group);
                }
            }
            waiting.reverse();
        }
        Ok(Self {
            simple,
            forced,
            direct,
            waiting,
            race: None,
            parts: Vec::new(),
            part_bytes: 0,
            past_steps: 0,
        })
    }

    pub(super) fn logic(&self) -> &Logic {
        &self.simple.logic
    }

    /// The steps that its turns would have taken with no interruption.
    pub(super) fn steps(&self) -> u64 {
        self.past_steps + self.race().map_or(0, Race::steps)
    }

    /// The race that is under way, if any.
    pub(super) fn race(&self) -> Option<&Race> {
        self.race.as_ref().map(|(race, _)| race)
    }

    pub(super) fn bytes(&self) -> usize {
        self.part_bytes + self.race().map_or(0, Race::bytes)
    }

    /// Returns the diagrams in the very turn that finishes them, as a rival may get the next.
    pub(super) fn take_turn(&mut self, budget: &Budget) -> Result<Option<Diagrams>, Stop> {
        self.advance(budget)?;
        Ok(self.waiting.is_empty().then(|| {
            let (direct, parts) =
                (std::mem::take(&mut self.direct), std::mem::take(&mut self.parts));
            Diagrams::new(&self.simple, direct, parts)
        }))
    }

    fn advance(&mut self, budget: &Budget) -> Result<(), Stop> {
        budget.hold(self.part_bytes)?;
        let Some(group) = self.waiting.last() else { return Ok(()) };
        let budget = &budget.beside(self.part_bytes);
        let problem = &group.problem;
        let (race, least_memory) = match &mut self.race {
            Some(race) => race,
            none => none
                .insert((Race::new(problem, problem.is_plain(), self.forced, budget)?, usize::MAX)),
        };
        *least_memory = budget.memory().min(*least_memory);
        match race.take_turn(problem, budget) {
            Ok(None) => {}
            Ok(Some((method, circuit))) => {
                let part = CircuitPart::new(problem, circuit, method);
                self.past_steps += race.steps();
                self.part_bytes += part.bytes();
                self.parts.push(part.within(&self.simple.logic, group));
                self.race = None;
                self.waiting.pop();
            }
            // A method that was given up in less memory may fit in this much.
            Err(Stop::Memory) if *least_memory < budget.memory() => self.race = None,
            Err(Stop::Memory) => {
                self.race = None;
                return Err(Stop::Memory);
            }
            Err(stop) => return Err(stop),
        }
        Ok(())
    }
}
