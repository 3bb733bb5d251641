//! All the minimal sets of a side as one family, after Coudert and Madre's prime implicants.
//!
//! A minimal set of a node is a condition on the node's choice together with a minimal set of the
//! conjunction of the children that the condition allows, unless it does without part of the
//! condition.
//!
//! The diagram of `a and b, or c` tests `a` first, with the children `b or c` and `c`. Doing without
//! `a` allows both, and their conjunction has the one set `{c}`. Affirming `a` allows the first, which
//! has `{b}` and `{c}`. The latter does without `a`, so the family is `{a, b}` and `{c}`.
//!
//! Coudert and Madre, "Implicit and incremental computation of primes and essential primes of
//! Boolean functions", 1992.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::family::{EMPTY_SET, Families, NO_SETS, Split};
use super::vocabulary::Vocabulary;
use crate::budget::{Budget, Stop};
use crate::explain::diagram::{Diagram, DiagramSide};

/// The family of all minimal sets of `side`. Its items are those of [`item`].
pub(super) fn all(
    side: DiagramSide,
    vocabulary: &Vocabulary,
    budget: &Budget,
) -> Result<(Families, u32), Stop> {
    // Each node takes a step at least, so a large diagram is refused at once.
    budget.spend(side.root as usize)?;
    let mut builder = PrimeBuilder {
        diagram: Cow::Borrowed(side.diagram),
        target: side.target,
        vocabulary,
        budget,
        unique: FxHashMap::default(),
        conjunctions: FxHashMap::default(),
        families: Families::new(),
        of_node: vec![None; side.diagram.node_count()],
        of_denials: FxHashMap::default(),
        stack: vec![PrimeTask::CircuitNode(side.root)],
    };
    builder.of_node[side.target as usize] = Some(EMPTY_SET);
    builder.of_node[1 - side.target as usize] = Some(NO_SETS);
    while let Some(&task) = builder.stack.last() {
        if builder.known(task).is_some() || builder.attempt(task)? {
            builder.stack.pop();
        }
    }
    let root = builder.known(PrimeTask::CircuitNode(side.root)).expect("the stack is empty");
    Ok((builder.families, root))
}

/// The number of a literal in families: within a level, all affirmations and then all denials.
pub(super) fn item(diagram: &Diagram, level: usize, position: usize, is_denial: bool) -> u32 {
    let values = diagram.values(level);
    (2 * values.start + usize::from(is_denial) * values.len() + position) as u32
}

#[derive(Clone, Copy)]
enum PrimeTask {
    CircuitNode(u32),
    Denials(Denials),
}

/// The minimal sets of a node that affirm nothing of its choice, part of the way through
/// deciding which of its ways to deny.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Denials {
    node: u32,
    next: u32,
    /// The conjunction of the children of the ways allowed so far.
    conjunction: u32,
    allowed: Allowed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Allowed {
    Nothing,
    /// One way, which a set would sooner affirm than deny all the others.
    OneAffirmable,
    More,
}

struct PrimeBuilder<'a> {
    /// Grows by conjunctions, which a monotone side never needs.
    diagram: Cow<'a, Diagram>,
    target: u32,
    vocabulary: &'a Vocabulary,
    budget: &'a Budget<'a>,
    unique: FxHashMap<(usize, SmallVec<[u32; 4]>), u32>,
    conjunctions: FxHashMap<(u32, u32), u32>,
    families: Families,
    of_node: Vec<Option<u32>>,
    of_denials: FxHashMap<Denials, u32>,
    stack: Vec<PrimeTask>,
}

impl PrimeBuilder<'_> {
    fn known(&self, task: PrimeTask) -> Option<u32> {
        match task {
            PrimeTask::CircuitNode(node) => self.of_node[node as usize],
            PrimeTask::Denials(denials) => self.of_denials.get(&denials).copied(),
        }
    }

    /// The result of `task`, which is put on the stack if it has none yet.
    fn need(&mut self, task: PrimeTask) -> Option<u32> {
        let known = self.known(task);
        if known.is_none() {
            self.stack.push(task);
        }
        known
    }

    /// Finishes `task` if all that it needs is known.
    fn attempt(&mut self, task: PrimeTask) -> Result<bool, Stop> {
        self.budget.spend(1)?;
        Ok(match task {
            PrimeTask::CircuitNode(node) => {
                self.of_node[node as usize] = self.node(node)?;
                self.of_node[node as usize].is_some()
            }
            PrimeTask::Denials(denials) => {
                let family = self.denials(denials)?;
                self.of_denials.extend(family.map(|it| (denials, it)));
                family.is_some()
            }
        })
    }

    fn node(&mut self, node: u32) -> Result<Option<u32>, Stop> {
        let level = self.diagram.level(node);
        let ways: SmallVec<[_; 4]> = self.diagram.ways()[self.diagram.values(level)].into();
        let children: SmallVec<[u32; 4]> = self.diagram.children(node).into();
        let vocabulary = self.vocabulary;
        let affirmable = || (0..ways.len()).filter(|it| vocabulary.affirms(ways[*it]));
        let whatever = match vocabulary.worst(&ways) {
            Some(worst) => children[worst],
            None => children.iter().try_fold(self.target, |all, child| self.and(all, *child))?,
        };
        let unaffirmed = match ways.iter().any(|it| vocabulary.denies(*it)) {
            true => self.first_denials(node)?,
            false => PrimeTask::CircuitNode(whatever),
        };
        let waiting = self.stack.len();
        let (unaffirmed, whatever) =
            (self.need(unaffirmed), self.need(PrimeTask::CircuitNode(whatever)));
        let affirmed: SmallVec<[_; 4]> = affirmable()
            .filter_map(|it| Some((it, self.need(PrimeTask::CircuitNode(children[it]))?)))
            .collect();
        let (Some(mut family), Some(whatever)) = (unaffirmed, whatever) else { return Ok(None) };
        if self.stack.len() > waiting {
            return Ok(None);
        }
        for (position, sets) in affirmed.into_iter().rev() {
            let with = self.families.difference(sets, whatever, self.budget)?;
            let item = item(&self.diagram, level, position, false);
            family = self.families.join(Split { item, without: family, with });
        }
        Ok(Some(family))
    }

    /// Starts by allowing the ways that cannot be denied.
    fn first_denials(&mut self, node: u32) -> Result<PrimeTask, Stop> {
        let mut denials =
            Denials { node, next: 0, conjunction: self.target, allowed: Allowed::Nothing };
        for (position, value) in self.diagram.values(self.diagram.level(node)).enumerate() {
            if !self.vocabulary.denies(self.diagram.ways()[value]) {
                denials = self.allow(denials, position)?;
            }
        }
        Ok(self.task(denials))
    }

    fn denials(&mut self, denials: Denials) -> Result<Option<u32>, Stop> {
        let position = denials.next as usize;
        let denied = Denials { next: denials.next + 1, ..denials };
        let allowed = self.allow(denied, position)?;
        let (without, with) = (self.need(self.task(allowed)), self.need(self.task(denied)));
        let (Some(without), Some(with)) = (without, with) else { return Ok(None) };
        let with = self.families.difference(with, without, self.budget)?;
        let item = item(&self.diagram, self.diagram.level(denials.node), position, true);
        Ok(Some(self.families.join(Split { item, without, with })))
    }

    /// Moves `denials` on to the next way that can be denied, or finishes it.
    fn task(&self, denials: Denials) -> PrimeTask {
        let ways = &self.diagram.ways()[self.diagram.values(self.diagram.level(denials.node))];
        let next =
            (denials.next..ways.len() as u32).find(|it| self.vocabulary.denies(ways[*it as usize]));
        let never = 1 - self.target;
        match next {
            Some(next) if denials.conjunction != never => {
                PrimeTask::Denials(Denials { next, ..denials })
            }
            _ if denials.allowed == Allowed::More => PrimeTask::CircuitNode(denials.conjunction),
            _ => PrimeTask::CircuitNode(never),
        }
    }

    fn allow(&mut self, denials: Denials, position: usize) -> Result<Denials, Stop> {
        let ways = &self.diagram.ways()[self.diagram.values(self.diagram.level(denials.node))];
        let is_alone =
            denials.allowed == Allowed::Nothing && self.vocabulary.affirms(ways[position]);
        let child = self.diagram.children(denials.node)[position];
        let is_worst = ways.len() == 2 && self.vocabulary.worst(ways) == Some(position);
        Ok(Denials {
            conjunction: if is_worst { child } else { self.and(denials.conjunction, child)? },
            allowed: if is_alone { Allowed::OneAffirmable } else { Allowed::More },
            ..denials
        })
    }

    /// The node that leads to the target just where both of these do.
    fn and(&mut self, left: u32, right: u32) -> Result<u32, Stop> {
        let mut stack: SmallVec<[(u32, u32); 8]> = SmallVec::from_slice(&[(left, right)]);
        let mut last = left;
        while let Some(&pair) = stack.last() {
            if let Some(known) = self.known_conjunction(pair) {
                last = known;
                stack.pop();
                continue;
            }
            let level = self.diagram.level(pair.0).min(self.diagram.level(pair.1));
            let child = |node: u32, position: usize| match self.diagram.level(node) == level {
                true => self.diagram.children(node)[position],
                false => node,
            };
            let mut children = SmallVec::<[u32; 4]>::new();
            let width = self.diagram.values(level).len();
            self.budget.spend(width)?;
            for pair in (0..width).map(|it| (child(pair.0, it), child(pair.1, it))) {
                match self.known_conjunction(pair) {
                    Some(known) => children.push(known),
                    None => stack.push(pair),
                }
            }
            if children.len() == width {
                let node = self.intern(level, children)?;
                self.conjunctions.insert((pair.0.min(pair.1), pair.0.max(pair.1)), node);
            }
        }
        Ok(last)
    }

    fn known_conjunction(&self, (left, right): (u32, u32)) -> Option<u32> {
        let (left, right) = (left.min(right), left.max(right));
        if left == right || left == self.target {
            Some(right)
        } else if left < 2 {
            Some(left)
        } else {
            self.conjunctions.get(&(left, right)).copied()
        }
    }

    fn intern(&mut self, level: usize, children: SmallVec<[u32; 4]>) -> Result<u32, Stop> {
        if children.iter().all(|it| *it == children[0]) {
            return Ok(children[0]);
        }
        self.budget.hold(96 * (self.unique.len() + self.conjunctions.len()))?;
        if self.unique.is_empty() {
            let key = |node| (self.diagram.level(node), self.diagram.children(node).into());
            self.unique = (2..self.diagram.node_count() as u32).map(|it| (key(it), it)).collect();
        }
        Ok(*self.unique.entry((level, children)).or_insert_with_key(|(level, children)| {
            self.of_node.push(None);
            self.diagram.to_mut().push(*level, children)
        }))
    }
}
