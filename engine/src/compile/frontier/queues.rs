//! The states that have been reached and not yet expanded.

use super::unique::hash;

/// The words before a state: the edge to it, its length and its hash.
pub(super) const HEADER: usize = 3;

/// The states that wait at one operation, each as a header and its words.
#[derive(Default)]
pub(super) struct StateQueue {
    pub(super) words: Vec<u32>,
    pub(super) count: usize,
}

impl StateQueue {
    /// The state whose header is at `start`.
    #[inline]
    pub(super) fn state(&self, start: u32) -> &[u32] {
        &self.words[start as usize + HEADER..][..self.words[start as usize + 1] as usize]
    }
}

/// A queue for each operation that states wait at.
#[derive(Default)]
pub(super) struct Queues {
    /// For each operation, the position of its queue, or 0 if it has none.
    positions: Vec<u32>,
    queues: Vec<StateQueue>,
    vacant: Vec<u32>,
    spare: Vec<StateQueue>,
    /// The capacity of all the queues.
    pub(super) words: usize,
}

impl Queues {
    pub(super) fn new(operations: usize) -> Self {
        Self {
            positions: vec![0; operations],
            queues: vec![StateQueue::default()],
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn push(&mut self, at: usize, edge: u32, state: &[u32]) {
        if self.positions[at] == 0 {
            self.open(at);
        }
        let StateQueue { words, count } = &mut self.queues[self.positions[at] as usize];
        let capacity = words.capacity();
        words.extend_from_slice(&[edge, state.len() as u32, hash(state)]);
        words.extend_from_slice(state);
        *count += 1;
        self.words += words.capacity() - capacity;
    }

    fn open(&mut self, at: usize) {
        let position = self.vacant.pop().unwrap_or_else(|| {
            self.queues.push(StateQueue::default());
            self.queues.len() as u32 - 1
        });
        self.positions[at] = position;
        self.queues[position as usize] = self.spare.pop().unwrap_or_default();
    }

    pub(super) fn take(&mut self, at: usize) -> Option<StateQueue> {
        let position =
            Some(std::mem::take(&mut self.positions[at])).filter(|position| *position != 0)?;
        self.vacant.push(position);
        Some(std::mem::take(&mut self.queues[position as usize]))
    }

    /// Keeps the memory of a queue that is done with, unless enough is kept already.
    pub(super) fn recycle(&mut self, mut queue: StateQueue) {
        if self.spare.len() < 4 {
            queue.words.clear();
            self.spare.push(StateQueue { count: 0, ..queue });
        } else {
            self.words -= queue.words.capacity();
        }
    }
}
