//! Picks worlds from one tree: after a pass up, one product of each join on the way down.

use super::super::Elimination;
use super::super::batches::LeafTest;
use super::super::network::Way;
use super::super::schedule::{JoinLoops, NodeSource, Triple, slice};
use super::kernels::Kernel;
use super::number::{Scalar, Underflow};
use super::tables::{TreeContext, TreeTables};
use super::weights::TermWeights;

/// For each of `count` worlds that pass `tests`, the ways of the choices that it makes in the
/// tree. `None` if no such world has weight.
pub(super) fn descend<T: Scalar>(
    form: &Elimination,
    context: TreeContext,
    tests: &[LeafTest],
    weights: &TermWeights<T>,
    count: usize,
    seed: u64,
) -> Result<Option<Vec<Vec<Way>>>, Underflow> {
    let (schedule, rng) = (context.schedule, &mut fastrand::Rng::with_seed(seed));
    let mut tables = TreeTables::kept(context, weights);
    tests.iter().for_each(|test| tables.restrict(test));
    if tables.value(schedule.root())?.entries[0] == T::ZERO {
        return Ok(None);
    }
    let mut worlds = vec![Vec::new(); count];
    let mut pending = vec![(schedule.root(), vec![0; count])];
    while let Some((node, entries)) = pending.pop() {
        (context.checkpoint)();
        match &schedule.node(node).source {
            NodeSource::Ones => {}
            NodeSource::Join(join) => {
                let [small, big] = split(context, join, &tables, &entries, rng);
                pending.extend([(join.big, big), (join.small, small)]);
            }
            NodeSource::Factor { cells, is_packed, .. } => {
                let cells = slice(context.cells, cells);
                for (world, entry) in worlds.iter_mut().zip(entries) {
                    let position = match is_packed {
                        true => entry as usize,
                        false => cells.partition_point(|cell| cell.index < entry),
                    };
                    let ways = form.terms[cells[position].term as usize].iter().copied();
                    world.extend(choose_way(ways, weights, rng));
                }
            }
        }
    }
    Ok(Some(worlds))
}

/// One of `ways`, if there is any.
pub(super) fn choose_way<T: Scalar>(
    ways: impl Iterator<Item = Way>,
    weights: &TermWeights<T>,
    rng: &mut fastrand::Rng,
) -> Option<Way> {
    let (ways, options): (smallvec::SmallVec<[Way; 8]>, smallvec::SmallVec<[T; 8]>) =
        ways.map(|way| (way, weights.ways[way.index()])).unzip();
    ways.get(if ways.len() > 1 { T::choose(&options, rng) } else { 0 }).copied()
}

/// For each of the `entries` of a join's result, an entry of its small table and of its big one.
fn split<T: Scalar>(
    context: TreeContext,
    join: &JoinLoops,
    tables: &TreeTables<T>,
    entries: &[u32],
    rng: &mut fastrand::Rng,
) -> [Vec<u32>; 2] {
    let kernel = Kernel::new(join, &context.schedule.loops, context.checkpoint);
    let [outer, middle] = [kernel.outer, kernel.middle].map(|triples| {
        let mut triples = triples.to_vec();
        triples.sort_by_key(|triple| triple.result);
        triples
    });
    let [small, big] = [join.small, join.big].map(|node| &tables.known(node).entries);
    let (mut pairs, mut products) = (Vec::new(), Vec::new());
    let choose = |entry: &u32| {
        let (within, inner) = (entry % join.block, entry % kernel.inner.len() as u32);
        pairs.clear();
        for base in with_result(&outer, entry - within) {
            let triples = with_result(&middle, within - inner).iter().map(|it| *base + *it);
            pairs.extend(triples.map(|it| (it.small, it.big + kernel.inner[inner as usize])));
        }
        products.clear();
        products.extend(pairs.iter().map(|(a, b)| small[*a as usize] * big[*b as usize]));
        pairs[T::choose(&products, rng)]
    };
    <(Vec<_>, Vec<_>)>::from_iter(entries.iter().map(choose)).into()
}

fn with_result(sorted: &[Triple], result: u32) -> &[Triple] {
    let rest = &sorted[sorted.partition_point(|triple| triple.result < result)..];
    &rest[..rest.partition_point(|triple| triple.result == result)]
}
