//! Strongly connected components, by Tarjan's algorithm with an explicit stack.

use super::Atom;

/// Atoms grouped by mutual dependency, each group after those that it depends on.
#[derive(Clone, Debug)]
pub struct Components {
    atoms: Vec<Atom>,
    starts: Vec<u32>,
    component_of: Vec<u32>,
}

const NONE: u32 = u32::MAX;

impl Components {
    /// The components of the graph on `count` atoms with the given edges.
    pub fn of<Edges: Iterator<Item = Atom>>(count: usize, edges: impl Fn(Atom) -> Edges) -> Self {
        let mut found = Self {
            atoms: Vec::with_capacity(count),
            starts: vec![0],
            component_of: vec![NONE; count],
        };
        // The lowest position in `open` that each visited atom is known to reach.
        let mut lowest = vec![NONE; count];
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in (0..count as u32).map(Atom) {
            let mut next = (lowest[root.index()] == NONE).then_some(root);
            loop {
                if let Some(atom) = next.take() {
                    lowest[atom.index()] = open.len() as u32;
                    path.push((atom, open.len(), edges(atom)));
                    open.push(atom);
                }
                let Some((atom, position, targets)) = path.last_mut() else { break };
                let (from, to) = match targets.next() {
                    Some(target) if lowest[target.index()] == NONE => {
                        next = Some(target);
                        continue;
                    }
                    Some(target) => (*atom, target),
                    None => {
                        let (done, position) = (*atom, *position);
                        path.pop();
                        if lowest[done.index()] as usize == position {
                            found.push(open.drain(position..));
                        }
                        let Some((parent, ..)) = path.last() else { break };
                        (*parent, done)
                    }
                };
                if found.component_of[to.index()] == NONE {
                    lowest[from.index()] = lowest[from.index()].min(lowest[to.index()]);
                }
            }
        }
        found
    }

    fn push(&mut self, members: impl Iterator<Item = Atom>) {
        let component = self.starts.len() as u32 - 1;
        for member in members {
            self.component_of[member.index()] = component;
            self.atoms.push(member);
        }
        self.starts.push(self.atoms.len() as u32);
    }

    /// The members of each component, dependencies first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Atom]> + ExactSizeIterator {
        self.starts.windows(2).map(|ends| &self.atoms[ends[0] as usize..ends[1] as usize])
    }

    /// The position in [`Components::iter`] of the component that holds `atom`.
    pub fn index_of(&self, atom: Atom) -> usize {
        self.component_of[atom.index()] as usize
    }
}
