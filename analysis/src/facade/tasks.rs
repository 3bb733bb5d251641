//! The questions other than marginals.

use super::snapshot::{Analysis, Result};
use crate::source::FileId;
use crate::tasks::{self, MostProbable, Samples, Solved, Strategy};

/// # Tasks
///
/// These work under all the program's evidence. With no `goals`, they take its own queries.
impl Analysis {
    /// The most probable explanation: how each weighted clause that is reached came out.
    pub fn mpe(&self, root: FileId, goals: &[impl AsRef<str>]) -> Result<Solved<MostProbable>> {
        let limits = self.settings.limits();
        self.with_goals(root, goals, |db, goals| {
            tasks::most_probable_world(db, root, goals, limits)
        })
    }

    /// Marginal MAP: the likeliest joint truth of the goals' instances, with all else summed out.
    pub fn map(&self, root: FileId, goals: &[impl AsRef<str>]) -> Result<Solved<MostProbable>> {
        let limits = self.settings.limits();
        self.with_goals(root, goals, |db, goals| {
            tasks::most_probable_truth(db, root, goals, limits)
        })
    }

    /// The strategy with the highest expected utility.
    pub fn decide(&self, root: FileId) -> Result<Solved<Strategy>> {
        self.with_db(|db| tasks::decide(db, root, self.settings.limits()))
    }

    /// `count` samples of the goals' instances. The same `seed` gives the same ones.
    pub fn sample(
        &self,
        root: FileId,
        goals: &[impl AsRef<str>],
        count: usize,
        seed: u64,
    ) -> Result<Solved<Samples>> {
        let limits = self.settings.limits();
        self.with_goals(root, goals, |db, goals| {
            tasks::sample(db, root, goals, (count, seed), limits)
        })
    }
}
