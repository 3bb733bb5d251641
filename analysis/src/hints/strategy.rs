//! Beside each decision whether to take it, and beside each utility its expected share.

use std::collections::BTreeMap;

use problens_engine::program::Site;
use problens_engine::real::Real;

use super::{Hint, INSTANCES_IN_LABEL, LONGEST_NAME};
use crate::inference;
use crate::number;
use crate::phrase::abridge;
use crate::source::{self, Db, FileId};
use crate::tasks::Choices;

pub(super) fn hints(db: &dyn Db, root: FileId, choices: Choices, digits: usize) -> Vec<Hint> {
    let Choices { grounding, strategy } = choices;
    let total = number::best(number::real(strategy.expected_utility, digits), strategy.upper);
    let hint = |site: Site, is_alone: bool, label: String| {
        let span = if is_alone { source::statement_span } else { source::span }(db, root, site);
        (span.file == root).then(|| Hint {
            offset: span.range.end(),
            label: if strategy.upper.is_some() { format!("{label} (best found)") } else { label },
            tooltip: Some(format!("Under {}, whose expected utility is {total}.", choices.title())),
        })
    };

    let mut heads: BTreeMap<Site, Vec<_>> = BTreeMap::new();
    choices
        .heads()
        .for_each(|(site, own, decided)| heads.entry(site).or_default().push((own, decided)));
    let decisions = heads.into_iter().filter_map(|(site, all)| {
        let taken: Vec<_> = all.iter().filter(|(own, it)| it.taken == Some(*own)).collect();
        let is_ground = !source::program(db, root).term(site).has_variables();
        let label = match taken.len() {
            0 if is_ground => "leave".to_owned(),
            0 => "take none".to_owned(),
            count if is_ground && count == all.len() => "take".to_owned(),
            count if is_ground => format!("take {count} of {}", all.len()),
            count => {
                let name = |own| {
                    grounding.display(grounding.origin(own).atom, inference::notation(db, root))
                };
                let shown = taken.iter().take(INSTANCES_IN_LABEL);
                let names = shown.map(|it| abridge(name(it.0), LONGEST_NAME));
                let more = (count > INSTANCES_IN_LABEL)
                    .then(|| format!("{} more", count - INSTANCES_IN_LABEL));
                format!("take {}", names.chain(more).collect::<Vec<_>>().join(" · "))
            }
        };
        hint(site, grounding.logic.outcomes(all[0].1.choice).len() == 1, label)
    });

    let mut shares: BTreeMap<Site, Real> = BTreeMap::new();
    for (utility, share) in grounding.utilities.iter().zip(&strategy.shares) {
        *shares.entry(utility.goal).or_insert(Real::ZERO) += *share;
    }
    let utilities = shares.into_iter().filter_map(|(site, share)| {
        hint(site, true, format!("expected {}", number::real(share, digits)))
    });
    decisions.chain(utilities).collect()
}
