//! Ground programs: propositional rules over independent random choices.

use std::fmt;
use std::ops::Range;

/// A ground atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(pub u32);

/// A random choice: an uncertain fact, or an instance of a probabilistic rule or disjunction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Choice(pub u32);

/// One head that a choice may take. Outcomes are numbered across all choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Outcome(pub u32);

/// A ground rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule(pub u32);

macro_rules! index {
    ($($id:ty),*) => {$(
        impl $id {
            /// The position in tables that have an entry for each of these.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
index!(Atom, Choice, Outcome, Rule);

/// Something that is true or false in each world, packed in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal(u32);

/// A [`Literal`] without its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    True,
    Atom(Atom),
    Outcome(Outcome),
}

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    /// What the literal affirms or denies.
    #[inline]
    pub fn subject(self) -> Subject {
        match self.0 >> 1 & 3 {
            0 => Subject::True,
            1 => Subject::Atom(Atom(self.0 >> 3)),
            _ => Subject::Outcome(Outcome(self.0 >> 3)),
        }
    }

    /// Whether it denies its subject.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// This literal, or its opposite if `negated`.
    #[inline]
    pub fn negated_if(self, negated: bool) -> Self {
        Self(self.0 ^ u32::from(negated))
    }

    /// The atom that it affirms or denies, if it is about one.
    #[inline]
    pub fn atom(self) -> Option<Atom> {
        match self.subject() {
            Subject::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    /// The outcome that it affirms or denies, if it is about one.
    #[inline]
    pub fn outcome(self) -> Option<Outcome> {
        match self.subject() {
            Subject::Outcome(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// Whether sorted literals about one choice, which can hold together, allow it this `way`.
    pub fn allow(literals: &[Self], way: Option<Outcome>) -> bool {
        let way = way.map(Self::from);
        match literals {
            [only] if !only.is_negated() => way == Some(*only),
            denials => way.is_none_or(|it| denials.binary_search(&!it).is_err()),
        }
    }
}

impl From<Atom> for Literal {
    #[inline]
    fn from(atom: Atom) -> Self {
        Self(atom.0 << 3 | 2)
    }
}

impl From<Outcome> for Literal {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        Self(outcome.0 << 3 | 4)
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

impl fmt::Debug for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", if self.is_negated() { "!" } else { "" }, self.subject())
    }
}

/// A ground program. It knows no names and no probabilities, so equal logic compiles once.
///
/// Rules may form cycles, which take their least fixpoint, but no cycle that inference is
/// asked about passes through a negation. An uncertain fact is a rule whose body is an outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Logic {
    /// Where each atom's rules start, and then where the last atom's end. Likewise below.
    rule_starts: Vec<u32>,
    body_starts: Vec<u32>,
    literals: Vec<Literal>,
    outcome_starts: Vec<u32>,
    exhaustive: Vec<bool>,
    choice_of_outcome: Vec<Choice>,
}

impl Default for Logic {
    fn default() -> Self {
        Self {
            rule_starts: vec![0],
            body_starts: vec![0],
            literals: Vec::new(),
            outcome_starts: vec![0],
            exhaustive: Vec::new(),
            choice_of_outcome: Vec::new(),
        }
    }
}

fn span(starts: &[u32], index: usize) -> Range<u32> {
    starts[index]..starts[index + 1]
}

impl Logic {
    /// Adds a choice among `outcomes`. Unless it is `exhaustive`, it may also take none.
    pub fn push_choice(&mut self, outcomes: usize, exhaustive: bool) -> Choice {
        let choice = Choice(self.exhaustive.len() as u32);
        self.exhaustive.push(exhaustive);
        self.choice_of_outcome.extend(std::iter::repeat_n(choice, outcomes));
        self.outcome_starts.push(self.choice_of_outcome.len() as u32);
        choice
    }

    /// Adds a rule to the atom that the next [`Logic::finish_atom`] returns.
    /// Its body may mention atoms that come later.
    pub fn push_rule(&mut self, body: impl IntoIterator<Item = Literal>) -> Rule {
        let rule = Rule(self.rule_count() as u32);
        self.literals.extend(body);
        self.body_starts.push(self.literals.len() as u32);
        rule
    }

    /// Adds the atom defined by the rules pushed since the last one.
    pub fn finish_atom(&mut self) -> Atom {
        let atom = Atom(self.atom_count() as u32);
        self.rule_starts.push(self.rule_count() as u32);
        atom
    }

    /// Lets an observation vary without compiling again. Observe the literal that is returned: it
    /// means `observed` while the new coin has weight 1, and nothing while that has weight 0.
    pub fn push_switch(&mut self, observed: Literal) -> (Choice, Literal) {
        let is_on = Literal::from(Outcome(self.outcome_count() as u32));
        self.push_rule([observed]);
        self.push_rule([!is_on]);
        (self.push_choice(1, false), self.finish_atom().into())
    }

    /// The same choices, with no atoms.
    pub fn without_rules(&self) -> Self {
        Self {
            outcome_starts: self.outcome_starts.clone(),
            exhaustive: self.exhaustive.clone(),
            choice_of_outcome: self.choice_of_outcome.clone(),
            ..Self::default()
        }
    }

    pub fn atom_count(&self) -> usize {
        self.rule_starts.len() - 1
    }

    pub fn rule_count(&self) -> usize {
        self.body_starts.len() - 1
    }

    pub fn choice_count(&self) -> usize {
        self.exhaustive.len()
    }

    pub fn outcome_count(&self) -> usize {
        self.choice_of_outcome.len()
    }

    pub fn atoms(&self) -> impl DoubleEndedIterator<Item = Atom> + ExactSizeIterator + use<> {
        (0..self.atom_count() as u32).map(Atom)
    }

    pub fn choices(&self) -> impl DoubleEndedIterator<Item = Choice> + ExactSizeIterator + use<> {
        (0..self.choice_count() as u32).map(Choice)
    }

    /// The rules that derive `atom`.
    pub fn rules(
        &self,
        atom: Atom,
    ) -> impl DoubleEndedIterator<Item = Rule> + ExactSizeIterator + use<> {
        span(&self.rule_starts, atom.index()).map(Rule)
    }

    /// The literals that must all hold for `rule` to fire.
    pub fn body(&self, rule: Rule) -> &[Literal] {
        let Range { start, end } = span(&self.body_starts, rule.index());
        &self.literals[start as usize..end as usize]
    }

    /// The literals of all the rules of `atom`.
    pub fn bodies(&self, atom: Atom) -> &[Literal] {
        let Range { start, end } = span(&self.rule_starts, atom.index());
        let [start, end] = [start, end].map(|rule| self.body_starts[rule as usize] as usize);
        &self.literals[start..end]
    }

    /// The outcomes of `choice`, of which at most one holds.
    pub fn outcomes(
        &self,
        choice: Choice,
    ) -> impl DoubleEndedIterator<Item = Outcome> + ExactSizeIterator + use<> {
        span(&self.outcome_starts, choice.index()).map(Outcome)
    }

    /// The ways that `choice` can come out: each outcome, and then `None` unless it is exhaustive.
    pub fn ways(&self, choice: Choice) -> impl DoubleEndedIterator<Item = Option<Outcome>> + use<> {
        self.outcomes(choice).map(Some).chain((!self.is_exhaustive(choice)).then_some(None))
    }

    /// Whether some outcome of `choice` holds in every world.
    pub fn is_exhaustive(&self, choice: Choice) -> bool {
        self.exhaustive[choice.index()]
    }

    pub fn choice_of(&self, outcome: Outcome) -> Choice {
        self.choice_of_outcome[outcome.index()]
    }

    /// Sorted literals about outcomes, split by the choice that they are about.
    pub fn by_choice<'a>(
        &'a self,
        literals: &'a [Literal],
    ) -> impl Iterator<Item = (Choice, &'a [Literal])> {
        let choice = |it: &Literal| self.choice_of(it.outcome().expect("it is about an outcome"));
        literals.chunk_by(move |a, b| choice(a) == choice(b)).map(move |it| (choice(&it[0]), it))
    }

    /// The truth of every outcome, from the way that each choice comes out.
    pub fn literals_of(&self, ways: &[Option<Outcome>]) -> Vec<Literal> {
        let literals = |(choice, way): (Choice, &Option<Outcome>)| {
            let way = *way;
            self.outcomes(choice).map(move |it| Literal::from(it).negated_if(way != Some(it)))
        };
        self.choices().zip(ways).flat_map(literals).collect()
    }

    /// The atoms that `literals` depend on, their own included.
    pub fn reached(&self, literals: &[Literal]) -> Vec<Atom> {
        let (mut reached, mut is_reached) = (Vec::new(), vec![false; self.atom_count()]);
        let (mut next, mut literals) = (0, literals);
        loop {
            let atoms = literals.iter().filter_map(|it| it.atom());
            reached
                .extend(atoms.filter(|it| !std::mem::replace(&mut is_reached[it.index()], true)));
            let Some(atom) = reached.get(next) else { return reached };
            (next, literals) = (next + 1, self.bodies(*atom));
        }
    }

    /// The atoms in groups that depend on each other, each group after those it depends on.
    pub fn components(&self) -> Components {
        Components::of(self.atom_count(), |atom| {
            self.bodies(atom).iter().filter_map(|literal| literal.atom())
        })
    }
}

mod components;
mod dependents;
mod weights;
pub use components::Components;
pub use dependents::Dependents;
pub use weights::OutcomeWeights;
