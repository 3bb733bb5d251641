//! What each stage of inference took, for `--stats`.

use std::sync::Mutex;
use std::time::Duration;

use crate::lock::lock;

/// The totals of each stage that has run, in the order in which they first ran.
#[derive(Debug, Default)]
pub struct StageLog(Mutex<Vec<Stage>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stage {
    pub name: &'static str,
    /// Summed over all threads.
    pub time: Duration,
    /// How often it ran, how large its results were and which methods gave them.
    pub counts: Vec<(&'static str, u64)>,
}

impl StageLog {
    /// Adds to the totals of the stage called `name`.
    pub fn add(
        &self,
        name: &'static str,
        time: Duration,
        counts: impl IntoIterator<Item = (&'static str, usize)>,
    ) {
        let mut stages = lock(&self.0);
        let stage = entry(&mut stages, |it| it.name == name, Stage { name, ..Stage::default() });
        stage.time += time;
        for (name, count) in counts {
            entry(&mut stage.counts, |it| it.0 == name, (name, 0)).1 += count as u64;
        }
    }

    pub fn stages(&self) -> Vec<Stage> {
        lock(&self.0).clone()
    }
}

fn entry<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> &mut T {
    let position = items.iter().position(is_it).unwrap_or_else(|| {
        items.push(new);
        items.len() - 1
    });
    &mut items[position]
}
