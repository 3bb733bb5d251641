//! The loops of one join: its result, and the derivative by either of its tables.

use super::super::schedule::{JoinLoops, Loops, Triple, slice};
use super::number::Scalar;

pub(super) struct Kernel<'a> {
    pub(super) outer: &'a [Triple],
    pub(super) middle: &'a [Triple],
    pub(super) inner: &'a [u32],
    checkpoint: &'a dyn Fn(),
}

impl<'a> Kernel<'a> {
    pub(super) fn new(join: &JoinLoops, loops: &'a Loops, checkpoint: &'a dyn Fn()) -> Self {
        Self {
            outer: slice(&loops.triples, &join.outer),
            middle: slice(&loops.triples, &join.middle),
            inner: slice(&loops.offsets, &join.inner),
            checkpoint,
        }
    }

    pub(super) fn products(&self) -> usize {
        self.outer.len() * self.middle.len() * self.inner.len()
    }

    /// Adds the join of `small` and `big` to `result`.
    pub(super) fn join<T: Scalar>(&self, small: &[T], big: &[T], result: &mut [T]) {
        if self.inner.len() == 1 {
            return self.each_product(|[a, b, c]| result[c] = result[c] + small[a] * big[b]);
        }
        let mut buffer = Vec::new();
        self.each_run(|base, start, triples| {
            let run = self.gather(&big[start..], &mut buffer);
            for triple in triples.iter().map(|triple| base + *triple) {
                add_multiple(
                    &mut result[triple.result as usize..],
                    small[triple.small as usize],
                    run,
                );
            }
        });
    }

    /// Adds to `small` the derivatives by it, given those by the `result`.
    pub(super) fn by_small<T: Scalar>(&self, small: &mut [T], big: &[T], result: &[T]) {
        if self.inner.len() == 1 {
            return self.each_product(|[a, b, c]| small[a] = small[a] + big[b] * result[c]);
        }
        let mut buffer = Vec::new();
        self.each_run(|base, start, triples| {
            let run = self.gather(&big[start..], &mut buffer);
            for triple in triples.iter().map(|triple| base + *triple) {
                let entry = &mut small[triple.small as usize];
                *entry = *entry + dot(run, &result[triple.result as usize..][..run.len()]);
            }
        });
    }

    /// Adds to `big` the derivatives by it, given those by the `result`.
    pub(super) fn by_big<T: Scalar>(&self, small: &[T], big: &mut [T], result: &[T]) {
        if self.inner.len() == 1 {
            return self.each_product(|[a, b, c]| big[b] = big[b] + small[a] * result[c]);
        }
        let mut buffer = vec![T::ZERO; self.inner.len()];
        self.each_run(|base, start, triples| {
            let big = &mut big[start..];
            let sums = if self.is_contiguous() { &mut *big } else { &mut buffer[..] };
            for triple in triples.iter().map(|triple| base + *triple) {
                let run = &result[triple.result as usize..][..self.inner.len()];
                add_multiple(sums, small[triple.small as usize], run);
            }
            if !self.is_contiguous() {
                for (offset, sum) in self.inner.iter().zip(&mut buffer) {
                    big[*offset as usize] = big[*offset as usize] + std::mem::replace(sum, T::ZERO);
                }
            }
        });
    }

    #[inline]
    fn each_product(&self, mut visit: impl FnMut([usize; 3])) {
        for base in self.outer {
            (self.checkpoint)();
            for Triple { small, big, result } in self.middle.iter().map(|triple| *base + *triple) {
                visit([small as usize, big as usize, result as usize]);
            }
        }
    }

    /// Visits each outer triple with where a run starts in the big table, and the middle triples
    /// that read that run.
    #[inline]
    fn each_run(&self, mut visit: impl FnMut(Triple, usize, &[Triple])) {
        for base in self.outer {
            (self.checkpoint)();
            for triples in self.middle.chunk_by(|a, b| a.big == b.big) {
                visit(*base, (base.big + triples[0].big) as usize, triples);
            }
        }
    }

    #[inline]
    fn is_contiguous(&self) -> bool {
        self.inner[self.inner.len() - 1] as usize == self.inner.len() - 1
    }

    #[inline]
    fn gather<'t, T: Copy>(&self, big: &'t [T], buffer: &'t mut Vec<T>) -> &'t [T] {
        if self.is_contiguous() {
            return &big[..self.inner.len()];
        }
        buffer.clear();
        buffer.extend(self.inner.iter().map(|offset| big[*offset as usize]));
        buffer
    }
}

#[inline]
fn add_multiple<T: Scalar>(sums: &mut [T], factor: T, run: &[T]) {
    if factor != T::ZERO {
        sums[..run.len()]
            .iter_mut()
            .zip(run)
            .for_each(|(sum, entry)| *sum = *sum + factor * *entry);
    }
}

/// Keeps four sums apart, since the compiler may not reorder one.
#[inline]
fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [T::ZERO; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = sums[lane] + a[lane] * b[lane];
        }
    }
    let sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    a_rest.iter().zip(b_rest).fold(sum, |sum, (a, b)| sum + *a * *b)
}
