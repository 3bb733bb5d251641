//! The weights that the host gives to some ground heads in place of their own.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Halt, Machine};
use crate::ground::fault::FaultKind;
use crate::ground::index::RuleHead;
use crate::ground::origins::Chance;
use crate::ground::request::{Host, SetWeight};
use crate::ground::terms::{TermId, Terms};
use crate::program::{Site, reweigh};
use crate::real::Real;

pub(super) type SetWeights = FxHashMap<TermId, SetWeight>;

pub(super) fn import(host: &dyn Host, terms: &mut Terms) -> SetWeights {
    host.set_weights().into_iter().map(|(atom, weight)| (terms.import(atom), weight)).collect()
}

impl Machine<'_> {
    #[inline]
    pub(super) fn set_weight(&self, head: Site, atom: TermId) -> Option<SetWeight> {
        let weight = self.set_weights.get(&atom).copied();
        weight.filter(|_| !self.index.program.is_intervention(head))
    }

    /// Changes the `chances` of a choice's heads and of `none` as the host asks. False after a fault.
    pub(super) fn set_chances(
        &mut self,
        heads: &[RuleHead],
        chances: &mut [Option<Chance>],
        none: &mut Option<Real>,
    ) -> Result<bool, Halt> {
        if self.set_weights.is_empty() || matches!(chances[0], Some(Chance::Decision { .. })) {
            return Ok(true);
        }
        let mut asked = SmallVec::<[Option<SetWeight>; 4]>::new();
        for head in heads {
            let atom = self.export(self.local(head.atom))?;
            asked.push(self.set_weight(head.site, atom).filter(|_| !head.negated));
        }
        let is_exhaustive = heads.len() > 1 && *none == Some(Real::ZERO);
        if asked.contains(&Some(SetWeight::Open)) {
            chances.iter_mut().for_each(|it| _ = it.get_or_insert(Chance::Computed(Real::ZERO)));
            none.take_if(|it| it.is_zero() && !is_exhaustive);
        } else if asked.iter().any(Option::is_some) {
            let written = self.host.weights();
            let weight = |(chance, head): (&Option<Chance>, &RuleHead)| match *chance {
                Some(Chance::Slot(slot)) => written.get(head.site.block, slot).into(),
                Some(Chance::Computed(value)) => value,
                _ => Real::ZERO,
            };
            let mut row: Vec<Real> = chances.iter().zip(heads).map(weight).collect();
            let new: Vec<_> = asked.iter().map(|it| it.and_then(SetWeight::value)).collect();
            match reweigh(&mut row, &new, is_exhaustive) {
                Ok(rest) => *none = Some(rest),
                Err(total) => {
                    self.raise(FaultKind::ExcessiveTotal { total }, None);
                    return Ok(false);
                }
            }
            for (chance, weight) in chances.iter_mut().zip(row) {
                *chance = (!weight.is_zero()).then_some(Chance::Computed(weight));
            }
        }
        Ok(true)
    }
}
