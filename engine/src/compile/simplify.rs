//! Folds constants, and replaces facts and aliases by what they stand for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::{Problem, Question};
use super::sets::Lists;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Components, Literal, Logic, Outcome, Rule, Subject};

/// A problem over the same choices with the same answers. Its bodies are sorted and hold no
/// constant, no repeated literal and not their own head. Some atoms may be needed no more.
pub(super) fn simplify(problem: &Problem, budget: &Budget) -> Result<Problem, Stop> {
    let simple = rewrite(problem, &[], true, budget)?;
    let shared = problem.questions.iter().map(|question| question.given).min();
    match &simple.evidence[..shared.unwrap_or(problem.evidence.len())] {
        [] => Ok(simple),
        assumed => rewrite(&simple, assumed, true, budget),
    }
}

/// Like [`simplify`], but it keeps each `a :- b` and takes no evidence for granted.
pub(super) fn fold_constants(problem: &Problem, budget: &Budget) -> Result<Problem, Stop> {
    rewrite(problem, &[], false, budget)
}

/// Rules take `assumed` for granted, which changes no world that agrees with it.
fn rewrite(
    problem: &Problem,
    assumed: &[Literal],
    replaces_aliases: bool,
    budget: &Budget,
) -> Result<Problem, Stop> {
    let old = &problem.logic;
    let mut simplifier = Simplifier {
        old,
        new: Logic::default(),
        components: &old.components(),
        assumed: assumed.iter().copied().collect(),
        replaces_aliases,
        meanings: vec![Literal::FALSE; old.atom_count()],
        literals: Vec::new(),
        ends: Vec::new(),
    };
    for choice in old.choices() {
        simplifier.new.push_choice(old.outcomes(choice).len(), old.is_exhaustive(choice));
    }
    for component in simplifier.components.iter() {
        budget.spend(component.len())?;
        match component {
            [atom] => simplifier.add_alone(*atom),
            cycle => simplifier.add_cycle(cycle),
        }
    }
    let ask = |it: &Question| Question { literal: simplifier.meaning(it.literal), ..*it };
    Ok(Problem {
        questions: problem.questions.iter().map(ask).collect(),
        evidence: problem.evidence.iter().map(|it| simplifier.meaning(*it)).collect(),
        logic: simplifier.new,
    })
}

struct Simplifier<'a> {
    old: &'a Logic,
    new: Logic,
    components: &'a Components,
    assumed: FxHashSet<Literal>,
    replaces_aliases: bool,
    /// What each old atom is in the new logic.
    meanings: Vec<Literal>,
    /// The new bodies of one atom, and where each ends.
    literals: Vec<Literal>,
    ends: Vec<usize>,
}

impl Simplifier<'_> {
    fn meaning(&self, literal: Literal) -> Literal {
        match literal.subject() {
            Subject::Atom(atom) => self.meanings[atom.index()].negated_if(literal.is_negated()),
            Subject::Outcome(outcome) if self.is_inevitable(outcome) => {
                Literal::TRUE.negated_if(literal.is_negated())
            }
            _ => literal,
        }
    }

    /// The meaning of a literal in a rule for `head`. An observation cannot support itself.
    fn reading(&self, literal: Literal, head: Atom) -> Literal {
        if self.assumed.is_empty() {
            self.meaning(literal)
        } else if self.assumed.contains(&!literal) {
            Literal::FALSE
        } else if self.assumed.contains(&literal) && !self.is_near(literal, head) {
            Literal::TRUE
        } else {
            self.meaning(literal)
        }
    }

    fn is_near(&self, literal: Literal, head: Atom) -> bool {
        let component = |atom| self.components.index_of(atom);
        literal.atom().is_some_and(|atom| component(atom) == component(head))
    }

    fn is_inevitable(&self, outcome: Outcome) -> bool {
        let choice = self.old.choice_of(outcome);
        self.old.is_exhaustive(choice) && self.old.outcomes(choice).len() == 1
    }

    /// Until it has a meaning the atom counts as false, which is right for rules that need it.
    fn add_alone(&mut self, atom: Atom) {
        self.rewrite_rules(&[atom]);
        let is_fact = || self.old.bodies(atom).iter().all(|literal| literal.atom().is_none());
        self.meanings[atom.index()] = match (&self.ends[..], &self.literals[..]) {
            ([], _) => Literal::FALSE,
            ([_], [only]) if self.replaces_aliases || is_fact() => *only,
            (ends, _) if ends[0] == 0 || ends.windows(2).any(|it| it[0] == it[1]) => Literal::TRUE,
            _ => self.push_atom().into(),
        };
    }

    fn add_cycle(&mut self, atoms: &[Atom]) {
        self.mark_certain(atoms);
        let uncertain = atoms.iter().filter(|it| self.meanings[it.index()] != Literal::TRUE);
        let uncertain: Vec<Atom> = uncertain.copied().collect();
        let number = |simplifier: &mut Self, classes: &mut dyn Iterator<Item = &[Atom]>| {
            for (class, number) in classes.zip(simplifier.new.atom_count() as u32..) {
                class.iter().for_each(|it| simplifier.meanings[it.index()] = Atom(number).into());
            }
        };
        number(self, &mut uncertain.chunks(1));
        let equals = self.equal_atoms(&uncertain);
        let mut classes = Lists::default();
        equals.iter().for_each(|class| classes.push(class.iter().map(|it| uncertain[it.index()])));
        number(self, &mut (0..classes.len()).map(|index| &classes[index]));
        for index in 0..classes.len() {
            self.rewrite_rules(&classes[index]);
            self.push_atom();
        }
    }

    /// Groups positions in `atoms` whose atoms imply each other outright.
    fn equal_atoms(&self, atoms: &[Atom]) -> Components {
        let first = self.new.atom_count() as u32;
        let implied_by = |head: Atom, rule: Rule| {
            let body = self.old.body(rule).iter().map(|literal| self.reading(*literal, head));
            let mut body = body.filter(|literal| *literal != Literal::TRUE);
            let only = body.next().filter(|_| body.next().is_none())?;
            Some(Atom(only.atom()?.0.checked_sub(first)?))
        };
        Components::of(atoms.len(), |position| {
            let head = atoms[position.index()];
            self.old.rules(head).filter_map(move |rule| implied_by(head, rule))
        })
    }

    /// Chains forward through a cycle. Each rule waits on one literal that is not yet true.
    fn mark_certain(&mut self, atoms: &[Atom]) {
        let old = self.old;
        let rules = || atoms.iter().flat_map(|head| old.rules(*head).map(|rule| (*head, rule, 0)));
        let is_true = |literal: &Literal| self.reading(*literal, atoms[0]) == Literal::TRUE;
        if !rules().any(|(_, rule, _)| old.body(rule).iter().all(is_true)) {
            return;
        }
        let mut pending: Vec<_> = rules().collect();
        let mut waiting: FxHashMap<Literal, Vec<_>> = FxHashMap::default();
        while let Some((head, rule, checked)) = pending.pop() {
            let rest = &old.body(rule)[checked..];
            match rest.iter().position(|literal| self.reading(*literal, head) != Literal::TRUE) {
                Some(at) => waiting.entry(rest[at]).or_default().push((head, rule, checked + at)),
                None => {
                    self.meanings[head.index()] = Literal::TRUE;
                    pending.extend(waiting.remove(&head.into()).into_iter().flatten());
                }
            }
        }
    }

    /// Collects the rules of `heads`, which all have one meaning, but for those that need it.
    fn rewrite_rules(&mut self, heads: &[Atom]) {
        self.literals.clear();
        self.ends.clear();
        let (old, head) = (self.old, heads[0]);
        for rule in heads.iter().flat_map(|head| old.rules(*head)) {
            let start = self.literals.len();
            for literal in old.body(rule) {
                let reading = self.reading(*literal, head);
                let is_head = reading.atom().is_some() && reading == self.meanings[head.index()];
                self.literals.push(if is_head { Literal::FALSE } else { reading });
            }
            match self.tidy_body(start) {
                true => self.ends.push(self.literals.len()),
                false => self.literals.truncate(start),
            }
        }
    }

    /// Sorts the last body and drops what is redundant. Returns whether it may hold.
    fn tidy_body(&mut self, start: usize) -> bool {
        self.literals[start..].sort_unstable();
        let (mut end, mut previous) = (start, Literal::TRUE);
        for index in start..self.literals.len() {
            let literal = self.literals[index];
            if literal == !previous {
                return false;
            }
            if literal != previous {
                self.literals[end] = literal;
                (end, previous) = (end + 1, literal);
            }
        }
        self.literals.truncate(end);
        true
    }

    fn push_atom(&mut self) -> Atom {
        let mut start = 0;
        for end in &self.ends {
            self.new.push_rule(self.literals[start..*end].iter().copied());
            start = *end;
        }
        self.new.finish_atom()
    }
}
