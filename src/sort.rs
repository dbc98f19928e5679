//! Sorting that starts threads only where they pay.

use std::cmp::Ordering;

use rayon::slice::ParallelSliceMut;

const WORTH_THREADS: usize = 20_000;

/// Equal items may change places, so an order that must be the same on every run has no ties.
pub fn sort_by<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    if items.len() < WORTH_THREADS {
        items.sort_unstable_by(compare);
    } else {
        items.par_sort_unstable_by(compare);
    }
}
