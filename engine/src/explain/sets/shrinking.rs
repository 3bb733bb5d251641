//! From a sufficient set to a minimal one, in two passes over the diagram.

use rustc_hash::FxHashMap;

use crate::budget::{Budget, Stop};
use crate::explain::diagram::DiagramSide;
use crate::logic::Literal;

/// A minimal subset of the sorted `literals`, which suffice for `side`.
///
/// Going down level by level, it drops a literal if every node that this lets paths reach is
/// still led to the target by the literals further down.
pub(super) fn shrink(
    side: DiagramSide,
    literals: Vec<Literal>,
    budget: &Budget,
) -> Result<Vec<Literal>, Stop> {
    let diagram = side.diagram;
    let is_safe = safe_nodes(side, &literals, budget)?;
    let runs: FxHashMap<_, _> = side.logic.by_choice(&literals).collect();
    let mut reached = vec![Vec::new(); diagram.choices().len() + 1];
    let mut is_reached = vec![false; is_safe.len()];
    reached[diagram.level(side.root)].push(side.root);
    let mut kept = Vec::new();
    for (level, choice) in diagram.choices().iter().enumerate() {
        let nodes = std::mem::take(&mut reached[level]);
        let ways = &diagram.ways()[diagram.values(level)];
        budget.spend(1 + nodes.len() * ways.len())?;
        let is_harmless = |position: usize| {
            nodes.iter().all(|node| is_safe[diagram.children(*node)[position] as usize])
        };
        let harmful: Vec<_> =
            (0..ways.len()).filter(|it| !is_harmless(*it)).map(|it| ways[it]).collect();
        let is_needed =
            |literal: &&Literal| harmful.iter().any(|way| !Literal::allow(&[**literal], *way));
        let run = runs.get(choice).copied().unwrap_or_default();
        let needed: Vec<Literal> = run.iter().filter(is_needed).copied().collect();
        for (position, _) in
            ways.iter().enumerate().filter(|(_, way)| Literal::allow(&needed, **way))
        {
            for child in nodes.iter().map(|node| diagram.children(*node)[position]) {
                if !std::mem::replace(&mut is_reached[child as usize], true) {
                    reached[diagram.level(child)].push(child);
                }
            }
        }
        kept.extend(needed);
    }
    Ok(kept)
}

/// For each node, whether every path from it that `literals` allow leads to the target.
fn safe_nodes(side: DiagramSide, literals: &[Literal], budget: &Budget) -> Result<Vec<bool>, Stop> {
    let allowed = side.allowed(literals);
    let mut is_safe = vec![side.target == 0, side.target == 1];
    for node in 2..=side.root {
        budget.spend(1)?;
        let mut edges = side.diagram.edges(node);
        is_safe.push(edges.all(|(value, child)| !allowed[value] || is_safe[child as usize]));
    }
    Ok(is_safe)
}
