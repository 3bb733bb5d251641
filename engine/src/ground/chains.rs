//! Shares the disjunctions that many rules have in common, as comparing pairs makes them.
//!
//! `two :- a(X), a(Y), X < Y.` gives a rule for each pair, which ties each `a` to every other. But
//! the rules that start with `a1` say "`a1`, and one of `a2` to `a4`", those with `a2` "one of `a3`
//! to `a4`", and so on. Such nested sets are the links of one *chain*:
//!
//! ```text
//! two :- a1, h2.    h2 :- a2 ; h3.
//! two :- a2, h3.    h3 :- a3 ; a4.
//! two :- a3, a4.
//! ```
//!
//! That is linear in size, and narrow to compile. The literals are ranked by how many sets have
//! them, so nested sets are prefixes of the ranking. A second chain from the other end serves sets
//! with a gap, which `X \= Y` gives.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::formula::Formula;
use crate::logic::{Atom, Literal};
use crate::program::Site;

/// Fewer rules for one atom are cheap to compile in any shape.
const MANY_RULES: usize = 16;
/// Chains are made only if they leave at most one rule in this many.
const LEAST_GAIN: usize = 2;

type RuleBody = SmallVec<[Literal; 4]>;

/// The rules of one atom that differ only in one literal.
struct RuleFamily {
    head: Atom,
    site: Option<Site>,
    rest: RuleBody,
    /// The literal of each, at first as its number in order of appearance and then as its rank.
    members: Vec<usize>,
}

/// The literal in which the rules of a family differ.
#[derive(Clone, Copy)]
enum BodyEnd {
    First,
    Last,
}

impl Formula {
    /// Rewrites atoms that have all their rules, and gives how many rules it looked at.
    pub(super) fn share_disjunctions(&mut self, atoms: &[Atom]) -> usize {
        // A rule that ends in a choice of its own is like no other.
        let is_alike =
            |(body, _): &(&[Literal], _)| matches!(body, [_, .., last] if last.atom().is_some());
        let is_wide =
            |&atom: &Atom| self.rules(atom).take(MANY_RULES).filter(is_alike).count() == MANY_RULES;
        if !atoms.iter().any(is_wide) {
            return 0;
        }
        [BodyEnd::Last, BodyEnd::First].into_iter().map(|end| self.chain(atoms, end)).sum()
    }

    fn chain(&mut self, atoms: &[Atom], end: BodyEnd) -> usize {
        let (mut families, literals) = self.families(atoms, end);
        let rules: usize = families.iter().map(|it| it.members.len()).sum();
        if LEAST_GAIN * families.len() > rules {
            return rules;
        }
        let ranking = rank(&mut families, &literals);
        let ends: Vec<_> = families.iter().map(|it| it.ends(ranking.len())).collect();
        let longest = ends.iter().fold([0, 0], |all, it| [all[0].max(it[0]), all[1].max(it[1])]);
        let left = |(family, [front, back]): (&RuleFamily, &[usize; 2])| {
            family.members.len() - front.saturating_sub(1) - back.saturating_sub(1)
        };
        let left: usize = families.iter().zip(&ends).map(left).sum();
        if LEAST_GAIN * (left + 2 * (longest[0] + longest[1])) > rules {
            return rules;
        }
        let prefixes = self.links(ranking.iter().copied().take(longest[0]));
        let suffixes = self.links(ranking.iter().copied().rev().take(longest[1]));
        families.iter().for_each(|it| self.forget_rules(it.head));
        for (family, [front, back]) in families.iter().zip(ends) {
            let middle =
                family.members[front..family.members.len() - back].iter().map(|&it| ranking[it]);
            for literal in middle.chain([prefixes[front], suffixes[back]]) {
                let (rest, literal) = (family.rest.iter().copied(), [literal]);
                match end {
                    BodyEnd::First => {
                        self.rule(family.head, literal.into_iter().chain(rest), family.site)
                    }
                    BodyEnd::Last => self.rule(family.head, rest.chain(literal), family.site),
                }
            }
        }
        rules
    }

    /// All the rules of `atoms`, with the literals that the members of the families stand for.
    fn families(&self, atoms: &[Atom], end: BodyEnd) -> (Vec<RuleFamily>, Vec<Literal>) {
        let (mut families, mut literals) = (Vec::<RuleFamily>::new(), Vec::new());
        let (mut places, mut numbers) = (FxHashMap::default(), FxHashMap::default());
        for &head in atoms {
            let rules: Vec<_> = self.rules(head).collect();
            for (body, site) in rules.into_iter().rev() {
                let split = match end {
                    BodyEnd::First => body.split_first(),
                    BodyEnd::Last => body.split_last(),
                };
                let (&literal, rest) = split.unwrap_or((&Literal::TRUE, &[]));
                let place = *places.entry((head, site, rest)).or_insert_with(|| {
                    families.push(RuleFamily {
                        head,
                        site,
                        rest: rest.into(),
                        members: Vec::new(),
                    });
                    families.len() - 1
                });
                families[place].members.push(*numbers.entry(literal).or_insert_with(|| {
                    literals.push(literal);
                    literals.len() - 1
                }));
            }
        }
        (families, literals)
    }

    /// For each count from 0, a literal for "one of that many first `literals` holds".
    fn links(&mut self, literals: impl Iterator<Item = Literal>) -> Vec<Literal> {
        let mut links = vec![Literal::FALSE];
        for literal in literals {
            let link = match links[..] {
                [_, .., before] => self.any(&[before, literal]),
                _ => literal,
            };
            links.push(link);
        }
        links
    }
}

impl RuleFamily {
    /// How many of its members are the first of all `count` ranks, and how many others the last.
    /// One alone needs no chain.
    fn ends(&self, count: usize) -> [usize; 2] {
        let front = self.members.iter().zip(0..).take_while(|&(&rank, next)| rank == next).count();
        let back = self.members[front..].iter().rev().zip((0..count).rev());
        [front, back.take_while(|&(&rank, next)| rank == next).count()]
            .map(|it| if it > 1 { it } else { 0 })
    }
}

/// The literals, the commonest first. Each family's members become their ranks, in order.
fn rank(families: &mut [RuleFamily], literals: &[Literal]) -> Vec<Literal> {
    let mut counts = vec![0; literals.len()];
    for family in families.iter_mut() {
        family.members.sort_unstable();
        family.members.dedup();
        family.members.iter().for_each(|&it| counts[it] += 1);
    }
    let mut order: Vec<usize> = (0..literals.len()).collect();
    order.sort_by_key(|&it| Reverse(counts[it]));
    let mut ranks = vec![0; literals.len()];
    order.iter().enumerate().for_each(|(rank, &it)| ranks[it] = rank);
    for family in families {
        family.members.iter_mut().for_each(|it| *it = ranks[*it]);
        family.members.sort_unstable();
    }
    order.into_iter().map(|it| literals[it]).collect()
}
