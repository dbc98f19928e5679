//! A union-find that threads share without a lock.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Row;

/// A parent is always smaller than its child, so a component's root is its first row in whatever order
/// the threads join it. A stale read can only show two rows apart that are together, never the reverse.
pub(super) struct Components(Vec<AtomicU32>);

impl Components {
    pub fn new(rows: usize) -> Self {
        Self((0..rows as Row).map(AtomicU32::new).collect())
    }

    #[inline]
    pub fn root(&self, mut row: Row) -> Row {
        loop {
            let parent = self.0[row as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.0[row as usize].store(grandparent, Relaxed);
            row = grandparent;
        }
    }

    #[inline]
    pub fn are_together(&self, a: Row, b: Row) -> bool {
        self.root(a) == self.root(b)
    }

    /// Returns whether they were apart.
    pub fn join(&self, a: Row, b: Row) -> bool {
        loop {
            let (a, b) = (self.root(a), self.root(b));
            let (first, last) = (a.min(b), a.max(b));
            if a == b || self.0[last as usize].compare_exchange(last, first, Relaxed, Relaxed).is_ok() {
                return a != b;
            }
        }
    }

    pub fn roots(&self) -> Vec<Row> {
        (0..self.0.len() as Row).map(|row| self.root(row)).collect()
    }

    /// For each root the number of its rows, and 0 for other rows.
    pub fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.0.len()];
        (0..self.0.len() as Row).for_each(|row| sizes[self.root(row) as usize] += 1);
        sizes
    }

    /// The root with the most rows.
    pub fn largest(&self) -> Row {
        self.sizes().into_iter().zip(0..).max().map_or(0, |(_, root)| root)
    }
}
