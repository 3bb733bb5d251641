//! Reaches the least fixpoint without iterating, by eliminating one atom at a time.
//!
//! This is Gauss elimination for Boolean equation systems (Mader, "Verification of modal
//! properties using Boolean equation systems", 1997), over BDDs. The least solution of a monotone
//! `a = f(a)` is `f(false)`. With coins `x`, `y` and `z`, and a question about `a`:
//!
//! ```text
//! a = x or (b and y)      b = a and z
//! eliminate b:   a = x or (a and z and y)
//! eliminate a:   a = x or (false and z and y) = x
//! ```
//!
//! Unlike the frontier sweep, it handles rules with several body atoms of their own cycle.

use std::collections::BTreeMap;

use super::bdd::{Bdd, Bdds, Levels, with_bdds};
use super::circuit::Circuit;
use super::problem::Problem;
use super::sets::Lists;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Choice, Literal, Rule, Subject};

/// Each atom starts as a variable above all the coins, and they are eliminated from the last in
/// `order` to the first. An atom's definition, with the atom itself false, is its least solution;
/// that replaces its variable wherever it occurs, which is always at the top. Only coins remain.
///
/// With `is_plain` every selector is at the top.
pub(super) fn compile(
    problem: &Problem,
    order: &[Atom],
    is_plain: bool,
    budget: &Budget,
) -> Result<Circuit, Stop> {
    let schedule = Agenda::new(problem, order);
    let choices = (0..=order.len()).flat_map(|position| &schedule.choices[position]);
    let circuit = Circuit::over(&problem.logic, choices.copied());
    let mut levels = Levels::new(&problem.logic, order.len());
    let mut selectors = vec![0; problem.questions.len()];
    let mut chains = circuit.chains().iter();
    for position in 0..=order.len() {
        chains.by_ref().take(schedule.choices[position].len()).for_each(|it| levels.push_chain(it));
        for question in schedule.selections[position].iter().filter(|_| !is_plain) {
            selectors[*question] = levels.push_selector(*question);
        }
    }
    with_bdds(levels.count(), budget, |bdds| {
        let mut eliminator = Eliminator::new(problem, &schedule, &levels, is_plain);
        for position in (0..=order.len()).rev() {
            eliminator.observe(position, bdds)?;
            eliminator.ask(position, bdds)?;
            for question in schedule.selections[position].iter().rev().filter(|_| !is_plain) {
                eliminator.select(*question, selectors[*question], bdds)?;
            }
            if let Some(index) = position.checked_sub(1) {
                eliminator.add_rules(position, bdds)?;
                eliminator.eliminate(order[index], bdds)?;
            }
        }
        let Eliminator { trunk, branches, functions, .. } = eliminator;
        let branches: Vec<Bdd> = branches.values().map(|branch| functions[*branch]).collect();
        levels.export(circuit, functions[trunk], &branches, !is_plain, bdds)
    })
}

/// What happens at each position. The atoms are at 1 and up.
struct Agenda {
    positions: Vec<u32>,
    /// A rule is at its latest atom, and a choice at its earliest rule.
    rules: Lists<(Atom, Rule)>,
    choices: Lists<Choice>,
    evidence: Lists<usize>,
    questions: Lists<usize>,
    /// A question joins the trunk once no observation that it must ignore is still to come.
    selections: Lists<usize>,
}

impl Agenda {
    fn new(Problem { logic, questions, evidence }: &Problem, order: &[Atom]) -> Self {
        let mut positions = vec![0; logic.atom_count()];
        order.iter().zip(1..).for_each(|(atom, position)| positions[atom.index()] = position);
        let (mut rules, mut choices) = (Vec::new(), vec![None; logic.choice_count()]);
        for (head, rule) in logic.atoms().flat_map(|it| logic.rules(it).map(move |rule| (it, rule)))
        {
            let atoms = logic.body(rule).iter().filter_map(|literal| literal.atom());
            let position =
                atoms.map(|it| positions[it.index()]).fold(positions[head.index()], u32::max);
            rules.push((position, (head, rule)));
            for literal in logic.body(rule) {
                if let Subject::Outcome(outcome) = literal.subject() {
                    let earliest = &mut choices[logic.choice_of(outcome).index()];
                    *earliest = Some(earliest.map_or(position, |it: u32| it.min(position)));
                }
            }
        }
        let choices: Vec<_> =
            choices.iter().map(|it| it.unwrap_or(0)).zip(logic.choices()).collect();
        let position = |literal: Literal| match literal.subject() {
            Subject::True => 0,
            Subject::Atom(atom) => positions[atom.index()],
            Subject::Outcome(outcome) => choices[logic.choice_of(outcome).index()].0,
        };
        let observed: Vec<_> = evidence.iter().map(|it| position(*it)).zip(0..).collect();
        let asked: Vec<_> = questions.iter().map(|it| position(it.literal)).zip(0..).collect();
        let mut starts = vec![u32::MAX; evidence.len() + 1];
        observed.iter().rev().for_each(|(at, index)| starts[*index] = starts[index + 1].min(*at));
        let select =
            |(at, index): &(u32, usize)| (starts[questions[*index].given].min(*at), *index);
        let count = order.len() + 1;
        Self {
            rules: Lists::grouped(count, &rules),
            choices: Lists::grouped(count, &choices),
            evidence: Lists::grouped(count, &observed),
            questions: Lists::grouped(count, &asked),
            selections: Lists::grouped(count, &asked.iter().map(select).collect::<Vec<_>>()),
            positions,
        }
    }
}

/// A position in [`Eliminator::functions`].
type Holder = usize;

struct Eliminator<'a> {
    problem: &'a Problem,
    schedule: &'a Agenda,
    levels: &'a Levels<'a>,
    is_plain: bool,
    /// The definition of each atom so far, and then the goals.
    functions: Vec<Bdd>,
    /// For each atom's level, the functions that had it at the top when they were last set.
    holders: Vec<Vec<Holder>>,
    trunk: Holder,
    /// For each number of observations that questions are given: the conjunction of those met so
    /// far, and how many of the questions have yet to be asked.
    stages: BTreeMap<usize, (Holder, usize)>,
    /// The branches that have not joined the trunk, by what they are given and their question.
    branches: BTreeMap<(usize, usize), Holder>,
}

impl<'a> Eliminator<'a> {
    fn new(problem: &'a Problem, schedule: &'a Agenda, levels: &'a Levels, is_plain: bool) -> Self {
        let trunk = problem.logic.atom_count();
        let mut functions = vec![Bdd::FALSE; trunk];
        functions.push(Bdd::TRUE);
        let mut stages = BTreeMap::new();
        for question in &problem.questions {
            let new = || {
                functions.push(Bdd::TRUE);
                (functions.len() - 1, 0)
            };
            stages.entry(question.given).or_insert_with(new).1 += 1;
        }
        let (holders, branches) = (vec![Vec::new(); trunk], BTreeMap::new());
        Self { problem, schedule, levels, is_plain, functions, holders, trunk, stages, branches }
    }

    fn level(&self, atom: Atom) -> u32 {
        self.problem.logic.atom_count() as u32 - self.schedule.positions[atom.index()]
    }

    fn literal(&self, literal: Literal, bdds: &mut Bdds) -> Result<Bdd, Stop> {
        self.levels.literal(literal, bdds, |atom, bdds| bdds.variable(self.level(atom)))
    }

    fn set(&mut self, holder: Holder, function: Bdd, bdds: &Bdds) {
        self.functions[holder] = function;
        if let Some(holders) = self.holders.get_mut(bdds.level(function) as usize) {
            holders.push(holder);
        }
    }

    fn observe(&mut self, position: usize, bdds: &mut Bdds) -> Result<(), Stop> {
        for index in self.schedule.evidence[position].iter().copied() {
            let observation = self.literal(self.problem.evidence[index], bdds)?;
            let stages = self.stages.range(index + 1..).map(|(_, (holder, _))| *holder);
            let branches = self.branches.range((index + 1, 0)..).map(|(_, holder)| *holder);
            for holder in stages.chain(branches).chain([self.trunk]).collect::<Vec<_>>() {
                self.set(holder, bdds.and(observation, self.functions[holder])?, bdds);
            }
        }
        Ok(())
    }

    fn ask(&mut self, position: usize, bdds: &mut Bdds) -> Result<(), Stop> {
        for index in self.schedule.questions[position].iter().copied() {
            let question = self.problem.questions[index];
            let mut branch = self.literal(question.literal, bdds)?;
            let (stage, unasked) = self.stages[&question.given];
            if !self.is_plain {
                branch = self.levels.branch(branch, self.functions[stage], bdds)?;
            }
            self.stages.insert(question.given, (stage, unasked - 1));
            if unasked == 1 {
                self.stages.remove(&question.given);
                self.functions[stage] = Bdd::FALSE;
            }
            self.branches.insert((question.given, index), self.functions.len());
            self.functions.push(Bdd::FALSE);
            self.set(self.functions.len() - 1, branch, bdds);
        }
        Ok(())
    }

    fn select(&mut self, question: usize, level: u32, bdds: &mut Bdds) -> Result<(), Stop> {
        let key = (self.problem.questions[question].given, question);
        let holder = self.branches.remove(&key).expect("a question is asked before it is selected");
        let branch = std::mem::replace(&mut self.functions[holder], Bdd::FALSE);
        let selector = bdds.variable(level)?;
        self.set(self.trunk, bdds.ite(selector, branch, self.functions[self.trunk])?, bdds);
        Ok(())
    }

    fn add_rules(&mut self, position: usize, bdds: &mut Bdds) -> Result<(), Stop> {
        let (mut literals, mut bodies) = (Vec::new(), Vec::new());
        for rules in self.schedule.rules[position].chunk_by(|first, second| first.0 == second.0) {
            for (_, rule) in rules {
                for literal in self.problem.logic.body(*rule) {
                    literals.push(self.literal(*literal, bdds)?);
                }
                bodies.push(bdds.all(&mut literals)?);
                literals.clear();
            }
            let head = rules[0].0.index();
            bodies.push(self.functions[head]);
            self.set(head, bdds.any(&mut bodies)?, bdds);
            bodies.clear();
        }
        Ok(())
    }

    fn eliminate(&mut self, atom: Atom, bdds: &mut Bdds) -> Result<(), Stop> {
        let level = self.level(atom);
        let mut definition = std::mem::replace(&mut self.functions[atom.index()], Bdd::FALSE);
        if bdds.level(definition) == level {
            definition = bdds.children(definition)[0];
        }
        for holder in std::mem::take(&mut self.holders[level as usize]) {
            if bdds.level(self.functions[holder]) == level {
                let [low, high] = bdds.children(self.functions[holder]);
                self.set(holder, bdds.ite(definition, high, low)?, bdds);
            }
        }
        Ok(())
    }
}
