//! Worlds drawn under the evidence.

use problens_engine::ground::{Detail, Goals};
use problens_engine::solver::ExactSampler;

use super::setup::{Needs, Solved, solve};
use crate::inference::Doubt;
use crate::settings::Limits;
use crate::source::{Db, FileId};

/// Endless independent samples, each the truth of every atom that was asked for.
pub struct Samples {
    /// As the dialect writes them.
    pub atoms: Vec<String>,
    sampler: ExactSampler,
}

impl Iterator for Samples {
    type Item = Vec<bool>;

    fn next(&mut self) -> Option<Vec<bool>> {
        self.sampler.next()
    }
}

pub(crate) fn sample(
    db: &dyn Db,
    root: FileId,
    goals: Goals,
    seed: u64,
    limits: Limits,
) -> Solved<Samples> {
    let needs = Needs { goals, detail: Detail::Simplified, marginals: false };
    solve(db, root, limits, needs, |setup| {
        let asked = setup.asked()?;
        let (atoms, literals) =
            asked.iter().map(|it| (setup.name(it.0.term), it.0.literal)).unzip();
        let sampler = setup.inference.solver.sampler(literals, seed, setup.budget);
        Ok(Samples { atoms, sampler: sampler.ok_or(Doubt::TooCostly)? })
    })
}
