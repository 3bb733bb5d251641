//! The faults that were raised, and the sets of them that tables could depend on.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::ground::fault::{Fault, FaultKind};
use crate::ground::terms::TermId;
use crate::program::Site;

/// Some faults, in one word: twice the number of the set, plus one if any is fatal.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::ground) struct FaultSet(u32);

impl FaultSet {
    #[inline]
    pub(in crate::ground) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has any fault but a left-out statement.
    #[inline]
    pub(in crate::ground) fn is_fatal(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Default)]
pub(in crate::ground) struct Faults {
    pub(in crate::ground) all: Vec<Fault>,
    /// One fault of a kind at a place stands for all that follow.
    by_place: FxHashMap<(Site, Discriminant<FaultKind>), FaultSet>,
    /// The same for the goal from outside the program that is being grounded.
    pub(super) placeless: FxHashMap<Discriminant<FaultKind>, FaultSet>,
    pub(super) by_broken_name: FxHashMap<TermId, FaultSet>,
    sets: Vec<Vec<usize>>,
    unions: FxHashMap<(FaultSet, FaultSet), FaultSet>,
}

impl Faults {
    pub(in crate::ground) fn add(&mut self, fault: Fault) -> FaultSet {
        if let Some(known) = self.standing_for(fault.site, &fault.kind) {
            return known;
        }
        let (site, kind) = (fault.site, discriminant(&fault.kind));
        let set = self.add_distinct([fault]);
        match site {
            Some(site) => self.by_place.insert((site, kind), set),
            None => self.placeless.insert(kind, set),
        };
        set
    }

    /// An earlier fault of this kind at this place.
    pub(super) fn standing_for(&self, site: Option<Site>, kind: &FaultKind) -> Option<FaultSet> {
        match site {
            Some(site) => self.by_place.get(&(site, discriminant(kind))).copied(),
            None => self.placeless.get(&discriminant(kind)).copied(),
        }
    }

    /// Adds faults that no other stands for.
    pub(in crate::ground) fn add_distinct(
        &mut self,
        faults: impl IntoIterator<Item = Fault>,
    ) -> FaultSet {
        let start = self.all.len();
        self.all.extend(faults);
        let is_fatal = !self.all[start..].iter().all(Fault::is_broken);
        self.add_set((start..self.all.len()).collect(), is_fatal)
    }

    pub(in crate::ground) fn add_broken(&mut self, sites: &[Site]) -> FaultSet {
        self.add_distinct(sites.iter().map(|&it| Fault {
            kind: FaultKind::Broken,
            site: Some(it),
            calls: Vec::new(),
        }))
    }

    /// Positions in [`Faults::all`], in order.
    pub(in crate::ground) fn members(&self, set: FaultSet) -> &[usize] {
        if set.is_empty() { &[] } else { &self.sets[set.0 as usize / 2 - 1] }
    }

    pub(in crate::ground) fn union(&mut self, left: FaultSet, right: FaultSet) -> FaultSet {
        if left == right || right.is_empty() {
            return left;
        }
        if left.is_empty() {
            return right;
        }
        if let Some(&known) = self.unions.get(&(left, right)) {
            return known;
        }
        let mut members = [self.members(left), self.members(right)].concat();
        members.sort();
        members.dedup();
        let superset =
            [left, right].into_iter().find(|&it| self.members(it).len() == members.len());
        let union =
            superset.unwrap_or_else(|| self.add_set(members, left.is_fatal() || right.is_fatal()));
        self.unions.insert((left, right), union);
        union
    }

    fn add_set(&mut self, members: Vec<usize>, is_fatal: bool) -> FaultSet {
        self.sets.push(members);
        FaultSet(2 * self.sets.len() as u32 + u32::from(is_fatal))
    }
}
