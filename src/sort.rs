//! Sorting that starts threads only where they pay.

use std::cmp::Ordering;

const WORTH_THREADS: usize = 20_000;

/// Equal items may change places, so an order that must be the same on every run has no ties.
pub fn sort_by<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    let threads = if items.len() < WORTH_THREADS { 1 } else { rayon::current_num_threads() };
    sort_on(threads, items, &compare);
}

/// Gives each thread a part for the standard library's sort, which branches less than rayon's.
fn sort_on<T: Send>(threads: usize, items: &mut [T], compare: &(impl Fn(&T, &T) -> Ordering + Sync)) {
    if threads < 2 || items.len() < WORTH_THREADS {
        return items.sort_unstable_by(compare);
    }
    let (low, _, high) = items.select_nth_unstable_by(items.len() / threads * (threads / 2), compare);
    rayon::join(|| sort_on(threads / 2, low, compare), || sort_on(threads.div_ceil(2), high, compare));
}
