//! The ground program while it grows: atoms get their rules in any order, and may turn out to
//! equal another literal.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::grounding::Sources;
use super::origins::{Origin, Origins};
use super::terms::TermId;
use crate::logic::{Atom, Choice, Literal, Logic, Outcome, Subject};
use crate::program::Site;
use crate::real::Real;

#[derive(Default)]
pub(super) struct Formula {
    atoms: Vec<AtomData>,
    rules: Vec<RuleData>,
    literals: Vec<Literal>,
    /// A logic with nothing but the choices.
    choices: Logic,
    origins: Origins,
}

struct AtomData {
    term: Option<TermId>,
    /// The atom itself, or the literal that replaces it.
    equal: Literal,
    last_rule: u32,
    /// Known only for atoms that stay although they are the same in every world.
    truth: Option<bool>,
}

struct RuleData {
    previous: u32,
    start: u32,
    end: u32,
    site: Option<Site>,
}

const NO_RULE: u32 = u32::MAX;

impl Formula {
    pub(super) fn atom(&mut self, term: Option<TermId>) -> Atom {
        let atom = Atom(self.atoms.len() as u32);
        self.atoms.push(AtomData { term, equal: atom.into(), last_rule: NO_RULE, truth: None });
        atom
    }

    /// Adds a rule, without its true literals, unless one is false.
    #[inline]
    pub(super) fn rule(
        &mut self,
        head: Atom,
        body: impl IntoIterator<Item = Literal>,
        site: Option<Site>,
    ) {
        let start = self.literals.len();
        self.literals.extend(body.into_iter().filter(|&it| it != Literal::TRUE));
        if self.literals[start..].contains(&Literal::FALSE) {
            return self.literals.truncate(start);
        }
        let previous =
            std::mem::replace(&mut self.atoms[head.index()].last_rule, self.rules.len() as u32);
        self.rules.push(RuleData {
            previous,
            start: start as u32,
            end: self.literals.len() as u32,
            site,
        });
    }

    pub(super) fn forget_rules(&mut self, head: Atom) {
        self.atoms[head.index()].last_rule = NO_RULE;
    }

    /// A literal that holds when one of `literals` does.
    pub(super) fn any(&mut self, literals: &[Literal]) -> Literal {
        match literals {
            [] => Literal::FALSE,
            [only] => *only,
            _ if literals.contains(&Literal::TRUE) => Literal::TRUE,
            _ => {
                let atom = self.atom(None);
                literals.iter().for_each(|&literal| self.rule(atom, [literal], None));
                self.note_truth(atom);
                atom.into()
            }
        }
    }

    /// A literal that holds when all of `literals` do.
    pub(super) fn all(&mut self, literals: &[Literal]) -> Literal {
        match *literals {
            [only] | [Literal::TRUE, only] => only,
            _ => {
                let atom = self.atom(None);
                self.rule(atom, literals.iter().copied(), None);
                atom.into()
            }
        }
    }

    /// Adds a choice and gives its first outcome. `none` is the chance of no outcome, if that
    /// does not follow from slots.
    pub(super) fn choice(&mut self, origins: &[Origin], none: Option<Real>) -> Outcome {
        let choice = self.choices.push_choice(origins.len(), none == Some(Real::ZERO));
        self.origins.computed_nones.extend(none.filter(|it| !it.is_zero()).map(|it| (choice, it)));
        self.origins.outcomes.extend_from_slice(origins);
        Outcome((self.origins.outcomes.len() - origins.len()) as u32)
    }

    /// Whether some choice has several outcomes.
    pub(super) fn has_wide_choice(&self) -> bool {
        self.choices.outcome_count() > self.choices.choice_count()
    }

    pub(super) fn choice_of(&self, outcome: Outcome) -> Choice {
        self.choices.choice_of(outcome)
    }

    /// The choice of an outcome, if it has others.
    pub(super) fn wide_choice_of(&self, outcome: Outcome) -> Option<Choice> {
        Some(self.choice_of(outcome)).filter(|&it| self.choices.outcomes(it).len() > 1)
    }

    /// Replaces an atom everywhere by a literal that does not lead back to it.
    pub(super) fn equate(&mut self, atom: Atom, literal: Literal) {
        self.atoms[atom.index()].equal = literal;
    }

    #[inline]
    pub(super) fn resolve(&self, mut literal: Literal) -> Literal {
        while let Some(atom) = literal.atom()
            && self.atoms[atom.index()].equal != atom.into()
        {
            literal = self.atoms[atom.index()].equal.negated_if(literal.is_negated());
        }
        literal
    }

    /// The literal's value, if it is known to be the same in every world.
    pub(super) fn truth(&self, literal: Literal) -> Option<bool> {
        let literal = self.resolve(literal);
        let truth = match literal.subject() {
            Subject::True => true,
            Subject::Atom(atom) => self.atoms[atom.index()].truth?,
            Subject::Outcome(_) => return None,
        };
        Some(truth != literal.is_negated())
    }

    pub(super) fn set_truth(&mut self, atom: Atom, truth: bool) {
        self.atoms[atom.index()].truth = Some(truth);
    }

    /// Works out whether an atom that has all its rules is certain or impossible.
    pub(super) fn note_truth(&mut self, atom: Atom) -> Option<bool> {
        let is = |literal: &Literal, truth| self.truth(*literal) == Some(truth);
        let mut truth = Some(false);
        for (body, _) in self.rules(atom) {
            if body.iter().all(|it| is(it, true)) {
                truth = Some(true);
                break;
            } else if !body.iter().any(|it| is(it, false)) {
                truth = None;
            }
        }
        self.atoms[atom.index()].truth = truth;
        truth
    }

    /// The literal that an atom with all its rules amounts to, if it has one short rule.
    pub(super) fn only_literal(&self, atom: Atom) -> Option<Literal> {
        let mut rules = self.rules(atom);
        match (rules.next(), rules.next()) {
            (Some((&[only], _)), None) => Some(only),
            _ => None,
        }
    }

    /// The bodies and sites of an atom's rules, the latest first.
    pub(super) fn rules(&self, atom: Atom) -> impl Iterator<Item = (&[Literal], Option<Site>)> {
        let rule = |index: u32| self.rules.get(index as usize);
        std::iter::successors(rule(self.atoms[atom.index()].last_rule), move |it| rule(it.previous))
            .map(|it| (&self.literals[it.start as usize..it.end as usize], it.site))
    }

    pub(super) fn term(&self, atom: Atom) -> Option<TermId> {
        self.atoms[atom.index()].term
    }

    pub(super) fn atom_count(&self) -> usize {
        self.atoms.len()
    }

    pub(super) fn rule_count(&self) -> usize {
        self.rules.len()
    }

    /// Counts twice, since the finished logic is a copy.
    pub(super) fn bytes(&self) -> usize {
        2 * (size_of_val(&self.atoms[..])
            + size_of_val(&self.rules[..])
            + size_of_val(&self.literals[..])
            + size_of_val(&self.origins.outcomes[..]))
    }

    /// The whole logic. Each of `literals` is changed to its form there.
    pub(super) fn finish<'l>(
        mut self,
        literals: impl Iterator<Item = &'l mut Literal>,
        merges_equal_rules: bool,
    ) -> (Logic, Sources) {
        let (mut atoms, mut numbers) = (Vec::new(), Vec::with_capacity(self.atoms.len()));
        for (atom, data) in (0..).map(Atom).zip(&self.atoms) {
            numbers.push(Atom(atoms.len() as u32));
            if data.equal == atom.into() {
                atoms.push(atom);
            }
        }
        let mut logic = std::mem::take(&mut self.choices);
        let number = |it: Literal| it.atom().map_or(it, |atom| numbers[atom.index()].into());
        literals.for_each(|literal| *literal = self.renumber(*literal, number));
        let rules = self.write(&atoms, number, merges_equal_rules, &mut logic);
        let atoms = atoms.iter().map(|&atom| self.term(atom)).collect();
        (logic, Sources { atoms, rules, origins: self.origins })
    }

    /// The logic that `literals` depend on, with the origin of each of its outcomes. Each
    /// literal is changed to its form there.
    pub(super) fn part(&self, literals: &mut [Literal]) -> (Logic, Origins) {
        let (mut logic, mut atoms, mut origins) =
            (Logic::default(), Vec::new(), Origins::default());
        let mut numbers = FxHashMap::<Literal, Literal>::default();
        let mut pending = literals.to_vec();
        while let Some(literal) = pending.pop().map(|it| positive(self.resolve(it))) {
            match literal.subject() {
                _ if numbers.contains_key(&literal) => {}
                Subject::True => _ = numbers.insert(literal, literal),
                Subject::Atom(atom) => {
                    numbers.insert(literal, Atom(atoms.len() as u32).into());
                    atoms.push(atom);
                    pending.extend(self.rules(atom).flat_map(|rule| rule.0));
                }
                Subject::Outcome(outcome) => {
                    let choice = self.choices.choice_of(outcome);
                    let copy = logic.push_choice(
                        self.choices.outcomes(choice).len(),
                        self.choices.is_exhaustive(choice),
                    );
                    let none = self.origins.computed_nones.get(&choice);
                    origins.computed_nones.extend(none.map(|&none| (copy, none)));
                    for outcome in self.choices.outcomes(choice) {
                        numbers
                            .insert(outcome.into(), Outcome(origins.outcomes.len() as u32).into());
                        origins.outcomes.push(self.origins.outcomes[outcome.index()]);
                    }
                }
            }
        }
        let number = |literal| numbers[&literal];
        literals.iter_mut().for_each(|literal| *literal = self.renumber(*literal, number));
        self.write(&atoms, number, true, &mut logic);
        (logic, origins)
    }

    /// Adds `atoms` to `logic`, and gives the site of each rule.
    fn write(
        &self,
        atoms: &[Atom],
        number: impl Fn(Literal) -> Literal + Copy,
        merges_equal_rules: bool,
        logic: &mut Logic,
    ) -> Vec<Option<Site>> {
        let (mut sites, mut rules) = (Vec::with_capacity(atoms.len()), Vec::new());
        let mut renumbered = SmallVec::<[Literal; 8]>::new();
        for &atom in atoms {
            rules.extend(self.rules(atom));
            rules.reverse();
            if merges_equal_rules {
                remove_repeats(&mut rules);
            }
            for (body, site) in rules.drain(..) {
                renumbered.clear();
                renumbered.extend(body.iter().map(|&it| self.renumber(it, number)));
                if !renumbered.contains(&Literal::FALSE) {
                    logic.push_rule(renumbered.iter().copied().filter(|&it| it != Literal::TRUE));
                    sites.push(site);
                }
            }
            logic.finish_atom();
        }
        sites
    }

    #[inline]
    fn renumber(&self, literal: Literal, number: impl Fn(Literal) -> Literal) -> Literal {
        let literal = self.resolve(literal);
        number(positive(literal)).negated_if(literal.is_negated())
    }
}

fn positive(literal: Literal) -> Literal {
    literal.negated_if(literal.is_negated())
}

/// Joins through certain facts give one body many times.
fn remove_repeats(rules: &mut Vec<(&[Literal], Option<Site>)>) {
    if rules.len() > 8 {
        let mut seen = FxHashSet::default();
        rules.retain(|rule| seen.insert(rule.0));
    } else {
        rules.dedup_by_key(|rule| rule.0);
    }
}
