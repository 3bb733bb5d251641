//! `unmatched-constant`: an observation or intervention from outside the program that has no effect,
//! because a name in it is not the program's.

use problens_engine::logic::Literal;
use problens_engine::program::{Site, Statement};

use super::Findings;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{self, KnownNames};

impl Findings<'_> {
    pub(super) fn misspellings(&self) -> Vec<Diagnostic> {
        let (db, root) = (self.db, self.root);
        if source::assumptions(db, root) == [None; 2] {
            return Vec::new();
        }
        let program = source::program(db, root);
        let is_assumed = |site: &Site| source::is_assumed(db, root, site.block);
        let observations = self.grounding.observations.iter();
        let idle = observations.filter(|it| !it.holds && it.literal == Literal::TRUE);
        let idle = idle.filter(|it| it.faults.is_empty()).map(|it| (it.goal, false));
        let blocks = (0..).zip(&program.blocks).filter(|it| it.1.is_intervention);
        let interventions =
            blocks.filter_map(|(index, block)| match *block.statements().first()? {
                Statement::Clause { heads, .. } => {
                    Some((Site { block: index, node: block.heads(heads)[0].atom }, true))
                }
                _ => None,
            });
        let vocabulary = KnownNames::of(db, root);
        let warning = |(site, is_intervention): (Site, bool)| {
            let atom = program.term(site);
            let name = vocabulary.foreign_name(atom)?;
            let consequence = match is_intervention {
                // It may bring in a new individual, which the rules then reason about.
                true if !self.grounding.reached(atom).is_empty() => return None,
                true => "setting this atom changes no answer",
                false => "observing this atom tells nothing",
            };
            let message = format!("{name} is nowhere in the program, so {consequence}");
            Some(Diagnostic::new(Code::UnmatchedConstant, source::span(db, root, site), message))
        };
        idle.chain(interventions).filter(|it| is_assumed(&it.0)).filter_map(warning).collect()
    }
}
