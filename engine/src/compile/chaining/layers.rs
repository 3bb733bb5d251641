//! Cuts a program into layers, and lists the contexts that each can be entered in.
//!
//! A layer is a component, or a choice that is more than one rule's own coin. A context is the
//! truth of all that earlier layers have decided and later ones still read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Valuation;
use super::diagram::{FreeDiagram, Guard, LocalRule, Members};
use super::weighted::LANES;
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;
use crate::logic::{Atom, Choice, Components, Literal, Logic, Subject};
use crate::real::Real;

/// A component with more atoms has too many states, 3²⁰, unless it is sparse enough for a tree.
const MOST_MEMBERS: usize = 20;
/// A pass visits this many nodes or transitions in one step.
const VISITS_PER_STEP: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layer {
    pub(super) diagram: FreeDiagram,
    /// The distinct parts of its contexts that its guards read.
    pub(super) inputs: Vec<Valuation>,
    /// For each context, its position in `inputs`.
    pub(super) input_of: Vec<u32>,
    /// For each context, where it can lead.
    pub(super) transitions: Lists<Transition>,
    /// The number of contexts of the next layer.
    pub(super) exits: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Transition {
    /// A position in [`FreeDiagram::leaves`].
    pub(super) leaf: u32,
    pub(super) exit: u32,
}

impl Layer {
    /// Replaces `contexts` by those of the next layer, which have only the bits of `kept`.
    fn new(
        diagram: FreeDiagram,
        contexts: &mut Vec<Valuation>,
        kept: Valuation,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let read =
            diagram.trials.iter().fold(0, |all, it| all | it.guard.holding | it.guard.failing);
        let mut inputs = Numbering::default();
        let input_of: Vec<_> = contexts.iter().map(|it| inputs.number(it & read)).collect();
        budget.hold(size_of::<Real>() * inputs.all.len() * diagram.leaves.len())?;
        let mut reachable = Vec::new();
        for inputs in inputs.all.chunks(64) {
            budget.spend(diagram.len() / VISITS_PER_STEP + diagram.trials.len())?;
            reachable.push(diagram.reachable(inputs));
        }
        let (mut transitions, mut exits) = (Lists::default(), Numbering::default());
        for (context, input) in contexts.iter().zip(&input_of) {
            budget.spend(1 + diagram.leaves.len() / VISITS_PER_STEP)?;
            budget.hold(transitions.bytes() + 4 * size_of_val(&exits.all[..]))?;
            let leaves = (0..).zip(&diagram.leaves).zip(&reachable[*input as usize / 64]);
            transitions.push(leaves.filter(|it| it.1 >> (input % 64) & 1 == 1).map(
                |((leaf, (_, holding)), _)| Transition {
                    leaf,
                    exit: exits.number((context | holding) & kept),
                },
            ));
        }
        *contexts = exits.all;
        Ok(Self { diagram, inputs: inputs.all, input_of, transitions, exits: contexts.len() })
    }

    pub(super) fn bytes(&self) -> usize {
        self.diagram.nodes.bytes() + self.transitions.bytes() + size_of_val(&self.inputs[..])
    }

    /// The steps of a count that conditions in `givens` ways.
    pub(super) fn price(&self, givens: usize) -> u64 {
        let visits = self.inputs.len().div_ceil(LANES) * 2 * self.diagram.len()
            + 2 * givens * self.transitions.size();
        (visits / VISITS_PER_STEP) as u64
    }
}

#[derive(Default)]
struct Numbering {
    all: Vec<Valuation>,
    numbers: FxHashMap<Valuation, u32>,
}

impl Numbering {
    fn number(&mut self, valuation: Valuation) -> u32 {
        *self.numbers.entry(valuation).or_insert_with(|| {
            self.all.push(valuation);
            self.all.len() as u32 - 1
        })
    }
}

/// What one layer decides.
enum Unit<'a> {
    Shared(Choice),
    Component(&'a [Atom]),
}

/// For each subject, the layer that decides it and its bit there.
type DecidedBits = FxHashMap<Subject, (usize, Valuation)>;

/// The layers that `asked` depends on, and where to find each of those.
pub(super) fn build(
    logic: &Logic,
    asked: &[Literal],
    budget: &Budget,
) -> Result<(Vec<Layer>, DecidedBits), Stop> {
    let components = logic.components();
    let units = units(logic, &components, asked);
    // Most cycles are too large, which is quicker to see than to work up to.
    for unit in &units {
        if let Unit::Component(atoms) = unit
            && atoms.len() > MOST_MEMBERS
        {
            members(logic, atoms)?;
        }
    }
    let asked: FxHashSet<_> = asked.iter().map(|it| it.subject()).collect();
    let mut last_reader = FxHashMap::default();
    for (position, unit) in units.iter().enumerate() {
        last_reader.extend(unit.literals(logic).map(|it| (it.subject(), position)));
    }
    let (mut layers, mut decided) = (Vec::new(), DecidedBits::default());
    let (mut bits, mut contexts, mut bytes) =
        (FxHashMap::<Subject, Valuation>::default(), vec![0], 0);
    for (position, unit) in units.iter().enumerate() {
        let is_read_later = |it: &Subject| last_reader.get(it).is_some_and(|last| *last > position);
        for subject in
            unit.subjects(logic).iter().filter(|it| is_read_later(it) || asked.contains(it))
        {
            let free = bits.values().sum::<Valuation>().trailing_ones();
            let bit = Valuation::checked_shl(1, free).ok_or(Stop::Memory)?;
            bits.insert(*subject, bit);
            decided.extend(asked.contains(subject).then_some((*subject, (position, bit))));
        }
        let budget = &budget.beside(bytes);
        let diagram = unit.diagram(logic, &bits, budget)?;
        bits.retain(|subject, _| is_read_later(subject));
        let layer = Layer::new(diagram, &mut contexts, bits.values().sum(), budget)?;
        bytes += layer.bytes();
        layers.push(layer);
    }
    Ok((layers, decided))
}

/// Each comes just before the first that reads it, as far as the order of `components` allows.
fn units<'a>(logic: &Logic, components: &'a Components, asked: &[Literal]) -> Vec<Unit<'a>> {
    let reached: FxHashSet<_> = logic.reached(asked).into_iter().collect();
    let choices = |literals: &'_ [Literal]| -> Vec<Choice> {
        literals.iter().filter_map(|it| Some(logic.choice_of(it.outcome()?))).collect()
    };
    let mut mentions = vec![0; logic.choice_count()];
    let read = reached.iter().flat_map(|atom| choices(logic.bodies(*atom)));
    read.for_each(|choice| mentions[choice.index()] += 1);
    let is_coin = |it: Choice| logic.outcomes(it).len() == 1 && !logic.is_exhaustive(it);
    let mut is_shared: Vec<_> =
        logic.choices().map(|it| mentions[it.index()] > 1 || !is_coin(it)).collect();
    choices(asked).into_iter().for_each(|choice| is_shared[choice.index()] = true);
    let mut unplaced = |literals: &[Literal]| -> Vec<Unit> {
        let choices = choices(literals).into_iter();
        choices.filter(|it| std::mem::take(&mut is_shared[it.index()])).map(Unit::Shared).collect()
    };
    let mut units = Vec::new();
    for atoms in components.iter().filter(|atoms| reached.contains(&atoms[0])) {
        units.extend(atoms.iter().flat_map(|atom| unplaced(logic.bodies(*atom))));
        units.push(Unit::Component(atoms));
    }
    units.extend(unplaced(asked));
    units
}

impl Unit<'_> {
    fn subjects(&self, logic: &Logic) -> Vec<Subject> {
        match self {
            Self::Shared(choice) => logic.outcomes(*choice).map(Subject::Outcome).collect(),
            Self::Component(atoms) => atoms.iter().copied().map(Subject::Atom).collect(),
        }
    }

    fn literals<'b>(&'b self, logic: &'b Logic) -> impl Iterator<Item = &'b Literal> {
        let atoms = if let Self::Component(atoms) = self { *atoms } else { &[] };
        atoms.iter().flat_map(|atom| logic.bodies(*atom))
    }

    /// `bits` has all that it reads of earlier layers, and all that others read of it.
    fn diagram(
        &self,
        logic: &Logic,
        bits: &FxHashMap<Subject, Valuation>,
        budget: &Budget,
    ) -> Result<FreeDiagram, Stop> {
        let bit = |subject| bits.get(&subject).copied().unwrap_or(0);
        let atoms = match self {
            Self::Component(atoms) => atoms,
            Self::Shared(choice) => {
                let ways =
                    logic.ways(*choice).map(|way| way.map_or(0, |it| bit(Subject::Outcome(it))));
                return Ok(FreeDiagram::of_choice(*choice, ways));
            }
        };
        budget.spend(16 + 4 * self.literals(logic).count())?;
        let (member, count) = members(logic, atoms)?;
        let (mut rules, mut results) = (Vec::new(), vec![0; count]);
        for atom in *atoms {
            let head = member[atom];
            results[head.trailing_zeros() as usize] |= bit(Subject::Atom(*atom));
            for body in logic.rules(*atom).map(|rule| logic.body(rule)) {
                let mut rule =
                    LocalRule { head, premises: 0, guard: Guard::default(), coins: vec![] };
                for literal in body {
                    match (literal.atom().and_then(|it| member.get(&it)), bit(literal.subject())) {
                        (Some(premise), _) => rule.premises |= premise,
                        (None, 0) => rule.coins.push(*literal),
                        (None, bit) if literal.is_negated() => rule.guard.failing |= bit,
                        (None, bit) => rule.guard.holding |= bit,
                    }
                }
                rules.extend((rule.premises & head == 0).then_some(rule));
            }
        }
        FreeDiagram::of_rules(logic, &rules, &results, budget)
    }
}

/// The bit of each atom of a component, and how many there are. Atoms that derive each other with
/// no condition, as `r(X, Y) :- r(Y, X)` makes them, have the same.
fn members(logic: &Logic, atoms: &[Atom]) -> Result<(FxHashMap<Atom, Members>, usize), Stop> {
    let local: FxHashMap<_, _> = atoms.iter().copied().zip((0..).map(Atom)).collect();
    let classes = Components::of(atoms.len(), |head| {
        logic.rules(atoms[head.index()]).filter_map(|rule| match logic.body(rule) {
            [only] => local.get(&only.atom()?).copied(),
            _ => None,
        })
    });
    if classes.iter().len() > MOST_MEMBERS {
        return Err(Stop::Memory);
    }
    let member = local.iter().map(|(atom, it)| (*atom, 1 << classes.index_of(*it))).collect();
    Ok((member, classes.iter().len()))
}
